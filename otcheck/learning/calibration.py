"""Temperature and bias scaling of logits, fitted on held-out rows.

A transport loss charges for misplaced mass in proportion, where KL charges without limit for a
label that was ruled out. So its minimiser tends to be too sharp and to starve rare labels.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr, log_softmax

from otcheck.learning.checks import Floats

_PRIOR_SPREAD = 0.5


class Calibration(NamedTuple):
    """The map z ↦ centre + gain·(z − centre) + shift, and each held-out row's KL after it."""

    gain: float
    shift: Floats
    row_kl: Floats

    @property
    def kl(self) -> float:
        """The mean over the rows."""
        return float(self.row_kl.mean())


def calibrate(
    logits: Floats, centres: Floats, D: Floats, gains: tuple[float, float] | None
) -> Calibration:
    """The best map for held-out `logits`, with a gain in the range `gains`; if None, the identity.

    `centres` are the logits of the mean distribution that each row's model was trained on.
    """
    m, labels = D.shape
    signal, entropy = logits - centres, entr(D).sum(axis=1)

    def kl_and_gradient(change: Floats) -> tuple[Floats, Floats]:
        logs = log_softmax(logits + change[0] * signal + change[1:], axis=1)
        residual = np.exp(logs) - D
        gradient = np.append(np.vdot(residual, signal), residual.sum(axis=0))
        return -(D * logs).sum(axis=1) - entropy, gradient / m

    change = np.zeros(labels + 1)
    unit = kl_and_gradient(change)[0].mean()
    if gains is not None and unit > 1e-12:
        # A Gaussian prior around the identity. The labels' noise level is about 2·KL/(L − 1).
        prior = 2 / (labels - 1) / m / _PRIOR_SPREAD**2

        def relative(change: Floats) -> tuple[float, Floats]:
            row_kl, gradient = kl_and_gradient(change)
            value = row_kl.mean() / unit + prior * (change @ change) / 2
            return value, gradient / unit + prior * change

        limits = [(gains[0] - 1, gains[1] - 1)] + [(None, None)] * labels
        options = {"ftol": 1e-6, "maxiter": 50}
        change = minimize(relative, change, jac=True, bounds=limits, options=options).x
    return Calibration(1 + float(change[0]), change[1:], kl_and_gradient(change)[0])
