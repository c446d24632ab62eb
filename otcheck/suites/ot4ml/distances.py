"""Generalized Wasserstein Distances (generalized-wasserstein.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, plan, point, square, tangent, use
from otcheck.suites.ot4ml.vocabulary import (
    CLOUDS,
    CONVEX,
    COST,
    COUPLING,
    EPSILON,
    EXPONENT,
    MASSES_M,
    MASSES_N,
    SIZE,
    SMALL,
    VECTOR_M,
    VECTOR_N,
    Domains,
    Function,
    Hints,
)

UNBALANCED: Domains = {"n": SMALL, "m": SMALL, "a": MASSES_N, "b": MASSES_M, "C": COST}
RIGID: Domains = CLOUDS | {"P": COUPLING, "t": oc.Real(-1, 1, "d")}


@oc.claim(
    source="prop-unbalanced-small-scale-limit", expect="proved",
    n=SIZE, a=MASSES_N, b=MASSES_N, r=oc.Real(0, 3, "n"),
)  # fmt: skip
def hellinger_limit(a: Expr, b: Expr, r: Expr) -> tuple[Expr, ...]:
    """The least KL(r | a) + KL(r | b) is the squared Hellinger distance, at r = √(ab)."""
    best, H = fn.sqrt(a) * fn.sqrt(b), fn.sum((fn.sqrt(a) - fn.sqrt(b)) ** 2)
    value, least = (fn.sum(fn.kl_div(s, a) + fn.kl_div(s, b)) for s in (r, best))
    return H <= value, least == H


@hellinger_limit.hints
def _(a: Expr, b: Expr, r: Expr) -> Hints:
    yield tangent(r, fn.sqrt(a) * fn.sqrt(b))


@oc.claim(
    source="prop-unbalanced-small-scale-limit", expect="proved",
    n=SMALL, a=MASSES_N, b=MASSES_N, C=oc.ZeroDiagonalCost("n"), tau=EPSILON,
)  # fmt: skip
def small_scale(n: Expr, a: Expr, b: Expr, C: Expr, tau: Expr) -> tuple[Expr, ...]:
    """With KL penalties of weight τ → 0, the value over τ tends to that. The rate is ours."""
    H = fn.let("H", fn.sum((fn.sqrt(a) - fn.sqrt(b)) ** 2))
    value = fn.unbalanced_ot(a, b, C / tau, reg_m=1).value
    leak = fn.sqrt(a) @ ((1 - fn.eye(n)) * fn.exp(-C / (2 * tau))) @ fn.sqrt(b)
    return value <= H, H - 2 * leak <= value


@small_scale.hints
def _(a: Expr, b: Expr, C: Expr, tau: Expr) -> Hints:
    best = fn.unbalanced_ot(a, b, C / tau, reg_m=1)
    P, exponent = best.plan, -C / (2 * tau)
    yield point(best, fn.diag(fn.sqrt(a) * fn.sqrt(b)))
    yield have(fn.rel_entr(P, fn.sum(P, axis=1)[:, None]) <= 0)
    yield have(fn.rel_entr(P, fn.sum(P, axis=0)) <= 0)
    yield tangent(P, fn.sqrt(a)[:, None] * fn.sqrt(b) * fn.exp(exponent))
    yield use(oc.lemmas.exp_rises, x=exponent, y=0)


@oc.claim(
    source="prop-dual-unbalanced-ot", expect="proved",
    P=oc.Real(0, 2, ("n", "m")), f=VECTOR_N, g=VECTOR_M, phi=CONVEX, psi=CONVEX, **UNBALANCED,
)  # fmt: skip
def unbalanced_dual(
    a: Expr, b: Expr, C: Expr, P: Expr, f: Expr, g: Expr, phi: Function, psi: Function
) -> Expr:
    """With any two divergences on the marginals, no f ⊕ g ≤ C is worth more than a plan costs."""
    primal = fn.sum(P * C) + a @ phi(fn.sum(P, axis=1) / a) + b @ psi(fn.sum(P, axis=0) / b)
    dual = -a @ phi.conjugate(-f, lo=0) - b @ psi.conjugate(-g, lo=0)
    return fn.implies(fn.all(f[:, None] + g <= C), dual <= primal)


@oc.claim(
    source="prop-dual-unbalanced-ot",
    search_only="it needs strong duality, which otcheck proves only where it is given both optima "
    "by formulas. Weak duality is stated as unbalanced-dual.",
    tau=EPSILON, **UNBALANCED,
)  # fmt: skip
def unbalanced_kl_dual(n: Expr, m: Expr, a: Expr, b: Expr, C: Expr, tau: Expr) -> Expr:
    """Transport with the penalty τ KL on both marginals has the value of its dual."""
    dual = fn.maximize(
        lambda f, g: tau * (a @ (1 - fn.exp(-f / tau)) + b @ (1 - fn.exp(-g / tau))),
        oc.Real(shape=n), oc.Real(shape=m), subject_to=lambda f, g: f[:, None] + g <= C,
    )  # fmt: skip
    return fn.unbalanced_ot(a, b, C, reg_m=tau).value == dual.value


@oc.claim(source="prop-tv-partial-ot-lagrange", expect="proved", lam=oc.Real(0, 1), **UNBALANCED)
def partial_by_penalty(n: Expr, m: Expr, a: Expr, b: Expr, C: Expr, lam: Expr) -> Expr:
    """Pricing unmoved mass at λ is partial transport at the best mass t, with that price added."""
    A, B = fn.sum(a), fn.sum(b)
    penalised = fn.minimize(
        lambda P: fn.sum(P * C) + lam * (A + B - 2 * fn.sum(P)), oc.Real(0, shape=(n, m)),
        subject_to=lambda P: (fn.sum(P, axis=1) <= a, fn.sum(P, axis=0) <= b),
    )  # fmt: skip
    by_mass = fn.minimize(
        lambda t: fn.partial_ot(a, b, C, m=t).value - 2 * lam * t, oc.Real(0),
        subject_to=lambda t: t <= fn.minimum(A, B),
    )  # fmt: skip
    return penalised.value == lam * (A + B) + by_mass.value


@oc.claim(source="prop-sliced-wasserstein-metric", expect="proved", Q=oc.Orthogonal("d"), **CLOUDS)
def sliced_below_w2(d: Expr, a: Expr, b: Expr, x: Expr, y: Expr, Q: Expr) -> Expr:
    """Over the directions of any orthonormal basis, the mean projected W₂² is at most W₂² / d.

    The mean over a uniformly random basis is the sliced distance SW₂².
    """
    along = ((x @ Q).T[:, :, None] - (y @ Q).T[:, None, :]) ** 2
    return fn.mean(fn.exact_ot(a, b, along).cost) <= fn.exact_ot(a, b, fn.dist(x, y)).cost / d


@sliced_below_w2.hints
def _(a: Expr, b: Expr, x: Expr, y: Expr, Q: Expr) -> Hints:
    along = ((x @ Q).T[:, :, None] - (y @ Q).T[:, None, :]) ** 2
    yield plan(fn.exact_ot(a, b, along), fn.exact_ot(a, b, fn.dist(x, y)).plan)


@oc.claim(
    source="prop-sliced-variant-bounds", expect="proved",
    Q=oc.Orthogonal("d"), w=oc.Real(0, 1, "d"), p=EXPONENT, **CLOUDS,
)  # fmt: skip
def projection_contracts(a: Expr, b: Expr, x: Expr, y: Expr, Q: Expr, w: Expr, p: Expr) -> Expr:
    """Projecting on a line or a subspace does not increase W_p, so neither does a mean or maximum.

    The directions of the basis Q are shrunk by factors w. Zeros and ones give the projections.
    """
    projected, whole = fn.dist(x @ Q * w, y @ Q * w) ** (p / 2), fn.dist(x, y) ** (p / 2)
    return fn.exact_ot(a, b, projected).cost <= fn.exact_ot(a, b, whole).cost


@projection_contracts.hints
def _(a: Expr, b: Expr, x: Expr, y: Expr, Q: Expr, w: Expr, p: Expr) -> Hints:
    moves, short, long = (x[:, None] - y) @ Q, fn.dist(x @ Q * w, y @ Q * w), fn.dist(x, y)
    yield square(x[:, None] - y)
    yield square(moves)
    yield have(w**2 <= 1)
    yield have((w * moves) ** 2 <= moves**2)
    yield square(w * moves)
    yield have(fn.sum(moves**2, axis=2) == long)
    yield use(oc.lemmas.power_rises, x=short, y=long, p=p / 2)
    yield plan(fn.exact_ot(a, b, short ** (p / 2)), fn.exact_ot(a, b, long ** (p / 2)).plan)


@oc.claim(
    source="prop-wasserstein-procrustes-rigid-update",
    expect="proved",
    R=oc.Orthogonal("d"),
    **RIGID,
)
def procrustes(a: Expr, b: Expr, x: Expr, y: Expr, P: Expr, R: Expr, t: Expr) -> tuple[Expr, ...]:
    """No isometry x ↦ Rx + t costs less than UVᵀ between the means, where M = UΣVᵀ.

    That costs the two variances less 2 tr Σ, whichever U and V a singular M allows.
    """
    X, Y = x - a @ x, y - b @ y
    M = fn.let("M", Y.T @ P.T @ X)
    least = fn.sum(a @ X**2) + fn.sum(b @ Y**2) - 2 * fn.sum(fn.svdvals(M))
    is_reached = fn.sum(P * fn.dist(X @ fn.polar(M)[0].T, Y)) == least
    return least <= fn.sum(P * fn.dist(x @ R.T + t, y)), fn.implies(fn.det(M) != 0, is_reached)


@procrustes.hints
def _(a: Expr, b: Expr, x: Expr, y: Expr, P: Expr, R: Expr, t: Expr) -> Hints:
    X, Y = fn.let("X", x - a @ x), fn.let("Y", y - b @ y)
    M = fn.let("M", Y.T @ P.T @ X)
    yield square(R @ (a @ x) + t - b @ y)
    yield use(oc.lemmas.orthogonal_below_nuclear, R=R, M=M)
    yield have(
        fn.chain(
            fn.sum(P * (X @ R.T @ Y.T)), "==", fn.trace(R.T @ M),
            fn.link("<=", "von Neumann"), fn.sum(fn.svdvals(M)),
        )
    )  # fmt: skip
    yield use(oc.lemmas.polar_factor, M=M)


@oc.claim(
    source="prop-wasserstein-procrustes-rigid-update", expect="proved",
    R=oc.Orthogonal("d", special=True), **RIGID,
)  # fmt: skip
def procrustes_rotation(a: Expr, b: Expr, x: Expr, y: Expr, P: Expr, R: Expr, t: Expr) -> Expr:
    """No rotation costs less than U diag(1, …, 1, det UVᵀ) Vᵀ, which may lose the last of Σ."""
    X, Y = x - a @ x, y - b @ y
    M = fn.let("M", Y.T @ P.T @ X)
    gain = fn.sum(fn.svdvals(M)) - (1 - fn.sign(fn.det(M))) * fn.min(fn.svdvals(M))
    return fn.sum(a @ X**2) + fn.sum(b @ Y**2) - 2 * gain <= fn.sum(P * fn.dist(x @ R.T + t, y))


@procrustes_rotation.hints
def _(a: Expr, b: Expr, x: Expr, y: Expr, P: Expr, R: Expr, t: Expr) -> Hints:
    X, Y = x - a @ x, y - b @ y
    M, variances = Y.T @ P.T @ X, fn.sum(a @ X**2) + fn.sum(b @ Y**2)
    yield square(R @ (a @ x) + t - b @ y)
    yield have(variances - 2 * fn.sum(R * M) <= fn.sum(P * fn.dist(x @ R.T + t, y)))
    yield use(oc.lemmas.rotation_below_nuclear, R=R, M=M)


@oc.claim(
    source="prop-spectral-wasserstein-robust",
    expect="proved",
    P=COUPLING,
    A=oc.DensityMatrix("d"),
    **CLOUDS,
)
def spectral_bounds(
    d: Expr, a: Expr, b: Expr, x: Expr, y: Expr, P: Expr, A: Expr
) -> tuple[Expr, ...]:
    """For the gauge λ_max, a coupling costs at least each W²_A, and between 1 / d and all its W₂².

    Here W²_A is transport at the price zᵀAz of a move z, for A ⪰ 0 of trace 1.
    """
    z = x[:, None] - y
    gauge = fn.let("gamma", fn.max(fn.eigvalsh(fn.einsum("ij,ijk,ijl->kl", P, z, z))))
    projected = fn.exact_ot(a, b, fn.einsum("ijk,kl,ijl->ij", z, A, z)).cost
    cost = fn.sum(P * fn.dist(x, y))
    return projected <= gauge, cost / d <= gauge, gauge <= cost


@spectral_bounds.hints
def _(a: Expr, b: Expr, x: Expr, y: Expr, P: Expr, A: Expr) -> Hints:
    z = x[:, None] - y
    prices, moments = fn.einsum("ijk,kl,ijl->ij", z, A, z), fn.einsum("ij,ijk,ijl->kl", P, z, z)
    yield plan(fn.exact_ot(a, b, prices), P)
    yield have(fn.sum(P * prices) <= fn.max(fn.eigvalsh(moments)))


@oc.claim(
    source="prop-spectral-wasserstein-robust",
    search_only="the argument exchanges a minimum and a maximum by the minimax theorem. otcheck "
    "proves such an exchange only where the saddle point has a formula, and this one has none.",
    **CLOUDS,
)  # fmt: skip
def spectral_robust(n: Expr, m: Expr, d: Expr, a: Expr, b: Expr, x: Expr, y: Expr) -> Expr:
    """The least of that gauge over the couplings is the largest W²_A, here written by its dual."""
    Z = fn.let("Z", fn.einsum("ijk,ijl->ijkl", x[:, None] - y, x[:, None] - y))
    least = fn.minimize(
        lambda P: fn.eigvalsh(fn.einsum("ij,ijkl->kl", P, Z))[-1], fn.couplings(a, b)
    )
    largest = fn.maximize(
        lambda A, f, g: f @ a + g @ b, oc.DensityMatrix(d), oc.Real(shape=n), oc.Real(shape=m),
        subject_to=lambda A, f, g: f[:, None] + g <= fn.einsum("ijkl,kl->ij", Z, A),
    )  # fmt: skip
    return least.value == largest.value
