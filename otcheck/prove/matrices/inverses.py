"""That a matrix has an inverse, and what that is in terms of other inverses."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from otcheck.kernel.proof.rules import entails
from otcheck.kernel.proof.symbols import Application, Symbols, Tensor, delta
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.theories import spectra
from otcheck.kernel.proof.theories.determinants import det
from otcheck.kernel.proof.theories.extremes import maximum
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications
from otcheck.prove.matrices import steps
from otcheck.prove.matrices.folding import any_entry, by_rules, folding
from otcheck.prove.matrices.networks import Indices, factors_of, separated
from otcheck.prove.matrices.rewriting import Rewriter


class Update(NamedTuple):
    """A matrix is base + u vᵀ."""

    base: Tensor
    u: Tensor
    v: Tensor


def is_regular(task: Task) -> Node | None:
    """The sign of det A: by an inverse, by the eigenvalues, or as A is I − K."""
    x, kind = task.claim
    found = signs.symbol_of(task, x)
    if kind == "==" or not found or found[0].definition.kind != "det":
        return None
    (A,) = found[0].arguments
    if not steps.is_general(found[0]):
        return None
    if kind == "!=" and (node := _by_guess(task, A)):
        return node
    if steps.may_be_symmetric(task, A) and (node := steps.fact(task, found[0], "positive")):
        return node
    if kind == ">=" and (equation := steps.fact(task, found[0], "eigenvalues")):
        product = signs.symbol_of(task, x - equation.fact.relation.poly)
        sign = steps.fact(task, product[0], "sign") if product else None
        return sign and nodes.combine(task.symbols, task.claim, [times(sign), times(equation)])
    K = _complement(task, A) if kind == "!=" else None
    return steps.from_lemma(task, "resolvent-exists", K=K, c=_largest_mass(task, K)) if K else None


def inverts_plainly(task: Task, A: Tensor) -> bool:
    """Whether det A ≠ 0 is known, or follows from the factors of A, whatever its spectrum is."""
    if _is_assumed_regular(task, A):
        return True
    if node := _by_guess(task, A):
        task.prover.remember(Relation(det(task.symbols, A), "!="), node)
    return node is not None


def _is_assumed_regular(task: Task, A: Tensor) -> bool:
    claim = Relation(det(task.symbols, A), "!=")
    return any(x.node and entails(x.node.fact, claim) for x in task.context.facts)


def inverts(task: Task, A: Tensor, B: Tensor, rewriter: Rewriter) -> Node | None:
    """A⁻¹ = B, if the rules make BA the identity."""
    symbols = task.symbols
    (claim,) = spectra.equal(symbols, spectra.times(symbols, B, A), delta)
    if (node := rewriter.derived(claim)) is None:
        return None
    return task.prover.apply("inverts", symbols.define("inv", None, A), B, 0, by=lambda _: node)


def _by_guess(task: Task, A: Tensor) -> Node | None:
    found = (with_inverse(task, A, *guess) for guess in _guesses(task, A))
    return next(filter(None, found), None)


def with_inverse(task: Task, A: Tensor, B: Tensor, rewriter: Rewriter) -> Node | None:
    """det A ≠ 0, if the rules make BA the identity."""
    symbols, inverse = task.symbols, task.symbols.define("inv", None, A)
    if (same := inverts(task, A, B, rewriter)) is None:
        return None
    (left,) = spectra.equal(symbols, spectra.times(symbols, spectra.array(inverse), A), delta)
    rules = [rewriter.replacing(same, steps.symbol(any_entry(inverse))), *rewriter.rules]
    node = rewriter.with_rules(rules).derived(left)
    return task.prover.apply("definition", inverse, "regular", 0, by=lambda _: node)


def _guesses(task: Task, A: Tensor) -> Iterator[tuple[Tensor, Rewriter]]:
    """Matrices that may be the inverse, each with the rules that would show it."""
    symbols, (entry,) = task.symbols, A.entries
    yield from _from_transpose(task, A)
    if len(entry.terms) != 1:
        yield from _from_update(task, A)
        return
    yield spectra.transposed(symbols, A), folding(task, entry)
    if found := signs.symbol_of(task, entry):
        kind, inner = found[0].definition.kind, found[0].arguments
        if kind == "inv":
            yield inner[0], folding(task, entry)
            yield spectra.transposed(symbols, inner[0]), folding(task, entry)
        if kind == "sqrtm" and task.side(Relation(det(symbols, inner[0]), "!=")):
            inverse = symbols.define("inv", None, inner[0])
            B = spectra.times(symbols, spectra.array(inverse), A)
            yield B, _with_left(task, folding(task, entry), inverse)
    elif factors := factors_of(symbols, A):
        first, second = (symbols.define("inv", None, x) for x in factors)
        B = spectra.times(symbols, spectra.array(second), spectra.array(first))
        yield B, _with_left(task, by_rules(task), first, second)


def _from_transpose(task: Task, A: Tensor) -> Iterator[tuple[Tensor, Rewriter]]:
    """Where it is the transpose that is assumed to have an inverse, or that has a resolvent."""
    symbols, transpose = task.symbols, spectra.transposed(task.symbols, A)
    if _is_assumed_regular(task, A) or _complement(task, A):
        return
    if _is_assumed_regular(task, transpose) or _complement(task, transpose):
        inverse = symbols.define("inv", None, transpose)
        if right := steps.fact(task, inverse, "right"):
            B = spectra.transposed(symbols, spectra.array(inverse))
            yield B, by_rules(task, (right, any_entry(inverse)))


def by_transposition(task: Task, inverse: Application) -> Node | None:
    """The inverse of a transpose is the transpose of the inverse."""
    (A,) = inverse.arguments
    return next((inverts(task, A, *x) for x in _from_transpose(task, A)), None)


def _with_left(task: Task, rewriter: Rewriter, *inverses: Application) -> Rewriter:
    """With XA = I for each of these inverses X, as far as they exist."""
    rules = []
    for x in inverses:
        if (left := steps.fact(task, x, "left")) is None:
            break
        rules.append(rewriter.replacing(rewriter.reduced_node(left), steps.symbol(any_entry(x))))
    return rewriter.with_rules([*rewriter.rules, *rules])


# The resolvent (I − K)⁻¹, where K is not negative and its rows sum to less than 1.


def _complement(task: Task, A: Tensor) -> Tensor | None:
    """K = I − A, if that seems to have a resolvent."""
    symbols = task.symbols
    K = symbols.tensor(A.axes, lambda i, j: delta(i, j) - A(i, j))
    if not K.entries[0].terms or not symbols.is_non_negative(*K.entries):
        return None
    ((i, j),) = symbols.over(*A.axes)
    return None if task.seems_false(Relation(1 - K(i, j).total(j), ">")) else K


def of_resolvent(task: Task, inverse: Application) -> Iterator[Node | None]:
    """Its entries are not negative. If each row of K sums to c, its own sum to 1 / (1 − c)."""
    if K := _complement(task, inverse.arguments[0]):
        c = _largest_mass(task, K)
        yield steps.from_lemma(task, "resolvent-positive", K=K, c=c)
        if not any(applications(task.symbols, c, "extreme")):
            yield steps.from_lemma(task, "resolvent-mass", K=K, c=c)


def _largest_mass(task: Task, K: Tensor) -> Poly:
    """The largest sum of a row."""
    symbols, rewriter = task.symbols, folding(task, *K.entries)
    sums = symbols.tensor(K.axes[:1], lambda i: symbols.total(K.axes[1:], partial(K, i)))
    return maximum(symbols, symbols.map(rewriter.reduced, sums))


# Updates of rank one.


def updates(task: Task, A: Tensor, others: Sequence[Application]) -> Iterator[Update]:
    """From the identity, or from a shorter matrix whose inverse or determinant is at hand."""
    symbols, ((i, j),) = task.symbols, task.symbols.over(*A.axes)
    bases = [x.arguments[0] for x in others if x.definition.kind in ("inv", "det") and not x.at]
    for base in (*bases, symbols.tensor(A.axes, delta)):
        if base.axes != A.axes or len(base.entries[0].terms) > len(A.entries[0].terms):
            continue
        gap = A(i, j) - base(i, j)
        is_shorter = len(base.entries[0].terms) < len(A.entries[0].terms)
        is_added = all(c > 0 for c in gap.terms.values())
        if (is_shorter or is_added) and (found := _of_rank_one(symbols, gap, i, j)):
            yield Update(base, Tensor(A.axes[:1], i, found[:1]), Tensor(A.axes[:1], j, found[1:]))


def _of_rank_one(symbols: Symbols, x: Poly, i: Indices, j: Indices) -> tuple[Poly, Poly] | None:
    """u(i) and v(j) whose product is x. They are read off one column and one row of its terms."""
    cells = []
    for term, c in x.terms.items():
        if (found := separated(symbols, term, i, j)) is None:
            return None
        cells.append((*found, c))
    if not cells:
        return None
    row, column, pivot = cells[0]
    u = sum((left * c for left, right, c in cells if right == column), Poly())
    v = sum((right * (c / pivot) for left, right, c in cells if left == row), Poly())
    return (u, v) if u * v == x else None


def _from_update(task: Task, A: Tensor) -> Iterator[tuple[Tensor, Rewriter]]:
    """Sherman and Morrison's formula, from a matrix whose determinant a fact speaks of."""
    symbols, ((i, j, a, b),) = task.symbols, task.symbols.over(*A.axes * 2)
    others = steps.matrix_symbols(task, *(x.relation.poly for x in task.context.facts))
    for base, u, v in updates(task, A, others):
        if _is_assumed_regular(task, base):
            X = spectra.array(symbols.define("inv", None, base))
            share = symbols.inverse(1 + (v(a) * X(a, b) * u(b)).total(a + b))
            entry = X(i, j) - (X(i, a) * u(a) * v(b) * X(b, j)).total(a + b) * share
            yield Tensor(A.axes, i + j, (entry,)), folding(task, entry)


def by_sherman_morrison(
    task: Task, inverse: Application, others: Sequence[Application]
) -> Node | None:
    for base, u, v in updates(task, inverse.arguments[0], others):
        return steps.from_lemma(task, "sherman-morrison", A=base, u=u, v=v)
    return None
