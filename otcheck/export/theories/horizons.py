"""The atoms along an axis of time, whose positions are natural numbers.

Each is printed as a recursion on time, outside any sum over other axes. Away from time an atom has
the meaning that its own theory gives it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning, Reading, Value
from otcheck.export.points import At
from otcheck.export.printing import Level
from otcheck.export.terms import HORIZON, Moment, Notation, NotCoveredError, Term, is_along_time
from otcheck.export.theories.extremes import MAXIMUM, MINIMUM, extreme
from otcheck.export.theories.maps import point
from otcheck.export.theories.parts import ABSOLUTE
from otcheck.export.theories.quotients import root
from otcheck.export.theory import Theory
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.atoms.reductions import Sum
from otcheck.kernel.meaning.atoms.sources import Arange
from otcheck.kernel.meaning.sizes import names, polynomial, written
from otcheck.kernel.meaning.statement import Statement, Step
from otcheck.kernel.proof.naming import sort_of
from otcheck.kernel.proof.shapes import spelled_out
from otcheck.kernel.proof.symbols import Axis, Position, Symbols, fixed_part
from otcheck.kernel.proof.translator import Place

Entries = Callable[..., Term]
START, END = Moment.after((), 0), Moment.after((), 0, is_from_end=True)
_REDUCTIONS = ("sum", "mean", "prod", "max", "min", "l1", "l2", "linf")
_REAL = "INR {}"
_ALONG = ("cumsum", "cumsum_along", "cumprod")


class Horizons(Theory):
    """Only a statement that has a horizon reads these atoms, through a `Timeline`."""

    library = "Horizons"


class Origin(NamedTuple):
    """The row of a step in which an obligation arises."""

    step: int
    times: tuple[Position, ...]
    part: int | None = None
    """If the step is an iteration: the part of its state, which this time is the first to have."""


def time_sizes(horizon: str) -> dict[Size, Axis]:
    """The lengths T + k, each with its axis."""
    near = range(-terms.MAX_EXCESS, terms.MAX_EXCESS + 1)
    return {written({(horizon,): 1, (): k}): (HORIZON + k,) for k in near}


def length(axis: Any) -> Moment:
    return Moment.after(END, axis[0] - HORIZON)


def bounds(bound: Iterable[int]) -> list[terms.Proposition]:
    """What a quantifier says of those of its indices that are times."""
    ends = [((i,), length((sort_of(i),))) for i in bound if terms.is_time(i)]
    return [
        Notation("({} < {})%nat", Level.ATOM, ((time, Level.TOP), (end, Level.TOP)))
        for time, end in ends
    ]


def real(time: Position) -> Term:
    return Notation(_REAL, Level.APPLICATION, ((time, Level.ATOM),))


def running(sign: str, symbols: Symbols, axis: Axis, end: Position, entry: Entries) -> Term:
    """The sum, the product or an extreme of the entries before the time `end`."""
    ((time,),) = symbols.over(axis)
    parts = (time, Level.ATOM), (end, Level.TOP), (entry(time), Level.BINDER)
    return Notation(f"{sign} ({{}} < {{}}), {{}}", Level.BINDER, parts, tuple(time))


class Timeline:
    """A statement with a horizon. Its `reading` has the atoms along time."""

    def __init__(self, plain: Reading) -> None:
        self.plain, self._plain = plain, plain.atoms
        (self._horizon,) = (n for n, axis in plain.sizes.items() if axis == (HORIZON,))
        own = {
            **dict.fromkeys(_REDUCTIONS, self._reduction),
            **dict.fromkeys(_ALONG, self._along),
            **dict.fromkeys(("iterate", "scan", "trajectory", "last"), self._state),
            "arange": self._arange,
            "index": self._index,
            "bound": self._bound,
            "gather": self._gather,
        }
        atoms = {name: partial(self._traced, x) for name, x in {**plain.atoms, **own}.items()}
        self.reading = replace(plain, statement=self._as_sums(plain.statement), atoms=atoms)
        self.origins: dict[terms.Proposition, Origin] = {}
        """Of each obligation so far."""
        self._variables: dict[int, Entries] = {}
        """The entries of the bound variables, in the step that is being printed."""

    def _as_sums(self, statement: Statement) -> Statement:
        """A series up to n is a sum over 0, ..., n. Every step keeps its number."""
        steps = list[Any](statement.steps)
        for k, (atom, args) in enumerate((x.atom, x.args) for x in statement.steps):
            size = getattr(atom, "size", 0)
            if atom.name == "series_index" and self._horizon in names(size):
                parts = dict(polynomial(size))
                steps[k] = Step(Arange(written(parts | {(): parts.get((), 0) + 1})), ())
            elif atom.name == "series" and steps[args[1]].atom.name == "arange":
                if args[1] not in statement.leaves([args[0]], lambda step: step.args):
                    raise NotCoveredError("a series whose terms do not read its index")
                steps[k] = Step(Sum(), args[:1])
        return Statement(statement.domains, tuple(steps))

    def _traced(self, entry: Entry, meaning: Meaning, step: int, at: Place) -> Value:
        before = len(meaning.obligations)
        value = entry(meaning, step, at)
        if step not in meaning.reading.statement.scoped:
            times = (i for i, x in zip(at, meaning.axes(step), strict=True) if is_along_time(x))
            self._note(meaning, before, Origin(step, tuple(times)))
        return value

    def _note(self, meaning: Meaning, before: int, origin: Origin) -> None:
        for obligation in meaning.obligations[before:]:
            self.origins.setdefault(obligation.condition, origin)

    def _timeless(self, meaning: Meaning, step: int, at: Place) -> Value:
        if (name := meaning.atom(step).name) not in self._plain:
            raise NotCoveredError(f"the operation {name}")
        return self._plain[name](meaning, step, at)

    def _arange(self, meaning: Meaning, step: int, at: Place) -> Value:
        is_time = is_along_time(meaning.axes(step)[0])
        return real(at[0]) if is_time else self._timeless(meaning, step, at)

    def _reduction(self, meaning: Meaning, step: int, at: Place) -> Value:
        axes, (x, *_) = meaning.slices(step, at)
        if not (times := [k for k, axis in enumerate(axes) if is_along_time(axis)]):
            return self._timeless(meaning, step, at)
        name, k = meaning.atom(step).name, times[0]
        others = axes[:k] + axes[k + 1 :]
        if len(times) > 1 or (name == "prod" and others):
            raise NotCoveredError(f"{name} over time and a further axis")

        def entry(time: Position, *inner: Position) -> Term:
            y = x(*inner[:k], time, *inner[k:])
            if name == "l2":
                return y * y
            return ABSOLUTE(y) if name in ("l1", "linf") else y

        def row(time: Position) -> Term:
            each = partial(entry, time)
            if not others:
                return each()
            if name in ("max", "min", "linf"):
                return extreme(MINIMUM if name == "min" else MAXIMUM, meaning, others, each)
            total = meaning.total(others, each)
            return total / terms.multiply(map(terms.card, others)) if name == "mean" else total

        sign = {"prod": "Π", "max": "Max", "linf": "Max", "min": "Min"}.get(name, "Σ")
        value = running(sign, meaning.symbols, axes[k], length(axes[k]), row)
        if name == "mean":
            return value / terms.card(axes[k])
        return root(2)(value) if name == "l2" else value

    def _along(self, meaning: Meaning, step: int, at: Place) -> Value:
        atom, axes, (x,) = meaning.atom(step), meaning.axes(step), meaning.arguments(step)
        k = 0 if atom.name == "cumsum" else atom.place(len(axes))
        if not is_along_time(axes[k]):
            return self._timeless(meaning, step, at)
        sign, end = "Π" if atom.name == "cumprod" else "Σ", Moment.after(at[k], 1)
        return running(sign, meaning.symbols, axes[k], end, lambda t: x(*at[:k], t, *at[k + 1 :]))

    def _index(self, meaning: Meaning, step: int, at: Place) -> Value:
        axes: Any = meaning.axes(*meaning.steps[step].args)
        if not any(map(is_along_time, axes)):
            return self._timeless(meaning, step, at)
        places, targets = list[Position](), iter(at)
        for part in spelled_out(meaning.atom(step).parts, len(axes)):
            i: Any = 0 if isinstance(part, int) else next(targets)
            if part is None:
                continue
            if part == slice(None):
                places.append(i)
            elif isinstance(axis := axes[len(places)], int):
                places.append(range(axis)[part] if isinstance(part, int) else range(axis)[part][i])
            elif not is_along_time(axis) or getattr(part, "step", None) not in (None, 1):
                raise NotCoveredError("the operation index along an axis of any length")
            elif isinstance(part, slice):
                places.append(Moment.after(i, part.start or 0))
            else:
                places.append(Moment.after(START if part >= 0 else length(axis), part))
        return meaning.value(meaning.steps[step].args[0], tuple(places))

    def _gather(self, meaning: Meaning, step: int, at: Place) -> Value:
        """An index along time must be a time itself, as in x[arange(T), y]."""
        source, *numbers = meaning.steps[step].args
        axes = meaning.axes(source)
        indexed, kept, before = meaning.atom(step).places(len(axes))
        if not any(is_along_time(axes[k]) for k in indexed):
            return self._timeless(meaning, step, at)
        after = before + len(meaning.axes(*numbers))
        place: dict[int, Any] = dict(zip(kept, at[:before] + at[after:], strict=True))
        chosen = {}
        for k, number in zip(indexed, numbers, strict=True):
            index = terms.unfolded(meaning.number(number, *at[before:after]))
            if not is_along_time(axes[k]):
                chosen[k] = point(meaning, index, axes[k])
                place[k] = meaning.symbols.fresh_like(chosen[k].axis)
            elif isinstance(index, Notation) and index.template == _REAL:
                place[k] = index.parts[0][0]
            else:
                raise NotCoveredError("a computed position along the horizon")
        entry = meaning.number(source, *(place[k] for k in range(len(axes))))
        for k, x in chosen.items():
            entry = At(place[k][0], x, entry)
        return entry

    # Iterations. Coq's state is a tuple, with an array for each part and each written-out position.

    def _bound(self, meaning: Meaning, step: int, at: Place) -> Value:
        if step in self._variables:
            return self._variables[step](*at)
        return self._timeless(meaning, step, at)

    def _state(self, meaning: Meaning, step: int, at: Place) -> Value:
        atom, (history,) = meaning.atom(step), meaning.steps[step].args
        if meaning.atom(history).name not in ("iterate", "scan"):
            return self._timeless(meaning, step, at)
        iteration = _Iteration(meaning, history)
        axis = iteration.axis
        if not is_along_time(axis):
            raise NotCoveredError("an iteration that does not run along the horizon")
        ((time,),), ((state,),) = meaning.symbols.over(axis), meaning.symbols.over((terms.STATE,))
        start, obligations = iteration.packed(iteration.starts), meaning.obligations
        meaning.obligations = []
        with self._within(iteration, Notation("{}", Level.ATOM, ((state, Level.ATOM),)), time):
            after = iteration.packed(iteration.results)
        meaning.obligations = obligations
        parts = (time, Level.ATOM), (state, Level.ATOM), (after, Level.TOP)
        update = Notation("fun {} {} => {}", Level.TOP, parts, (*time, *state))

        def states(time: Position) -> Term:
            parts = (start, Level.ATOM), (update, Level.ATOM), (time, Level.ATOM)
            return Notation("iterate {} {} {}", Level.APPLICATION, parts)

        # Each step must be defined at the state that it meets.
        ((now,),) = meaning.symbols.over(axis)
        with self._within(iteration, states(now), now):
            for part, result in enumerate(iteration.results):
                before = len(meaning.obligations)
                meaning.array(meaning.axes(result), partial(meaning.number, result))
                self._note(meaning, before, Origin(history, (Moment.after(now, 1),), part))
        if atom.name == "last":
            return iteration.entry(states(length(axis)), atom.part, *at)
        return iteration.entry(states(at[0]), atom.part, *at[1:])

    @contextmanager
    def _within(self, iteration: "_Iteration", state: Term, time: Position) -> Iterator[None]:
        entries: list[Entries] = [
            *(partial(iteration.entry, state, k) for k in range(len(iteration.starts))),
            *(partial(iteration.meaning.number, table, time) for table in iteration.tables),
        ]
        outer = self._variables
        self._variables = outer | dict(zip(iteration.variables, entries, strict=True))
        try:
            yield
        finally:
            self._variables = outer


class _Iteration:
    def __init__(self, meaning: Meaning, step: int) -> None:
        atom, args = meaning.atom(step), meaning.steps[step].args
        count, parts = atom.groups(len(args))
        self.meaning, self.variables, self.results = meaning, args[:count], args[count:][:parts]
        self.starts, self.tables = args[count + parts :][:parts], args[count + 2 * parts :]
        self.axis: Axis = (
            meaning.axes(self.tables[0])[0]
            if self.tables
            else meaning.reading.sizes.get(atom.times, 0)
        )
        self._components = [
            (part, fixed)
            for part, start in enumerate(self.starts)
            for fixed in product(*map(range, fixed_part(meaning.axes(start))))
        ]

    def packed(self, steps: Sequence[int]) -> Any:
        """The state whose parts are these steps."""
        arrays = [
            over_ranges(self.meaning, self.meaning.axes(steps[k]), fixed, entries)
            for k, fixed in self._components
            for entries in [partial(self.meaning.number, steps[k])]
        ]
        if len(arrays) == 1:
            return arrays[0]
        template = f"({', '.join('{}' for _ in arrays)})"
        return Notation(template, Level.ATOM, tuple((x, Level.TOP) for x in arrays))

    def entry(self, state: Term, part: int, *at: Position) -> Term:
        k = self._components.index((part, tuple(fixed_part(at))))
        words = ["fst"] * (len(self._components) - 1 - k)
        for word in [*words, "snd"] if k else words:
            state = Notation(f"{word} {{}}", Level.APPLICATION, ((state, Level.ATOM),))
        if not (elements := [(x, Level.ATOM) for x in at if isinstance(x, tuple)]):
            return state
        template = " ".join("{}" for _ in range(1 + len(elements)))
        return Notation(template, Level.APPLICATION, ((state, Level.APPLICATION), *elements))


def over_ranges(
    meaning: Meaning, axes: Sequence[Axis], fixed: Sequence[int], entry: Entries
) -> terms.Array:
    """The part of an array at one position along its written-out axes."""

    def at_ranges(*at: Position) -> Term:
        positions, ranges = iter(fixed), iter(at)
        return entry(*(next(positions if isinstance(x, int) else ranges) for x in axes))

    return meaning.array([x for x in axes if isinstance(x, tuple)], at_ranges)
