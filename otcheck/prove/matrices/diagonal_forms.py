"""Each function of a symmetric matrix, in terms of its eigenvectors and eigenvalues alone."""

from functools import partial
from typing import NamedTuple

from otcheck.kernel.proof.goals import Hypothesis
from otcheck.kernel.proof.symbols import Application, Position, delta
from otcheck.kernel.proof.terms import Poly, Relation, zero
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.matrices import bounds, steps
from otcheck.prove.matrices.folding import by_rules, orthogonality
from otcheck.prove.matrices.steps import fact, remembered


def of_symbol(task: Task, x: Application, role: str, is_divisor: bool) -> Node | None:
    """The equation that replaces a symbol, or its reciprocal, if there is one."""
    return remembered(
        task, ("diagonal", x.number, role, is_divisor), partial(_derived, task, x, role, is_divisor)
    )


def _derived(task: Task, x: Application, role: str, is_divisor: bool) -> Node | None:
    kind = x.definition.kind
    if kind == "log" and (found := signs.symbol_of(task, x.argument())):
        is_determinant = found[0].definition.kind == "det" and steps.is_general(found[0])
        return fact(task, found[0], "logarithm") if is_determinant else None
    if not steps.is_general(x):
        return None
    if kind in steps.FUNCTIONS:
        return fact(task, x, "spectral")
    if kind == "inv":
        return _of_inverse(task, x)
    if role == "root":
        return _of_root(task, x)
    return _of_positive(task, x, is_divisor) if role == "positive" else None


def _of_root(task: Task, eigen: Application) -> Node | None:
    """The role `root` is the square root of the eigenvalue."""
    symbols, k = task.symbols, bounds.place(task, eigen)
    value, r = eigen("value", k), eigen("root", k)
    root, own = symbols.define("root", 2, value), fact(task, eigen, "root")
    own, other = own and steps.restated(task, own, zero(value - r * r)), fact(task, root, "power")
    if not (own and other):
        return None
    squares = signs.total(task, [times(own), times(other)])
    sides = [
        signs.rule(task, "powers", a, b, 2, False, given=[squares])
        for a, b in ((r, root()), (root(), r))
    ]
    return signs.rule(task, "equal", r - root(), given=list(filter(None, sides)))


def _of_positive(task: Task, eigen: Application, is_divisor: bool) -> Node | None:
    symbols, k = task.symbols, bounds.place(task, eigen)
    p, r, node = eigen("positive", k), eigen("root", k), fact(task, eigen, "positive")
    if not (node := node and steps.restated(task, node, zero(r - p))) or not is_divisor:
        return node
    if (same := _of_root(task, eigen)) is None:
        return None
    root = symbols.root(eigen("value", k), 2)
    above = nodes.combine(symbols, Relation(root, ">"), [times(node), times(same, -1)])
    if (cancels := signs.cancels(task, root, above)) is None:
        return None
    q, v = symbols.inverse(p), symbols.inverse(root)
    return signs.total(task, [times(node, q * v), times(same, -q * v), times(cancels, -q)])


class Image(NamedTuple):
    """The entry at i of A⁻¹qₖ. The node says that lₖ times it is that of qₖ."""

    i: Position
    entry: Poly
    node: Node


def _image(task: Task, inverse: Application, k: Position) -> Image | None:
    symbols, (A,), X = task.symbols, inverse.arguments, spectra.array(inverse)
    eigen, ((i, j, a),) = spectra.eigen(symbols, A), symbols.over(*A.axes, A.axes[0])
    Q, product = spectra.array(eigen, "basis"), fact(task, eigen, "product")
    if not (product and (left := fact(task, inverse, "left"))):
        return None
    entry = A(a, j) - spectra.composed(symbols, Q, spectra.array(eigen), Q)(a, j)
    product = steps.restated(task, product, zero(entry))
    left = steps.restated(task, left, zero((X(i, a) * A(a, j)).total(a) - delta(i, j)))
    if not (product and left):
        return None
    image = (X(i, j) * Q(j, k)).total(j)
    claim = zero(image * eigen("value", k) - Q(i, k))
    products = times(left, Q(j, k), j), times(product, -X(i, a) * Q(j, k), a + j)
    node = by_rules(task, *orthogonality(task, eigen)).derived(claim, *products)
    return node and Image(i, image, node)


def _unit(task: Task, eigen: Application, found: Image, k: Position) -> tuple[Poly, Node]:
    """y = qₖᵀ A⁻¹ qₖ, and that lₖ y = 1."""
    i, image, node = found
    q = eigen("basis", i, k)
    y = (q * image).total(i)
    contraction = by_rules(task, *orthogonality(task, eigen))
    return y, contraction.reduced_node(signs.total(task, [times(node, q, i)]))


def definite(task: Task, bound: bounds.Bound) -> Node | None:
    """An eigenvalue that is not negative is positive, if the matrix has an inverse."""
    symbols, eigen, k = task.symbols, bound.eigen, bound.k
    if not (found := _image(task, symbols.define("inv", None, *eigen.arguments), k)):
        return None
    (y, unit), value = _unit(task, eigen, found, k), eigen("value", k)
    above, below = (
        nodes.assume(symbols, Hypothesis(x, frozenset(value.free)))
        for x in (Relation(value, ">"), Relation(-value))
    )
    if (none := signs.rule(task, "equal", value, given=[bound.node, below])) is None:
        return None
    absurd = nodes.combine(symbols, Relation(value, ">"), [times(none, 1 - y), times(unit)])
    return nodes.cases(symbols, value, above, absurd)


def _of_inverse(task: Task, inverse: Application) -> Node | None:
    """A⁻¹ = Q diag(1 / l) Qᵀ."""
    symbols, (A,) = task.symbols, inverse.arguments
    if not steps.may_be_symmetric(task, A):
        return None
    eigen = spectra.eigen(symbols, A)
    k, ((j,),) = bounds.place(task, eigen), symbols.over(A.axes[0])
    if not (found := _image(task, inverse, k)):
        return None
    (y, unit), value = _unit(task, eigen, found, k), eigen("value", k)
    v = symbols.define("inverse", None, value)
    if (guarded := fact(task, v, "guarded")) is None:
        return None
    cancels = signs.total(task, [times(guarded, y), times(unit, 1 - value * v())])
    q = eigen("basis", j, k)
    products = [times(found.node, v() * q, k), times(cancels, -found.entry * q, k)]
    return by_rules(task, *orthogonality(task, eigen)).reduced_node(signs.total(task, products))
