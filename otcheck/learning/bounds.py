"""The supplement's risk bounds as functions, term by term."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from scipy.special import lambertw

from otcheck.errors import InputError
from otcheck.learning import checks
from otcheck.learning.rademacher import Estimate, LowerEstimate


@dataclass(frozen=True)
class Bound:
    """A bound on a difference of risks at the sample size `m`: the sum of three terms.

    Each risk lies in [0, ‖M‖∞], so a bound says something only below `trivial` = ‖M‖∞.
    """

    smoothing: float
    complexity: float
    confidence: float
    trivial: float
    m: int

    @property
    def terms(self) -> Mapping[str, float]:
        """The terms by name."""
        return {name: getattr(self, name) for name in ("smoothing", "complexity", "confidence")}

    @property
    def total(self) -> float:
        """The bound."""
        return self.smoothing + self.complexity + self.confidence

    @property
    def vacuous(self) -> bool:
        """Whether the bound is no better than the trivial one."""
        return self.total >= self.trivial

    @property
    def sample_size(self) -> int | None:
        """The least m at which the bound is below the trivial one, if the complexity falls as 1/√m.

        None if there is none: the smoothing term does not fall with m.
        """
        room = self.trivial - self.smoothing
        falling = self.complexity + self.confidence
        if room <= 0 or math.isinf(falling):
            return None
        return math.floor(self.m * (Fraction(falling) / Fraction(room)) ** 2) + 1

    def __str__(self) -> str:
        terms = " + ".join(f"{value:.4g} ({name})" for name, value in self.terms.items())
        worth = "vacuous" if self.vacuous else "not vacuous"
        return f"{self.total:.4g} = {terms}: {worth} at m = {self.m:,}"


def theorem3(*, complexity: float | Estimate, m: int, delta: float, max_cost: float = 1.0) -> Bound:
    """R(h) − R̂(h) ≤ 2·R_m(𝓛) + ‖M‖∞·√(log(1/δ)/2m) for all h, with probability 1 − δ.

    `complexity` is R_m(𝓛), that of the loss class. Of an `Estimate`, the upper end is used.
    """
    R, m, root, B = _checked(complexity, m, delta, max_cost)
    return Bound(0.0, 2 * R, B * root, B, m)


def eq20(
    *,
    complexity: float | Estimate,
    m: int,
    delta: float,
    labels: int,
    lam: float,
    max_cost: float = 1.0,
) -> Bound:
    """R(h) − R̂(h) ≤ 2·log(L)/λ + ‖M‖∞·(8L·R_m(H) + √(log(1/δ)/2m)), with probability 1 − δ.

    `complexity` is R_m(H), read as the largest complexity among the L = `labels` logits.
    """
    R, m, root, B = _checked(complexity, m, delta, max_cost)
    L, lam = checks.count("labels", labels), checks.number("lam", lam)
    return Bound(2 * math.log(L) / lam, 8 * L * B * R, B * root, B, m)


def theorem5(
    *,
    complexity: float | Estimate,
    m: int,
    delta: float,
    labels: int,
    lam: float,
    max_cost: float = 1.0,
) -> Bound:
    """An exact ERM's excess risk ≤ 4·log(L)/λ + ‖M‖∞·(16L·R_m(H) + √(2·log(1/δ)/m)).

    This is twice `eq20`, and takes its arguments.
    """
    half = eq20(complexity=complexity, m=m, delta=delta, labels=labels, lam=lam, max_cost=max_cost)
    return Bound(2 * half.smoothing, 2 * half.complexity, 2 * half.confidence, half.trivial, half.m)


def theorem5_repaired(
    *,
    complexity: float | Estimate,
    m: int,
    delta: float,
    labels: int,
    lam: float,
    max_cost: float = 1.0,
) -> Bound:
    """An exact ERM's excess risk ≤ W_L/λ + ‖M‖∞·(S₀ + √(2·log(1/δ)/m)), W_L = LambertW((L−1)/e).

    This project's own bound. S₀, the sum of the logits' complexities, is L·`complexity`: pass their
    mean, or the largest as for `theorem5`.
    """
    R, m, root, B = _checked(complexity, m, delta, max_cost)
    L, lam = checks.count("labels", labels), checks.number("lam", lam)
    return Bound(float(lambertw((L - 1) / math.e).real) / lam, L * B * R, 2 * B * root, B, m)


def _checked(
    complexity: float | Estimate, m: int, delta: float, max_cost: float
) -> tuple[float, int, float, float]:
    """The complexity, m, √(log(1/δ)/2m) and ‖M‖∞."""
    if isinstance(complexity, LowerEstimate):
        raise InputError(
            "complexity is a lower estimate, which cannot stand in an upper bound. "
            "Use rademacher or linear_rademacher."
        )
    upper = complexity.upper if isinstance(complexity, Estimate) else complexity
    m = checks.count("m", m)
    root = math.sqrt(-math.log(checks.probability("delta", delta)) / (2 * m))
    R = checks.number("complexity", upper, zero=True)
    return R, m, root, checks.number("max_cost", max_cost, zero=True)
