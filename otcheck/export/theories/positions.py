"""Fixed positions along a range, slices of it and other moves, and running sums."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning, Obligation
from otcheck.export.points import At, Element, IndexOf, Numbered, one_range
from otcheck.export.printing import Printer, Text, application, applied, outline
from otcheck.export.proving import ring
from otcheck.export.proving.prover import Fact, Prover
from otcheck.export.proving.rewriting import INVERSE, Rewritten, chained
from otcheck.export.terms import (
    KINDS,
    ZERO,
    Call,
    Factor,
    Function,
    Kind,
    NotCoveredError,
    Proposition,
    Term,
    card,
)
from otcheck.export.theories import arrays
from otcheck.export.theories.parts import ABSOLUTE
from otcheck.export.theory import Theory
from otcheck.kernel.proof.shapes import spelled_out
from otcheck.kernel.proof.symbols import Application, Axis, Position, indices
from otcheck.kernel.proof.terms import Relation
from otcheck.kernel.proof.theories.positions import Move
from otcheck.kernel.proof.translator import Place, blank


@dataclass(eq=False)
class Moved(Numbered):
    """The element to which one of the kernel's moves sends a place."""

    move: Move
    at: Place

    def spelled(self, printer: Printer) -> Text:
        if self.move.key.startswith("from") and self.move.source == self.move.target:
            return application("point_around", printer.set(self.axis), printer.text(self.value))
        return super().spelled(printer)

    def entry(self, prover: Prover, x: At) -> Rewritten:
        """Where a statement computes positions, the kernel has a fixed one as a row too."""
        if prover.symbols.has_choices and not self.at:
            return super().entry(prover, x)
        body, first = prover.normal(x.of)
        with prover.replacing(x.index, partial(self._of_factor, prover, x.index)):
            value, second = prover.rewritten(body)
        proof = prover.equality(value, chained(first, second))
        bound = f"{prover.printer.index(x.index)} : {prover.printer.set(self.axis)}"
        return Rewritten(value, f"(let {bound} := {prover.text(self)} in {proof})")

    def _of_factor(self, prover: Prover, k: int, factor: Factor) -> Rewritten:
        """A number that its arguments determine is the same function of their entries there."""
        symbol, at = factor.symbol, factor.at
        if factor.is_inverted:
            return prover.rewritten(INVERSE(Factor(symbol, at)))
        found = prover.symbols.application(symbol, at)
        if found and found[0].roles()[found[1]].is_determined:
            call = prover.function(*found).symbol(*prover.arguments(found[0]))
            call = replace(call, is_symbol=call.function != ABSOLUTE)
            return prover.via(applied("eq_sym", prover.definition(symbol, at)), call)
        x = prover.array([self.axis], lambda i: ring.renamed(factor, {k: i[0]}))
        return prover.rewritten(_entry(prover, self.move).symbol(x, at=self.at))


def moved(move: Move, at: Place) -> Moved:
    if len(move.source) != 1 or len(move.target) > 1:
        raise NotCoveredError("a reshape that does not keep the ranges in their order")
    source, (word, _, number) = one_range(*move.source), move.key.partition(" ")
    k, value = int(number or 0), terms.term(0)
    if word == "at":
        value = terms.term(k) if k >= 0 else card(source) - terms.term(-k)
    elif at:
        j = IndexOf(Element(one_range(*move.target), *at[0]))
        value = card(source) - 1 - j if word == "reversed" else j + k
    return Moved(source, value, move, at)


class Positions(Theory):
    library = "Positions"
    kinds = ("entry", "before")

    def atoms(self) -> Mapping[str, Entry]:
        return {
            **dict.fromkeys(("cumsum", "cumsum_along"), _cumsum),
            "index": _index,
            "flip": _flip,
            "roll": _roll,
        }

    def function_of(self, prover: Prover, of: Application, role: str) -> Function:
        if of.definition.kind == "before":
            return _before(prover.printer, *of.definition.arguments[0].axes)
        return _entry(prover, Move.of(of.definition))

    def sign(self, prover: Prover, call: Call, kind: Kind) -> str:
        if call.function.kind == "before":
            return "ltac:(apply before_sign)"
        (x,), of = list[Any](call.arguments), cast(Application, call.of)
        point = moved(Move.of(of.definition), call.at)
        return applied(prover.each(kind, x), prover.text(point))

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        (axis,), printer = of.definition.arguments[0].axes, prover.printer
        ((i, j),) = prover.symbols.over(axis, axis)
        before = _before(printer, axis).symbol
        if name == "trichotomy":
            claim = before(at=(i, j)) + before(at=(j, i)) + terms.kronecker(i, j) - 1
            proof = applied("before_trichotomy", printer.element(i), printer.element(j))
            return Fact(ZERO, claim, proof, i + j)
        earlier = At(i[0], moved(Move.of(of.definition), ()), before(at=(i, j)))
        if name == "first":
            return Fact(ZERO, earlier, applied("entry_first", printer.element(j)), j)
        (x,) = prover.arguments(of)
        rest = terms.summed(j, (1 - earlier) * x.entry(j))
        return Fact(ZERO, rest - prover.call(of), prover.lemma("entry_last", [x]))

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"position": _at_position}


def _before(printer: Printer, axis: Axis) -> Function:
    along = blank(printer.symbols, [axis])
    return Function(f"@before {printer.set(axis)}", "before", after=(along,))


def _entry(prover: Prover, move: Move) -> Function:
    (at,) = prover.symbols.over(*move.target)
    point = prover.printer.abstraction(at, prover.text(moved(move, at)))
    name = f"{'entry_along' if at else 'entry_at'} {point}"
    return Function(name, "entry", move.key, after=(blank(prover.symbols, move.target),))


def _at_position(prover: Prover, of: Application, claim: Relation, over: tuple[int, ...]) -> Fact:
    move, kind = Move.of(of.definition), KINDS[claim.kind]
    (at,) = prover.symbols.over(*move.target)
    point, own = moved(move, at), prover.symbols.fresh_like(over)
    x = ring.instance(claim.poly, dict(zip(over, own, strict=True)))
    everywhere = prover.printer.abstraction((own,), prover.derive(kind, x))
    return Fact(kind, At(own[0], point, x), applied(everywhere, prover.text(point)), indices(at))


# Atoms.


@dataclass(eq=False)
class _Before(terms.Special):
    """1 if the second position comes before the first, and else 0."""

    axis: Axis
    at: Place

    def spelled(self, printer: Printer) -> Text:
        return application(f"@before {printer.set(self.axis)}", *map(printer.element, self.at))

    def rewritten(self, prover: Prover) -> Rewritten:
        return prover.rewritten(_before(prover.printer, self.axis).symbol(at=self.at))


def _cumsum(meaning: Meaning, step: int, at: Place) -> Term:
    atom, (x,) = meaning.atom(step), meaning.arguments(step)
    if len(meaning.axes(*meaning.steps[step].args)) != len(at):
        raise NotCoveredError("a running sum of a flattened array")
    k = atom.place(len(at)) if atom.name == "cumsum_along" else 0
    axis = meaning.axes(step)[k]

    def lane(j: Position) -> Term:
        return x(*at[:k], j, *at[k + 1 :])

    if isinstance(axis, int):
        return terms.add(map(lane, range(at[k] + 1)))
    total = meaning.total([axis], lambda j: _Before(axis, (at[k], j)) * lane(j)) + lane(at[k])
    shown = Function("running_sum")
    return terms.Abbreviation(total, lambda: shown(meaning.array([axis], lane), at=(at[k],)))


def _index(meaning: Meaning, step: int, at: Place) -> Term:
    parts, axes = meaning.atom(step).parts, list[Any](meaning.axes(*meaning.steps[step].args))
    if indices(axes):
        return _sliced(meaning, step, spelled_out(parts, len(axes)), at)
    source = np.arange(math.prod(axes)).reshape(axes)[parts][at]
    return meaning.arguments(step)[0](*map(int, np.unravel_index(source, axes)))


def _flip(meaning: Meaning, step: int, at: Place) -> Term:
    if not indices(at):
        return arrays.moved(meaning, step, at)
    return _sliced(meaning, step, (slice(None, None, -1),) * len(at), at)


def _roll(meaning: Meaning, step: int, at: Place) -> Term:
    if not indices(at):
        return arrays.moved(meaning, step, at)
    k, shift = meaning.atom(step).place(len(at)), meaning.atom(step).shift
    if isinstance(axis := meaning.axes(step)[k], int):
        source = (at[k] - shift) % axis
    else:
        source = moved(Move(f"from {-shift}", (axis,), (axis,)), (at[k],))
    return _picked(meaning, step, [*at[:k], source, *at[k + 1 :]])


def _sliced(meaning: Meaning, step: int, parts: tuple[Any, ...], at: Place) -> Term:
    """The shapes are such that a slice of a range runs backwards, or from some start."""
    sources = iter(meaning.axes(*meaning.steps[step].args))
    targets, places = zip(meaning.axes(step), at, strict=True), list[Any]()
    for part in parts:
        target, i = (1, 0) if isinstance(part, int) else next(targets)
        if part is None:
            continue
        axis = next(sources)
        if part == slice(None):
            places.append(i)
        elif isinstance(axis, int):
            places.append(range(axis)[part] if isinstance(part, int) else range(axis)[part][i])
        elif isinstance(part, int):
            if (least := max(part + 1, -part)) > 1:
                meaning.oblige(terms.compare(least, "<=", card(axis)))
            places.append(moved(Move(f"at {part}", (axis,), ()), ()))
        else:
            key = "reversed" if part.step == -1 else f"from {part.start or 0}"
            places.append(moved(Move(key, (axis,), (target,)), (i,)))
    return _picked(meaning, step, places)


def _picked(meaning: Meaning, step: int, places: list[Any]) -> Term:
    """The entry of the step's argument. No other need be defined."""
    symbols, start = meaning.symbols, len(meaning.obligations)
    at = [symbols.fresh_like(x.axis) if isinstance(x, Moved) else x for x in places]
    entry, printer = (
        meaning.arguments(step)[0](*at),
        Printer(symbols, [*meaning.reading.statement.domains]),
    )
    for own, point in zip(at, places, strict=True):
        if isinstance(point, Moved):
            entry, there = At(own[0], point, entry), _There(printer, own[0], point)
            meaning.obligations[start:] = [
                Obligation(tuple(map(there.of, x.guards)), there.of(x.condition))
                for x in meaning.obligations[start:]
            ]
    return entry


@dataclass(frozen=True)
class _There:
    """Puts a point in the place of an index."""

    printer: Printer
    index: int
    point: Moved

    def of(self, claim: Proposition) -> Proposition:
        if self.index not in outline(self.printer, claim)[1]:
            return claim
        match claim := terms.unfolded(claim):
            case terms.Comparison(_, large, small):
                large, small = (At(self.index, self.point, x) for x in (large, small))
                return replace(claim, large=large, small=small)
            case terms.Connective(sign, left, right):
                return terms.Connective(sign, self.of(left), self.of(right))
            case terms.Not(of):
                return terms.Not(self.of(of))
        raise NotCoveredError("a fixed position in an array whose entries need not be defined")
