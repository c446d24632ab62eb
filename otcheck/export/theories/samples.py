"""Samples, laws of independent draws, and Rademacher complexity.

A sample is a function from its draws to the points, so each order of the draws is listed.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from flint import fmpq

from otcheck.export import hypotheses, terms
from otcheck.export.meaning import Entry, Meaning
from otcheck.export.printing import applied
from otcheck.export.proving import ring
from otcheck.export.proving.prover import INDICATOR, Fact, Prover, Rewrite
from otcheck.export.proving.rewriting import INVERSE, Rewritten, chained
from otcheck.export.terms import (
    NON_NEGATIVE,
    ZERO,
    Abbreviation,
    Array,
    Factor,
    Function,
    Lookup,
    NotCoveredError,
    Range,
    Term,
    compare,
)
from otcheck.export.theories.extremes import MAXIMUM, MINIMUM, extreme, largest_absolute
from otcheck.export.theory import Theory
from otcheck.kernel.proof.naming import SIGN, sorts_of
from otcheck.kernel.proof.symbols import Application, Axis, Position, Symbols, Tensor
from otcheck.kernel.proof.terms import DRAW
from otcheck.kernel.proof.translator import Place

LAW = Function("product_law", "law")
SIGN_VALUE = Function("sign_value", "sign")
RADEMACHER = Function("rademacher", "rademacher")
Entries = Callable[..., Term]


class Samples(Theory):
    library = "Samples"
    kinds = ("sign", "law", "rademacher")

    def atoms(self) -> Mapping[str, Entry]:
        return {
            "sample_law": _sample_law,
            "product_law": _product_law,
            "sample_means": _sample_means,
            "neighbours": _neighbours,
            "bounded_differences": _bounded_differences,
            "rademacher": _rademacher,
            "expected_rademacher": _expected_rademacher,
            "probability": _probability,
            "tail": _tail,
            "worst_excess_risk": _worst_excess_risk,
        }

    def function(self, kind: str, data: int | str | None, role: str) -> Function:
        return {x.kind: x for x in (LAW, SIGN_VALUE, RADEMACHER)}[kind]

    def rewrites(self) -> Mapping[str, Rewrite]:
        return {"": _at_draw, "change": _at_changed}

    def fact(self, prover: Prover, of: Application, name: str, number: int) -> Fact:
        about = {"sign": _about_signs, "law": _about_law, "rademacher": _about_rademacher}
        return about[of.definition.kind](prover, of, name, number)

    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"substitution": _substitution, "exchange": _exchange}


def _drawn(symbols: Symbols, s: Position, t: Position, value: Entries) -> Term:
    """The value at the point s(t)."""
    return Lookup(terms.array(symbols, symbols.parts(s)[1:], value), "", (*s, *t))


def _changed(symbols: Symbols, f: Entries, s: Position, t: Position, x: Position) -> Term:
    """The entry of f at the tuple s, once its draw t has been changed to x."""
    return Lookup(terms.array(symbols, [sorts_of(s)], f), "change", (*s, *t, *x))


# Atoms.


def _draws(meaning: Meaning, step: int) -> Axis:
    return meaning.reading.sizes.get(meaning.atom(step).m, meaning.atom(step).m)


def _sample_law(meaning: Meaning, step: int, at: Place) -> Term:
    p, draws = meaning.arguments(step)[0], _draws(meaning, step)
    points = meaning.axes(meaning.steps[step].args[0])
    meaning.oblige(hypotheses.laws(meaning, points, p))
    value = LAW(meaning.array([draws, *points], lambda t, x: p(x)), at=at)
    return Abbreviation(
        value, lambda: Function("sample_law")(Range(draws), meaning.array(points, p), at=at)
    )


def _product_law(meaning: Meaning, step: int, at: Place) -> Term:
    (q,), axes = meaning.arguments(step), meaning.axes(*meaning.steps[step].args)
    meaning.oblige(hypotheses.laws(meaning, axes, q))
    return LAW(meaning.array(axes, q), at=at)


def _sample_means(meaning: Meaning, step: int, at: Place) -> Term:
    (table,), (s, k), draws = meaning.arguments(step), at, _draws(meaning, step)
    total = meaning.total([draws], lambda t: _drawn(meaning.symbols, s, t, partial(table, k)))
    return total / terms.card(draws)


def _neighbours(meaning: Meaning, step: int, at: Place) -> Term:
    """A pair is a sample s, a draw t and the point x to which that is changed."""
    ((s, t, x), *rest), values = at, meaning.arguments(step)[1]
    if meaning.atom(step).changed:
        return _changed(meaning.symbols, lambda r: values(r, *rest), (s,), (t,), (x,))
    return values((s,), *rest)


def _bounded_differences(meaning: Meaning, step: int, at: Place) -> Term:
    (f,), (t,), (outcomes,) = meaning.arguments(step), at, meaning.axes(*meaning.steps[step].args)
    axes = [outcomes, meaning.symbols.parts(outcomes)[1]]
    return largest_absolute(
        meaning, axes, lambda s, x: f(s) - _changed(meaning.symbols, f, s, t, x)
    )


def _rademacher(meaning: Meaning, step: int, at: Place) -> Term:
    (table,), axes = meaning.arguments(step), meaning.axes(*meaning.steps[step].args)
    if isinstance(axes[1], int):
        raise NotCoveredError("the Rademacher complexity of a sample that is written out")
    return RADEMACHER(meaning.array(axes[:2], lambda k, t: table(k, t, *at)))


def _expected_rademacher(meaning: Meaning, step: int, at: Place) -> Term:
    (p, table), draws, symbols = meaning.arguments(step), _draws(meaning, step), meaning.symbols
    rows, points = meaning.axes(meaning.steps[step].args[1])[:2]

    def on_sample(s: Position) -> Term:
        def entry(k: Position, t: Position) -> Term:
            return _drawn(symbols, s, t, lambda x: table(k, x, *at))

        return _sample_law(meaning, step, (s,)) * RADEMACHER(meaning.array([rows, draws], entry))

    def shown() -> Term:
        whole = meaning.array([rows, points], lambda k, x: table(k, x, *at))
        return Function("expected_rademacher")(Range(draws), meaning.array([points], p), whole)

    return Abbreviation(meaning.total([symbols.tuples(draws, points)], on_sample), shown)


def _chance(meaning: Meaning, step: int, event: Callable[..., Any]) -> Term:
    """The probability of an event, under the law that is the step's first argument."""
    law, axes = meaning.arguments(step)[0], list(meaning.axes(meaning.steps[step].args[0]))
    total = meaning.total(axes, lambda *k: law(*k) * INDICATOR(event(*k)))
    return meaning.abbreviated(total, "probability", axes, law, event)


def _probability(meaning: Meaning, step: int, at: Place) -> Term:
    return _chance(
        meaning, step, lambda *k: meaning.condition(meaning.steps[step].args[1], *k, *at)
    )


def _tail(meaning: Meaning, step: int, at: Place) -> Term:
    x = meaning.arguments(step)[1]
    return _chance(meaning, step, lambda *k: compare(x(*k), ">=", x(*at)))


def _worst_excess_risk(meaning: Meaning, step: int, at: Place) -> Term:
    (table, risk), axes = meaning.arguments(step), list(meaning.axes(meaning.steps[step].args[1]))
    empirical, least = partial(table, *at), partial(extreme, MINIMUM, meaning, axes)

    def excess(k: Position) -> Term:
        return INDICATOR(compare(empirical(k), "<=", least(empirical))) * (risk(k) - least(risk))

    worst = extreme(MAXIMUM, meaning, axes, excess)
    return meaning.abbreviated(worst, "worst_excess_risk", axes, empirical, risk)


# Normal forms.


def _draw(s: Position, t: Position, x: Position) -> Term:
    return Factor(DRAW, (*s, *t, *x))


def _with_row(prover: Prover, q: Array, t: Position, x: Position) -> Array:
    """The same laws, but that the draw t is certainly x."""

    def entry(u: Position, y: Position) -> Term:
        return q.entry(u, y) + terms.kronecker(t, u) * (terms.kronecker(x, y) - q.entry(u, y))

    return prover.array(q.axes, entry)


def _at_draw(prover: Prover, lookup: Lookup) -> Rewritten:
    f, (s, t), printer = lookup.vector, lookup.arguments, prover.printer
    (x,) = f.at
    proof = applied("sum_kronecker", printer.set_of(x), printer.point(lookup), prover.text(f))
    return prover.via(applied("eq_sym", proof), terms.summed(x, _draw((s,), (t,), x) * f.bodies[0]))


def _at_changed(prover: Prover, lookup: Lookup) -> Rewritten:
    f, (s, t, x), printer = lookup.vector, lookup.arguments, prover.printer
    ((r,),), certain = f.at, prover.array(prover.symbols.parts((s,)), partial(_draw, (s,)))
    body, first = prover.normal(f.bodies[0])
    has_points = applied("change_draw", *map(printer.index, lookup.arguments))
    value, second = evaluated(prover, body, r, _with_row(prover, certain, (t,), (x,)), has_points)
    proof = prover.equality(value, chained(first, second))
    bound = f"{printer.index(r)} : {printer.set_of((r,))}"
    return Rewritten(value, f"(let {bound} := {printer.point(lookup)} in {proof})")


def evaluated(prover: Prover, x: Term, r: int, points: Array, has_points: str) -> Rewritten:
    """Removes the tuple r from a polynomial, given a proof that its draws are the `points`."""
    symbols, index = prover.symbols, prover.printer.index

    def of_factor(factor: Factor) -> Rewritten:
        symbol, at = factor.symbol, factor.at
        if symbol == DRAW and r not in at[1:]:
            return prover.via(
                applied(has_points, *map(index, at[1:])), points.entry(at[1:2], at[2:])
            )
        found = symbols.application(symbol, at)
        if found and found[0].roles()[found[1]].is_determined:
            if factor.is_inverted:
                return prover.rewritten(INVERSE(Factor(symbol, at)))
            call = prover.function(*found).symbol(*prover.arguments(found[0]))
            return prover.via(applied("eq_sym", prover.definition(symbol, at)), call)
        f = prover.array([sorts_of([r])], lambda s: ring.renamed(factor, {r: s[0]}))
        proof = applied("mean_at_tuple", prover.text(points), index(r), has_points, prover.text(f))
        return prover.via(proof, prover.total(f.axes, lambda s: LAW(points, at=(s,)) * f.entry(s)))

    with prover.replacing(r, of_factor):
        return prover.rewritten(x)


# Facts and rules.


def are_laws(prover: Prover, q: Array) -> str:
    masses = prover.array(q.axes[:1], lambda t: prover.total(q.axes[1:], partial(q.entry, t)) - 1)
    both = f"{prover.each(NON_NEGATIVE, q)} {prover.each(ZERO, masses)}"
    return f"(conj {both} : are_laws {prover.text(q)})"


def _about_signs(prover: Prover, of: Application, name: str, number: int) -> Fact:
    ((i, j),) = prover.symbols.over((SIGN,), (SIGN,))
    x, y, one = SIGN_VALUE(at=(i,)), SIGN_VALUE(at=(j,)), terms.term(1)
    if name == "bound":
        name = "at_least_minus_1" if number else "at_most_1"
    kind, claim, loose = {
        "two": (ZERO, terms.card((SIGN,)) - 2, ()),
        "balanced": (ZERO, terms.summed(i, x), ()),
        "unit": (ZERO, x * x - 1, i),
        "at_most_1": (NON_NEGATIVE, one - x, i),
        "at_least_minus_1": (NON_NEGATIVE, one + x, i),
        "same": (ZERO, one + x * y - terms.kronecker(i, j) * 2, i + j),
    }[name]
    return Fact(kind, claim, applied(f"sign_{name}", *map(prover.printer.index, loose)), loose)


def _about_law(prover: Prover, of: Application, name: str, number: int) -> Fact:
    (q,) = prover.arguments(of)
    ((s, t, x),) = prover.symbols.over(prover.symbols.tuples(*q.axes), *q.axes)
    chance, given = prover.call(of, "value", s), LAW(_with_row(prover, q, t, x), at=(s,))
    claim, loose = {
        "mass": (terms.summed(s, chance) - 1, ()),
        "marginal": (terms.summed(s, chance * _draw(s, t, x)) - q.entry(t, x), t + x),
        "factor": (chance * _draw(s, t, x) - q.entry(t, x) * given, s + t + x),
    }[name]
    place = map(prover.printer.index, loose)
    return Fact(
        ZERO, claim, applied(f"law_{name}", prover.text(q), *place, are_laws(prover, q)), loose
    )


def _about_rademacher(prover: Prover, of: Application, name: str, number: int) -> Fact:
    (table,), value, symbols = prover.arguments(of), prover.call(of), prover.symbols
    rows, draws = table.axes
    fair = prover.array([draws, (SIGN,)], lambda t, x: terms.term(fmpq(1, 2)))

    def weighted(s: Position) -> Term:
        def correlation(k: Position) -> Term:
            sign = partial(_drawn, symbols, s, value=lambda x: SIGN_VALUE(at=(x,)))
            return prover.total([draws], lambda t: sign(t) * table.entry(k, t))

        return LAW(fair, at=(s,)) * MAXIMUM.symbol(prover.array([rows], correlation, True))

    mean = {"mean": prover.total([symbols.tuples(draws, (SIGN,))], weighted)}[name]
    return Fact(ZERO, value - mean / terms.card(draws), prover.lemma("by_definition", [value]))


def _substitution(prover: Prover, values: Tensor, points: Tensor) -> Fact:
    f, e, printer = prover.tensor(values), prover.tensor(points), prover.printer
    ((r,),) = f.at
    value, proof = evaluated(prover, f.bodies[0], r, e, "has_points")
    mean = prover.total(f.axes, lambda s: LAW(e, at=(s,)) * f.entry(s))
    picked = applied(
        "mean_at_tuple", prover.text(e), printer.index(r), "has_points", prover.text(f)
    )
    at_tuple = (
        f"(fun {printer.binders([r])} has_points => {chained(applied('eq_sym', picked), proof)})"
    )
    is_certain = prover.each(
        ZERO, prover.array(e.axes, lambda *at: e.entry(*at) * (1 - e.entry(*at)))
    )
    lemma = prover.lemma("certain_tuple", [e, compare(mean, "==", value)])
    equality = applied(lemma, are_laws(prover, e), is_certain, at_tuple)
    return Fact(
        ZERO,
        mean - value,
        applied(prover.lemma("sign_of_comparison Zero", [mean, value]), equality),
    )


def _exchange(prover: Prover, before: Tensor, moves: Tensor, after: Tensor, r: int) -> Fact:
    (p, k, q), symbols = map(prover.tensor, (before, moves, after)), prover.symbols

    def moved(s: Position) -> Term:
        rows = prover.array(q.axes, lambda t, y: _drawn(symbols, s, t, lambda x: k.entry(t, x, y)))
        return LAW(p, at=(s,)) * LAW(rows, at=((r,),))

    def mean(t: Position, y: Position) -> Term:
        return prover.total(p.axes[1:], lambda x: p.entry(t, x) * k.entry(t, x, y)) - q.entry(t, y)

    premises = (
        are_laws(prover, p),
        prover.each(NON_NEGATIVE, k),
        prover.each(ZERO, prover.array(q.axes, mean)),
    )
    proof = applied(
        "rule_exchange", *map(prover.text, (p, k, q)), prover.printer.index(r), *premises
    )
    return Fact(ZERO, prover.total([symbols.tuples(*p.axes)], moved) - LAW(q, at=((r,),)), proof)
