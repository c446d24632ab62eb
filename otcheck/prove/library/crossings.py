"""Lemmas on matchings that an exchange of two targets improves."""

from typing import Any

from otcheck import fn
from otcheck.fn import Expr
from otcheck.prove.hinting import have, split, use
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.script import ProofScript
from otcheck.prove.library.entries import AMOUNT, NUMBER, SIZE, Hints, lemma, on_request
from otcheck.prove.library.vanishing import entry_below_sum
from otcheck.search.domains import Cost, Real

ABOVE_ZERO = Real(0, 10, open="lo")
POINTS = Real(-1, 1, ("d", 2))
SIDES: dict[str, Any] = dict.fromkeys(("u0", "u1", "v0", "v1"), NUMBER)


def _length(x0: Expr, x1: Expr) -> Expr:
    return fn.sqrt(x0**2 + x1**2)


def _saved(M: Expr) -> Expr:
    """At i, j: what the identity assignment saves if i and j exchange their targets."""
    return fn.diag(M)[:, None] + fn.diag(M) - M - M.T


@lemma(d=SIZE, M=Cost("d"))
def exchange_saves(d: Expr, M: Expr) -> Expr:
    """The optimal cost is below that of the identity by what any exchange of two targets saves."""
    least = fn.exact_ot(fn.ones(d) / d, fn.ones(d) / d, M).cost
    return fn.max(_saved(M)) <= fn.trace(M) - d * least


@exchange_saves.hints
def _(d: Expr, M: Expr) -> Hints:
    f, g = fn.exact_ot(fn.ones(d) / d, fn.ones(d) / d, M).potentials
    slack, one = fn.diag(M) - f - g, fn.eye(d)
    yield have(slack >= 0)
    yield use(entry_below_sum, x=slack * (1 - one))
    yield have((1 - one) * (slack[:, None] + slack) <= fn.sum(slack))
    yield have((1 - one) * (M - f[:, None] - g) >= 0)
    yield have(_saved(M) <= fn.sum(slack))


@lemma(a=AMOUNT, b=AMOUNT, c=AMOUNT, q=NUMBER, s=ABOVE_ZERO, t=ABOVE_ZERO)
def _strict_triangle(a: Expr, b: Expr, c: Expr, q: Expr, s: Expr, t: Expr) -> Expr:
    """For lengths a and b with the inner product q, and the length c of a combination."""
    given = (q**2 < a**2 * b**2) & (c**2 <= (s * a) ** 2 + 2 * s * t * q + (t * b) ** 2)
    return fn.implies(given, c < s * a + t * b)


@_strict_triangle.hints
def _(a: Expr, b: Expr, c: Expr, q: Expr, s: Expr, t: Expr) -> Hints:
    yield have(q < a * b, power=2)
    yield have(c < s * a + t * b, power=2)


@lemma(w0=NUMBER, w1=NUMBER, s=ABOVE_ZERO, t=ABOVE_ZERO, **SIDES)
def _shortcut(u0: Expr, u1: Expr, v0: Expr, v1: Expr, w0: Expr, w1: Expr, s: Expr, t: Expr) -> Expr:
    """In the plane, w = s u + t v is shorter than its two parts unless u and v are parallel."""
    given = ((u0 * v1 - u1 * v0) ** 2 > 0) & (w0 == s * u0 + t * v0) & (w1 == s * u1 + t * v1)
    return fn.implies(given, _length(w0, w1) < s * _length(u0, u1) + t * _length(v0, v1))


@_shortcut.hints
def _(u0: Expr, u1: Expr, v0: Expr, v1: Expr, w0: Expr, w1: Expr, s: Expr, t: Expr) -> Hints:
    a, b, c = _length(u0, u1), _length(v0, v1), _length(w0, w1)
    yield have(a**2 == u0**2 + u1**2)
    yield have(b**2 == v0**2 + v1**2)
    yield have(a**2 * b**2 == (u0**2 + u1**2) * (v0**2 + v1**2))
    yield have(w0**2 == (s * u0 + t * v0) ** 2)
    yield have(w1**2 == (s * u1 + t * v1) ** 2)
    yield use(_strict_triangle, a=a, b=b, c=c, q=u0 * v0 + u1 * v1, s=s, t=t)


@lemma(a=NUMBER, b=NUMBER)
def _has_slope(a: Expr, b: Expr) -> Expr:
    """An affine function with values of opposite signs at 0 and 1 is not constant."""
    return fn.implies(a * (a + b) < 0, b**2 > 0)


@lemma(a=NUMBER, b=NUMBER, t=NUMBER)
def _root_between(a: Expr, b: Expr, t: Expr) -> tuple[Expr, ...]:
    """Its root lies between 0 and 1."""
    is_root = (a * (a + b) < 0) & (a + t * b == 0)
    return fn.implies(is_root, t > 0), fn.implies(is_root, t < 1)


@lemma(w0=NUMBER, w1=NUMBER, **SIDES)
def _diagonals(u0: Expr, u1: Expr, v0: Expr, v1: Expr, w0: Expr, w1: Expr) -> Expr:
    """If the segments from 0 to u and from w to w + v cross, exchanging ends shortens them."""
    turn, first, second = u0 * v1 - u1 * v0, u0 * w1 - u1 * w0, w0 * v1 - w1 * v0
    is_crossed = (first * (first + turn) < 0) & (second * (second - turn) < 0)
    after = _length(w0 + v0, w1 + v1) + _length(u0 - w0, u1 - w1)
    return fn.implies(is_crossed, after < _length(u0, u1) + _length(v0, v1))


@_diagonals.hints
def _(u0: Expr, u1: Expr, v0: Expr, v1: Expr, w0: Expr, w1: Expr) -> Hints:
    turn, first, second = u0 * v1 - u1 * v0, u0 * w1 - u1 * w0, w0 * v1 - w1 * v0
    s, t, sides = second / turn, -first / turn, {"u0": u0, "u1": u1, "v0": v0, "v1": v1}
    yield use(_has_slope, a=first, b=turn)
    yield have(turn * (1 / turn) == 1, times=turn**2)
    yield have(first + t * turn == 0)
    yield have(s * turn == second)
    yield use(_root_between, a=first, b=turn, t=t)
    yield use(_root_between, a=-second, b=turn, t=s)
    yield have(w0 == s * u0 - t * v0)
    yield have(w1 == s * u1 - t * v1)
    yield use(_shortcut, w0=w0 + v0, w1=w1 + v1, s=s, t=1 - t, **sides)
    yield use(_shortcut, w0=u0 - w0, w1=u1 - w1, s=1 - s, t=t, **sides)


@lemma(w0=NUMBER, w1=NUMBER, **SIDES)
def _crossing_is_longer(u0: Expr, u1: Expr, v0: Expr, v1: Expr, w0: Expr, w1: Expr) -> Expr:
    """The same between indicators, which holds of every pair of segments."""
    turn, first, second = u0 * v1 - u1 * v0, u0 * w1 - u1 * w0, w0 * v1 - w1 * v0
    crosses = fn.indicator(first * (first + turn) < 0) * fn.indicator(second * (second - turn) < 0)
    after = _length(w0 + v0, w1 + v1) + _length(u0 - w0, u1 - w1)
    return crosses <= fn.indicator(after < _length(u0, u1) + _length(v0, v1))


@_crossing_is_longer.derivation
def _(script: ProofScript) -> Node:
    names = "u0 u1 v0 v1 w0 w1"
    values = dict(zip(names.split(), script.variables(names), strict=True))
    u0, u1, v0, v1, w0, w1 = (x() for x in values.values())
    turn, first, second = u0 * v1 - u1 * v0, u0 * w1 - u1 * w0, w0 * v1 - w1 * v0

    def plainly(script: ProofScript) -> Node:
        return script.show(script.goal)

    def if_crossed(script: ProofScript) -> Node:
        return plainly(script.knowing(script.lemma(_diagonals, **values)))

    def if_separated(script: ProofScript) -> Node:
        return script.cases(second * (turn - second), if_crossed, plainly)

    return script.cases(-first * (first + turn), if_separated, plainly)


@on_request
@lemma(d=SIZE, x=POINTS, y=POINTS)
def uncrossing_saves(d: Expr, x: Expr, y: Expr) -> Expr:
    """If two of the segments xᵢyᵢ in the plane cross, some exchange of targets shortens them."""
    normal = fn.stack([y[:, 1] - x[:, 1], x[:, 0] - y[:, 0]], axis=1)
    level = fn.sum(normal * x, axis=1, keepdims=True)
    separates = (normal @ x.T - level) * (normal @ y.T - level)
    crossing = fn.any((separates < 0) & (separates.T < 0) & (fn.eye(d) == 0))
    return fn.implies(crossing, fn.max(_saved(fn.dist(x, y, "euclidean"))) > 0)


@uncrossing_saves.hints
def _(x: Expr, y: Expr) -> Hints:
    M, lengths = fn.dist(x, y, "euclidean"), fn.l2(y - x, axis=1)
    saved, most = lengths[:, None] + lengths - M - M.T, fn.max(_saved(M))
    vectors = {"u": (y - x)[:, None], "v": (y - x)[None], "w": x - x[:, None]}
    yield split(most > 0)
    yield have(lengths == fn.diag(M))
    yield have(saved <= most)
    yield use(_crossing_is_longer, **{f"{z}{k}": vectors[z][..., k] for z in "uvw" for k in (0, 1)})
    yield have(fn.indicator(saved > 0) <= fn.indicator(most > 0))
    yield have(fn.indicator(most > 0) >= 1)
    yield have(fn.indicator(most > 0) <= 0)
