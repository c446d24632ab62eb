"""The stages in which a goal of a statement is tried.

The core of the strategy goes first, with short combinations. Then every tactic has its turn, and
then the core goes on with long ones. Each stage has work of its own, so none can starve another.
They share what has been shown. But the core has its own contexts, since those remember failures.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from otcheck.kernel.proof.goals import Goal
from otcheck.prove.indices.nodes import Candidate, Node
from otcheck.prove.tactic import attempt
from otcheck.prove.tactics.hints import Follower
from otcheck.prove.tactics.rounds import Roots, Rounds


class Shares(NamedTuple):
    """The shares are of the work that the statement began with, so none is passed on."""

    efforts: int
    """How many of the efforts the first stage tries."""
    core: float
    full: float
    core_at_length: float


UNAIDED = Shares(efforts=1, core=0.225, full=0.54, core_at_length=0.45)
HINTED = Shares(efforts=2, core=0.7, full=0.6, core_at_length=0.3)
"""Hints mostly name a way that the core can go."""
EARLY_SHARE = 0.2
"""For every tactic with the least effort, before the core goes on to a greater one."""


class Stages:
    def __init__(self, full: Rounds) -> None:
        self._full, self._prover, self._budget = full, full.prover, full.budget
        self._work, hints = full.budget.left, full.follower.hints
        self._shares = HINTED if hints else UNAIDED
        fresh = {x: replace(x, cache={}) for x in full.roots}
        roots = Roots(*(fresh[x] for x in full.roots))
        self._core = Rounds(Follower(full.prover, hints, {}), roots, full.efforts, None)

    @property
    def hinted_facts(self) -> list[Candidate]:
        return [*self._core.follower.facts, *self._full.follower.facts]

    def show(self, goal: Goal) -> Node | None:
        shares, core, full = self._shares, self._core, self._full
        node = (
            self._first_stage(goal)
            or attempt(self._budget, shares.full * self._work, partial(full.show, goal))
            or self._by_core(shares.core_at_length * self._work, partial(core.show, goal))
        )
        if node:
            core.grant_bounds_of(node)
            full.grant_bounds_of(node)
        return node

    def _first_stage(self, goal: Goal) -> Node | None:
        """A hint that the core cannot follow briefly mostly needs a further tactic, not effort."""
        core, full, work = self._core, self._full, self._shares.core * self._work
        least, *longer = core.efforts[: self._shares.efforts]
        before = self._budget.left
        node = self._by_core(work, partial(core.show_at_every_size, goal, [least]))
        if node or not longer:
            return node
        work -= before - self._budget.left
        if any(core.follower.faults.values()):
            brief = partial(full.show_at_every_size, goal, [least])
            if node := attempt(self._budget, EARLY_SHARE * self._work, brief):
                return node
        return self._by_core(work, partial(core.show_at_every_size, goal, longer))

    def _by_core(self, work: float, action: Callable[[], Node | None]) -> Node | None:
        """It is no fault of a hint's that the core cannot follow it."""
        with self._prover.core_alone():
            node = attempt(self._budget, work, action)
        accepted = [hint for hint, fault in self._core.follower.faults.items() if fault is None]
        self._full.follower.faults.update(dict.fromkeys(accepted))
        return node
