"""A named budget bounds the work, whatever a case costs."""

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.search.budget import LAST_WORK, Budget
from otcheck.search.check import Check

SMALL = Budget(3_000, work=200_000)
UNIT = oc.Real(0, 1)


def wavy(a):
    return fn.minimize(lambda x: fn.sin(x + a), UNIT).value <= 1


def thrice_nested(a):
    def middle(x):
        return fn.maximize(lambda y: fn.minimize(lambda z: fn.sin(x * y + z * a), UNIT).value, UNIT)

    return fn.minimize(lambda x: middle(x).value, UNIT).value <= 1


def large_arrays(a):
    return fn.exp(a * fn.ones(100)[:, None] * fn.ones(100)).sum() >= 1


def searched(function, budget):
    claim = oc.claim(a=UNIT)(function)
    check = Check(claim._statement, claim._rng(0), budget)
    return check.run(), check.log.meter


@pytest.mark.parametrize("function", [wavy, large_arrays])
def test_costly_cases_are_fewer_and_a_note_says_so(function):
    outcome, meter = searched(function, SMALL)
    assert outcome.verdict == "supported" and "costly" in " ".join(outcome.notes)
    assert SMALL.work / 2 < meter.work < 3 * SMALL.work


def test_a_single_case_beyond_the_budget_is_broken_off():
    outcome, meter = searched(thrice_nested, SMALL)
    assert outcome.verdict == "inconclusive" and "the budget ran out" in outcome.reason
    assert meter.work < 1.1 * LAST_WORK * SMALL.work


def test_a_number_of_cases_is_taken_as_given():
    assert searched(wavy, Budget(60))[0].cases >= 60
