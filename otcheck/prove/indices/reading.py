"""What a polynomial is made of."""

from collections.abc import Iterable, Iterator
from itertools import chain

from otcheck.kernel.proof.symbols import Application, Symbols
from otcheck.kernel.proof.terms import Factor, Poly, Term, normal
from otcheck.kernel.proof.work import spend


def monomial(factors: Iterable[Factor]) -> Poly:
    return Poly([(normal(tuple(factors)), 1)])


def applications(
    symbols: Symbols, x: Poly, *kinds: str
) -> Iterator[tuple[Application, str, Factor]]:
    """The factors of these kinds, or of any kind, each with its definition and its role."""
    spend(1 + len(x.terms))
    meanings, definitions = symbols.meanings, symbols.definitions
    for factor in dict.fromkeys(chain.from_iterable(x.terms)):
        meaning = meanings[factor[0]]
        is_wanted = meaning and (not kinds or definitions[meaning.definition].kind in kinds)
        if is_wanted and (found := symbols.application(factor[0], factor[1])):
            yield found[0], found[1], factor


def outside_sums(symbols: Symbols, x: Poly, kind: str) -> list[tuple[Application, str, Factor]]:
    return [found for found in applications(symbols, x, kind) if min(found[2][1], default=0) >= 0]


def generic(application: Application) -> Application:
    """The same definition at fresh indices."""
    return Application(
        application.symbols, application.number, application.symbols.fresh_like(application.at)
    )


def reachable(symbols: Symbols, *polys: Poly) -> list[Application]:
    """Every definition in these, or in the arguments of one, at fresh indices."""
    found: dict[int, Application] = {}
    pending = list(polys)
    while pending:
        for application, _, _ in applications(symbols, pending.pop(0)):
            if application.number not in found:
                found[application.number] = generic(application)
                pending += [
                    x for tensor in application.definition.arguments for x in tensor.entries
                ]
    return list(found.values())


def quotient(term: Term, symbol: int, at: tuple[int, ...], power: int) -> Term | None:
    """The term over a factor outside its sums, if it has that factor."""
    if not any(f[:2] == (symbol, at) and f[2] * power >= power * power for f in term):
        return None
    return normal((*term, (symbol, at, -power)))
