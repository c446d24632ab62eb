"""Sums and products, and the rules of polynomials alone."""

from collections.abc import Callable, Mapping

from otcheck.export import terms
from otcheck.export.meaning import Entry, entrywise, reduction
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover
from otcheck.export.proving.ring import spelled
from otcheck.export.terms import KINDS, NON_NEGATIVE, NON_ZERO, POSITIVE, ZERO
from otcheck.export.theory import Theory
from otcheck.kernel.proof.terms import Poly, Relation


class Arithmetic(Theory):
    library = "Arithmetic"

    def atoms(self) -> Mapping[str, Entry]:
        return {
            "add": entrywise(lambda _, x, y: x + y),
            **dict.fromkeys(("subtract", "matrix_difference"), entrywise(lambda _, x, y: x - y)),
            "multiply": entrywise(lambda _, x, y: x * y),
            "negative": entrywise(lambda _, x: -x),
            "sum": reduction(lambda meaning, axes, x: meaning.total(axes, x)),
        }

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {
            "square": _square,
            "distinct": _distinct,
            "equal": _equal,
            "divide": _divide,
            "powers": _powers,
        }


def _square(prover: Prover, poly: Poly, strictly: bool) -> Fact:
    x = spelled(poly)
    if strictly:
        return Fact(POSITIVE, x * x, prover.lemma("rule_square_strictly", [x], (NON_ZERO, x)))
    return Fact(NON_NEGATIVE, x * x, prover.lemma("rule_square", [x]))


def _distinct(prover: Prover, i: int, j: int) -> Fact:
    printer = prover.printer
    proof = applied("rule_distinct", printer.set_of((i,)), printer.index(i), printer.index(j))
    return Fact(NON_NEGATIVE, 1 - terms.kronecker((i,), (j,)), proof)


def _equal(prover: Prover, poly: Poly) -> Fact:
    x = spelled(poly)
    return Fact(ZERO, x, prover.lemma("rule_equal", [x], (NON_NEGATIVE, x), (NON_NEGATIVE, -x)))


def _divide(prover: Prover, claim: Relation, by: Poly) -> Fact:
    x, b, kind = spelled(claim.poly), spelled(by), KINDS[claim.kind]
    return Fact(kind, x, prover.lemma(f"rule_divide {kind}", [x, b], (POSITIVE, b), (kind, x * b)))


def _powers(prover: Prover, small: Poly, large: Poly, k: int, strictly: bool) -> Fact:
    a, b = spelled(small), spelled(large)
    name, kind = ("rule_powers_strictly", POSITIVE) if strictly else ("rule_powers", NON_NEGATIVE)
    proof = prover.lemma(f"{name} {k - 1}", [a, b], (NON_NEGATIVE, b), (kind, b**k - a**k))
    return Fact(kind, b - a, proof)
