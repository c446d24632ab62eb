"""Ctrl-C ends a long solve, and the work with it."""

import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import otcheck as oc
from otcheck.solvers import basis_hint, interrupts, simplex, sinkhorn
from otcheck.transport import certify, exact, refine
from tests.solvers.problems import stacked

PROGRAM = """
import os, signal
import numpy as np
from scipy.spatial.distance import cdist
import otcheck as oc
from otcheck.transport import batch

signal.signal(signal.SIGINT, signal.default_int_handler)
batch.thread_count = lambda: 2
rng = np.random.default_rng(0)
r, c = rng.dirichlet(np.ones({d}), 2)
x = rng.random(({d}, 3))
M = cdist(x, x)
oc.exact_ot([1], [1], [[0]]), oc.sinkhorn([1], [1], [[0]]), oc.certify_sinkhorn([1], [1], [[0]])
before = os.times().children_user
print("solving", flush=True)
try:
    {call}
except KeyboardInterrupt:
    print("interrupted", oc.sinkhorn([1], [1], [[3]]).cost, os.times().children_user > before)
"""
# Each call would run for many times as long, with most of that in one compiled routine.
GUARD_SECONDS = 6


@pytest.mark.skipif(os.name != "posix", reason="it sends SIGINT")
@pytest.mark.parametrize(
    ("d", "call", "ends_a_process"),
    [
        (3000, "oc.sinkhorn(r, r, M, lam=1e4)", False),
        (3000, "oc.sinkhorn(r, r, M, lam=[1e4] * 3)", False),
        (1500, "oc.exact_ot(r, c, M, method='cvxpy')", True),
        (100, "oc.certify_sinkhorn(r, c, M, precision=16384)", True),
    ],
)
def test_ctrl_c_ends_a_long_solve(d, call, ends_a_process):
    command = [sys.executable, "-c", PROGRAM.format(d=d, call=call)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "solving\n"
            time.sleep(3)
            child.send_signal(signal.SIGINT)
            # Python joins its threads on exit, so this also shows that the kernels stopped.
            printed = child.communicate(timeout=GUARD_SECONDS)[0]
            assert printed == f"interrupted 3.0 {ends_a_process}\n"
            assert child.returncode == 0
        finally:
            child.kill()


@pytest.mark.skipif(os.name != "posix", reason="it sets a timer")
def test_the_simplex_stops_part_way():
    """Its longest run is too short for the guard above, so it is compared with a whole one."""
    rng = np.random.default_rng(0)
    (r, c), x = rng.dirichlet(np.ones(2500), (2, 1)), rng.random(2500)
    M = (x[None, :, None] - x) ** 2
    oc.exact_ot([1], [1], [[0]])
    start = time.process_time()
    simplex.solve(r, c, M)
    whole, threads = time.process_time() - start, set(threading.enumerate())
    previous = signal.signal(signal.SIGPROF, signal.default_int_handler)
    try:
        start = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, whole / 10)
        with pytest.raises(KeyboardInterrupt):
            simplex.solve(r, c, M)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    for thread in set(threading.enumerate()) - threads:
        thread.join()
    assert time.process_time() - start < whole / 2


def test_interruptible_routes_give_the_same_answers(monkeypatch):
    r, c, M = (x[0] for x in stacked(1, 5, 5))
    forbidden = M + 1e25 * np.eye(5)[::-1]

    def answers():
        results = [
            oc.exact_ot(r, c, forbidden),
            oc.exact_ot(r, c, M, method="cvxpy"),
            oc.sinkhorn(r, c, M),
            oc.sinkhorn(r, r, (M + M.T) * (1 - np.eye(5)), lam=1e4),
            oc.sinkhorn(r, r + 1e-12 * (c - r), M * (1 - np.eye(5)), lam=1e4),
        ]
        return [(x.cost, x.plan.tolist()) for x in results], oc.certify_sinkhorn(r, c, M)

    expected = answers()
    for module in (simplex, sinkhorn, refine):
        monkeypatch.setattr(module, "_BRIEF", 0)
    for module in (certify, refine):
        monkeypatch.setattr(module, "product_seconds", lambda *_: np.inf)
    monkeypatch.setitem(exact._BRIEF, "cvxpy", 0)
    assert answers() == expected


def test_sorting_cells_in_parts_keeps_their_order(monkeypatch):
    costs = np.random.default_rng(0).integers(0, 4, (6, 6)).tolist()
    problem = [1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1], costs, 1
    expected = list(basis_hint.ranked_cells(*problem))
    monkeypatch.setattr(basis_hint, "_SORTED", 3)
    assert list(basis_hint.ranked_cells(*problem)) == expected
    assert sorted(expected) == list(np.ndindex(6, 6))


def test_the_errors_of_a_process_reach_the_caller():
    with pytest.raises(oc.InputError, match=r"sums to 0\.5"):
        interrupts.run_foreign(oc.exact_ot, [0.5], [1], [[0]], slow=True)
    with pytest.raises(oc.SolverError, match="status 3"):
        interrupts.run_foreign(os._exit, 3, slow=True)
    assert interrupts.run_foreign(print, "noise", slow=True) is None


def test_the_errors_of_a_thread_reach_the_caller():
    with pytest.raises(ZeroDivisionError):
        interrupts.in_threads(lambda x: 1 / x, [1, 0, 2], 2)
