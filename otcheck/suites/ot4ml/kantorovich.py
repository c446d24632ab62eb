"""Kantorovich Relaxation (kantorovich.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, plan, split, use
from otcheck.suites.ot4ml.vocabulary import (
    CLOUDS,
    CONVEX,
    COST,
    COUPLING,
    EXPONENT,
    HYPOTHESIS,
    LAW_M,
    LAW_N,
    LINE_M,
    LINE_N,
    METRIC,
    POSITIVE_M,
    POSITIVE_N,
    READING,
    SEVERAL,
    SHARE,
    SIZE,
    SMALL,
    Domains,
    Function,
    Hints,
)

PROBLEM: Domains = {"n": SIZE, "m": SIZE, "a": LAW_N, "b": LAW_M, "C": COST}
INCREASING, LOSS = oc.Sorted(2, -4, 4, strict=True), oc.Real(-1, 1, "n")


@oc.claim(
    source="prop-discrete-product-coupling-degenerate", expect="proved",
    n=SIZE, m=SIZE, a=POSITIVE_N, b=POSITIVE_M, C=COST, P=COUPLING,
)  # fmt: skip
def product_is_degenerate(a: Expr, b: Expr, C: Expr, P: Expr) -> Expr:
    """If the product of positive marginals is optimal, so is every coupling.

    For its excess over the optimum is at least min a · min b times that of any coupling.
    """
    least = fn.exact_ot(a, b, C).cost
    return fn.min(a) * fn.min(b) * (fn.sum(P * C) - least) <= a @ C @ b - least


@product_is_degenerate.hints
def _(a: Expr, b: Expr, C: Expr, P: Expr) -> Hints:
    f, g = fn.exact_ot(a, b, C).potentials
    floor, product = fn.min(a) * fn.min(b), fn.outer(a, b)
    yield have((P <= 1) & (0 <= floor) & (floor <= product))
    yield have(floor * P <= product)
    yield have((product - floor * P) * (C - f[:, None] - g) >= 0)


@oc.claim(
    source="prop-sparse-optimal-plans",
    search_only="the argument pushes mass around a cycle of the support until a cell is empty, and "
    "repeats that. No rule has this induction on the support.",
    n=SMALL, m=SMALL, a=LAW_N, b=LAW_M, C=COST,
)  # fmt: skip
def sparse_plan(n: Expr, m: Expr, a: Expr, b: Expr, C: Expr) -> Expr:
    """Some n + m − 1 cells hold an optimal plan: a toll on all the others adds nothing."""
    tolled = fn.minimize(
        lambda toll: fn.exact_ot(a, b, C + fn.reshape(toll, (n, m))).cost,
        oc.Map(n * m, 2),
        subject_to=lambda toll: fn.sum(1 - toll) == n + m - 1,
    )
    return tolled.value == fn.exact_ot(a, b, C).cost


@oc.claim(
    source="prop-northwest-corner",
    search_only="the entries are counted along the sweep, which moves through rows and columns "
    "together. The rule for loops follows a single index.",
    n=SIZE, m=SIZE, a=LAW_N, b=LAW_M,
)  # fmt: skip
def north_west(n: Expr, m: Expr, a: Expr, b: Expr) -> tuple[Expr, ...]:
    """The north-west plan is a coupling with at most n + m − 1 entries, and no cycle among them.

    The sweep gives each cell the overlap of two steps of the cumulative sums. No cell that it fills
    lies both below and left of another, and such a staircase has no cycle.
    """
    A, B = fn.cumsum(a)[:, None], fn.cumsum(b)
    P = fn.let("P", fn.maximum(fn.minimum(A, B) - fn.maximum(A - a[:, None], B - b), 0))
    right = fn.sum(P, axis=1)[:, None] - fn.cumsum(P, axis=1)
    marginals = fn.all(fn.sum(P, axis=1) == a) & fn.all(fn.sum(P, axis=0) == b)
    staircase = P * (fn.cumsum(right, axis=0) - right) == 0
    return marginals, fn.sum(fn.indicator(P > 0)) <= n + m - 1, staircase


@oc.claim(
    source="prop-1d-weighted-sweep",
    search_only="optimal potentials are built cell by cell along the staircase, which no rule for "
    "induction follows. Also, the provers know that points are sorted only where their number is "
    "fixed.",
    n=SIZE, m=SIZE, a=LAW_N, b=LAW_M, x=LINE_N, y=LINE_M, h=CONVEX,
)  # fmt: skip
def sweep_is_optimal(a: Expr, b: Expr, x: Expr, y: Expr, h: Function) -> Expr:
    """Between sorted points, the north-west plan is optimal for every convex cost h(x − y)."""
    A, B = fn.cumsum(a)[:, None], fn.cumsum(b)
    P = fn.let("P", fn.maximum(fn.minimum(A, B) - fn.maximum(A - a[:, None], B - b), 0))
    C = fn.let("C", h(x[:, None] - y))
    return fn.sum(P * C) == fn.exact_ot(a, b, C).cost


@oc.claim(
    source="Unbounded convex sets may have no extreme point", expect="proved",
    s=oc.Real(-1, 1), t=oc.Real(-1, 1),
)  # fmt: skip
def extreme_point(s: Expr, t: Expr) -> Expr:
    """Against the example, {x, y ≥ 0, xy ≥ 1} has an extreme point: (1, 1).

    Of two other points (1 ± s, 1 ± t) of the quadrant, with (1, 1) in the middle, one has xy < 1.
    """
    return fn.minimum((1 + s) * (1 + t), (1 - s) * (1 - t)) <= 1 - (s**2 + t**2) / 2


@oc.claim(
    source="cor-kantorovich-matching",
    search_only="it needs the Birkhoff–von Neumann theorem, an induction on the support that no "
    "rule has.",
    n=SIZE, C=oc.Cost("n"),
)  # fmt: skip
def matching_is_tight(n: Expr, C: Expr) -> Expr:
    """Between uniform weights, the best permutation is an optimal plan."""
    best = fn.minimize(lambda sigma: fn.mean(C[fn.arange(n), sigma]), oc.Permutation(n))
    return fn.exact_ot(fn.ones(n) / n, fn.ones(n) / n, C).cost == best.value


@oc.claim(
    source="thm:opt_ccm", expect="proved",
    k=oc.Dim(2, 4), i=oc.Map("k", "n"), j=oc.Map("k", "m"), sigma=oc.Permutation("k"), **PROBLEM,
)  # fmt: skip
def cyclically_monotone(a: Expr, b: Expr, C: Expr, i: Expr, j: Expr, sigma: Expr) -> Expr:
    """No exchange of targets among k cells (i, j) that an optimal plan uses lowers their cost."""
    P = fn.exact_ot(a, b, C).plan
    return fn.implies(fn.all(P[i, j] > 0), fn.sum(C[i, j]) <= fn.sum(C[i, j[sigma]]))


@cyclically_monotone.hints
def _(a: Expr, b: Expr, C: Expr, i: Expr, j: Expr, sigma: Expr) -> Hints:
    best = fn.exact_ot(a, b, C)
    f, g = best.potentials
    yield use(oc.lemmas.entry_below_sum, x=best.plan * (C - f[:, None] - g)).flattened()
    yield have(best.plan * (C - f[:, None] - g) <= 0)
    yield have(C[i, j] <= f[i] + g[j], times=best.plan[i, j])
    yield have(f[i] + g[j[sigma]] <= C[i, j[sigma]])


@oc.claim(
    source="One dimension", expect="refuted", kind=HYPOTHESIS,
    x=INCREASING, y=oc.Real(-4, 4, shape=2), p=EXPONENT,
)  # fmt: skip
def two_points(x: Expr, y: Expr, p: Expr) -> tuple[Expr, ...]:
    """For p ≥ 1 and x₀ < x₁, the pairing xᵢ ↦ yᵢ is no dearer than its swap just when y₀ ≤ y₁.

    The equivalence needs p > 1. At p = 1, both pairings cost the same whenever the targets lie on
    one side of the sources, so an optimal map need not be monotone.
    """
    C = fn.let("C", fn.abs(x[:, None] - y) ** p)
    is_cheaper = C[0, 0] + C[1, 1] <= C[0, 1] + C[1, 0]
    return fn.implies(y[0] <= y[1], is_cheaper), fn.implies(is_cheaper, y[0] <= y[1])


@oc.claim(
    source="One dimension, repaired", repairs="two-points", expect="proved",
    x=INCREASING, y=INCREASING, p=oc.Real(1, 4, open="lo"),
)  # fmt: skip
def two_points_beyond_one(x: Expr, y: Expr, p: Expr) -> Expr:
    """For p > 1 the increasing pairing is strictly cheaper than its swap."""
    C = fn.let("C", fn.abs(x[:, None] - y) ** p)
    return C[0, 0] + C[1, 1] < C[0, 1] + C[1, 0]


@two_points_beyond_one.hints
def _(x: Expr, y: Expr, p: Expr) -> Hints:
    yield use(oc.lemmas.power_increments_rise, x=x[0] - y[1], s=x[1] - x[0], t=y[1] - y[0], p=p)


@oc.claim(
    source="lem-gluing-discr", expect="proved",
    n=SIZE, k=SIZE, m=SIZE, a=LAW_N, b=oc.Simplex("k"), c=LAW_M,
    P=COUPLING, Q=oc.Coupling("b", "c"),
)  # fmt: skip
def gluing(a: Expr, b: Expr, c: Expr, P: Expr, Q: Expr) -> tuple[Expr, ...]:
    """Couplings P of a, b and Q of b, c are marginals of one tensor, whose third couples a, c."""
    S = fn.let("S", P[:, :, None] * fn.where(b > 0, 1 / b, 0)[:, None] * Q)
    R = fn.sum(S, axis=1)
    glues = fn.all(fn.sum(S, axis=2) == P) & fn.all(fn.sum(S, axis=0) == Q)
    return S >= 0, glues, fn.sum(R, axis=1) == a, fn.sum(R, axis=0) == c


@gluing.hints
def _(b: Expr, P: Expr, Q: Expr) -> Hints:
    inverse = fn.where(b > 0, 1 / b, 0)
    yield have(P * b * inverse == P)
    yield have(Q * (b * inverse)[:, None] == Q)


@oc.claim(
    source="prop-metric-histo", expect="proved", n=SIZE, a=LAW_N, b=LAW_N, D=METRIC, p=EXPONENT
)
def wasserstein_separates(a: Expr, b: Expr, D: Expr, p: Expr) -> tuple[Expr, ...]:
    """W_p is symmetric, and is 0 exactly between equal laws."""
    ab, ba, aa = (fn.exact_ot(r, c, D**p).cost for r, c in [(a, b), (b, a), (a, a)])
    return ab == ba, aa == 0, fn.implies(fn.l1(a - b) > 0, ab > 0)


@wasserstein_separates.hints
def _(n: Expr, a: Expr, b: Expr, D: Expr, p: Expr) -> Hints:
    C = D**p
    ab, ba, aa = (fn.exact_ot(r, c, C) for r, c in [(a, b), (b, a), (a, a)])
    yield use(oc.lemmas.power_rises, x=D, y=D.T, p=p)
    yield have(C <= C.T)
    yield plan(ab, ba.plan.T)
    yield plan(ba, ab.plan.T)
    yield have(fn.diag(C) == 0)
    yield plan(aa, fn.diag(a))
    yield have(C + fn.eye(n) > 0)
    yield have(fn.min(C + fn.eye(n)) > 0)
    yield use(oc.lemmas.transport_above_total_variation, r=a, c=b, M=C)
    yield have(fn.min(C + fn.eye(n)) * fn.l1(a - b) > 0)


@oc.claim(
    source="prop-metric-histo", expect="proved",
    n=SIZE, a=LAW_N, b=LAW_N, c=LAW_N, D=METRIC, p=EXPONENT,
)  # fmt: skip
def wasserstein_triangle(a: Expr, b: Expr, c: Expr, D: Expr, p: Expr) -> Expr:
    """For a metric D and a real p ≥ 1, W_p satisfies the triangle inequality."""
    ab, bc, ac = (fn.exact_ot(r, s, D**p).cost ** (1 / p) for r, s in [(a, b), (b, c), (a, c)])
    return ac <= ab + bc


@wasserstein_triangle.hints
def _(a: Expr, b: Expr, c: Expr, D: Expr, p: Expr) -> Hints:
    yield use(oc.lemmas.gluing, a=a, b=b, c=c, A=D, B=D, M=D, p=p)


@oc.claim(
    source="prop-plan-interpolation-w2-geodesic", expect="proved",
    s=SHARE, t=SHARE, **CLOUDS,
)  # fmt: skip
def geodesic(d: Expr, a: Expr, b: Expr, x: Expr, y: Expr, s: Expr, t: Expr) -> Expr:
    """Mass that moves along the segments of an optimal plan has constant speed in W₂."""
    best = fn.exact_ot(a, b, fn.dist(x, y))
    masses = fn.ravel(best.plan)
    early, late = (fn.reshape((1 - r) * x[:, None] + r * y, (-1, d)) for r in (s, t))
    return fn.exact_ot(masses, masses, fn.dist(early, late)).cost == (t - s) ** 2 * best.cost


@geodesic.hints
def _(n: Expr, m: Expr, d: Expr, a: Expr, b: Expr, x: Expr, y: Expr, s: Expr, t: Expr) -> Hints:
    best = fn.exact_ot(a, b, fn.dist(x, y))
    masses = fn.ravel(best.plan)
    early, late = (fn.reshape((1 - r) * x[:, None] + r * y, (-1, d)) for r in (s, t))
    C, moved = fn.dist(early, late), (t - s) ** 2 * best.cost
    between = fn.exact_ot(masses, masses, C)
    along = fn.sum(best.plan * fn.sum(((t - s) * (y - x[:, None])) ** 2, axis=2))
    yield have(fn.chain(masses @ fn.diag(C), "==", along, "==", moved))
    # Q takes the segment from xᵢ to yⱼ to that from xₖ to yₗ. Swapping their ends couples a and b.
    Q = fn.reshape(between.plan, (n, m, n, m))
    ends = x[:, None, None, None], y[:, None, None], x[:, None], y
    xi, yj, xk, yl = (fn.reshape(z + 0 * Q[..., None], (-1, d)) for z in ends)
    yield plan(best, fn.einsum("ijkl->il", Q))
    yield plan(best, fn.einsum("ijkl->kj", Q))
    yield use(
        oc.lemmas.uncrossed_segments, w=fn.ravel(Q), x=xi, y=yj, u=xk, v=yl, s=s, t=t, c=best.cost
    )
    yield plan(between, fn.diag(masses))
    yield have(between.cost == fn.sum(between.plan * C))


@oc.claim(
    source="Comparison with Monge", expect="refuted", kind=READING,
    n=SMALL, a=POSITIVE_N, D=METRIC, p=EXPONENT, T=oc.Map("n"),
)  # fmt: skip
def monge_value(n: Expr, a: Expr, D: Expr, p: Expr, T: Expr) -> Expr:
    """If some map T pushes a to b, the best such map has Kantorovich's value.

    A map that is best among maps may cost more than a plan that splits an atom. The sentence is
    true if its optimal map is already optimal among plans, or if a has no atoms, as the proposition
    after it assumes.
    """
    b = fn.let("b", fn.bincount(T, a, n))
    monge = fn.minimize(
        lambda S: a @ D[fn.arange(n), S] ** p, oc.Map(n),
        subject_to=lambda S: fn.bincount(S, a, n) == b,
    )  # fmt: skip
    return monge.value == fn.exact_ot(a, b, D**p).cost


@oc.claim(
    source="Comparison with Monge, repaired", repairs="monge-value", expect="proved",
    n=SIZE, a=LAW_N, D=METRIC, p=EXPONENT, T=oc.Map("n"),
)  # fmt: skip
def kantorovich_below_monge(n: Expr, a: Expr, D: Expr, p: Expr, T: Expr) -> Expr:
    """Kantorovich's value is at most the cost of any map, and so at most Monge's."""
    b = fn.let("b", fn.bincount(T, a, n))
    return fn.exact_ot(a, b, D**p).cost <= a @ D[fn.arange(n), T] ** p


@oc.claim(
    source="prop-comp-wass-p", expect="proved",
    n=SIZE, a=LAW_N, b=LAW_N, D=METRIC, p=EXPONENT, q=EXPONENT,
)  # fmt: skip
def wasserstein_rises(a: Expr, b: Expr, D: Expr, p: Expr, q: Expr) -> Expr:
    """W_p ≤ W_q for real p ≤ q."""
    low, high = (fn.exact_ot(a, b, D**r).cost ** (1 / r) for r in (p, q))
    return fn.implies(p <= q, low <= high)


@wasserstein_rises.hints
def _(a: Expr, b: Expr, D: Expr, p: Expr, q: Expr) -> Hints:
    first, second = fn.exact_ot(a, b, D**p), fn.exact_ot(a, b, D**q)
    low, high = first.cost ** (1 / p), second.cost ** (1 / q)
    t = (low + high) / 2
    yield split(low > high)
    yield have(t > 0)
    yield use(oc.lemmas.power_above, x=second.cost, t=t, p=q)
    yield use(oc.lemmas.power_means, w=second.plan, x=D, t=t, p=p, q=q).flattened()
    yield plan(first, second.plan)
    yield use(oc.lemmas.root_below, x=first.cost, t=t, p=p)


@oc.claim(
    source="prop-comp-wass-p", expect="proved",
    n=SIZE, a=LAW_N, b=LAW_N, D=METRIC, p=EXPONENT,
    r=oc.Real(0, 3, open="lo"), L=oc.Real(0, 1, open="lo"),
)  # fmt: skip
def wasserstein_and_diameter(a: Expr, b: Expr, D: Expr, p: Expr, r: Expr, L: Expr) -> Expr:
    """For q = p + r and a diameter of at most L, W_q ≤ L^(1 − p/q) W_p^(p/q).

    Both sides are raised to the power q.
    """
    low, high = (fn.exact_ot(a, b, D**s).cost for s in (p, p + r))
    return fn.implies(fn.all(D <= L), high <= L**r * low)


@wasserstein_and_diameter.hints
def _(a: Expr, b: Expr, D: Expr, p: Expr, r: Expr, L: Expr) -> Hints:
    yield use(oc.lemmas.power_rises, x=D, y=L, p=r)
    yield have(D ** (p + r) <= L**r * D**p)
    yield plan(fn.exact_ot(a, b, D ** (p + r)), fn.exact_ot(a, b, D**p).plan)


@oc.claim(source="prop-rel-wass-tv", expect="proved", n=SIZE, a=LAW_N, b=LAW_N)
def total_variation_is_transport(n: Expr, a: Expr, b: Expr) -> Expr:
    """Under the 0/1 distance, which is its own p-th power, transport costs half the l1 distance."""
    return fn.exact_ot(a, b, 1 - fn.eye(n)).cost == fn.l1(a - b) / 2


@oc.claim(
    source="Comparison with total variation on discrete spaces", expect="proved",
    n=SIZE, a=LAW_N, b=LAW_N, D=METRIC,
)  # fmt: skip
def w1_and_total_variation(n: Expr, a: Expr, b: Expr, D: Expr) -> tuple[Expr, ...]:
    """W₁ lies between the least and the largest distance of two points, times ‖a − b‖₁ / 2."""
    least, W = fn.min(D + fn.max(D) * fn.eye(n)), fn.exact_ot(a, b, D).cost
    return least * fn.l1(a - b) / 2 <= W, W <= fn.max(D) * fn.l1(a - b) / 2


@w1_and_total_variation.hints
def _(n: Expr, a: Expr, b: Expr, D: Expr) -> Hints:
    P = fn.exact_ot(a, b, D).plan
    yield have((fn.diag(P) <= a) & (fn.diag(P) <= b))
    yield have(fn.abs(a - b) <= a + b - 2 * fn.diag(P))
    yield have(fn.min(D + fn.max(D) * fn.eye(n)) * (1 - fn.eye(n)) <= D)
    yield have(fn.l1(a - b) / 2 <= fn.sum(P * (1 - fn.eye(n))))


@oc.claim(
    source="prop-wow-collapsed-bound", expect="proved",
    n=SMALL, k=SMALL, r=SMALL, A=oc.Simplex("n", rows="k"), B=oc.Simplex("n", rows="r"),
    u=oc.Simplex("k"), v=oc.Simplex("r"), D=METRIC,
)  # fmt: skip
def collapse(A: Expr, B: Expr, u: Expr, v: Expr, D: Expr) -> Expr:
    """Two mixtures are no farther apart in W₂ than their laws of components, in W₂ over W₂."""
    between_components = fn.exact_ot(A[:, None, :], B[None, :, :], D**2).cost
    return fn.exact_ot(u @ A, v @ B, D**2).cost <= fn.exact_ot(u, v, between_components).cost


@collapse.hints
def _(A: Expr, B: Expr, u: Expr, v: Expr, D: Expr) -> Hints:
    inner = fn.exact_ot(A[:, None, :], B[None, :, :], D**2)
    outer = fn.exact_ot(u, v, inner.cost).plan
    mixed = fn.sum(outer[:, :, None, None] * inner.plan, axis=(0, 1))
    yield plan(fn.exact_ot(u @ A, v @ B, D**2), mixed)


@oc.claim(
    source="prop-wasserstein-cost-convex", expect="proved",
    n=SIZE, m=SIZE, a=LAW_N, b=LAW_M, r=LAW_N, c=LAW_M, C=COST, t=SHARE,
)  # fmt: skip
def cost_convex(a: Expr, b: Expr, r: Expr, c: Expr, C: Expr, t: Expr) -> Expr:
    """The transport cost is convex in both marginals together."""
    mixed = fn.exact_ot((1 - t) * a + t * r, (1 - t) * b + t * c, C).cost
    return mixed <= (1 - t) * fn.exact_ot(a, b, C).cost + t * fn.exact_ot(r, c, C).cost


@cost_convex.hints
def _(a: Expr, b: Expr, r: Expr, c: Expr, C: Expr, t: Expr) -> Hints:
    mixed = (1 - t) * fn.exact_ot(a, b, C).plan + t * fn.exact_ot(r, c, C).plan
    yield plan(fn.exact_ot((1 - t) * a + t * r, (1 - t) * b + t * c, C), mixed)


@oc.claim(
    source="eq-dro-dual-envelope",
    search_only="it needs strong duality for a linear program. otcheck proves that only where both "
    "optima have a formula, and the best multiplier has none.",
    n=oc.Dim(2, 3), a=LAW_N, C=oc.ZeroDiagonalCost("n"), loss=LOSS, rho=oc.Real(0.01, 1),
)  # fmt: skip
def dro_duality(n: Expr, a: Expr, C: Expr, loss: Expr, rho: Expr) -> Expr:
    """The worst risk in a transport ball equals the least penalised envelope."""
    worst = fn.maximize(
        lambda b: b @ loss, oc.Simplex(n), subject_to=lambda b: fn.exact_ot(a, b, C).cost <= rho
    )
    dual = fn.minimize(
        lambda lam: lam * rho + a @ fn.max(loss[None, :] - lam * C, axis=1), oc.Real(0)
    )
    return worst.value == dual.value


@oc.claim(
    source="eq-dro-dual-envelope", expect="proved",
    n=SEVERAL, a=LAW_N, b=LAW_N, D=METRIC, loss=LOSS, L=oc.Real(0, 10), rho=SHARE,
)  # fmt: skip
def dro_lipschitz(a: Expr, b: Expr, D: Expr, loss: Expr, L: Expr, rho: Expr) -> Expr:
    """In a W₁ ball of radius ρ, an L-Lipschitz risk grows by at most ρ L."""
    is_lipschitz = fn.all(abs(loss[:, None] - loss[None, :]) <= L * D)
    is_near = fn.exact_ot(b, a, D).cost <= rho
    return fn.implies(is_lipschitz & is_near, b @ loss <= a @ loss + rho * L)
