"""Products along an axis."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning, reduction
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover, Rewrite
from otcheck.export.proving.rewriting import Rewritten
from otcheck.export.terms import NON_NEGATIVE, POSITIVE, ZERO, Array, Call, Function, Kind, Term
from otcheck.export.theories.exponentials import EXP, LOG
from otcheck.export.theories.parts import STEP
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application, Axis, indices

PRODUCT = Function("product_of", "prod")


class Products(Theory):
    library = "Products"
    kinds = joined = ("prod",)

    def atoms(self) -> Mapping[str, Entry]:
        return {"prod": reduction(_product)}

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        return PRODUCT

    def sign(self, prover: Prover, call: Call, kind: Kind) -> str:
        (x,) = list[Any](call.arguments)
        return _by_entries(prover, "positive" if kind == POSITIVE else "sign", x)

    def rewrites(self) -> Mapping[str, Rewrite]:
        return {PRODUCT.name: _of_positive_entries}

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        (x,), value = prover.arguments(of), prover.call(of)
        if name in ("sign", "positive"):
            kind = NON_NEGATIVE if name == "sign" else POSITIVE
            return Fact(kind, value, _by_entries(prover, name, x))
        logarithm = _sum_of_logs(prover, x)
        a, b = {"exponential": (value, EXP(logarithm)), "logarithm": (LOG(value), logarithm)}[name]
        lemma = prover.lemma("sign_of_comparison Zero", [a, b])
        return Fact(ZERO, a - b, applied(lemma, _by_entries(prover, name, x)))


def _product(meaning: Meaning, axes: list[Axis], x: Callable[..., Term]) -> Term:
    array = meaning.array(axes, x, is_joined=True)
    return PRODUCT(array) if indices(axes) else terms.multiply(array.bodies)


def _by_entries(prover: Prover, name: str, x: Array) -> str:
    signs = prover.each(NON_NEGATIVE if name == "sign" else POSITIVE, x)
    return applied(f"prod_{name}", prover.text(x), signs)


def _sum_of_logs(prover: Prover, x: Array) -> Term:
    return prover.total(x.axes, lambda *at: LOG(x.entry(*at)))


def _of_positive_entries(prover: Prover, call: Call) -> Rewritten:
    (x,) = prover.arrays(call)
    steps = [STEP(y) - 1 for y in x.bodies]
    if all(prover.as_tensor(step)() == 0 for step in steps):
        pairs = zip(x.bodies, steps, strict=True)
        signs = [prover.lemma("positive_by_step", [y], (ZERO, step)) for y, step in pairs]
        proof = applied("prod_exponential", prover.text(x), prover.printer.for_each(x, signs))
        return prover.via(proof, EXP(_sum_of_logs(prover, x)))
    return prover.rewritten(replace(call, is_symbol=True))
