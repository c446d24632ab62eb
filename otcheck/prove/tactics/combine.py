"""A goal as a non-negative combination of products of facts."""

from otcheck.prove.indices.nodes import HINTED, Node
from otcheck.prove.indices.products import Combiner
from otcheck.prove.indices.prover import SIDE_EFFORT, Task
from otcheck.prove.premises.selection import facts_for

HINTS_EFFORT = 40
"""The products of a first try with the hints and the hypotheses alone."""


def from_hints(task: Task) -> Node | None:
    """From the hints and the hypotheses alone."""
    if not any(fact.cost == HINTED for fact in task.context.facts):
        return None
    return Combiner(task.prover, task.claim, task.context.facts).search(HINTS_EFFORT)


def briefly(task: Task) -> Node | None:
    """From the selected facts, with few products."""
    return _search(task, min(task.effort, SIDE_EFFORT))


def at_length(task: Task) -> Node | None:
    """Goes on where `briefly` stopped. A main equation is left to its two inequalities."""
    if task.effort <= SIDE_EFFORT or (task.claim.kind == "==" and not task.is_side):
        return None
    return _search(task, task.effort)


def _search(task: Task, effort: int) -> Node | None:
    """The stages have contexts of their own, but often the same facts, which fail but once."""
    search, cache = combiner(task), task.prover.cache
    facts = frozenset([(x.relation, x.cost, x.fixed) for x in search.facts if not x.failed])
    key = "no weights", task.claim, task.context.hypotheses, facts
    if cache.get(key, 0) >= effort:
        return None
    node = search.search(effort)
    if not search.has_had_weights:
        cache[key] = effort
    return node


def combiner(task: Task) -> Combiner:
    """The one search for this goal in this context, which keeps its products between attempts."""
    prover, claim, context = task.prover, task.claim, task.context
    key = "search", claim, task.is_side
    if key not in context.cache:
        facts = facts_for(task)
        sharpness = prover.models.sharpness(claim.poly, context.hypotheses)
        context.cache[key] = Combiner(prover, claim, facts, sharpness)
    return context.cache[key]
