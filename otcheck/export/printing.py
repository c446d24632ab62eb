"""Terms and propositions as Coq's text, with numbers for names. No user's word occurs in it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import reduce
from itertools import groupby

from otcheck.export import terms
from otcheck.export.terms import Argument, Array, Kind, Proposition, Term
from otcheck.kernel.proof.naming import SIGN, is_size, sort_of, sorts_of
from otcheck.kernel.proof.symbols import Axis, Position, Symbols, fixed_part, indices
from otcheck.kernel.proof.terms import DELTA, DRAW
from otcheck.kernel.proof.translator import Place


class Level(IntEnum):
    """Coq's levels. A text needs brackets where only a lower one has room."""

    ATOM = 0
    APPLICATION = 10
    POWER = 30
    SIGN = 35
    PRODUCT = 40
    BINDER = 45
    SUM = 50
    COMPARISON = 70
    NOT = 75
    AND = 80
    OR = 85
    IMPLIES = 99
    TOP = 200


Text = tuple[str, int]
"""With its level."""

_RELATIONS = {Kind.NON_NEGATIVE: "<=", Kind.POSITIVE: "<", Kind.ZERO: "=", Kind.NON_ZERO: "<>"}
_CONNECTIVES = {terms.AND: Level.AND, terms.OR: Level.OR, terms.IMPLIES: Level.IMPLIES}


def applied(function: str, *arguments: str) -> str:
    return f"({' '.join([function, *arguments])})"


def conjunction(proofs: Iterable[str]) -> str:
    """One proof of all that these prove. The last comes first, so that tactics try it first."""
    return reduce(lambda rest, proof: applied("conj", proof, rest), proofs, "I")


def application(function: str, *arguments: str) -> Text:
    is_atom = not arguments and " " not in function
    return " ".join([function, *arguments]), Level.ATOM if is_atom else Level.APPLICATION


class Printer:
    def __init__(
        self, symbols: Symbols, variables: Sequence[str], symbol: Callable[[int], str] = str
    ) -> None:
        """`variables` are those of the statement, in order. `symbol` names those of a proof."""
        self.symbols, self.variables, self.symbol = symbols, list(variables), symbol

    # Names.

    def variable(self, name: str, fixed: Iterable[int] = ()) -> str:
        """Each position along the axes that are written out is a variable of its own."""
        return "_".join([f"v{self.variables.index(name)}", *map(str, fixed)])

    def size(self, sort: int) -> str:
        return f"S{sort}"

    def index(self, i: int) -> str:
        return f"i{i}" if i >= 0 else f"k{-i}"

    @contextmanager
    def binding(self, bound: Iterable[int]) -> Iterator[None]:
        """The scope of some indices, for a subclass that names them otherwise."""
        yield

    # Sets and their elements.

    def set(self, *axes: Axis) -> str:
        """The product of the axes, each of which is the product of its ranges."""
        parts = (
            f"(fixed {x})" if isinstance(x, int) else _nested("times", map(self._range, x))
            for x in axes
        )
        return _nested("times", parts)

    def _range(self, sort: int) -> str:
        if length := terms.listed_length(sort):
            return self.set(length)
        if sort < SIGN:
            return self.size(sort)
        if sort == SIGN:
            return "signs"
        if sort >= terms.STATE:
            if sort <= SIGN + len(self.symbols.ranges):
                raise terms.NotCoveredError("a proof with so many ranges of tuples")
            return "nat"
        return applied("tuples", *map(self.set, self.symbols.parts((sort,))))

    def set_of(self, *at: Position) -> str:
        return self.set(*map(sorts_of, at))

    def element(self, *at: Position) -> str:
        """One element of the product of the positions' axes."""

        def position(x: Position) -> str:
            if isinstance(x, int):
                return "(Some " * x + "None" + ")" * x
            if isinstance(x, terms.Moment):
                return self._moment(x)
            return _nested("pair_of", map(self.index, x))

        return _nested("pair_of", map(position, at))

    def _moment(self, x: terms.Moment) -> str:
        if not x and not x.is_from_end:
            return f"{x.offset}%nat"
        text = self.index(x[0]) if x else self.size(terms.HORIZON)
        for _ in range(abs(x.offset)):
            text = applied("S" if x.offset > 0 else "pred", text)
        return text

    def length(self, sort: int) -> str:
        """The number of the times of a sort."""
        return self._moment(terms.Moment.after((), sort - terms.HORIZON, is_from_end=True))

    def type(self, axes: Iterable[Axis], result: str = "ℝ") -> str:
        return " -> ".join([*(self.set(x) for x in axes if isinstance(x, tuple)), result])

    def binders(self, bound: Iterable[int]) -> str:
        groups = groupby(bound, sort_of)
        return " ".join(
            f"({' '.join(map(self.index, same))} : {bare(self._range(sort))})"
            for sort, same in groups
        )

    def abstraction(self, at: Place, body: str, is_joined: bool = False, word: str = "fun") -> str:
        """A function or a quantifier, with one variable for each position or for all together."""
        groups = [at] if is_joined and at else [(x,) for x in at if isinstance(x, tuple)]
        mark = " =>" if word == "fun" else ","
        for group in reversed(groups):
            if len(own := indices(group)) == 1:
                body = f"({word} {self.binders(own)}{mark} {body})"
                continue
            pair = f"pair_{self.index(own[0])}"
            inside = self.unpaired(pair, group, body)
            body = f"({word} {pair} : {self.set_of(*group)}{mark} {inside})"
        return body

    def unpaired(self, pair: str, at: Place, body: str) -> str:
        """A text whose indices are the components of an element of a product."""
        parts = zip(at, _components(pair, len(at)), strict=True)
        paths = [x for position, part in parts for x in _components(part, len(position))]
        return applied(f"(fun {self.binders(indices(at))} => {body})", *paths)

    def function(self, x: Array, bodies: Sequence[str]) -> str:
        """The array that has these texts for its bodies."""
        if not x.is_written_out:
            return self.abstraction(x.at, bodies[0], x.is_joined)
        for axis, position in zip(x.axes[::-1], x.at[::-1], strict=True):
            if isinstance(axis, int):
                rows = (bodies[k : k + axis] for k in range(0, len(bodies), axis))
                bodies = [f"(listed {axis} ({a}) [{'; '.join(rest)}])" for a, *rest in rows]
            else:
                bodies = [self.abstraction((position,), body) for body in bodies]
        if not x.is_joined or len(x.axes) == 1:
            return bodies[0]
        inside = applied(bodies[0], *_components("pair_", len(x.axes)))
        return f"(fun pair_ : {self.set(*x.axes)} => {inside})"

    def for_each(self, x: Array, proofs: Sequence[str]) -> str:
        """A proof about every entry of an array, from one about each of its bodies."""
        if not x.is_written_out:
            return self.abstraction(x.at, proofs[0], x.is_joined)
        return f"ltac:(intros {' '.join(self.patterns(x))}; {self.cases(proofs)})"

    def patterns(self, x: Array) -> list[str]:
        """For `intros`, one for each argument of the array. They split a fixed axis into cases."""
        parts = [
            self.pattern(position, axis if isinstance(axis, int) else None)
            for axis, position in zip(x.axes, x.at, strict=True)
        ]
        return [reduce("[{} {}]".format, parts)] if x.is_joined else parts

    def at_positions(self, positions: Mapping[int, int], text: str) -> str:
        for i, k in positions.items():
            text = f"(let {self.index(i)} : {self.set_of((i,))} := {self.element(k)} in {text})"
        return text

    def cases(self, proofs: Sequence[str]) -> str:
        """Closes the goals that the patterns leave. Those come with the last position first."""
        return f"[{' | '.join(f'exact {proof}' for proof in reversed(proofs))}]"

    def pattern(self, position: Position, length: int | None = None) -> str:
        """Introduces the indices of an element of a product, or each case of a fixed length."""
        if length:
            return "[" * length + "[]" + "|]" * length
        return reduce("[{} {}]".format, map(self.index, position))

    # Terms and propositions.

    def text(self, x: Argument, room: int = Level.ATOM) -> str:
        text, level = self.spelled(x)
        return text if level <= room else f"({text})"

    def spelled(self, x: Argument) -> Text:
        match x:
            case terms.Abbreviation() | terms.Encoded() | terms.Reduced():
                return self.spelled(x.meaning)
            case terms.Special():
                return x.spelled(self)
            case terms.Notation(template, level, parts, bound):
                with self.binding(bound):
                    return template.format(*(self._part(*part) for part in parts)), level
            case Term():
                return self._term(x)
            case Proposition():
                return self._proposition(x)
            case terms.Range():
                return self.set(x.axis), Level.ATOM
            case Array(axes=()):
                return self.spelled(x.bodies[0])
        with self.binding(indices(x.at)):
            return self.function(x, [self.text(y, Level.TOP) for y in x.bodies]), Level.ATOM

    def substituted(self, index: int, point: Term, x: Term) -> Text:
        """A term in which the index is that element."""
        with self.binding([index]):
            function = self.abstraction(((index,),), self.text(x, Level.TOP))
        return application(function, self.text(point))

    def _part(self, x: Argument | Position, room: int) -> str:
        if not isinstance(x, tuple | int):
            return self.text(x, room)
        return self.element(x) if room < Level.APPLICATION else bare(self.element(x))

    def entry(self, call: terms.Call) -> list[str]:
        """The elements at which the result of a call is read."""
        if call.at and any(isinstance(x, Array) and x.is_joined for x in call.arguments):
            return [self.element(*call.at)]
        return list(map(self.element, call.at))

    def elements(self, at: Place) -> list[str]:
        return [self.element(x) for x in at if isinstance(x, tuple)]

    def _term(self, x: Term) -> Text:
        match x:
            case terms.Number(value):
                whole = str(value.p) if value >= 0 else f"({value.p})"
                return (f"{whole} / {value.q}", Level.PRODUCT) if value.q > 1 else (whole, 0)
            case terms.Operation("+" | "-" as sign, left, right):
                return f"{self._summand(left)} {sign} {self.text(right, Level.PRODUCT)}", Level.SUM
            case terms.Operation(sign, left, right):
                first, second = self.text(left, Level.PRODUCT), self.text(right, Level.POWER)
                return f"{first} {sign} {second}", Level.PRODUCT
            case terms.Opposite(of):
                # Coq would read a minus before a digit as part of the number.
                text = self.text(of, Level.APPLICATION)
                return f"- ({text})" if text[0].isdigit() else f"- {text}", Level.SIGN
            case terms.Power(of, n):
                return f"{self.text(of, Level.APPLICATION)} ^ {n}", Level.POWER
            case terms.Sum(i, of):
                with self.binding([i]):
                    binder = f"({self._below(i)})" if terms.is_time(i) else self.binders([i])
                    return f"Σ {binder}, {self.text(of, Level.BINDER)}", Level.BINDER
            case terms.Variable(name, at):
                return application(self.variable(name, fixed_part(at)), *self.elements(at))
            case terms.Factor(symbol, at, is_inverted):
                factor = self._factor(symbol, at)
                return (f"/ {factor[0]}", Level.SIGN) if is_inverted else factor
            case terms.Call(function, arguments):
                return application(function.name, *map(self.text, arguments), *self.entry(x))
            case terms.Listed(i, entries):
                first, *others = map(self.text, entries)
                return application(
                    f"listed {len(entries)}", first, f"[{'; '.join(others)}]", self.index(i)
                )
            case terms.AtPositions(positions, of):
                with self.binding(positions):
                    return self.at_positions(positions, self.text(of)), Level.ATOM
            case terms.Lookup(vector):
                return application(self.text(vector), self.point(x))
        raise TypeError(x)

    def _below(self, time: int) -> str:
        return f"{self.index(time)} < {bare(self.length(sort_of(time)))}"

    def _summand(self, x: Term) -> str:
        """Brackets show a reader where a sum over a set ends."""
        text, level = self.spelled(x)
        return f"({text})" if level == Level.BINDER or level > Level.SUM else text

    def point(self, x: terms.Lookup) -> str:
        return applied(*filter(None, [x.function, *map(self.index, x.arguments)]))

    def _factor(self, symbol: int, at: tuple[int, ...]) -> Text:
        names = list(map(self.index, at))
        if is_size(symbol) and terms.is_time(symbol):
            return application("INR", self.length(symbol))
        if is_size(symbol):
            return application("card", self._range(symbol))
        if symbol == DELTA:
            return application("kronecker", self.set_of(at[:1]), *names)
        if symbol == DRAW:
            return application("kronecker", self.set_of(at[2:]), applied(*names[:2]), names[2])
        return application(self.symbol(symbol), *names)

    def _proposition(self, x: Proposition) -> Text:
        match x:
            case terms.Comparison(kind, large, small, is_large_first):
                a, b = self._summand(large), self._summand(small)
                if is_large_first:
                    relation = ">" if kind == Kind.POSITIVE else _RELATIONS[kind]
                    return f"{a} {relation} {b}", Level.COMPARISON
                return f"{b} {_RELATIONS[kind]} {a}", Level.COMPARISON
            case terms.Connective(sign, left, right):
                level = _CONNECTIVES[sign]
                return f"{self.text(left, level - 1)} {sign} {self.text(right, level)}", level
            case terms.Not(of):
                return f"~ {self.text(of, Level.APPLICATION)}", Level.NOT
            case terms.Distinct(left, right):
                return f"{self.element(left)} <> {self.element(right)}", Level.COMPARISON
            case terms.Predicate(name, arguments):
                return application(name, *map(self.text, arguments))
            case terms.Quantified(quantifier, at, of):
                with self.binding(indices(at)):
                    sign = terms.IMPLIES if quantifier == terms.FORALL else terms.AND
                    times = filter(terms.is_time, indices(at))
                    body = "".join(f"({self._below(i)})%nat {sign} " for i in times)
                    body += self.text(of, Level.NOT if body and sign == terms.AND else Level.TOP)
                    if len(indices(at)) == len(at):
                        return f"{quantifier} {self.binders(indices(at))}, {body}", Level.TOP
                    return self.abstraction(at, body, word=quantifier), Level.ATOM
        raise TypeError(x)


def bare(text: str) -> str:
    """A set without its outer brackets."""
    return text[1:-1] if text.startswith("(") else text


def _nested(function: str, parts: Iterable[str]) -> str:
    return reduce(lambda left, right: applied(function, left, right), parts)


def _components(pair: str, count: int) -> list[str]:
    """Of pairs that nest to the left."""
    if count == 1:
        return [pair]
    return [*_components(applied("left_of", pair), count - 1), applied("right_of", pair)]


class _Outline(Printer):
    """Names a bound index by its depth, and leaves a gap for each free one."""

    def __init__(self, like: Printer) -> None:
        super().__init__(like.symbols, like.variables, like.symbol)
        self.free: list[int] = []
        self._bound: list[int] = []

    def index(self, i: int) -> str:
        if i in self._bound:
            return f"i{self._bound.index(i)}"
        self.free.append(i)
        return "?"

    @contextmanager
    def binding(self, bound: Iterable[int]) -> Iterator[None]:
        outer, self._bound = self._bound, [*self._bound, *bound]
        yield
        self._bound = outer


def outline(printer: Printer, x: Argument) -> tuple[str, list[int]]:
    """A text that does not depend on the names of indices, and the free ones as they occur."""
    gaps = _Outline(printer)
    return gaps.text(x), gaps.free
