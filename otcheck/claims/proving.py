"""Adding a proof, or the reason that there is none, to what a search found."""

from collections.abc import Callable
from dataclasses import replace

from otcheck.claims.citing import Doubt
from otcheck.claims.examined import Examined
from otcheck.errors import InputError, SoundnessError
from otcheck.notation.quotation import numbered
from otcheck.outcomes.outcome import Outcome, Proof
from otcheck.outcomes.verdict import NO_PROOF, UNSOUND, Verdict
from otcheck.prove import deadline, scope
from otcheck.prove.failure import NoProofError, TimeIsUpError
from otcheck.prove.provable import Provable, Proved, record_fault
from otcheck.prove.steps import steps
from otcheck.search.stages import OWN_FAULT


def without_proof(outcome: Outcome) -> Outcome:
    """For a claim that is expected to be proved. With proving off it need only hold."""
    note = 'Proving is off, so expect="proved" asks only that the claim holds.'
    return replace(outcome, notes=(*outcome.notes, note))


def unattempted(outcome: Outcome, search_only: bool | str) -> Outcome:
    """With the author's reason, if there is one. That is no failure, so no output sums it up."""
    if outcome.verdict is not Verdict.SUPPORTED:
        return outcome
    if isinstance(search_only, str):
        reason = " ".join(search_only.split())
        note = f"No proof was tried: {reason}{'' if reason[-1] in '.!?' else '.'}"
    else:
        note = f"{NO_PROOF}none was tried, as the claim is marked search_only."
    return replace(outcome, notes=(*outcome.notes, note))


def as_cited(outcome: Outcome, provable: Provable) -> Outcome:
    """A theorem from the literature is not proved unasked."""
    if outcome.verdict is not Verdict.SUPPORTED or not (cited := provable.cited()):
        return outcome
    note = f"A proof that uses it assumes it {scope.scope(cited.statement, cited.theorem)}."
    return replace(outcome, notes=(*outcome.notes, note))


def proof_or_none(provable: Provable) -> Proved | None:
    try:
        return _attempt(provable.prove, provable)
    except NoProofError:
        return None


def is_proved_outright(provable: Provable) -> bool:
    """Whether it has a proof that cites nothing, and that bounds no size."""
    if (proved := proof_or_none(provable)) is None or proved.theorem.given:
        return False
    return not any((name, "upper") in proved.theorem.needs for name in provable.statement.dims)


def with_proof(outcome: Outcome, provable: Provable, insist: bool, doubt: Doubt) -> Examined:
    """A refuted claim gets a brief attempt too, unless `insist`: it must never succeed."""
    is_refuted = outcome.verdict is Verdict.REFUTED
    try:
        method = provable.prove_briefly if is_refuted and not insist else provable.prove
        proved = _attempt(method, provable)
        citations = provable.citations(proved)
        for reason in filter(None, map(doubt, citations)):
            raise NoProofError(reason)
    except NoProofError as error:
        outcome = replace(outcome, _products=error.work)
        return Examined(outcome, failure=None if is_refuted else error)
    if is_refuted and citations:
        cited = " or ".join(x.claim.id for x in citations)
        note = f"It follows from what it cites, so {cited} is false as it is assumed."
        return Examined(replace(outcome, notes=(*outcome.notes, note)))
    if is_refuted:
        raise SoundnessError(
            f"{UNSOUND}{provable.id} was both proved and refuted, so otcheck's kernel is "
            f"unsound. Trust neither verdict, and please report this with the claim.\n{outcome!r}"
        )
    return Examined(_proved(outcome, proved), proved)


def _attempt(method: Callable[[], Proved], provable: Provable) -> Proved:
    """A fault of the untrusted prover must not cost the search its verdict."""
    try:
        return method()
    except NoProofError:
        raise
    except deadline.OutOfTimeError:
        raise TimeIsUpError("the time that seconds= allows ran out") from None
    except Exception as error:
        if isinstance(error, InputError) and provable.every_hint:
            raise
        record_fault(error)
        raise NoProofError(
            f"the prover failed with {error!r:.200}, a fault of otcheck's own"
        ) from error


def _proved(outcome: Outcome, proved: Proved) -> Outcome:
    if not outcome.cases and outcome.reason and not outcome.counts.undecided:
        remark = "The claim has a proof, but its assumptions may contradict each other."
        return replace(outcome, notes=(*outcome.notes, remark))
    vacuous = []
    unmet = [number for number, x in enumerate(outcome.approaches, 1) if not x.cases]
    if unmet and outcome.cases:
        vacuous.append(
            f"No decided case met the assumptions of {numbered('clause', unmet)}, so "
            f"{'it' if len(unmet) == 1 else 'they'} may hold vacuously."
        )
    faults = (note for note in outcome.notes if note.startswith(OWN_FAULT))
    return replace(
        outcome,
        verdict=Verdict.PROVED,
        scope=scope.scope(proved.statement, proved.theorem),
        needs=scope.needs_of(proved.statement, proved.theorem),
        proof=Proof(proved.proof, steps(proved.statement, proved.theorem)),
        given=tuple(lemma.id for lemma in proved.theorem.given),
        reason=None,
        candidate=None,
        notes=(*vacuous, *faults),
        _products=proved.work,
    )
