"""What the steps of a statement say, as Coq's terms. Each theory prints its own atoms.

This never simplifies, and never sees a proof. Of the kernel it uses only the shapes, so Coq checks
the kernel's translation too. Printing an entry leaves *obligations*, under which it is defined.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, cast

from otcheck.export import terms
from otcheck.export.terms import Array, NotCoveredError, Proposition, Term
from otcheck.kernel.meaning.arrays import axes_of
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.shapes import Shapes
from otcheck.kernel.proof.symbols import Axis, Position, Symbols
from otcheck.kernel.proof.translator import Place

MAX_ENTRIES = 200_000
"""Steps that are shared are printed each time, so a short statement can have a vast text."""

Value = Term | Proposition | float
"""A float is an infinity."""
Entry = Callable[["Meaning", int, Place], Value]
"""The meaning of an atom: it gives the entry of a step at a place."""


class Obligation(NamedTuple):
    guards: tuple[Proposition, ...]
    """The conditions of the branches in which it arises."""
    condition: Proposition


@dataclass(frozen=True)
class Reading:
    """A statement, and what its sizes, its variables and its solvers stand for."""

    statement: Statement
    symbols: Symbols
    sizes: Mapping[Size, Axis]
    atoms: Mapping[str, Entry]
    value: Callable[[str, Place], Term] = terms.Variable
    """The entries of a variable's parameters."""
    label: Callable[[int], int | None] = lambda step: step
    """For a step that solves a problem, a number for its choice among the optima. None is ours."""


class Meaning:
    def __init__(self, reading: Reading, infinite: Collection[int] = ()) -> None:
        """`infinite` are the steps kl that are taken to be infinite."""
        self.reading, self.infinite = reading, infinite
        self.symbols, self.steps = reading.symbols, reading.statement.steps
        for step in self.steps:
            if step.atom.name not in reading.atoms:
                raise NotCoveredError(f"the operation {step.atom.name}")
        self.axes = Shapes(self.symbols, reading.statement, reading.sizes).axes
        self.obligations: list[Obligation] = []
        self.choices: dict[str, None] = {}
        """The solvers that the entries so far have read, in order."""
        self._guards: tuple[Proposition, ...] = ()
        self._entries = 0

    def value(self, step: int, at: Place) -> Value:
        """The entry at a position of an array to which the step's broadcasts."""
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise NotCoveredError("a statement that is too large to write out")
        axes = self.axes(step)
        at = tuple(0 if x == 1 else i for x, i in zip(axes, at[len(at) - len(axes) :], strict=True))
        return self.compute(step, at)

    def compute(self, step: int, at: Place) -> Value:
        return self.reading.atoms[self.steps[step].atom.name](self, step, at)

    def number(self, step: int, *at: Position) -> Term:
        if isinstance(entry := self.value(step, at), float):
            raise NotCoveredError("an operation on an infinite value")
        return cast(Term, entry)

    def condition(self, step: int, *at: Position) -> Proposition:
        return cast(Proposition, self.value(step, at))

    def atom(self, step: int) -> Any:
        return self.steps[step].atom

    def arguments(self, step: int) -> list[Callable[..., Term]]:
        """The entries of each argument of a step."""
        return [partial(self.number, arg) for arg in self.steps[step].args]

    def operands(self, step: int, at: Place) -> list[Any]:
        """The entry of each argument of a step that acts entry by entry."""
        return [self.value(arg, at) for arg in self.steps[step].args]

    def total(self, axes: Iterable[Axis], entry: Callable[..., Term]) -> Term:
        return terms.total(self.symbols, axes, entry)

    def array(
        self, axes: Iterable[Axis], entry: Callable[..., Term], is_joined: bool = False
    ) -> Array:
        return terms.array(self.symbols, axes, entry, is_joined)

    def every(self, axes: Iterable[Axis], entry: Callable[..., Proposition]) -> Proposition:
        return terms.quantified(self.symbols, terms.FORALL, axes, entry)

    def oblige(self, *conditions: Proposition) -> None:
        """Each must hold for all values of its indices."""
        self.obligations += [Obligation(self._guards, x) for x in conditions]

    @contextmanager
    def guarded(self, condition: Proposition) -> Iterator[None]:
        outer, self._guards = self._guards, (*self._guards, condition)
        yield
        self._guards = outer

    def reduced_axes(self, step: int) -> list[int]:
        return sorted(axes_of(self.atom(step).axis, len(self.axes(*self.steps[step].args))))

    def slices(self, step: int, at: Place) -> tuple[list[Axis], list[Callable[..., Any]]]:
        """The axes along which a reduction runs, and the entries along them of each argument."""
        args = self.steps[step].args
        axes, reduced = self.axes(*args), self.reduced_axes(step)
        others = [k for k in range(len(axes)) if k not in reduced]
        if len(at) == len(axes):
            at = tuple(at[k] for k in others)

        def entry(arg: int, *inner: Position) -> Term:
            places = dict(zip(others + reduced, at + inner, strict=True))
            return self.number(arg, *(places[k] for k in range(len(axes))))

        return [axes[k] for k in reduced], [partial(entry, arg) for arg in args]

    def abbreviated(self, x: Any, name: str, axes: list[Axis], *entries: Callable) -> Any:
        """A function of vectors is shown by its name in the library."""
        if len(axes) != 1 or isinstance(axes[0], int):
            return x
        function = terms.Function(name)
        return terms.Abbreviation(x, lambda: function(*(self.array(axes, f) for f in entries)))

    def with_infinity(self, name: str, x: Term | float, y: Term | float = 0.0) -> Value:
        """An operation in the extended reals, of which an operand is infinite."""
        first, second = (v if isinstance(v, float) else 0.0 for v in (x, y))
        if name in ("add", "subtract"):
            total = first + second if name == "add" else first - second
            if not math.isnan(total):
                return total
        if name == "negative":
            return -first
        if name in ("exp", "sqrt") and first > 0:
            return math.inf
        if name == "exp":
            return terms.term(0)
        if name == "multiply" and isinstance(x, Term):
            x, y = y, x
        if name in ("multiply", "divide") and isinstance(x, float) and isinstance(y, Term):
            z = terms.unfolded(y)
            if isinstance(z, terms.Opposite) or (isinstance(z, terms.Number) and z.value < 0):
                self.oblige(terms.compare(y, "<", 0))
                return -x
            self.oblige(terms.compare(0, "<", y))
            return x
        raise NotCoveredError(f"{name} of an infinite value")


def entrywise(function: Callable[..., Value]) -> Entry:
    """The meaning of an atom, by a function of the `Meaning` and of finite operands."""

    def entry(meaning: Meaning, step: int, at: Place) -> Value:
        operands = meaning.operands(step, at)
        if any(isinstance(x, float) for x in operands):
            return meaning.with_infinity(meaning.atom(step).name, *operands)
        return function(meaning, *operands)

    return entry


def reduction(function: Callable[..., Value]) -> Entry:
    """The meaning of a reduction, by a function of the `Meaning` and of its `slices`."""

    def entry(meaning: Meaning, step: int, at: Place) -> Value:
        axes, entries = meaning.slices(step, at)
        return function(meaning, axes, *entries)

    return entry
