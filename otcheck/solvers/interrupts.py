"""Keeping Ctrl-C alive while compiled code runs.

Python handles a signal only in the main thread, and only between two of its own instructions. So
long work is done elsewhere while the main thread waits: our kernels in a thread, where they watch
a flag, and other libraries' routines in a process, which can be killed.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import numpy as np

from otcheck.errors import SolverError

T = TypeVar("T")

# Not every platform ends a wait when a signal arrives.
_WAKE_SECONDS = 0.1
# A terminal's Ctrl-C reaches the child too, but what it means is for the parent to decide.
_CHILD = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    f"from {__name__} import _serve; _serve()"
)


class _Worker(threading.local):
    stop = np.zeros(1, np.bool_)
    """Set when this thread's work is no longer wanted. Outside `in_threads` it never is."""


_worker = _Worker()


def in_threads(task: Callable[[T], object], items: Iterable[T], threads: int) -> None:
    """Call `task` on each item. An error or an interrupt stops the kernels that are running."""
    stop = np.zeros(1, np.bool_)
    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "stop", stop))
    try:
        for future in [pool.submit(task, item) for item in items]:
            while not future.done():
                wait([future], _WAKE_SECONDS)
            future.result()
    except BaseException:
        stop[0] = True
        raise
    finally:
        pool.shutdown(wait=not stop[0], cancel_futures=True)


def run_kernel(kernel: Callable[..., None], *args: Any, slow: bool) -> None:
    """Call `kernel(*args, stop)`, which must return soon after `stop[0]` is set."""
    if slow and _handles_signals():
        return in_threads(lambda _: run_kernel(kernel, *args, slow=False), [None], 1)
    kernel(*args, _worker.stop)
    if _worker.stop[0]:
        raise CancelledError
    return None


def run_foreign(function: Callable[..., T], *args: Any, slow: bool) -> T:
    """`function(*args)`, in a process of its own if `slow`. Starting one takes about a second."""
    if not (slow and _handles_signals()):
        return function(*args)
    command, pipe = [sys.executable, "-P", "-c", _CHILD], subprocess.PIPE
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as child:
        try:
            answer, messages = child.communicate(pickle.dumps((np.geterr(), function, args)))
        finally:
            child.kill()
            child.wait()
    if child.returncode:
        last = messages.decode(errors="replace").strip().rpartition("\n")[2]
        raise SolverError(f"the solver's process ended with status {child.returncode}. {last}")
    result, error = pickle.loads(answer)
    if error:
        raise error
    return result


def _handles_signals() -> bool:
    return threading.current_thread() is threading.main_thread()


def _serve() -> None:
    """The child's side of `run_foreign`. What a library prints must not mix with the answer."""
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        float_errors, function, args = pickle.load(sys.stdin.buffer)
        np.seterr(**float_errors)
        try:
            pickle.dump((function(*args), None), answer)
        except Exception as error:
            pickle.dump((None, error), answer)
