"""Lemmas on norms and on |x|ᵖ, from which costs with a real exponent get their inequalities."""

from functools import partial
from typing import Any

from otcheck import fn
from otcheck.fn import Expr
from otcheck.prove.hinting import have, use
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.script import ProofScript
from otcheck.prove.library.convexity import minkowski_norms
from otcheck.prove.library.entries import AMOUNT, MASSES, NUMBER, SIZE, VECTOR, Hints, lemma
from otcheck.prove.library.inequalities import minkowski
from otcheck.prove.library.powers import FROM_ONE, power_rises
from otcheck.search.domains import Real

ABOVE_ZERO, BEYOND_ONE = Real(0, 10, open="lo"), Real(1, 4, open="lo")
STEPS: dict[str, Any] = {"s": ABOVE_ZERO, "t": ABOVE_ZERO, "p": BEYOND_ONE}


def _is_below_chord(x: Expr, s: Expr, t: Expr, p: Expr) -> Expr:
    return (s + t) * abs(x) ** p < t * abs(x - s) ** p + s * abs(x + t) ** p


@lemma(d=SIZE, w=MASSES, x=MASSES, y=MASSES, z=MASSES, A=AMOUNT, B=AMOUNT, C=AMOUNT, p=FROM_ONE)
def minkowski_dominated(
    w: Expr, x: Expr, y: Expr, z: Expr, A: Expr, B: Expr, C: Expr, p: Expr
) -> Expr:
    """If z ≤ x + y, the same holds of their p-norms, and of bounds on those."""
    bounds = (w @ x**p <= A) & (w @ y**p <= B) & (C <= w @ z**p)
    return fn.implies(fn.all(z <= x + y) & bounds, C ** (1 / p) <= A ** (1 / p) + B ** (1 / p))


@minkowski_dominated.hints
def _(w: Expr, x: Expr, y: Expr, z: Expr, A: Expr, B: Expr, C: Expr, p: Expr) -> Hints:
    yield use(power_rises, x=z, y=x + y, p=p)
    yield use(power_rises, x=C, y=w @ (x + y) ** p, p=1 / p)
    yield use(power_rises, x=w @ x**p, y=A, p=1 / p)
    yield use(power_rises, x=w @ y**p, y=B, p=1 / p)
    yield use(minkowski_norms, w=w, x=x, y=y, p=p)


@lemma(x=NUMBER, y=NUMBER)
def triangle(x: Expr, y: Expr) -> Expr:
    """The triangle inequality for numbers."""
    return abs(x + y) <= abs(x) + abs(y)


@lemma(d=SIZE, x=VECTOR, y=VECTOR, u=VECTOR, v=VECTOR)
def quadrilateral(x: Expr, y: Expr, u: Expr, v: Expr) -> Expr:
    """A distance changes by no more than its two ends move."""
    return abs(fn.l2(x - y) - fn.l2(u - v)) <= fn.l2(x - u) + fn.l2(y - v)


@quadrilateral.hints
def _(x: Expr, y: Expr, u: Expr, v: Expr) -> Hints:
    yield use(minkowski, x=x - u, y=u - y)
    yield use(minkowski, x=u - v, y=v - y)
    yield use(minkowski, x=u - x, y=x - v)
    yield use(minkowski, x=x - y, y=y - v)


@lemma(x=NUMBER, p=BEYOND_ONE)
def _strict_bernoulli(x: Expr, p: Expr) -> Expr:
    """Away from 1, |x|ᵖ lies strictly above its tangent there."""
    return fn.implies(x != 1, 1 + p * (x - 1) < abs(x) ** p)


@lemma(x=ABOVE_ZERO, y=NUMBER, p=BEYOND_ONE)
def _power_of_ratio(x: Expr, y: Expr, p: Expr) -> Expr:
    """The power of a quotient is the quotient of the powers."""
    return abs(y / x) ** p * abs(x) ** p == abs(y) ** p


@lemma(x=ABOVE_ZERO, **STEPS)
def _below_chord_on_the_right(x: Expr, s: Expr, t: Expr, p: Expr) -> Expr:
    """At x > 0, both ends of a chord lie above the tangent."""
    return _is_below_chord(x, s, t, p)


@_below_chord_on_the_right.hints
def _(x: Expr, s: Expr, t: Expr, p: Expr) -> Hints:
    for y in (x - s, x + t):
        yield use(_strict_bernoulli, x=y / x, p=p)
        yield use(_power_of_ratio, x=x, y=y, p=p)
    yield have(s + t < t * abs((x - s) / x) ** p + s * abs((x + t) / x) ** p)


@lemma(x=NUMBER, **STEPS)
def _below_chord_at_zero(x: Expr, s: Expr, t: Expr, p: Expr) -> Expr:
    """At 0 the power vanishes, and at the ends of the chord it does not."""
    return fn.implies(x == 0, _is_below_chord(x, s, t, p))


@lemma(x=NUMBER, **STEPS)
def _below_chord(x: Expr, s: Expr, t: Expr, p: Expr) -> Expr:
    """The left half of the line mirrors the right."""
    return _is_below_chord(x, s, t, p)


@_below_chord.derivation
def _(script: ProofScript) -> Node:
    x, s, t, p = (v() for v in script.variables("x s t p"))
    right = partial(ProofScript.lemma, entry=_below_chord_on_the_right, x=x, s=s, t=t, p=p)
    left = partial(right, x=-x, s=t, t=s)
    middle = partial(right, entry=_below_chord_at_zero)
    return script.cases(x, right, lambda script: script.cases(-x, left, middle))


@lemma(x=NUMBER, **STEPS)
def power_increments_rise(x: Expr, s: Expr, t: Expr, p: Expr) -> Expr:
    """For p > 1, |x|ᵖ is strictly convex: a step of s gains more from x + t than from x."""
    return abs(x + s) ** p - abs(x) ** p < abs(x + s + t) ** p - abs(x + t) ** p


@power_increments_rise.hints
def _(x: Expr, s: Expr, t: Expr, p: Expr) -> Hints:
    yield use(_below_chord, x=x + s, s=s, t=t, p=p)
    yield use(_below_chord, x=x + t, s=t, t=s, p=p)
    yield have(abs(x + s) ** p + abs(x + t) ** p < abs(x) ** p + abs(x + s + t) ** p, times=s + t)
