"""Gradients. In Coq each is the limit of difference quotients of the function as it is written."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

from otcheck.export import terms
from otcheck.export.jets import Calculus, Formal, Jet, Shown
from otcheck.export.meaning import Entry, Meaning, Value
from otcheck.export.printing import Level, Printer, Text, application, applied
from otcheck.export.proving.prover import Prover
from otcheck.export.proving.rewriting import Rewritten
from otcheck.export.terms import Array, Proposition, Term
from otcheck.export.theory import Theory
from otcheck.kernel.proof.naming import SORTS
from otcheck.kernel.proof.translator import Place

STATE = 26
_FIRST_VARIABLE = 1 << 40
"""A function's variable is named as an index is, by its step and beyond all that a proof uses."""


class Gradients(Theory):
    library = "Gradients"

    def atoms(self) -> Mapping[str, Entry]:
        return {"bound": _formal, "gradient": _gradient}


@dataclass(eq=False)
class Gradient(terms.Special):
    variable: int
    body: Term
    point: Array
    along: Place
    jet: Jet
    conditions: list[Proposition]
    """Under these, it is the jet's slope."""

    def spelled(self, printer: Printer) -> Text:
        return application("gradient" if self.along else "derivative", *self._arguments(printer))

    def rewritten(self, prover: Prover) -> Rewritten:
        return prover.via(self.is_slope(prover.printer, prover.show), self.jet.slope)

    def is_slope(self, printer: Printer, shown: Shown) -> str:
        lemma = "gradient_by_jet" if self.along else "derivative_by_jet"
        return applied(lemma, *self._arguments(printer), self.jet.proof(printer, shown))

    def _arguments(self, printer: Printer) -> list[str]:
        space = f"{printer.set(*self.point.axes)} -> ℝ" if self.along else "ℝ"
        with printer.binding([self.variable]):
            body = printer.text(self.body, Level.TOP)
            function = f"(fun {printer.index(self.variable)} : {space} => {body})"
        along = [printer.element(*self.along)] if self.along else []
        return [function, printer.text(self.point), *along]


def _name(step: int) -> int:
    return _FIRST_VARIABLE + step * SORTS + STATE


def _formal(meaning: Meaning, step: int, at: Place) -> Term:
    return Formal(_name(step), at)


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
