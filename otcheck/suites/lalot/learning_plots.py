"""Computed complexities, failure probabilities and risk bounds."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import binom

import otcheck as oc
from otcheck.exhibits import Plot, Series


def complexity(hypotheses: int = 20) -> Plot:
    losses = np.random.default_rng(0).random((hypotheses, 512))
    small, large = list(range(1, 17)), [2**power for power in range(1, 10)]
    exact = [oc.rademacher(losses[:, :m]).value for m in small]
    sampled = [oc.rademacher(losses[:, :m], draws=10_000, confidence=0.95, seed=0) for m in large]
    rate = [exact[-1] * (small[-1] / m) ** 0.5 for m in large]
    return Plot(
        "Rademacher complexity against m",
        f"A class of {hypotheses} hypotheses with random losses in [0, 1], on the first m points "
        "of one sample. The rate is drawn through the last exact value.",
        "Sample size m",
        "Empirical Rademacher complexity",
        [
            Series(
                "Monte Carlo, 95% interval",
                large,
                [estimate.value for estimate in sampled],
                lower=[estimate.lower for estimate in sampled],
                upper=[estimate.upper for estimate in sampled],
            ),
            Series("Exact", small, exact, "points"),
            Series("1/√m rate", large, rate, "dashed"),
        ],
        log_x=True,
        log_y=True,
    )


def failure_probability(m: int = 2) -> Plot:
    """One hypothesis with a loss of 0 or 1 has complexity 0, and binomial deviations."""
    delta = np.linspace(0.005, 0.995, 199)
    p, ones = np.linspace(0.001, 0.999, 999)[:, None], np.arange(m + 1)
    law, deviation = binom(m, ones) * p**ones * (1 - p) ** (m - ones), p - ones / m
    width = np.array([oc.bounds.theorem3(complexity=0, m=m, delta=x).total for x in delta])

    def worst(label: str, statistic: np.ndarray, factor: float = 1.0) -> Series:
        failures = [float((law * (statistic > factor * w)).sum(1).max()) for w in width]
        return Series(label, delta.tolist(), failures)

    return Plot(
        "Failure probability against δ",
        f"The exact failure probability for one hypothesis with a loss of 0 or 1 and m = {m}, at "
        "the worst of 999 laws. A curve that rises above the diagonal belongs to a false bound.",
        "δ",
        "Failure probability",
        [
            Series("Allowed: δ", [0, 1], [0, 1], "dashed"),
            worst("Theorem 3", deviation),
            worst("The same bound, used two-sided", np.abs(deviation)),
            worst("Theorem 3 with its root term × 0.7", deviation, 0.7),
        ],
    )


def risk_bound(labels: int = 6, lam: float = 100.0, delta: float = 0.05) -> Plot:
    sizes = [int(m) for m in np.geomspace(10, 10**7, 49)]

    def curve(label: str, bound: Callable[..., oc.bounds.Bound]) -> Series:
        values: Sequence[oc.bounds.Bound] = [
            bound(complexity=m**-0.5, m=m, delta=delta, labels=labels, lam=lam) for m in sizes
        ]
        below = f"{label} (below 1 from m = {values[0].sample_size:,})"
        return Series(below, sizes, [value.total for value in values])

    return Plot(
        "The risk bound against m",
        f"For {labels} labels, λ = {lam:g}, δ = {delta}, a largest cost of 1, and R(H) = 1/√m, "
        "which bounds the complexity of linear logits when weights and features have norm at "
        "most 1.",
        "Sample size m",
        "Bound on the excess risk",
        [
            curve("Theorem 5", oc.bounds.theorem5),
            curve("Repaired", oc.bounds.theorem5_repaired),
            Series("Trivial bound", [sizes[0], sizes[-1]], [1, 1], "dashed"),
        ],
        log_x=True,
        log_y=True,
    )
