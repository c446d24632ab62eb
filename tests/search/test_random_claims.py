"""Small random claims, whose verdicts are held against an independent evaluation in mpmath."""

import itertools
import operator
import os
import random
from fractions import Fraction

import mpmath as mp
import pytest

import otcheck as oc
from otcheck import fn

COUNT = int(os.environ.get("OTCHECK_RANDOM_CLAIMS", 150))
DIGITS, RESOLVED = 2500, 1800
SCALES = [1, 1, 2, 3, -1, Fraction(1, 3), 800, -300, 10**20, Fraction(1, 10**25)]
RANGES = [(0, 1), (-1, 1), (1, 3), (700, 900), (Fraction(1, 10**30), Fraction(1, 10**28))]
WHOLE_RANGES = [(1, 6), (-3, 3), (200, 210)]
BINARY = [operator.add, operator.sub, operator.mul, operator.truediv]
RELATIONS = [operator.le, operator.le, operator.lt, operator.eq]


class OutOfReachError(Exception):
    """The oracle cannot tell."""


def tree(rng, names, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice(names) if rng.random() < 0.65 else rng.choice(SCALES)
    kind, inner = rng.random(), tree(rng, names, depth - 1)
    if kind < 0.35:
        return rng.choice(["exp", "log", "sqrt", "abs"]), inner
    if kind < 0.45:
        return operator.sub, (operator.add, inner, 10**20), 10**20
    return rng.choice(BINARY), inner, tree(rng, names, depth - 1)


def build(node, values):
    if isinstance(node, tuple):
        operation = getattr(fn, node[0]) if isinstance(node[0], str) else node[0]
        return operation(*(build(part, values) for part in node[1:]))
    return values[node] if isinstance(node, str) else fn.sum(node)


def evaluate(node, values):
    """A Fraction while it can be, then an mpf. None where the value is undefined."""
    if not isinstance(node, tuple):
        return Fraction(values[node] if isinstance(node, str) else node)
    operation, *args = node[0], *(evaluate(part, values) for part in node[1:])
    if None in args:
        return None
    if operation not in ("exp", "log", "sqrt") and all(isinstance(x, Fraction) for x in args):
        if operation is operator.truediv and not args[1]:
            return None
        return abs(args[0]) if operation == "abs" else operation(*args)
    x = real(args[-1])
    if operation is operator.truediv and args[1] == 0 and isinstance(args[1], Fraction):
        return None
    if (operation == "exp" and abs(x) > 1000) or (
        operation != "exp" and abs(x) < mp.mpf(10) ** -450
    ):
        raise OutOfReachError
    if operation in ("log", "sqrt") and x < 0:
        return None
    return (
        getattr(mp, {"abs": "fabs"}.get(operation, operation))(x)
        if isinstance(operation, str)
        else operation(*map(real, args))
    )


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def truth(claim, values):
    """True, False, "undefined", or None where the oracle cannot tell."""
    relation, *sides = claim
    try:
        left, right = (evaluate(side, values) for side in sides)
    except OutOfReachError:
        return None
    if left is None or right is None:
        return "undefined"
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return relation(left, right)
    left, right = real(left), real(right)
    resolved = abs(left - right) > mp.mpf(10) ** -RESOLVED * (1 + abs(left))
    return bool(relation(left, right)) if resolved else None


def draw(seed):
    rng = random.Random(seed)
    domains = {
        name: oc.Dim(*rng.choice(WHOLE_RANGES))
        if rng.random() < 0.4
        else oc.Real(*rng.choice(RANGES))
        for name in "xy"[: rng.randint(1, 2)]
    }
    names, left = list(domains), tree(rng, list(domains), 3)
    near = (operator.add, left, (operator.mul, rng.choice(SCALES), tree(rng, names, 2)))
    claim = rng.choice(RELATIONS), left, near if rng.random() < 0.5 else tree(rng, names, 2)

    def typical(domain):
        if isinstance(domain, oc.Dim):
            return rng.randint(int(domain.lo), int(domain.hi))
        return domain.lo + (domain.hi - domain.lo) * Fraction(rng.randrange(1, 9973), 9973)

    return claim, domains, [{n: typical(d) for n, d in domains.items()} for _ in range(24)]


def verdict_on(claim, domains):
    def function(x, y=None):
        return claim[0](*(build(side, {"x": x, "y": y}) for side in claim[1:]))

    return oc.claim(**domains)(function).check(cases=1500)


@pytest.mark.parametrize("block", range(5))
def test_each_verdict_agrees_with_an_independent_evaluation(block):
    seen = set()
    for seed in range(block, COUNT, 5):
        claim, domains, points = draw(seed)
        outcome = verdict_on(claim, domains)
        seen.add(outcome.verdict)
        with mp.workdps(DIGITS):
            if outcome.verdict == "refuted":
                assert truth(claim, outcome.witness) in (False, None), seed
                continue
            if outcome.verdict == "proved":
                ends = itertools.product(*((d.lo, d.hi) for d in domains.values()))
                points += [dict(zip(domains, end, strict=True)) for end in ends]
            found = [truth(claim, point) for point in points]
        if outcome.verdict == "proved":
            assert set(found) <= {True, None}, seed
        elif outcome.verdict == "supported":
            # A search may miss a sliver, but not an eighth of the domain.
            assert found.count(False) + found.count("undefined") < 3, seed
            assert outcome.cases > 0, seed
        elif outcome.counts.undefined == 0:
            assert found.count(False) < 12 or None in found, seed
    assert {"refuted", "inconclusive"} < seen
