"""The baseline to beat: softmax regression that minimises KL itself."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import log_softmax
from threadpoolctl import threadpool_limits

from otcheck.learning.alternation import null_model
from otcheck.learning.checks import Floats
from otcheck.learning.design import Design
from otcheck.learning.estimator import SoftmaxRegressor, shuffled_folds

_PENALTIES = tuple(10 ** (level / 2) for level in range(4, -13, -1))


class MaxEntropy(SoftmaxRegressor):
    """On LALOT's standardised features, with an L2 penalty chosen by three-fold validation."""

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to at least 3 rows. The validation keeps each of the `groups` together."""
        X, D = self._training_data(X, y)
        splits = list(shuffled_folds(3, len(D), groups, 0).split(X, groups=groups))
        with threadpool_limits(1):
            paths = [_path(Design(X[train]), D[train], _PENALTIES) for train, _ in splits]
            losses: list[float] = []
            for fits in zip(*paths, strict=True):
                losses.append(
                    -sum(
                        np.vdot(D[test], log_softmax(X[test] @ weights.T + intercepts, axis=1))
                        for (weights, intercepts), (_, test) in zip(fits, splits, strict=True)
                    )
                )
                if _PENALTIES[len(losses) - 1] <= 0.01 and np.argmin(losses) < len(losses) - 2:
                    break
            chosen = _PENALTIES[: np.argmin(losses) + 1]
            *_, (self.coef_, self.intercept_) = _path(Design(X), D, chosen)
        return self


def _path(design: Design, D: Floats, penalties: Sequence[float]) -> Iterator[tuple[Floats, Floats]]:
    """The weights and intercepts for each penalty, each fit starting from the last."""
    theta = null_model(design, D)
    shape = theta.shape

    def objective(flat: Floats, alpha: float) -> tuple[float, Floats]:
        W, b = flat.reshape(shape)[:-1], flat.reshape(shape)[-1]
        logs = log_softmax(design.times(W) + b, axis=1)
        G = (np.exp(logs) - D) / len(D)
        gradient = np.vstack([design.transposed_times(G) + alpha * W, G.sum(axis=0)])
        return float(alpha / 2 * np.vdot(W, W) - np.vdot(D, logs) / len(D)), gradient.ravel()

    for alpha in penalties:
        options = {"maxiter": 500, "gtol": 1e-7}
        found = minimize(objective, theta.ravel(), (alpha,), "L-BFGS-B", jac=True, options=options)
        theta = found.x.reshape(shape)
        yield design.unscaled(theta)
