"""Keeping Python's collector of cycles out of the way."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

THRESHOLD = 500_000


@contextmanager
def few_collections() -> Iterator[None]:
    """Lets the numbers of the rigorous checks, and the terms of the provers, die young.

    Once enough of them have survived two collections, Python scans every object of NumPy, SciPy and
    Numba, which takes as long as a small search.
    """
    first, *rest = gc.get_threshold()
    if not 0 < first < THRESHOLD:
        yield
        return
    gc.set_threshold(THRESHOLD, *rest)
    try:
        yield
    finally:
        gc.set_threshold(first, *rest)
