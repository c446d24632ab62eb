"""Exact expectations and probabilities over all samples from a law on a few points.

A statistic of a sample is an array whose first axis runs over the rows of `enumeration.counts`.
"""

import math
from dataclasses import dataclass
from functools import reduce
from operator import mul
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.language import tex
from otcheck.language.arrays.base import Shape
from otcheck.language.atom import Atom, Kind, Size, length
from otcheck.language.expression import Expr, apply
from otcheck.language.tex import Tex, call
from otcheck.learning import enumeration

MAX_ENUMERATION = 200_000
TWO_NUMBERS = (Kind.NUMBER, Kind.NUMBER)


def _enumerable(count: int, what: str) -> int:
    if count > MAX_ENUMERATION:
        size = f"{count:,}" if count < 10**15 else f"about 1e{math.log10(count):.0f}"
        raise InputError(
            f"this would enumerate {size} {what}; the limit is {MAX_ENUMERATION:,}. "
            "Use a smaller sample or fewer points."
        )
    return count


def _as_law(p: Any) -> Any:
    """`p`, made undefined wherever it is not a law along its last axis."""
    return p.map("share_of", p.sum(-1, keepdims=True))


def _multinomial(p: Any, m: int) -> Any:
    """The probability of each vector of counts."""
    (points,) = p.shape
    counts, power = enumeration.counts(points, m), p.constant(np.ones(points, dtype=int))
    powers = [power] + [power := power * p for _ in range(m)]
    table = p.rearranged(lambda *rows: np.stack(np.broadcast_arrays(*rows)), *powers)
    factors = (table[counts[:, i], i] for i in range(points))
    return reduce(mul, factors, p.constant(enumeration.orderings(points, m)))


def _weighted(weights: Any, values: Any) -> Any:
    """The sum of `values` against `weights`, which cover its leading axes."""
    spread = weights.reshape(weights.shape + (1,) * (values.ndim - weights.ndim))
    return (spread * values).sum(tuple(range(weights.ndim)))


def _second_axis_first(values: Any) -> Any:
    return values.transpose((1, 0, *range(2, values.ndim)))


def _or_same(condition: Any) -> Any:
    """Makes the diagonal true: balls cannot tell that a number equals itself."""
    size = condition.shape[-1]
    diagonal = condition.constant(np.eye(size, dtype=int)).compare(">", condition.constant(0))
    return condition.map("either", diagonal)


@dataclass(frozen=True)
class OverSamples(Atom):
    sized = ("m",)
    m: Size

    def samples(self, law: Shape, copies: int = 1) -> int:
        if len(law) != 1:
            raise InputError(f"a law is a vector, not an array of shape {law}.")
        if length(self.m) < 1:
            raise InputError("a sample needs at least one point.")
        return _enumerable(enumeration.sample_count(copies * law[0], length(self.m)), "samples")

    def fits(self, law: Shape, table: Shape) -> None:
        if table[1:2] != law:
            raise InputError(
                f"a table of shape {table} does not fit a law of shape {law}: it needs a row "
                "for each hypothesis and a column for each point."
            )


class SampleLaw(OverSamples):
    name = "sample_law"

    def shape(self, *shapes: Shape) -> Shape:
        return (self.samples(shapes[0]),)

    def work(self, result: Shape, *shapes: Shape) -> int:
        return result[0] * shapes[0][0]

    def apply(self, *args: Any) -> Any:
        return _multinomial(_as_law(args[0]), length(self.m))

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"S \sim {{{args[0].at(tex.Binding.ATOM)}}}^{{{tex.symbol(self.m)}}}")


class SampleMeans(OverSamples):
    name = "sample_means"

    def shape(self, *shapes: Shape) -> Shape:
        (table,) = shapes
        if len(table) != 2:
            raise InputError(f"a table of losses is a matrix, not an array of shape {table}.")
        return (self.samples(table[1:]), table[0])

    def work(self, result: Shape, *shapes: Shape) -> int:
        return math.prod(result) * shapes[0][1]

    def apply(self, *args: Any) -> Any:
        (table,), m = args, length(self.m)
        counts = enumeration.counts(table.shape[1], m)
        return _second_axis_first(table).combine(counts) / table.constant(m)

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\hat{{\mathbb{{E}}}}_{{S}}\left[{args[0]}\right]")


@dataclass(frozen=True)
class Neighbours(OverSamples):
    name = "neighbours"
    takes = TWO_NUMBERS
    changed: bool = False

    def shape(self, *shapes: Shape) -> Shape:
        law, statistic = shapes
        if statistic[:1] != (self.samples(law),):
            raise InputError(f"the shape {statistic} is not that of a statistic of the sample.")
        _enumerable(statistic[0] * law[0] ** 2, "pairs of samples")
        return (len(enumeration.neighbours(law[0], length(self.m))[0]), *statistic[1:])

    def apply(self, *args: Any) -> Any:
        pairs = enumeration.neighbours(args[0].shape[0], length(self.m))
        return args[1][pairs[bool(self.changed)]]

    def latex(self, *args: Tex) -> Tex:
        return call(args[1].at(tex.Binding.ATOM), r"S^{\prime}" if self.changed else "S")


class ExpectedRademacher(OverSamples):
    name = "expected_rademacher"
    takes = TWO_NUMBERS

    def shape(self, *shapes: Shape) -> Shape:
        self.samples(shapes[0], copies=2)
        self.fits(*shapes)
        return shapes[1][2:]

    def work(self, result: Shape, *shapes: Shape) -> int:
        return self.samples(shapes[0], copies=2) * math.prod(shapes[1])

    def apply(self, *args: Any) -> Any:
        # A point with its sign is one draw from a law on twice as many points.
        (p, table), m = args, length(self.m)
        (points,) = p.shape
        signed_law = _as_law(p)[list(range(points)) * 2] / p.constant(2)
        counts = enumeration.counts(2 * points, m)
        suprema = _second_axis_first(table).combine(counts[:, :points] - counts[:, points:]).max(1)
        return _weighted(_multinomial(signed_law, m), suprema) / p.constant(m)

    def latex(self, *args: Tex) -> Tex:
        return call(rf"\mathfrak{{R}}_{{{tex.symbol(self.m)}}}", Tex(f"{args[1]}; {args[0]}"))


class EmpiricalRademacher(Atom):
    name = "rademacher"

    def shape(self, *shapes: Shape) -> Shape:
        (table,) = shapes
        if len(table) < 2:
            raise InputError(f"the shape {table} is not hypotheses by sample points.")
        _enumerable(2 ** table[1], "sign vectors")
        return table[2:]

    def work(self, result: Shape, *shapes: Shape) -> int:
        return 2 ** shapes[0][1] * math.prod(shapes[0])

    def apply(self, *args: Any) -> Any:
        (table,) = args
        m = table.shape[1]
        suprema = _second_axis_first(table).combine(enumeration.signs(m)).max(1)
        return suprema.sum(0) / table.constant(m * 2**m)

    def latex(self, *args: Tex) -> Tex:
        return call(r"\hat{\mathfrak{R}}_{S}", *args)


class Expectation(Atom):
    name = "expectation"
    takes = TWO_NUMBERS

    def shape(self, *shapes: Shape) -> Shape:
        law, values = shapes
        if not law or values[: len(law)] != law:
            raise InputError(f"values of shape {values} do not fit a law of shape {law}.")
        return values[len(law) :]

    def apply(self, *args: Any) -> Any:
        return _weighted(*args)

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\mathbb{{E}}_{{{args[0]}}}\left[{args[1]}\right]")


class Probability(Expectation):
    name = "probability"
    takes = (Kind.NUMBER, Kind.CONDITION)

    def apply(self, *args: Any) -> Any:
        law, event = args
        return _weighted(law, event.map("select", law.constant(1), law.constant(0)))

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
        reached = _or_same(x.compare(">=", x[:, None]))
        return reached.map("select", law, law.constant(0)).sum(1).reshape(args[0].shape)

    def latex(self, *args: Tex) -> Tex:
        x = args[1].at(tex.Binding.ATOM)
        return Tex(rf"\mathbb{{P}}_{{{args[0]}}}\left[{x} \ge \text{{its attained value}}\right]")


class WorstExcessRisk(Atom):
    name = "worst_excess_risk"
    takes = TWO_NUMBERS

    def shape(self, *shapes: Shape) -> Shape:
        empirical, risk = shapes
        if len(risk) != 1 or empirical[1:] != risk:
            raise InputError(f"the risks' shapes {empirical} and {risk} do not match.")
        return empirical[:1]

    def work(self, result: Shape, *shapes: Shape) -> int:
        return result[0] * shapes[1][0] ** 2

    def apply(self, *args: Any) -> Any:
        empirical, risk = args
        no_worse = _or_same(empirical[:, :, None].compare("<=", empirical[:, None, :]))
        is_minimiser = no_worse.reduce("both", 2)
        return is_minimiser.map("select", risk - risk.min(), risk.constant(0)).max(1)

    def latex(self, *args: Tex) -> Tex:
        empirical, risk = (arg.at(tex.Binding.ATOM) for arg in args)
        worst = rf"{{\max}}_{{h \in \arg\min {empirical}}} {risk}(h)"
        return Tex(rf"{worst} - \min {risk}", tex.Binding.SUM)


class ProductLaw(Atom):
    name = "product_law"

    def shape(self, *shapes: Shape) -> Shape:
        if len(shapes[0]) != 2 or shapes[0][0] > 16:
            raise InputError(f"the shape {shapes[0]} is not up to 16 variables by their points.")
        variables, points = shapes[0]
        _enumerable(points**variables, "outcomes")
        return (points,) * variables

    def apply(self, *args: Any) -> Any:
        laws = _as_law(args[0])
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


def rademacher(values: Any) -> Expr:
    """The empirical complexity of a table of hypotheses by sample points, for each later index."""
    return apply(EmpiricalRademacher(), values)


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
