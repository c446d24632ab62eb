"""The axes of each step, when some sizes are symbolic.

The atoms' own shape rules run on a stand-in for each range, too long to be a real length. Those
rules copy a length, compare two, or broadcast a 1, so what they find holds at every size. Indexing
and `diag` can also compute with a length, and are refused where they would do so with a stand-in.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.kernel.atom import MAX_LENGTH, NoMeaningError, Size
from otcheck.kernel.indices.symbols import Axis
from otcheck.kernel.indices.work import spend
from otcheck.kernel.statement import Statement

MAX_FIXED = 64


class Shapes:
    def __init__(self, statement: Statement, sizes: Mapping[Size, Axis]) -> None:
        spend(10 * len(statement.steps))
        self._domains, self._sizes = statement.domains, sizes
        ranges = [axis for axis in dict.fromkeys(sizes.values()) if isinstance(axis, tuple)]
        self._ranges: dict[int, Axis] = dict(enumerate(ranges, MAX_LENGTH + 1))
        self._stand_ins: dict[Any, int] = {axis: n for n, axis in self._ranges.items()}
        self._shapes: list[Any] = []
        for step in statement.steps:
            self._shapes.append(self._shape(step.atom, [self._shapes[i] for i in step.args]))

    def axes(self, *steps: int) -> tuple[Axis, ...]:
        """Of these steps, broadcast together."""
        shape: Any = np.broadcast_shapes(*(self._shapes[step] for step in steps))
        return tuple(self._ranges.get(n, int(n)) for n in shape)

    def _shape(self, atom: Any, shapes: list[Any]) -> Any:
        if atom.name in ("variable", "ones", "zeros", "eye", "arange"):
            named = self._domains[atom.label].shape if atom.name == "variable" else [atom.size]
            axes = [self._sizes.get(x, x) for x in named] * (2 if atom.name == "eye" else 1)
            fixed = [x for x in axes if type(x) is int]
            shape = [self._stand_ins.get(x, x) for x in axes]
        else:
            try:
                shape = atom.shape(*shapes)
            except (InputError, ValueError):
                raise NoMeaningError(f"{atom.name} on arrays of these shapes") from None
            symbolic = self._ranges.keys() & {n for other in shapes for n in other}
            if symbolic:
                self._refuse_positions(atom, shapes[0])
            fixed = [n for n in shape if n not in symbolic] + [len(shapes) or 1]
            fixed += [len(x) for x in getattr(atom, "key", ()) if type(x) is tuple]
        if not all(0 < n <= MAX_FIXED for n in fixed):
            raise NoMeaningError(f"{atom.name} at fixed positions of a long or a symbolic axis")
        return shape if hasattr(shape, "fields") else tuple(shape)

    def _refuse_positions(self, atom: Any, shape: Any) -> None:
        """Even a step whose entries are never read must have its shape at every size."""
        if atom.name == "diag" and len(set(shape)) > 1:
            raise NoMeaningError("diag of a matrix that is not square")
        if atom.name == "index":
            parts = [x for x in spelled_out(atom.parts, len(shape)) if x is not None]
            for part, n in zip(parts, shape, strict=True):
                if isinstance(part, list) or (n in self._ranges and part != slice(None)):
                    raise NoMeaningError("a slice or a fixed position")


def spelled_out(parts: tuple[Any, ...], ndim: int) -> tuple[Any, ...]:
    """An index with a part for each axis, and None for each new one."""
    skipped = (slice(None),) * (ndim - sum(x not in (None, ...) for x in parts))
    k = parts.index(...) if ... in parts else len(parts)
    return parts[:k] + skipped + parts[k + 1 :]
