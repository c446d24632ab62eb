"""`sinkhorn`: solve in floats, check, and hand what fails the check to `refine`."""

import numpy as np
from numpy.typing import ArrayLike

from otcheck.errors import SolverError
from otcheck.solvers import residuals
from otcheck.solvers import sinkhorn as kernel
from otcheck.solvers.solutions import Floats
from otcheck.transport import accuracy
from otcheck.transport.batch import ProblemBatch, normalised
from otcheck.transport.inputs import AnyArray
from otcheck.transport.refine import TARGET, refine
from otcheck.transport.results import SinkhornResult


def sinkhorn(r: ArrayLike, c: ArrayLike, M: ArrayLike, *, lam: ArrayLike = 10.0) -> SinkhornResult:
    """Minimise <P, M> - H(P) / lam over P >= 0 with row sums r and column sums c.

    H(P) = -sum P log P, so `lam` is the inverse of POT's `reg`. r has shape (..., n), c (..., m),
    M (..., n, m) and lam (...); the leading axes broadcast. Marginals within 1e-5 of total mass 1
    are divided by their sums.

    The cost <P, M> is within 1e-9 max|M| of the true one and, above the floor that
    docs/solvers.md states, within 1e-6 of it relatively. A problem whose float solution fails
    that check is solved again more precisely, and `SolverError` is raised if that fails too.
    Arguments that state no such problem raise `InputError`.
    """
    batch = ProblemBatch(r=r, c=c, M=M, lam=lam)
    *fields, passed = batch.map(_solve_and_check)
    for k in map(int, (~passed).nonzero()[0]):
        try:
            solution = refine(*batch.problem(k))
        except SolverError as error:
            raise SolverError(f"sinkhorn failed on {batch.name(k)}: {error}") from error
        for field, value in zip(fields, solution, strict=True):
            field[k] = value
    cost, objective, plan, f, g, marginal_error = map(batch.restore, fields)
    return SinkhornResult(cost, objective, plan, (f, g), marginal_error)


def _solve_and_check(r: Floats, c: Floats, M: Floats, lam: Floats) -> tuple[AnyArray, ...]:
    n, m = M.shape[1:]
    out = kernel.solve(normalised(r), normalised(c), M, lam, tol=TARGET)
    found = residuals.measure(r, c, M, out.plan, out.f, out.g, lam)
    error = accuracy.entropic_error(out.cost, found, lam, n, m)
    gap = np.abs(out.objective - found.dual)
    passed = (
        (error <= accuracy.tolerance(out.cost, found.largest))
        & (found.marginal <= accuracy.MARGINAL)
        & (gap + found.defect <= accuracy.OF_LARGEST_COST * (found.largest + 1 / lam))
    )
    return out.cost, out.objective, out.plan, out.f, out.g, np.atleast_1d(found.marginal), passed
