"""The debiased cost and the Sinkhorn divergence."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.suites.classics.vocabulary import FD, FOLKLORE, LAM, LAW, METRIC, SD, SIZE, SQUARED


@oc.claim(expect="refuted", kind=FOLKLORE, d=SIZE, r=LAW, c=LAW, M=METRIC, lam=LAM)
def sharp_divergence_nonneg(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The debiased cost is non-negative for every metric."""
    return 0 <= SD(r, c, M, lam)


@oc.claim(expect="refuted", kind=FOLKLORE, d=SIZE, r=LAW, q=LAW, c=LAW, M=METRIC, lam=LAM)
def sharp_divergence_triangle(r: Expr, q: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The debiased cost satisfies the triangle inequality."""
    return SD(r, c, M, lam) <= SD(r, q, M, lam) + SD(q, c, M, lam)


@oc.claim(repairs="sharp-divergence-nonneg", d=SIZE, r=LAW, c=LAW, M=SQUARED, lam=LAM)
def divergence_nonneg_sqeuclid(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The Sinkhorn divergence is non-negative for squared Euclidean costs."""
    return 0 <= FD(r, c, M, lam)


@oc.claim(expect="refuted", kind=FOLKLORE, d=SIZE, r=LAW, c=LAW, M=SQUARED, lam=LAM)
def divergence_monotone_in_lam(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The Sinkhorn divergence grows with λ."""
    return FD(r, c, M, lam) <= FD(r, c, M, 2 * lam)


@oc.claim(expect="refuted", kind=FOLKLORE, d=SIZE, r=LAW, q=LAW, c=LAW, p=LAW, M=SQUARED, lam=LAM)
def divergence_jointly_convex(r: Expr, q: Expr, c: Expr, p: Expr, M: Expr, lam: Expr) -> Expr:
    """The Sinkhorn divergence is convex in both arguments together."""
    return FD((r + q) / 2, (c + p) / 2, M, lam) <= (FD(r, c, M, lam) + FD(q, p, M, lam)) / 2


@oc.claim(expect="refuted", kind=FOLKLORE, d=SIZE, r=LAW, q=LAW, c=LAW, M=SQUARED, lam=LAM)
def sqrt_divergence_triangle(r: Expr, q: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The square root of the Sinkhorn divergence satisfies the triangle inequality."""
    return fn.sqrt(FD(r, c, M, lam)) <= fn.sqrt(FD(r, q, M, lam)) + fn.sqrt(FD(q, c, M, lam))
