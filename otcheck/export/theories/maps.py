"""Computed indices. A map is a function between sets, and its value is an element, not a number."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from otcheck.export import members, points, terms
from otcheck.export.hypotheses import FRACTION
from otcheck.export.meaning import Entry, Meaning, Value
from otcheck.export.members import Member
from otcheck.export.points import At, Element, IndexOf, Point, one_range
from otcheck.export.printing import applied
from otcheck.export.proving.prover import INDICATOR, Fact, Prover, Rewrite
from otcheck.export.terms import (
    NON_NEGATIVE,
    NON_ZERO,
    POSITIVE,
    ZERO,
    Array,
    Call,
    Comparison,
    Function,
    Kind,
    NotCoveredError,
    Predicate,
    Proposition,
    Term,
    compare,
)
from otcheck.export.theories import arrays
from otcheck.export.theories.convexity import given
from otcheck.export.theories.extremes import MAXIMUM, MINIMUM
from otcheck.export.theories.logic import IS_ZERO
from otcheck.export.theories.parts import STEP
from otcheck.export.theory import Theory
from otcheck.kernel.proof.naming import is_size
from otcheck.kernel.proof.symbols import Application, Axis, Position
from otcheck.kernel.proof.translator import Place


class Maps(Theory):
    library = "Maps"
    kinds = ("count", "fraction", "position", "permutation", "first")

    def atoms(self) -> Mapping[str, Entry]:
        return {
            "variable": _variable,
            "arange": _arange,
            "gather": _gather,
            "bincount": _bincount,
            **dict.fromkeys(("argmax", "argmin"), _first),
        }

    def function_of(self, prover: Prover, of: Application, role: str) -> Function:
        kind, axes = of.definition.kind, of.definition.arguments[-1].axes
        if kind in ("count", "position"):
            return (points.count if kind == "count" else points.position)(prover.printer, *axes)
        if kind == "first":
            return points.first(of.definition.data)
        return FRACTION if kind == "fraction" else points.PERMUTATION

    def sign(self, prover: Prover, call: Call, kind: Kind) -> str:
        lemmas = {"count": "index_of_sign", "fraction": "frac_part_sign"}
        return f"ltac:(apply {lemmas.get(call.function.kind, 'kronecker_nonneg')})"

    def rewrites(self) -> Mapping[str, Rewrite]:
        def as_symbol(prover: Prover, call: Call) -> Any:
            return prover.rewritten(replace(call, is_symbol=True))

        firsts = (points.first(side).name for side in points.FIRST)
        return {"position_row": points.at_number, **dict.fromkeys(firsts, as_symbol)}

    def predicates(self) -> Mapping[str, Callable[..., str]]:
        return {
            "is_permutation": partial(given, "is_permutation"),
            "is_whole": _is_whole,
            "is_index": lambda prover, within, v: _is_index(prover, within.axis, v),
        }

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        about = {"count": _about_count, "fraction": _about_fraction, "first": _about_first}
        return about.get(of.definition.kind, _about_map)(prover, of, name, number)

    def constraints(self, prover: Prover, member: Member) -> Iterator[Fact]:
        if not member.is_map:
            return
        source, target = list[Any](member.axes)
        (((s,), (t,)),) = prover.symbols.over(source, source)
        images = [points.Image(target, member.name, i) for i in (s, t)]
        x, y = (image.as_variable() for image in images)
        for kind, claim, lemma in (
            (ZERO, FRACTION.symbol(x), "index_of_whole"),
            (NON_NEGATIVE, x, "index_of_sign"),
            (NON_NEGATIVE, terms.card(target) - 1 - x, "count_below_the_size"),
        ):
            yield Fact(kind, claim, prover.lemma(lemma, images[:1]), (s,))
        if member.domain == members.PERMUTATION:
            T, place = terms.Variable(member.name, ()), map(prover.printer.index, (s, t))
            lemma = prover.lemma("permutation_different", [T])
            proof = applied(lemma, *place, given("is_permutation", prover, T))
            yield Fact(POSITIVE, _apart(x, y, (s,), (t,)), proof, (s, t))


# Atoms.


def _variable(meaning: Meaning, step: int, at: Place) -> Term:
    member = members.member(meaning.reading, meaning.atom(step).label)
    if not (member and member.is_map):
        return arrays.variable(meaning, step, at)
    target: Any = member.axes[1]
    T: Any = meaning.reading.value(member.name, ())
    return IndexOf(points.Image(target, T.name, *at[0]))


def _arange(meaning: Meaning, step: int, at: Place) -> Term:
    if isinstance(at[0], int):
        return terms.term(at[0])
    return IndexOf(Element(one_range(*meaning.axes(step)), *at[0]))


def _from_start(v: Term, axis: Axis) -> Term:
    """Only a numeral may count back from the end."""
    if isinstance(numeral := terms.unfolded(v), terms.Number) and numeral.value < 0:
        return terms.card(axis) - terms.term(-numeral.value)
    return v


def point(meaning: Meaning, v: Term, axis: Axis) -> Point:
    """The element that a number names."""
    if points.is_parameter(v):
        raise NotCoveredError("a definition whose parameter is a position")
    if (found := points.point_of(v)) and found.axis == axis:
        return found
    v = _from_start(v, axis)
    meaning.oblige(Predicate("is_index", (terms.Range(axis), v)))
    return points.Numbered(one_range(axis), v)


def _gather(meaning: Meaning, step: int, at: Place) -> Value:
    """Every entry along an indexed axis must be defined, whether or not it is chosen."""
    source, *numbers = meaning.steps[step].args
    axes = meaning.axes(source)
    indexed, kept, before = meaning.atom(step).places(len(axes))
    after = before + len(meaning.axes(*numbers))
    place = dict(zip(kept, at[:before] + at[after:], strict=True))
    values = [meaning.number(number, *at[before:after]) for number in numbers]

    def entry(pending: list[tuple[int, Term]], place: dict[int, Position]) -> Term:
        if not pending:
            return meaning.number(source, *(place[k] for k in range(len(axes))))
        (k, v), *others = pending
        if isinstance(axis := axes[k], int):
            weights = enumerate(_written_out(meaning, v, axis))
            return terms.add(w * entry(others, place | {k: j}) for j, w in weights)
        x, own = point(meaning, v, axis), meaning.symbols.fresh_like(axis)
        return At(own[0], x, entry(others, place | {k: own}))

    return entry(list(zip(indexed, values, strict=True)), place)


def _written_out(meaning: Meaning, v: Term, length: int) -> list[Term]:
    """The indicators that a number is 0, 1, 2 and so on. It must be one of them."""
    weights: list[Term] = [
        INDICATOR(compare(_from_start(v, length), "==", k)) for k in range(length)
    ]
    meaning.oblige(compare(terms.add(weights), "==", 1))
    return weights


def _bincount(meaning: Meaning, step: int, at: Place) -> Term:
    (numbers, weights, _), (axis,), (k,) = meaning.arguments(step), meaning.axes(step), at

    def share(i: Position) -> Term:
        if isinstance(v := numbers(i), terms.Number):
            meaning.oblige(compare(0, "<=", v))
        if isinstance(axis, int):
            return _written_out(meaning, v, axis)[k] * weights(i)
        return points.Same(point(meaning, v, axis), Element(one_range(axis), *k)) * weights(i)

    return meaning.total(meaning.axes(meaning.steps[step].args[0]), share)


def _first(meaning: Meaning, step: int, at: Place) -> Term:
    atom, (x,) = meaning.atom(step), meaning.arguments(step)
    axes = meaning.axes(*meaning.steps[step].args)
    if atom.axis is None and len(axes) != 1:
        raise NotCoveredError(f"{atom.name} of a flattened array")
    k, side = atom.place(len(axes)), 1 if atom.name == "argmax" else -1
    lane = meaning.array([axes[k]], lambda j: x(*at[:k], j, *at[k:]))
    if not isinstance(axes[k], int):
        return IndexOf(points.First(one_range(axes[k]), side, lane))

    def wins(n: int) -> Term:
        """It beats the entries before it, and none after it beats it."""
        strict, weak = (">", ">=") if side == 1 else ("<", "<=")
        rivals = ((j, y) for j, y in enumerate(lane.bodies) if j != n)
        leads = (compare(lane.bodies[n], strict if j < n else weak, y) for j, y in rivals)
        return INDICATOR(terms.connected(terms.AND, leads))

    return terms.add(wins(n) * n for n in range(1, len(lane.bodies)))


def of_points(claim: Proposition) -> Proposition:
    """The kernel takes two points of a range to be equal if their rows are."""
    if not isinstance(claim, Comparison) or claim.kind not in (ZERO, NON_ZERO):
        return claim
    p, q = map(points.point_of, (claim.large, claim.small))
    if not (p and q and p.axis == q.axis):
        return claim

    def as_rows(prover: Prover) -> tuple[Proposition, str]:
        def same(k: Position) -> Proposition:
            return compare(
                points.Same(p, Element(p.axis, *k)), "==", points.Same(q, Element(p.axis, *k))
            )

        rows = terms.quantified(prover.symbols, terms.FORALL, [p.axis], same)
        return rows, prover.lemma("same_as_rows", [p, q])

    def as_delta(prover: Prover) -> tuple[Proposition, str]:
        sides = [claim.large, claim.small]
        return compare(IS_ZERO(claim.large - claim.small), "==", 0), prover.lemma(
            "different_as_0", sides
        )

    return terms.Reduced(claim, as_rows if claim.kind == ZERO else as_delta)


# Facts.


def _apart(x: Term, y: Term, s: Position, t: Position) -> Term:
    """It is positive if x and y differ, or s and t agree."""
    return (x - y) ** 2 * (1 - terms.kronecker(s, t)) + terms.kronecker(s, t)


def _no_fraction(prover: Prover, v: Term) -> str:
    """That its fractional part is 0: because it is a polynomial in whole numbers, or by a step."""
    if _has_whole_parts(prover, v):
        return applied("proj1", prover.lemma("whole_as_sign", [v]), "ltac:(by_whole_parts)")
    return prover.derive(ZERO, FRACTION.symbol(v))


def _is_whole(prover: Prover, v: Term) -> str:
    return applied("proj2", prover.lemma("whole_as_sign", [v]), _no_fraction(prover, v))


def _has_whole_parts(prover: Prover, v: Term) -> bool:
    """As `by_whole_parts` in Maps.v."""
    match v := terms.unfolded(v):
        case terms.Operation("+" | "-" | "*", left, right):
            return _has_whole_parts(prover, left) and _has_whole_parts(prover, right)
        case terms.Opposite(of):
            return _has_whole_parts(prover, of)
        case terms.Number(value):
            return value.q == 1
        case terms.Factor(symbol, is_inverted=False) if is_size(symbol):
            return True
        case IndexOf():
            return True
    with suppress(NotCoveredError):
        return bool(given("is_whole", prover, v))
    return False


def _is_index(prover: Prover, axis: Axis, v: Term) -> str:
    lemma = prover.lemma("index_by_signs", [terms.Range(axis), v])
    bounds = (_at_least_0(prover, axis, x) for x in (v, terms.card(axis) - 1 - v))
    return applied(lemma, _no_fraction(prover, v), *bounds)


def _at_least_0(prover: Prover, axis: Axis, x: Term) -> str:
    """The kernel needs no step to know that a range has a first and a last point."""
    inhabited = Fact(
        NON_NEGATIVE, terms.card(axis) - 1, prover.lemma("card_at_least_1", [terms.Range(axis)])
    )
    with prover.using([*prover.sources, prover.source(inhabited)]):
        return prover.derive(NON_NEGATIVE, x)


def _about_count(prover: Prover, of: Application, name: str, number: int) -> Fact:
    (axis,) = of.definition.arguments[0].axes
    ((j, k),) = prover.symbols.over(axis, axis)
    x, y = prover.call(of, "value", j), prover.call(of, "value", k)
    claim, loose = {
        "below the size": (terms.card(axis) - 1 - x, j),
        "apart": ((x - y) ** 2 - 1 + terms.kronecker(j, k), j + k),
    }[name]
    proof = applied(f"count_{name.replace(' ', '_')}", *map(prover.printer.index, loose))
    return Fact(NON_NEGATIVE, claim, proof, loose)


def _about_fraction(prover: Prover, of: Application, name: str, number: int) -> Fact:
    (v,), whole = prover.arguments(of), (ZERO, prover.call(of))
    if name == "gap":
        claim = STEP(v - number) + STEP(terms.term(number) + 1 - v) - 1
        return Fact(ZERO, claim, prover.lemma(f"fraction_gap {number}", [v], whole))
    claims = STEP(v) - v, STEP(1 - v) + v - 1, STEP(v - 1), v * v - v
    proof = prover.lemma("fraction_binary", [v], whole, (NON_NEGATIVE, v), (NON_NEGATIVE, 1 - v))
    for _ in range(number):
        proof = applied("proj2", proof)
    return Fact(ZERO, claims[number], applied("proj1", proof) if number < 3 else proof)


def _about_map(prover: Prover, of: Application, name: str, number: int) -> Fact:
    (v,), (axis,) = prover.arguments(of), of.definition.arguments[-1].axes
    printer, numbers = prover.printer, points.count(prover.printer, axis)

    def numbered(*row: Position) -> Term:
        return prover.total(
            [axis], lambda k: prover.call(of, "value", *row, k) * numbers.symbol(at=(k,))
        )

    if not isinstance(v, Array):
        proof = applied("position_numbered", prover.text(v), _is_index(prover, axis, v))
        return Fact(ZERO, numbered() - v, proof)
    (t,) = next(prover.symbols.over(axis))
    gaps = prover.array([axis, axis], lambda i, j: _apart(v.entry(i), v.entry(j), i, j))
    premises = (
        printer.for_each(v, [_is_index(prover, axis, *v.bodies)]),
        prover.each(POSITIVE, gaps),
    )
    proof = applied("permutation_numbered", prover.text(v), printer.element(t), *premises)
    return Fact(ZERO, numbered(t) - v.entry(t), proof, t)


def _about_first(prover: Prover, of: Application, name: str, number: int) -> Fact:
    (x,), side = prover.arguments(of), of.definition.data
    chosen = prover.total(x.axes, lambda k: prover.call(of, "value", k) * x.entry(k))
    lemma = prover.lemma(f"{points.FIRST[side]}_{name}", [x])
    if name == "best":
        (k,) = next(prover.symbols.over(*x.axes))
        lead = chosen - x.entry(k) if side == 1 else x.entry(k) - chosen
        return Fact(NON_NEGATIVE, lead, applied(lemma, prover.printer.element(k)), k)
    best = (MAXIMUM if side == 1 else MINIMUM)(replace(x, is_joined=True))
    proof = applied(prover.lemma("sign_of_comparison Zero", [chosen, best]), lemma)
    return Fact(ZERO, chosen - best, proof)
