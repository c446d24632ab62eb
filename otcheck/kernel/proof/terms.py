"""Polynomials in array entries, with sums over symbolic ranges.

A term is a product of factors, summed over its negative indices (see `naming`). The others are
*free*. Different names may have equal values. Each rewriting here keeps the value of a term, for
all sizes. Stored proofs are identities between normal forms, so the normal form never changes.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain, groupby, permutations, product
from operator import itemgetter
from typing import NamedTuple

from flint import fmpq, fmpz

from otcheck.kernel.checks import require
from otcheck.kernel.proof.naming import (
    FIRST_FRESH,
    SORTS,
    Block,
    numbered,
    same_sort,
    sort_of,
    summed_index,
)
from otcheck.kernel.proof.work import spend

DELTA = SORTS
"""The symbol that is 1 where its two indices are equal, and 0 elsewhere. Before it come sizes."""
DRAW = SORTS + 1
"""The symbol that is 1 at s, t, x if the tuple s has the point x in its place t, and else 0."""
ROW, PERMUTATION = 1 << 40, 2 << 40
"""From ROW on, a symbol is 1 at one value of its last index and else 0, whatever the others are.
From PERMUTATION on, the same also holds of its last index but one."""

MAX_TERMS, MAX_FACTORS, MAX_ARRANGEMENTS, MAX_BITS = 20_000, 24, 720, 4000
MAX_INDICES = 64
"""The most that a term sums over. `_apart` is sound only because of this bound."""
MAX_UNREPORTED = 1000
"""The work that one operation may do before it tells the meter."""

Factor = tuple[int, tuple[int, ...], int]
"""A symbol, its indices and its power. Only a positive symbol may have a negative power."""
Term = tuple[Factor, ...]
Powers = dict[tuple[int, tuple[int, ...]], int]
"""A product, as the power of each symbol at each of its indices."""
Rational = int | fmpz | fmpq

_ZERO, _ONE, _NONE, _bits = fmpq(0), fmpq(1), frozenset[int](), fmpq.height_bits


def one_hot_places(symbol: int) -> tuple[int, ...]:
    """The places of the indices along which a symbol has a single 1, and 0 elsewhere."""
    if symbol >= PERMUTATION:
        return -1, -2
    return (-1,) if symbol == DRAW or symbol >= ROW else ()


def renamed(factors: Iterable[Factor], names: Mapping[int, int]) -> Term:
    new = names.get
    return tuple([(f[0], tuple(map(new, f[1], f[1])), f[2]) if f[1] else f for f in factors])


def normal(factors: Term, summed: frozenset[int] = _NONE) -> Term:
    """The least way to write a product, summed over its negative indices and over `summed`."""
    term, work = _normal(factors, summed)
    spend(work)
    return term


@lru_cache(maxsize=1 << 17)
def _normal(factors: Term, summed: frozenset[int]) -> tuple[Term, int]:
    """The normal form and the work that it takes. Each stage keeps the value."""
    bound = {i for _, at, _ in factors for i in at if i < 0} | summed
    deltas: Iterable[Factor] = ()
    if has_binary := [s for s, _, _ in factors if DELTA <= s <= DRAW or s >= ROW]:
        factors, deltas = _contract_deltas(factors, bound)
    powers = _collect_powers((*factors, *deltas))
    if bound:
        if has_binary:
            _sum_out_draws(powers, bound)
        _sum_out_idle(powers, bound)
    least, arrangements = _least_naming(powers, bound)
    return least, arrangements * len(factors) + len(bound)


def _contract_deltas(factors: Term, bound: set[int]) -> tuple[Term, set[Factor]]:
    """δ_ab x_b = δ_ab x_a, and the sum of that over b is x_a. Such a b leaves `bound`.

    Gives the other factors, and the δs that tie each free index to the least of its equals.
    """
    deltas: set[Factor] = set()
    while True:
        if not (found := [f for f in factors if f[0] == DELTA]):
            if (fewer := _once_drawn(factors)) is None:
                return factors, deltas
            factors = fewer
            continue
        delta = found[0]
        b, a = sorted(delta[1], key=lambda i: (i not in bound, -i))
        factors = renamed((f for f in factors if f is not delta), {b: a})
        if a == b:
            continue
        if b in bound:
            bound.remove(b)
        else:
            deltas = {*renamed(deltas, {b: a}), (DELTA, (a, b), 1)}


def _collect_powers(factors: Term) -> Powers:
    """x^m x^n = x^(m + n), as only a positive x has a negative power. 0 and 1 are their squares."""
    powers: Powers = {}
    for symbol, at, power in factors:
        is_binary = symbol == DRAW or symbol >= ROW
        powers[symbol, at] = 1 if is_binary else powers.get((symbol, at), 0) + power
    return powers


def _sum_out_draws(powers: Powers, bound: set[int]) -> None:
    """A tuple has exactly one point in each place, and so has a map. That point leaves `bound`."""
    while lone := _lone_draw(powers, bound):
        symbol, at, point = lone
        del powers[symbol, at]
        bound.remove(point)


def _sum_out_idle(powers: Powers, bound: set[int]) -> None:
    """A sum over an index that occurs nowhere is the size of its range. It leaves `bound`."""
    for i in bound.difference(*[at for (_, at), power in powers.items() if power]):
        powers[sort_of(i), ()] = powers.get((sort_of(i), ()), 0) + 1
        bound.remove(i)


def _least_naming(powers: Powers, bound: set[int]) -> tuple[Term, int]:
    """Any distinct names for the summed indices give the same sum. Of those tried, the least.

    Only indices that occur in like places swap names. Also gives the number of arrangements.
    """
    factors = [(symbol, at, power) for (symbol, at), power in powers.items() if power]
    groups = _alike(factors, bound) if len(bound) > 1 else [list(bound)]
    count = math.prod(map(math.factorial, map(len, groups)))
    require(len(factors) <= MAX_FACTORS and count <= MAX_ARRANGEMENTS, "a term is too large.")
    require(len(bound) <= MAX_INDICES, "a term sums over too many indices.")
    if not bound:
        return tuple(sorted(factors)), count
    ways = []
    for order in product(*map(permutations, groups)):
        names = {i: summed_index(n, sort_of(i)) for n, i in enumerate(chain(*order))}
        ways.append(sorted(renamed(factors, names)))
    return tuple(min(ways)), count


def _alike(factors: list[Factor], bound: set[int]) -> list[list[int]]:
    """Each summed index once, in groups of those that occur in like places."""
    places: dict[int, list[tuple[int, int, int, tuple[int, ...]]]] = {i: [] for i in bound}
    for symbol, at, power in factors:
        if not bound.isdisjoint(at):
            pattern = tuple([-1 if i in bound else i for i in at])
            for position, i in enumerate(at):
                if i in bound:
                    places[i].append((symbol, position, power, pattern))
    ranked = sorted(zip(map(sorted, places.values()), places, strict=True))
    return [[i for _, i in group] for _, group in groupby(ranked, key=itemgetter(0))]


def _once_drawn(factors: Term) -> Term | None:
    """If s(t) = x, then a later s(t) = y says that x = y. None if no two factors are like that."""
    first: dict[tuple[int, int, tuple[int, ...]], int] = {}
    binary = [f for f in factors if f[0] == DRAW or f[0] >= ROW]
    for second in binary if len(binary) > 1 else ():
        symbol, at, _ = second
        for k in one_hot_places(symbol):
            x = first.setdefault((symbol, k, at[:k] + at[k:][1:]), at[k])
            if x != at[k]:
                return tuple((DELTA, (x, at[k]), 1) if f == second else f for f in factors)
    return None


def _lone_draw(powers: Powers, summed: set[int]) -> tuple[int, tuple[int, ...], int] | None:
    """A symbol with a single 1 along a summed point that occurs nowhere else, and that point."""
    used = [i for (_, at), power in powers.items() if power for i in at]
    for symbol, at in powers:
        if symbol == DRAW or symbol >= ROW:
            for k in one_hot_places(symbol):
                if at[k] in summed and used.count(at[k]) == 1:
                    return symbol, at, at[k]
    return None


@lru_cache(maxsize=1 << 16)
def _apart(term: Term) -> Term:
    """The same term, with summed indices that no term in normal form has."""
    return renamed(term, {i: i - MAX_INDICES * SORTS for _, at, _ in term for i in at if i < 0})


class Poly:
    """A rational combination of terms in normal form. Treat it as immutable."""

    __slots__ = ("_free", "_hash", "terms")

    def __init__(self, pairs: Iterable[tuple[Term, Rational]] = ()) -> None:
        terms: dict[Term, fmpq] = {}
        for term, coefficient in pairs:
            c, count = coefficient if type(coefficient) is fmpq else fmpq(coefficient), len(terms)
            earlier = terms.setdefault(term, c)
            if len(terms) == count:
                terms[term] = earlier + c
        spend(1 + len(terms))
        self.terms = terms if all(terms.values()) else {t: c for t, c in terms.items() if c}
        self._free: frozenset[int] | None = None
        self._hash: int | None = None

    @staticmethod
    def _with(terms: dict[Term, fmpq], work: int = 0) -> Poly:
        """For terms that are collected already, and have no coefficient 0."""
        spend(work + 1 + len(terms))
        x = Poly.__new__(Poly)
        x.terms, x._free, x._hash = terms, None, None
        return x

    @staticmethod
    def normalised(pairs: Iterable[tuple[Term, fmpq]], summed: frozenset[int] = _NONE) -> Poly:
        """The combination of any products, each summed as `normal` says."""
        terms: dict[Term, fmpq] = {}
        unreported = 0
        for factors, c in pairs:
            (term, work), count = _normal(factors, summed), len(terms)
            earlier = terms.setdefault(term, c)
            if len(terms) == count:
                terms[term] = earlier + c
            if (unreported := unreported + work) > MAX_UNREPORTED:
                spend(unreported)
                unreported = 0
        if not all(terms.values()):
            terms = {t: c for t, c in terms.items() if c}
        return Poly._with(terms, unreported)

    @staticmethod
    def of(value: Poly | Rational) -> Poly:
        if isinstance(value, Poly):
            return value
        c = fmpq(value)
        return Poly._with({(): c} if c else {})

    @staticmethod
    def factor(symbol: int, at: tuple[int, ...] = (), power: int = 1) -> Poly:
        term, work = _normal(((symbol, at, power),), _NONE)
        return Poly._with({term: _ONE}, work)

    def __add__(self, other: Poly | Rational) -> Poly:
        terms = self.terms.copy()
        for term, c in Poly.of(other).terms.items():
            if (earlier := terms.get(term)) is None:
                terms[term] = c
            elif total := earlier + c:
                terms[term] = total
            else:
                del terms[term]
        return Poly._with(terms)

    def __mul__(self, other: Poly | Rational) -> Poly:
        other = Poly.of(other)
        left, right = self.terms, other.terms
        if not (left and right):
            return Poly()
        bits = max(map(_bits, left.values())) + max(map(_bits, right.values()))
        require(len(left) * len(right) <= MAX_TERMS and bits <= MAX_BITS, "a product is too large.")
        if len(left) == 1 and () in left:
            return other._scaled(left[()])
        if len(right) == 1 and () in right:
            return self._scaled(right[()])
        apart = [(_apart(t), b) for t, b in right.items()]
        return Poly.normalised([(s + t, a * b) for s, a in left.items() for t, b in apart])

    __radd__, __rmul__ = __add__, __mul__

    def _scaled(self, by: fmpq) -> Poly:
        """`by` is not 0."""
        return Poly._with(self.terms if by == _ONE else {t: c * by for t, c in self.terms.items()})

    def __neg__(self) -> Poly:
        return Poly._with({term: -c for term, c in self.terms.items()})

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __rsub__(self, other: Poly | Rational) -> Poly:
        return -self + other

    def __pow__(self, n: int) -> Poly:
        require(type(n) is int and 0 <= n <= 32, "a power must be a whole number up to 32.")
        return math.prod([self] * (n - 1), start=self) if n else Poly.of(1)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Poly):
            return self.terms == other.terms
        return isinstance(other, Rational) and self.constant == other

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms))
        return self._hash

    def rename(self, names: Mapping[int, int]) -> Poly:
        """Puts free indices in place of free indices, all at once."""
        if not names:
            return self
        proper = all(a >= 0 <= b and same_sort(a, b) for a, b in names.items())
        require(proper, "an index is replaced by one of another range.")
        if self.free.isdisjoint([a for a, b in names.items() if a != b]):
            spend(1 + len(self.terms))
            return self
        return Poly.normalised([(renamed(term, names), c) for term, c in self.terms.items()])

    def total(self, indices: Iterable[int]) -> Poly:
        if not (summed := frozenset(indices)):
            return self
        return Poly.normalised(self.terms.items(), summed)

    @property
    def free(self) -> frozenset[int]:
        if self._free is None:
            self._free = frozenset({i for t in self.terms for _, at, _ in t for i in at if i >= 0})
        return self._free

    @property
    def constant(self) -> fmpq | None:
        return self.terms.get((), _ZERO) if self.terms.keys() <= {()} else None


class Relation(NamedTuple):
    """`poly` is ">=", ">", "==" or "!=" 0."""

    poly: Poly
    kind: str = ">="

    def rename(self, names: Mapping[int, int]) -> Relation:
        return Relation(self.poly.rename(names), self.kind)


def zero(x: Poly) -> Relation:
    return Relation(x, "==")


def tidy(claim: Relation, since: int = FIRST_FRESH) -> Relation:
    """The claim, with the indices from `since` on renamed so that it does not show when they arose.

    Those stand for all of their values. If a new name is already in use, the result is an instance.
    """
    return claim.rename(numbered(sorted(i for i in claim.poly.free if i >= since), Block.GENERAL))
