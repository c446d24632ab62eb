"""Goals that follow from lemmas which nobody has named."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from flint import fmpq

from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import POSITIVE
from otcheck.kernel.proof.terms import Relation
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Candidate, Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.matcher import relevance
from otcheck.prove.premises.lemmas import MAX_USES, Step, for_events, for_the_goal, from_library
from otcheck.prove.tactic import attempt
from otcheck.prove.tactics import combine

STEP_SHARE = 0.6
"""Of the work that is left, for each way to take instances off a goal."""
PLAIN_REST_WORK = 2000
"""The most for a chain whose rest is to be shown as a side condition."""


def at_once(task: Task) -> Node | None:
    """The goal is a multiple of one instance, but for terms of an evident sign."""
    return _by_one_of(task, for_the_goal(task))


def by_a_likelier_event(task: Task) -> Node | None:
    """A hint mostly bounds the probability of an event that holds wherever the goal's does."""
    if not (task.prover.hinted and (instances := for_events(task))):
        return None
    with_hints = replace(task, context=task.context.knowing(*instances))
    return _by_one_of(task, instances) or combine.from_hints(with_hints)


def _by_one_of(task: Task, instances: Sequence[Candidate]) -> Node | None:
    for fact in instances:
        uses = relevance.uses(task.symbols, task.claim.poly, fact.relation, fact.fixed)
        for steps in ([Step(fact, use)] for use in uses[:MAX_USES]):
            if task.symbols.is_evident(_rest(task, steps)) and (node := _taken_off(task, steps)):
                return node
    return None


def briefly(task: Task) -> Node | None:
    """By one instance, by a chain that leaves a plain rest, or by a short combination."""
    if node := at_once(task):
        return node
    instances, chain = from_library(task)
    if not instances:
        return None
    if len(chain) > 1 and (node := _attempt(task, chain, is_side=True)):
        return node
    return combine.briefly(_with_instances(task))


def at_length(task: Task) -> Node | None:
    """A long combination, with the instances if there are any."""
    return combine.at_length(_with_instances(task))


def by_remainder(task: Task) -> Node | None:
    """Takes instances off the goal, and shows what remains by the whole strategy."""
    chain = from_library(task).chain
    for count in dict.fromkeys((len(chain), 1)) if chain else ():
        if node := _attempt(task, chain[:count], is_side=False):
            return node
    return None


def _attempt(task: Task, steps: Sequence[Step], is_side: bool) -> Node | None:
    action = partial(_taken_off, replace(task, is_side=is_side), steps)
    work = STEP_SHARE * task.budget.left
    return attempt(task.budget, min(work, PLAIN_REST_WORK) if is_side else work, action)


def _taken_off(task: Task, steps: Sequence[Step]) -> Node | None:
    products = []
    for fact, use in steps:
        if (node := fact.established()) is None:
            return None
        names = {i: j for i, j in use.names.items() if i != j}
        products.append(Product(fmpq(1), use.multiplier, [(node, names)], use.summed))
    if not task.symbols.is_evident(rest := _rest(task, steps)):
        if (child := task.prover.exactly(rest, task.context, task.effort, task.is_side)) is None:
            return None
        products.append(times(child))
    return nodes.combine(task.symbols, task.claim, products)


def _rest(task: Task, steps: Sequence[Step]) -> Relation:
    """What is left to show. It need not be strict if one of the steps is."""
    is_strict = any(
        fact.relation.kind == ">" and task.symbols.sign(use.multiplier) == POSITIVE
        for fact, use in steps
    )
    return Relation(steps[-1].use.remainder, ">=" if is_strict else task.claim.kind)


def _with_instances(task: Task) -> Task:
    if not (instances := from_library(task).instances):
        return task
    if (key := ("with lemmas", task.claim)) not in task.context.cache:
        task.context.cache[key] = task.context.knowing(*instances)
    return replace(task, context=task.context.cache[key])
