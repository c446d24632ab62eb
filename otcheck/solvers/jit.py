"""How the kernels are compiled: on first use, once, and to a cache on disk."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from otcheck.solvers.cache import CheckedCache
from otcheck.solvers.solutions import Floats

# Kernels allocate nothing, so reference counting is off: it would dominate a 3 µs solve.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_INTERNAL: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    compiled = numba.njit(**_OPTIONS)(function)
    # If neither the package's folder nor the user's cache is writable, each process compiles.
    with suppress(RuntimeError):
        compiled._cache = CheckedCache(function)
    return compiled


def has_cache() -> bool:
    """Whether there is a folder in which otcheck's kernels can be kept."""
    try:
        CheckedCache(has_cache)
    except RuntimeError:
        return False
    return True


def step(function: Callable[..., Any]) -> Any:
    """Compile part of a kernel. Keep it in the kernel's file, which alone dates the cache."""
    return numba.njit(forceinline=True, **_INTERNAL)(function)


def vector_step(function: Callable[..., Any]) -> Any:
    """A `step` whose sums may be reordered, so that they use vector instructions."""
    flags = {"reassoc", "contract", "nsz"}
    return numba.njit(fastmath=flags, **_INTERNAL)(function)


def is_ready(kernel: Any) -> bool:
    """Whether a kernel is in memory or on disk."""
    # Under NUMBA_DISABLE_JIT a kernel is a plain function, with nothing to compile.
    if getattr(kernel, "signatures", True):
        return True
    return isinstance(kernel._cache, CheckedCache) and kernel._cache.is_filled()


def operand(array: Any) -> Floats:
    """A read-only float64 view in C order, so that one compilation serves every caller."""
    view = np.ascontiguousarray(array, dtype=np.float64).view()
    view.setflags(write=False)
    return view
