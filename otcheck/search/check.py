"""One search of one statement, and its verdict. Nothing is proved here."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import cycle
from typing import Any

import numpy as np
from numpy.random import Generator

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.program import MAX_WORK, Case
from otcheck.kernel.meaning.rationals import each
from otcheck.kernel.meaning.statement import Clause, Statement
from otcheck.kernel.proof import check as proof
from otcheck.language import words
from otcheck.outcomes.outcome import Approach, Outcome
from otcheck.outcomes.verdict import Verdict
from otcheck.search import approaches, choices, proposals, rules, stages, undefined
from otcheck.search.budget import Budget
from otcheck.search.constraints.evidence import discount
from otcheck.search.constraints.placing import PlacingLog
from otcheck.search.inner import undecided as inner_problems
from otcheck.search.irrational.attempts import Attempts
from otcheck.search.log import Found
from otcheck.search.probes import Probes
from otcheck.search.schedule import Schedule
from otcheck.search.simplify import Simplifier
from otcheck.search.stages import stage
from otcheck.search.trial import Status, Trial

MAX_FAILED_SHARE = 0.05
MAX_DISAGREEING_SHARE = 0.25

SIMPLIFYING = "the simplification of the witness"

CLOSING_SECONDS = 1.0
"""The checks on which a verdict rests may end so long after a limit in time."""

EVIDENCE_SHARE, CLOSING_SHARE = 3.0, 0.5
"""However much the search has spent, the check of its count and the other closing checks get these
multiples of the budget's work."""

EXHAUSTION_FACTOR, EXACT_SHARE, SWEPT_BATCH = 3, 0.7, 64
"""Exhaustion may take that multiple of the budget's work. After that share of its work or time,
floats take the remaining cases."""

FEW_CASES = 1_000

SAMPLED_SHARE, SAMPLED_BATCH = 0.25, 32
"""After a fault in the schedule, plain samples fill that share of the budget before any climb."""


class Check:
    def __init__(self, statement: Statement, rng: Generator, budget: Budget) -> None:
        self.statement, self.rng, self.budget = statement, rng, budget
        self.log = PlacingLog(statement, budget)
        self.irrational = Attempts(self.log)
        self.probes = Probes(self.log, rng)
        self.open_set: int | None = None
        """A step that is undefined on an open part of the domain."""
        self.candidate: Found | None = None
        """A violation on assumed equalities that nothing could certify."""
        self.discounted: dict[Clause, str] = {}
        """Why the cases of a clause were taken off the count."""

    def run(self, examples: Sequence[Case] = (), persist: bool = False) -> Outcome:
        """With `persist`, the search goes on for the budget's patience until it refutes."""
        # Floats overflow at extreme cases by design, and the search reads that from their values.
        with (
            self.log.meter.watching() as self._effort,
            stages.watching() as self._faults,
            np.errstate(all="ignore"),
        ):
            outcome = self._run(examples, persist)
        return replace(outcome, notes=outcome.notes + stages.notes(self._faults))

    def _run(self, examples: Sequence[Case], persist: bool) -> Outcome:
        log, exhausted = self.log, None
        stages.require_usable_domains(log.program(self.statement.combinations[0]))
        for case in examples:
            with stage("the check of the examples"):
                if not log.is_late():
                    self._try(case)
        with stage("the exhaustion of the domain"):
            exhausted = self._exhaust()
        if exhausted is None:
            self._search()
        self.probes.now()
        if exhausted is None and persist and self.budget.patience and not self._settled():
            log.meter.budget = self.budget.patient()
            self._search()
        closest = () if log.violation else self._close(bool(exhausted))
        self.irrational.now()
        self.candidate = next(iter(log.stranded.values()), None)
        if log.violation:
            fields = self._refuted(log.violation, searched=exhausted is None)
        else:
            fields = self._unrefuted(exhausted) | {"approaches": closest}
        return Outcome("", counts=log.counts, notes=self._notes(fields["verdict"]), **fields)

    def _close(self, exhausted: bool) -> tuple[Approach, ...]:
        """The checks of what a search without a violation has counted. They may yet find one."""
        log, typical = self.log, []
        with stage("the check of typical cases"):
            typical = approaches.typical_trials(log)
        with stage("the search among nearby fractions"):
            approaches.try_nearby_fractions(log)
        self._allow_closing(EVIDENCE_SHARE)
        with stage("the check of clauses that tie"):
            approaches.settle_undecided_clauses(log)
        self.discounted = discount(log)
        self._allow_closing(CLOSING_SHARE)
        # A proof has shown that the claim is defined.
        if not (exhausted or log.violation or self.budget.is_guard):
            # If this is cut short, a typical case that is undefined stands for an open set.
            self.open_set = next((step for step, inside in log.undefined_cases if inside), None)
            with stage("the search for undefined cases"):
                self.open_set = undefined.open_set(log)
        return tuple(self._approach(clause, typical) for clause in log.records)

    def _allow_closing(self, share: float) -> None:
        meter = self.log.meter
        work = meter.work + share * meter.budget.work
        seconds = meter.budget.seconds + CLOSING_SECONDS
        self.log.is_late = lambda: meter.work > work or meter._elapsed > seconds

    def _approach(self, clause: Clause, typical: list[Trial]) -> Approach:
        cases = self.log.records[clause].cases
        if cases or clause not in self.discounted:
            with stage("the check of the closest approaches"):
                return approaches.approach(self.log, clause, typical)
        return Approach(cases, None, None, None)

    @property
    def undefined_steps(self) -> set[int]:
        """After a run, those at which it saw cases become undefined."""
        return {step for step in (*self.log.undefined_at, self.open_set) if step is not None}

    def _settled(self) -> bool:
        undecided = self.log.undecided
        return bool(self.log.violation or (undecided and undecided.missing))

    def _search(self) -> None:
        meter = self.log.meter

        def done() -> bool:
            self.irrational.if_due()
            self.probes.if_due()
            return self._settled() or meter.progress >= 1

        sizes = self.statement.combinations
        with stage("the survey and the climbs"):
            Schedule(self.log, self.rng, done).run(sizes)
            return
        self._sample(lambda: done() or meter.progress >= SAMPLED_SHARE)
        with stage("the survey and the climbs"):
            Schedule(self.log, self.rng, done).explore(sizes)
        self._sample(done)

    def _sample(self, done: Callable[[], bool]) -> None:
        """The plainest search: corners and typical cases, for as long as either can be drawn."""
        log, draws = self.log, [proposals.corners, proposals.typical]
        for sizes in cycle(self.statement.combinations):
            if not draws or done():
                return
            program, working = log.program(sizes), []
            for draw in draws:
                with stage("the drawing of cases"):
                    typical = SAMPLED_BATCH if draw is proposals.typical and program.free else 0
                    log.read(program, draw(program, self.rng, SAMPLED_BATCH), typical)
                    working.append(draw)
            draws = working

    def _try(self, case: Case, typical: bool = False) -> Trial:
        log = self.log
        program = log.program({name: int(case[name].item()) for name in self.statement.sizes})
        return log.try_case(program, case, typical)

    def _exhaust(self) -> bool | None:
        """Whether every case certainly holds. None if there are too many to try."""
        try:
            cases = proof.cases(self.statement)
        except RejectedError:
            return None
        if len(cases) * self.log.program(self.statement.combinations[-1]).work > MAX_WORK:
            return None
        log, meter, dims = self.log, self.log.meter, self.statement.dims
        meter.budget = replace(self.budget, work=EXHAUSTION_FACTOR * self.budget.work)
        cases.sort(key=lambda case: sum(abs(case[name]) for name in dims))
        certain = True
        for position, case in enumerate(cases):
            trial = self._try({name: each(Fraction, x) for name, x in case.items()}, typical=True)
            certain &= trial.status is Status.HOLDS
            # With an inner problem, floats have had their say, and raised any alarm.
            if trial.status is Status.UNDECIDED and not (trial.missing or self.statement.minima):
                log.undecided = log.undecided or trial
            if log.violation:
                return False
            is_spent = meter.work > EXACT_SHARE * meter.budget.work
            if is_spent or meter._elapsed > EXACT_SHARE * meter.budget.seconds:
                self._sweep(cases[position + 1 :])
                return certain and position + 1 == len(cases)
        return certain

    def _sweep(self, cases: list[dict[str, Any]]) -> None:
        """Reads the cases of a finite domain in floats."""
        log, by_size = self.log, defaultdict(list)
        for case in cases:
            by_size[tuple(case[name] for name in self.statement.sizes)].append(case)
        for sizes, alike in by_size.items():
            program = log.program(dict(zip(self.statement.sizes, sizes, strict=True)))
            for start in range(0, len(alike), SWEPT_BATCH):
                if self._settled() or log.meter.out_of_time:
                    return
                part = alike[start : start + SWEPT_BATCH]
                batch = {name: np.array([x[name] for x in part], float) for name in program.free}
                log.read(program, batch, typical=len(part))

    def _refuted(self, found: Trial, searched: bool) -> dict[str, Any]:
        log, worst = self.log, found
        if searched:
            # What is left of a budget of cases buys effort. One of seconds returns early.
            unspent = self.budget.cases - log.meter.admissible
            thoroughness = 1.0 if math.isinf(unspent) else min(max(unspent / 15_000, 1.0), 8.0)
            simplifier = Simplifier(log, self.rng, thoroughness)
            with stage(SIMPLIFYING):
                found = worst = simplifier.smallest(found)
            log.violation, log.checks_alarms = found, False
            if found.program.free:
                with stage(SIMPLIFYING):
                    worst = simplifier.worst(found)
                with stage(SIMPLIFYING):
                    found = simplifier.simplest(found, worst)
        log.violation = found
        self._allow_closing(CLOSING_SHARE)
        simple, largest = (x.instance() for x in (found, worst))
        is_worse = (largest.margin or 0) > (simple.margin or 0) and largest.values != simple.values
        return {
            "verdict": Verdict.REFUTED,
            "counterexample": simple,
            "worst": largest if is_worse else None,
        }

    def _unrefuted(self, exhausted: bool | None) -> dict[str, Any]:
        log = self.log
        if (undecided := log.undecided) is not None:
            reason = (
                "an apparent violation could be neither certified nor dismissed. Balls cannot "
                "decide a tie between irrational numbers, or pick one of their optimal plans."
            )
            if self.statement.minima and undecided.judgement:
                reason = inner_problems.reason(undecided.judgement)
            if not undecided.judgement:
                reason = "an apparent violation could be neither certified nor dismissed."
            if undecided.missing:
                reason = (
                    f"floats show a violation, but {undecided.missing} has no rigorous meaning "
                    "with which to certify it. Give it one with oc.function(rigorous=...)."
                )
                log.checks_alarms = False
                if undecided.program.free:
                    with stage(SIMPLIFYING):
                        undecided = Simplifier(log, self.rng).simplest(undecided)
            return {
                "verdict": Verdict.INCONCLUSIVE,
                "reason": reason,
                "candidate": undecided.instance(),
            }
        if self.candidate and (case := self.candidate[0].rationalise(self.candidate[1], 0)):
            return {
                "verdict": Verdict.INCONCLUSIVE,
                "reason": (
                    "floats show a violation on the edge of the assumptions, but no exact case "
                    "that meets them was found near it. The candidate meets them to rounding."
                ),
                "candidate": Trial(self.candidate[0], case, Status.UNDECIDED).instance(),
            }
        if obstacle := self._obstacle(bool(exhausted)):
            return {"verdict": Verdict.INCONCLUSIVE, "reason": obstacle}
        return {"verdict": Verdict.SUPPORTED}

    def _obstacle(self, exhausted: bool) -> str | None:
        tally, counts = self.log.tally, self.log.counts
        if tally["failed"] > MAX_FAILED_SHARE * counts.attempted:
            return f"a float solver gave up on {tally['failed']:,} of {counts.attempted:,} cases."
        if tally["disagreed"] > MAX_DISAGREEING_SHARE * counts.rigorous_checks and not exhausted:
            return (
                f"floats were far from the proven value in {tally['disagreed']} of "
                f"{counts.rigorous_checks} checks, so the search cannot be trusted."
            )
        if self.open_set is not None or (tally["undefined"] and not counts.admissible):
            return self._undefined("on part of the domain")
        if tally["sample_undefined"] or 0 < tally["undefined_exactly"] == counts.rigorous_checks:
            return "the claim is undefined in exact arithmetic where floats give it a value."
        if tally["unroundable"] or self.candidate:
            return "an apparent violation could not be rounded to an exact member of its domain."
        if tally["lost_alarms"]:
            return "an apparent violation could be neither certified nor dismissed."
        for clause, reason in self.discounted.items():
            if not self.log.records[clause].cases and not counts.admissible:
                return f"{reason}: no admissible case."
        if self._effort.was_cut_short and not counts.admissible:
            return (
                "the budget ran out before one case was solved. Use a larger budget, or smaller "
                "sizes."
            )
        if self._faults and not counts.admissible:
            return "a fault in otcheck left the search with no admissible case."
        if counts.undecided and not counts.admissible:
            return f"neither floats nor balls could decide any of {counts.undecided:,} cases."
        if not counts.admissible:
            return f"none of {counts.attempted:,} cases met the assumptions: no admissible case."
        untested = self._untested()
        return untested[0] if untested and not exhausted else None

    def _untested(self) -> list[str]:
        """For each clause that no case counts for, why."""
        reasons = []
        for position, (clause, record) in enumerate(self.log.records.items(), 1):
            if record.cases:
                continue
            if clause in self.discounted:
                why = self.discounted[clause]
            elif record.closest:
                why = "neither floats nor balls could decide it"
            else:
                why = "no case met its assumptions"
            reasons.append(f"clause {position} is untested: {why}.")
        return reasons

    def _undefined(self, where: str) -> str:
        counts, position = self.log.counts, self.open_set
        if position is None:
            position = self.log.undefined_at.most_common(1)[0][0]
        word, site = words.word(self.statement, position), words.site(self.statement, position)
        seen = f" ({counts.undefined:,} of {counts.attempted:,} cases)" if counts.undefined else ""
        message = (
            f"{word} is undefined {where}{seen}. {rules.needs(self.statement, position)}"
            "Narrow the domain, or guard it with fn.implies or fn.where."
        )
        return site.blame(message) if site else message

    def _notes(self, verdict: Verdict) -> tuple[str, ...]:
        log, counts, notes = self.log, self.log.counts, []
        if counts.undefined and not log.violation and not self._obstacle(False):
            notes.append(self._undefined("on cases that were therefore left out"))
        if log.violation and log.violation.judgement:
            with stage("the comparison with other optima"):
                if note := choices.note(log.violation.judgement, log.is_late):
                    notes.append(note)
        if verdict is Verdict.SUPPORTED:
            notes += [reason.capitalize() for reason in self._untested()]
            notes += log.coverage.notes()
            reasons = (why for clause, why in self.discounted.items() if log.records[clause].cases)
            notes += [f"{why.capitalize()}, so few count." for why in dict.fromkeys(reasons)]
            if log.meter.worked >= 1 and counts.admissible < FEW_CASES:
                notes.append(
                    f"Its cases are costly, so the budget bought only {counts.admissible:,}."
                )
            if self._effort.is_local:
                notes.append(
                    "An inner problem is not convex as written, so some of its values are the "
                    "best of several local searches."
                )
            if log.unverifiable:
                notes.append("Balls cannot evaluate the cases that tie, so those rest on floats.")
            elif counts.undecided > 2 * counts.admissible:
                notes.append(
                    f"Floats could not judge most cases. Balls took a share; the other "
                    f"{counts.undecided:,} do not count."
                )
        return tuple(notes)
