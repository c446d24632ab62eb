"""Facts about a convex function at a quotient a / b, multiplied by b. Divergences are made so."""

from collections.abc import Iterator, Sequence
from functools import partial

from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import Relation, zero
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Candidate, Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, generic, outside_sums, reachable
from otcheck.prove.tactics.rewriting import cofactor

COST, SIMPLIFYING_COST = 0.4, 0.3


def divisors(task: Task) -> set[int]:
    """The reciprocals in the points at which the goal has a convex function, by definition."""
    points = (x for x in reachable(task.symbols, task.claim.poly) if x.definition.kind == "convex")
    found = (outside_sums(task.symbols, x.argument(1), "inverse") for x in points)
    return {inverse.number for some in found for inverse, _, _ in some}


def without_divisors(task: Task, facts: Sequence[Candidate]) -> Iterator[Candidate]:
    """Each fact with one such divisor, times that and times the step that says it is positive."""
    if not (wanted := divisors(task)):
        return
    for fact in facts:
        x, kind = fact.relation
        found = {y for y, _, _ in outside_sums(task.symbols, x, "inverse") if y.number in wanted}
        if len(found) == 1 and kind != "!=":
            yield from _cleared(task, fact, found.pop())
    steps = applications(task.symbols, task.claim.poly, "part")
    for part in {x.number: generic(x) for x, role, _ in steps if role == "step"}.values():
        if task.symbols.is_non_negative(part.argument()):
            yield _selected(task, part)


def _cleared(task: Task, fact: Candidate, inverse: Application) -> Iterator[Candidate]:
    symbols, b, (x, kind) = task.symbols, inverse.argument(), fact.relation
    ((factor,),) = inverse().terms
    rest = cofactor(x, factor)
    cleared = Relation(b * x - rest * (b * inverse() - 1), kind)

    def derived(case: Task) -> Node | None:
        node, positive = fact.established(), signs.positive(case, b)
        if not (node and positive and (cancels := signs.cancels(case, b, positive))):
            return None
        scaled = times(node, b) if kind == "==" else signs.product([node, positive])
        return nodes.combine(symbols, cleared, [scaled, times(cancels, -rest)])

    fixed = task.context.fixed & x.free
    if fixed and signs.known(task, Relation(b, ">")):
        yield Candidate(cleared, partial(derived, task), COST, fixed)
    elif kind != ">":
        step = symbols.step(b)
        justify = partial(signs.where_positive, task, [step], derived)
        yield Candidate(Relation(cleared.poly * step, kind), justify, COST, fixed)


def _selected(task: Task, part: Application) -> Candidate:
    """x [x > 0] = x, where x is not negative."""
    claim = zero(part.argument() * (part("step") - 1))

    def justify() -> Node | None:
        facts = (signs.fact(task, part, name) for name in ("part is all", "selected"))
        whole, selected = (node for node in facts if node)
        return nodes.combine(task.symbols, claim, [times(whole), times(selected, -1)])

    return Candidate(claim, justify, SIMPLIFYING_COST)
