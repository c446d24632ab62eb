"""How a claim's tightness and its marked constants change with one size."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import linear_regression

from otcheck.outcomes.probes import BestConstant
from otcheck.outcomes.spelling import printable

LEVEL = 0.005
"""An exponent nearer to 0 is reported as no growth."""

SLOWING = 0.85
"""An exponent is shrinking if at the largest sizes it is below this share of the one before."""

BAR = 30
"""The length of the longest bar, in characters."""


@dataclass(frozen=True)
class Curve:
    """A quantity against a size. Its rate is a fit, and no theorem."""

    name: str
    size: str
    sizes: tuple[int, ...]
    values: tuple[float, ...]

    @property
    def fitted(self) -> list[tuple[int, float]]:
        """The points that the rate is fitted to: the larger half, if three or more share a sign."""
        points = [(n, y) for n, y in zip(self.sizes, self.values, strict=True) if n > 0]
        points = points[-max(len(points) // 2, 3) :]
        values = [y for _, y in points]
        has_one_sign = all(y > 0 for y in values) or all(y < 0 for y in values)
        return points if has_one_sign and len({n for n, _ in points}) >= max(len(points), 3) else []

    @property
    def rate(self) -> float | None:
        """The p for which the quantity is most nearly a multiple of size ** p."""
        return _slope(self.fitted) if self.fitted else None

    @property
    def trend(self) -> str:
        if (rate := self.rate) is None:
            return "no rate can be fitted"
        points = self.fitted
        span = f"from {self.size} = {points[0][0]} to {points[-1][0]}"
        if abs(rate) < LEVEL:
            return f"level {span}"
        words = f"like {self.size}^{rate:.2f} {span}"
        middle = len(points) // 2
        if 0 <= _slope(points[middle:]) / (_slope(points[: middle + 1]) or rate) < SLOWING:
            return f"{words}, and slowing, as a logarithm does or a quantity near its limit"
        return words


def _slope(points: Sequence[tuple[int, float]]) -> float:
    x, y = [math.log(n) for n, _ in points], [math.log(abs(value)) for _, value in points]
    return linear_regression(x, y).slope if len(set(x)) > 1 else 0.0


@dataclass(frozen=True)
class Growth:
    """What searches reached at each of some values of one size, also past the declared ones."""

    size: str
    sizes: tuple[int, ...]
    tightnesses: tuple[float | None, ...]
    """For each of the sizes, the largest lhs / rhs in floats. Nothing certifies it."""
    best_constants: tuple[BestConstant, ...] = ()
    """Their bounds have witnesses."""

    @property
    def tightness(self) -> Curve:
        pairs = zip(self.sizes, self.tightnesses, strict=False)
        return self._curve("tightness", [(n, y) for n, y in pairs if y is not None])

    @property
    def constants(self) -> dict[str, Curve]:
        """For each marked constant, the value at which the claim is certainly false."""
        curves = {}
        for constant in self.best_constants:
            rows = [x for x in constant.bounds if self.size in x.at]
            points = [(x.at[self.size], float(x.bound)) for x in rows if x.bound is not None]
            curves[constant.name] = self._curve(constant.name, points)
        return curves

    def _curve(self, name: str, points: list[tuple[int, float]]) -> Curve:
        points = [(n, y) for n, y in points if math.isfinite(y)]
        return Curve(name, self.size, tuple(n for n, _ in points), tuple(y for _, y in points))

    def headed_curves(self) -> Iterator[tuple[str, Curve]]:
        """The curves with any point, each after words that say what it rests on."""
        if self.tightness.sizes:
            yield f"tightness against {self.size}, in floats", self.tightness
        for name, curve in self.constants.items():
            if curve.sizes:
                yield f"{name} against {self.size}, at which the claim is certainly false", curve

    def __str__(self) -> str:
        return printable("\n".join(plotted(self)))


def plotted(growth: Growth) -> Iterator[str]:
    """Each curve as a bar for each size, and its rate."""
    for heading, curve in growth.headed_curves():
        yield f"{heading}:"
        top, width = max(map(abs, curve.values)) or 1.0, len(str(max(curve.sizes)))
        for size, value in zip(curve.sizes, curve.values, strict=True):
            bar = "#" * round(BAR * (abs(value) / top))
            yield f"  {curve.size} = {size:<{width}}  {value:<9.4g} {bar}".rstrip()
        yield f"  fitted: {curve.trend}"
