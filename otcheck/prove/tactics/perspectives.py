"""Facts about a convex function at a quotient a / b, multiplied by b. Divergences are made so."""

from collections.abc import Iterator, Sequence
from functools import partial

from flint import fmpq

from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import DELTA, Poly, Relation, zero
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
            yield from cleared(task, fact, found.pop())
    steps = applications(task.symbols, task.claim.poly, "part")
    for part in {x.number: generic(x) for x, role, _ in steps if role == "step"}.values():
        if task.symbols.is_non_negative(part.argument()):
            yield _selected(task, part)


def _over(x: Poly, inverse: Application) -> Poly:
    ((factor,),) = inverse().terms
    return cofactor(x, factor)


def times_divisor(x: Poly, inverse: Application) -> Poly:
    """x b, where the reciprocal of b cancels."""
    b = inverse.argument()
    return b * x - _over(x, inverse) * (b * inverse() - 1)


def each_entry(task: Task, sign: Node, at: tuple[int, ...], none: list[Product]) -> Node:
    """An entry is not positive, if none is negative and the products add up to minus their sum."""
    others, alike, products = task.symbols.fresh_like(at), Poly.of(1), list(none)
    names = dict(zip(at, others, strict=True))
    for i, j in names.items():
        factors = [(sign, names), (task.prover.evident("distinct", i, j).node, {})]
        products.append(Product(fmpq(1), alike, factors, others))
        alike *= Poly.factor(DELTA, (i, j))
    return nodes.combine(task.symbols, Relation(-sign.fact.relation.poly), products)


def cleared(task: Task, fact: Candidate, inverse: Application) -> Iterator[Candidate]:
    """The fact times the divisor. Unless that is known to be positive, it comes times its step."""
    symbols, b, (x, kind) = task.symbols, inverse.argument(), fact.relation
    claim, rest = Relation(times_divisor(x, inverse), kind), _over(x, inverse)

    def derived(case: Task) -> Node | None:
        node, positive = fact.established(), signs.positive(case, b)
        if not (node and positive and (cancels := signs.cancels(case, b, positive))):
            return None
        scaled = times(node, b) if kind == "==" else signs.product([node, positive])
        return nodes.combine(symbols, claim, [scaled, times(cancels, -rest)])

    fixed = task.context.fixed & x.free
    if fixed and signs.known(task, Relation(b, ">")):
        yield Candidate(claim, partial(derived, task), COST, fixed)
    elif kind != ">":
        step = symbols.step(b)
        if (unguarded := _without_step(claim.poly, step)) is not None:
            yield Candidate(
                claim, partial(_where_guarded, task, b, unguarded, derived), COST, fixed
            )
            return
        justify = partial(signs.where_positive, task, [step], derived)
        yield Candidate(Relation(claim.poly * step, kind), justify, COST, fixed)


def _without_step(x: Poly, step: Poly) -> Poly | None:
    """x over the step, if each of its terms has that factor."""
    factors = [factor for term in step.terms for factor in term]
    rest = cofactor(x, factors[0]) if len(factors) == 1 else None
    return rest if rest is not None and rest * step == x else None


def _where_guarded(task: Task, b: Poly, rest: Poly, derived: signs.Case) -> Node | None:
    """What is derived where b > 0 is [b > 0] times the rest, and so is 0 elsewhere."""
    if (above := derived(signs.supposing(task, Relation(b, ">")))) is None:
        return None
    none = signs.vanishes(signs.supposing(task, Relation(-b)), task.symbols.step(b))
    below = none and nodes.combine(task.symbols, above.fact.relation, [times(none, rest)])
    return below and nodes.cases(task.symbols, b, above, below)


def _selected(task: Task, part: Application) -> Candidate:
    """x [x > 0] = x, where x is not negative."""
    claim = zero(part.argument() * (part("step") - 1))

    def justify() -> Node | None:
        facts = (signs.fact(task, part, name) for name in ("part is all", "selected"))
        whole, selected = (node for node in facts if node)
        return nodes.combine(task.symbols, claim, [times(whole), times(selected, -1)])

    return Candidate(claim, justify, SIMPLIFYING_COST)
