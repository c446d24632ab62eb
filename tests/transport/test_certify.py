import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import ctx, fmpq

import otcheck as oc

HALF, SWAP = [Fraction(1, 2)] * 2, [[0, 1], [1, 0]]


def test_an_exact_certificate():
    found = oc.certify_ot([Fraction(1, 3), Fraction(2, 3)], HALF, SWAP)
    assert found.cost == Fraction(1, 6)
    assert found.plan == [[Fraction(1, 3), 0], [Fraction(1, 6), Fraction(1, 2)]]
    assert found.potentials == ([-1, 0], [1, 0])
    assert {type(x) for row in (*found.plan, *found.potentials) for x in row} == {Fraction}


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (0.1, Fraction(3602879701896397, 2**55)),
        (np.float32(0.1), Fraction(13421773, 2**27)),
        (2**60 + 1, 2**60 + 1),
        (np.int64(2**60 + 1), 2**60 + 1),
        (10**400, 10**400),
        (fmpq(1, 3), Fraction(1, 3)),
        (sympy.Rational(1, 3), Fraction(1, 3)),
    ],
    ids=["float", "float32", "int", "int64", "huge", "fmpq", "sympy"],
)
def test_numbers_are_read_exactly(given, meant):
    assert oc.certify_ot([1], [1, 0], [[given, 0.5]]).cost == meant


@pytest.mark.parametrize("precision", [16, 128, 600])
def test_enclosures_hold_the_closed_form(precision):
    before, lam = ctx.prec, sympy.Rational(7, 3)
    found = oc.certify_sinkhorn(HALF, HALF, SWAP, lam=Fraction(7, 3), precision=precision)
    cost, objective = 1 / (1 + sympy.exp(lam)), -sympy.log(2 + 2 * sympy.exp(-lam)) / lam
    for enclosure, value in (
        (found.cost, cost),
        (found.objective, objective),
        (found.plan[0][1], cost / 2),
    ):
        assert Fraction(str(value.evalf(300))) in enclosure
        assert enclosure.upper - enclosure.lower < Fraction(1, 2**precision)
    assert ctx.prec == before
    assert pickle.loads(pickle.dumps(found)) == found
    assert repr(found.cost).startswith("Enclosure([0.0883996")


def test_entries_too_small_for_a_fraction_are_rounded_outward():
    plan = oc.certify_sinkhorn([0.25, 0.75, 0], HALF, [*SWAP, [0, 0]], lam=1e12).plan
    assert plan[0][1].lower == 0 < plan[0][1].upper < Fraction(1, 10**300)
    assert plan[2][0].lower == plan[2][0].upper == 0


def test_refusals():
    with pytest.raises(oc.InputError, match="one problem a call"):
        oc.certify_ot([HALF, HALF], HALF, SWAP)
    with pytest.raises(oc.InputError, match="lam has shape"):
        oc.certify_sinkhorn(HALF, HALF, SWAP, lam=[1, 2])
    with pytest.raises(oc.InputError, match="precision is 3"):
        oc.certify_sinkhorn(HALF, HALF, SWAP, precision=3)
    for certify, n in ((oc.certify_sinkhorn, 513), (oc.certify_ot, 2501)):
        with pytest.raises(oc.InputError, match="too large"):
            certify(np.full(n, 1 / n), np.full(n, 1 / n), np.broadcast_to(0, (n, n)))
