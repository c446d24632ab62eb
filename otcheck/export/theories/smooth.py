"""Lambert's W, and the trigonometric functions."""

from collections.abc import Mapping
from functools import partial

from otcheck.export.meaning import Entry, Meaning, entrywise
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Premise, Prover
from otcheck.export.terms import NON_NEGATIVE, ZERO, Function, Term, compare, term
from otcheck.export.theories.enclosures import decimal, exp_bound
from otcheck.export.theories.exponentials import EXP
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application

_NAMES = {
    "lambertw": "lambertw",
    "sin": "sin",
    "cos": "cos",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
}
FUNCTIONS = {kind: Function(name, kind) for kind, name in _NAMES.items()}


class Smooth(Theory):
    library = "Smooth"
    kinds = tuple(FUNCTIONS)

    def atoms(self) -> Mapping[str, Entry]:
        return {kind: entrywise(partial(_entry, kind)) for kind in FUNCTIONS}

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        return FUNCTIONS[kind]

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        kind, (x,), y = of.definition.kind, prover.arguments(of), prover.call(of)
        if (kind, name) == ("lambertw", "value"):
            return _around_lambertw(prover, of, number)
        sin, cos = FUNCTIONS["sin"], FUNCTIONS["cos"]
        within = [(NON_NEGATIVE, term(1) + x), (NON_NEGATIVE, 1 - x)]
        facts: dict[str, list[Premise]] = {
            "lambertw equation": [(ZERO, y * EXP(y) - x), (NON_NEGATIVE, x)],
            "sin circle": [(ZERO, y * y + cos(x) * cos(x) - 1)],
            "sin lower": [(NON_NEGATIVE, y + 1)],
            "sin upper": [(NON_NEGATIVE, 1 - y)],
            "cos lower": [(NON_NEGATIVE, y + 1)],
            "cos upper": [(NON_NEGATIVE, 1 - y)],
            "arcsin inverse": [(ZERO, sin(y) - x), *within],
            "arccos inverse": [(ZERO, cos(y) - x), *within],
            "arccos lower": [(NON_NEGATIVE, y)],
            "arctan inverse": [(ZERO, sin(y) - x * cos(y))],
        }
        return prover.fact(f"{kind} {name}", x, *facts[f"{kind} {name}"])


def _entry(kind: str, meaning: Meaning, x: Term) -> Term:
    """The library has Lambert's W only where its argument is not negative."""
    if kind == "lambertw":
        meaning.oblige(compare(0, "<=", x))
    if kind in ("arcsin", "arccos"):
        meaning.oblige(compare(-1, "<=", x), compare(x, "<=", 1))
    return FUNCTIONS[kind](x)


def _around_lambertw(prover: Prover, of: Application, is_upper: int) -> Fact:
    """At a bound w, the equation w exp(w) = x fails to one side: exp(w) is not x / w."""
    (argument, bound), value = decimal(of, is_upper), prover.call(of)
    x, w = term(argument), term(bound)
    if bound == 0:
        return Fact(NON_NEGATIVE, value, prover.lemma("lambertw_sign", [x]))
    e, other_side = term(argument / bound), exp_bound(prover, bound, argument / bound, not is_upper)
    if is_upper:
        start = prover.evident("lambertw_at_most", [x, w, e], (NON_NEGATIVE, x), (NON_NEGATIVE, w))
        gap, rest = w - value, w * e - x
    else:
        start = prover.evident("lambertw_at_least", [x, w, e], (NON_NEGATIVE, w))
        gap, rest = value - w, x - w * e
    return Fact(NON_NEGATIVE, gap, applied(start, other_side, prover.decide(NON_NEGATIVE, rest)))
