"""What the context says of each eigenvalue of a matrix."""

from collections.abc import Iterator
from typing import NamedTuple

from otcheck.kernel.proof.symbols import POSITIVE, Application, Position, Tensor
from otcheck.kernel.proof.terms import Factor, Poly, Relation
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, quotient
from otcheck.prove.matrices import steps

_ENDS = {("entry", "at 0"): 1, ("entry", "at -1"): -1, ("extreme", -1): 1, ("extreme", 1): -1}
"""By kind and data: 1 for what is the least of an ascending vector, and −1 for the greatest."""


class Bound(NamedTuple):
    """The node says that slope · (the k-th eigenvalue) + offset is positive, or not negative."""

    eigen: Application
    k: Position
    slope: Poly
    offset: Poly
    node: Node


class End(NamedTuple):
    """The least eigenvalue, on side 1, or the greatest, on side −1."""

    eigen: Application
    side: int
    application: Application
    factor: Factor


def linear_in(x: Poly, factor: Factor) -> tuple[Poly, Poly] | None:
    """The slope and the offset of x in a factor, if they have neither it nor its last index."""
    symbol, at, _ = factor
    quotients = ((quotient(term, symbol, at, 1), c) for term, c in x.terms.items())
    slope = Poly((term, c) for term, c in quotients if term is not None)
    offset = x - slope * Poly.factor(symbol, at)
    others = [f for part in (slope, offset) for term in part.terms for f in term]
    is_linear = all(f[0] != symbol and not {*at[-1:]} & {*f[1]} for f in others)
    return (slope, offset) if slope.terms and is_linear else None


def single_values(task: Task, x: Poly) -> Iterator[tuple[Application, Factor]]:
    """The eigenvalues that stand outside any sum."""
    for eigen, role, factor in applications(task.symbols, x, "eigen"):
        if role == "value" and steps.is_general(eigen) and min(factor[1]) >= 0:
            yield eigen, factor


def ends(task: Task, x: Poly) -> Iterator[End]:
    for application, role, factor in applications(task.symbols, x, "entry", "extreme"):
        definition = application.definition
        side = _ENDS.get((definition.kind, definition.data))
        if side and role == "value" and min(factor[1], default=0) >= 0:
            found = signs.symbol_of(task, application.arguments[0].entries[0])
            is_eigenvalue = found and (found[0].definition.kind, found[1]) == ("eigen", "value")
            if found and is_eigenvalue and steps.is_general(found[0]):
                yield End(found[0], side, application, factor)


def at_end(task: Task, end: End) -> Bound | None:
    """That each eigenvalue lies on the inner side of this one."""
    eigen, side, application, (symbol, at, _) = end
    if application.definition.kind == "extreme":
        node = steps.fact(task, application, "bound")
    else:
        node = steps.fact(task, eigen, "least" if side > 0 else "greatest")
    k, offset = place(task, eigen), Poly.factor(symbol, at) * -side
    node = node and steps.restated(task, node, Relation(eigen("value", k) * side + offset))
    return Bound(eigen, k, Poly.of(side), offset, node) if node else None


def place(task: Task, eigen: Application) -> Position:
    """One position of an eigenvalue for all goals, which none of them fixes."""
    ((k,),) = task.symbols.over(eigen.definition.arguments[0].axes[0])
    return task.prover.cache.setdefault(("eigenvalue", eigen.number), k)


def assumed(task: Task) -> list[Bound]:
    """The facts that are linear in each eigenvalue, or in the least or the greatest."""
    if "eigenvalue bounds" not in task.context.cache:
        facts = (x.node for x in task.context.facts if x.node and x.relation.kind != "!=")
        task.context.cache["eigenvalue bounds"] = [y for x in facts for y in _read(task, x)]
    return task.context.cache["eigenvalue bounds"]


def _read(task: Task, node: Node) -> Iterator[Bound]:
    x, kind = node.fact.relation
    if kind != "==":
        for eigen, (symbol, at, _) in single_values(task, x):
            k = task.symbols.position(symbol, at)[0]
            if node.fact.fixed.isdisjoint(k) and (parts := linear_in(x, (symbol, at, 1))):
                yield Bound(eigen, k, *parts, node)
    for end in ends(task, x):
        if (bound := at_end(task, end)) is None:
            continue
        parts = linear_in(x, end.factor)
        if not parts or kind == "==":
            yield bound
        elif task.symbols.sign(scale := parts[0] * end.side) == POSITIVE:
            claim = Relation(x + bound.node.fact.relation.poly * scale, kind)
            both = nodes.combine(task.symbols, claim, [times(node), times(bound.node, scale)])
            yield Bound(end.eigen, bound.k, *parts, both)
        else:
            yield bound


def shown(task: Task, A: Tensor, kind: str, side: int = 1, offset: Poly | int = 0) -> Bound | None:
    """That side · eigenvalue + offset has this relation to 0, as a side condition."""
    eigen = spectra.eigen(task.symbols, A)
    k = place(task, eigen)
    node = steps.shown(task, Relation(eigen("value", k) * side + offset, kind))
    return Bound(eigen, k, Poly.of(side), Poly.of(offset), node) if node else None
