"""One function applied to both sides of a relation: exp, log or a power."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.proof.symbols import POSITIVE
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.prove.algebra import order, signs
from otcheck.prove.algebra.factoring import divided
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, outside_sums

MAX_FACTORS, MAX_TERMS = 8, 40
"""Limits on the products that the exponential of a sum of logarithms gives."""


def of(x: Poly) -> tuple[Poly, Poly]:
    """The small and the large side: x is the second less the first."""
    large = Poly((term, c) for term, c in x.terms.items() if c > 0)
    return large - x, large


class Exponentiated(NamedTuple):
    """A polynomial that is weight · (log large − log small), for a positive weight."""

    weight: Poly
    small: Poly
    large: Poly
    equation: Node
    """The polynomial over its weight, less log large − log small, is 0."""


def exponentiated(task: Task, x: Poly) -> Exponentiated | None:
    """None unless x has logarithms, of positive numbers and only outside its sums."""
    symbols = task.symbols
    logs = outside_sums(symbols, x, "log")
    if not logs or len(logs) < len(list(applications(symbols, x, "log"))):
        return None
    _, _, factor = max(logs, key=lambda log: _bulk(log[0].argument()))
    weights = (divided(term, ((*factor[:2], 1),)) for term in x.terms)
    weight = next((y for y in weights if y and symbols.sign(y) == POSITIVE), None)
    if weight is None:
        return None
    x *= symbols.inverse(weight)
    plain = [(log, c) for log, _, _ in logs if (c := x.terms.get(next(iter(log().terms))))]
    unit = fmpq(0)
    for _, c in plain:
        unit = unit.gcd(c)
    if not plain or sum(abs(c) for _, c in plain) > MAX_FACTORS * unit:
        return None
    rest = (x - sum((log() * c for log, c in plain), Poly())) * (1 / unit)
    products, steps = [], []
    for side, exponent in zip((-1, 1), of(rest), strict=True):
        factors = [log.argument() for log, c in plain for _ in range(int((c * side / unit).p))]
        factors += [symbols.exp(exponent)] if exponent.terms else []
        if math.prod(len(y.terms) for y in factors) > MAX_TERMS:
            return None
        if not (split := order.log_of_product(task, factors)):
            return None
        products.append(math.prod(factors, start=Poly.of(1)))
        steps.append(times(split, -side))
    return Exponentiated(weight * unit, products[0], products[1], signs.total(task, steps))


def _bulk(x: Poly) -> int:
    return sum(1 + len(term) for term in x.terms)


def unwrapped(task: Task, node: Node) -> Iterator[Node]:
    """What a fact says without the logarithms, exponentials or roots around its sides."""
    if node.fact.relation.kind == "!=":
        return
    for step in (_exponentials, _logarithms, _powers):
        try:
            if found := step(task, node):
                yield found
        except RejectedError:
            continue


def _exponentials(task: Task, node: Node) -> Node | None:
    symbols, (x, kind) = task.symbols, node.fact.relation
    if (found := exponentiated(task, x)) is None:
        return None
    weight, small, large, equation = found
    gap = Relation(symbols.log(large) - symbols.log(small), kind)
    logs = nodes.combine(symbols, gap, [times(node, symbols.inverse(weight)), times(equation, -1)])
    return order.values_from_logs(task, small, large, logs)


def _logarithms(task: Task, node: Node) -> Node | None:
    x = node.fact.relation.poly
    small, large = of(x)
    if len(x.terms) != 2 or not outside_sums(task.symbols, x, "exp"):
        return None
    if not (small.terms and large.terms and (below := signs.positive(task, small))):
        return None
    above = nodes.combine(task.symbols, Relation(large, ">"), [times(node), times(below)])
    return order.logs_from_values(signs.knowing(task, above), small, large, node)


def _powers(task: Task, node: Node) -> Node | None:
    """large^k − small^k is (large − small) times a sum of products of the two."""
    symbols, (x, kind) = task.symbols, node.fact.relation
    if not (roots := outside_sums(symbols, x, "root")) or len(x.terms) > 3:
        return None
    (small, large), k = of(x), max(root.definition.data for root, _, _ in roots)
    if kind == "==":
        cofactor = sum((small**n * large ** (k - 1 - n) for n in range(k)), Poly())
        return signs.total(task, [times(node, cofactor)])
    if not small.terms or not (below := signs.non_negative(task, small)):
        return None
    # With x = large − small, the binomial theorem gives (small + x)^k − small^k.
    steps = [
        signs.product([node] * n + [below] * (k - n), math.comb(k, n)) for n in range(1, k + 1)
    ]
    return nodes.combine(symbols, Relation(large**k - small**k, kind), steps)
