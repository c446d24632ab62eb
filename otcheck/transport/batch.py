"""A validated batch of problems, solved a chunk at a time so that only the output takes memory."""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from otcheck.solvers.interrupts import in_threads
from otcheck.solvers.solutions import Floats
from otcheck.transport import inputs
from otcheck.transport.inputs import AnyArray

# Plan entries in a chunk: a few milliseconds of work, on arrays that stay in the processor's cache.
_CHUNK_CELLS = 2**17
_RANKS = (1, 1, 2, 0)


class ProblemBatch:
    """The problems (r, c, M) or (r, c, M, lam), numbered in C order of the broadcast axes."""

    def __init__(self, **arguments: Any) -> None:
        r, c, M, *lam = arrays = [inputs.as_array(*item) for item in arguments.items()]
        self.shape = inputs.batch_shape(*(array.shape for array in arrays))
        self.size = prod(self.shape)
        self._cells = r.shape[-1] * c.shape[-1]
        self._arrays = [inputs.masses("r", r), inputs.masses("c", c), inputs.costs(M)]
        self._arrays += map(inputs.rates, lam)

    def problem(self, number: int) -> list[Floats]:
        """One problem's arguments, without a batch axis."""
        return [array[0] for array in self._chunk(number, number + 1)]

    def name(self, number: int) -> str:
        """How a message refers to a problem."""
        index = [int(k) for k in np.unravel_index(number, self.shape)] if self.shape else None
        return f"problem {index} of the batch" if index else "this problem"

    def map(
        self, solve: Callable[..., Sequence[AnyArray]], *, threaded: bool = True
    ) -> list[AnyArray]:
        """Join the fields that `solve` returns for each chunk, given to it as the kernels want."""
        length = max(1, _CHUNK_CELLS // self._cells)

        def solve_chunk(start: int) -> Sequence[AnyArray]:
            stop = min(start + length, self.size)
            # Overflow in a chunk shows as a failed check, and floating-point state is per thread.
            with np.errstate(all="ignore"):
                fields = solve(*self._chunk(start, stop))
            if len(fields[0]) < stop - start:
                return [np.repeat(field, stop - start, axis=0) for field in fields]
            return fields

        if self.size <= length:
            return list(solve_chunk(0))
        joined: list[AnyArray] = []
        allocating = threading.Lock()

        def store(start: int) -> None:
            fields = solve_chunk(start)
            with allocating:
                if not joined:
                    joined.extend(np.empty((self.size, *x.shape[1:]), x.dtype) for x in fields)
            for whole, part in zip(joined, fields, strict=True):
                whole[start : start + length] = part

        starts = range(0, self.size, length)
        if threaded and (threads := min(thread_count(), len(starts))) > 1:
            in_threads(store, starts, threads)
        else:
            for start in starts:
                store(start)
        return joined

    def restore(self, field: AnyArray) -> Any:
        """Give a field the caller's batch axes. One problem's scalar becomes a float."""
        field = field.reshape(self.shape + field.shape[1:])
        return field if field.ndim else float(field)

    def _chunk(self, start: int, stop: int) -> list[Floats]:
        chunk = []
        for array, rank in zip(self._arrays, _RANKS, strict=False):
            own = array.shape[array.ndim - rank :]
            count = array.size // prod(own)
            if count == 1:
                part = array.reshape(1, *own)
            elif count == self.size and array.flags.c_contiguous:
                part = array.reshape(count, *own)[start:stop]
            else:
                index = np.unravel_index(np.arange(start, stop), self.shape)
                part = np.broadcast_to(array, self.shape + own)[index]
            chunk.append(np.ascontiguousarray(part, dtype=np.float64))
        return chunk


def normalised(masses: Floats) -> Floats:
    return masses / masses.sum(axis=-1, keepdims=True)


def thread_count() -> int:
    """Every usable core, unless the environment caps it or the caller is itself a worker."""
    if multiprocessing.parent_process() or threading.current_thread() != threading.main_thread():
        return 1
    from joblib import cpu_count

    caps = (os.environ.get(f"{name}_NUM_THREADS", "").split(",")[0] for name in ("NUMBA", "OMP"))
    return min([cpu_count(), *(int(cap) for cap in caps if cap.strip().isdecimal() and int(cap))])
