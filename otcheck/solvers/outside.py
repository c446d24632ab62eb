"""Preparing a problem for an outside solver, whose tolerances are absolute, and reading it back."""

from typing import Any

import numpy as np

from otcheck.errors import SolverError
from otcheck.solvers.solutions import EntropicSolution, Floats


def unit_costs(r: Floats, c: Floats, M: Floats) -> tuple[Floats, float, float]:
    """C in [0, 1], with the shift and the scale for which M = shift + scale C."""
    shift = float(np.min(M))
    scale = float(np.max(M)) - shift
    _require_solvable(r, c, scale)
    scale = scale or 1.0
    return np.ascontiguousarray((M - shift) / scale, dtype=np.float64), shift, scale


def on_supports(r: Floats, c: Floats, M: Floats, lam: float) -> tuple[Any, Floats, Floats, Floats]:
    """The cells that can carry mass, their marginals, and lam M less its row and column minima."""
    _require_solvable(r, c, float(lam) * (float(np.max(M)) - float(np.min(M))))
    if not lam > 0:
        raise SolverError(f"lam is {lam}, not positive.")
    cells = np.ix_(r > 0, c > 0)
    C = M[cells] - M[cells].min(axis=1, keepdims=True)
    return cells, r[r > 0], c[c > 0], float(lam) * (C - C.min(axis=0))


def entropic_solution(
    solver: str, block: Floats, cells: Any, r: Floats, c: Floats, M: Floats, lam: float, tol: float
) -> EntropicSolution:
    """The solution whose plan is `block` on the supports, if that is a coupling to within `tol`."""
    plan = np.zeros(M.shape)
    plan[cells] = block
    require_coupling(solver, plan, r, c, tol)
    cost, used = float(np.sum(plan * M)), plan[plan > 0]
    return EntropicSolution(cost, cost + float(used @ np.log(used)) / lam, plan)


def require_coupling(solver: str, plan: Floats, r: Floats, c: Floats, tol: float) -> None:
    with np.errstate(all="ignore"):
        error = np.abs(plan.sum(axis=1) - r).sum() + np.abs(plan.sum(axis=0) - c).sum()
    if not error <= tol:
        raise SolverError(f"{solver} did not converge: the marginals are off by {error:.1e}.")


def _require_solvable(r: Floats, c: Floats, spread: float) -> None:
    if not (np.isfinite(spread) and all(x.min() >= 0 and 0 < x.sum() < np.inf for x in (r, c))):
        raise SolverError("The masses must be finite and not negative, and the costs finite.")
