"""Sums, extremes, norms and quantifiers over the axes of an array."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from otcheck.errors import InputError
from otcheck.language.arrays.base import Axes, Shape, axes_of
from otcheck.language.atom import Atom, Kind
from otcheck.language.expression import Expr, apply, like_numpy
from otcheck.language.tex import Binding, Tex, call

_TWO_VALUES = "For the larger or smaller of two values write fn.maximum(a, b) or fn.minimum(a, b)."


@dataclass(frozen=True)
class Reduction(Atom):
    """Removes `axis`, or every axis."""

    axis: Axes = None
    keepdims: bool = False
    head: ClassVar[str]

    def shape(self, *shapes: Shape) -> Shape:
        shape = super().shape(*shapes)
        try:
            axes = axes_of(self.axis, len(shape))
        except (ValueError, TypeError):
            raise InputError(f"axis={self.axis!r} does not fit the shape {shape}.") from None
        if self.keepdims:
            return tuple(1 if i in axes else n for i, n in enumerate(shape))
        return tuple(n for i, n in enumerate(shape) if i not in axes)

    def work(self, result: Shape, *shapes: Shape) -> int:
        return math.prod(np.broadcast_shapes(*shapes))

    def total(self, x: Any) -> Any:
        return x.sum(self.axis, self.keepdims)

    @property
    def subscript(self) -> str:
        kept = r",\,\mathrm{keepdims}" if self.keepdims else ""
        if self.axis is None:
            return kept.removeprefix(r",\,")
        axes = self.axis if isinstance(self.axis, tuple) else (self.axis,)
        listed = ",".join(str(int(axis)) for axis in axes) or r"\emptyset"
        return rf"\mathrm{{axis}}\,{listed}{kept}"

    def latex(self, *args: Tex) -> Tex:
        return call(f"{{{self.head}}}_{{{self.subscript}}}" if self.subscript else self.head, *args)


class Fold(Reduction):
    operation: ClassVar[str]

    def apply(self, *args: Any) -> Any:
        return args[0].reduce(self.operation, self.axis, self.keepdims)


class Sum(Fold):
    name, operation, head = "sum", "add", r"\mathrm{sum}"


class Max(Fold):
    name, operation, head = "max", "maximum", r"\max"


class Min(Fold):
    name, operation, head = "min", "minimum", r"\min"


class All(Fold):
    name, operation, head = "all", "both", r"\mathrm{all}"
    takes, gives = (Kind.CONDITION,), Kind.CONDITION


class Some(Fold):
    name, operation, head = "any", "either", r"\mathrm{any}"
    takes, gives = (Kind.CONDITION,), Kind.CONDITION


class Mean(Reduction):
    name, head = "mean", r"\mathrm{mean}"

    def apply(self, *args: Any) -> Any:
        (x,) = args
        return self.total(x) / x.constant(math.prod(x.shape[i] for i in axes_of(self.axis, x.ndim)))


class Norm(Reduction):
    def latex(self, *args: Tex) -> Tex:
        order = rf"{self.head},\,{self.subscript}" if self.subscript else self.head
        # On a matrix, a bare norm would read as an operator's.
        entries = (
            call(r"\mathrm{vec}", *args) if args[0].ndim > 1 and self.axis is None else args[0]
        )
        return Tex(rf"\left\|{entries.at(Binding.SUM)}\right\|_{{{order}}}")


class L1(Norm):
    name, head = "l1", "1"

    def apply(self, *args: Any) -> Any:
        return self.total(args[0].map("abs"))


class L2(Norm):
    name, head = "l2", "2"

    def apply(self, *args: Any) -> Any:
        return self.total(args[0] * args[0]).map("sqrt")


class LInf(Norm):
    name, head = "linf", r"\infty"

    def apply(self, *args: Any) -> Any:
        return args[0].map("abs").max(self.axis, self.keepdims)


def reduced(atom: type[Reduction], x: Any, axis: Any = None, keepdims: bool = False) -> Expr:
    if isinstance(axis, Expr):
        raise InputError(f"the second argument of {atom.name} is an axis. {_TWO_VALUES}")
    axes = np.asarray(axis).tolist()
    return apply(atom(tuple(axes) if isinstance(axes, list) else axes, bool(keepdims)), x)


@like_numpy(np.sum)
def sum(x: Any, axis: Axes = None, *, keepdims: bool = False) -> Expr:
    """The sum of the entries."""
    return reduced(Sum, x, axis, keepdims)


@like_numpy(np.mean)
def mean(x: Any, axis: Axes = None, *, keepdims: bool = False) -> Expr:
    """The mean of the entries."""
    return reduced(Mean, x, axis, keepdims)


def max(x: Any, *ambiguous: Any, axis: Axes = None, keepdims: bool = False) -> Expr:
    """The largest entry. The axis needs its keyword, since max(x, 0) reads as a positive part."""
    return _extreme(Max, x, ambiguous, axis, keepdims)


def min(x: Any, *ambiguous: Any, axis: Axes = None, keepdims: bool = False) -> Expr:
    """The smallest entry. The axis needs its keyword."""
    return _extreme(Min, x, ambiguous, axis, keepdims)


def _extreme(atom: type[Fold], x: Any, ambiguous: Any, axis: Axes, keepdims: bool) -> Expr:
    if ambiguous:
        raise InputError(f"fn.{atom.name} takes one array, and axis= by keyword. {_TWO_VALUES}")
    return reduced(atom, x, axis, keepdims)


like_numpy(np.max, np.amax)(partial(reduced, Max))
like_numpy(np.min, np.amin)(partial(reduced, Min))


@like_numpy(np.all)
def all(condition: Any, axis: Axes = None) -> Expr:
    """Whether every entry holds."""
    return reduced(All, condition, axis)


@like_numpy(np.any)
def any(condition: Any, axis: Axes = None) -> Expr:
    """Whether some entry holds."""
    return reduced(Some, condition, axis)


def l1(x: Any, axis: Axes = None) -> Expr:
    """The sum of the absolute entries."""
    return reduced(L1, x, axis)


def l2(x: Any, axis: Axes = None) -> Expr:
    """The Euclidean norm of the entries: for a matrix, the Frobenius norm."""
    return reduced(L2, x, axis)


def linf(x: Any, axis: Axes = None) -> Expr:
    """The largest absolute entry."""
    return reduced(LInf, x, axis)


@like_numpy(np.linalg.norm)
def _norm(x: Any, ord: Any = None, axis: Axes = None) -> Expr:
    # On a matrix, NumPy's other orders are operator norms.
    if ord is not None:
        raise InputError("write fn.l1, fn.l2 or fn.linf, which act on the entries.")
    return l2(x, axis)
