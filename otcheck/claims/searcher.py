"""The searches that one examination of a claim makes, and the time that they share."""

import time
import zlib
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.program import Case
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.witness.check import read_case, require_members
from otcheck.language.sheet import Excerpt, Line, Sheet
from otcheck.outcomes.outcome import Instance, Outcome
from otcheck.outcomes.verdict import Verdict
from otcheck.prove import deadline
from otcheck.search.budget import NAMED, Budget
from otcheck.search.check import Check
from otcheck.search.constraints.placing import PlacingLog

PROOF_GRACE = 0.5
"""The seconds by which the provers may overrun their share of a limit in time."""

LEAST_SECONDS = 0.02
"""What the search of a line gets when the time is up."""


def generator(seed: int, id: str) -> Generator:
    """Depends on the seed and the id alone, not on which claims run, or where."""
    return np.random.default_rng([int(seed), zlib.crc32(id.encode(errors="replace"))])


class Searcher:
    """Each search has the whole budget. A limit in time is for all of them, and for the proofs."""

    def __init__(self, id: str, seed: int, budget: Budget, examples: Sequence[Case] = ()) -> None:
        self.id, self.seed, self.budget, self.examples = id, seed, budget, examples
        self._end = time.monotonic() + budget.seconds
        self.logs: list[PlacingLog] = []
        """Of its searches so far. The first is that of the claim itself."""

    @property
    def work(self) -> float:
        """What those searches have counted."""
        return sum(log.meter.work for log in self.logs)

    @property
    def seconds_left(self) -> float:
        return max(self._end - time.monotonic(), 0)

    def proving(self, share: float = 1.0) -> AbstractContextManager[None]:
        """Limits the provers to a share of the time that is left."""
        return deadline.within((self._end - time.monotonic()) * share + PROOF_GRACE)

    def turn(self, waiting: int) -> AbstractContextManager[None]:
        """Limits the provers to an equal part of their time, for the first of so many lines."""
        return deadline.within((self._end - time.monotonic() + PROOF_GRACE) / waiting)

    def claim(self, statement: Statement, persist: bool, share: float = 1.0) -> Outcome:
        """The first search. Whatever the provers took, it has a share of half the time or more."""
        seconds = max(self.seconds_left, self.budget.seconds / 2) * share
        found = self._run(statement, replace(self.budget, seconds=seconds), [], persist)
        # Loading the compiled code may have taken the time.
        self._end = max(self._end, time.monotonic())
        return found

    def guard(self, statement: Statement) -> Outcome:
        """For a claim with a proof. If that leaves a clause untested, a full search follows."""
        found = self._run(statement, self.budget.as_guard(), [], False)
        is_tested = found.verdict is Verdict.SUPPORTED and all(x.cases for x in found.approaches)
        if is_tested or found.verdict is Verdict.REFUTED:
            return found
        self.logs.pop()
        return self.claim(statement, persist=False)

    def glancing(self) -> "Searcher":
        """For lines that the kernel has accepted, whose search only guards against its faults."""
        copy = Searcher(self.id, self.seed, self.budget, self.examples)
        copy._end, quick = self._end, NAMED["quick"]
        if self.budget.cases > quick.cases:
            copy.budget = replace(quick, seconds=self.budget.seconds)
        return copy

    def search(
        self, statement: Statement, witnesses: Iterable[Instance] = (), share: float = 0.5
    ) -> Outcome:
        """It tries first the witnesses of other statements about the same variables."""
        seconds = max(self.seconds_left * share, LEAST_SECONDS)
        cases = [case for x in witnesses if (case := _case(statement, x))]
        return self._run(statement, replace(self.budget, seconds=seconds), cases, False)

    def _run(
        self, statement: Statement, limit: Budget, cases: list[Case], persist: bool
    ) -> Outcome:
        check = Check(statement, generator(self.seed, self.id), limit)
        self.logs.append(check.log)
        return check.run([*cases, *self.examples], persist)

    def lines(
        self, sheet: Sheet, lines: Sequence[Line], whole: Outcome | None = None
    ) -> dict[Line, Outcome]:
        """One search serves all the lines that hold. A false one leaves it, and the rest go on.

        `whole` is what the search of the sheet's own statement found, if that is these lines.
        """
        found: dict[Line, Outcome] = {}
        pending = {line: sheet.excerpt([line]) for line in lines}
        while len(pending) > 1 or (whole and pending):
            joint = sheet.whole if whole else sheet.excerpt(list(pending))
            outcome, whole = whole or self.search(joint.statement), None
            if outcome.verdict is Verdict.SUPPORTED:
                return found | {x: _share(outcome, joint, own) for x, own in pending.items()}
            witness = outcome.counterexample
            if witness is None or witness.clause is None:
                break
            false = joint.clauses[witness.clause]
            if (line := next((x for x in pending if false in pending[x].clauses), None)) is None:
                break
            found[line] = self._refuted_again(pending.pop(line).statement, witness)
        for turn, (line, own) in enumerate(pending.items()):
            found[line] = self.search(own.statement, share=1 / (len(pending) - turn))
        return found

    def _refuted_again(self, statement: Statement, witness: Instance) -> Outcome:
        """A witness names steps by their numbers, so each statement needs its own."""
        outcome = self.search(statement, [witness])
        if outcome.verdict is not Verdict.SUPPORTED:
            return outcome
        reason = "the claim's witness violates this line, but was not certified for it alone."
        return replace(outcome, verdict=Verdict.INCONCLUSIVE, reason=reason, approaches=())


def _share(outcome: Outcome, joint: Excerpt, own: Excerpt) -> Outcome:
    """What a search without a violation says of some of its clauses."""
    by_clause = dict(zip(joint.clauses, outcome.approaches, strict=True))
    approaches = tuple(replace(by_clause[x], instance=None) for x in own.clauses)
    counts = replace(outcome.counts, admissible=min(x.cases for x in approaches))
    return Outcome("", Verdict.SUPPORTED, counts=counts, approaches=approaches)


def _case(statement: Statement, witness: Instance) -> Case | None:
    """None if its values are no exact member of the domains, as near an irrational point."""
    generators = {name: x for name, of in witness.parameters.items() for x in of.values()}
    try:
        program, case = read_case(statement, witness.values | generators)
        require_members(program, case)
    except RejectedError:
        return None
    return case
