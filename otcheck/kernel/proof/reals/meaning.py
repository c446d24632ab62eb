"""The value of a term on a region, with the conventions of `kernel.number`.

A value is returned only if it is right at every point of the region. Whatever that takes, be it a
divisor that is not 0 or the branch of a maximum, must be evident there, or the step is rejected.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import cast

from flint import fmpq

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.functions import FUNCTIONS
from otcheck.kernel.proof.reals.forms import MAX_DEGREE, Application, Form, Symbol, Variable
from otcheck.kernel.proof.reals.functions import apply, exp, log, named, power, xlogx
from otcheck.kernel.proof.reals.regions import NotEvidentError, Purpose, RealValue, Region, Series
from otcheck.kernel.proof.reals.series import binomial, closed_form
from otcheck.kernel.proof.reals.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Signs
from otcheck.kernel.proof.reals.terms import RealTerm, leaf


def establish(region: Region, claim: RealTerm) -> None:
    """Rejects unless the condition evidently holds."""
    region.algebra.spend(1)
    if claim.operation == "both":
        for part in claim.args:
            establish(region, part)
    elif claim.operation == "implies":
        if decide(region, claim.args[0]):
            establish(region, claim.args[1])
    elif claim.operation == "either":
        if not decide(region, claim.args[0]):
            establish(region, claim.args[1])
    elif claim.operation == "sign":
        form = _signed(region, claim.args[0])
        region.need(form, claim.signs, "a conclusion is not evident.", Purpose.CONCLUSION)
    else:
        truth = region.algebra.number(1 if decide(region, claim) else 0)
        region.need(truth, POSITIVE, "a condition that is denied holds.")


def decide(region: Region, condition: RealTerm) -> bool:
    """Whether a condition holds everywhere, or else nowhere. Rejects if neither is evident."""
    if condition.operation == "sign":
        return _within(region, _signed(region, condition.args[0]), condition.signs)
    if condition not in region.caches.conditions:
        region.caches.conditions[condition] = _connective(region, condition)
    return region.caches.conditions[condition]


def _connective(region: Region, condition: RealTerm) -> bool:
    """From left to right: a part need not be defined where an earlier one settles the matter."""
    first = decide(region, condition.args[0])
    if condition.operation == "invert":
        return not first
    if condition.operation == "both":
        return first and decide(region, condition.args[1])
    if condition.operation == "either":
        return first or decide(region, condition.args[1])
    assert condition.operation == "implies"
    return not first or decide(region, condition.args[1])


def _within(region: Region, form: Form, signs: Signs) -> bool:
    """Whether the form has one of the signs everywhere, or else nowhere."""
    if region.signs(form) <= signs:
        return True
    region.need(form, ANY - signs, "a case is not decided.", Purpose.BRANCH)
    return False


def _signed(region: Region, term: RealTerm) -> Form:
    """A form with the sign of the term, which may be infinite."""
    x = value(region, term)
    return region.algebra.number(1 if x > 0 else -1) if isinstance(x, float) else x


def finite(region: Region, term: RealTerm) -> Form:
    x = value(region, term)
    require(isinstance(x, Form), "a value is infinite.")
    return cast(Form, x)


def value(region: Region, term: RealTerm) -> RealValue:
    if term not in region.caches.terms:
        region.algebra.spend(1)
        region.caches.terms[term] = _evaluate(region, term)
    return region.caches.terms[term]


def _evaluate(region: Region, term: RealTerm) -> RealValue:
    match term.content:
        case str(name):
            return _variable(region, name)
        case fmpq() as number:
            return region.algebra.number(number)
        case float(infinity):
            return infinity
        case Form() as form:
            return _rebuilt(region, form)
    return _OPERATIONS[term.operation](region, *term.args)


def _variable(region: Region, name: str) -> Form:
    require(name in region.names, "a term names an unknown variable.")
    if name in region.values:
        return finite(region, region.values[name])
    return region.algebra.variable(name)


def _rebuilt(region: Region, form: Form) -> Form:
    """A form that was made on another region, once it is seen to be defined on this one."""

    def again(symbol: Symbol) -> Form:
        if isinstance(symbol, Variable):
            return _variable(region, symbol.name)
        assert isinstance(symbol, Application)
        if symbol not in region.caches.symbols:
            region.caches.symbols[symbol] = apply(region, symbol, _rebuilt(region, symbol.argument))
        return region.caches.symbols[symbol]

    numerator, denominator = form.parts
    result, (content, factors) = numerator.at(again), denominator.factors
    for g, k in factors:
        result *= power(region, g.at(again), fmpq(-k))
    return result / content


def _add(region: Region, *terms: RealTerm) -> RealValue:
    parts = [value(region, term) for term in terms]
    infinities = {x for x in parts if isinstance(x, float)}
    require(len(infinities) < 2, "∞ − ∞ is undefined.")
    if infinities:
        return infinities.pop()
    return reduce(Form.__add__, (finite(region, term) for term in terms))


def _multiply(region: Region, *terms: RealTerm) -> RealValue:
    parts = [value(region, term) for term in terms]
    # An infinite factor counts by its sign.
    product = reduce(Form.__mul__, (_signed(region, term) for term in terms))
    if all(isinstance(x, Form) for x in parts):
        return product
    region.need(product, NONZERO, "0·∞ is undefined.")
    return math.inf if _within(region, product, POSITIVE) else -math.inf


def _power(region: Region, base: RealTerm, exponent: RealTerm) -> Form:
    """uᶜ is exp(c log u) for u > 0. For u = 0 it is 0 if c > 0, and 1 if c = 0."""
    u, c = finite(region, base), finite(region, exponent)
    if c.rational is not None and not is_too_high(u, c.rational):
        return power(region, u, c.rational)
    if c.rational is not None and not _within(region, u, NONNEGATIVE):
        size = exp(region, c * log(region, -u))
        return -size if c.rational.p % 2 else size
    region.need(u, NONNEGATIVE, "the base of a real power is not known to be non-negative.")
    if _within(region, u, POSITIVE):
        return exp(region, c * log(region, u))
    region.need(c, NONNEGATIVE, "0 may have a negative exponent.")
    return region.algebra.number(1 if _within(region, c, ZERO) else 0)


def is_too_high(u: Form, c: fmpq) -> bool:
    """Whether uᶜ is a whole power beyond any polynomial's degree. Roots may lower the degree."""
    degree = max(u.above.total_degree(), u.below.total_degree())
    has_roots = any(symbol.kind == "root" for symbol in u.symbols)
    return c.q == 1 and abs(c) * degree > MAX_DEGREE and not has_roots


def _named(name: str, region: Region, term: RealTerm) -> Form:
    return named(region, name, finite(region, term))


def _floor(region: Region, term: RealTerm) -> Form:
    """The whole number k with k ≤ u < k + 1. Unless u is a number, k must be a variable."""
    u = finite(region, term)
    if u.rational is not None:
        return region.algebra.number(fmpq(u.rational.floor()))
    for k in (_variable(region, name) for name in sorted(region.whole)):
        if region.signs(u - k) <= NONNEGATIVE and region.signs(k + 1 - u) <= POSITIVE:
            return k
    raise NotEvidentError("no variable is known to be a whole part.", u, ANY, Purpose.FLOOR)


def _log(region: Region, term: RealTerm) -> RealValue:
    u = finite(region, term)
    return -math.inf if region.signs(u) <= ZERO else log(region, u)


def _exp(region: Region, term: RealTerm) -> RealValue:
    u = value(region, term)
    if isinstance(u, float):
        return u if u > 0 else region.algebra.number(0)
    return exp(region, u)


def _relative_entropy(region: Region, mass: RealTerm, reference: RealTerm) -> RealValue:
    """p log(p / q). It is 0 if p = 0, and +∞ if p > 0 = q."""
    p, q = finite(region, mass), finite(region, reference)
    own = xlogx(region, p)
    region.need(q, NONNEGATIVE, "a reference mass is not known to be non-negative.")
    if region.signs(p) <= ZERO:
        return region.algebra.number(0)
    if _within(region, q, POSITIVE):
        return own - p * log(region, q)
    return math.inf if _within(region, p, POSITIVE) else region.algebra.number(0)


def _maximum(region: Region, a: RealTerm, b: RealTerm) -> Form:
    x, y = finite(region, a), finite(region, b)
    if region.signs(y - x) <= NONNEGATIVE:
        return y
    return x if _within(region, x - y, NONNEGATIVE) else y


def _series(region: Region, body: RealTerm, last: RealTerm) -> Form:
    """The index is a new whole variable from 0 to n, and the body must be defined for each."""
    n = finite(region, last)
    region.need(n, NONNEGATIVE, "the last index of a series is not known to be non-negative.")
    index, weight = (f"{prefix}#{len(region.names)}" for prefix in ("k", "binomial"))
    series = Series(n, k := region.algebra.variable(index), region.algebra.variable(weight))
    names, whole = region.names | {index, weight}, region.whole | {index}
    inner = replace(region, names=names, whole=whole, series=series)
    inner = inner.assuming(k, NONNEGATIVE).assuming(n - k, NONNEGATIVE)
    return closed_form(region, finite(inner, body), series)


def _index(region: Region) -> Form:
    assert region.series
    return region.series.k


def _minus(term: RealTerm) -> RealTerm:
    return RealTerm("multiply", (leaf(-1), term))


_OPERATIONS: dict[str, Callable[..., RealValue]] = {
    **{name: partial(_named, name) for name in FUNCTIONS},
    "add": _add,
    "multiply": _multiply,
    "power": _power,
    "log": _log,
    "exp": _exp,
    "relative_entropy": _relative_entropy,
    "maximum": _maximum,
    "floor": _floor,
    "series": _series,
    "index": _index,
    "negative": lambda r, a: value(r, _minus(a)),
    "subtract": lambda r, a, b: _add(r, a, _minus(b)),
    "divide": lambda r, a, b: _multiply(r, a, RealTerm("power", (b, leaf(-1)))),
    "sqrt": lambda r, a: _power(r, a, leaf(fmpq(1, 2))),
    "abs": lambda r, a: _maximum(r, a, _minus(a)),
    "minimum": lambda r, a, b: -_maximum(r, _minus(a), _minus(b)),
    "select": lambda r, condition, a, b: value(r, a if decide(r, condition) else b),
    "binomial": lambda r, n, k: binomial(r, finite(r, n), finite(r, k)),
}
OPERATIONS = (*_OPERATIONS, "both", "either", "invert", "implies")
