"""Monge Problem between Measures (monge.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, plan, use
from otcheck.suites.ot4ml.vocabulary import (
    CLOUDS,
    DEFINITE,
    EXPONENT,
    LAW_M,
    LAW_N,
    LINE_M,
    LINE_N,
    METRIC,
    SEMIDEFINITE,
    SHARE,
    SIZE,
    SMALL,
    Domains,
    Hints,
)

ON_THE_LINE: Domains = {"n": SIZE, "m": SIZE, "a": LAW_N, "b": LAW_M, "x": LINE_N, "y": LINE_M}
FACTOR = oc.Real(-1, 1, shape=("d", "k"))


@oc.claim(
    source="prop-directed-monge-distance", expect="proved",
    n=SIZE, a=LAW_N, D=METRIC, p=EXPONENT, T=oc.Map("n"), S=oc.Map("n"),
)  # fmt: skip
def monge_triangle(n: Expr, a: Expr, D: Expr, p: Expr, T: Expr, S: Expr) -> tuple[Expr, ...]:
    """Monge's distance obeys the triangle inequality, and is 0 only between equal laws.

    If T pushes a to b and S pushes b to c, then S ∘ T pushes a to c, at no more than both costs.
    """
    i, b = fn.arange(n), fn.let("b", fn.bincount(T, a, n))
    ab, bc, ac = ((r @ D[i, to] ** p) ** (1 / p) for r, to in [(a, T), (b, S), (a, S[T])])
    pushes = fn.bincount(S[T], a, n) == fn.bincount(S, b, n)
    return pushes, ac <= ab + bc, fn.implies(ab == 0, fn.all(a == b))


@monge_triangle.hints
def _(n: Expr, a: Expr, D: Expr, p: Expr, T: Expr, S: Expr) -> Hints:
    i, b = fn.arange(n), fn.bincount(T, a, n)
    x, y, z = D[i, T], D[T, S[T]], D[i, S[T]]
    A, B, C = a @ x**p, b @ D[i, S] ** p, a @ z**p
    yield use(oc.lemmas.minkowski_dominated, w=a, x=x, y=y, z=z, A=A, B=B, C=C, p=p)
    yield have(D**p + fn.eye(n) > 0)
    yield use(oc.lemmas.free_plan_stays, P=a[:, None] * fn.eye(n)[T], M=D**p)
    yield use(oc.lemmas.entry_below_sum, x=abs(a - b))


@oc.claim(
    source="prop-wass-quantile-1d",
    search_only="it rests on sweep-is-optimal, and on merging the levels at which two quantile "
    "functions jump. The provers know nothing of sorting or of weighted quantiles.",
    p=EXPONENT, **ON_THE_LINE,
)  # fmt: skip
def quantile_formula(a: Expr, b: Expr, x: Expr, y: Expr, p: Expr) -> Expr:
    """On the line, W_p^p is the integral of |Q − R|^p, for the two quantile functions Q and R.

    Both are constant between the levels t at which one of them jumps.
    """
    t = fn.let("t", fn.sort(fn.concatenate([fn.cumsum(a) - a, fn.cumsum(b) - b, [1]])))
    middles = fn.clip((t[:-1] + t[1:]) / 2, 0, 1)
    Q, R = (fn.quantile(z, middles, method="inverted_cdf", weights=w) for z, w in [(x, a), (y, b)])
    return fn.exact_ot(a, b, fn.abs(x[:, None] - y) ** p).cost == fn.abs(Q - R) ** p @ fn.diff(t)


@oc.claim(
    source="prop-wass-quantile-1d",
    search_only="the argument sums over the gaps between neighbours in the merged list of points, "
    "and the provers know nothing of sorting.",
    **ON_THE_LINE,
)  # fmt: skip
def w1_by_distribution_functions(a: Expr, b: Expr, x: Expr, y: Expr) -> Expr:
    """On the line, W₁ is the area between the two distribution functions."""
    t = fn.let("t", fn.sort(fn.concatenate([x, y])))
    F, G = fn.indicator(x <= t[:-1, None]) @ a, fn.indicator(y <= t[:-1, None]) @ b
    return fn.exact_ot(a, b, fn.abs(x[:, None] - y)).cost == fn.abs(F - G) @ fn.diff(t)


@oc.claim(source="prop-gaussian-w2-bures", expect="proved", d=SMALL, A=DEFINITE, B=DEFINITE)
def gaussian_map(A: Expr, B: Expr) -> tuple[Expr, ...]:
    """The book's matrix T is positive, takes the covariance A to B, and costs Bures²(A, B)."""
    root = fn.sqrtm(A)
    T = fn.let("T", fn.inv(root) @ fn.sqrtm(root @ B @ root) @ fn.inv(root))
    cost = fn.trace(A + B - 2 * T @ A)
    return fn.eigvalsh(T) > 0, T @ A @ T == B, cost == fn.bures(A, B) ** 2


@gaussian_map.hints
def _(d: Expr, A: Expr, B: Expr) -> Hints:
    root = fn.sqrtm(A)
    T = fn.let("T", fn.inv(root) @ fn.sqrtm(root @ B @ root) @ fn.inv(root))
    yield have(
        fn.chain(
            fn.trace((fn.eye(d) - T) @ A @ (fn.eye(d) - T).T),
            "==", fn.trace(A) + fn.trace(T @ A @ T) - 2 * fn.trace(T @ A),
            "==", fn.trace(A) + fn.trace(B) - 2 * fn.trace(fn.sqrtm(root @ B @ root)),
        )
    )  # fmt: skip
    yield use(oc.lemmas.fidelity_as_trace, A=A, B=B, K=root @ B @ root)


@oc.claim(
    source="prop-gaussian-w2-bures", expect="proved", d=SMALL, k=oc.Dim(1, 6), F=FACTOR, G=FACTOR
)
def gaussian_lower_bound(F: Expr, G: Expr) -> Expr:
    """No coupling of two centred Gaussians costs less than Bures² of their covariances.

    The cost depends on the joint covariance alone, which is that of (Fξ, Gξ) for a standard ξ.
    """
    return fn.bures(F @ F.T, G @ G.T) ** 2 <= fn.sum((F - G) ** 2)


@oc.claim(source="prop-bures-second-moment-lift", expect="proved", **CLOUDS)
def bures_below_w2(a: Expr, b: Expr, x: Expr, y: Expr) -> Expr:
    """Two measures are at least as far apart in W₂ as their second moments are in Bures' metric."""
    A, B = fn.einsum("i,ik,il->kl", a, x, x), fn.einsum("j,jk,jl->kl", b, y, y)
    return fn.bures(A, B) ** 2 <= fn.exact_ot(a, b, fn.dist(x, y)).cost


@bures_below_w2.hints
def _(a: Expr, b: Expr, x: Expr, y: Expr) -> Hints:
    A, B = fn.einsum("i,ik,il->kl", a, x, x), fn.einsum("j,jk,jl->kl", b, y, y)
    P = fn.exact_ot(a, b, fn.dist(x, y)).plan
    yield use(oc.lemmas.coupling_above_bures, P=P, x=x, y=y, A=A, B=B)


@oc.claim(source="prop-bures-second-moment-lift", expect="proved", d=SMALL, A=DEFINITE, B=DEFINITE)
def bures_is_reached(d: Expr, A: Expr, B: Expr) -> tuple[Expr, ...]:
    """Some measures of d atoms with the second moments A and B are exactly that far apart."""
    rotation, _ = fn.polar(fn.sqrtm(A) @ fn.sqrtm(B))
    x, y = fn.sqrt(d) * fn.sqrtm(A), fn.sqrt(d) * rotation @ fn.sqrtm(B)
    W = fn.exact_ot(fn.ones(d) / d, fn.ones(d) / d, fn.dist(x, y)).cost
    return x.T @ x / d == A, y.T @ y / d == B, W == fn.bures(A, B) ** 2


@bures_is_reached.hints
def _(d: Expr, A: Expr, B: Expr) -> Hints:
    rotation, _ = fn.polar(fn.sqrtm(A) @ fn.sqrtm(B))
    x, y = fn.sqrt(d) * fn.sqrtm(A), fn.sqrt(d) * rotation @ fn.sqrtm(B)
    best = fn.exact_ot(fn.ones(d) / d, fn.ones(d) / d, fn.dist(x, y))
    yield have(fn.sqrt(d) ** 2 == d)
    yield use(oc.lemmas.polar_factor, M=fn.sqrtm(A) @ fn.sqrtm(B))
    yield have(x.T @ x / d == A)
    yield have(y.T @ y / d == B)
    yield use(oc.lemmas.coupling_above_bures, P=best.plan, x=x, y=y, A=A, B=B)
    yield have(fn.sum(best.plan * fn.dist(x, y)) == best.cost)
    yield plan(best, fn.eye(d) / d)


@oc.claim(
    source="prop-bures-metric-convex", expect="proved",
    d=SMALL, A=SEMIDEFINITE, B=SEMIDEFINITE, C=SEMIDEFINITE,
)  # fmt: skip
def bures_metric(A: Expr, B: Expr, C: Expr) -> tuple[Expr, ...]:
    """Bures' distance is symmetric, obeys the triangle inequality, and separates matrices."""
    ab = fn.bures(A, B)
    separates = fn.implies(fn.any(A != B), ab > 0)
    return ab == fn.bures(B, A), fn.bures(A, C) <= ab + fn.bures(B, C), separates


@oc.claim(
    source="prop-bures-metric-convex", expect="proved",
    d=SMALL, A=SEMIDEFINITE, B=SEMIDEFINITE, C=SEMIDEFINITE, D=SEMIDEFINITE, t=SHARE,
)  # fmt: skip
def bures_convex(A: Expr, B: Expr, C: Expr, D: Expr, t: Expr) -> Expr:
    """Its square is convex in both matrices together."""
    mixed = fn.bures((1 - t) * A + t * C, (1 - t) * B + t * D)
    return mixed**2 <= (1 - t) * fn.bures(A, B) ** 2 + t * fn.bures(C, D) ** 2


@bures_convex.hints
def _(A: Expr, B: Expr, C: Expr, D: Expr, t: Expr) -> Hints:
    E, F = (1 - t) * A + t * C, (1 - t) * B + t * D
    yield use(oc.lemmas.fidelity_concave, a=1 - t, b=t, A=A, B=B, C=C, D=D, E=E, F=F)
