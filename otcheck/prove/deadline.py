"""The time that `seconds=` leaves a proof attempt. Nothing else in the provers reads the clock."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from otcheck.kernel import interruption

_END: ContextVar[float] = ContextVar("end of the proof attempt", default=math.inf)


class OutOfTimeError(BaseException):
    """The time for a proof attempt has passed. That says nothing about the claim.

    Like a cancellation it is no `Exception`, so that no handler of a prover's failures catches it.
    """


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """The provers raise OutOfTimeError once this long has passed. `math.inf` sets no limit."""
    token = _END.set(min(_END.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _END.reset(token)


@contextmanager
def enforced() -> Iterator[None]:
    """Within it the kernel's own work also ends at the deadline, with an OutOfTimeError."""
    with interruption.polling(check if math.isfinite(_END.get()) else None):
        yield


def seconds_left() -> float:
    """A positive time, for a solver's own limit. Raises OutOfTimeError if none is left."""
    if (left := _END.get() - time.monotonic()) <= 0:
        raise OutOfTimeError
    return left


def check() -> None:
    """Raises OutOfTimeError if the time has passed."""
    seconds_left()
