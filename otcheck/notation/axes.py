"""What each axis of each step runs over, for every size at once. Index notation is built on it."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise
from typing import Any

from otcheck.errors import InputError
from otcheck.kernel.meaning.arrays import Shape, axes_of
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.atoms.convex import OfConvex
from otcheck.kernel.meaning.atoms.function_classes import Monotone, OnRows
from otcheck.kernel.meaning.atoms.lanes import Along
from otcheck.kernel.meaning.atoms.optimisation import Enumerated
from otcheck.kernel.meaning.atoms.reductions import Reduction
from otcheck.kernel.meaning.atoms.sources import Sized
from otcheck.kernel.meaning.program import Program
from otcheck.kernel.meaning.sizes import evaluated
from otcheck.kernel.meaning.statement import Statement
from otcheck.notation.tex import symbol


class AxisRole(IntEnum):
    """Where two axes are broadcast together, the later sort describes the result."""

    LOOSE = 0
    """An axis of an array such as `ones(d)`, whose entries do not show how far the index runs."""
    PLAIN = 1
    CUT = 2
    """An axis of a slice, whose index does not run over the whole array."""
    SAMPLE = 3
    PAIR = 4
    """An axis of neighbouring samples."""
    TUPLE = 5
    """All the axes of a table together, where their number is a Dim."""


@dataclass(frozen=True)
class NamedAxis:
    size: int | str | None
    """A number, or LaTeX. None if no formula for it is known."""
    sort: AxisRole = AxisRole.PLAIN
    origin: object = None
    """Tells apart the tuples of different tables."""


NamedAxes = tuple[NamedAxis, ...]
UNIT = NamedAxis(1)


@dataclass(frozen=True)
class Pick:
    """What one part of a subscript does: position i of the result is `start + stride * i`."""

    result: NamedAxis | None
    """None where the part is a single position."""
    start: int | str = 0
    stride: int = 1
    positions: tuple[int, ...] = ()
    """For a list of positions."""
    is_new: bool = False


class StepAxes:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.of: list[NamedAxes] = []
        self.opaque: set[int] = set()
        """The steps whose entries cannot be written in terms of their arguments' entries."""
        self.picks: dict[int, list[Pick]] = {}
        for position, (small, large) in enumerate(zip(*_shapes(statement), strict=True)):
            self.of.append(self._checked(position, small, large))

    def axis(self, size: Size, sort: AxisRole = AxisRole.PLAIN) -> NamedAxis:
        size = evaluated(size, {n: x[0] for n, x in self.statement.dims.items() if len(x) == 1})
        return NamedAxis(symbol(size) if isinstance(size, str) else size, sort)

    def _checked(self, position: int, small: Shape, large: Shape) -> NamedAxes:
        step = self.statement.steps[position]
        args = [self.of[arg] for arg in step.args]
        if len(small) != len(large) or any(map(_is_table, args)):
            found = self._with_tables(step.atom, args, len(small) != len(large))
        else:
            found = self._inferred(position, step.atom, args)
        if len(small) != len(large):
            self.opaque.update(() if found else [position])
            return found or (NamedAxis(None, AxisRole.TUPLE, position),)
        if found is None or len(found) != len(large):
            self.opaque.add(position)
            found = tuple(
                NamedAxis(n if n == m else None) for n, m in zip(small, large, strict=True)
            )
        return tuple(
            UNIT if n == m == 1 else x for x, n, m in zip(found, small, large, strict=True)
        )

    def _first(self, position: int) -> int:
        return self.statement.steps[position].args[0]

    def _with_tables(self, atom: Any, args: list[NamedAxes], varies: bool) -> NamedAxes | None:
        if atom.name == "variable":
            known = self.statement.domains[atom.label]._built_in
            sizes = known and [self.axis(known.arguments[x]).size for x in ("variables", "points")]
            return (NamedAxis(None, AxisRole.TUPLE, tuple(sizes or [atom.label])),)
        if atom.name == "product_law" and len(args[0]) == 2:
            return (NamedAxis(None, AxisRole.TUPLE, tuple(axis.size for axis in args[0])),)
        if len(arrays := set(filter(None, args))) != 1:
            return None
        if varies:
            return arrays.pop() if atom.entrywise or atom.name == "tail" else None
        if atom.name == "bounded_differences":
            return (NamedAxis(None),)
        is_total = isinstance(atom, Reduction) and atom.axis is None
        return () if is_total or atom.name in ("expectation", "probability") else None

    def _inferred(self, position: int, atom: Any, args: list[NamedAxes]) -> NamedAxes | None:
        if atom.entrywise:
            return broadcast(*args)
        if isinstance(atom, Reduction):
            axes = broadcast(*args)
            gone = () if atom.name == "softmax" else axes_of(atom.axis, len(axes))
            kept = (UNIT if i in gone else x for i, x in enumerate(axes))
            return tuple(x for i, x in enumerate(kept) if atom.keepdims or i not in gone)
        if isinstance(atom, OfConvex | Monotone | OnRows):
            axes = args[1] if args[1:] else ()
            return axes[:-1] if atom.name == "function" else axes
        if isinstance(atom, Sized):
            axis = self.axis(atom.size, AxisRole.LOOSE)
            if atom.name == "series_index":
                axis = replace(axis, size=_plus(axis.size, 1))
            return (axis,) * (1 + (atom.name == "eye"))
        if isinstance(atom, Along):
            return _along(atom, *args)
        match atom.name, args:
            case "gather", [x, *indices]:
                return atom.arranged(x, broadcast(*indices))
            case "einsum", _:
                words, output, _ = atom.letters(*map(len, args))
                return tuple(map(lettered(words, args).__getitem__, output))
            case "bincount", [_, _, bins]:
                return bins
            case "reshape", [_, *vectors] if atom.axis is None:
                return tuple(NamedAxis(x[0].size if len(x) == 1 else None) for x in vectors)
            case "variable", _:
                domain = self.statement.domains[atom.label]
                if (known := domain._built_in) and known.name == "FunctionTable":
                    rank = len(domain.bind(_smallest(self.statement)).shape)
                    return (self.axis(known.arguments["points"]),) * rank
                return tuple(map(self.axis, domain.shape))
            case "bound", [x]:
                return x
            case "gradient", [_, result, point]:
                return result + point
            case (("last" | "trajectory"), _):
                source = self._first(position)
                body = self.statement.bodies[source]
                if isinstance(self.statement.steps[source].atom, Enumerated):
                    return self.of[body.variables[0]] if atom.part == 1 else ()
                state = self.of[body.variables[atom.part]]
                return state if atom.name == "last" else (NamedAxis(None), *state)
            case "constant", _:
                return tuple(map(NamedAxis, atom.lengths))
            case "index", [x]:
                if (picks := _picks(atom.parts, x)) is None:
                    return None
                self.picks[position] = picks
                return tuple(pick.result for pick in picks if pick.result)
            case "stack", _:
                # One part may be picked alone, so a limit that any part needs is shown.
                x = tuple(map(_with_limit, broadcast(*args), zip(*args, strict=True)))
                place = atom.axis % (len(x) + 1)
                return (*x[:place], NamedAxis(len(args)), *x[place:])
            case "transpose", [x]:
                return x[::-1]
            case "diag", [x]:
                if len(x) == 1 and x[0].size:
                    return (x[0], replace(x[0], sort=AxisRole.LOOSE))
                return x[:1] if len(x) == 2 and x[0].size and x[0] == x[1] else None
            case (("matmul" | "dot"), [x, y]):
                return broadcast(x[:-2], y[:-2]) + x[-2:-1] + (y[-1:] if len(y) > 1 else ())
            case (("inv" | "sqrtm" | "expm" | "logm" | "polar" | "vector" | "matrix"), [x]):
                return x
            case (("matrix_power" | "fractional_matrix_power"), [x, *_]):
                return x
            case "matrix_difference", [x, y]:
                return broadcast(x, y)
            case (("trace" | "det" | "bures"), _):
                return broadcast(*args)[:-2]
            case "eigvalsh", [x]:
                return x[:-1]
            case "outer", [x, y]:
                return x + y
            case "cumsum", [[axis]]:
                return (replace(axis, sort=AxisRole.LOOSE) if axis.size else axis,)
            case "tail", _:
                return broadcast(*args)
            case "series", _:
                return ()
            case (("expectation" | "probability"), [law, x]):
                return x[len(law) :]
            case "sample_law", _:
                return (NamedAxis(None, AxisRole.SAMPLE),)
            case "sample_means", [table]:
                return (NamedAxis(None, AxisRole.SAMPLE), table[0])
            case "neighbours", [_, x]:
                return (NamedAxis(None, AxisRole.PAIR), *x[1:])
            case (("rademacher" | "expected_rademacher"), [*_, table]):
                return table[2:]
            case "worst_excess_risk", [empirical, _]:
                return empirical[:1]
            case (("exact_ot" | "sinkhorn"), [r, c, M, *lam]):
                return broadcast(r[:-1], c[:-1], M[:-2], *lam) + M[-2:]
            case "field", _ if self._first(position) in self.statement.minima:
                body = self.statement.bodies[self._first(position)]
                return self.of[body.variables[int(atom.field[1:])]] if atom.field[0] == "x" else ()
            case "field", [x] if self.statement.steps[position].args[0] not in self.opaque:
                solver: Any = self.statement.steps[self.statement.steps[position].args[0]].atom
                return x[:-2] + tuple(x[i] for i in solver.fields[atom.field])
        return None


def broadcast(*arrays: NamedAxes) -> NamedAxes:
    rank = max(map(len, arrays), default=0)
    columns = zip(*((UNIT,) * (rank - len(axes)) + axes for axes in arrays), strict=True)
    return tuple(max(x, key=lambda a: (a != UNIT, a.sort, a.size is not None)) for x in columns)


def lettered(words: list[str], operands: list[NamedAxes]) -> dict[str, NamedAxis]:
    """The axis that each letter of an einsum runs over."""
    found: dict[str, NamedAxis] = {}
    for word, axes in zip(words, operands, strict=True):
        for letter, axis in zip(word, axes, strict=True):
            (found[letter],) = broadcast((axis,), (found.get(letter, UNIT),))
    return found


def _along(atom: Along, x: NamedAxes, *others: NamedAxes) -> NamedAxes | None:
    """None where a matrix is flattened, or an axis is longer than any that it comes from."""
    if atom.name == "quantile":
        k = atom.place(len(x))
        return others[0] + (() if atom.axis is None else x[:k] + x[k + 1 :])
    if (atom.axis is None and len(x) != 1) or atom.name in ("concatenate", "argsort"):
        return None
    k = atom.place(len(x))
    if atom.name in ("argmax", "argmin"):
        return x[:k] + x[k + 1 :]
    is_running = atom.name in ("cumsum_along", "cumprod") and x[k].size
    return (*x[:k], replace(x[k], sort=AxisRole.LOOSE) if is_running else x[k], *x[k + 1 :])


def _with_limit(axis: NamedAxis, parts: NamedAxes) -> NamedAxis:
    is_loose = axis.size and any(part.sort is AxisRole.LOOSE for part in parts)
    return replace(axis, sort=AxisRole.LOOSE) if is_loose and axis.sort is AxisRole.PLAIN else axis


def _is_table(axes: NamedAxes) -> bool:
    return any(axis.sort is AxisRole.TUPLE for axis in axes)


def _smallest(statement: Statement) -> dict[str, int]:
    return {name: values[0] for name, values in statement.sizes.items()}


def _shapes(statement: Statement) -> tuple[list[Shape], list[Shape]]:
    """At the smallest and the largest sizes. A stored statement may be too large at the latter."""
    small = Program(statement, _smallest(statement)).shapes
    for count in (None, 2):
        with suppress(InputError):
            sizes = {name: values[:count][-1] for name, values in statement.sizes.items()}
            return small, Program(statement, sizes).shapes
    return small, small


def _plus(size: Any, offset: int) -> int | str:
    if isinstance(size, int):
        return size + offset
    found: Any = re.fullmatch(r"(.+?)(?: ([-+] \d+))?", size)
    head, offset = found[1], offset + int((found[2] or "0").replace(" ", ""))
    return f"{head} {'-+'[offset > 0]} {abs(offset)}" if offset else head


def _picks(parts: tuple[Any, ...], axes: NamedAxes) -> list[Pick] | None:
    """None for a subscript that only NumPy's notation describes."""
    # With a list among them, NumPy pairs the lists and single positions, and may move their axis.
    if (
        any(isinstance(x, list) for x in parts)
        and sum(isinstance(x, list | int) for x in parts) > 1
    ):
        return None
    named = [part for part in parts if part is not ...]
    gap = parts.index(...) if ... in parts else len(parts)
    named[gap:gap] = [slice(None)] * (len(axes) - sum(part is not None for part in named))
    remaining = iter(axes)
    picks = [Pick(UNIT, is_new=True) if x is None else _pick(x, next(remaining)) for x in named]
    return None if None in picks else list(filter(None, picks))


def _listed(positions: tuple[int, ...]) -> Pick:
    strides = {after - before for before, after in pairwise(positions)}
    if len(strides) == 1 and 0 not in strides:
        return Pick(NamedAxis(len(positions), AxisRole.CUT), positions[0], strides.pop())
    return Pick(NamedAxis(len(positions), AxisRole.CUT), positions=positions)


def _pick(part: Any, axis: NamedAxis) -> Pick | None:
    size = axis.size
    if part == slice(None):
        return Pick(axis)
    if isinstance(part, int):
        return Pick(None, part) if part >= 0 else Pick(None, _plus(size, part)) if size else None
    if isinstance(part, list):
        positions = tuple(i % size if isinstance(size, int) else i for i in part)
        return _listed(positions) if min(positions) >= 0 else None
    if isinstance(size, int):
        run = range(size)[part]
        return Pick(NamedAxis(len(run), AxisRole.CUT), run.start, run.step)
    if size is None:
        return None
    if part == slice(None, None, -1):
        return Pick(axis, _plus(size, -1), -1)
    start, stop = part.start or 0, part.stop
    if part.step not in (None, 1) or start < 0 or (stop is not None and stop >= 0):
        return None
    return Pick(NamedAxis(_plus(size, (stop or 0) - start), AxisRole.CUT), start)
