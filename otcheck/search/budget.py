"""How long a search may run.

Work is charged by a model of its cost, never by the clock. The model's unit is about a microsecond
on the machine of docs/performance.md; only its ratios matter.
"""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Integral, Real

from otcheck.errors import InputError
from otcheck.kernel.meaning.atom import Solver
from otcheck.kernel.meaning.program import Program
from otcheck.search import effort
from otcheck.search.costs import count_floats as count_floats
from otcheck.search.costs import count_rigorous as count_rigorous
from otcheck.search.costs import numbers_cost

ATTEMPTS_PER_CASE = 3
"""Where assumptions reject most cases, a search stops after this many attempts for each."""

FIRST_RATE, LATER_RATE = 0.4, 6.0
"""The optimiser's work for each case: at first, and once the climbs have had their chance."""

LEVEL_RATES = 0.15, 0.25
"""The optimiser's first and later rates while it comes no closer to a violation than the climbs."""

FIRST_CASES = 50_000
"""A budget of more cases than these, or of seconds, takes the later rate after a third of them."""

LEAST_RUN = 1_500
LEAST_CASE_COST = 6.0
"""No case is priced lower, or a small claim's budget would buy hardly a run of the optimiser.
On the smallest claims the optimiser therefore takes more than its share of the time."""

CLOSING_CHECKS = 3
GRACE = 0.3
"""The seconds by which work on a witness may overrun a limit in time."""

INNER_WORTH, LEAST_CASES = 22.0, 48
"""For each of its cases a named budget allows so much work on inner problems, unless that buys
fewer than so many cases."""

PATIENT_WORTH = 100.0
"""The most work for each case of a budget's patience."""

GUARD_PARTS = 4
"""A claim that has a proof gets one of so many parts of the standard budget."""

CLOSING_WORK, LAST_WORK, LAST_SECONDS = 1.4, 1.9, 1.0
"""As multiples of a budget's work: where no more is begun on a witness, and where an inner problem
is broken off. That happens too at so many seconds past a limit in time."""


@dataclass(frozen=True)
class Budget:
    cases: float = math.inf
    """Admissible cases to try."""
    patience: int = 0
    """Cases to try before giving up on a claim that is expected to be refuted."""
    seconds: float = math.inf
    work: float = math.inf
    """At so much the search ends, however few cases it has bought."""
    is_guard: bool = False
    """Whether the claim has a proof, so that the search is only a guard on the kernel."""

    @classmethod
    def of(
        cls, name: str | None, cases: int | None = None, seconds: float | None = None
    ) -> "Budget":
        if cases is None and seconds is None:
            if (name := name or "standard") not in NAMED:
                raise InputError(f"budget={name!r} is not one of {', '.join(NAMED)}.")
            return NAMED[name]
        if name is not None:
            raise InputError(f"pass either budget={name!r}, or cases= and seconds=, not both.")
        if cases is not None and not (isinstance(cases, Integral) and cases > 0):
            raise InputError(f"cases={cases!r} is not a positive whole number.")
        if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < math.inf):
            raise InputError(f"seconds={seconds!r} is not a positive number.")
        return cls(cases or math.inf, seconds=seconds or math.inf)

    def divided(self, parts: int) -> "Budget":
        return Budget(max(self.cases // parts, 1), work=self.work / parts)

    def as_guard(self) -> "Budget":
        """For a claim that has a proof. Only the standard budget shrinks."""
        return replace(
            self.divided(GUARD_PARTS) if self == NAMED["standard"] else self, is_guard=True
        )

    def patient(self) -> "Budget":
        """For a claim that is expected to be refuted, and so far is not."""
        return Budget(self.patience, work=max(PATIENT_WORTH * self.patience, self.work))

    @property
    def inner_work(self) -> float:
        return INNER_WORTH * self.cases if self.work < math.inf else math.inf

    @property
    def scale(self) -> float:
        """1, or less below the standard budget. All work beside the cases shrinks by it."""
        return min(self.cases / FIRST_CASES, 1.0)


NAMED = {
    "quick": Budget(3_000, patience=300_000, work=1_200_000),
    "standard": Budget(50_000, patience=600_000, work=8_000_000),
    "thorough": Budget(500_000, patience=3_000_000, work=80_000_000),
}


def batch_cost(program: Program) -> float:
    """Of reading a batch, however few its cases."""
    return 300.0 + 14 * len(program.atoms)


@lru_cache(maxsize=256)
def case_cost(program: Program) -> float:
    """Of proposing, evaluating and scoring one case in a full batch."""
    solving = sum(_work(program, i) for i, x in enumerate(program.atoms) if isinstance(x, Solver))
    cost = batch_cost(program) / 200 + 0.002 * program.work + 0.005 * solving
    return max(cost, LEAST_CASE_COST)


def rigorous_cost(program: Program, steps: Iterable[int] | None = None) -> float:
    """Of evaluating some steps, or all, on one exact case."""
    cost = 300.0
    for i in range(len(program.atoms)) if steps is None else steps:
        if program.statement.steps[i].args:
            cost += 25 + 4 * _work(program, i) + 1500 * isinstance(program.atoms[i], Solver)
    return cost


def _work(program: Program, step: int) -> int:
    return program.works[step]


class Meter:
    """Measures a search against a budget. Without `seconds`, the clock plays no part."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.attempted = self.admissible = 0
        self.optimising = 0.0
        """The optimiser's work, as the number of cases that would cost as much."""
        self.placing = 0.0
        """The work of putting cases on their assumptions. It counts as attempts."""
        self._rates = FIRST_RATE, LATER_RATE
        self._carried = 0.0
        """What the optimiser has earned at earlier rates, beyond what the present ones give."""
        self._start: float | None = None
        self._slowest_check = 0.0
        self.effort = effort.Effort(self._must_stop)

    def watching(self) -> AbstractContextManager[effort.Effort]:
        """Within it, all work is counted against this meter."""
        return effort.watching(self.effort)

    def _must_stop(self) -> bool:
        self._start = self._start or time.perf_counter()
        is_late = self._elapsed > self.budget.seconds + LAST_SECONDS
        return is_late or self.work > LAST_WORK * self.budget.work

    @property
    def work(self) -> float:
        return self.effort.total + (self.optimising + self.placing) * self.effort.dearest_case

    @property
    def _solving(self) -> float:
        """The work on the inner problems of float cases."""
        return self.effort.inner - self.effort.certifying

    def expected_cases(self, program: Program) -> float:
        """How many the whole budget buys, at what cases have cost so far."""
        budget, inner = self.budget, self._solving / max(self.attempted, 1)
        seconds = budget.seconds * 1e6 / inner if inner else math.inf
        by_inner = max(budget.inner_work / inner, LEAST_CASES) if inner else math.inf
        by_work = budget.work / (inner + numbers_cost(program))
        return min(budget.cases, by_inner, seconds, by_work)

    @property
    def worked(self) -> float:
        """The share of the budget that is gone, by work alone."""
        inner = min(self._solving / self.budget.inner_work, self._cases / LEAST_CASES)
        return max(self.work / self.budget.work, inner)

    @property
    def spent(self) -> float:
        return self.attempted + self.placing + self.optimising

    @property
    def owed(self) -> float:
        """The work that the optimiser has yet to get, for its share of what was done so far."""
        return self._due(self._cases) - self.optimising

    def allowance(self, polishing: bool = False) -> float:
        """The most that one of its runs may cost. Late restarts are short, to keep the budget."""
        usual = max(min(self.budget.cases, FIRST_CASES) / 10, self.optimising / 6)
        left = math.inf if polishing else self._due(self.budget.cases) - self.optimising
        return self.affordable(max(min(usual, left / 3), LEAST_RUN))

    def affordable(self, cases: float) -> float:
        """So many cases' worth of work for one run, or less where cases are dear."""
        return min(cases, self.budget.work / 8 / max(self.effort.dearest_case, LEAST_CASE_COST))

    def favour_optimiser(self, is_ahead: bool) -> None:
        """Sets its rates for the cases to come."""
        earned = self._due(self._cases)
        self._rates = (FIRST_RATE, LATER_RATE) if is_ahead else LEVEL_RATES
        self._carried += earned - self._due(self._cases)

    @property
    def is_late(self) -> bool:
        """Whether the later rate applies."""
        return self.budget.cases > FIRST_CASES and self._cases > self._first

    @property
    def _first(self) -> float:
        return FIRST_CASES / (1 if self.budget.cases <= FIRST_CASES else 3)

    def _due(self, cases: float) -> float:
        first, (early, late) = self._first, self._rates
        early *= self.budget.scale
        return self._carried + early * min(cases, first) + late * max(cases - first, 0)

    @property
    def _cases(self) -> float:
        return max(self.admissible, (self.attempted + self.placing) / ATTEMPTS_PER_CASE)

    @property
    def progress(self) -> float:
        reserve = min(CLOSING_CHECKS * self._slowest_check / self.budget.seconds, 0.5)
        timed = self._elapsed / self.budget.seconds + reserve
        return max(self._cases / self.budget.cases, self.worked, timed)

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Times a rigorous check, so that the search leaves room for those that close it."""
        start = time.perf_counter()
        yield
        self._slowest_check = max(self._slowest_check, time.perf_counter() - start)

    @property
    def out_of_time(self) -> bool:
        return self.overtime >= 0

    @property
    def overtime(self) -> float:
        """The seconds past a limit in time, and infinitely many once all work is used up."""
        if self.work > CLOSING_WORK * self.budget.work:
            return math.inf
        return self._elapsed - self.budget.seconds

    @property
    def _elapsed(self) -> float:
        """The clock starts after the first batch, which may have had to load the solvers, or
        with the first inner problem."""
        return 0.0 if self._start is None else time.perf_counter() - self._start

    def count(self, attempted: int, admissible: int) -> None:
        self.attempted += attempted
        self.admissible += admissible
        self._start = self._start or time.perf_counter()
