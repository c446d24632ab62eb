"""Vectors with given second moments correlate by at most the fidelity of those."""

from collections.abc import Sequence
from typing import NamedTuple

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.proof.symbols import Position, Tensor
from otcheck.kernel.proof.terms import Poly
from otcheck.prove.hinting import have, square, use
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.script import ProofScript
from otcheck.prove.library.decompositions import Algebra
from otcheck.prove.library.entries import MASSES, SIZE, VECTOR, Hints, lemma
from otcheck.prove.library.fidelity import PAIR, fidelity
from otcheck.prove.library.inequalities import cauchy_schwarz
from otcheck.prove.library.singular_values import (
    OBLONG,
    ORDER,
    SQUARE,
)
from otcheck.search.domains import Real

TABLE = Real(-10, 10, ("m", "n", "d"))
WEIGHTED = {"m": ORDER, "n": ORDER, "w": Real(0, 10, ("m", "n")), "X": TABLE, "Y": TABLE}
"""Two vectors at each place of a table, which has a weight."""


def moment(w: Expr, X: Expr) -> Expr:
    return fn.einsum("st,sti,stj->ij", w, X, X)


@lemma(d=SIZE, w=MASSES, x=VECTOR, y=VECTOR)
def _of_length_zero(w: Expr, x: Expr, y: Expr) -> Expr:
    """A vector of length 0 has no positive inner product."""
    return fn.implies(w @ x**2 <= 0, w @ (x * y) <= 0)


@_of_length_zero.hints
def _(w: Expr, x: Expr, y: Expr) -> Hints:
    yield use(cauchy_schwarz, w=w, x=x, y=y, a=0, b=fn.sqrt(w @ y**2))


@lemma(d=ORDER, p=VECTOR, q=VECTOR, U=SQUARE, s=MASSES, V=SQUARE, **WEIGHTED)
def _whitened(
    d: Expr, w: Expr, X: Expr, Y: Expr, p: Expr, q: Expr, U: Expr, s: Expr, V: Expr
) -> Expr:
    """Between vectors whose second moments are at most I, U diag(s) Vᵀ gives at most Σ s."""
    are_small = fn.all(
        (moment(w, X) == fn.diag(p)) & (moment(w, Y) == fn.diag(q)) & (p <= 1) & (q <= 1)
    )
    are_unit = fn.all((fn.sum(U**2, axis=0) == 1) & (fn.sum(V**2, axis=0) == 1))
    return fn.implies(
        are_small & are_unit, fn.einsum("st,stk,k,stk", w, X @ U, s, Y @ V) <= fn.sum(s)
    )


@_whitened.hints
def _(w: Expr, X: Expr, Y: Expr, p: Expr, q: Expr, U: Expr, s: Expr, V: Expr) -> Hints:
    for Z, bound, W in ((X, p, U), (Y, q, V)):
        yield have(bound @ W**2 <= 1)
        yield have(fn.einsum("st,stk->k", w, (Z @ W) ** 2) <= 1)
    yield square(X @ U - Y @ V)


class _Whitening(NamedTuple):
    """Vectors in the eigenvectors of their second moment, and divided by r where that is not 0."""

    rotated: Tensor
    whitened: Tensor
    kept: Tensor
    """r / r, which is 1 or 0."""
    steps: list[Node]


def _whitening(algebra: Algebra, w: Tensor, X: Tensor, A: Tensor) -> _Whitening:
    script, symbols, spectral = algebra.script, algebra.script.symbols, algebra.spectral(A)
    r, (k,) = spectral.r, script.indices(A.axes[0])
    inverse = symbols.define("inverse", None, r(k))

    def moments(Z: Tensor) -> Tensor:
        def entry(i: Position, j: Position) -> Poly:
            return symbols.total(w.axes, lambda *at: w(*at) * Z(*at, i) * Z(*at, j))

        return symbols.tensor(A.axes, entry)

    def in_basis(s: Position, t: Position, j: Position) -> Poly:
        return symbols.total(r.axes, lambda i: X(s, t, i) * spectral.Q(i, j))

    rotated, kept = (
        symbols.tensor(X.axes, in_basis),
        symbols.map(lambda x: x * symbols.inverse(x), r),
    )
    whitened = symbols.tensor(X.axes, lambda s, t, j: rotated(s, t, j) * symbols.inverse(r(j)))
    squares, shares = (algebra.diagonal(symbols.map(lambda x: x * x, y)) for y in (r, kept))
    facts = algebra.shown(A, moments(X)), spectral.product, *spectral.orthogonal
    diagonal = algebra.equal(moments(rotated), squares, *facts)
    lost = symbols.tensor(X.axes, lambda s, t, j: rotated(s, t, j) * (1 - kept(j)))
    length = symbols.total(r.axes, lambda j: moments(lost)(j, j))
    steps = [
        algebra.equal(moments(whitened), shares, diagonal),
        script.follows(1 - kept(k) ** 2, script.fact(inverse, "at most 1")),
        script.follows(-length, diagonal, script.fact(inverse, "guarded")),
    ]
    return _Whitening(rotated, whitened, kept, steps)


@lemma(**PAIR, **WEIGHTED)
def _cross_moment(w: Expr, X: Expr, Y: Expr, A: Expr, B: Expr) -> Expr:
    """Vectors with the second moments A and B have a mean inner product of at most the fidelity."""
    have_moments = fn.all((A == moment(w, X)) & (B == moment(w, Y)))
    return fn.implies(have_moments, fn.einsum("st,sti,sti", w, X, Y) <= fidelity(A, B))


@_cross_moment.derivation
def _(script: ProofScript) -> Node:
    """In the two bases √A √B is diag(r) C diag(t). What lies where r or t is 0 has length 0."""
    algebra, symbols, (w, X, Y, A, B) = (
        Algebra(script),
        script.symbols,
        script.variables("w X Y A B"),
    )
    first, second = algebra.spectral(A), algebra.spectral(B)
    x, y = _whitening(algebra, w, X, A), _whitening(algebra, w, Y, B)
    svd, (k,) = algebra.singular(algebra.product(first.S, second.S)), script.indices(A.axes[0])
    bases, Qt = [*first.orthogonal, *second.orthogonal], algebra.transpose(first.Q)
    U, V = algebra.product(Qt, svd.U), algebra.product(algebra.transpose(second.Q), svd.V)
    units = [
        algebra.zero(algebra.product(algebra.transpose(W), W)(k, k) - 1, *bases, *svd.orthogonal)
        for W in (U, V)
    ]
    known = script.knowing(*x.steps, *y.steps, *units)
    p, q = (symbols.map(lambda share: share * share, z.kept) for z in (x, y))
    bound = known.lemma(_whitened, w=w, X=x.whitened, Y=y.whitened, p=p, q=q, U=U, s=svd.s, V=V)
    C = algebra.product(Qt, second.Q)
    between = algebra.equal(
        algebra.product(U, algebra.diagonal(svd.s), algebra.transpose(V)),
        algebra.product(algebra.diagonal(first.r), C, algebra.diagonal(second.r)),
        *(svd.product, first.root, second.root, *bases),
    )

    def paired(s: Position, t: Position, i: Position, j: Position) -> Poly:
        return w(s, t) * x.rotated(s, t, i) * C(i, j) * y.rotated(s, t, j)

    def for_x(s: Position, t: Position, i: Position) -> Poly:
        return symbols.total(C.axes[1:], lambda j: C(i, j) * y.rotated(s, t, j))

    def for_y(s: Position, t: Position, j: Position) -> Poly:
        return symbols.total(C.axes[:1], lambda i: x.rotated(s, t, i) * x.kept(i) * C(i, j))

    lost = [
        known.lemma(
            _of_length_zero,
            w=algebra.flat(X.axes, lambda s, t, i: w(s, t)),
            x=algebra.flat(X.axes, lambda s, t, i, z=z: z.rotated(s, t, i) * (1 - z.kept(i))),
            y=algebra.flat(X.axes, other),
        )
        for z, other in ((x, for_x), (y, for_y))
    ]
    rotated = symbols.total([*X.axes, A.axes[0]], paired)
    plain = symbols.total(X.axes, lambda s, t, i: w(s, t) * X(s, t, i) * Y(s, t, i))
    in_bases = script.follows(symbols.sum(svd.s) - rotated, bound, between, *lost)
    return script.follows(script.goal, in_bases, algebra.zero(rotated - plain, *bases))


@lemma(m=ORDER, n=ORDER, P=WEIGHTED["w"], x=Real(-10, 10, ("m", "d")), y=OBLONG, **PAIR)
def coupling_above_bures(P: Expr, x: Expr, y: Expr, A: Expr, B: Expr) -> Expr:
    """A coupling with the second moments A and B costs at least the square of Bures."""
    first, second = fn.einsum("st,si,sj->ij", P, x, x), fn.einsum("st,ti,tj->ij", P, y, y)
    square = fn.trace(A + B) - 2 * fidelity(A, B)
    return fn.implies(fn.all((A == first) & (B == second)), square <= fn.sum(P * fn.dist(x, y)))


@coupling_above_bures.hints
def _(P: Expr, x: Expr, y: Expr, A: Expr, B: Expr) -> Hints:
    everywhere = 0 * P[:, :, None]
    yield use(_cross_moment, w=P, X=x[:, None] + everywhere, Y=y + everywhere, A=A, B=B)


def of_columns(
    algebra: Algebra, pairs: Sequence[tuple[Poly, Tensor, Tensor]], A: Tensor, B: Tensor
) -> Node:
    """The lemma on cross moments, for the columns of some pairs of factors, each with a weight."""
    symbols, (rows, columns) = algebra.script.symbols, pairs[0][1].axes
    w = symbols.tensor([len(pairs), columns], lambda s, t: pairs[s][0])
    X = symbols.tensor([len(pairs), columns, rows], lambda s, t, i: pairs[s][1](i, t))
    Y = symbols.tensor([len(pairs), columns, rows], lambda s, t, i: pairs[s][2](i, t))
    return algebra.script.lemma(_cross_moment, w=w, X=X, Y=Y, A=A, B=B)


@lemma(d=ORDER, n=ORDER, w=Real(0, 10, "n"), X=OBLONG)
def _moment_is_semidefinite(w: Expr, X: Expr) -> Expr:
    """A second moment has no negative eigenvalue."""
    return fn.eigvalsh(fn.einsum("t,ti,tj->ij", w, X, X)) >= 0


@_moment_is_semidefinite.derivation
def _(script: ProofScript) -> Node:
    _, algebra = Algebra(script).semidefinite(*script.variables("X w"))
    return algebra.script.show(script.goal)


@lemma(d=ORDER, n=ORDER, w=Real(0, 10, "n"), X=OBLONG, Y=OBLONG)
def moments_below_fidelity(w: Expr, X: Expr, Y: Expr) -> Expr:
    """A mean inner product is at most the fidelity of the two second moments."""
    A, B = (fn.einsum("t,ti,tj->ij", w, Z, Z) for Z in (X, Y))
    return fn.einsum("t,ti,ti", w, X, Y) <= fidelity(A, B)


@moments_below_fidelity.hints
def _(w: Expr, X: Expr, Y: Expr) -> Hints:
    A, B = (fn.einsum("t,ti,tj->ij", w, Z, Z) for Z in (X, Y))
    for Z in (X, Y):
        yield use(_moment_is_semidefinite, w=w, X=Z)
    yield use(_cross_moment, w=w[None], X=X[None], Y=Y[None], A=A, B=B)
