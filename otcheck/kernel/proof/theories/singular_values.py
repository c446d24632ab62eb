"""The singular value decomposition, and what is written with it: norms, polar factors, Bures."""

from collections.abc import Mapping
from typing import cast

from flint import fmpq

from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms.matrices import OrderedNorm
from otcheck.kernel.proof.symbols import Application, Definition, Role, Roles, Sign, Symbols, Tensor
from otcheck.kernel.proof.terms import Poly, Relation, zero
from otcheck.kernel.proof.theories.extremes import maximum
from otcheck.kernel.proof.theories.parts import absolutes
from otcheck.kernel.proof.theories.quotients import root
from otcheck.kernel.proof.theories.spectra import (
    array,
    at_end,
    composed,
    eigen,
    eigenvalues,
    ends,
    equal,
    is_of_square,
    matrix_power,
    named,
    operand,
    orthogonal,
    positive,
    times,
    transposed,
)
from otcheck.kernel.proof.theory import Facts, NamedFact, Theory, number, ranks
from otcheck.kernel.proof.translator import Entry, Place, Translator


class SingularValues(Theory):
    """`svd` is a decomposition A = U diag(s) Vᵀ of a square matrix, whose `value`s s descend.

    The singular values of an oblong matrix are the roots of the eigenvalues of AᵀA, but for zeros.
    `norm` is the largest, for a matrix of any shape.
    """

    kinds = ("svd", "norm")

    def is_well_formed(self, symbols: Symbols, definition: Definition) -> bool:
        if definition.kind == "norm":
            return ranks(definition) == [2] and definition.data is None
        return is_of_square(definition, [2])

    def roles(self, application: Application) -> Roles:
        if application.definition.kind == "norm":
            return {"value": number(Sign.NON_NEGATIVE)}
        axes = application.definition.arguments[0].axes
        basis = Role(axes, Sign.ANY)
        return {"value": Role(axes[:1], Sign.NON_NEGATIVE), "left": basis, "right": basis}

    def facts(self, application: Application) -> Facts:
        symbols, (A,) = application.symbols, application.arguments
        if application.definition.kind == "norm":
            yield NamedFact("largest", zero(application() - _singular_value(symbols, A, 0)))
            return
        U, s, V = (array(application, role) for role in ("left", "value", "right"))
        yield from orthogonal(symbols, U)
        yield from orthogonal(symbols, V)
        yield from named("product", equal(symbols, A, composed(symbols, U, s, V)))
        yield from ends(symbols, s, -1, 0)

    def atoms(self) -> Mapping[str, Entry]:
        return {"svdvals": _svdvals, "norm": _norm, "polar": _polar, "bures": _bures}


def svd(symbols: Symbols, A: Tensor) -> Application:
    return symbols.define("svd", None, A)


def gram(symbols: Symbols, A: Tensor) -> Tensor:
    """AᵀA."""
    return times(symbols, transposed(symbols, A), A)


def _is_square(A: Tensor) -> bool:
    return A.axes[0] == A.axes[1]


def _singular_value(symbols: Symbols, A: Tensor, k: int) -> Poly:
    """The k-th from the largest."""
    if _is_square(A):
        return at_end(symbols, array(svd(symbols, A)), k)
    return at_end(symbols, array(eigen(symbols, gram(symbols, A)), "root"), -1 - k)


def _svdvals(translator: Translator, step: int, at: Place) -> Poly:
    """An oblong matrix has one for each column here. `Shapes` sees that no step can tell."""
    symbols, A, k = translator.symbols, operand(translator, step, at[:-1]), at[-1]
    if k == 0 and not _is_square(A):
        return symbols.define("norm", None, A)()
    if isinstance(k, int):
        return _singular_value(symbols, A, k)
    return (
        svd(symbols, A)("value", k)
        if _is_square(A)
        else eigen(symbols, gram(symbols, A))("root", k)
    )


def _norm(translator: Translator, step: int, at: Place) -> Poly:
    """A vector has the norms of a matrix with one column."""
    symbols, order = translator.symbols, cast(OrderedNorm, translator.steps[step].atom).ord
    x = translator.whole(*translator.steps[step].args)
    if order == "-2" and len(x.axes) == 2 and _is_square(x):
        return at_end(symbols, array(svd(symbols, x)), -1)
    if order.startswith("-"):
        raise NoMeaningError("norm of a negative order")
    if order == "2" and len(x.axes) == 2:
        return symbols.define("norm", None, x)()
    if order == "2":
        return root(symbols, symbols.sum(symbols.map(lambda entry: entry * entry, x)), 2)
    sizes, rows, columns = absolutes(symbols, x), x.axes[:1], x.axes[1:]
    if order == "1":
        sums = symbols.tensor(columns, lambda *j: symbols.total(rows, lambda i: sizes(i, *j)))
    else:
        sums = symbols.tensor(rows, lambda i: symbols.total(columns, lambda *j: sizes(i, *j)))
    return maximum(symbols, sums)


def _polar(translator: Translator, step: int, at: Place) -> Poly:
    """U Vᵀ, which is unique where s > 0. Only a tall matrix can have a definite AᵀA."""
    symbols, A = translator.symbols, operand(translator, step, at[:-2])
    if not _is_square(A):
        translator.oblige(*eigenvalues(symbols, G := gram(symbols, A), ">"))
        return times(symbols, A, matrix_power(symbols, G, Poly.of(fmpq(-1, 2))))(*at[-2:])
    U, s, V = (array(svd(symbols, A), role) for role in ("left", "value", "right"))
    translator.oblige(*(Relation(x, ">") for x in s.entries))
    return times(symbols, U, transposed(symbols, V))(*at[-2:])


def _bures(translator: Translator, step: int, at: Place) -> Poly:
    """The root of tr A + tr B - 2 Σ s, for the singular values s of √A √B."""
    symbols, (A, B) = translator.symbols, (operand(translator, step, at, k) for k in (0, 1))
    translator.oblige(*positive(symbols, A, ">="), *positive(symbols, B, ">="))
    roots = times(symbols, *(array(symbols.define("sqrtm", None, x)) for x in (A, B)))
    s = array(svd(symbols, roots))
    square = symbols.total(s.axes, lambda k: A(k, k) + B(k, k) - s(k) * 2)
    translator.oblige(Relation(square))
    return root(symbols, square, 2)
