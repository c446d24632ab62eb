"""What floats say about a batch of cases. It steers the search and raises alarms, no more."""

from collections.abc import Callable
from functools import cached_property, reduce
from itertools import combinations
from operator import or_
from typing import Any

import numpy as np

from otcheck.kernel.atom import Kind
from otcheck.kernel.atoms.logic import Compare
from otcheck.kernel.statement import Clause
from otcheck.search.estimates import TINY, Estimates
from otcheck.search.program import Batch, FloatProgram

CLEAR_OF_NOISE = 1e5
"""A ratio counts towards tightness only where its rhs is this many times the noise."""

INADMISSIBLE = -1e12
"""Scores below this belong to cases that miss an assumption, and rise as they come closer."""


def take(batch: Batch, index: np.ndarray | list[int]) -> Batch:
    return {name: x[index] for name, x in batch.items()}


def join(*batches: Batch) -> Batch:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def size(batch: Batch) -> int:
    return max(map(len, batch.values()), default=1)


class Scores:
    """Every array here has one entry for each case. A higher score is closer to a violation."""

    def __init__(self, program: FloatProgram, batch: Batch) -> None:
        self.program, self.batch, self.size = program, batch, size(batch)
        self.clauses = program.statement.clauses
        self.values = program.floats(batch)
        self.slack = -self._worst(-self.values[-1].data)
        self.alarms = self.slack < 0
        self.failed = np.zeros(self.size, dtype=bool)
        for atom, value in zip(program.atoms, self.values, strict=True):
            if atom.gives is Kind.SOLUTION:
                self.failed |= value.failed
        lost = reduce(or_, (getattr(value, "lost", False) for value in self.values))
        self.lost = (self.slack == 0) & lost
        self.undefined = (self.slack == 0) & ~self.failed & ~self.lost

    @cached_property
    def blind(self) -> np.ndarray:
        """The cases of which floats know nothing, by overflow, underflow or cancellation."""
        return self.lost | self._compared(lambda value, relation: value.coarse_ties)

    @cached_property
    def tied(self) -> np.ndarray:
        """The other cases in which some comparison has a gap inside the noise."""
        return self._compared(lambda value, relation: value.ties) & ~self.blind & (self.slack != 0)

    def decided(self, clause: Clause) -> np.ndarray:
        """The cases that floats really test. For an equality, a close agreement is that test."""
        guard = self._guard(clause) > 0
        if clause.relation is None:
            guard = guard & ~self._compared(lambda value, relation: relation != "==" and value.ties)
        elif clause.relation != "==":
            guard = guard & np.logical_not(self.values[clause.conclusion].ties)
        return self._worst(guard) & (self.slack != 0) & ~self.blind

    def _compared(self, pick: Callable[[Estimates, str], Any]) -> np.ndarray:
        found = np.zeros(self.size, dtype=bool)
        for atom, value in zip(self.program.atoms, self.values, strict=True):
            if isinstance(atom, Compare) and (entries := pick(value, atom.relation)) is not False:
                found |= self._worst(entries)
        return found

    @cached_property
    def admitted(self) -> list[np.ndarray]:
        """For each clause, the cases that meet its assumptions and have a defined value."""
        return [
            (self._worst(self._guard(clause)) > 0) & (self.slack != 0) for clause in self.clauses
        ]

    @cached_property
    def admissible(self) -> np.ndarray:
        return np.any(self.admitted, axis=0)

    def culprit(self, case: int) -> int:
        """The step at which an undefined case's value first became so."""
        steps = self.program.statement.steps

        def undefined(position: int) -> bool:
            if steps[position].atom.gives is Kind.SOLUTION:
                cases = self.values[position].undefined
                return bool(cases[min(case, len(cases) - 1)])
            data = self.values[position].data
            entries = data[..., min(case, data.shape[-1] - 1)]
            is_number = steps[position].atom.gives is Kind.NUMBER
            return bool((np.isnan(entries) if is_number else entries == 0).any())

        position = len(steps) - 1
        while below := [arg for arg in steps[position].args if undefined(arg)]:
            position = below[0]
        return position

    def over_clauses(self, objective: "Objective") -> np.ndarray:
        """The highest score that any clause gives each case."""
        return np.max([objective(self, clause) for clause in self.clauses], axis=0)

    def closeness(self, clause: Clause) -> np.ndarray:
        """The violation relative to the sides. Maximising it maximises lhs / rhs."""
        if clause.is_inequality and self.compares_with_zero(clause):
            return self.relative_to(clause, lambda: 1.0, avoid_ties=False)
        return self._guarded(clause, -self.values[clause.conclusion].data)

    def compares_with_zero(self, clause: Clause) -> bool:
        variables = self.program.statement.variables_of
        return any(not variables[i] and not self.values[i].data.any() for i in clause.sides)

    def violation(self, clause: Clause) -> np.ndarray:
        """The violation itself."""
        return self.relative_to(clause, lambda: 1.0)

    def against_terms(self, clause: Clause) -> np.ndarray:
        """The violation relative to all that is added up, which still varies when a side is 0."""
        return self.relative_to(clause, lambda: sum(self._terms(clause)))

    def against_least_term(self, clause: Clause) -> np.ndarray:
        """Gains nothing from making a term vanish, as q = r does in a triangle inequality."""
        return self.relative_to(clause, lambda: reduce(np.minimum, self._terms(clause)))

    def against_separation(self, clause: Clause) -> np.ndarray:
        """Gains nothing from making two variables equal."""
        return self.relative_to(clause, lambda: sum(self._terms(clause)) * self._separation)

    def significance(self, clause: Clause) -> np.ndarray:
        """The violation in units of rounding noise."""
        lhs, rhs = (self.values[i] for i in clause.sides or [clause.conclusion] * 2)
        return self.relative_to(clause, lambda: lhs.noise(rhs))

    def ratio(self, clause: Clause) -> np.ndarray:
        """lhs / rhs of an inequality, and -inf where that means nothing."""
        lhs, rhs = (self.values[i] for i in clause.sides)
        with np.errstate(all="ignore"):
            noise = lhs.noise(rhs)
            usable = (self._guard(clause) > 0) & (rhs.data > CLEAR_OF_NOISE * noise)
            usable = usable & np.isfinite(lhs.data) & np.isfinite(rhs.data)
            return self._worst(np.where(usable, (lhs.data - noise) / rhs.data, -np.inf))

    def residual(self, clause: Clause) -> np.ndarray:
        lhs, rhs = (self.values[i].data for i in clause.sides)
        with np.errstate(all="ignore"):
            distance = np.abs(lhs - rhs)
        return self._worst(np.where((self._guard(clause) > 0) & np.isfinite(distance), distance, 0))

    def relative_to(
        self, clause: Clause, scale: Callable[[], np.ndarray | float], avoid_ties: bool = True
    ) -> np.ndarray:
        """The violation, less its noise, over a scale."""
        if clause.relation in (None, "!="):
            return self.closeness(clause)
        lhs, rhs = (self.values[i] for i in clause.sides)
        with np.errstate(all="ignore"):
            gap, noise = lhs.data - rhs.data, lhs.noise(rhs)
            gap = np.abs(gap) if clause.relation == "==" else gap
            score = np.clip((gap - noise) / (scale() + TINY), INADMISSIBLE, -(INADMISSIBLE**3))
            # Exact ties are nearly always trivial ones, with nothing to climb.
            trivial = (np.abs(gap) <= 100 * noise) & (self.values[clause.conclusion].data > 0)
            return self._guarded(
                clause, np.where((trivial & avoid_ties) | np.isnan(score), INADMISSIBLE, score)
            )

    def _terms(self, clause: Clause) -> list[np.ndarray]:
        terms = [np.abs(self.values[i].data) for i in self.program.terms[clause]]
        shape = np.broadcast_shapes(*(self.values[i].shape for i in clause.sides))
        return [x if x.shape[:-1] == shape else self._worst(x) for x in terms] or [np.ones(1)]

    @cached_property
    def _separation(self) -> np.ndarray:
        """The least distance between two variables of one domain."""
        least = np.ones(self.size)
        for names in self.program.families:
            for first, second in combinations(names, 2):
                distance = np.abs(self.batch[first] - self.batch[second]).reshape(self.size, -1)
                least = np.minimum(least, distance.sum(1))
        return least

    def _guard(self, clause: Clause) -> np.ndarray:
        slacks = (self.values[i].data for i in clause.assumptions)
        return reduce(np.minimum, slacks, np.ones(1))

    def _guarded(self, clause: Clause, score: np.ndarray) -> np.ndarray:
        guard = self._guard(clause)
        if clause.assumptions:
            score = np.where(guard > 0, score, INADMISSIBLE * (2 - guard))
        return np.where(self.slack == 0, -np.inf, self._worst(score))

    def _worst(self, entries: np.ndarray) -> np.ndarray:
        worst = entries.reshape(-1, entries.shape[-1]).max(0) if entries.ndim > 1 else entries
        return worst if len(worst) == self.size else np.full(self.size, worst[0])


Objective = Callable[[Scores, Clause], np.ndarray]
