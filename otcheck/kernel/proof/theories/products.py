"""Products along an axis. One of positive numbers is the exponential of a sum of logarithms."""

import math
from collections.abc import Mapping

from otcheck.kernel.proof.symbols import Application, Definition, Roles, Symbols, Tensor
from otcheck.kernel.proof.terms import Poly, Relation, zero
from otcheck.kernel.proof.theories.exponentials import exp, log
from otcheck.kernel.proof.theories.parts import step
from otcheck.kernel.proof.theory import Facts, NamedFact, Theory, number
from otcheck.kernel.proof.translator import Entry, reduction


class Products(Theory):
    """`prod` is the product of the entries of an array."""

    kinds = ("prod",)

    def is_well_formed(self, symbols: Symbols, definition: Definition) -> bool:
        return len(definition.arguments) == 1 and definition.data is None

    def roles(self, application: Application) -> Roles:
        (x,) = application.definition.arguments
        return {"value": number(min(map(application.symbols.sign, x.entries)))}

    def facts(self, application: Application) -> Facts:
        symbols, (x,), value = application.symbols, application.arguments, application()
        positive, logarithm = (
            [Relation(entry, ">") for entry in x.entries],
            _sum_of_logs(symbols, x),
        )
        yield NamedFact("sign", Relation(value), list(map(Relation, x.entries)))
        yield NamedFact("positive", Relation(value, ">"), positive)
        yield NamedFact("exponential", zero(value - exp(symbols, logarithm)), positive)
        yield NamedFact("logarithm", zero(log(symbols, value) - logarithm), positive)

    def atoms(self) -> Mapping[str, Entry]:
        return {"prod": reduction(lambda translator, x: product(translator.symbols, x))}


def _sum_of_logs(symbols: Symbols, x: Tensor) -> Poly:
    return symbols.sum(symbols.map(lambda entry: log(symbols, entry), x))


def product(symbols: Symbols, x: Tensor) -> Poly:
    if not x.own:
        return math.prod(x.entries, start=Poly.of(1))
    if all(step(symbols, entry) == 1 for entry in x.entries):
        return exp(symbols, _sum_of_logs(symbols, x))
    return symbols.define("prod", None, x)()
