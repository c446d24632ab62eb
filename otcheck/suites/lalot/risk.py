"""Eqs. 20 and 21 and Theorem 5: the risk bounds."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.suites.lalot.complexity import ON_A_LAW, R_H, R_m, sinkhorn_losses
from otcheck.suites.lalot.generalisation import MODEL
from otcheck.suites.lalot.probability import DELTA, root, with_confidence
from otcheck.suites.lalot.vocabulary import LAM, STEP, Domains, largest, sharp_gap

ANY_DELTA = oc.Real(0.0001, 1)
AMOUNT = oc.Real(0, 100)
SYMBOLS: Domains = {
    "L": oc.Dim(2, 20),
    "m": oc.Dim(1, 1000),
    "lam": LAM,
    "delta": ANY_DELTA,
    "B": oc.Real(0, 1),
    "R_H": oc.Real(0, 1),
}


def eq20(L: Expr, m: Expr, lam: Expr, B: Expr, R: Expr, delta: Expr) -> Expr:
    """The right side of Eq. 20."""
    return 2 * fn.log(L) / lam + B * (8 * L * R + root(delta, m))


def theorem5(L: Expr, m: Expr, lam: Expr, B: Expr, R: Expr, delta: Expr) -> Expr:
    """Theorem 5's bound on the excess risk."""
    return 4 * fn.log(L) / lam + B * (16 * L * R + fn.sqrt(2 * fn.log(1 / delta) / m))


@oc.claim(
    source="Eq. 20",
    expect="proved",
    uses=["thm3-generalisation", "eq19-chain"],
    Phi=AMOUNT,
    R_L=AMOUNT,
    **SYMBOLS,
)
def eq20_algebra(
    L: Expr, m: Expr, lam: Expr, delta: Expr, B: Expr, R_H: Expr, R_L: Expr, Phi: Expr
) -> Expr:
    """The constants of Eq. 20 follow from Eqs. 7 and 19.

    R(H) is any number here, so the reading does not matter.
    """
    eq7 = Phi <= 2 * R_L + B * root(delta, m)
    eq19 = R_L <= 4 * L * B * R_H + fn.log(L) / lam
    return fn.implies(eq7 & eq19, Phi <= eq20(L, m, lam, B, R_H, delta))


@oc.claim(source="Eq. 20", uses="eq20-algebra", delta=DELTA, **ON_A_LAW)
def eq20_one_sided(
    L: Expr, m: Expr, p: Expr, h: Expr, y: Expr, M: Expr, lam: Expr, delta: Expr
) -> Expr:
    """With probability 1 − δ, no risk exceeds its empirical risk by more than Eq. 20 allows.

    R(H) is read as the largest Rₘ among the logit coordinates.
    """
    model, R = fn.finite_model(p, sinkhorn_losses(h, y, M, lam), m), R_H(p, h, m)
    return with_confidence(
        model, model.deviation, lambda delta: eq20(L, m, lam, largest(M), R, delta), delta
    )


@oc.claim(
    source="Eq. 20, as Eq. 21 uses it",
    expect="refuted",
    kind=STEP,
    uses="eq20-one-sided",
    delta=ANY_DELTA,
    **ON_A_LAW,
)
def eq20_two_sided(
    L: Expr, m: Expr, p: Expr, h: Expr, y: Expr, M: Expr, lam: Expr, delta: Expr
) -> Expr:
    """With probability 1 − δ, Eq. 20 bounds the absolute difference of risk and empirical risk.

    Eq. 20 bounds one direction, and using it in both at the same δ can fail more often than δ
    allows.

    R(H) is read as the largest Rₘ among the logit coordinates.
    """
    model = fn.finite_model(p, sinkhorn_losses(h, y, M, lam), m)
    bound = eq20(L, m, lam, largest(M), R_H(p, h, m), delta)
    return model.probability(model.two_sided_deviation > bound) <= delta


@oc.claim(source="Eq. 21", **MODEL)
def eq21_erm(m: Expr, p: Expr, ell: Expr) -> Expr:
    """On every sample, a minimiser of the empirical risk has excess risk at most twice the largest
    absolute deviation.
    """
    model = fn.finite_model(p, ell, m)
    return model.excess_risk <= 2 * model.two_sided_deviation


@oc.claim(
    source="Theorem 5",
    expect="proved",
    uses=["eq20-algebra", "eq21-erm"],
    Psi=AMOUNT,
    excess=AMOUNT,
    **SYMBOLS,
)
def thm5_algebra(
    L: Expr, m: Expr, lam: Expr, delta: Expr, B: Expr, R_H: Expr, Psi: Expr, excess: Expr
) -> Expr:
    """The constants of Theorem 5 are twice those of Eq. 20.

    R(H) is any number here, so the reading does not matter.
    """
    premises = (Psi <= eq20(L, m, lam, B, R_H, delta)) & (excess <= 2 * Psi)
    return fn.implies(premises, excess <= theorem5(L, m, lam, B, R_H, delta))


@oc.claim(source="Theorem 5", uses=["thm5-algebra", "eq20-two-sided"], delta=DELTA, **ON_A_LAW)
def thm5_risk_bound(
    L: Expr, m: Expr, p: Expr, h: Expr, y: Expr, M: Expr, lam: Expr, delta: Expr
) -> Expr:
    """With probability 1 − δ, a minimiser of the empirical Sinkhorn risk has excess risk at most
    Theorem 5's bound.

    This is for an exact minimiser and a cost fixed before the sample, with R(H) read as the largest
    Rₘ among the logit coordinates. The bound is too slack for this check to mean much. It stands
    because the repaired bound, which is never larger, has a proof without the gap.
    """
    model, R = fn.finite_model(p, sinkhorn_losses(h, y, M, lam), m), R_H(p, h, m)
    return with_confidence(
        model, model.excess_risk, lambda delta: theorem5(L, m, lam, largest(M), R, delta), delta
    )


@oc.claim(
    source="Theorem 5, repaired here",
    repairs="eq20-two-sided",
    uses=["st1-mcdiarmid", "eq9-repaired", "thm4-sharp", "eq18-sharp"],
    delta=DELTA,
    **ON_A_LAW,
)
def thm5_repaired(
    L: Expr, m: Expr, p: Expr, h: Expr, y: Expr, M: Expr, lam: Expr, delta: Expr
) -> Expr:
    """A smaller bound than Theorem 5's holds, by a single use of McDiarmid's inequality.

    This project's own bound, argued on paper and tested here. The excess risk is at most sup(R −
    R̂) plus R̂ − R at the best hypothesis. That sum has mean at most 2 Rₘ, and one sample point
    moves it by at most 2/m times the largest cost. In place of R(H) the bound has S₀, the sum of
    the logit coordinates' Rₘ.
    """
    model = fn.finite_model(p, sinkhorn_losses(h, y, M, lam), m)
    S0 = fn.let("S0", fn.sum(R_m(p, h, m)))

    def bound(delta: Expr) -> Expr:
        return sharp_gap(L) / lam + largest(M) * (S0 + fn.sqrt(2 * fn.log(1 / delta) / m))

    return with_confidence(model, model.excess_risk, bound, delta)
