"""The six usual measures of label distribution learning (Geng, 2016).

Each takes the true distributions `D` and the `predicted` ones, samples × labels, and returns the
mean over the samples.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from otcheck.errors import InputError
from otcheck.learning import checks
from otcheck.learning.checks import Floats


def chebyshev(D: ArrayLike, predicted: ArrayLike) -> float:
    """max_j |d_j − p_j|. Lower is better."""
    d, p = _pair(D, predicted)
    return float(np.abs(d - p).max(axis=1).mean())


def clark(D: ArrayLike, predicted: ArrayLike) -> float:
    """√Σ_j ((d_j − p_j) / (d_j + p_j))², with 0/0 = 0. Lower is better."""
    return float(np.linalg.norm(_relative_errors(D, predicted), axis=1).mean())


def canberra(D: ArrayLike, predicted: ArrayLike) -> float:
    """Σ_j |d_j − p_j| / (d_j + p_j), with 0/0 = 0. Lower is better."""
    return float(_relative_errors(D, predicted).sum(axis=1).mean())


def kl(D: ArrayLike, predicted: ArrayLike) -> float:
    """Σ_j d_j log(d_j / p_j), both clipped below at machine epsilon. Lower is better."""
    d, p = np.maximum(_pair(D, predicted), np.finfo(float).eps)
    return float((d * np.log(d / p)).sum(axis=1).mean())


def cosine(D: ArrayLike, predicted: ArrayLike) -> float:
    """⟨d, p⟩ / (‖d‖₂‖p‖₂). Higher is better."""
    d, p = _pair(D, predicted)
    lengths = np.linalg.norm(d, axis=1) * np.linalg.norm(p, axis=1)
    return float(((d * p).sum(axis=1) / lengths).mean())


def intersection(D: ArrayLike, predicted: ArrayLike) -> float:
    """Σ_j min(d_j, p_j). Higher is better."""
    return float(np.minimum(*_pair(D, predicted)).sum(axis=1).mean())


MEASURES: dict[str, Callable[[ArrayLike, ArrayLike], float]] = {
    measure.__name__: measure for measure in (chebyshev, clark, canberra, kl, cosine, intersection)
}
SIMILARITIES = ("cosine", "intersection")


def scorer(name: str) -> Any:
    """The measure `name` as a scikit-learn scorer. Those maximise, so distances are negated."""
    from sklearn.metrics import make_scorer

    key = str(name).lower()
    if key not in MEASURES:
        raise InputError(f"No measure is named {name!r}; choose from {', '.join(MEASURES)}.")
    return make_scorer(MEASURES[key], greater_is_better=key in SIMILARITIES)


def _pair(D: ArrayLike, predicted: ArrayLike) -> tuple[Floats, Floats]:
    d, p = checks.distributions("D", D), checks.distributions("predicted", predicted)
    if d.shape != p.shape:
        raise InputError(f"D has shape {d.shape} and predicted has {p.shape}; they must agree.")
    return d, p


def _relative_errors(D: ArrayLike, predicted: ArrayLike) -> Floats:
    d, p = _pair(D, predicted)
    return np.divide(np.abs(d - p), d + p, out=np.zeros_like(d), where=d + p > 0)
