"""Rechecking a report from the file alone: it runs no code, and takes nothing on trust."""

import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from otcheck.errors import InputError, SoundnessError
from otcheck.garbage import few_collections
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.meaning.stored import NotStoredError, decode_statement
from otcheck.kernel.proof import check as proof
from otcheck.kernel.proof.rules import Lemma
from otcheck.notation.typeset import Formula, typeset
from otcheck.outcomes import instances
from otcheck.outcomes.outcome import Instance, Outcome
from otcheck.outcomes.verdict import UNSOUND, Verdict
from otcheck.prove import scope
from otcheck.prove.steps import steps as steps_of
from otcheck.report import displayed, format_1, json_format, lines, witnesses, work_limit
from otcheck.report.format_1 import find_proofs
from otcheck.report.json_format import StoredClaim

BYTES_PER_LIMIT = 400_000
FORMAT_1_LIMITS = 6
"""Finding the proofs that format 1 does not store may take so many times the limit of work."""

Certificate = dict[str, Any]
Statements = Sequence[dict[str, Any] | None]
"""Statements in their stored form."""


@dataclass(frozen=True)
class Assumed:
    """A cited theorem, as a proof assumes it."""

    id: str
    source: str
    scope: str
    formula: Formula


@dataclass(frozen=True)
class Replayed:
    """One claim, checked again."""

    id: str
    failure: str | None = None
    """Why its refutation, its proof or one of its further witnesses does not stand, or None."""
    formula: Formula | None = None
    """The statement that was checked, typeset from its data and not from the file's own text."""
    instance: Instance | None = None
    """The sides and the margin as they were computed now."""
    shown_differently: bool = False
    """Whether the report displays another formula than the one that was checked."""
    verdict: Verdict = Verdict.REFUTED
    """The one in the report."""
    further: tuple[bool | None, ...] = ()
    """For each further witness, whether it stands. None if the file cannot show that."""
    scope: str | None = None
    """What its certificate proves, worded from the data. None if the kernel accepts no proof."""
    steps: tuple[str, ...] = ()
    """The steps of that certificate."""
    steps_differ: bool = False
    """Whether the report displays other steps."""
    assumed: tuple[Assumed, ...] = ()
    scope_differs: bool = False
    """Whether the report has other words for the scope. Only the words here are confirmed."""
    lines: tuple["Replayed", ...] = ()
    """One for each of the outcome's `steps`. If one fails, so does the claim."""
    conclusion: "Replayed | None" = None

    @property
    def confirmed(self) -> bool:
        return self.failure is None

    @property
    def every_line(self) -> Iterator["Replayed"]:
        """Its lines and its conclusion, each followed by its own."""
        for line in (*self.lines, *filter(None, [self.conclusion])):
            yield line
            yield from line.every_line


def replay(path: str | os.PathLike[str], *, seconds: float = 10.0) -> list[Replayed]:
    """Rechecks every witness and proof. Raises InputError for a malformed or too large file.

    There is a result for each refuted claim, in order, and then for each other claim that is
    proved, is a chain or fails. `seconds` limits the work, in seconds of a standard processor.
    """
    results = replay_all(path, seconds)
    refuted = [x for x in results if x.verdict is Verdict.REFUTED]
    others = (x for x in results if x.verdict is not Verdict.REFUTED)
    return refuted + [x for x in others if x.verdict is Verdict.PROVED or x.conclusion or x.failure]


def replay_all(path: str | os.PathLike[str], seconds: float) -> list[Replayed]:
    """A result for each claim that has any evidence, or that is displayed wrongly.

    A report is refused if its work exceeds `seconds`, or so much for each `BYTES_PER_LIMIT`.
    """
    if not 0 < seconds < math.inf:
        raise InputError(f"seconds={seconds!r} is not a positive number.")
    claims = json_format.read(path)[1]
    seconds *= max(1, os.path.getsize(path) / BYTES_PER_LIMIT)
    try:
        with work_limit.child() as child:
            uncertified = list(filter(format_1.lacks_certificates, claims))
            if child.run(seconds, format_1.needs_solvers, uncertified):
                child.run(math.inf, format_1.load_solvers)
            found: dict[int, Certificate] = {}
            if any(map(format_1.lacks_proof, claims)):
                child.run(math.inf, format_1.load_provers)
                found = child.run(FORMAT_1_LIMITS * seconds, find_proofs, claims)
            return child.run(seconds, recheck, claims, found)
    except work_limit.TooMuchWorkError:
        raise InputError(
            f"replaying {os.path.basename(path)} exceeds the limit of {seconds:.3g} s of work, or "
            "the memory. If its claims really are that large, raise the limit with --seconds."
        ) from None


@few_collections()
def recheck(claims: Sequence[StoredClaim], found: Mapping[int, Certificate] = {}) -> list[Replayed]:
    """The work of `replay_all`, in this process. `found` is what `find_proofs` gave."""
    results, accepted = [], proof.Accepted()
    refuted = [x.outcome.statement for x in claims if x.outcome.verdict is Verdict.REFUTED]
    for position, claim in enumerate(claims):
        result = _replayed(claim, found.get(position), accepted, refuted)
        if result.failure or _has_evidence(claim.outcome):
            results.append(result)
    return results


def _replayed(
    claim: StoredClaim, found: Certificate | None, accepted: proof.Accepted, refuted: Statements
) -> Replayed:
    outcome = claim.outcome
    with displayed.refusing(outcome):
        # A fault in a line is named before the change to the claim's fingerprint that it makes.
        of_lines = _of_lines(claim, accepted, refuted)
        result = Replayed(outcome.id, verdict=outcome.verdict)
        if outcome.verdict is Verdict.REFUTED:
            result = _refutation(claim)
        if outcome.verdict is Verdict.PROVED or outcome.proof:
            certificate = outcome.proof.certificate if outcome.proof else found
            result = _with_proof(result, claim, certificate, accepted, refuted)
        result = _with_further(result, claim)
        result = replace(result, failure=of_lines.failure or result.failure)
        if not (of_lines.failure and outcome.chains):
            result = _with_formula(result, claim)
    failure = result.failure
    if outcome.steps and claim.fingerprint != json_format.fingerprint(outcome):
        failure = failure or "its lines have been changed."
    return replace(result, failure=failure, lines=of_lines.lines, conclusion=of_lines.conclusion)


def _of_lines(claim: StoredClaim, accepted: proof.Accepted, refuted: Statements) -> Replayed:
    """The results of its lines and of its conclusion, and the first failure among them."""
    outcome = claim.outcome
    try:
        replayable = lines.require_own(outcome)
    except RejectedError as error:
        return Replayed(outcome.id, f"its lines are not its own: {error}")

    def replayed(line: Outcome) -> Replayed:
        if not any(line is x for x in replayable):
            return Replayed(line.id, verdict=line.verdict)
        stored = replace(claim, outcome=line, fingerprint=json_format.fingerprint(line))
        return _replayed(stored, None, accepted, refuted)

    steps = tuple(map(replayed, outcome.steps))
    conclusion = replayed(outcome.conclusion) if outcome.conclusion else None
    failures = [f"in line {n}, {x.failure}" for n, x in enumerate(steps, 1) if x.failure]
    if conclusion and conclusion.failure:
        failures.append(f"in the conclusion, {conclusion.failure}")
    failure = failures[0] if failures else lines.wrong_mark(outcome)
    return Replayed(outcome.id, failure, lines=steps, conclusion=conclusion)


def _refutation(claim: StoredClaim) -> Replayed:
    outcome, stored = claim.outcome, claim.outcome.counterexample
    try:
        statement = decode_statement(outcome.statement)
        if stored and format_1.lacks_certificates(claim):
            judgement = witnesses.confirm_format_1(statement, stored, format_1.solve)
            fault = witnesses.misstatement(stored, judgement)
        else:
            judgement, fault = witnesses.examine(statement, stored)
    except NotStoredError as error:
        return Replayed(outcome.id, f"it cannot be replayed: {error}")
    except RejectedError as error:
        return Replayed(outcome.id, f"the witness does not stand: {error}")
    if claim.fingerprint != json_format.fingerprint(outcome):
        fault = "the report has been changed."
    failure = f"the witness violates the statement, but {fault}" if fault else None
    return Replayed(outcome.id, failure, instance=instances.instance(judgement))


def _with_proof(
    result: Replayed,
    claim: StoredClaim,
    certificate: Certificate | None,
    accepted: proof.Accepted,
    refuted: Statements,
) -> Replayed:
    outcome = claim.outcome
    if certificate is None:
        failure = "it has no proof."
        if format_1.lacks_proof(claim):
            failure += " Format 1 stores none, and the provers found none."
        return replace(result, failure=failure)
    entries = certificate.get("lemmas")
    for id in (x for x in entries if isinstance(x, str)) if isinstance(entries, list) else ():
        failure = f"it rests on {id!r:.60}, which the report neither proves nor cites."
        return replace(result, failure=failure)
    try:
        statement = decode_statement(outcome.statement)
        theorem = proof.check(statement, certificate, accepted)
    except NotStoredError as error:
        return replace(result, failure=f"its proof cannot be replayed: {error}")
    except RejectedError as error:
        return replace(result, failure=f"the proof does not stand: {error}")
    given = [lemma.id for lemma in theorem.given]
    cited = [x for x in certificate["lemmas"] if x["id"] in given]
    if result.instance and given:
        failure = f"it is refuted, and yet follows from {' and '.join(given)}, which it cites."
        return replace(result, failure=failure)
    if result.instance:
        raise SoundnessError(
            f"{UNSOUND}the kernel accepts both the proof and the witness of {outcome.id!r:.60}, "
            "so it is unsound. Trust neither, and please report this with the file."
        )
    needs = displayed.confirmed_needs(statement, theorem, outcome)
    covered, steps = scope.in_words(statement, needs, theorem.method), steps_of(statement, theorem)
    is_current, fault = claim.notation == displayed.NOTATION, None
    # A `proved` without a proof and a scope is displayed as holding on its domains.
    scope_differs = outcome.scope != covered and bool(outcome.proof or outcome.scope)
    steps_differ = outcome.proof is not None and steps != outcome.proof.steps
    # Only an older notation may have a scope in words alone.
    has_other_needs = outcome.needs != needs and (is_current or outcome.needs is not None)
    is_wider = scope_differs and displayed.cannot_be_scope(statement, theorem, outcome.scope or "")
    if outcome.verdict is not Verdict.PROVED:
        fault = f"the report calls the claim {outcome.verdict}."
    elif outcome.proof and (has_other_needs or is_wider):
        fault = f"the report gives another scope than its own, which is: {covered}."
    elif false := [x["id"] for x in cited if x["statement"] in refuted]:
        fault = f"it assumes {false[0]!r:.60}, which the report refutes."
    elif list(outcome.given) != given:
        fault = (
            f"the report does not say what it assumes, which is: {', '.join(given) or 'nothing'}."
        )
    elif claim.fingerprint != json_format.fingerprint(outcome):
        fault = "the report has been changed."
    elif steps_differ and is_current:
        fault = "the report displays other steps than its own."
    return replace(
        result,
        failure=fault and f"the proof is valid, but {fault}",
        scope=covered,
        steps=steps,
        scope_differs=scope_differs,
        steps_differ=steps_differ,
        assumed=tuple(map(_assumed, theorem.given, cited)),
    )


def _with_formula(result: Replayed, claim: StoredClaim) -> Replayed:
    """Any claim's formula counts, since a proof may cite a claim that is only supported."""
    outcome, is_current = claim.outcome, claim.notation == displayed.NOTATION
    is_checked = result.instance or result.scope
    if not is_checked and (result.failure or not is_current or outcome.statement is None):
        return result
    try:
        statement = decode_statement(outcome.statement)
        checked = displayed.formula(statement, outcome)
    except InputError:
        if is_checked:
            raise
        return result
    shown, fault = outcome.formula, None
    differs = shown is not None and shown != checked
    if shown and differs and (is_current or displayed.cannot_be_formula(statement, shown, checked)):
        fault = "the report displays another formula than the statement that it stores."
    elif is_current and outcome.variations != displayed.variations(statement, outcome):
        fault = "the report displays another assumption than the one that a variation drops."
    failure = result.failure or fault
    return replace(result, failure=failure, formula=checked, shown_differently=differs)


def _assumed(lemma: Lemma, entry: Certificate) -> Assumed:
    source = entry["certificate"]["source"]
    covered = scope.of_needs(lemma.statement, lemma.needs)
    return Assumed(str(lemma.id), str(source), covered, typeset(lemma.statement))


def _further(outcome: Outcome) -> Iterator[tuple[str, Callable[[Statement], None]]]:
    """Whatever else is certified: its name, and a check that raises RejectedError."""
    if outcome.counterexample and outcome.verdict is not Verdict.REFUTED:
        yield "the witness", partial(witnesses.check, stored=outcome.counterexample)
    if outcome.worst:
        yield "the worst violation", partial(witnesses.check, stored=outcome.worst)
    if larger := outcome.larger_counterexample:
        yield "the witness past the declared sizes", partial(witnesses.check_larger, stored=larger)
    constants = [(x, witnesses.check_bound) for x in outcome.best_constants]
    for along in outcome.growth:
        constants += [(x, witnesses.check_larger_bound) for x in along.best_constants]
    for constant, check_bound in constants:
        for row in (row for row in constant.bounds if row.bound is not None or row.witness):
            sizes = "".join(f" at {name} = {size}" for name, size in row.at.items())
            check = partial(check_bound, constant=constant, row=row)
            yield f"the witness for {constant.name}{sizes}", check
    for changed in (x for x in outcome.variations if x.breaks or x.witness):
        check = partial(witnesses.check_variation, variation=changed)
        yield f'the witness of "{changed.change}"', check


def _with_further(result: Replayed, claim: StoredClaim) -> Replayed:
    failure, statement = result.failure, None
    stands: list[bool | None] = []
    for name, check in _further(claim.outcome):
        stands.append(None)
        try:
            if claim.format > 1:
                check(statement := statement or decode_statement(claim.outcome.statement))
                stands[-1] = True
        except NotStoredError:
            pass
        except RejectedError as error:
            stands[-1], failure = False, failure or f"{name} does not stand: {error}"
    return replace(result, failure=failure, further=tuple(stands))


def _has_evidence(outcome: Outcome) -> bool:
    is_decided = outcome.verdict in (Verdict.REFUTED, Verdict.PROVED)
    return is_decided or bool(outcome.proof or outcome.steps) or any(_further(outcome))
