"""Floors and ceilings."""

from collections.abc import Mapping
from typing import Any

from otcheck.export.meaning import Entry, Meaning, entrywise
from otcheck.export.proving.prover import Fact, Prover, Rewrite
from otcheck.export.proving.rewriting import Rewritten, of_number
from otcheck.export.terms import (
    NON_NEGATIVE,
    POSITIVE,
    Abbreviation,
    Call,
    Function,
    Kind,
    Term,
    term,
)
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import Poly

FLOOR = Function("floor", "floor")


class Floors(Theory):
    library = "Products"
    kinds = ("floor",)

    def atoms(self) -> Mapping[str, Entry]:
        return {"floor": entrywise(lambda _, x: FLOOR(x)), "ceil": entrywise(_ceiling)}

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        return FLOOR

    def sign(self, prover: Prover, call: Call, kind: Kind) -> str:
        (x,) = list[Any](call.arguments)
        return prover.evident("floor_sign", [x], (NON_NEGATIVE, x))

    def rewrites(self) -> Mapping[str, Rewrite]:
        return {FLOOR.name: of_number(_floor)}

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        (x,) = prover.arguments(of)
        rest = x - prover.call(of)
        claim = {"below": (NON_NEGATIVE, rest), "within 1": (POSITIVE, 1 - rest)}[name]
        return prover.fact(f"floor {name}", x, claim)


def _ceiling(meaning: Meaning, x: Term) -> Term:
    return Abbreviation(-FLOOR(-x), lambda: Function("ceiling")(x))


def _floor(prover: Prover, function: Function, x: Term, poly: Poly) -> Rewritten:
    if poly.constant is None:
        return prover.rewritten(function.symbol(x))
    n = term(whole := poly.constant.floor())
    premises = (NON_NEGATIVE, x - n), (POSITIVE, n + 1 - x)
    return Rewritten(n, prover.evident(f"floor_exactly ({whole})", [x], *premises))
