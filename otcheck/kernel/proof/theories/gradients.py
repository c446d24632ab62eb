"""Gradients, by the sum, product and chain rules.

A function's body is translated twice. At the point itself that gives the obligations, among them
`smooth_at` for each step that varies: if they hold, then each such step is defined and smooth all
around the point, and so is each symbol in its translation. At a formal `argument` it gives a
polynomial, which is the function around the point, and which `_Calculus` differentiates there.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from flint import fmpq

from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms.sources import Constant
from otcheck.kernel.meaning.functions import FUNCTIONS, Arithmetic
from otcheck.kernel.proof.naming import sorts_of
from otcheck.kernel.proof.symbols import (
    Application,
    Definition,
    Role,
    Roles,
    Sign,
    Symbols,
    Tensor,
    delta,
    indices,
)
from otcheck.kernel.proof.terms import Poly, Relation, renamed
from otcheck.kernel.proof.theories import parts, positions, smooth
from otcheck.kernel.proof.theories.exponentials import exp, log
from otcheck.kernel.proof.theories.quotients import MAX_DEGREE, inverse, power, root
from otcheck.kernel.proof.theory import Theory
from otcheck.kernel.proof.translator import Entry, Place, Translator, blank

_SMOOTH = (
    *("bound", "gradient", "let", "marked", "add", "subtract", "multiply", "divide", "negative"),
    *("exp", "log", "logsumexp", "softmax", "sum", "mean", "prod", "cumsum", "cumsum_along"),
    *("matmul", "dot", "einsum", "outer", "trace", "kron", "partial_trace", "expectation", "inv"),
    *("transpose", "diag", "index", "stack", "reshape", "flip", "roll", "concatenate"),
    *("matrix", "vector", "where", "indicator", "not", "and", "or"),
)
"""Atoms that are smooth in their arguments all around any point at which their obligations hold."""


class Gradients(Theory):
    """`argument` is the variable of a function that is being differentiated.

    Its data is how many gradients enclose it. It occurs in no goal, and no certificate may name it.
    """

    kinds = ("argument",)

    def is_well_formed(self, symbols: Symbols, definition: Definition) -> bool:
        return False

    def roles(self, application: Application) -> Roles:
        return {"value": Role(application.definition.arguments[0].axes, Sign.ANY)}

    def atoms(self) -> Mapping[str, Entry]:
        return {"gradient": _gradient}


def _gradient(translator: Translator, step: int, at: Place) -> Poly:
    symbols, (variable, result, where) = translator.symbols, translator.steps[step].args
    point, rank = translator.whole(where), len(translator.axes(result))

    def body(value: Tensor) -> tuple[Poly, list[Relation]]:
        inside = translator.binding({variable: value})
        inside.differentiated = (*translator.differentiated, variable)
        return inside.finite(result, *at[:rank]), inside.obligations

    translator.oblige(*body(point)[1])
    formal = symbols.define("argument", len(translator.differentiated), blank(symbols, point.axes))
    function, _ = body(symbols.tensor(point.axes, partial(formal, "value")))
    return _Calculus(formal, point, at[rank:]).of(function).slope


def smooth_at(translator: Translator, step: int, at: Place) -> list[Relation]:
    """What keeps an entry of a step that varies off its kinks, and off the edge of its domain."""
    symbols, atom, args = translator.symbols, *_parts(translator, step)
    name = "l2" if atom.name == "norm" and _is_length(translator, step) else atom.name
    if atom.entrywise and name != "where":
        # 0 times an infinite factor is no slope.
        for arg in args:
            translator.finite(arg, *at)
    if name in _SMOOTH or (name == "gather" and not any(map(translator.varies, args[1:]))):
        return []
    if name == "det":
        matrix = symbols.tensor(translator.axes(*args)[-2:], partial(translator.finite, *args, *at))
        return [Relation(symbols.define("det", None, matrix)(), "!=")]
    if name in ("l1", "l2", "entropy", "kl"):
        xs = [translator.whole(*args)] if atom.name == "norm" else translator.slices(step, at)
        if name == "l2":
            return [Relation(symbols.sum(symbols.map(lambda x: x * x, xs[0])), ">")]
        varying = [x for x, arg in zip(xs, args, strict=True) if translator.varies(arg)]
        return [Relation(y, "!=" if name == "l1" else ">") for x in varying for y in x.entries]
    if name not in ("sqrt", "power", "abs", "maximum", "minimum", "compare", *FUNCTIONS):
        raise NoMeaningError(f"the gradient of {name}")
    x, *others = (translator.finite(arg, *at) for arg in args)
    if name in FUNCTIONS:
        theory = smooth.LambertW() if name == "lambertw" else smooth.Smooth(name)
        return [Relation(room.poly, ">") for room in theory.domain(symbols, x)]
    if name == "sqrt":
        return [Relation(x, ">")]
    if name == "power":
        return _for_power(translator, x, _parts(translator, args[1])[0])
    return [Relation(x - sum(others, Poly()), "!=")]


def _parts(translator: Translator, step: int) -> tuple[Any, tuple[int, ...]]:
    return translator.steps[step].atom, translator.steps[step].args


def _is_length(translator: Translator, step: int) -> bool:
    atom, args = _parts(translator, step)
    return atom.ord == "2" and len(translator.axes(*args)) == 1


def _for_power(translator: Translator, base: Poly, exponent: object) -> list[Relation]:
    """Each derivative lowers a whole power, and even 0 times x⁻¹ is undefined at 0."""
    powers = list(exponent.values().flat) if isinstance(exponent, Constant) else [math.inf]
    if not all(abs(n) <= MAX_DEGREE and n % 1 == 0 for n in powers):
        return [Relation(base, ">")]
    return [Relation(base, "!=")] if min(powers) < len(translator.differentiated) else []


class _Jet(NamedTuple):
    """At the point: a value, and its slope along one entry of the argument."""

    value: Poly
    slope: Poly


class _Calculus:
    def __init__(self, formal: Application, point: Tensor, entry: Place) -> None:
        self._symbols, self._formal = formal.symbols, formal.number
        self._point, self._entry = point, entry
        self._varies, self._jets = {formal.number: True}, dict[int, tuple[tuple[int, ...], _Jet]]()

    def of(self, x: Poly) -> _Jet:
        """The sum rule, under sums of any length too, and the product rule."""
        value, slope = Poly(), Poly()
        for term, c in x.terms.items():
            summed = sorted({i for _, at, _ in term for i in at if i < 0})
            opened, u, du = self._symbols.fresh_like(summed), Poly.of(c), Poly()
            for factor in renamed(term, dict(zip(summed, opened, strict=True))):
                v, dv = self._of_factor(*factor)
                u, du = u * v, du * v + u * dv
            value, slope = value + u.total(opened), slope + du.total(opened)
        return _Jet(value, slope)

    def _depends(self, symbol: int) -> bool:
        if (meaning := self._symbols.meanings[symbol]) is None:
            return False
        if (number := meaning.definition) not in self._varies:
            entries = (x for y in self._symbols.definitions[number].arguments for x in y.entries)
            inner = {factor[0] for x in entries for term in x.terms for factor in term}
            self._varies[number] = any(map(self._depends, inner))
        return self._varies[number]

    def _of_factor(self, symbol: int, at: tuple[int, ...], n: int) -> _Jet:
        symbols = self._symbols
        if not self._depends(symbol):
            return _Jet(Poly.factor(symbol, at, n), Poly())
        if symbol not in self._jets:
            own = symbols.fresh_like(at)
            self._jets[symbol] = own, self._of_symbol(symbol, own)
        own, jet = self._jets[symbol]
        x, dx = (y.rename(dict(zip(own, at, strict=True))) for y in jet)
        return _Jet(power(symbols, x, n), power(symbols, x, n - 1) * dx * n)

    def _of_symbol(self, symbol: int, at: tuple[int, ...]) -> _Jet:
        """The chain rule."""
        symbols, place = self._symbols, self._symbols.position(symbol, at)
        number, role, _ = symbols.meaning(symbol)
        if number == self._formal:
            same = math.prod(map(delta, place, self._entry), start=Poly.of(1))
            return _Jet(self._point(*place), same)
        definition = symbols.definitions[number]
        inner = Application(symbols, number, at[: len(definition.parameters)]).arguments[0]
        x, dx = self._of_entries(inner)
        if x.axes or definition.kind == "softmax":
            return _of_array(symbols, definition, x, dx, place)
        value, derivative = _of_number(symbols, definition, role, x())
        if definition.kind == "log" and (exponents := _exponents(symbols, inner())):
            # The slopes of log Σ exp are written as the softmax, of which the lemmas speak.
            x, dx = self._of_entries(exponents)
            weight = partial(symbols.define("softmax", None, x), "value")
            return _Jet(value, symbols.total(x.axes, lambda k: weight(k) * dx(k)))
        return _Jet(value, derivative * dx())

    def _of_entries(self, x: Tensor) -> tuple[Tensor, Tensor]:
        values, slopes = zip(*map(self.of, x.entries), strict=True)
        return Tensor(x.axes, x.own, values), Tensor(x.axes, x.own, slopes)


def _exponents(symbols: Symbols, x: Poly) -> Tensor | None:
    """The vector u, if x is Σ exp u over one range."""
    summed = sorted({i for term in x.terms for _, at, _ in term for i in at if i < 0})
    if list(x.terms.values()) != [1] or len(summed) != 1:
        return None
    (term,), own, u = x.terms, symbols.fresh_like(summed), Poly()
    for symbol, at, n in renamed(term, {summed[0]: own[0]}):
        found = symbols.application(symbol, at)
        if not found or found[0].definition.kind != "exp":
            return None
        u += found[0].argument() * n
    return Tensor((sorts_of(own),), own, (u,))


def _of_number(symbols: Symbols, definition: Definition, role: str, x: Poly) -> tuple[Poly, Poly]:
    """A function of one number, and its derivative."""
    match definition.kind, role:
        case "inverse", _:
            y = inverse(symbols, x)
            return y, -y * y
        case "root", _:
            y, k = root(symbols, x, definition.data), definition.data
            return y, power(symbols, y, 1 - k) * fmpq(1, k)
        case "part", "value":
            return parts.part(symbols, x), parts.step(symbols, x)
        case "part", "absolute":
            return parts.absolute(symbols, x), parts.step(symbols, x) - parts.step(symbols, -x)
        case "part", "step":
            return parts.step(symbols, x), Poly()
        case name, _ if name in FUNCTIONS:
            terms = Arithmetic(lambda n: _Operand(symbols, Poly.of(n)), _apply)
            value = _apply(name, argument := _Operand(symbols, x))
            return value.poly, FUNCTIONS[name].slope(terms, argument, value).poly
    raise NoMeaningError(f"the gradient of {definition.kind}")


def _of_array(symbols: Symbols, definition: Definition, x: Tensor, dx: Tensor, at: Place) -> _Jet:
    """An entry of a function of the array x, and its slope where x has the slopes dx."""
    if definition.kind == "entry":
        move, (over,) = positions.Move.of(definition), symbols.over(*x.axes)
        return _Jet(*(positions.moved(symbols, move, y(*over), indices(over), at) for y in (x, dx)))
    if definition.kind not in ("softmax", "inv", "det"):
        raise NoMeaningError(f"the gradient of {definition.kind} at every size")
    y = partial(symbols.define(definition.kind, None, x), "value")
    if definition.kind == "softmax":
        return _Jet(y(*at), y(*at) * (dx(*at) - symbols.total(x.axes, lambda *k: y(*k) * dx(*k))))
    if definition.kind == "inv":
        return _Jet(
            y(*at), -symbols.total(x.axes, lambda k, j: y(at[0], k) * dx(k, j) * y(j, at[1]))
        )
    inv = partial(symbols.define("inv", None, x), "value")
    return _Jet(y(), y() * symbols.total(x.axes, lambda i, j: inv(j, i) * dx(i, j)))


@dataclass(frozen=True)
class _Operand:
    """A polynomial that can be divided, for the slopes in the functions' records."""

    symbols: Symbols
    poly: Poly

    def __add__(self, other: "_Operand") -> "_Operand":
        return _Operand(self.symbols, self.poly + other.poly)

    def __sub__(self, other: "_Operand") -> "_Operand":
        return self + -other

    def __mul__(self, other: "_Operand") -> "_Operand":
        return _Operand(self.symbols, self.poly * other.poly)

    def __truediv__(self, other: "_Operand") -> "_Operand":
        return _Operand(self.symbols, self.poly * inverse(self.symbols, other.poly))

    def __neg__(self) -> "_Operand":
        return _Operand(self.symbols, -self.poly)


def _apply(name: str, x: _Operand, *_: _Operand) -> _Operand:
    symbols = x.symbols
    if name == "sqrt":
        return _Operand(symbols, root(symbols, x.poly, 2))
    if name in ("exp", "log"):
        return _Operand(symbols, (exp if name == "exp" else log)(symbols, x.poly))
    if name not in FUNCTIONS:
        raise NoMeaningError(name)
    return _Operand(symbols, symbols.define(name, None, x.poly)())
