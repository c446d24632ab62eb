"""The segment along which the mean value theorem is applied, and what it asks of a formula."""

from collections.abc import Sequence

from otcheck.export.reals import syntax
from otcheck.export.reals.proofs import (
    COMPUTED,
    Holds,
    Proof,
    Signed,
    by,
)
from otcheck.export.reals.situation import Preparation, Situation
from otcheck.export.reals.steps import Steps
from otcheck.export.reals.syntax import Claim, Formula, has, margins
from otcheck.kernel.proof.reals.forms import Form
from otcheck.kernel.proof.reals.regions import Region
from otcheck.kernel.proof.reals.signs import (
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    plus,
)


def conditions(f: Formula, x: Formula, is_smooth: bool) -> list[Claim]:
    """What makes f defined, or differentiable in the variable. Inner functions come first."""
    found = []
    for y in syntax.subformulas(f):
        if is_smooth and not y.variables & x.variables:
            continue
        if y.head == "Inv":
            found.append(has(NONZERO, *y.parts))
        if y is not syntax.PI:
            found += [
                has(POSITIVE if is_smooth or y.head == "Ln" else NONNEGATIVE, room)
                for room in margins(y)
            ]
    return list(dict.fromkeys(found))


class Segment:
    """The points between this one and that at which the variable x is a."""

    def __init__(self, here: Situation, x: Formula, a: Formula) -> None:
        self._here, self._x, self._a = here, x, a
        self.side = here.known.signs_of(x - a)
        self._ends = [ends for g in list(here.known.facts) if (ends := self._at_ends(g))]

    def _at_ends(self, g: Form) -> tuple[Signed, Signed] | None:
        """The signs at both ends of a polynomial of degree 1 in x."""
        known, x, a = self._here.known, self._x, self._a
        here, (index,) = known.signs(g), x.data
        if index not in here.formula.variables or not syntax.is_affine(here.formula, index):
            return None
        start = syntax.substitute(here.formula, index, a)
        slope = known.signs(g.derivative(known.spelling.names[index]))
        by_slope = known.derived(
            start, here.formula - slope.formula * (x - a), [here, slope, self.side]
        )
        return here, known.steps.by_shape(start, [by_slope, known.signs_of(start)])

    def situation(
        self, is_open: bool, region: Region, given: Sequence[Claim]
    ) -> tuple[Situation, Preparation]:
        """At any point of the segment at which some claims hold."""
        here, x, a = self._here, self._x, self._a
        steps = here.steps.inner(moves=True)
        segment = steps.assume(Proof(steps.scope))
        hypotheses = [steps.assume(Holds(steps.scope, claim=claim)) for claim in given]
        there = here.moved(steps, x, by("segment_agrees", segment))

        def between(first: Signed, second: Signed) -> Signed:
            signs = plus(first.signs, second.signs)
            if not is_open:
                signs |= first.signs | second.signs
            return steps.signed(
                signs, first.formula, by("on_segment", segment, first, second, COMPUTED)
            )

        def prepare() -> None:
            before, side = Steps(here.steps.point, steps.scope), self.side
            if is_open:
                length = before.signed(NONZERO, x - a, by("segment_has_length", segment))
                side = before.by_shape(x - a, [side, length])
            for ends in self._ends:
                there.known.learn(between(*ends))
            there.known.learn(between(side, here.known.signs_of(a - a)))
            there.enter(region)
            for hypothesis in hypotheses:
                there.assume(region, hypothesis)

        return there, prepare
