"""Times the Rademacher estimates: CPU time on one thread, the best of three runs.

Memory is the most that one call allocates. A missed target is printed, not an error.
"""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import otcheck as oc
from otcheck.learning.loss_complexity import loss_rademacher


def cases() -> Iterator[tuple[str, Callable[[], object], float | None]]:
    """A name, a call and its target in seconds."""
    rng = np.random.default_rng(0)
    large = rng.random((1000, 1000))
    yield "Exact, 100 hypotheses, m = 20", partial(oc.rademacher, large[:100, :20]), 1
    yield "10,000 draws, 1,000 hypotheses, m = 1,000", partial(oc.rademacher, large), 2
    yield "The same, 100,000 draws", partial(oc.rademacher, large, draws=100_000), None
    X, D = rng.normal(size=(1000, 100)), rng.dirichlet(np.ones(6), 100)
    linear = partial(oc.linear_rademacher, X, outputs=6)
    yield "Linear, 6 outputs, 100 features, 10,000 draws, m = 1,000", linear, None
    lower = partial(loss_rademacher, X[:100, :10], D, 1 - np.eye(6), lam=10)
    yield "Sinkhorn loss from below, 6 labels, 100 draws, m = 100", lower, None


def cpu_seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def megabytes(call: Callable[[], object]) -> float:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    print("\n## Rademacher complexity\n\n| Case | CPU time | Target | Memory |\n|---|---|---|---|")
    for name, call, target in cases():
        seconds = min(cpu_seconds(call) for _ in range(3))
        verdict = "" if target is None else f"{target} s" + ", MISSED" * (seconds > target)
        print(f"| {name} | {seconds:.2f} s | {verdict} | {megabytes(call):.0f} MB |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
