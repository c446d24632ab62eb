"""Whether the kernels are compiled yet, and compiling them ahead of use."""

from typing import Any

import numpy as np

from otcheck.solvers import residuals, simplex, sinkhorn, sinkhorn_kernel


def is_cached() -> bool:
    """Whether every kernel is in memory or on disk, so that first use will not compile."""
    kernels = simplex.solve_batch, sinkhorn_kernel.solve_batch, residuals.measure_batch
    return all(map(_is_ready, kernels))


def warm_up() -> None:
    """Load every kernel, compiling those that the cache lacks."""
    masses, M = np.ones((1, 1)), np.zeros((1, 1, 1))
    simplex.solve(masses, masses, M)
    sinkhorn.solve(masses, masses, M, np.ones(1))
    residuals.measure(masses, masses, M, M, masses, masses)


def _is_ready(kernel: Any) -> bool:
    # Under NUMBA_DISABLE_JIT a kernel is a plain function, with nothing to compile.
    if getattr(kernel, "signatures", True):
        return True
    # Numba has no public way to ask without loading. Its index is empty when the source is newer.
    try:
        return bool(kernel._cache._cache_file._load_index())
    except (AttributeError, OSError):
        return False
