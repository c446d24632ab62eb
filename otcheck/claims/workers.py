"""Worker processes that take one task at a time, so that a death or a hang has a name.

A shared pool would fail all its tasks when one worker dies, and could not stop just one.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor, process_executor
from joblib.externals.loky.process_executor import TerminatedWorkerError

_POLL = 0.1
_GROWTH = 700_000_000
"""The bytes by which a process may grow before loky replaces it, with a warning. Its own limit is
met by the compiled kernels and the lemmas' proofs, which the next process would load again."""
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


@dataclass(frozen=True)
class Lost:
    """Why a task has no result."""

    reason: str


@dataclass
class Workers:
    timeout: float | None
    running: dict[str, float]
    """Kept up to date with the tasks under way, and when each began."""
    warm_up: Callable[[], None]
    """The first task of each process, which has no timeout."""
    initializer: Callable[[], None] | None = None
    _done: SimpleQueue[tuple[str, Any]] = field(default_factory=SimpleQueue)

    def map(
        self, function: Callable[[bytes], Any], tasks: Mapping[str, bytes], count: int
    ) -> Generator[tuple[str, Any], None, None]:
        """Names with results as they come: None for one that cannot travel, or else Lost.

        The first process takes the tasks from the end, and the others from the start.
        No process outlives the generator.
        """
        self._waiting, self._stop = deque(tasks.items()), threading.Event()
        threads = []
        try:
            for number in range(min(count, len(tasks))):
                take = self._waiting.pop if number == 0 and count > 1 else self._waiting.popleft
                thread = threading.Thread(target=self._serve, args=[function, take], daemon=True)
                thread.start()
                threads.append(thread)
            for _ in tasks:
                yield self._next()
        finally:
            self._stop.set()
            for thread in threads:
                thread.join()

    def uncollected(self) -> list[tuple[str, Any]]:
        """The results that have come in, and that `map` has not handed over."""
        return [self._done.get() for _ in range(self._done.qsize())]

    def _next(self) -> tuple[str, Any]:
        while True:
            # A wait without a limit can miss a signal that another thread received.
            with suppress(Empty):
                return self._done.get(timeout=_POLL)

    def _serve(self, function: Callable[[bytes], Any], take: Callable[[], Any]) -> None:
        """Feeds one process, and replaces it when it is lost."""
        worker = None
        while not self._stop.is_set():
            try:
                name, task = take()
            except IndexError:
                break
            try:
                if worker is None:
                    setup = os.getpid(), self.initializer
                    worker = ProcessPoolExecutor(
                        1, initializer=_prepare, initargs=setup, env=_ONE_THREAD
                    )
                    if os.name == "posix":
                        # The process inherits this, and so is deaf to Ctrl-C while it starts.
                        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                    self._result(worker.submit(self.warm_up), None)
                self.running[name] = time.monotonic()
                result = self._result(worker.submit(function, task), self.timeout)
            except TerminatedWorkerError:
                result = Lost("its process died, as from a crash, a kill or a lack of memory")
            except TimeoutError:
                result = Lost(f"it was stopped at the timeout of {self.timeout or 0:g} s")
            except Exception:
                result = None
            if self._stop.is_set():
                break
            self.running.pop(name, None)
            if worker and (result is None or isinstance(result, Lost)):
                worker.shutdown(kill_workers=True)
                worker = None
            self._done.put((name, result))
        if worker:
            worker.shutdown(kill_workers=True)

    def _result(self, future: Future[Any], timeout: float | None) -> Any:
        start = time.monotonic()
        while not wait([future], _POLL).done:
            if self._stop.is_set() or (timeout and time.monotonic() - start > timeout):
                raise TimeoutError
        return future.result()


def _prepare(parent: int, initializer: Callable[[], None] | None) -> None:
    """Leaves Ctrl-C to the parent, and ends this process if the parent is killed outright."""

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(5 * _POLL)
        os._exit(1)

    process_executor._MAX_MEMORY_LEAK_SIZE = _GROWTH
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # On Windows a launcher stands between the two processes.
    if os.name == "posix":
        threading.Thread(target=follow, daemon=True).start()
    if initializer:
        initializer()
