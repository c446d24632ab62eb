"""Computed transport costs beside the printed and the sharp bounds."""

import math

import numpy as np
from scipy.special import lambertw, softmax

import otcheck as oc
from otcheck.exhibits import Plot, Series


def sinkhorn_gap(d: int = 4) -> Plot:
    lam = np.geomspace(0.1, 100, 60)
    rng = np.random.default_rng(0)
    r, c = rng.dirichlet(np.ones(d), (2, 100, 1))
    uniform = np.full(d, 1 / d)

    def gap(r: np.ndarray, c: np.ndarray, M: np.ndarray) -> np.ndarray:
        return oc.sinkhorn(r, c, M, lam=lam).cost - oc.exact_ot(r, c, M).cost

    extremal = gap(uniform, uniform, 1 - np.eye(d))
    visible = extremal > 1e-4
    random = gap(r, c, rng.random((100, 1, d, d))).max(0)
    sharp = lambertw((d - 1) / math.e).real
    return Plot(
        "The Sinkhorn gap against λ",
        f"How much more the entropic plan costs than the optimal one, for d = {d}. Uniform "
        "marginals with the discrete metric touch the sharp bound; nothing comes near the "
        "printed one.",
        "λ",
        "Sinkhorn cost − exact cost",
        [
            Series(
                "Lemma 2: 2 log(d) / λ", lam.tolist(), (2 * math.log(d) / lam).tolist(), "dashed"
            ),
            Series("Sharp: W / λ", lam.tolist(), (sharp / lam).tolist(), "dashed"),
            Series("Uniform, discrete metric", lam[visible].tolist(), extremal[visible].tolist()),
            Series("Largest of 100 random problems", lam.tolist(), random.tolist()),
        ],
        log_x=True,
        log_y=True,
    )


def lipschitz_ratios(count: int = 150) -> Plot:
    rng = np.random.default_rng(0)

    def cloud(d: int) -> Series:
        scale = np.geomspace(0.01, 10, count)[:, None]
        before, after = logits = scale * rng.standard_normal((2, 2, count, d))
        r, c = softmax(logits, axis=-1).swapaxes(0, 1)
        losses = oc.exact_ot(r, c, 1 - np.eye(d)).cost
        distance = np.linalg.norm(before - after, axis=(0, 2))
        ratios = np.abs(losses[0] - losses[1]) / distance
        return Series(f"Observed, {d} labels", distance.tolist(), ratios.tolist(), "points")

    clouds = [cloud(2), cloud(6)]
    ends = [extreme(x for series in clouds for x in series.x) for extreme in (min, max)]
    return Plot(
        "Observed Lipschitz ratios",
        "The change in the transport loss over the distance between two random pairs of logits, "
        "for the discrete metric, whose largest cost is 1.",
        "Distance between the pairs of logits",
        "Change in loss / distance",
        [
            Series("Support-Theorem 4: 2√2", ends, [2 * math.sqrt(2)] * 2, "dashed"),
            Series("Sharp: ½", ends, [0.5] * 2, "dashed"),
            *clouds,
        ],
        log_x=True,
    )
