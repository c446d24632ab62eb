"""An enclosure of the exact transport cost when masses or costs are known only as balls."""

from collections.abc import Sequence
from functools import reduce

from flint import arb, ctx, fmpq

from otcheck.errors import SolverError
from otcheck.rigorous import rational_ot

Entry = fmpq | arb

# Balls have unbounded exponents, but a rational near 2^(10^9) would not fit in memory.
_EXPONENT_LIMIT = 1 << 14


def enclose_cost(r: Sequence[Entry], c: Sequence[Entry], M: Sequence[Sequence[Entry]]) -> arb:
    """A ball that holds min <P, M> for all probability vectors and costs within the arguments.

    The problem is solved exactly at nearby rationals. Moving the marginals by δr and δc moves
    the cost by at most (max M - min M)(|δr| + |δc|) / 2, and moving M by at most max |δM|.
    """
    near_r, near_c, near_M = nearby_problem(r, c, M)
    moved = sum(map(_distance, [*r, *c], near_r + near_c), arb(0))
    costs = [x for row in near_M for x in row]
    repriced = reduce(arb.max, map(_distance, (x for row in M for x in row), costs))
    radius = arb(max(costs) - min(costs)) * moved / 2 + repriced
    return arb(rational_ot.solve(near_r, near_c, near_M).cost) + arb(0, radius.upper())


def nearby_problem(
    r: Sequence[Entry], c: Sequence[Entry], M: Sequence[Sequence[Entry]]
) -> tuple[list[fmpq], list[fmpq], list[list[fmpq]]]:
    """A rational problem at the midpoints, with marginals that sum to 1 exactly."""
    return _nearby_masses(r), _nearby_masses(c), [[_midpoint(x) for x in row] for row in M]


def _nearby_masses(masses: Sequence[Entry]) -> list[fmpq]:
    near = [max(_midpoint(mass), fmpq(0)) for mass in masses]
    total = sum(near, fmpq(0))
    if total == 0:
        raise SolverError("A marginal has no mass at this precision.")
    return [mass / total for mass in near]


def _midpoint(x: Entry) -> fmpq:
    if not isinstance(x, arb):
        return fmpq(x)
    if not (x.is_finite() and x.abs_upper() < arb(2) ** _EXPONENT_LIMIT):
        raise SolverError(f"A mass or a cost is {x.str(5)}, which is too large or not finite.")
    mantissa, exponent = x.mid().man_exp()
    if exponent + mantissa.bit_length() < -_EXPONENT_LIMIT - ctx.prec:
        return fmpq(0)
    return x.mid().fmpq()


def _distance(x: Entry, near: fmpq) -> arb:
    return arb(x - near).abs_upper()
