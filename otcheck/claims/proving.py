"""Adding a proof, or the reason that there is none, to what a search found."""

from dataclasses import replace

from otcheck.errors import OTCheckError
from otcheck.outcomes.outcome import Outcome, Proof
from otcheck.outcomes.verdict import Verdict
from otcheck.prove import scope
from otcheck.prove.failure import NoProofError
from otcheck.prove.plainly import is_plain
from otcheck.prove.provable import Provable, Proved

NO_PROOF = "No proof: "


class SoundnessError(OTCheckError):
    """The kernel has accepted both a proof and a counterexample."""


def with_proof(outcome: Outcome, provable: Provable, insist: bool) -> Outcome:
    """A refuted claim gets a brief attempt too, unless `insist`: it must never succeed."""
    is_refuted = outcome.verdict is Verdict.REFUTED
    try:
        proved = provable.prove_briefly() if is_refuted and not insist else provable.prove()
    except NoProofError as error:
        first, newline, rest = str(error).partition("\n")
        note = f"{NO_PROOF}{first.rstrip('.')}.{newline}{rest}"
        return outcome if is_refuted else replace(outcome, notes=(*outcome.notes, note))
    if is_refuted:
        raise SoundnessError(
            f"INTERNAL ERROR: {provable.id} was both proved and refuted, so otcheck's kernel is "
            f"unsound. Trust neither verdict, and please report this with the claim.\n{outcome!r}"
        )
    return _proved(outcome, proved)


def with_plain_proof(outcome: Outcome, provable: Provable) -> Outcome:
    """For the quick hunt, which proves only plain algebra and what is small enough to exhaust."""
    statement = provable.statement
    methods = [provable.prove] * (outcome.verdict is Verdict.SUPPORTED and is_plain(statement))
    if outcome.verdict is Verdict.SUPPORTED and len(statement.dims) == len(statement.domains):
        methods += [provable.exhaust] * (not outcome.notes)
    for method in methods:
        try:
            return _proved(outcome, method())
        except NoProofError:
            continue
    return outcome


def _proved(outcome: Outcome, proved: Proved) -> Outcome:
    if not outcome.cases and outcome.reason and not outcome.counts.undecided:
        remark = "The claim has a proof, but its assumptions may contradict each other."
        return replace(outcome, notes=(*outcome.notes, remark))
    return replace(
        outcome,
        verdict=Verdict.PROVED,
        scope=scope.scope(proved.statement, proved.theorem),
        proof=Proof(proved.proof, scope.steps(proved.statement, proved.theorem)),
        reason=None,
        candidate=None,
        notes=proved.remarks,
    )
