"""What a theory may use to translate an atom: the entries of its arguments, and obligations.

Translating an entry gives a polynomial and leaves *obligations*: if they all hold, and the
arguments are defined, then so is the entry, and it has that value. A fresh index in an obligation
stands for all of its values. A condition is its indicator, which is 0 or 1.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import Self, cast

from otcheck.kernel.meaning.arrays import axes_of
from otcheck.kernel.meaning.atom import NoMeaningError, Size
from otcheck.kernel.meaning.atoms.reductions import Reduction
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.shapes import Shapes, axis_of
from otcheck.kernel.proof.symbols import Axis, Position, Symbols, Tensor, indices, size
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.work import spend

Value = Poly | float
"""A float is an infinity."""
Place = tuple[Position, ...]
"""A position along each axis of an array."""


def comparison(relation: str, x: Value, y: Value) -> Relation:
    """x against y, as a relation to 0. An infinity equals itself, and otherwise decides."""
    if "<" in relation:
        x, y, relation = y, x, relation.replace("<", ">")
    if isinstance(x, float) or isinstance(y, float):
        left, right = (v if isinstance(v, float) else 0 for v in (x, y))
        if left == right:
            return Relation(Poly(), relation)
        return Relation(Poly.of(1 if left > right else -1), relation)
    return Relation(x - y, relation)


def blank(symbols: Symbols, axes: Iterable[Axis]) -> Tensor:
    """An array of zeros, for an argument of which only the axes count."""
    return symbols.tensor(axes, lambda *_: Poly())


class Translator(ABC):
    """Keeps each entry of each step, with its obligations. `Translation` computes them."""

    def __init__(
        self,
        symbols: Symbols,
        statement: Statement,
        sizes: Mapping[Size, Axis],
        shapes: Shapes,
        parameters: Mapping[str, Tensor],
        infinite: Mapping[int, bool],
        arbitrary: int,
    ) -> None:
        """`infinite` says of some steps kl whether they are infinite or taken to be finite.

        An exact plan or potential read before the step `arbitrary` is any optimal one. Later ones,
        and so all those of a lemma, are ours to choose.
        """
        self.symbols, self.sizes, self.axes = symbols, sizes, shapes.axes
        self.statement, self.steps, self.domains = statement, statement.steps, statement.domains
        self.parameters, self.infinite, self.arbitrary = parameters, infinite, arbitrary
        self.long_enough = shapes.long_enough
        """What the sizes must satisfy for every step to have a shape, even one that is not read."""
        self.bound: Mapping[int, Tensor] = {}
        """The values of the bound variables, by their steps."""
        self.differentiated: tuple[int, ...] = ()
        """The steps of the bound variables that are the variables of gradients."""
        self.obligations: list[Relation] = []
        self._entries: dict[tuple[int, Place], tuple[tuple[int, ...], Value, list[Relation]]] = {}

    @abstractmethod
    def compute(self, step: int, at: Place) -> Value:
        """The entry of a step at a place whose indices are fresh."""

    def binding(self, values: Mapping[int, Tensor]) -> Self:
        """A translator for a body whose variables have these values, with its own obligations."""
        inside = copy(self)
        inside.bound, inside.obligations, inside._entries = {**self.bound, **values}, [], {}
        return inside

    def varies(self, step: int) -> bool:
        """Whether the step depends on the variable of a gradient that is being translated."""
        return not self.statement.scoped.get(step, frozenset()).isdisjoint(self.differentiated)

    def count(self, length: Size) -> Poly:
        """A size that an atom names, as a number."""
        return size(length if isinstance(length, int) else axis_of(length, self.sizes))

    @contextmanager
    def collecting(self) -> Iterator[list[Relation]]:
        """Gives a list, which takes the obligations that arise meanwhile."""
        outer, self.obligations = self.obligations, []
        try:
            yield self.obligations
        finally:
            self.obligations = outer

    def oblige(self, *claims: Relation) -> None:
        spend(len(claims) * len(self.obligations) // 4)
        for claim in claims:
            if not self.symbols.holds_by_signs(claim) and claim not in self.obligations:
                self.obligations.append(claim)

    def value(self, step: int, at: Place) -> Value:
        """The entry at a position of an array to which the step's broadcasts."""
        axes = self.axes(step)
        at = tuple(0 if x == 1 else i for x, i in zip(axes, at[len(at) - len(axes) :], strict=True))
        key = step, tuple(i if isinstance(i, int) else None for i in at)
        if key not in self._entries:
            own = self.symbols.fresh_like(indices(at))
            try:
                with self.collecting() as obligations:
                    entry = self.compute(step, self.symbols.with_indices(at, own))
            except NoMeaningError as error:
                error.locate(self.statement, step)
                raise
            self._entries[key] = own, entry, obligations
        own, entry, obligations = self._entries[key]
        names = dict(zip(own, indices(at), strict=True))
        self.oblige(*(x.rename(names) for x in obligations))
        return entry if isinstance(entry, float) else entry.rename(names)

    def finite(self, step: int, *at: Position) -> Poly:
        if isinstance(entry := self.value(step, at), float):
            raise NoMeaningError("an infinite value")
        return entry

    def whole(self, step: int) -> Tensor:
        return self.symbols.tensor(self.axes(step), lambda *at: self.finite(step, *at))

    def operands(self, step: int, at: Place) -> list[Value]:
        """The entry of each argument of a step that acts entry by entry."""
        return [self.value(arg, at) for arg in self.steps[step].args]

    def reduced_axes(self, step: int) -> list[int]:
        """Which of its arguments' axes a reduction runs along."""
        atom = cast(Reduction, self.steps[step].atom)
        return sorted(axes_of(atom.axis, len(self.axes(*self.steps[step].args))))

    def slices(self, step: int, at: Place) -> list[Tensor]:
        """The entries of each argument that a reduction combines into its entry at this place."""
        args = self.steps[step].args
        axes, reduced = self.axes(*args), self.reduced_axes(step)
        others = [k for k in range(len(axes)) if k not in reduced]
        if len(at) == len(axes):
            # The result keeps the reduced axes, as a softmax does.
            at = tuple(at[k] for k in others)
        kept = dict(zip(others, at, strict=True))

        def entries(arg: int) -> Tensor:
            def entry(*inner: Position) -> Poly:
                places = kept | dict(zip(reduced, inner, strict=True))
                return self.finite(arg, *(places[k] for k in range(len(axes))))

            return self.symbols.tensor([axes[k] for k in reduced], entry)

        return [entries(arg) for arg in args]

    def with_infinity(self, name: str, x: Value, y: Value = 0.0) -> Value:
        """An atom of which an operand is infinite, where the result follows from signs alone."""
        if name == "subtract":
            total = _infinite_part(x) - _infinite_part(y)
        else:
            total = _infinite_part(x) + _infinite_part(y)
        if name in ("add", "subtract") and not math.isnan(total):
            return total
        if name == "negative":
            return -x
        if name in ("exp", "sqrt") and total == math.inf:
            return math.inf
        if name == "exp":
            return Poly()
        if name == "multiply" and isinstance(x, Poly):
            x, y = y, x
        if name in ("multiply", "divide") and isinstance(x, float) and isinstance(y, Poly):
            side = -1 if self.symbols.is_non_negative(-y) else 1
            self.oblige(Relation(y * side, ">"))
            return x * side
        raise NoMeaningError(f"{name} of an infinite value")


def _infinite_part(x: Value) -> float:
    return x if isinstance(x, float) else 0.0


Entry = Callable[[Translator, int, Place], Value]
"""The translation of an atom: it gives the entry of a step at a place."""


def entrywise(function: Callable[..., Poly]) -> Entry:
    """The translation of an atom by a function of the translator and of finite operands."""

    def entry(translator: Translator, step: int, at: Place) -> Value:
        operands = translator.operands(step, at)
        if any(isinstance(x, float) for x in operands):
            return translator.with_infinity(translator.steps[step].atom.name, *operands)
        return function(translator, *operands)

    return entry


def reduction(function: Callable[..., Poly]) -> Entry:
    """The translation of a reduction by a function of the translator and of its `slices`."""
    return lambda translator, step, at: function(translator, *translator.slices(step, at))
