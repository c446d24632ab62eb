"""A batched network simplex for min <P, M> over the couplings P of r and c.

The basis is a spanning tree on the bins that carry mass: rows are nodes 0..n-1 and columns are
nodes n..n+m-1. Each node stores the flow on the arc to its parent. Two rules exclude cycling:
the tree stays strongly feasible (an empty arc always hangs a row under a column), and a cell
enters only if its reduced cost is negative by more than the rounding error of the potentials.
"""

import numpy as np
from numpy.typing import NDArray

from otcheck.solvers.interrupts import run_kernel
from otcheck.solvers.jit import kernel, operand, step
from otcheck.solvers.solutions import ExactBatch, Flags, Floats, batch_size

Links = NDArray[np.uint32]

_PARENT, _CHILD, _NEXT, _PREVIOUS, _DEPTH, _BIN = range(6)
_FLOW, _ARC_COST, _POTENTIAL, _ERROR, _LOWER = range(5)
_ROUNDING = 2.0**-51
_IMBALANCE = 1e-8
_BLOCK = 24
# Up to this many cells in all, a call is over too soon to need interrupting.
_BRIEF = 2**18


def solve(r: Floats, c: Floats, M: Floats) -> ExactBatch:
    """Solve r: (B, n), c: (B, m), M: (B, n, m), where a leading length of 1 is shared."""
    r, c, M = operand(r), operand(c), operand(M)
    size, n, m = batch_size(r, c, M), r.shape[1], c.shape[1]
    if n > max(4 * m, 256):
        # Pricing goes by rows, and finds better pivots in a few long ones than in many short ones.
        out = solve(c, r, M.transpose(0, 2, 1))
        return out._replace(plan=out.plan.transpose(0, 2, 1).copy(), f=out.g, g=out.f)
    out = ExactBatch(
        np.empty(size),
        np.empty((size, n, m)),
        np.empty((size, n)),
        np.empty((size, m)),
        np.empty(size, np.bool_),
    )
    links, values = np.empty((6, n + m + 1), np.uint32), np.empty((5, n + m + 1))
    scratch = np.empty((n, m)), links, values
    run_kernel(solve_batch, r, c, M, *out, *scratch, slow=size * n * m > _BRIEF)
    return out


@step
def _attach(links: Links, node: int, parent: int, none: int) -> None:
    first = links[_CHILD, parent]
    links[_PARENT, node] = parent
    links[_NEXT, node] = first
    links[_PREVIOUS, node] = none
    links[_PREVIOUS, first] = node
    links[_CHILD, parent] = node


@step
def _detach(links: Links, node: int, none: int) -> None:
    before, after = links[_PREVIOUS, node], links[_NEXT, node]
    links[_NEXT, before] = after
    links[_PREVIOUS, after] = before
    parent = links[_PARENT, node]
    links[_CHILD, parent] = after if before == none else links[_CHILD, parent]


@step
def _relabel(links: Links, values: Floats, top: int, none: int) -> None:
    """Recompute depths and potentials below `top`: increments would keep a big-M's rounding."""
    node = np.uint32(top)
    while True:
        parent = links[_PARENT, node]
        potential = values[_ARC_COST, node] - values[_POTENTIAL, parent]
        error = values[_ERROR, parent] + _ROUNDING * abs(potential)
        values[_POTENTIAL, node] = potential
        values[_ERROR, node] = error
        values[_LOWER, node] = potential - error
        links[_DEPTH, node] = links[_DEPTH, parent] + 1
        if links[_CHILD, node] != none:
            node = links[_CHILD, node]
            continue
        while node != top and links[_NEXT, node] == none:
            node = links[_PARENT, node]
        if node == top:
            return
        node = links[_NEXT, node]


@step
def _start(C: Floats, n: int, m: int, links: Links, values: Floats) -> None:
    """Fill each row from its cheapest open columns. A tie in mass closes the column."""
    none = n + m
    for node in range(none + 1):
        links[_CHILD, node] = none
        values[_POTENTIAL, node] = values[_ERROR, node] = values[_LOWER, node] = 0.0
    closed = values[_LOWER, n:]
    open_columns, root = m, none
    for i in range(n):
        while True:
            best, j = np.inf, 0
            for k in range(m):
                price = C[i, k] + closed[k]
                j = k if price < best else j
                best = price if price < best else best
            root = n + j
            supply, demand = values[_FLOW, i], values[_FLOW, root]
            if open_columns == 1 or (supply < demand and i < n - 1):
                values[_FLOW, root] = demand - supply
                values[_ARC_COST, i] = best
                _attach(links, i, root, none)
                break
            values[_FLOW, i] = max(supply - demand, 0.0)
            values[_ARC_COST, root] = best
            _attach(links, root, i, none)
            closed[j] = np.inf
            open_columns -= 1
    links[_PARENT, root] = none
    links[_DEPTH, none] = 0
    values[_ARC_COST, root] = 0.0
    _relabel(links, values, root, none)


@step
def _pivot(
    links: Links, values: Floats, row: int, column: int, cost: float, n: int, m: int
) -> None:
    """Bring in a cell, and drop the last blocking arc of its cycle, counted from the apex."""
    none = n + m
    row_room = column_room = np.inf
    a = row_block = np.uint32(row)
    b = column_block = np.uint32(column)
    while a != b:
        if links[_DEPTH, a] >= links[_DEPTH, b]:
            if (a < n) & (values[_FLOW, a] < row_room):
                row_room, row_block = values[_FLOW, a], a
            a = links[_PARENT, a]
        else:
            if (b >= n) & (values[_FLOW, b] <= column_room):
                column_room, column_block = values[_FLOW, b], b
            b = links[_PARENT, b]
    apex, flow = a, min(row_room, column_room)
    for end in (row, column):
        a, change = np.uint32(end), flow
        while a != apex:
            change = -change
            values[_FLOW, a] += change
            a = links[_PARENT, a]
    if column_room <= row_room:
        top, parent, leaving = np.uint32(column), np.uint32(row), column_block
    else:
        top, parent, leaving = np.uint32(row), np.uint32(column), row_block
    node = top
    while True:
        above = links[_PARENT, node]
        _detach(links, node, none)
        _attach(links, node, parent, none)
        flow, values[_FLOW, node] = values[_FLOW, node], flow
        cost, values[_ARC_COST, node] = values[_ARC_COST, node], cost
        if node == leaving:
            break
        node, parent = above, node
    _relabel(links, values, top, none)


@step
def _optimise(C: Floats, n: int, m: int, links: Links, values: Floats, stop: Flags) -> bool:
    """Pivot on the best cell of each block of rows, until a whole round finds none."""
    lower = values[_LOWER, n:]
    block = max(_BLOCK, 2 * m)
    i = 0
    for _ in range(1000 + 20 * (n + m) * min(n, m)):
        best, row, column = 0.0, 0, 0
        for scanned in range(1, n + 1):
            costs, least, j = C[i], np.inf, 0
            for k in range(m):
                price = costs[k] - lower[k]
                j = k if price < least else j
                least = price if price < least else least
            least -= values[_LOWER, i]
            if least < best:
                best, row, column = least, i, j
            i = i + 1 if i + 1 < n else 0
            if best < 0 and scanned * m >= block:
                break
        if best == 0:
            return True
        if stop[0]:
            break
        _pivot(links, values, row, n + column, C[row, column], n, m)
    return False


@step
def _gather(masses: Floats, first: int, links: Links, values: Floats) -> tuple[int, float]:
    """Make a node of each bin with mass. The total is NaN if a mass is negative or NaN."""
    count, total = 0, 0.0
    for k in range(len(masses)):
        total += masses[k] if masses[k] >= 0 else np.nan
        if masses[k] > 0:
            links[_BIN, first + count] = k
            values[_FLOW, first + count] = masses[k]
            count += 1
    return count, total


@step
def _extend_potentials(r: Floats, c: Floats, M: Floats, f: Floats, g: Floats) -> None:
    """Give each empty bin the largest potential that keeps the dual feasible."""
    for j in range(len(c)):
        if c[j] == 0:
            g[j] = np.inf
            for i in range(len(r)):
                if r[i] > 0:
                    g[j] = min(g[j], M[i, j] - f[i])
    for i in range(len(r)):
        if r[i] == 0:
            f[i] = np.inf
            for j in range(len(c)):
                f[i] = min(f[i], M[i, j] - g[j])


@step
def _solve_one(
    r: Floats, c: Floats, M: Floats, P: Floats, f: Floats, g: Floats,
    C: Floats, links: Links, values: Floats, stop: Flags,
) -> float:  # fmt: skip
    """The cost, or NaN on failure."""
    n, supply = _gather(r, np.intp(0), links, values)
    m, demand = _gather(c, n, links, values)
    # Below this size no potential, a sum of at most n + m costs, can overflow.
    largest = 4e307 / (n + m)
    valid = (supply < np.inf) & (abs(supply - demand) < _IMBALANCE * supply)
    for i in range(len(r)):
        for j in range(len(c)):
            valid &= abs(M[i, j]) < largest
            P[i, j] = 0.0
    if not valid:
        return np.nan
    bins = links[_BIN]
    if n == len(r) and m == len(c):
        costs = M
    else:
        for i in range(n):
            for j in range(m):
                C[i, j] = M[bins[i], bins[n + j]]
        costs = C
    _start(costs, n, m, links, values)
    if not _optimise(costs, n, m, links, values, stop):
        return np.nan
    cost = 0.0
    for i in range(n):
        f[bins[i]] = values[_POTENTIAL, i]
    for j in range(n, n + m):
        g[bins[j]] = values[_POTENTIAL, j]
    for node in range(n + m):
        parent = np.intp(links[_PARENT, node])
        if parent != n + m:
            P[bins[min(node, parent)], bins[max(node, parent)]] = values[_FLOW, node]
            cost += values[_FLOW, node] * values[_ARC_COST, node]
    _extend_potentials(r, c, M, f, g)
    return cost


@kernel
def solve_batch(
    r: Floats, c: Floats, M: Floats,
    cost: Floats, plan: Floats, f: Floats, g: Floats, ok: Flags,
    C: Floats, links: Links, values: Floats, stop: Flags,
) -> None:  # fmt: skip
    """The compiled entry point. `C`, `links` and `values` are scratch space."""
    for b in range(len(cost)):
        cost[b] = _solve_one(
            r[min(b, len(r) - 1)], c[min(b, len(c) - 1)], M[min(b, len(M) - 1)],
            plan[b], f[b], g[b], C, links, values, stop,
        )  # fmt: skip
        if stop[0]:
            return
        ok[b] = abs(cost[b]) < np.inf
        if not ok[b]:
            for i in range(r.shape[1]):
                for j in range(c.shape[1]):
                    cost[b] = plan[b, i, j] = f[b, i] = g[b, j] = np.nan
