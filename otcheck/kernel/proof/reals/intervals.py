"""Interval arithmetic. The ends are exact binary numbers or infinite, and round outwards.

An enclosure holds the values of a form at those points of a box at which it is defined.
"""

from collections.abc import Mapping
from functools import reduce
from itertools import repeat

from flint import arb

from otcheck.kernel.meaning.functions import BALLS, FUNCTIONS, Function
from otcheck.kernel.proof.reals.forms import Application, Form, Symbol, Variable
from otcheck.kernel.proof.reals.signs import Signs

Interval = tuple[arb, arb]
Box = Mapping[str, Interval]
"""An interval for each variable, by name."""

INFINITY, NOUGHT = arb("inf"), arb(0)
LINE = (-INFINITY, INFINITY)


def between(low: arb, high: arb) -> Interval:
    """From the least point of one ball to the greatest of another. A NaN gives no bound."""
    low, high = low.lower(), high.upper()
    return (-INFINITY if low.is_nan() else low), (INFINITY if high.is_nan() else high)


def hull(balls: list[arb]) -> Interval:
    intervals = [between(ball, ball) for ball in balls]
    return min(low for low, _ in intervals), max(high for _, high in intervals)


def add(a: Interval, b: Interval) -> Interval:
    return between(a[0] + b[0], a[1] + b[1])


def multiply(a: Interval, b: Interval) -> Interval:
    if a[0] >= 0 and b[0] >= 0:
        return between(a[0] * b[0], a[1] * b[1])
    # An infinite end is never attained, so 0 times it is 0.
    return hull([NOUGHT if x.is_zero() or y.is_zero() else x * y for x in a for y in b])


def inverse(a: Interval) -> Interval:
    low, high = a
    return between(1 / high, 1 / low) if low >= 0 or high <= 0 else LINE


def power(a: Interval, k: int) -> Interval:
    if k < 0:
        return inverse(power(a, -k))
    if k % 2 == 0 and a[0] < 0 < a[1]:
        a = NOUGHT, max(-a[0], a[1])
    return reduce(multiply, repeat(a, k))


def signs_in(a: Interval) -> Signs:
    excluded = {-1: a[0] >= 0, 0: a[0] > 0 or a[1] < 0, 1: a[1] <= 0}
    return frozenset(sign for sign in excluded if not excluded[sign])


class IntervalEvaluator:
    """Encloses forms on one box. A variable that the box does not name may be any real."""

    def __init__(self, box: Box) -> None:
        self.box = box
        self._enclosures: dict[Form | Symbol, Interval] = {}

    def __call__(self, form: Form) -> Interval:
        if form not in self._enclosures:
            total = self._sum(form, {})
            if form.below != 1:
                denominator = form.parts[1]
                total = multiply(total, inverse(self(denominator)))
                if len(form.below) == 1 and any(s.kind == "exp" for s in denominator.symbols):
                    # A sum of decaying exponentials is best divided term by term.
                    low, high = self._sum(form, dict(denominator.monomials[0][1]))
                    total = max(total[0], low), min(total[1], high)
            self._enclosures[form] = total
        return self._enclosures[form]

    def _sum(self, form: Form, divisor: Mapping[Symbol, int]) -> Interval:
        """The sum of the numerator's terms, each divided by these powers of symbols."""
        form.algebra.spend(sum(1 + k for _, powers in form.monomials for _, k in powers))
        total = NOUGHT, NOUGHT
        for coefficient, powers in form.monomials:
            exponents = dict(powers)
            for symbol, k in divisor.items():
                exponents[symbol] = exponents.get(symbol, 0) - k
            factors = (power(self._symbol(symbol), k) for symbol, k in exponents.items() if k != 0)
            size = between(arb(abs(coefficient)), arb(abs(coefficient)))
            low, high = reduce(multiply, factors, size)
            total = add(total, (low, high) if coefficient > 0 else (-high, -low))
        return total

    def _symbol(self, symbol: Symbol) -> Interval:
        if isinstance(symbol, Variable):
            return self.box.get(symbol.name, LINE)
        assert isinstance(symbol, Application)
        if symbol not in self._enclosures:
            self._enclosures[symbol] = _image(symbol, *self(symbol.argument))
        return self._enclosures[symbol]

    def by_slopes(self, form: Form, slopes: Mapping[str, Form]) -> Interval:
        """f(centre) + Σ ∂f(box)·(box − centre), if f is differentiable on all of a bounded box.

        `slopes` has the derivative of f in each of its variables. This is the mean value theorem.
        """
        divisors = [form.parts[1]] + [s.argument.parts[1] for s in form.functions]
        if not (
            all(end.is_finite() for name in slopes for end in self.box[name])
            and all(0 not in signs_in(self(divisor)) for divisor in divisors)
            and all(self(u)[0] > 0 for s in form.functions for u in s.margins())
        ):
            return LINE
        centre = {name: ((self.box[name][0] + self.box[name][1]) / 2).mid() for name in slopes}
        total = IntervalEvaluator({name: (c, c) for name, c in centre.items()})(form)
        for name, c in centre.items():
            total = add(total, multiply(self(slopes[name]), add(self.box[name], (-c, -c))))
        return total


def _image(symbol: Application, low: arb, high: arb) -> Interval:
    """Holds the function's values on an interval.

    Roots increase. u log u is convex, and least at u = 1/e, where it is −1/e.
    """
    if symbol.kind in FUNCTIONS:
        return _by_record(FUNCTIONS[symbol.kind], low, high)
    low, high = max(low, NOUGHT), max(high, NOUGHT)
    if symbol.kind == "root":
        return between(low ** arb(symbol.exponent), high ** arb(symbol.exponent))
    turn = arb(-1).exp()
    values = [NOUGHT if u.is_zero() else u * u.log() for u in (low, high)]
    if high < turn or low > turn:
        return hull(values)
    return hull([*values, -turn])


def _by_record(function: Function, low: arb, high: arb) -> Interval:
    """From the values at the ends if the function is monotone, and else from a ball."""

    def at(x: arb) -> arb:
        return function.ball(x) if x.is_finite() else arb("nan")

    if function.monotone == 1:
        least, greatest = between(at(low), at(high))
    elif function.monotone == -1:
        least, greatest = between(at(high), at(low))
    else:
        least, greatest = hull([at(low.union(high))])
    if function.lower:
        least = max(least, function.lower.at.value(BALLS).lower())
    if function.upper:
        greatest = min(greatest, function.upper.at.value(BALLS).upper())
    return least, greatest
