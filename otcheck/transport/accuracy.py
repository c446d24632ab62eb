"""The accuracy that the solvers promise, and error bounds from the residuals of a solution."""

from typing import Any

import numpy as np

from otcheck.solvers.residuals import Residuals
from otcheck.solvers.solutions import Floats

OF_LARGEST_COST = 1e-9
OF_ANSWER = 1e-6
MARGINAL = 1e-9
EPSILON = 2.0**-52
SMALLEST = 5e-324


def tolerance(cost: Any, largest: Any) -> Any:
    """The error allowed in `cost`, with a margin since that is not the true answer."""
    return np.minimum(OF_LARGEST_COST * largest, 0.9 * OF_ANSWER * abs(cost))


def mass_error(found: Residuals) -> Floats:
    """The marginal error, plus the rounding in measuring it."""
    return found.marginal + 4 * EPSILON


def exact_error(cost: Floats, found: Residuals, n: int, m: int) -> Floats:
    """A bound on |cost - optimum|.

    The optimum is at least the dual value less the defect. It is at most the primal value plus
    the price of repairing the marginals, which moves each misplaced unit of mass at most twice.
    """
    rounding = (n + m + 4) * EPSILON * (found.turnover + found.potential)
    return (
        abs(cost - found.primal)
        + abs(cost - found.dual)
        + found.defect
        + 2 * mass_error(found) * found.largest
        + rounding
        + _underflow(found, n, m)
    )


def entropic_error(cost: Floats, found: Residuals, lam: Floats, n: int, m: int) -> Floats:
    """A bound, to first order in the defect, on the error of <P, M>.

    P is the optimal plan for its own marginals and for costs within the defect of M. Mending
    the marginals moves mass along paths through at most min(n, m) rows (docs/enclosures.md).
    """
    return (
        abs(cost - found.primal)
        + mass_error(found) * (min(n, m) * found.spread + found.largest) / 2
        + defect_error(found, lam, n, m)
        + (n + m) * EPSILON * found.turnover
        + _underflow(found, n, m)
    )


def defect_error(found: Residuals, lam: Floats, n: int, m: int) -> Floats:
    """How far <P, M> moves when the costs that define P move by the defect.

    The derivative is lam times a covariance under P. The part of M in it that potentials do not
    explain is no larger than M's spread, nor than log(P) / lam.
    """
    defect = found.defect + 2 * EPSILON * found.potential
    return defect * np.minimum(lam * found.spread, 2 + np.log(n * m))


def _underflow(found: Residuals, n: int, m: int) -> Floats:
    return np.minimum(found.largest, SMALLEST) * (n * m)
