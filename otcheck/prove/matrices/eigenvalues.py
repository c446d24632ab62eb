"""Bounds on the eigenvalues of a matrix, from its quadratic form: lₖ = qₖᵀ A qₖ."""

from dataclasses import replace

from otcheck.kernel.proof.naming import sorts_of
from otcheck.kernel.proof.symbols import NON_NEGATIVE, Application, Position, Tensor
from otcheck.kernel.proof.terms import DELTA, Poly, Relation
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.products import Combiner
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications
from otcheck.prove.matrices import bounds, decompositions, diagonal_forms, forms, inverses, steps
from otcheck.prove.matrices.folding import by_rules, folding, orthogonality

FACTS_EFFORT = 12


def at_each_position(task: Task) -> Node | None:
    """A lower bound on the least eigenvalue, or an upper one on the greatest, holds of them all."""
    x, kind = task.claim
    for eigen, side, application, factor in bounds.ends(task, x):
        parts = bounds.linear_in(x, factor)
        if kind == "==" or not parts or task.symbols.sign(parts[0] * side) < NON_NEGATIVE:
            continue
        if application.definition.kind == "extreme":
            continue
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


def of_regular_matrix(task: Task) -> Node | None:
    """A singular value is positive, if its matrix has an inverse."""
    x, kind = task.claim
    for svd, role, (symbol, at, _) in applications(task.symbols, x, "svd"):
        value = Poly.factor(symbol, at)
        if kind not in (">", "!=") or role != "value" or x.terms.keys() != value.terms.keys():
            continue
        k = bounds.place(task, svd)
        sign = nodes.combine(task.symbols, Relation(svd("value", k)), [])
        if node := diagonal_forms.positive_value(task, svd, k, sign):
            return steps.restated(task, node, Relation(x, ">"))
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
        node = bound and diagonal_forms.positive_value(task, eigen, bound.k, bound.node)
        return node and steps.restated(task, node, task.claim)
    Q, ((i, j),) = spectra.array(eigen, "basis"), symbols.over(*A.axes)
    if (product := decompositions.entry_of(task, eigen, i, j)) is None:
        return None
    both, inner = Q(i, k) * Q(j, k), task
    if kind == ">" and len(A.entries[0].terms) > 1:
        parts = (x for x in forms.parts_of(task, A) if _is_invertible(task, x))
        definite = (bounds.shown(task, x, ">") for x in parts)
        inner = steps.knowing(task, [x and x.node for x in definite])
    if kind == ">" and not offset.terms and not _has_margin(inner, A):
        return None
    # The floats have judged the goal already, and would take rounding in qᵀAq for a sign.
    claim = Relation(slope * (both * A(i, j)).total(i + j) + offset, kind)
    goal = replace(inner, claim=claim)
    node = _by_one_form(goal, Q(i, k), i) or task.prover.strategy(goal)
    if not (node and (node := steps.restated(task, node, claim))):
        return None
    contraction = by_rules(task, *orthogonality(task, eigen))
    return contraction.derived(task.claim, times(node), times(product, -slope * both, i + j))


def _by_one_form(task: Task, q: Poly, i: Position) -> Node | None:
    """The goal is what one semidefinite matrix says at the eigenvector."""
    x, kind = task.claim
    rewriter = folding(task, x)
    known = forms.at_hand(task, x) if kind == ">=" else []
    for form in (y for y in known if y.axis == sorts_of(i)):
        if task.symbols.is_non_negative(rewriter.reduced(x - form.inner(task, q, q, i))):
            return rewriter.derived(task.claim, times(form.square(task, q, i)))
    return None


def _is_invertible(task: Task, A: Tensor) -> bool:
    """Whether that is plain, for a term of a sum. A variable has its own facts."""
    found = signs.symbol_of(task, *A.entries)
    is_variable = found and found[0].definition.kind == "variable"
    return not is_variable and inverses.inverts_plainly(task, A)


def _has_margin(task: Task, A: Tensor) -> bool:
    """Whether a definite matrix or a multiple of the identity is at hand, for a strict goal."""
    found = forms.at_hand(task, *A.entries)
    entries = (x.entries[0] for x in (A, *(form.matrix for form in found)))
    return any(form.is_definite for form in found) or any(steps.has(x, DELTA) for x in entries)
