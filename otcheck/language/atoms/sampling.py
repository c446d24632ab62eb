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
from otcheck.language.atom import Atom, Size, length
from otcheck.language.atoms.probability import TWO_NUMBERS, as_law, enumerable, or_same, weighted
from otcheck.language.expression import Expr, apply
from otcheck.language.tex import Tex, call
from otcheck.learning import enumeration


def _multinomial(p: Any, m: int) -> Any:
    """The probability of each vector of counts."""
    (points,) = p.shape
    counts, power = enumeration.counts(points, m), p.constant(np.ones(points, dtype=int))
    powers = [power] + [power := power * p for _ in range(m)]
    table = p.rearranged(lambda *rows: np.stack(np.broadcast_arrays(*rows)), *powers)
    factors = (table[counts[:, i], i] for i in range(points))
    return reduce(mul, factors, p.constant(enumeration.orderings(points, m)))


def _second_axis_first(values: Any) -> Any:
    return values.transpose((1, 0, *range(2, values.ndim)))


@dataclass(frozen=True)
class OverSamples(Atom):
    sized = ("m",)
    needs = "A law must be non-negative with mass 1. "
    m: Size

    def samples(self, law: Shape, copies: int = 1) -> int:
        if len(law) != 1:
            raise InputError(f"a law is a vector, not an array of shape {law}.")
        if length(self.m) < 1:
            raise InputError("a sample needs at least one point.")
        return enumerable(enumeration.sample_count(copies * law[0], length(self.m)), "samples")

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
        return _multinomial(as_law(args[0]), length(self.m))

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
        return Tex(rf"\hat{{\mathbb{{E}}}}_{{|S| = {tex.symbol(self.m)}}}\left[{args[0]}\right]")


@dataclass(frozen=True)
class Neighbours(OverSamples):
    name = "neighbours"
    takes = TWO_NUMBERS
    changed: bool = False

    def shape(self, *shapes: Shape) -> Shape:
        law, statistic = shapes
        if statistic[:1] != (self.samples(law),):
            raise InputError(f"the shape {statistic} is not that of a statistic of the sample.")
        enumerable(statistic[0] * law[0] ** 2, "pairs of samples")
        return (len(enumeration.neighbours(law[0], length(self.m))[0]), *statistic[1:])

    def apply(self, *args: Any) -> Any:
        pairs = enumeration.neighbours(args[0].shape[0], length(self.m))
        return args[1][pairs[bool(self.changed)]]

    def latex(self, *args: Tex) -> Tex:
        sample = r"S^{\prime}" if self.changed else "S"
        return call(args[1].at(tex.Binding.ATOM), rf"{sample}_{{{tex.symbol(self.m)}}}")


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
        signed_law = as_law(p)[list(range(points)) * 2] / p.constant(2)
        counts = enumeration.counts(2 * points, m)
        suprema = _second_axis_first(table).combine(counts[:, :points] - counts[:, points:]).max(1)
        return weighted(_multinomial(signed_law, m), suprema) / p.constant(m)

    def latex(self, *args: Tex) -> Tex:
        return call(rf"\mathfrak{{R}}_{{{tex.symbol(self.m)}}}", Tex(f"{args[1]}; {args[0]}"))


class EmpiricalRademacher(Atom):
    name = "rademacher"

    def shape(self, *shapes: Shape) -> Shape:
        (table,) = shapes
        if len(table) < 2:
            raise InputError(f"the shape {table} is not hypotheses by sample points.")
        enumerable(2 ** table[1], "sign vectors")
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
        no_worse = or_same(empirical[:, :, None].compare("<=", empirical[:, None, :]))
        is_minimiser = no_worse.reduce("both", 2)
        return is_minimiser.map("select", risk - risk.min(), risk.constant(0)).max(1)

    def latex(self, *args: Tex) -> Tex:
        empirical, risk = (arg.at(tex.Binding.ATOM) for arg in args)
        worst = rf"{{\max}}_{{h \in \arg\min {empirical}}} {risk}(h)"
        return Tex(rf"{worst} - \min {risk}", tex.Binding.SUM)


def rademacher(values: Any) -> Expr:
    """The empirical complexity of a table of hypotheses by sample points, for each later index."""
    return apply(EmpiricalRademacher(), values)
