"""Generalized OT Problems (generalized-ot-problems.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, plan, tangent
from otcheck.suites.ot4ml.vocabulary import (
    CLOUD_M,
    CLOUDS,
    COST,
    COUPLING,
    ENTROPIC,
    EPSILON,
    LAW_M,
    POSITIVE_ENTROPIC,
    POSITIVE_N,
    SIZE,
    SMALL,
    Domains,
    Hints,
)

INPUTS: Domains = {
    "n": SMALL, "m": SMALL, "S": SMALL, "w": oc.Simplex("S", positive=True), "eps": EPSILON,
    "K": oc.Real(0.05, 1, ("S", "n", "m")),
}  # fmt: skip
COLUMN_POTENTIALS = oc.Real(-1, 1, ("S", "m"))
FULL_CLOUDS: Domains = CLOUDS | {"a": POSITIVE_N}


@oc.claim(
    source="prop-dual-entropic-barycenters", expect="proved",
    a=POSITIVE_N, X=oc.Real(0.01, 1, ("S", "n", "m")), h=oc.Real(-1, 1, ("S", "n")),
    g=COLUMN_POTENTIALS, **INPUTS,
)  # fmt: skip
def barycenter_dual(w: Expr, K: Expr, eps: Expr, a: Expr, X: Expr, h: Expr, g: Expr) -> Expr:
    """Potentials with Σ wₛfₛ = 0 are worth no more than any plans with a common row sum cost.

    The inputs bₛ are the plans' column sums. The book's dual leaves out the constant ε Σ wₛKₛ.
    """
    P, f = fn.let("P", a[:, None] * X / fn.sum(X, axis=2, keepdims=True)), fn.let("f", h - w @ h)
    scaled = K * fn.exp((f[:, :, None] + g[:, None, :]) / eps)
    dual = w @ (fn.sum(g * fn.sum(P, axis=1), axis=1) - eps * fn.sum(scaled - K, axis=(1, 2)))
    return dual <= eps * w @ fn.sum(fn.kl_div(P, K), axis=(1, 2))


@barycenter_dual.hints
def _(w: Expr, K: Expr, eps: Expr, a: Expr, X: Expr, h: Expr, g: Expr) -> Hints:
    P, f = a[:, None] * X / fn.sum(X, axis=2, keepdims=True), h - w @ h
    exponent = (f[:, :, None] + g[:, None, :]) / eps
    yield tangent(P, K * fn.exp(exponent))
    yield have(P * exponent - K * fn.exp(exponent) + K <= fn.kl_div(P, K))


@oc.claim(source="prop-dual-entropic-barycenters", expect="proved", g=COLUMN_POTENTIALS, **INPUTS)
def barycenter_scalings(w: Expr, K: Expr, eps: Expr, g: Expr) -> tuple[Expr, ...]:
    """The two values meet at the scalings exp(f / ε) and exp(g / ε), so both sides are optimal.

    For any g, one f has Σ wₛfₛ = 0 and gives the scaled kernels a common row sum.
    """
    h = -eps * fn.log(fn.einsum("sij,sj->si", K, fn.exp(g / eps)))
    f = fn.let("f", h - w @ h)
    P = fn.let("P", K * fn.exp((f[:, :, None] + g[:, None, :]) / eps))
    dual = w @ (fn.sum(g * fn.sum(P, axis=1), axis=1) - eps * fn.sum(P - K, axis=(1, 2)))
    rows = fn.sum(P, axis=2)
    return rows == w @ rows, dual == eps * w @ fn.sum(fn.kl_div(P, K), axis=(1, 2))


@oc.claim(
    source="prop-dual-entropic-barycenters",
    search_only="it needs optimal potentials to exist for any inputs, and they have no formula. "
    "barycenter-dual and barycenter-scalings prove the rest.",
    b=oc.Simplex("m", rows="S", positive=True), **INPUTS,
)  # fmt: skip
def barycenter_strong(S: Expr, n: Expr, m: Expr, w: Expr, K: Expr, eps: Expr, b: Expr) -> Expr:
    """For any inputs, the two problems have the same value."""
    primal = fn.minimize(
        lambda P: eps * w @ fn.sum(fn.kl_div(P, K) - K, axis=(1, 2)), oc.Real(0, shape=(S, n, m)),
        subject_to=lambda P: (fn.sum(P, axis=1) == b, fn.sum(P, axis=2) == fn.sum(P[0], axis=1)),
    )  # fmt: skip
    dual = fn.maximize(
        lambda f, g: fn.sum(w @ (g * b))
        - eps * fn.einsum("s,sij,sij->", w, K, fn.exp((f[:, :, None] + g[:, None]) / eps)),
        oc.Real(shape=(S, n)), oc.Real(shape=(S, m)), subject_to=lambda f, g: w @ f == 0,
    )  # fmt: skip
    return primal.value == dual.value


@oc.claim(
    source="prop-multimarginal-barycenter", expect="proved",
    S=SMALL, k=SIZE, d=SMALL, w=oc.Simplex("S"), P=oc.Simplex("k"),
    x=oc.Real(-1, 1, ("S", "k", "d")),
)  # fmt: skip
def joint_plan_mean(w: Expr, P: Expr, x: Expr) -> Expr:
    """The law of the means z of a joint plan's tuples is a candidate barycenter of no more cost.

    The plan puts the mass Pₜ on the tuple x[:, t], and the inputs are its marginals.
    """
    z = fn.let("z", fn.einsum("s,stk->tk", w, x))
    to_inputs = fn.exact_ot(P, P, fn.sum((z[:, None] - x[:, None]) ** 2, axis=3)).cost
    return w @ to_inputs <= w @ fn.sum((x - z) ** 2, axis=2) @ P


@joint_plan_mean.hints
def _(w: Expr, P: Expr, x: Expr) -> Hints:
    z = fn.einsum("s,stk->tk", w, x)
    yield plan(fn.exact_ot(P, P, fn.sum((z[:, None] - x[:, None]) ** 2, axis=3)), fn.diag(P))


@oc.claim(
    source="prop-multimarginal-barycenter",
    search_only="the argument glues S plans along their common marginal into one joint plan. The "
    "provers cannot tell that the digits in base n list each tuple of S points, so they cannot "
    "write that plan.",
    S=SMALL, n=SMALL, m=SMALL, d=oc.Dim(1, 2), k=oc.Dim(27, 27), w=oc.Simplex("S"),
    b=oc.Simplex("n", rows="S"), x=oc.Real(-1, 1, ("S", "n", "d")), a=LAW_M, y=CLOUD_M,
)  # fmt: skip
def multimarginal(S: Expr, n: Expr, k: Expr, w: Expr, b: Expr, x: Expr, a: Expr, y: Expr) -> Expr:
    """No candidate (a, y) costs less than the best joint plan, whose means are so a barycenter.

    The digits in base n of the first k ≥ nˢ numbers list the tuples of one point from each input.
    """
    digits = fn.mod(fn.arange(k) // n ** fn.arange(S)[:, None], n)
    picks = fn.let("E", fn.indicator(digits[:, :, None] == fn.arange(n)))
    z = fn.let("z", fn.einsum("s,sti,sik->tk", w, picks, x))
    cost = w @ fn.sum((picks @ x - z) ** 2, axis=2)
    best = fn.minimize(lambda P: P @ cost, oc.Simplex(k), subject_to=lambda P: P @ picks == b)
    to_inputs = fn.exact_ot(a, b, fn.sum((y[:, None] - x[:, None]) ** 2, axis=3)).cost
    return fn.implies(n**S <= k, best.value <= w @ to_inputs)


@oc.claim(
    source="prop-ot-first-variations-entropic", expect="proved", r=POSITIVE_N, **POSITIVE_ENTROPIC
)
def variation_in_the_law(a: Expr, b: Expr, C: Expr, eps: Expr, r: Expr) -> Expr:
    """The potential f is a subgradient of the entropic value in a.

    This holds at every a, and f is continuous in a, so it is the derivative.
    """
    here, there = (fn.sinkhorn(law, b, C, lam=1 / eps) for law in (a, r))
    f = fn.let("f", here.potentials[0] - eps * fn.log(a))
    change = there.objective - here.objective + eps * (fn.entropy(r) - fn.entropy(a))
    return f @ (r - a) <= change


@variation_in_the_law.hints
def _(a: Expr, b: Expr, C: Expr, eps: Expr, r: Expr) -> Hints:
    here, there = (fn.sinkhorn(law, b, C, lam=1 / eps) for law in (a, r))
    yield tangent(there.plan, here.plan * r[:, None] / a[:, None])


@oc.claim(source="prop-ot-first-variations-entropic", expect="proved", D=COST, **ENTROPIC)
def variation_in_the_cost(a: Expr, b: Expr, C: Expr, eps: Expr, D: Expr) -> Expr:
    """The plan is a supergradient of the entropic value in C, and so likewise its derivative."""
    here, there = (fn.sinkhorn(a, b, cost, lam=1 / eps) for cost in (C, D))
    return there.objective - here.objective <= fn.sum(here.plan * (D - C))


@oc.claim(source="prop-barycentric-projection-optimal", expect="proved", **FULL_CLOUDS)
def projection_is_optimal(a: Expr, b: Expr, x: Expr, y: Expr) -> Expr:
    """Sending each point to the mean z of its targets under an optimal plan is an optimal map."""
    z = fn.let("z", fn.exact_ot(a, b, fn.dist(x, y)).plan @ y / a[:, None])
    return fn.exact_ot(a, a, fn.dist(x, z)).cost == fn.sum(a @ (x - z) ** 2)


@projection_is_optimal.hints
def _(a: Expr, b: Expr, x: Expr, y: Expr) -> Hints:
    best = fn.exact_ot(a, b, fn.dist(x, y))
    onward = best.plan / a[:, None]
    projected = fn.exact_ot(a, a, fn.dist(x, onward @ y))
    yield plan(projected, fn.diag(a))
    yield plan(best, projected.plan @ onward)


@oc.claim(source="prop-barycentric-weak-ot", expect="proved", P=COUPLING, **FULL_CLOUDS)
def weak_below_w2(a: Expr, x: Expr, y: Expr, P: Expr) -> Expr:
    """Each coupling's barycentric cost is at most its quadratic cost, and so are their minima."""
    z = fn.let("z", P @ y / a[:, None])
    return fn.sum(a @ (x - z) ** 2) <= fn.sum(P * fn.dist(x, y))
