"""The value of an inner problem over real numbers. It is defined where it is attained."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning, Obligation, Value
from otcheck.export.printing import Level, Printer, outline
from otcheck.export.terms import Notation, NotCoveredError, Proposition, Term
from otcheck.export.theory import Theory
from otcheck.kernel.proof.translator import Place


class Optima(Theory):
    library = "Optima"

    def atoms(self) -> Mapping[str, Entry]:
        return dict.fromkeys(("minimize", "maximize"), _value)


class Problem(NamedTuple):
    word: str
    """Whether the `least` or the `greatest` value is meant."""
    objective: Notation
    feasible: Notation


def problem(meaning: Meaning, step: int) -> Problem:
    """It ranges over the points that meet its condition, and at which its terms are defined."""
    *variables, objective, condition = meaning.steps[step].args
    axes = meaning.axes(variables[0])
    if len(variables) > 1 or any(isinstance(axis, int) for axis in axes):
        raise NotCoveredError("an inner problem over several variables, or a written-out array")
    ((x,),), atoms = meaning.symbols.over((terms.STATE,)), meaning.reading.atoms

    def bound(inner: Meaning, variable: int, at: Place) -> Value:
        if variable != variables[0]:
            return atoms["bound"](inner, variable, at)
        parts = tuple((position, Level.ATOM) for position in (x, *at))
        level = Level.APPLICATION if at else Level.ATOM
        return Notation(" ".join("{}" for _ in parts), level, parts)

    def nested(inner: Meaning, field: int, at: Place) -> Value:
        raise NotCoveredError("an inner problem within another")

    own = {"bound": bound, "minimize": nested, "maximize": nested}
    there = Meaning(replace(meaning.reading, atoms={**atoms, **own}), meaning.infinite)
    conditions, value = _conjuncts(there.condition(condition)), there.number(objective)
    if there.choices:
        raise NotCoveredError("a transport solver within an inner problem")
    printer = Printer(meaning.symbols, list(meaning.reading.statement.domains))
    for obligation in there.obligations:
        claim = _quantified(printer, obligation, x[0])
        if x[0] in outline(printer, claim)[1]:
            conditions.append(claim)
        else:
            with ExitStack() as branches:
                for guard in obligation.guards:
                    branches.enter_context(meaning.guarded(guard))
                meaning.oblige(obligation.condition)
    distinct = {outline(printer, claim)[0]: claim for claim in conditions}
    kind = "".join("{} -> " for _ in axes) + "ℝ"

    def function(body: Term | Proposition) -> Notation:
        sets = ((terms.Range(axis), Level.ATOM) for axis in axes)
        parts = (x, Level.ATOM), *sets, (body, Level.TOP)
        return Notation(f"fun {{}} : {kind} => {{}}", Level.TOP, parts, tuple(x))

    feasible = terms.connected(terms.AND, distinct.values() or [terms.Predicate("True")])
    word = "least" if meaning.atom(step).sign == 1 else "greatest"
    return Problem(word, function(value), function(feasible))


def _value(meaning: Meaning, step: int, at: Place) -> Term:
    if meaning.atom(step).field != "value":
        raise NotCoveredError("a claim that reads more of an inner problem than its value")
    word, *functions = problem(meaning, *meaning.steps[step].args)
    meaning.oblige(terms.Predicate(f"attains_{word}", tuple(functions)))
    return terms.Function(f"{word}_value")(*functions)


def _conjuncts(x: Proposition) -> list[Proposition]:
    """Without the equation 0 = 0, which stands for no condition."""
    match x:
        case terms.Connective(terms.AND, left, right):
            return [*_conjuncts(left), *_conjuncts(right)]
        case terms.Comparison(terms.ZERO, terms.Number(a), terms.Number(b)) if a == b:
            return []
    return [x]


def _quantified(printer: Printer, obligation: Obligation, point: int) -> Proposition:
    claim = terms.connected(terms.IMPLIES, [*obligation.guards, obligation.condition])
    free = tuple((i,) for i in dict.fromkeys(outline(printer, claim)[1]) if i != point)
    return terms.Quantified(terms.FORALL, free, claim) if free else claim
