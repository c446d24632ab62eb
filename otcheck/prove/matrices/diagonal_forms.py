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
from otcheck.prove.matrices.decompositions import bases_of, entry_of
from otcheck.prove.matrices.folding import by_rules, orthogonality
from otcheck.prove.matrices.steps import fact, remembered


def of_symbol(task: Task, x: Application, role: str, is_divisor: bool) -> Node | None:
    """The equation that replaces a symbol, or its reciprocal, if there is one."""
    return remembered(
        task,
        ("diagonal", x.number, x.at, role, is_divisor),
        partial(_derived, task, x, role, is_divisor),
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
    """For A = U diag(l) Vᵀ, the entry at i of A⁻¹uₖ. The node says that lₖ times it is that of vₖ.

    So y = vₖᵀ A⁻¹ uₖ has lₖ y = 1, which `unit` says.
    """

    entry: Poly
    node: Node
    y: Poly
    unit: Node


def _image(task: Task, decomposition: Application, k: Position) -> Image | None:
    symbols, (A,), (U, V) = task.symbols, decomposition.arguments, bases_of(decomposition)
    inverse, ((i, j, a),) = symbols.define("inv", None, A), symbols.over(*A.axes, A.axes[0])
    X, product = spectra.array(inverse), entry_of(task, decomposition, a, j)
    left = product and fact(task, inverse, "left")
    left = left and steps.restated(task, left, zero((X(i, a) * A(a, j)).total(a) - delta(i, j)))
    if not (product and left):
        return None
    image = (X(i, j) * U(j, k)).total(j)
    contraction = by_rules(task, *orthogonality(task, decomposition))
    claim = zero(image * decomposition("value", k) - V(i, k))
    products = times(left, V(j, k), j), times(product, -X(i, a) * V(j, k), a + j)
    if (node := contraction.derived(claim, *products)) is None:
        return None
    unit = contraction.reduced_node(signs.total(task, [times(node, V(i, k), i)]))
    return Image(image, node, (V(i, k) * image).total(i), unit)


def positive_value(task: Task, decomposition: Application, k: Position, sign: Node) -> Node | None:
    """A value that is not negative is positive, if the matrix has an inverse."""
    symbols, value = task.symbols, decomposition("value", k)
    if (image := _image(task, decomposition, k)) is None:
        return None
    above, below = (
        nodes.assume(symbols, Hypothesis(x, frozenset(value.free)))
        for x in (Relation(value, ">"), Relation(-value))
    )
    if (none := signs.rule(task, "equal", value, given=[sign, below])) is None:
        return None
    products = [times(none, 1 - image.y), times(image.unit)]
    return nodes.cases(
        symbols, value, above, nodes.combine(symbols, Relation(value, ">"), products)
    )


def _of_inverse(task: Task, inverse: Application) -> Node | None:
    """A⁻¹ = Q diag(1 / l) Qᵀ."""
    symbols, (A,) = task.symbols, inverse.arguments
    if not steps.may_be_symmetric(task, A):
        return None
    eigen = spectra.eigen(symbols, A)
    k, ((j,),) = bounds.place(task, eigen), symbols.over(A.axes[0])
    if not (found := _image(task, eigen, k)):
        return None
    value = eigen("value", k)
    v = symbols.define("inverse", None, value)
    if (guarded := fact(task, v, "guarded")) is None:
        return None
    cancels = signs.total(task, [times(guarded, found.y), times(found.unit, 1 - value * v())])
    q = eigen("basis", j, k)
    products = [times(found.node, v() * q, k), times(cancels, -found.entry * q, k)]
    return by_rules(task, *orthogonality(task, eigen)).reduced_node(signs.total(task, products))
