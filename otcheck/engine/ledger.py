"""The record of a search: it counts cases, keeps the closest, and has alarms checked."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from otcheck.engine import proposals
from otcheck.engine.budget import Budget, Meter
from otcheck.engine.certify import Judgement, Status, judge
from otcheck.engine.coverage import Coverage
from otcheck.engine.outcome import Counts
from otcheck.engine.reading import Reading, take
from otcheck.language.program import Batch, Case, Program
from otcheck.language.statement import Clause, Statement
from otcheck.rigorous.truth import Level

ALARM_CHECKS = 24
"""How many batches' worst alarms are checked, spread over the budget. Records come on top."""

BLIND_CREDIT, TIE_CREDIT = 6.0, 0.25
"""The work in balls that each case earns which floats cannot judge, or can only see as a tie."""

FIRST_CREDIT = 8_000.0
CHECK_OVERHEAD = 80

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
        self.undefined_at: Counter[int] = Counter()
        """The steps at which cases became undefined. Typical cases weigh more."""
        self.coverage = Coverage(statement)
        self.unverifiable = False
        """Whether balls cannot evaluate the claim's ties, which must then be taken on trust."""
        self.samples: list[Found] = []
        """A few typical cases, on which to compare floats with enclosures."""
        self.listening = True
        """Whether alarms are checked as they come."""
        self._programs: dict[tuple[int, ...], Program] = {}
        self._judged: dict[str, Judgement] = {}
        self._loudest, self._next_check = 1.0, 0.0
        self._credit = {"blind": FIRST_CREDIT, "tied": FIRST_CREDIT / 2}
        self._counted: set[int] = set()
        self._picker = np.random.default_rng(0)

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
            self.tally["undecided"],
        )

    def read(self, program: Program, batch: Batch, typical: bool = False) -> Reading:
        reading = Reading(program, batch)
        tested = np.zeros(reading.size, dtype=bool)
        for clause, admitted in zip(reading.clauses, reading.admitted, strict=True):
            decided = admitted & ~reading.blind if self.unverifiable else reading.decided(clause)
            self.records[clause].cases += int(decided.sum())
            self._record(reading, clause, admitted)
            tested |= decided
        self.meter.count(reading.size, int(tested.sum()))
        self.coverage.add(program, batch, tested)
        untested = (reading.admissible | reading.blind) & ~tested
        self.tally.update(
            failed=int(reading.failed.sum()),
            alarms=int(reading.alarms.sum()),
            undecided=int(untested.sum()),
        )
        if typical:
            self.tally["typical"] += int((~reading.blind).sum())
            self.samples += [
                (program, take(batch, [i])) for i in np.flatnonzero(reading.admissible)[:1]
            ]
        if reading.undefined.any():
            self._undefined(reading, reading.undefined, typical)
        if self.listening and reading.alarms.any():
            self._hear(reading)
        if self.listening:
            self._resolve(reading, "blind", BLIND_CREDIT, untested, typical)
            self._resolve(reading, "tied", TIE_CREDIT, untested, typical)
        return reading

    def try_case(self, program: Program, case: Case, typical: bool = False) -> Judgement:
        """Counts one exact case by what the balls say of it."""
        judgement, reading = self.judge(program, case), Reading(program, program.as_batch(case))
        for clause, admitted in zip(reading.clauses, reading.admitted, strict=True):
            self._record(reading, clause, admitted)
        if judgement.missing:
            self.read(program, reading.batch, typical)
        else:
            self.meter.count(1, 0)
            self.tally["undecided"] += 1
            self._count(judgement, reading, 0, typical)
        return judgement

    def _resolve(
        self, reading: Reading, kind: str, credit: float, untested: np.ndarray, typical: bool
    ) -> None:
        """Gives the balls a random share of the cases that floats left open, by the work earned."""
        cases, program = np.flatnonzero(getattr(reading, kind)), reading.program
        self._credit[kind] += credit * len(cases)
        # No batch takes all that is saved up, so that each size and each region gets its turn.
        floor = max(self._credit[kind] - credit * len(cases), 0) * 0.75
        for index in self._picker.permutation(cases) if self._credit[kind] > 0 else ():
            if self._credit[kind] <= floor or self.violation or self.meter.out_of_time:
                return
            known = len(self._judged)
            judgement = self.judge_floats(program, reading.batch, index)
            effort = (
                math.sqrt(judgement.bits / 64) if judgement and len(self._judged) > known else 0
            )
            self._credit[kind] -= CHECK_OVERHEAD + effort * program.work
            if judgement is None:
                continue
            if judgement.truth and judgement.truth.level is Level.SEEMS_FALSE:
                self.undecided = self.undecided or judgement
            if kind == "tied" and (not judgement.truth or judgement.truth.level is Level.OPEN):
                self.unverifiable |= judgement.status is Status.UNDECIDED and typical
            if untested[index]:
                self._count(judgement, reading, index, typical and kind == "blind")

    def _count(self, judgement: Judgement, reading: Reading, index: int, typical: bool) -> None:
        """Moves a case from the undecided ones to where the balls put it."""
        alone = np.arange(reading.size) == index
        if judgement.status in (Status.UNDECIDED, Status.UNRESOLVED):
            return
        self.tally.update(undecided=-1, typical=typical)
        if judgement.status is Status.UNDEFINED:
            self._undefined(reading, alone, typical)
        elif id(judgement) not in self._counted:
            self._counted.add(id(judgement))
            met = [clause for clause in reading.clauses if judgement.admitted(clause)]
            for clause in met:
                self.records[clause].cases += 1
            self.meter.count(0, bool(met))
            self.coverage.add(reading.program, reading.batch, alone & bool(met))

    def _undefined(self, reading: Reading, cases: np.ndarray, typical: bool) -> None:
        count = int(cases.sum())
        self.tally.update(undefined=count, typical_undefined=count * typical)
        step = reading.culprit(int(cases.argmax()))
        self.undefined_at[step] += count * (1000 if typical else 1)

    def judge(self, program: Program, case: Case) -> Judgement:
        key = repr({name: x.tolist() for name, x in case.items()})
        if key not in self._judged:
            with self.meter.timing():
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
            if not trial.alarms.any() or (self.meter.out_of_time and denominator):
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
