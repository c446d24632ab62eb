"""Entropic Regularization: Convergence (sinkhorn-advanced.tex).

Sinkhorn's iterates are compared with a solution diag(U) K diag(V), from which the marginals a and b
are computed. Every problem with positive marginals arises so, and a witness stays rational. The
total mass is left free, since scaling U changes neither side of any claim. Hilbert's distance of u
and U is the range `ptp` of log(u / U), and the potentials differ by f − f* = ε log(u / U).
"""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, tangent, use
from otcheck.suites.ot4ml import sinkhorn
from otcheck.suites.ot4ml.vocabulary import (
    COST,
    DEFINITE,
    EPSILON,
    ERROR,
    KERNEL,
    LAW_M,
    LAW_N,
    SCALING_M,
    SCALING_N,
    SIZE,
    SMALL,
    VECTOR_M,
    VECTOR_N,
    Domains,
    Hints,
)

POTENTIALS = "Dual-potential form of the contraction"
BIRKHOFF_PROOF, DISTANCE = "The proof of thm-birkhoff", oc.Real(0, 10)
SOLVED: Domains = {"n": SMALL, "m": SMALL, "K": KERNEL, "U": SCALING_N, "V": SCALING_M}
CYCLES: Domains = SOLVED | {"k": oc.Dim(1, 3)}
GAUSSIANS: Domains = {"d": SMALL, "A": DEFINITE, "B": DEFINITE, "eps": EPSILON}


@oc.claim(
    source="cor-soft-transform-nonexpansive", expect="proved",
    n=SIZE, m=SIZE, a=LAW_N, C=COST, f=VECTOR_N, h=VECTOR_N, eps=EPSILON,
)  # fmt: skip
def soft_transform(a: Expr, C: Expr, f: Expr, h: Expr, eps: Expr) -> Expr:
    """The soft c-transform does not increase the variation, max − min, of a difference."""
    first, second = (-eps * fn.log(a @ fn.exp((x[:, None] - C) / eps)) for x in (f, h))
    return fn.ptp(first - second) <= fn.ptp(f - h)


@soft_transform.hints
def _(a: Expr, C: Expr, f: Expr, h: Expr, eps: Expr) -> Hints:
    x, y = (f - C.T) / eps, (h - C.T) / eps
    gap = eps * fn.log(fn.exp(y) @ a) - eps * fn.log(fn.exp(x) @ a)
    for z in (x, y):
        yield use(oc.lemmas.positive_mean, w=a, x=fn.exp(z))
    yield use(oc.lemmas.soft_maximum_rises, w=a, x=x, y=y, t=fn.max(f - h) / eps)
    yield use(oc.lemmas.soft_maximum_rises, w=a, x=y, y=x, t=-fn.min(f - h) / eps)
    yield have(fn.max(gap) <= -fn.min(f - h))
    yield have(fn.min(gap) >= -fn.max(f - h))


@oc.claim(source="prop-pinsker", expect="proved", n=SIZE, a=LAW_N, b=LAW_N)
def pinsker(a: Expr, b: Expr) -> Expr:
    """The squared l1 distance of two laws is at most twice their relative entropy."""
    return fn.l1(a - b) ** 2 <= 2 * fn.kl(a, b)


@oc.claim(
    source="cor-sinkhorn-dual-complexity", expect="proved",
    n=SIZE, m=SIZE, a=LAW_N, b=LAW_M, C=COST, eps=EPSILON, f=VECTOR_N, g=VECTOR_M,
)  # fmt: skip
def dual_lower_bound(
    n: Expr, m: Expr, a: Expr, b: Expr, C: Expr, eps: Expr, f: Expr, g: Expr
) -> tuple[Expr, ...]:
    """The dual value less εH(a) + εH(b) is below the cost, by at most ε log nm and the dual gap.

    The potentials are arbitrary, so this covers those after any number of Sinkhorn's cycles.
    """
    dual = fn.let("D", f @ a + g @ b - eps * (a @ fn.exp((f[:, None] + g - C) / eps) @ b) + eps)
    entropies = eps * (fn.entropy(a) + fn.entropy(b))
    gap = fn.sinkhorn(a, b, C, lam=1 / eps).objective + entropies - dual
    cost, lower = fn.exact_ot(a, b, C).cost, dual - entropies
    return lower <= cost, cost - lower <= eps * fn.log(n * m) + gap


@dual_lower_bound.hints
def _(a: Expr, b: Expr, C: Expr, eps: Expr, f: Expr, g: Expr) -> Hints:
    yield use(sinkhorn.entropic_dual, a=a, b=b, C=C, eps=eps, f=f, g=g)
    yield use(oc.lemmas.entropic_near_exact, r=a, c=b, M=C, lam=1 / eps)


@oc.claim(
    source="thm-birkhoff", expect="proved",
    n=SIZE, m=SIZE, K=KERNEL, v=SCALING_M, w=SCALING_M,
)  # fmt: skip
def birkhoff(K: Expr, v: Expr, w: Expr) -> Expr:
    """A positive matrix contracts Hilbert's metric by λ = (√η − 1) / (√η + 1)."""
    eta = fn.let("eta", fn.max(fn.einsum("ik,jl,jk,il->ijkl", K, K, 1 / K, 1 / K)))
    lam = fn.let("lam", (fn.sqrt(eta) - 1) / (fn.sqrt(eta) + 1))
    return fn.ptp(fn.log((K @ v) / (K @ w))) <= lam * fn.ptp(fn.log(v / w))


@birkhoff.hints
def _(K: Expr, v: Expr, w: Expr) -> Hints:
    eta = fn.max(fn.einsum("ik,jl,jk,il->ijkl", K, K, 1 / K, 1 / K))
    yield use(oc.lemmas.birkhoff_contraction, K=K, v=v, w=w, s=fn.sqrt(eta))


@oc.claim(source=BIRKHOFF_PROOF, expect="refuted", kind=ERROR, Delta=DISTANCE, h=DISTANCE)
def birkhoff_display(Delta: Expr, h: Expr) -> Expr:
    """The proof's bound on the distance after a map of diameter Δ is at most tanh(Δ / 4) h.

    For a small distance h it is twice that. The exponents ±h / 2 should be ±h / 4. The theorem
    itself is true.
    """
    a, b = fn.exp(Delta / 4), fn.exp(h / 2)
    return 2 * fn.log((a * b + 1 / (a * b)) / (a / b + b / a)) <= fn.tanh(Delta / 4) * h


@oc.claim(
    source=f"{BIRKHOFF_PROOF}, repaired", expect="proved", repairs="birkhoff-display",
    Delta=DISTANCE, h=DISTANCE,
)  # fmt: skip
def birkhoff_display_halved(Delta: Expr, h: Expr) -> Expr:
    """The step holds with the exponents ±h / 4, which give the distance in the extreme case."""
    a, b = fn.exp(Delta / 4), fn.exp(h / 4)
    return 2 * fn.log((a * b + 1 / (a * b)) / (a / b + b / a)) <= fn.tanh(Delta / 4) * h


@oc.claim(source="eq-convsinkh-control", expect="proved", **CYCLES)
def stopping_rows(m: Expr, k: Expr, K: Expr, U: Expr, V: Expr) -> Expr:
    """After k cycles, the Hilbert error of u is at most that of the row sums, over 1 − λ."""
    a, b = fn.let("a", U * (K @ V)), fn.let("b", V * (U @ K))
    u = fn.let("u", a / (K @ fn.iterate(lambda v: b / ((a / (K @ v)) @ K), fn.ones(m), k - 1)))
    v = fn.let("v", b / (u @ K))
    eta = fn.let("eta", fn.max(fn.einsum("ik,jl,jk,il->ijkl", K, K, 1 / K, 1 / K)))
    lam = fn.let("lam", (fn.sqrt(eta) - 1) / (fn.sqrt(eta) + 1))
    return fn.ptp(fn.log(u / U)) <= fn.ptp(fn.log(u * (K @ v) / a)) / (1 - lam)


@stopping_rows.hints
def _(m: Expr, k: Expr, K: Expr, U: Expr, V: Expr) -> Hints:
    a, b = U * (K @ V), V * (U @ K)
    u = a / (K @ fn.iterate(lambda v: b / ((a / (K @ v)) @ K), fn.ones(m), k - 1))
    eta = fn.max(fn.einsum("ik,jl,jk,il->ijkl", K, K, 1 / K, 1 / K))
    yield use(oc.lemmas.sinkhorn_residual, K=K.T, U=V, V=U, v=u, s=fn.sqrt(eta))


@oc.claim(source="eq-convsinkh-control", expect="refuted", kind=ERROR, **CYCLES)
def stopping_columns(m: Expr, k: Expr, K: Expr, U: Expr, V: Expr) -> Expr:
    """After k cycles, the Hilbert error of v is at most that of the column sums, over 1 − λ.

    A cycle ends by fitting the columns, so the right side is always 0, although v has not
    converged. The columns should be measured half a cycle later, which is probably what is meant.
    """
    a, b = fn.let("a", U * (K @ V)), fn.let("b", V * (U @ K))
    u = fn.let("u", a / (K @ fn.iterate(lambda v: b / ((a / (K @ v)) @ K), fn.ones(m), k - 1)))
    v = fn.let("v", b / (u @ K))
    eta = fn.let("eta", fn.max(fn.einsum("ik,jl,jk,il->ijkl", K, K, 1 / K, 1 / K)))
    lam = fn.let("lam", (fn.sqrt(eta) - 1) / (fn.sqrt(eta) + 1))
    return fn.ptp(fn.log(v / V)) <= fn.ptp(fn.log(v * (u @ K) / b)) / (1 - lam)


@oc.claim(
    source="eq-convsinkh-control, repaired", repairs="stopping-columns", expect="proved",
    v=SCALING_M, **SOLVED,
)  # fmt: skip
def stopping_columns_later(K: Expr, U: Expr, V: Expr, v: Expr) -> Expr:
    """The bound holds for any v, if the column sums are taken after the next update of u."""
    a, b = fn.let("a", U * (K @ V)), fn.let("b", V * (U @ K))
    u = fn.let("u", a / (K @ v))
    eta = fn.let("eta", fn.max(fn.einsum("ik,jl,jk,il->ijkl", K, K, 1 / K, 1 / K)))
    lam = fn.let("lam", (fn.sqrt(eta) - 1) / (fn.sqrt(eta) + 1))
    return fn.ptp(fn.log(v / V)) <= fn.ptp(fn.log(v * (u @ K) / b)) / (1 - lam)


@stopping_columns_later.hints
def _(K: Expr, U: Expr, V: Expr, v: Expr) -> Hints:
    eta = fn.max(fn.einsum("ik,jl,jk,il->ijkl", K, K, 1 / K, 1 / K))
    yield use(oc.lemmas.sinkhorn_residual, K=K, U=U, V=V, v=v, s=fn.sqrt(eta))


@oc.claim(source="eq-convlin-sinkh-prim", expect="proved", u=SCALING_N, v=SCALING_M, **SOLVED)
def plan_error(K: Expr, U: Expr, V: Expr, u: Expr, v: Expr) -> Expr:
    """The largest error of log P is at most the Hilbert errors of u and v together.

    This holds for any scalings whose plan has the right total mass, as it has after a cycle.
    """
    error = fn.linf(fn.log(fn.outer(u, v) * K) - fn.log(fn.outer(U, V) * K))
    bound = fn.ptp(fn.log(u / U)) + fn.ptp(fn.log(v / V))
    return fn.implies(u @ K @ v == U @ K @ V, error <= bound)


@plan_error.hints
def _(K: Expr, U: Expr, V: Expr, u: Expr, v: Expr) -> Hints:
    P, Q, x, y = fn.outer(u, v) * K, fn.outer(U, V) * K, fn.log(u / U), fn.log(v / V)
    high, low = fn.max(x) + fn.max(y), fn.min(x) + fn.min(y)
    yield tangent(P, Q)
    yield tangent(Q, P)
    yield have(fn.sum(P * (x[:, None] + y)) >= 0)
    yield have(fn.sum(Q * (x[:, None] + y)) <= 0)
    yield have(high >= 0, times=fn.sum(P))
    yield have(low <= 0, times=fn.sum(Q))
    yield have(fn.abs(x[:, None] + y) <= high - low)


@oc.claim(source=POTENTIALS, expect="refuted", kind=ERROR, eps=EPSILON, **CYCLES)
def potential_error(m: Expr, k: Expr, K: Expr, U: Expr, V: Expr, eps: Expr) -> Expr:
    """After k cycles, the largest error of log P is at most the variations of f − f* and g − g*.

    A factor 1 / ε is missing: the plan's logarithm moves by (f − f*) ⊕ (g − g*) over ε.
    """
    a, b = fn.let("a", U * (K @ V)), fn.let("b", V * (U @ K))
    u = fn.let("u", a / (K @ fn.iterate(lambda v: b / ((a / (K @ v)) @ K), fn.ones(m), k - 1)))
    v = fn.let("v", b / (u @ K))
    error = fn.linf(fn.log(fn.outer(u / U, v / V)))
    return error <= fn.ptp(eps * fn.log(u / U)) + fn.ptp(eps * fn.log(v / V))


@oc.claim(
    source=f"{POTENTIALS}, repaired", expect="proved", repairs="potential-error",
    u=SCALING_N, v=SCALING_M, eps=EPSILON, **SOLVED,
)  # fmt: skip
def potential_error_scaled(K: Expr, U: Expr, V: Expr, u: Expr, v: Expr, eps: Expr) -> Expr:
    """The bound holds with the factor 1 / ε, for any scalings whose plan has the right mass."""
    error = fn.linf(fn.log(fn.outer(u / U, v / V)))
    bound = (fn.ptp(eps * fn.log(u / U)) + fn.ptp(eps * fn.log(v / V))) / eps
    return fn.implies(u @ K @ v == U @ K @ V, error <= bound)


@potential_error_scaled.hints
def _(K: Expr, U: Expr, V: Expr, u: Expr, v: Expr) -> Hints:
    yield use(plan_error, K=K, U=U, V=V, u=u, v=v)


@oc.claim(source=POTENTIALS, expect="refuted", kind=ERROR, eps=oc.Real(0.1, 1, log=True), **CYCLES)
def potential_stopping(m: Expr, k: Expr, K: Expr, U: Expr, V: Expr, eps: Expr) -> Expr:
    """After k cycles, the variation of f − f* is at most the largest |log(P1 / a)|, over 1 − λ.

    A factor 2ε is missing. The ε makes the bound fail for every large ε. The search is kept to
    ε ≤ 1 to show that the 2, which turns a largest value into a variation, is needed as well.
    """
    a, b = fn.let("a", U * (K @ V)), fn.let("b", V * (U @ K))
    u = fn.let("u", a / (K @ fn.iterate(lambda v: b / ((a / (K @ v)) @ K), fn.ones(m), k - 1)))
    v = fn.let("v", b / (u @ K))
    eta = fn.let("eta", fn.max(fn.einsum("ik,jl,jk,il->ijkl", K, K, 1 / K, 1 / K)))
    lam = fn.let("lam", (fn.sqrt(eta) - 1) / (fn.sqrt(eta) + 1))
    return fn.ptp(eps * fn.log(u / U)) <= fn.linf(fn.log(u * (K @ v) / a)) / (1 - lam)


@oc.claim(
    source=f"{POTENTIALS}, repaired", repairs="potential-stopping", expect="proved",
    u=SCALING_N, eps=EPSILON, **SOLVED,
)  # fmt: skip
def potential_stopping_scaled(K: Expr, U: Expr, V: Expr, u: Expr, eps: Expr) -> Expr:
    """The bound holds with the factor 2ε, for any u once the columns are fitted."""
    a, b = fn.let("a", U * (K @ V)), fn.let("b", V * (U @ K))
    v = fn.let("v", b / (u @ K))
    eta = fn.let("eta", fn.max(fn.einsum("ik,jl,jk,il->ijkl", K, K, 1 / K, 1 / K)))
    lam = fn.let("lam", (fn.sqrt(eta) - 1) / (fn.sqrt(eta) + 1))
    return fn.ptp(eps * fn.log(u / U)) <= 2 * eps * fn.linf(fn.log(u * (K @ v) / a)) / (1 - lam)


@potential_stopping_scaled.hints
def _(K: Expr, U: Expr, V: Expr, u: Expr, eps: Expr) -> Hints:
    a, b = U * (K @ V), V * (U @ K)
    eta = fn.max(fn.einsum("ik,jl,jk,il->ijkl", K, K, 1 / K, 1 / K))
    lam, rows = (fn.sqrt(eta) - 1) / (fn.sqrt(eta) + 1), fn.log(u * (K @ (b / (u @ K))) / a)
    yield use(oc.lemmas.sinkhorn_residual, K=K.T, U=V, V=U, v=u, s=fn.sqrt(eta))
    yield have(1 / (1 - lam) >= 0)
    yield have(fn.ptp(rows) <= 2 * fn.linf(rows))
    yield have(fn.ptp(rows) / (1 - lam) <= 2 * fn.linf(rows) / (1 - lam))
    yield have(fn.ptp(eps * fn.log(u / U)) == eps * fn.ptp(fn.log(u / U)))


@oc.claim(
    source="prop-gaussian-sinkhorn-closed-form",
    search_only="the argument reads the best cross-covariance, its log-determinant and von "
    "Neumann's trace inequality in the singular vectors of √A √B. The provers stop before that, at "
    "showing that the determinant of its nested roots and inverses is positive.",
    Z=oc.Real(-1, 1, ("d", "d")), **GAUSSIANS,
)  # fmt: skip
def gaussian_entropic(d: Expr, A: Expr, B: Expr, eps: Expr, Z: Expr) -> tuple[Expr, ...]:
    """Of the Gaussian couplings, the book's has the least entropic cost, and the book's value.

    Their cross-covariances are √A Z √B with ZᵀZ ≺ I. With √A √B = U diag(σ) Vᵀ, the best Z is
    U diag(s) Vᵀ. The terms tr A + tr B and the means are the same throughout, and are left out.
    """
    M, one = fn.let("M", fn.sqrtm(A) @ fn.sqrtm(B)), fn.eye(d)
    best = 4 * M @ fn.inv(fn.sqrtm(eps**2 * one + 16 * M.T @ M) + eps * one)
    cost, least = (-2 * fn.sum(M * X) - eps / 2 * fn.logdet(one - X.T @ X) for X in (Z, best))
    sigma = fn.let("sigma", fn.svdvals(M))
    s = fn.let("s", (fn.sqrt(eps**2 + 16 * sigma**2) - eps) / (4 * sigma))
    value = fn.sum(-2 * sigma * s - eps / 2 * fn.log(1 - s**2))
    return least == value, fn.implies(fn.norm(Z, 2) < 1, value <= cost)


@oc.claim(source="cor-gaussian-sinkhorn-divergence", expect="proved", **GAUSSIANS)
def gaussian_divergence(A: Expr, B: Expr, eps: Expr) -> Expr:
    """From that value, the Sinkhorn divergence of centred Gaussians is the smoothed Bures term."""
    pairs = [(A, B), (A, A), (B, B)]
    spectra = [fn.svdvals(fn.sqrtm(X) @ fn.sqrtm(Y)) for X, Y in pairs]
    r = fn.let("r", fn.stack([*spectra, fn.eigvalsh(A), fn.eigvalsh(B)]))
    tau = fn.let("tau", (fn.sqrt(eps**2 + 16 * r**2) - eps) / (4 * r))
    psi = fn.let("psi", fn.sum(-2 * r * tau - eps / 2 * fn.log(1 - tau**2), axis=1))
    ab, aa, bb = (fn.trace(X + Y) + psi[k] for k, (X, Y) in enumerate(pairs))
    return ab - aa / 2 - bb / 2 == psi[0] - psi[3] / 2 - psi[4] / 2


@oc.claim(
    source="prop-gaussian-sinkhorn-1d-rate", expect="proved",
    q=oc.Real(-3, 3), x=oc.Real(-3, 3), y=oc.Real(-3, 3), eps=EPSILON,
)  # fmt: skip
def gaussian_transform(q: Expr, x: Expr, y: Expr, eps: Expr) -> Expr:
    """Against a standard Gaussian, the soft transform of q y² is T(q) x², up to a constant.

    The exponent is −T(q) x² less a square in y, whose integral does not depend on x.
    """
    A = fn.let("A", 1 - q + eps / 2)
    exponent = q * y**2 - (x - y) ** 2 - eps * y**2 / 2
    return fn.implies(A > 0, exponent == -(1 - 1 / A) * x**2 - A * (y - x / A) ** 2)


@oc.claim(source="prop-gaussian-sinkhorn-1d-rate", expect="proved", eps=EPSILON)
def gaussian_rate(eps: Expr) -> tuple[Expr, ...]:
    """T fixes q = 1 + ε / 2 − A with A = (ε + √(ε² + 16)) / 4, where T ∘ T has the slope 1 / A⁴."""
    A = fn.let("A", (eps + fn.sqrt(eps**2 + 16)) / 4)
    fixed = 1 + eps / 2 - A
    slope = fn.grad(lambda q: fn.iterate(lambda r: 1 - 1 / (1 - r + eps / 2), q, 2))(fixed)
    return 1 - 1 / (1 - fixed + eps / 2) == fixed, slope == 1 / A**4
