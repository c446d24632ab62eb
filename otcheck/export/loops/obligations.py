"""The obligations of a loop, each about the rows and the states that its variables stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from otcheck.export import terms
from otcheck.export.form import Form
from otcheck.export.indices.instances import form_at
from otcheck.export.meaning import Meaning, Reading
from otcheck.export.method import Result
from otcheck.export.printing import Level, Printer, applied
from otcheck.export.terms import Moment, Notation, NotCoveredError, Proposition, Term
from otcheck.export.theories.horizons import END, START, Timeline, over_ranges, real
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.proof.loops.formulas import Node, statement_of, steps_of
from otcheck.kernel.proof.loops.rows import Rows, Time
from otcheck.kernel.proof.loops.rule import Goal, Loop, Stage, Use
from otcheck.kernel.proof.symbols import Position
from otcheck.kernel.proof.translator import Place

Counters = Mapping[str, Position]
"""The natural number that each counter of an obligation is."""


@dataclass(frozen=True, eq=False)
class Obligation:
    goal: Goal
    stage: Stage
    uses: Sequence[Use]
    result: Result


class Instances:
    """Prints the terms of one clause's obligations. `plain` reads the statement's own variables."""

    def __init__(self, loop: Loop, plain: Reading, printer: Printer) -> None:
        self._formulas, self._plain, self._printer = loop.formulas, plain, printer
        self._meanings: dict[Node, tuple[Meaning, int]] = {}

    def moment(self, time: Time, counters: Counters) -> Moment:
        starts = {"": START, self._formulas.horizon: END, **counters}
        return Moment.after(starts[time.base], time.offset)

    def entry(self, of: Node, *at: Position) -> Term:
        """Of an array that may have axes of time."""
        meaning, step = self._meaning(of)
        return meaning.number(step, *at)

    def _meaning(self, of: Node) -> tuple[Meaning, int]:
        if of not in self._meanings:
            stated = self._formulas.node(Compare("=="), of, of)
            statement = statement_of(stated, self._formulas.domains)
            reading = Timeline(replace(self._plain, statement=statement)).reading
            self._meanings[of] = Meaning(reading), steps_of(of)[1][of]
        return self._meanings[of]

    def state(self, of: Node, time: Position, *at: Position) -> Term:
        """A row of a variable, the state of a running array, or an extreme."""
        if of.atom.name == "power":
            parts = (self.entry(of.args[0]), Level.APPLICATION), (time, Level.ATOM)
            return Notation("{} ^ {}", Level.POWER, parts)
        if not (times := list(self._formulas.times(of))):
            return self.entry(of)
        if of.atom.name in ("cumsum_along", "cumprod"):
            time = Moment.after(time, -1)
        return self.entry(of, *at[: times[0]], time, *at[times[0] :])

    def row_axes(self, of: Node) -> list[Any]:
        meaning, step = self._meaning(of)
        return [x for x in meaning.axes(step) if not terms.is_along_time(x)]

    def _value(self, rows: Rows, counters: Counters, name: str, *at: Position) -> Term:
        if name in rows.meanings:
            of, time = rows.meanings[name]
            return self.state(of, self.moment(time, counters), *at)
        if name in rows.domains:
            return real(self.moment(Time(name), counters))
        if name in self._plain.sizes:
            return terms.card(self._plain.sizes[name])
        return terms.Variable(name, at)

    def condition(self, term: Node, rows: Rows, counters: Counters) -> Proposition:
        """That every entry of a term of an obligation holds."""
        statement = statement_of(term, {**self._formulas.domains, **rows.domains})
        sizes = {n: x for n, x in self._plain.sizes.items() if not terms.is_along_time(x)}

        def value(name: str, at: Place) -> Term:
            return self._value(rows, counters, name, *at)

        meaning = Meaning(replace(self._plain, statement=statement, sizes=sizes, value=value))
        last = len(statement.steps) - 1
        return meaning.every(meaning.axes(last), partial(meaning.condition, last))

    def theorem(self, obligation: Obligation, counters: Counters) -> tuple[Form, str]:
        """The form of an obligation, and its proof from its hypotheses on."""
        sizes, printer, rows = self._plain.sizes, self._printer, obligation.goal.rows
        form, proof = form_at(obligation.result, sizes)
        if any(isinstance(sizes[name], int) for name in form.sets):
            raise NotCoveredError("obligations of which only some write a size out")
        if form.solvers or form.scope.divergences:
            raise NotCoveredError("an obligation with a solver or an infinite divergence")
        arguments = [printer.set(sizes[name]) for name in form.sets]
        for name, fixed, _ in form.variables:
            entry = partial(self._value, rows, counters, name)
            if name in rows.meanings:
                meaning = self._meaning(of := rows.meanings[name][0])[0]
                array = over_ranges(meaning, self.row_axes(of), fixed, entry)
                arguments.append(printer.text(array))
            elif name in rows.domains or name in sizes:
                arguments.append(printer.text(entry()))
            else:
                arguments.append(printer.variable(name, fixed))
        return form, applied(proof, *arguments)
