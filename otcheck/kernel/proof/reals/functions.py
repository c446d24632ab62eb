"""Functions of forms, in normal form. Each first checks that it is defined."""

import math
from collections.abc import Callable
from functools import partial

from flint import fmpq

from otcheck.kernel.meaning.functions import FUNCTIONS, Arithmetic, OfGraph
from otcheck.kernel.meaning.number import Number
from otcheck.kernel.proof.reals.forms import MAX_ROOT, Application, Form
from otcheck.kernel.proof.reals.regions import Region
from otcheck.kernel.proof.reals.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO

MAX_EXPANDED = 16
"""exp(k·u) is written as a power of exp(u) up to this k."""


def bases_of(region: Region, u: Form) -> list[tuple[Form, int]]:
    """A form u ≥ 0 as Π bᵏ. Each b is a polynomial, b ≥ 0, and b > 0 wherever u > 0 or k < 0."""
    content, factors = u.factors
    one = region.algebra.number(1)
    bases = [(one * int(p), k) for p, k in abs(content.p).factor_smooth()]
    bases += [(one * int(p), -k) for p, k in content.q.factor_smooth()]
    # u = |u| = |c| Π |g|ᵏ, and |g| can be written down if the sign of g is known or k is even.
    found = []
    for g, k in factors:
        if region.signs(g) <= NONNEGATIVE:
            found.append((g, k))
        elif region.signs(g) <= NONPOSITIVE:
            found.append((-g, k))
        elif k % 2 == 0:
            found.append((g * g, k // 2))
        else:
            # Otherwise u stays whole, and a square clears its denominator.
            square = math.prod((h ** (-2 * j) for h, j in factors if j < 0), start=one)
            return [*bases, (u / abs(content) * square, 1), (square, -1)]
    return bases + found


def log(region: Region, u: Form) -> Form:
    region.need(u, POSITIVE, "the argument of a logarithm is not known to be positive.")
    return _log(region, u)


def _log(region: Region, u: Form) -> Form:
    """For u > 0: log(ab) = log a + log b, log exp v = v, and log vᶜ = c log v."""
    total = region.algebra.number(0)
    for base, k in bases_of(region, u):
        symbol = base.alone
        if isinstance(symbol, Application) and symbol.kind == "exp":
            total += symbol.argument * k
        elif isinstance(symbol, Application) and symbol.kind == "root":
            total += _log(region, symbol.argument) * symbol.exponent * k
        elif base.rational != 1:
            total += region.algebra.application("log", base) * k
    return total


def xlogx(region: Region, u: Form) -> Form:
    """u log u, with 0 log 0 = 0."""
    region.need(u, NONNEGATIVE, "a mass in an entropy is not known to be non-negative.")
    if region.signs(u) <= ZERO:
        return u * 0
    if region.signs(u) <= POSITIVE:
        return u * _log(region, u)
    return region.algebra.application("xlogx", u)


def power(region: Region, u: Form, c: fmpq) -> Form:
    """uᶜ for a rational c, with 0⁰ = 1."""
    if c < 0:
        region.need(u, NONZERO, "a divisor is not known to differ from 0.")
    if c.q != 1:
        region.need(u, NONNEGATIVE, "the base of a root is not known to be non-negative.")
    return _power(region, u, c)


def _power(region: Region, u: Form, c: fmpq) -> Form:
    """(ab)ᶜ = aᶜbᶜ for a, b ≥ 0, and bᶜ = b^⌊c⌋ b^(c − ⌊c⌋)."""
    if c.q == 1:
        return u ** int(c.p)
    if u.rational == 0:
        return u
    result = region.algebra.number(1)
    for base, k in bases_of(region, u):
        whole = int((c * k).floor())
        part = c * k - whole
        result *= base**whole
        if part != 0 and base.rational != 1:
            count = int(part.p) if part.q <= MAX_ROOT else 1
            result *= region.algebra.application("root", base, part / count) ** count
    return result


def exp(region: Region, u: Form) -> Form:
    """exp(a + b) = exp(a) exp(b), exp(c·v) = exp(v)ᶜ, and exp log v = v."""
    algebra = region.algebra
    if u.below != 1:
        return algebra.application("exp", u)
    result = algebra.number(1)
    for c, powers in u.monomials:
        v = algebra.form(math.prod((s.generator**k for s, k in powers), start=u.below))
        if isinstance(v.alone, Application) and v.alone.kind == "log" and abs(c) <= MAX_EXPANDED:
            result *= _power(region, v.alone.argument, c)
        elif abs(c) <= MAX_EXPANDED and c.q <= MAX_ROOT:
            result *= _power(region, algebra.application("exp", v), c)
        else:
            result *= algebra.application("exp", v * abs(c)) ** (1 if c > 0 else -1)
    return result


def _arithmetic(region: Region) -> Arithmetic[Form]:
    return Arithmetic(region.algebra.number, partial(named, region))


def named(region: Region, name: str, u: Form) -> Form:
    """One of `FUNCTIONS`, or "sqrt". It is a symbol, unless its record or a table has its value."""
    if name in _SIMPLIFIED:
        return _SIMPLIFIED[name](region, u)
    function, algebra = FUNCTIONS[name], region.algebra
    inside = POSITIVE if function.pole_at_edge else NONNEGATIVE
    for margin in function.domain:
        room = margin(_arithmetic(region), u)
        region.need(room, inside, "the argument of a function is not known to be in its domain.")
    if u.rational is not None and (y := function(Number(u.rational))).exact:
        return algebra.number(y.value)
    for point, value in function.values.items():
        if u is algebra.exact(point):
            return algebra.exact(value)
    if name in ("sin", "cos") and not u.variables and (known := _at_an_angle(region, name, u)):
        return known
    if function.reflection and u.above.leading_coefficient() < 0:
        constant, sign = function.reflection
        return algebra.exact(constant) + named(region, name, -u) * sign
    return algebra.application(name, u)


def _at_an_angle(region: Region, name: str, u: Form) -> Form | None:
    """At 0°, 30°, 45°, 60° and 90° the sine is √j/2, for j = 0 to 4. Symmetry gives the others."""
    turns = (u / region.algebra.pi).rational
    if turns is None or (turns * 180).q != 1:
        return None
    degrees = (int(turns * 180) + (90 if name == "cos" else 0)) % 360
    acute = min(degrees % 180, 180 - degrees % 180)
    if acute not in (angles := (0, 30, 45, 60, 90)):
        return None
    size = power(region, region.algebra.number(angles.index(acute)), fmpq(1, 2)) / 2
    return size if degrees < 180 else -size


def apply(region: Region, symbol: Application, u: Form) -> Form:
    """The symbol's function, of another argument."""
    if symbol.kind == "root":
        return power(region, u, symbol.exponent)
    return named(region, symbol.kind, u)


def _from_record(name: str, fact: OfGraph, region: Region, u: Form) -> Form:
    return fact(_arithmetic(region), u, named(region, name, u))


def _sine_of_sum(region: Region, a: Form, b: Form) -> Form:
    sin, cos = (partial(named, region, name) for name in ("sin", "cos"))
    return sin(a + b) - sin(a) * cos(b) - cos(a) * sin(b)


def _cosine_of_sum(region: Region, a: Form, b: Form) -> Form:
    sin, cos = (partial(named, region, name) for name in ("sin", "cos"))
    return cos(a + b) - cos(a) * cos(b) + sin(a) * sin(b)


_SIMPLIFIED: dict[str, Callable[[Region, Form], Form]] = {
    "exp": exp,
    "log": log,
    "xlogx": xlogx,
    "sqrt": lambda region, u: power(region, u, fmpq(1, 2)),
}
IDENTITIES: dict[str, Callable[..., Form]] = {
    "sin.sum": _sine_of_sum,
    "cos.sum": _cosine_of_sum,
    **{
        f"{name}.{label}": partial(_from_record, name, fact)
        for name, function in FUNCTIONS.items()
        for label, fact in function.facts.items()
    },
}
"""By name: from a region and arguments, a form that is 0 there. The normal form misses these."""
