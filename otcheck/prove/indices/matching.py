"""Finding a term of a fact inside a term of a goal. What is left over is the multiplier."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from otcheck.kernel.proof.naming import Block, freed
from otcheck.kernel.proof.symbols import ANY, POSITIVE, Symbols
from otcheck.kernel.proof.terms import DRAW, ROW, Factor, Term, renamed
from otcheck.kernel.proof.work import spend
from otcheck.prove.indices.nodes import Candidate

SCALAR_BULK, SUM_BULK = 0.4, 0.3
"""How much a positive scalar, and a sum over one index, add to the degree of a term."""
WORK_PER_MATCH = 2

Match = tuple[dict[int, int], Term, tuple[int, ...]]


class Pattern(NamedTuple):
    """One term of a fact. Its positive factors without indices, `scalars`, cancel freely."""

    fact: Candidate
    core: Term
    scalars: Term
    symbols: frozenset[int]
    sign: int
    growth: float
    """By how much the fact's largest term exceeds this one."""
    shrinks: bool
    """Whether the fact is an equation that puts one smaller term in its place."""


@lru_cache(maxsize=1 << 14)
def opened(term: Term) -> tuple[Term, tuple[int, ...]]:
    """The summand, and the indices that it is summed over."""
    names = {i: freed(i, Block.OPENED) for _, at, _ in term for i in at if i < 0}
    return renamed(term, names), tuple(sorted(names.values()))


def parted(symbols: Symbols, term: Term) -> tuple[Term, Term]:
    """The core of a term, and its positive factors without indices."""
    scalars = [f for f in term if not f[1] and symbols.signs[f[0]] == POSITIVE]
    if not scalars:
        return term, ()
    return tuple([f for f in term if f not in scalars]), tuple(scalars)


def bulk(symbols: Symbols, term: Term) -> float:
    """A degree in which scalars count little, and each sum a little."""
    core = scalars = 0
    for symbol, at, power in term:
        if at or symbols.signs[symbol] != POSITIVE:
            core += abs(power)
        else:
            scalars += abs(power)
    return core + SCALAR_BULK * scalars + SUM_BULK * len(opened(term)[1])


def patterns(symbols: Symbols, fact: Candidate) -> list[Pattern]:
    if fact.patterns is None:
        terms = fact.relation.poly.terms
        spend(4 * len(terms))
        bulks = {term: bulk(symbols, term) for term in terms}
        largest = max(bulks.values(), default=0)
        is_short_equation = fact.relation.kind == "==" and len(terms) <= 2
        fact.patterns = []
        for term, c in terms.items():
            core, scalars = parted(symbols, term)
            present, growth = frozenset([f[0] for f in core]), largest - bulks[term]
            shrinks = is_short_equation and (
                max((bulks[x] for x in terms if x != term), default=0) < bulks[term]
            )
            fact.patterns.append(
                Pattern(fact, core, scalars, present, 1 if c.p > 0 else -1, growth, shrinks)
            )
    return fact.patterns


def matches(
    pattern: Pattern, term: Term, summed: tuple[int, ...], taken: tuple[int, ...] = ()
) -> tuple[Match, ...]:
    """The values of the fact's indices, the multiplier, and the indices that are still summed.

    An index that is summed inside the fact must be summed in the term, and occur nowhere else: not
    in the multiplier, nor among those `taken` by another fact.
    """
    spend(WORK_PER_MATCH)
    return _matches(pattern.core, pattern.scalars, pattern.fact.fixed, term, summed, taken)


def occurrences(
    symbols: Symbols, part: Term, term: Term, fixed: frozenset[int]
) -> tuple[Match, ...]:
    """Each way in which `part` is a factor of the term, with any indices for those not fixed."""
    present = {f[0] for f in term}
    for symbol, at, _ in part:
        if symbol not in present and (at or symbols.signs[symbol] != POSITIVE):
            return ()
    spend(WORK_PER_MATCH)
    return _matches(*parted(symbols, part), fixed, *opened(term), ())


@lru_cache(maxsize=1 << 15)
def _matches(
    core: Term, scalars: Term, fixed: frozenset[int], term: Term, summed: tuple, taken: tuple
) -> tuple[Match, ...]:
    begun: list[tuple[dict[int, int], Term]] = [({}, term)]
    for factor in core:
        begun = [x for names, rest in begun for x in _extended(factor, names, rest, fixed, summed)]
    if not begun:
        return ()
    found, divisor = [], tuple([(s, at, -n) for s, at, n in scalars])
    for names, rest in begun:
        inner = [j for i, j in names.items() if i < 0]
        outer = {i: j for i, j in names.items() if i >= 0 and i not in fixed}
        left = tuple([f for f in rest if f[2]])
        if not inner:
            found.append((outer, left + divisor, summed))
            continue
        elsewhere = {*outer.values(), *taken, *(i for f in left for i in f[1])}
        if len(set(inner)) == len(inner) and elsewhere.isdisjoint(inner):
            found.append((outer, left + divisor, tuple(i for i in summed if i not in inner)))
    return tuple(found)


def _extended(
    factor: Factor, names: dict[int, int], rest: Term, fixed: frozenset[int], summed: tuple
) -> Iterator[tuple[dict[int, int], Term]]:
    """Each way to find one more factor in what is left of a term."""
    symbol, at, power = factor
    for position, (other, places, available) in enumerate(rest):
        if other != symbol or available * power < power * power:
            continue
        more = dict(names)
        for i, j in zip(at, places, strict=True):
            if more.setdefault(i, j) != j or (j not in summed if i < 0 else i != j and i in fixed):
                break
        else:
            less = other, places, available - power
            yield more, (*rest[:position], less, *rest[position + 1 :])


def degree(term: Term) -> int:
    """A hash of the powers of its symbols, which the normal form keeps and products add."""
    return sum([power * hash((symbol,)) for symbol, _, power in term if DRAW < symbol < ROW])


def readings(symbols: Symbols, units: Term) -> Iterator[tuple[Term, Term, Term, tuple[int, int]]]:
    """Each way to write a product as w·u·v with w ≥ 0, and the degrees of w u² and of w v²."""
    partial: dict[tuple[Term, Term], tuple[Term, int]] = {((), ()): ((), 0)}
    for f in units:
        step, longer = degree((f,)), dict[tuple[Term, Term], tuple[Term, int]]()
        is_signed = symbols.signs[f[0]] != ANY
        for (u, v), (w, excess) in partial.items():
            longer.setdefault(((*u, f), v), (w, excess + step))
            longer.setdefault((u, (*v, f)), (w, excess - step))
            if is_signed:
                longer.setdefault((u, v), ((*w, f), excess))
        partial = longer
    whole = degree(units)
    for (u, v), (w, excess) in partial.items():
        if u > v:
            yield u, v, w, (whole + excess, whole - excess)
