"""The value and the slope of a term in a function's variable, by the rules of Gradients.v."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from otcheck.export import terms
from otcheck.export.points import At
from otcheck.export.printing import Printer, Text, application, applied
from otcheck.export.proving.rewriting import INVERSE
from otcheck.export.terms import (
    Array,
    Call,
    Function,
    NotCoveredError,
    Proposition,
    Term,
    compare,
    term,
)
from otcheck.export.theories.arrays import Diagonal
from otcheck.export.theories.exponentials import EXP, LOG, SOFTMAX
from otcheck.export.theories.parts import STEP
from otcheck.export.theories.powers import POWER
from otcheck.kernel.proof.naming import sorts_of
from otcheck.kernel.proof.translator import Place

Shown = Callable[[Proposition], str]
"""Gives the proof of a condition."""


@dataclass(eq=False)
class Formal(terms.Special):
    """An entry of a function's variable, which is named as an index is."""

    index: int
    at: Place

    def spelled(self, printer: Printer) -> Text:
        place = [printer.element(*self.at)] if self.at else []
        return application(printer.index(self.index), *place)

    def rewritten(self, prover: Any) -> Any:
        raise NotCoveredError("a bound variable outside a gradient")


class Jet(NamedTuple):
    value: Term
    slope: Term
    proof: Callable[[Printer, Shown], str]
    """Of `has_jet`, given those of the `conditions` of its `Calculus`."""


def _rule(name: str, *jets: Jet, given: Proposition | None = None) -> Callable[..., str]:
    def proof(printer: Printer, shown: Shown) -> str:
        premises = [x.proof(printer, shown) for x in jets]
        return applied(name, *premises, *([shown(given)] if given else []))

    return proof


class Calculus:
    def __init__(self, variable: int, point: Array, along: Place) -> None:
        """The slopes are at the point, along one of its entries."""
        self._variable, self._point, self._along = variable, point, along
        self._varying: dict[Any, bool] = {}
        self.conditions: list[Proposition] = []
        """Under which the terms so far are smooth at the point."""

    def of(self, x: Term) -> Jet:
        if not self._varies(x):
            return Jet(x, term(0), lambda printer, _: applied("jet_constant", printer.text(x)))
        match x := terms.unfolded(x):
            case Formal(_, at):
                v, d = self._point.entry(*at), terms.multiply(map(terms.kronecker, at, self._along))
                return Jet(v, d, lambda printer, _: applied("jet_line", *map(printer.text, (v, d))))
            case terms.Operation("/", left, right):
                product: Any = self.of(left * INVERSE(right))
                top, (bottom,) = product.value.left, product.value.right.arguments
                return product._replace(value=top / bottom)
            case terms.Operation(sign, left, right):
                return _of_operation(sign, self.of(left), self.of(right))
            case terms.Opposite(of):
                a = self.of(of)
                return Jet(-a.value, -a.slope, _rule("jet_opp", a))
            case terms.Power(of, n) if n > 0:
                a = self.of(of)
                return self._chain(
                    a, a.value**n, term(n) * a.value ** (n - 1), f"slope_pow {n - 1}"
                )
            case terms.Sum(i, of):
                a = self.of(of)
                return Jet(terms.Sum(i, a.value), terms.Sum(i, a.slope), _over("jet_sum", i, a))
            case At() if not self._varies(x.point):
                return self._at(x)
            case Diagonal(entry):
                return self.of(entry)
            case Call():
                return self._of_call(x)
        raise NotCoveredError("the gradient of this kind of function")

    def _varies(self, x: object) -> bool:
        if isinstance(x, Formal) and x.index == self._variable:
            return True
        if isinstance(x, tuple | list):
            return any(map(self._varies, x))
        if not isinstance(x, Term | Proposition | Array):
            return False
        if x not in self._varying:
            self._varying[x] = any(map(self._varies, vars(x).values()))
        return self._varying[x]

    def _at(self, x: At) -> Jet:
        a = self.of(x.of)

        def proof(printer: Printer, shown: Shown) -> str:
            each = printer.abstraction(((x.index,),), a.proof(printer, shown))
            return applied(each, printer.text(x.point))

        return Jet(replace(x, of=a.value), replace(x, of=a.slope), proof)

    def _of_call(self, call: Call) -> Jet:
        function, (x, *others) = call.function, list[Any](call.arguments)
        match function.name, terms.unfolded(x):
            case "ln", terms.Sum(i, Call(Function("exp"), (Term() as exponent,))):
                return _of_logsumexp(i, self.of(exponent))
            case "Rmax" | "Rmin", _:
                return self._of_tie(function, self.of(x), self.of(*others))
        if self._varies(others) or not isinstance(x, Term):
            raise NotCoveredError(f"the gradient of {function.name}")
        a = self.of(x)
        v, value = a.value, function(a.value, *others)
        positive, non_zero = compare(0, "<", v), compare(v, "!=", 0)
        match function.name:
            case "exp":
                return self._chain(a, value, value, "derivable_pt_lim_exp")
            case "ln":
                return self._chain(a, value, INVERSE(v), "derivable_pt_lim_ln", positive)
            case "Rinv":
                return self._chain(a, value, -(value * value), "slope_Rinv", non_zero)
            case "sqrt":
                return self._chain(a, value, INVERSE(value) / 2, "slope_sqrt", positive)
            case "Rabs":
                return self._chain(a, value, STEP(v) - STEP(-v), "slope_Rabs", non_zero)
            case POWER.name:
                slope = value * others[0] * INVERSE(v)
                return self._chain(a, value, slope, "slope_real_power", positive, *others)
        raise NotCoveredError(f"the gradient of {function.name}")

    def _chain(
        self,
        a: Jet,
        value: Term,
        slope: Term,
        lemma: str,
        condition: Proposition | None = None,
        *parameters: Term,
    ) -> Jet:
        """The lemma gives the slope of the outer function at the value of the inner one."""
        conditions = [condition] if condition else []
        self.conditions += conditions

        def proof(printer: Printer, shown: Shown) -> str:
            arguments = *map(printer.text, (*parameters, a.value)), *map(shown, conditions)
            return applied("jet_chain", a.proof(printer, shown), applied(lemma, *arguments))

        return Jet(value, slope * a.slope, proof)

    def _of_tie(self, function: Function, a: Jet, b: Jet) -> Jet:
        self.conditions.append(no_tie := compare(a.value - b.value, "!=", 0))
        part = STEP(a.value - b.value) * (a.slope - b.slope)
        slope = b.slope + part if function.name == "Rmax" else a.slope - part
        proof = _rule(f"jet_{function.name}", a, b, given=no_tie)
        return Jet(function(a.value, b.value), slope, proof)


def _of_operation(sign: str, a: Jet, b: Jet) -> Jet:
    value = terms.Operation(sign, a.value, b.value)
    if sign == "*":
        return Jet(value, a.slope * b.value + a.value * b.slope, _rule("jet_mul", a, b))
    rule = _rule("jet_add" if sign == "+" else "jet_sub", a, b)
    return Jet(value, terms.Operation(sign, a.slope, b.slope), rule)


def _over(name: str, i: int, a: Jet) -> Callable[..., str]:
    def proof(printer: Printer, shown: Shown) -> str:
        each = printer.abstraction(((i,),), a.proof(printer, shown))
        return applied(name, printer.set_of((i,)), each)

    return proof


def _of_logsumexp(i: int, a: Jet) -> Jet:
    """The kernel writes its slopes as the softmax."""
    exponents = Array((sorts_of([i]),), lambda _: a.value, [((i,),)], [a.value], is_joined=True)
    slope = terms.Sum(i, SOFTMAX(exponents, at=((i,),)) * a.slope)
    return Jet(LOG(terms.Sum(i, EXP(a.value))), slope, _over("jet_logsumexp", i, a))
