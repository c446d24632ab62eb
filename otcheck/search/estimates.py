"""Float batches that carry a running estimate of their own rounding error.

The estimate is a heuristic. It keeps the search from chasing noise, and decides no verdict.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from otcheck.kernel.arrays import Array

EPSILON = 4.5e-16
"""The relative error charged for each operation."""

NOISE_FACTOR = 4.0
"""Two sides differ only if they do so by more than this many times their estimated errors."""

TINY = 1e-300
UNDERFLOW = 1e-305

COARSE = 1e-6
"""A tie says nothing if the noise exceeds this, in absolute terms and as a share of the sides."""


class Estimates(Array):
    """Numbers with absolute errors, NaN where undefined.

    A condition is held as its *slack* in [-1, 1]: positive where it holds, negative where it
    fails and 0 where it is undefined, so that `and` and `or` are the minimum and the maximum.
    Its error is 1 where rounding could flip it.
    """

    finite = True
    """False if `rounded` has seen an entry or an error that is not."""
    lost: Any = False
    """For each case, whether a NaN may stand for a value that floats could not hold."""
    ties: Any = False
    """For each entry of a comparison, whether its gap lies inside the noise."""
    coarse_ties: Any = False

    def __init__(self, data: np.ndarray, error: np.ndarray) -> None:
        self.data = data
        self.error = error

    @classmethod
    def rounded(cls, data: np.ndarray, inherited: Any = 0.0) -> Self:
        """The result of an operation: the error that it inherits, and one rounding."""
        error = np.abs(data)
        error *= EPSILON
        error += inherited
        result = cls(data, error)
        if not error.max() < np.inf:
            result.finite = False
            result.error = np.where(np.isfinite(data), np.where(np.isnan(error), np.inf, error), 0)
        return result

    def losing(self, entries: np.ndarray) -> Self:
        """Marks values that floats could not hold. As infinities they would decide comparisons."""
        if entries.any():
            self.data = np.where(entries, np.nan, self.data)
            self.lost = self.lost | entries.reshape(-1, entries.shape[-1]).any(0)
        return self

    def _after(self, *operands: Self) -> Self:
        for operand in operands:
            self.lost = self.lost | operand.lost
        return self

    @classmethod
    def constant(cls, values: Any) -> Self:
        exact = np.asarray(values)[..., None]
        return cls.rounded(exact.astype(float), UNDERFLOW * (exact != 0))

    @classmethod
    def rearranged(cls, move: Callable[..., np.ndarray], *arrays: Self) -> Self:
        moved = cls(move(*(x.data for x in arrays)), move(*(x.error for x in arrays)))
        return moved._after(*arrays)

    def map(self, operation: str, *others: Self) -> Self:
        result = getattr(self, f"_{operation}")(*others)._after(self, *others)
        if result.finite or operation == "select":
            return result
        # Of finite operands, only a true zero or a value out of the domain gives no finite result.
        finite: Any = True
        suspect = np.isinf(result.data) & (operation not in ("log", "relative_entropy"))
        for x in (self, *others):
            finite = finite & np.isfinite(x.data)
            suspect = suspect | (np.abs(x.data) < NOISE_FACTOR * x.error)
        return result.losing(finite & suspect & ~np.isfinite(result.data))

    def fold(self, operation: str, axes: tuple[int, ...]) -> Self:
        return self._fold(operation, axes)._after(self)

    def _fold(self, operation: str, axes: tuple[int, ...]) -> Self:
        if operation == "add":
            total = self.rounded(self.data.sum(axes), self.error.sum(axes))
            if total.finite:
                return total
            return total.losing(np.isfinite(self.data).all(axes) & ~np.isfinite(total.data))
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
        return self.rounded(data, np.tensordot(np.abs(matrix), self.error, 1))._after(self)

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
        ties = (np.abs(gap) <= noise) & (noise > TINY)
        result = type(self)(slack, (ties & (gap != 0)).astype(float))._after(self, other)
        if ties.any():
            result.ties = ties
            result.coarse_ties = ties & ((noise > COARSE * (1 + size)) | (size + noise < 10 * TINY))
        return result

    def _add(self, other: Self) -> Self:
        return self.rounded(self.data + other.data, self.error + other.error)

    def _subtract(self, other: Self) -> Self:
        return self.rounded(self.data - other.data, self.error + other.error)

    def _multiply(self, other: Self) -> Self:
        def product() -> Estimates:
            error = self.error * (abs(other.data) + other.error) + other.error * abs(self.data)
            return self.rounded(self.data * other.data, error)

        return _minding_underflow(product, self, other)

    def _divide(self, other: Self) -> Self:
        def quotient() -> Estimates:
            divisor = np.where(other.data == 0, np.nan, other.data)
            data = self.data / divisor
            room = np.maximum(np.abs(divisor) - other.error, 0.0)
            return self.rounded(data, (self.error + np.abs(data) * other.error) / room)

        return _minding_underflow(quotient, self, other)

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

    def _binomial(self, k: Self) -> Self:
        from scipy.special import binom

        n = self.data
        whole = (n == np.round(n)) & (k.data == np.round(k.data)) & (n >= 0) & (k.data >= 0)
        data = np.where(whole, binom(n, k.data), np.nan)
        return self.rounded(data, 1e-15 * n * data)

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


def _minding_underflow(compute: Callable[[], Any], *factors: Estimates) -> Any:
    """Only an exact zero among the factors makes the result one."""
    try:
        with np.errstate(under="raise"):
            return compute()
    except FloatingPointError:
        result = compute()
        first, second = ((x.data != 0) | (x.error > 0) for x in factors)
        result.error += UNDERFLOW * (first & second)
        return result
