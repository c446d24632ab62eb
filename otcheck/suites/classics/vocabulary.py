"""The domains and abbreviations that the classics share."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr

FOLKLORE, TOO_GOOD = "Folklore", "Constant too good"

SIZE = oc.Dim(2, 8)
LAW = oc.Simplex("d")
LAM = oc.Real(0.1, 100, log=True)
COST, METRIC, SQUARED = oc.Cost("d"), oc.Metric("d"), oc.SquaredEuclidean("d")


def W(r: Expr, c: Expr, M: Expr) -> Expr:
    """The exact transport cost."""
    return fn.exact_ot(r, c, M).cost


def S(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The cost of the entropic plan."""
    return fn.sinkhorn(r, c, M, lam=lam).cost


def F(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The entropic objective."""
    return fn.sinkhorn(r, c, M, lam=lam).objective


def SD(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The debiased cost."""
    return fn.let("SD", S(r, c, M, lam) - (S(r, r, M, lam) + S(c, c, M, lam)) / 2)


def FD(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The Sinkhorn divergence."""
    return fn.let("FD", F(r, c, M, lam) - (F(r, r, M, lam) + F(c, c, M, lam)) / 2)


def JS(r: Expr, c: Expr) -> Expr:
    """The Jensen-Shannon divergence."""
    middle = (r + c) / 2
    return fn.let("JS", (fn.kl(r, middle) + fn.kl(c, middle)) / 2)
