"""The determinant and the inverse of a square matrix."""

from collections.abc import Callable, Mapping
from functools import partial, reduce

from otcheck.export import terms
from otcheck.export.matrices import DET, EIGENVALUES, entries, operand, times, transposed
from otcheck.export.meaning import Entry, Meaning
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover
from otcheck.export.terms import NON_ZERO, POSITIVE, ZERO, Array, Function, Term, compare
from otcheck.export.theories.exponentials import LOG
from otcheck.export.theories.products import PRODUCT
from otcheck.export.theories.spectra import agree, equation, is_positive, is_symmetric
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application, Tensor
from otcheck.kernel.proof.translator import Place

INV = Function("inv", "inv")


class Determinants(Theory):
    library = "Determinants"
    kinds = ("det", "inv")

    def atoms(self) -> Mapping[str, Entry]:
        return {"det": lambda meaning, step, at: DET(operand(meaning, step, at)), "inv": _inv}

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        return DET if kind == "det" else INV

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        if of.definition.kind == "det":
            return _of_determinant(prover, of, name)
        (A,), symbols = prover.arguments(of), prover.symbols
        X = _inverse(prover, of, A)
        if name == "regular":
            is_inverse = agree(prover, times(symbols, X, A), terms.kronecker)
            return Fact(NON_ZERO, DET(A), applied("inv_regular", prover.text(A), is_inverse))
        product = times(symbols, *{"left": (X, A), "right": (A, X)}[name])
        proof = prover.lemma(f"inv_on_{name}", [A], (NON_ZERO, DET(A)))
        return equation(prover, product, terms.kronecker, number, proof)

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"det product": _det_product, "det update": _det_update, "inverts": _inverts}


def _inv(meaning: Meaning, step: int, at: Place) -> Term:
    A = operand(meaning, step, at[:-2])
    meaning.oblige(compare(DET(A), "!=", 0))
    return INV(A, at=at[-2:])


# Facts.


def _inverse(prover: Prover, of: Application, A: Array) -> Array:
    return prover.array(A.axes, partial(prover.call, of, "value"))


def _product(x: Array) -> Term:
    """Along an axis that is written out, it is bracketed as Coq computes it."""
    if x.is_written_out:
        return reduce(lambda later, factor: factor * later, reversed(x.bodies), terms.term(1))
    return PRODUCT(x)


def _of_determinant(prover: Prover, of: Application, name: str) -> Fact:
    (A,), value, symbols = prover.arguments(of), prover.call(of), prover.symbols
    values, lemma = entries(symbols, EIGENVALUES, A, rank=1), prover.lemma(f"det_{name}", [A])
    match name:
        case "eigenvalues":
            return Fact(ZERO, value - _product(values), applied(lemma, is_symmetric(prover, A)))
        case "positive":
            return Fact(POSITIVE, value, applied(lemma, is_positive(prover, A, POSITIVE)))
        case "logarithm":
            gap = LOG(value) - prover.total(values.axes, lambda k: LOG(values.entry(k)))
            return Fact(ZERO, gap, applied(lemma, is_positive(prover, A, POSITIVE)))
        case "transpose":
            return Fact(ZERO, value - DET(transposed(symbols, A)), lemma)
        case "diagonal":
            diagonal = prover.array(A.axes[:1], lambda i: A.entry(i, i))
            is_diagonal = agree(prover, A, lambda i, j: terms.kronecker(i, j) * A.entry(i, i))
            return Fact(ZERO, value - _product(diagonal), applied(lemma, is_diagonal))
    raise LookupError(name)


# Rules.


def _det_product(prover: Prover, of: Application, *factors: Tensor) -> Fact:
    (A,), (X, Y) = prover.arguments(of), map(prover.tensor, factors)
    is_product = agree(prover, A, times(prover.symbols, X, Y).entry)
    proof = applied(prover.lemma("rule_det_product", [A, X, Y]), is_product)
    return Fact(ZERO, prover.call(of) - DET(X) * DET(Y), proof)


def _det_update(prover: Prover, of: Application, *vectors: Tensor) -> Fact:
    (A,), (u, v) = prover.arguments(of), map(prover.tensor, vectors)
    is_update = agree(prover, A, lambda i, j: terms.kronecker(i, j) + u.entry(i) * v.entry(j))
    value = terms.term(1) + prover.total(u.axes, lambda k: u.entry(k) * v.entry(k))
    proof = applied(prover.lemma("rule_det_update", [A, u, v]), is_update)
    return Fact(ZERO, prover.call(of) - value, proof)


def _inverts(prover: Prover, of: Application, by: Tensor, number: int) -> Fact:
    (A,), B = prover.arguments(of), prover.tensor(by)
    is_inverse = agree(prover, times(prover.symbols, B, A), terms.kronecker)
    proof = applied(prover.lemma("rule_inverts", [A, B]), is_inverse)
    return equation(prover, _inverse(prover, of, A), B.entry, number, proof)
