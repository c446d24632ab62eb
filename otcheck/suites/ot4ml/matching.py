"""Optimal Matching between Point Clouds (matching.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import use
from otcheck.suites.ot4ml.vocabulary import Function, Hints

DISTINCT, ON_CIRCLE = oc.Sorted("n", -2, 2, strict=True), oc.Sorted("n", 0, 1, True, open="hi")
PLANAR = oc.Real(-1, 1, shape=("n", 2))


@oc.claim(
    source="prop-matching-1d-monotone",
    search_only="the argument exchanges the targets of an inverted pair until none is left. No "
    "rule has that induction, and the provers know that points are sorted only where their number "
    "is fixed.",
    n=oc.Dim(2, 5), x=DISTINCT, y=DISTINCT, h=oc.ConvexFunction(strict=True),
    sigma=oc.Permutation("n"),
)  # fmt: skip
def monotone_matching(n: Expr, x: Expr, y: Expr, h: Function, sigma: Expr) -> Expr:
    """For a strictly convex h, the increasing assignment of sorted points is the only optimum."""
    is_another = fn.any(sigma != fn.arange(n))
    return fn.implies(is_another, fn.sum(h(x - y)) < fn.sum(h(x - y[sigma])))


@oc.claim(
    source="prop-circle-ot-cut",
    search_only="the argument cuts the circle open at a suitable point, and then needs the "
    "increasing assignment on the line, which monotone-matching leaves unproved.",
    n=oc.Dim(1, 5), x=ON_CIRCLE, y=ON_CIRCLE, p=oc.Real(1, 4, open="lo"), sigma=oc.Permutation("n"),
)  # fmt: skip
def circle_shift(n: Expr, x: Expr, y: Expr, p: Expr, sigma: Expr) -> Expr:
    """On a circle of length 1, no assignment costs less than the best cyclic shift."""
    gap, k = fn.abs(x[:, None] - y), fn.arange(n)
    C = fn.let("C", fn.minimum(gap, 1 - gap) ** p)
    shifts = fn.sum(C[k, fn.mod(k + k[:, None], n)], axis=1)
    return fn.min(shifts) <= fn.sum(C[k, sigma])


@oc.claim(
    source="Non-crossing optimal matchings", expect="proved",
    n=oc.Dim(2, 4), x=PLANAR, y=PLANAR,
)  # fmt: skip
def non_crossing(n: Expr, x: Expr, y: Expr) -> Expr:
    """In the plane, an assignment xᵢ ↦ yᵢ in which two segments cross is not the shortest.

    Two segments cross if each has its ends strictly on opposite sides of the other's line.
    """
    normal = fn.stack([y[:, 1] - x[:, 1], x[:, 0] - y[:, 0]], axis=1)
    level = fn.sum(normal * x, axis=1, keepdims=True)
    separates = (normal @ x.T - level) * (normal @ y.T - level)
    crossing = fn.any((separates < 0) & (separates.T < 0) & (fn.eye(n) == 0))
    C, uniform = fn.dist(x, y, "euclidean"), fn.ones(n) / n
    return fn.implies(crossing, n * fn.exact_ot(uniform, uniform, C).cost < fn.trace(C))


@non_crossing.hints
def _(x: Expr, y: Expr) -> Hints:
    yield use(oc.lemmas.uncrossing_saves, x=x, y=y)
    yield use(oc.lemmas.exchange_saves, M=fn.dist(x, y, "euclidean"))
