"""The largest and the least entry of an array."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from otcheck.export import terms
from otcheck.export.meaning import Entry, Meaning, reduction
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover, Rewrite
from otcheck.export.proving.rewriting import Rewritten, chained
from otcheck.export.proving.ring import normal_form, spelled
from otcheck.export.terms import NON_NEGATIVE, POSITIVE, ZERO, Call, Function, Kind, Term
from otcheck.export.theories.parts import ABSOLUTE, LARGER, SMALLER, STEP
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application, Axis, indices

MAXIMUM, MINIMUM = Function("maximum", "extreme", 1), Function("minimum", "extreme", -1)


class Extremes(Theory):
    library = "Extremes"
    kinds = joined = ("extreme",)

    def atoms(self) -> Mapping[str, Entry]:
        return {
            "max": reduction(partial(extreme, MAXIMUM)),
            "min": reduction(partial(extreme, MINIMUM)),
            "linf": reduction(largest_absolute),
        }

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        function = MAXIMUM if data == 1 else MINIMUM
        if role == "weight":
            return function._replace(name=f"{function.name}_weight", role=role)
        return function

    def sign(self, prover: Prover, call: Call, kind: Kind) -> str:
        if call.function.role == "weight":
            return super().sign(prover, call, kind)
        (x,) = list[Any](call.arguments)
        return applied("extreme_sign", *_attained(prover, call), kind, prover.each(kind, x))

    def rewrites(self) -> Mapping[str, Rewrite]:
        return dict.fromkeys((MAXIMUM.name, MINIMUM.name), _unless_constant)

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        (x,), m, side = prover.arguments(of), prover.call(of), terms.term(of.definition.data)
        at, weight = x.places[number], partial(prover.call, of, "weight")
        (array, best), element = _attained(prover, m), prover.printer.element(*at)
        match name:
            case "bound":
                gap = m - x.entry(*at) if m.function == MAXIMUM else x.entry(*at) - m
                proof = applied(f"{m.function.name}_bound", array, element)
                return Fact(NON_NEGATIVE, gap, proof, indices(at))
            case "support":
                proof = applied("extreme_support", array, best, element)
                return Fact(ZERO, weight(*at) * (m - x.entry(*at)), proof, indices(at))
            case "weights":
                return Fact(
                    ZERO, prover.total(x.axes, weight) - 1, applied("extreme_weights", best)
                )
            case "attained":
                mean = prover.total(x.axes, lambda *k: weight(*k) * x.entry(*k))
                return Fact(ZERO, mean - m, applied("extreme_attained", array, best))
            case "reached":
                misses = prover.total(x.axes, lambda *k: STEP((m - x.entry(*k)) * side))
                proof = applied("extreme_reached", array, best, prover.text(side))
                return Fact(
                    NON_NEGATIVE, terms.multiply(map(terms.card, x.axes)) - misses - 1, proof
                )
            case "positive":
                proof = applied("extreme_sign", array, best, POSITIVE, prover.each(POSITIVE, x))
                return Fact(POSITIVE, m, proof)
            case "negative":
                each = prover.each(POSITIVE, prover.array(x.axes, lambda *k: -x.entry(*k), True))
                return Fact(POSITIVE, -m, applied("extreme_negative", array, best, each))
        raise LookupError(name)


def extreme(function: Function, meaning: Meaning, axes: list[Axis], x: Callable[..., Term]) -> Term:
    """Along axes that are all written out, it is the larger or the smaller of each two in turn."""
    array = meaning.array(axes, x, is_joined=True)
    if indices(axes):
        return function(array)
    if len(array.bodies) == 1:
        return array.bodies[0]
    better, (*others, last) = LARGER if function == MAXIMUM else SMALLER, array.bodies
    return replace(better(reduce(lambda a, b: better(a, b), others), last), whole=function(array))


def largest_absolute(meaning: Meaning, axes: list[Axis], x: Callable[..., Term]) -> Term:
    return extreme(MAXIMUM, meaning, axes, lambda *at: ABSOLUTE(x(*at)))


def _attained(prover: Prover, call: Call) -> tuple[str, str]:
    """The array, and the element at which it has its extreme."""
    array = prover.text(call.arguments[0])
    return array, applied("argmax" if call.function == MAXIMUM else "argmin", array)


def _unless_constant(prover: Prover, call: Call) -> Rewritten:
    (x,) = prover.arrays(call)
    bodies, proofs = zip(*map(prover.rewritten, x.bodies), strict=True)
    first, *others = map(normal_form, bodies)
    if first.free.isdisjoint(indices(x.at)) and all(poly == first for poly in others):
        value = spelled(first)
        equalities = (
            chained(p, prover.same(y, value)) for y, p in zip(bodies, proofs, strict=True)
        )
        each = prover.printer.for_each(x, [prover.equality(value, p) for p in equalities])
        return Rewritten(
            value, applied("extreme_constant", *_attained(prover, call), prover.text(value), each)
        )
    inside = call.function.symbol(replace(x, bodies=list(bodies)))
    return prover.via(prover.congruent(call, inside, [proofs]), inside)
