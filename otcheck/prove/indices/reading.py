"""What a polynomial is made of."""

from collections.abc import Iterable, Iterator

from otcheck.kernel.indices.symbols import Application, Symbols
from otcheck.kernel.indices.terms import Factor, Poly, Term, normal
from otcheck.kernel.indices.work import spend


def monomial(factors: Iterable[Factor]) -> Poly:
    return Poly([(normal(tuple(factors)), 1)])


def applications(known: Symbols, x: Poly, *kinds: str) -> Iterator[tuple[Application, str, Factor]]:
    """The factors of these kinds, or of any kind, each with its definition and its role."""
    spend(1 + len(x.terms))
    for factor in dict.fromkeys(f for term in x.terms for f in term):
        found = known.application(*factor[:2])
        if found and (not kinds or found[0].definition.kind in kinds):
            yield *found, factor


def outside_sums(known: Symbols, x: Poly, kind: str) -> list[tuple[Application, str, Factor]]:
    return [found for found in applications(known, x, kind) if min(found[2][1], default=0) >= 0]


def generic(of: Application) -> Application:
    """The same definition at fresh indices."""
    return Application(of.symbols, of.number, of.symbols.fresh_like(of.at))


def reachable(known: Symbols, *polys: Poly) -> list[Application]:
    """Every definition in these, or in the arguments of one, at fresh indices."""
    found: dict[int, Application] = {}
    pending = list(polys)
    while pending:
        for of, _, _ in applications(known, pending.pop(0)):
            if of.number not in found:
                found[of.number] = generic(of)
                pending += [x for tensor in of.definition.arguments for x in tensor.entries]
    return list(found.values())


def quotient(term: Term, symbol: int, at: tuple[int, ...], power: int) -> Term | None:
    """The term over a factor outside its sums, if it has that factor."""
    if not any(f[:2] == (symbol, at) and f[2] * power >= power * power for f in term):
        return None
    return normal((*term, (symbol, at, -power)))
