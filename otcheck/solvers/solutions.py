"""What the raw solvers return, and the layout of the batches that they take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class ExactBatch(NamedTuple):
    """Optimal vertices and dual potentials. Where `ok` is false the other fields are NaN."""

    cost: Floats
    plan: Floats
    f: Floats
    g: Floats
    ok: Flags


class EntropicBatch(NamedTuple):
    """Entropic plans, P = exp(lam (f + g - M)). Where `ok` is false the other fields are NaN."""

    cost: Floats
    objective: Floats
    plan: Floats
    f: Floats
    g: Floats
    marginal_error: Floats
    ok: Flags


class ExactSolution(NamedTuple):
    """One exact problem, as an outside solver answered it."""

    cost: float
    plan: Floats
    f: Floats
    g: Floats


class EntropicSolution(NamedTuple):
    """One entropic problem, as an outside solver answered it."""

    cost: float
    objective: float
    plan: Floats


def batch_size(r: Floats, c: Floats, M: Floats, *others: Floats) -> int:
    """The common leading length. Kernels check no bounds, so a mismatch must stop here."""
    lengths = {len(array) for array in (r, c, M, *others)} - {1}
    if len(lengths) > 1 or r.ndim != 2 or c.ndim != 2 or M.shape[1:] != (r.shape[1], c.shape[1]):
        shapes = ", ".join(str(array.shape) for array in (r, c, M, *others))
        raise ValueError(f"shapes {shapes} are not a batch of transport problems")
    return lengths.pop() if lengths else 1


def select(array: Floats, problems: slice | NDArray[np.intp]) -> Floats:
    """Some problems of a batch. An array that the batch shares stays shared."""
    return array if len(array) == 1 else array[problems]
