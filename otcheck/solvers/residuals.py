"""How far claimed solutions are from the optimality conditions. Shares no code with the solvers.

The marginals are taken as given, and divided by their sums here. Sums of masses are compensated,
so that the measured error is within a few roundings of the true one at any size.
"""

from math import log
from typing import NamedTuple

import numpy as np

from otcheck.solvers.jit import kernel, operand, step
from otcheck.solvers.solutions import Floats, batch_size

# An entropic plan's entries below this are only required to be small.
_FAINT = 1e-30


class Residuals(NamedTuple):
    """One value a problem, or scalars for a batch of one."""

    marginal: Floats
    """The l1 error of both marginals. NaN if a mass is negative or anything is not finite."""
    defect: Floats
    """Exact: the largest f + g - M. Entropic: the largest |f + g - M - log(P) / lam|."""
    primal: Floats
    """<P, M>."""
    turnover: Floats
    """<P, |M|>."""
    dual: Floats
    """<f, r> + <g, c>."""
    potential: Floats
    """max|f| + max|g| on the supports."""
    largest: Floats
    """max|M| on the supports."""
    spread: Floats
    """max M - min M on the supports."""


def measure(
    r: Floats, c: Floats, M: Floats, plan: Floats, f: Floats, g: Floats, lam: Floats | None = None
) -> Residuals:
    """The residuals of a batch, laid out as for the solvers. Without `lam` they are exact."""
    lam = np.zeros(1) if lam is None else lam
    size = batch_size(r, c, M, plan, lam)
    n, m = M.shape[1:]
    if (plan.shape, f.shape, g.shape) != ((size, n, m), (size, n), (size, m)):
        raise ValueError(f"a solution of shape {plan.shape} does not fit costs of shape {M.shape}")
    out = np.empty((len(Residuals._fields), size))
    measure_batch(*map(operand, (r, c, M, lam, plan, f, g)), out, np.empty((2, m)))
    # Arithmetic on NumPy's scalars is ten times quicker than on arrays of length 1.
    return Residuals(*(out if size > 1 else out[:, 0]))


@step
def _add(total: float, lost: float, term: float) -> tuple[float, float]:
    """One step of Kahan's summation."""
    term -= lost
    after = total + term
    return after, (after - total) - term


@step
def _total(masses: Floats) -> float:
    total = lost = 0.0
    for k in range(len(masses)):
        total, lost = _add(total, lost, masses[k])
    return total


@kernel
def measure_batch(
    rs: Floats, cs: Floats, Ms: Floats, lams: Floats, plans: Floats, fs: Floats, gs: Floats,
    out: Floats, columns: Floats,
) -> None:  # fmt: skip
    """The compiled entry point. `columns` is scratch space."""
    for b in range(len(plans)):
        r, c, M = rs[min(b, len(rs) - 1)], cs[min(b, len(cs) - 1)], Ms[min(b, len(Ms) - 1)]
        lam, P, f, g = lams[min(b, len(lams) - 1)], plans[b], fs[b], gs[b]
        supply, demand = _total(r), _total(c)
        marginal = defect = primal = turnover = dual = largest_f = largest_g = 0.0
        low, high, valid = np.inf, -np.inf, True
        for j in range(len(c)):
            columns[0, j] = columns[1, j] = 0.0
        for i in range(len(r)):
            sent = lost = paid = moved = 0.0
            for j in range(len(c)):
                mass, cost = P[i, j], M[i, j]
                valid &= mass >= 0
                sent, lost = _add(sent, lost, mass)
                columns[0, j], columns[1, j] = _add(columns[0, j], columns[1, j], mass)
                paid += mass * cost
                moved += mass * abs(cost)
                excess = f[i] + g[j] - cost
                if r[i] > 0 and c[j] > 0:
                    low, high = min(low, cost), max(high, cost)
                    if lam > 0:
                        excess -= log(max(mass, _FAINT)) / lam
                        excess = abs(excess) if mass > _FAINT else excess
                elif lam > 0:
                    excess = 0.0
                defect = max(defect, excess)
            marginal += abs(sent - r[i] / supply)
            primal += paid
            turnover += moved
            dual += f[i] * (r[i] / supply)
            largest_f = max(largest_f, abs(f[i]) if r[i] > 0 else 0.0)
        for j in range(len(c)):
            marginal += abs(columns[0, j] - c[j] / demand)
            dual += g[j] * (c[j] / demand)
            largest_g = max(largest_g, abs(g[j]) if c[j] > 0 else 0.0)
        out[0, b] = marginal if valid and abs(dual) < np.inf else np.nan
        out[1, b], out[2, b], out[3, b], out[4, b] = defect, primal, turnover, dual
        out[5, b], out[6, b], out[7, b] = largest_f + largest_g, max(high, -low), high - low
