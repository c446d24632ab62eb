"""Arrays of sympy expressions.

sympy would cancel x / x or square a root without asking whether they are defined. Here every
such operation first establishes the sign that it needs, and gives up if it cannot.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Self

import sympy as sp

from otcheck.kernel.arrays import ObjectArray
from otcheck.kernel.atom import NoMeaningError
from otcheck.kernel.truth import SIGNS
from otcheck.prove.signs import INDEX, possible_signs, signs_or_split

MAX_EXPONENT = 1000
MAX_DEGREE = 8


@dataclass(frozen=True)
class Condition:
    """`parts[0] form 0` for a relation, or a connective and the conditions that it joins."""

    form: str
    parts: tuple[Any, ...]


def _within(x: Any, allowed: set[int]) -> bool:
    """Whether the sign of x is an allowed one."""
    signs = signs_or_split(x, allowed)
    return signs <= allowed


def _divide(a: Any, b: Any) -> Any:
    return a / b if _within(b, {-1, 1}) else sp.nan


def _power(base: Any, exponent: Any) -> Any:
    if exponent.is_number and abs(exponent) > MAX_EXPONENT:
        raise NoMeaningError("a huge power")
    if exponent.is_integer and possible_signs(exponent) <= {0, 1}:
        return base**exponent
    positive = possible_signs(exponent) == {1}
    allowed = {-1, 1} if exponent.is_integer else {0, 1} if positive else {1}
    if not _within(base, allowed):
        return sp.nan
    if exponent.is_integer or base.is_number:
        return base**exponent
    return sp.Mul(*(factor ** (power * exponent) for factor, power in _factors(base)))


def _factors(x: Any) -> list[tuple[Any, Any]]:
    """A non-negative x as a product of real powers of non-negative factors."""
    pairs = [factor.as_base_exp() for factor in sp.Mul.make_args(x)]
    pairs = [(_abs(base) if power.is_even else base, power) for base, power in pairs]
    return pairs if all(possible_signs(base) <= {0, 1} for base, _ in pairs) else [(x, sp.S.One)]


def _abs(x: Any) -> Any:
    if x.is_Mul:
        return sp.Mul(*map(_abs, x.args))
    signs = possible_signs(x)
    return x if signs <= {0, 1} else -x if signs <= {-1, 0} else sp.Abs(x)


def _log(x: Any) -> Any:
    if not _within(x, {1}):
        return sp.nan
    factors = _factors(x)
    if any(possible_signs(base) != {1} for base, _ in factors):
        return sp.log(x)
    return sp.Add(*(power * sp.log(base) for base, power in factors))


def _binomial(n: Any, k: Any) -> Any:
    whole = all(x.is_integer and possible_signs(x) <= {0, 1} for x in (n, k))
    return sp.binomial(n, k) if whole else sp.nan


def _select(condition: Condition, if_true: Any, if_false: Any) -> Any:
    if condition.form not in SIGNS or condition.parts[0] is sp.nan:
        raise NoMeaningError("a compound condition")
    return if_true if _within(condition.parts[0], set(SIGNS[condition.form])) else if_false


def _defined(operation: Callable[..., Any]) -> Callable[..., Any]:
    """NaN stands for what is not known to be a finite number, and it spreads."""
    return lambda *args: sp.nan if any(arg is sp.nan for arg in args) else operation(*args)


def _connective(form: str) -> Callable[..., Condition]:
    return lambda *parts: Condition(form, parts)


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negative": operator.neg,
    "divide": _divide,
    "power": _power,
    "sqrt": lambda x: _power(x, sp.S.Half),
    "abs": _abs,
    "exp": sp.exp,
    "log": _log,
    "binomial": _binomial,
}


class Symbols(ObjectArray):
    operations: ClassVar[dict[str, Callable[..., Any]]] = {
        **{name: _defined(operation) for name, operation in _ARITHMETIC.items()},
        **{form: _connective(form) for form in ("both", "either", "invert", "implies")},
        "select": _select,
    }

    @staticmethod
    def scalar(value: Any) -> Any:
        return (
            sp.nan if isinstance(value, float) else sp.Rational(*Fraction(value).as_integer_ratio())
        )

    @staticmethod
    def relate(lhs: Any, relation: str, rhs: Any) -> Condition:
        return Condition(relation, (lhs - rhs,))

    def map(self, operation: str, *others: Self) -> Self:
        if operation not in self.operations:
            raise NoMeaningError(operation)
        return super().map(operation, *others)

    def fold(self, operation: str, axes: tuple[int, ...]) -> Self:
        if operation not in self.operations:
            raise NoMeaningError(operation)
        return super().fold(operation, axes)

    def series(self, last: Self) -> Self:
        """The sum of this term over the index, from 0 to `last`."""
        term = self.data.item()
        return self.of(term if term is sp.nan else _closed_form(term, last.data.item()))


def _closed_form(term: Any, n: Any) -> Any:
    """Sums a polynomial in the index k, alone or times binomial(n, k).

    sympy's own closed forms can be wrong at single values of n, so none is taken on trust.
    """
    weighted = term.has(sp.binomial(n, INDEX))
    polynomial = (term / sp.binomial(n, INDEX) if weighted else term).as_poly(INDEX)
    if polynomial is None or polynomial.degree() > MAX_DEGREE:
        raise NoMeaningError("a series without a known closed form")
    a, end = sp.Dummy(positive=True), sp.Dummy(integer=True, nonnegative=True)
    # By the binomial theorem this is the sum of binomial(n, k) a^k, and a d/da brings down a k.
    generating, total = (1 + a) ** end, sp.S.Zero
    for power, coefficient in enumerate(reversed(polynomial.all_coeffs())):
        if weighted:
            total += coefficient * generating.subs(a, 1)
            generating = a * generating.diff(a)
            continue
        form = sp.summation(INDEX**power, (INDEX, 0, end))
        by_induction = (
            form.subs(end, 0) - 0**power,
            form.subs(end, end + 1) - form - (end + 1) ** power,
        )
        if any(sp.expand(residual) != 0 for residual in by_induction):
            raise NoMeaningError("a closed form that fails its induction")
        total += coefficient * form
    return total.subs(end, n)
