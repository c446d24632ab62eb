"""The rigorous check of one exact case. Every refutation is decided here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce
from operator import and_
from typing import Any

import numpy as np

from otcheck.engine.outcome import Instance, Interval
from otcheck.engine.reading import Reading
from otcheck.language.atom import Kind, NoMeaningError
from otcheck.language.atoms.logic import Compare
from otcheck.language.atoms.sources import Constant
from otcheck.language.atoms.transport import Field
from otcheck.language.domains import Dim
from otcheck.language.program import Case, Program
from otcheck.language.statement import Clause
from otcheck.rigorous.number import Number
from otcheck.rigorous.precision import working_precision
from otcheck.rigorous.truth import Level, Truth

PRECISIONS = (256, 1024, 4096, 16_384, 65_536)
"""Working precisions in bits, tried in turn."""

USUAL_LIMIT = 4096
"""The highest one, unless a small statement without a solver has numbers that call for more."""

SMALL_WORK = 200


class Status(Enum):
    VIOLATED = auto()
    HOLDS = auto()
    DISMISSED = auto()
    """No violation: the sides agree to a precision that resolves every number in the case."""
    UNRESOLVED = auto()
    """No violation is seen, but the case has numbers that the highest precision cannot resolve."""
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
    bits: int = PRECISIONS[0]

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
            return Instance(values, parameters, **self._estimated_sides(clause))
        results = zip(self.program.atoms, self.values, strict=True)
        owners = (
            c for c in clauses if any(t is truth for t in self.values[c.conclusion].data.flat)
        )
        owner = clause or next(owners, None)
        with working_precision(PRECISIONS[0]):
            pending = tuple(ask for atom, x in results for ask in atom.second_opinions(x))
        with working_precision(self.bits):
            distance = truth.distance
        with working_precision(128):
            return Instance(
                values,
                parameters,
                self.choices,
                _interval(truth.lhs),
                truth.relation,
                _interval(truth.rhs),
                distance.least()
                if self.status is Status.VIOLATED and truth.level is Level.FALSE
                else None,
                None if owner is None else clauses.index(owner),
                _pending=pending,
            )

    def _estimated_sides(self, clause: Clause | None) -> dict[str, Any]:
        """What floats make of the closest comparison, where balls have nothing to say."""
        reading = Reading(self.program, self.program.as_batch(self.case))
        clause = clause or max(reading.clauses, key=lambda c: reading.closeness(c)[0])
        step = self.program.statement.steps[clause.conclusion]
        if not isinstance(step.atom, Compare):
            return {}
        slack, *rest = np.broadcast_arrays(
            *(reading.values[i].data for i in (clause.conclusion, *step.args, *clause.assumptions))
        )
        entry = np.where(np.all([x > 0 for x in rest[2:]], axis=0), slack, np.inf).argmin()
        if np.isnan(sides := [x.flat[entry] for x in rest[:2]]).any():
            return {}
        lhs, rhs = (_interval(Number.of(float(side))) for side in sides)
        return {"lhs": lhs, "relation": step.atom.relation, "rhs": rhs, "estimated": True}

    @working_precision(PRECISIONS[0])
    def closest(self, clause: Clause) -> Truth | None:
        """The entry of a clause that is nearest to failing, by ratio where there is one."""
        entries = self.admitted(clause)
        with_ratio = [entry for entry in entries if ratio(entry) is not None]
        if with_ratio:
            return max(with_ratio, key=lambda entry: ratio(entry) or 0.0)
        return reduce(and_, entries) if entries else None

    def admitted(self, clause: Clause) -> list[Truth]:
        if self.truth is None:
            return []
        arrays = (self.values[i].data for i in (clause.conclusion, *clause.assumptions))
        rows = zip(*(array.flat for array in np.broadcast_arrays(*arrays)), strict=True)
        return [entry for entry, *assumed in rows if all(a.level > Level.OPEN for a in assumed)]

    @working_precision(64)
    def floats_disagree(self) -> bool:
        """Whether a side's float value lies far from its enclosure.

        Floats may have found another optimal plan, so there the costs are compared instead.
        """
        if self.truth is None:
            return False
        statement = self.program.statement
        floats = self.program.floats(self.program.as_batch(self.case))
        chosen = set(self.choices)
        pairs = [(self.values[i].field("cost"), floats[i].field("cost")) for i in chosen]
        for position, (step, atom) in enumerate(
            zip(statement.steps, self.program.atoms, strict=True)
        ):
            if chosen.intersection(step.args) and atom != Field("cost"):
                chosen.add(position)
        sides = {i for clause in statement.clauses for i in clause.sides} - chosen
        for exactly, roughly in pairs + [(self.values[i], floats[i]) for i in sides]:
            middle, radius = np.array([_midpoint_and_radius(x) for x in exactly.data.flat]).T
            value, error = roughly.data.ravel(), roughly.error.ravel()
            with np.errstate(all="ignore"):
                allowed = radius + 100 * error + 1e-9 * np.abs(value) + 1e-290
                if (np.abs(middle - value) > allowed).any():
                    return True
        return False


def judge(program: Program, case: Case, choices: Mapping[int, Any] | None = None) -> Judgement:
    """Evaluates the statement at rising precision until it is decided."""
    if (name := program.outsider(case)) is not None:
        raise ValueError(f"{name} is not in its domain")
    solves = any(atom.gives is Kind.SOLUTION for atom in program.atoms)
    small = program.work <= SMALL_WORK and not solves
    needed, bits = 0, PRECISIONS[0]
    while True:
        with working_precision(bits):
            try:
                values = program.rigorous(case, choices)
            except NoMeaningError as error:
                return Judgement(program, case, Status.UNDECIDED, missing=str(error))
            truth = reduce(and_, values[-1].data.flat)
        status = _STATUS.get(truth.level, Status.UNDECIDED)
        if truth.level is Level.OPEN and (truth.lhs.undefined or truth.rhs.undefined):
            status = Status.UNDEFINED
        if truth.certain or status is Status.UNDEFINED:
            break
        needed = needed or max(128 + 2 * _span(program, values), USUAL_LIMIT if small else 0)
        if status is Status.DISMISSED and bits >= needed:
            break
        status = Status.UNRESOLVED if status is Status.DISMISSED else status
        if bits >= USUAL_LIMIT and not (small and bits < min(needed, PRECISIONS[-1])):
            break
        wanted = min(needed, PRECISIONS[-1] if small else USUAL_LIMIT)
        bits = next(more for more in PRECISIONS if more > bits and more >= wanted)
    return Judgement(program, case, status, truth, tuple(values), bits=bits)


def _span(program: Program, values: list[Any]) -> int:
    """In bits, how far from 1 the numbers of a case lie, which a gap may be as small as."""
    span = 0
    for atom, value in zip(program.atoms, values, strict=True):
        if atom.gives is Kind.SOLUTION:
            span = max(span, value.span)
        elif atom.gives is Kind.NUMBER:
            span = max(span, *(x.span(digits=isinstance(atom, Constant)) for x in value.data.flat))
    return span


_STATUS = {
    Level.FALSE: Status.VIOLATED,
    Level.TRUE: Status.HOLDS,
    Level.SEEMS_TRUE: Status.DISMISSED,
}


@working_precision(PRECISIONS[0])
def ratio(truth: Truth) -> float | None:
    """The side claimed to be smaller over the other, where that other is positive."""
    small, large = (truth.rhs, truth.lhs) if ">" in truth.relation else (truth.lhs, truth.rhs)
    if truth.relation in ("==", "!=") or large.sign != 1 or not (small.finite and large.finite):
        return None
    value = float(small / large)
    return value if np.isfinite(value) else None


def _interval(number: Number) -> Interval:
    return Interval(*number.bounds())


def _midpoint_and_radius(x: Number) -> tuple[float, float]:
    return float(x) if x.finite else np.nan, float(x.value.rad()) if x.finite and not x.exact else 0
