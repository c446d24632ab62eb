"""The record of a search: it counts cases, keeps the closest, and has alarms checked."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from otcheck.engine import proposals
from otcheck.engine.budget import Budget, Meter
from otcheck.engine.certify import Judgement, Status, judge
from otcheck.engine.outcome import Counts
from otcheck.engine.reading import Reading, take
from otcheck.language.expression import Site
from otcheck.language.program import Batch, Case, Program
from otcheck.language.statement import Clause, Statement

ALARM_CHECKS = 24
"""How many batches' worst alarms are checked, spread over the budget. Records come on top."""

Found = tuple[Program, Batch]
"""A single float case."""


@dataclass
class Record:
    """The closest approaches to one clause."""

    cases: int = 0
    ratio: float = -np.inf
    tightest: Found | None = None
    closeness: float = -np.inf
    closest: Found | None = None
    residual: float = 0.0


class Ledger:
    def __init__(self, statement: Statement, budget: Budget) -> None:
        self.statement, self.meter = statement, Meter(budget)
        self.records = {clause: Record() for clause in statement.clauses}
        self.tally: Counter[str] = Counter()
        self.violation: Judgement | None = None
        self.undecided: Judgement | None = None
        self.undefined_at: tuple[str, Site | None] | None = None
        self.samples: list[Found] = []
        """A few typical cases, on which to compare floats with enclosures."""
        self.listening = True
        """Whether alarms are checked as they come."""
        self._programs: dict[tuple[int, ...], Program] = {}
        self._judged: dict[str, Judgement] = {}
        self._loudest, self._next_check = 1.0, 0.0

    def program(self, sizes: dict[str, int]) -> Program:
        key = tuple(sizes.values())
        if key not in self._programs:
            self._programs[key] = Program(self.statement, sizes)
        return self._programs[key]

    @property
    def counts(self) -> Counts:
        return Counts(
            self.meter.attempted,
            self.meter.admissible,
            self.tally["undefined"],
            self.tally["alarms"],
            self.tally["dismissed"],
            len(self._judged),
            self.tally["failed"] + self.tally["disagreed"],
        )

    def read(self, program: Program, batch: Batch, typical: bool = False) -> Reading:
        reading = Reading(program, batch)
        self.meter.count(reading.size, int(reading.admissible.sum()))
        undefined = int(reading.undefined.sum())
        self.tally.update(
            undefined=undefined, failed=int(reading.failed.sum()), alarms=int(reading.alarms.sum())
        )
        if typical:
            self.tally.update(typical=reading.size, typical_undefined=undefined)
            self.samples += [
                (program, take(batch, [i])) for i in np.flatnonzero(reading.admissible)[:1]
            ]
        if undefined and (typical or self.undefined_at is None):
            step = reading.culprit(int(reading.undefined.argmax()))
            self.undefined_at = step.atom.name, step.site
        for clause, admitted in zip(reading.clauses, reading.admitted, strict=True):
            self._record(reading, clause, admitted)
        if self.listening and reading.alarms.any():
            self._hear(reading)
        return reading

    def judge(self, program: Program, case: Case) -> Judgement:
        key = repr({name: x.tolist() for name, x in case.items()})
        if key not in self._judged:
            self._judged[key] = judgement = judge(program, case)
            self.tally["disagreed"] += judgement.floats_disagree()
            self.tally["undefined_exactly"] += judgement.status is Status.UNDEFINED
            if judgement.status is Status.VIOLATED:
                self.violation = self.violation or judgement
        return self._judged[key]

    def judge_floats(self, program: Program, batch: Batch, index: int = 0) -> Judgement | None:
        case = program.rationalise(batch, index)
        return None if case is None else self.judge(program, case)

    def _confirm(self, reading: Reading) -> None:
        """Checks the worst alarm of a batch, on a coarse grid first."""
        program = reading.program
        alarmed = take(reading.batch, np.argsort(-loudness(reading), kind="stable")[:32])
        for denominator in (2, 12, 1000, None):
            rounded = proposals.snapped(program, alarmed, denominator) if denominator else alarmed
            trial = Reading(program, rounded)
            if not trial.alarms.any():
                continue
            known = len(self._judged)
            judgement = self.judge_floats(program, rounded, int(loudness(trial).argmax()))
            if judgement is None:
                self.tally["unroundable"] += denominator is None
            elif judgement.status is Status.VIOLATED:
                return
            elif judgement.status is Status.UNDECIDED:
                self.undecided = self.undecided or judgement
            elif len(self._judged) > known:
                self.tally["dismissed"] += 1

    def listen_afresh(self) -> None:
        """Checks the next alarms, however many came before."""
        self.listening, self.tally["heard"], self._loudest = True, 0, 1.0

    def _hear(self, reading: Reading) -> None:
        loudest, heard = float(loudness(reading).max()), self.tally["heard"]
        is_record = loudest > 10 * self._loudest
        if is_record or heard < 4 or self.meter.progress >= self._next_check:
            self.tally["heard"] += 1
            self._loudest = max(self._loudest, loudest)
            self._next_check = self.meter.progress + 1 / ALARM_CHECKS
            self._confirm(reading)

    def _record(self, reading: Reading, clause: Clause, admitted: np.ndarray) -> None:
        record = self.records[clause]
        record.cases += int(admitted.sum())
        if not admitted.any():
            return

        def best(scores: np.ndarray) -> tuple[float, Found]:
            index = int(np.where(admitted, scores, -np.inf).argmax())
            return float(scores[index]), (reading.program, take(reading.batch, [index]))

        if (closest := best(reading.closeness(clause)))[0] > record.closeness:
            record.closeness, record.closest = closest
        if clause.relation == "==":
            record.residual = max(record.residual, float(reading.residual(clause).max()))
        has_ratio = clause.is_inequality and not reading.compares_with_zero(clause)
        if has_ratio and (found := best(reading.ratio(clause)))[0] > record.ratio:
            record.ratio, record.tightest = found


def loudness(reading: Reading) -> np.ndarray:
    """How far each alarm stands above the noise; -inf where there is none."""
    significance = reading.over_clauses(Reading.significance)
    return np.where(reading.alarms, np.maximum(significance, 0.0), -np.inf)
