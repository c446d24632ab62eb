"""Beyond Comparing Measures (beyond-comparing-measures.tex).

The distortion of a coupling P between spaces with the distances X and Y is the p-th root of
Σ |Xᵢₖ − Yⱼₗ|ᵖ Pᵢⱼ Pₖₗ, and GW is the least distortion.
"""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, plan, use
from otcheck.suites.ot4ml.vocabulary import (
    CLOUDS,
    COUPLING,
    EXPONENT,
    LAW_M,
    LAW_N,
    METRIC,
    SMALL,
    Domains,
    Hints,
)

SPACES: Domains = {
    "n": SMALL, "m": SMALL, "a": LAW_N, "b": LAW_M, "X": METRIC, "Y": oc.Metric("m"),
    "P": COUPLING, "p": EXPONENT,
}  # fmt: skip
QUANTUM: Domains = {
    "n": oc.Dim(1, 2), "m": SMALL, "C": oc.Symmetric("n * m", 2), "F": oc.Symmetric("n", 2),
    "G": oc.Symmetric("m", 2), "eps": oc.Real(0.5, 10, log=True),
}  # fmt: skip


@oc.claim(
    source="prop-gw-controlled-by-wasserstein", expect="proved",
    P=COUPLING, p=EXPONENT, **CLOUDS,
)  # fmt: skip
def gromov_below_wasserstein(x: Expr, y: Expr, P: Expr, p: Expr) -> Expr:
    """In one Euclidean space a coupling distorts by at most twice its cost, so GW ≤ 2 W_p."""
    X, Y, D = (fn.dist(u, v, "euclidean") for u, v in [(x, x), (y, y), (x, y)])
    distortion = fn.einsum("ikjl,ij,kl->", fn.abs(X[:, :, None, None] - Y) ** p, P, P)
    return distortion ** (1 / p) <= 2 * fn.sum(P * D**p) ** (1 / p)


@gromov_below_wasserstein.hints
def _(x: Expr, y: Expr, P: Expr, p: Expr) -> Hints:
    X, Y, D = (fn.dist(u, v, "euclidean") for u, v in [(x, x), (y, y), (x, y)])
    # The four axes are those of two draws (i, j) and (k, l) from the coupling.
    w, gap = P[:, :, None, None] * P, fn.abs(X[:, None, :, None] - Y[:, None])
    cost = fn.sum(P * D**p)
    yield use(
        oc.lemmas.quadrilateral, x=x[:, None, None, None], y=x[:, None], u=y[:, None, None], v=y
    )
    yield have(fn.chain(gap, fn.link("<=", "reverse triangle"), D[:, :, None, None] + D))
    yield use(
        oc.lemmas.minkowski_dominated, w=w, x=D[:, :, None, None], y=D, z=gap, p=p,
        A=cost, B=cost, C=fn.sum(w * gap**p),
    ).flattened()  # fmt: skip


@oc.claim(
    source="thm-gw-metric", expect="proved",
    r=SMALL, c=oc.Simplex("r"), Z=oc.Metric("r"), Q=oc.Coupling("b", "c"), **SPACES,
)  # fmt: skip
def gromov_triangle(b: Expr, X: Expr, Y: Expr, Z: Expr, P: Expr, Q: Expr, p: Expr) -> Expr:
    """Two glued couplings distort by at most their sum, so GW obeys the triangle inequality."""
    R = fn.let("R", P * fn.where(b > 0, 1 / b, 0) @ Q)
    xy, yz, xz = (
        fn.einsum("ikjl,ij,kl->", fn.abs(U[:, :, None, None] - V) ** p, S, S) ** (1 / p)
        for U, V, S in [(X, Y, P), (Y, Z, Q), (X, Z, R)]
    )
    return xz <= xy + yz


@gromov_triangle.hints
def _(b: Expr, X: Expr, Y: Expr, Z: Expr, P: Expr, Q: Expr, p: Expr) -> Hints:
    inverse = fn.where(b > 0, 1 / b, 0)
    glued = (P * inverse)[:, :, None] * Q
    # The six axes are those of two draws from the glued plan.
    w = glued[:, :, :, None, None, None] * glued
    x, y, z = X[:, None, None, :, None, None], Y[:, None, None, :, None], Z[:, None, None]
    xy, yz, xz = fn.abs(x - y), fn.abs(y - z), fn.abs(x - z)
    A, B = (
        fn.einsum("ikjl,ij,kl->", fn.abs(U[:, :, None, None] - V) ** p, S, S)
        for U, V, S in [(X, Y, P), (Y, Z, Q)]
    )
    yield use(oc.lemmas.triangle, x=x - y, y=y - z)
    yield have(fn.sum(glued, axis=2) == P)
    yield have(fn.sum(glued, axis=0) == Q)
    yield use(
        oc.lemmas.minkowski_dominated, w=w, x=xy, y=yz, z=xz, p=p, A=A, B=B, C=fn.sum(w * xz**p)
    ).flattened()


@oc.claim(source="prop-memoli-gw-profile-lower-bound", expect="proved", **SPACES)
def profile_bound(a: Expr, b: Expr, X: Expr, Y: Expr, P: Expr, p: Expr) -> Expr:
    """Transport between the points' laws of distances costs at most any coupling's distortion."""
    gaps = fn.abs(X[:, None, :, None] - Y[None, :, None, :]) ** p
    between_profiles = fn.exact_ot(a, b, gaps).cost
    return fn.exact_ot(a, b, between_profiles).cost <= fn.einsum("ijkl,ij,kl->", gaps, P, P)


@profile_bound.hints
def _(a: Expr, b: Expr, X: Expr, Y: Expr, P: Expr, p: Expr) -> Hints:
    profiles = fn.exact_ot(a, b, fn.abs(X[:, None, :, None] - Y[None, :, None, :]) ** p)
    yield plan(profiles, P)
    yield plan(fn.exact_ot(a, b, profiles.cost), P)


@oc.claim(
    source="prop-qot-duality",
    search_only="it needs strong duality for a semidefinite program, whose supremum need not even "
    "be attained. otcheck proves nothing of an optimum that is not attained.",
    n=oc.Dim(1, 2), m=oc.Dim(1, 2), C=oc.Symmetric("2 * n * m", max=1),
    X=oc.DensityMatrix("2 * n"), Y=oc.DensityMatrix("2 * m"),
)  # fmt: skip
def quantum_dual(n: Expr, m: Expr, C: Expr, X: Expr, Y: Expr) -> Expr:
    """The least cost of a state with the partial traces A and B is the supremum of the dual.

    A complex number is a real 2 × 2 block, with J for i, and that factor stands between the two
    systems. So A, B and the cost H, the parts of X, Y and C that commute with i, are Hermitian.
    """
    J = fn.let("J", fn.stack([fn.stack([0, -1]), fn.stack([1, 0])]))
    U, V = fn.let("U", fn.kron(fn.eye(n), J)), fn.let("V", fn.kron(J, fn.eye(m)))
    A, B = fn.let("A", (X - U @ X @ U) / 2), fn.let("B", (Y - V @ Y @ V) / 2)
    H = fn.let("H", (C - fn.kron(U, fn.eye(m)) @ C @ fn.kron(U, fn.eye(m))) / 2)
    primal = fn.minimize(
        lambda T: fn.trace(H @ T), oc.PositiveSemidefinite(2 * n * m),
        subject_to=lambda T: (
            fn.partial_trace(T, (2 * n, m), axis=1) == A, fn.partial_trace(T, (n, 2 * m)) == B
        ),
    )  # fmt: skip
    dual = fn.maximize(
        lambda F, G: fn.trace(F @ A) + fn.trace(G @ B), oc.Symmetric(2 * n), oc.Symmetric(2 * m),
        subject_to=lambda F, G: fn.loewner(fn.kron(F, fn.eye(m)) + fn.kron(fn.eye(n), G), H),
    )  # fmt: skip
    return primal.value == dual.value


@oc.claim(
    source="prop-qot-entropic-duality", expect="proved", T=oc.DensityMatrix("n * m"), **QUANTUM
)
def quantum_entropic_dual(n: Expr, m: Expr, C: Expr, T: Expr, F: Expr, G: Expr, eps: Expr) -> Expr:
    """With the entropy ε tr T (log T − I) added, no F and G are worth more than a state costs."""
    A, B = fn.partial_trace(T, (n, m), axis=1), fn.partial_trace(T, (n, m), axis=0)
    gibbs = fn.expm((fn.kron(F, fn.eye(m)) + fn.kron(fn.eye(n), G) - C) / eps)
    primal = fn.trace(C @ T) - eps * (fn.entropy(fn.eigvalsh(T)) + 1)
    return fn.trace(F @ A) + fn.trace(G @ B) - eps * fn.trace(gibbs) <= primal


@oc.claim(source="prop-qot-entropic-duality", expect="proved", **QUANTUM)
def quantum_gibbs(n: Expr, m: Expr, C: Expr, F: Expr, G: Expr, eps: Expr) -> Expr:
    """The two values meet at the Gibbs state of F and G, which is so optimal for its marginals."""
    T = fn.let("T", fn.expm((fn.kron(F, fn.eye(m)) + fn.kron(fn.eye(n), G) - C) / eps))
    A, B = fn.partial_trace(T, (n, m), axis=1), fn.partial_trace(T, (n, m), axis=0)
    primal = fn.trace(C @ T) + eps * fn.trace(T @ fn.logm(T) - T)
    return fn.trace(F @ A) + fn.trace(G @ B) - eps * fn.trace(T) == primal
