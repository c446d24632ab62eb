"""The variables that are no arrays of reals: functions, convex sets and maps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from otcheck.export import terms
from otcheck.export.meaning import Meaning, Reading
from otcheck.export.printing import Printer
from otcheck.export.terms import NotCoveredError, Predicate, Term
from otcheck.kernel.meaning.atoms import function_classes as options
from otcheck.kernel.meaning.rationals import as_fmpq
from otcheck.kernel.proof.goals import described
from otcheck.kernel.proof.shapes import axis_of, variable_axes
from otcheck.kernel.proof.symbols import Axis, Symbols, Tensor

CONVEX, MONOTONE, FUNCTION, SET = "ConvexFunction", "MonotoneFunction", "Function", "ConvexSet"
MAP, PERMUTATION = "Map", "Permutation"
PROPERTIES = {
    options.STRONG: "is_strongly_convex",
    options.SMOOTH: "is_smooth",
    options.LIPSCHITZ: "is_lipschitz",
    options.MINIMUM: "is_least_at",
    options.CONTAINING: "contains",
    options.DIAMETER: "has_diameter_at_most",
}
"""The library's predicate for each option of a domain."""


@dataclass(frozen=True)
class Member:
    name: str
    domain: str
    """The name of its domain."""
    axes: tuple[Axis, ...] = ()
    """The coordinates of its space, or the source and the target of a map."""

    @property
    def is_map(self) -> bool:
        return self.domain in (MAP, PERMUTATION)

    def type(self, printer: Printer) -> str:
        sets = list(map(printer.set, self.axes))
        if self.is_map:
            return " -> ".join(sets)
        if not sets:
            return "ℝ -> ℝ"
        return f"{'FirstOrder' if self.domain == FUNCTION else 'ConvexSet'} {sets[0]}"


def member(reading: Reading, name: str) -> Member | None:
    """A map is an array of numbers, unless each of its two sizes is one range."""
    domain = reading.statement.domains[name]._built_in
    if domain is None:
        return None
    if domain.name in (CONVEX, MONOTONE):
        return Member(name, domain.name)
    if domain.name in (FUNCTION, SET):
        return Member(name, domain.name, (axis_of(domain.shape[1], reading.sizes),))
    if domain.name in (MAP, PERMUTATION):
        axes = tuple(axis_of(n, reading.sizes) for n in (*domain.shape, domain.choices))
        if all(map(is_range, axes)):
            return Member(name, domain.name, axes)
    return None


def members(reading: Reading) -> dict[str, Member]:
    return {name: x for name in reading.statement.domains if (x := member(reading, name))}


def is_range(axis: Axis) -> bool:
    return isinstance(axis, tuple) and len(axis) == 1


def hypotheses(meaning: Meaning, x: Member) -> Iterator[Predicate]:
    """All that its domain says, and that its type does not."""
    domain, value = described(meaning.reading.statement.domains[x.name]), meaning.reading.value
    names = {
        CONVEX: ["is_convex"],
        MONOTONE: ["is_monotone"],
        FUNCTION: ["has_subgradients"],
        PERMUTATION: ["is_permutation"],
    }.get(x.domain, [])
    if domain.arguments.get("strict"):
        names.append("is_strictly_convex" if x.domain == CONVEX else "is_strictly_monotone")
    if domain.arguments.get("increasing"):
        names.append("is_monotone")
    yield from (Predicate(name, (value(x.name, ()),)) for name in names)

    def entry(name: str, *at: object) -> Term:
        is_size = name in meaning.reading.sizes
        return terms.card(meaning.reading.sizes[name]) if is_size else value(name, at)

    for option, given in domain.options:
        argument: terms.Argument
        if not isinstance(given, str):
            argument = terms.term(as_fmpq(given))
        elif option in options.POINTS:
            argument = meaning.array(x.axes, partial(entry, given))
        else:
            argument = entry(given)
        yield Predicate(PROPERTIES[option], (value(x.name, ()), argument))


def whole(symbols: Symbols, name: str) -> Tensor:
    """The array by which the kernel names a function or a set."""
    return symbols.tensor(
        symbols.variables[name].axes, partial(symbols.define("variable", name), "value")
    )


def named(symbols: Symbols, candidates: dict[str, Member], x: Tensor, domain: str) -> Member:
    """The variable of such a domain that the kernel names by this array."""
    for name, candidate in candidates.items():
        if candidate.domain == domain and not candidate.is_map:
            own = whole(symbols, name)
            if own.axes == x.axes and all(own(*at) == x(*at) for at in symbols.over(*x.axes)):
                return candidate
    raise NotCoveredError("a function, a set or a map that is no variable of the claim")


def without_idle_sizes(reading: Reading) -> Reading:
    """A range that only counts the coefficients of a function's name is no size of the theorem."""
    functions = {name for name, x in members(reading).items() if not x.is_map}
    if not functions:
        return reading
    statement, meaning = reading.statement, Meaning(reading)
    axes = [
        meaning.axes(k)
        for k, step in enumerate(statement.steps)
        if step.atom.name != "variable" or meaning.atom(k).label not in functions
    ]
    for name in statement.domains.keys() - functions:
        axes.append(variable_axes(reading.symbols, statement.domains[name], reading.sizes))
    used = {axis for x in axes for axis in x}
    sizes = {n: x for n, x in reading.sizes.items() if not isinstance(n, int) or x in used}
    return replace(reading, sizes=sizes)
