"""Variables, constants, and the atoms that only move, add or multiply the entries of arrays."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from otcheck.export import hypotheses, matrices, terms
from otcheck.export.meaning import Entry, Meaning, Value
from otcheck.export.printing import Printer, Text, applied
from otcheck.export.proving import ring
from otcheck.export.proving.prover import Prover
from otcheck.export.proving.rewriting import Rewritten, singles
from otcheck.export.proving.ring import normal_form
from otcheck.export.terms import NotCoveredError, Term
from otcheck.export.theory import Theory
from otcheck.kernel.meaning.arrays import Labels
from otcheck.kernel.meaning.rationals import as_fmpq
from otcheck.kernel.proof.naming import sort_of
from otcheck.kernel.proof.shapes import variable_axes
from otcheck.kernel.proof.symbols import Position, indices
from otcheck.kernel.proof.translator import Place


class Arrays(Theory):
    def atoms(self) -> Mapping[str, Entry]:
        return {
            **dict.fromkeys(("let", "marked", "matrix", "vector"), _same),
            **dict.fromkeys(("matmul", "dot"), _matmul),
            "concatenate": moved,
            "constant": _constant,
            "ones": lambda *_: terms.term(1),
            "zeros": lambda *_: terms.term(0),
            "eye": lambda meaning, step, at: terms.kronecker(*at),
            "transpose": lambda meaning, step, at: _same(meaning, step, at[::-1]),
            "diag": _diag,
            "trace": _trace,
            "stack": _stack,
            "outer": _outer,
            "einsum": _einsum,
            "expectation": _expectation,
            "field": _field,
        }


def _same(meaning: Meaning, step: int, at: Place) -> Value:
    return meaning.operands(step, at)[0]


def variable(meaning: Meaning, step: int, at: Place) -> Term:
    """A matrix of squared distances, or a Gram matrix, is written with what generates it."""
    name = meaning.atom(step).label
    domain = meaning.reading.statement.domains[name]

    def x(*place: Position) -> Term:
        return hypotheses.entry(meaning, name, *place)

    if domain.parameter_name is None:
        return x(*at)
    inner = variable_axes(meaning.symbols, domain, meaning.reading.sizes)[1:]
    if domain.parameter_name == "points":
        return meaning.total(inner, lambda k: (x(at[0], k) - x(at[1], k)) ** 2)
    if domain.parameter_name == "factor":
        return meaning.total(inner, lambda k: x(at[0], k) * x(at[1], k))
    raise NotCoveredError("a variable that is a function or a set")


def _constant(meaning: Meaning, step: int, at: Place) -> Value:
    value = meaning.atom(step).values()[at]
    return value if isinstance(value, float) else terms.term(as_fmpq(value))


def moved(meaning: Meaning, step: int, at: Place) -> Term:
    """An atom that only moves entries shows where from, when it is applied to their numbers."""
    shapes: Any = [meaning.axes(arg) for arg in meaning.steps[step].args]
    if any(map(indices, shapes)):
        name = meaning.atom(step).name
        raise NotCoveredError(f"the operation {name} along an axis of any length")
    starts = [0, *accumulate(map(math.prod, shapes))]
    numbers = (np.arange(*ends) for ends in pairwise(starts))
    labels = (Labels.of(x.reshape(shape)) for x, shape in zip(numbers, shapes, strict=True))
    source = meaning.atom(step).apply(*labels).entries[at]
    k = sum(start <= source for start in starts) - 1
    return meaning.arguments(step)[k](*map(int, np.unravel_index(source - starts[k], shapes[k])))


@dataclass(eq=False)
class Diagonal(terms.Special):
    """An entry at repeated indices. The kernel has its symbols at distinct ones, and renames."""

    entry: Term
    general: Term
    names: dict[int, int]

    def spelled(self, printer: Printer) -> Text:
        return printer.spelled(self.entry)

    def rewritten(self, prover: Prover) -> Rewritten:
        x, proof = prover.normal(self.general)
        if proof:
            each = prover.printer.abstraction(singles(list(self.names)), proof)
            proof = applied(each, *map(prover.printer.index, self.names.values()))
        return Rewritten(ring.instance(normal_form(x), self.names), proof)


def _on_diagonal(meaning: Meaning, x: Callable[..., Term], *at: Position) -> Term:
    entry, own = x(*at), indices(at)
    if len(set(own)) == len(own) or any(terms.listed_length(sort_of(i)) for i in own):
        return entry
    fresh, obligations = meaning.symbols.fresh_like(own), list(meaning.obligations)
    general = x(*meaning.symbols.with_indices(at, fresh))
    meaning.obligations[:] = obligations
    return Diagonal(entry, general, dict(zip(fresh, own, strict=True)))


def _diag(meaning: Meaning, step: int, at: Place) -> Term:
    (x,) = meaning.arguments(step)
    return (
        terms.kronecker(*at) * x(at[0]) if len(at) == 2 else _on_diagonal(meaning, x, at[0], at[0])
    )


def _trace(meaning: Meaning, step: int, at: Place) -> Term:
    (x,) = meaning.arguments(step)
    return meaning.total(
        meaning.axes(*meaning.steps[step].args)[-1:], lambda k: _on_diagonal(meaning, x, *at, k, k)
    )


def _stack(meaning: Meaning, step: int, at: Place) -> Term:
    k = meaning.atom(step).axis % len(at)
    return meaning.arguments(step)[at[k]](*at[:k], *at[k + 1 :])


def _outer(meaning: Meaning, step: int, at: Place) -> Term:
    x, y = meaning.arguments(step)
    return x(at[0]) * y(at[1])


def _matmul(meaning: Meaning, step: int, at: Place) -> Term:
    (x, y), (a, b) = meaning.arguments(step), map(meaning.axes, meaning.steps[step].args)
    column, rest = (at[-1:], at[:-1]) if len(b) > 1 else ((), at)
    row, batch = (rest[-1:], rest[:-1]) if len(a) > 1 else ((), rest)
    entry = meaning.total(a[-1:], lambda k: x(*batch, *row, k) * y(*batch, k, *column))
    return matrices.named_product(meaning, step, at, entry)


def _einsum(meaning: Meaning, step: int, at: Place) -> Term:
    shapes = [meaning.axes(arg) for arg in meaning.steps[step].args]
    words, output, summed = meaning.atom(step).letters(*map(len, shapes))
    pairs = [x for both in zip(words, shapes, strict=True) for x in zip(*both, strict=True)]
    axes = {letter: axis for letter, axis in pairs if axis != 1}

    def product(*inner: Position) -> Term:
        place = dict(zip(output + summed, (*at, *inner), strict=True))
        factors = zip(meaning.arguments(step), words, strict=True)
        return terms.multiply(
            _on_diagonal(meaning, x, *map(place.__getitem__, word)) for x, word in factors
        )

    return meaning.total([axes.get(letter, 1) for letter in summed], product)


def _expectation(meaning: Meaning, step: int, at: Place) -> Term:
    law, values = meaning.arguments(step)
    axes = meaning.axes(meaning.steps[step].args[0])
    return meaning.total(axes, lambda *k: law(*k) * values(*k, *at))


def _field(meaning: Meaning, step: int, at: Place) -> Value:
    """A solver has no value of its own. Its theory prints the steps that read it."""
    (solver,) = meaning.steps[step].args
    return meaning.reading.atoms[meaning.atom(solver).name](meaning, step, at)
