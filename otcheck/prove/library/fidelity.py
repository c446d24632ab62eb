"""The Bures distance: the least distance between factors of two semidefinite matrices."""

from collections.abc import Sequence
from typing import NamedTuple

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.proof.symbols import Position, Tensor
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.theories.spectra import array, composed
from otcheck.prove.hinting import have, square, use
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.script import ProofScript
from otcheck.prove.library.decompositions import Algebra
from otcheck.prove.library.entries import AMOUNT, MASSES, SIZE, VECTOR, Hints, lemma
from otcheck.prove.library.inequalities import cauchy_schwarz
from otcheck.prove.library.singular_values import (
    OBLONG,
    ORDER,
    SEMIDEFINITE,
    SQUARE,
    _nuclear_by_rows,
    _with_left_inverse,
    nuclear,
    nuclear_of_transpose,
    trace_below_nuclear,
)
from otcheck.search.domains import PositiveDefinite, Real

PAIR = {"d": ORDER, "A": SEMIDEFINITE, "B": SEMIDEFINITE}
TABLE = Real(-10, 10, ("m", "n", "d"))
WEIGHTED = {"m": ORDER, "n": ORDER, "w": Real(0, 10, ("m", "n")), "X": TABLE, "Y": TABLE}
"""Two vectors at each place of a table, which has a weight."""


def fidelity(A: Expr, B: Expr) -> Expr:
    return nuclear(fn.sqrtm(A) @ fn.sqrtm(B))


def moment(w: Expr, X: Expr) -> Expr:
    return fn.einsum("st,sti,stj->ij", w, X, X)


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


@lemma(a=AMOUNT, b=AMOUNT, **dict.fromkeys("CDEF", SEMIDEFINITE), **PAIR)
def fidelity_concave(
    a: Expr, b: Expr, A: Expr, B: Expr, C: Expr, D: Expr, E: Expr, F: Expr
) -> Expr:
    """The fidelity of two sums, with any weights, is at least the sum of the fidelities."""
    are_sums = fn.all((E == a * A + b * C) & (F == a * B + b * D))
    return fn.implies(are_sums, a * fidelity(A, B) + b * fidelity(C, D) <= fidelity(E, F))


@fidelity_concave.derivation
def _(script: ProofScript) -> Node:
    """The best factors of the two pairs, side by side, are factors of the sums."""
    algebra, (a, b, A, B, C, D, E, F) = Algebra(script), script.variables("a b A B C D E F")
    (G, S, first), (H, T, second) = aligned(algebra, A, B), aligned(algebra, C, D)
    known = Algebra(script.knowing(*(factor.gram for factor in (G, S, H, T))))
    bound = of_columns(known, [(a(), G.F, S.F), (b(), H.F, T.F)], E, F)
    return script.follows(script.goal, bound, first, second)


@lemma(d=SIZE, x=VECTOR)
def _without_length(x: Expr) -> Expr:
    """A vector of length 0 is 0."""
    return fn.implies(x @ x <= 0, fn.all(x == 0))


@lemma(**PAIR)
def _without_distance(A: Expr, B: Expr) -> Expr:
    """Matrices whose best factors are at the distance 0 are equal."""
    return fn.implies(fn.trace(A) + fn.trace(B) <= 2 * fidelity(A, B), fn.all(A == B))


@_without_distance.derivation
def _(script: ProofScript) -> Node:
    algebra, (A, B) = Algebra(script), script.variables("A B")
    first, second, distance = gap_between(algebra, A, B)
    gap = algebra.flat(A.axes, algebra.sum(first.F, second.F, -1))
    same = script.knowing(distance).lemma(_without_length, x=gap)
    products = (algebra.product(x.F, algebra.transpose(x.F)) for x in (first, second))
    return algebra.equal(A, B, algebra.equal(*products, same), first.gram, second.gram)


@lemma(**PAIR)
def bures_separates(A: Expr, B: Expr) -> Expr:
    """Matrices at the Bures distance 0 are equal."""
    return fn.implies(fn.bures(A, B) == 0, fn.all(A == B))


@bures_separates.hints
def _(A: Expr, B: Expr) -> Hints:
    yield have(fn.bures(A, B) ** 2 == fn.trace(A + B) - 2 * fidelity(A, B))
    yield use(_without_distance, A=A, B=B)


@lemma(**PAIR)
def _bures_apart(A: Expr, B: Expr) -> Expr:
    """Different matrices lie at a positive distance."""
    return fn.implies(fn.any(A != B), fn.bures(A, B) > 0)


@_bures_apart.derivation
def _(script: ProofScript) -> Node:
    symbols, (A, B), distance = script.symbols, script.variables("A B"), script.goal
    differs = symbols.map(lambda a, b: symbols.step(a - b) + symbols.step(b - a), A, B)
    most, at = symbols.define("extreme", 1, differs), script.indices(*A.axes)

    def if_zero(case: ProofScript) -> Node:
        case = case.knowing(case.rule("equal", distance))
        same = case.knowing(case.lemma(bures_separates, A=A, B=B))
        gaps = A(*at) - B(*at), B(*at) - A(*at)
        steps = (same.fact(symbols.define("part", None, gap), "step is 0") for gap in gaps)
        none = case.follows(-most(), *steps, case.fact(most, "attained"))
        return Algebra(case).anything(Relation(distance, ">"), case.show(most(), ">"), none)

    return script.cases(distance, lambda case: case.show(distance, ">"), if_zero)


@lemma(d=SIZE, x=VECTOR, y=VECTOR, a=AMOUNT, b=AMOUNT, c=AMOUNT)
def _third_side(x: Expr, y: Expr, a: Expr, b: Expr, c: Expr) -> Expr:
    """The triangle inequality, for bounds on the squares of the sides."""
    return fn.implies((x @ x <= a**2) & (y @ y <= b**2) & (c**2 <= (x + y) @ (x + y)), c <= a + b)


@_third_side.hints
def _(d: Expr, x: Expr, y: Expr, a: Expr, b: Expr, c: Expr) -> Hints:
    yield use(cauchy_schwarz, w=fn.ones(d), x=x, y=y, a=a, b=b)
    yield have(c <= a + b, power=2)


@lemma(a=AMOUNT, b=AMOUNT, c=AMOUNT, C=SEMIDEFINITE, **PAIR)
def _through_a_root(A: Expr, B: Expr, C: Expr, a: Expr, b: Expr, c: Expr) -> Expr:
    """The next lemma, for numbers that stand for the three distances."""
    ab, cb, ac = (fn.trace(X + Y) - 2 * fidelity(X, Y) for X, Y in ((A, B), (C, B), (A, C)))
    return fn.implies((ab <= a**2) & (cb <= b**2) & (c**2 <= ac), c <= a + b)


@_through_a_root.derivation
def _(script: ProofScript) -> Node:
    """The factors of A and of C that are nearest to √B are at least their distance apart."""
    algebra, (A, B, C, a, b, c) = Algebra(script), script.variables("A B C a b c")
    (F, root, first), (H, _, second) = gap_between(algebra, A, B), gap_between(algebra, C, B)
    known = script.knowing(F.gram, H.gram)
    bound = of_columns(Algebra(known), [(Poly.of(1), F.F, H.F)], A, C)
    x, y = (algebra.flat(A.axes, algebra.sum(*pair, -1)) for pair in ((F.F, root.F), (root.F, H.F)))
    return known.knowing(bound, first, second).lemma(_third_side, x=x, y=y, a=a, b=b, c=c)


@lemma(C=SEMIDEFINITE, **PAIR)
def bures_triangle(A: Expr, B: Expr, C: Expr) -> Expr:
    """The triangle inequality of the Bures distance."""
    return fn.bures(A, C) <= fn.bures(A, B) + fn.bures(B, C)


@bures_triangle.hints
def _(A: Expr, B: Expr, C: Expr) -> Hints:
    yield use(_fidelity_symmetric, A=B, B=C)
    distances = {"a": fn.bures(A, B), "b": fn.bures(B, C), "c": fn.bures(A, C)}
    yield use(_through_a_root, A=A, B=B, C=C, **distances)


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
