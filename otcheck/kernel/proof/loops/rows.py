"""The row of an array at a time, as a term without any axis of time.

A running sum or product of n rows, and an iteration of n steps, have a *state* at each of the
times 0, ..., n. So do the powers of a number, without an end. A state is a variable where it is
known to be finite. Anywhere else it is written out from the one before, or refused.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.arrays import axes_of
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms.arithmetic import Add, Multiply, Power
from otcheck.kernel.meaning.atoms.iteration import Trajectory
from otcheck.kernel.meaning.atoms.rearranging import Gather
from otcheck.kernel.meaning.atoms.reductions import Reduction
from otcheck.kernel.meaning.atoms.scopes import Binder
from otcheck.kernel.meaning.atoms.sources import Ones, Variable, Zeros
from otcheck.kernel.meaning.atoms.structure import Index
from otcheck.kernel.meaning.domains import BuiltIn, Domain, describe
from otcheck.kernel.meaning.rationals import parse
from otcheck.kernel.proof.goals import described
from otcheck.kernel.proof.loops.formulas import (
    LANEWISE,
    OF_A_FUNCTION,
    OF_MATRICES,
    WHOLE,
    Formulas,
    Node,
    Shape,
)
from otcheck.kernel.proof.shapes import spelled_out
from otcheck.kernel.proof.work import spend

SIGNS = ("", ">=", ">")
"""What may be known of a finite value against 0, the weakest first."""
MAX_OFFSET = 16


class Time(NamedTuple):
    """`base + offset`, where the base is T, a counter such as t, or "" for 0."""

    base: str
    offset: int = 0

    def shifted(self, by: int) -> "Time":
        return Time(self.base, self.offset + by)


class Span(NamedTuple):
    """The whole numbers from `first` to T + `last`."""

    first: int
    last: float


class Finite(NamedTuple):
    """A state is finite throughout a span, or an extreme is. The name is that of its variables."""

    of: Node
    name: str
    sign: str
    span: Span


Where = tuple[Time | None, ...]
"""For each axis of an array its time, or None if it is no axis of time."""


@dataclass
class Rows:
    """The terms of one obligation. `now` is the time on the clock while an invariant is read."""

    formulas: Formulas
    least: int
    """No T is smaller."""
    counters: Mapping[str, Span]
    finite: Sequence[Finite]
    present: Sequence[Finite] = ()
    """In the step of an induction, the states that are finite at the time t alone."""
    domains: dict[str, Domain] = field(default_factory=dict)
    """The domains of the variables that it has made."""
    meanings: dict[str, tuple[Node, Time]] = field(default_factory=dict)
    """What each of those stands for, other than the times."""
    _terms: dict[Hashable, Node] = field(default_factory=dict)

    def __post_init__(self) -> None:
        horizon = self.formulas.horizon
        self._spans = {"": Span(0, -self.least), horizon: Span(self.least, 0), **self.counters}
        for name in (horizon, *self.counters):
            self.domains[name] = _real(Fraction(self._spans[name].first), ())

    def is_within(self, time: Time, span: Span) -> bool:
        """At every T, and every value of the counters."""
        first, last = self._spans[time.base]
        return span.first <= first + time.offset and last + time.offset <= span.last

    def require_within(self, time: Time, span: Span) -> None:
        is_near = abs(time.offset) <= MAX_OFFSET
        require(is_near and self.is_within(time, span), "a row may lie outside its array.")

    def value(self, time: Time) -> Node:
        return self.formulas.plus(*time) if time.base else self.formulas.number(time.offset)

    def time(self, term: Node) -> Time | None:
        """The time whose value a term is, if it is plainly one."""
        atom = term.atom
        if atom.name == "variable" and atom.label in self._spans:
            return Time(atom.label)
        if atom.name == "constant" and not atom.lengths:
            n = parse(atom.entries[0])
            return Time("", int(n)) if isinstance(n, Fraction) and n.denominator == 1 else None
        if atom.name not in ("add", "subtract"):
            return None
        a, b = map(self.time, term.args)
        if a and b and not b.base:
            return a.shifted(b.offset if atom.name == "add" else -b.offset)
        return b.shifted(a.offset) if a and b and not a.base and atom.name == "add" else None

    def row(self, x: Node, times: Sequence[Time] = (), now: Time | None = None) -> Node:
        """x at these times along its axes of time, in order. The other axes keep their order."""
        at = dict(zip(self.formulas.times(x), times, strict=True))
        return self._at(x, tuple(map(at.get, range(len(self.formulas.shape(x) or ())))), now)

    def _at(self, x: Node, where: Where, now: Time | None) -> Node:
        if (x, where, now) not in self._terms:
            spend(2)
            require(not x.free, "a bound variable is used outside its function.")
            for k in self.formulas.times(x).values():
                require(self.least + k >= 1, "an array may be empty.")
            self._terms[x, where, now] = self._term(x, where, now)
        return self._terms[x, where, now]

    def _term(self, x: Node, where: Where, now: Time | None) -> Node:
        formulas, atom, args = self.formulas, x.atom, x.args
        times = [time for time in where if time]
        if atom == Variable(formulas.clock):
            if now is None:
                raise NoMeaningError("a running value that reads the clock")
            return self.value(now)
        if isinstance(atom, Binder) and x.is_timed:
            raise NoMeaningError(f"{atom.name} of something along the horizon")
        if isinstance(atom, Binder) or not (args or times):
            return x
        if atom.name == "variable":
            return self._of_variable(x, times)
        if atom.name in ("arange", "ones", "zeros"):
            is_count = atom.name == "arange"
            return self.value(times[0]) if is_count else formulas.number(int(atom.name == "ones"))
        if atom.name == "power" and (power := self._of_power(x, where, now)):
            return power
        if args and not any(map(formulas.times, args)):
            return formulas.node(atom, *(self.row(arg, (), now) for arg in args))
        if atom.entrywise:
            return formulas.node(atom, *(self._broadcast(arg, where, now) for arg in args))
        if atom.name in OF_A_FUNCTION:
            points = self.row(args[1], times, now)
            return formulas.node(atom, self.row(args[0]), points, *map(self.row, args[2:]))
        if atom.name in OF_MATRICES and len(times) == 1 and where[0]:
            return formulas.node(atom, *(self._of_stack(arg, times, now) for arg in args))
        if atom.name == "einsum" and len(times) == 1:
            return self._of_einsum(x, times[0], now)
        if atom.name == "transpose":
            term = self._at(args[0], where[::-1], now)
            return formulas.node(atom, term) if where.count(None) > 1 else term
        if atom.name == "index":
            return self._of_index(x, where, now)
        if atom.name == "gather":
            return self._of_gather(x, where, now)
        if atom.name == "trajectory" and len(times) == 1 and where[0]:
            return self.state(x, times[0])
        if atom.name in ("cumsum_along", "cumprod") and len(times) == 1 and where[atom.axis]:
            return self.state(x, times[0].shifted(1))
        if atom.name in ("max", "min") and (known := [k for k in self.finite if k.of is x]):
            return self._of_finite(known, Time(formulas.horizon), ())
        if isinstance(atom, Reduction) or atom.name in LANEWISE:
            return self._of_lanes(x, times, now)
        raise NoMeaningError(f"{atom.name} along the horizon")

    def _broadcast(self, x: Node, where: Where, now: Time | None) -> Node:
        """Its last axes are the last of `where`. One of length 1 is repeated along time."""
        shape = self.formulas.known_shape(x)
        where = where[len(where) - len(shape) :]
        own = tuple(None if n == 1 else time for n, time in zip(shape, where, strict=True))
        key = [0 if time else WHOLE for time, y in zip(where, own, strict=True) if not y]
        if 0 in key and x.atom.name == "index":
            # An axis that was added only to be repeated need not be written.
            parts = spelled_out(x.atom.parts, len(self.formulas.known_shape(x.args[0])))
            made = [part for part in parts if not isinstance(part, int)]
            added = [i for i, part in enumerate(made) if part is None and where[i]]
            if len(added) == key.count(0):
                return self._of_index(x, where, now)
        return self._indexed(self._at(x, own, now), key)

    def _of_stack(self, x: Node, times: Sequence[Time], now: Time | None) -> Node:
        """One matrix for each time, or the same for all."""
        rank, at = len(self.formulas.known_shape(x)), list(self.formulas.times(x))
        if (rank, at) not in ((3, [0]), (2, [])):
            raise NoMeaningError("matrices along the horizon that are no stack")
        return self.row(x, times[: len(at)], now)

    def _of_einsum(self, x: Node, time: Time, now: Time | None) -> Node:
        """The letter of time is in the result, and in the operands it marks the axes of time."""
        formulas, (axis,) = self.formulas, self.formulas.times(x)
        words, result, _ = x.atom.letters(*(len(formulas.known_shape(arg)) for arg in x.args))
        letter, rows = result[axis], []
        for word, arg in zip(words, x.args, strict=True):
            marked = [n for n, other in enumerate(word) if other == letter]
            if marked != list(formulas.times(arg)) or "." in x.atom.subscripts:
                raise NoMeaningError("einsum over the horizon")
            rows.append(self.row(arg, [time] * len(marked), now))
        subscripts = x.atom.subscripts.replace(letter, "")
        return formulas.node(replace(x.atom, subscripts=subscripts), *rows)

    def _indexed(self, term: Node, key: Sequence[object]) -> Node:
        is_whole = all(part == WHOLE for part in key)
        return term if is_whole else self.formulas.node(Index(tuple(key)), term)

    def _of_index(self, x: Node, where: Where, now: Time | None) -> Node:
        (array,), outer = x.args, iter(where)
        times, inner, key = self.formulas.times(array), list[Time | None](), list[object]()
        for part in spelled_out(x.atom.parts, len(self.formulas.known_shape(array))):
            time = None if isinstance(part, int) else next(outer)
            if part is None:
                key += [] if time else [None]
            elif len(inner) not in times:
                is_slice = isinstance(part, slice)
                key.append(("slice", part.start, part.stop, part.step) if is_slice else part)
                inner.append(None)
            elif time:
                inner.append(time.shifted(part.start or 0))
            else:
                k = times[len(inner)]
                time = Time("", part) if part >= 0 else Time(self.formulas.horizon, k + part)
                self.require_within(time, Span(0, k - 1))
                inner.append(time)
        return self._indexed(self._at(array, tuple(inner), now), key)

    def _of_gather(self, x: Node, where: Where, now: Time | None) -> Node:
        """Each index must be one number at each time, and on an axis of time plainly a time.

        An invariant may ask a running sum for its row -1, which is then the empty sum. That is no
        value of the formula, but an invariant need only mean the same wherever it is read.
        """
        array, *indices = x.args
        rank, times = len(self.formulas.known_shape(array)), self.formulas.times(array)
        indexed, kept, before = x.atom.places(rank)
        after = before + len(where) - len(kept)
        if not all(where[before:after]):
            raise NoMeaningError("an array of indices beside the horizon")
        inner = dict(zip(kept, where[:before] + where[after:], strict=True))
        others = []
        for axis, index in zip(indexed, indices, strict=True):
            term = self._broadcast(index, where[before:after], now)
            if axis not in times:
                others.append(term)
            elif time := self.time(term):
                inner[axis] = time
                if now is None:
                    self.require_within(time, Span(0, times[axis] - 1))
            else:
                raise NoMeaningError("a computed position along the horizon")
        term = self._at(array, tuple(map(inner.get, range(rank))), now)
        pattern = "".join("*" if i in indexed else ":" for i in range(rank) if i not in times)
        return self.formulas.node(Gather(pattern.rstrip(":")), term, *others) if others else term

    def _of_lanes(self, x: Node, times: Sequence[Time], now: Time | None) -> Node:
        """An atom that works along other axes does so in each row."""
        formulas, atom = self.formulas, x.atom
        whole = x.args[0] if len(x.args) == 1 else formulas.node(Add(), *x.args)
        rank, at = len(formulas.known_shape(whole)), formulas.times(whole)
        axes = sorted(axes_of(atom.axis, rank))
        if not axes or any(axis in at for axis in axes):
            raise NoMeaningError(f"{atom.name} along the horizon")
        where = tuple(map(dict(zip(at, times, strict=True)).get, range(rank)))
        own = tuple(where[:axis].count(None) for axis in axes)
        axis = None if len(own) == where.count(None) else own[0] if len(own) == 1 else own
        rows = (self._broadcast(arg, where, now) for arg in x.args)
        return formulas.node(replace(atom, axis=axis), *rows)

    # Variables.

    def _variable(self, name: str, of: Node, time: Time, domain: Domain) -> Node:
        offset = f"{'p' if time.offset > 0 else 'm'}{abs(time.offset)}" if time.offset else ""
        name += f"_{time.base}{offset}" if time.base else f"_{time.offset}"
        while name in self.formulas.domains or name in self._spans:
            name += "_"
        is_own = self.meanings.setdefault(name, (of, time)) == (of, time)
        require(is_own, "two values have one name.")
        self.domains[name] = domain
        return self.formulas.node(Variable(name))

    def _of_variable(self, x: Node, times: Sequence[Time]) -> Node:
        """The row's domain has the constraints of the whole, under their names."""
        formulas, name = self.formulas, x.atom.label
        domain, at = described(formulas.domains[name]), formulas.times(x)
        if len(at) > 1:
            raise NoMeaningError(f"{name}, which has two axes of time")
        ((axis, k),) = at.items()
        self.require_within(times[0], Span(0, k - 1))
        shape, arguments = self._row_shape(x), dict(domain.arguments)
        if domain.name == "Real":
            row = describe("Real", arguments | {"shape": shape})
        elif domain.name in ("Cost", "LossTable"):
            row = describe("Real", {"lo": Fraction(0), "hi": arguments["max"], "shape": shape})
        elif domain.name in ("Simplex", "Sphere") and shape and axis == 0:
            row = describe(domain.name, {key: y for key, y in arguments.items() if key != "rows"})
        else:
            raise NoMeaningError(f"the domain of {name}, which ties its rows together")
        return self._variable(name, x, times[0], row)

    def _row_shape(self, x: Node) -> Shape:
        return tuple(n for n in self.formulas.known_shape(x) if self.formulas.excess(n) is None)

    def _of_finite(self, known: Sequence[Finite], time: Time, shape: Shape) -> Node:
        sign = max((k.sign for k in known), key=SIGNS.index)
        domain = _real(Fraction(0) if sign else -math.inf, shape, is_open=sign == ">")
        return self._variable(known[0].name, known[0].of, time, domain)

    # States.

    def _of_power(self, x: Node, where: Where, now: Time | None) -> Node | None:
        """q ** time, if the powers of the number q are among the states. Those are named q ** T."""
        base, exponent = x.args
        powers = self.formulas.node(Power(), base, self.formulas.plus(self.formulas.horizon, 0))
        if all(k.of is not powers for k in (*self.finite, *self.present)):
            return None
        time = self.time(self._broadcast(exponent, where, now))
        is_whole = time and time.base and self.is_within(time, Span(0, math.inf))
        return self.state(powers, time) if time and is_whole else None

    def span(self, x: Node) -> Span:
        """The times at which there is a state. Anything that has none is refused."""
        formulas, atom, times = self.formulas, x.atom, self.formulas.times(x)
        if atom.name == "power" and x.args[1].atom == Variable(formulas.horizon):
            require(formulas.shape(x) == (), "powers are not those of a number.")
            return Span(0, math.inf)
        if atom.name == "trajectory" and list(times) == [0]:
            return Span(0, times[0] - 1)
        runs = atom.name in ("cumsum_along", "cumprod") and list(times) == [atom.axis]
        require(runs, "a state is not one along the horizon.")
        return Span(0, times[atom.axis])

    def state(self, x: Node, time: Time) -> Node:
        self.require_within(time, self.span(x))
        known = [k for k in self.finite if k.of is x and self.is_within(time, k.span)]
        if time == Time(self.formulas.clock):
            known += [k for k in self.present if k.of is x]
        # Past a counter it is written out, so that the obligation sees the step.
        if known and time.base and (time.offset <= 0 or time.base not in self.counters):
            return self._of_finite(known, time, self._row_shape(x))
        if (x, time) not in self._terms:
            is_first = time == Time("")
            self._terms[x, time] = self._first(x) if is_first else self._after(x, time.shifted(-1))
        return self._terms[x, time]

    def _first(self, x: Node) -> Node:
        formulas, node = self.formulas, self.formulas.node
        if x.atom.name == "trajectory":
            history = x.args[0]
            count, parts = history.atom.groups(len(history.args))
            return self.row(history.args[count + parts + x.atom.part])
        if x.atom.name == "power":
            # It is 1 if the base is finite, and undefined otherwise.
            zero = node(Multiply(), formulas.number(0), self.row(x.args[0]))
            return node(Add(), formulas.number(1), zero)
        is_sum, shape = x.atom.name == "cumsum_along", self._row_shape(x)
        if not shape:
            return formulas.number(0 if is_sum else 1)
        vectors = [node((Zeros if is_sum else Ones)(n)) for n in shape]
        return reduce(lambda a, b: node(Multiply(), node(Index(("...", None)), a), b), vectors)

    def _after(self, x: Node, time: Time) -> Node:
        """The state at time + 1."""
        formulas = self.formulas
        if x.atom.name == "power":
            return formulas.node(Multiply(), self.state(x, time), self.row(x.args[0]))
        if x.atom.name != "trajectory":
            operation = Add() if x.atom.name == "cumsum_along" else Multiply()
            return formulas.node(operation, self.state(x, time), self.row(x.args[0], [time]))
        history = x.args[0]
        count, parts = history.atom.groups(len(history.args))
        variables, tables = history.args[:count], history.args[count + 2 * parts :]
        terms: dict[Node, Node] = {}

        def inside(y: Node) -> Node:
            if not y.free:
                if formulas.times(y):
                    raise NoMeaningError("a step that reads a whole array along the horizon")
                return self.row(y)
            if y in variables and (i := variables.index(y)) < parts:
                return self.state(formulas.node(Trajectory(i), history), time)
            if y in variables:
                return self.row(tables[variables.index(y) - parts], [time])
            if isinstance(y.atom, Binder) or y in y.free or formulas.times(y):
                raise NoMeaningError(f"{y.atom.name} within a step")
            if y not in terms:
                terms[y] = formulas.node(y.atom, *map(inside, y.args))
            return terms[y]

        self.require_within(time, self.span(x))
        return inside(history.args[count + x.atom.part])


def _real(lo: Fraction | float, shape: Shape, is_open: bool = False) -> BuiltIn:
    ends = {"lo": lo, "hi": math.inf, "shape": shape}
    return describe("Real", ends | {"open": "lo"} if is_open else ends)
