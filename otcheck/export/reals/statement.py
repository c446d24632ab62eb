"""The printed statement as a claim whose meaning Coq unfolds to that very statement."""

from collections.abc import Sequence

from otcheck.export import terms
from otcheck.export.form import projection
from otcheck.export.printing import Printer
from otcheck.export.reals import syntax
from otcheck.export.reals.spelling import Spelling
from otcheck.export.reals.syntax import Claim, Formula, compare, connect, formula, integer
from otcheck.export.terms import Kind, NotCoveredError, Term
from otcheck.export.theories.jets import Gradient
from otcheck.kernel.proof.reals.signs import RELATIONS, sign_of
from otcheck.kernel.proof.symbols import fixed_part

_OPERATIONS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div"}
_CONNECTIVES = {terms.AND: "And", terms.OR: "Or", terms.IMPLIES: "Implies"}
_FUNCTIONS = {
    "Rinv": "Inv",
    "Rabs": "Abs",
    "Rmax": "Max",
    "Rmin": "Min",
    "real_power": "Power",
    "lambertw": "LambertW",
    **{name: name.title() for name in ("exp", "ln", "sqrt", "sin", "cos", "asin", "acos", "atan")},
}
_RELATIONS = {
    Kind.NON_NEGATIVE: "AtMost",
    Kind.POSITIVE: "Less",
    Kind.ZERO: "Same",
    Kind.NON_ZERO: "Different",
}
_MIRRORED = _RELATIONS | {Kind.POSITIVE: "Greater"}
"""With the larger side first."""
_SIGNS = {kind: RELATIONS[relation] for relation, kind in terms.KINDS.items()}


class Reader:
    def __init__(self, printer: Printer, spelling: Spelling) -> None:
        self._printer, self._spelling = printer, spelling
        self.values: dict[Formula, str] = {}
        """Coq's text for each variable."""
        self.branches: dict[Formula, Claim] = {}
        """A branch holds a proposition, so it is read as a variable of which this is known."""
        self.reasons: dict[Formula, str] = {}
        """The proof of that, for a gradient. It is read as a branch with one condition."""

    def formula(self, x: object) -> Formula:
        match x:
            case terms.Abbreviation():
                return self.formula(x.meaning)
            case terms.Number(value):
                return syntax.number(value)
            case terms.Operation(sign, left, right):
                return formula(_OPERATIONS[sign], self.formula(left), self.formula(right))
            case terms.Opposite(of):
                return -self.formula(of)
            case terms.Power(of, n):
                return self.formula(of) ** n
            case terms.Variable(name, at):
                return self._variable(f"{name}{list(fixed_part(at))}" if at else name, x)
            case terms.Call(function, arguments) if function.name in _FUNCTIONS:
                return formula(_FUNCTIONS[function.name], *map(self.formula, arguments))
            case terms.Call(terms.Function(kind="root", data=int(degree)), (of,)):
                return formula("NthRoot", self.formula(of), data=(degree,))
            case terms.Call(terms.Function(name="branch"), (condition, *values)):
                return self._branch(x, condition, [self.formula(value) for value in values])
            case terms.Call(terms.Function(name="indicator"), (condition,)):
                return self._branch(x, condition, [integer(1), integer(0)])
            case Gradient():
                return self._gradient(x)
            case terms.Call(function):
                raise NotCoveredError(f"{function.name} in a proof in real variables")
        raise NotCoveredError("a sum over a range in a proof in real variables")

    def _variable(self, name: str, x: Term) -> Formula:
        variable = self._spelling.variable(name)
        self.values[variable] = self._printer.text(x)
        return variable

    def _branch(self, x: Term, condition: object, values: Sequence[Formula]) -> Formula:
        test, variable = self.claim(condition), self._variable(f"#{self._printer.text(x)}", x)
        cases = zip((test, connect("Not", test)), values, strict=True)
        parts = (
            connect("Implies", taken, compare(variable, "Same", value)) for taken, value in cases
        )
        self.branches[variable] = connect("And", *parts)
        return variable

    def _gradient(self, x: Gradient) -> Formula:
        conditions = [*x.conditions, terms.compare(0, "<", 1)]
        smooth, slope = (
            self.claim(terms.connected(terms.AND, conditions)),
            self.formula(x.jet.slope),
        )
        variable = self._variable(f"#{self._printer.text(x)}", x)
        same = compare(variable, "Same", slope)
        cases = (connect("Implies", condition, same) for condition in (smooth, syntax.FALSITY))
        self.branches[variable] = connect("And", *cases)
        proof = x.is_slope(
            self._printer, lambda y: projection("smooth", conditions.index(y), len(conditions))
        )
        stated = self._printer.text(terms.connected(terms.AND, conditions))
        self.reasons[variable] = f"(conj (fun smooth : {stated} => {proof}) (False_ind _))"
        return variable

    def claim(self, x: object) -> Claim:
        match x:
            case terms.Encoded(terms.Predicate(), kind, terms.Number(order)):
                # A comparison with an infinity unfolds to True or False.
                holds = sign_of(order) <= _SIGNS[kind]
                return syntax.TRUTH if holds else syntax.FALSITY
            case terms.Abbreviation() | terms.Encoded():
                return self.claim(x.meaning)
            case terms.Comparison(kind, large, small, True):
                return compare(self.formula(large), _MIRRORED[kind], self.formula(small))
            case terms.Comparison(kind, large, small):
                return compare(self.formula(small), _RELATIONS[kind], self.formula(large))
            case terms.Connective(sign, left, right):
                return connect(_CONNECTIVES[sign], self.claim(left), self.claim(right))
            case terms.Not(of):
                return connect("Not", self.claim(of))
            case terms.Predicate("is_whole", (of,)):
                return Claim("IsWhole", formulas=(self.formula(of),))
            case terms.Predicate("power_defined", arguments):
                (base, exponent), zero = map(self.formula, arguments), integer(0)
                return connect(
                    "And",
                    connect(
                        "Implies",
                        compare(base, "Less", zero),
                        Claim("IsWhole", formulas=(exponent,)),
                    ),
                    connect(
                        "Implies", compare(base, "Same", zero), compare(zero, "AtMost", exponent)
                    ),
                )
        raise NotCoveredError("a condition on a range in a proof in real variables")
