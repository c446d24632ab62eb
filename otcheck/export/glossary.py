"""The author's named terms as local definitions. They are those that the LaTeX shows by name."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, cast

from otcheck.export import members, names
from otcheck.export.meaning import Meaning, Reading, Value
from otcheck.export.printing import Level
from otcheck.export.readable import ReadablePrinter
from otcheck.export.terms import Abbreviation, Argument, Name, Named, NotCoveredError, Term
from otcheck.kernel.meaning.atom import Field, Solver
from otcheck.kernel.meaning.atoms.sources import Constant, Labelled
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.symbols import Axis, Position, indices
from otcheck.kernel.proof.translator import Place
from otcheck.language.calls import Call
from otcheck.notation import latex, tex
from otcheck.notation.axes import StepAxes
from otcheck.notation.definitions import Definitions, Helper, Usage


class Glossary:
    """Use it within `notation.names.naming`. It gains a definition when a text first needs that."""

    def __init__(self, statement: Statement, calls: Sequence[Call]) -> None:
        self._definitions = Definitions(StepAxes(statement), calls)
        own = [x.atom.label for x in statement.steps if isinstance(x.atom, Labelled)]
        own += [name for call in calls for name in call.arguments if name.isidentifier()]
        self._words = {tex.symbol(name): name for name in own}
        for name in (call.name for call in calls if call.name.isidentifier()):
            self._words[latex.of_helper(name)] = name.lstrip("_") or name
        self.printer: ReadablePrinter
        self.names: dict[Helper, Name] = {}
        self.lines: list[tuple[str, list[Name]]] = []
        """Each `let` with its parameters, after those that it uses."""

    @property
    def words(self) -> list[str]:
        return list(self._words.values())

    def meaning(self, reading: Reading, infinite: Collection[int]) -> Meaning:
        """A definition is about finite numbers, so none is used where a divergence is infinite."""
        return Meaning(reading, infinite) if infinite else _Naming(reading, self, None, {})

    def usage(self, step: int, within: Helper | None) -> Usage | None:
        return self._definitions.application(step, within)

    def name(self, helper: Helper, reading: Reading) -> Name:
        if helper not in self.names:
            holes = {step: self._name(symbol) for symbol, step in helper.parameters}
            meaning, printer = _Naming(reading, self, helper, holes), self.printer
            binders = [
                f"({names.gap(name)} : {printer.type(meaning.axes_of_hole(step, helper))})"
                for step, name in holes.items()
            ]
            at = next(meaning.symbols.over(*meaning.axes(helper.body)))
            own = indices(at) if helper.pointwise is None else ()
            if len(own) > sum(isinstance(x, tuple) for x in at):
                raise NotCoveredError("a definition along a product of ranges")
            with printer.apart(), printer.binding(own):
                body = printer.text(cast(Term, meaning.written_out(helper.body, at)), Level.TOP)
                binders += filter(None, [printer.binders(own)])
            self.names[helper] = name = self._name(helper.name)
            line = f"let {' '.join([names.gap(name), *binders])} := {body} in"
            self.lines.append((line, list(holes.values())))
        return self.names[helper]

    def _name(self, symbol: str) -> Name:
        letters = re.sub(r"\\(mathrm|prime|left|right|cdot)", "", symbol)
        plain = "_".join(re.findall(r"[^\W_]+", letters))
        return Name(self._words.get(symbol, plain))


class _Naming(Meaning):
    def __init__(
        self, reading: Reading, glossary: Glossary, within: Helper | None, holes: Mapping[int, Name]
    ) -> None:
        """`holes` are the steps that stand for the parameters of the definition `within`."""
        super().__init__(reading)
        self._glossary, self._within, self._holes = glossary, within, holes

    def compute(self, step: int, at: Place) -> Value:
        value = self.written_out(step, at)
        usage = self._glossary.usage(step, self._within)
        if isinstance(value, float) or step in self._holes or not (usage and self._fits(usage)):
            return value
        return Abbreviation(value, partial(self._applied, usage, at))

    def written_out(self, step: int, at: Place) -> Value:
        if self._within and step in self._holes:
            return Named(self._holes[step], (), at if self.axes_of_hole(step, self._within) else ())
        return super().compute(step, at)

    def axes_of_hole(self, step: int, helper: Helper) -> tuple[Axis, ...]:
        """A parameter on which the definition acts entry by entry is one number."""
        return () if step in (helper.pointwise or ()) else self.axes(step)

    def _fits(self, usage: Usage) -> bool:
        """Whether the definition, at these arguments, unfolds to just what the step is."""
        helper, reads = usage.definition, self.reading.statement.variables_of
        functions = {name for name, x in members.members(self.reading).items() if not x.is_map}
        if any(functions.intersection(reads[step]) for step in usage.arguments):
            return False
        for (_, hole), argument in zip(helper.parameters, usage.arguments, strict=True):
            axes, is_whole = self.axes_of_hole(hole, helper), hole not in (helper.pointwise or ())
            if _has_fixed(axes) or (is_whole and axes != self.axes(argument)):
                return False
        if any(
            isinstance(self.atom(x), Constant)
            for x in (*usage.arguments, *(x for _, x in helper.parameters))
        ):
            return False
        if usage.body != helper.body and any(map(self._is_choice, usage.inside)):
            return False
        return helper.pointwise is not None or not _has_fixed(self.axes(helper.body))

    def _is_choice(self, step: int) -> bool:
        """Whether it reads one of several optima, which each step picks on its own."""
        if not isinstance(atom := self.atom(step), Field):
            return False
        source = self.atom(self.steps[step].args[0])
        return isinstance(source, Solver) and atom.field in source.ambiguous

    def _applied(self, usage: Usage, at: Place) -> Named:
        helper, arguments = usage.definition, list[Argument]()
        for (_, hole), step in zip(helper.parameters, usage.arguments, strict=True):
            if hole in (helper.pointwise or ()):
                arguments.append(self.number(step, *at))
            else:
                ranges = [x for x in self.axes(step) if isinstance(x, tuple)]
                arguments.append(self.array(ranges, partial(self._along_ranges, step)))
        name = self._glossary.name(helper, self.reading)
        return Named(name, tuple(arguments), at if helper.pointwise is None else ())

    def _along_ranges(self, step: int, *at: Position) -> Any:
        positions = iter(at)
        return self.number(step, *(0 if x == 1 else next(positions) for x in self.axes(step)))


def _has_fixed(axes: Sequence[Axis]) -> bool:
    return any(isinstance(x, int) and x > 1 for x in axes)
