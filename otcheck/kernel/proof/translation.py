"""The steps of a statement in index notation: which entries of its arguments each entry reads.

The atoms that only move or multiply entries are here. Every other atom belongs to a theory.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from otcheck.kernel.meaning.arrays import Labels
from otcheck.kernel.meaning.atom import Atom, NoMeaningError, Size
from otcheck.kernel.meaning.rationals import as_fmpq
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.shapes import Shapes, axis_of, spelled_out
from otcheck.kernel.proof.symbols import Axis, Position, Symbols, Tensor, delta, indices
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.theories import ATOMS, gradients, maps, positions, unknowns
from otcheck.kernel.proof.theories.positions import Move
from otcheck.kernel.proof.translator import Place, Translator, Value
from otcheck.kernel.proof.work import spend

Arguments = tuple[int, ...]
Pick = tuple[Move, tuple[int, ...], Place]
"""A move, the indices along its source, and the place in its target."""


class Translation(Translator):
    """An atom of arrays has a method of its own name, after an underscore."""

    shapes = Shapes

    def __init__(
        self,
        symbols: Symbols,
        statement: Statement,
        sizes: Mapping[Size, Axis],
        parameters: Mapping[str, Tensor],
        infinite: Mapping[int, bool],
        arbitrary: int,
    ) -> None:
        # From the last on, so that a message names a binder and not its variable.
        for position in reversed(range(len(statement.steps))):
            atom = statement.steps[position].atom
            if not self.translates(atom.name):
                error = NoMeaningError(getattr(atom, "label", atom.name))
                error.locate(statement, position)
                raise error
        shapes = self.shapes(symbols, statement, sizes)
        super().__init__(symbols, statement, sizes, shapes, parameters, infinite, arbitrary)

    @classmethod
    def translates(cls, atom: str) -> bool:
        return atom in ATOMS or hasattr(cls, f"_{atom}")

    def compute(self, step: int, at: Place) -> Value:
        atom, args = self.steps[step].atom, self.steps[step].args
        if self.differentiated and self.varies(step):
            self.oblige(*gradients.smooth_at(self, step, at))
        if atom.name in ATOMS:
            return ATOMS[atom.name](self, step, at)
        return getattr(self, f"_{atom.name}")(step, atom, args, at)

    def _field(self, step: int, atom: Atom, args: Arguments, at: Place) -> Value:
        """A solver has no value of its own. Its theory translates the steps that read it."""
        return ATOMS[self.steps[args[0]].atom.name](self, step, at)

    def _variable(self, step: int, atom: Any, args: Arguments, at: Place) -> Poly:
        x, generator = self.parameters[atom.label], self.domains[atom.label].parameter_name
        if generator == "points":
            return self.symbols.total(x.axes[1:], lambda k: (x(at[0], k) - x(at[1], k)) ** 2)
        if generator == "factor":
            return self.symbols.total(x.axes[1:], lambda k: x(at[0], k) * x(at[1], k))
        return maps.variable(self, atom.label, at)

    def _constant(self, step: int, atom: Any, args: Arguments, at: Place) -> Value:
        value = atom.values()[at]
        return value if isinstance(value, float) else Poly.of(as_fmpq(value))

    _ones = staticmethod(lambda *_: Poly.of(1))
    _zeros = staticmethod(lambda *_: Poly())
    _eye = staticmethod(lambda step, atom, args, at: delta(*at))

    def _arange(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        return maps.count(self.symbols, *at)

    def _cumsum(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        earlier = self._sum_before(self.axes(step)[0], at[0], lambda j: self.finite(args[0], j))
        return earlier + self.finite(args[0], *at)

    def _sum_before(self, axis: Axis, i: Position, term: Callable[[Position], Poly]) -> Poly:
        if isinstance(i, int):
            return sum(map(term, range(i)), Poly())
        symbols = self.symbols
        return symbols.total([axis], lambda j: positions.before(symbols, axis, i, j) * term(j))

    def _transpose(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        return self.finite(args[0], *at[::-1])

    def _diag(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        if len(at) == 2:
            return delta(*at) * self.finite(args[0], at[0])
        return self.finite(args[0], at[0], at[0])

    def _trace(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        return self.symbols.total(
            self.axes(args[0])[-1:], lambda k: self.finite(args[0], *at, k, k)
        )

    def _matrix(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        return self.finite(args[0], *at)

    _vector = _matrix

    def _matrix_difference(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        return self.finite(args[0], *at) - self.finite(args[1], *at)

    def _stack(self, step: int, atom: Any, args: Arguments, at: Place) -> Poly:
        k = atom.axis % len(at)
        return self.finite(args[at[k]], *at[:k], *at[k + 1 :])

    def _outer(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        return self.finite(args[0], at[0]) * self.finite(args[1], at[1])

    def _matmul(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        a, b = (self.axes(arg) for arg in args)
        column, rest = (at[-1:], at[:-1]) if len(b) > 1 else ((), at)
        row, batch = (rest[-1:], rest[:-1]) if len(a) > 1 else ((), rest)

        def term(k: Position) -> Poly:
            return self.finite(args[0], *batch, *row, k) * self.finite(args[1], *batch, k, *column)

        return self.symbols.total(a[-1:], term)

    _dot = _matmul

    def _einsum(self, step: int, atom: Any, args: Arguments, at: Place) -> Poly:
        shapes = [self.axes(arg) for arg in args]
        words, output, summed = atom.letters(*map(len, shapes))
        pairs = [x for both in zip(words, shapes, strict=True) for x in zip(*both, strict=True)]
        axes = {letter: axis for letter, axis in pairs if axis != 1}

        def term(*inner: Position) -> Poly:
            place = dict(zip(output + summed, (*at, *inner), strict=True))
            factors = zip(args, words, strict=True)
            entries = (self.finite(arg, *map(place.__getitem__, word)) for arg, word in factors)
            return math.prod(entries, start=Poly.of(1))

        return self.symbols.total([axes.get(letter, 1) for letter in summed], term)

    def _moved(self, step: int, atom: Any, args: Arguments, at: Place) -> Poly:
        """An atom that only moves entries shows where from, when it is applied to their numbers.

        `Shapes` has seen to it that all the axes are fixed.
        """
        shapes: Any = [self.axes(arg) for arg in args]
        starts = [0, *accumulate(map(math.prod, shapes))]
        spend(starts[-1] // 10)
        numbers = (np.arange(*ends) for ends in pairwise(starts))
        labels = (Labels.of(x.reshape(shape)) for x, shape in zip(numbers, shapes, strict=True))
        source = atom.apply(*labels).entries[at]
        k = sum(start <= source for start in starts) - 1
        return self.finite(args[k], *map(int, np.unravel_index(source - starts[k], shapes[k])))

    def _concatenate(self, step: int, atom: Any, args: Arguments, at: Place) -> Poly:
        if not any(indices(self.axes(arg)) for arg in args):
            return self._moved(step, atom, args, at)
        k = atom.place(len(at))
        lengths: Any = [self.axes(arg)[k] for arg in args]
        if indices(lengths):
            return unknowns.concatenated(self, step, at)
        arg, i = [(arg, i) for arg, n in zip(args, lengths, strict=True) for i in range(n)][at[k]]
        return self.finite(arg, *at[:k], i, *at[k + 1 :])

    def _reshape(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        source, target = self.axes(args[0]), self.axes(step)
        if not indices(source):
            return self._moved(step, atom, args, at)
        if indices(source) == indices(target):
            return self.finite(args[0], *self.symbols.with_indices(source, indices(at)))
        (over,) = self.symbols.over(*source)
        return self._picked(args[0], over, [(Move("from 0", source, target), indices(over), at)])

    def _kron(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        pairs = zip(*map(self.axes, args), strict=True)
        left, right = zip(*map(_split, at, pairs), strict=True)
        return self.finite(args[0], *left) * self.finite(args[1], *right)

    def _partial_trace(self, step: int, atom: Any, args: Arguments, at: Place) -> Poly:
        k, spaces = atom.axis, [axis_of(n, self.sizes) for n in atom.dims]
        places = [_split(i, spaces[:k] + spaces[k + 1 :]) for i in at]

        def term(j: Position) -> Poly:
            return self.finite(args[0], *(_joined((*x[:k], j, *x[k:]), spaces) for x in places))

        return self.symbols.total([spaces[k]], term)

    def _flip(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        if not indices(at):
            return self._moved(step, atom, args, at)
        return self._sliced(step, (slice(None, None, -1),) * len(at), at)

    def _roll(self, step: int, atom: Any, args: Arguments, at: Place) -> Poly:
        if not indices(at):
            return self._moved(step, atom, args, at)
        k = atom.place(len(at))
        axis = self.axes(step)[k]
        if isinstance(axis, int):
            return self.finite(args[0], *at[:k], (at[k] - atom.shift) % axis, *at[k + 1 :])
        move, over = Move(f"from {-atom.shift}", (axis,), (axis,)), self.symbols.fresh_like(axis)
        return self._picked(args[0], (*at[:k], over, *at[k + 1 :]), [(move, over, at[k : k + 1])])

    def _picked(self, step: int, at: Place, picks: list[Pick]) -> Poly:
        """The entry at a place whose fresh indices are then moved. No other need be defined."""
        with self.collecting() as obligations:
            entry = self.finite(step, *at)

        def picked(x: Poly) -> Poly:
            for move, over, place in picks:
                x = positions.moved(self.symbols, move, x, over, place)
            return x

        self.oblige(*(Relation(picked(x), kind) for x, kind in obligations))
        return picked(entry)

    def _cumsum_along(self, step: int, atom: Any, args: Arguments, at: Place) -> Poly:
        if atom.axis is None and len(self.axes(args[0])) != 1:
            raise NoMeaningError(f"{atom.name} of a flattened array")
        k = atom.place(len(at))

        def entry(j: Position) -> Poly:
            return self.finite(args[0], *at[:k], j, *at[k + 1 :])

        if isinstance(at[k], int):
            return reduce(type(atom).operation, map(entry, range(at[k] + 1)))
        if atom.name == "cumprod":
            return unknowns.along_lane(self, step, at)
        return self._sum_before(self.axes(step)[k], at[k], entry) + entry(at[k])

    _cumprod = _cumsum_along

    def _expectation(self, step: int, atom: Atom, args: Arguments, at: Place) -> Poly:
        law, values = args
        return self.symbols.total(
            self.axes(law), lambda *k: self.finite(law, *k) * self.finite(values, *k, *at)
        )

    _probability = _expectation

    def _index(self, step: int, atom: Any, args: Arguments, at: Place) -> Poly:
        axes: Any = self.axes(args[0])
        if all(isinstance(axis, int) for axis in axes):
            lengths: Any = self.axes(step)
            spend((math.prod(axes) + math.prod(lengths)) // 10)
            source = np.arange(math.prod(axes)).reshape(axes)[atom.parts][at]
            return self.finite(args[0], *map(int, np.unravel_index(source, axes)))
        return self._sliced(step, spelled_out(atom.parts, len(axes)), at)

    def _sliced(self, step: int, parts: tuple[Any, ...], at: Place) -> Poly:
        """`Shapes` has seen to it that a slice of a range runs backwards, or from some start."""
        (arg,) = self.steps[step].args
        sources, targets = iter(self.axes(arg)), zip(self.axes(step), at, strict=True)
        places: list[Position] = []
        picks: list[Pick] = []
        weight, points = Poly.of(1), list[int]()
        for part in parts:
            target, i = (1, 0) if isinstance(part, int) else next(targets)
            if part is None:
                continue
            axis = next(sources)
            if part == slice(None):
                places.append(i)
            elif isinstance(axis, int):
                places.append(range(axis)[part] if isinstance(part, int) else range(axis)[part][i])
            else:
                places.append(over := self.symbols.fresh_like(axis))
                if isinstance(part, int) and maps.computes_indices(self):
                    weight *= maps.row(self, Poly.of(part), axis)(over)
                    points += over
                elif isinstance(part, int):
                    picks.append((Move(f"at {part}", (axis,), ()), over, ()))
                else:
                    key = "reversed" if part.step == -1 else f"from {part.start or 0}"
                    picks.append((Move(key, (axis,), (target,)), over, (i,)))
        entry = self._picked(arg, tuple(places), picks)
        return (weight * entry).total(points) if points else entry


def _split(i: Position, axes: Sequence[Any]) -> Place:
    """A position along the product of some axes, as one along each. Beside a range, 1 is fixed."""
    if isinstance(i, int):
        return tuple(map(int, np.unravel_index(i, axes)))
    return Symbols.with_indices([0 if axis == 1 else axis for axis in axes], i)


def _joined(at: Place, axes: Sequence[Any]) -> Position:
    """The inverse of `_split`."""
    return indices(at) or int(np.ravel_multi_index(at, axes))
