"""The Bures distance: the least distance between factors of two semidefinite matrices."""

from typing import NamedTuple

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.proof.symbols import Tensor
from otcheck.kernel.proof.theories.spectra import array, composed
from otcheck.prove.hinting import have, use
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.script import ProofScript
from otcheck.prove.library.decompositions import Algebra
from otcheck.prove.library.entries import Hints, lemma
from otcheck.prove.library.singular_values import (
    ORDER,
    SEMIDEFINITE,
    _nuclear_by_rows,
    _with_left_inverse,
    nuclear,
    nuclear_of_transpose,
    trace_below_nuclear,
)
from otcheck.search.domains import PositiveDefinite

PAIR = {"d": ORDER, "A": SEMIDEFINITE, "B": SEMIDEFINITE}


def fidelity(A: Expr, B: Expr) -> Expr:
    return nuclear(fn.sqrtm(A) @ fn.sqrtm(B))


class Factor(NamedTuple):
    F: Tensor
    gram: Node
    """That FFᵀ is the matrix."""


def root_of(algebra: Algebra, A: Tensor) -> tuple[Factor, Node]:
    """√A as a factor of A, and that it is symmetric."""
    spectral = algebra.spectral(A)
    S, St = spectral.S, algebra.transpose(spectral.S)
    facts = spectral.root, spectral.product, *spectral.orthogonal
    gram = algebra.equal(algebra.product(S, St), A, *facts)
    return Factor(S, gram), algebra.equal(S, St, spectral.root)


def aligned(algebra: Algebra, A: Tensor, B: Tensor) -> tuple[Factor, Factor, Node]:
    """The factor F of A that is nearest to √B, that root, and that <F, √B> is the fidelity."""
    ((S, gram), symmetry), (root, _) = root_of(algebra, A), root_of(algebra, B)
    M = algebra.product(S, root.F)
    W, orthogonal, attained = algebra.rotation(M)
    F, total = algebra.product(S, W), algebra.script.symbols.sum(algebra.singular(M).s)
    own = algebra.equal(algebra.product(F, algebra.transpose(F)), A, gram, *orthogonal)
    return Factor(F, own), root, algebra.zero(algebra.inner(F, root.F) - total, attained, symmetry)


def gap_between(algebra: Algebra, A: Tensor, B: Tensor) -> tuple[Factor, Factor, Node]:
    """The same factors, and that the square of their distance is that of Bures."""
    first, second, attained = aligned(algebra, A, B)
    roots = (algebra.spectral(X).S for X in (A, B))
    s, gap = algebra.singular(algebra.product(*roots)).s, algebra.sum(first.F, second.F, -1)
    square = algebra.script.symbols.total(s.axes, lambda k: A(k, k) + B(k, k) - 2 * s(k))
    steps = attained, first.gram, second.gram
    return first, second, algebra.zero(algebra.inner(gap, gap) - square, *steps)


@lemma(**PAIR)
def _fidelity_below_traces(A: Expr, B: Expr) -> Expr:
    """The number whose root is the Bures distance is not negative."""
    return 2 * fidelity(A, B) <= fn.trace(A) + fn.trace(B)


@_fidelity_below_traces.derivation
def _(script: ProofScript) -> Node:
    algebra = Algebra(script)
    first, second, distance = gap_between(algebra, *script.variables("A B"))
    return script.follows(
        script.goal, algebra.squares(algebra.sum(first.F, second.F, -1)), distance
    )


@lemma(**PAIR)
def _fidelity_symmetric(A: Expr, B: Expr) -> Expr:
    """The nuclear norms of √A √B and of √B √A agree."""
    return fidelity(A, B) == fidelity(B, A)


@_fidelity_symmetric.derivation
def _(script: ProofScript) -> Node:
    algebra = Algebra(script)
    (((S, _), first), ((T, _), second)) = (root_of(algebra, X) for X in script.variables("A B"))
    M, N = algebra.product(S, T), algebra.product(T, S)
    transposed = algebra.equal(M, algebra.transpose(N), first, second)
    return script.knowing(transposed).lemma(nuclear_of_transpose, A=M, B=N)


@lemma(**PAIR)
def _bures_symmetric(A: Expr, B: Expr) -> tuple[Expr, ...]:
    """The fidelity and the Bures distance are symmetric."""
    return fidelity(A, B) == fidelity(B, A), fn.bures(A, B) == fn.bures(B, A)


@_bures_symmetric.hints
def _(A: Expr, B: Expr) -> Hints:
    yield use(_fidelity_symmetric, A=A, B=B)


@lemma(**PAIR)
def _bures_below_roots(A: Expr, B: Expr) -> tuple[Expr, ...]:
    """The roots themselves are factors, which lie at least the Bures distance apart."""
    S, T, largest = fn.sqrtm(A), fn.sqrtm(B), fidelity(A, B)
    return fn.sum(S * T) <= largest, fn.trace(A + B) - 2 * largest <= fn.sum((S - T) ** 2)


@_bures_below_roots.hints
def _(A: Expr, B: Expr) -> Hints:
    S, T = fn.sqrtm(A), fn.sqrtm(B)
    yield use(trace_below_nuclear, M=S @ T)
    yield have(fn.trace(S @ T) == fn.sum(S * T))
    yield have(fn.sum(S**2 + T**2) == fn.trace(A + B))


@lemma(K=SEMIDEFINITE, **PAIR)
def fidelity_as_trace(A: Expr, B: Expr, K: Expr) -> Expr:
    """The nuclear norm of √A √B is the trace of the root of √A B √A."""
    S = fn.sqrtm(A)
    return fn.implies(fn.all(K == S @ B @ S), fn.trace(fn.sqrtm(K)) == fidelity(A, B))


@fidelity_as_trace.derivation
def _(script: ProofScript) -> Node:
    algebra, (A, B, K) = Algebra(script), script.variables("A B K")
    ((S, _), symmetry), ((T, gram), _) = root_of(algebra, A), root_of(algebra, B)
    M, given = algebra.product(S, T), algebra.shown(K, algebra.product(S, B, S))
    rows = algebra.equal(K, algebra.product(M, algebra.transpose(M)), given, gram, symmetry)
    return script.knowing(rows).lemma(_nuclear_by_rows, M=M, K=K)


@lemma(d=ORDER, A=PositiveDefinite("d"), B=PositiveDefinite("d"))
def _roots_have_full_rank(A: Expr, B: Expr) -> Expr:
    """For definite matrices, the singular values of √A √B are positive."""
    return fn.svdvals(fn.sqrtm(A) @ fn.sqrtm(B)) > 0


@_roots_have_full_rank.derivation
def _(script: ProofScript) -> Node:
    algebra, symbols, roots, inverses, steps = Algebra(script), script.symbols, [], [], []
    for A in script.variables("A B"):
        spectral = algebra.spectral(A)
        weights = symbols.map(symbols.inverse, array(spectral.of, "positive"))
        X = composed(symbols, spectral.Q, weights, spectral.Q)
        facts = spectral.root, script.fact(spectral.of, "positive"), *spectral.orthogonal
        steps.append(algebra.equal(algebra.product(X, spectral.S), algebra.identity(A), *facts))
        roots.append(spectral.S)
        inverses.append(X)
    M, X = algebra.product(*roots), algebra.product(*inverses[::-1])
    left = algebra.equal(algebra.product(X, M), algebra.identity(M), *steps)
    return script.knowing(left).lemma(_with_left_inverse, M=M, X=X)
