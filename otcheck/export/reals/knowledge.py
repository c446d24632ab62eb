"""What is known at a point, and the identities between formulas that follow."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from otcheck.export.reals.proofs import COMPUTED, Application, Equal, Signed, by
from otcheck.export.reals.spelling import Spelling
from otcheck.export.reals.steps import GapError, Steps
from otcheck.export.reals.syntax import Formula, inverse
from otcheck.kernel.proof.reals.forms import Form
from otcheck.kernel.proof.reals.signs import NONNEGATIVE, NONZERO, Signs


class Knowledge(ABC):
    """Identities need the signs of divisors and radicands, and signs need identities."""

    def __init__(self, steps: Steps, spelling: Spelling) -> None:
        self.steps, self.spelling, self.algebra = steps, spelling, spelling.algebra
        self.facts: dict[Form, Signed] = {}
        """Signs of polynomials."""

    @abstractmethod
    def signs(self, form: Form) -> Signed:
        """The evident signs of the formula of a form."""

    def signs_of(self, x: Formula) -> Signed:
        """For any formula whose functions are in normal form."""
        form = self.spelling.form(x)
        return self.steps.backward(self.identity(x, self.spelling(form)), self.signs(form))

    def need(self, signs: Signs, x: Formula) -> Signed:
        return self.steps.weakened(self.signs_of(x), signs)

    def restated(self, fact: Signed, x: Formula | None = None) -> Signed:
        """The same fact about an identical formula, by default that of its form."""
        x = x or self.spelling(self.spelling.form(fact.formula))
        return self.steps.backward(self.identity(x, fact.formula), fact)

    def derived(self, x: Formula, shape: Formula, facts: Sequence[Signed]) -> Signed:
        """The signs of x, from those of the parts of an identical formula."""
        return self.restated(self.steps.by_shape(shape, facts), x)

    def identity(self, left: Formula, right: Formula) -> Equal:
        steps = self.steps
        if left is right:
            return steps.same(left)
        if not self._is_identity(left, right):
            raise GapError("an identity that the kernel's normal form shows")
        first, second = self._aligned(left), self._aligned(right)
        reason = by("by_algebra", self._eliminations(first.right - second.right), COMPUTED)
        return steps.chain(
            first, steps.equal(first.right, second.right, reason), steps.turned(second)
        )

    def _is_identity(self, left: Formula, right: Formula) -> bool:
        return (self.spelling.form(left) - self.spelling.form(right)).rational == 0

    def _aligned(self, x: Formula) -> Equal:
        """Writes the argument of each function as the formula of its form."""
        if not x.parts or (x.head, x.data) == ("Pow", (0,)):
            return self.steps.same(x)
        if x.is_arithmetic:
            if all(self._is_aligned(y) for y in _unknowns(x)):
                return self.steps.same(x)
            return self.steps.congruent(x, *map(self._aligned, x.parts))
        (u,) = x.parts
        return self.steps.congruent(x, self.identity(u, self.spelling(self.spelling.form(u))))

    def _is_aligned(self, x: Formula) -> bool:
        return x.is_arithmetic or all(self.spelling(self.spelling.form(u)) is u for u in x.parts)

    def _eliminations(self, x: Formula) -> Application:
        """The eliminations of the inverses and roots in x, each before those inside it."""
        result = by("no_more", self.steps.point)
        for y in sorted(dict.fromkeys(_unknowns(x)), key=lambda y: y.depth):
            if y.head == "Inv":
                result = by("divisor", self.need(NONZERO, *y.parts), result)
            elif y.head == "Root" and y.data[0] == 1:
                result = by("radicand", y.data[1], self.need(NONNEGATIVE, *y.parts), result)
        return result


def _unknowns(x: Formula) -> Iterator[Formula]:
    """The parts that Coq's `expanded` leaves whole, and those inside inverses and roots."""
    if (x.head, x.data) == ("Pow", (0,)):
        return
    if x.head in ("Div", "Inv"):
        divisor = x.parts[-1]
        if not (divisor.head == "Int" and divisor.data[0] > 0):
            yield inverse(divisor)
    elif not x.is_arithmetic:
        yield x
    if x.is_arithmetic or x.head == "Root":
        for part in x.parts:
            yield from _unknowns(part)
