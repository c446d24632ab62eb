"""Definition 1, Theorem 1 and Theorem 2: when the transport cost is a distance."""

from collections.abc import Callable

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, plan
from otcheck.suites.lalot.vocabulary import AS_PRINTED, COST, LAM, LAW, PSEUDO_METRIC, SIZE, ot

Distance = Callable[[Expr, Expr], Expr]


def is_coupling(P: Expr, r: Expr, c: Expr) -> Expr:
    return (P >= 0) & (fn.sum(P, axis=1) == r) & (fn.sum(P, axis=0) == c)


def is_distance(distance: Distance, x: Expr, y: Expr, z: Expr) -> Expr:
    return (
        (distance(x, y) >= 0)
        & (distance(x, y) == distance(y, x))
        & (distance(x, x) == 0)
        & fn.implies(fn.l1(x - y) > 0, distance(x, y) > 0)
        & (distance(x, z) <= distance(x, y) + distance(y, z))
    )


def differ(r: Expr, c: Expr) -> Expr:
    return fn.indicator(fn.l1(r - c) > 0)


def marked_distance(r: Expr, c: Expr, M: Expr) -> Expr:
    """The function of Theorem 2."""
    return differ(r, c) * ot(r, c, M)


def glued(P: Expr, Q: Expr, y: Expr) -> Expr:
    """Rᵢₖ, the sum over j of Pᵢⱼ Qⱼₖ / yⱼ, without the terms where yⱼ = 0."""
    return fn.let("R", P @ fn.where(y[:, None] > 0, Q / y[:, None], 0))


@oc.claim(source="Definition 1", expect="proved", d=SIZE, r=LAW, c=LAW, M=COST, lam=LAM)
def def1_polytope(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The exact plan and the Sinkhorn plan lie in the transport polytope.

    The proof only restates the definition of the two plans, and says nothing of otcheck's float
    solvers. The search does: their largest residuals are shown.
    """
    exact, entropic = fn.exact_ot(r, c, M).plan, fn.sinkhorn(r, c, M, lam=lam).plan
    return is_coupling(exact, r, c) & is_coupling(entropic, r, c)


@oc.claim(
    source="Theorem 1",
    expect="proved",
    uses="thm2-gluing",
    d=SIZE,
    x=LAW,
    y=LAW,
    z=LAW,
    M=oc.Metric("d"),
)
def thm1_distance(x: Expr, y: Expr, z: Expr, M: Expr) -> Expr:
    """For a metric cost, the transport cost satisfies all four axioms of a distance."""
    return is_distance(lambda r, c: ot(r, c, M), x, y, z)


@oc.claim(source="Theorem 2", expect="proved", d=SIZE, r=LAW, c=LAW, M=PSEUDO_METRIC)
def thm2_nonnegative(r: Expr, c: Expr, M: Expr) -> Expr:
    """For a pseudo-metric, 1[r ≠ c] times the transport cost is non-negative."""
    return marked_distance(r, c, M) >= 0


@oc.claim(source="Theorem 2", expect="proved", d=SIZE, r=LAW, c=LAW, M=PSEUDO_METRIC)
def thm2_symmetric(r: Expr, c: Expr, M: Expr) -> Expr:
    """For a pseudo-metric, 1[r ≠ c] times the transport cost is symmetric."""
    return marked_distance(r, c, M) == marked_distance(c, r, M)


@oc.claim(
    source="Theorem 2",
    expect="proved",
    uses=["thm2-gluing", "thm2-gluing-cost"],
    d=SIZE,
    x=LAW,
    y=LAW,
    z=LAW,
    M=PSEUDO_METRIC,
)
def thm2_triangle(x: Expr, y: Expr, z: Expr, M: Expr) -> Expr:
    """For a pseudo-metric, 1[r ≠ c] times the transport cost satisfies the triangle inequality."""
    return marked_distance(x, z, M) <= marked_distance(x, y, M) + marked_distance(y, z, M)


@oc.claim(
    source="Theorem 2", expect="refuted", kind=AS_PRINTED, d=SIZE, r=LAW, c=LAW, M=PSEUDO_METRIC
)
def thm2_definite(r: Expr, c: Expr, M: Expr) -> Expr:
    """For a pseudo-metric, 1[r ≠ c] times the transport cost is 0 only when r = c.

    Mass moves for free between two labels at distance 0, and multiplying a cost of 0 by the
    indicator leaves it 0.

    The risk bound needs only the triangle inequality, and is not affected.
    """
    return fn.implies(fn.l1(r - c) > 0, marked_distance(r, c, M) > 0)


@oc.claim(
    source="Theorem 2, repaired here",
    expect="proved",
    repairs="thm2-definite",
    uses="thm2-triangle",
    d=SIZE,
    x=LAW,
    y=LAW,
    z=LAW,
    M=PSEUDO_METRIC,
)
def thm2_repaired(x: Expr, y: Expr, z: Expr, M: Expr) -> Expr:
    """Adding the indicator 1[r ≠ c], rather than multiplying by it, gives a distance."""
    return is_distance(lambda r, c: ot(r, c, M) + differ(r, c), x, y, z)


@oc.claim(
    source="Proof of Theorem 2",
    expect="proved",
    d=SIZE,
    P=oc.Joint("d"),
    K=oc.Simplex("d", rows="d"),
)
def thm2_gluing(P: Expr, K: Expr) -> Expr:
    """Gluing a coupling of x and y to a coupling of y and z gives a coupling of x and z.

    Every coupling Q whose first marginal is y has the form yⱼ Kⱼₖ, with each row of K a
    distribution. The proof treats each yⱼ = 0 as a case of its own.
    """
    y = fn.let("y", fn.sum(P, axis=0))
    Q = fn.let("Q", y[:, None] * K)
    R = glued(P, Q, y)
    return (fn.sum(R, axis=1) == fn.sum(P, axis=1)) & (fn.sum(R, axis=0) == fn.sum(Q, axis=0))


@oc.claim(
    source="Proof of Theorem 2",
    expect="proved",
    uses="thm2-gluing",
    d=SIZE,
    P=oc.Joint("d"),
    K=oc.Simplex("d", rows="d"),
    M=PSEUDO_METRIC,
)
def thm2_gluing_cost(P: Expr, K: Expr, M: Expr) -> Expr:
    """The glued coupling costs at most as much as its two parts together, optimal or not."""
    y = fn.let("y", fn.sum(P, axis=0))
    Q = fn.let("Q", y[:, None] * K)
    return fn.sum(glued(P, Q, y) * M) <= fn.sum(P * M) + fn.sum(Q * M)


@oc.claim(
    source="Proof of Theorem 2, line by line",
    expect="proved",
    d=SIZE,
    x=LAW,
    y=LAW,
    z=LAW,
    M=PSEUDO_METRIC,
)
def thm2_subadditivity_display(x: Expr, y: Expr, z: Expr, M: Expr) -> Expr:
    """Every line from the glued coupling to the triangle inequality holds.

    The minimum over couplings of x and z is written as the cost of an optimal one, S. A quotient by
    yⱼ = 0 is read as 0, as in the definition of T.
    """
    P = fn.let("P", fn.exact_ot(x, y, M).plan)
    Q = fn.let("Q", fn.exact_ot(y, z, M).plan)
    S = fn.let("S", fn.exact_ot(x, z, M).plan)
    # All of these have the axes i, j, k.
    p, q, y_j = P[:, :, None], Q[None], y[:, None]
    M_ij, M_jk = M[:, :, None], M[None]
    pq_over_y, p_over_y, q_over_y = (fn.where(y_j > 0, top / y_j, 0) for top in (p * q, p, q))
    T = fn.let("T", pq_over_y)
    R = fn.let("R", fn.sum(T, axis=1))
    gluing = [
        have(fn.sum(T, axis=2) == P),
        have(fn.sum(T, axis=0) == Q),
        plan(fn.exact_ot(x, z, M), R),
    ]
    return fn.chain(
        ot(x, z, M),
        fn.link("==", "Eq. 2"),
        fn.sum(S * M),
        fn.link("<=", "R couples x and z", hints=gluing),
        fn.sum(R * M),
        "==",
        fn.sum(fn.sum(M * R, axis=1)),
        "==",
        fn.sum(M * fn.sum(pq_over_y, axis=1)),
        fn.link("<=", "triangle inequality of M"),
        fn.sum((M_ij + M_jk) * pq_over_y),
        "==",
        fn.sum(M * P * fn.sum(q_over_y, axis=2)) + fn.sum(M * Q * fn.sum(p_over_y, axis=0)),
        fn.link("==", "marginals"),
        fn.sum(M * P) + fn.sum(M * Q),
        fn.link("==", "P and Q are optimal"),
        ot(x, y, M) + ot(y, z, M),
    )
