"""Cases as rows of one matrix, on which compiled code moves and repairs every variable at once."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.random import Generator

from otcheck.search import domains
from otcheck.search.compiled import members, moves
from otcheck.search.domains import Domain

_KINDS: dict[type, int] = {
    domains.Real: members.BOX,
    domains.LossTable: members.BOX,
    domains.FunctionTable: members.BOX,
    domains.Dim: members.WHOLE,
    domains.Simplex: members.LAWS,
    domains.Joint: members.LAWS,
    domains.Cost: members.COST,
    domains.ZeroDiagonalCost: members.ZERO_DIAGONAL,
    domains.SymmetricCost: members.SYMMETRIC,
    domains.PseudoMetric: members.PSEUDOMETRIC,
    domains.Metric: members.METRIC,
}
_MOVES = {
    members.OTHER: moves.NO_MOVE,
    members.BOX: moves.OF_ENTRIES,
    members.LOG_BOX: moves.OF_LOGARITHMS,
    members.WHOLE: moves.OF_WHOLE_NUMBER,
    members.LAWS: moves.OF_MASSES,
    members.COST: moves.OF_ENTRIES,
    members.ZERO_DIAGONAL: moves.OF_ENTRIES,
    members.SYMMETRIC: moves.OF_UPPER_HALF,
    members.PSEUDOMETRIC: moves.OF_UPPER_HALF,
    members.METRIC: moves.OF_UPPER_HALF,
}
_SIZES = {"d", "rows", "columns", "shape", "hypotheses", "points", "variables"}
_KNOWN_ARGUMENTS = _SIZES | {"lo", "hi", "log", "max"}


def compiled_form(domain: Domain) -> tuple[int, float, float]:
    """The kind under which the kernels know a domain, and its ends. Others use their methods."""
    if type(domain) not in _KINDS or len(domain.shape) > 2:
        return members.OTHER, 0.0, 0.0
    given = domain.arguments()
    low, high = float(given.get("lo", 0)), float(given.get("hi", given.get("max", 1)))
    if not (given.keys() <= _KNOWN_ARGUMENTS and math.isfinite(high - low)):
        return members.OTHER, 0.0, 0.0
    return members.LOG_BOX if given.get("log") else _KINDS[type(domain)], low, high


class Packing:
    """Methods change `points` in place. A mask has a line for each variable, across the cases."""

    def __init__(self, free: Mapping[str, Domain], families: Sequence[Sequence[str]]) -> None:
        self.free, self.lines = free, {name: line for line, name in enumerate(free)}
        self.columns: dict[str, slice] = {}
        self.table, self.ends = np.zeros(len(free), members.LINE), np.zeros((len(free), 2))
        first = {name: names[0] for names in families for name in names}
        self.width = 0
        for line, (name, domain) in enumerate(free.items()):
            kind, *self.ends[line] = compiled_form(domain)
            shape, start = domain.parameter_shape, self.width
            size, last = math.prod(shape), shape[-1] if shape else 1
            law = size if isinstance(domain, domains.Joint) else last
            family = self.lines[first.get(name, name)]
            self.table[line] = kind, _MOVES[kind], start, size, last, law, family
            self.width += size
            self.columns[name] = slice(start, self.width)
        self._others = [n for n, i in self.lines.items() if self.table["kind"][i] == members.OTHER]
        self._weights = self.table["size"] ** 0.5 + 1
        self._spare, self._family = np.empty(self.width), np.empty(len(free) + 1, np.intp)

    @property
    def is_compiled(self) -> bool:
        return not self._others

    def flat(self, batch: Mapping[str, np.ndarray], count: int) -> np.ndarray:
        points = np.empty((count, self.width))
        for name, columns in self.columns.items():
            points[:, columns] = np.reshape(batch[name], (count, columns.stop - columns.start))
        return points

    def batch(self, points: np.ndarray) -> dict[str, np.ndarray]:
        """Views of the variables."""
        return {name: self._view(points, name) for name in self.free}

    def neighbours(
        self, rng: Generator, points: np.ndarray, scale: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Cases that differ in one variable or in several, and the mask of what to `repair` yet.

        The given points are used up.
        """
        state, moved = moves.seeded(rng), points.copy()
        mask = np.empty((len(self.free), len(points)), dtype=bool)
        moves.choose(state, self._weights, mask)
        self.move(rng, moved, mask, scale)
        mask[:] = False
        moves.jointly(state, self.table, points, moved, mask, scale, self._family)
        return moved, mask

    def move(self, rng: Generator, points: np.ndarray, mask: np.ndarray, scale: np.ndarray) -> None:
        moves.move(moves.seeded(rng), self.table, self.ends, points, mask, scale, self._spare)
        members.repair(self.table, self.ends, points, mask)
        for domain, x, rows in self._marked(points, mask, self._others):
            x[rows] = domain.move(rng, x[rows], scale[rows])

    def repair(self, points: np.ndarray, mask: np.ndarray) -> None:
        members.repair(self.table, self.ends, points, mask)
        for domain, x, rows in self._marked(points, mask, self._others):
            x[rows] = domain.repair(x[rows])

    def relate(self, rng: Generator, points: np.ndarray, first: str) -> None:
        """Ties some variables of a family to others of it."""
        marks, scale = np.zeros((3, len(self.free), len(points)), bool), np.empty(len(points))
        line = self.lines[first]
        moves.relate(moves.seeded(rng), self.table, line, points, marks, scale, self._family)
        self.move(rng, points, marks[0], scale)
        for domain, x, rows in self._marked(points, marks[1], list(self.free)):
            x[rows] = domain.mirror(x[rows])
        self.repair(points, marks[2])

    def confine(self, points: np.ndarray, symmetry: int, indices: np.ndarray) -> None:
        """Imposes one of the symmetries that `members.confine` knows."""
        mask = np.zeros((len(self.free), len(points)), dtype=bool)
        whole = np.ascontiguousarray(indices, np.intp)
        members.confine(self.table, self.ends, points, mask, self._spare, symmetry, whole)
        members.repair(self.table, self.ends, points, mask)
        for name in self._others:
            domain, x = self.free[name], self._view(points, name)
            if symmetry == members.TIED:
                x[...] = domain.tie(x, indices.repeat(len(x) // len(indices), 0))
            elif symmetry == members.SILENT:
                x[...] = domain.silence(x, indices[0])
            else:
                x[...] = domain.repair((x + domain.mirror(x)) / 2)

    def _view(self, points: np.ndarray, name: str) -> np.ndarray:
        return points[:, self.columns[name]].reshape(len(points), *self.free[name].parameter_shape)

    def _marked(
        self, points: np.ndarray, mask: np.ndarray, names: Sequence[str]
    ) -> Iterator[tuple[Domain, np.ndarray, np.ndarray]]:
        for name in names:
            if len(rows := mask[self.lines[name]].nonzero()[0]):
                yield self.free[name], self._view(points, name), rows
