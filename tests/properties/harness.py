"""Turns a statement into a test that it holds, or a test that it fails.

The properties are a second route to every verdict of the suite `lalot`. They share the domains'
strategies with the engine, and none of its formulas, search or certification.

A run is seeded. For a longer one, with fresh examples:

    OTCHECK_PROPERTY_EXAMPLES=500 OTCHECK_PROPERTY_SEED=random pytest tests/properties
"""

import inspect
import os
import random
import zlib

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, find, given, seed, settings
from hypothesis.errors import NoSuchExample

TOLERANCE = 2e-8
"""The solvers promise 1e-9 of the largest cost, which is at most 3 in the problems that they get
here, and no comparison involves more than six of their answers at full weight."""

CLEAR_MARGIN = 0.01
"""How far a refuted statement must fail: far beyond anything that rounding could explain."""

CUT = 0.98
"""A sharp bound must fail once its constant is multiplied by this."""

SEED = os.environ.get("OTCHECK_PROPERTY_SEED", "0")
SETTINGS = settings(
    max_examples=int(os.environ.get("OTCHECK_PROPERTY_EXAMPLES", "40")),
    deadline=None,
    database=None,
    derandomize=False,
    suppress_health_check=[HealthCheck.too_slow],
)
# A search stops at its first find, so this limit costs time only when the test fails.
SEARCH_SETTINGS = settings(SETTINGS, max_examples=5000, phases=[Phase.generate])


class Violation(AssertionError):
    """The statement under test is false here. A solver's failure is never one of these."""

    def __init__(self, left, relation, right):
        super().__init__(f"{left:.12g} {relation} {right:.12g} is false")
        self.sides = (left, right)
        self.margin = abs(left - right)


def assert_at_most(left, right):
    _compare(left, "<=", right, np.subtract)


def assert_equal(left, right):
    _compare(left, "==", right, lambda a, b: np.abs(a - b))


def assert_chain(*display):
    """Terms with "<=" or "==" between them. The first false link is the violation."""
    for left, relation, right in zip(display[::2], display[1::2], display[2::2], strict=False):
        {"<=": assert_at_most, "==": assert_equal}[relation](left, right)


def _compare(left, relation, right, excess):
    left, right = (side.ravel() for side in np.broadcast_arrays(left, right))
    assert np.isfinite([left, right]).all(), f"not finite: {left} {relation} {right}"
    misses = excess(left, right)
    worst = misses.argmax()
    if misses[worst] > TOLERANCE:
        raise Violation(left[worst], relation, right[worst])


def holds(strategy, *, extremal=(), tightness=1):
    """Test the statement on drawn cases.

    On each `extremal` case it must also hold, and fail when its argument `cut`, which multiplies
    its constant, is 2% below `tightness`.
    """

    def decorate(statement):
        def test():
            for case in extremal:
                _apply(statement, case)
                with pytest.raises(Violation):
                    _apply(statement, case | {"cut": CUT * tightness})

            @seed(_seed_for(statement))
            @SETTINGS
            @given(strategy)
            def check(case):
                _apply(statement, case)

            check()

        return _label(test, statement, "holds")

    return decorate


def refuted(strategy, *, witness, sides):
    """Test that it fails at `witness` with these `sides`, and clearly on some drawn case."""

    def decorate(statement):
        def fails_clearly(case):
            try:
                _apply(statement, case)
            except Violation as violation:
                return violation.margin >= CLEAR_MARGIN
            return False

        def test():
            with pytest.raises(Violation) as caught:
                _apply(statement, witness)
            assert caught.value.sides == pytest.approx(sides, abs=1e-6)
            assert caught.value.margin >= CLEAR_MARGIN

            generator = random.Random(_seed_for(statement))
            try:
                find(strategy, fails_clearly, settings=SEARCH_SETTINGS, random=generator)
            except NoSuchExample:
                pytest.fail(f"no drawn case fails by {CLEAR_MARGIN} or more")

        return _label(test, statement, "refuted")

    return decorate


def _apply(statement, case):
    """Pass the statement the variables that it names. A case also holds its sizes."""
    names = inspect.signature(statement).parameters
    statement(**{name: value for name, value in case.items() if name in names})


def _seed_for(statement):
    if SEED == "random":
        return random.SystemRandom().getrandbits(32)
    return zlib.crc32(f"{SEED} {statement.__name__}".encode())


def _label(test, statement, expect):
    # Not functools.wraps: pytest would take the statement's variables for fixtures.
    test.__name__, test.__doc__ = statement.__name__, statement.__doc__
    test.__module__, test.place_as = statement.__module__, statement
    test.statement, test.expect = statement, expect
    return test
