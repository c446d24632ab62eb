"""Newton's method on the constraints that bind, since a solver knows a smooth minimum's place only
to the root of its accuracy."""

from itertools import product

import numpy as np
from scipy.linalg import null_space

from otcheck.search.inner.conic import Answer
from otcheck.search.inner.local import MET, Landscape

MAX_ENTRIES = 20
BINDING = 1e-6
SPACINGS = (1e-4, 1e-4, 2.5e-5)
"""Of the differences in each step. As the last is finer, its length shows their bias, or a kink."""


def polished(landscape: Landscape, found: Answer, noise: float) -> tuple[np.ndarray, float] | None:
    """The point and its error, where slopes are uncertain by `noise`. None if it is not smooth."""
    x = found.point[: landscape.scope.size]
    if len(x) > MAX_ENTRIES or landscape.is_nested:
        return None
    binding = landscape.at(x[:, None], error=0.0).inequalities[:, 0] < BINDING
    for spacing in SPACINGS:
        values, slopes, curvatures = _expansion(landscape, x, binding, spacing)
        if not np.isfinite(curvatures).all():
            return None
        multipliers = np.linalg.lstsq(slopes[1:].T, slopes[0], rcond=1e-9)[0]
        hessian = curvatures[0] - np.tensordot(multipliers, curvatures[1:], 1)
        free = null_space(slopes[1:], 1e-9) if len(multipliers) else np.eye(len(x))
        reduced = free.T @ hessian @ free
        if (least := np.linalg.eigvalsh(reduced).min(initial=np.inf)) <= 0:
            return None
        step = -np.linalg.lstsq(slopes[1:], values[1:], rcond=1e-9)[0]
        step -= free @ np.linalg.lstsq(reduced, free.T @ (slopes[0] + hessian @ step))[0]
        x = x + step
    there = landscape.at(x[:, None], error=0.0)
    pulls = multipliers[len(there.equalities) :] < -MET
    is_worse = there.objective[0] > found.value + 4 * found.error
    if there.missed[0] > MET or pulls.any() or is_worse:
        return None
    rounding = 1e-15 * (1 + abs(found.value)) / spacing
    error = 2 * np.abs(step).max() + (rounding + noise) / least + noise
    return x, float(error + 1e-10 * (1 + np.abs(x).max()))


def _expansion(
    landscape: Landscape, x: np.ndarray, binding: np.ndarray, spacing: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Values, gradients and Hessians: of the objective, the equalities and the binding rows."""
    n, h = len(x), spacing * np.maximum(np.abs(x), 1)
    halves = np.diag(h / 2)
    shifts = [a * halves[:, None] + b * halves for a, b in product((1, -1), repeat=2)]
    seen = landscape.at(np.ascontiguousarray((x + np.array(shifts)).reshape(-1, n).T), error=0.0)
    rows = np.concatenate([seen.objective[None], seen.equalities, seen.inequalities[binding]])
    up, across, back, down = rows.reshape(-1, 4, n, n).transpose(1, 0, 2, 3)
    slopes = (up - down).diagonal(0, 1, 2) / (2 * h)
    return across[:, 0, 0], slopes, (up - across - back + down) / np.outer(h, h)
