"""The float simplex's guess at an optimal basis. A bad guess costs time and nothing else."""

from collections.abc import Iterator

import numpy as np

from otcheck.solvers import simplex
from otcheck.solvers.solutions import ExactBatch, Flags, Floats

# With more bins than this, another run of the float simplex is cheaper than the pivots it saves.
_FEW_BINS = 128
# Cells are sorted about this many at a time, since Ctrl-C cannot end a sort.
_SORTED = 2**20


def ranked_cells(
    supply: list[int], demand: list[int], C: list[list[int]], cost_unit: int
) -> Iterator[tuple[int, int]]:
    """Every cell: those that the float simplex uses, then the others by its reduced costs."""
    largest = max(max(max(row), -min(row)) for row in C)
    if abs(largest.bit_length() - cost_unit.bit_length()) > 900:
        cost_unit = 1 << largest.bit_length()
    M = np.array([np.array([x / cost_unit for x in row]) for row in C])
    masses = supply + demand
    lightest = min(mass for mass in masses if mass)
    guess, used = _guess(masses, M), np.zeros(M.shape, np.bool_)
    while len(masses) > _FEW_BINS and sum(masses) > lightest >> 32:
        rest = _set_aside(masses, guess.plan[0], used)
        if not 0 < sum(rest) < sum(masses) >> 16 or used.sum() == len(masses) - 1:
            break
        masses, guess = rest, _guess(rest, M)
    with np.errstate(all="ignore"):
        reduced = M - guess.f[0][:, None] - guess.g[0]
        rank = np.where(np.isfinite(reduced), reduced, M)
        rank[used | (guess.plan[0] > 0)] = -np.inf
    cells, rank = np.arange(rank.size), rank.ravel()
    while len(cells):
        low = rank <= (np.partition(rank, _SORTED)[_SORTED] if len(rank) > _SORTED else np.inf)
        for cell in cells[low][np.argsort(rank[low], kind="stable")]:
            yield divmod(int(cell), len(demand))
        cells, rank = cells[~low], rank[~low]


def _guess(masses: list[int], M: Floats) -> ExactBatch:
    total = sum(masses) // 2
    shares = np.array([[mass / total for mass in masses]])
    return simplex.solve(shares[:, : len(M)], shares[:, len(M) :], M[None])


def _set_aside(masses: list[int], plan: Floats, used: Flags) -> list[int]:
    """The masses that remain without the flows that are beyond doubt, whose cells become `used`.

    Floats cannot see the last digits of the masses, and these decide the basis when r is close
    to c. No flow is wrong by more than the error in the marginals, so the part of a flow above
    that error can be removed. What remains is the same problem, magnified.
    """
    n, total = len(plan), sum(masses) // 2
    flows, missing = {}, list(masses)
    for i, j in np.argwhere((plan > 0) & (plan < 2)).tolist():
        numerator, denominator = plan[i, j].as_integer_ratio()
        flows[i, j] = (2 * total * numerator + denominator) // (2 * denominator)
        missing[i] -= flows[i, j]
        missing[n + j] -= flows[i, j]
    doubt, rest = 2 * sum(map(abs, missing)), list(masses)
    for (i, j), flow in flows.items():
        if flow > doubt:
            used[i, j] = True
            rest[i] -= flow - doubt
            rest[n + j] -= flow - doubt
    return rest
