"""Birkhoff's contraction of Hilbert's projective metric, max log(v / w) − min log(v / w)."""

from typing import Any

from flint import fmpq

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.prove.hinting import have, use
from otcheck.prove.indices.nodes import Node, combine
from otcheck.prove.indices.script import ProofScript
from otcheck.prove.library.entries import AMOUNT, NUMBER, SIZE, VECTOR, Hints, lemma
from otcheck.prove.library.hoeffding import exp_rises
from otcheck.prove.library.inequalities import log_rises, spread
from otcheck.search.domains import Real

ABOVE_ZERO, FROM_ONE, RAY = Real(0, 10, open="lo"), Real(1, 10), Real(0.1, 10, "d")
MATRIX: dict[str, Any] = {"n": SIZE, "d": SIZE, "K": Real(0.1, 1, ("n", "d")), "s": FROM_ONE}
CYCLE: dict[str, Any] = MATRIX | {"U": Real(0.1, 10, "n"), "V": RAY, "v": RAY}


def _distance(v: Expr, w: Expr) -> Expr:
    return spread(fn.log(v) - fn.log(w))


def _has_cross_ratios(K: Expr, s: Expr) -> Expr:
    """Whether they are all at most s²."""
    return fn.all(fn.einsum("ik,jl->ijkl", K, K) <= s**2 * fn.einsum("jk,il->ijkl", K, K))


def _rate(s: Expr) -> Expr:
    return (s - 1) / (s + 1)


@lemma(d=SIZE, x=VECTOR, y=VECTOR, z=VECTOR)
def _spread_of_sum(x: Expr, y: Expr, z: Expr) -> Expr:
    """The triangle inequality for max − min, and so for Hilbert's metric."""
    return fn.implies(fn.all(z == x + y), spread(z) <= spread(x) + spread(y))


@lemma(a=ABOVE_ZERO, b=ABOVE_ZERO, c=ABOVE_ZERO, e=ABOVE_ZERO)
def _log_of_quotient(a: Expr, b: Expr, c: Expr, e: Expr) -> Expr:
    """The laws of the logarithm, for factors that will be sums."""
    return fn.log(a * b / (c * e)) == fn.log(a) + fn.log(b) - fn.log(c) - fn.log(e)


@lemma(d=SIZE, x=VECTOR, t=NUMBER)
def _spread_below(x: Expr, t: Expr) -> Expr:
    """A bound on every difference of two entries is one on max − min."""
    return fn.implies(fn.all(x[:, None] - x <= t), spread(x) <= t)


@lemma(s=FROM_ONE, t=FROM_ONE)
def _extreme_ratio(s: Expr, t: Expr) -> Expr:
    """As a function of log t, the left side is concave, and the right side is its tangent at 0."""
    return fn.log(s * t + 1) - fn.log(s + t) <= _rate(s) * fn.log(t)


@lemma(x=FROM_ONE, y=FROM_ONE, s=FROM_ONE, t=FROM_ONE)
def _ratio_of_means(x: Expr, y: Expr, s: Expr, t: Expr) -> Expr:
    """Two points of [1, t²] whose cross ratio with the ends is at most s² have a bounded ratio."""
    given = (x <= t**2) & (y <= t**2) & ((x - 1) * (t**2 - y) <= s**2 * (t**2 - x) * (y - 1))
    return fn.implies(given, (s + t) ** 2 * x <= (s * t + 1) ** 2 * y)


@_ratio_of_means.derivation
def _(script: ProofScript) -> Node:
    """Times a weight, the goal is a multiple of the assumption plus one of a square."""
    (x, y, s, t), goal = (v() for v in script.variables("x y s t")), script.goal
    given = s**2 * (t**2 - x) * (y - 1) - (x - 1) * (t**2 - y)
    weight, root = t**2 - y + s**2 * (y - 1), (s * t + 1) * y - t * (s + t)
    spare = script.times(script.show(s - 1), s + 1)

    def times_spare(step: Node) -> Node:
        product = Product(fmpq(1), Poly.of(1), [(spare, {}), (step, {})], ())
        return combine(script.symbols, Relation((s**2 - 1) * step.fact.relation.poly), [product])

    square = times_spare(script.rule("square", root, False))
    weighted = script.follows(weight * goal, square, script.times(script.show(given), (s + t) ** 2))

    def if_apart(script: ProofScript) -> Node:
        rest = times_spare(script.show(y - 1))
        is_positive = script.follows(weight, script.show(t**2 - 1, ">"), rest, kind=">")
        return script.knowing(weighted, is_positive).rule("divide", Relation(goal), weight)

    def if_together(script: ProofScript) -> Node:
        ordered = script.times(script.show(y - x), (s + t) ** 2)
        rest = times_spare(script.show(t**2 - 1))
        return script.follows(goal, ordered, script.times(rest, y))

    return script.cases(t**2 - 1, if_apart, if_together)


@lemma(x=FROM_ONE, y=FROM_ONE, s=FROM_ONE, t=FROM_ONE)
def _log_ratio_of_means(x: Expr, y: Expr, s: Expr, t: Expr) -> Expr:
    """So their logarithms differ by at most (s − 1) / (s + 1) times those of the ends."""
    given = (x <= t**2) & (y <= t**2) & ((x - 1) * (t**2 - y) <= s**2 * (t**2 - x) * (y - 1))
    return fn.implies(given, fn.log(x) - fn.log(y) <= 2 * _rate(s) * fn.log(t))


@_log_ratio_of_means.hints
def _(x: Expr, y: Expr, s: Expr, t: Expr) -> Hints:
    yield use(_ratio_of_means, x=x, y=y, s=s, t=t)
    yield use(_extreme_ratio, s=s, t=t)
    yield use(log_rises, x=(s + t) ** 2 * x, y=(s * t + 1) ** 2 * y, t=0)
    yield have(fn.log((s + t) ** 2 * x) == 2 * fn.log(s + t) + fn.log(x))
    yield have(fn.log((s * t + 1) ** 2 * y) == 2 * fn.log(s * t + 1) + fn.log(y))


@lemma(P=ABOVE_ZERO, Q=ABOVE_ZERO, X=ABOVE_ZERO, Y=ABOVE_ZERO, lo=NUMBER, hi=NUMBER, s=FROM_ONE)
def _log_ratio_of_sums(P: Expr, Q: Expr, X: Expr, Y: Expr, lo: Expr, hi: Expr, s: Expr) -> Expr:
    """The same for the means X / P and Y / Q, between exp(2 lo) and exp(2 hi)."""
    least, most = fn.exp(2 * lo), fn.exp(2 * hi)
    A, B, C, D = X - least * P, most * P - X, Y - least * Q, most * Q - Y
    given = (lo <= hi) & (A >= 0) & (B >= 0) & (C >= 0) & (D >= 0) & (A * D <= s**2 * B * C)
    change = fn.log(X) - fn.log(P) - fn.log(Y) + fn.log(Q)
    return fn.implies(given, change <= 2 * _rate(s) * (hi - lo))


@_log_ratio_of_sums.hints
def _(P: Expr, Q: Expr, X: Expr, Y: Expr, lo: Expr, hi: Expr, s: Expr) -> Hints:
    x, y, t = X / P * fn.exp(-2 * lo), Y / Q * fn.exp(-2 * lo), fn.exp(hi - lo)
    yield have(t >= 1)
    yield use(_log_ratio_of_means, x=x, y=y, s=s, t=t)


@lemma(d=SIZE, p=RAY, q=RAY, v=RAY, w=RAY, lo=NUMBER, hi=NUMBER, s=FROM_ONE)
def _birkhoff_for_two_rows(p: Expr, q: Expr, v: Expr, w: Expr, lo: Expr, hi: Expr, s: Expr) -> Expr:
    """Birkhoff's bound for the two rows p and q, where log(v / w) lies between lo and hi."""
    between = (lo <= hi) & fn.all(fn.exp(lo) * w <= v) & fn.all(v <= fn.exp(hi) * w)
    change = fn.log(p @ v) - fn.log(p @ w) - fn.log(q @ v) + fn.log(q @ w)
    is_bounded = fn.all(fn.outer(p, q) <= s**2 * fn.outer(q, p))
    return fn.implies(between & is_bounded, change <= _rate(s) * (hi - lo))


@_birkhoff_for_two_rows.hints
def _(p: Expr, q: Expr, v: Expr, w: Expr, lo: Expr, hi: Expr, s: Expr) -> Hints:
    above, below = v - fn.exp(lo) * w, fn.exp(hi) * w - v
    yield have(fn.outer(above, below) >= 0)
    yield have(fn.outer(above, below) * (s**2 * fn.outer(q, p) - fn.outer(p, q)) >= 0)
    yield use(_log_ratio_of_sums, P=p @ w, Q=q @ w, X=p @ v, Y=q @ v, lo=lo / 2, hi=hi / 2, s=s)


@lemma(v=RAY, w=RAY, x=VECTOR, **MATRIX)
def _birkhoff_by_logarithms(K: Expr, v: Expr, w: Expr, x: Expr, s: Expr) -> Expr:
    """Birkhoff's bound for a matrix, where x is log(v / w) in any form."""
    given = _has_cross_ratios(K, s) & fn.all(x == fn.log(v) - fn.log(w))
    return fn.implies(given, _distance(K @ v, K @ w) <= _rate(s) * spread(x))


@_birkhoff_by_logarithms.hints
def _(K: Expr, v: Expr, w: Expr, x: Expr, s: Expr) -> Hints:
    lo, hi = fn.min(x), fn.max(x)
    yield use(exp_rises, x=lo + fn.log(w), y=fn.log(v))
    yield use(exp_rises, x=fn.log(v), y=hi + fn.log(w))
    yield have(fn.exp(lo) * w <= v)
    yield have(v <= fn.exp(hi) * w)
    yield use(_birkhoff_for_two_rows, p=K[:, None], q=K, v=v, w=w, lo=lo, hi=hi, s=s)
    yield use(_spread_below, x=fn.log(K @ v) - fn.log(K @ w), t=_rate(s) * (hi - lo))


@lemma(v=RAY, w=RAY, **MATRIX)
def birkhoff_contraction(K: Expr, v: Expr, w: Expr, s: Expr) -> Expr:
    """A positive matrix with cross ratios up to s² contracts Hilbert's metric by (s−1) / (s+1)."""
    is_closer = _distance(K @ v, K @ w) <= _rate(s) * _distance(v, w)
    return fn.implies(_has_cross_ratios(K, s), is_closer)


@birkhoff_contraction.hints
def _(K: Expr, v: Expr, w: Expr, s: Expr) -> Hints:
    yield use(_birkhoff_by_logarithms, K=K, v=v, w=w, x=fn.log(v) - fn.log(w), s=s)


@lemma(a=NUMBER, b=NUMBER, c=NUMBER, s=FROM_ONE)
def _two_contractions(a: Expr, b: Expr, c: Expr, s: Expr) -> Expr:
    """Their factors multiply."""
    return fn.implies((a <= _rate(s) * b) & (b <= _rate(s) * c), a <= _rate(s) ** 2 * c)


@lemma(**CYCLE)
def sinkhorn_contracts(K: Expr, U: Expr, V: Expr, v: Expr, s: Expr) -> Expr:
    """One cycle of Sinkhorn brings v closer to the solution's V, by the square of that factor."""
    u = U * (K @ V) / (K @ v)
    is_closer = _distance(U @ K, u @ K) <= _rate(s) ** 2 * _distance(v, V)
    return fn.implies(_has_cross_ratios(K, s), is_closer)


@sinkhorn_contracts.hints
def _(K: Expr, U: Expr, V: Expr, v: Expr, s: Expr) -> Hints:
    u = U * (K @ V) / (K @ v)
    x = fn.log(K @ v) - fn.log(K @ V)
    yield use(birkhoff_contraction, K=K, v=v, w=V, s=s)
    yield use(_log_of_quotient, a=U, b=K @ V, c=K @ v, e=1)
    yield use(_birkhoff_by_logarithms, K=K.T, v=U, w=u, x=x, s=s)
    yield use(_two_contractions, a=_distance(U @ K, u @ K), b=spread(x), c=_distance(v, V), s=s)


@lemma(e=AMOUNT, r=NUMBER, s=FROM_ONE)
def _error_by_residual(e: Expr, r: Expr, s: Expr) -> Expr:
    """The step from a contraction to a bound a posteriori."""
    return fn.implies(e <= r + _rate(s) ** 2 * e, e <= r / (1 - _rate(s)))


@lemma(**CYCLE)
def sinkhorn_residual(K: Expr, U: Expr, V: Expr, v: Expr, s: Expr) -> Expr:
    """So the error of v is at most what one cycle changes of it, over 1 minus the factor."""
    u = U * (K @ V) / (K @ v)
    residual = spread(fn.log(v * (u @ K) / (V * (U @ K))))
    return fn.implies(_has_cross_ratios(K, s), _distance(v, V) <= residual / (1 - _rate(s)))


@sinkhorn_residual.hints
def _(K: Expr, U: Expr, V: Expr, v: Expr, s: Expr) -> Hints:
    u = U * (K @ V) / (K @ v)
    step, rest = fn.log(v * (u @ K) / (V * (U @ K))), fn.log(U @ K) - fn.log(u @ K)
    yield use(sinkhorn_contracts, K=K, U=U, V=V, v=v, s=s)
    yield use(_log_of_quotient, a=v, b=u @ K, c=V, e=U @ K)
    yield use(_spread_of_sum, x=step, y=rest, z=fn.log(v) - fn.log(V))
    yield use(_error_by_residual, e=_distance(v, V), r=spread(step), s=s)
