"""The normal form of a formula, with a proof that the two are equal.

The kernel's region decides which laws apply, so that the form is the kernel's own.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq

from otcheck.export.reals.proofs import COMPUTED, Argument, Equal, Signed, by
from otcheck.export.reals.ranges import SINES, VALUES, half_turns, known_value
from otcheck.export.reals.signs import SignProver
from otcheck.export.reals.syntax import ONE, PI, Formula, formula, fraction, integer, margins, root
from otcheck.kernel.proof.reals.forms import MAX_ROOT, Application, Form
from otcheck.kernel.proof.reals.functions import MAX_EXPANDED, bases_of
from otcheck.kernel.proof.reals.meaning import is_too_high
from otcheck.kernel.proof.reals.regions import Region
from otcheck.kernel.proof.reals.signs import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
)

_REFLECTED: dict[str, Callable[[Formula], Formula]] = {
    "Sin": Formula.__neg__,
    "Asin": Formula.__neg__,
    "Atan": Formula.__neg__,
    "Cos": lambda y: y,
    "Acos": lambda y: PI - y,
}
"""f(u), in terms of f(−u)."""


class Value(NamedTuple):
    form: Form
    proof: Equal
    """That the formula equals that of the form."""


class Evaluator:
    def __init__(
        self, known: SignProver, region: Region, replaced: Callable[[Formula], Equal | None]
    ) -> None:
        """`replaced` gives what a variable equals, if it is to be written as that."""
        self._known, self._region, self._replaced = known, region, replaced
        self._steps, self._spell = known.steps, known.spelling
        self._values: dict[Formula, Value] = {}

    def __call__(self, x: Formula) -> Value:
        if x not in self._values:
            rewritten = self._rewritten(x)
            form = self._spell.form(rewritten.right)
            normal = self._known.identity(rewritten.right, self._spell(form))
            self._values[x] = Value(form, self._steps.chain(rewritten, normal))
        return self._values[x]

    def signs(self, x: Formula) -> Signed:
        form, proof = self(x)
        return self._steps.backward(proof, self._known.signs(form))

    def shown(self, signs: Signs, x: Formula) -> Signed:
        _, proof = self(x)
        return self._steps.backward(proof, self._known.need(signs, proof.right))

    def learn(self, fact: Signed) -> None:
        self._known.learn(self._steps.forward(fact, self(fact.formula).proof))

    def need(self, signs: Signs, x: Formula) -> Signed:
        """What it says of the factors of x is kept, as the laws of a function ask for that."""
        self.learn(fact := self.shown(signs, x))
        return fact

    def _is(self, signs: Signs, x: Formula) -> bool:
        """Whether the kernel sees that x has one of the signs."""
        return self._region.signs(self(x).form) <= signs

    def _law(self, left: Formula, right: Formula, lemma: str, *arguments: Argument) -> Equal:
        """A lemma without premises takes the point, and one with premises infers it."""
        point = () if any(isinstance(x, Signed) for x in arguments) else (self._steps.point,)
        return self._steps.equal(left, right, by(lemma, *point, *arguments))

    def _then(self, law: Equal) -> Equal:
        return self._steps.chain(law, self._rewritten(law.right))

    def _rewritten(self, x: Formula) -> Equal:
        """An equal formula that is made by arithmetic from the symbols of normal forms."""
        steps = self._steps
        if x.head == "Var" and (equality := self._replaced(x)):
            return self._then(equality)
        if not x.parts or x.rational is not None:
            return steps.same(x)
        if x.head == "Mul" and (law := self._entropy(x, *x.parts)):
            return self._then(law)
        if x.head == "Inv" and x.parts[0].head in ("Sqrt", "NthRoot"):
            # A statement writes a negative power so. The kernel leaves no root in its denominator.
            self.need(POSITIVE, x.argument.argument)
            inside = steps.congruent(x, self._as_root(x.argument))
            (u,), (p, q) = inside.right.argument.parts, inside.right.argument.data
            law = self._law(inside.right, root(u, -p, q), "inverse_of_root", p, q, u)
            return self._then(steps.chain(inside, law))
        if x.head in ("Div", "Inv"):
            self.need(NONZERO, x.parts[-1])
            return steps.congruent(x, *map(self._rewritten, x.parts[:-1]), self(x.parts[-1]).proof)
        if x.is_arithmetic:
            return steps.congruent(x, *map(self._rewritten, x.parts))
        inside = steps.congruent(x, *(self(part).proof for part in x.parts))
        return steps.chain(inside, self._function(inside.right))

    def _entropy(self, x: Formula, p: Formula, rest: Formula) -> Equal | None:
        """p·log p and p·(log p − log q) have a value where p may be 0."""
        log = formula("Ln", p)
        if log is not (rest.parts[0] if rest.head == "Sub" else rest) or self._is(POSITIVE, p):
            return None
        if self.signs(p).signs <= ZERO:
            return self._law(x, integer(0), "zero_times", rest, self.need(ZERO, p))
        own = formula("XLogX", p)
        if rest is log:
            return self._steps.turned(self._law(own, x, "xlogx_is_product", p))
        return self._law(x, own - p * rest.parts[1], "entropy_term", p, rest.parts[1])

    def _function(self, y: Formula) -> Equal:
        """Its arguments are in normal form."""
        u = y.parts[0]
        for room in margins(y):
            self.need(POSITIVE if y.head == "Ln" else NONNEGATIVE, room)
        match y.head:
            case "Sqrt" | "NthRoot":
                return self._then(self._as_root(y))
            case "LambertW":
                return self._then(
                    self._law(
                        y, formula("Lambert", u), "lambertw_is_lambert", self.need(NONNEGATIVE, u)
                    )
                )
            case "Abs":
                return self._then(self._law(y, formula("Max", u, -u), "abs_is_max", u))
            case "Min":
                return self._then(
                    self._law(y, -formula("Max", -u, -y.parts[1]), "min_is_max", *y.parts)
                )
            case "Max":
                return self._maximum(y, *y.parts)
            case "Power":
                return self._then(self._power(y, *y.parts))
            case "XLogX":
                return self._xlogx(y, u)
            case "Root":
                return self._root(self._spell.form(u), fmpq(*y.data))
            case "Ln":
                return self._log(self._spell.form(u))
            case "Exp":
                return self._exp(self._spell.form(u))
        return self._by_record(y, u)

    def _as_root(self, y: Formula) -> Equal:
        (u,) = y.parts
        if y.head == "Sqrt":
            return self._law(y, root(u, 1, 2), "sqrt_is_root", u)
        return self._law(y, root(u, 1, *y.data), "nth_root_is_root", *y.data, u)

    def _maximum(self, y: Formula, a: Formula, b: Formula) -> Equal:
        if self._is(NONPOSITIVE, a - b) or not self.signs(a - b).signs <= NONNEGATIVE:
            return self._law(y, b, "max_is_second", self.need(NONPOSITIVE, a - b))
        return self._law(y, a, "max_is_first", self.need(NONNEGATIVE, a - b))

    def _power(self, y: Formula, u: Formula, exponent: Formula) -> Equal:
        c = exponent.rational
        if c is not None and c.q == 1 and not is_too_high(self._spell.form(u), c):
            return self._law(y, u ** int(c.p), "power_is_whole", u, int(c.p))
        if c is not None and c.q > 1 and c > 0:
            p, q = int(c.p), int(c.q)
            return self._law(y, root(u, p, q), "power_is_root", p, q, self.need(NONNEGATIVE, u))
        if c is not None and c.q == 1 and self.signs(u).signs == NEGATIVE:
            value = y.of(integer(-1), exponent) * y.of(-u, exponent)
            return self._law(y, value, "power_of_opposite", u, int(c.p))
        if not self.signs(u).signs <= ZERO:
            value = formula("Exp", exponent * formula("Ln", u))
            return self._law(y, value, "power_is_exp", exponent, self.need(POSITIVE, u))
        if self.signs(exponent).signs <= ZERO:
            return self._law(y, ONE, "power_zero", u, self.need(ZERO, exponent))
        return self._law(
            y, integer(0), "power_of_zero", self.need(ZERO, u), self.need(POSITIVE, exponent)
        )

    def _xlogx(self, y: Formula, u: Formula) -> Equal:
        if self._is(ZERO, u) or self._is(POSITIVE, u):
            return self._then(self._law(y, u * formula("Ln", u), "xlogx_is_product", u))
        return self._steps.same(y)

    # Roots, logarithms and exponentials, of products and of sums.

    def _bases(self, u: Form) -> list[tuple[Form, int]]:
        return [(base, int(k)) for base, k in bases_of(self._region, u) if base.rational != 1]

    def _over_product(
        self,
        y: Formula,
        signs: Signs,
        one: Equal,
        law: Callable[[Form, int, Signed, Signed], tuple[Equal, Equal]],
    ) -> Equal:
        """A function of a product of powers, from its value at 1 and its law for one more factor.

        That law comes with the simplification of the factor's share.
        """
        steps, result, rest = self._steps, one, self._steps.by_shape(ONE, [], signs=signs)
        for base, k in self._bases(self._spell.form(y.argument)):
            factor = self._known.need(signs, self._spell(base))
            split, share = law(base, k, factor, rest)
            result = steps.chain(split, steps.congruent(split.right, share, result))
            rest = steps.by_shape(split.left.parts[0], [factor, rest], signs=signs)
        return steps.chain(
            steps.congruent(y, self._known.identity(y.argument, rest.formula)), result
        )

    def _root(self, u: Form, c: fmpq) -> Equal:
        p, q = int(c.p), int(c.q)
        y = root(self._spell(u), p, q)
        if u.rational == 0:
            return self._law(y, integer(0), "root_of_zero", p, q)
        if q == 1:
            return self._root_of_base(y)

        def law(base: Form, k: int, factor: Signed, rest: Signed) -> tuple[Equal, Equal]:
            share = root(factor.formula, p * k, q)
            left, right = y.of(factor.formula**k * rest.formula), share * y.of(rest.formula)
            split = self._law(left, right, "root_of_product", p, q, k, factor, rest, COMPUTED)
            return split, self._root_of_base(share)

        return self._over_product(
            y, NONNEGATIVE, self._law(y.of(ONE), ONE, "root_of_one", p, q), law
        )

    def _root_of_base(self, y: Formula) -> Equal:
        """bᶜ is b^⌊c⌋ times a power of a root of b."""
        (b,), c = y.parts, fmpq(*y.data)
        part = c - (whole := int(c.floor()))
        count = int(part.p) if part.q <= MAX_ROOT else 1
        r, s = (int((part / count).p), int(part.q)) if count else (1, 1)
        premise = self._known.need(NONNEGATIVE, b)
        return self._law(
            y,
            b**whole * root(b, r, s) ** count,
            "root_split",
            *y.data,
            whole,
            count,
            r,
            s,
            premise,
            COMPUTED,
        )

    def _log(self, u: Form) -> Equal:
        steps, y = self._steps, formula("Ln", self._spell(u))

        def law(base: Form, k: int, factor: Signed, rest: Signed) -> tuple[Equal, Equal]:
            share = integer(k) * y.of(factor.formula)
            left, right = y.of(factor.formula**k * rest.formula), share + y.of(rest.formula)
            split = self._law(left, right, "ln_of_product", k, factor, rest)
            return split, steps.congruent(share, steps.same(integer(k)), self._log_of_base(factor))

        return self._over_product(y, POSITIVE, known_value(self._known, "Ln", 1), law)

    def _log_of_base(self, positive: Signed) -> Equal:
        steps, b = self._steps, positive.formula
        y = formula("Ln", b)
        if b.head == "Exp":
            return self._law(y, b.argument, "ln_of_exp", b.argument)
        if b.head != "Root":
            return steps.same(y)
        radicand = steps.signed(POSITIVE, b.argument, by("radicand_positive", positive))
        self._known.learn(radicand)
        c = fraction(fmpq(*b.data))
        law = self._law(y, c * y.of(b.argument), "ln_of_root", *b.data, radicand)
        inner = self._log(self._spell.form(b.argument))
        return steps.chain(law, steps.congruent(law.right, steps.same(c), inner))

    def _exp(self, u: Form) -> Equal:
        steps, y = self._steps, formula("Exp", self._spell(u))
        if u.below != 1:
            return steps.same(y)
        result = known_value(self._known, "Exp", 0)
        for c, powers in u.monomials:
            v = u.algebra.form(math.prod((s.generator**k for s, k in powers), start=u.below))
            share, (rest,) = self._exp_of_term(c, v), result.left.parts
            (term,) = share.left.parts
            split = self._law(y.of(term + rest), share.left * result.left, "exp_of_sum", term, rest)
            result = steps.chain(split, steps.congruent(split.right, share, result))
        return steps.chain(
            steps.congruent(y, self._known.identity(y.argument, result.left.argument)), result
        )

    def _exp_of_term(self, c: fmpq, v: Form) -> Equal:
        """exp(c·v) is the power c of exp v."""
        steps = self._steps
        is_log = isinstance(v.alone, Application) and v.alone.kind == "log"
        if abs(c) > MAX_EXPANDED or not (is_log or c.q <= MAX_ROOT):
            c, v, is_log = c / abs(c), v * abs(c), False
        x, p, q = self._spell(v), int(c.p), int(c.q)
        base = steps.same(y := formula("Exp", x))
        if is_log:
            base = self._law(y, x.argument, "exp_of_ln", self._known.need(POSITIVE, x.argument))
        law = self._law(y.of(fraction(c) * x), root(y, p, q), "exp_of_multiple", p, q, x)
        return steps.chain(
            law, steps.congruent(law.right, base), self._root(self._spell.form(base.right), c)
        )

    # The other functions.

    def _by_record(self, y: Formula, u: Formula) -> Equal:
        form = self._spell.form(u)
        if u.head == "Int" and (y.head, u.data[0]) in VALUES:
            return known_value(self._known, y.head, u.data[0])
        if y.head in ("Sin", "Cos") and not u.variables and (value := self._at_an_angle(y, u)):
            return value
        if y is not PI and y.head in _REFLECTED and form.above.leading_coefficient() < 0:
            mirrored = _REFLECTED[y.head](y.of(-u))
            return self._then(self._law(y, mirrored, f"{y.head.lower()}_reflected", u))
        return self._steps.same(y)

    def _at_an_angle(self, y: Formula, u: Formula) -> Equal | None:
        steps, start = self._steps, self._steps.same(y)
        if y.head == "Cos":
            start = self._law(y, formula("Sin", u + PI / 2), "cos_is_sin", u)
        (angle,) = start.right.parts
        turns = (self._spell.form(angle) / self._known.algebra.pi).rational
        if turns is None or (turns * 180).q != 1:
            return None
        count, degrees = divmod(int(turns * 180), 180)
        if min(degrees, 180 - degrees) not in SINES:
            return None
        turned = half_turns(self._known, angle, count)
        return steps.chain(start, turned, self._sine(turned.right, degrees))

    def _sine(self, y: Formula, degrees: int) -> Equal:
        """The sine of an angle from 0° to 180°, under any minus signs."""
        steps, (u,) = self._steps, y.parts
        if y.head == "Neg":
            return steps.congruent(y, self._sine(u, degrees))
        if degrees > 90:
            law = self._law(y, y.of(PI - u), "sin_supplement", u)
            return steps.chain(law, self._sine(law.right, 180 - degrees))
        angle, sine = SINES[degrees]
        inside = steps.congruent(y, self._known.identity(u, angle))
        return steps.chain(inside, self._law(y.of(angle), sine, f"sin_at_{degrees}"))
