"""Terms as a reader wants them: the author's names, short indices, and the library's words."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count, groupby

from otcheck.export import names, terms
from otcheck.export.form import Form
from otcheck.export.printing import Level, Printer, Text, application, bare
from otcheck.export.terms import Argument, Array, Name, NotCoveredError
from otcheck.kernel.proof.naming import SIGN, sort_of
from otcheck.kernel.proof.symbols import Position, indices
from otcheck.kernel.proof.translator import Place

_LETTERS, _FOR_TUPLES, _FOR_TIMES, _FOR_STATES = "ijklabtuvw", "STUV", "tsu", "xyz"
_BINDERS = {"maximum": "Max", "minimum": "Min"}


class ReadablePrinter(Printer):
    """It leaves a gap for each of the author's names. `avoided` are kept from the indices."""

    def __init__(self, form: Form, avoided: Iterable[str]) -> None:
        super().__init__(form.reading.symbols, form.printer.variables)
        self._sizes = {
            sort: Name(str(x) if str(x).isidentifier() else f"size_{x}")
            for x, sort in form.sets.items()
        }
        self._variables = {
            (name, fixed): Name("_".join([_word(form, name), *map(str, fixed)]))
            for name, fixed, _ in form.variables
        }
        self.names = [*self._sizes.values(), *self._variables.values()]
        self._avoided = set(avoided)
        self._scope: dict[int, str] = {}

    def variable(self, name: str, fixed: Iterable[int] = ()) -> str:
        return names.gap(self._variables[name, tuple(fixed)])

    def size(self, sort: int) -> str:
        return names.gap(self._sizes[sort])

    def index(self, i: int) -> str:
        """One that is not in scope stands only where a named term does not depend on it."""
        if i not in self._scope and sort_of(i) >= terms.STATE:
            raise NotCoveredError("a definition that reads the state of an iteration")
        return self._scope.get(i) or f"(any {self.set_of((i,))})"

    @contextmanager
    def binding(self, bound: Iterable[int]) -> Iterator[None]:
        with self._scoped({}):
            for i in bound:
                letters = _letters(sort_of(i))
                spare = chain(letters, (f"{letters[0]}{n}" for n in count(1)))
                taken = self._avoided | names.identifiers(" ".join(self._scope.values()))
                self._scope[i] = next(x for x in spare if x not in taken)
            yield

    @contextmanager
    def _scoped(self, more: dict[int, str]) -> Iterator[None]:
        outer, self._scope = self._scope, self._scope | more
        try:
            yield
        finally:
            self._scope = outer

    @contextmanager
    def apart(self) -> Iterator[None]:
        """For a text that stands outside the one that is being printed."""
        outer, self._scope = self._scope, {}
        try:
            yield
        finally:
            self._scope = outer

    def spelled(self, x: Argument) -> Text:
        match x:
            case terms.Abbreviation(meaning, shown):
                try:
                    return self.spelled(shown())
                except NotCoveredError:
                    return self.spelled(meaning)
            case terms.Named(name, arguments, at):
                return application(names.gap(name), *map(self.text, arguments), *self.elements(at))
            case terms.Lookup(vector):
                with self._scoped({indices(vector.at)[0]: self.point(x)}):
                    return self.spelled(vector.bodies[0])
            case terms.Call(terms.Function("Rinv"), (of,)):
                return f"/ {self.text(of, Level.APPLICATION)}", Level.SIGN
            case terms.Call(terms.Function("branch"), parts):
                texts = (self.text(part, Level.IMPLIES) for part in parts)
                return "If {} then {} else {}".format(*texts), Level.TOP
            case terms.Call(terms.Function(name), (Array(at=at) as of,)) if name in _BINDERS:
                if len(at) <= 2 and _is_simple(of):
                    with self.binding(indices(at)):
                        body = self.text(of.bodies[0], Level.BINDER)
                        binders = " ".join(map(self.binders, at))
                        return f"{_BINDERS[name]} {binders}, {body}", Level.BINDER
            case Array() if _is_simple(x, 2) and (len(x.axes) == 1 or not x.is_joined):
                return self._function(x)
        return super().spelled(x)

    def unpaired(self, pair: str, at: Place, body: str) -> str:
        if len(own := indices(at)) > 2:
            return super().unpaired(pair, at, body)
        return f"let ({', '.join(map(self.index, own))}) := {pair} in {body}"

    def substituted(self, index: int, point: terms.Term, x: terms.Term) -> Text:
        with self._scoped({index: self.text(point)}):
            return self.spelled(x)

    def element(self, *at: Position) -> str:
        return re.sub(r"\(pair_of \(left_of (\w+)\) \(right_of \1\)\)", r"\1", super().element(*at))

    def _function(self, x: Array) -> Text:
        """`fun i => f a i` is written `f a`. Along a product of two ranges, i is a pair."""
        with self.binding(position[0] for position in x.at):
            letters = [self.index(position[0]) for position in x.at]
            components = {
                i: f"({side} {letter})"
                for position, letter in zip(x.at, letters, strict=True)
                if len(position) == 2
                for i, side in zip(position, ("left_of", "right_of"), strict=True)
            }
            with self._scoped(components):
                body, level = self.spelled(x.bodies[0])
        head = body.removesuffix("".join(f" {letter}" for letter in letters))
        is_bare = head != body and names.identifiers(head).isdisjoint(letters)
        if level == Level.APPLICATION and is_bare:
            return application(head)
        groups = groupby(zip(x.axes, letters, strict=True), key=lambda pair: pair[0])
        binders = " ".join(
            f"({' '.join(letter for _, letter in same)} : {bare(self.set(axis))})"
            for axis, same in groups
        )
        return (f"fun {binders} => {body}", Level.TOP) if binders else (body, level)


def _letters(sort: int) -> str:
    if sort >= terms.STATE:
        return _FOR_TIMES if terms.is_time(sort) else _FOR_STATES
    return _FOR_TUPLES if sort > SIGN else _LETTERS


def _is_simple(x: Array, most: int = 1) -> bool:
    """Whether each axis is a product of at most so many ranges."""
    return all(isinstance(axis, tuple) and len(axis) <= most for axis in x.axes)


def _word(form: Form, name: str) -> str:
    """A theorem is about what generates a matrix, such as its points, and not about the matrix."""
    generator = form.reading.statement.domains[name].parameter_name
    return f"{name}_{generator}" if generator and name not in form.members else name
