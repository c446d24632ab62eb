"""One way to write a term whose symmetric factors could each be written in two."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from flint import fmpq

from otcheck.kernel.proof.naming import sort_of
from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import Symbols
from otcheck.kernel.proof.terms import Factor, Poly, Term
from otcheck.kernel.proof.work import spend
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.reading import monomial
from otcheck.prove.matrices.networks import Indices, closed, indices_of, opened

MAX_FLIPPED = 5
"""The most symmetric factors of a term whose spellings are listed."""

Colours = dict[int, int]


class Symmetry(NamedTuple):
    """The node says that scale · (f(own) − f(flipped own)) = 0."""

    node: Node
    scale: fmpq
    own: Indices
    order: tuple[int, ...]

    def flipped(self, at: Indices) -> Indices:
        return tuple(at[n] for n in self.order)


def as_symmetry(node: Node) -> tuple[int, Symmetry] | None:
    """The symbol whose symmetry an equation states, if it does."""
    match list(node.fact.relation.poly.terms.items()):
        case [(((s, own, 1),), c), (((t, other, 1),), d)] if s == t and c == -d:
            is_general = not node.fact.fixed and min(own) >= 0 and len({*own}) == len(own)
            if is_general and {*own} == {*other}:
                found = Symmetry(node, c, own, tuple(map(own.index, other)))
                return (s, found) if found.flipped(other) == own else None
    return None


class Symmetries:
    def __init__(self, symbols: Symbols, equations: Iterable[Node]) -> None:
        self.symbols = symbols
        self.by_symbol = dict(filter(None, map(as_symmetry, equations)))

    def spellings(self, term: Term) -> Iterator[Term]:
        """The term itself first."""
        factors, summed = opened(self.symbols, term)
        places = [n for n, f in enumerate(factors) if f[0] in self.by_symbol][:MAX_FLIPPED]
        for count in range(len(places) + 1):
            for some in combinations(places, count):
                flipped = [self._flipped(f) if n in some else f for n, f in enumerate(factors)]
                yield from closed(flipped, summed).terms

    def standard(self, term: Term) -> tuple[Poly, list[Product]]:
        """The standard spelling, and the products by which the term exceeds it."""
        whole, products = Poly([(term, 1)]), list[Product]()
        if not any(f[0] in self.by_symbol for f in term):
            return whole, products
        factors, summed = opened(self.symbols, term)
        colours = self._labels(factors, summed)
        for n, factor in enumerate(factors):
            flipped = self._flipped(factor)
            if [colours[i] for i in flipped[1]] < [colours[i] for i in factor[1]]:
                node, scale, own, _ = self.by_symbol[factor[0]]
                names = dict(zip(own, factor[1], strict=True))
                rest = monomial(factors[:n] + factors[n + 1 :])
                products.append(Product(1 / scale, rest, [(node, names)], summed))
                factors[n] = flipped
        result = closed(factors, summed)
        return (whole, []) if result == whole else (result, products)

    def _flipped(self, factor: Factor) -> Factor:
        symbol, at, power = factor
        if symbol not in self.by_symbol or power < 0:
            return factor
        return symbol, self.by_symbol[symbol].flipped(at), power

    def _labels(self, factors: Sequence[Factor], summed: Indices) -> Colours:
        """Distinct numbers for the indices, by colour refinement.

        In a path or a cycle, indices that it cannot tell apart are exchanged by an automorphism.
        So the numbers do not depend on the spelling, but for such a one.
        """
        colours = _ranks(
            {i: (-1, sort_of(i)) if i in summed else (i,) for i in indices_of(factors)}
        )
        while True:
            finer = self._refined(factors, colours)
            counts = Counter(finer.values())
            if len(counts) == len(finer):
                return finer
            if len(counts) == len({*colours.values()}):
                chosen = min((c, i) for i, c in finer.items() if counts[c] > 1)[1]
                finer = _ranks({i: (c, i != chosen) for i, c in finer.items()})
            colours = finer

    def _refined(self, factors: Sequence[Factor], colours: Colours) -> Colours:
        spend(len(factors))
        places: dict[int, list[tuple]] = {i: [] for i in colours}
        for factor in factors:
            for symbol, at, power in (factor, self._flipped(factor)):
                around = [colours[i] for i in at]
                for position, i in enumerate(at):
                    places[i].append((symbol, power, position, *around))
        return _ranks({i: (colours[i], *sorted(found)) for i, found in places.items()})


def _ranks(keys: dict[int, tuple]) -> Colours:
    order = {key: n for n, key in enumerate(sorted({*keys.values()}))}
    return {i: order[key] for i, key in keys.items()}
