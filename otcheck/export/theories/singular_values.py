"""Singular values, and what is written with them: norms, polar factors and the Bures distance."""

from collections.abc import Mapping
from functools import partial

from flint import fmpq

from otcheck.export import matrices, terms
from otcheck.export.matrices import entries, gram, operand, times, transposed
from otcheck.export.meaning import Entry, Meaning
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover
from otcheck.export.terms import (
    NON_NEGATIVE,
    POSITIVE,
    ZERO,
    Abbreviation,
    Array,
    Function,
    NotCoveredError,
    Term,
    compare,
)
from otcheck.export.theories import extremes, quotients, spectra
from otcheck.export.theories.parts import ABSOLUTE
from otcheck.export.theories.spectra import EIGENROOTS, MATRIX_POWER, SQRTM, at_end
from otcheck.export.theory import Theory
from otcheck.kernel.proof.shapes import Shapes
from otcheck.kernel.proof.symbols import Application, Position
from otcheck.kernel.proof.translator import Place

SINGULAR_VALUES, NORM = Function("singular_values", "svd"), Function("spectral_norm", "norm")
LEFT = Function("left_vectors", "svd", role="left")
RIGHT = Function("right_vectors", "svd", role="right")


class SingularValues(Theory):
    library = "Spectra"
    kinds = ("svd", "norm")

    def atoms(self) -> Mapping[str, Entry]:
        return {"svdvals": _svdvals, "norm": _norm, "polar": _polar, "bures": _bures}

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        return NORM if kind == "norm" else {x.role: x for x in (SINGULAR_VALUES, LEFT, RIGHT)}[role]

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        (A,) = prover.arguments(of)
        match name:
            case "largest":
                return _largest(prover, of, A)
            case "orthogonal":
                is_right, number = divmod(number, 2 * len(A.places))
                return spectra.orthogonality(prover, RIGHT if is_right else LEFT, A, number)
            case "least" | "greatest":
                return spectra.extreme(prover, of, name, number, -1 if name == "least" else 0)
            case "product":
                roles = (partial(prover.call, of, role) for role in ("left", "value", "right"))
                product = spectra.composed(prover.symbols, A.axes[0], *roles)
                return spectra.equation(
                    prover, A, product, number, prover.lemma("svd_product", [A])
                )
        raise LookupError(name)


def _largest(prover: Prover, of: Application, A: Array) -> Fact:
    symbols, (rows, columns) = prover.symbols, A.axes
    if rows == columns:
        lemma, values, end = "norm_of_square", entries(symbols, SINGULAR_VALUES, A, rank=1), 0
    else:
        lemma, values, end = (
            "norm_by_gram",
            entries(symbols, EIGENROOTS, gram(symbols, A), rank=1),
            -1,
        )
    proof = applied(lemma, prover.text(A), spectra.end_of(prover, columns, end))
    return Fact(ZERO, prover.call(of) - at_end(symbols, columns, values.entry, end), proof)


# Atoms.


def _is_square(meaning: Meaning, step: int) -> bool:
    """Of the argument of a step. A lemma has one text, whichever sizes it is used at."""
    (x,), reading = meaning.steps[step].args, meaning.reading
    rows, columns = meaning.axes(x)[-2:]
    ranges = {name: axis for name, axis in reading.sizes.items() if isinstance(axis, tuple)}
    if rows == columns and len(set(ranges.values())) < len(ranges):
        apart = {**reading.sizes, **{name: (sort,) for sort, name in enumerate(ranges)}}
        if len(set(Shapes(meaning.symbols, reading.statement, apart).axes(x)[-2:])) > 1:
            raise NotCoveredError("a lemma about an oblong matrix, at a square one")
    return rows == columns


def _svdvals(meaning: Meaning, step: int, at: Place) -> Term:
    """An oblong matrix has one for each column here. `Shapes` sees that no step can tell."""
    A, k = operand(meaning, step, at[:-1]), at[-1]
    if _is_square(meaning, step):
        return SINGULAR_VALUES(A, at=(k,))
    if k == 0:
        return NORM(A)
    if isinstance(columns := A.axes[1], int):
        k = columns - 1 - k
    return EIGENROOTS(gram(meaning.symbols, A), at=(k,))


def _norm(meaning: Meaning, step: int, at: Place) -> Term:
    """A vector has the norms of a matrix with one column."""
    order, (x,) = meaning.atom(step).ord, meaning.arguments(step)
    axes = list(meaning.axes(*meaning.steps[step].args))
    rows, columns = axes[:1], axes[1:]
    if order == "-2" and rows == columns:
        values = entries(meaning.symbols, SINGULAR_VALUES, meaning.array(axes, x), rank=1)
        return at_end(meaning.symbols, axes[0], values.entry, -1)
    if order.startswith("-"):
        raise NotCoveredError("a norm of a negative order")
    if order == "2":
        return NORM(meaning.array(axes, x)) if columns else quotients.l2(meaning, axes, x)

    def of_column(*j: Position) -> Term:
        return meaning.total(rows, lambda i: ABSOLUTE(x(i, *j)))

    def of_row(i: Position) -> Term:
        return meaning.total(columns, lambda *j: ABSOLUTE(x(i, *j)))

    if order == "1":
        return extremes.extreme(extremes.MAXIMUM, meaning, columns, of_column)
    return extremes.extreme(extremes.MAXIMUM, meaning, rows, of_row)


def _polar(meaning: Meaning, step: int, at: Place) -> Term:
    symbols, A = meaning.symbols, operand(meaning, step, at[:-2])
    if not _is_square(meaning, step):
        meaning.oblige(matrices.spectrum_has(meaning, G := gram(symbols, A), POSITIVE))
        root = entries(symbols, MATRIX_POWER, G, terms.term(fmpq(-1, 2)))
        return times(symbols, A, root).entry(*at[-2:])
    meaning.oblige(
        meaning.every(A.axes[:1], lambda k: compare(0, "<", SINGULAR_VALUES(A, at=(k,))))
    )
    U, V = entries(symbols, LEFT, A), entries(symbols, RIGHT, A)
    value = times(symbols, U, transposed(symbols, V)).entry(*at[-2:])
    return Abbreviation(value, lambda: Function("polar")(A, at=at[-2:]))


def _bures(meaning: Meaning, step: int, at: Place) -> Term:
    symbols, (A, B) = meaning.symbols, (operand(meaning, step, at, k) for k in (0, 1))
    meaning.oblige(*(matrices.positive(meaning, X, NON_NEGATIVE) for X in (A, B)))

    def trace(X: Array) -> Term:
        return meaning.total(X.axes[:1], lambda k: X.entry(k, k))

    roots = times(symbols, entries(symbols, SQRTM, A), entries(symbols, SQRTM, B))
    fidelity = meaning.total(A.axes[:1], lambda k: SINGULAR_VALUES(roots, at=(k,)))
    square = trace(A) + trace(B) - terms.term(2) * fidelity
    meaning.oblige(compare(0, "<=", square))
    return Abbreviation(quotients.root(2)(square), lambda: Function("bures")(A, B))
