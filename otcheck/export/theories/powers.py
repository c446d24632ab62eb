"""Powers. An exponent that is a numeral is printed as a whole power, of a root if need be."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from flint import fmpq

from otcheck.export.meaning import Entry, Meaning
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Prover, Rewrite
from otcheck.export.proving.rewriting import INVERSE, Rewritten
from otcheck.export.proving.ring import normal_form
from otcheck.export.terms import (
    NON_NEGATIVE,
    NON_ZERO,
    POSITIVE,
    ZERO,
    Call,
    Function,
    NotCoveredError,
    Number,
    Predicate,
    Term,
    compare,
)
from otcheck.export.theories.exponentials import EXP, LOG
from otcheck.export.theories.parts import STEP
from otcheck.export.theories.quotients import is_root, root
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Sign
from otcheck.kernel.proof.theories.quotients import MAX_DEGREE
from otcheck.kernel.proof.translator import Place

POWER = Function("real_power")


class Powers(Theory):
    library = "Exponentials"

    def atoms(self) -> Mapping[str, Entry]:
        return {"power": _power}

    def rewrites(self) -> Mapping[str, Rewrite]:
        return {POWER.name: _real_power}

    def predicates(self) -> Mapping[str, Callable[..., str]]:
        return {"power_defined": _is_defined}


def _is_small(n: fmpq | None) -> bool:
    return n is not None and max(abs(n.p), n.q) <= MAX_DEGREE


def _power(meaning: Meaning, step: int, at: Place) -> Term:
    """Whether the exponent is a numeral is read from its step, so that an instance looks alike."""
    base, exponent = meaning.steps[step].args
    x, y = meaning.number(base, *at), meaning.number(exponent, *at)
    if not (
        meaning.atom(exponent).name == "constant" and isinstance(y, Number) and _is_small(y.value)
    ):
        meaning.oblige(Predicate("power_defined", (x, y)))
        return POWER(x, y)
    if y.value < 0:
        meaning.oblige(compare(x, "!=", 0))
    if y.value.q > 1:
        meaning.oblige(compare(0, "<=", x))
        x = root(int(y.value.q))(x)
    if y.value < 0:
        x = INVERSE(x)
    return x if abs(y.value.p) == 1 else x ** int(abs(y.value.p))


def _real_power(prover: Prover, call: Call) -> Rewritten:
    x, y = list[Any](call.arguments)
    exponent = normal_form(prover.rewritten(y).term)
    if (n := exponent.constant) is not None and _is_small(n):
        return _rational_power(prover, x, y, n)
    if prover.symbols.sign(exponent) == Sign.POSITIVE:
        proof = prover.lemma("power_positive", [x, y], (NON_NEGATIVE, x), (POSITIVE, y))
        return prover.via(proof, STEP(x) * EXP(y * LOG(x)))
    return prover.via(prover.lemma("power_of_positive", [x, y], (POSITIVE, x)), EXP(y * LOG(x)))


def _rational_power(prover: Prover, x: Term, y: Term, n: fmpq) -> Rewritten:
    p, q, positive = int(abs(n.p)), int(n.q), -y if n < 0 else y
    if q == 1:
        base, proof = x, prover.lemma(f"power_natural {p}", [x, positive], (ZERO, positive - p))
    else:
        base, premises = root(q)(x), ((NON_NEGATIVE, x), (ZERO, positive * q - p))
        proof = prover.lemma(f"power_rational {is_root(q)} {p - 1}", [x, positive], *premises)
    if n < 0:
        base, proof = (
            INVERSE(base),
            applied(prover.lemma(f"power_negative {p}", [x, y, base]), proof),
        )
    return prover.via(proof, base**p)


def _is_defined(prover: Prover, x: Term, y: Term) -> str:
    n = normal_form(prover.rewritten(y).term).constant
    if n is not None and n.q == 1:
        if n < 0:
            side = applied("or_introl", prover.derive(NON_ZERO, x))
        else:
            side = applied("or_intror", prover.derive(NON_NEGATIVE, y))
        return applied(prover.lemma(f"power_defined_by_whole ({n})", [x, y], (ZERO, y - n)), side)
    with suppress(NotCoveredError):
        return prover.lemma("power_defined_by_signs", [x, y], (NON_NEGATIVE, x), (NON_NEGATIVE, y))
    with suppress(NotCoveredError):
        return prover.lemma("power_defined_by_base", [x, y], (POSITIVE, x))
    return prover.lemma("power_defined_by_both", [x, y], (NON_NEGATIVE, x), (NON_ZERO, x))
