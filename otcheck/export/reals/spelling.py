"""The kernel's normal forms as formulas, and back."""

import operator
from collections.abc import Callable

from flint import fmpq

from otcheck.export.reals import syntax
from otcheck.export.reals.steps import GapError
from otcheck.export.reals.syntax import FUNCTION_NAMES, KINDS, Formula, formula, number
from otcheck.kernel.proof.reals.forms import Algebra, Application, Form, Symbol, Variable
from otcheck.kernel.proof.reals.terms import RealTerm

_ARITHMETIC: dict[str, Callable[..., Form]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Div": operator.truediv,
    "Neg": operator.neg,
    "Inv": lambda u: u**-1,
}


class Spelling:
    """Each form has one formula: a polynomial, times the inverses of its denominator's factors."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.names: list[str] = []
        """The kernel's names of the variables, by their numbers in Coq."""
        self._formulas: dict[Form, Formula] = {}
        self._forms: dict[Formula, Form] = {}

    def variable(self, name: str) -> Formula:
        if name not in self.names:
            self.names.append(name)
        return syntax.variable(self.names.index(name))

    def symbol(self, symbol: Symbol) -> Formula:
        if isinstance(symbol, Variable):
            return self.variable(symbol.name)
        assert isinstance(symbol, Application)
        if symbol.kind == "root":
            return syntax.root(
                self(symbol.argument), int(symbol.exponent.p), int(symbol.exponent.q)
            )
        return _function(symbol.kind, self(symbol.argument))

    def __call__(self, form: Form) -> Formula:
        if form not in self._formulas:
            self._formulas[form] = x = self._quotient(form)
            self._forms[x] = form
        return self._formulas[form]

    def _quotient(self, form: Form) -> Formula:
        if form.below == 1:
            return syntax.total(self._monomial(c, powers) for c, powers in form.monomials)
        content, factors = form.parts[1].factors
        divisors = (_power(syntax.inverse(self(g)), k) for g, k in factors)
        return syntax.product([self(form.parts[0] / content), *divisors])

    def _monomial(self, coefficient: fmpq, powers: list[tuple[Symbol, int]]) -> Formula:
        factors = [_power(self.symbol(symbol), k) for symbol, k in powers]
        return syntax.product(factors if coefficient == 1 else [number(coefficient), *factors])

    def form(self, x: Formula) -> Form:
        """With each function as a symbol. No law of the functions is used, but that of roots."""
        if x not in self._forms:
            self._forms[x] = self._read(x)
        return self._forms[x]

    def _read(self, x: Formula) -> Form:
        match x.head, x.data:
            case "Int", (n,):
                return self.algebra.number(n)
            case "Var", (index,):
                return self.algebra.variable(self.names[index])
            case "Pow", (n,):
                return self.form(*x.parts) ** n if n else self.algebra.number(1)
            case "Root", (p, q):
                return self.algebra.application("root", self.form(*x.parts), fmpq(p, q))
        if x.head in KINDS:
            return self.algebra.application(KINDS[x.head], self.form(*x.parts))
        return _ARITHMETIC[x.head](*map(self.form, x.parts))

    def term(self, term: RealTerm) -> Formula:
        """A term of a certificate, as it is written."""
        match term.content:
            case str(name):
                return self.variable(name)
            case fmpq() as c:
                return number(c)
            case Form() as form:
                return self(form)
        parts = [self.term(part) for part in term.args]
        match term.operation, parts:
            case "add", _:
                return syntax.total(parts)
            case "multiply", _:
                return syntax.product(parts)
            case "power", _:
                return formula("Power", *parts)
            case "relative_entropy", (p, q):
                return p * (formula("Ln", p) - formula("Ln", q))
        return _function(term.operation, *parts)


def _function(kind: str, *arguments: Formula) -> Formula:
    if kind not in FUNCTION_NAMES:
        raise GapError(f"the function {kind}")
    return formula(FUNCTION_NAMES[kind], *arguments)


def _power(x: Formula, k: int) -> Formula:
    return x if k == 1 else x**k
