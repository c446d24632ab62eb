"""Singular values, and the nuclear and spectral norms."""

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.proof.terms import Relation
from otcheck.kernel.proof.theories.determinants import det
from otcheck.kernel.proof.theories.spectra import array, at_end, composed
from otcheck.prove.hinting import have, square, use
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.script import ProofScript
from otcheck.prove.library.decompositions import Algebra
from otcheck.prove.library.entries import AMOUNT, NUMBER, VECTOR, Hints, lemma
from otcheck.search.domains import Dim, Orthogonal, PositiveSemidefinite, Real

ORDER = Dim(1, 2)
SQUARE, SEMIDEFINITE = Real(-10, 10, ("d", "d")), PositiveSemidefinite("d")
OBLONG = Real(-10, 10, ("n", "d"))


def nuclear(M: Expr) -> Expr:
    return fn.sum(fn.svdvals(M))


@lemma(d=ORDER, M=SQUARE)
def singular_values_squared(M: Expr) -> Expr:
    """The squares of the singular values have the same sum as those of the entries."""
    return fn.sum(fn.svdvals(M) ** 2) == fn.sum(M**2)


@singular_values_squared.derivation
def _(script: ProofScript) -> Node:
    algebra = Algebra(script)
    svd = algebra.singular(*script.variables("M"))
    return algebra.zero(script.goal, svd.product, *svd.orthogonal)


@lemma(d=ORDER, R=Orthogonal("d"), M=SQUARE)
def orthogonal_below_nuclear(R: Expr, M: Expr) -> Expr:
    """Against an orthogonal matrix, a matrix gives at most its nuclear norm."""
    return fn.sum(R * M) <= nuclear(M)


@orthogonal_below_nuclear.derivation
def _(script: ProofScript) -> Node:
    algebra, (R, M) = Algebra(script), script.variables("R M")
    svd = algebra.singular(M)
    unit = algebra.shown(algebra.product(algebra.transpose(R), R), algebra.identity(R))
    gaps = algebra.squares(algebra.sum(svd.U, algebra.product(R, svd.V), -1), svd.s)
    return script.follows(script.goal, gaps, unit, svd.product, *svd.orthogonal)


@lemma(d=ORDER, M=SQUARE)
def trace_below_nuclear(M: Expr) -> Expr:
    """The trace is at most the nuclear norm."""
    return fn.trace(M) <= nuclear(M)


@trace_below_nuclear.hints
def _(d: Expr, M: Expr) -> Hints:
    yield use(orthogonal_below_nuclear, R=fn.eye(d), M=M)


@lemma(d=ORDER, M=SQUARE)
def polar_factor(d: Expr, M: Expr) -> tuple[Expr, ...]:
    """The polar factor of an invertible matrix is orthogonal, and attains the nuclear norm."""
    W, _ = fn.polar(M)
    properties = W.T @ W == fn.eye(d), fn.sum(W * M) == nuclear(M)
    return tuple(fn.implies(fn.all(fn.svdvals(M) > 0), fn.all(x)) for x in properties)


@polar_factor.derivation
def _(script: ProofScript) -> Node:
    return Algebra(script).rotation(*script.variables("M"))[2]


@lemma(d=ORDER, A=SQUARE, B=SQUARE)
def nuclear_triangle(A: Expr, B: Expr) -> Expr:
    """The triangle inequality of the nuclear norm."""
    return nuclear(A + B) <= nuclear(A) + nuclear(B)


@nuclear_triangle.derivation
def _(script: ProofScript) -> Node:
    algebra, (A, B) = Algebra(script), script.variables("A B")
    W, orthogonal, attained = algebra.rotation(algebra.sum(A, B))
    bounds = (script.knowing(*orthogonal).lemma(orthogonal_below_nuclear, R=W, M=M) for M in (A, B))
    return script.follows(script.goal, attained, *bounds)


@lemma(d=ORDER, M=SQUARE, c=AMOUNT)
def nuclear_scaled(M: Expr, c: Expr) -> Expr:
    """The nuclear norm is homogeneous."""
    return nuclear(c * M) == c * nuclear(M)


@nuclear_scaled.derivation
def _(script: ProofScript) -> Node:
    algebra, (M, c) = Algebra(script), script.variables("M c")
    scaled, steps = script.symbols.map(lambda entry: entry * c(), M), list[Node]()
    for first, second in ((M, scaled), (scaled, M)):
        W, orthogonal, attained = algebra.rotation(first)
        steps += (
            attained,
            script.knowing(*orthogonal).lemma(orthogonal_below_nuclear, R=W, M=second),
        )
    bounds = script.follows(script.goal, *steps[:2]), script.follows(-script.goal, *steps[2:])
    return script.knowing(*bounds).rule("equal", script.goal)


@lemma(d=ORDER, M=SQUARE, x=VECTOR)
def least_singular_value(M: Expr, x: Expr) -> tuple[Expr, ...]:
    """A matrix shrinks a vector by at most its least singular value."""
    least = fn.svdvals(M)[-1]
    return least**2 * fn.sum(x**2) <= fn.sum((M @ x) ** 2), least * fn.l2(x) <= fn.l2(M @ x)


@least_singular_value.derivation
def _(script: ProofScript) -> Node:
    algebra, symbols, (M, x) = Algebra(script), script.symbols, script.variables("M x")
    svd, (k,) = algebra.singular(M), script.indices(*x.axes)
    least, image = at_end(symbols, svd.s, -1), algebra.applied(M, x)
    gap = script.fact(svd.of, "least")
    gap = script.times(script.follows(svd.s(k) - least, gap), svd.s(k) + least)
    along = script.rule("square", algebra.applied(algebra.transpose(svd.V), x)(k), False)
    claim = algebra.inner(image, image) - least**2 * algebra.inner(x, x)
    return script.follows(claim, algebra.both(gap, along, k), svd.product, *svd.orthogonal)


@least_singular_value.hints
def _(M: Expr, x: Expr) -> Hints:
    yield square(M @ x)
    yield have(fn.svdvals(M)[-1] * fn.l2(x) <= fn.l2(M @ x), power=2)


@lemma(d=ORDER, A=SQUARE, B=SQUARE)
def _nuclear_below_transpose(A: Expr, B: Expr) -> Expr:
    """One half of the next lemma."""
    return fn.implies(fn.all(A == B.T), nuclear(A) <= nuclear(B))


@_nuclear_below_transpose.derivation
def _(script: ProofScript) -> Node:
    algebra, (A, B) = Algebra(script), script.variables("A B")
    W, orthogonal, attained = algebra.rotation(A)
    known = script.knowing(*orthogonal)
    bound = known.lemma(orthogonal_below_nuclear, R=algebra.transpose(W), M=B)
    return script.follows(script.goal, attained, bound, algebra.shown(A, algebra.transpose(B)))


@lemma(d=ORDER, A=SQUARE, B=SQUARE)
def nuclear_of_transpose(A: Expr, B: Expr) -> Expr:
    """Transposing keeps the nuclear norm."""
    return fn.implies(fn.all(A == B.T), nuclear(A) == nuclear(B))


@nuclear_of_transpose.hints
def _(A: Expr, B: Expr) -> Hints:
    yield use(_nuclear_below_transpose, A=A, B=B)
    yield use(_nuclear_below_transpose, A=B, B=A)


@lemma(d=ORDER, n=ORDER, F=OBLONG, G=OBLONG)
def nuclear_of_product(F: Expr, G: Expr) -> Expr:
    """The nuclear norm of a product is at most the mean of its factors' sums of squares."""
    return nuclear(F.T @ G) <= (fn.sum(F**2) + fn.sum(G**2)) / 2


@nuclear_of_product.derivation
def _(script: ProofScript) -> Node:
    algebra, (F, G) = Algebra(script), script.variables("F G")
    W, orthogonal, attained = algebra.rotation(algebra.product(algebra.transpose(F), G))
    gap = algebra.squares(algebra.sum(algebra.product(F, W), G, -1))
    return script.follows(script.goal, gap, attained, *orthogonal)


@lemma(d=ORDER, A=SEMIDEFINITE)
def _nuclear_of_semidefinite(A: Expr) -> Expr:
    """The nuclear norm of a semidefinite matrix is its trace."""
    return nuclear(A) == fn.trace(A)


@_nuclear_of_semidefinite.derivation
def _(script: ProofScript) -> Node:
    algebra, (A,) = Algebra(script), script.variables("A")
    (W, orthogonal, attained), spectral = algebra.rotation(A), algebra.spectral(A)
    gap = algebra.sum(algebra.product(W, spectral.Q), spectral.Q, -1)
    squares = algebra.squares(gap, script.symbols.map(lambda r: r * r, spectral.r))
    steps = squares, attained, spectral.product, *orthogonal, *spectral.orthogonal
    bounds = script.follows(-script.goal, *steps), script.lemma(trace_below_nuclear, M=A)
    return script.knowing(*bounds).rule("equal", script.goal)


@lemma(s=AMOUNT, r=AMOUNT, g=NUMBER)
def _equal_roots(s: Expr, r: Expr, g: Expr) -> Expr:
    """Where g is not 0, numbers with equal squares are equal."""
    return fn.implies(s**2 * g == r**2 * g, s * g == r * g)


@lemma(d=ORDER, M=SQUARE, K=SEMIDEFINITE)
def _nuclear_by_rows(M: Expr, K: Expr) -> Expr:
    """The nuclear norm of M is the trace of the root of MMᵀ."""
    return fn.implies(fn.all(K == M @ M.T), fn.trace(fn.sqrtm(K)) == nuclear(M))


@_nuclear_by_rows.derivation
def _(script: ProofScript) -> Node:
    """U diag(s²) Uᵀ = Q diag(r²) Qᵀ, so G = UᵀQ links only equal values of s and r."""
    algebra, (M, K) = Algebra(script), script.variables("M K")
    svd, spectral, (i, j) = algebra.singular(M), algebra.spectral(K), script.indices(*M.axes)
    Ut, s, r = algebra.transpose(svd.U), svd.s(i), spectral.r(j)
    g, between = algebra.product(Ut, spectral.Q)(i, j), algebra.product(Ut, K, spectral.Q)(i, j)
    given = algebra.shown(K, algebra.product(M, algebra.transpose(M)))
    left = algebra.zero(between - s * s * g, given, svd.product, *svd.orthogonal)
    right = algebra.zero(between - r * r * g, spectral.product, *spectral.orthogonal)
    squares = algebra.zero((s * s - r * r) * g, left, right)
    roots = script.knowing(squares).lemma(_equal_roots, s=s, r=r, g=g)
    bases = *spectral.orthogonal, *svd.orthogonal
    total = algebra.zero(((s - r) * g * g).total(i + j), roots)
    sums = (
        algebra.zero((x * g * g).total(i + j) - x.total(k), *bases) for x, k in ((s, i), (r, j))
    )
    trace = algebra.zero((spectral.S(j, j) - r).total(j), spectral.root, *bases)
    return algebra.zero(script.goal, total, trace, *sums)


@lemma(d=ORDER, M=SQUARE, K=SEMIDEFINITE)
def nuclear_as_trace(M: Expr, K: Expr) -> tuple[Expr, ...]:
    """The nuclear norm of M is the trace of the root of MMᵀ, and of that of MᵀM."""
    is_trace = fn.trace(fn.sqrtm(K)) == nuclear(M)
    return tuple(fn.implies(fn.all(K == G), is_trace) for G in (M @ M.T, M.T @ M))


@nuclear_as_trace.hints
def _(M: Expr, K: Expr) -> Hints:
    yield use(_nuclear_by_rows, M=M, K=K)
    yield use(_nuclear_by_rows, M=M.T, K=K)
    yield use(nuclear_of_transpose, A=M.T, B=M)


@lemma(s=AMOUNT, x=NUMBER)
def _divides_one(s: Expr, x: Expr) -> Expr:
    """A factor of 1 is not 0."""
    return fn.implies(s * x == 1, s > 0)


@lemma(d=ORDER, M=SQUARE, X=SQUARE)
def _with_left_inverse(d: Expr, M: Expr, X: Expr) -> Expr:
    """The singular values of a matrix that has a left inverse are positive."""
    return fn.implies(fn.all(X @ M == fn.eye(d)), fn.all(fn.svdvals(M) > 0))


@_with_left_inverse.derivation
def _(script: ProofScript) -> Node:
    algebra, (M, X) = Algebra(script), script.variables("M X")
    svd, (k,) = algebra.singular(M), script.indices(M.axes[0])
    Vt, inverse = (
        algebra.transpose(svd.V),
        algebra.shown(algebra.product(X, M), algebra.identity(M)),
    )
    x, whole = algebra.product(Vt, X, svd.U)(k, k), algebra.product(Vt, X, M, svd.V)(k, k)
    first = algebra.zero(whole - 1, inverse, *svd.orthogonal)
    second = algebra.zero(whole - svd.s(k) * x, svd.product, *svd.orthogonal)
    unit = algebra.zero(svd.s(k) * x - 1, first, second)
    return script.knowing(unit).lemma(_divides_one, s=svd.s(k), x=x)


@lemma(d=ORDER, M=SQUARE)
def _singular_values_positive(M: Expr) -> Expr:
    """The singular values of an invertible matrix are positive."""
    return fn.implies(fn.det(M) != 0, fn.all(fn.svdvals(M) > 0))


@_singular_values_positive.hints
def _(M: Expr) -> Hints:
    yield use(_with_left_inverse, M=M, X=fn.inv(M))


@lemma(d=ORDER, M=SQUARE)
def _regular(M: Expr) -> Expr:
    """A matrix whose singular values are positive is invertible."""
    return fn.implies(fn.all(fn.svdvals(M) > 0), fn.det(M) ** 2 > 0)


@_regular.derivation
def _(script: ProofScript) -> Node:
    algebra, symbols, (M,) = Algebra(script), script.symbols, script.variables("M")
    svd, (k,), inverse = (
        algebra.singular(M),
        script.indices(M.axes[0]),
        symbols.define("inv", None, M),
    )
    X = composed(symbols, svd.V, symbols.map(symbols.inverse, svd.s), svd.U)
    cancels, unit = (
        script.fact(symbols.define("inverse", None, svd.s(k)), "cancels"),
        algebra.identity(M),
    )
    left = algebra.equal(algebra.product(X, M), unit, svd.product, cancels, *svd.orthogonal)
    same = script.knowing(left).rule("inverts", inverse, X, 0)
    own = algebra.equal(algebra.product(array(inverse), M), unit, same, left)
    regular = script.knowing(own).fact(inverse, "regular")
    return script.knowing(regular).rule("square", det(symbols, M), True)


@lemma(d=ORDER, M=SQUARE)
def _singular_value_zero(M: Expr) -> Expr:
    """A singular matrix has the singular value 0."""
    return fn.implies(fn.det(M) == 0, fn.min(fn.svdvals(M)) <= 0)


@_singular_value_zero.derivation
def _(script: ProofScript) -> Node:
    algebra, (M,) = Algebra(script), script.variables("M")
    s, (k,) = algebra.singular(M).s, script.indices(M.axes[0])
    least, x = script.symbols.define("extreme", -1, s), det(script.symbols, M)

    def if_positive(case: ProofScript) -> Node:
        is_positive = case.follows(
            s(k), case.show(least(), ">"), case.fact(least, "bound"), kind=">"
        )
        regular = case.knowing(is_positive).lemma(_regular, M=M)
        opposite = case.times(case.show(x, "=="), -x)
        return Algebra(case).anything(Relation(-least()), regular, opposite)

    return script.cases(least(), if_positive, lambda case: case.show(-least()))


@lemma(d=ORDER, M=SQUARE)
def frobenius_below_nuclear(M: Expr) -> Expr:
    """The Frobenius norm is at most the nuclear norm."""
    return fn.l2(M) <= nuclear(M)


@frobenius_below_nuclear.hints
def _(M: Expr) -> Hints:
    s = fn.svdvals(M)
    yield use(singular_values_squared, M=M)
    yield have(fn.sum(s**2) <= fn.sum(s) ** 2)
    yield have(fn.l2(M) <= fn.sum(s), power=2)
