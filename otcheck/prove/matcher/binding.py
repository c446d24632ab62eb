"""Values for some of a lemma's variables and sizes, and what its terms then are in a goal."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import mul

from otcheck.kernel.proof.naming import SIGN, Block, is_size, numbered, sort_of
from otcheck.kernel.proof.symbols import (
    Axis,
    Position,
    Tensor,
    delta,
    fixed_part,
    indices,
    size,
)
from otcheck.kernel.proof.terms import DELTA, DRAW, Factor, Poly, Relation, Term
from otcheck.kernel.proof.theories import StandardSymbols, extremes
from otcheck.prove.indices.matching import opened
from otcheck.prove.matcher.pattern import Pattern

Places = Mapping[int, Position]
"""For each index of the lemma, a position in the goal: an index, several, or a number."""
Entry = tuple[tuple[int, ...], Poly]
"""Some indices, and a value at them."""
Entries = dict[tuple[int, tuple[int, ...]], Entry]
"""By a symbol of the lemma and its fixed positions."""


class UnboundError(Exception):
    """A variable or a size has no value yet."""


@dataclass(frozen=True, eq=False)
class Binding:
    """A value may have further indices, along which the lemma is repeated."""

    pattern: Pattern
    symbols: StandardSymbols
    """Those of the goal."""
    is_false: Callable[[Relation], bool]
    """Asks the float models."""
    functions: dict[Hashable, Entry]
    """Those of the lemma that any binding has worked out, by the values that they depend on."""
    axes: Mapping[int, Axis] = field(default_factory=lambda: {SIGN: (SIGN,)})
    """By the lemma's sort."""
    values: Entries = field(default_factory=dict)

    @cached_property
    def key(self) -> tuple[Hashable, Hashable]:
        return frozenset(self.axes.items()), frozenset(self.values.items())

    @cached_property
    def bound(self) -> set[int]:
        return {*self.axes, *(symbol for symbol, _ in self.values)}

    @cached_property
    def outer(self) -> set[int]:
        """The further indices."""
        return set[int]().union(*(x.free - set(own) for own, x in self.values.values()))

    def with_axis(self, sort: int, axis: Axis) -> "Binding | None":
        """A range of tuples brings those of its draws and of its points."""
        if sort in self.axes:
            return self if self.axes[sort] == axis else None
        found: Binding | None = self
        if sort > SIGN:
            if isinstance(axis, int) or len(axis) != 1 or axis[0] <= SIGN:
                return None
            parts = self.pattern.symbols.parts((sort,)), self.symbols.parts(axis)
            for (own,), other in zip(*parts, strict=True):
                found = found and found.with_axis(own, other)
        return found and found._with({**found.axes, sort: axis}, found.values)

    def with_value(self, symbol: int, at: tuple[Position, ...], x: Poly) -> "Binding":
        names = numbered(indices(at), Block.ARGUMENT)
        entry = tuple(names.values()), x.rename(names)
        return self._with(self.axes, self.values | {(symbol, fixed_part(at)): entry})

    def given(self, values: Mapping[str, Tensor | Axis]) -> "Binding | None":
        """With these arrays for variables, and axes for sizes. None if their shapes do not fit."""
        found: Binding | None = self
        for name, value in values.items():
            if isinstance(value, Tensor):
                found = found and found._with_array(self.pattern.setting.parameters[name], value)
            elif isinstance(own := self.pattern.setting.sizes.get(name), tuple):
                found = found and found.with_axis(own[0], value)
            else:
                own_value = self.pattern.setting.parameters[name]
                found = found and found._with_array(own_value, Tensor((), (), (size(value),)))
        return found

    def _with_array(self, own: Tensor, value: Tensor) -> "Binding | None":
        found: Binding | None = self
        for mine, axis in zip(own.axes, value.axes, strict=True):
            if isinstance(mine, tuple):
                found = found and found.with_axis(mine[0], axis)
        for at in self.symbols.over(*value.axes):
            pairs = list(zip(own.axes, at, strict=True))
            ((factor,),) = own(*(p if isinstance(x, int) else x for x, p in pairs)).terms
            along = tuple(p for x, p in pairs if isinstance(x, tuple))
            found = found and found.with_value(factor[0], along, value(*at))
        return found

    def arguments(self) -> dict[str, Tensor | Axis]:
        """The value of each variable, and the axis of each Dim."""
        statement, setting = self.pattern.statement, self.pattern.setting
        found: dict[str, Tensor | Axis] = {}
        for name, x in setting.parameters.items():
            if name in statement.dims:
                found[name] = _as_axis(self, name, x)
            else:
                found[name] = self.tensor(x, {})
        return found

    def _with(self, axes: Mapping[int, Axis], values: Entries) -> "Binding":
        return Binding(self.pattern, self.symbols, self.is_false, self.functions, axes, values)

    def axis(self, sort: int) -> Axis:
        if sort in self.axes:
            return self.axes[sort]
        if sort < SIGN:
            raise UnboundError
        (draws,), (points,) = self.pattern.symbols.parts((sort,))
        return self.symbols.tuples(self.axis(draws), self.axis(points))

    def known(self, term: Term, places: Places) -> Poly | None:
        """The term's value, if it has one yet."""
        if not self.pattern.unknowns(term) <= self.bound:
            return None
        try:
            return self._term(term, places)
        except UnboundError:
            return None

    def parted(self, x: Poly, places: Places) -> tuple[Poly, Poly]:
        """The value of the terms that have one, and the other terms."""
        known, unknown = Poly(), []
        for term, c in x.terms.items():
            if (value := self.known(term, places)) is None:
                unknown.append((term, c))
            else:
                known += value * c
        return known, Poly(unknown)

    def poly(self, x: Poly, places: Places) -> Poly:
        """Raises UnboundError, as do the methods below."""
        values = [(self._term(term, places), c) for term, c in x.terms.items()]
        return Poly([(term, c * d) for value, c in values for term, d in value.terms.items()])

    def anywhere(self, own: list[int]) -> dict[int, Position]:
        """A new position for each of these indices. Along a fixed axis, that is the first."""
        axes = [self.axis(sort_of(i)) for i in own]
        return dict(zip(own, next(self.symbols.over(*axes)), strict=True))

    def tensor(self, x: Tensor, places: Places) -> Tensor:
        if any(isinstance(axis, tuple) and len(axis) > 1 for axis in x.axes):
            raise UnboundError
        axes = [axis if isinstance(axis, int) else self.axis(axis[0]) for axis in x.axes]

        def entry(*at: Position) -> Poly:
            number, more, own = 0, dict(places), iter(x.own)
            for axis, position in zip(x.axes, at, strict=True):
                if isinstance(axis, int):
                    number = number * axis + position
                else:
                    more[next(own)] = position
            return self.poly(x.entries[number], more)

        return self.symbols.tensor(axes, entry)

    def _term(self, term: Term, places: Places) -> Poly:
        summand, summed = opened(term)

        def product(*at: Position) -> Poly:
            inner = {**places, **dict(zip(summed, at, strict=True))}
            return reduce(mul, [self._factor(f, inner) for f in summand] or [Poly.of(1)])

        if not summed:
            return product()
        return self.symbols.total([self.axis(sort_of(i)) for i in summed], product)

    def _factor(self, factor: Factor, places: Places) -> Poly:
        symbol, at = factor[0], tuple([places[i] for i in factor[1]])
        if is_size(symbol):
            value = size(self.axis(symbol))
        elif symbol == DELTA:
            value = delta(*at)
        elif symbol == DRAW:
            if len(indices(at)) != len(at) or fixed_part(at):
                raise UnboundError
            value = Poly.factor(DRAW, indices(at))
        else:
            own, value = self._entry(symbol, at)
            value = value.rename(dict(zip(own, indices(at), strict=True)))
        return value if factor[2] == 1 else self.symbols.power(value, factor[2])

    def _entry(self, symbol: int, at: tuple[Position, ...]) -> Entry:
        place = symbol, fixed_part(at)
        if symbol in self.pattern.variables:
            if place not in self.values:
                raise UnboundError
            return self.values[place]
        unknowns = self.pattern.unknowns(((symbol, (), 1),))
        values = frozenset([x for x in self.values.items() if x[0][0] in unknowns])
        if (found := self.functions.get(key := (place, self.key[0], values))) is None:
            own = self.symbols.fresh_like(indices(at))
            value = self._function(symbol, self.symbols.with_indices(at, own))
            found = self.functions[key] = own, value
        return found

    def _function(self, symbol: int, at: tuple[Position, ...]) -> Poly:
        """The lemma's function of the values of its arguments, as a translation would write it."""
        symbols, (number, role, fixed) = self.symbols, self.pattern.symbols.meaning(symbol)
        definition = self.pattern.symbols.definitions[number]
        places = dict(zip(definition.parameters, at, strict=False))
        arguments = [self.tensor(x, places) for x in definition.arguments]
        match definition.kind, role:
            case "exp" | "log" | "inverse" as name, _:
                return getattr(symbols, name)(arguments[0]())
            case "part", _:
                return getattr(symbols, "part" if role == "value" else role)(arguments[0]())
            case "root", _:
                return symbols.root(arguments[0](), definition.data)
            case "extreme", "value":
                extreme = extremes.maximum if definition.data == 1 else extremes.minimum
                return extreme(symbols, arguments[0])
        data = None if definition.kind == "exact" else definition.data
        return symbols.define(definition.kind, data, *arguments)(role, *fixed, *at[len(places) :])


def _as_axis(binding: Binding, name: str, x: Tensor) -> Axis:
    """A Dim that fixes no shape was matched as a number, which must be whole or a size."""
    if isinstance(own := binding.pattern.setting.sizes.get(name), tuple):
        return binding.axis(own[0])
    value = binding.poly(x(), {})
    if value.constant is not None and value.constant.q == 1 and value.constant > 0:
        return int(value.constant.p)
    axis = tuple(f[0] for term in value.terms for f in term if is_size(f[0]))
    if not axis or size(axis) != value:
        raise UnboundError
    return axis
