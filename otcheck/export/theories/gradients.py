"""Gradients. In Coq each is the limit of difference quotients of the function as it is written."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning, Value
from otcheck.export.terms import STATE, Array, Term
from otcheck.export.theories import best_maps
from otcheck.export.theories.jets import Calculus, Formal, Gradient
from otcheck.export.theory import Theory
from otcheck.kernel.proof.translator import Place


class Gradients(Theory):
    library = "Gradients"

    def atoms(self) -> Mapping[str, Entry]:
        return {"bound": _bound, "gradient": _gradient}


def _name(step: int) -> int:
    return terms.bound_index(step, STATE)


def _bound(meaning: Meaning, step: int, at: Place) -> Term:
    return best_maps.variable(meaning, step, at) or Formal(_name(step), at)


def _gradient(meaning: Meaning, step: int, at: Place) -> Term:
    """The function must be defined at the point, and each of its parts smooth there."""
    variable, result, where = meaning.steps[step].args
    rank = len(meaning.axes(result))
    point = meaning.array(meaning.axes(where), partial(meaning.number, where), is_joined=True)
    obligations, meaning.obligations = meaning.obligations, []
    body = meaning.number(result, *at[:rank])
    meaning.obligations = obligations
    calculus = Calculus(_name(variable), point, at[rank:])
    jet = calculus.of(body)
    _oblige_at(meaning, {variable: point}, result, at[:rank])
    meaning.oblige(*calculus.conditions)
    return Gradient(_name(variable), body, point, at[rank:], jet, calculus.conditions)


def _oblige_at(meaning: Meaning, values: Mapping[int, Array], result: int, at: Place) -> None:
    atoms = meaning.reading.atoms

    def bound(inner: Meaning, step: int, place: Place) -> Value:
        return values[step].entry(*place) if step in values else atoms["bound"](inner, step, place)

    there = Meaning(replace(meaning.reading, atoms={**atoms, "bound": bound}), meaning.infinite)
    there.number(result, *at)
    for guards, condition in there.obligations:
        with ExitStack() as branches:
            for guard in guards:
                branches.enter_context(meaning.guarded(guard))
            meaning.oblige(condition)
