"""Settings for the processes that the command line owns."""

import atexit
import gc
import math
import signal
import time
from types import FrameType


class Terminated(KeyboardInterrupt):
    """SIGTERM, which ends a run as Ctrl-C does."""


def interrupt_on_signals() -> None:
    """A signal often comes twice, to the process and to its group. The echo is ignored."""
    last = -math.inf

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal last
        if time.monotonic() - last > 2:
            last = time.monotonic()
            raise Terminated if number == signal.SIGTERM else KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, interrupt)


def relax_garbage_collection() -> None:
    """The scientific libraries create a million objects on import, and none of them is garbage.

    Scanning them again and again, and once more at exit, costs a short run several seconds.
    """
    gc.set_threshold(1_000_000, 20, 100)
    atexit.register(gc.freeze)
