import itertools

import cvxpy as cp
import numpy as np
import ot
import pytest
from scipy import sparse
from scipy.special import entr, softmax

from otcheck import SolverError
from otcheck.learning import losses
from otcheck.learning.alternation import Alternation
from otcheck.learning.design import Design
from otcheck.learning.kernels import broken_triangles, cost_of, initial_kernel, kernel_step
from otcheck.learning.losses import Loss

BOTH_LOSSES = pytest.mark.parametrize("debiased", [False, True])
COST = np.random.default_rng(0).uniform(size=(4, 4))


def central_differences(function, point, step=1e-5):
    units = np.eye(point.size).reshape(-1, *point.shape)
    slopes = [(function(point + step * u) - function(point - step * u)) / (2 * step) for u in units]
    return np.reshape(slopes, point.shape)


@BOTH_LOSSES
def test_loss_agrees_with_pot(planted, debiased):
    X, D, _ = planted(rows=5)

    def objective(r, c):
        P = ot.sinkhorn(r, c, COST, 1 / 4, stopThr=1e-13)
        return (P * COST).sum() - entr(P).sum() / 4

    expected = [
        objective(h, d) - debiased * (objective(h, h) + objective(d, d)) / 2
        for h, d in zip(softmax(X, axis=1), D, strict=True)
    ]
    assert Loss(D, COST, 4.0, debiased)(X).value == pytest.approx(np.mean(expected), abs=1e-11)


@BOTH_LOSSES
@pytest.mark.parametrize("lam", [0.5, 30.0])
@pytest.mark.parametrize("cost", [None, COST])
def test_gradient_in_the_hypothesis_matches_finite_differences(planted, debiased, lam, cost):
    X, D, _ = planted(rows=12, features=3, votes=5)
    setting = {"lam": lam, "debiased": debiased, "alpha": 0.3, "C": 1.0, "cost": cost}
    theta = np.random.default_rng(1).normal(size=(4, 4))
    run = Alternation(Design(X), D, theta=theta, **setting)
    expected = central_differences(
        lambda point: Alternation(Design(X), D, theta=point, **setting).objective, theta
    )
    np.testing.assert_allclose(run.gradient(run.current, theta), expected, atol=1e-7)


@BOTH_LOSSES
def test_gradient_in_the_cost_matches_finite_differences(planted, debiased):
    X, D, _ = planted(rows=12, votes=5)
    expected = central_differences(lambda M: Loss(D, M, 5.0, debiased)(X).value, COST)
    np.testing.assert_allclose(Loss(D, COST, 5.0, debiased)(X).plan, expected, atol=1e-7)


def test_floor_is_attained_by_the_blurred_labels(planted):
    X, D, _ = planted(votes=5)
    loss = Loss(D, COST, 3.0, debiased=False)
    blurred = D @ softmax(-3 * COST, axis=0).T
    assert loss(np.log(blurred)).value == pytest.approx(loss.floor(), abs=1e-12)
    assert loss(X).value > loss.floor()


def test_blocks_of_rows_give_the_result_of_one_batch(planted, monkeypatch):
    X, D, _ = planted(votes=5)
    whole = Loss(D, COST, 3.0, debiased=True)(X)
    monkeypatch.setattr(losses, "_PLAN_ENTRIES", 7 * COST.size)
    for part, expected in zip(Loss(D, COST, 3.0, debiased=True)(X), whole, strict=True):
        np.testing.assert_allclose(part, expected, atol=1e-14)


def test_a_failed_solve_is_an_error(planted):
    X, D, _ = planted()
    with pytest.raises(SolverError, match="80 rows"):
        Loss(D, COST, 3.0, debiased=False)(X * np.nan)


@pytest.mark.parametrize(("C", "rank"), [(10.0, 4), (0.02, 1)])
def test_kernel_step_solves_the_semidefinite_program(planted, C, rank):
    X, D, _ = planted(votes=10)
    K0 = initial_kernel(D)
    plan = Loss(D, cost_of(K0), 10.0, debiased=False)(X).plan
    K = cp.Variable((4, 4), PSD=True)
    paid = sum(plan[i, j] * (K[i, i] - 2 * K[i, j] + K[j, j]) for i, j in np.ndindex(4, 4))
    problem = cp.Problem(cp.Minimize(paid + C / 2 * cp.sum_squares(K - K0)))
    problem.solve(cp.SCS, eps=1e-10)
    step = kernel_step(K0, plan, C)
    np.testing.assert_allclose(step, K.value, atol=1e-6)
    assert np.linalg.matrix_rank(step, tol=1e-9) == rank


def test_initial_kernel_costs_are_scaled_squared_distances_of_columns(planted):
    D = planted()[1]
    distances = ((D[:, :, None] - D[:, None, :]) ** 2).sum(axis=0)
    expected = 0.75 * distances / distances.max() + 0.25 * (1 - np.eye(4))
    np.testing.assert_allclose(cost_of(initial_kernel(D, 0.25)), expected, atol=1e-12)


def test_broken_triangles_counts_triples():
    points = np.random.default_rng(2).normal(size=(8, 2))
    M = cost_of(points @ points.T)
    sides = [sorted([M[i, j], M[j, k], M[i, k]]) for i, j, k in itertools.combinations(range(8), 3)]
    assert broken_triangles(M) == sum(a + b < c for a, b, c in sides) > 0
    assert broken_triangles(np.sqrt(M)) == 0


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_design_is_the_standardised_matrix(container):
    X = np.random.default_rng(3).normal(size=(100, 4)) * [1e200, 1e-200, 0, 0] + [0, 0, 7, 0]
    X[0, 3] = 5
    plain = X[:, :2] / [1e200, 1e-200]
    Z = np.zeros_like(X)
    Z[:, :2] = (plain - plain.mean(axis=0)) / plain.std(axis=0)
    Z[:, 3] = (X[:, 3] - 0.05) / (5 / 8)
    design = Design(container(X))
    np.testing.assert_allclose(design.times(np.eye(4)), Z, atol=1e-12)
    np.testing.assert_allclose(design.transposed_times(np.eye(100)), Z.T, atol=1e-12)
    assert design.squared_norm() == pytest.approx((Z**2).sum())
    variances = np.linalg.eigvalsh(Z.T @ Z / 100)
    np.testing.assert_allclose(design.principal_axes[0], variances, atol=1e-12)
