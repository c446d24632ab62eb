"""Standardised features as a linear map, which keeps sparse ones sparse."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from otcheck.learning.checks import Floats

_SPARSE_BELOW = 0.1
_WIDEST_RANGE = 8.0
_MOST_AXES = 256
_MOST_ENTRIES = 2**23


class Design:
    """Z = (X − mean) / scale, for a float matrix X, dense or sparse.

    The scale is the standard deviation, but at least an eighth of the range, so that a feature that
    is rarely non-zero is not blown up. A constant feature becomes 0.
    """

    def __init__(self, X: Any) -> None:
        if sparse.issparse(X) or np.count_nonzero(X) < _SPARSE_BELOW * X.size:
            X = sparse.csr_array(X)
        high, low = _dense(X.max(axis=0)), _dense(X.min(axis=0))
        size = np.maximum(high, -low)
        varies = (high / 2 - low / 2 > 1e-14 * size) & (size > 1e-290)
        shrink = np.divide(1, size, out=np.zeros_like(size), where=varies)
        Z = _scale_columns(X, shrink)  # Now no square can overflow.
        mean = Z.mean(axis=0)
        if sparse.issparse(Z):
            self._offset = mean
        else:
            Z -= mean
            self._offset = np.zeros_like(mean)
        variance = np.maximum((Z * Z).mean(axis=0) - self._offset**2, 0)
        scale = np.maximum(np.sqrt(variance), (high * shrink - low * shrink) / _WIDEST_RANGE)
        stretch = np.divide(1, scale, out=np.zeros_like(scale), where=varies)
        self.shape: tuple[int, int] = X.shape
        self.mean: Floats = mean * size
        self.inverse_scale: Floats = shrink * stretch
        self._Z = _scale_columns(Z, stretch)
        self._offset = self._offset * stretch

    def times(self, W: Floats) -> Floats:
        """ZW."""
        return self._Z @ W - self._offset @ W

    def transposed_times(self, G: Floats) -> Floats:
        """ZᵀG."""
        return self._Z.T @ G - np.outer(self._offset, G.sum(axis=0))

    def unscaled(self, theta: Floats) -> tuple[Floats, Floats]:
        """Weights (labels × features) and intercepts on X, from `theta`: those on Z, stacked."""
        weights = theta[:-1].T * self.inverse_scale
        return weights, theta[-1] - weights @ self.mean

    def standardised(self, weights: Floats, intercepts: Floats) -> Floats:
        """The inverse of `unscaled`."""
        W = np.divide(weights, self.inverse_scale, out=np.zeros_like(weights), where=weights != 0)
        return np.vstack([W.T, intercepts + weights @ self.mean])

    def squared_norm(self) -> float:
        """‖Z‖²_F."""
        return max(float((self._Z**2).sum() - self.shape[0] * (self._offset @ self._offset)), 0.0)

    @cached_property
    def principal_axes(self) -> tuple[Floats, Floats]:
        """The leading eigenvalues of ZᵀZ/m, rising, and their vectors, by subspace iteration."""
        rank = min(*self.shape, _MOST_AXES, max(1, _MOST_ENTRIES // max(self.shape)))
        axes = np.random.default_rng(0).normal(size=(self.shape[1], rank))
        for _ in range(2):
            axes = np.linalg.qr(self.transposed_times(self.times(axes)))[0]
        projected = self.times(axes)
        variances, rotation = np.linalg.eigh(projected.T @ projected / self.shape[0])
        return np.maximum(variances, 0), axes @ rotation


def _dense(vector: Any) -> Floats:
    return np.ravel(vector.toarray() if sparse.issparse(vector) else vector)


def _scale_columns(X: Any, factors: Floats) -> Any:
    return X @ sparse.diags_array(factors) if sparse.issparse(X) else X * factors
