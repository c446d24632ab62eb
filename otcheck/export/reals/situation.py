"""One place in a proof: what is known there, and which claims are then evident."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress

from otcheck.export.reals.proofs import COMPUTED, Application, Equal, Holds, Proof, Signed, by
from otcheck.export.reals.signs import SignProver
from otcheck.export.reals.spelling import Spelling
from otcheck.export.reals.steps import GapError, Steps
from otcheck.export.reals.syntax import Claim, Formula
from otcheck.export.reals.values import Evaluator
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.proof.reals.regions import Region
from otcheck.kernel.proof.reals.signs import ANY

Preparation = Callable[[], object]
"""Takes in the hypotheses of a new situation. They may prove to be contradictory."""


class Situation:
    def __init__(self, steps: Steps, spelling: Spelling) -> None:
        self.steps, self.spelling = steps, spelling
        self.known = SignProver(steps, spelling)
        self.replaced: dict[Formula, Equal] = {}
        """The variables that are written as other formulas."""
        self.branches: dict[Formula, Holds] = {}
        """The variables that stand for branches, each with its value under either condition."""
        self.wholes: list[Holds] = []
        self._evaluators: dict[Region, Evaluator] = {}

    def inner(self, steps: Steps | None = None) -> Situation:
        """One that starts with the same knowledge, about the same point."""
        other = Situation(steps or self.steps, self.spelling)
        other.known.facts = dict(self.known.facts)
        other.replaced, other.branches = dict(self.replaced), self.branches
        other.wholes = self.wholes
        return other

    def moved(self, steps: Steps, variable: Formula, agree: Proof | Application) -> Situation:
        """At a point that differs in one variable. All that does not mention that is kept."""
        other, (index,) = Situation(steps, self.spelling), variable.data

        def kept(proof: Holds) -> Holds:
            return steps.holds(proof.claim, by("holds_kept", agree, proof, COMPUTED))

        for g, fact in self.known.facts.items():
            if index not in fact.formula.variables:
                reason = by("signed_kept", agree, fact, COMPUTED)
                other.known.facts[g] = steps.signed(fact.signs, fact.formula, reason)
        other.wholes = [kept(x) for x in self.wholes if _is_free(x.claim, index)]
        other.branches = {y: kept(x) for y, x in self.branches.items() if _is_free(x.claim, index)}
        return other

    def evaluator(self, region: Region) -> Evaluator:
        if region not in self._evaluators:
            self._evaluators[region] = Evaluator(
                self.known, region, lambda x: self.replaced.get(x) or self._branch(region, x)
            )
        return self._evaluators[region]

    def _branch(self, region: Region, x: Formula) -> Equal | None:
        if x not in self.branches:
            return None
        steps, both = self.steps, self.branches[x]
        for case, side in zip(both.claim.claims, ("former", "latter"), strict=True):
            condition, equation = case.claims
            if holds := self.evident(region, condition):
                taken = steps.holds(equation, by("detached", by(side, both), holds))
                return steps.equal(x, equation.formulas[1], by("as_equal", taken))
        raise GapError("a condition that the kernel finds evident")

    def assume(self, region: Region, proof: Holds) -> None:
        """Takes in the conjuncts of a hypothesis that are comparisons, or say what is whole."""
        claim = proof.claim
        if claim.head == "And":
            for part, side in zip(claim.claims, ("former", "latter"), strict=True):
                self.assume(region, self.steps.holds(part, by(side, proof)))
        elif claim.head in ("Compare", "Has"):
            self.evaluator(region).learn(self.steps.as_signed(proof))
        elif claim.head == "IsWhole":
            self.wholes = [*self.wholes, proof]

    def enter(self, region: Region) -> None:
        """Keeps the facts of the region in the kernel's own shape, since it builds on that."""
        for g, signs in region.facts:
            if g not in self.known.facts or not self.known.facts[g].signs <= signs:
                with suppress(GapError):
                    if not self.known.signs(g).signs <= signs:
                        self.known.reconsider()
                    self.known.remember(g, self.known.signs(g))

    def refute(self) -> None:
        """Raises ContradictionError if no sign is left for one of the facts."""
        for g in list(self.known.facts):
            self.known.examine(g)

    def evident(self, region: Region, claim: Claim) -> Holds | None:
        facts = self._shown(self.evaluator(region), claim, True)
        if facts is None:
            return None
        return self.steps.holds(
            claim, by("evident", self.steps.known(list(dict.fromkeys(facts))), COMPUTED)
        )

    def _shown(self, value: Evaluator, claim: Claim, truth: bool) -> list[Signed] | None:
        """Facts from which Coq's `shown` sees that the claim has this truth value."""
        match claim.head:
            case "Truth" | "Falsity":
                return [] if truth == (claim.head == "Truth") else None
            case "IsWhole":
                return [] if truth and is_integral(claim.subject, ()) else None
            case "Not":
                return self._shown(value, claim.claims[0], not truth)
            case "Has" | "Compare":
                try:
                    return [value.shown(claim.signs if truth else ANY - claim.signs, claim.subject)]
                except (GapError, RejectedError):
                    return None
        first, second = claim.claims
        found = self._shown(value, first, truth != (claim.head == "Implies"))
        if truth != (claim.head == "And"):
            return self._shown(value, second, truth) if found is None else found
        if found is None or (more := self._shown(value, second, truth)) is None:
            return None
        return found + more


def is_integral(x: Formula, wholes: Iterable[Formula]) -> bool:
    """Whether it is a polynomial with whole coefficients in the `wholes`."""
    if x.head == "Int" or x in wholes:
        return True
    return x.head in ("Add", "Sub", "Mul", "Neg", "Pow") and all(
        is_integral(y, wholes) for y in x.parts
    )


def _is_free(claim: Claim, index: int) -> bool:
    is_free = all(index not in x.variables for x in claim.formulas)
    return is_free and all(_is_free(part, index) for part in claim.claims)
