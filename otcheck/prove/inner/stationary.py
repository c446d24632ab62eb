"""Where the derivative of an objective is 0, if that has a closed form.

The objective is multiplied out in index notation, with a letter for each term that does not depend
on its variables. Its derivative along one entry x is then a sum of coefficients times a few forms,
such as xⁿ, log x and exp(κ x). Some sums of two forms have a known zero. All of it only proposes.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cache, reduce
from string import ascii_lowercase
from typing import Any

from flint import fmpq

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.meaning.atom import Kind, NoMeaningError, Size
from otcheck.kernel.meaning.atoms.sources import Arange, Eye, Ones, Source, Variable, Zeros
from otcheck.kernel.meaning.domains import describe
from otcheck.kernel.meaning.sizes import is_formula
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.certificate import choices
from otcheck.kernel.proof.goals import Setting
from otcheck.kernel.proof.inner.formulas import Term, Terms, flattened
from otcheck.kernel.proof.inner.problems import SUMS, Problem, Region, comparisons, number
from otcheck.kernel.proof.inner.rule import Goal
from otcheck.kernel.proof.naming import is_size, sort_of
from otcheck.kernel.proof.symbols import Application, Sign
from otcheck.kernel.proof.terms import DELTA, Factor, Poly, renamed
from otcheck.language.expression import apply, expression
from otcheck.language.trace import steps_of
from otcheck.prove.indices.reading import monomial, reachable

LOG, SIGN, EXP, COUPLED = "log", "sign", "exp", "coupled"
"""The forms besides a power, which is a Fraction. That of an exponential is a pair, with its κ."""
_CONSTANT, _LINEAR = Fraction(0), Fraction(1)
_RISING = ("let", "exp", "log", "sqrt")


def as_expression(root: Term) -> Expr:
    @cache
    def visit(term: Term) -> Expr:
        return Expr(term.atom, tuple(map(visit, term.args)))

    return visit(root)


def as_term(terms: Terms, x: Any) -> Term:
    steps, places = steps_of([x := expression(x)])
    return terms.read(steps)[places[x]]


def ones(shape: Sequence[Size]) -> Expr:
    vectors = [apply(Ones(size)) for size in shape]
    return reduce(lambda x, y: x[..., None] * y, vectors) if shape else expression(1)


def filled(shape: Sequence[Size], x: Any) -> Expr:
    """The array with this number in every entry."""
    if len(shape) == 1 and isinstance(x, int | Fraction) and x in (0, 1):
        return apply((Ones if x else Zeros)(shape[0]))
    return x * ones(shape) if shape else expression(x)


def count(size: Size) -> Expr:
    if is_formula(size):
        return fn.sum(ones([size]))
    return expression(size) if isinstance(size, int) else Expr(Variable(size), ())


class Stationary:
    def __init__(self, goal: Goal, problem: Problem) -> None:
        """Raises NoMeaningError if the objective has no translation."""
        self._goal, self._problem, self._terms = goal, problem, goal.terms
        self._letters: dict[Term, str] = {}
        self._own, self._at, self._other = 0, tuple[int, ...](), tuple[int, ...]()
        """The definition of the variable at hand, and the indices of two of its entries."""
        objective = self._lettered(_without_rising(problem.objective))
        domains = {name: goal.domains[name] for name in goal.domains if _is_dim(goal, name)}
        signs = {}
        for term, name in self._letters.items():
            domains[name] = describe("Real", {"lo": 0, "hi": 1, "shape": goal.shape(term)})
            is_signed = not term.free or Region(term, problem.conditions).lo >= 0
            signs[name] = Sign.POSITIVE if is_signed else Sign.ANY
        steps, places = flattened([self._terms.compare(objective, "==", objective)])
        statement = Statement(domains, steps)
        lengths = [x for x in statement.lengths if is_formula(x) or (type(x) is int and x > 1)]
        self._sizes: list[Size] = [*statement.sizes, *lengths]
        setting = Setting(statement, choices(statement, self._sizes)[0], signs)
        self._symbols, self._parameters = setting.symbols, setting.parameters
        self._objective = setting.translation({}).finite(places[objective]) * problem.sign

    def _lettered(self, root: Term) -> Term:
        """With a variable for each largest term that is fixed, and for each of the problem's."""
        terms = self._terms

        @cache
        def visit(term: Term) -> Term:
            is_number = term.atom.gives is Kind.NUMBER
            if isinstance(term.atom, Source) or number(term) is not None:
                return term
            if term.has_problem and term.free:
                raise NoMeaningError("a nested problem")
            if term in self._problem.variables or (is_number and not term.free):
                name = self._letters.setdefault(term, f"letter_{len(self._letters)}")
                return terms.of(Variable(name))
            is_square = term.atom.name == "power" and number(term.args[1]) == 2
            if is_square and (norm := term.args[0]).atom.name == "l2":
                inside = as_expression(visit(norm.args[0]))
                return as_term(terms, fn.sum(inside * inside, getattr(norm.atom, "axis", None)))
            return terms.of(term.atom, *map(visit, term.args))

        return visit(root)

    def points(self, variable: Term) -> Iterator[Expr]:
        """For one variable, on which the others must have no bearing."""
        if variable not in self._letters:
            return
        x = self._parameters[self._letters[variable]]
        if not all(isinstance(axis, tuple) for axis in x.axes):
            return
        self._at = tuple(i for (i,) in next(self._symbols.over(*x.axes)))
        self._other = self._symbols.fresh_like(self._at)
        self._own = self._symbols.define("variable", self._letters[variable]).number
        forms: dict[Hashable, Poly] = defaultdict(Poly)
        for term, c in self._objective.terms.items():
            for form, coefficient in self._derivative(term):
                forms[form] += coefficient * c
        forms = {form: c for form, c in forms.items() if c.terms}
        conditions = self._problem.conditions
        region = Region(variable, conditions)
        limits = [(y, z) for _, y, _, z in comparisons(conditions) if y.free and not z.free]
        totals = [z for y, z in limits if y.atom in SUMS and y.args[0] is variable]
        if region.lo == 0 and totals and len(self._at) in (1, 2):
            yield from self._among_laws(forms)
        if forms.keys() == {_CONSTANT}:
            yield from self._on_a_ball(-self._array(forms[_CONSTANT]), limits)
        elif (found := self._zero(forms)) is not None:
            yield found
            if math.isfinite(region.lo):
                yield (found := fn.maximum(found, region.lo))
            if math.isfinite(region.hi):
                yield fn.minimum(found, region.hi)

    # The derivative.

    def _depends(self, factor: Factor) -> bool:
        found = reachable(self._symbols, Poly([(((factor[0], factor[1], 1),), 1)]))
        return any(x.number == self._own for x in found)

    def _derivative(self, term: tuple[Factor, ...]) -> Iterator[tuple[Hashable, Poly]]:
        """The derivative of a term with at most two factors that depend on the variable."""
        summed = sorted({i for _, at, _ in term for i in at if i < 0})
        names = self._symbols.fresh_like(summed)
        term = renamed(term, dict(zip(summed, names, strict=True)))
        varying = [factor for factor in term if self._depends(factor)]
        fixed = monomial(factor for factor in term if factor not in varying)
        parts = [self._form(factor) for factor in varying]
        places = {at for _, _, at, _ in parts}
        fixed = math.prod((scale for _, _, _, scale in parts), start=fixed)

        def there(x: Poly, at: tuple[int, ...]) -> Poly:
            pins = (Poly.factor(DELTA, pair) for pair in zip(at, self._at, strict=True))
            return math.prod(pins, start=x).total(names)

        power = sum((n for form, n, _, _ in parts if form is None), Fraction(0))
        others = [(form, n) for form, n, _, _ in parts if form is not None]
        if len(places) == 2 and [x[:2] for x in parts] == [(None, 1)] * 2 and len(self._at) == 1:
            for first, second in (tuple(places), tuple(places)[::-1]):
                yield COUPLED, there(fixed * Poly.factor(DELTA, (*second, *self._other)), first)
        elif len(places) > 1 or len(others) > 1:
            raise NoMeaningError("an objective that is not separable")
        elif places:
            for form, factor in _derived(power, *others[0] if others else (None, 0)):
                yield form, there(fixed * factor, *places)

    def _form(self, factor: Factor) -> tuple[Any, Any, tuple[int, ...], Poly]:
        """Its form or None for a power, its exponent, the entry that it reads, and what is left."""
        symbols, (symbol, at, n) = self._symbols, factor
        found, role = symbols.application(symbol, at) or (None, "")
        if found is None or found.number == self._own:
            return None, Fraction(n), at, Poly.of(1)
        kind = found.definition.kind
        if kind in ("log", "exp", "root", "inverse", "part") and len(found.argument().terms) == 1:
            ((inner, c),) = found.argument().terms.items()
            entries = [x for x in inner if self._depends(x)]
            rest = monomial(x for x in inner if x not in entries) * c
            is_entry = len(entries) == 1 and symbols.meaning(entries[0][0]).definition == self._own
            if is_entry and min((i for _, at, _ in inner for i in at), default=0) >= 0:
                _, place, power = entries[0]
                if kind == "root":
                    degree = found.definition.data
                    scale = symbols.power(symbols.root(rest, degree), n)
                    return None, Fraction(power * n, degree), place, scale
                if kind == "inverse":
                    return None, Fraction(-power * n), place, symbols.power(rest, -n)
                if power == 1 and kind == "exp":
                    return EXP, rest * n, place, Poly.of(1)
                if power == n == 1 and (kind == "log" or role == "absolute"):
                    return LOG if kind == "log" else SIGN, 1, place, Poly.of(1)
        raise NoMeaningError("an objective without a known derivative")

    # Its zeros.

    def _zero(self, forms: dict[Hashable, Poly]) -> Expr | None:
        c, others = forms.get(_CONSTANT, Poly()), [x for x in forms if x != _CONSTANT]
        powers = sorted(x for x in forms if isinstance(x, Fraction))
        if COUPLED in forms and {*others} <= {COUPLED, _LINEAR}:
            both = (*self._at, *self._other)
            matrix = forms[COUPLED] + forms.get(_LINEAR, Poly()) * Poly.factor(DELTA, both)
            return fn.solve(self._array(matrix, both), self._array(-c))
        if {*others} == {SIGN, _LINEAR}:
            y, width = (self._quotient(x, forms[_LINEAR]) for x in (-c, forms[SIGN]))
            return fn.maximum(y - width, 0) - fn.maximum(-y - width, 0)
        if len(powers) == len(forms) == 2:
            low, high = powers
            return _raised(self._quotient(-forms[low], forms[high]), 1 / (high - low))
        match others:
            case [Fraction()] if not c.terms:
                return self._array(Poly())
            case [form] if form == LOG:
                weight, exponent = self._gibbs(c, forms[LOG])
                return weight * fn.exp(exponent)
            case [(_, Poly() as rate) as form] if rate.free <= {*self._at}:
                return fn.log(self._quotient(-c, forms[form])) / self._array(rate)
        return None

    def _among_laws(self, forms: dict[Hashable, Poly]) -> Iterator[Expr]:
        """There the derivative is any constant."""
        c, others = forms.get(_CONSTANT, Poly()), [x for x in forms if x != _CONSTANT]
        varying = Poly((term, k) for term, k in c.terms.items() if Poly([(term, 1)]).free)
        axis = -1 if self._at[1:] else None
        match others:
            case [] if len(self._at) == 1:
                positions = apply(Arange(self._size(self._at[0])))
                yield fn.indicator(positions == fn.argmin(self._array(c)))
            case [form] if form == LOG:
                weight, exponent = self._gibbs(varying, forms[LOG])
                if weight.atom.name == "constant":
                    yield fn.softmax(exponent, axis)
                yield _normalised(weight * fn.exp(exponent), axis)
            case [Fraction() as n] if not varying.terms:
                size = self._array(_leading_positive(forms[n]))
                yield _normalised(_raised(size, -1 / n), axis)

    def _on_a_ball(self, descent: Expr, limits: list[tuple[Term, Term]]) -> Iterator[Expr]:
        """The optimiser of a linear objective, for each norm that a condition bounds."""
        length = fn.l2(descent)
        for x, bound in ((x, y) for x, y in limits if not y.has_problem):
            radius = as_expression(bound)
            if x.atom.name == "l2":
                yield radius * fn.where(length > 0, descent / length, 0)
            elif x.atom.name in ("linf", "abs"):
                yield fn.where(descent > 0, radius, -radius)
        ends = [as_expression(y) for x, y in limits if not x.operands and not y.has_problem]
        if len(ends) == 2:
            yield from (fn.where(descent > 0, *pair) for pair in (ends[::-1], ends))

    def _gibbs(self, c: Poly, beta: Poly) -> tuple[Expr, Expr]:
        """exp(−c / β), as a weight times an exponential, since the weight may be 0."""
        exponent, weight = -c * self._symbols.inverse(beta), Poly.of(1)
        for term, k in exponent.terms.items():
            found = self._symbols.application(*term[0][:2]) if len(term) == 1 else None
            is_entry = bool(found) and k == term[0][2] == 1 and min(term[0][1], default=0) >= 0
            if found and is_entry and found[0].definition.kind == "log":
                exponent, weight = exponent - Poly([(term, k)]), weight * found[0].argument()
        return expression(1) if weight == 1 else self._array(weight), self._array(exponent)

    def _quotient(self, x: Poly, y: Poly) -> Expr:
        if y is not (positive := _leading_positive(y)):
            x, y = -x, positive
        if len(y.terms) == 1 and y * self._symbols.inverse(y) == 1:
            return self._array(x * self._symbols.inverse(y))
        return self._array(x) / self._array(y)

    # Back from index notation.

    def _size(self, index: int) -> Size:
        return self._sizes[sort_of(index)]

    def _array(self, x: Poly, order: Sequence[int] | None = None) -> Expr:
        """With an axis for each of these indices, or else for each of the variable's."""
        order = self._at if order is None else order
        total = None
        for term, c in sorted(x.terms.items(), key=lambda pair: pair[1] < 0):
            entry = self._product(term, abs(c), order)
            if total is None:
                total = entry if c > 0 else -entry
            else:
                total = total + entry if c > 0 else total - entry
        return filled(list(map(self._size, order)), 0) if total is None else total

    def _product(self, term: tuple[Factor, ...], c: fmpq, order: Sequence[int]) -> Expr:
        above, below = [expression(int(c.p))] if c.p > 1 else [], list[Expr]()
        if c.q > 1:
            below.append(expression(int(c.q)))
        arrays: list[tuple[tuple[int, ...], Expr]] = []
        for symbol, at, n in term:
            x = self._factor(symbol, at)
            x = x if abs(n) == 1 else x ** abs(n)
            if at and at != tuple(order):
                arrays.append((at, x if n > 0 else 1 / x))
            else:
                (above if n > 0 else below).append(x)
        if arrays or not any(at for _, at, _ in term):
            covered = {i for at, _ in arrays for i in at}
            arrays += [((i,), ones([self._size(i)])) for i in order if i not in covered]
        if arrays:
            above.append(_contracted(arrays, order))
        x = reduce(Expr.__mul__, above) if above else expression(1)
        return x / reduce(Expr.__mul__, below) if below else x

    def _factor(self, symbol: int, at: tuple[int, ...]) -> Expr:
        if is_size(symbol):
            return count(self._sizes[symbol])
        if symbol == DELTA:
            return apply(Eye(self._size(at[0])))
        found, _ = self._symbols.application(symbol, at) or (None, "")
        kind = found.definition.kind if found else ""
        if found and kind == "variable":
            term = next(
                (x for x, name in self._letters.items() if name == found.definition.data), None
            )
            if term is None or not term.free:
                return as_expression(term or self._terms.of(Variable(found.definition.data)))
        if found and kind in ("log", "exp", "root", "inverse"):
            own = self._symbols.fresh_like(at)
            x = self._array(Application(self._symbols, found.number, own).argument(), own)
            if kind == "root":
                return _raised(x, Fraction(1, found.definition.data))
            return 1 / x if kind == "inverse" else getattr(fn, kind)(x)
        raise NoMeaningError("a coefficient without a closed form")


def _contracted(arrays: Sequence[tuple[tuple[int, ...], Expr]], order: Sequence[int]) -> Expr:
    """The product of arrays at their indices, summed over all but those in `order`."""
    places = [at for at, _ in arrays]
    if places == [tuple(order)]:
        return arrays[0][1]
    used = dict.fromkeys(i for at in (order, *places) for i in at)
    letters = dict(zip(used, ascii_lowercase[8:], strict=False))
    *words, output = ("".join(letters[i] for i in at) for at in (*places, order))
    return fn.einsum(f"{','.join(words)}->{output}", *(x for _, x in arrays))


def _derived(power: Fraction, form: Any, n: Any) -> list[tuple[Hashable, Poly]]:
    """The forms in the derivative of a power of x times one other form, with their factors."""
    if form is None:
        return [(power - 1, Poly.of(fmpq(power.numerator, power.denominator)))]
    if (form, power) == (LOG, 1):
        return [(LOG, Poly.of(1)), (_CONSTANT, Poly.of(1))]
    if power != 0:
        raise NoMeaningError("an objective without a known derivative")
    if form == EXP:
        return [((EXP, n), n)]
    return [(Fraction(-1) if form == LOG else SIGN, Poly.of(1))]


def _without_rising(objective: Term) -> Term:
    """A rising function of the whole, or a positive factor, does not move the optimum."""
    while True:
        name, varying = objective.atom.name, [x for x in objective.args if x.free]
        is_scaled = name in ("multiply", "divide") and varying == [objective.args[0]]
        if not (name in _RISING or (is_scaled and varying[0].atom.name in _RISING[1:])):
            return objective
        (objective,) = varying


def _is_dim(goal: Goal, name: str) -> bool:
    return goal.domains[name]._whole_numbers is not None


def _leading_positive(x: Poly) -> Poly:
    return -x if all(c < 0 for c in x.terms.values()) else x


def _raised(x: Expr, n: Fraction) -> Expr:
    if n < 0:
        return 1 / _raised(x, -n)
    return x if n == 1 else fn.sqrt(x) if 2 * n == 1 else x**n


def _normalised(x: Expr, axis: int | None) -> Expr:
    return x / fn.sum(x, axis, keepdims=axis is not None)
