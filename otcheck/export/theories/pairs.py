"""Axes that are products of ranges, read row by row. These atoms only regroup indices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from otcheck.export.meaning import Entry, Meaning
from otcheck.export.terms import NotCoveredError, Term
from otcheck.export.theories import arrays
from otcheck.export.theory import Theory
from otcheck.kernel.proof.shapes import axis_of
from otcheck.kernel.proof.symbols import Position, Symbols, indices
from otcheck.kernel.proof.translator import Place


class Pairs(Theory):
    def atoms(self) -> Mapping[str, Entry]:
        return {"reshape": _reshape, "kron": _kron, "partial_trace": _partial_trace}


def _reshape(meaning: Meaning, step: int, at: Place) -> Term:
    source = meaning.axes(meaning.steps[step].args[0])
    if not indices(source):
        return arrays.moved(meaning, step, at)
    if indices(source) != indices(meaning.axes(step)):
        raise NotCoveredError("a reshape that does not keep the ranges in their order")
    return meaning.arguments(step)[0](*Symbols.with_indices(source, indices(at)))


def _kron(meaning: Meaning, step: int, at: Place) -> Term:
    (x, y), factors = meaning.arguments(step), map(meaning.axes, meaning.steps[step].args)
    left, right = zip(*map(_split, at, zip(*factors, strict=True)), strict=True)
    return x(*left) * y(*right)


def _partial_trace(meaning: Meaning, step: int, at: Place) -> Term:
    (x,), k = meaning.arguments(step), meaning.atom(step).axis
    spaces: Any = [axis_of(n, meaning.reading.sizes) for n in meaning.atom(step).dims]
    places = [_split(i, spaces[:k] + spaces[k + 1 :]) for i in at]

    def joined(place: Place, j: Position) -> Position:
        whole = (*place[:k], j, *place[k:])
        return indices(whole) or int(np.ravel_multi_index(whole, spaces))

    return meaning.total([spaces[k]], lambda j: x(*(joined(place, j) for place in places)))


def _split(i: Position, axes: Sequence[Any]) -> Place:
    """A position along the product of some axes, as one along each. Beside a range, 1 is fixed."""
    if isinstance(i, int):
        return tuple(map(int, np.unravel_index(i, axes)))
    return Symbols.with_indices([0 if axis == 1 else axis for axis in axes], i)
