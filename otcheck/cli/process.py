"""Settings for the processes that the command line owns."""

import atexit
import gc


def relax_garbage_collection() -> None:
    """The scientific libraries create a million objects on import, and none of them is garbage.

    Scanning them again and again, and once more at exit, costs a short run several seconds.
    """
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)
