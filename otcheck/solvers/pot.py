"""POT as an independent oracle, with its silent failures turned into errors."""

import warnings

import numpy as np

from otcheck.errors import SolverError
from otcheck.solvers.outside import entropic_solution, on_supports, require_coupling, unit_costs
from otcheck.solvers.solutions import EntropicSolution, ExactSolution, Floats

# Plain scaling is several times quicker, and safe while exp(-lam M) is far from underflow.
_PLAIN_REACH = 200.0


def solve(r: Floats, c: Floats, M: Floats) -> ExactSolution:
    """Minimise <P, M> over the couplings of r and c, by `ot.emd`."""
    import ot

    C, shift, scale = unit_costs(r, c, M)
    masses = np.array(r, dtype=np.float64), np.array(c, dtype=np.float64)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            plan, log = ot.emd(*masses, C, numItermax=100_000 + 100 * M.size, log=True)
        except (AssertionError, ValueError) as error:
            raise SolverError(f"POT refused the problem: {error}") from error
    if log["result_code"] != 1:
        raise SolverError(f"POT failed: {log['warning']}")
    require_coupling("POT", plan, r, c, 1e-8)
    return ExactSolution(float(np.sum(plan * M)), plan, log["u"] * scale + shift, log["v"] * scale)


def solve_entropic(r: Floats, c: Floats, M: Floats, lam: float) -> EntropicSolution:
    """Minimise <P, M> - H(P) / lam by `ot.sinkhorn`, which stalls when r is close to c."""
    import ot

    cells, a, b, C = on_supports(r, c, M, lam)
    method, sweeps = ("sinkhorn", 3_000) if C.max() < _PLAIN_REACH else ("sinkhorn_log", 500)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        block = ot.sinkhorn(a, b, C, 1.0, method=method, numItermax=sweeps, stopThr=1e-12)
    return entropic_solution("POT's Sinkhorn", block, cells, r, c, M, lam, 1e-9)
