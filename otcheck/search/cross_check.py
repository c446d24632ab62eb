"""A certified transport problem, solved again by cvxpy and by POT."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from otcheck.errors import SolverError
from otcheck.outcomes.outcome import CrossCheck, SecondOpinion

AGREEMENT = {"exact": 1e-9, "entropic": 1e-6}
"""Another solver agrees if its cost is within this share of max|M| of the certified one. An
interior-point plan is only as accurate as the square root of its duality gap."""


def second_opinions(solution: Any) -> list[SecondOpinion]:
    asks: list[SecondOpinion] = []
    for problem in solution.problems:
        if (cost := problem.field("cost")).finite:
            r, c, M = (part.astype(float) for part in (problem.r, problem.c, problem.M))
            lam = None if problem.lam is None else float(problem.lam)
            asks.append(partial(cross_check, float(cost), r, c, M, lam))
    return asks


def cross_check(
    certified: float, r: np.ndarray, c: np.ndarray, M: np.ndarray, lam: float | None
) -> list[CrossCheck]:
    from otcheck.solvers import lp, pot

    solvers: dict[str, Callable[..., Any]] = {"cvxpy": lp.solve, "POT": pot.solve}
    problem, extra = "exact", []
    if lam is not None:
        solvers = {"cvxpy": lp.solve_entropic, "POT": pot.solve_entropic}
        problem, extra = "entropic", [lam]
    checks = []
    for name, solve in solvers.items():
        try:
            value = float(solve(r, c, M, *extra).cost)
        except SolverError as error:
            checks.append(CrossCheck(problem, name, certified, None, False, str(error)))
            continue
        agrees = bool(abs(value - certified) <= AGREEMENT[problem] * np.abs(M).max())
        checks.append(CrossCheck(problem, name, certified, value, agrees))
    return checks
