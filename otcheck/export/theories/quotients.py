"""Reciprocals and roots."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning, entrywise, reduction
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Premise, Prover, Rewrite
from otcheck.export.proving.rewriting import INVERSE, Rewritten, of_number
from otcheck.export.proving.ring import spelled
from otcheck.export.terms import (
    NON_NEGATIVE,
    NON_ZERO,
    POSITIVE,
    ZERO,
    Call,
    Function,
    Kind,
    Proposition,
    Term,
    compare,
    term,
)
from otcheck.export.theories.enclosures import decimal
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application, Axis, Sign
from otcheck.kernel.proof.terms import Poly
from otcheck.kernel.proof.theories import quotients


def root(degree: int) -> Function:
    return Function("sqrt" if degree == 2 else f"root {degree}", "root", degree)


def is_root(degree: Any) -> str:
    """The proof from which all the lemmas about that root start."""
    return "sqrt_is_root" if degree == 2 else f"(root_is_root {degree - 1})"


def support(a: Term, b: Term) -> Term:
    """It is 0 exactly if a is 0 wherever b is."""
    return a * b * INVERSE(b) - a


def supported(a: Term, b: Term) -> Proposition:
    claim = terms.Connective(terms.IMPLIES, compare(b, "==", 0), compare(a, "==", 0))
    return terms.Encoded(claim, ZERO, support(a, b), "support_as_sign {} {}", (a, b))


class Quotients(Theory):
    library = "Quotients"
    kinds = ("inverse", "root")

    def atoms(self) -> Mapping[str, Entry]:
        return {
            "divide": entrywise(_divide),
            "sqrt": entrywise(_sqrt),
            "mean": reduction(_mean),
            "l2": reduction(l2),
        }

    def function(self, kind: str, data: Any, role: str) -> Function:
        return INVERSE if kind == "inverse" else root(data)

    def sign(self, prover: Prover, call: Call, kind: Kind) -> str:
        (x,), degree = list[Any](call.arguments), call.function.data
        if call.function == INVERSE:
            return applied("signed_inv", kind, prover.decide(kind, x))
        if kind == POSITIVE:
            return prover.evident(f"root_positive {is_root(degree)}", [x], (kind, x))
        return prover.evident(f"root_sign {is_root(degree)}", [x])

    def rewrites(self) -> Mapping[str, Rewrite]:
        return {
            INVERSE.name: of_number(_inverse),
            **dict.fromkeys(("sqrt", "root"), of_number(_root)),
        }

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        if of.definition.kind == "root":
            return _about_root(prover, of, name, number)
        (x,), v = prover.arguments(of), prover.call(of)
        facts: dict[str, list[Premise]] = {
            "cancels": [(ZERO, x * v - 1), (NON_ZERO, x)],
            "guarded": [(ZERO, x * x * v - x)],
            "at most 1": [(NON_NEGATIVE, 1 - x * v)],
            "sign": [(NON_NEGATIVE, v), (NON_NEGATIVE, x)],
            "positive": [(POSITIVE, v), (POSITIVE, x)],
        }
        return prover.fact(f"inverse {name}", x, *facts[name])

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"support": _support}


# Atoms.


def _divide(meaning: Meaning, x: Term, y: Term) -> Term:
    meaning.oblige(compare(y, "!=", 0))
    return x / y


def _sqrt(meaning: Meaning, x: Term) -> Term:
    meaning.oblige(compare(0, "<=", x))
    return root(2)(x)


def _mean(meaning: Meaning, axes: list[Axis], x: Callable[..., Term]) -> Term:
    return meaning.total(axes, x) / terms.multiply(map(terms.card, axes))


def l2(meaning: Meaning, axes: list[Axis], x: Callable[..., Term]) -> Term:
    norm = root(2)(meaning.total(axes, lambda *at: x(*at) ** 2))
    return meaning.abbreviated(norm, "norm_2", axes, x)


# Proofs.


def _inverse(prover: Prover, function: Function, x: Term, poly: Poly) -> Rewritten:
    if not poly.terms:
        return Rewritten(x, "Rinv_0")
    if len(poly.terms) > 1:
        return prover.rewritten(function.symbol(x))
    ((factors, c),), signs = poly.terms.items(), prover.symbols.signs
    plain = [f for f in factors if signs[f[0]] == Sign.POSITIVE and min(f[1], default=0) >= 0]
    outside = math.prod((Poly.factor(s, at, -n) for s, at, n in plain), start=Poly.of(1 / c))
    k, y = spelled(outside), spelled(poly * outside)
    if len(plain) == len(factors):
        return Rewritten(k, prover.evident("inverse_all", [x, k], (ZERO, x * k - 1)))
    if outside == 1:
        return prover.rewritten(function.symbol(x))
    proof = prover.evident("inverse_split", [x, k, y], (POSITIVE, k * k), (ZERO, y - x * k))
    return prover.via(proof, k * function.symbol(y))


def _root(prover: Prover, function: Function, x: Term, poly: Poly) -> Rewritten:
    degree: Any = function.data
    if not poly.terms:
        return Rewritten(x, applied("root_0", is_root(degree)))
    value = quotients.root(prover.symbols, poly, degree)
    (scale,) = value.terms.values()
    u, y = term(scale), spelled(poly * (1 / scale**degree))
    if value.constant is not None:
        premises = (NON_NEGATIVE, u), (ZERO, x - u**degree)
        return Rewritten(u, prover.evident(f"root_exactly {is_root(degree)}", [x, u], *premises))
    if scale == 1:
        return prover.rewritten(function.symbol(x))
    premises = (POSITIVE, u), (ZERO, x - u**degree * y)
    proof = prover.evident(f"root_scale {is_root(degree)}", [u, x, y], *premises)
    return prover.via(proof, u * function.symbol(y))


def _about_root(prover: Prover, of: Application, name: str, number: int) -> Fact:
    (x,), v, degree = prover.arguments(of), prover.call(of), of.definition.data
    if name != "value":
        claim, premise = {
            "power": ((ZERO, v**degree - x), (NON_NEGATIVE, x)),
            "positive": ((POSITIVE, v), (POSITIVE, x)),
        }[name]
        return Fact(*claim, prover.lemma(f"root_{name} {is_root(degree)}", [x], premise))
    c = term(decimal(of, number)[1])
    if number:
        lemma, gap, signed = "root_at_most", c - v, [x, c, c**degree - x]
    else:
        lemma, gap, signed = "root_at_least", v - c, [x, x - c**degree]
    premises = ((NON_NEGATIVE, y) for y in signed)
    return Fact(NON_NEGATIVE, gap, prover.evident(f"{lemma} {is_root(degree)}", [x, c], *premises))


def _support(prover: Prover, *polys: Poly) -> Fact:
    a, b, k = map(spelled, polys)
    proof = prover.lemma("rule_support", [a, b, k], (NON_NEGATIVE, a), (NON_NEGATIVE, k * b - a))
    return Fact(ZERO, support(a, b), proof)
