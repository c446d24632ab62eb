"""A network simplex on Python integers, which can start from any spanning tree.

Rows are nodes 0..n-1, columns are nodes n..n+m-1, and mass flows from rows to columns. A node's
height is f on a row and -g on a column, so a cell's reduced cost is C_ij - height_i + height_j.
Wherever the suggested tree cannot carry the masses, the subtree hangs from an artificial root
by an arc too dear to stay in use. Empty arcs always point at the root, which excludes cycling.
"""

from collections.abc import Iterable
from operator import add

Flows = dict[tuple[int, int], int]


def solve(
    supply: list[int], demand: list[int], C: list[list[int]], cells: Iterable[tuple[int, int]]
) -> tuple[Flows, list[int], list[int]]:
    """An optimal vertex, as its positive flows, and optimal potentials f and g.

    `cells` lists cells from the most to the least promising. It affects only the running time
    and which of several optimal vertices comes out.
    """
    n, m = len(supply), len(demand)
    tree = _Tree(supply + [-mass for mass in demand], C, _spanning_forest(cells, n, m))
    i = rows_clear = 0
    while rows_clear < n:
        prices = list(map(add, C[i], tree.height[n:]))
        least = min(prices)
        if least < tree.height[i]:
            j = prices.index(least)
            tree.pivot(i, n + j, C[i][j])
            rows_clear = 0
        else:
            rows_clear += 1
        i = (i + 1) % n
    flows = {
        (min(node, parent), max(node, parent) - n): tree.flow[node]
        for node, parent in enumerate(tree.parent)
        if parent != n + m and tree.flow[node]
    }
    height = tree.height[:-1]
    if len(flows) < n + m - 1:
        height = _level(height, C, flows)
    # The gauge is zero at the heaviest row, so that light bins take any large values.
    base = height[supply.index(max(supply))]
    return flows, [h - base for h in height[:n]], [base - h for h in height[n:]]


def _spanning_forest(cells: Iterable[tuple[int, int]], n: int, m: int) -> list[list[int]]:
    """Kruskal's algorithm. Returns the neighbours of each node."""
    leader = list(range(n + m))
    neighbours: list[list[int]] = [[] for _ in leader]

    def find(node: int) -> int:
        while leader[node] != node:
            leader[node] = leader[leader[node]]
            node = leader[node]
        return node

    missing = n + m - 1
    for i, j in cells:
        a, b = find(i), find(n + j)
        if a != b:
            leader[a] = b
            neighbours[i].append(n + j)
            neighbours[n + j].append(i)
            missing -= 1
            if not missing:
                break
    return neighbours


class _Tree:
    """A strongly feasible basis. Each node describes the arc between it and its parent."""

    def __init__(self, excess: list[int], C: list[list[int]], neighbours: list[list[int]]) -> None:
        n, root = len(C), len(excess)
        dear = (root + 1) * max(max(max(row), -min(row)) for row in C) + 1
        self.parent = [-1] * root
        self.flow, self.cost, self.upward = [0] * root, [dear] * root, [True] * root
        self.children: list[set[int]] = [set() for _ in range(root + 1)]
        self.height, self.depth = [0] * (root + 1), [0] * (root + 1)
        for top in range(root):
            if self.parent[top] >= 0:
                continue
            self.parent[top], order = root, [top]
            for node in order:
                for other in neighbours[node]:
                    if self.parent[other] < 0:
                        self.parent[other] = node
                        order.append(other)
            for node in reversed(order):
                parent = self.parent[node]
                self.flow[node], self.upward[node] = abs(excess[node]), excess[node] >= 0
                if parent != root and self.upward[node] == (node < n):
                    excess[parent] += excess[node]
                    self.cost[node] = C[min(node, parent)][max(node, parent) - n]
                else:
                    self.parent[node] = parent = root
                self.children[parent].add(node)
        self._relabel(self.children[root])

    def _relabel(self, tops: Iterable[int]) -> None:
        order = list(tops)
        for node in order:
            parent, cost = self.parent[node], self.cost[node]
            self.height[node] = self.height[parent] + (cost if self.upward[node] else -cost)
            self.depth[node] = self.depth[parent] + 1
            order.extend(self.children[node])

    def pivot(self, row: int, column: int, cost: int) -> None:
        """Bring in a cell, and drop the last blocking arc of its cycle, counted from the apex."""
        descent, ascent, a, b = [], [], row, column
        while a != b:
            if self.depth[a] >= self.depth[b]:
                descent.append(a)
                a = self.parent[a]
            else:
                ascent.append(b)
                b = self.parent[b]
        backwards = [(node, True) for node in reversed(ascent)] + [(x, False) for x in descent]
        opposed = (node for node, rising in backwards if self.upward[node] != rising)
        leaving = min(opposed, key=self.flow.__getitem__)
        flow = self.flow[leaving]
        for node, rising in backwards:
            self.flow[node] += flow if self.upward[node] == rising else -flow
        upward = leaving in descent
        top, parent = (row, column) if upward else (column, row)
        node = top
        while True:
            above = self.parent[node]
            self.children[above].remove(node)
            self.children[parent].add(node)
            self.parent[node] = parent
            flow, self.flow[node] = self.flow[node], flow
            cost, self.cost[node] = self.cost[node], cost
            upward, self.upward[node] = not self.upward[node], upward
            if node == leaving:
                break
            node, parent = above, node
        self._relabel([top])


def _level(height: list[int], C: list[list[int]], flows: Flows) -> list[int]:
    """The greatest optimal heights that are all at most 0, by Dijkstra's algorithm.

    An empty arc of the basis may be a big-M cell, and then lifts whole blocks by big-M. These
    heights are at most twice as large as they must be, and do not depend on the basis.
    """
    n = len(C)
    served: list[list[int]] = [[] for _ in C]
    for i, j in flows:
        served[i].append(j)
    level = [0] * len(height)
    rise = {node: -h for node, h in enumerate(height)}
    while rise:
        node = min(rise, key=rise.__getitem__)
        level[node] = height[node] + rise.pop(node)
        if node < n:
            bounds = [(n + j, level[node] - C[node][j]) for j in served[node]]
        else:
            bounds = [(i, level[node] + C[i][node - n]) for i in rise if i < n]
        for other, bound in bounds:
            if other in rise and bound - height[other] < rise[other]:
                rise[other] = bound - height[other]
    return level
