"""The value and the slope of a term in a function's variable, by the rules of Gradients.v."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from otcheck.export import terms
from otcheck.export.points import At, Element
from otcheck.export.printing import Level, Printer, Text, application, applied
from otcheck.export.proving.prover import Prover
from otcheck.export.proving.rewriting import INVERSE, Rewritten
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

    def rewritten(self, prover: Prover) -> Rewritten:
        raise NotCoveredError("a bound variable outside a gradient")


class Jet(NamedTuple):
    value: Term
    slope: Term
    proof: Callable[[Printer, Shown], str]
    """Of `has_jet`, given those of the `conditions` of its `Calculus`."""


@dataclass(eq=False)
class Gradient(terms.Special):
    variable: int
    body: Term
    point: Array
    along: Place
    jet: Jet
    conditions: list[Proposition]
    """Under these, it is the jet's slope."""

    def spelled(self, printer: Printer) -> Text:
        return application("gradient" if self.along else "derivative", *self._arguments(printer))

    def rewritten(self, prover: Prover) -> Rewritten:
        return prover.via(self.is_slope(prover.printer, prover.show), self.jet.slope)

    def is_slope(self, printer: Printer, shown: Shown) -> str:
        lemma = "gradient_by_jet" if self.along else "derivative_by_jet"
        return applied(lemma, *self._arguments(printer), self.jet.proof(printer, shown))

    def _arguments(self, printer: Printer) -> list[str]:
        space = f"{printer.set(*self.point.axes)} -> ℝ" if self.along else "ℝ"
        with printer.binding([self.variable]):
            body = printer.text(self.body, Level.TOP)
            function = f"(fun {printer.index(self.variable)} : {space} => {body})"
        along = [printer.element(*self.along)] if self.along else []
        return [function, printer.text(self.point), *along]


def _rule(
    name: str, *jets: Jet, given: Proposition | None = None, parameter: Proposition | None = None
) -> Callable[..., str]:
    def proof(printer: Printer, shown: Shown) -> str:
        premises = [x.proof(printer, shown) for x in jets]
        if parameter:
            premises.insert(0, printer.text(parameter))
        if given:
            premises.append(shown(given))
        return applied(name, *premises)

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
            case Gradient():
                return self._of_gradient(x)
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

    def _of_gradient(self, inner: Gradient) -> Jet:
        """It must be its slope all around the point, and not only there."""
        varying = [x for x in inner.conditions if self._varies(x)]
        if not all(map(_holds_everywhere, varying)):
            raise NotCoveredError("a second derivative of a function that is not smooth everywhere")
        self.conditions += [x for x in inner.conditions if x not in varying]
        a = self.of(inner.jet.slope)

        def proof(printer: Printer, shown: Shown) -> str:
            def there(x: Proposition) -> str:
                return "ltac:(by_positivity)" if x in varying else shown(x)

            moved = f"{printer.text(self._point)} + t * 1"
            if self._along:
                space, along = printer.set(*self._point.axes), printer.element(*self._along)
                moved = f"fun j => {printer.text(self._point)} j + t * kronecker {space} j {along}"
            same = f"(fun {printer.index(self._variable)} => {inner.is_slope(printer, there)})"
            return applied("jet_of_same", a.proof(printer, shown), f"(fun t => {same} ({moved}))")

        return a._replace(proof=proof)

    def _of_call(self, call: Call) -> Jet:
        function, (x, *others) = call.function, list[Any](call.arguments)
        match function.name, terms.unfolded(x):
            case "ln", terms.Sum(i, Call(Function("exp"), (Term() as exponent,))):
                return _of_logsumexp(i, self.of(exponent))
            case SOFTMAX.name, Array(axes=((_,),)):
                return _of_softmax(call, x, self.of(*x.bodies))
            case "branch", _ if not self._varies(x):
                a, b = map(self.of, others)
                proof = _rule("jet_branch", a, b, parameter=x)
                return Jet(function(x, a.value, b.value), function(x, a.slope, b.slope), proof)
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
        if function.kind == "root" and isinstance(degree := function.data, int):
            slope = INVERSE(value) ** (degree - 1) / degree
            return self._chain(a, value, slope, f"slope_root {degree - 1}", positive)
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


def _of_softmax(call: Call, x: Array, a: Jet) -> Jet:
    ((j,),), ((i,),), values = x.at, call.at, replace(x, bodies=[a.value])
    mean = terms.Sum(j, SOFTMAX(values, at=x.at) * a.slope)
    value = SOFTMAX(values, at=call.at)
    own = a.slope if i == j else At(j, Element(sorts_of([j]), i), a.slope)
    each = _over("jet_softmax", j, a)
    return Jet(
        value,
        value * (own - mean),
        lambda printer, shown: applied(each(printer, shown), printer.index(i)),
    )


def _holds_everywhere(condition: Any) -> bool:
    """Of a term that is to be positive, or not 0. As `by_positivity` in Gradients.v."""

    def is_positive(x: Term) -> bool:
        match x := terms.unfolded(x):
            case terms.Number(value):
                return value > 0
            case terms.Operation("+" | "*" | "/", left, right):
                return is_positive(left) and is_positive(right)
            case terms.Sum(_, of):
                return is_positive(of)
        return isinstance(x, Call) and x.function == EXP

    return is_positive(condition.large)
