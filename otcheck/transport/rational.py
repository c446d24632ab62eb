"""The exact optimum of a problem given in floats, each read as the rational that it is."""

from collections.abc import Iterable
from math import gcd

import numpy as np

from otcheck.errors import SolverError
from otcheck.solvers import rational_ot
from otcheck.solvers.solutions import Floats

# A reduced cost beyond this, in units of 1 / lam, is as good as infinite.
_FORBIDDEN = 10**30


class RationalOptimum:
    """Solves on construction. Every number that comes out is the exact one, rounded once."""

    def __init__(self, r: Floats, c: Floats, M: Floats) -> None:
        supply, demand = (_integers(masses[None])[0][0] for masses in (r, c))
        common = gcd(sum(supply), sum(demand))
        to_supply, to_demand = sum(demand) // common, sum(supply) // common
        self._mass_unit = sum(supply) * to_supply
        self._C, self._cost_unit = _integers(M)
        self._flows, self._f, self._g = rational_ot.solve_integers(
            [mass * to_supply for mass in supply],
            [mass * to_demand for mass in demand],
            self._C,
            self._cost_unit,
        )
        paid = sum(flow * self._C[i][j] for (i, j), flow in self._flows.items())
        self.cost = paid / (self._mass_unit * self._cost_unit)

    def plan(self) -> Floats:
        plan = np.zeros((len(self._f), len(self._g)))
        for cell, flow in self._flows.items():
            plan[cell] = flow / self._mass_unit
        return plan

    def potentials(self) -> tuple[Floats, Floats]:
        # Of all gauges this one has the smallest largest entry. It is needed only near overflow.
        heights = self._f + [-x for x in self._g]
        for shift in (0, (max(heights) + min(heights)) // 2):
            try:
                f = self._rounded(x - shift for x in self._f)
                return f, self._rounded(x + shift for x in self._g)
            except OverflowError:
                continue
        raise SolverError("its potentials are too large for floats. Scale M down.")

    def reduced_costs(self, lam: float) -> Floats:
        """lam (M - f - g), which is not negative and is zero wherever the plan has mass."""
        numerator, denominator = lam.as_integer_ratio()
        denominator *= self._cost_unit
        cap = _FORBIDDEN * denominator
        reduced = np.empty((len(self._f), len(self._g)))
        for out, costs, f in zip(reduced, self._C, self._f, strict=True):
            pairs = zip(costs, self._g, strict=True)
            out[:] = [min(numerator * (cost - f - g), cap) / denominator for cost, g in pairs]
        return reduced

    def _rounded(self, values: Iterable[int]) -> Floats:
        return np.array([value / self._cost_unit for value in values])


def _integers(matrix: Floats) -> tuple[list[list[int]], int]:
    """Integers and a power of two whose quotients are exactly `matrix`."""
    fractions, exponents = np.frexp(matrix)
    lowest = int(exponents.min(initial=53, where=matrix != 0))
    mantissas, shifts = np.ldexp(fractions, 53).astype(np.int64), np.maximum(exponents - lowest, 0)
    rows = zip(mantissas, shifts, strict=True)
    return [list(map(int.__lshift__, x.tolist(), k.tolist())) for x, k in rows], 1 << (53 - lowest)
