"""For each of the kernel's functions of one variable, its notation and its rule in floats.

Nothing here is trusted. The search reads the float rules, and the typesetters read the notation.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

TINY = 1e-300
UNDERFLOW = 1e-305
"""The error of a result that floats may have rounded to 0."""

Floats = np.ndarray


@dataclass(frozen=True)
class FunctionRule:
    value: Callable[[Floats], Floats]
    """NaN outside the domain."""
    error: Callable[[Floats, Floats, Floats], Floats]
    """From the argument x, its error e and the value y: the error of y, before it is rounded."""
    latex: str = ""
    """What stands before the argument. By default it is the function's name, upright."""
    ends: tuple[float, float] | None = None
    """The ends of the domain. An argument that is beyond one by rounding alone is moved onto it."""
    is_circular: bool = False
    """Whether π is likely to occur in a witness."""
    is_costly: bool = False
    """Whether the cost of its ball grows with the square of the precision."""
    exponent: Callable[[Floats], float] | None = None
    """From the arguments, the t for which terms of the size exp(-t) take part in the values."""


def _special(name: str) -> Callable[[Floats], Floats]:
    """A function of `scipy.special`, which is slow to import."""

    def function(x: Floats) -> Floats:
        import scipy.special

        return getattr(scipy.special, name)(x)

    return function


def _lambertw(x: Floats) -> Floats:
    from scipy.special import lambertw

    return np.where(x >= -np.exp(-1), lambertw(x, tol=1e-15).real, np.nan)


def _least_size(x: Floats, e: Floats) -> Floats:
    return np.maximum(np.abs(x) - e, 0.0)


def _error_of_sine(x: Floats, e: Floats, y: Floats) -> Floats:
    return np.minimum(e, 2.0)


def _error_of_arcsine(x: Floats, e: Floats, y: Floats) -> Floats:
    return 3 * e / (np.sqrt(1 - np.abs(x)) + np.sqrt(e) + TINY)


RULES = {
    "exp": FunctionRule(
        np.exp,
        lambda x, e, y: np.where(x == -np.inf, 0.0, y * np.expm1(e) + UNDERFLOW),
        r"\exp",
        exponent=lambda x: np.abs(x).max(),
    ),
    "log": FunctionRule(
        np.log, lambda x, e, y: e / np.maximum(x - e, 0.0), r"\log", ends=(0, math.inf)
    ),
    "lambertw": FunctionRule(
        _lambertw,
        lambda x, e, y: 2 * e / (np.exp(y) * (1 + y)),
        r"\mathrm{LambertW}",
        is_costly=True,
    ),
    "sin": FunctionRule(np.sin, _error_of_sine, r"\sin", is_circular=True),
    "cos": FunctionRule(np.cos, _error_of_sine, r"\cos", is_circular=True),
    "arcsin": FunctionRule(np.arcsin, _error_of_arcsine, r"\arcsin", (-1, 1), is_circular=True),
    "arccos": FunctionRule(np.arccos, _error_of_arcsine, r"\arccos", (-1, 1), is_circular=True),
    "arctan": FunctionRule(
        np.arctan, lambda x, e, y: e / (1 + _least_size(x, e) ** 2), r"\arctan", is_circular=True
    ),
    "erfc": FunctionRule(
        _special("erfc"),
        lambda x, e, y: 2 * np.exp(-(_least_size(x, e) ** 2)) * e + 1e-14 * y + UNDERFLOW,
        is_costly=True,
        exponent=lambda x: np.square(x).max(),
    ),
    "factorial": FunctionRule(
        lambda x: _special("gamma")(np.where(x >= 0, x + 1, np.nan)),
        lambda x, e, y: y * (np.expm1(e * np.log(x + 2)) + 2e-15),
        ends=(0, math.inf),
        is_costly=True,
    ),
}
