"""Bounds on the eigenvalues of a matrix, from its quadratic form: lₖ = qₖᵀ A qₖ."""

from otcheck.kernel.proof.symbols import NON_NEGATIVE, Application, Position, Tensor
from otcheck.kernel.proof.terms import Poly, Relation, zero
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.algebra import signs
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.products import Combiner
from otcheck.prove.indices.prover import Task
from otcheck.prove.matrices import bounds, diagonal_forms, forms, inverses, steps
from otcheck.prove.matrices.folding import by_rules, orthogonality
from otcheck.prove.tactics import extremes

FACTS_EFFORT = 12


def at_each_position(task: Task) -> Node | None:
    """A lower bound on the least eigenvalue, or an upper one on the greatest, holds of them all."""
    x, kind = task.claim
    for eigen, side, application, factor in bounds.ends(task, x):
        parts = bounds.linear_in(x, factor)
        if kind == "==" or not parts or task.symbols.sign(parts[0] * side) < NON_NEGATIVE:
            continue
        if application.definition.kind == "extreme":
            return extremes.at_each_entry(task)
        k = task.symbols.fresh_like(bounds.place(task, eigen))
        claim = Relation(parts[0] * eigen("value", k) + parts[1], kind)
        return task.prover.apply("position", application, claim, k, by=task.show)
    return None


def by_quadratic_form(task: Task) -> Node | None:
    x, kind = task.claim
    for eigen, (symbol, at, _) in bounds.single_values(task, x):
        if kind != "==" and (parts := bounds.linear_in(x, (symbol, at, 1))):
            (k,) = task.symbols.position(symbol, at)
            return _from_facts(task, eigen) or _bounded(task, eigen, k, *parts)
    return None


def _from_facts(task: Task, eigen: Application) -> Node | None:
    own: list[Node | None] = [
        x.node for x in bounds.assumed(task) if x.eigen.number == eigen.number
    ]
    facts = steps.knowing(task, own).context.facts
    return Combiner(task.prover, task.claim, facts).search(FACTS_EFFORT) if own else None


def _bounded(task: Task, eigen: Application, k: Position, slope: Poly, offset: Poly) -> Node | None:
    symbols, (A,), kind = task.symbols, eigen.arguments, task.claim.kind
    if kind == ">" and (slope, offset) == (1, 0) and inverses.inverts_plainly(task, A):
        bound = bounds.shown(task, A, ">=")
        node = bound and diagonal_forms.definite(task, bound)
        return node and steps.restated(task, node, task.claim)
    if (product := steps.fact(task, eigen, "product")) is None:
        return None
    Q, ((i, j),) = spectra.array(eigen, "basis"), symbols.over(*A.axes)
    entry = A(i, j) - spectra.composed(symbols, Q, spectra.array(eigen), Q)(i, j)
    if (product := steps.restated(task, product, zero(entry))) is None:
        return None
    both, inner = Q(i, k) * Q(j, k), task
    if kind == ">" and len(A.entries[0].terms) > 1:
        parts = (x for x in forms.parts_of(task, A) if _is_invertible(task, x))
        definite = (bounds.shown(task, x, ">") for x in parts)
        inner = steps.knowing(task, [x and x.node for x in definite])
    if (node := inner.exactly(slope * (both * A(i, j)).total(i + j) + offset)) is None:
        return None
    contraction = by_rules(task, *orthogonality(task, eigen))
    return contraction.derived(task.claim, times(node), times(product, -slope * both, i + j))


def _is_invertible(task: Task, A: Tensor) -> bool:
    """Whether that is plain, for a term of a sum. A variable has its own facts."""
    found = signs.symbol_of(task, *A.entries)
    is_variable = found and found[0].definition.kind == "variable"
    return not is_variable and inverses.inverts_plainly(task, A)
