"""Convex functions, convex sets and monotone functions, known by their definitions alone.

A symbol's first argument only names a member of its class, its second is a point, and the others
are the options that its data lists. Each name, with each value of the options for which the class
is not empty, stands for one member, which may be any. No constraint on a name has a translation, so
a proof cannot tell the members that a witness can list from the others.
"""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import cast

from flint import fmpq

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atoms.function_classes import (
    CONTAINING,
    DIAMETER,
    LIPSCHITZ,
    MINIMUM,
    POINTS,
    SMOOTH,
    STRONG,
    OnRows,
)
from otcheck.kernel.meaning.domains import BuiltIn
from otcheck.kernel.proof.symbols import Application, Definition, Role, Roles, Sign, Symbols, Tensor
from otcheck.kernel.proof.terms import Poly, Relation, tidy, zero
from otcheck.kernel.proof.theory import Facts, NamedFact, Rule, Schema, Theory, number, ranks
from otcheck.kernel.proof.translator import Entry, Place, Translator

_OPTIONS = {"function": {STRONG, SMOOTH, LIPSCHITZ, MINIMUM}, "projection": {CONTAINING, DIAMETER}}
_ON_LINE = {"convex": {"strict", "increasing"}, "monotone": {"strict"}}
"""By kind, the words that its data may have."""
CLASS_WORDS = sorted(set().union(*_ON_LINE.values()))
"""All that a domain says of a function's class, and that the atoms which apply it do not."""


class Convexity(Theory):
    """`function` is a finite convex function on ℝᵈ, and its gradient is any choice of subgradients.

    `projection` is the nearest point of a closed convex set that is not empty. On the real line,
    `convex` has its derivative from the right, and `monotone` never falls.
    """

    kinds = (*_OPTIONS, *_ON_LINE)

    def is_well_formed(self, symbols: Symbols, definition: Definition) -> bool:
        kind, axes = definition.kind, [x.axes for x in definition.arguments]
        if type(definition.data) is not str:
            return False
        words = definition.data.split()
        if kind in _ON_LINE:
            return ranks(definition) == [1, 0] and set(words) <= _ON_LINE[kind]
        single = [word for word in words if word != CONTAINING]
        return (
            ranks(definition)[:2] == [2, 1]
            and axes[2:] == [axes[1] if word in POINTS else () for word in words]
            and set(words) <= _OPTIONS[kind]
            and len(set(single)) == len(single)
            and not {STRONG, LIPSCHITZ} <= set(words)
        )

    def roles(self, application: Application) -> Roles:
        kind, value = application.definition.kind, number(Sign.ANY)
        if kind in _ON_LINE:
            return {"value": value, "derivative": value} if kind == "convex" else {"value": value}
        vector = Role(application.definition.arguments[1].axes, Sign.ANY)
        return {"value": value, "gradient": vector} if kind == "function" else {"value": vector}

    def facts(self, application: Application) -> Facts:
        kind = application.definition.kind
        if kind == "convex" and "increasing" in application.definition.data:
            yield NamedFact("increasing", Relation(application("derivative")))
        if kind in _OPTIONS:
            at_point = _of_function if kind == "function" else _of_projection
            yield from (NamedFact(*fact, _valid(application)) for fact in at_point(application))

    def rules(self) -> Mapping[str, Rule]:
        arguments = {"of": "application", "and": "application", "name": "text"}
        return {"two points": Rule(two_points, arguments)}

    def atoms(self) -> Mapping[str, Entry]:
        return {
            **dict.fromkeys(("function", "function_gradient", "projection"), _on_rows),
            **dict.fromkeys(("convex", "convex_derivative", "monotone"), _on_line),
        }


def options(a: Application, word: str) -> list[Tensor]:
    """The values of an option."""
    given = zip(a.definition.data.split(), a.arguments[2:], strict=True)
    return [x for name, x in given if name == word]


def elsewhere(a: Application, point: Tensor | Poly) -> Application:
    """The same function at another point."""
    name, _, *given = a.arguments
    return a.symbols.define(a.definition.kind, a.definition.data, name, point, *given)


def vector(a: Application, role: str) -> Tensor:
    return a.symbols.tensor(a.definition.arguments[1].axes, lambda i: a(role, i))


def is_same_member(a: Application, b: Application) -> bool:
    heads = [(x.kind, x.data, [y.axes for y in x.arguments]) for x in (a.definition, b.definition)]
    return heads[0] == heads[1] and all(
        a.argument(k, *at) == b.argument(k, *at)
        for k, x in enumerate(a.definition.arguments)
        if k != 1
        for at in a.symbols.over(*x.axes)
    )


def _distance(symbols: Symbols, x: Tensor, y: Tensor) -> Poly:
    """Squared."""
    return symbols.total(x.axes, lambda i: (x(i) - y(i)) ** 2)


def _strong(a: Application) -> Poly:
    return sum((mu() for mu in options(a, STRONG)), Poly())


def _valid(a: Application) -> list[Relation]:
    """If these hold, the class has a member: μ |x - u|² / 2, or the hull of the points."""
    margins = [x() for word in (STRONG, LIPSCHITZ, DIAMETER) for x in options(a, word)]
    margins += [L() - _strong(a) for L in options(a, SMOOTH)]
    for D in options(a, DIAMETER):
        pairs = combinations(options(a, CONTAINING), 2)
        margins += [D() ** 2 - _distance(a.symbols, x, y) for x, y in pairs]
    return list(map(Relation, margins))


def _of_function(a: Application) -> Iterator[tuple[str, Relation]]:
    """0 is a subgradient at a minimiser, and a smooth function has no other."""
    symbols, x = a.symbols, a.arguments[1]
    for G in options(a, LIPSCHITZ):
        squares = symbols.total(x.axes, lambda i: a("gradient", i) ** 2)
        yield "lipschitz", Relation(G() ** 2 - squares)
    for u in options(a, MINIMUM):
        least = elsewhere(a, u)
        yield "least", Relation(a() - least() - _strong(a) * _distance(symbols, x, u) * fmpq(1, 2))
        if options(a, SMOOTH):
            yield from (
                ("stationary", zero(least("gradient", *at))) for at in symbols.over(*x.axes)
            )


def _of_projection(a: Application) -> Iterator[tuple[str, Relation]]:
    for x in options(a, CONTAINING):
        for at in a.symbols.over(*x.axes):
            yield "contained", zero(elsewhere(a, x)("value", *at) - x(*at))


def between(a: Application, b: Application) -> Facts:
    """What the definition of their class says of one member at two points."""
    symbols, kind, x, y = a.symbols, a.definition.kind, a.arguments[1], b.arguments[1]
    if kind in _ON_LINE:
        rise, run = b() - a(), y() - x()
        if kind == "convex":
            name, gap, weak, strict = "tangent", rise - a("derivative") * run, [], "!="
        else:
            name, gap, weak, strict = "order", rise, [Relation(run)], ">"
        yield NamedFact(name, Relation(gap), weak)
        if "strict" in a.definition.data:
            yield NamedFact(f"strict {name}", Relation(gap, ">"), [Relation(run, strict)])
        return
    valid = _valid(a)
    if kind == "projection":
        p, q = vector(a, "value"), vector(b, "value")
        angle = symbols.total(x.axes, lambda i: (x(i) - p(i)) * (p(i) - q(i)))
        yield NamedFact("obtuse", Relation(angle), valid)
        for D in options(a, DIAMETER):
            yield NamedFact("diameter", Relation(D() ** 2 - _distance(symbols, p, q)), valid)
        return
    gap = b() - a() - symbols.total(x.axes, lambda i: a("gradient", i) * (y(i) - x(i)))
    half = _distance(symbols, x, y) * fmpq(1, 2)
    yield NamedFact("tangent", Relation(gap - _strong(a) * half), valid)
    for L in options(a, SMOOTH):
        yield NamedFact("smooth", Relation(L() * half - gap), valid)


def two_points(symbols: Symbols, a: Application, b: Application, name: str) -> Schema:
    is_ours = a.definition.kind in Convexity.kinds
    require(is_ours and is_same_member(a, b), "two symbols are not of one function or set.")
    since = symbols.next_fresh
    found = [fact for fact in between(a, b) if fact.name == name]
    require(bool(found), "a function or a set has no such fact.")
    return tidy(found[0].relation, since), list(found[0].premises)


def _on_rows(translator: Translator, step: int, at: Place) -> Poly:
    atom, symbols = cast(OnRows, translator.steps[step].atom), translator.symbols
    member, x, *given = translator.steps[step].args
    *rows, axis = translator.axes(x)
    row, entry = at[: len(rows)], at[len(rows) :]
    point = symbols.tensor([axis], lambda i: translator.finite(x, *row, i))
    kind, _, role = atom.name.partition("_")
    name, data = translator.whole(member), " ".join(atom.options)
    found = symbols.define(kind, data, name, point, *map(translator.whole, given))
    translator.oblige(*_valid(found))
    return found(role or "value", *entry)


def class_of(translator: Translator, h: int, kind: str) -> str:
    """The data of a function on the line, which is the variable at the step h."""
    (label,) = translator.statement.variables_of[h]
    given = cast(BuiltIn, translator.domains[label]._built_in).arguments
    return " ".join(word for word in sorted(_ON_LINE[kind]) if given.get(word))


def _on_line(translator: Translator, step: int, at: Place) -> Poly:
    """Such a function is finite on the whole line, and so is a convex one's derivative."""
    h, x = translator.steps[step].args
    kind, _, role = translator.steps[step].atom.name.partition("_")
    data = class_of(translator, h, kind)
    arguments = translator.whole(h), translator.finite(x, *at)
    return translator.symbols.define(kind, data, *arguments)(role or "value")
