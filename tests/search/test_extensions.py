"""Users' own functions and domains."""

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn

ANGLE = oc.Real(0, 3)


def test_without_a_rigorous_meaning_a_violation_is_only_a_candidate():
    sin = oc.function(np.sin)
    outcome = oc.claim(x=ANGLE)(lambda x: sin(x) <= 0.9).check(cases=2000)
    assert (outcome.verdict, outcome.witness) == ("inconclusive", None)
    assert np.sin(float(outcome.candidate.values["x"])) > 0.9
    assert "sin has no rigorous meaning" in outcome.reason
    assert oc.claim(x=ANGLE)(lambda x: sin(x) <= x).check(cases=2000).verdict == "supported"


def test_with_one_it_refutes():
    sin = oc.function(np.sin, rigorous=lambda x: x.sin(), vectorized=True)
    outcome = oc.claim(x=ANGLE)(lambda x: sin(x) <= 0.9).check(cases=2000)
    assert 0 < outcome.margin == pytest.approx(np.sin(float(outcome.witness["x"])) - 0.9)


def test_the_rigorous_meaning_overrules_the_float_one():
    wrong = oc.function(lambda x: 2.0, rigorous=lambda x: x.sin())
    assert oc.claim(x=ANGLE)(lambda x: wrong(x) <= 1).check(cases=500).verdict == "inconclusive"


def test_a_function_may_return_an_array():
    ordered = oc.function(np.sort, shape=lambda shape: shape)
    claim = oc.claim(d=oc.Dim(2, 4), r=oc.Simplex("d"))(lambda d, r: ordered(r)[0] <= 1 / d)
    assert claim.check(cases=1000).tightness == pytest.approx(1)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (oc.function(np.sin, rigorous=lambda x: float(x.sin())), "returned the float"),
        (oc.function(lambda x: [x, x]), "returned the shape"),
        (oc.function(lambda x: 1 / 0), "ZeroDivisionError"),
    ],
)
def test_a_faulty_function_is_named(function, cause):
    with pytest.raises(oc.InputError, match=cause):
        oc.claim(x=ANGLE)(lambda x: function(x) <= 0.5).check(cases=500)


class Disc(oc.Domain):
    def __init__(self):
        super().__init__(2)

    def sample(self, rng, count):
        return self.repair(rng.uniform(-1, 1, (count, 2)))

    def repair(self, x):
        return x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True) * (1 + 1e-12), 1)

    def contains(self, x):
        return (x * x).sum() <= 1


def test_a_domain_needs_three_methods():
    x, y = oc.claim(z=Disc())(lambda z: fn.l1(z) <= 1.41).check(cases=5000).witness["z"]
    assert x * x + y * y <= 1 < (abs(x) + abs(y)) * 100 / 141
    assert oc.claim(z=Disc())(lambda z: fn.l1(z) <= fn.sqrt(2)).check(cases=2000).as_expected


def test_a_domain_that_proposes_outsiders_cannot_refute():
    class Leaky(Disc):
        def repair(self, x):
            return x

    outcome = oc.claim(z=Leaky())(lambda z: fn.l2(z) <= 1).check(cases=2000)
    assert outcome.verdict == "inconclusive"


class AtMostUnitMass(oc.Simplex):
    def contains(self, x):
        return (x >= 0).all() and x.sum() <= 1


class Halves(oc.Dim):
    def contains(self, x):
        return self.lo <= x.item() <= self.hi and (2 * x.item()).denominator == 1


@pytest.mark.parametrize(
    ("parent", "wider", "function"),
    [
        (oc.Simplex(2), AtMostUnitMass(2), lambda x: fn.sum(x) == 1),
        (oc.Dim(1, 2), Halves(1, 2), lambda x: (x - 1) * (x - 2) >= 0),
    ],
)
def test_a_subclass_does_not_inherit_the_proof_for_its_parent(parent, wider, function):
    assert oc.claim(x=parent)(function).prove(cases=500).verdict == "proved"
    assert oc.claim(x=wider)(function).prove(cases=500).verdict != "proved"
