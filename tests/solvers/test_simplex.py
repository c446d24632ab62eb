import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from otcheck.solvers import simplex
from tests.solvers.problems import draw, each_kind, stacked


@each_kind
def test_solutions_meet_the_optimality_conditions(kind):
    for r, c, M, _ in draw(kind, 60) + draw(kind, 3, 60, 20):
        cost, plan, f, g, ok = (x[0] for x in simplex.solve(r[None], c[None], M[None]))
        rounding = 1e-13 * np.abs(M).max()
        assert ok
        assert plan.min() >= 0
        assert np.count_nonzero(plan) < len(r) + len(c)
        assert np.abs(plan.sum(1) - r).sum() + np.abs(plan.sum(0) - c).sum() < 1e-14
        assert (f[:, None] + g - M).max() <= rounding
        assert max(abs(cost - f @ r - g @ c), abs(cost - np.sum(plan * M))) <= rounding


@pytest.mark.parametrize(("n", "m"), [(400, 3), (3, 400)])
def test_thin_problems(n, m):
    r, c, M = stacked(2, n, m)
    out = simplex.solve(r, c, M)
    np.testing.assert_allclose(out.plan.sum(axis=2), r, atol=1e-14)
    np.testing.assert_allclose(out.plan.sum(axis=1), c, atol=1e-14)
    np.testing.assert_allclose((out.f * r).sum(1) + (out.g * c).sum(1), (out.plan * M).sum((1, 2)))
    assert (out.f[:, :, None] + out.g[:, None] - M).max() < 1e-14


def test_assignments_full_of_ties_match_scipy():
    M = np.random.default_rng(0).integers(0, 6, (300, 12, 12)).astype(float)
    uniform = np.full((1, 12), 1 / 12)
    expected = [costs[linear_sum_assignment(costs)].mean() for costs in M]
    np.testing.assert_allclose(simplex.solve(uniform, uniform, M).cost, expected, atol=1e-14)


@pytest.mark.parametrize("argument", range(3))
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_bad_problem_fails_alone(argument, value):
    batch = stacked(3, 4, 5)
    expected = simplex.solve(*batch).cost
    batch[argument][1, 2] = value
    out = simplex.solve(*batch)
    assert out.ok.tolist() == [True, False, True]
    np.testing.assert_array_equal(out.cost, [expected[0], np.nan, expected[2]])


def test_unbalanced_or_massless_problems_fail():
    r = np.array([[0.5, 0.4], [0.0, 0.0], [1.5, -0.5]])
    assert not simplex.solve(r, np.array([[0.5, 0.5]]), np.ones((1, 2, 2))).ok.any()


def test_mismatched_shapes_never_reach_the_kernel():
    r, c, M = stacked(3, 4, 5)
    for arguments in ((r[:2], c, M), (c, r, M)):
        with pytest.raises(ValueError, match="not a batch"):
            simplex.solve(*arguments)
