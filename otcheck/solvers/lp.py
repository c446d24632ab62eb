"""Transport as a convex program in cvxpy: the reference that shares no code with the kernels."""

import threading
import warnings
from functools import lru_cache
from typing import Any

import numpy as np

from otcheck.errors import SolverError
from otcheck.solvers.outside import entropic_solution, on_supports, require_coupling, unit_costs
from otcheck.solvers.solutions import EntropicSolution, ExactSolution, Floats

# HiGHS's presolve calls some feasible problems infeasible, and only its simplex gives a vertex.
_HIGHS = {
    "solver": "simplex",
    "presolve": "off",
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
}
_CLARABEL = {"tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-11, "max_iter": 200}
# Compiling with parameters takes memory that grows faster than the problem does.
_LARGEST_CACHED = 1024
# A cached program holds its parameters' values.
_LOCK = threading.Lock()


def solve(r: Floats, c: Floats, M: Floats) -> ExactSolution:
    """Minimise <P, M> over the couplings of r and c, by HiGHS's simplex."""
    C, shift, scale = unit_costs(r, c, M)
    with _LOCK:
        if M.size <= _LARGEST_CACHED:
            problem, parameters = _parametrised(*M.shape)
            for parameter, value in zip(parameters, (r, c, C), strict=True):
                parameter.value = value
        else:
            problem = _program(r, c, C)
        plan = _run(problem, ("optimal",), solver="HIGHS", highs_options=dict(_HIGHS))
        f, g = (-np.ravel(constraint.dual_value) for constraint in problem.constraints)
    require_coupling("cvxpy's LP", plan, r, c, 1e-8)
    return ExactSolution(float(np.sum(plan * M)), plan, f * scale + shift, g * scale)


def solve_entropic(r: Floats, c: Floats, M: Floats, lam: float) -> EntropicSolution:
    """Minimise <P, M> - H(P) / lam as an exponential-cone program, by Clarabel."""
    cells, a, b, C = on_supports(r, c, M, lam)
    weight = 1 / max(1.0, C.max())
    problem = _program(a, b, C * weight, weight)
    # The tolerances ask for more than Clarabel can always give, hence the second status.
    block = _run(problem, ("optimal", "optimal_inaccurate"), solver="CLARABEL", **_CLARABEL)
    return entropic_solution("cvxpy's cone program", block, cells, r, c, M, lam, 1e-7)


def _program(r: Any, c: Any, M: Any, entropy_weight: float = 0.0) -> Any:
    import cvxpy as cp

    P = cp.Variable(M.shape, nonneg=True)
    objective = cp.sum(cp.multiply(M, P))
    if entropy_weight:
        objective -= entropy_weight * cp.sum(cp.entr(P))
    marginals = [cp.sum(P, axis=1) - r == 0, cp.sum(P, axis=0) - c == 0]
    return cp.Problem(cp.Minimize(objective), marginals)


@lru_cache(maxsize=128)
def _parametrised(n: int, m: int) -> tuple[Any, tuple[Any, ...]]:
    import cvxpy as cp

    parameters = cp.Parameter(n), cp.Parameter(m), cp.Parameter((n, m))
    return _program(*parameters), parameters


def _run(problem: Any, accepted: tuple[str, ...], **options: Any) -> Floats:
    import cvxpy as cp

    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            problem.solve(warm_start=False, **options)
        except (cp.SolverError, ValueError) as error:
            raise SolverError(f"cvxpy failed: {error}") from error
    if problem.status not in accepted:
        raise SolverError(f"cvxpy ended with the status {problem.status!r}.")
    return np.maximum(problem.variables()[0].value, 0.0)
