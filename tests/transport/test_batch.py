import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import otcheck as oc
from otcheck.transport import batch
from tests.solvers.problems import stacked


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("chunk", [40, 2**17])
def test_leading_axes_broadcast(monkeypatch, threads, chunk):
    monkeypatch.setattr(batch, "thread_count", lambda: threads)
    monkeypatch.setattr(batch, "_CHUNK_CELLS", chunk)
    r, c, M = stacked(5, 3, 4)
    M[2, 0, 0], lam = 1e25, np.array([[1], [300], [20]])
    exact, smooth = oc.exact_ot(r[:3, None], c, M), oc.sinkhorn(r[0], c, M, lam=lam)
    assert exact.plan.shape == smooth.plan.shape == (3, 5, 3, 4)
    assert smooth.marginal_error.shape == smooth.objective.shape == (3, 5)
    for a, b in np.ndindex(3, 5):
        for whole, one in (
            (exact, oc.exact_ot(r[a], c[b], M[b])),
            (smooth, oc.sinkhorn(r[0], c[b], M[b], lam=lam[a, 0])),
        ):
            assert type(one.cost) is float
            assert whole.cost[a, b] == one.cost
            np.testing.assert_array_equal(whole.plan[a, b], one.plan)
            np.testing.assert_array_equal(whole.potentials[1][a, b], one.potentials[1])


@pytest.mark.parametrize("solve", [oc.exact_ot, oc.sinkhorn])
@pytest.mark.parametrize("size", [1, 4])
def test_a_batch_of_copies(solve, size):
    r, c, M = (x[0] for x in stacked(1, 3, 4))
    costs = solve(r, c, np.broadcast_to(M, (size, 3, 4))).cost
    assert costs.tolist() == [solve(r, c, M).cost] * size


@pytest.mark.parametrize("method", ["cvxpy", "pot"])
def test_outside_methods_take_batches(method):
    r, c, M = stacked(4, 3, 5)
    expected = oc.exact_ot(r, c[0], M).cost
    np.testing.assert_allclose(oc.exact_ot(r, c[0], M, method=method).cost, expected, atol=1e-10)


@pytest.mark.parametrize("solve", [oc.exact_ot, oc.sinkhorn])
def test_a_shared_cost_matrix_is_not_copied(monkeypatch, solve):
    monkeypatch.setattr(batch, "thread_count", lambda: 1)
    r, c = np.random.default_rng(0).dirichlet(np.ones(8), (2, 40_000))
    M = np.broadcast_to(stacked(1, 8, 8)[2].astype(np.float32), (len(r), 8, 8))
    solve(r[0], c[0], M[0])
    tracemalloc.start()
    try:
        plans = solve(r, c, M).plan.nbytes
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    # Potentials add a quarter, and a copy of M for each problem would add a half or a whole.
    assert peak < 1.5 * plans


def test_threads_are_capped(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    monkeypatch.setattr(batch.multiprocessing, "parent_process", lambda: None)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert batch.thread_count() == 8
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(batch.thread_count).result() == 1
    monkeypatch.setenv("OMP_NUM_THREADS", "4,2")
    assert batch.thread_count() == 4
    monkeypatch.setenv("NUMBA_NUM_THREADS", "3")
    assert batch.thread_count() == 3


def test_a_joblib_worker_uses_one_thread():
    with joblib.parallel_config("loky", inner_max_num_threads=2):
        assert joblib.Parallel(2)([joblib.delayed(batch.thread_count)()]) == [1]
