"""The symbols of a proof: variables, and names for what is not a polynomial in them.

Every symbol is a real number, for all sizes and all values of the variables and of its indices.
Where its definition does not apply, as for log 0 or 1 / 0, it is 0, or 1 if it is marked positive.
A statement is only translated under conditions that exclude those places.
This module keeps the table of symbols. What each kind of symbol means is in `theories`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import permutations, product
from typing import Any, NamedTuple

from flint import fmpq

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.proof.naming import (
    FIRST_FRESH,
    SIGN,
    SORTS,
    numbered,
    sort_of,
)
from otcheck.kernel.proof.terms import DELTA, PERMUTATION, ROW, Poly, Relation, Term
from otcheck.kernel.proof.work import spend

Axis = int | tuple[int, ...]
"""A fixed length, whose entries are written out, or the product of some sorts."""
Position = Any
"""Along an axis: a number, or an index for each of its sorts."""

MAX_ENTRIES = 4096
MAX_PERMUTED = 4
"""A definition with more parameters keeps their order. Otherwise the least order is chosen."""


class Sign(IntEnum):
    """What is known of a number. Each says more than the one before."""

    ANY = 0
    NON_NEGATIVE = 1
    POSITIVE = 2


ANY, NON_NEGATIVE, POSITIVE = Sign.ANY, Sign.NON_NEGATIVE, Sign.POSITIVE


class Role(NamedTuple):
    """One of the arrays that a definition names, such as the plan of a transport problem."""

    axes: tuple[Axis, ...]
    sign: Sign
    """The sign that every entry has by definition. The normal form uses it, so it never changes."""
    is_determined: bool = False
    """Whether it is one number, and a function of the values of the definition's arguments."""
    one_hot: int = 0
    """Along how many of its last axes, each one range, it has a single 1 and is 0 elsewhere."""


Roles = Mapping[str, Role]


class Meaning(NamedTuple):
    """What a symbol stands for."""

    definition: int
    role: str
    fixed: tuple[int, ...]
    """Its position along those axes of the role that are written out."""


def indices(positions: Iterable[Position]) -> tuple[int, ...]:
    return tuple([i for position in positions if isinstance(position, tuple) for i in position])


def fixed_part(positions: Iterable[Position]) -> tuple[int, ...]:
    return tuple([position for position in positions if isinstance(position, int)])


def size(axis: Axis) -> Poly:
    return Poly.of(axis if isinstance(axis, int) else math.prod(map(Poly.factor, axis)))


def delta(a: Position, b: Position) -> Poly:
    if isinstance(a, int):
        return Poly.of(int(a == b))
    return Poly.of(math.prod(Poly.factor(DELTA, pair) for pair in zip(a, b, strict=True)))


@dataclass(frozen=True)
class Tensor:
    """An array: a polynomial in the `own` indices for each position along the fixed axes."""

    axes: tuple[Axis, ...]
    own: tuple[int, ...]
    entries: tuple[Poly, ...]

    def __call__(self, *at: Position) -> Poly:
        return self.entry(at, {}) if at or self.axes else self.entries[0]

    def entry(self, at: Sequence[Position], others: dict[int, int]) -> Poly:
        """At a position, and with new names for some of its free indices."""
        number = 0
        for axis, position in zip(self.axes, at, strict=True):
            number = number * axis + position if isinstance(axis, int) else number
        return self.entries[number].rename(others | dict(zip(self.own, indices(at), strict=True)))

    @property
    def free(self) -> set[int]:
        return set().union(*[entry.free for entry in self.entries]).difference(self.own)


@dataclass(frozen=True)
class Definition:
    """A function, such as a maximum or a transport problem, applied to some arguments."""

    kind: str
    data: Any
    """None, or a number or a string that the kind explains, such as the degree of a root."""
    arguments: tuple[Tensor, ...]
    parameters: tuple[int, ...]
    """The indices on which it depends."""


def _sorted_entries(definition: Definition) -> list[list[tuple[Term, fmpq]]]:
    return [sorted(entry.terms.items()) for x in definition.arguments for entry in x.entries]


@dataclass(frozen=True)
class Application:
    """A definition at some values of its parameters. Its *roles* are the arrays that it names."""

    symbols: Symbols
    number: int
    at: tuple[int, ...]

    @property
    def definition(self) -> Definition:
        return self.symbols.definitions[self.number]

    def argument(self, k: int = 0, *at: Position) -> Poly:
        definition = self.definition
        names = dict(zip(definition.parameters, self.at, strict=True))
        return definition.arguments[k].entry(at, names)

    @property
    def arguments(self) -> list[Tensor]:
        tensors = enumerate(self.definition.arguments)
        return [self.symbols.tensor(x.axes, partial(self.argument, k)) for k, x in tensors]

    def roles(self) -> Roles:
        return self.symbols.roles_of(self)

    def __call__(self, role: str = "value", *at: Position) -> Poly:
        meaning, symbols = Meaning(self.number, role, fixed_part(at)), self.symbols
        if meaning not in symbols.numbers:
            array = self.roles()[role]
            symbol = len(symbols.signs) + (0, ROW, PERMUTATION)[array.one_hot]
            symbols.numbers[meaning] = symbol
            symbols.signs[symbol], symbols.meanings[symbol] = array.sign, meaning
            symbols.has_choices |= symbol >= ROW
        return Poly.factor(symbols.numbers[meaning], self.at + indices(at))


class Symbols:
    """The table of symbols. Equal definitions share theirs, which is all of congruence here."""

    def __init__(self, roles_of: Callable[[Application], Roles]) -> None:
        self.roles_of = roles_of
        self.variables: dict[str, Role] = {}
        self.ranges: list[tuple[Position, Position]] = []
        """For each sort of tuples, the axis of its draws and that of its points."""
        self.definitions: list[Definition] = []
        self.signs = dict(enumerate([POSITIVE] * SORTS + [NON_NEGATIVE, NON_NEGATIVE]))
        """By symbol. The sizes come first, and then DELTA and DRAW."""
        self.meanings: dict[int, Meaning | None] = dict.fromkeys(self.signs)
        self.has_choices = False
        """Whether a symbol stands for a computed position."""
        self.maps: set[int] = set()
        """The indices of tuples that stand for the variable of a minimum over maps."""
        self.numbers: dict[Definition | Meaning, int] = {}
        self.next_fresh = FIRST_FRESH
        self._orders: dict[Definition, tuple[int, list[int]]] = {}
        """For a definition as it was given: its number, and the order of its parameters there."""
        self._applications: dict[tuple[int, tuple[int, ...]], tuple[Application, str]] = {}

    def tuples(self, draws: Axis, points: Axis) -> tuple[int]:
        """The axis of all the ways to give each draw a point."""
        if not all(isinstance(axis, tuple) and len(axis) == 1 for axis in (draws, points)):
            raise NoMeaningError("samples whose draws or points are not counted by one size each")
        if (draws, points) not in self.ranges:
            require(SIGN + len(self.ranges) + 1 < SORTS, "there are too many ranges of tuples.")
            self.ranges.append((draws, points))
        return (SIGN + 1 + self.ranges.index((draws, points)),)

    def parts(self, s: Position) -> tuple[Position, Position]:
        """The axes of the draws and of the points, for a tuple or for an axis of tuples."""
        number = sort_of(s[0]) - SIGN - 1
        require(0 <= number < len(self.ranges), "an index does not range over tuples.")
        return self.ranges[number]

    def fresh_like(self, others: Iterable[int]) -> tuple[int, ...]:
        """Indices of the same sorts, which nothing has mentioned yet."""
        fresh = []
        for i in others:
            fresh.append(self.next_fresh + sort_of(i))
            self.next_fresh += SORTS
        return tuple(fresh)

    @staticmethod
    def with_indices(like: Iterable[Position], names: Iterable[int]) -> tuple[Position, ...]:
        supply = iter(names)
        return tuple([x if isinstance(x, int) else tuple(next(supply) for _ in x) for x in like])

    def over(self, *axes: Axis) -> Iterator[tuple[Position, ...]]:
        """Every position along the fixed axes, with fresh indices along the others."""
        ranges = [range(x) if isinstance(x, int) else [self.fresh_like(x)] for x in axes]
        count = math.prod(map(len, ranges))
        require(count <= MAX_ENTRIES, "an array has too many entries.")
        spend(count)
        return product(*ranges)

    def total(self, axes: Iterable[Axis], term: Callable[..., Poly]) -> Poly:
        parts = [term(*at).total(indices(at)) for at in self.over(*axes)]
        return parts[0] if len(parts) == 1 else Poly(x for y in parts for x in y.terms.items())

    def tensor(self, axes: Iterable[Axis], entry: Callable[..., Poly]) -> Tensor:
        positions = list(self.over(*(axes := tuple(axes))))
        return Tensor(axes, indices(positions[0]), tuple([entry(*at) for at in positions]))

    def term_sign(self, term: Term) -> Sign:
        """Ranges are not empty, so a sum of positive numbers is positive."""
        least = POSITIVE
        for symbol, _, power in term:
            sign = self.signs[symbol]
            if sign == ANY and power % 2 == 1:
                return ANY
            if sign != POSITIVE:
                least = NON_NEGATIVE
        return least

    def sign(self, x: Poly) -> Sign:
        """What the signs of the terms show. The normal form uses this, so it never changes."""
        greatest = NON_NEGATIVE
        for term, c in x.terms.items():
            sign = self.term_sign(term) if c.p > 0 else ANY
            if sign == ANY:
                return ANY
            if sign == POSITIVE:
                greatest = POSITIVE
        return greatest

    def is_non_negative(self, x: Poly) -> bool:
        return self.sign(x) >= NON_NEGATIVE

    def holds_by_signs(self, claim: Relation) -> bool:
        """Whether `sign` shows the claim. Which obligations there are depends on this alone."""
        x, kind = claim
        if kind == "==":
            return x == 0
        if kind == ">=":
            return self.is_non_negative(x)
        if kind == ">":
            return self.sign(x) == POSITIVE
        return self.sign(x) == POSITIVE or self.sign(-x) == POSITIVE

    def is_evident(self, claim: Relation) -> bool:
        """Whether the claim needs no proof. This is the one test that may learn more.

        The kernel asks it only where it would otherwise reject, so no stored proof can notice.
        """
        return self.holds_by_signs(claim)

    def define(
        self, kind: str, data: int | str | None, *arguments: Poly | Tensor, also: Iterable[int] = ()
    ) -> Application:
        """The definition of this kind on these arguments, whose free indices are its parameters.

        `also` are further parameters: each of their values may make another choice.
        """
        tensors = [x if isinstance(x, Tensor) else Tensor((), (), (x,)) for x in arguments]
        free = sorted(set(also).union(*[x.free for x in tensors]))

        def written(order: Sequence[int]) -> Definition:
            names = numbered(order)
            parts = []
            for x in tensors:
                own = numbered(x.own, len(order))
                entries = tuple([entry.rename(names | own) for entry in x.entries])
                parts.append(Tensor(x.axes, tuple(own.values()), entries))
            return Definition(kind, data, tuple(parts), tuple(names.values()))

        if (known := self._orders.get(given := written(free))) is None:
            least, order = given, tuple(free)
            if 2 <= len(free) <= MAX_PERMUTED:
                ways = ((written(order), order) for order in permutations(free))
                least, order = min(ways, key=lambda way: _sorted_entries(way[0]))
            if self.numbers.setdefault(least, len(self.definitions)) == len(self.definitions):
                self.definitions.append(least)
            known = self._orders[given] = self.numbers[least], [free.index(i) for i in order]
        return Application(self, known[0], tuple([free[k] for k in known[1]]))

    def application(self, symbol: int, at: tuple[int, ...]) -> tuple[Application, str] | None:
        """The definition behind a factor, and the factor's role in it."""
        if (meaning := self.meanings[symbol]) is None:
            return None
        if (found := self._applications.get((symbol, at))) is None:
            count = len(self.definitions[meaning.definition].parameters)
            found = Application(self, meaning.definition, at[:count]), meaning.role
            self._applications[symbol, at] = found
        return found

    def meaning(self, symbol: int) -> Meaning:
        """What a symbol that has a definition stands for."""
        if (meaning := self.meanings[symbol]) is None:
            raise LookupError(f"the symbol {symbol} has no definition")
        return meaning

    def position(self, symbol: int, at: tuple[int, ...]) -> tuple[Position, ...]:
        """Where a factor lies along the axes of its role."""
        number, role, fixed = self.meaning(symbol)
        count, numbers = len(self.definitions[number].parameters), iter(fixed)
        axes = Application(self, number, at[:count]).roles()[role].axes
        return self.with_indices([next(numbers) if type(x) is int else x for x in axes], at[count:])

    def map(self, function: Callable[..., Poly], *xs: Tensor) -> Tensor:
        """The function of the entries of arrays that have the same axes."""
        return self.tensor(xs[0].axes, lambda *at: function(*(x(*at) for x in xs)))

    def sum(self, x: Tensor) -> Poly:
        return self.total(x.axes, x)
