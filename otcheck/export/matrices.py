"""The words of Matrices.v, with which hypotheses and atoms speak of a matrix."""

from functools import partial

from otcheck.export import terms
from otcheck.export.meaning import Meaning
from otcheck.export.terms import (
    POSITIVE,
    Abbreviation,
    Array,
    Function,
    Kind,
    Predicate,
    Proposition,
    Term,
    compare,
)
from otcheck.kernel.proof.symbols import Axis, Position, Symbols
from otcheck.kernel.proof.translator import Place

EIGENVALUES = Function("eigenvalues", "eigen")
DET = Function("det", "det")


def operand(meaning: Meaning, step: int, stack: Place, number: int = 0) -> Array:
    """The matrix at a place in the stack that is this argument of a step."""
    x = meaning.steps[step].args[number]
    return meaning.array(meaning.axes(x)[-2:], partial(meaning.number, x, *stack))


def entries(symbols: Symbols, function: Function, *arguments: Array | Term, rank: int = 2) -> Array:
    """The matrix, or the vector, that a function gives. Its first argument is a square matrix."""
    (axis, _), *_ = (x.axes for x in arguments if isinstance(x, Array))
    return terms.array(symbols, [axis] * rank, lambda *at: function(*arguments, at=at))


def transposed(symbols: Symbols, A: Array) -> Array:
    return terms.array(symbols, A.axes[::-1], lambda i, j: A.entry(j, i))


def times(symbols: Symbols, A: Array, B: Array) -> Array:
    def entry(i: Position, j: Position) -> Term:
        return terms.total(symbols, A.axes[1:], lambda k: A.entry(i, k) * B.entry(k, j))

    return terms.array(symbols, [A.axes[0], B.axes[1]], entry)


def gram(symbols: Symbols, A: Array) -> Array:
    """AᵀA."""
    return times(symbols, transposed(symbols, A), A)


def symmetric(meaning: Meaning, A: Array) -> Proposition:
    claim = meaning.every(A.axes, lambda i, j: compare(A.entry(i, j), "==", A.entry(j, i)))
    return _called("symmetric", A, claim)


def spectrum_has(meaning: Meaning, A: Array, kind: Kind) -> Proposition:
    """That each eigenvalue has this sign."""
    relation = "<" if kind == POSITIVE else "<="
    return meaning.every(A.axes[:1], lambda k: compare(0, relation, EIGENVALUES(A, at=(k,))))


def positive(meaning: Meaning, A: Array, kind: Kind) -> Proposition:
    """That a matrix is symmetric, and that its eigenvalues have this sign."""
    both = terms.Connective(terms.AND, symmetric(meaning, A), spectrum_has(meaning, A, kind))
    return _called("definite" if kind == POSITIVE else "semidefinite", A, both)


def orthogonal(meaning: Meaning, Q: Array) -> Proposition:
    """The kernel has it of the columns and of the rows. Coq derives the one from the other."""

    def of_columns(A: Array) -> Proposition:
        product = gram(meaning.symbols, A).entry
        return meaning.every(A.axes, lambda *at: compare(product(*at), "==", terms.kronecker(*at)))

    both = terms.Connective(terms.AND, of_columns(Q), of_columns(transposed(meaning.symbols, Q)))
    if Q.is_written_out:
        return both
    claim = Predicate("orthogonal", (Q,))
    return terms.Reduced(claim, lambda prover: (both, prover.lemma("orthogonal_both_ways", [Q])))


def named_product(meaning: Meaning, step: int, at: Place, entry: Term) -> Term:
    """A product of two square matrices is shown by its name."""
    first, second = (meaning.axes(x) for x in meaning.steps[step].args)
    if not (_is_square_range(first) and first == second):
        return entry
    factors = partial(operand, meaning, step, ())
    return Abbreviation(entry, lambda: Function("matmul")(factors(0), factors(1), at=at))


def named_order(meaning: Meaning, step: int, claim: Proposition) -> Proposition:
    """A comparison that says that a least eigenvalue is not negative is shown by its name."""
    atom, (least, bound) = meaning.atom, meaning.steps[step].args
    if atom(step).relation != ">=" or atom(least).name != "index" or meaning.axes(step):
        return claim
    (values,), is_constant = meaning.steps[least].args, atom(bound).name == "constant"
    if not (is_constant and atom(bound).values() == 0 and atom(values).name == "eigvalsh"):
        return claim
    (matrix,) = meaning.steps[values].args
    if atom(least).parts not in ((0,), (..., 0)) or not _is_square_range(meaning.axes(matrix)):
        return claim
    if atom(matrix).name != "matrix_difference":
        return Abbreviation(claim, lambda: Predicate("psd", (operand(meaning, values, ()),)))
    sides = partial(operand, meaning, matrix, ())
    return Abbreviation(claim, lambda: Predicate("loewner", (sides(1), sides(0))))


def _is_square_range(axes: tuple[Axis, ...]) -> bool:
    return len(axes) == 2 and axes[0] == axes[1] and isinstance(axes[0], tuple)


def _called(name: str, A: Array, claim: Proposition) -> Proposition:
    """Along axes that are written out the claim is a conjunction, to which no word unfolds."""
    return claim if A.is_written_out else Abbreviation(claim, lambda: Predicate(name, (A,)))
