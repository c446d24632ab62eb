"""Entropic problems that plain floats cannot settle, by three routes from cheap to dear.

They are those whose cost is tiny beside the entries of M, so that the rounding of a single mass
outweighs it: big-M entries, and marginals that are equal or nearly so.
"""

from typing import NamedTuple

import numpy as np
from flint import fmpq

from otcheck.errors import SolverError
from otcheck.solvers import certificates, residuals, sinkhorn
from otcheck.solvers.interrupts import run_foreign
from otcheck.solvers.solutions import Floats
from otcheck.transport import accuracy
from otcheck.transport.balls import fits_balls, product_seconds, working_precision
from otcheck.transport.batch import normalised
from otcheck.transport.rational import RationalOptimum

# The marginal error asked of the kernel, which stops earlier where rounding forbids it.
TARGET = 1e-15
# Relative accuracy is promised for costs above this multiple of M's least nonzero magnitude.
_FLOOR = 1e-30
# A cell whose reduced cost exceeds this many units of 1 / lam carries next to no mass.
_REACH = 100.0
# With more bins than this, inverting a matrix can ignore Ctrl-C for over a second.
_BRIEF = 2500


class _Attempt(NamedTuple):
    cost: float
    error: float
    plan: Floats
    f: Floats
    g: Floats


def refine(
    r: Floats, c: Floats, M: Floats, lam: Floats
) -> tuple[float, float, Floats, Floats, Floats, float]:
    """The cost, objective, plan, f, g and marginal error of one problem."""
    rows, columns, rate = r > 0, c > 0, float(lam)
    cells = np.ix_(rows, columns)
    plan, f, g = np.zeros(M.shape), np.empty(len(r)), np.empty(len(c))
    with np.errstate(all="ignore"):
        cost, _, plan[cells], f[rows], g[columns] = _solve(r[rows], c[columns], M[cells], rate)
        g[~columns] = _soft_minimum(M[np.ix_(rows, ~columns)].T - f[rows], rate)
        f[~rows] = _soft_minimum(M[np.ix_(~rows, columns)] - g[columns], rate)
        used = plan[plan > 0]
        objective = cost + float(np.sum(used * np.log(used))) / rate
    marginal = residuals.measure(*(x[None] for x in (r, c, M, plan, f, g))).marginal
    if not (marginal <= accuracy.MARGINAL and np.isfinite(objective)):
        raise SolverError("its potentials or objective are too large for floats. Rescale M or lam.")
    return cost, objective, plan, f, g, float(marginal)


def _solve(r: Floats, c: Floats, M: Floats, lam: float) -> _Attempt:
    """Solve a problem whose masses are all positive."""
    largest = np.abs(M).max()
    least = np.abs(M).min(initial=largest, where=M != 0)

    def is_accurate(attempt: _Attempt) -> bool:
        allowed = accuracy.tolerance(max(abs(attempt.cost), _FLOOR * least), largest)
        return bool(attempt.error <= max(allowed, accuracy.SMALLEST))

    if np.array_equal(r, c) and np.array_equal(M, M.T):
        attempt = run_foreign(_symmetric, normalised(r), M, lam, slow=len(r) > _BRIEF)
        if is_accurate(attempt):
            return attempt
    if lam * np.ptp(M) > _REACH or not fits_balls(*M.shape):
        attempt = _around_exact_optimum(r, c, M, lam)
        if is_accurate(attempt):
            return attempt
        if not fits_balls(*M.shape):
            if attempt.error <= accuracy.OF_LARGEST_COST * min(largest, _REACH / lam):
                return attempt
            raise SolverError("floats did not converge, and it is too large for ball arithmetic.")
    exponent = fmpq(*lam.as_integer_ratio()) * fmpq(*largest.as_integer_ratio())
    for bits in (64, 160, 512, 2400):
        slow = product_seconds(len(r), len(c), bits, exponent) > 0.7
        attempt = run_foreign(_in_balls, r, c, M, lam, bits, slow=slow)
        if is_accurate(attempt):
            return attempt
    raise SolverError(f"at {bits} bits its cost is still uncertain by {attempt.error:.1e}.")


def _symmetric(r: Floats, M: Floats, lam: float) -> _Attempt:
    """With r = c and M = M^T the potentials are equal, and imposing that makes them stable."""
    half = M.diagonal() / 2
    C, log_r = lam * (M - half[:, None] - half), np.log(r)
    u = log_r / 2
    for _ in range(80):
        residual = log_r + _soft_minimum(C - u, 1.0) - u
        rounding = 4 * accuracy.EPSILON * (np.abs(u).max() + np.log(len(r)) + 1)
        if not np.abs(residual).max() > rounding:
            break
        u = u + residual / 2
    log_plan = u[:, None] + u - C
    # The Jacobian of the log marginals in u is I + Q, where Q holds the rows' shares.
    try:
        inverse = np.linalg.inv(np.eye(len(r)) + np.exp(log_plan - log_r[:, None]))
    except np.linalg.LinAlgError:
        inverse = np.full(M.shape, np.inf)
    rounding += 4 * accuracy.EPSILON * (750 + lam * np.abs(half).max())
    relative = 4 * np.abs(inverse).sum(axis=1).max() * (np.abs(residual).max() + rounding)
    paid = np.exp(log_plan + np.log(np.abs(M)))
    error = relative * paid.sum() if relative < accuracy.MARGINAL else np.inf
    f = half + u / lam
    return _Attempt(float(np.sum(np.sign(M) * paid)), error, np.exp(log_plan), f, f)


def _around_exact_optimum(r: Floats, c: Floats, M: Floats, lam: float) -> _Attempt:
    """Subtract the exact potentials in rationals, and leave floats only the smoothing.

    For any coupling, <P, M> is the exact optimum plus <P, C> / lam, with C the reduced costs
    times lam. The second term is at most log(n m) / lam, however large the entries of M are.
    """
    optimum = RationalOptimum(r, c, M)
    C, one = optimum.reduced_costs(lam)[None], np.ones(1)
    masses = normalised(r)[None], normalised(c)[None]
    out = sinkhorn.solve(*masses, C, one, init=np.zeros((1, len(c))), tol=TARGET)
    found = residuals.measure(r[None], c[None], C, out.plan, out.f, out.g, one)
    misplaced = accuracy.mass_error(found)
    error = (
        misplaced * min(M.shape) * np.minimum(found.spread, _REACH) / 2
        + np.sum(np.minimum(out.plan, misplaced) * C, where=C > _REACH)
        + accuracy.defect_error(found, one, *M.shape)
        + sum(M.shape) * accuracy.EPSILON * found.turnover
    )[0] / lam + accuracy.EPSILON * abs(optimum.cost)
    if not found.marginal + found.defect <= accuracy.MARGINAL:
        error = np.inf
    f, g = optimum.potentials()
    cost = optimum.cost + float(found.primal) / lam
    return _Attempt(cost, error, out.plan[0], f + out.f[0] / lam, g + out.g[0] / lam)


def _in_balls(r: Floats, c: Floats, M: Floats, lam: float, bits: int) -> _Attempt:
    def exactly(values: Floats) -> list[fmpq]:
        return [fmpq(*value.as_integer_ratio()) for value in values.tolist()]

    def shares(masses: list[fmpq]) -> list[fmpq]:
        total = sum(masses)
        return [mass / total for mass in masses]

    with working_precision(bits):
        found = certificates.enclose(
            shares(exactly(r)),
            shares(exactly(c)),
            list(map(exactly, M)),
            fmpq(*lam.as_integer_ratio()),
        )
        parts = certificates.approximation(found)
    plan, f, g = (np.array(part, dtype=object).astype(np.float64) for part in parts)
    return _Attempt(float(found.cost), float(found.cost.rad()), plan, f, g)


def _soft_minimum(values: Floats, lam: float) -> Floats:
    """-log(sum(exp(-lam values))) / lam along the rows."""
    least = values.min(axis=1)
    return least - np.log(np.exp(lam * (least[:, None] - values)).sum(axis=1)) / lam
