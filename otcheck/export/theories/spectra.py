"""Eigenvalues, the functions of a matrix that they define, and the Loewner order."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, cast

from flint import fmpq

from otcheck.export import matrices, terms
from otcheck.export.matrices import EIGENVALUES, entries, operand, times
from otcheck.export.meaning import Entry, Meaning
from otcheck.export.points import At
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover, Rewrite
from otcheck.export.proving.rewriting import INVERSE, Rewritten
from otcheck.export.proving.ring import normal_form
from otcheck.export.terms import (
    NON_NEGATIVE,
    POSITIVE,
    ZERO,
    Array,
    Call,
    Function,
    Kind,
    Predicate,
    Term,
)
from otcheck.export.theories.exponentials import EXP, LOG
from otcheck.export.theories.parts import STEP
from otcheck.export.theories.positions import moved
from otcheck.export.theory import Theory
from otcheck.kernel.proof.shapes import axis_of
from otcheck.kernel.proof.symbols import Application, Axis, Position, Sign, Symbols, indices
from otcheck.kernel.proof.theories.positions import Move
from otcheck.kernel.proof.theories.quotients import MAX_DEGREE
from otcheck.kernel.proof.theories.spectra import MAX_MULTIPLIED
from otcheck.kernel.proof.translator import Place

EIGENVECTORS = Function("eigenvectors", "eigen", role="basis")
EIGENROOTS = Function("eigenroots", "eigen", role="root")
POSITIVE_ROOTS = Function("positive_roots", "eigen", role="positive")
SQRTM, MATRIX_POWER = Function("sqrtm", "sqrtm"), Function("matrix_power", "matrix_power")
Entries = Callable[..., Term]


class Spectra(Theory):
    library = "Spectra"
    kinds = ("eigen", "sqrtm", "expm", "logm", "matrix_power")

    def atoms(self) -> Mapping[str, Entry]:
        return {
            **dict.fromkeys(("sqrtm", "expm", "logm"), _function),
            "eigvalsh": _eigvalsh,
            "matrix_power": _whole_power,
            "fractional_matrix_power": _real_power,
        }

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        if kind != "eigen":
            return Function(kind, kind)
        return {x.role: x for x in (EIGENVALUES, EIGENVECTORS, EIGENROOTS, POSITIVE_ROOTS)}[role]

    def rewrites(self) -> Mapping[str, Rewrite]:
        return {MATRIX_POWER.name: _multiplied_out}

    def predicates(self) -> Mapping[str, Callable[..., str]]:
        return {"matrix_power_defined": _power_is_defined}

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        if of.definition.kind == "eigen":
            return _of_decomposition(prover, of, name, number)
        if of.definition.kind == "matrix_power":
            return _of_power(prover, of, name, number)
        (A,), kind = prover.arguments(of), of.definition.kind

        def weight(k: Position) -> Term:
            if kind == "sqrtm":
                return EIGENROOTS(A, at=(k,))
            return (EXP if kind == "expm" else LOG)(EIGENVALUES(A, at=(k,)))

        at = A.places[number]
        value, product = prover.call(of, "value", *at), _spectral(prover.symbols, A, weight)
        return Fact(ZERO, value - product(*at), prover.lemma("by_definition", [value]), indices(at))


# Terms.


def composed(symbols: Symbols, axis: Axis, U: Entries, weight: Entries, V: Entries) -> Entries:
    """U diag(weight) Vᵀ."""
    return lambda i, j: terms.total(symbols, [axis], lambda k: U(i, k) * (weight(k) * V(j, k)))


def _spectral(symbols: Symbols, A: Array, weight: Entries) -> Entries:
    Q = entries(symbols, EIGENVECTORS, A).entry
    return composed(symbols, A.axes[0], Q, weight, Q)


def at_end(symbols: Symbols, axis: Axis, x: Entries, end: int) -> Term:
    """x[0] or x[-1]."""
    if isinstance(axis, int):
        return x(range(axis)[end])
    own = symbols.fresh_like(axis)
    return At(own[0], moved(Move(f"at {end}", (axis,), ()), ()), x(own))


# Atoms.


def _eigvalsh(meaning: Meaning, step: int, at: Place) -> Term:
    A = operand(meaning, step, at[:-1])
    meaning.oblige(matrices.symmetric(meaning, A))
    return EIGENVALUES(A, at=at[-1:])


def _function(meaning: Meaning, step: int, at: Place) -> Term:
    A, name = operand(meaning, step, at[:-2]), meaning.atom(step).name
    if name == "expm":
        meaning.oblige(matrices.symmetric(meaning, A))
    else:
        meaning.oblige(matrices.positive(meaning, A, NON_NEGATIVE if name == "sqrtm" else POSITIVE))
    return Function(name, name)(A, at=at[-2:])


def _whole_power(meaning: Meaning, step: int, at: Place) -> Term:
    size = meaning.atom(step).size
    t = terms.card(size if isinstance(size, int) else axis_of(size, meaning.reading.sizes))
    return MATRIX_POWER(operand(meaning, step, at[:-2]), t, at=at[-2:])


def _real_power(meaning: Meaning, step: int, at: Place) -> Term:
    """Whether the exponent is 1/2 is read from its step, so that an instance looks alike."""
    A, exponent = operand(meaning, step, at[:-2]), meaning.steps[step].args[1]
    meaning.oblige(Predicate("matrix_power_defined", (A, t := meaning.number(exponent))))
    is_numeral = meaning.atom(exponent).name == "constant" and isinstance(t, terms.Number)
    if is_numeral and cast(terms.Number, t).value == fmpq(1, 2):
        return SQRTM(A, at=at[-2:])
    return MATRIX_POWER(A, t, at=at[-2:])


# Premises, and what the lemmas take.


def agree(prover: Prover, A: Array, B: Entries) -> str:
    """That each entry of the difference of two arrays is 0."""
    return prover.each(ZERO, prover.array(A.axes, lambda *at: A.entry(*at) - B(*at)))


def is_symmetric(prover: Prover, A: Array) -> str:
    return applied(
        "symmetric_by_signs", prover.text(A), agree(prover, A, lambda i, j: A.entry(j, i))
    )


def is_positive(prover: Prover, A: Array, kind: Kind) -> str:
    """That a matrix is semidefinite, or definite."""
    signs = prover.each(kind, entries(prover.symbols, EIGENVALUES, A, rank=1))
    return applied("positive_by_signs", kind, prover.text(A), is_symmetric(prover, A), signs)


def end_of(prover: Prover, axis: Axis, end: int) -> str:
    """The proof that the element at which `at_end` reads is that end of the set's list."""
    if isinstance(axis, int):
        return f"(@eq_refl {prover.printer.set(axis)} {prover.printer.element(range(axis)[end])})"
    return applied("first_point" if end == 0 else "last_point", prover.printer.set(axis))


# Facts.


def equation(prover: Prover, A: Array, B: Entries, number: int, proof: str) -> Fact:
    """That two arrays agree at the place with this number, from a proof for every place."""
    at = A.places[number]
    there = applied(proof, *map(prover.printer.element, at))
    return Fact(ZERO, A.bodies[number] - B(*at), there, indices(at))


def orthogonality(prover: Prover, function: Function, A: Array, number: int) -> Fact:
    """The facts about the columns of a basis come first, and then those about its rows."""
    symbols = prover.symbols
    Q, (is_of_rows, number) = entries(symbols, function, A), divmod(number, len(A.places))
    product = matrices.gram(symbols, matrices.transposed(symbols, Q) if is_of_rows else Q)
    lemma = "orthogonal_rows" if is_of_rows else "orthogonal_columns"
    proof = applied(lemma, prover.lemma(f"{function.name}_orthogonal", [A]))
    return equation(prover, product, terms.kronecker, number, proof)


def extreme(prover: Prover, of: Application, name: str, number: int, end: int) -> Fact:
    """That this end of a spectrum is its "least" or its "greatest" entry."""
    (A,), value = prover.arguments(of), partial(prover.call, of, "value")
    (k,) = list(prover.symbols.over(axis := A.axes[0]))[number]
    bound = at_end(prover.symbols, axis, value, end)
    lemma = prover.lemma(f"{of.definition.kind}_{name}", [A])
    proof = applied(lemma, end_of(prover, axis, end), prover.printer.element(k))
    gap = value(k) - bound if name == "least" else bound - value(k)
    return Fact(NON_NEGATIVE, gap, proof, indices([k]))


def _of_decomposition(prover: Prover, of: Application, name: str, number: int) -> Fact:
    (A,), role = prover.arguments(of), partial(prover.call, of)
    match name:
        case "orthogonal":
            return orthogonality(prover, EIGENVECTORS, A, number)
        case "least" | "greatest":
            return extreme(prover, of, name, number, 0 if name == "least" else -1)
        case "product":
            Q = partial(role, "basis")
            product = composed(prover.symbols, A.axes[0], Q, partial(role, "value"), Q)
            proof = applied("eigen_product", prover.text(A), is_symmetric(prover, A))
            return equation(prover, A, product, number, proof)
    (k,) = list(prover.symbols.over(A.axes[0]))[number]
    kind, gap = {
        "root": (NON_NEGATIVE, role("value", k) - role("root", k) ** 2),
        "positive": (POSITIVE, role("root", k) - role("positive", k)),
    }[name]
    sign = prover.derive(kind, role("value", k))
    proof = applied(f"eigen_{name}", prover.text(A), prover.printer.element(k), sign)
    return Fact(ZERO, gap, proof, indices([k]))


# Powers.


def _multiplied_out(prover: Prover, call: Call) -> Rewritten:
    """A small whole power is a product."""
    A, t = list[Any](call.arguments)
    n = normal_form(prover.rewritten(t).term).constant
    if n not in range(MAX_MULTIPLIED + 1):
        return prover.rewritten(replace(call, is_symbol=True))
    product = prover.array(A.axes, terms.kronecker)
    for _ in range(int(str(n))):
        product = times(prover.symbols, A, product)
    lemma = prover.lemma(f"matrix_power_product {n}", [A, t], (ZERO, t - cast(fmpq, n)))
    return prover.via(applied(lemma, *prover.printer.entry(call)), product.entry(*call.at))


def _is_evidently_positive(prover: Prover, t: Term) -> bool:
    return prover.symbols.sign(normal_form(prover.rewritten(t).term)) == Sign.POSITIVE


def _power_is_defined(prover: Prover, A: Array, t: Term) -> str:
    if _is_evidently_positive(prover, t):
        lemma = prover.lemma("positive_power_defined", [A, t], (POSITIVE, t))
        return applied(lemma, is_positive(prover, A, NON_NEGATIVE))
    return applied(prover.lemma("any_power_defined", [A, t]), is_positive(prover, A, POSITIVE))


def _of_power(prover: Prover, of: Application, name: str, number: int) -> Fact:
    (A, t), symbols = prover.arguments(of), prover.symbols
    X, lemma = prover.array(A.axes, partial(prover.call, of, "value")), f"matrix_power_{name}"
    if name == "zero":
        return equation(prover, X, terms.kronecker, number, prover.lemma(lemma, [A, t], (ZERO, t)))
    if name == "step":
        earlier = prover.array(A.axes, lambda *at: MATRIX_POWER.symbol(A, t - 1, at=at))
        proof = prover.lemma(lemma, [A, t], (NON_NEGATIVE, t - 1))
        return equation(prover, X, times(symbols, A, earlier).entry, number, proof)
    weights = prover.array(A.axes[:1], lambda k: _power_of_eigenvalue(prover, A, t, k).term)
    each = [str(_power_of_eigenvalue(prover, A, t, *at).proof) for at in weights.places]
    premises = is_positive(prover, A, NON_NEGATIVE), prover.printer.for_each(weights, each)
    proof = applied(prover.lemma(lemma, [A, t, weights]), *premises)
    return equation(prover, X, _spectral(symbols, A, weights.entry), number, proof)


def _power_of_eigenvalue(prover: Prover, A: Array, t: Term, k: Position) -> Rewritten:
    """As the kernel writes it. That is with the roots if twice the exponent is whole."""
    x, twice = EIGENVALUES(A, at=(k,)), (normal_form(t) * 2).constant
    if twice is not None and twice.q == 1 and abs(twice) <= MAX_DEGREE:
        n, given = int(abs(twice.p)), [prover.text(A), prover.text(t)]
        if twice > 0:
            value, head = EIGENROOTS(A, at=(k,)) ** n, ["power_by_roots", *given, str(n - 1)]
            signs = (NON_NEGATIVE, x), (ZERO, t * 2 - n)
        else:
            value = INVERSE(POSITIVE_ROOTS(A, at=(k,))) ** n
            head = ["power_by_positive_roots", *given, str(n)]
            signs = (POSITIVE, x), (ZERO, -t * 2 - n)
        lemma = applied(*head, prover.printer.element(k))
        return Rewritten(value, prover.lemma(lemma, [], *signs))
    if _is_evidently_positive(prover, t):
        proof = prover.lemma("power_positive", [x, t], (NON_NEGATIVE, x), (POSITIVE, t))
        return Rewritten(STEP(x) * EXP(t * LOG(x)), proof)
    return Rewritten(EXP(t * LOG(x)), prover.lemma("power_of_positive", [x, t], (POSITIVE, x)))
