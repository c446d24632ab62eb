"""Polynomials in index notation, as formulas in a few numbers.

An entry of a variable, a sum, a maximum or any other symbol that the prover in real variables does
not read becomes an *unknown*. A formula is a `Poly` without indices, whose symbols are the unknowns
and the functions of other formulas.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from flint import fmpq

from otcheck.kernel.proof.naming import SORTS
from otcheck.kernel.proof.symbols import Symbols
from otcheck.kernel.proof.terms import Factor, Poly, Relation, Term
from otcheck.kernel.proof.theories.exponentials import exp
from otcheck.prove.indices.reading import monomial
from otcheck.prove.scalars.functions import FUNCTIONS

FIRST_SYMBOL = 2 * SORTS
"""Beyond the symbols to which the normal form gives a meaning."""
NEEDS = {"log": (">", ">="), "inverse": (">", "!="), "root": (">=",), "lambertw": (">=",)}
"""For the argument of a function that is not defined everywhere: relations to 0 that will do."""


class Function(NamedTuple):
    name: str
    degree: int | None
    """The degree of a root."""
    argument: Poly
    """A formula."""
    condition: str | None
    """The relation to 0 that the argument is known to have."""


class Abstraction:
    """`holds` says whether a relation in index notation can be shown."""

    def __init__(self, symbols: Symbols, holds: Callable[[Relation], bool]) -> None:
        self.symbols, self._holds = symbols, holds
        self.unknowns: dict[int, Poly] = {}
        """What each stands for, in index notation."""
        self.functions: dict[int, Function] = {}
        self._formulas: dict[Poly, Poly] = {}

    def formula(self, x: Poly) -> Poly:
        return sum((self._term(term) * c for term, c in x.terms.items()), Poly())

    def symbols_in(self, *formulas: Poly) -> list[int]:
        """The unknowns and the functions, also inside arguments. Each comes after its own."""
        found = {symbol for x in formulas for term in x.terms for symbol, _, _ in term}
        inner = [self.functions[symbol].argument for symbol in found if symbol in self.functions]
        return sorted(found.union(self.symbols_in(*inner)) if inner else found)

    def unknowns_in(self, *formulas: Poly) -> list[int]:
        return [symbol for symbol in self.symbols_in(*formulas) if symbol in self.unknowns]

    def conditions(self, *formulas: Poly) -> list[Relation]:
        """Under which these are defined, innermost first."""
        functions = [self.functions.get(symbol) for symbol in self.symbols_in(*formulas)]
        found = [Relation(f.argument, f.condition) for f in functions if f and f.condition]
        places = [*formulas, *(f.argument for f in functions if f)]
        # Only a positive symbol has a negative power.
        divisors = {s for x in places for term in x.terms for s, _, power in term if power < 0}
        found[:0] = [Relation(Poly.factor(s), ">") for s in sorted(divisors & self.unknowns.keys())]
        return list(dict.fromkeys(x for x in found if x.poly.constant is None))

    def joined(self, goal: Poly) -> Poly:
        """The goal with one unknown for sums that it has in one combination only, as ‖x − y‖²."""
        while True:
            found = self.symbols_in(goal)
            inner = [symbol for symbol in found if symbol in self.functions]
            places = [goal, *(self.functions[symbol].argument for symbol in inner)]
            sums = [s for s in found if s in self.unknowns and has_sum(self.unknowns[s])]
            if not (pair := next(_proportional(sums, places), None)):
                return goal
            kept, dropped, ratio = pair
            self.unknowns[kept] += self.unknowns[dropped] * ratio
            for symbol in inner:
                f = self.functions[symbol]
                self.functions[symbol] = f._replace(argument=_without(f.argument, dropped))
            # What is read from now on still means the same.
            for x, formula in self._formulas.items():
                if c := formula.terms.get(((kept, (), 1),)):
                    self._formulas[x] = formula - Poly.factor(dropped) * (ratio * c)
            goal = _without(goal, dropped)

    def _term(self, term: Term) -> Poly:
        outside, sums = parts_of(term)
        factors = [self._unknown(monomial(x)) for x in sums]
        exponentials = [f for f in outside if self._name(f) == "exp"]
        if joined := self._one_exponential(exponentials):
            factors.append(joined)
            outside = [f for f in outside if f not in exponentials]
        for symbol, at, power in outside:
            ((((own, _, _),), _),) = self._factor(symbol, at).terms.items()
            factors.append(Poly.factor(own, (), power))
        return math.prod(factors, start=Poly.of(1))

    def _name(self, factor: Factor) -> str | None:
        """The name of a factor's function, if the prover in real variables reads it."""
        if not (found := self.symbols.application(*factor[:2])):
            return None
        application, role = found
        name = role if application.definition.kind == "part" else application.definition.kind
        return name if name in FUNCTIONS else None

    def _one_exponential(self, factors: list[Factor]) -> Poly | None:
        """exp(a − b) for exp(a) / exp(b), if the normal form takes it apart in just that way."""
        if not factors:
            return None
        exponent = Poly()
        for symbol, at, power in factors:
            if found := self.symbols.application(symbol, at):
                exponent += found[0].argument() * power
        if (value := monomial(factors)) != exp(self.symbols, exponent):
            return None
        return self._function(value, "exp", None, exponent)

    def _factor(self, symbol: int, at: tuple[int, ...]) -> Poly:
        value, found = Poly.factor(symbol, at), self.symbols.application(symbol, at)
        if not (found and (name := self._name((symbol, at, 1)))):
            return self._unknown(value)
        degree = found[0].definition.data if name == "root" else None
        return self._function(value, name, degree, found[0].argument())

    def _function(self, value: Poly, name: str, degree: int | None, argument: Poly) -> Poly:
        """A function that may be undefined is an unknown, as its symbol is a number everywhere."""
        if value not in self._formulas:
            shown = (kind for kind in NEEDS.get(name, ()) if self._holds(Relation(argument, kind)))
            if (condition := next(shown, None)) is None and name in NEEDS:
                return self._unknown(value)
            function = Function(name, degree, self.formula(argument), condition)
            self.functions[self._new(value)] = function
        return self._formulas[value]

    def _unknown(self, value: Poly) -> Poly:
        if value not in self._formulas:
            self.unknowns[self._new(value)] = value
        return self._formulas[value]

    def _new(self, value: Poly) -> int:
        symbol = FIRST_SYMBOL + len(self._formulas)
        self._formulas[value] = Poly.factor(symbol)
        return symbol


def parts_of(term: Term) -> tuple[list[Factor], list[list[Factor]]]:
    """The factors outside all sums, and those of each sum that is a factor of the term."""
    outside: list[Factor] = []
    sums: list[list[Factor]] = []
    for factor in term:
        if own := summed_in([factor]):
            linked = [x for x in sums if own & summed_in(x)]
            sums = [x for x in sums if x not in linked]
            sums.append([*(f for x in linked for f in x), factor])
        else:
            outside.append(factor)
    return outside, sums


def summed_in(factors: Iterable[Factor]) -> set[int]:
    return {i for _, at, _ in factors for i in at if i < 0}


def has_sum(x: Poly) -> bool:
    return any(map(summed_in, x.terms))


def coefficient(x: Poly, symbol: int) -> Poly | None:
    """The coefficient of a symbol in a formula. None unless the formula is linear in it."""
    if any(s == symbol and power != 1 for term in x.terms for s, _, power in term):
        return None
    return (x - _without(x, symbol)) * Poly.factor(symbol, (), -1)


def _without(x: Poly, symbol: int) -> Poly:
    return Poly((term, c) for term, c in x.terms.items() if all(f[0] != symbol for f in term))


def _proportional(unknowns: list[int], places: list[Poly]) -> Iterator[tuple[int, int, fmpq]]:
    """Each a, b and r such that the places have a and b only as a + r b."""
    seen: dict[frozenset[tuple[int, Term, fmpq]], tuple[int, fmpq]] = {}
    for symbol in unknowns:
        columns = [coefficient(x, symbol) for x in places]
        if None in columns:
            continue
        entries = sorted((k, *pair) for k, x in enumerate(columns) if x for pair in x.terms.items())
        unit = entries[0][2]
        key = frozenset((k, term, c / unit) for k, term, c in entries)
        first, scale = seen.setdefault(key, (symbol, unit))
        if first != symbol:
            yield first, symbol, unit / scale
