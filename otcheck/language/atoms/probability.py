"""Laws on a few outcomes: expectations, probabilities, tails and products."""

import math
from functools import reduce
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.language import tex
from otcheck.language.arrays.base import Shape
from otcheck.language.atom import Atom, Kind
from otcheck.language.expression import Expr, apply
from otcheck.language.tex import Tex

MAX_ENUMERATION = 200_000
TWO_NUMBERS = (Kind.NUMBER, Kind.NUMBER)


def enumerable(count: int, what: str) -> int:
    if count > MAX_ENUMERATION:
        size = f"{count:,}" if count < 10**15 else f"about 1e{math.log10(count):.0f}"
        raise InputError(
            f"this would enumerate {size} {what}; the limit is {MAX_ENUMERATION:,}. "
            "Use a smaller sample or fewer points."
        )
    return count


def as_law(p: Any) -> Any:
    """`p`, made undefined wherever it is not a law along its last axis."""
    return p.map("share_of", p.sum(-1, keepdims=True))


def weighted(weights: Any, values: Any) -> Any:
    """The sum of `values` against `weights`, which cover its leading axes."""
    spread = weights.reshape(weights.shape + (1,) * (values.ndim - weights.ndim))
    return (spread * values).sum(tuple(range(weights.ndim)))


def or_same(condition: Any) -> Any:
    """Makes the diagonal true: balls cannot tell that a number equals itself."""
    size = condition.shape[-1]
    diagonal = condition.constant(np.eye(size, dtype=int)).compare(">", condition.constant(0))
    return condition.map("either", diagonal)


class Expectation(Atom):
    name = "expectation"
    takes = TWO_NUMBERS

    def shape(self, *shapes: Shape) -> Shape:
        law, values = shapes
        if not law or values[: len(law)] != law:
            raise InputError(f"values of shape {values} do not fit a law of shape {law}.")
        return values[len(law) :]

    def apply(self, *args: Any) -> Any:
        return weighted(*args)

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\mathbb{{E}}_{{{args[0]}}}\left[{args[1]}\right]")


class Probability(Expectation):
    name = "probability"
    takes = (Kind.NUMBER, Kind.CONDITION)

    def apply(self, *args: Any) -> Any:
        law, event = args
        return weighted(law, event.map("select", law.constant(1), law.constant(0)))

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\mathbb{{P}}_{{{args[0]}}}\left[{args[1]}\right]")


class Tail(Atom):
    name = "tail"
    takes = TWO_NUMBERS

    def shape(self, *shapes: Shape) -> Shape:
        if shapes[0] != shapes[1]:
            raise InputError(f"values of shape {shapes[1]} do not fit a law of shape {shapes[0]}.")
        return shapes[0]

    def work(self, result: Shape, *shapes: Shape) -> int:
        return math.prod(result) ** 2

    def apply(self, *args: Any) -> Any:
        law, x = (arg.reshape([math.prod(arg.shape)]) for arg in args)
        reached = or_same(x.compare(">=", x[:, None]))
        return reached.map("select", law, law.constant(0)).sum(1).reshape(args[0].shape)

    def latex(self, *args: Tex) -> Tex:
        x = args[1].at(tex.Binding.ATOM)
        return Tex(rf"\mathbb{{P}}_{{{args[0]}}}\left[{x} \ge \text{{its attained value}}\right]")


class ProductLaw(Atom):
    name = "product_law"
    needs = "Each law must be non-negative with mass 1. "

    def shape(self, *shapes: Shape) -> Shape:
        if len(shapes[0]) != 2 or shapes[0][0] > 16:
            raise InputError(f"the shape {shapes[0]} is not up to 16 variables by their points.")
        variables, points = shapes[0]
        enumerable(points**variables, "outcomes")
        return (points,) * variables

    def apply(self, *args: Any) -> Any:
        laws = as_law(args[0])
        return reduce(lambda joint, i: joint[..., None] * laws[i], range(1, laws.shape[0]), laws[0])

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\otimes {args[0].at(tex.Binding.ATOM)}")


class Differences(Atom):
    name = "bounded_differences"

    def shape(self, *shapes: Shape) -> Shape:
        return (len(shapes[0]),)

    def apply(self, *args: Any) -> Any:
        (f,) = args
        spreads = [(f.max(i) - f.min(i)).max() for i in range(f.ndim)]
        return f.rearranged(lambda *entries: np.stack(entries), *spreads)


def product_law(laws: Any) -> Expr:
    """The joint law of independent variables whose laws are the rows, with an axis for each."""
    return apply(ProductLaw(), laws)


def bounded_differences(table: Any) -> Expr:
    """For each axis, the most that the table changes when only that index does."""
    return apply(Differences(), table)


def expectation(law: Any, values: Any) -> Expr:
    """The mean of `values`, whose leading axes are the outcomes of `law`."""
    return apply(Expectation(), law, values)


def probability(law: Any, event: Any) -> Expr:
    """The mass of the outcomes on which `event` holds."""
    return apply(Probability(), law, event)


def tail(law: Any, values: Any) -> Expr:
    """For each outcome, the probability of a value at least as large as its own."""
    return apply(Tail(), law, values)
