"""The signs that a derivation plainly rests on, so that it need not be replayed without them."""

from collections.abc import Iterator

from otcheck.kernel.proof.certificate import Derivation, Part
from otcheck.kernel.proof.rules import SIGN_NAMES
from otcheck.kernel.proof.symbols import NON_NEGATIVE, POSITIVE, Sign, Symbols
from otcheck.kernel.proof.terms import Poly, Term


def needed_signs(derivation: Derivation) -> dict[str, Sign]:
    """For some variables, a sign without which the kernel would reject it."""
    found: dict[str, Sign] = {}
    for part in derivation.parts:
        for symbol, sign in _uses(part):
            if (name := _variable(part.setting.symbols, symbol)) is not None:
                found[name] = max(sign, found.get(name, sign))
    return found


def _uses(part: Part) -> Iterator[tuple[int, Sign]]:
    """Divisors, multipliers of inequalities, and arguments that a lemma asks a sign of."""
    for rule, arguments, reasons, fact in part.steps:
        for term in fact.relation.poly.terms:
            yield from ((symbol, POSITIVE) for symbol, _, power in term if power < 0)
        if rule == "combine":
            for _, multiplier, factors, _ in arguments["products"]:
                if all(x.relation.kind != "==" for x, _ in factors):
                    odd = (symbol for symbol, _, power in _only_term(multiplier) if power % 2)
                    yield from ((symbol, NON_NEGATIVE) for symbol in odd)
        elif rule == "instance":
            # A case or an assumption may give the sign in the domain's stead.
            shown = {f[0] for k in reasons for f in _only_term(part.steps[k].fact.relation.poly)}
            for name, x in arguments["values"].items():
                match _only_term(x.entries[0]):
                    case [(symbol, _, 1)] if symbol not in shown:
                        needs = arguments["lemma"].needs
                        yield from (
                            (symbol, s) for s, n in SIGN_NAMES.items() if (name, n) in needs
                        )


def _only_term(x: Poly) -> Term:
    """The empty product, if it has no term or several."""
    return next(iter(x.terms)) if len(x.terms) == 1 else ()


def _variable(symbols: Symbols, symbol: int) -> str | None:
    meaning = symbols.meanings[symbol]
    definition = symbols.definitions[meaning.definition] if meaning else None
    return definition.data if definition and definition.kind == "variable" else None
