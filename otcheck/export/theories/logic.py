"""Conditions. A statement has them as propositions, and the kernel as their indicators."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning, entrywise, reduction
from otcheck.export.points import Element, IndexOf
from otcheck.export.printing import applied
from otcheck.export.proving.prover import INDICATOR, Prover, Rewrite
from otcheck.export.proving.rewriting import Rewritten, of_number
from otcheck.export.terms import (
    AND,
    EXISTS,
    FORALL,
    IMPLIES,
    KINDS,
    NON_NEGATIVE,
    NON_ZERO,
    OR,
    POSITIVE,
    ZERO,
    Call,
    Connective,
    Function,
    NotCoveredError,
    Proposition,
    Term,
)
from otcheck.export.theories.extremes import MAXIMUM, MINIMUM
from otcheck.export.theories.parts import STEP
from otcheck.export.theory import Theory
from otcheck.kernel.proof.naming import sort_of, sorts_of
from otcheck.kernel.proof.one_hot import compared_indices
from otcheck.kernel.proof.symbols import Axis
from otcheck.kernel.proof.terms import Poly
from otcheck.kernel.proof.translator import Place

BRANCH, IS_ZERO = Function("branch"), Function("is_zero")
EXTENDED = {
    NON_NEGATIVE: "at_most",
    POSITIVE: "less_than",
    ZERO: "same_as",
    NON_ZERO: "other_than",
}


class Logic(Theory):
    library = "Arithmetic"

    def atoms(self) -> Mapping[str, Entry]:
        signs = {"and": AND, "or": OR, "given": IMPLIES, "implies": IMPLIES}
        return {
            **{name: entrywise(partial(_connective, sign)) for name, sign in signs.items()},
            "not": entrywise(lambda _, a: terms.Not(a)),
            "all": reduction(partial(_quantified, FORALL)),
            "any": reduction(partial(_quantified, EXISTS)),
            "indicator": entrywise(lambda _, a: INDICATOR(a)),
            "where": _where,
        }

    def rewrites(self) -> Mapping[str, Rewrite]:
        return {INDICATOR.name: _indicator, BRANCH.name: _branch, IS_ZERO.name: of_number(_is_zero)}


# Atoms.


def _connective(sign: str, meaning: Meaning, a: Proposition, b: Proposition) -> Proposition:
    return Connective(sign, a, b)


def _quantified(word: str, meaning: Meaning, axes: list[Axis], x: Callable) -> Proposition:
    return terms.quantified(meaning.symbols, word, axes, x)


def compare(meaning: Meaning, step: int, at: Place) -> Proposition:
    (x, y), relation = meaning.operands(step, at), meaning.atom(step).relation
    if not isinstance(x, float) and not isinstance(y, float):
        return terms.compare(x, relation, y)
    small, large = (x, y) if "<" in relation else (y, x)
    kind = KINDS[relation.replace("<", ">")]
    claim = terms.Predicate(EXTENDED[kind], (extended(small), extended(large)))
    below, above = (v if isinstance(v, float) else 0.0 for v in (small, large))
    order = terms.term(int(above > below) - int(above < below))
    lemma = f"truth_as_sign {{}} {kind} {{}} ltac:(simpl; split; intro; (easy || lra))"
    return terms.Encoded(claim, kind, order, lemma, (claim, order))


def extended(x: Term | float) -> Term:
    if isinstance(x, float):
        return Function("plus_infinity" if x > 0 else "minus_infinity")()
    return Function("finite")(x)


def _where(meaning: Meaning, step: int, at: Place) -> Term:
    """A branch need only be defined where it is taken. An infinite one must not be taken."""
    test, *branches = meaning.steps[step].args
    condition, values = meaning.condition(test, *at), list[Any]()
    for is_taken, branch in zip((condition, terms.Not(condition)), branches, strict=True):
        with meaning.guarded(is_taken):
            value = meaning.value(branch, at)
        if isinstance(value, float):
            meaning.oblige(terms.compare(INDICATOR(is_taken), "==", 0))
        values.append(terms.term(0) if isinstance(value, float) else value)
    return BRANCH(condition, *values)


# Proofs.


def _branch(prover: Prover, call: Call) -> Rewritten:
    condition, x, y = list[Any](call.arguments)
    weight = INDICATOR(condition)
    return prover.via(
        prover.lemma("branch_weighted", call.arguments), weight * x + (1 - weight) * y
    )


def _is_zero(prover: Prover, function: Function, x: Term, poly: Poly) -> Rewritten:
    """The numbers of two elements are equal just if those are."""
    if pair := compared_indices(prover.symbols, poly):
        for i, j in (pair, pair[::-1]):
            a, b = (Element((sort_of(k),), k) for k in (i, j))
            if prover.as_tensor(gap := IndexOf(a) - IndexOf(b))() == poly:
                proof = prover.lemma("indicator_same_index", [a, b, x], (ZERO, x - gap))
                return prover.via(proof, terms.kronecker((i,), (j,)))
    return prover.rewritten(1 - STEP(x) - STEP(-x))


def _indicator(prover: Prover, call: Call) -> Rewritten:
    (condition,) = list[Any](call.arguments)
    match condition := terms.unfolded(condition):
        case terms.Reduced(terms.Comparison() as of):
            return prover.rewritten(INDICATOR(of))
        case terms.Comparison(kind, large, small) if kind in (ZERO, NON_ZERO):
            is_zero = IS_ZERO(large - small)
            proof = prover.lemma(f"indicator_{kind}", [large, small])
            return prover.via(proof, is_zero if kind == ZERO else 1 - is_zero)
        case terms.Comparison(kind, large, small):
            value = STEP(large - small) if kind == POSITIVE else 1 - STEP(small - large)
            return prover.via(prover.lemma(f"indicator_{kind}", [large, small]), value)
        case terms.Not(of):
            return prover.via(prover.lemma("indicator_not", [of]), 1 - INDICATOR(of))
        case Connective(sign, left, right):
            a, b = INDICATOR(left), INDICATOR(right)
            name, x = {
                AND: ("and", a * b),
                OR: ("or", a + b - a * b),
                IMPLIES: ("implies", 1 - a + a * b),
            }[sign]
            return prover.via(prover.lemma(f"indicator_{name}", [left, right]), x)
        case terms.Quantified():
            return _of_quantifier(prover, condition)
        case terms.Encoded(terms.Predicate(), kind, terms.Number(order)):
            holds = {
                POSITIVE: order > 0,
                NON_NEGATIVE: order >= 0,
                ZERO: order == 0,
                NON_ZERO: order != 0,
            }[kind]
            proof = applied(f"indicator_{int(holds)}", prover.text(condition), "ltac:(easy)")
            return Rewritten(terms.term(int(holds)), proof)
    raise NotCoveredError("a condition that is used as a number")


def _of_quantifier(prover: Prover, condition: terms.Quantified) -> Rewritten:
    """A quantifier over several axes is one over their product."""
    at, word, printer = condition.at, condition.quantifier, prover.printer
    body = INDICATOR(condition.of)
    indicators = terms.Array(
        tuple(map(sorts_of, at)), lambda *_: body, [at], [body], is_joined=True
    )
    each = printer.abstraction(at, prover.text(condition.of), is_joined=True)
    names = [f"x{k}" for k in range(len(at))]
    pattern, pair = reduce("[{} {}]".format, names), reduce("(pair_of {} {})".format, names)
    if word == FORALL:
        ways = f"intros all {pattern}; apply all | intros all {' '.join(names)}; exact (all {pair})"
    else:
        ways = f"intros ({' & '.join(names)} & one); now exists {pair} | "
        ways += f"intros [{pattern} one]; now exists {', '.join(names)}"
    proof = applied(f"indicator_{word}", prover.text(condition), each, f"ltac:(split; [{ways}])")
    return prover.via(proof, (MINIMUM if word == FORALL else MAXIMUM)(indicators))
