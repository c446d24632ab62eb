"""Float batches that carry a running estimate of their own rounding error.

The estimate is a heuristic. It keeps the search from chasing noise, and decides no verdict.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from otcheck.language.arrays.base import Array

EPSILON = 4.5e-16
"""The relative error charged for each operation."""

NOISE_FACTOR = 4.0
"""Two sides differ only if they do so by more than this many times their estimated errors."""

TINY = 1e-300
UNDERFLOW = 1e-305


class Floats(Array):
    """Numbers with absolute errors, NaN where undefined.

    A condition is held as its *slack* in [-1, 1]: positive where it holds, negative where it
    fails and 0 where it is undefined, so that `and` and `or` are the minimum and the maximum.
    Its error is 1 where rounding could flip it.
    """

    meaning = "floats"

    def __init__(self, data: np.ndarray, error: np.ndarray) -> None:
        self.data = data
        self.error = error

    @classmethod
    def rounded(cls, data: np.ndarray, inherited: Any = 0.0) -> Self:
        """The result of an operation: the error that it inherits, and one rounding."""
        error = np.abs(data)
        error *= EPSILON
        error += inherited
        if not error.max() < np.inf:
            error = np.where(np.isfinite(data), np.where(np.isnan(error), np.inf, error), 0.0)
        return cls(data, error)

    @classmethod
    def constant(cls, values: Any) -> Self:
        return cls.rounded(np.asarray(values, dtype=float)[..., None])

    @classmethod
    def rearranged(cls, move: Callable[..., np.ndarray], *arrays: Self) -> Self:
        return cls(move(*(x.data for x in arrays)), move(*(x.error for x in arrays)))

    def map(self, operation: str, *others: Self) -> Self:
        return getattr(self, f"_{operation}")(*others)

    def fold(self, operation: str, axes: tuple[int, ...]) -> Self:
        if operation == "add":
            return self.rounded(self.data.sum(axes), self.error.sum(axes))
        if operation == "minimum":
            return -(-self).fold("maximum", axes)
        if operation == "maximum":
            top = self.data.max(axes)
            return self.rounded(top, (self.data + self.error).max(axes) - top)
        slack = self.data.min(axes) if operation == "both" else self.data.max(axes)
        return type(self)(slack, self.error.max(axes))

    def combine(self, weights: np.ndarray) -> Self:
        matrix = weights.astype(float)
        data = np.tensordot(matrix, self.data, 1)
        return self.rounded(data, np.tensordot(np.abs(matrix), self.error, 1))

    def noise(self, other: Self) -> np.ndarray:
        """How far the two may differ by rounding alone."""
        return NOISE_FACTOR * (self.error + other.error) + TINY

    def compare(self, relation: str, other: Self) -> Self:
        gap = other.data - self.data if "<" in relation else self.data - other.data
        noise, size = self.noise(other), np.abs(self.data) + np.abs(other.data)
        if relation in ("==", "!="):
            gap = np.abs(gap) if relation == "!=" else -np.abs(gap)
        allowance = noise if relation in ("<=", ">=", "==") else -noise
        slack = (gap + allowance) / (size + noise)
        if np.isnan(slack).any():
            decisive = np.where(np.isinf(gap), gap, allowance)
            undefined = np.isnan(self.data) | np.isnan(other.data)
            slack = np.where(undefined, 0.0, np.where(np.isnan(slack), np.sign(decisive), slack))
        return type(self)(slack, ((np.abs(gap) <= noise) & (gap != 0)).astype(float))

    def _add(self, other: Self) -> Self:
        return self.rounded(self.data + other.data, self.error + other.error)

    def _subtract(self, other: Self) -> Self:
        return self.rounded(self.data - other.data, self.error + other.error)

    def _multiply(self, other: Self) -> Self:
        error = self.error * (np.abs(other.data) + other.error) + other.error * np.abs(self.data)
        return self.rounded(self.data * other.data, error)

    def _divide(self, other: Self) -> Self:
        divisor = np.where(other.data == 0, np.nan, other.data)
        data = self.data / divisor
        room = np.maximum(np.abs(divisor) - other.error, 0.0)
        return self.rounded(data, (self.error + np.abs(data) * other.error) / room)

    def _power(self, exponent: Self) -> Self:
        whole = exponent.data == np.round(exponent.data)
        base = np.where(whole, self.data, self._clamped())
        undefined = np.isnan(base + 0 * exponent.data) | ((base == 0) & (exponent.data < 0))
        data = np.where(undefined, np.nan, base**exponent.data)
        size = np.abs(data)
        error = np.abs((np.abs(base) + self.error) ** exponent.data - size) + UNDERFLOW * (
            base != 0
        )
        return self.rounded(data, error + size * exponent.error * np.abs(np.log(abs(base) + TINY)))

    def _negative(self) -> Self:
        return type(self)(-self.data, self.error)

    def _abs(self) -> Self:
        return type(self)(np.abs(self.data), self.error)

    def _sqrt(self) -> Self:
        data = np.sqrt(self._clamped())
        return self.rounded(data, self.error / (data + np.sqrt(self.error) + TINY))

    def _exp(self) -> Self:
        data = np.exp(self.data)
        return self.rounded(data, data * np.expm1(self.error) + UNDERFLOW)

    def _log(self) -> Self:
        x = self._clamped()
        return self.rounded(np.log(x), self.error / np.maximum(x - self.error, 0.0))

    def _lambertw(self) -> Self:
        from scipy.special import lambertw

        data = np.where(self.data >= -np.exp(-1), lambertw(self.data, tol=1e-15).real, np.nan)
        return self.rounded(data, 2 * self.error / (np.exp(data) * (1 + data)))

    def _relative_entropy(self, other: Self) -> Self:
        x, y = self._clamped(), other._clamped()
        log_ratio = np.log(x) - np.log(y)
        data = np.where((x == 0) & (y >= 0), 0.0, x * log_ratio)
        logs = 1 + np.abs(np.log(x + TINY)) + np.abs(np.log(y + TINY))
        return self.rounded(data, self.error * logs + other.error * x / (y + TINY))

    def _share_of(self, total: Self) -> Self:
        is_one = np.abs(total.data - 1) <= NOISE_FACTOR * total.error
        return type(self)(self._clamped() / np.where(is_one, total.data, np.nan), self.error)

    def _maximum(self, other: Self) -> Self:
        data = np.maximum(self.data, other.data)
        reach = np.maximum(self.data + self.error, other.data + other.error)
        return self.rounded(data, reach - data)

    def _minimum(self, other: Self) -> Self:
        return -(-self)._maximum(-other)

    def _both(self, other: Self) -> Self:
        return type(self)(np.minimum(self.data, other.data), np.maximum(self.error, other.error))

    def _either(self, other: Self) -> Self:
        return type(self)(np.maximum(self.data, other.data), np.maximum(self.error, other.error))

    _invert = _negative

    def _implies(self, conclusion: Self) -> Self:
        slack = np.where(self.data > 0, conclusion.data, np.maximum(-self.data, conclusion.data))
        return type(self)(slack, np.maximum(self.error, conclusion.error))

    def _select(self, if_true: Self, if_false: Self) -> Self:
        holds = self.data > 0
        data = np.where(holds, if_true.data, np.where(self.data < 0, if_false.data, np.nan))
        jump = np.where(self.error > 0, np.abs(if_true.data - if_false.data), 0.0)
        return self.rounded(data, np.where(holds, if_true.error, if_false.error) + jump)

    def _clamped(self) -> np.ndarray:
        """Zero where negative by noise alone, NaN where clearly negative."""
        if self.data.min() >= 0:
            return self.data
        return np.where(self.data >= -NOISE_FACTOR * self.error, np.maximum(self.data, 0), np.nan)
