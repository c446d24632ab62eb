"""The public solvers keep their promise on every kind of input, and with broken kernels."""

from fractions import Fraction

import numpy as np
import pytest

import otcheck as oc
from otcheck.solvers import simplex, sinkhorn
from otcheck.transport import exact, refine
from tests.solvers.problems import (
    big_m_blocks,
    draw,
    each_garbage,
    each_kind,
    metric,
    near_identical,
    plain,
    sabotage,
    stacked,
    zero_masses,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def assert_coupling(plan, r, c):
    assert plan.min() >= 0
    assert np.abs(plan.sum(1) - r).sum() + np.abs(plan.sum(0) - c).sum() < 1e-12


def assert_exact_is_right(r, c, M):
    out, optimum = oc.exact_ot(r, c, M), float(oc.certify_ot(r, c, M).cost)
    (f, g), allowed = out.potentials, 1e-9 * np.abs(M).max()
    assert abs(out.cost - optimum) <= min(allowed, 1e-6 * abs(optimum))
    assert_coupling(out.plan, r, c)
    assert (f[:, None] + g - M).max() <= allowed
    assert max(abs(f @ r + g @ c - optimum), abs(np.sum(out.plan * M) - optimum)) <= allowed


def assert_entropic_is_right(r, c, M, lam):
    out = oc.sinkhorn(r, c, M, lam=lam)
    proof = oc.certify_sinkhorn(r, c, M, lam=lam, precision=240)
    cost, largest = float(proof.cost), np.abs(M).max()
    floor = 1e-30 * np.abs(M).min(initial=largest, where=M != 0)
    assert abs(out.cost - cost) <= min(1e-9 * largest, 1e-6 * max(abs(cost), floor))
    assert abs(out.objective - float(proof.objective)) <= 1e-9 * (largest + 1 / lam)
    assert np.abs(out.plan - np.array(proof.plan, float)).sum() < 1e-11
    assert_coupling(out.plan, r, c)
    assert out.marginal_error < 1e-12
    (f, g), used = out.potentials, out.plan > 1e-30
    slack = (f[:, None] + g - M)[used] - np.log(out.plan[used]) / lam
    assert np.abs(slack).max() <= 1e-12 * (np.abs(f).max() + np.abs(g).max() + 1 / lam)


@each_kind
def test_exact_ot(kind):
    for r, c, M, _ in draw(kind, 25, seed=1) + draw(kind, 1, 90, 65):
        assert_exact_is_right(r, c, M)


@each_kind
def test_sinkhorn(kind):
    for problem in draw(kind, 15, seed=1) + draw(kind, 1, 24, 16):
        assert_entropic_is_right(*problem)


def test_costs_that_cancel_to_almost_nothing():
    for r, c, M, lam in draw(plain, 5):
        assert_exact_is_right(r, c, M - oc.exact_ot(r, c, M).cost)
        assert_entropic_is_right(r, c, M - oc.sinkhorn(r, c, M, lam=lam).cost, lam)


@pytest.mark.parametrize("big", [1e100, 1e300, np.finfo(float).max])
def test_the_largest_big_m(big):
    r, c = [0.25, 0.25, 0.5], [0.125, 0.375, 0.5]
    M = np.array([[1, 2, big], [4, 3, big], [big, big, 5]])
    assert oc.exact_ot(r, c, M).cost == 3.625
    expected = oc.sinkhorn([0.5, 0.5], [0.25, 0.75], M[:2, :2], lam=2).cost / 2 + 2.5
    assert oc.sinkhorn(r, c, M, lam=2).cost == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("d", [2, 30, 600])
@pytest.mark.parametrize("lam", [1e-6, 1, 40, 600])
def test_uniform_marginals_closed_form(d, lam):
    uniform, off = np.full(d, 1 / d), (d - 1) * np.exp(-lam)
    out = oc.sinkhorn(uniform, uniform, 1 - np.eye(d), lam=lam)
    assert out.cost == pytest.approx(off / (1 + off), rel=1e-9, abs=0)
    assert out.objective == pytest.approx(-(np.log(d) + np.log1p(off)) / lam, rel=1e-9)


def test_additive_costs_give_the_independent_plan():
    (r,), (c,), _ = stacked(1, 5, 7)
    out = oc.sinkhorn(r, c, np.add.outer(np.arange(5), -np.arange(7)), lam=1e9)
    np.testing.assert_allclose(out.plan, np.outer(r, c), rtol=1e-9)


def test_two_thousand_bins_on_a_line():
    r, c = np.random.default_rng(0).dirichlet(np.ones(2000), 2)
    M = np.abs(np.subtract.outer(np.arange(2000), np.arange(2000)))
    optimum = np.abs(np.cumsum(r - c)).sum()
    assert oc.exact_ot(r, c, M).cost == pytest.approx(optimum, rel=1e-10)
    smooth = oc.sinkhorn(r, c, M, lam=0.005)
    assert smooth.objective < optimum < smooth.cost
    assert_coupling(smooth.plan, r, c)


@pytest.mark.parametrize("kind", [big_m_blocks, near_identical])
def test_the_floor_for_problems_too_large_for_balls(monkeypatch, kind):
    monkeypatch.setattr(refine, "fits_balls", lambda n, m: False)
    for r, c, M, lam in draw(kind, 20):
        cost = float(oc.certify_sinkhorn(r, c, M, lam=lam).cost)
        floor = 1e-9 * min(np.abs(M).max(), 100 / lam)
        assert abs(oc.sinkhorn(r, c, M, lam=lam).cost - cost) <= max(floor, 1e-6 * cost)


@each_garbage
def test_broken_kernels_are_caught(monkeypatch, garbage):
    sabotage(monkeypatch, simplex, garbage)
    sabotage(monkeypatch, sinkhorn, garbage)
    for r, c, M, lam in draw(plain, 4) + draw(zero_masses, 3):
        assert_exact_is_right(r, c, M)
        assert_entropic_is_right(r, c, M, lam)
        with pytest.raises(oc.SolverError, match='method="simplex" failed on this problem'):
            oc.exact_ot(r, c, M, method="simplex")


def test_feasible_but_suboptimal_solutions_are_caught(monkeypatch):
    exact_kernel, entropic_kernel = simplex.solve, sinkhorn.solve

    def repriced(out, M):
        return out._replace(cost=np.sum(out.plan * M, axis=(1, 2)))

    monkeypatch.setattr(simplex, "solve", lambda r, c, M: repriced(exact_kernel(r, c, -M), M))
    monkeypatch.setattr(
        sinkhorn, "solve", lambda r, c, M, lam, **_: entropic_kernel(r, c, M, lam * 1.00001)
    )
    for r, c, M, _ in draw(plain, 5):
        assert_exact_is_right(r, c, M)
        assert_entropic_is_right(r, c, M, 10.0)


def test_an_explicit_method_reports_a_relatively_wrong_cost():
    r = np.array([[0.3, 0.7], [0.1, 0.9]])
    c = r + np.array([[0.1, -0.1], [3e-16, -2e-16]])
    with pytest.raises(oc.SolverError, match=r"problem \[1\] of the batch: its cost is"):
        oc.exact_ot(r, c, 1 - np.eye(2), method="simplex")
    r, c = (list(map(Fraction, x[1])) for x in (r, c))
    assert oc.exact_ot(r, c, 1 - np.eye(2)).cost == float(c[0] / sum(c) - r[0] / sum(r))


def test_only_the_doubtful_problem_pays(monkeypatch):
    r, c, M = stacked(50, 6, 6)
    M[17, 0, 0], c[30], M[30] = 1e25, r[30], metric(np.random.default_rng(0), 6)
    seen, rational = [], exact.RationalOptimum
    for module in (exact, refine):
        monkeypatch.setattr(module, "RationalOptimum", lambda *x: seen.append(x[0]) or rational(*x))
    assert oc.exact_ot(r, c, M).cost[30] == 0
    assert oc.sinkhorn(r, c, M).cost[17] < 1
    np.testing.assert_array_equal(seen, [r[17], r[17]])


def test_an_objective_beyond_floats_raises():
    with pytest.raises(oc.SolverError, match="too large for floats"):
        oc.sinkhorn([0.5, 0.5], [0.3, 0.7], np.eye(2), lam=1e-320)
