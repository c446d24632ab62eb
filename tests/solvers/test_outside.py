"""cvxpy and POT against the kernels and the rational solver."""

import numpy as np
import pytest

from otcheck import SolverError
from otcheck.solvers import lp, pot, rational_ot, simplex, sinkhorn
from tests.solvers.problems import draw, each_kind, exactly, plain, stacked, triangular, zero_masses

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@each_kind
def test_four_exact_solvers_agree(kind):
    for r, c, M, _ in draw(kind, 5, 5):
        optimum, allowed = float(rational_ot.solve(*exactly(r, c, M)).cost), 1e-9 * np.abs(M).max()
        assert abs(simplex.solve(r[None], c[None], M[None]).cost[0] - optimum) <= allowed
        for out in (lp.solve(r, c, M), pot.solve(r, c, M)):
            assert abs(out.cost - optimum) <= allowed
            assert abs(out.f @ r + out.g @ c - optimum) <= allowed
            assert (out.f[:, None] + out.g - M).max() <= allowed


def test_a_program_too_large_to_cache():
    r, c, M = (x[0] for x in stacked(1, 40, 30))
    assert lp.solve(r, c, M).cost == pytest.approx(pot.solve(r, c, M).cost, abs=1e-10)


# An interior-point method finds the objective to its tolerance, and the plan to about its root.
@pytest.mark.parametrize(("solver", "allowed"), [(lp, 1e-5), (pot, 1e-10)])
@pytest.mark.parametrize("kind", [plain, zero_masses])
def test_entropic_solvers_agree_with_the_kernel(solver, allowed, kind):
    for (r, c, M, _), lam in zip(draw(kind, 8), np.geomspace(0.1, 30, 8), strict=True):
        ours = sinkhorn.solve(r[None], c[None], M[None], np.array([lam]))
        theirs = solver.solve_entropic(r, c, M, lam)
        assert theirs.objective == pytest.approx(ours.objective[0], abs=1e-8)
        assert theirs.cost == pytest.approx(ours.cost[0], abs=allowed)
        np.testing.assert_allclose(theirs.plan, ours.plan[0], atol=allowed)


def test_a_stalled_sinkhorn_raises():
    with pytest.raises(SolverError, match="did not converge"):
        pot.solve_entropic(*triangular(np.random.default_rng(0), 8, 8)[:3], 1000.0)


@pytest.mark.parametrize("solver", [lp, pot])
def test_unsolvable_problems_raise(solver):
    half = np.array([0.5, 0.5])
    with pytest.raises(SolverError, match="finite"):
        solver.solve(half, half, np.array([[0, np.nan], [1, 0]]))
    with pytest.raises(SolverError):
        solver.solve(half, half / 2, np.eye(2))
    with pytest.raises(SolverError):
        solver.solve_entropic(half, half / 2, np.eye(2), 1.0)
