"""Reading a stored derivation, and replaying it against the goals of a statement."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, TypeVar

from flint import fmpq

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.rationals import as_fmpq, parse
from otcheck.kernel.meaning.sizes import evaluated, is_formula, least, names
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import rules, theories
from otcheck.kernel.proof.goals import Goal, Hypothesis, Setting, described
from otcheck.kernel.proof.naming import FIRST_FRESH, SIGN, SORTS, same_sort, sort_of, sorts_of
from otcheck.kernel.proof.rules import SCHEMAS, SIGN_NAMES, Fact, Lemma, Product, Smaller
from otcheck.kernel.proof.shapes import MAX_FIXED
from otcheck.kernel.proof.symbols import (
    MAX_ENTRIES,
    Application,
    Axis,
    Definition,
    Sign,
    Tensor,
    indices,
)
from otcheck.kernel.proof.terms import DELTA, DRAW, MAX_INDICES, Poly, Relation, Term
from otcheck.kernel.proof.theories.quotients import power
from otcheck.kernel.proof.work import spend

MAX_PARTS, MAX_STEPS, MAX_DIVERGENCES = 64, 20_000, 4
BOUNDS = ("lower", "upper")

Stored = Any
"""JSON from a certificate. Nothing about it is known until it has been read."""
Needs = frozenset[tuple[str, str]]
"""Pairs of a variable and the name of one of its domain's constraints."""
Entry = TypeVar("Entry")


class Step(NamedTuple):
    rule: str
    arguments: dict[str, Any]
    reasons: list[int]
    """The earlier steps that it lists."""
    fact: Fact


@dataclass(frozen=True)
class Part:
    """The derivation at one choice of the fixed sizes."""

    setting: Setting
    steps: list[Step]
    goals: list[tuple[Goal, int]]
    """Each with the step that meets it. A goal that is only evident is left out."""


@dataclass(frozen=True)
class Derivation:
    needs: Needs
    parts: list[Part]


def choices(statement: Statement, general: list[Size]) -> list[dict[Size, Axis]]:
    """The `general` sizes become sorts. The other Dims in shapes take each declared value."""

    def is_size(x: Size) -> bool:
        return (
            x > 1 if type(x) is int else bool(names(x)) and set(names(x)) <= statement.sizes.keys()
        )

    proper = all(type(x) in (int, str) and is_size(x) for x in general)
    require(proper and len(set(general)) == len(general) <= SIGN, "a general size is not a size.")
    fixed = {name: values for name, values in statement.sizes.items() if name not in general}
    require(math.prod(map(len, fixed.values())) <= MAX_PARTS, "there are too many sizes to fix.")
    require(all(x[0] >= 1 for x in statement.sizes.values()), "a size may be 0.")
    sorts: dict[Size, Axis] = {name: (sort,) for sort, name in enumerate(general)}
    return [sorts | dict(zip(fixed, x, strict=True)) for x in product(*fixed.values())]


def best_sign(statement: Statement, name: str) -> Sign:
    """The sign that a variable's lower bound gives its parameters."""
    for rule in described(statement.domains[name]).constraints:
        if rule.name == "lower" and rule.constant <= 0:
            # The constraint says that x + constant is at least 0, or above it.
            if rule.constant < 0 or rule.relation == ">":
                return Sign.POSITIVE
            return Sign.NON_NEGATIVE
    return Sign.ANY


def needs_of_formula(statement: Statement, formula: Size) -> set[tuple[str, str]]:
    """The bounds of its Dims that keep a general size at 1 or more."""
    dims = {name: statement.sizes[name] for name in names(formula)}
    if least(formula, dict.fromkeys(dims, 1)) >= 1:
        return set()
    if least(formula, {name: values[0] for name, values in dims.items()}) >= 1:
        return set(product(dims, ["lower"]))
    require(all(evaluated(formula, x) >= 1 for x in statement.combinations), "a size may be 0.")
    return set(product(dims, BOUNDS))


def inductive(setting: Setting, name: str) -> Smaller:
    """Induction assumes the statement under its structural constraints and the setting's signs."""
    statement, symbols = setting.statement, setting.symbols
    is_number = name not in statement.dims and symbols.variables[name].axes == ()
    require(is_number, "induction is not on a real number.")
    needs = {(n, SIGN_NAMES[x.sign]) for n, x in symbols.variables.items() if x.sign != Sign.ANY}
    for n, domain in statement.domains.items():
        needs |= {(n, x.name) for x in described(domain).constraints if x.name not in BOUNDS}
    return Smaller(Lemma("", statement, frozenset(needs)), name, setting.parameters[name]())


def check(statement: Statement, certificate: Stored, lemmas: Mapping[str, Lemma]) -> Derivation:
    """Each goal follows from a fact whose hypotheses are the goal's own, or the domains'.

    A domain enters in three ways only, and `needs` records each: by a sign, by a size that is
    written out, and by a hypothesis. A general size is at least 1, whatever it needs.
    """
    by_name = {name: sign for sign, name in SIGN_NAMES.items()}
    signs = {variable: by_name[name] for variable, name in certificate["signs"].items()}
    require(all(x <= best_sign(statement, n) for n, x in signs.items()), "a sign is not implied.")
    require(signs.keys().isdisjoint(statement.sizes), "a size is given a sign.")
    divergences = [_Reader.whole(step) for step in certificate["divergences"]]
    distinct = len(set(divergences)) == len(divergences) <= MAX_DIVERGENCES
    require(distinct and min(divergences, default=0) >= 0, "the divergences are not valid.")
    sizes, stored = choices(statement, certificate["general"]), certificate["parts"]
    require(len(sizes) == len(stored), "a size has no derivation.")
    written_out = statement.sizes.keys() - certificate["general"]
    needs = {*certificate["signs"].items(), *product(written_out, BOUNDS)}
    for formula in filter(is_formula, certificate["general"]):
        needs |= needs_of_formula(statement, formula)
    parts = []
    for choice, part in zip(sizes, stored, strict=True):
        parts.append(_part(Setting(statement, choice, signs), divergences, part, lemmas))
        needs |= _constraints_used(parts[-1])
    falling = [x["on"] for part in parts for rule, x, _, _ in part.steps if rule == "induction"]
    require(len({x.name for x in falling}) <= 1, "induction is on two different numbers.")
    within = all(needs <= x.lemma.needs for x in falling)
    require(within, "a proof by induction needs more than it asks of the smaller case.")
    return Derivation(frozenset(needs), parts)


def _part(
    setting: Setting, divergences: list[int], stored: Stored, lemmas: Mapping[str, Lemma]
) -> Part:
    """Each goal follows from one of the listed steps, or is evident. Spare steps are ignored."""
    goals = list(setting.all_goals(divergences))
    reader = _Reader(setting, stored, lemmas)
    listed = [reader.fact(number) for number in stored["goals"]]

    def meets(fact: Fact, goal: Goal) -> bool:
        is_granted = _beyond(fact, goal) <= setting.given.keys()
        return is_granted and rules.entails(fact, goal.claim)

    met = []
    for goal, position in zip(goals, rules.matched(goals, listed, meets), strict=True):
        if position is None:
            is_evident = setting.symbols.is_evident(goal.claim)
            require(is_evident, "a goal is not derived from the statement's own hypotheses.")
        else:
            met.append((goal, stored["goals"][position]))
    return Part(setting, reader.steps, met)


def _beyond(fact: Fact, goal: Goal) -> frozenset[Hypothesis]:
    """The hypotheses of a fact that the goal does not grant."""
    return fact.hypotheses.difference(goal.hypotheses)


def _constraints_used(part: Part) -> set[tuple[str, str]]:
    """The constraints of domains on which the goals' steps rest."""
    setting = part.setting
    used = (setting.given[x] for goal, k in part.goals for x in _beyond(part.steps[k].fact, goal))
    return {(str(name), rule) for name, rule in used if name in setting.statement.domains}


class _Reader:
    """Each method reads the form that it is named for. Nothing in a certificate is trusted."""

    def __init__(self, setting: Setting, part: Stored, lemmas: Mapping[str, Lemma]) -> None:
        self.symbols, self._setting, self._lemmas = setting.symbols, setting, lemmas
        self._sizes = sum(isinstance(axis, tuple) for axis in setting.sizes.values())
        for draws, points in part.get("ranges", ()):
            self.symbols.tuples(self._axis(draws), self._axis(points))
        self._definitions: list[tuple[Application, tuple[int, ...]]] = []
        self._symbols: list[tuple[Poly, tuple[int, ...]]] = []
        self.steps: list[Step] = []
        require(len(part["symbols"]) + len(part["steps"]) <= MAX_STEPS, "a proof is too long.")
        for entry in part["symbols"]:
            if "kind" in entry:
                self._definition(entry)
            else:
                self._symbol(entry)
        for step in part["steps"]:
            self.steps.append(self._step(step))

    def _definition(self, entry: Stored) -> None:
        kind, data = entry["kind"], entry["data"]
        tensors = list(map(self.tensor, entry["arguments"]))
        parameters = self._distinct(entry["parameters"])
        stated = Definition(kind, data, tuple(tensors), parameters)
        theory = theories.KINDS.get(kind)
        is_valid = theory is not None and theory.is_well_formed(self.symbols, stated)
        require(is_valid, "a symbol is not well defined.")
        application = self.symbols.define(kind, data, *tensors, also=parameters)
        require(
            set(application.at) == set(parameters), "a symbol does not list all of its indices."
        )
        self._definitions.append((application, parameters))

    def _symbol(self, entry: Stored) -> None:
        application, parameters = _earlier(self._definitions, entry["of"])
        positions = self.symbols.over(*application.roles()[entry["role"]].axes)
        at = next(x for x in positions if [i for i in x if type(i) is int] == entry["at"])
        self._symbols.append((application(entry["role"], *at), parameters + indices(at)))

    def _step(self, step: Stored) -> Step:
        rule, symbols = step["rule"], self.symbols
        if rule == "assume":
            fixed = self._distinct(step["fixed"])
            return Step(rule, {}, [], rules.assume(symbols, self.relation(step["claim"]), fixed))
        if rule == "combine":
            products = [self._product(x) for x in step["products"]]
            used = [number for x in step["products"] for number, _ in x["facts"]]
            fact = rules.combine(symbols, self.relation(step["claim"]), products)
            return Step(rule, {"products": products}, used, fact)
        reasons = [self.fact(number) for number in step["reasons"]]
        if rule == "cases":
            x = self.poly(step["x"])
            return Step(rule, {"x": x}, step["reasons"], rules.cases(symbols, x, *reasons))
        schema, forms = SCHEMAS[rule]
        arguments = {key: getattr(self, form)(step[key]) for key, form in forms.items()}
        fact = rules.conclude(symbols, schema(symbols, *arguments.values()), reasons)
        return Step(rule, arguments, step["reasons"], fact)

    def _product(self, x: Stored) -> Product:
        factors = [
            (self.fact(number), {self.index(i): self.index(j) for i, j in names})
            for number, names in x["facts"]
        ]
        weight = self._rational(x["weight"])
        return Product(weight, self.poly(x["multiplier"]), factors, self._distinct(x["summed"]))

    def fact(self, number: Stored) -> Fact:
        fact = _earlier(self.steps, number).fact
        spend(len(fact.hypotheses))
        return fact

    def _rational(self, text: Stored) -> fmpq:
        value: Any = parse(text)
        return as_fmpq(value)

    def _distinct(self, names: Stored) -> tuple[int, ...]:
        require(len(names) <= MAX_INDICES, "too many indices are listed.")
        require(len(set(names)) == len(names), "an index is listed twice.")
        return tuple(map(self.index, names))

    def index(self, i: Stored) -> int:
        ranges = self.symbols.ranges
        proper = type(i) is int and 0 <= i < FIRST_FRESH
        proper = proper and (sort_of(i) < self._sizes or SIGN <= sort_of(i) <= SIGN + len(ranges))
        require(proper, "an index has no range, or a name that is reserved.")
        return i

    place = _distinct

    def poly(self, terms: Stored) -> Poly:
        """Each term is [coefficient, summed indices, factor, ...]."""
        pairs: list[tuple[Term, fmpq]] = []
        for c, summed, *factors in terms:
            term = math.prod(map(self._factor, factors), start=Poly.of(self._rational(c)))
            pairs += term.total(self._distinct(summed)).terms.items()
        return Poly(pairs)

    def _factor(self, factor: Stored) -> Poly:
        """[symbol, power, index, ...], where a symbol is "delta", "draw", "size" or its number."""
        symbol, exponent, *at = factor
        at = list(map(self.index, at))
        if symbol == "size":
            (i,) = at
            x = Poly.factor(sort_of(i))
        elif symbol == "draw":
            fits = self.symbols.parts(at) == tuple((sort_of(i),) for i in at[1:])
            require(fits, "a draw or a point is not one of its tuple's.")
            x = Poly.factor(DRAW, tuple(at))
        else:
            own = self.symbols.fresh_like(at[:1] * 2)
            is_delta = symbol == "delta"
            x, own = (Poly.factor(DELTA, own), own) if is_delta else _earlier(self._symbols, symbol)
            x = x.rename(dict(zip(own, at, strict=True)))
        require(exponent > 0 or self.symbols.sign(x) == Sign.POSITIVE, "a divisor may be 0.")
        return power(self.symbols, x, self.whole(exponent))

    def relation(self, x: Stored) -> Relation:
        require(x["is"] in (">=", ">", "==", "!="), "a relation is not known.")
        return Relation(self.poly(x["poly"]), x["is"])

    def _axis(self, axis: Stored) -> Axis:
        if type(axis) is int:
            require(1 <= axis <= MAX_FIXED, "a fixed length is out of range.")
            return axis
        require(axis and all(self.index(sort) < SORTS for sort in axis), "an axis has no range.")
        return tuple(axis)

    def tensor(self, x: Stored) -> Tensor:
        axes, own = tuple(map(self._axis, x["axes"])), self._distinct(x["own"])
        count = math.prod(axis for axis in axes if isinstance(axis, int))
        fits = sorts_of(own) == indices(axes) and len(x["entries"]) == count
        require(fits and count <= MAX_ENTRIES, "an array's entries do not fit its axes.")
        return Tensor(axes, own, tuple(map(self.poly, x["entries"])))

    def tensors(self, named: Stored) -> dict[str, Tensor]:
        return {name: self.tensor(x) for name, x in named.items()}

    def sizes(self, named: Stored) -> dict[Size, Axis]:
        return {name: self._axis(axis) for name, axis in named.items()}

    def powers(self, pairs: Stored) -> list[tuple[Poly, int]]:
        return [(self.poly(x), self.whole(n)) for x, n in pairs]

    def application(self, x: Stored) -> Application:
        number, *at = x
        application, parameters = _earlier(self._definitions, number)
        names = dict(zip(parameters, map(self.index, at), strict=True))
        alike = all(same_sort(i, j) for i, j in names.items())
        require(alike, "an index has another range.")
        return Application(
            self.symbols, application.number, tuple(names[i] for i in application.at)
        )

    def lemma(self, id: Stored) -> Lemma:
        require(id in self._lemmas, f"the lemma {id!s:.60} has not been proved before its use.")
        return self._lemmas[id]

    def smaller(self, name: Stored) -> Smaller:
        return inductive(self._setting, name)

    text, flag = staticmethod(str), staticmethod(bool)

    @staticmethod
    def whole(n: Stored) -> int:
        require(type(n) is int, "a whole number is needed.")
        return n


def _earlier(items: list[Entry], number: Stored) -> Entry:
    is_earlier = type(number) is int and 0 <= number < len(items)
    require(is_earlier, "a reference is not to an earlier entry.")
    return items[number]
