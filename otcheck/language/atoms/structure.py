"""Indexing, stacking and products of arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.language.arrays.base import Shape
from otcheck.language.atom import Atom, Kind
from otcheck.language.expression import Expr, apply, like_numpy
from otcheck.language.tex import Binding, Tex, call


@dataclass(frozen=True)
class Index(Atom):
    name = "index"
    key: tuple[Any, ...]
    """Each part is an int, None, "...", ("slice", start, stop, step) or ("take", *positions)."""

    @property
    def parts(self) -> tuple[Any, ...]:
        def decode(part: Any) -> Any:
            if isinstance(part, tuple):
                return slice(*part[1:]) if part[0] == "slice" else [index(i) for i in part[1:]]
            return ... if part == "..." else part if part is None else index(part)

        return tuple(map(decode, self.key))

    def shape(self, *shapes: Shape) -> Shape:
        if any(isinstance(part, bool) for part in self.key):
            raise InputError("an index cannot be True or False.")
        try:
            # Entries that take no memory, since the result's size has not been checked yet.
            return np.shape(np.empty(shapes[0], dtype=[])[self.parts])
        except IndexError:
            raise InputError(
                f"cannot index the shape {shapes[0]} with {self.parts!r:.80}."
            ) from None

    def apply(self, *args: Any) -> Any:
        return args[0][self.parts]

    def latex(self, *args: Tex) -> Tex:
        def show(part: Any) -> str:
            if isinstance(part, slice):
                ends = (part.start, part.stop) + (part.step,) * (part.step is not None)
                return "{:}".join("" if end is None else str(index(end)) for end in ends)
            return r"\ast" if part is None else r"\ldots" if part is ... else str(part)

        return Tex(f"{{{args[0].at(Binding.ATOM)}}}_{{[{','.join(map(show, self.parts))}]}}")


class Transpose(Atom):
    name = "transpose"

    def shape(self, *shapes: Shape) -> Shape:
        return shapes[0][::-1]

    def apply(self, *args: Any) -> Any:
        return args[0].transpose(range(args[0].ndim)[::-1])

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"{{{args[0].at(Binding.ATOM)}}}^{{\top}}", Binding.FRACTION)


class Diagonal(Atom):
    name = "diag"

    def shape(self, *shapes: Shape) -> Shape:
        (shape,) = shapes
        if len(shape) not in (1, 2):
            raise InputError(f"diag needs a vector or a matrix, not the shape {shape}.")
        return shape * 2 if len(shape) == 1 else (min(shape),)

    def apply(self, *args: Any) -> Any:
        (x,) = args
        positions = list(range(min(x.shape)))
        if x.ndim == 2:
            return x[positions, positions]
        identity = x.constant(np.eye(len(positions), dtype=int))
        return identity.compare(">", x.constant(0)).map("select", x, x.constant(0))


@dataclass(frozen=True)
class Stack(Atom):
    name = "stack"
    axis: int = 0

    def kinds(self, count: int) -> tuple[Kind, ...]:
        return (Kind.NUMBER,) * max(count, 1)

    def shape(self, *shapes: Shape) -> Shape:
        first = shapes[0]
        if len(set(shapes)) > 1:
            raise InputError(f"cannot stack the shapes {' and '.join(map(str, shapes))}.")
        if not -len(first) - 1 <= index(self.axis) <= len(first):
            raise InputError(f"axis={self.axis} does not fit the shape {first}.")
        axis = self.axis % (len(first) + 1)
        return (*first[:axis], len(shapes), *first[axis:])

    def apply(self, *args: Any) -> Any:
        axis = self.axis % (args[0].ndim + 1)
        return args[0].rearranged(lambda *xs: np.stack(np.broadcast_arrays(*xs), axis), *args)

    def latex(self, *args: Tex) -> Tex:
        return call(rf"\mathrm{{stack}}_{{{index(self.axis)}}}" if self.axis else "", *args)


class CumulativeSum(Atom):
    name = "cumsum"

    def shape(self, *shapes: Shape) -> Shape:
        if len(shapes[0]) != 1:
            raise InputError(f"cumsum needs a vector, not the shape {shapes[0]}.")
        return shapes[0]

    def work(self, result: Shape, *shapes: Shape) -> int:
        return result[0] ** 2

    def apply(self, *args: Any) -> Any:
        (x,) = args
        earlier = x.constant(np.tri(x.shape[0], dtype=int)).compare(">", x.constant(0))
        return earlier.map("select", x, x.constant(0)).sum(1)


class MatMul(Atom):
    name = "matmul"
    takes = (Kind.NUMBER, Kind.NUMBER)

    def shape(self, *shapes: Shape) -> Shape:
        a, b = shapes
        if not a or not b or a[-1] != b[-min(2, len(b))]:
            raise InputError(f"the shapes {a} and {b} do not match for @.")
        return super().shape(a[:-2], b[:-2]) + a[-2:-1] + (b[-1:] if len(b) > 1 else ())

    def work(self, result: Shape, *shapes: Shape) -> int:
        return math.prod(result) * shapes[0][-1]

    def apply(self, *args: Any) -> Any:
        a, b = args
        if b.ndim == 1:
            return (a * b).sum(-1)
        return (a[..., None] * (b if a.ndim == 1 else b[..., None, :, :])).sum(-2)

    def latex(self, *args: Tex) -> Tex:
        a, b = args
        if a.ndim == b.ndim == 1:
            return Tex(rf"\left\langle {a}, {b} \right\rangle")
        left = Transpose().latex(a) if a.ndim == 1 else a
        return Tex(rf"{left.at(Binding.PRODUCT)} \, {b.at(Binding.PRODUCT)}", Binding.PRODUCT)


class Dot(MatMul):
    name = "dot"

    def shape(self, *shapes: Shape) -> Shape:
        if max(map(len, shapes)) > 2:
            raise InputError("np.dot is for vectors and matrices here. Use @ on larger arrays.")
        return super().shape(*shapes)


class Outer(Atom):
    name = "outer"
    takes = (Kind.NUMBER, Kind.NUMBER)

    def shape(self, *shapes: Shape) -> Shape:
        if set(map(len, shapes)) != {1}:
            raise InputError(
                f"outer needs two vectors, not the shapes {shapes[0]} and {shapes[1]}."
            )
        return shapes[0] + shapes[1]

    def apply(self, *args: Any) -> Any:
        return args[0][:, None] * args[1]

    def latex(self, *args: Tex) -> Tex:
        return Tex(
            rf"{args[0].at(Binding.PRODUCT)} \, {Transpose().latex(args[1])}", Binding.PRODUCT
        )


@like_numpy(Expr.__getitem__)
def _index(x: Expr, key: Any) -> Expr:
    def encode(part: Any) -> Any:
        if isinstance(part, Expr) and part.atom.gives is Kind.CONDITION:
            raise InputError("a condition cannot be an index. Use fn.where(condition, x, 0).")
        if isinstance(part, slice):
            ends = (part.start, part.stop, part.step)
            return ("slice", *(end if end is None else index(end) for end in ends))
        if isinstance(part, list | np.ndarray):
            return ("take", *map(position, part))
        return "..." if part is ... else part if part is None else position(part)

    def position(value: Any) -> int:
        if isinstance(value, bool | np.bool_):
            raise InputError("an index cannot be True or False.")
        return index(value)

    return apply(Index(tuple(map(encode, key if isinstance(key, tuple) else (key,)))), x)


@like_numpy(np.stack)
def stack(arrays: Sequence[Any], axis: int = 0) -> Expr:
    """Joins values of one shape along a new axis."""
    return apply(Stack(index(axis)), *arrays)


@like_numpy(np.diag)
def diag(x: Any) -> Expr:
    """The diagonal of a matrix, or the diagonal matrix of a vector."""
    return apply(Diagonal(), x)


@like_numpy(np.cumsum)
def cumsum(x: Any) -> Expr:
    """The partial sums of a vector."""
    return apply(CumulativeSum(), x)


@like_numpy(np.outer)
def outer(a: Any, b: Any) -> Expr:
    """The matrix of products of two vectors' entries."""
    return apply(Outer(), a, b)


like_numpy(np.transpose)(lambda x: apply(Transpose(), x))
like_numpy(np.dot)(lambda a, b: apply(Dot(), a, b))
like_numpy(np.trace)(lambda x: diag(x[:, :]).sum())
