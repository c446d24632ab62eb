"""The instances of lemmas that bear on a goal: the matcher proposes, and float models discard."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from otcheck.errors import InputError
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.proof.symbols import Axis, Tensor
from otcheck.kernel.proof.terms import Relation, tidy
from otcheck.prove.indices import instances
from otcheck.prove.indices.instances import Values
from otcheck.prove.indices.library import StatedLemma
from otcheck.prove.indices.nodes import Candidate, Node
from otcheck.prove.indices.prover import Task
from otcheck.prove.matcher import pieces, relevance
from otcheck.prove.matcher.binding import Binding, UnboundError
from otcheck.prove.matcher.pattern import Conclusion, Pattern, pattern_of
from otcheck.prove.matcher.pieces import COMMON, applied, is_telling
from otcheck.prove.matcher.relevance import Use
from otcheck.prove.matcher.scene import Scene
from otcheck.prove.matcher.search import Search
from otcheck.prove.tactic import attempt

MAX_INSTANCES, MAX_FURTHER = 6, 4
"""Of all lemmas together for one goal, and for the terms that those bring or for a hint."""
MAX_LINKS = 4
"""How often lemmas are sought: for the goal, and then for the terms that earlier ones bring."""
MAX_DEPTH, CORE_DEPTH, HINTED_CORE_DEPTH = 4, 2, 1
"""No lemma is sought for a goal that is more steps away from one of the statement."""
MAX_USES = 3
"""The ways that are tried to take one instance off a goal."""
MAX_BINDINGS = 12
"""Of one conclusion."""
MAX_TERMS = 80
"""No lemma is sought for a goal with more."""
LEAST_COVERAGE, LEAST_FOR_NUMBERS = 0.3, 0.7
"""The share of an instance that the scene must have. A lemma on numbers fits nearly anywhere."""
MAX_FAVOURED, ASSUMPTION_SHARE = 2, 0.8
"""How many instances get the whole strategy for their assumptions, and with what share."""
WHOLE, PARTIAL = 0.5, 0.8
"""The cost of an instance of which the scene has every term, and of any other."""
EVENTS = frozenset({"step"})

_UNFIT = (InputError, NoMeaningError, RejectedError, UnboundError)


class Proposal(NamedTuple):
    coverage: float
    lemma: StatedLemma
    binding: Binding
    claim: Relation
    is_enough: bool
    """Whether the goal is a multiple of it, but for terms of an evident sign."""

    @property
    def rank(self) -> tuple[bool, bool, float]:
        return not self.is_enough, self.coverage < 1, -self.coverage * len(self.claim.poly.terms)


class Step(NamedTuple):
    """An instance, and the multiple of it that is taken off a goal."""

    fact: Candidate
    use: Use


class Found(NamedTuple):
    instances: list[Candidate]
    """The best first."""
    chain: list[Step]
    """Each step takes an instance off what the one before has left, and leaves it true."""


def for_the_goal(task: Task) -> list[Candidate]:
    """The instances for a main goal itself, the best first."""
    if not _is_worth_matching(task):
        return []
    if (key := ("instances", task.claim)) not in task.context.cache:
        proposals = _matched(task, task.claim, _at_hand(task), is_main=True)
        task.context.cache[key] = _facts(task, proposals, MAX_INSTANCES)
    return task.context.cache[key]


def for_events(task: Task) -> list[Candidate]:
    """For a goal about a probability, the instances of the lemmas that only compare events."""
    outermost = (x.mark for x in pieces.of_poly(task.symbols, task.claim.poly, 0))
    if not _is_worth_matching(task) or EVENTS.isdisjoint(outermost):
        return []
    if (key := ("events", task.claim)) not in task.context.cache:
        proposals = _matched(task, task.claim, _at_hand(task), is_main=True, only=EVENTS)
        task.context.cache[key] = _facts(task, proposals, MAX_INSTANCES)
    return task.context.cache[key]


def from_library(task: Task) -> Found:
    """The instances for a main goal, and then those for what they leave of it."""
    if not _is_worth_matching(task):
        return Found([], [])
    if (key := ("lemmas", task.claim)) not in task.context.cache:
        goal, latest, found = task.claim, for_the_goal(task), Found([], [])
        for link in range(MAX_LINKS):
            if link:
                proposals = _matched(task, goal, _at_hand(task), is_main=False)
                latest = _facts(task, proposals, MAX_FURTHER)
            known = {x.relation for x in found.instances}
            found.instances.extend(x for x in latest if x.relation not in known)
            rest = goal
            for fact in latest if goal.kind != "==" else ():
                if use := next(_true_uses(task, rest, fact.relation), None):
                    found.chain.append(Step(fact, use))
                    rest = Relation(use.remainder)
            if not _brings_functions(task, goal, rest):
                break
            goal = rest
        task.context.cache[key] = found
    return task.context.cache[key]


def _is_worth_matching(task: Task) -> bool:
    prover, deepest = task.prover, MAX_DEPTH
    if prover.keeps_to_core:
        deepest = HINTED_CORE_DEPTH if prover.hinted else CORE_DEPTH
    return not task.is_side and len(task.claim.poly.terms) <= MAX_TERMS and prover.depth <= deepest


def asked_for(task: Task, lemma: StatedLemma, given: Mapping[str, Tensor | Axis]) -> list[Values]:
    """Values for all of a lemma's variables that agree with the given ones, the best first."""
    if (pattern := pattern_of(lemma.statement)) is None:
        return []
    scene = _scene(task, task.claim, task.context.facts, True)
    searches = (Search(x, scene, task.budget, is_asked=True) for x in pattern.conclusions)
    proposals = [x for search in searches for x in _proposals(task, lemma, search, given)]
    return [values for _, values, _ in islice(_sound(task, proposals), MAX_FURTHER)]


def _at_hand(task: Task) -> list[Candidate]:
    """Without the domains' bounds, so that the rounds on a goal can share their matches."""
    bounds = {x.relation for x in task.prover.bounds}
    return [x for x in task.context.facts if x.relation not in bounds]


def _true_uses(task: Task, goal: Relation, instance: Relation) -> Iterator[Use]:
    fixed = frozenset(goal.poly.free & instance.poly.free)
    for use in relevance.uses(task.symbols, goal.poly, instance, fixed)[:MAX_USES]:
        if not _is_unlikely(task, Relation(use.remainder)):
            yield use


def _brings_functions(task: Task, goal: Relation, rest: Relation) -> bool:
    old = {f[0] for term in goal.poly.terms for f in term}
    return any(f[0] not in old and applied(task.symbols, f) for t in rest.poly.terms for f in t)


def _scene(task: Task, goal: Relation, facts: Iterable[Candidate], is_main: bool) -> Scene:
    prover = task.prover
    if "written" not in prover.cache:
        prover.cache["written"] = pieces.written(prover.setting.translation({}))
    usable = [x for x in facts if x.relation.kind != "!="]
    return Scene(task.symbols, goal, usable, prover.cache["written"], is_main)


def _matched(
    task: Task,
    goal: Relation,
    facts: list[Candidate],
    is_main: bool,
    only: frozenset[str] | None = None,
) -> list[Proposal]:
    """Each conclusion is matched once, however many rounds and stages come back to the goal.

    With `only`, a conclusion must have exactly these functions.
    """
    prover, key = task.prover, ("matches", goal, is_main, frozenset(x.relation for x in facts))
    if key not in prover.cache:
        prover.cache[key] = _scene(task, goal, facts, is_main), {}
    (scene, matches), found = prover.cache[key], list[Proposal]()
    # Without hints, the core follows up what a rare lemma has left with every lemma.
    is_sparing = prover.keeps_to_core and (is_main or bool(prover.hinted))
    marks = scene.marks - (COMMON - EVENTS) if is_sparing else scene.marks
    for lemma in prover.library.unasked(only or marks):
        pattern = pattern_of(lemma.statement)
        for conclusion in pattern.conclusions if pattern else ():
            if only and conclusion.marks != only:
                continue
            if not _may_fit(conclusion, scene) or (is_sparing and not _fits_few(conclusion, scene)):
                continue
            if conclusion not in matches:
                with task.budget.pricing_terms():
                    every = _proposals(task, lemma, Search(conclusion, scene, task.budget), {})
                    matches[conclusion] = [
                        x for x in every if _is_promising(task, scene, conclusion, x)
                    ]
            found += matches[conclusion]
    return found


def _may_fit(conclusion: Conclusion, scene: Scene) -> bool:
    if scene.goal.kind == "==" != conclusion.claim.kind:
        return False
    return pieces.may_fit(conclusion.marks, scene.marks)


def _fits_few(conclusion: Conclusion, scene: Scene) -> bool:
    """Whether it has a rare function, only compares events, or is about a scene's lengths."""
    if conclusion.marks:
        return is_telling(conclusion.marks) or conclusion.marks == EVENTS
    return any(x.mark in scene.marks for x in conclusion.anchors)


def _proposals(
    task: Task, lemma: StatedLemma, search: Search, given: Mapping[str, Tensor | Axis]
) -> Iterator[Proposal]:
    pattern = pattern_of(lemma.statement)
    start = pattern and _start(task, pattern, given)
    with suppress(*_UNFIT):
        for binding in islice(search.bindings(start), MAX_BINDINGS) if start else ():
            with suppress(*_UNFIT):
                claim = _concluded(task, search.conclusion, binding)
                if not task.symbols.is_evident(claim):
                    coverage = relevance.coverage(search.scene, claim)
                    is_enough = coverage > 0 and _is_enough(task, search.scene.goal, claim)
                    yield Proposal(coverage, lemma, binding, claim, is_enough)


def _concluded(task: Task, conclusion: Conclusion, binding: Binding) -> Relation:
    """A goal, its cases and its remainders lead to the same values again and again."""
    if (key := (conclusion, binding.key)) not in task.prover.cache:
        x, kind = conclusion.claim
        task.prover.cache[key] = Relation(binding.poly(x, binding.anywhere(sorted(x.free))), kind)
    return task.prover.cache[key]


def _is_enough(task: Task, goal: Relation, instance: Relation) -> bool:
    fixed = frozenset(goal.poly.free & instance.poly.free)
    uses = relevance.uses(task.symbols, goal.poly, instance, fixed)
    return any(task.symbols.is_non_negative(x.remainder) for x in uses)


def _start(task: Task, pattern: Pattern, given: Mapping[str, Tensor | Axis]) -> Binding | None:
    functions = task.prover.cache.setdefault(("functions", pattern), {})
    binding = Binding(pattern, task.symbols, partial(_is_unlikely, task), functions)
    return binding.given(given)


def _is_unlikely(task: Task, claim: Relation) -> bool:
    """Whether it is false even within the domains' bounds."""
    return task.prover.models.refutes(claim, task.context.hypotheses | task.prover.bounds)


def _is_promising(task: Task, scene: Scene, conclusion: Conclusion, proposal: Proposal) -> bool:
    """An instance that brings in new terms must leave something true of the goal."""
    coverage, lemma, binding, claim, is_enough = proposal
    # With x for y, a lemma such as log_rises would only restate the goal as its own assumption.
    values = [x for _, x in binding.values.values() if x.constant is None]
    if not lemma.statement.sizes and len(set(values)) < len(values):
        return False
    if conclusion.marks and not any(applied(task.symbols, f) for t in claim.poly.terms for f in t):
        return False
    if not conclusion.marks and scene.lacks(claim.poly):
        return False
    if coverage == 1 or is_enough:
        return True
    least = LEAST_COVERAGE if lemma.statement.sizes and conclusion.marks else LEAST_FOR_NUMBERS
    if coverage == 0 or (coverage < least and not is_telling(conclusion.marks)):
        return False
    return any(_true_uses(task, scene.goal, claim))


def _sound(
    task: Task, proposals: Iterable[Proposal]
) -> Iterator[tuple[Proposal, Values, list[int]]]:
    """The best first, each with the numbers of its conclusions that the floats let stand."""
    seen = set()
    for proposal in sorted(proposals, key=lambda x: x.rank):
        # Of two lemmas that say the same, only one may have assumptions that can be shown.
        is_particular = proposal.is_enough and _assumes_equations(proposal.binding.pattern)
        lemma = proposal.lemma if proposal.is_enough else None
        key = proposal.claim, lemma, proposal.binding.key if is_particular else None
        if key in seen or task.seems_false(proposal.claim):
            continue
        with suppress(*_UNFIT):
            values = proposal.binding.arguments()
            schemas = instances.conclusions(task.prover, task.context, proposal.lemma, values)
            numbers = [
                number
                for number, (claim, premises) in enumerate(schemas)
                if not any(task.seems_false(x) for x in (claim, *premises))
            ]
            if numbers:
                seen.add(key)
                yield proposal, values, numbers


def _assumes_equations(pattern: Pattern) -> bool:
    """Few models meet an equation, so floats cannot tell which values the lemma needs."""
    return any(x.kind == "==" for each in pattern.conclusions for x in each.assumptions)


def _facts(task: Task, proposals: list[Proposal], most: int) -> list[Candidate]:
    found: dict[tuple[Relation, StatedLemma], Candidate] = {}
    best = list(islice(_sound(task, proposals), most))
    best.sort(key=lambda x: _unshown(task, x[0].lemma, x[1]) if x[0].is_enough else math.inf)
    favoured = 0 if task.prover.keeps_to_core else MAX_FAVOURED
    for position, (proposal, values, numbers) in enumerate(best):
        is_favoured = proposal.is_enough and position < favoured
        side = partial(_assumption, task) if is_favoured else task.side
        cost = WHOLE if proposal.coverage == 1 else PARTIAL
        every = [*instances.instance(task.prover, task.context, proposal.lemma, values, cost, side)]
        for fact in (every[number] for number in numbers):
            if not task.symbols.is_evident(fact.relation):
                found.setdefault((fact.relation, proposal.lemma), fact)
    return list(found.values())


def _unshown(task: Task, lemma: StatedLemma, values: Values) -> int:
    """How many of an instance's assumptions are neither evident nor among the facts."""
    known = {tidy(x.relation, 0) for x in task.context.facts}
    schemas = instances.conclusions(task.prover, task.context, lemma, values)
    return min(
        sum(not (task.symbols.is_evident(x) or tidy(x, 0) in known) for x in premises)
        for _, premises in schemas
    )


def _assumption(task: Task, claim: Relation) -> Node | None:
    """An instance that settles the goal is worth more effort, unless it lacks a domain's bound."""
    if (node := task.side(claim)) or any(claim == x.relation for x in task.prover.bounds):
        return node
    return attempt(task.budget, ASSUMPTION_SHARE * task.budget.left, partial(task.show, claim))
