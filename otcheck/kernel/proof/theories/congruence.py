"""Equal arguments give equal values, for every symbol that does not choose."""

from collections.abc import Mapping

from otcheck.kernel.checks import require
from otcheck.kernel.proof.symbols import Application, Symbols
from otcheck.kernel.proof.terms import tidy, zero
from otcheck.kernel.proof.theories.spectra import Spectra
from otcheck.kernel.proof.theories.unknowns import Unknowns
from otcheck.kernel.proof.theory import Rule, Schema, Theory

_ARRAYS = {
    ("sinkhorn", "plan"),
    ("function", "gradient"),
    ("projection", "value"),
    *(("eigen", role) for role in ("root", "positive")),
    *((kind, "value") for kind in ("svd", "inv", *Spectra.kinds)),
    *((kind, "value") for kind in ("softmax", "entry", "iteration", *Unknowns.kinds)),
}
"""By kind and role, the arrays that are functions of the arguments. A number's role says so."""


class Congruence(Theory):
    def rules(self) -> Mapping[str, Rule]:
        arguments = {"of": "application", "and": "application", "role": "text", "number": "whole"}
        return {"congruence": Rule(congruence, arguments)}


def is_function(application: Application, role: str) -> bool:
    """Whether the arguments' values determine the role. An optimal plan, for one, is a choice."""
    return application.roles()[role].is_determined or (application.definition.kind, role) in _ARRAYS


def function_of(application: Application) -> tuple[object, ...]:
    """All that tells one function from another."""
    definition = application.definition
    return definition.kind, definition.data, *(x.axes for x in definition.arguments)


def congruence(symbols: Symbols, a: Application, b: Application, role: str, number: int) -> Schema:
    """One function at equal arguments. `number` picks an entry along the written-out axes."""
    require(function_of(a) == function_of(b), "two symbols are not of one function.")
    require(is_function(a, role), "a symbol is a choice, which its arguments do not determine.")
    premises = [
        zero(a.argument(k, *at) - b.argument(k, *at))
        for k, x in enumerate(a.definition.arguments)
        for at in symbols.over(*x.axes)
    ]
    since = symbols.next_fresh
    at = list(symbols.over(*a.roles()[role].axes))[number]
    return tidy(zero(a(role, *at) - b(role, *at)), since), premises
