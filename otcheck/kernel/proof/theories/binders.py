"""Iterations, as unknown functions of all that their bodies capture.

A symbol's data is the body, written without any name of the statement's. Its arguments are the
binder's ordinary arguments, the values that the body captures, the sizes that it names, and an
array that only gives the symbol its axes. So a loop is the same function in a lemma and in a goal.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, is_dataclass

from otcheck.kernel.meaning.atom import Atom, Field, NoMeaningError, Size, Solver
from otcheck.kernel.meaning.atoms.sources import Let, Variable
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.naming import SIGN
from otcheck.kernel.proof.symbols import (
    Application,
    Definition,
    Role,
    Roles,
    Sign,
    Symbols,
    Tensor,
    indices,
)
from otcheck.kernel.proof.terms import Poly
from otcheck.kernel.proof.theories import best_maps
from otcheck.kernel.proof.theories.convexity import CLASS_WORDS
from otcheck.kernel.proof.theory import Theory
from otcheck.kernel.proof.translator import Entry, Place, Translator, blank
from otcheck.kernel.proof.work import spend


class Binders(Theory):
    """`iteration` is a part of the last state or of all.

    `stuck` is a variable of an iteration, at the first step whose results are not all defined and
    finite. If that step's obligations hold, then there is no such step. Nothing is known of it, so
    they must be shown for any state.
    """

    kinds = ("iteration", "stuck")

    def is_well_formed(self, symbols: Symbols, definition: Definition) -> bool:
        return type(definition.data) is str and len(definition.arguments) >= 2

    def roles(self, application: Application) -> Roles:
        axes = application.definition.arguments[-1].axes
        return {"value": Role(axes, Sign.ANY, is_determined=not axes)}

    def atoms(self) -> Mapping[str, Entry]:
        return {
            **dict.fromkeys(("iterate", "scan"), _history),
            **dict.fromkeys(("last", "trajectory"), _of_history),
            "bound": _bound,
        }


@dataclass
class _Text:
    """A binder's body. Each line is an atom, its parameters and the earlier lines that it reads."""

    lines: list[object] = field(default_factory=list)
    captured: list[int] = field(default_factory=list)
    sizes: list[Size] = field(default_factory=list)
    """Both in the order in which the lines come to them."""


def _text(statement: Statement, binder: int) -> _Text:
    body, text = statement.bodies[binder], _Text()
    numbers = {step: k for k, step in enumerate(body.variables)}
    text.lines += ["variable" for _ in numbers]

    def head(atom: Atom) -> list[object]:
        text.sizes += atom.sizes()
        given = asdict(atom) if is_dataclass(atom) else {}
        return [atom.name, *(x for name, x in given.items() if name not in atom.sized)]

    def read(step: int) -> int:
        if step not in numbers:
            text.captured.append(step)
            numbers[step] = len(text.lines)
            text.lines.append(" ".join(["captured", *_narrowing(statement, step)]))
        return numbers[step]

    for step in body.steps:
        spend(10)
        atom, args = statement.steps[step].atom, statement.steps[step].args
        if isinstance(atom, Let):
            numbers[step] = read(args[0])
            continue
        if isinstance(atom, Field):
            solver = statement.steps[args[0]].atom
            if not isinstance(solver, Solver) or atom.field in solver.ambiguous:
                raise NoMeaningError("a choice of a solver at each step")
        if step in statement.bodies:
            inner = _text(statement, step)
            text.sizes += inner.sizes
            line = [inner.lines, *map(read, (*statement.bodies[step].ordinary, *inner.captured))]
        else:
            line = [head(atom), *map(read, args)]
        numbers[step] = len(text.lines)
        text.lines.append(line)
    results = list(map(read, body.results))
    text.lines.append([head(statement.steps[binder].atom), *results])
    return text


def _narrowing(statement: Statement, step: int) -> list[str]:
    """Words such as `strict`, if the step is a function. Each class has its own names."""
    atom = statement.steps[step].atom
    domain = statement.domains[atom.label]._built_in if isinstance(atom, Variable) else None
    if not (domain and domain.smooth):
        return []
    return [word for word in CLASS_WORDS if domain.arguments.get(word)]


def _function(translator: Translator, binder: int) -> tuple[list[object], list[Tensor | Poly]]:
    """The lines of the binder's body, and all the values of which its result is a function."""
    text, body = _text(translator.statement, binder), translator.statement.bodies[binder]
    arrays = [translator.whole(step) for step in (*body.ordinary, *text.captured)]
    if any(sort >= SIGN for x in arrays for sort in indices(x.axes)):
        # A proof lists other samples than the statement does.
        raise NoMeaningError("a function of samples")
    return text.lines, [*arrays, *map(translator.count, text.sizes)]


def _of_history(translator: Translator, step: int, at: Place) -> Poly:
    symbols, atom, (binder,) = translator.symbols, *_parts(translator, step)
    if translator.steps[binder].atom.name in best_maps.ATOMS:
        return best_maps.part(translator, step, at)
    lines, arguments = _function(translator, binder)

    def array(kind: str, which: object, like: int) -> Tensor:
        axes = translator.axes(like)
        found = symbols.define(kind, json.dumps([which, lines]), *arguments, blank(symbols, axes))
        return symbols.tensor(axes, lambda *place: found("value", *place))

    variables = translator.statement.bodies[binder].variables
    _oblige_body(translator, binder, [array("stuck", k, x) for k, x in enumerate(variables)])
    return array("iteration", [atom.name, *asdict(atom).values()], step)(*at)


def _oblige_body(translator: Translator, binder: int, values: list[Tensor]) -> None:
    """That the results are defined and finite at these values of the variables."""
    body = translator.statement.bodies[binder]
    inside = translator.binding(dict(zip(body.variables, values, strict=True)))
    for result in body.results:
        inside.whole(result)
    translator.oblige(*inside.obligations)


def _parts(translator: Translator, step: int) -> tuple[Atom, tuple[int, ...]]:
    return translator.steps[step].atom, translator.steps[step].args


def _history(translator: Translator, step: int, at: Place) -> Poly:
    raise NoMeaningError("the states of an iteration as one array")


def _bound(translator: Translator, step: int, at: Place) -> Poly:
    if step not in translator.bound:
        raise NoMeaningError("a variable outside its function")
    return translator.bound[step](*at)
