"""Rechecking a report's refutations from the file alone: no search, no code, no stored number."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from otcheck.errors import InputError
from otcheck.kernel import witness
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.stored import NotStoredError, decode_statement
from otcheck.language.typeset import Formula, typeset
from otcheck.outcomes import instances
from otcheck.outcomes.outcome import Instance, Outcome
from otcheck.outcomes.verdict import Verdict
from otcheck.report import json_format


@dataclass(frozen=True)
class Replayed:
    """One refutation, checked again."""

    id: str
    failure: str | None = None
    """Why it does not stand, or None."""
    formula: Formula | None = None
    """The statement that was checked, typeset from its data and not from the file's own text."""
    instance: Instance | None = None
    """The sides and the margin as they were computed now."""
    shown_differently: bool = False
    """Whether the report displays another formula than the one that was checked."""

    @property
    def confirmed(self) -> bool:
        return self.failure is None


def replay(path: str | os.PathLike[str], *, seconds: float = 10.0) -> list[Replayed]:
    """Rechecks each refuted claim. Raises InputError for a file that is malformed or too large.

    No count of operations bounds the size of exact numbers, so the work is done in a child
    process, and a report that takes it longer than `seconds` is refused.
    """
    if not 0 < seconds < math.inf:
        raise InputError(f"seconds={seconds!r} is not a positive number.")
    report, fingerprints = json_format.read(path)
    refuted = [
        pair
        for pair in zip(report.outcomes, fingerprints, strict=True)
        if pair[0].verdict is Verdict.REFUTED
    ]
    if not refuted:
        return []
    child = ProcessPoolExecutor(1)
    try:
        # Starting up and compiling are not the file's fault, and are not timed.
        child.submit(recheck, []).result()
        if child.submit(_needs_solvers, refuted).result(seconds):
            child.submit(_load_solvers).result()
        return child.submit(recheck, refuted).result(seconds)
    except (TimeoutError, MemoryError, BrokenProcessPool):
        raise InputError(
            f"replaying {os.path.basename(path)} exceeds the limit of {seconds:g} s, or the "
            "memory. If its claims really are that large, raise the limit with --seconds."
        ) from None
    finally:
        child.shutdown(kill_workers=True)


def recheck(refuted: Sequence[tuple[Outcome, Any]]) -> list[Replayed]:
    """The work of `replay`, on outcomes and their stored fingerprints."""
    return [_recheck(outcome, fingerprint) for outcome, fingerprint in refuted]


def _needs_solvers(refuted: Sequence[tuple[Outcome, Any]]) -> bool:
    return any(x.counterexample and not x.counterexample.certificates for x, _ in refuted)


def _load_solvers() -> None:
    from otcheck.solvers import compilation

    compilation.warm_up()


@contextmanager
def _refusing(outcome: Outcome) -> Iterator[None]:
    """Whatever a malformed statement raises becomes a refusal that names the claim."""
    try:
        yield
    except (NotStoredError, RejectedError):
        raise
    except InputError as error:
        raise InputError(f"the claim {outcome.id!r:.60} is refused: {error}") from None
    except (ArithmeticError, TypeError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"the claim {outcome.id!r:.60} is malformed: {error!r:.200}") from None


def _recheck(outcome: Outcome, fingerprint: Any) -> Replayed:
    try:
        with _refusing(outcome):
            judgement = _confirm(outcome)
            formula, instance = typeset(judgement.program.statement), instances.instance(judgement)
    except NotStoredError as error:
        return Replayed(outcome.id, f"it cannot be replayed: {error}")
    except RejectedError as error:
        return Replayed(outcome.id, f"the witness does not stand: {error}")
    failure = None
    allowed: Any = instance.margin
    allowed = allowed * (1 + Fraction(1, 10**9)) if isinstance(allowed, Fraction) else allowed
    if instance.margin is None:
        failure = "the witness does not violate the statement."
    elif fingerprint != json_format.fingerprint(outcome):
        failure = "the witness violates the statement, but the report has been changed."
    elif (outcome.margin or 0) > allowed:
        failure = "the witness violates the statement, but by less than the report says."
    return Replayed(outcome.id, failure, formula, instance, formula != outcome.formula)


def _confirm(outcome: Outcome) -> witness.Judgement:
    statement, stored = decode_statement(outcome.statement), outcome.counterexample
    if stored is None:
        raise RejectedError("there is none.")
    from otcheck.search import rules

    found = rules.supplier([step.atom for step in statement.steps])
    supplier = witness.stored_supplier(stored.certificates) if stored.certificates else found
    return witness.confirm(statement, stored.values, stored.parameters, stored.bits, supplier)
