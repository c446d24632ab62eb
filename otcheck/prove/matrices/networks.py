"""A term as a network of factors, which its summed indices join."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from otcheck.kernel.proof.naming import sorts_of
from otcheck.kernel.proof.symbols import ANY, Symbols, Tensor
from otcheck.kernel.proof.terms import Factor, Poly, Term, normal, renamed
from otcheck.kernel.proof.work import spend

MAX_OUTER = 2
"""The most indices that the two sides of a cut share, besides those of the cut."""

Indices = tuple[int, ...]


def units(term: Iterable[Factor]) -> list[Factor]:
    """Each factor as often as its power says."""
    return [(s, at, 1 if n > 0 else -1) for s, at, n in term for _ in range(abs(n))]


def indices_of(factors: Iterable[Factor]) -> set[int]:
    return {i for _, at, _ in factors for i in at}


def opened(symbols: Symbols, term: Term) -> tuple[list[Factor], Indices]:
    """The units of the summand, and the fresh indices that it is summed over."""
    summed = sorted(i for i in indices_of(term) if i < 0)
    names = symbols.fresh_like(summed)
    return units(renamed(term, dict(zip(summed, names, strict=True)))), names


def closed(factors: Sequence[Factor], summed: Collection[int]) -> Poly:
    """The product, summed over those of these indices that it has."""
    return Poly([(normal(tuple(factors), frozenset(indices_of(factors)) & {*summed}), 1)])


def joined_to(factors: Sequence[Factor], start: Indices, links: Collection[int]) -> list[int]:
    """The positions of the factors that these links join to the indices `start`."""
    reached, found = set(start), list[int]()
    while more := [n for n, f in enumerate(factors) if n not in found and reached & {*f[1]}]:
        found += more
        reached |= indices_of(factors[n] for n in more) & {*links}
    return found


class Cut(NamedTuple):
    """A term is the sum of weight · left · right over the indices `along` and `outer`."""

    along: Indices
    outer: Indices
    weight: Poly
    left: Poly
    right: Poly


def cuts(symbols: Symbols, term: Term, axis: Indices) -> Iterator[Cut]:
    """Each way to read a term as an inner product along an axis, with the fewest outer indices."""
    factors, summed = opened(symbols, term)
    carriers = [n for n, f in enumerate(factors) if not _is_weight(symbols, f, factors)]
    edges = [i for i in summed if sum(i in factors[n][1] for n in carriers) == 2]
    for along in permutations(edges, len(axis)):
        ends = [n for n in carriers if {*along} <= {*factors[n][1]}]
        if sorts_of(along) == axis and len(ends) == 2:
            others = [i for i in summed if i not in along]
            for count in range(MAX_OUTER + 1):
                found = [_cut(factors, along, ends, x, others) for x in combinations(others, count)]
                if any(found):
                    yield from filter(None, found)
                    break


def _is_weight(symbols: Symbols, factor: Factor, factors: list[Factor]) -> bool:
    """Whether it is a vector of evident sign, at an index that two other factors have."""
    symbol, at, _ = factor
    is_signed = len(at) == 1 and symbols.signs[symbol] != ANY
    return is_signed and sum(at[0] in f[1] for f in factors) > 2


def _cut(
    factors: list[Factor], along: Indices, ends: list[int], outer: Indices, others: list[int]
) -> Cut | None:
    spend(len(factors))
    links = {*others} - {*outer}
    left, right = ({n, *joined_to(factors, (*links & {*factors[n][1]},), links)} for n in ends)
    if left & right:
        return None
    rest = set(range(len(factors))) - left - right
    parts = (closed([factors[n] for n in side], links) for side in (rest, left, right))
    return Cut(along, outer, *parts)


def separated(symbols: Symbols, term: Term, i: Indices, j: Indices) -> tuple[Poly, Poly] | None:
    """u(i) and v(j) whose product is the term. The numbers go with u."""
    factors, summed = opened(symbols, term)
    right = joined_to(factors, j, summed)
    u = closed([f for n, f in enumerate(factors) if n not in right], summed)
    v = closed([factors[n] for n in right], summed)
    return (u, v) if u.free >= {*i} and v.free >= {*j} and v.free.isdisjoint(i) else None


def factors_of(symbols: Symbols, A: Tensor) -> tuple[Tensor, Tensor] | None:
    """Two square matrices whose product is A, if that is one term."""
    (entry,), (i, j) = A.entries, symbols.with_indices(A.axes, A.own)
    if len(entry.terms) != 1:
        return None
    ((term, c),) = entry.terms.items()
    for along, _, weight, *sides in (x for x in cuts(symbols, term, sorts_of(i)) if not x.outer):
        for left, right in permutations(sides):
            if {*i} <= left.free - right.free and {*j} <= right.free - left.free:
                first = Tensor(A.axes, i + along, (left * weight * c,))
                return first, Tensor(A.axes, along + j, (right,))
    return None
