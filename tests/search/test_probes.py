"""The best constant and the hypotheses that matter."""

import math

import pytest
from scipy.special import lambertw

import otcheck as oc
from otcheck import fn
from otcheck.suites.classics.information import pinsker_0505
from otcheck.suites.lalot import distances, lipschitz, smoothing


@pytest.mark.parametrize(
    ("claim", "side", "sharp"),
    [
        (pinsker_0505, "<", lambda d: 0.5),
        (lipschitz.st4_lipschitz, ">", lambda d: 0.5),
        (smoothing.lemma2_upper, ">", lambda d: lambertw((d - 1) / math.e).real),
    ],
    ids=lambda value: getattr(value, "id", ""),
)
def test_the_sharp_constant_is_recovered_from_the_right_side(claim, side, sharp):
    found = claim.best_constant()
    assert found.side == side
    assert [row.at["d"] for row in found.bounds] == list(range(2, 9))
    for row in found.bounds:
        shortfall = float(row.bound) / sharp(row.at["d"]) - 1
        assert 0 < (shortfall if side == "<" else -shortfall) <= 0.01
        assert row.witness.margin > 0
        assert row.witness.values["C"] == row.bound


def test_a_constant_may_be_added_or_be_an_exponent():
    added = oc.claim(x=oc.Real(0, 2))(lambda x: x <= x**2 + fn.constant("a", 3))
    assert 0.2475 < added.best_constant(cases=20_000).best < 0.25
    exponent = oc.claim(x=oc.Real(2, 4))(lambda x: x ** fn.constant("p", 0.5) <= 2 * x)
    assert 1.5 < exponent.best_constant(cases=20_000).best < 1.515


def test_a_probe_needs_a_marked_constant():
    with pytest.raises(oc.InputError, match=r"fn\.constant"):
        distances.thm2_triangle.best_constant()


def breaking(claim):
    return {variation.change: variation.breaks for variation in claim.hypotheses(cases=20_000)}


def test_the_triangle_inequality_needs_that_of_the_cost():
    assert breaking(distances.thm2_triangle) == {
        "M without positive distances": False,
        "M without the triangle inequality": True,
    }


def test_corollary_2_needs_the_zero_diagonal_alone():
    assert breaking(lipschitz.cor2_l1) == {
        "M without positive distances": False,
        "M without the triangle inequality": False,
        "M without symmetry": False,
        "M without the zero diagonal": True,
    }


def test_each_assumption_is_dropped_in_turn():
    claim = oc.claim(x=oc.Real(-2, 2))(lambda x: fn.implies((x >= -1) & (x <= 1), x**3 <= 1))
    assert breaking(claim) == {"without assumption 1": False, "without assumption 2": True}


@pytest.mark.parametrize(
    ("function", "sharp"),
    [
        (lambda x: x <= fn.sqrt(fn.constant("C", 1)), 9),
        (lambda x: x <= fn.sqrt(fn.constant("C", 1) - 0.5), 9.5),
        (lambda x: x <= fn.log(fn.constant("C", 1)), math.exp(3)),
    ],
)
def test_where_a_claim_is_undefined_it_does_not_hold(function, sharp):
    found = oc.claim(x=oc.Real(0, 3))(function).best_constant(cases=10_000)
    assert found.side == ">"
    assert sharp * 0.999 < found.best < sharp


def test_dropping_a_guard_leaves_the_claim_undefined():
    @oc.claim(d=oc.Dim(2, 4), p=oc.Simplex("d"), q=oc.Simplex("d"))
    def below_chi_squared(p, q):
        return fn.implies(fn.all(q > 0), fn.kl(p, q) <= fn.sum((p - q) ** 2 / q))

    (outcome,) = oc.verify(below_chi_squared, budget="quick", probe=True).outcomes
    assert outcome.variations[0].verdict == "inconclusive"
    assert "the claim becomes undefined" in str(outcome)
    assert "dropped: all(q > 0)" in str(outcome)
