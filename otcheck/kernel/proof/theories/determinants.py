"""The determinant and the inverse of a square matrix."""

from collections.abc import Mapping
from functools import partial

from otcheck.kernel.checks import require
from otcheck.kernel.proof.symbols import (
    Application,
    Definition,
    Role,
    Roles,
    Sign,
    Symbols,
    Tensor,
    delta,
)
from otcheck.kernel.proof.terms import Poly, Relation, tidy, zero
from otcheck.kernel.proof.theories.exponentials import log
from otcheck.kernel.proof.theories.products import product
from otcheck.kernel.proof.theories.spectra import (
    array,
    eigen,
    equal,
    is_of_square,
    named,
    operand,
    positive,
    symmetric,
    times,
    transposed,
)
from otcheck.kernel.proof.theory import Facts, NamedFact, Rule, Schema, Theory, number
from otcheck.kernel.proof.translator import Entry, Place, Translator


class Determinants(Theory):
    """`inv` is 0 for a singular matrix."""

    kinds = ("det", "inv")

    def is_well_formed(self, symbols: Symbols, definition: Definition) -> bool:
        return is_of_square(definition, [2])

    def roles(self, application: Application) -> Roles:
        if application.definition.kind == "det":
            return {"value": number(Sign.ANY)}
        return {"value": Role(application.definition.arguments[0].axes, Sign.ANY)}

    def facts(self, application: Application) -> Facts:
        if application.definition.kind == "det":
            return _of_determinant(application)
        return _of_inverse(application)

    def rules(self) -> Mapping[str, Rule]:
        of = {"of": "application"}
        return {
            "det product": Rule(det_product, of | {"left": "tensor", "right": "tensor"}),
            "det update": Rule(det_update, of | {"u": "tensor", "v": "tensor"}),
            "inverts": Rule(inverts, of | {"by": "tensor", "number": "whole"}),
        }

    def atoms(self) -> Mapping[str, Entry]:
        return {"det": _det, "inv": _inv}


def det(symbols: Symbols, A: Tensor) -> Poly:
    return symbols.define("det", None, A)()


# Facts.


def _of_determinant(application: Application) -> Facts:
    symbols, (A,), value = application.symbols, application.arguments, application()
    values, definite = array(eigen(symbols, A)), positive(symbols, A, ">")
    yield NamedFact("eigenvalues", zero(value - product(symbols, values)), symmetric(symbols, A))
    yield NamedFact("positive", Relation(value, ">"), definite)
    logarithms = symbols.sum(symbols.map(partial(log, symbols), values))
    yield NamedFact("logarithm", zero(log(symbols, value) - logarithms), definite)
    yield NamedFact("transpose", zero(value - det(symbols, transposed(symbols, A))))
    diagonal = symbols.tensor(A.axes[:1], lambda i: A(i, i))
    is_diagonal = equal(symbols, A, lambda i, j: delta(i, j) * diagonal(i))
    yield NamedFact("diagonal", zero(value - product(symbols, diagonal)), is_diagonal)


def _of_inverse(application: Application) -> Facts:
    symbols, (A,), X = application.symbols, application.arguments, array(application)
    regular, left = Relation(det(symbols, A), "!="), equal(symbols, times(symbols, X, A), delta)
    yield from named("left", left, regular)
    yield from named("right", equal(symbols, times(symbols, A, X), delta), regular)
    yield NamedFact("regular", regular, left)


# Schemas.


def _matrix_of(application: Application, kind: str) -> Tensor:
    require(application.definition.kind == kind, "a rule of matrices is about another symbol.")
    return application.arguments[0]


def det_product(symbols: Symbols, of: Application, left: Tensor, right: Tensor) -> Schema:
    """The determinant of a product of square matrices is the product of theirs."""
    A = _matrix_of(of, "det")
    require(left.axes == right.axes == A.axes, "a factor has other axes than the product.")
    claim = zero(of() - det(symbols, left) * det(symbols, right))
    return claim, equal(symbols, A, times(symbols, left, right))


def det_update(symbols: Symbols, of: Application, u: Tensor, v: Tensor) -> Schema:
    """det(I + u vᵀ) = 1 + v · u."""
    A = _matrix_of(of, "det")
    require(u.axes == v.axes == A.axes[:1], "a vector does not fit the matrix that it updates.")
    claim = zero(of() - 1 - symbols.total(u.axes, lambda k: u(k) * v(k)))
    return claim, equal(symbols, A, lambda i, j: delta(i, j) + u(i) * v(j))


def inverts(symbols: Symbols, of: Application, B: Tensor, entry: int) -> Schema:
    """If BA = I for square matrices, then B is the inverse. `entry` picks one on written axes."""
    A, since = _matrix_of(of, "inv"), symbols.next_fresh
    require(B.axes == A.axes, "an inverse has other axes than its matrix.")
    claim = tidy(equal(symbols, array(of), B)[entry], since)
    return claim, equal(symbols, times(symbols, B, A), delta)


# Atoms.


def _det(translator: Translator, step: int, at: Place) -> Poly:
    return det(translator.symbols, operand(translator, step, at))


def _inv(translator: Translator, step: int, at: Place) -> Poly:
    symbols, A = translator.symbols, operand(translator, step, at[:-2])
    translator.oblige(Relation(det(symbols, A), "!="))
    return symbols.define("inv", None, A)("value", *at[-2:])
