"""Where values come from: variables, constants, and names given to parts of a formula."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.language import literals, tex
from otcheck.language.arrays.base import Shape
from otcheck.language.arrays.floats import Floats
from otcheck.language.arrays.rigorous import Rigorous
from otcheck.language.atom import Atom, Size, length
from otcheck.language.expression import Expr, apply
from otcheck.language.tex import Tex


@dataclass(frozen=True)
class Labelled(Atom):
    label: str

    def __post_init__(self) -> None:
        if not isinstance(self.label, str) or not self.label.isidentifier():
            raise InputError(f"{self.label!r} is not a name such as 'B', 'Phi' or 'R_m'.")

    def latex(self, *args: Tex) -> Tex:
        return Tex(tex.symbol(self.label))


class Variable(Labelled):
    name = "variable"
    takes = ()


class Let(Labelled):
    name = "let"
    entrywise = additive = True

    def apply(self, *args: Any) -> Any:
        return args[0]


class Marked(Let):
    name = "marked"


class Source(Atom):
    """An array of exact numbers."""

    takes = ()

    def values(self) -> np.ndarray:
        raise NotImplementedError

    def floats(self, *args: Any) -> Any:
        return Floats.constant(self.values())

    def rigorous(self, *args: Any) -> Any:
        return Rigorous.constant(self.values())

    def symbolic(self, *args: Any) -> Any:
        from otcheck.language.arrays.symbols import Symbols

        return Symbols.constant(self.values())


@dataclass(frozen=True)
class Constant(Source):
    name = "constant"
    entries: tuple[str, ...]
    lengths: Shape

    def shape(self, *shapes: Shape) -> Shape:
        if math.prod(map(length, self.lengths)) != len(self.entries):
            raise InputError("a constant's entries do not fill its shape.")
        if any(math.inf > abs(x) > 10**300 for x in self.values().flat):
            raise InputError("a constant exceeds 1e300, beyond which floats cannot search.")
        return self.lengths

    def values(self) -> np.ndarray:
        return literals.each(literals.parse, self.entries).reshape(self.lengths)

    def latex(self, *args: Tex) -> Tex:
        def nested(value: Any) -> Tex:
            if isinstance(value, list):
                return tex.call("", *map(nested, value))
            return tex.number(value)

        return nested(self.values().tolist())


@dataclass(frozen=True)
class Sized(Source):
    sized = ("size",)
    size: Size

    def shape(self, *shapes: Shape) -> Shape:
        return (length(self.size),)


class Ones(Sized):
    name = "ones"

    def values(self) -> np.ndarray:
        return np.ones(length(self.size), dtype=int)

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\mathbf{{1}}_{{{tex.symbol(self.size)}}}")


class Zeros(Sized):
    name = "zeros"

    def values(self) -> np.ndarray:
        return np.zeros(length(self.size), dtype=int)

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\mathbf{{0}}_{{{tex.symbol(self.size)}}}")


class Eye(Sized):
    name = "eye"

    def shape(self, *shapes: Shape) -> Shape:
        return (length(self.size),) * 2

    def values(self) -> np.ndarray:
        return np.eye(length(self.size), dtype=int)

    def latex(self, *args: Tex) -> Tex:
        return Tex(f"I_{{{tex.symbol(self.size)}}}")


class Arange(Sized):
    name = "arange"

    def values(self) -> np.ndarray:
        return np.arange(length(self.size))

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"(0, \ldots, {tex.symbol(self.size)} - 1)")


def size_of(value: Any) -> Size:
    """A Dim's name, or a whole number."""
    if isinstance(value, Expr) and isinstance(value.atom, Variable):
        return value.atom.label
    if isinstance(value, Expr):
        raise InputError("a size must be a whole number or a Dim itself, not a formula.")
    return length(int(value) if isinstance(value, np.integer) else value)


def ones(d: Any) -> Expr:
    """The vector of `d` ones."""
    return apply(Ones(size_of(d)))


def zeros(d: Any) -> Expr:
    """The vector of `d` zeros."""
    return apply(Zeros(size_of(d)))


def eye(d: Any) -> Expr:
    """The identity matrix of size `d`."""
    return apply(Eye(size_of(d)))


def arange(d: Any) -> Expr:
    """The vector (0, ..., d - 1)."""
    return apply(Arange(size_of(d)))


def let(name: str, value: Any) -> Expr:
    """`value`, which the typeset statement shows as `name` and defines underneath."""
    return apply(Let(name), value)


def constant(name: str, value: Any) -> Expr:
    """Like `let`, and marks a constant whose best value `Claim.best_constant` looks for."""
    return apply(Marked(name), value)
