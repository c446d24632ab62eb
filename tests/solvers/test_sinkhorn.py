import numpy as np
import pytest
from scipy.special import logsumexp

from otcheck.solvers import sinkhorn
from tests.solvers.problems import draw, each_kind, stacked


def solve_one(r, c, M, lam):
    out = sinkhorn.solve(r[None], c[None], M[None], np.array([lam]))
    return type(out)(*(x[0] for x in out))


@each_kind
def test_converges_to_a_plan_of_the_right_form(kind):
    for r, c, M, lam in draw(kind, 60) + draw(kind, 3, 60, 20):
        out = solve_one(r, c, M, lam)
        assert out.ok
        error = np.abs(out.plan.sum(1) - r).sum() + np.abs(out.plan.sum(0) - c).sum()
        assert max(error, out.marginal_error) < 2e-13
        used = out.plan > 1e-30
        slack = (out.f[:, None] + out.g - M)[used] - np.log(out.plan[used]) / lam
        scale = np.abs(M).max() + 1 / lam
        assert np.abs(slack).max() < 1e-12 * scale
        assert abs(out.objective - out.f @ r - out.g @ c) < 1e-11 * scale


@pytest.mark.parametrize("mass", [1e-12, 1e-30, 1e-80, 1e-310, 0.0])
def test_light_and_empty_bins_get_the_soft_c_transform(mass):
    M = stacked(1, 3, 3)[2][0]
    r, c = np.array([mass, 0.4, 0.6 - mass]), np.array([0.3, 0.7 - mass, mass])
    out = solve_one(r, c, M, 20.0)
    row, column = 20 * (out.g - M[0])[c > 0], 20 * (out.f - M[:, 2])[r > 0]
    assert 20 * out.f[0] + logsumexp(row) == pytest.approx(np.log(mass or 1), abs=1e-9)
    assert 20 * out.g[2] + logsumexp(column) == pytest.approx(np.log(mass or 1), abs=1e-9)


@pytest.mark.parametrize("lam", [5.0, 3000.0])
@pytest.mark.parametrize("noise", [0, 1, 1e6, 1e300, np.nan])
def test_the_answer_does_not_depend_on_the_warm_start(lam, noise):
    batch = (*stacked(30, 5, 6), np.array([lam]))
    cold = sinkhorn.solve(*batch)
    init = cold.g + noise * np.random.default_rng(0).normal(size=cold.g.shape)
    np.testing.assert_allclose(sinkhorn.solve(*batch, init=init).plan, cold.plan, atol=1e-12)


def test_a_wide_problem_is_its_transpose():
    r, c, M = stacked(4, 3, 50)
    wide = sinkhorn.solve(r, c, M, np.array([30.0]))
    gibbs = np.exp(30 * (wide.f[:, :, None] + wide.g[:, None] - M))
    np.testing.assert_allclose(wide.plan, gibbs, rtol=1e-12)
    np.testing.assert_allclose(wide.plan.sum(axis=1), c, atol=1e-13)
    np.testing.assert_allclose(wide.plan.sum(axis=2), r, atol=1e-13)


@pytest.mark.parametrize("argument", range(4))
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_bad_problem_fails_alone(argument, value):
    batch = (*stacked(3, 4, 5), np.array([1.0, 10.0, 1000.0]))
    expected = sinkhorn.solve(*batch).cost
    batch[argument][1] = value
    out = sinkhorn.solve(*batch)
    assert out.ok.tolist() == [True, False, True]
    np.testing.assert_array_equal(out.cost, [expected[0], np.nan, expected[2]])
