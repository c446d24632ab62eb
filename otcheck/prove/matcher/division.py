"""Undoing the products that the normal form has multiplied out."""

from collections.abc import Iterator
from itertools import combinations, permutations

from flint import fmpq

from otcheck.kernel.proof.naming import sort_of, sorts_of
from otcheck.kernel.proof.symbols import POSITIVE, Symbols, size
from otcheck.kernel.proof.terms import Factor, Poly, Term, normal, renamed
from otcheck.kernel.proof.theories import StandardSymbols
from otcheck.kernel.proof.theories.parts import unit
from otcheck.prove.indices.matching import degree, occurrences, opened
from otcheck.prove.indices.reading import monomial

MAX_QUOTIENT = 16
"""The most terms of a quotient or of a square root."""
MAX_UNITS = 4
"""The most factors among which every choice of a divisor is tried."""


def free_in(term: Term) -> set[int]:
    return {i for _, at, _ in term for i in at if i >= 0}


def _over(symbols: Symbols, term: Term, part: Term) -> Term | None:
    for _, rest, summed in occurrences(symbols, part, term, frozenset(free_in(part))):
        return normal(rest, frozenset(summed))
    return None


def divided(symbols: Symbols, x: Poly, y: Poly) -> Poly | None:
    """x / y, if long division leaves no remainder. `degree` orders the terms, as it adds up."""
    if not y.terms:
        return None
    lead = max(y.terms, key=degree)
    if len(y.terms) == 1:
        pairs = [(_over(symbols, term, lead), c / y.terms[lead]) for term, c in x.terms.items()]
        whole = [(term, c) for term, c in pairs if term is not None]
        return Poly(whole) if len(whole) == len(pairs) else None
    quotient = Poly()
    for _ in range(min(MAX_QUOTIENT, len(x.terms))):
        if (step := _leading_quotient(symbols, x, y, lead)) is None:
            break
        quotient, x = quotient + step, x - step * y
    return None if x.terms else quotient


def _leading_quotient(symbols: Symbols, x: Poly, y: Poly, lead: Term) -> Poly | None:
    highest = max(map(degree, x.terms), default=0)
    for term, c in x.terms.items():
        if degree(term) == highest and (rest := _over(symbols, term, lead)) is not None:
            return Poly([(rest, c / y.terms[lead])])
    return None


def roots(symbols: StandardSymbols, x: Poly, n: int) -> list[Poly]:
    """The polynomials whose n-th power is x, for n = ±1 or ±2."""
    if n < 0:
        return roots(symbols, reciprocal(symbols, x), -n) if x.terms else []
    if n == 1 or not x.terms:
        return [x]
    root = _square_root(symbols, x) if n == 2 else None
    return [] if root is None else [root, -root]


def _square_root(symbols: StandardSymbols, x: Poly) -> Poly | None:
    highest = max(map(degree, x.terms))
    leads = (_half(symbols, t, c) for t, c in x.terms.items() if degree(t) == highest)
    if (first := next((y for y in leads if y is not None), None)) is None:
        return None
    root, (lead,) = first, first.terms
    for _ in range(min(MAX_QUOTIENT, len(x.terms))):
        if not (rest := x - root * root).terms:
            return root
        if (step := _leading_quotient(symbols, rest, first * 2, lead)) is None:
            break
        root += step
    return None


def _half(symbols: StandardSymbols, term: Term, c: fmpq) -> Poly | None:
    """The term whose square is this one. A sum that is squared has become a double sum."""
    square = Poly([(term, 1)])
    scale = symbols.root(Poly.of(c), 2).constant if c > 0 else None
    summand, summed = opened(term)
    outside = [(s, at, n // 2) for s, at, n in summand if set(summed).isdisjoint(at)]
    for kept in combinations(summed, len(summed) // 2) if scale else ():
        inside = [f for f in summand if not set(kept).isdisjoint(f[1])]
        root = monomial(f for f in outside + inside if f[2]).total(kept)
        if scale and root * root == square:
            return root * scale
    return None


def reciprocal(symbols: StandardSymbols, x: Poly) -> Poly:
    """1 / x, in which the reciprocal of a reciprocal is its argument."""
    if len(x.terms) != 1:
        return symbols.inverse(x)
    ((term, c),) = x.terms.items()
    result, rest = Poly.of(1 / c), []
    for factor in term:
        found = symbols.application(*factor[:2]) if min(factor[1], default=0) >= 0 else None
        if found and found[0].definition.kind == "inverse" and factor[2] > 0:
            result *= found[0].argument() ** factor[2]
        else:
            rest.append(factor)
    return result * symbols.inverse(monomial(rest))


def common_factors(x: Poly) -> list[Factor]:
    """Those that every term has outside its sums."""
    first, *others = x.terms
    found = []
    for symbol, at, power in first:
        powers = [next((f[2] for f in term if f[:2] == (symbol, at)), 0) for term in others]
        if min(at, default=0) >= 0 and all(n * power > 0 for n in powers):
            found.append((symbol, at, min([power, *powers], key=abs)))
    return found


def divisors(symbols: Symbols, x: Poly, local: frozenset[int]) -> Iterator[Poly]:
    """Products of factors of x. Those without a `local` index go together, but for reciprocals."""
    common = common_factors(x)
    rest = divided(symbols, x, monomial(common)) or x
    constant = [f for f in common if local.isdisjoint(f[1]) and not _is_divisor(symbols, f)]
    units = [monomial(constant) * unit(rest)]
    for symbol, at, n in (f for f in common if f not in constant):
        if n > 1 and (n % 2 or symbols.signs[symbol] == POSITIVE):
            units += [Poly.factor(symbol, at), Poly.factor(symbol, at, n - 1)]
        else:
            units.append(Poly.factor(symbol, at, n))
    units.append(rest * (1 / unit(rest)))
    units = [y for y in units if y.constant not in (1, -1)]
    for count in (*range(1, len(units) + 1), 0):
        if len(units) <= MAX_UNITS or count in (0, 1, len(units) - 1, len(units)):
            for chosen in combinations(units, count):
                product = Poly.of(1)
                for y in chosen:
                    product *= y
                yield product


def _is_divisor(symbols: Symbols, factor: Factor) -> bool:
    found = symbols.application(*factor[:2])
    return factor[2] < 0 or (found is not None and found[0].definition.kind == "inverse")


def ranges(x: Poly) -> list[tuple[int, ...]]:
    """The sorts, one or several together, that x may be a sum over."""
    sums = [summed for term in x.terms if (summed := opened(term)[1])]
    sums.sort(key=len)
    fewest = sorted(sorts_of(sums[0])) if sums else []
    counts = range(1, min(len(fewest), 3) + 1)
    return list(dict.fromkeys(axis for n in counts for axis in combinations(fewest, n)))


def summands(symbols: StandardSymbols, x: Poly, position: tuple[int, ...]) -> Iterator[Poly]:
    """Polynomials whose sum over these indices is x.

    The first term may give up any of its summed indices. Each further one follows those before it.
    """
    options = [_summands(symbols, term, position) for term in x.terms]
    order = sorted(zip(options, x.terms.values(), strict=True), key=lambda pair: len(pair[0]))
    for first in order[0][0] if order else ():
        seen, total = {f[:2] for t in first.terms for f in t}, first * order[0][1]
        for choices, c in order[1:]:
            best = max(choices, key=lambda y: sum(f[:2] in seen for t in y.terms for f in t))
            seen.update(f[:2] for t in best.terms for f in t)
            total += best * c
        yield total


def _summands(symbols: StandardSymbols, term: Term, position: tuple[int, ...]) -> list[Poly]:
    """A term that lacks a sum is constant along it, and so is divided by its size."""
    summed = sorted({i for _, at, _ in term for i in at if i < 0})
    own, lacking, sorts = [], [], list(sorts_of(summed))
    for i in position:
        if sort_of(i) in sorts:
            sorts.remove(sort_of(i))
            own.append(i)
        else:
            lacking.append(sort_of(i))
    share = symbols.inverse(size(tuple(lacking)))
    choices = (x for x in permutations(summed, len(own)) if sorts_of(x) == sorts_of(own))
    found = (monomial(renamed(term, dict(zip(x, own, strict=True)))) * share for x in choices)
    return list(dict.fromkeys(found))


def cofactors(symbols: Symbols, part: Poly, x: Poly, fixed: frozenset[int]) -> Poly:
    """What `part` is multiplied by in x, judged by its most telling term.

    The indices of `part` that are not fixed may be summed over in x, and keep their names here.
    """
    if not part.terms:
        return part
    lead = max(part.terms, key=lambda t: (len(free_in(t)), max((f[0] for f in t), default=0), t))
    found = []
    for term, c in x.terms.items():
        for names, rest, summed in occurrences(symbols, lead, term, fixed)[:1]:
            if len(back := {j: i for i, j in names.items()}) == len(names):
                others = frozenset(summed).difference(back)
                found.append((normal(renamed(rest, back), others), c / part.terms[lead]))
    return Poly(found)
