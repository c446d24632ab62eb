"""Semi-discrete and W₁ (semidiscr-w1.tex)."""

import math

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, plan
from otcheck.suites.ot4ml.vocabulary import (
    COST,
    LAW_M,
    LAW_N,
    LINE_M,
    LINE_N,
    METRIC,
    SIZE,
    VECTOR_N,
    Hints,
)


@oc.claim(
    source="prop-free-masses-voronoi", expect="proved", n=SIZE, m=SIZE, a=LAW_N, b=LAW_M, C=COST
)
def voronoi(a: Expr, b: Expr, C: Expr) -> tuple[Expr, ...]:
    """No weights b cost less than sending each point to a nearest site, and those of the cells do.

    The cost is any matrix. A point with several nearest sites is shared equally between them.
    """
    least = fn.min(C, axis=1)
    nearest = fn.indicator(C <= least[:, None])
    cells = fn.let("w", a @ (nearest / fn.sum(nearest, axis=1, keepdims=True)))
    return a @ least <= fn.exact_ot(a, b, C).cost, fn.exact_ot(a, cells, C).cost == a @ least


@voronoi.hints
def _(a: Expr, C: Expr) -> Hints:
    least = fn.min(C, axis=1)
    nearest = fn.indicator(C <= least[:, None])
    count = fn.sum(nearest, axis=1, keepdims=True)
    shares = nearest / count
    yield have(count >= 1)
    yield have(shares >= 0)
    yield have(fn.sum(shares, axis=1) == 1)
    yield have(nearest * C == nearest * least[:, None])
    yield have(fn.sum(shares * C, axis=1) == least)
    yield plan(fn.exact_ot(a, a @ shares, C), a[:, None] * shares)


@oc.claim(
    source="prop-1d-equal-weight-quantization",
    search_only="it rests on the optimality of the north-west plan on the line, which "
    "sweep-is-optimal leaves unproved.",
    n=SIZE, m=SIZE, a=LAW_N, x=LINE_N, y=LINE_M,
)  # fmt: skip
def equal_weights(m: Expr, a: Expr, x: Expr, y: Expr) -> Expr:
    """The m equal atoms nearest to a law are the means z of its quantiles over m equal bins.

    Any sorted atoms y cost the variance within the bins, and the mean of (y − z)² besides.
    """
    A, k = fn.cumsum(a)[:, None], fn.arange(m)
    in_bin = fn.maximum(fn.minimum(A, (k + 1) / m) - fn.maximum(A - a[:, None], k / m), 0)
    z = fn.let("z", m * x @ in_bin)
    cost = fn.exact_ot(a, fn.ones(m) / m, (x[:, None] - y) ** 2).cost
    return cost == fn.sum(in_bin * (x[:, None] - z) ** 2) + fn.mean((y - z) ** 2)


@oc.claim(source="prop-w1-c-transform-lipschitz", expect="proved", n=SIZE, D=METRIC, f=VECTOR_N)
def metric_transform(D: Expr, f: Expr) -> tuple[Expr, ...]:
    """For a metric cost, c-transforms are 1-Lipschitz, and a 1-Lipschitz f is one: that of −f.

    Its own transform is −f.
    """
    g = fn.let("g", fn.min(D - f[:, None], axis=0))
    opposite = fn.all(g == -f) & fn.all(fn.min(D + f[:, None], axis=0) == f)
    return g[:, None] - g <= D, fn.implies(fn.all(f[:, None] - f <= D), opposite)


@oc.claim(
    source="prop-graph-w1-beckmann",
    search_only="a plan must be routed along shortest paths, and a flow split into paths. Both are "
    "inductions over the graph that no rule has.",
    n=SIZE, a=LAW_N, b=LAW_N, L=oc.SymmetricCost("n"),
)  # fmt: skip
def beckmann(n: Expr, a: Expr, b: Expr, L: Expr) -> Expr:
    """On a connected graph, W₁ is the cheapest flow of a − b, and the best Lipschitz potential.

    L holds the edges' lengths, and 0 where there is none. A flow has an entry for each direction.
    """
    D, edges = fn.let("D", fn.shortest_path(L)), fn.indicator(L > 0)
    flow = fn.minimize(
        lambda F: fn.sum(L * F), oc.Real(0, shape=(n, n)),
        subject_to=lambda F: fn.sum(edges * (F - F.T), axis=1) == a - b,
    )  # fmt: skip
    dual = fn.maximize(
        lambda f: f @ (a - b), oc.Real(shape=n), subject_to=lambda f: edges * (f[:, None] - f) <= L
    )
    W = fn.exact_ot(a, b, D).cost
    return fn.implies(fn.all(D < math.inf), (flow.value == W) & (dual.value == W))
