"""The parts of a statement that are shown by name: lets, helpers, and whatever is too long.

A definition is read off the statement's own steps, and a step is shown as its application only if
it has the same structure. So the formula is faithful whatever the calls say, as it must be for
calls that come from a file.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from otcheck.kernel.meaning.atom import Kind
from otcheck.kernel.meaning.atoms.scopes import BoundVariable
from otcheck.kernel.meaning.atoms.sources import Constant, Let, Marked, Variable
from otcheck.kernel.meaning.atoms.structure import Index
from otcheck.kernel.meaning.atoms.transport import Transport
from otcheck.language.calls import Call
from otcheck.notation import binders, latex
from otcheck.notation.axes import UNIT, AxisRole, StepAxes
from otcheck.notation.tex import primed, subscripted, symbol
from otcheck.notation.unicode_text import look

LONGEST_PART = 50
"""In operations. Longer parts get a name, or shared ones could make a formula exponential."""
LONGEST_COST = 5
"""A cost matrix stands in a subscript."""
MAX_PARAMETERS = 3
"""A helper with more shows only those that differ between its calls."""

_STANDARD = ("exp", "log", "sin", "cos", "max", "min", "det", "tr")
"""A reader would take a helper of one of these names for the function, and skip its definition."""

Parameters = tuple[tuple[str, int], ...]
"""Each symbol, with the step that it stands for."""


@dataclass(frozen=True, eq=False)
class Helper:
    name: str
    body: int
    parameters: Parameters
    inside: frozenset[int]
    """The steps of the body, down to the parameters."""
    pointwise: frozenset[int] | None
    """If the body is one number, the parameters for which an array acts entry by entry."""


@dataclass(frozen=True)
class Usage:
    definition: Helper
    body: int
    arguments: tuple[int, ...]
    inside: frozenset[int]


class Definitions:
    def __init__(self, axes: StepAxes, calls: Sequence[Call], links: Collection[int] = ()) -> None:
        """The `links` of chains are written out at any length, as are terms that only they use."""
        self.axes, self.statement, self.steps = axes, axes.statement, axes.statement.steps
        self._by_name: dict[str, list[Helper]] = defaultdict(list)
        self._named: dict[int, Usage] = {}
        bound = (x for x in range(len(self.steps)) if not self._is_plain(x))
        names = [*map(symbol, self.statement.domains)]
        names += [binders.variable(self.statement, step) for step in bound]
        self._taken = {*map(look, names), *_STANDARD}
        self._heads = {look(latex.head(step.atom)) for step in self.steps}
        self._calls = list(filter(self._is_usable, calls))
        self._under_lets = {step.args[0] for step in self.steps if isinstance(step.atom, Let)}
        self.labels: dict[Helper, str] = {}
        """The labels of the definitions that have been used, in that order."""
        helpers = defaultdict(list)
        for call in self._calls:
            helpers[call.name].append(call)
        for same in helpers.values():
            self._name_helper(same)
        terms = {arg for link in links for arg in self.steps[link].args}
        parts = {arg for i, step in enumerate(self.steps) if i not in links for arg in step.args}
        self._name_the_rest({*links, *terms - parts})

    def application(self, step: int, within: Helper | None) -> Usage | None:
        """Within another definition, it also takes those parameters that it depends on."""
        found = self._named.get(step)
        if found is None or within is None:
            return found
        barred = frozenset(hole for _, hole in within.parameters)
        if found.body in barred:
            return None
        needed = tuple(pair for pair in within.parameters if pair[1] in found.inside)
        if not needed:
            return found
        own = zip((name for name, _ in found.definition.parameters), found.arguments, strict=True)
        return self._apply(found.definition.name, found.body, (*own, *needed), barred)

    def label(self, definition: Helper) -> str:
        if definition not in self.labels:
            name = definition.name
            is_head = definition.parameters and look(name) in self._heads
            copies = (f"{{{name}}}^{{({copy})}}" for copy in count(2))
            candidates = copies if is_head else chain([name], copies)
            self.labels[definition] = next(x for x in candidates if look(x) not in self._taken)
            self._taken.add(look(self.labels[definition]))
        return self.labels[definition]

    def _is_usable(self, call: Call) -> bool:
        steps = (call.step, *call.arguments.values())
        return (
            all(name.isidentifier() for name in (call.name, *call.arguments))
            and all(0 <= step < len(self.steps) for step in steps)
            and self._is_number(call.step)
            and not isinstance(self.steps[call.step].atom, Marked)
        )

    def _name_helper(self, calls: list[Call]) -> None:
        varying = {
            key
            for call in calls
            for key, step in call.arguments.items()
            if calls[0].arguments.get(key) != step
        }
        has_variants = len({call.numbers for call in calls}) > 1
        for call in sorted(calls, key=self._narrowness):
            name, body, step = latex.of_helper(call.name), call.step, self.steps[call.step]
            if isinstance(step.atom, Let):
                if len(calls) == 1:
                    continue
                name, body = symbol(step.atom.label), step.args[0]
            elif self._operations(body, set(call.arguments.values())) < 2:
                continue
            if has_variants and call.numbers:
                name = subscripted(name, re.sub(r"[^\d.,/e-]", "", ",".join(call.numbers)))
            parameters = self._shown(call, body, varying)
            steps = [step for _, step in parameters]
            if len(set(steps)) < len(steps) and not self._existing(name, body):
                continue  # f(x, x) does not show which parameter stands where.
            if parameters or call.step not in self._under_lets:
                self._named[call.step] = self._apply(name, body, parameters)

    def _narrowness(self, call: Call) -> tuple[int, bool, int]:
        """The most general call has the most distinct arguments, and none that shows a length.

        It also uses them least: any further use is by something that the helper closes over.
        """
        arguments = set(call.arguments.values())
        inside = self._below(call.step, arguments)
        uses = sum(part in arguments for step in inside for part in self._parts(step))
        return -len(arguments), any(map(self._shows_a_length, arguments)), uses

    def _shown(self, call: Call, body: int, varying: set[str]) -> Parameters:
        given = {key: step for key, step in call.arguments.items() if self._is_number(step)}
        inside = self._below(body, set(given.values()))
        has_names = any(isinstance(self.steps[step].atom, Let) for step in inside)
        sizes = {Variable(name) for name in self.statement.sizes}
        is_brief = len(given) <= MAX_PARAMETERS and not has_names
        return tuple(
            (symbol(key), step)
            for key, step in given.items()
            if key in varying or (is_brief and self.steps[step].atom not in sizes)
        )

    def _is_number(self, step: int) -> bool:
        return self.steps[step].atom.gives is Kind.NUMBER

    def _name_the_rest(self, written_out: set[int]) -> None:
        lengths: list[int] = []
        costs = {step.args[2] for step in self.steps if isinstance(step.atom, Transport)}
        for position, step in enumerate(self.steps):
            own = len(step.atom.entries) if isinstance(step.atom, Constant) else 1
            length = own + sum(lengths[arg] for arg in self._parts(position))
            limit = {Kind.NUMBER: LONGEST_PART, Kind.CONDITION: 3 * LONGEST_PART}
            if position in self._named:
                arguments = self._named[position].arguments
                length = 1 + sum(lengths[arg] for arg in arguments)
            if isinstance(step.atom, Let) and position not in self._named:
                self._named[position] = self._apply(symbol(step.atom.label), step.args[0], ())
                length = 1
            elif position not in self._named and (
                short := binders.short_name(self.statement, position)
            ):
                self._named[position], length = self._new(short, position, ()), 1
            elif position in costs and length > LONGEST_COST and position not in self._named:
                self._named[position], length = self._new(self._spare("C"), position, ()), 1
            elif length > limit.get(step.atom.gives, length) and position not in written_out:
                # An application that is too long gives way, as its arguments have no name.
                name = self._spare("T" if self._is_number(position) else "Q")
                self._named[position], length = self._new(name, position, ()), 1
            lengths.append(length)

    def _spare(self, name: str) -> str:
        """A name of our own may be used in any helper, so it must be none of their parameters."""
        helpers = (helper for same in self._by_name.values() for helper in same)
        parameters = {symbol for helper in helpers for symbol, _ in helper.parameters}
        while name in parameters:
            name = primed(name)
        return name

    def _apply(
        self, name: str, body: int, parameters: Parameters, barred: frozenset[int] = frozenset()
    ) -> Usage:
        return self._existing(name, body, barred) or self._new(name, body, parameters)

    def _existing(self, name: str, body: int, barred: frozenset[int] = frozenset()) -> Usage | None:
        """A use of an earlier definition that fits, without the steps `barred` inside it."""
        matches = (self._match(definition, body) for definition in self._by_name[name])
        return next((x for x in matches if x and barred.isdisjoint(x.inside)), None)

    def _new(self, name: str, body: int, parameters: Parameters) -> Usage:
        free = self._below(body, (x for _, x in parameters)) & self.statement.scoped.get(
            body, set()
        )
        parameters += tuple((binders.variable(self.statement, x), x) for x in sorted(free))
        holes = {step: key for key, step in reversed(parameters) if step != body}
        inside = self._below(body, set(holes))
        used = {arg for step in inside for arg in self._parts(step)}
        steps = [x for x in dict.fromkeys(step for _, step in parameters) if x in used & set(holes)]
        taken = {symbol(size) for size in self.statement.sizes} | {name}
        for atom in (self.steps[step].atom for step in inside):
            taken |= {symbol(atom.label)} if isinstance(atom, Variable | Let) else set()
        taken |= {binders.variable(self.statement, x) for x in inside if not self._is_plain(x)}
        taken |= {latex.of_helper(call.name) for call in self._calls if call.step in inside}
        for step in steps:
            while holes[step] in taken:
                holes[step] = primed(holes[step])
            taken.add(holes[step])
        definition = Helper(name, body, tuple((holes[x], x) for x in steps), inside, None)
        definition = replace(definition, pointwise=self._pointwise(definition))
        self._by_name[name].append(definition)
        return Usage(definition, body, tuple(steps), inside)

    def _pointwise(self, definition: Helper) -> frozenset[int] | None:
        holes = {step for _, step in definition.parameters}
        whole = {x for x in definition.inside if not self._acts_on_entries(x)}
        outer = self._below(definition.body, holes | whole)
        edge = {definition.body, *(arg for x in outer for arg in self.steps[x].args)} - outer
        inner = set().union(*(self._below(x, holes) for x in edge - holes))
        pointwise = edge & holes - {arg for x in inner for arg in self.steps[x].args}
        return None if any(self.axes.of[x] for x in edge - pointwise) else frozenset(pointwise)

    def _acts_on_entries(self, step: int) -> bool:
        return self.steps[step].atom.entrywise and step not in self.axes.opaque

    def _match(self, definition: Helper, body: int) -> Usage | None:
        bound: dict[int, int | None] = {step: None for _, step in definition.parameters}
        pending, seen, inside = [(definition.body, body)], set(), set()
        while pending:
            if (pair := pending.pop()) in seen:
                continue
            seen.add(pair)
            pattern, step = pair
            if pattern in bound:
                is_free = pattern in (definition.pointwise or ())
                if not (is_free or self._fits(definition, pattern, step)) or bound[pattern] not in (
                    None,
                    step,
                ):
                    return None
                bound[pattern] = step
                continue
            one, other = self.steps[pattern], self.steps[step]
            alike = (pattern in self.axes.opaque) == (step in self.axes.opaque)
            if one.atom != other.atom or len(one.args) != len(other.args) or not alike:
                return None
            inside.add(step)
            pending += zip(one.args, other.args, strict=True)
        arguments = tuple(step for step in bound.values() if step is not None)
        return Usage(definition, body, arguments, frozenset(inside))

    def _fits(self, definition: Helper, parameter: int, argument: int) -> bool:
        """An array of other lengths may take the place of a parameter, if no length is shown."""
        ours, theirs = self.axes.of[parameter], self.axes.of[argument]
        if ours == theirs:
            return True
        kinds = ([(x == UNIT, x.sort > AxisRole.CUT) for x in axes] for axes in (ours, theirs))
        is_plain = all(x.sort <= AxisRole.CUT for x in ours) and next(kinds) == next(kinds)
        return is_plain and not any(map(self._shows_a_length, {parameter, *definition.inside}))

    def _shows_a_length(self, step: int) -> bool:
        atom = self.steps[step].atom
        parts = atom.parts if isinstance(atom, Index) else ()
        return (
            atom.name in ("mean", "roll", "roll_by")
            or step in self.axes.opaque
            or (isinstance(atom, BoundVariable) and bool(self.axes.of[step]))
            or any(axis.sort in (AxisRole.LOOSE, AxisRole.CUT) for axis in self.axes.of[step])
            or any(x < 0 if type(x) is int else x not in (None, ..., slice(None)) for x in parts)
        )

    def _below(self, root: int, stops: Iterable[int]) -> frozenset[int]:
        """The root and what it is made of, without the stops and what only they are made of."""
        found, pending, stops = set(), [root], set(stops)
        while pending:
            if (step := pending.pop()) not in found and step not in stops:
                found.add(step)
                pending += self._parts(step)
        return frozenset(found)

    def _is_plain(self, step: int) -> bool:
        return not isinstance(self.steps[step].atom, BoundVariable)

    def _parts(self, step: int) -> tuple[int, ...]:
        """The arguments that are shown. That of a bound variable only gives it a shape."""
        return self.steps[step].args if self._is_plain(step) else ()

    def _operations(self, body: int, arguments: set[int]) -> int:
        """A helper that only renames one operation is better shown as that operation."""
        named = {x for x in self._below(body, arguments) if isinstance(self.steps[x].atom, Let)}
        steps = (self.steps[x] for x in self._below(body, arguments | named))
        return sum(bool(step.args) and step.atom.name != "field" for step in steps)
