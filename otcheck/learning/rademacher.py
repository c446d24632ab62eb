"""The empirical Rademacher complexity of a class on a sample: E sup_g (1/m) Σ σ_i g(z_i)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from otcheck.errors import InputError
from otcheck.learning import checks
from otcheck.learning.checks import Floats

MOST_ENUMERATED_SIGNS = 20
DEFAULT_DRAWS = 10_000
_BLOCK_ENTRIES = 2**20


@dataclass(frozen=True)
class Estimate:
    """A complexity, which lies in [`lower`, `upper`] with probability at least `confidence`.

    If `exact`, all `draws` sign vectors were enumerated: the three numbers agree, up to float
    rounding with the truth, and `confidence` is 1.
    """

    value: float
    lower: float
    upper: float
    exact: bool
    draws: int
    confidence: float


@dataclass(frozen=True)
class LowerEstimate:
    """A complexity seen from below: it is at least `lower` with probability `confidence`.

    `value` averages suprema that were found by local search and may fall short of the true ones
    by any amount. So there is no upper end, and the risk bounds refuse this type.
    """

    value: float
    lower: float
    draws: int
    confidence: float


def rademacher(
    values: ArrayLike, *, draws: int | None = None, confidence: float = 0.95, seed: int = 0
) -> Estimate:
    """The complexity of a finite class, given as `values`: hypotheses × samples.

    Up to 20 samples it is exact. Beyond that, or whenever `draws` is given, it is a Monte Carlo
    mean (of 10,000 draws by default) with an interval that is valid for every number of draws.
    """
    table = checks.matrix("values", values, "hypotheses × samples")
    hypotheses, m = table.shape
    # Subtracting one function from the whole class leaves the complexity as it is.
    high, low = table.max(axis=0) / 2, table.min(axis=0) / 2
    reach = high - low
    unit = reach.max() or 1.0
    centred = table - (high + low)
    centred /= unit

    def suprema(signs: Floats) -> Floats:
        sums = centred @ signs.T
        return (sums.max(axis=0) - sums.min(axis=0)) / 2

    reach = reach / unit
    supremum = _Supremum(suprema, reach, ceiling=reach.sum(), width=hypotheses, unit=unit / m)
    return _expectation(supremum, draws, confidence, seed)


def linear_rademacher(
    X: Any,
    *,
    radius: float = 1.0,
    outputs: int = 1,
    norm: int = 2,
    draws: int | None = None,
    confidence: float = 0.95,
    seed: int = 0,
) -> Estimate:
    """The complexity of {x ↦ Wx : ‖W‖ ≤ radius} on the rows of `X`, dense or sparse.

    W has `outputs` rows and its norm, 1 or 2, is entrywise. With one output this is the complexity
    of each coordinate of a vector-valued class. With more it is Maurer's doubly indexed
    E sup (1/m) Σ_i Σ_k σ_ik ⟨w_k, x_i⟩. The supremum is radius·‖σᵀX‖/m in the dual norm.
    It is exact up to 20 signs (samples × outputs); the other options are as in `rademacher`.
    """
    X = checks.matrix("X", X, "samples × features", keep_sparse=True)
    radius = checks.number("radius", radius, zero=True)
    outputs = checks.count("outputs", outputs)
    if norm not in (1, 2):
        raise InputError(f"norm is {norm!r}; it must be 1 or 2.")
    m = X.shape[0]
    unit = float(abs(X).max()) or 1.0
    X = X / unit
    if norm == 2:
        lengths = np.sqrt((X * X).sum(axis=1))
        ceiling = math.sqrt(outputs * (lengths @ lengths))  # Jensen's inequality
        if m <= MOST_ENUMERATED_SIGNS < X.shape[1]:
            X = np.transpose(np.linalg.qr(checks.floats("X", X).T, "r"))  # Same inner products.
    else:
        lengths = abs(X).max(axis=1)
        lengths = lengths.toarray().ravel() if sparse.issparse(lengths) else lengths
        ceiling = lengths.sum()

    def suprema(signs: Floats) -> Floats:
        sums = (signs.reshape(-1, m) @ X).reshape(len(signs), -1)
        return np.linalg.norm(sums, 2 if norm == 2 else np.inf, axis=1)

    supremum = _Supremum(
        suprema, np.tile(lengths, outputs), ceiling, outputs * X.shape[1], radius * unit / m
    )
    return _expectation(supremum, draws, confidence, seed)


def mcdiarmid_margin(reach: Floats, draws: int, failure: float) -> float:
    """How far a mean over `draws` sign vectors may lie above (or below) its expectation.

    Flipping sign i moves the averaged function by at most 2·reach[i]. McDiarmid's inequality, over
    all the signs of all the draws, bounds the chance of a larger error on one side by `failure`.
    """
    return math.sqrt(-2 * math.log(failure) * float(reach @ reach) / draws)


def random_signs(generator: np.random.Generator, draws: int, length: int) -> Floats:
    """A row of independent, uniform signs for each draw."""
    return generator.integers(0, 2, (draws, length), dtype=np.int8) * 2.0 - 1.0


@dataclass(frozen=True)
class _Supremum:
    """A supremum as a function of σ, averaged with its value at −σ, in multiples of `unit`."""

    at: Callable[[Floats], Floats]
    reach: Floats  # Half of what flipping each sign can change.
    ceiling: float  # A sure bound on the expectation.
    width: int  # Floats of working memory for one sign vector.
    unit: float


def _expectation(supremum: _Supremum, draws: int | None, confidence: float, seed: int) -> Estimate:
    confidence = checks.probability("confidence", confidence)
    generator = np.random.default_rng(checks.count("seed", seed, least=0))
    length, unit = len(supremum.reach), float(supremum.unit)
    block = max(1, _BLOCK_ENTRIES // max(length, supremum.width))

    if draws is None and length <= MOST_ENUMERATED_SIGNS:
        total = math.fsum(supremum.at(signs).sum() for signs in _half_of_all_signs(length, block))
        value = total / 2 ** (length - 1) * unit
        return Estimate(value, value, value, exact=True, draws=2**length, confidence=1.0)

    draws = DEFAULT_DRAWS if draws is None else checks.count("draws", draws)
    total = math.fsum(
        supremum.at(random_signs(generator, min(block, draws - done), length)).sum()
        for done in range(0, draws, block)
    )
    margin = mcdiarmid_margin(supremum.reach, draws, (1 - confidence) / 2)
    interval = np.clip(total / draws + np.array([0, -margin, margin]), 0, supremum.ceiling) * unit
    value, lower, upper = interval.tolist()
    return Estimate(value, lower, upper, exact=False, draws=draws, confidence=confidence)


def _half_of_all_signs(length: int, block: int) -> Iterator[Floats]:
    """The sign vectors that end in +1, at most `block` at a time, in one array that is reused."""
    varying = min(length - 1, block.bit_length() - 1)
    signs = np.empty((2**varying, length))
    signs[:, :varying] = 1 - 2 * (np.arange(2**varying)[:, None] >> np.arange(varying) & 1)
    for code in range(2 ** (length - 1 - varying)):
        signs[:, varying:] = 1 - 2 * (code >> np.arange(length - varying) & 1)
        yield signs
