"""Entropy, divergence and the softmax."""

from typing import Any

from otcheck.language.arrays.base import Axes, Shape
from otcheck.language.atom import Kind
from otcheck.language.atoms.reductions import Reduction, reduced
from otcheck.language.expression import Expr, apply
from otcheck.language.tex import Tex


class Entropy(Reduction):
    name, head = "entropy", "H"

    def apply(self, *args: Any) -> Any:
        (x,) = args
        return -self.total(x.map("relative_entropy", x.constant(1)))


class KL(Reduction):
    name, head = "kl", r"\mathrm{KL}"
    takes = (Kind.NUMBER, Kind.NUMBER)

    def apply(self, *args: Any) -> Any:
        return self.total(args[0].map("relative_entropy", args[1]))

    def latex(self, *args: Tex) -> Tex:
        return super().latex(Tex(rf"{args[0]} \,\|\, {args[1]}"))


class LogSumExp(Reduction):
    name, head = "logsumexp", r"\mathrm{logsumexp}"

    def weights(self, x: Any) -> Any:
        return (x - x.max(self.axis, keepdims=True)).map("exp")

    def apply(self, *args: Any) -> Any:
        (x,) = args
        return x.max(self.axis, self.keepdims) + self.total(self.weights(x)).map("log")


class Softmax(LogSumExp):
    name, head = "softmax", r"\mathrm{softmax}"

    def shape(self, *shapes: Shape) -> Shape:
        super().shape(*shapes)
        return shapes[0]

    def apply(self, *args: Any) -> Any:
        weights = self.weights(args[0])
        return weights / weights.sum(self.axis, keepdims=True)


def entropy(p: Any, axis: Axes = None) -> Expr:
    """-sum(p log p) with 0 log 0 = 0. The entries are not normalised."""
    return reduced(Entropy, p, axis)


def kl(p: Any, q: Any, axis: Axes = None) -> Expr:
    """sum(p log(p / q)), which is +inf where p has mass and q has none."""
    return apply(KL(axis), p, q)


def logsumexp(x: Any, axis: Axes = None) -> Expr:
    """log(sum(exp(x)))."""
    return reduced(LogSumExp, x, axis)


def softmax(x: Any, axis: Axes = None) -> Expr:
    """exp(x) / sum(exp(x)), over `axis` or over all entries."""
    return reduced(Softmax, x, axis)
