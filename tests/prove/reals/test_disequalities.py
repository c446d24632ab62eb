"""A quantity may take both signs and never be 0, if its region falls apart."""

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.prove import reals
from otcheck.prove.failure import Ending, OpenGoalError

NUMBER = oc.Real(-2, 2)


def statement(function):
    return oc.claim(id="line", a=NUMBER, b=NUMBER)(function)._statement


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: fn.implies(a * (a + b) < 0, b != 0),
        lambda a, b: fn.implies(a * b < 0, a != b),
        lambda a, b: fn.implies(a**2 > 1 + b**2, a + b != 0),
        lambda a, b: fn.implies(a * b > 1, a + b != 1),
    ],
)
def test_it_is_proved_by_ruling_out_zero(function):
    assert reals.find(statement(function))


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: fn.implies(a * (a + b) > 0, b != 0),
        lambda a, b: fn.implies(a * b < 0, a + b != 0),
    ],
)
def test_one_that_has_a_zero_seems_false(function):
    with pytest.raises(OpenGoalError) as caught:
        reals.find(statement(function))
    assert caught.value.locate().ending is Ending.SEEMS_FALSE
