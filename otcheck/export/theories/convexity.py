"""Convex and monotone functions, and convex sets. In Coq each is a variable of its own type."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from flint import fmpq

from otcheck.export import members, terms
from otcheck.export.meaning import Entry, Meaning
from otcheck.export.printing import Printer, Text, application, applied
from otcheck.export.proving.prover import Fact, Prover
from otcheck.export.proving.rewriting import Rewritten
from otcheck.export.terms import (
    NON_NEGATIVE,
    NON_ZERO,
    POSITIVE,
    ZERO,
    Array,
    Function,
    Predicate,
    Term,
    Variable,
)
from otcheck.export.theory import Theory
from otcheck.kernel.meaning.atoms.function_classes import (
    CONTAINING,
    DIAMETER,
    LIPSCHITZ,
    MINIMUM,
    SMOOTH,
    STRONG,
)
from otcheck.kernel.proof.goals import described
from otcheck.kernel.proof.symbols import Application, Position, indices
from otcheck.kernel.proof.theories import convexity
from otcheck.kernel.proof.translator import Place

_DOMAINS = {
    "convex": members.CONVEX,
    "monotone": members.MONOTONE,
    "function": members.FUNCTION,
    "projection": members.SET,
}
_READERS = {
    ("convex", "derivative"): "right_derivative",
    ("function", "gradient"): "subgradient",
    ("projection", "value"): "project",
}
"""By kind and role. Any other symbol is the variable itself, applied to its point."""
_PREDICATES = (
    *("is_convex", "is_strictly_convex", "is_monotone", "is_strictly_monotone", "has_subgradients"),
    *members.PROPERTIES.values(),
)


@dataclass(eq=False)
class OfMember(terms.Special):
    """A call whose function reads a variable that is a function or a set."""

    function: Function
    """Its name is empty if the variable is itself the function."""
    member: Variable
    arguments: tuple[Term | Array, ...]
    at: Place = ()
    options: tuple[Term | Array, ...] = ()
    """The kernel has these as further arguments, and Coq in hypotheses."""

    def spelled(self, printer: Printer) -> Text:
        head = filter(None, [self.function.name, printer.text(self.member)])
        return application(
            *head, *map(printer.text, self.arguments), *map(printer.element, self.at)
        )

    def rewritten(self, prover: Prover) -> Rewritten:
        function = self.function._replace(
            name=_head(prover, self.function.name, self.member.name),
            before=(members.whole(prover.symbols, self.member.name),),
            after=tuple(map(prover.as_tensor, self.options)),
        )
        return prover.rewritten(function.symbol(*self.arguments, at=self.at))


class Convexity(Theory):
    library = "Convexity"
    kinds = tuple(_DOMAINS)

    def atoms(self) -> Mapping[str, Entry]:
        return {
            **dict.fromkeys(("function", "function_gradient", "projection"), _on_rows),
            **dict.fromkeys(("convex", "convex_derivative", "monotone"), _on_line),
        }

    def function_of(self, prover: Prover, of: Application, role: str) -> Function:
        kind, (name, _, *options) = of.definition.kind, of.arguments
        head = _head(prover, _READERS.get((kind, role), ""), variable(prover, of).name)
        return Function(head, kind, of.definition.data, role, (name,), tuple(options))

    def predicates(self) -> Mapping[str, Callable[..., str]]:
        return {name: partial(given, name) for name in _PREDICATES}

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        f, (x,) = variable(prover, of), prover.arguments(of)
        match name:
            case "increasing":
                shape = given("is_convex", prover, f), given("is_monotone", prover, f)
                proof = applied(prover.lemma("convex_increasing", [f, x]), *shape)
                return Fact(NON_NEGATIVE, prover.call(of, "derivative"), proof)
            case "lipschitz":
                G, bounded = _option(prover, of, LIPSCHITZ)
                squares = prover.total(x.axes, lambda i: prover.call(of, "gradient", i) ** 2)
                proof = applied(prover.lemma("function_lipschitz", [f, G, x]), bounded)
                return Fact(NON_NEGATIVE, G**2 - squares, proof)
            case "least":
                (u, least), (mu, strong) = _option(prover, of, MINIMUM), _strong(prover, of)
                gap = prover.call(of) - prover.function(of).symbol(u)
                proof = applied(prover.lemma("function_least", [f, mu, x, u]), strong, least)
                half = mu * _distance(prover, x.axes, x.entry, u.entry) * fmpq(1, 2)
                return Fact(NON_NEGATIVE, gap - half, proof)
            case "stationary":
                (u, least), (L, smooth) = _option(prover, of, MINIMUM), _option(prover, of, SMOOTH)
                at = x.places[number]
                lemma = prover.lemma("function_stationary", [f, L, u])
                proof = applied(lemma, prover.printer.element(*at), smooth, least)
                return Fact(
                    ZERO, prover.function(of, "gradient").symbol(u, at=at), proof, indices(at)
                )
            case "contained":
                point, place = divmod(number, len(x.places))
                (u, inside), at = _option(prover, of, CONTAINING, point), x.places[place]
                lemma = prover.lemma("projection_contained", [f, u])
                proof = applied(lemma, prover.printer.element(*at), inside)
                moved = prover.function(of).symbol(u, at=at) - u.entry(*at)
                return Fact(ZERO, moved, proof, indices(at))
        raise LookupError(name)

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"two points": _two_points}


# Atoms.


def on_line(meaning: Meaning, step: int, kind: str) -> tuple[Variable, str]:
    """The function that is a step's first argument, and the data of the kernel's symbols for it."""
    statement = meaning.reading.statement
    (name,) = statement.variables_of[meaning.steps[step].args[0]]
    given = described(statement.domains[name]).arguments
    words = ("increasing", "strict") if kind == "convex" else ("strict",)
    member: Any = meaning.reading.value(name, ())
    return member, " ".join(word for word in words if given.get(word))


def _function(atom: str, data: str) -> Function:
    kind, _, role = atom.partition("_")
    return Function(_READERS.get((kind, role or "value"), ""), kind, data, role or "value")


def _on_line(meaning: Meaning, step: int, at: Place) -> Term:
    atom, x = meaning.atom(step).name, meaning.arguments(step)[1]
    h, data = on_line(meaning, step, atom.partition("_")[0])
    return OfMember(_function(atom, data), h, (x(*at),))


def _on_rows(meaning: Meaning, step: int, at: Place) -> Term:
    atom, (member, x, *given) = meaning.atom(step), meaning.steps[step].args
    (name,), (*rows, axis) = meaning.reading.statement.variables_of[member], meaning.axes(x)
    point = meaning.array([axis], partial(meaning.number, x, *at[: len(rows)]))
    options = tuple(meaning.array(meaning.axes(y), partial(meaning.number, y)) for y in given)
    f: Any = meaning.reading.value(name, ())
    function = _function(atom.name, " ".join(atom.options))
    return OfMember(function, f, (point,), at[len(rows) :], options)


# Proofs.


def _head(prover: Prover, reader: str, name: str) -> str:
    return f"{reader} {prover.printer.variable(name)}".strip()


def variable(prover: Prover, of: Application) -> Variable:
    """The function or the set that a symbol is about."""
    domain = _DOMAINS.get(of.definition.kind, members.CONVEX)
    return Variable(members.named(prover.symbols, prover.members, of.arguments[0], domain).name, ())


def given(name: str, prover: Prover, *arguments: terms.Argument) -> str:
    return prover.given(Predicate(name, arguments))


def _option(prover: Prover, of: Application, word: str, number: int = 0) -> tuple[Any, str]:
    """Its value, and the proof of what it says."""
    x = prover.tensor(convexity.options(of, word)[number])
    value = x if x.axes else x.entry()
    return value, given(members.PROPERTIES[word], prover, variable(prover, of), value)


def _strong(prover: Prover, of: Application) -> tuple[Term, str]:
    if convexity.options(of, STRONG):
        return _option(prover, of, STRONG)
    convex = given("has_subgradients", prover, variable(prover, of))
    return terms.term(0), applied("strongly_convex_0", convex)


def _distance(prover: Prover, axes: Any, x: Callable[..., Term], y: Callable[..., Term]) -> Term:
    """Squared."""
    return prover.total(axes, lambda i: (x(i) - y(i)) ** 2)


def _two_points(prover: Prover, a: Application, b: Application, name: str) -> Fact:
    if a.definition.kind in ("convex", "monotone"):
        return _two_numbers(prover, a, b, name)
    f, (x,), (y,) = variable(prover, a), prover.arguments(a), prover.arguments(b)
    p, q = (partial(prover.call, of, "value") for of in (a, b))
    if name == "obtuse":
        angle = prover.total(x.axes, lambda i: (x.entry(i) - p(i)) * (p(i) - q(i)))
        return Fact(NON_NEGATIVE, angle, prover.lemma("projection_obtuse", [f, x, y]))
    if name == "diameter":
        D, bounded = _option(prover, a, DIAMETER)
        proof = applied(prover.lemma("projection_diameter", [f, D, x, y]), bounded)
        return Fact(NON_NEGATIVE, D**2 - _distance(prover, x.axes, p, q), proof)

    def rise(i: Position) -> Term:
        return prover.call(a, "gradient", i) * (y.entry(i) - x.entry(i))

    gap = q() - p() - prover.total(x.axes, rise)
    c, curved = _strong(prover, a) if name == "tangent" else _option(prover, a, SMOOTH)
    half = c * _distance(prover, x.axes, x.entry, y.entry) * fmpq(1, 2)
    proof = applied(prover.lemma(f"function_{name}", [f, c, x, y]), curved)
    return Fact(NON_NEGATIVE, gap - half if name == "tangent" else half - gap, proof)


def _two_numbers(prover: Prover, a: Application, b: Application, name: str) -> Fact:
    h, (x,), (y,) = variable(prover, a), prover.arguments(a), prover.arguments(b)
    kind, needs, run = {
        "tangent": (NON_NEGATIVE, ["is_convex"], None),
        "strict tangent": (POSITIVE, ["is_convex", "is_strictly_convex"], NON_ZERO),
        "order": (NON_NEGATIVE, ["is_monotone"], NON_NEGATIVE),
        "strict order": (POSITIVE, ["is_strictly_monotone"], POSITIVE),
    }[name]
    gap = prover.call(b) - prover.call(a)
    if a.definition.kind == "convex":
        gap -= prover.call(a, "derivative") * (y - x)
    premises = [given(need, prover, h) for need in needs]
    if run:
        premises.append(prover.derive(run, y - x))
    lemma = prover.lemma(f"{a.definition.kind}_{name.replace(' ', '_')}", [h, x, y])
    return Fact(kind, gap, applied(lemma, *premises))
