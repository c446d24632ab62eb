"""The spectral theorem, and the functions of a matrix that it defines."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import cast

from flint import fmpq

from otcheck.kernel.meaning.atoms.matrices import WholePower
from otcheck.kernel.proof.symbols import (
    Application,
    Definition,
    Position,
    Role,
    Roles,
    Sign,
    Symbols,
    Tensor,
    delta,
)
from otcheck.kernel.proof.terms import Poly, Relation, zero
from otcheck.kernel.proof.theories.exponentials import exp, log
from otcheck.kernel.proof.theories.parts import step as above_zero
from otcheck.kernel.proof.theories.positions import Move, moved
from otcheck.kernel.proof.theories.quotients import MAX_DEGREE, power
from otcheck.kernel.proof.theory import Facts, NamedFact, Theory, ranks
from otcheck.kernel.proof.translator import Entry, Place, Translator

MAX_MULTIPLIED = 4
"""The largest whole power of a matrix that is written as a product."""


class Spectra(Theory):
    """`eigen` is a decomposition A = Q diag(l) Qᵀ, with the `basis` Q and the ascending `value`s l.

    For a matrix that is not symmetric it is one of the identity. `root` is √max(l, 0), and
    `positive` is that where l > 0 and 1 elsewhere. Those two give weights an evident sign.

    `sqrtm`, `expm` and `logm` apply their function to l, and are the same for every such Q.
    `matrix_power` is Aᵗ if t is whole and not negative. Otherwise it has the eigenvalues lᵗ, with
    0ᵗ = 0, if A is symmetric and semidefinite, and is 0 if not.
    """

    kinds = ("eigen", "sqrtm", "expm", "logm", "matrix_power")

    def is_well_formed(self, symbols: Symbols, definition: Definition) -> bool:
        return is_of_square(definition, [2, 0] if definition.kind == "matrix_power" else [2])

    def roles(self, application: Application) -> Roles:
        axes = application.definition.arguments[0].axes
        if application.definition.kind != "eigen":
            return {"value": Role(axes, Sign.ANY)}
        return {
            "value": Role(axes[:1], Sign.ANY),
            "basis": Role(axes, Sign.ANY),
            "root": Role(axes[:1], Sign.NON_NEGATIVE),
            "positive": Role(axes[:1], Sign.POSITIVE),
        }

    def facts(self, application: Application) -> Facts:
        if application.definition.kind == "eigen":
            return _of_decomposition(application)
        if application.definition.kind == "matrix_power":
            return _of_power(application)
        return _of_function(application)

    def atoms(self) -> Mapping[str, Entry]:
        return {
            **dict.fromkeys(("sqrtm", "expm", "logm"), _function),
            "eigvalsh": _eigvalsh,
            "matrix_power": _whole_power,
            "fractional_matrix_power": _real_power,
        }


def is_of_square(definition: Definition, expected: list[int]) -> bool:
    """Whether it has no data, and arguments of these ranks, of which the first is square."""
    if definition.data is not None or ranks(definition) != expected:
        return False
    rows, columns = definition.arguments[0].axes
    return rows == columns


# Terms.


def eigen(symbols: Symbols, A: Tensor) -> Application:
    return symbols.define("eigen", None, A)


def array(application: Application, role: str = "value") -> Tensor:
    """All the entries of a role."""
    return application.symbols.tensor(application.roles()[role].axes, partial(application, role))


def transposed(symbols: Symbols, A: Tensor) -> Tensor:
    return symbols.tensor(A.axes[::-1], lambda i, j: A(j, i))


def times(symbols: Symbols, A: Tensor, B: Tensor) -> Tensor:
    def entry(i: Position, j: Position) -> Poly:
        return symbols.total(A.axes[1:], lambda k: A(i, k) * B(k, j))

    return symbols.tensor([A.axes[0], B.axes[1]], entry)


def composed(symbols: Symbols, U: Tensor, weights: Tensor, V: Tensor) -> Tensor:
    """U diag(weights) Vᵀ."""
    return times(symbols, U, symbols.tensor(V.axes, lambda k, j: weights(k) * V(j, k)))


def at_end(symbols: Symbols, x: Tensor, end: int) -> Poly:
    """x[0] or x[-1]."""
    if not x.own:
        return x.entries[end]
    return moved(symbols, Move(f"at {end}", x.axes, ()), x.entries[0], x.own, ())


def matrix_power(symbols: Symbols, A: Tensor, t: Poly) -> Tensor:
    if t == fmpq(1, 2):
        return array(symbols.define("sqrtm", None, A))
    if t.constant not in range(MAX_MULTIPLIED + 1):
        return array(symbols.define("matrix_power", None, A, t))
    if t == 0:
        return symbols.tensor(A.axes, delta)
    return times(symbols, A, matrix_power(symbols, A, t - 1))


# Relations.


def equal(symbols: Symbols, A: Tensor, B: Callable[..., Poly]) -> list[Relation]:
    """That two arrays agree at each place."""
    return [zero(A(*at) - B(*at)) for at in symbols.over(*A.axes)]


def symmetric(symbols: Symbols, A: Tensor) -> list[Relation]:
    return equal(symbols, A, lambda i, j: A(j, i))


def eigenvalues(symbols: Symbols, A: Tensor, kind: str) -> list[Relation]:
    """That each eigenvalue of a symmetric matrix has this relation to 0."""
    spectrum = eigen(symbols, A)
    return [Relation(spectrum("value", i), kind) for (i,) in symbols.over(A.axes[0])]


def positive(symbols: Symbols, A: Tensor, kind: str) -> list[Relation]:
    """That a matrix is symmetric, and semidefinite for ">=" or definite for ">"."""
    return symmetric(symbols, A) + eigenvalues(symbols, A, kind)


def _for_power(symbols: Symbols, A: Tensor, t: Poly) -> list[Relation]:
    """That a real power is defined."""
    return positive(symbols, A, ">=" if symbols.sign(t) == Sign.POSITIVE else ">")


# Facts.


def named(name: str, relations: list[Relation], *premises: Relation) -> Facts:
    return (NamedFact(name, relation, premises) for relation in relations)


def orthogonal(symbols: Symbols, Q: Tensor) -> Facts:
    """QᵀQ = I, and then QQᵀ = I."""
    Qt = transposed(symbols, Q)
    yield from named("orthogonal", equal(symbols, times(symbols, Qt, Q), delta))
    yield from named("orthogonal", equal(symbols, times(symbols, Q, Qt), delta))


def ends(symbols: Symbols, x: Tensor, least: int, greatest: int) -> Facts:
    """That these ends of a vector hold its extremes."""
    for (i,) in symbols.over(*x.axes):
        yield NamedFact("least", Relation(x(i) - at_end(symbols, x, least)))
        yield NamedFact("greatest", Relation(at_end(symbols, x, greatest) - x(i)))


def _of_decomposition(application: Application) -> Facts:
    symbols, (A,) = application.symbols, application.arguments
    Q, values, r, p = (array(application, x) for x in ("basis", "value", "root", "positive"))
    yield from orthogonal(symbols, Q)
    product = equal(symbols, A, composed(symbols, Q, values, Q))
    yield from named("product", product, *symmetric(symbols, A))
    squares = equal(symbols, values, lambda k: r(k) ** 2)
    yield from named("root", squares, *map(Relation, values.entries))
    yield from named("positive", equal(symbols, r, p), *(Relation(x, ">") for x in values.entries))
    yield from ends(symbols, values, 0, -1)


def _spectral(application: Application, weights: Tensor, *premises: Relation) -> Facts:
    symbols = application.symbols
    Q = array(eigen(symbols, application.arguments[0]), "basis")
    product = composed(symbols, Q, weights, Q)
    return named("spectral", equal(symbols, array(application), product), *premises)


def _of_function(application: Application) -> Facts:
    symbols, kind = application.symbols, application.definition.kind
    spectrum = eigen(symbols, *application.arguments)
    if kind == "sqrtm":
        return _spectral(application, array(spectrum, "root"))
    function = partial(exp if kind == "expm" else log, symbols)
    return _spectral(application, symbols.map(function, array(spectrum)))


def _of_power(application: Application) -> Facts:
    symbols, A, t = application.symbols, application.arguments[0], application.argument(1)
    X, spectrum, twice = array(application), eigen(symbols, A), (t * 2).constant

    def weight(k: Position) -> Poly:
        if twice is not None and twice.q == 1 and abs(twice) <= MAX_DEGREE:
            return power(symbols, spectrum("root" if twice > 0 else "positive", k), int(twice.p))
        x = spectrum("value", k)
        support = above_zero(symbols, x) if symbols.sign(t) == Sign.POSITIVE else 1
        return exp(symbols, t * log(symbols, x)) * support

    weights = symbols.tensor(A.axes[:1], weight)
    yield from _spectral(application, weights, *_for_power(symbols, A, t))
    yield from named("zero", equal(symbols, X, delta), zero(t))
    earlier = array(symbols.define("matrix_power", None, A, t - 1))
    yield from named("step", equal(symbols, X, times(symbols, A, earlier)), Relation(t - 1))


# Atoms.


def operand(translator: Translator, step: int, stack: Place, number: int = 0) -> Tensor:
    """The matrix at a place in the stack that is this argument of a step."""
    x = translator.steps[step].args[number]
    return translator.symbols.tensor(
        translator.axes(x)[-2:], lambda i, j: translator.finite(x, *stack, i, j)
    )


def _eigvalsh(translator: Translator, step: int, at: Place) -> Poly:
    symbols, A = translator.symbols, operand(translator, step, at[:-1])
    translator.oblige(*symmetric(symbols, A))
    return eigen(symbols, A)("value", at[-1])


def _function(translator: Translator, step: int, at: Place) -> Poly:
    symbols, kind = translator.symbols, translator.steps[step].atom.name
    A = operand(translator, step, at[:-2])
    if kind == "expm":
        translator.oblige(*symmetric(symbols, A))
    else:
        translator.oblige(*positive(symbols, A, ">=" if kind == "sqrtm" else ">"))
    return symbols.define(kind, None, A)("value", *at[-2:])


def _whole_power(translator: Translator, step: int, at: Place) -> Poly:
    t = translator.count(cast(WholePower, translator.steps[step].atom).size)
    return matrix_power(translator.symbols, operand(translator, step, at[:-2]), t)(*at[-2:])


def _real_power(translator: Translator, step: int, at: Place) -> Poly:
    symbols, A = translator.symbols, operand(translator, step, at[:-2])
    t = translator.finite(translator.steps[step].args[1])
    translator.oblige(*_for_power(symbols, A, t))
    return matrix_power(symbols, A, t)(*at[-2:])
