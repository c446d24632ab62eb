"""Rechecking a report's refutations from the file alone: no search, no code, no stored number."""

import os
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from otcheck.engine.certify import judge
from otcheck.engine.examples import exact_case
from otcheck.engine.outcome import Instance, Outcome, Verdict
from otcheck.errors import InputError
from otcheck.language.atom import InvalidWitnessError
from otcheck.language.stored import NotStoredError, decode_statement
from otcheck.language.typeset import Formula, typeset
from otcheck.report import json_format

MAX_TOTAL_WORK = 5_000_000
"""Over all of a report's refutations, in the units of `Program.work`."""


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

    @property
    def confirmed(self) -> bool:
        return self.failure is None


def replay(path: str | os.PathLike[str]) -> list[Replayed]:
    """Rechecks each refuted claim. Raises InputError for a file that is malformed or too large."""
    report, fingerprints = json_format.read(path)
    replayer = _Replayer()
    return [
        replayer.replay(outcome, fingerprint)
        for outcome, fingerprint in zip(report.outcomes, fingerprints, strict=True)
        if outcome.verdict is Verdict.REFUTED
    ]


class _Replayer:
    def __init__(self) -> None:
        self.work = 0

    def replay(self, outcome: Outcome, fingerprint: Any) -> Replayed:
        try:
            formula, instance = self._recheck(outcome)
        except NotStoredError as error:
            return Replayed(outcome.id, f"it cannot be replayed: {error}")
        except InvalidWitnessError as error:
            return Replayed(outcome.id, f"the witness does not stand: {error}")
        except InputError as error:
            raise InputError(f"the claim {outcome.id!r:.60} is refused: {error}") from None
        except (ArithmeticError, TypeError, ValueError, LookupError, AttributeError) as error:
            raise InputError(f"the claim {outcome.id!r:.60} is malformed: {error!r:.200}") from None
        failure = None
        if instance.margin is None:
            failure = "the witness does not violate the statement."
        elif fingerprint != json_format.fingerprint(outcome):
            failure = "the witness violates the statement, but one of them has been changed."
        elif (outcome.margin or 0) > instance.margin * (1 + Fraction(1, 10**9)):
            failure = "the witness violates the statement, but by less than the report says."
        return Replayed(outcome.id, failure, formula, instance)

    def _recheck(self, outcome: Outcome) -> tuple[Formula, Instance]:
        statement, stored = decode_statement(outcome.statement), outcome.counterexample
        if stored is None:
            raise InvalidWitnessError("there is none.")
        given = dict(stored.values)
        for name, domain in statement.domains.items():
            if domain.parameter_name and name in given:
                given[name] = stored.parameters.get(name, {}).get(domain.parameter_name, [])
        program, case = exact_case(statement, given, _fraction)
        self.work += program.work
        if self.work > MAX_TOTAL_WORK:
            raise InputError(
                f"the report needs more than the limit of {MAX_TOTAL_WORK:,} operations."
            )
        for name, domain in program.domains.items():
            shown = np.asarray(stored.values[name], dtype=object)
            if not np.array_equal(domain.value(case[name]), shown):
                raise InvalidWitnessError(
                    f"{name} is not what its {domain.parameter_name} generate."
                )
        return typeset(statement), judge(program, case, stored.choices).instance()


def _fraction(value: Any) -> Any:
    """A ragged list stays as it is, and is then found to lie outside its domain."""
    return Fraction(value) if isinstance(value, int) else value
