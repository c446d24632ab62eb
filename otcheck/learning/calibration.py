"""Temperature and bias scaling of logits, fitted on held-out rows.

A transport loss charges for misplaced mass in proportion, where KL charges without limit for a
label that was ruled out. So its minimiser tends to be too sharp and to starve rare labels.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr, log_softmax

from otcheck.learning.checks import Floats

_GAINS = (0.25, 2.0)
_PRIOR_SPREAD = 0.5


class Calibration(NamedTuple):
    """The map z ↦ centre + gain·(z − centre) + shift, and the held-out KL that it reaches."""

    gain: float
    shift: Floats
    kl: float


def calibrate(logits: Floats, centres: Floats, D: Floats, *, fit: bool = True) -> Calibration:
    """The best map for held-out `logits`, or without `fit` the identity.

    `centres` are the logits of the mean distribution that each row's model was trained on.
    """
    m, labels = D.shape
    signal, entropy = logits - centres, entr(D).sum()

    def kl_and_gradient(change: Floats) -> tuple[float, Floats]:
        logs = log_softmax(logits + change[0] * signal + change[1:], axis=1)
        residual = np.exp(logs) - D
        gradient = np.append(np.vdot(residual, signal), residual.sum(axis=0))
        return float(-np.vdot(D, logs) - entropy) / m, gradient / m

    change = np.zeros(labels + 1)
    kl = kl_and_gradient(change)[0]
    if fit and kl > 1e-12:
        # A Gaussian prior around the identity. The labels' noise level is about 2·KL/(L − 1).
        prior = 2 / (labels - 1) / m / _PRIOR_SPREAD**2

        def relative(change: Floats, unit: float = kl) -> tuple[float, Floats]:
            value, gradient = kl_and_gradient(change)
            return value / unit + prior * (change @ change) / 2, gradient / unit + prior * change

        limits = [(_GAINS[0] - 1, _GAINS[1] - 1)] + [(None, None)] * labels
        options = {"ftol": 1e-6, "maxiter": 50}
        change = minimize(relative, change, jac=True, bounds=limits, options=options).x
        kl = kl_and_gradient(change)[0]
    return Calibration(1 + float(change[0]), change[1:], kl)
