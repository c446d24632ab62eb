"""The rigorous check of one exact case. Every refutation is decided here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce
from operator import and_
from typing import Any

import numpy as np
from flint import ctx

from otcheck.engine.outcome import Instance, Interval
from otcheck.engine.reading import Reading
from otcheck.language.atom import NoMeaningError
from otcheck.language.domains import Dim
from otcheck.language.program import Case, Program
from otcheck.language.statement import Clause
from otcheck.rigorous.number import Number
from otcheck.rigorous.truth import Level, Truth

PRECISIONS = (256, 1024, 4096)
"""Working precisions in bits, tried in turn."""


class Status(Enum):
    VIOLATED = auto()
    HOLDS = auto()
    DISMISSED = auto()
    """No violation, down to the size at which sides count as indistinguishable."""
    UNDEFINED = auto()
    UNDECIDED = auto()


@dataclass(frozen=True)
class Judgement:
    program: Program
    case: Case
    status: Status
    truth: Truth | None = None
    """None if an atom has no rigorous meaning; `missing` then names it."""
    values: tuple[Any, ...] = ()
    missing: str | None = None

    @property
    def choices(self) -> dict[int, Any]:
        """By step, what was picked where a value is not unique."""
        picked = (
            atom.choice(value) for atom, value in zip(self.program.atoms, self.values, strict=False)
        )
        return {position: choice for position, choice in enumerate(picked) if choice is not None}

    def instance(self, clause: Clause | None = None) -> Instance:
        """Shows the comparison that decides the statement, or that comes closest in `clause`."""
        domains, clauses = self.program.domains, self.program.statement.clauses
        values = {
            name: int(self.case[name].item())
            if isinstance(d, Dim)
            else d.value(self.case[name]).tolist()
            for name, d in domains.items()
        }
        parameters = {
            name: {d.parameter_name: self.case[name].tolist()}
            for name, d in domains.items()
            if d.parameter_name
        }
        truth = self.truth if clause is None else self.closest(clause)
        if truth is None:
            return Instance(values, parameters)
        results = zip(self.program.atoms, self.values, strict=True)
        owners = (
            c for c in clauses if any(t is truth for t in self.values[c.conclusion].data.flat)
        )
        owner = clause or next(owners, None)
        with ctx.workprec(PRECISIONS[0]):
            pending = tuple(ask for atom, x in results for ask in atom.second_opinions(x))
        with ctx.workprec(PRECISIONS[-1]):
            distance = truth.distance
        with ctx.workprec(128):
            return Instance(
                values,
                parameters,
                self.choices,
                _interval(truth.lhs),
                truth.relation,
                _interval(truth.rhs),
                _interval(distance).lower
                if self.status is Status.VIOLATED and truth.level is Level.FALSE
                else None,
                None if owner is None else clauses.index(owner),
                _pending=pending,
            )

    def closest(self, clause: Clause) -> Truth | None:
        """The entry of a clause that is nearest to failing, by ratio where there is one."""
        entries = self._admitted(clause)
        with_ratio = [entry for entry in entries if ratio(entry) is not None]
        if with_ratio:
            return max(with_ratio, key=lambda entry: ratio(entry) or 0.0)
        return reduce(and_, entries) if entries else None

    def _admitted(self, clause: Clause) -> list[Truth]:
        if self.truth is None:
            return []
        arrays = (self.values[i].data for i in (clause.conclusion, *clause.assumptions))
        rows = zip(*(array.flat for array in np.broadcast_arrays(*arrays)), strict=True)
        return [entry for entry, *assumed in rows if all(a.level > Level.OPEN for a in assumed)]

    def floats_disagree(self) -> bool:
        """Whether a side's float value lies far from its enclosure."""
        if self.truth is None:
            return False
        floats = Reading(self.program, self.program.as_batch(self.case)).values
        for side in {i for clause in self.program.statement.clauses for i in clause.sides}:
            entries = (self.values[side].data.flat, floats[side].data.flat, floats[side].error.flat)
            for exact, value, error in zip(*entries, strict=True):
                if exact.finite and np.isfinite(value):
                    allowed = Number.of(float(100 * error + 1e-9 * abs(value) + 1e-290))
                    if (abs(exact - Number.of(float(value))) - allowed).sign == 1:
                        return True
        return False


def judge(program: Program, case: Case, choices: Mapping[int, Any] | None = None) -> Judgement:
    """Evaluates the statement at rising precision until it is decided."""
    if (name := program.outsider(case)) is not None:
        raise ValueError(f"{name} is not in its domain")
    for bits in PRECISIONS:
        with ctx.workprec(bits):
            try:
                values = program.rigorous(case, choices)
            except NoMeaningError as error:
                return Judgement(program, case, Status.UNDECIDED, missing=str(error))
            truth = reduce(and_, values[-1].data.flat)
        undefined = truth.level is Level.OPEN and (truth.lhs.undefined or truth.rhs.undefined)
        if truth.certain or truth.level is Level.SEEMS_TRUE or undefined:
            break
    status = Status.UNDEFINED if undefined else _STATUS.get(truth.level, Status.UNDECIDED)
    return Judgement(program, case, status, truth, tuple(values))


_STATUS = {
    Level.FALSE: Status.VIOLATED,
    Level.TRUE: Status.HOLDS,
    Level.SEEMS_TRUE: Status.DISMISSED,
}


def ratio(truth: Truth) -> float | None:
    """The side claimed to be smaller over the other, where that other is positive."""
    small, large = (truth.rhs, truth.lhs) if ">" in truth.relation else (truth.lhs, truth.rhs)
    if truth.relation in ("==", "!=") or large.sign != 1 or not (small.finite and large.finite):
        return None
    value = float(small / large)
    return value if np.isfinite(value) else None


def _interval(number: Number) -> Interval:
    return Interval(*number.bounds())
