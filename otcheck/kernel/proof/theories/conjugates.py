"""The conjugate of a convex function on the line, and its slope at infinity. Either may be +∞.

Whatever reads one obliges it to be finite, but for the sides of a comparison. Those are evaluated
in the extended reals, through sums, products with numbers of one sign, and `where`.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.proof.symbols import (
    Application,
    Axis,
    Definition,
    Position,
    Roles,
    Sign,
    Symbols,
    indices,
)
from otcheck.kernel.proof.terms import Poly, Relation, zero
from otcheck.kernel.proof.theories import parts
from otcheck.kernel.proof.theories.convexity import CLASS_WORDS, class_of
from otcheck.kernel.proof.theories.quotients import inverse
from otcheck.kernel.proof.theory import Facts, NamedFact, Rule, Schema, Theory, number, ranks
from otcheck.kernel.proof.translator import Entry, Place, Translator, Value
from otcheck.kernel.proof.work import spend

_ATOMS = {"convex_conjugate": "conjugate", "convex_recession": "recession"}
_CARRIERS = ("let", "negative", "add", "subtract", "multiply", "divide", "where", "sum")
_CONTRACTIONS = ("matmul", "dot")


class Conjugates(Theory):
    """The data and the first argument name a function, as they do for the kind `convex`.

    A conjugate also has its slope, and perhaps the lower end of its range. The role `infinite` is 1
    where the symbol is +∞, and the value is then 0. Elsewhere `infinite` is 0.
    """

    kinds = tuple(_ATOMS.values())

    def is_well_formed(self, symbols: Symbols, definition: Definition) -> bool:
        forms = [[1]] if definition.kind == "recession" else [[1, 0], [1, 0, 0]]
        data = definition.data
        return (
            ranks(definition) in forms and type(data) is str and {*data.split()} <= {*CLASS_WORDS}
        )

    def roles(self, application: Application) -> Roles:
        return {"value": number(Sign.ANY), "infinite": number(Sign.NON_NEGATIVE)}

    def rules(self) -> Mapping[str, Rule]:
        return {"at a point": Rule(at_a_point, {"of": "application", "x": "poly", "name": "text"})}

    def atoms(self) -> Mapping[str, Entry]:
        return dict.fromkeys(_ATOMS, _finite)


def function_at(a: Application, x: Poly) -> Application:
    """The function whose conjugate or slope this is, at a point."""
    return a.symbols.define("convex", a.definition.data, a.arguments[0], x)


def against(a: Application, x: Poly) -> Facts:
    """What the definition says at one point of the function.

    The derivative rises to the slope at infinity. A conjugate is the supremum of x y − h(x), which
    is concave in x, and so is greatest where its derivative is 0.
    """
    h, is_finite = function_at(a, x), 1 - a("infinite")
    if a.definition.kind == "recession":
        yield NamedFact("slope", Relation(is_finite * (a() - h("derivative"))))
        return
    y, *ends = (argument() for argument in a.arguments[1:])
    gap, in_range = a() - x * y + h(), [Relation(x - lo) for lo in ends]
    yield NamedFact("supremum", Relation(is_finite * gap), in_range)
    is_stationary = [*in_range, zero(y - h("derivative"))]
    yield NamedFact("attained", zero(gap), is_stationary)
    yield NamedFact("finite", zero(a("infinite")), is_stationary)


def at_a_point(symbols: Symbols, a: Application, x: Poly, name: str) -> Schema:
    require(a.definition.kind in Conjugates.kinds, "a symbol is no conjugate or slope at infinity.")
    found = [fact for fact in against(a, x) if fact.name == name]
    require(bool(found), "a conjugate or a slope at infinity has no such fact.")
    return found[0].relation, list(found[0].premises)


def _application(translator: Translator, step: int, at: Place) -> Application:
    h, *numbers = translator.steps[step].args
    kind, data = _ATOMS[translator.steps[step].atom.name], class_of(translator, h, "convex")
    arguments = (translator.finite(x, *at) for x in numbers)
    return translator.symbols.define(kind, data, translator.whole(h), *arguments)


def _finite(translator: Translator, step: int, at: Place) -> Poly:
    found = _application(translator, step, at)
    translator.oblige(zero(found("infinite")))
    return found()


# The extended reals.


class _Extended(NamedTuple):
    """+∞ where `above` is positive, −∞ where `below` is, and else the `real` part.

    Under the obligations neither is negative, and one of them is 0.
    """

    real: Poly
    above: Poly = Poly()
    below: Poly = Poly()

    def negated(self) -> "_Extended":
        return _Extended(-self.real, self.below, self.above)


def sides(translator: Translator, comparison: int, at: Place) -> list[Value]:
    """Two values that compare as the sides do. If either is infinite, they are −1, 0 or 1."""
    args, unbounded = translator.steps[comparison].args, _unbounded(translator)
    if unbounded.isdisjoint(args):
        return translator.operands(comparison, at)
    found = [_Evaluator(translator, unbounded).entry(arg, at) for arg in args]
    ends = [[parts.step(translator.symbols, y) for y in (x.above, x.below)] for x in found]
    are_finite = (1 - sum(ends[0], Poly())) * (1 - sum(ends[1], Poly()))
    return [are_finite * x.real + up - down for x, (up, down) in zip(found, ends, strict=True)]


def _unbounded(translator: Translator) -> set[int]:
    """The steps to which an infinite conjugate or slope is carried."""
    found = set[int]()
    for position, step in enumerate(translator.steps):
        name = step.atom.name
        if name in _ATOMS:
            found.add(position)
        elif found and not found.isdisjoint(step.args):
            if name in _CONTRACTIONS:
                is_carried = len(translator.axes(step.args[1])) == 1
            else:
                is_carried = name in _CARRIERS and not (name == "divide" and step.args[1] in found)
            if is_carried:
                found.add(position)
    return found


class _Evaluator:
    def __init__(self, translator: Translator, unbounded: set[int]) -> None:
        self.translator, self.symbols, self.unbounded = translator, translator.symbols, unbounded

    def entry(self, step: int, at: Place) -> _Extended:
        """At a position of an array to which the step's broadcasts."""
        spend(10)
        translator, symbols = self.translator, self.symbols
        if step not in self.unbounded:
            if isinstance(value := translator.value(step, at), Poly):
                return _Extended(value)
            infinity = _Extended(Poly(), Poly.of(1))
            return infinity if value > 0 else infinity.negated()
        name, args = translator.steps[step].atom.name, translator.steps[step].args
        axes = translator.axes(step)
        at = tuple(0 if n == 1 else i for n, i in zip(axes, at[len(at) - len(axes) :], strict=True))
        match name:
            case "let":
                return self.entry(args[0], at)
            case "negative":
                return self.entry(args[0], at).negated()
            case "add" | "subtract":
                x, y = (self.entry(arg, at) for arg in args)
                return self._sum([x, y if name == "add" else y.negated()])
            case "multiply":
                return self._product(*(self.entry(arg, at) for arg in args))
            case "divide":
                divisor = translator.finite(args[1], *at)
                translator.oblige(Relation(divisor, "!="))
                return self._product(self.entry(args[0], at), _Extended(inverse(symbols, divisor)))
            case "where":
                holds = translator.finite(args[0], *at)
                branches = self._branch(holds, args[1], at), self._branch(1 - holds, args[2], at)
                return _Extended(*(x + y for x, y in zip(*branches, strict=True)))
            case "sum":
                along, axes = translator.reduced_axes(step), translator.axes(*args)
                summand = partial(self._summand, step, at)
                return self._total([axes[k] for k in along], summand)
            case "matmul" | "dot":
                return self._total(translator.axes(args[1]), partial(self._contracted, args, at))
        found = _application(translator, step, at)
        return _Extended(found(), found("infinite"))

    def _summand(self, step: int, at: Place, *inner: Position) -> _Extended:
        (arg,), along = self.translator.steps[step].args, self.translator.reduced_axes(step)
        rank = len(self.translator.axes(arg))
        others = [k for k in range(rank) if k not in along]
        kept = [at[k] for k in others] if len(at) == rank else at
        places = dict(zip((*others, *along), (*kept, *inner), strict=True))
        return self.entry(arg, tuple(places[k] for k in range(rank)))

    def _contracted(self, args: tuple[int, ...], at: Place, k: Position) -> _Extended:
        return self._product(self.entry(args[0], (*at, k)), self.entry(args[1], (k,)))

    def _total(self, axes: list[Axis] | tuple[Axis, ...], term: Callable) -> _Extended:
        terms = [(term(*at), indices(at)) for at in self.symbols.over(*axes)]
        return self._sum([_Extended(*(y.total(over) for y in x)) for x, over in terms])

    def _sum(self, terms: list[_Extended]) -> _Extended:
        """∞ − ∞ is undefined."""
        total = _Extended(*(sum(column, Poly()) for column in zip(*terms, strict=True)))
        if total.above.terms and total.below.terms:
            up, down = (parts.step(self.symbols, x) for x in (total.above, total.below))
            self.translator.oblige(zero(up * down))
        return total

    def _product(self, x: _Extended, y: _Extended) -> _Extended:
        """0 times ∞ is undefined. The finite factor must keep one sign where the other is not."""
        if y.above.terms or y.below.terms:
            x, y = y, x
        if y.above.terms or y.below.terms:
            raise NoMeaningError("multiply of two values that may be infinite")
        if self.symbols.is_non_negative(-y.real):
            x, y = x.negated(), y.negated()
        if x.above.terms or x.below.terms:
            is_positive = parts.step(self.symbols, y.real)
            self.translator.oblige(zero((x.above + x.below) * (1 - is_positive)))
        return x._replace(real=x.real * y.real)

    def _branch(self, weight: Poly, step: int, at: Place) -> _Extended:
        """Times a weight that is 0 or 1. It need only be defined where that is 1."""
        with self.translator.collecting() as obligations:
            found = self.entry(step, at)
        for x, kind in obligations:
            harmless = 1 if kind in (">", "!=") else 0
            self.translator.oblige(Relation(weight * x + (1 - weight) * harmless, kind))
        return _Extended(*(weight * x for x in found))
