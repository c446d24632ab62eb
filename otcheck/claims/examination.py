"""From a claim's search to its outcome: its proof, and a verdict on each line that leads to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from otcheck.claims import notes, proving
from otcheck.claims.citing import Doubt
from otcheck.claims.examined import Examined
from otcheck.claims.haves import Haves
from otcheck.claims.invariants import open_steps
from otcheck.claims.links import examine_chains
from otcheck.claims.searcher import Searcher
from otcheck.kernel.meaning.stored import encode_statement
from otcheck.notation.typeset import typeset
from otcheck.outcomes.outcome import Outcome
from otcheck.outcomes.verdict import Verdict
from otcheck.prove.failure import Ending, HintLog, NoProofError
from otcheck.prove.hinting import Hint
from otcheck.prove.lines import Argument
from otcheck.prove.provable import Provable


@dataclass
class Examination:
    searcher: Searcher
    doubt: Doubt | None
    """Why a cited theorem cannot be assumed. Without this function, nothing is proved."""
    remarks: notes.HintRemarks = field(default_factory=notes.HintRemarks)

    def of_claim(
        self, id: str, provable: Provable, found: Outcome, own: Sequence[Hint], insist: bool
    ) -> Outcome:
        """A remark on a hint is a note of the claim itself, however deep the hint stands."""
        found = self.examine(id, provable, found, own, insist).outcome
        return replace(found, notes=(*found.notes, *self.remarks.notes()))

    def examine(
        self, id: str, provable: Provable, found: Outcome, own: Sequence[Hint], insist: bool = False
    ) -> Examined:
        self.remarks.watch(own)
        found = replace(found, id=id)
        if isinstance(provable, Argument) and provable.outline.chains:
            examined = examine_chains(self, provable, found, own)
        else:
            has_lines = any(hint.kind == "have" for hint in own)
            with self.searcher.turn(2 if has_lines else 1):
                examined = self.attempt(found, provable, insist)
            examined = self._with_hints(examined, provable, own)
        outcome = examined.outcome
        outcome = replace(
            outcome,
            formula=typeset(provable.statement, provable.annotations.calls, outcome.chains),
            statement=encode_statement(provable.statement),
            seed=int(self.searcher.seed),
            notes=tuple(map(notes.fitted, outcome.notes)),
        )
        return replace(examined, outcome=outcome)

    def attempt(self, found: Outcome, provable: Provable, insist: bool = False) -> Examined:
        if self.doubt is None:
            return Examined(found)
        with self.searcher.proving():
            return proving.with_proof(found, provable, insist, self.doubt)

    def has_proof(self, provable: Provable) -> bool:
        if self.doubt is None:
            return False
        with self.searcher.proving():
            return proving.proof_or_none(provable) is not None

    def glancing(self) -> "Examination":
        return replace(self, searcher=self.searcher.glancing())

    def _with_hints(self, examined: Examined, provable: Provable, own: Sequence[Hint]) -> Examined:
        """With the verdicts on its `have` hints, and the note on a proof that was not found."""
        outcome, proof, failure = examined.outcome, examined.proof, examined.failure
        if attempt := proof or failure:
            self._record(attempt.hints, provable, own)
        if own and proof and proof.theorem.method in ("reals", "exhaustion"):
            self.remarks.add_unread(own)
        details, advice = list[str](), ""
        if isinstance(provable, Argument) and any(hint.kind == "have" for hint in own):
            haves = Haves(self, provable, own, proof)
            outcome = replace(outcome, steps=haves.outcomes(outcome))
            if failure:
                details, advice = haves.progress(failure, outcome.verdict)
        if failure or proof:
            outcome = replace(outcome, steps=(*outcome.steps, *open_steps(self, outcome, own)))
        if failure:
            advice = self._advice(failure, outcome.verdict, own, advice)
            # The claim's own note advises on a line that has no hints.
            is_plain_line = provable.owner is not None and not own
            # With lines to tell of, it has a row for each thing. Otherwise it is one paragraph.
            joint = "\n" if details else " "
            details += _unreached(failure, own)
            note = notes.no_proof(str(failure), details, "" if is_plain_line else advice, joint)
            outcome = replace(outcome, notes=(*outcome.notes, note))
        return replace(examined, outcome=outcome)

    def _record(self, log: HintLog, provable: Provable, own: Sequence[Hint]) -> None:
        """That a hint serves a `have` after it does not make it a part of the claim's proof."""
        if isinstance(provable, Argument) and provable.is_have:
            log = log.of(hint.key for hint in own)
        self.remarks.log |= log

    def _advice(
        self, failure: NoProofError, verdict: Verdict, own: Sequence[Hint], on_lines: str
    ) -> str:
        if failed := next(filter(self.remarks.has_failed, own), None):
            return f"mend the hint at {failed.site}"
        if verdict is not Verdict.SUPPORTED and not (failure.stop and failure.stop.need):
            # The search has found something that comes before any proof.
            return ""
        return on_lines or failure.advice


def _unreached(failure: NoProofError, own: Sequence[Hint]) -> list[str]:
    log = failure.hints
    sites = [x.site for x in own if x.key not in log.accepted and x.key not in log.faults]
    if sites and failure.stop and failure.stop.ending is Ending.OUT_OF_WORK:
        return [f"The work did not last for the hints at {notes.places(sites)}."]
    return []
