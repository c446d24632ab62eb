"""Invariants to try for a condition, the likeliest first."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from otcheck.kernel.meaning.atom import Kind
from otcheck.kernel.meaning.atoms.arithmetic import Divide, Multiply, Subtract
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.meaning.atoms.reductions import Sum
from otcheck.kernel.meaning.atoms.sources import Variable
from otcheck.kernel.meaning.rationals import as_fmpq, as_fraction
from otcheck.kernel.proof.loops.formulas import Node
from otcheck.kernel.proof.loops.rows import Span, Time
from otcheck.prove.loops.polynomials import (
    Algebra,
    Polynomial,
    constant,
    inverse,
    part,
    plus,
    those,
)
from otcheck.prove.loops.states import (
    RUNNING,
    UNREADABLE,
    States,
    below,
    is_extreme,
    replaced,
    variables,
)

FITTED_SUMS, MAX_DEGREE = 14, 5


class Guess(NamedTuple):
    invariants: tuple[Node, ...]
    span: Span


def of_rows(states: States, condition: Node) -> Iterator[Guess]:
    """An array of conditions, row by row. Row t - 1 of a running sum is its state at t."""
    formulas, t = states.formulas, Time(states.formulas.clock)
    (k,) = formulas.times(condition).values()
    runs = any(x.atom.name in RUNNING for x in below(condition))
    for lag in (1, 0) if runs else (0, 1):
        with suppress(*UNREADABLE):
            rows = states.rows(Span(lag, k - 1 + lag))
            invariant = states.lifted(rows.row(condition, [t.shifted(-lag)]), rows)
            for first in range(lag + 1):
                yield Guess((invariant,), Span(first, k - 1 + lag))


class Guesser:
    """For a condition without an axis of time. Its formulas read the clock t."""

    def __init__(self, states: States, condition: Node) -> None:
        self.states, self.formulas = states, states.formulas
        self.clock, self.horizon = self.formulas.clock, self.formulas.horizon
        self.t = self.formulas.plus(self.clock, 0)
        rows = states.rows()
        term = rows.row(condition)
        ends = [x.offset for x in states.times_in([term], rows) if x.base]
        self.last = min(ends, default=0)
        """The loop ends at T + last."""
        self.claim = states.lifted(term, rows, self._to_clock)
        """The condition with t for that end."""
        self.at_the_end = states.lifted(term, rows, self._to_clock, moves_horizon=False)
        """The same, but that T as a number stays."""
        self.read = [of for name, (of, _) in rows.meanings.items() if name in variables(term)]
        self.algebra = Algebra(self.formulas, lambda x: x.is_timed)

    def _to_clock(self, time: Time) -> Time:
        return Time(self.clock, time.offset - self.last) if time.base else time

    def guesses(self) -> Iterator[Guess]:
        is_compared = self.claim.atom.name == "compare" and self.claim.atom.relation != "!="
        cleared = self._cleared(self.algebra.slack(self.claim)) if is_compared else None
        for x in below(self.claim):
            if x.atom.name in ("sqrt", "log") and self._is_difference(x.args[0]):
                sign = Compare(">=" if x.atom.name == "sqrt" else ">")
                yield self._guess(self.formulas.node(sign, x.args[0], self.formulas.number(0)), 0)
        if is_compared:
            with suppress(*UNREADABLE):
                yield from (self._guess(x, 0) for x in self._by_a_tangent())
        yield self._guess(self.claim, 0)
        if cleared is not None and cleared != self.algebra.slack(self.claim):
            yield self._guess(self._holds(cleared), 0)
        for source in (self._potentials, self._closed_forms):
            with suppress(*UNREADABLE):
                yield from (self._guess(x, 0) for x in source())
        is_bound = cleared is not None and self.claim.atom.relation != "=="
        if cleared is not None and is_bound:
            sources = (partial(self._telescoped, cleared), self._balanced, self._discounted)
            for stronger in (*sources, partial(self._filling_up, cleared)):
                with suppress(*UNREADABLE):
                    yield from (self._guess(self._holds(x, "<="), 0) for x in stronger())
            yield from (self._guess(self._holds(x), 1) for x in self._for_a_sum(cleared))
        yield self._guess(self.claim, 1)
        yield from (self._guess(x, 0) for x in self._at_rest())
        if is_bound:
            with suppress(*UNREADABLE):
                yield from (self._guess(x, 1) for x in self._with_tails())

    def _at_rest(self) -> Iterator[Node]:
        """An iteration stays at its start, where an equation may make that a fixed point."""
        equations = [x for fact in self.states.loop.facts for x in below(fact.condition)]
        sides = {side for x in equations if x.atom == Compare("==") for side in x.args}
        for of in (x for x in self.read if x.atom.name == "trajectory"):
            with suppress(*UNREADABLE):
                if (start := self._row(of, Time(""))) in sides:
                    yield self.formulas.node(Compare("=="), self._row(of, Time(self.clock)), start)

    def _guess(self, invariant: Node, first: int) -> Guess:
        """It ends one step early if it reads a row that the last time lacks."""
        try:
            self.states.rows(Span(1, self.last)).row(invariant, (), Time(self.clock))
        except UNREADABLE:
            return Guess((invariant,), Span(first, self.last - 1))
        return Guess((invariant,), Span(first, self.last))

    def _moves(self, x: Node) -> bool:
        return self.clock in variables(x)

    def _is_difference(self, x: Node) -> bool:
        """Whether it changes with t, and the signs of the states may not give its own."""
        return x.atom.name == "subtract" and self._moves(x)

    def _holds(self, slack: Polynomial, relation: str = "") -> Node:
        """That the slack is not negative, or as the claim has it, with no minus sign."""
        sides = ({m: abs(c) for m, c in slack.items() if (c > 0) == up} for up in (False, True))
        relation = relation or self.claim.atom.relation.replace(">", "<")
        return self.formulas.node(Compare(relation), *map(self.algebra.written, sides))

    def _cleared(self, slack: Polynomial) -> Polynomial:
        """Times each divisor that is a function of t, so that it has a value at t = 0."""
        divisors: dict[Node, int] = {}
        for x, k in (factor for monomial in slack for factor in monomial):
            if k < 0 and self._moves(x):
                divisors[x] = max(divisors.get(x, 0), -k)
        for x, k in divisors.items():
            slack = self.algebra.times(slack, part(x, k))
        return slack

    def _shifted(self, x: Node, time: Time) -> Node:
        """The formula with this time on the clock, as the kernel would write it."""
        rows = self.states.rows(Span(1, self.last - 1))
        return self.states.lifted(rows.row(x, (), time), rows)

    def _row(self, x: Node, time: Time) -> Node:
        rows = self.states.rows(Span(max(-time.offset, 0), self.last - 1))
        return self.states.lifted(rows.row(x, [time]), rows)

    def _totals(self) -> Iterator[tuple[Node, Node]]:
        """Each sum so far, with its next term. An extreme counts as t times itself."""
        now = Time(self.clock)
        for of in self.read:
            if is_extreme(self.formulas, of):
                yield self.formulas.node(Multiply(), self.t, of), of.args[0]
            elif of.atom.name == "cumsum_along" and len(self.formulas.known_shape(of)) == 1:
                yield self.states.at(of, now), of.args[0]

    def _from_first_to_present(self) -> dict[Node, Node]:
        """Row t of each array of T + 1 rows, by its row 0."""
        change: dict[Node, Node] = {}
        exact = Algebra(self.formulas, lambda _: True)
        for x in below(*self.states.known, *self.states.loop.nodes):
            if not x.free and self.formulas.times(x) == {0: 1} and x.atom.gives is Kind.NUMBER:
                with suppress(*UNREADABLE):
                    first = self._row(x, Time(""))
                    is_given = x.atom.name in ("variable", "trajectory")
                    if not is_given:
                        first = exact.written(exact.expanded(first))
                    if constant(first) is None and (is_given or first.atom.name == "variable"):
                        change.setdefault(first, self._row(x, Time(self.clock)))
        return change

    def _telescoped(self, slack: Polynomial) -> Iterator[Polynomial]:
        """A bound h(first state) is often what is left of h(first state) - h(present state)."""
        change = self._from_first_to_present()
        still = plus(slack, those(slack, self._moves), -1)
        start = those(still, lambda x: not change.keys().isdisjoint(below(x)))
        if start:
            later = replaced(self.formulas, self.algebra.written(start), change)
            moving = plus(plus(slack, still, -1), start)
            yield plus(moving, self.algebra.expanded(later), -1)
            if still != start:
                yield plus(slack, self.algebra.expanded(later), -1)

    def _balanced(self) -> Iterator[Polynomial]:
        """A step that is tuned to T splits the rate in halves: one grows with t, and the other
        telescopes, as a share of an assumed bound h(first state) <= R."""
        algebra, change = self.algebra, self._from_first_to_present()
        horizon = self.formulas.plus(self.horizon, 0)
        slack = algebra.slack(self.at_the_end)
        moving = those(slack, self._moves)
        rate = those(plus(slack, moving, -1), lambda x: horizon in below(x))
        level = plus(plus(slack, moving, -1), rate, -1)
        elapsed = algebra.times(part(self.t), part(horizon, -1))
        for first, bound, power in self._first_bounds(change, rate) if rate else ():
            fall = plus(part(first), part(replaced(self.formulas, first, change)), -1)
            share = plus(elapsed, algebra.times(fall, part(bound, -power)))
            found = plus(moving, algebra.times(level, elapsed))
            yield plus(found, algebra.times(rate, share), Fraction(1, 2))

    def _first_bounds(
        self, change: dict[Node, Node], rate: Polynomial
    ) -> Iterator[tuple[Node, Node, int]]:
        """Each h, R and k for which h(first state) <= Rᵏ is assumed, or a domain may imply it."""
        formulas, rows = self.formulas, self.states.rows()

        def squared(x: Node) -> Node:
            return formulas.node(Sum(), formulas.node(Multiply(), x, x))

        for fact, _ in self.states.loop.facts[: self.states.loop.assumed]:
            if fact.atom.name == "compare" and not formulas.times(fact):
                sides = self.states.lifted(rows.row(fact), rows).args
                h, bound = sides[:: 1 if "<" in fact.atom.relation else -1]
                if not change.keys().isdisjoint(below(h)):
                    yield (squared(h.args[0]), bound, 2) if h.atom.name == "l2" else (h, bound, 1)
        given = [x for x in below(self.claim) if x.atom.name == "variable" and not x.is_timed]
        radii = [x for monomial in rate for x, k in monomial if k > 0 and x in given]
        for first, point, radius in product(change, given, radii):
            is_alike = first in given and formulas.shape(first) == formulas.shape(point)
            if is_alike and first is not point and formulas.shape(point):
                yield squared(formulas.node(Subtract(), first, point)), radius, 2

    def _by_a_tangent(self) -> Iterator[Node]:
        """L² <= t D, as Cauchy and Schwarz have it, is 2 λ L - λ² t <= D at the last λ = L / t."""
        algebra, node = self.algebra, self.formulas.node
        length, bound = self.claim.args[:: 1 if "<" in self.claim.atom.relation else -1]
        square = algebra.expanded(bound)
        if length.atom.name == "power" and constant(length.args[1]) == 2:
            length = length.args[0]
        elif len(square) == 1:
            ((factors, c),) = square.items()
            square = {(): c * c}
            for x, k in factors:
                is_root = x.atom.name == "sqrt" and k == 1
                factor = algebra.expanded(x.args[0]) if is_root else part(x, 2 * k)
                square = algebra.times(square, factor)
        else:
            return
        energy = algebra.times(square, part(self.t, -1))
        if any(self.t in dict(m) for m in energy) or not those(energy, self._moves):
            return
        end = Time(self.horizon, self.last)
        slope = part(node(Divide(), self._shifted(length, end), self.states.value(end)))
        twice = plus(plus(part(length), part(length)), algebra.times(slope, part(self.t)), -1)
        yield self._holds(plus(energy, algebra.times(slope, twice), -1), "<=")

    def _filling_up(self, slack: Polynomial) -> Iterator[Polynomial]:
        """A discounted sum reaches its bound as 1 - qᵗ reaches 1."""
        still = plus(slack, those(slack, self._moves), -1)
        for of in self.states.known:
            if of.atom.name == "power" and still:
                power = part(self.states.at(of, Time(self.clock)))
                yield plus(slack, self.algebra.times(still, power), -1)

    def _for_a_sum(self, slack: Polynomial) -> Iterator[Polynomial]:
        """Divided by t, if that leaves a sum alone, whose next term then simply adds."""
        for total, _ in self._totals():
            if any(dict(m).keys() == {self.t, total} for m in slack):
                yield self.algebra.times(slack, part(self.t, -1))

    def _potentials(self) -> Iterator[Node]:
        """Cancels a sum's term against an assumption. What is left of the next row telescopes."""
        algebra, now, formulas = self.algebra, Time(self.clock), self.formulas
        facts = [x for x, span in self.states.loop.facts if not span and x.atom.name == "compare"]
        facts = [x for x in facts if formulas.times(x) and len(formulas.known_shape(x)) == 1]
        next_time = formulas.plus(self.clock, 1)
        for (total, terms), fact in product(list(self._totals()), facts):
            u, p = algebra.expanded(self._row(terms, now)), algebra.slack(self._row(fact, now))
            shared = next((m for m in those(u, self._moves) if m in p), None)
            ratios: list[Polynomial]
            if shared:
                ratios = [{(): u[shared] / p[shared]}]
            else:
                pairs = product(those(u, self._moves).items(), those(p, self._moves).items())
                ratios = [algebra.times(dict([a]), inverse(dict([b]))) for a, b in pairs]
            for ratio in [x for x in ratios if not those(x, self._moves)][:1]:
                rest = plus(u, algebra.times(ratio, p), -1)
                ahead = those(rest, lambda x: next_time in below(x))
                later = self._shifted(algebra.written(ahead), now.shifted(-1))
                first = self._shifted(later, Time(""))
                change = plus(algebra.expanded(later), algebra.expanded(first), -1)
                steady = plus(rest, those(rest, self._moves), -1)
                bound = plus(change, algebra.times(part(self.t), steady))
                is_below = next(iter(ratio.values())) < 0
                relation = "<=" if is_below else ">="
                if fact.atom.relation == "==" and total.atom.name != "multiply":
                    relation = "=="
                yield formulas.node(Compare(relation), total, algebra.written(bound))
                if ahead:
                    yield from self._with_potential(total, later)
        for total, terms in self._totals():
            u = algebra.expanded(self._row(terms, now))
            if ahead := those(u, lambda x: x.atom.name == "gather" and x.args[1] is next_time):
                later = self._shifted(algebra.written(ahead), now.shifted(-1))
                yield from self._with_potential(total, later)

    def _with_potential(self, total: Node, later: Node) -> Iterator[Node]:
        """The claim, where the sum lacks the part that the next term will cancel."""
        if self.claim.atom.name == "compare" and total in below(self.claim):
            less = self.formulas.node(Subtract(), total, later)
            claim = replaced(self.formulas, self.claim, {total: less})
            yield self._holds(self._cleared(self.algebra.slack(claim)))

    def _discounted(self) -> Iterator[Polynomial]:
        """Where a sum weighs its terms by a power such as q ** (T - t), so is the state weighed."""
        algebra, horizon = self.algebra, self.formulas.plus(self.horizon, 0)
        slack = algebra.slack(self.at_the_end)
        for total, terms in self._totals():
            weights = (x for x in below(terms) if x.atom.name == "power" and self.formulas.times(x))
            for weight in (x for x in weights if horizon in below(x.args[1])):
                own = {m: c for m, c in slack.items() if total in dict(m)}
                state = those(plus(slack, own, -1), self._moves)
                weighed = algebra.times(state, part(self._row(weight, Time(self.clock, -1))))
                yield plus(plus(slack, state, -1), weighed)

    def _closed_forms(self) -> Iterator[Node]:
        """For a sum of a geometric sequence, or of a rational function of t."""
        algebra, now, node = self.algebra, Time(self.clock), self.formulas.node
        for total, terms in self._totals():
            term = self._row(terms, now)
            if total.atom.name == "multiply" or len(u := algebra.expanded(term)) != 1:
                continue
            moving = [(x, k) for x, k in next(iter(u)) if self._moves(x)]
            if moving and all(x.atom.name == "power" and x.args[1] is self.t for x, _ in moving):
                ratio: Polynomial = {(): Fraction(1)}
                for x, k in moving:
                    ratio = algebra.times(ratio, part(x.args[0], k))
                gap = algebra.written(plus({(): Fraction(1)}, ratio, -1))
                fall = plus(algebra.expanded(self._row(terms, Time(""))), u, -1)
                yield node(Compare("=="), node(Multiply(), gap, total), algebra.written(fall))
            elif fitted := _fitted(algebra.written({tuple(moving): Fraction(1)}), self.t):
                above, under = map(self._in_t, fitted)
                factor = algebra.times(u, inverse({tuple(moving): Fraction(1)}))
                left = node(Multiply(), algebra.written(under), total)
                yield node(Compare("=="), left, algebra.written(algebra.times(factor, above)))

    def _in_t(self, coefficients: list[Fraction]) -> Polynomial:
        return {((self.t, j),) if j else (): c for j, c in enumerate(coefficients) if c}

    def _with_tails(self) -> Iterator[Node]:
        """Room for the terms to come: a multiple of the last, or of t times it."""
        algebra = self.algebra
        for _, terms in self._totals():
            term = self._row(terms, Time(self.clock, -1))
            if any(x.atom.name == "gather" for x in below(term)):
                continue
            factors: list[Polynomial] = [part(self.t), {(): Fraction(1)}]
            for factor, weight in product(factors, (Fraction(1), Fraction(2), Fraction(1, 2))):
                tail = algebra.times(factor, part(term))
                yield self._holds(plus(algebra.slack(self.claim), tail, -weight))


def _value(x: Node, at: dict[Node, Fraction]) -> Fraction:
    """Raises KeyError unless it is a rational function, and ZeroDivisionError at a pole."""
    if (c := constant(x)) is not None:
        return c
    if isinstance(x.atom, Variable):
        return at[x]
    match x.atom.name, *(_value(arg, at) for arg in x.args):
        case "add", a, b:
            return a + b
        case "subtract", a, b:
            return a - b
        case "multiply", a, b:
            return a * b
        case "divide", a, b:
            return a / b
        case "power", a, b if b.denominator == 1 and abs(b) <= FITTED_SUMS:
            return Fraction(a) ** int(b)
    raise KeyError(x.atom.name)


def _fitted(term: Node, t: Node) -> tuple[list[Fraction], list[Fraction]] | None:
    """The coefficients of two polynomials whose quotient gives the first partial sums."""
    sums = [fmpq(0)]
    try:
        for k in range(FITTED_SUMS):
            sums.append(sums[-1] + as_fmpq(_value(term, {t: Fraction(k)})))
    except (KeyError, ZeroDivisionError):
        return None
    for a, b in sorted(product(range(1, MAX_DEGREE + 1), range(MAX_DEGREE - 1)), key=sum):
        rows = [
            [*(k**j for j in range(1, a + 1)), *(-sums[k] * k**j for j in range(1, b + 1))]
            for k in range(1, len(sums))
        ]
        wanted = [[x] for x in sums[1:]]
        with suppress(ZeroDivisionError):
            found = fmpq_mat(rows[: a + b]).solve(fmpq_mat(wanted[: a + b]))
            if fmpq_mat(rows) * found == fmpq_mat(wanted):
                c = list(map(as_fraction, found.entries()))
                return [Fraction(0), *c[:a]], [Fraction(1), *c[a:]]
    return None
