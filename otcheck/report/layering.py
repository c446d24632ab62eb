"""Places a directed graph in columns, after Sugiyama, Tagawa and Toda (1981)."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, combinations, pairwise
from statistics import fmean

Edge = tuple[str, str]
Place = tuple[int, float]
"""A column, and a height in units of the distance between two stacked nodes."""

LANE = 0.3
"""The height that an edge takes up where it passes through a column."""
STARTS, SWEEPS = 8, 3


@dataclass(frozen=True)
class Arrangement:
    nodes: dict[str, Place]
    routes: dict[Edge, list[Place]]
    """For each edge a place in every column from its start to its end."""
    columns: int
    height: float


def reachable(start: str, successors: Callable[[str], Iterable[str]]) -> list[str]:
    """The node and all that it leads to, the nearest first."""
    found, seen = [start], {start}
    for current in found:
        for node in successors(current):
            if node not in seen:
                seen.add(node)
                found.append(node)
    return found


def components(edges: Sequence[Edge]) -> list[list[Edge]]:
    """The edges of each connected part, the largest part first."""
    part_of = {node: {node} for edge in edges for node in edge}
    for start, end in edges:
        merged = part_of[start] | part_of[end]
        part_of |= dict.fromkeys(merged, merged)
    parts = defaultdict(list)
    for edge in edges:
        parts[min(part_of[edge[0]])].append(edge)
    return sorted(parts.values(), key=len, reverse=True)


def place(edges: Sequence[Edge]) -> Arrangement:
    """Edges run to the right, except for those that close a cycle. None may be a loop."""
    column = _columns(edges)
    layers: list[list[Hashable]] = [[] for _ in range(max(column.values()) + 1)]
    for node, position in column.items():
        layers[position].append(node)
    chains: dict[Edge, list[Hashable]] = {}
    for edge in dict.fromkeys(edges):
        first, last = column[edge[0]], column[edge[1]]
        passed = range(first, last, 1 if first < last else -1)[1:]
        for position in passed:
            layers[position].append((edge, position))
        chains[edge] = [edge[0], *((edge, position) for position in passed), edge[1]]
    neighbours: dict[Hashable, list[Hashable]] = defaultdict(list)
    for chain in chains.values():
        for one, other in pairwise(chain):
            neighbours[one].append(other)
            neighbours[other].append(one)
    layers = _untangled(layers, neighbours)
    heights = _heights(layers, neighbours)
    top = min(heights.values()) - 0.5
    at = {node: (x, heights[node] - top) for x, layer in enumerate(layers) for node in layer}
    return Arrangement(
        {node: at[node] for node in column},
        {edge: [at[node] for node in chain] for edge, chain in chains.items()},
        len(layers),
        max(heights.values()) + 0.5 - top,
    )


def _columns(edges: Sequence[Edge]) -> dict[str, int]:
    before: dict[str, list[str]] = {node: [] for edge in edges for node in edge}
    for start, end in dict.fromkeys(edges):
        before[end].append(start)
    while True:
        try:
            order = list(TopologicalSorter(before).static_order())
            break
        except CycleError as error:
            # The rest of the cycle still joins these two, unless it is cut later too.
            start, end = error.args[1][-2:]
            before[end].remove(start)
    column: dict[str, int] = {}
    for node in order:
        column[node] = max((column[start] + 1 for start in before[node]), default=0)
    # Each step waits until it is needed, and each final result follows its steps at once.
    after = {node: [end for end in order if node in before[end]] for node in order}
    for node in reversed(order):
        needed = [column[end] for end in after[node] if after[end]]
        if after[node]:
            column[node] = min(needed or [column[end] for end in after[node]]) - 1
    for node in order:
        if before[node] and not after[node]:
            column[node] = max(column[start] for start in before[node]) + 1
    for node in order:
        if after[node] and not before[node]:
            column[node] = min(column[end] for end in after[node]) - 1
    return column


def _untangled(
    layers: list[list[Hashable]], neighbours: dict[Hashable, list[Hashable]]
) -> list[list[Hashable]]:
    """Sorts each column by its neighbours' mean rank, and keeps the order that crosses least."""
    tried, shuffler = [], random.Random(0)
    for _ in range(STARTS):
        for steps in SWEEPS * [list(pairwise(layers[::-1])), list(pairwise(layers))]:
            for fixed, free in steps:
                ranks = _ranks(free, fixed, neighbours)
                joined = iter(sorted((x for x in free if ranks[x]), key=lambda x: fmean(ranks[x])))
                free[:] = [next(joined) if ranks[node] else node for node in free]
        for _ in range(SWEEPS):
            _sift(layers, neighbours)
        tried.append([list(layer) for layer in layers])
        for layer in layers:
            shuffler.shuffle(layer)
    return min(tried, key=lambda order: _crossings(order, neighbours))


def _ranks(
    layer: list[Hashable], beside: list[Hashable], neighbours: dict[Hashable, list[Hashable]]
) -> dict[Hashable, list[int]]:
    rank = {node: position for position, node in enumerate(beside)}
    return {node: [rank[x] for x in neighbours[node] if x in rank] for node in layer}


def _crossed(upper: list[int], lower: list[int]) -> int:
    return sum(one > other for one in upper for other in lower)


def _crossings(layers: list[list[Hashable]], neighbours: dict[Hashable, list[Hashable]]) -> int:
    ranks = (_ranks(layer, beside, neighbours).values() for layer, beside in pairwise(layers))
    return sum(_crossed(*pair) for column in ranks for pair in combinations(column, 2))


def _sift(layers: list[list[Hashable]], neighbours: dict[Hashable, list[Hashable]]) -> None:
    """Moves each node in turn to the place in its column where the fewest edges cross."""
    for left, layer, right in zip([[], *layers], layers, [*layers[1:], []], strict=False):
        sides = [_ranks(layer, beside, neighbours) for beside in (left, right)]
        for node in list(layer):
            layer.remove(node)
            passing = (
                sum((y > x) - (y < x) for side in sides for x in side[node] for y in side[other])
                for other in layer
            )
            costs = list(accumulate(passing, initial=0))
            layer.insert(costs.index(min(costs)), node)


def _heights(
    layers: list[list[Hashable]], neighbours: dict[Hashable, list[Hashable]]
) -> dict[Hashable, float]:
    """Draws each node toward its neighbours, as far as the order of its column allows."""
    heights = {node: 0.0 for layer in layers for node in layer}
    for layer in 4 * SWEEPS * (layers + layers[::-1]):
        sizes = [1 if isinstance(node, str) else LANE for node in layer]
        packed = list(accumulate(map(fmean, pairwise(sizes)), initial=0.0))
        wanted = [fmean(heights[x] for x in neighbours[node]) for node in layer]
        shifts = _increasing([y - offset for y, offset in zip(wanted, packed, strict=True)])
        heights |= {node: y + shift for node, y, shift in zip(layer, packed, shifts, strict=True)}
    return heights


def _increasing(values: list[float]) -> list[float]:
    """The nearest sequence that never decreases. SciPy's takes longer to import than to draw."""
    pools: list[list[float]] = []
    for value in values:
        pools.append([value])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return [fmean(pool) for pool in pools for _ in pool]
