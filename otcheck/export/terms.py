"""Numbers and propositions as Coq will read them. Nothing here simplifies.

Indices are the kernel's: each is an int that also names its range.
"""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial, reduce
from itertools import product
from typing import Any, NamedTuple, TypeVar, cast

from flint import fmpq

from otcheck.errors import OTCheckError
from otcheck.kernel.proof.naming import SIGN, SORTS, sort_of
from otcheck.kernel.proof.symbols import Application, Axis, Position, Symbols, Tensor, indices
from otcheck.kernel.proof.terms import DELTA, Poly, Rational
from otcheck.kernel.proof.translator import Place


class NotCoveredError(OTCheckError):
    """The export has no counterpart of something. The message is a noun phrase that names it."""


class Kind(StrEnum):
    """A relation to 0, by the name of its constructor in Signs.v."""

    ANY = "AnySign"
    NON_NEGATIVE = "NonNegative"
    POSITIVE = "Positive"
    ZERO = "Zero"
    NON_ZERO = "NonZero"


ANY, NON_NEGATIVE, POSITIVE, ZERO, NON_ZERO = Kind
KINDS = {">=": NON_NEGATIVE, ">": POSITIVE, "==": ZERO, "!=": NON_ZERO}
"""By the kernel's names for them."""


class Term:
    """A real number."""

    poly: Poly | None = None
    """Its normal form, once it is known to be a polynomial in the symbols of a proof."""

    def __add__(self, other: Term | Rational) -> Term:
        return Operation("+", self, term(other))

    def __sub__(self, other: Term | Rational) -> Term:
        return Operation("-", self, term(other))

    def __rsub__(self, other: Rational) -> Term:
        return Operation("-", term(other), self)

    def __mul__(self, other: Term | Rational) -> Term:
        return Operation("*", self, term(other))

    def __truediv__(self, other: Term | Rational) -> Term:
        return Operation("/", self, term(other))

    def __neg__(self) -> Term:
        return Opposite(self)

    def __pow__(self, n: int) -> Term:
        return Power(self, n)


class Proposition:
    pass


@dataclass(eq=False)
class Number(Term):
    value: fmpq


@dataclass(eq=False)
class Operation(Term):
    sign: str
    left: Term
    right: Term


@dataclass(eq=False)
class Opposite(Term):
    of: Term


@dataclass(eq=False)
class Power(Term):
    of: Term
    exponent: int


@dataclass(eq=False)
class Sum(Term):
    index: int
    of: Term


@dataclass(eq=False)
class Variable(Term):
    name: str
    at: Place


@dataclass(eq=False)
class Factor(Term):
    """A symbol of the kernel, which may also be a size, a δ or a draw."""

    symbol: int
    at: tuple[int, ...] = ()
    is_inverted: bool = False


@dataclass(eq=False)
class Array:
    """A function of a place. It has a body for each position along the written-out axes."""

    axes: tuple[Axis, ...]
    entry: Callable[..., Term]
    places: list[Place]
    """They all have the same indices."""
    bodies: list[Term]
    is_joined: bool = False
    """Whether Coq has it as a function of one element, of the product of its axes."""

    @property
    def at(self) -> Place:
        return self.places[0]

    @property
    def is_written_out(self) -> bool:
        """Whether some axis is."""
        return any(isinstance(axis, int) for axis in self.axes)


class Function(NamedTuple):
    """A function of the Coq library, and the kernel's symbol for it if there is one."""

    name: str
    kind: str = ""
    data: int | str | None = None
    role: str = "value"
    before: tuple[Tensor, ...] = ()
    after: tuple[Tensor, ...] = ()
    """The kernel's further arguments, such as one that names a range. Coq has them in the name."""

    def __call__(self, *arguments: Argument, at: Place = ()) -> Call:
        return Call(self, arguments, at)

    def symbol(self, *arguments: Argument, at: Place = (), of: Application | None = None) -> Call:
        """The same call, which a proof takes as one symbol and does not simplify."""
        return Call(self, arguments, at, is_symbol=True, of=of)


@dataclass(eq=False)
class Call(Term):
    function: Function
    arguments: tuple[Argument, ...]
    at: Place = ()
    """The entry, if the result is an array."""
    is_symbol: bool = False
    of: Application | None = None
    """Which symbol it is. One value may have two, if its argument is symmetric."""
    whole: Call | None = None
    """If this is an extreme that is written out, the same as a call on one array."""


@dataclass(eq=False)
class Lookup(Term):
    """The entry of a vector at an element that a function of the library computes from indices."""

    vector: Array
    function: str
    """Empty if the first index is itself that function, as a tuple is."""
    arguments: tuple[int, ...]


@dataclass(eq=False)
class Listed(Term):
    """One of some entries, by an index whose sort has a `listed_length`."""

    index: int
    entries: list[Term]


@dataclass(eq=False)
class AtPositions(Term):
    """A term in which such indices have these values."""

    positions: dict[int, int]
    of: Term


class Special(Term, ABC):
    """A theory's own kind of term, which knows its text and its normal form."""

    @abstractmethod
    def spelled(self, printer: Any) -> tuple[str, int]: ...

    @abstractmethod
    def rewritten(self, prover: Any) -> Any: ...


class Moment(tuple[int, ...]):
    """A position in time: `offset` after its one index, or else after the horizon or after 0."""

    offset: int
    is_from_end: bool

    @classmethod
    def after(cls, start: Position, offset: int, is_from_end: bool = False) -> Moment:
        moment = cls(indices([start]))
        moment.offset, moment.is_from_end = offset, is_from_end
        if isinstance(start, Moment):
            moment.offset, moment.is_from_end = start.offset + offset, start.is_from_end
        return moment


@dataclass(eq=False)
class Notation(Term, Proposition):
    """A text of Coq with a gap for each part. A part has room for the level beside it."""

    template: str
    level: int
    parts: tuple[tuple[Argument | Position, int], ...]
    bound: tuple[int, ...] = ()
    """The indices that it binds."""


@dataclass(eq=False)
class Abbreviation(Term, Proposition):
    """A reader sees it as `shown`, which Coq can unfold to its `meaning`."""

    meaning: Term | Proposition
    shown: Callable[[], Term | Proposition]


@dataclass(eq=False)
class Named(Term, Proposition):
    """One of the author's definitions, or a parameter of one, with its arguments."""

    name: Name
    arguments: tuple[Argument, ...]
    at: Place


@dataclass(eq=False)
class Name:
    """What a user calls something. Coq may get another name, if this one is taken."""

    wish: str


@dataclass(eq=False)
class Range:
    """A finite set as the argument of a function."""

    axis: Axis


@dataclass(eq=False)
class Comparison(Proposition):
    """`large - small` has the relation `kind` to 0."""

    kind: Kind
    large: Term
    small: Term
    is_large_first: bool = False


@dataclass(eq=False)
class Connective(Proposition):
    sign: str
    """As Coq writes it."""
    left: Proposition
    right: Proposition


@dataclass(eq=False)
class Not(Proposition):
    of: Proposition


@dataclass(eq=False)
class Quantified(Proposition):
    quantifier: str
    at: Place
    of: Proposition


@dataclass(eq=False)
class Distinct(Proposition):
    left: Position
    right: Position


@dataclass(eq=False)
class Predicate(Proposition):
    """A proposition of the Coq library."""

    name: str
    arguments: tuple[Argument, ...] = ()


@dataclass(eq=False)
class Encoded(Proposition):
    """A proposition that the kernel has as the sign of a number. Only proofs look at that."""

    meaning: Proposition
    kind: Kind
    number: Term
    lemma: str
    """The equivalence of the two, as a template for the texts of the `arguments`."""
    arguments: tuple[Term | Proposition | Position, ...]


@dataclass(eq=False)
class Reduced(Proposition):
    """One that the kernel has as another. Given a prover, `to` finds that and the equivalence."""

    meaning: Proposition
    to: Callable[[Any], tuple[Proposition, str]]


Expression = TypeVar("Expression", Term, Proposition)
Argument = Term | Proposition | Array | Range
AND, OR, IMPLIES = "/\\", "\\/", "->"
FORALL, EXISTS = "forall", "exists"


MAX_LISTED = SIGN // 2


def listed_sort(length: int) -> int:
    """The last sorts of sizes stand for short lengths, at which a lemma on every size is used."""
    return SIGN - length


def listed_length(sort: int) -> int | None:
    return SIGN - sort if listed_sort(MAX_LISTED) <= sort < SIGN else None


STATE, HORIZON, MAX_EXCESS = 26, 29, 2
"""The last sorts are no finite sets. An index of the sort STATE is the state of an iteration, and
one of the sort HORIZON + k is a natural number below T + k, for the horizon T."""


def is_time(index: int) -> bool:
    """Of an index, or of a sort."""
    return sort_of(index) > STATE


def is_along_time(axis: Axis) -> bool:
    return isinstance(axis, tuple) and any(map(is_time, axis))


def listed_positions(bound: Iterable[int]) -> list[dict[int, int]]:
    """Every choice of values for those of the indices that have such a sort, row by row."""
    lengths = {i: n for i in bound if (n := listed_length(sort_of(i)))}
    return [dict(zip(lengths, x, strict=True)) for x in product(*map(range, lengths.values()))]


def bound_index(step: int, sort: int) -> int:
    """A bound variable is named as an index is: by its step, and beyond all that a proof uses."""
    return (1 << 40) + step * SORTS + sort


def term(x: Term | Rational) -> Term:
    return x if isinstance(x, Term) else Number(fmpq(x))


def add(terms: Iterable[Term]) -> Term:
    return reduce(operator.add, list(terms) or [term(0)])


def multiply(terms: Iterable[Term]) -> Term:
    return reduce(operator.mul, list(terms) or [term(1)])


def summed(over: Iterable[int], x: Term) -> Term:
    for index in reversed(list(over)):
        x = Sum(index, x)
    return x


def total(symbols: Symbols, axes: Iterable[Axis], entry: Callable[..., Term]) -> Term:
    """A sum, which is written out along the fixed axes."""
    if not (axes := tuple(axes)):
        return entry()
    parts = (
        summed(indices(at), total(symbols, axes[1:], partial(entry, *at)))
        for at in symbols.over(axes[0])
    )
    return add(parts)


def array(
    symbols: Symbols, axes: Iterable[Axis], entry: Callable[..., Term], is_joined: bool = False
) -> Array:
    places = list(symbols.over(*(axes := tuple(axes))))
    return Array(axes, entry, places, [entry(*at) for at in places], is_joined)


def card(axis: Axis) -> Term:
    return term(axis) if isinstance(axis, int) else multiply(map(Factor, axis))


def kronecker(a: Position, b: Position) -> Term:
    if isinstance(a, int):
        return term(int(a == b))
    return multiply(Factor(DELTA, pair) for pair in zip(a, b, strict=True))


def compare(left: Term | Rational, relation: str, right: Term | Rational) -> Comparison:
    """By one of Python's six relations. Coq's >= is a disjunction, so it is turned round."""
    left, right = term(left), term(right)
    if "<" in relation:
        return Comparison(KINDS[relation.replace("<", ">")], right, left)
    return Comparison(KINDS[relation], left, right, is_large_first=relation != ">=")


def connected(sign: str, parts: Iterable[Proposition]) -> Proposition:
    *others, result = parts
    for part in reversed(others):
        result = Connective(sign, part, result)
    return result


def quantified(
    symbols: Symbols, quantifier: str, axes: Iterable[Axis], entry: Callable[..., Proposition]
) -> Proposition:
    """It is written out along the fixed axes, as a conjunction or a disjunction."""
    parts = []
    for at in symbols.over(*axes):
        ranges = tuple(x for x in at if isinstance(x, tuple))
        parts.append(Quantified(quantifier, ranges, entry(*at)) if ranges else entry(*at))
    return connected(AND if quantifier == FORALL else OR, parts)


def unfolded(x: Expression) -> Expression:
    while isinstance(x, Abbreviation):
        x = cast(Expression, x.meaning)
    return x
