"""Constant bounds on one number: reading them from relations, and guessing them."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from otcheck.kernel.proof.goals import Hypothesis
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.prove.indices.prover import Prover

NO_SYMBOL = -1


class Bound(NamedTuple):
    symbol: int
    is_lower: bool
    value: Fraction
    is_strict: bool


def as_bound(x: Relation) -> Bound | None:
    """The relation, if it compares one symbol with a constant."""
    terms = [(term, c) for term, c in x.poly.terms.items() if term]
    if x.kind not in (">=", ">") or len(terms) != 1:
        return None
    ((term, c),) = terms
    if len(term) != 1 or term[0][2] != 1:
        return None
    value = _fraction(-x.poly.terms.get((), fmpq(0)) / c)
    return Bound(term[0][0], c > 0, value, x.kind == ">")


def interval(bounds: Sequence[Bound]) -> tuple[Fraction | float, Fraction | float, bool | str]:
    """The tightest ends, and which of them are open, as `Real` takes them."""
    lower = ((x.value, x.is_strict) for x in bounds if x.is_lower)
    upper = ((-x.value, x.is_strict) for x in bounds if not x.is_lower)
    (low, above), (high, below) = (max(x, default=(-math.inf, False)) for x in (lower, upper))
    return low, -high, True if above and below else "lo" if above else "hi" if below else False


def constant_bounds(
    prover: Prover, x: Poly, hypotheses: frozenset[Hypothesis]
) -> dict[Relation, Bound]:
    """The bounds on x that no float model refutes: signs, and the tightest of ±1 and the rest."""
    if not prover.models.refutes(Relation(Poly.of(-1)), hypotheses):
        # No model meets the assumptions, so that every guess would stand.
        hypotheses = hypotheses.intersection(prover.given)
    known = filter(None, (as_bound(hypothesis.relation) for hypothesis in hypotheses))
    constants = {Fraction(0), Fraction(1), *(abs(bound.value) for bound in known)}
    ends = sorted(constants | {-c for c in constants}, reverse=True)
    found = {}
    for side in (1, -1):
        zero = Fraction(0)
        for choices in ([(zero, ">=")], [(zero, ">")], [(c, ">=") for c in ends]):
            for c, kind in choices:
                relation = Relation(x * side - fmpq(c.numerator, c.denominator), kind)
                if not prover.models.refutes(relation, hypotheses):
                    found[relation] = Bound(NO_SYMBOL, side > 0, c * side, kind == ">")
                    break
    return found


def _fraction(c: fmpq) -> Fraction:
    return Fraction(int(c.p), int(c.q))
