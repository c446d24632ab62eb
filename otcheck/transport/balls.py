"""The terms on which the public solvers use ball arithmetic."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

LARGEST_SQUARE = 512
# FLINT's precision belongs to the process, so threads take turns.
_LOCK = threading.RLock()


def fits_balls(n: int, m: int) -> bool:
    """Whether a Newton step, of n m min(n, m) operations, is affordable."""
    return n * m * min(n, m) <= LARGEST_SQUARE**3


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    with _LOCK, ctx.workprec(bits):
        yield
