"""The hypotheses of a theorem: those constraints of its domains that the proof needs."""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from otcheck.export import matrices, members, terms
from otcheck.export.meaning import Meaning
from otcheck.export.terms import NotCoveredError, Proposition, Term, compare
from otcheck.kernel.meaning.constraints import (
    Below,
    Constraint,
    Different,
    Marginal,
    Orientation,
    Orthonormal,
    Spectrum,
    Squares,
    Steps,
    Whole,
    lower,
)
from otcheck.kernel.meaning.domains import AXIOMS
from otcheck.kernel.meaning.rationals import as_fmpq
from otcheck.kernel.meaning.sizes import polynomial
from otcheck.kernel.proof.certificate import Needs
from otcheck.kernel.proof.goals import described
from otcheck.kernel.proof.shapes import axis_of, variable_axes
from otcheck.kernel.proof.symbols import Axis, Position

FRACTION = terms.Function("frac_part", "fraction")
Entries = Callable[..., Term]
_SYMMETRY = AXIOMS[1]
_SIGNS = {"non-negative": lower(0), "above zero": lower(0, strict=True)}


def hypotheses(meaning: Meaning, needs: Needs, whole: Collection[str]) -> Iterator[Proposition]:
    """A size that is written out needs none. `whole` are the Dims that are said to be whole."""
    statement, sizes = meaning.reading.statement, meaning.reading.sizes
    for name, domain in statement.domains.items():
        if isinstance(sizes.get(name), int):
            continue
        if member := members.member(meaning.reading, name):
            yield from members.hypotheses(meaning, member)
            continue
        rules = [rule for sign, rule in _SIGNS.items() if (name, sign) in needs]
        rules += [x for x in described(domain).constraints if (name, x.name) in needs]
        axes = () if name in sizes else variable_axes(meaning.symbols, domain, sizes)
        x = partial(entry, meaning, name)
        if name in whole and name not in sizes:
            yield terms.Predicate("is_whole", (x(),))
        masses = [rule for rule in rules if rule.name == "mass" and _is_of_rows(rule, axes)]
        if masses and lower(0) in rules:
            rules = [rule for rule in rules if rule not in (lower(0), *masses)]
            yield laws(meaning, axes, x)
        spectrum = next((rule for rule in rules if isinstance(rule, Spectrum)), None)
        if spectrum and _SYMMETRY in rules:
            rules = [rule for rule in rules if rule not in (_SYMMETRY, spectrum)]
            yield matrices.positive(meaning, meaning.array(axes, x), terms.KINDS[spectrum.relation])
        for rule in dict.fromkeys(rules):
            yield from _constraint(meaning, rule, axes, x)
    for length, axis in sizes.items():
        if length not in statement.dims and not terms.is_along_time(axis):
            parts = polynomial(length).items()
            products = (
                terms.multiply([terms.term(c), *map(partial(entry, meaning), names)])
                for names, c in parts
            )
            yield compare(terms.card(axis), "==", terms.add(products))


def entry(meaning: Meaning, name: str, *at: Position) -> Term:
    """Of a variable's parameters. A Dim that is a size is the number of its elements."""
    if name in meaning.reading.sizes:
        return terms.card(meaning.reading.sizes[name])
    return meaning.reading.value(name, at)


def laws(meaning: Meaning, axes: tuple[Axis, ...], x: Entries) -> Proposition:
    """That an array is a law along its last axis."""

    def law(*row: Position) -> Proposition:
        p, last = partial(x, *row), axes[-1:]
        signs = meaning.every(last, lambda i: compare(0, "<=", p(i)))
        both = terms.Connective(terms.AND, signs, compare(meaning.total(last, p), "==", 1))
        if isinstance(last[0], int):
            return both
        return terms.Abbreviation(
            both, lambda: terms.Predicate("is_law", (meaning.array(last, p),))
        )

    return meaning.every(axes[:-1], law)


def _whole(x: Term) -> Proposition:
    claim = terms.Predicate("is_whole", (x,))
    return terms.Encoded(claim, terms.ZERO, FRACTION.symbol(x), "whole_as_sign {}", (x,))


def _is_of_rows(rule: Constraint, axes: tuple[Axis, ...]) -> bool:
    return len(rule.free) == len(axes) - 1


def _constraint(
    meaning: Meaning, rule: Constraint, axes: tuple[Axis, ...], x: Entries
) -> Iterator[Proposition]:
    if isinstance(rule, Orthonormal):
        yield matrices.orthogonal(meaning, meaning.array(axes, x))
    elif isinstance(rule, Orientation):
        yield compare(0, "<", matrices.DET(meaning.array(axes, x)))
    elif isinstance(rule, Spectrum):
        yield matrices.spectrum_has(meaning, meaning.array(axes, x), terms.KINDS[rule.relation])
    elif rule == _SYMMETRY:
        yield matrices.symmetric(meaning, meaning.array(axes, x))
    elif isinstance(rule, Steps) and isinstance(n := axes[0], int):
        yield from (compare(x(i), rule.relation, x(i - 1)) for i in range(1, n))
    elif isinstance(rule, Whole):
        yield meaning.every(axes, lambda *at: _whole(x(*at)))
    elif isinstance(rule, Below):
        bound = terms.card(axis_of(rule.size, meaning.reading.sizes))
        yield meaning.every(axes, lambda *at: compare(x(*at), "<=", bound - 1))
    elif isinstance(rule, Different):
        yield meaning.every(
            axes * 2, lambda i, j: _off_diagonal(compare(0, "<", (x(i) - x(j)) ** 2), i, j)
        )
    elif isinstance(rule, Squares):
        yield _linear(meaning, rule, axes, lambda *at: x(*at) ** 2)
    elif rule.is_linear or isinstance(rule, Marginal):
        yield _linear(meaning, rule, axes, x)
    else:
        raise NotCoveredError(f"the constraint {rule.name}")


def _linear(meaning: Meaning, rule: Constraint, axes: tuple[Axis, ...], x: Entries) -> Proposition:
    """The terms with a positive coefficient stand on one side, and the others on the other."""
    axis = {i: a for _, word in rule.terms if word for i, a in zip(word, axes, strict=True)}

    def part(word: str, at: tuple[Position, ...]) -> Term:
        if not axis:
            return x(*at)
        inner = [i for i in dict.fromkeys(word) if i not in rule.free]

        def term(*more: Position) -> Term:
            return x(*map(dict(zip([*rule.free, *inner], at + more, strict=True)).get, word))

        return meaning.total([axis[i] for i in inner], term)

    def at_place(*at: Position) -> Proposition:
        sides: dict[bool, list[Term]] = {True: [], False: []}
        for c, word in rule.terms:
            sides[c > 0].append(part(word, at) if abs(c) == 1 else part(word, at) * abs(c))
        if rule.constant:
            sides[rule.constant > 0].append(terms.term(as_fmpq(abs(rule.constant))))
        if isinstance(rule, Marginal):
            sides[False].append(entry(meaning, rule.of, *at))
        large, small = terms.add(sides[True]), terms.add(sides[False])
        if rule.relation == "==":
            return compare(large, "==", small)
        claim = compare(small, rule.relation.replace(">", "<"), large)
        return _off_diagonal(claim, *at) if rule.distinct else claim

    return meaning.every([axis[i] for i in rule.free] if axis else axes, at_place)


def _off_diagonal(claim: terms.Comparison, i: Position, j: Position) -> Proposition:
    if isinstance(i, int):
        return compare(0, "<", 1) if i == j else claim
    same, large, small = terms.kronecker(i, j), claim.large, claim.small
    return terms.Encoded(
        terms.Connective(terms.IMPLIES, terms.Distinct(i, j), claim),
        terms.POSITIVE,
        (large - small) * (1 - same) + same,
        "off_diagonal_as_sign {} {} {} {}",
        (i, j, large, small),
    )
