"""What may be assumed of the unknowns of a formula: the context's facts, and constant bounds."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice, product

from otcheck.kernel.proof.naming import same_sort
from otcheck.kernel.proof.symbols import NON_NEGATIVE, POSITIVE
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.prove.indices.nodes import Candidate
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, reachable
from otcheck.prove.scalars.abstraction import Abstraction, has_sum
from otcheck.prove.scalars.bounds import constant_bounds

MAX_INSTANCES, MAX_TERMS = 9, 12
"""Limits on the instances and the terms of one fact."""


def instances(fact: Candidate, at_hand: Collection[int]) -> Iterator[dict[int, int]]:
    """The ways to put the indices at hand for those of a fact."""
    choices = ([j for j in sorted(at_hand) if same_sort(i, j)] for i in fact.loose)
    for choice in islice(product(*choices), MAX_INSTANCES):
        yield dict(zip(fact.loose, choice, strict=True))


def facts_about(task: Task) -> list[Relation]:
    """The context's facts that share a symbol with the goal or with another such, at its indices.

    Those that rest on a bound of a domain come last.
    """
    symbols, bounds = task.symbols, task.prover.bounds
    facts = [x for x in task.context.facts if x.node and len(x.relation.poly.terms) <= MAX_TERMS]
    facts.sort(key=lambda x: bool(x.node and x.node.fact.hypotheses & bounds))
    mentions = {x: {y.number for y in reachable(symbols, x.relation.poly)} for x in facts}
    own = {x.number for x in reachable(symbols, task.claim.poly)}
    near = own.union(*(x for x in mentions.values() if x & own))
    at_hand = task.claim.poly.free
    found = [
        Relation(x.at(names), x.relation.kind)
        for x in facts
        if mentions[x] & near
        for names in instances(x, at_hand)
    ]
    return [x for x in found if x.poly.constant is None]


def signs(abstraction: Abstraction, unknowns: Sequence[int]) -> Iterator[Relation]:
    """As formulas: those that are evident, the weak one before the strict."""
    for symbol in unknowns:
        for side in (1, -1):
            sign = abstraction.symbols.sign(abstraction.unknowns[symbol] * side)
            if sign >= NON_NEGATIVE:
                yield Relation(Poly.factor(symbol) * side)
            if sign == POSITIVE:
                yield Relation(Poly.factor(symbol) * side, ">")


def guesses(task: Task, x: Poly) -> Iterator[Relation]:
    """What the float models suggest of an unknown that is no entry of a variable."""
    found = list(applications(task.symbols, x))
    if found and not has_sum(x) and found[0][0].definition.kind == "variable":
        return
    yield from constant_bounds(task.prover, x, task.context.hypotheses)
    yield from _inherited(task, x)
    for extreme, role, _ in found:
        if extreme.definition.kind == "extreme" and role == "value" and not has_sum(x):
            axes = extreme.definition.arguments[0].axes
            sorts = [axis[0] for axis in axes if isinstance(axis, tuple) and len(axis) == 1]
            if len(sorts) == len(axes):
                free = sorted(task.claim.poly.free)
                places = ([(i,) for i in free if same_sort(i, sort)] for sort in sorts)
                for at in islice(product(*places), MAX_INSTANCES):
                    yield Relation((x - extreme.argument(0, *at)) * extreme.definition.data)


def _inherited(task: Task, x: Poly) -> Iterator[Relation]:
    """A mean or an extreme of an array has the bounds that are assumed of its entries."""
    inside = {y.number for y in reachable(task.symbols, x)}
    for y, kind in (fact.relation for fact in task.context.facts if fact.loose and fact.node):
        entries = [(term, c) for term, c in y.terms.items() if Poly([(term, c)]).free]
        if kind in (">=", ">") and len(entries) == 1 and len(entries[0][0]) == 1:
            entry = Poly(entries)
            guess = Relation(y - entry + x * entries[0][1], kind)
            is_inside = {z.number for z in reachable(task.symbols, entry)} <= inside
            if is_inside and not task.seems_false(guess):
                yield guess
