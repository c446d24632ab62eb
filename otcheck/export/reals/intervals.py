"""Rational bounds on formulas, with proofs. The arithmetic is that of RealIntervals.v."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce

from flint import arb, fmpq

from otcheck.export.reals.knowledge import Knowledge
from otcheck.export.reals.proofs import COMPUTED, Signed, by, operation
from otcheck.export.reals.ranges import (
    MAX_HALF_TURNS,
    half_turns,
    innermost_sine,
    order_facts,
    range_facts,
)
from otcheck.export.reals.steps import GapError, opposite
from otcheck.export.reals.syntax import KINDS, PI, Formula, formula, fraction, inverse
from otcheck.kernel.meaning.functions import FUNCTIONS
from otcheck.kernel.meaning.rationals import as_fmpq
from otcheck.kernel.proof.reals.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Signs,
    times,
)

BITS = 28
"""A bound on a function's value is off by about this many binary places."""
MAX_EXPONENT, MAX_DEGREE = 500, 100
"""Beyond these, exp and roots get no bounds."""

SINE_ERROR = 1e-7
"""It exceeds the error of the polynomials in `sine_floor`, up to a quarter turn."""

NEAR_INVERSE_OF_E = Fraction(36788, 100_000)
"""It is just above 1/e, so that the tangent of u log u there rises, and has a least value."""

End = Fraction | float
"""A float is an infinity."""
Interval = tuple[End, End]
LINE: Interval = (-math.inf, math.inf)


def _exact(c: fmpq) -> Fraction:
    return Fraction(int(c.p), int(c.q))


def _sum(a: Interval, b: Interval) -> Interval:
    def add(x: End, y: End) -> End:
        return next((z for z in (x, y) if isinstance(z, float)), None) or x + y

    return add(a[0], b[0]), add(a[1], b[1])


def _product(a: Interval, b: Interval) -> Interval:
    def multiply(x: End, y: End) -> End:
        if x == 0 or y == 0:
            return Fraction(0)
        if isinstance(x, float) or isinstance(y, float):
            return math.inf if (x > 0) == (y > 0) else -math.inf
        return x * y

    corners = [multiply(x, y) for x in a for y in b]
    return min(corners), max(corners)


def _power(a: Interval, n: int) -> Interval:
    low, high = _product(a, a)
    squares = [(max(low, Fraction(0)), high)] * (n // 2)
    return reduce(_product, squares, a if n % 2 else (Fraction(1), Fraction(1)))


def _told(fact: Signed, x: Formula) -> Interval:
    """What a fact on x, or on x minus a fraction, says of x."""
    y, c = fact.formula, None
    if y is x:
        c = fmpq(0)
    elif y.head == "Sub" and y.parts[0] is x and y.parts[1].head == "Div":
        c = y.parts[1].rational
    if c is None:
        return LINE
    return (-math.inf if -1 in fact.signs else _exact(c)), (
        math.inf if 1 in fact.signs else _exact(c)
    )


def enclosure(facts: Sequence[Signed], x: Formula) -> Interval:
    low, high = LINE
    if (c := x.rational) is not None:
        low = high = _exact(c)
    elif _is_enclosed(x):
        *first, (a, b) = (enclosure(facts, part) for part in x.parts)
        if x.head in ("Neg", "Sub"):
            a, b = -b, -a
        if x.head == "Pow":
            low, high = _power((a, b), *x.data)
        else:
            low, high = reduce(_product if x.head == "Mul" else _sum, first, (a, b))
    told = [(low, high), *(_told(fact, x) for fact in facts)]
    return max(low for low, _ in told), min(high for _, high in told)


def _is_enclosed(x: Formula) -> bool:
    return x.is_arithmetic and x.head not in ("Inv", "Div")


def signs_in(a: Interval) -> Signs:
    excluded = {-1: a[0] >= 0, 0: a[0] > 0 or a[1] < 0, 1: a[1] <= 0}
    return frozenset(sign for sign in excluded if not excluded[sign])


def _leaves(x: Formula) -> Iterator[Formula]:
    if _is_enclosed(x):
        for part in x.parts:
            yield from _leaves(part)
    elif x.rational is None:
        yield x


class Enclosures:
    """Bounds variables by the facts on them, and functions by the bounds on their arguments."""

    def __init__(self, known: Knowledge) -> None:
        self._known, self._steps = known, known.steps
        self._bounds: dict[Formula, list[Signed]] = {}

    def signs(self, x: Formula) -> Signed:
        """From as few bounds as will do."""
        facts = self._facts(x)
        signs = signs_in(enclosure(facts, x))
        for fact in list(facts):
            if signs_in(enclosure(fewer := [y for y in facts if y is not fact], x)) == signs:
                facts = fewer
        return self._steps.signed(signs, x, by("by_intervals", self._steps.known(facts), COMPUTED))

    def interval(self, x: Formula) -> Interval:
        return enclosure(self._facts(x), x)

    def _facts(self, x: Formula) -> list[Signed]:
        return [fact for leaf in dict.fromkeys(_leaves(x)) for fact in self._of_leaf(leaf)]

    def _ends(self, x: Formula) -> Iterator[tuple[Signs, fmpq]]:
        """Each finite bound, with the signs of x minus it."""
        for side, end in zip((NONNEGATIVE, NONPOSITIVE), self.interval(x), strict=True):
            if isinstance(end, Fraction):
                yield side, as_fmpq(end)

    def _beyond(self, x: Formula, side: Signs, end: fmpq) -> Signed:
        return self._steps.weakened(self.signs(x - fraction(end)), side)

    def _of_leaf(self, x: Formula) -> list[Signed]:
        if x not in self._bounds:
            found = self._bounds[x] = []
            if x.head == "Inv":
                found += self._of_inverse(x, *x.parts)
            elif x.head == "Var":
                found += self._by_facts(x, self._on_variable(x))
            else:
                found += self._by_facts(x, range_facts(self._known, x))
                if x.head in ("Asin", "Acos", "Atan"):
                    found += self._by_facts(x, order_facts(self._known, x))
                special = {"Sin": self._of_sine, "Cos": self._of_sine, "XLogX": self._of_xlogx}
                with suppress(GapError):
                    found += special.get(x.head, self._of_function)(x, *x.parts)
        return self._bounds[x]

    def _on_variable(self, x: Formula) -> list[Signed]:
        name = self._known.spelling.names[x.data[0]]
        return [
            fact for g, fact in self._known.facts.items() if g.as_bound and g.as_bound[0] == name
        ]

    def _by_facts(self, x: Formula, facts: Sequence[Signed]) -> Iterator[Signed]:
        """From facts on a·(x − c), for constants a and c."""
        known, spell = self._known, self._known.spelling
        for fact in facts:
            own, g = spell.form(x), spell.form(fact.formula)
            assert own.alone
            a = known.algebra.form(g.above.derivative(own.alone.position))
            slope, c = known.signs(a), spell(own - g / a)
            if slope.signs not in (POSITIVE, NEGATIVE):
                continue
            for side, end in self._ends(c):
                if times(fact.signs, slope.signs) <= side:
                    gap = self._beyond(c, side, end)
                    shape = fact.formula / slope.formula + gap.formula
                    yield known.derived(x - fraction(end), shape, [fact, slope, gap])

    def _of_inverse(self, y: Formula, u: Formula) -> Iterator[Signed]:
        known, steps = self._known, self._steps
        sign = known.signs_of(u)
        yield steps.by_shape(y, [sign])
        for side, end in self._ends(u):
            gap, bound = self._beyond(u, side, end), fraction(end)
            with suppress(GapError):
                alike = steps.by_shape(u * bound, [sign, self.signs(u)], signs=POSITIVE)
                fact = steps.signed(
                    opposite(side), y - inverse(bound), by("inverse_bound", end, alike, gap)
                )
                yield known.restated(fact, y - fraction(1 / end))

    def _of_xlogx(self, y: Formula, u: Formula) -> Iterator[Signed]:
        """It is above its tangent at the point nearest to 1/e, and below u·log(max u)."""
        steps, (low, high) = self._steps, self.interval(u)
        if high <= 0:
            return
        mass = self._known.need(NONNEGATIVE, u)
        c = fraction(as_fmpq(Fraction(min(max(low, NEAR_INVERSE_OF_E), high))))
        tangent = u * (formula("Ln", c) + 1) - c
        reason = by("xlogx_floor", mass, steps.by_shape(c, []))
        lines = [(tangent, steps.signed(NONNEGATIVE, y - tangent, reason))]
        if isinstance(high, Fraction):
            line = u * formula("Ln", fraction(as_fmpq(high)))
            reason = by("xlogx_ceiling", mass, self._beyond(u, NONPOSITIVE, as_fmpq(high)))
            lines.append((line, steps.signed(NONPOSITIVE, y - line, reason)))
        for line, fact in lines:
            for side, end in self._ends(line):
                if side == fact.signs:
                    reason = by("bound_passed", fact, self._beyond(line, side, end))
                    yield steps.signed(side, y - fraction(end), reason)

    def _of_sine(self, y: Formula, u: Formula) -> Iterator[Signed]:
        """Or cosine. Whole half turns bring the angle between two minima, or two maxima."""
        known, steps, start = self._known, self._steps, self._steps.same(y)
        if y.head == "Cos":
            start = steps.equal(y, formula("Sin", u + PI / 2), by("cos_is_sin", steps.point, u))
        (angle,) = start.right.parts
        low, high = self.interval(known.spelling(known.spelling.form(angle)))
        if not -MAX_HALF_TURNS * math.pi < low <= high < MAX_HALF_TURNS * math.pi:
            return
        first = math.floor((low + high) / 2 / math.pi - 0.5)
        for count in (first, first + 1):
            turned = steps.chain(start, half_turns(known, angle, count))
            (a,) = (sine := innermost_sine(turned.right)).parts
            gaps = [known.spelling(known.spelling.form(gap)) for gap in (a, PI - a)]
            least = min(self.interval(gap)[0] for gap in gaps)
            x = fmpq(math.floor(least * 2**BITS), 2**BITS)
            if x < fmpq(-157, 100):
                continue
            bound = fmpq(math.floor((math.sin(float(x)) - SINE_ERROR) * 2**BITS), 2**BITS)
            premises = (
                known.restated(self._beyond(gap, NONNEGATIVE, x), own - fraction(x))
                for gap, own in zip(gaps, (a, PI - a), strict=True)
            )
            reason = by("sine_bound", x, bound, *premises, COMPUTED)
            fact = steps.signed(NONNEGATIVE, sine - fraction(bound), reason)
            end = fraction(-bound if count % 2 else bound)
            shape = -fact.formula if count % 2 else fact.formula
            shifted = steps.congruent(y - end, turned, steps.same(end))
            yield steps.backward(shifted, known.derived(shifted.right, shape, [fact]))

    def _of_function(self, y: Formula, u: Formula) -> Iterator[Signed]:
        for side, end in self._ends(u):
            is_floor = side == NONNEGATIVE
            if (bound := _proposed(y, end, is_floor)) is None:
                continue
            premises = [self._beyond(u, side, end)]
            if not is_floor:
                premises.insert(
                    0, self._known.need({"Ln": POSITIVE, "Root": NONNEGATIVE}.get(y.head, ANY), u)
                )
            lemma = "function_floor" if is_floor else "function_ceiling"
            reason = by(lemma, operation(y), end, bound, *premises, COMPUTED)
            yield self._steps.signed(side, y - fraction(bound), reason)


def _proposed(y: Formula, x: fmpq, is_floor: bool) -> fmpq | None:
    """A bound on an increasing function at x that Coq will accept, if there is one."""
    if y.head == "Root" and max(y.data) <= MAX_DEGREE and x >= 0:
        p, q = y.data
        exact = fmpq(x.p.root(q), x.q.root(q))
        if exact**q == x:
            return exact**p
        value = arb(x) ** arb(fmpq(p, q))
    elif y.head in ("Exp", "Ln", "Lambert"):
        value = FUNCTIONS[KINDS[y.head]].ball(arb(x))
    else:
        return None
    if y.head == "Exp" and abs(x) > MAX_EXPONENT:
        return None
    if not value.is_finite() or (y.head == "Lambert" and value < -0.9):
        return None
    if (whole := value.unique_fmpz()) is not None and value.is_exact():
        return fmpq(whole)
    mantissa, exponent = value.mid().man_exp()
    size = int(abs(mantissa).bit_length() + exponent)
    if y.head in ("Ln", "Lambert"):
        if abs(value) > MAX_EXPONENT:
            return None
        size = max(size, 1)
    unit = fmpq(2) ** (size - BITS)
    units = (mantissa * fmpq(2) ** exponent / unit).floor()
    return (units - 1 if is_floor else units + 2) * unit
