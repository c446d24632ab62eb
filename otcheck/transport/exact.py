"""`exact_ot`: solve in floats, check, and settle in rationals what the check cannot."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from otcheck.errors import InputError, SolverError
from otcheck.solvers import lp, pot, residuals, simplex
from otcheck.solvers.interrupts import run_foreign
from otcheck.solvers.solutions import ExactBatch, Floats, batch_size
from otcheck.transport import accuracy
from otcheck.transport.batch import ProblemBatch, normalised
from otcheck.transport.inputs import AnyArray
from otcheck.transport.rational import RationalOptimum
from otcheck.transport.results import ExactResult

_METHODS = ("auto", "simplex", "cvxpy", "pot")
# With more cells than this, an outside solver can ignore Ctrl-C for over a second.
_BRIEF = {"cvxpy": 450**2, "pot": 2500**2}


def exact_ot(r: ArrayLike, c: ArrayLike, M: ArrayLike, method: str = "auto") -> ExactResult:
    """Minimise <P, M> over P >= 0 with row sums r and column sums c.

    r has shape (..., n), c (..., m) and M (..., n, m); the leading axes broadcast. Marginals
    within 1e-5 of total mass 1 are divided by their sums.

    The cost is within 1e-9 max|M| of the optimum, and within 1e-6 of it relatively. With
    `method="auto"`, a problem whose float solution cannot be shown to be that good is solved in
    rationals. With "simplex", "cvxpy" or "pot", a solution that is not that good raises
    `SolverError`. Arguments that state no such problem raise `InputError`.
    """
    if not isinstance(method, str) or method not in _METHODS:
        raise InputError(f"method is {method!r}, not one of {', '.join(map(repr, _METHODS))}.")
    batch = ProblemBatch(r=r, c=c, M=M)
    compiled = method in ("auto", "simplex")
    cost, plan, f, g, passed = batch.map(partial(_solve_and_check, method), threaded=compiled)
    for k in map(int, (~passed).nonzero()[0]):
        try:
            if method == "auto":
                optimum = RationalOptimum(*batch.problem(k))
                cost[k], plan[k], (f[k], g[k]) = optimum.cost, optimum.plan(), optimum.potentials()
            else:
                _confirm(batch.problem(k), cost[k], plan[k], f[k], g[k])
        except SolverError as error:
            advice = "" if method == "auto" else ' Use method="auto".'
            raise SolverError(
                f'method="{method}" failed on {batch.name(k)}: {error}{advice}'
            ) from error
    restore = batch.restore
    return ExactResult(restore(cost), restore(plan), (restore(f), restore(g)))


def _solve_and_check(method: str, r: Floats, c: Floats, M: Floats) -> tuple[AnyArray, ...]:
    solve = simplex.solve if method in ("auto", "simplex") else partial(_solve_each, method)
    out = solve(normalised(r), normalised(c), M)
    found = residuals.measure(r, c, M, out.plan, out.f, out.g)
    error = accuracy.exact_error(out.cost, found, *M.shape[1:])
    passed = error <= accuracy.tolerance(out.cost, found.largest)
    if not passed.all() and r.shape[1] == c.shape[1]:
        close = error <= accuracy.OF_LARGEST_COST * found.largest
        passed |= close & (out.cost == 0) & _stays_for_free(r, c, M)
    return out.cost, out.plan, out.f, out.g, passed & (found.marginal <= accuracy.MARGINAL)


def _stays_for_free(r: Floats, c: Floats, M: Floats) -> AnyArray:
    """Where the optimum is 0 on sight. No error bound shows a cost of 0 to be relatively right."""
    return (r == c).all(axis=1) & (M >= 0).all(axis=(1, 2)) & ~M.diagonal(0, 1, 2).any(axis=1)


def _solve_each(method: str, r: Floats, c: Floats, M: Floats) -> ExactBatch:
    solve = lp.solve if method == "cvxpy" else pot.solve
    size, slow = batch_size(r, c, M), M[0].size > _BRIEF[method]
    cost, plan, f, g = (np.full((size, *x.shape[1:]), np.nan) for x in (r[:, 0], M, r, c))
    for k in range(size):
        problem = (x[min(k, len(x) - 1)] for x in (r, c, M))
        try:
            cost[k], plan[k], f[k], g[k] = run_foreign(solve, *problem, slow=slow)
        except SolverError:
            break
    return ExactBatch(cost, plan, f, g, np.isfinite(cost))


def _confirm(problem: list[Floats], cost: float, plan: Floats, f: Floats, g: Floats) -> None:
    """Raise unless a solution that the error bound left in doubt is accurate after all."""
    r, c, M = problem
    found = residuals.measure(r[None], c[None], M[None], plan[None], f[None], g[None])
    if np.isnan(found.marginal):
        raise SolverError("it found no coupling of r and c.")
    if found.marginal > accuracy.MARGINAL:
        raise SolverError(f"its marginals are off by {found.marginal:.1e}.")
    largest = np.abs(M).max()
    gap = np.max([found.defect, abs(found.dual - cost), abs(found.primal - cost)])
    if not gap <= accuracy.OF_LARGEST_COST * largest:
        raise SolverError(f"its potentials miss optimality by {gap:.1e}.")
    optimum = RationalOptimum(r, c, M).cost
    if not abs(cost - optimum) <= accuracy.tolerance(optimum, largest):
        raise SolverError(f"its cost is {cost:.12g}, but the optimum is {optimum:.12g}.")
