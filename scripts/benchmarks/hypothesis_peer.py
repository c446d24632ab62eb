"""The classics as a careful user of Hypothesis and POT would test them."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import ot
from hypothesis import HealthCheck, Phase, given, seed, settings, target
from scipy.special import entr, rel_entr

import otcheck as oc

TOLERANCE = 1e-6
Array = np.ndarray


def W(r: Array, c: Array, M: Array) -> float:
    return float(ot.emd2(r, c, M))


def plan(r: Array, c: Array, M: Array, lam: float) -> tuple[Array, Array]:
    """The plan and the costs on the supports, where POT's scaling is defined."""
    M = M[np.ix_(r > 0, c > 0)]
    return ot.sinkhorn(r[r > 0], c[c > 0], M, 1 / lam), M


def S(r: Array, c: Array, M: Array, lam: float) -> float:
    P, M = plan(r, c, M, lam)
    return float((P * M).sum())


def F(r: Array, c: Array, M: Array, lam: float) -> float:
    P, M = plan(r, c, M, lam)
    return float((P * M).sum() - entr(P).sum() / lam)


def debiased(loss: Callable[..., float]) -> Callable[..., float]:
    return lambda r, c, *rest: loss(r, c, *rest) - (loss(r, r, *rest) + loss(c, c, *rest)) / 2


def JS(r: Array, c: Array) -> float:
    return float(rel_entr(r, (r + c) / 2).sum() + rel_entr(c, (r + c) / 2).sum()) / 2


def triangle(distance: Callable[..., float], power: float = 1.0) -> Callable[..., float]:
    def gap(r: Array, q: Array, c: Array, *rest: Any) -> float:
        long, *short = (
            max(distance(*pair, *rest), 0) ** power for pair in ((r, c), (r, q), (q, c))
        )
        return long - sum(short)

    return gap


def convexity(loss: Callable[..., float]) -> Callable[..., float]:
    return lambda r, q, c, p, *rest: (
        loss((r + q) / 2, (c + p) / 2, *rest) - (loss(r, c, *rest) + loss(q, p, *rest)) / 2
    )


SD, FD = debiased(S), debiased(F)
GAPS: dict[str, Callable[..., float]] = {
    "js-triangle": triangle(JS),
    "js-power-051-triangle": triangle(JS, 0.51),
    "sqrt-js-triangle": triangle(JS, 0.5),
    "pinsker-0505": lambda r, c: 0.505 * np.abs(r - c).sum() ** 2 - rel_entr(r, c).sum(),
    "hoeffding-lemma-01225": lambda r, x: np.log(r @ np.exp(x)) - r @ x - 0.1225 * np.ptp(x) ** 2,
    "ot-below-sinkhorn": lambda r, c, M, lam: W(r, c, M) - S(r, c, M, lam),
    "sinkhorn-decreasing-in-lam": lambda r, c, M, lam: S(r, c, M, 2 * lam) - S(r, c, M, lam),
    "gap-below-2logd": lambda r, c, M, lam: S(r, c, M, lam) - W(r, c, M) - 2 * np.log(len(r)) / lam,
    "two-point-gap-0273": lambda r, c, M, lam: S(r, c, M, lam) - W(r, c, M) - 0.273 / lam,
    "sinkhorn-convex-in-marginal": lambda r, q, c, M, lam: convexity(S)(r, q, c, c, M, lam),
    "objective-jointly-convex": convexity(F),
    "sinkhorn-self-minimal": lambda r, c, M, lam: S(r, r, M, lam) - S(r, c, M, lam),
    "sinkhorn-triangle": triangle(S),
    "w2-triangle": triangle(W, 0.5),
    "sharp-divergence-nonneg": lambda *case: -SD(*case),
    "sharp-divergence-triangle": triangle(SD),
    "divergence-nonneg-sqeuclid": lambda *case: -FD(*case),
    "divergence-monotone-in-lam": lambda r, c, M, lam: FD(r, c, M, lam) - FD(r, c, M, 2 * lam),
    "divergence-jointly-convex": convexity(FD),
    "sqrt-divergence-triangle": triangle(FD, 0.5),
}
"""lhs - rhs of each claim, from its variables other than d."""


class Finished(BaseException):
    """Ends a run of Hypothesis, which has no limit in seconds."""


def refutes(claim: oc.Claim, run: int, seconds: float) -> bool:
    """Whether floats show a violation in time. Nothing checks that it is a real one."""
    deadline = time.perf_counter() + seconds
    names = [name for name in claim.domains if name != "d"]

    @seed(run)
    @settings(
        max_examples=500,
        deadline=None,
        database=None,
        phases=[Phase.generate, Phase.target],
        suppress_health_check=list(HealthCheck),
    )
    @given(oc.strategies.cases(**claim.domains))
    def hunt(case: dict[str, Any]) -> None:
        gap = GAPS[claim.id](*(case[name] for name in names))
        if gap > TOLERANCE or time.perf_counter() > deadline:
            raise Finished(gap > TOLERANCE)
        if np.isfinite(gap):
            target(float(gap))

    try:
        with warnings.catch_warnings(action="ignore"):
            hunt()
    except Finished as finished:
        return bool(finished.args[0])
    return refutes(claim, run + 1000, deadline - time.perf_counter())
