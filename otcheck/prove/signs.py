"""The signs that a sympy expression can take, by interval arithmetic over its symbols' bounds.

Symbols carry no sign of their own: from such assumptions sympy infers signs that are wrong, and
simplifies by them unasked.
"""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from otcheck.kernel.atom import NoMeaningError

INDEX = sp.Dummy("index", integer=True)
"""The index of a series."""

ANYTHING = (-sp.oo, sp.oo)


@dataclass
class Facts:
    bounds: dict[Any, tuple[Any, Any]]
    positive: tuple[Any, ...] = ()
    """Expressions that are positive in the case being proved."""
    known: dict[Any, tuple[Any, Any]] = field(default_factory=dict)


FACTS: ContextVar[Facts] = ContextVar("facts")


class SplitError(Exception):
    """The proof needs two cases: this sum of non-negative symbols is positive, or all are 0."""

    def __init__(self, total: Any) -> None:
        self.total = total


def possible_signs(x: Any) -> set[int]:
    if x in FACTS.get().positive or isinstance(x, sp.exp):
        return {1}
    if x.is_Pow and possible_signs(x.base) == {1}:
        return {1}
    terms = [possible_signs(term) for term in x.args] if x.is_Add else []
    if {1} in terms and all(signs <= {0, 1} for signs in terms):
        return {1}
    if x.is_Mul:
        signs = {1}
        for factor in x.args:
            signs = {a * b for a in signs for b in possible_signs(factor)}
        return signs
    lo, hi = _bounds(x)
    excluded = {-1: lo.is_extended_nonnegative, 1: hi.is_extended_nonpositive}
    excluded[0] = lo.is_extended_positive or hi.is_extended_negative
    return {sign for sign, out in excluded.items() if not out}


def signs_or_split(x: Any, allowed: set[int]) -> set[int]:
    """The possible signs, provided that all of them or none of them are allowed."""
    signs = possible_signs(x)
    if signs <= allowed or signs.isdisjoint(allowed):
        return signs
    terms = x.as_coefficients_dict().items()
    if all(s.is_Symbol and s != INDEX and weight > 0 and _bounds(s)[0] == 0 for s, weight in terms):
        raise SplitError(x)
    raise NoMeaningError("an unknown sign")


def _bounds(x: Any) -> tuple[Any, Any]:
    facts = FACTS.get()
    if x not in facts.known:
        ends = facts.bounds.get(x) or _derive(x)
        facts.known[x] = ends if all(end.is_extended_real for end in ends) else ANYTHING
    return facts.known[x]


def _derive(x: Any) -> tuple[Any, Any]:
    if x.is_number:
        return x, x
    if x == INDEX or isinstance(x, sp.Abs):
        return sp.S.Zero, sp.oo
    if x.is_Add:
        lows, highs = zip(*map(_bounds, x.args), strict=True)
        return sp.Add(*lows), sp.Add(*highs)
    if x.is_Mul:
        lo = hi = sp.S.One
        for factor in x.args:
            ends = [sp.S.Zero if 0 in (a, b) else a * b for a in (lo, hi) for b in _bounds(factor)]
            lo, hi = sp.Min(*ends), sp.Max(*ends)
        return lo, hi
    if isinstance(x, sp.exp | sp.log):
        lo, hi = _bounds(x.args[0])
        usable = isinstance(x, sp.exp) or lo.is_positive
        return (x.func(lo), x.func(hi)) if usable else ANYTHING
    if isinstance(x, sp.binomial) or (x.is_Pow and x.base.is_number and x.base.is_positive):
        return sp.S.Zero, sp.oo
    if x.is_Pow and x.exp.is_Rational:
        lo, hi = _bounds(x.base)
        if x.exp > 0 and lo.is_nonnegative:
            return lo**x.exp, hi**x.exp
        if x.exp < 0 and lo.is_positive:
            return hi**x.exp, lo**x.exp
        if x.exp.is_even:
            return sp.S.Zero, sp.oo
    return ANYTHING
