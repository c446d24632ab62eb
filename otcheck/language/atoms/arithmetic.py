"""Arithmetic and elementary functions, entry by entry."""

from typing import Any

import numpy as np

from otcheck.language.atom import Atom, Kind
from otcheck.language.expression import Expr, apply, like_numpy
from otcheck.language.tex import Binding, Tex, call


class Unary(Atom):
    """A primitive that every arithmetic implements under the atom's name."""

    entrywise = True

    def apply(self, *args: Any) -> Any:
        return args[0].map(self.name, *args[1:])


class Binary(Unary):
    takes = (Kind.NUMBER, Kind.NUMBER)


class Add(Binary):
    name = "add"
    additive = True

    def latex(self, *args: Tex) -> Tex:
        right = args[1].at(Binding.PRODUCT if args[1].text.startswith("-") else Binding.SUM)
        return Tex(f"{args[0].at(Binding.SUM)} + {right}", Binding.SUM)


class Subtract(Binary):
    name = "subtract"
    additive = True

    def latex(self, *args: Tex) -> Tex:
        return Tex(f"{args[0].at(Binding.SUM)} - {args[1].at(Binding.PRODUCT)}", Binding.SUM)


class Negative(Unary):
    name = "negative"
    additive = True

    def latex(self, *args: Tex) -> Tex:
        return Tex(f"-{args[0].at(Binding.PRODUCT)}", Binding.SUM)


class Multiply(Binary):
    name = "multiply"

    def latex(self, *args: Tex) -> Tex:
        left, right = (arg.at(Binding.PRODUCT) for arg in args)
        if args[0].ndim and args[1].ndim:
            return Tex(rf"{left} \odot {right}", Binding.SUM)
        dot = r"\cdot" if right.lstrip("{")[0].isdigit() or right.startswith(r"\frac") else r"\,"
        return Tex(f"{left} {dot} {right}", Binding.PRODUCT)


class Divide(Binary):
    name = "divide"

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\frac{{{args[0]}}}{{{args[1]}}}", Binding.FRACTION)


class Power(Binary):
    name = "power"

    def latex(self, *args: Tex) -> Tex:
        entrywise = r"\odot " if args[0].ndim == 2 else ""
        return Tex(f"{{{args[0].at(Binding.ATOM)}}}^{{{entrywise}{args[1]}}}", Binding.FRACTION)


class Abs(Unary):
    name = "abs"

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\left|{args[0]}\right|")


class Sqrt(Unary):
    name = "sqrt"

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\sqrt{{{args[0]}}}")


class Exp(Unary):
    name = "exp"

    def latex(self, *args: Tex) -> Tex:
        return Tex(r"\mathrm{e}") if args[0].text == "1" else call(r"\exp", *args)


class Log(Unary):
    name = "log"

    def latex(self, *args: Tex) -> Tex:
        return call(r"\log", *args)


class LambertW(Unary):
    name = "lambertw"

    def latex(self, *args: Tex) -> Tex:
        return call(r"\mathrm{LambertW}", *args)


class Maximum(Binary):
    name = "maximum"

    def latex(self, *args: Tex) -> Tex:
        return call(r"\max", *args)


class Minimum(Binary):
    name = "minimum"

    def latex(self, *args: Tex) -> Tex:
        return call(r"\min", *args)


@like_numpy(np.abs, np.fabs)
def abs(x: Any) -> Expr:
    """The absolute value."""
    return apply(Abs(), x)


@like_numpy(np.sqrt)
def sqrt(x: Any) -> Expr:
    """The square root, undefined below 0."""
    return apply(Sqrt(), x)


@like_numpy(np.exp)
def exp(x: Any) -> Expr:
    """The exponential."""
    return apply(Exp(), x)


@like_numpy(np.log)
def log(x: Any) -> Expr:
    """The natural logarithm: -inf at 0, undefined below."""
    return apply(Log(), x)


def lambertw(x: Any) -> Expr:
    """The principal branch of the inverse of w * exp(w)."""
    return apply(LambertW(), x)


@like_numpy(np.maximum)
def maximum(a: Any, b: Any) -> Expr:
    """The larger of the two, entry by entry."""
    return apply(Maximum(), a, b)


@like_numpy(np.minimum)
def minimum(a: Any, b: Any) -> Expr:
    """The smaller of the two, entry by entry."""
    return apply(Minimum(), a, b)


like_numpy(np.square)(lambda x: x**2)
like_numpy(np.log1p)(lambda x: log(1 + x))
like_numpy(np.log2)(lambda x: log(x) / log(2))
like_numpy(np.expm1)(lambda x: exp(x) - 1)
