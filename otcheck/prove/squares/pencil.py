"""Symmetric matrices whose entries are affine in some unknowns, and rational in the parameters."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from otcheck.kernel.proof.work import spend
from otcheck.prove import deadline
from otcheck.prove.squares.ratios import Ratio

Affine = dict[int, Ratio]
"""The coefficient of each unknown, and the constant under CONSTANT. None of them is 0."""
CONSTANT = -1
Matrix = list[list[int]]
"""The number of each entry."""

LARGEST = 1e3
"""The bound on an unknown, in units that make its coefficients as large as the constants."""


class Centre(NamedTuple):
    """The greatest least eigenvalue, as a share of the largest constant, and its entries."""

    least: float
    entries: dict[int, float]
    gain: float
    """By how much doubling the bound on the unknowns could raise that eigenvalue."""


@dataclass(frozen=True)
class Pencil:
    entries: list[Affine]
    """At first, each entry is the unknown with its own number."""
    matrices: list[Matrix]
    """The matrices that must be semidefinite, without their rows of zeros."""

    @cached_property
    def unknowns(self) -> list[int]:
        """The unknowns on which a matrix depends."""
        used = (self.entries[k] for matrix in self.matrices for row in matrix for k in row)
        return sorted({k for x in used for k in x} - {CONSTANT})

    def restricted(self, equations: Iterable[Affine]) -> "Pencil | None":
        """Where these are 0, and with them each row whose diagonal is. None if that is nowhere."""
        entries, matrices, pending = list(self.entries), self.matrices, list(equations)
        while pending:
            while pending:
                equation = pending.pop()
                if equation.keys() == {CONSTANT}:
                    return None
                if equation:
                    k = min(equation.keys() - {CONSTANT}, key=lambda k: (equation[k].length, -k))
                    value = {j: -c / equation[k] for j, c in equation.items() if j != k}
                    spend((len(entries) + len(pending)) // 16)
                    entries = [_with(x, k, value) if k in x else x for x in entries]
                    pending = [_with(x, k, value) if k in x else x for x in pending]
            smaller = []
            for matrix in matrices:
                live = [a for a, row in enumerate(matrix) if entries[row[a]]]
                pending += [
                    entries[k] for a, row in enumerate(matrix) if a not in live for k in row
                ]
                if live:
                    smaller.append([[matrix[a][b] for b in live] for a in live])
            matrices = smaller
        return Pencil(entries, matrices)

    def diagonal(self) -> Iterator[int]:
        return (row[a] for matrix in self.matrices for a, row in enumerate(matrix))

    def failing(self, samples: np.ndarray, tolerance: float) -> np.ndarray:
        """By sample, whether what depends on no unknown is already not semidefinite."""
        wrong = np.zeros(len(samples), bool)
        for matrix in self.matrices:
            known: list[int] = []
            for a, row in enumerate(matrix):
                if all(self.entries[row[b]].keys() <= {CONSTANT} for b in (*known, a)):
                    known.append(a)
            if known:
                rows = [[self._constant(matrix[a][b], samples) for b in known] for a in known]
                values = np.linalg.eigvalsh(np.array(rows).transpose(2, 0, 1))
                wrong |= values[:, 0] < -tolerance * abs(values).max(axis=1)
        return wrong

    def _constant(self, k: int, samples: np.ndarray) -> np.ndarray:
        x = self.entries[k]
        return x[CONSTANT].at(samples) if x else np.zeros(len(samples))

    def centre(self, samples: np.ndarray, sample: int, price: float = 0.0) -> Centre:
        """At one sample. An interior-point method gives matrices of the highest possible rank.

        A `price` on each matrix of one entry makes many of those 0 instead.
        """
        import clarabel
        from scipy import sparse

        matrices = sorted(self.matrices, key=len)
        places = [(x[a][b], a == b) for x in matrices for b in range(len(x)) for a in range(b + 1)]
        column = {k: n for n, k in enumerate((*self.unknowns, CONSTANT))}
        table, count = np.zeros((len(places), len(column))), len(self.unknowns)
        for row, (k, _) in enumerate(places):
            for j, c in self.entries[k].items():
                table[row, column[j]] = c.at(samples)[sample]
        units = abs(table).max(axis=0)
        units[units == 0] = 1
        table /= units
        is_diagonal = np.array([x for _, x in places])
        scaled = table * np.where(is_diagonal, 1, math.sqrt(2))[:, None]
        # The variables are the unknowns and the eigenvalue. Their bounds go first.
        box = np.concatenate([np.eye(count + 1), -np.eye(count, count + 1)])
        left = np.concatenate([box, np.column_stack([-scaled[:, :-1], is_diagonal])])
        right = np.concatenate([[LARGEST] * count, [1], [LARGEST] * count, scaled[:, -1]])
        singles = sum(len(x) == 1 for x in matrices)
        cones = [clarabel.NonnegativeConeT(len(box) + singles)]
        cones += [clarabel.PSDTriangleConeT(len(x)) for x in matrices if len(x) > 1]
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 50, 1
        settings.time_limit = deadline.seconds_left()
        settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-10
        nothing = sparse.csc_matrix((count + 1, count + 1))
        costs = np.append(price * table[:singles, :-1].sum(axis=0), -1)
        solver = clarabel.DefaultSolver(
            nothing, costs, sparse.csc_matrix(left), right, cones, settings
        )
        solution = solver.solve()
        *point, least = solution.x
        deadline.check()
        values = table @ np.array([*point, 1]) * units[-1]
        entries = {k: float(x) for (k, _), x in zip(places, values, strict=True)}
        is_solved = solution.status == clarabel.SolverStatus.Solved
        return Centre(
            least, entries, LARGEST * sum(solution.z[: len(box)]) if is_solved else np.inf
        )

    @property
    def cost(self) -> float:
        """The work of `centre`, in products."""
        sizes = [len(x) * (len(x) + 1) // 2 for x in self.matrices]
        return 3 + (sum(sizes) * len(self.unknowns) + sum(n * n for n in sizes)) / 150


def _with(x: Affine, k: int, value: Affine) -> Affine:
    return added({j: c for j, c in x.items() if j != k}, value, x[k])


def added(x: Affine, y: Affine, factor: Ratio) -> Affine:
    """x + factor · y."""
    total = dict(x)
    for j, c in y.items():
        total[j] = total[j] + c * factor if j in total else c * factor
    return {j: c for j, c in total.items() if c}
