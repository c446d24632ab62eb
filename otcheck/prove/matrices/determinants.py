"""A determinant as a product, and the tangents of its logarithm."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from otcheck.kernel.proof.symbols import Application, Tensor, delta
from otcheck.kernel.proof.terms import DELTA, Poly, Relation
from otcheck.kernel.proof.theories import spectra
from otcheck.kernel.proof.theories.determinants import det
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.instances import array_key
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import monomial, outside_sums
from otcheck.prove.matrices import bounds, inverses, steps
from otcheck.prove.matrices.networks import factors_of


class Factorised(NamedTuple):
    """The node says that a determinant is first · second."""

    first: Poly
    second: Poly
    node: Node


def factorised(task: Task, x: Application, others: Sequence[Application]) -> Factorised | None:
    symbols, (A,) = task.symbols, x.arguments
    (entry,), transpose = A.entries, spectra.transposed(symbols, A)
    if all(any(f[0] == DELTA for f in term) for term in entry.terms):
        return _equal_to(x, steps.fact(task, x, "diagonal"))
    if any(
        y.number < x.number and y.definition.kind == "det" and y() == det(symbols, transpose)
        for y in others
    ):
        return _equal_to(x, steps.fact(task, x, "transpose"))
    if (found := signs.symbol_of(task, entry)) and found[0].definition.kind == "inv":
        return _of_inverse(task, x, found[0])
    if factors := _without_numbers(task, A) or factors_of(symbols, A):
        node = task.prover.apply("det product", x, *factors, by=task.side)
        return (
            Factorised(det(symbols, factors[0]), det(symbols, factors[1]), node) if node else None
        )
    for base, u, v in inverses.updates(task, A, others):
        if array_key(base) == array_key(symbols.tensor(A.axes, delta)):
            return _equal_to(x, task.prover.apply("det update", x, u, v, by=task.side))
        if node := steps.from_lemma(task, "determinant-lemma", A=base, u=u, v=v):
            X = spectra.array(symbols.define("inv", None, base))
            form = symbols.total(A.axes, lambda i, j, X=X, u=u, v=v: v(i) * X(i, j) * u(j))
            return Factorised(det(symbols, base), 1 + form, node)
    return None


def _equal_to(x: Application, node: Node | None) -> Factorised | None:
    return Factorised(Poly.of(1), x() - node.fact.relation.poly, node) if node else None


def _without_numbers(task: Task, A: Tensor) -> tuple[Tensor, Tensor] | None:
    """c I and B, for a matrix c B that is one term."""
    if len(A.entries[0].terms) != 1:
        return None
    ((term, c),) = A.entries[0].terms.items()
    number, B = monomial(f for f in term if not f[1]) * c, monomial(f for f in term if f[1])
    scaled = task.symbols.tensor(A.axes, lambda i, j: number * delta(i, j))
    return None if number == 1 else (scaled, Tensor(A.axes, A.own, (B,)))


def _of_inverse(task: Task, x: Application, inverse: Application) -> Factorised | None:
    """det A⁻¹ det A = det I = 1."""
    symbols, (A,), (X,) = task.symbols, inverse.arguments, x.arguments
    identity, other = symbols.define("det", None, symbols.tensor(A.axes, delta)), det(symbols, A)
    product = task.prover.apply("det product", identity, X, A, by=task.side)
    one, cancels = steps.fact(task, identity, "diagonal"), signs.cancels(task, other)
    if not (product and one and cancels):
        return None
    v = symbols.inverse(other)
    node = signs.total(task, [times(one, v), times(product, -v), times(cancels, -x())])
    return Factorised(Poly.of(1), v, node)


def under_logarithm(task: Task, log: Application) -> Application | None:
    found = signs.symbol_of(task, log.argument())
    is_determinant = found and found[0].definition.kind == "det" and steps.is_general(found[0])
    return found[0] if found and is_determinant else None


def of_logarithm(task: Task, log: Application, others: Sequence[Application]) -> Node | None:
    """log det as the sum of the logarithms of its factors, if they are positive."""
    x = under_logarithm(task, log)
    if not (x and (found := factorised(task, x, others))):
        return None
    symbols, (a, b, equation), one = task.symbols, found, Poly.of(1)
    factors = [node for y in (a, b) if (node := steps.shown(task, Relation(y, ">")))]
    if len(factors) < 2:
        return None
    whole = nodes.combine(symbols, Relation(a * b, ">"), [signs.product(factors)])
    own = nodes.combine(symbols, Relation(x(), ">"), [times(whole), times(equation)])
    positive = [*factors, whole, own]
    cancelling = (signs.cancels(task, y.fact.relation.poly, y) for y in positive)
    given = [equation, *positive, *filter(None, cancelling)]
    sides = [signs.rule(task, "monotone", one, *y, given=given) for y in permutations((x(), a * b))]
    same = signs.rule(task, "equal", log() - symbols.log(a * b), given=[*filter(None, sides)])
    split = signs.rule(task, "log product", one, a, b, given=given)
    return same and split and signs.total(task, [times(same), times(split)])


def by_tangents(task: Task) -> Node | None:
    """log det is concave, so each that hurts is at most its tangent at one that helps."""
    x, kind = task.claim
    slopes: list[tuple[Tensor, Poly]] = []
    for log, _, factor in outside_sums(task.symbols, x, "log"):
        if (found := under_logarithm(task, log)) and (parts := bounds.linear_in(x, factor)):
            slopes.append((found.arguments[0], parts[0]))
    hurting = [(A, c) for A, c in slopes if not task.seems_false(Relation(-c))]
    helping = [A for A, c in slopes if (A, c) not in hurting]
    if kind == "==" or len(helping) != 1 or not hurting:
        return None
    products = []
    for A, slope in hurting:
        tangent = A.axes == helping[0].axes and steps.from_lemma(
            task, "logdet-tangent", A=A, B=helping[0]
        )
        if not (tangent and (weight := steps.shown(task, Relation(-slope)))):
            return None
        products.append(signs.product([tangent, weight]))
        x += tangent.fact.relation.poly * slope
    node = task.exactly(x)
    return node and nodes.combine(task.symbols, task.claim, [times(node), *products])
