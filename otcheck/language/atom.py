"""The base of every operation of the claim language."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, ClassVar, Self

import numpy as np

from otcheck.errors import InputError
from otcheck.language.arrays.base import Shape
from otcheck.language.tex import Tex, call, word

Size = int | str
"""A length, or the name of the Dim that gives it."""

MAX_LENGTH = 10_000


class Kind(StrEnum):
    NUMBER = "number"
    CONDITION = "condition"
    SOLUTION = "solver result"


class InvalidWitnessError(InputError):
    """An instance lies outside its domains, or a plan stored with it is not optimal."""


class NoMeaningError(Exception):
    """An atom has no value in the arithmetic that was asked for."""


@dataclass(frozen=True)
class CrossCheck:
    """What an independent solver made of a problem inside a certified instance."""

    problem: str
    solver: str
    certified: float
    value: float | None
    agrees: bool
    failure: str | None = None


SecondOpinion = Callable[[], list[CrossCheck]]
"""Cross-checks still to be made. They can be pickled, so that one process makes them all."""

BUILT_IN: dict[str, type["Atom"]] = {}
"""The atoms that a stored statement may name. The names are part of the report format."""


@dataclass(frozen=True)
class Atom:
    """An operation with all its meanings. Its fields are parameters such as an axis.

    An atom made of primitives defines `apply` once. Others define each meaning that they have.
    """

    name: ClassVar[str]
    takes: ClassVar[tuple[Kind, ...]] = (Kind.NUMBER,)
    gives: ClassVar[Kind] = Kind.NUMBER
    sized: ClassVar[tuple[str, ...]] = ()
    """The fields that may name a Dim."""
    symbolic_size: ClassVar[bool] = False
    """Whether its symbolic meaning does without the values of those Dims."""
    entrywise: ClassVar[bool] = False
    needs: ClassVar[str] = ""
    """A sentence on where it is defined, if its name does not say."""
    additive: ClassVar[bool] = False
    """Whether its arguments are the terms of a sum."""

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls) and cls.__module__.startswith("otcheck."):
            BUILT_IN[cls.name] = cls

    def kinds(self, count: int) -> tuple[Kind, ...]:
        """The kinds of its arguments, when there are `count` of them."""
        return self.takes

    def bind(self, dims: dict[str, int]) -> Self:
        """The same atom with numbers in place of the names of Dims."""
        sizes = {field: dims.get(getattr(self, field)) for field in self.sized}
        known = {field: size for field, size in sizes.items() if size is not None}
        return replace(self, **known) if known else self

    def shape(self, *shapes: Shape) -> Shape:
        """The result's shape. Raises InputError if the arguments' shapes do not fit."""
        try:
            return np.broadcast_shapes(*shapes)
        except ValueError:
            listed = " and ".join(map(str, shapes))
            raise InputError(f"the shapes {listed} do not match.") from None

    def work(self, result: Shape, *shapes: Shape) -> int:
        """Roughly how many numbers one evaluation touches."""
        return max(map(math.prod, (result, *shapes)))

    def apply(self, *args: Any) -> Any:
        raise NoMeaningError(self.name)

    def floats(self, *args: Any) -> Any:
        return self.apply(*args)

    def rigorous(self, *args: Any) -> Any:
        return self.apply(*args)

    def symbolic(self, *args: Any) -> Any:
        return self.apply(*args)

    def latex(self, *args: Tex) -> Tex:
        return call(word(self.name), *args)

    def failures(self, result: Any) -> np.ndarray | None:
        """The cases of a float batch on which a solver gave up."""
        return None

    def choice(self, result: Any) -> Any:
        """Nested lists of Fractions that fix a rigorous result that is not unique."""
        return None

    def chosen(self, choice: Any, *args: Any) -> Any:
        """The rigorous result that `choice` fixes, after checking that it is a valid one."""
        raise InvalidWitnessError(f"{self.name} leaves nothing to choose.")

    def second_opinions(self, result: Any) -> list[SecondOpinion]:
        """Ways to solve the problem behind a rigorous result again, with other people's solvers."""
        return []


def length(size: Size) -> int:
    """A size once its Dim is bound."""
    if isinstance(size, bool) or not isinstance(size, int) or size < 0:
        raise InputError(f"{size!r} is not a size or the name of a Dim.")
    if size > MAX_LENGTH:
        raise InputError(f"a size of {size:,} exceeds the limit of {MAX_LENGTH:,}.")
    return size
