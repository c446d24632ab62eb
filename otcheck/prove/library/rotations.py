"""The best rotation against a matrix, which loses a singular value if that matrix reflects."""

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.proof.symbols import Tensor
from otcheck.kernel.proof.terms import Poly, zero
from otcheck.kernel.proof.theories.determinants import det
from otcheck.prove.hinting import have
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.script import ProofScript
from otcheck.prove.library.decompositions import Algebra
from otcheck.prove.library.entries import MASSES, NUMBER, SIZE, Hints, lemma
from otcheck.prove.library.singular_values import (
    ORDER,
    SQUARE,
    _singular_value_zero,
    nuclear,
    orthogonal_below_nuclear,
    singular_values_squared,
)
from otcheck.search.domains import Orthogonal


def product_rule(script: ProofScript, A: Tensor, left: Tensor, right: Tensor) -> Node:
    return script.rule("det product", script.symbols.define("det", None, A), left, right)


@lemma(d=SIZE, x=MASSES)
def _one_of_the_terms(x: Expr) -> Expr:
    """Of terms that are not negative, the largest is at most the sum."""
    return x <= fn.sum(x)


@lemma(d=SIZE, s=MASSES)
def _one_is_zero(d: Expr, s: Expr) -> Expr:
    """Of d numbers up to 2, one of which is 0, the squares sum to at most 4 (d − 1)."""
    return fn.implies(fn.all(s <= 2) & (fn.min(s) <= 0), fn.sum(s**2) <= 4 * (d - 1))


@_one_is_zero.derivation
def _(script: ProofScript) -> Node:
    symbols, (s,) = script.symbols, script.variables("s")
    (k,), least, gaps = (
        script.indices(*s.axes),
        symbols.define("extreme", -1, s),
        symbols.map(lambda x: 2 - x, s),
    )
    small = script.show(gaps(k))
    each = script.follows(
        symbols.sum(gaps) - gaps(k), script.knowing(small).lemma(_one_of_the_terms, x=gaps)
    )
    steps = script.at_the_best(least, each, k), script.times(small, s(k), k), script.show(-least())
    return script.follows(script.goal, *steps)


@lemma(d=ORDER, W=Orthogonal("d"))
def _trace_of_reflection(d: Expr, W: Expr) -> Expr:
    """An orthogonal matrix that is no rotation has a trace of at most d − 2."""
    return fn.implies(fn.det(W) <= 0, fn.trace(W) <= d - 2)


@_trace_of_reflection.derivation
def _(script: ProofScript) -> Node:
    """P = I + W is W Pᵀ, and so is singular. Its other singular values are at most 2."""
    algebra, symbols, (W,) = Algebra(script), script.symbols, script.variables("W")
    unit, (k,) = algebra.identity(W), script.indices(W.axes[0])
    P, columns = algebra.sum(unit, W), algebra.shown(algebra.product(algebra.transpose(W), W), unit)
    svd, of, factor = algebra.singular(P), symbols.define("det", None, P), 1 - det(symbols, W)
    steps = product_rule(script, P, W, algebra.transpose(P)), script.fact(of, "transpose")
    is_singular = script.knowing(algebra.zero(of() * factor, *steps)).rule(
        "divide", zero(of()), factor
    )
    least = script.knowing(is_singular).lemma(_singular_value_zero, M=P)
    image, rest = (algebra.product(X, svd.V) for X in (P, algebra.sum(unit, W, -1)))
    scaled = algebra.equal(
        image, algebra.product(svd.U, algebra.diagonal(svd.s)), svd.product, *svd.orthogonal
    )
    length = algebra.product(algebra.transpose(image), image)(k, k)
    value = algebra.zero(length - svd.s(k) ** 2, scaled, *svd.orthogonal)
    square = algebra.squares(symbols.tensor(W.axes[:1], lambda i: rest(i, k)))
    squares = script.follows(4 - svd.s(k) ** 2, value, square, columns, *svd.orthogonal)
    small = script.knowing(squares).rule("powers", svd.s(k), Poly.of(2), 2, False)
    bound = script.knowing(small, least).lemma(_one_is_zero, s=svd.s)
    return script.follows(script.goal, bound, script.lemma(singular_values_squared, M=P), columns)


@lemma(c=NUMBER, r=NUMBER, m=NUMBER)
def _opposite_signs(c: Expr, r: Expr, m: Expr) -> Expr:
    """If r and m have opposite signs, so have their multiples."""
    return fn.implies((r * m < 0) & (c * m >= 0), c * r <= 0)


@_opposite_signs.hints
def _(c: Expr, r: Expr, m: Expr) -> Hints:
    yield have(c * r <= 0, times=-r * m)


@lemma(d=ORDER, R=Orthogonal("d"), M=SQUARE)
def _against_reflection(R: Expr, M: Expr) -> Expr:
    """If R and M have opposite orientations, twice the least singular value is lost."""
    bound = nuclear(M) - 2 * fn.min(fn.svdvals(M))
    return fn.implies(fn.det(R) * fn.det(M) < 0, fn.sum(R * M) <= bound)


@_against_reflection.derivation
def _(script: ProofScript) -> Node:
    """W = UᵀRV is no rotation, and <R, M> is the sum of the singular values times its diagonal."""
    algebra, symbols, (R, M) = Algebra(script), script.symbols, script.variables("R M")
    svd, (k,), Rt = algebra.singular(M), script.indices(M.axes[0]), algebra.transpose(R)
    Ut, S = algebra.transpose(svd.U), algebra.diagonal(svd.s)
    W, c = algebra.product(Ut, R, svd.V), det(symbols, Ut) * det(symbols, svd.V)
    known = script.knowing(
        algebra.equal(algebra.product(Ut, M, svd.V), S, svd.product, *svd.orthogonal)
    )

    def between(whole: Tensor, X: Tensor) -> list[Node]:
        left = algebra.product(Ut, X)
        return [product_rule(known, whole, left, svd.V), product_rule(known, left, Ut, X)]

    diagonal = script.fact(symbols.define("det", None, S), "diagonal")
    sign = script.follows(c * det(symbols, M), diagonal, *between(S, M))
    opposite = script.knowing(sign).lemma(
        _opposite_signs, c=c, r=det(symbols, R), m=det(symbols, M)
    )
    reflects = script.follows(-det(symbols, W), opposite, *between(W, R))
    given = [algebra.shown(algebra.product(*x), algebra.identity(R)) for x in ((Rt, R), (R, Rt))]
    orthogonal = algebra.orthonormal(W, *given, *svd.orthogonal)
    trace = script.knowing(reflects, *orthogonal).lemma(_trace_of_reflection, W=W)
    gap = algebra.sum(svd.U, algebra.product(R, svd.V), -1)
    square = algebra.squares(symbols.tensor(R.axes[:1], lambda i: gap(i, k)))
    entry = script.follows(1 - W(k, k), square, *given, *svd.orthogonal)
    least = symbols.define("extreme", -1, svd.s)
    above = script.follows(svd.s(k) - least(), script.fact(least, "bound"))
    return script.follows(script.goal, algebra.both(above, entry, k), trace, svd.product)


@lemma(d=ORDER, R=Orthogonal("d", special=True), M=SQUARE)
def rotation_below_nuclear(R: Expr, M: Expr) -> Expr:
    """Against a rotation, the least singular value counts with the sign of the determinant."""
    return fn.sum(R * M) <= nuclear(M) - (1 - fn.sign(fn.det(M))) * fn.min(fn.svdvals(M))


@rotation_below_nuclear.derivation
def _(script: ProofScript) -> Node:
    (R, M), goal = script.variables("R M"), script.goal
    x, known = (
        det(script.symbols, M),
        script.knowing(script.lemma(orthogonal_below_nuclear, R=R, M=M)),
    )

    def if_negative(script: ProofScript) -> Node:
        return script.knowing(script.lemma(_against_reflection, R=R, M=M)).show(goal)

    def if_zero(script: ProofScript) -> Node:
        return script.knowing(script.lemma(_singular_value_zero, M=M)).show(goal)

    return known.cases(
        x, lambda case: case.show(goal), lambda case: case.cases(-x, if_negative, if_zero)
    )
