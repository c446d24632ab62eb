"""Keeping cases in the commonest domains. A case is one row, with the entries of all its variables.

`table` has a line for each variable, and `ends` the range of its entries. These kernels do what the
domains' own `repair`, `tie`, `silence` and `mirror` do, and pass over a variable of the kind OTHER.
"""

import numpy as np
from numpy.typing import NDArray

from otcheck.search.compiled.arithmetic import Integers
from otcheck.solvers.jit import kernel, step
from otcheck.solvers.solutions import Flags, Floats

_FIELDS = ("kind", "move", "start", "size", "columns", "law_size", "family")
LINE = np.dtype([(field, np.intp) for field in _FIELDS])
"""`move` is one of those of `moves`, `columns` the last axis' length, and `family` the first line
of the same domain. Numba keys its cache by this type, so kernels of other files may read a line."""

Table = NDArray[np.void]

OTHER, BOX, LOG_BOX, WHOLE, LAWS, COST, ZERO_DIAGONAL, SYMMETRIC, PSEUDOMETRIC, METRIC = range(10)
TIED, SILENT, MIRRORED = range(3)


@step
def _normalise(x: Floats) -> None:
    total = 0.0
    for i in range(len(x)):
        x[i] = max(x[i], 0.0)
        total += x[i]
    for i in range(len(x)):
        x[i] = x[i] / total if total != 0 else 1 / len(x)


@kernel
def normalise(laws: Floats) -> None:
    """Drops negative masses, and scales the rest to a sum of 1. With none left, uniform."""
    for row in range(len(laws)):
        _normalise(laws[row])


@step
def _conform(x: Floats, kind: int, d: int) -> None:
    """Imposes a kind's axioms on a flat square matrix. The upper half counts."""
    for i in range(d):
        x[i * d + i] = 0.0
        for j in range(i if kind >= SYMMETRIC else 0):
            x[i * d + j] = x[j * d + i]
    for via in range(d if kind >= PSEUDOMETRIC else 0):
        onward = x[via * d : via * d + d]
        for i in range(d):
            row, first = x[i * d : i * d + d], onward[i]
            for j in range(d):
                row[j] = min(row[j], first + onward[j])


@kernel
def repair(table: Table, ends: Floats, points: Floats, changed: Flags) -> None:
    """Of the variables and cases that `changed` marks."""
    for v in range(len(table)):
        kind, start, size = table[v]["kind"], table[v]["start"], table[v]["size"]
        low, high, length = ends[v, 0], ends[v, 1], table[v]["law_size"]
        for case in range(len(points) if kind != OTHER else 0):
            if not changed[v, case]:
                continue
            x = points[case, start : start + size]
            if kind == LAWS:
                for first in range(0, size, length):
                    _normalise(x[first : first + length])
                continue
            if kind == WHOLE:
                x[0] = np.rint(x[0])
            for i in range(size if kind == METRIC else 0):
                x[i] = x[i] if x[i] > 0 else high / 10_000
            for i in range(size):
                x[i] = min(max(x[i], low), high)
            if kind >= ZERO_DIAGONAL:
                _conform(x, kind, table[v]["columns"])


@step
def _tie(x: Floats, before: Floats, leaders: Integers, columns: int, is_cost: bool) -> None:
    d, rows = len(leaders), len(x) // columns
    for i in range(len(x)):
        before[i] = x[i]
    for i in range(rows):
        row = leaders[i] if rows == d else i
        for j in range(columns):
            column = leaders[j] if columns == d else j
            if is_cost and rows == d and columns == d and row == column and i != j:
                column = row + 1 if row + 1 < d else 0
            x[i * columns + j] = before[row * columns + column]


@kernel
def confine(
    table: Table, ends: Floats, points: Floats, changed: Flags, spare: Floats,
    symmetry: int, indices: Integers,
) -> None:  # fmt: skip
    """Each row of `indices` serves an equal run of cases: it has leaders, or marks silent indices.

    What is `changed` has yet to be repaired.
    """
    d, run = indices.shape[1], len(points) // len(indices)
    for v in range(len(table)):
        kind, start, size = table[v]["kind"], table[v]["start"], table[v]["size"]
        columns = table[v]["columns"]
        if kind == OTHER or size == 1 or (symmetry == SILENT and (kind >= COST or columns != d)):
            continue
        for case in range(len(points)):
            x, own = points[case, start : start + size], indices[case // run]
            changed[v, case] = True
            if symmetry == TIED:
                _tie(x, spare, own, columns, kind >= COST)
            elif symmetry == SILENT:
                for first in range(0, size, d):
                    for j in range(d):
                        x[first + j] = ends[v, 0] if own[j] else x[first + j]
            else:
                for i in range(size // 2):
                    x[i] = x[size - 1 - i] = (x[i] + x[size - 1 - i]) / 2


@kernel
def close_paths(paths: Floats) -> None:
    """Floyd and Warshall's closure of symmetric matrices. Here the cases are the last axis."""
    size, _, count = paths.shape
    for via in range(size):
        for i in range(size):
            for j in range(i):
                if i != via and j != via:
                    direct, first, second = paths[i, j], paths[i, via], paths[via, j]
                    for k in range(count):
                        direct[k] = min(direct[k], first[k] + second[k])
                    mirrored = paths[j, i]
                    for k in range(count):
                        mirrored[k] = direct[k]
