"""Exact optimal transport in rationals, with a primal-dual certificate."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import lcm
from operator import mul, sub
from typing import Any

from flint import fmpq, fmpz

from otcheck.errors import SolverError
from otcheck.rigorous import integer_simplex
from otcheck.rigorous.basis_hint import ranked_cells


@dataclass(frozen=True)
class RationalSolution:
    """An optimal vertex, and potentials that prove it optimal."""

    cost: fmpq
    plan: list[list[fmpq]]
    f: list[fmpq]
    g: list[fmpq]


def solve(r: Sequence[fmpq], c: Sequence[fmpq], M: Sequence[Sequence[fmpq]]) -> RationalSolution:
    """Minimise <P, M> over the couplings of r and c, which must have the same total mass."""
    (supply, demand), mass_unit = _clear_denominators([r, c])
    C, cost_unit = _clear_denominators(M)
    flows, f, g = solve_integers(supply, demand, C, cost_unit)
    plan = [[fmpq(0)] * len(c) for _ in r]
    for (i, j), flow in flows.items():
        plan[i][j] = fmpq(flow, mass_unit)
    cost = fmpq(sum(flow * C[i][j] for (i, j), flow in flows.items()), mass_unit * cost_unit)
    return RationalSolution(
        cost, plan, [fmpq(x, cost_unit) for x in f], [fmpq(x, cost_unit) for x in g]
    )


def solve_integers(
    supply: list[int], demand: list[int], C: list[list[int]], cost_unit: int
) -> tuple[integer_simplex.Flows, list[int], list[int]]:
    """The positive flows and the potentials, verified, for the costs C / cost_unit."""
    if min(supply + demand) < 0 or not 0 < sum(supply) == sum(demand):
        raise SolverError("r and c have no coupling: a mass is negative, or their totals differ.")
    cells = ranked_cells(supply, demand, C, cost_unit)
    flows, f, g = integer_simplex.solve(supply, demand, C, cells)
    plan = [[0] * len(demand) for _ in supply]
    for (i, j), flow in flows.items():
        plan[i][j] = flow
    if not is_certificate(supply, demand, C, plan, f, g):
        raise SolverError("The rational simplex ended without a valid certificate.")
    return flows, f, g


def is_certificate(r: Any, c: Any, M: Any, plan: Any, f: Any, g: Any) -> bool:
    """Whether `plan` couples r and c, f + g <= M, and <plan, M> = <f, r> + <g, c>, all exactly.

    Anything malformed, an inexact number included, is no certificate.
    """
    if not all(isinstance(part, list | tuple) and part for part in (r, c, M, plan)):
        return False
    n, m = len(r), len(c)
    if len(M) != n or len(plan) != n:
        return False
    if not all(_is_vector(x, n) for x in (r, f)):
        return False
    if not all(_is_vector(x, m) for x in (c, g, *M, *plan)):
        return False
    primal = sum(sum(map(mul, flows, costs)) for flows, costs in zip(plan, M, strict=True))
    return bool(
        all(min(flows) >= 0 and sum(flows) == mass for flows, mass in zip(plan, r, strict=True))
        and list(map(sum, zip(*plan, strict=True))) == list(c)
        and all(min(map(sub, costs, g)) >= price for costs, price in zip(M, f, strict=True))
        and primal == sum(map(mul, f, r)) + sum(map(mul, g, c))
    )


def _is_vector(values: Any, length: int) -> bool:
    return (
        isinstance(values, list | tuple)
        and len(values) == length
        and set(map(type, values)) <= {int, fmpz, fmpq}
    )


def _clear_denominators(rows: Sequence[Sequence[fmpq]]) -> tuple[list[list[int]], int]:
    denominators = [[int(x.denominator) for x in row] for row in rows]
    unit = lcm(*set().union(*denominators))
    scaled = [
        [int(x.numerator) * (unit // q) for x, q in zip(row, qs, strict=True)]
        for row, qs in zip(rows, denominators, strict=True)
    ]
    return scaled, unit
