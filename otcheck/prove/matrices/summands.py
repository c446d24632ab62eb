"""An unfolded goal as a sum over eigenvalues, and the goal about numbers that this leaves.

Each term is a *weight*, which is a function of one eigenvalue from each basis, times a *skeleton*
such as (qₖ · x)². A term that lacks the sum, such as |x|², gets it from the orthogonality of Q.
"""

from collections.abc import Iterator, Sequence

from otcheck.kernel.proof.naming import sorts_of
from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import Application, Position, size
from otcheck.kernel.proof.terms import DELTA, Poly, Relation, Term, renamed
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import monomial
from otcheck.prove.matrices import bounds, steps
from otcheck.prove.matrices.folding import with_bases
from otcheck.prove.matrices.networks import indices_of
from otcheck.prove.matrices.rewriting import value
from otcheck.prove.matrices.unfolding import Unfolding
from otcheck.prove.scalars.abstraction import has_sum

MAX_COLUMNS = 2

Cut = dict[int, Position]
"""The position along each spectrum, by the number of its decomposition."""


def in_eigenbases(task: Task, unfolding: Unfolding, x: Poly) -> Node | None:
    """Shows of x, which is unfolded, what the task's claim says of its own polynomial."""
    if task.symbols.is_evident(Relation(x, task.claim.kind)):
        return nodes.combine(task.symbols, Relation(x, task.claim.kind), [])
    bases = [y for y in unfolding.bases.values() if y.definition.kind == "eigen"]
    assumed = [y.node for y in task.context.facts if y.node and not y.loose]
    unfolded = map(unfolding.rewriter.reduced_node, assumed)
    plain = [y for y in unfolded if not with_bases(task, [y.fact.relation.poly])]
    limits = [z for y in bases for z in _of_eigenvalues(task, y)]
    inner = steps.knowing(task, [*limits])
    for products in (*_masses(x, plain), []):
        rest = x - sum(map(value, products), Poly())
        if not rest.terms:
            return unfolding.rewriter.derived(Relation(x, task.claim.kind), *products)
        if (found := _summand(unfolding, rest)) and (node := _shown(inner, found[1])):
            summed = [i for k in found[0].values() for i in k]
            claim = Relation(x, task.claim.kind)
            return unfolding.rewriter.derived(claim, times(node, 1, summed), *products)
    return None if with_bases(task, [x]) else steps.anew(task, steps.knowing(inner, [*plain]), x)


def _masses(x: Poly, facts: Sequence[Node]) -> Iterator[list[Product]]:
    """The multiple of an equation such as Σ l = 1 that brings the numbers of x under its sum."""
    numbers = Poly(pair for pair in x.terms.items() if not indices_of(pair[0]))
    for node in facts if numbers.terms else ():
        y, kind = node.fact.relation
        if kind == "==" and len(y.terms) == 2 and () in y.terms and has_sum(y):
            yield [times(node, numbers * (1 / y.terms[()]))]


def _of_eigenvalues(task: Task, eigen: Application) -> Iterator[Node]:
    """The eigenvalues' sign, and the bounds that the semidefinite matrices at hand give them."""
    (A,), symbols = eigen.arguments, task.symbols
    yield from (x.node for x in bounds.assumed(task) if x.eigen.number == eigen.number)
    if bound := bounds.shown(task, A, ">") or bounds.shown(task, A, ">="):
        yield bound.node
    ((i, j),) = symbols.over(*A.axes)
    shift, core = _split(A(i, j))
    options = [(1, -shift), (-1, shift)] if shift.terms else []
    for bound in bounds.assumed(task):
        (B,) = bound.eigen.arguments
        if B.axes == A.axes and bound.eigen.number != eigen.number:
            other, rest = _split(B(i, j) * bound.slope)
            sides = (side for side in (1, -1) if rest == core * side)
            options += [(side, other + bound.offset - shift * side) for side in sides]
    for side, offset in options:
        if bound := bounds.shown(task, A, ">=", side, offset):
            yield bound.node


def _split(entry: Poly) -> tuple[Poly, Poly]:
    """The number c and the entry of B, for a matrix B + cI."""
    shift, core = Poly(), Poly()
    for term, c in entry.terms.items():
        indexed = [f for f in term if f[1]]
        if indexed and all(f[0] == DELTA for f in indexed):
            shift += monomial(f for f in term if not f[1]) * c
        else:
            core += Poly([(term, c)])
    return shift, core


def _summand(unfolding: Unfolding, x: Poly) -> tuple[Cut, dict[Poly, Poly]] | None:
    """The positions to sum over, and the weight of each skeleton."""
    columns = {term: list(unfolding.columns(term).values()) for term in x.terms}
    richest = max(columns.values(), key=len)
    cut = {number: unfolding.symbols.fresh_like(k) for k, number in richest}
    if not 0 < len(richest) == len(cut) <= MAX_COLUMNS:
        return None
    weights: dict[Poly, Poly] = {}
    for term in sorted(x.terms, key=lambda term: -len(columns[term])):
        own = {number: k for k, number in columns[term]}
        if len(own) < len(columns[term]) or not own.keys() <= cut.keys():
            return None
        names = {i: j for number, k in own.items() for i, j in zip(k, cut[number], strict=True)}
        weight, skeleton = _parted(unfolding, renamed(term, names), {*names.values()})
        if len(own) < len(cut):
            if (found := _widened(unfolding, term, weight, cut, list(weights))) is None:
                return None
            weight, skeleton = found
        weights[skeleton] = weights.get(skeleton, Poly()) + weight * x.terms[term]
    return cut, weights


def _parted(unfolding: Unfolding, term: Term, own: set[int]) -> tuple[Poly, Poly]:
    weight = [f for f in term if {*f[1]} <= own]
    skeleton = monomial(f for f in term if f not in weight)
    return monomial(weight), unfolding.rewriter.symmetries.standard(*skeleton.terms)[0]


def _widened(
    unfolding: Unfolding, term: Term, weight: Poly, cut: Cut, skeletons: list[Poly]
) -> tuple[Poly, Poly] | None:
    """A skeleton whose sum with this weight is the term, perhaps once divided by the order."""
    summed = [i for k in cut.values() for i in k]
    order = size(sorts_of(next(iter(cut.values()))))
    for skeleton in skeletons:
        total = unfolding.rewriter.reduced((weight * skeleton).total(summed))
        for scale in (Poly.of(1), order):
            if total == Poly([(term, 1)]) * scale:
                return weight * unfolding.symbols.inverse(scale), skeleton
    return None


def _shown(task: Task, weights: dict[Poly, Poly]) -> Node | None:
    """The skeletons that share a weight are taken together. Failing that, the summand is a goal."""
    groups: dict[Poly, Poly] = {}
    for skeleton, weight in weights.items():
        if weight.terms:
            scale = weight.terms[min(weight.terms)]
            groups[weight * (1 / scale)] = (
                groups.get(weight * (1 / scale), Poly()) + skeleton * scale
            )
    whole = sum((weight * skeleton for weight, skeleton in groups.items()), Poly())
    claim = Relation(whole, task.claim.kind)
    if task.seems_false(claim):
        return None
    products = []
    for weight, skeleton in groups.items():
        if claim.kind == ">" or (product := _product(task, weight, skeleton)) is None:
            break
        products.append(product)
    else:
        return nodes.combine(task.symbols, claim, products)
    return None if claim.kind == "==" else task.exactly(whole)


def _product(task: Task, weight: Poly, skeleton: Poly) -> Product | None:
    if task.claim.kind == "==":
        node = task.exactly(weight)
        return times(node, skeleton) if node else None
    for side in (1, -1):
        if not any(task.seems_false(Relation(x * side)) for x in (weight, skeleton)):
            square = task.exactly(skeleton * side)
            if square and (node := task.exactly(weight * side)):
                return signs.product([node, square])
    return None
