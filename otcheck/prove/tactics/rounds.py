"""The rounds in which a goal of a statement is tried: from cheap and general, to dear or narrow."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from otcheck.kernel.proof.goals import Goal, Hypothesis
from otcheck.prove.indices.nodes import Context, Node
from otcheck.prove.tactic import attempt
from otcheck.prove.tactics.hints import Follower
from otcheck.prove.tactics.restated import LemmaProver, by_restatement

ROUND_SHARE = 0.9
"""Of the work that is left, for each round on a goal but the last."""
EVERY_HINT_SHARE, SELECTION_SHARE = 0.9, 0.3
"""For all rounds with every hint, if there are several, and then for each selection of them."""
RESTATEMENT_SHARE = 0.4
"""Without arrays it has a round's share, as the prover in real variables has just failed."""
QUICK_SHARE = 0.25
"""For the first round, before a goal is restated. If cut short, it goes on afterwards."""

Attempt = tuple[float, Callable[[], Node | None]]
"""A share of the work that is left, and what to do with it."""
Schedule = list[tuple[int, Sequence[Context]]]
"""Efforts, each with the contexts in which it is tried."""


class Roots(NamedTuple):
    """Contexts with ever more of the domains' bounds. A proof without one holds beyond it."""

    unbounded: Context
    any_size: Context
    """With every bound but those on a size from above."""
    declared: Context


class Rounds:
    """Tries each goal of a statement with ever more effort, and ever more of the bounds."""

    def __init__(
        self, follower: Follower, roots: Roots, efforts: Sequence[int], lemmas: LemmaProver | None
    ) -> None:
        self.follower, self.roots, self.efforts, self.lemmas = follower, roots, efforts, lemmas
        self.prover, self.budget = follower.prover, follower.budget
        self._contexts: dict[tuple[Context, tuple[Hypothesis, ...]], Context] = {}

    def show(self, goal: Goal) -> Node | None:
        share = EVERY_HINT_SHARE if len(self.follower.hints) > 1 else 1.0
        rounds = partial(self._first, self._rounds(goal, self._schedule()))
        node = attempt(self.budget, share * self.budget.left, rounds)
        if node := node or self._first(self._selections(goal)):
            self.grant_bounds_of(node)
        return node

    def show_at_every_size(self, goal: Goal, efforts: Sequence[int]) -> Node | None:
        """By the rounds of these efforts alone, and with every hint."""
        return self._first(self._rounds(goal, self._at_every_size(efforts)))

    def grant_bounds_of(self, node: Node) -> None:
        """A bound that one goal needs is in the scope, and so is free for the others."""
        needed = node.fact.hypotheses - self.roots.unbounded.hypotheses
        if more := [x for x in self.prover.given if x in needed]:
            wider = self.roots.unbounded.assuming(self.prover.symbols, *more)
            self.roots = self.roots._replace(unbounded=wider)

    def _first(self, attempts: Iterator[Attempt]) -> Node | None:
        for share, action in attempts:
            if node := attempt(self.budget, share * self.budget.left, action):
                return node
        return None

    def _at_every_size(self, efforts: Sequence[int]) -> Schedule:
        return [(x, [self.roots.unbounded, self.roots.any_size]) for x in efforts]

    def _schedule(self) -> Schedule:
        longest: Schedule = [(effort, [self.roots.any_size]) for effort in self.efforts[2:]]
        first = self._at_every_size(self.efforts[:2])
        return [*first, (self.efforts[0], [self.roots.declared]), *longest]

    def _rounds(self, goal: Goal, schedule: Schedule) -> Iterator[Attempt]:
        roots, least, prover = self.roots, self.efforts[0], self.prover
        if not goal.is_conclusion and prover.models.refutes(goal.claim, roots.unbounded.hypotheses):
            # That log(1 / δ) has a root follows from δ's bounds. Hints would only use up the work.
            for context in self._open_in(goal, roots):
                yield ROUND_SHARE, partial(prover.show, goal.claim, context, least, is_side=True)
        if self.lemmas:
            yield from self._with_restatement(goal, self.lemmas)
        for number, (effort, some) in enumerate(schedule, 1):
            share = 1.0 if number == len(schedule) else ROUND_SHARE
            for context in self._open_in(goal, some):
                yield share, partial(self._round, goal, context, effort)

    def _round(self, goal: Goal, context: Context, effort: int) -> Node | None:
        """A condition for being defined is tried without the hints first."""
        if goal.is_conclusion:
            return self.follower.show(goal.claim, context, effort)
        node = self.prover.show(goal.claim, context, effort, is_side=effort == self.efforts[0])
        if node is None and self.follower.hints:
            return self.follower.show(goal.claim, context, effort)
        return node

    def _with_restatement(self, goal: Goal, lemmas: LemmaProver) -> Iterator[Attempt]:
        """As it stands if that is quick, and then in other forms, while there is work for those."""
        contexts = list(self._open_in(goal, [self.roots.unbounded, self.roots.any_size]))
        interruptions = self.budget.interruptions
        for context in contexts:
            # More bounds are at hand only once the goal has failed without them.
            if self.budget.interruptions == interruptions:
                yield QUICK_SHARE, partial(self._round, goal, context, self.efforts[0])
        if contexts:
            share = RESTATEMENT_SHARE if self.prover.setting.sizes else ROUND_SHARE
            yield share, partial(by_restatement, self.prover, lemmas, goal, contexts)

    def _selections(self, goal: Goal) -> Iterator[Attempt]:
        for base in self._open_in(goal, [self.roots.unbounded, self.roots.any_size]):
            for context in self.follower.selections(base):
                yield (
                    SELECTION_SHARE,
                    partial(self.prover.show, goal.claim, context, self.efforts[0]),
                )

    def _open_in(self, goal: Goal, roots: Sequence[Context]) -> Iterator[Context]:
        """Each root with the goal's own hypotheses, unless the goal is false in a model there."""
        for root in dict.fromkeys(roots):
            if (key := (root, goal.hypotheses)) not in self._contexts:
                self._contexts[key] = root.assuming(self.prover.symbols, *goal.hypotheses)
            if not self.prover.models.refutes(goal.claim, self._contexts[key].hypotheses):
                yield self._contexts[key]
