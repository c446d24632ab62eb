"""Proposition 1 and Lemmas 1 and 2: what entropic smoothing costs."""

import numpy as np
import pytest

import otcheck as oc
from otcheck.strategies import cases
from tests.properties.draws import COSTS, LAMBDA, LAW, SIZE, discrete, with_cost
from tests.properties.harness import assert_at_most, assert_chain, holds, refuted
from tests.properties.oracles import (
    entropic_solution,
    entropy,
    exact_cost,
    gap_constant,
    lp_plan,
    pot_plan,
    sinkhorn_cost,
)

PROBLEMS = with_cost(COSTS, r=LAW, c=LAW, lam=LAMBDA)
UNIT_SUMS = cases(d=SIZE, S=oc.DoublyStochastic("d"))
OPPOSITE_CORNERS = {"r": np.eye(2)[0], "c": np.eye(2)[1], "M": discrete(2), "lam": 1.0}


def gap(r, c, M, lam):
    return sinkhorn_cost(r, c, M, lam) - exact_cost(r, c, M)


def widest_gap(d):
    uniform = np.full(d, 1 / d)
    return {"r": uniform, "c": uniform, "M": discrete(d), "lam": 1 + gap_constant(d)}


@holds(PROBLEMS, extremal=[OPPOSITE_CORNERS])
def test_prop1_range(r, c, M, lam, cut=1):
    loss = sinkhorn_cost(r, c, M, lam)
    assert_at_most(0, loss)
    assert_at_most(loss, cut * M.max())


@holds(cases(d=SIZE, S=oc.Joint("d")), extremal=[{"S": np.full((d, d), d**-2)} for d in (2, 6)])
def test_lemma1_joint(S, cut=1):
    assert_at_most(entropy(S), cut * 2 * np.log(len(S)))


@refuted(UNIT_SUMS, witness={"S": np.full((3, 3), 1 / 3)}, sides=(3 * np.log(3), 2 * np.log(3)))
def test_lemma1_unit_sums(S):
    assert_at_most(entropy(S), 2 * np.log(len(S)))


@holds(UNIT_SUMS, extremal=[{"S": np.full((d, d), 1 / d)} for d in (2, 6)])
def test_lemma1_repaired(S, cut=1):
    assert_at_most(entropy(S), cut * len(S) * np.log(len(S)))


@holds(PROBLEMS, extremal=[OPPOSITE_CORNERS])
def test_lemma2_lower(r, c, M, lam, cut=1):
    assert_at_most(exact_cost(r, c, M), cut * sinkhorn_cost(r, c, M, lam))


@holds(PROBLEMS, extremal=[widest_gap(6)], tightness=gap_constant(6) / (2 * np.log(6)))
def test_lemma2_upper(r, c, M, lam, cut=1):
    assert_at_most(gap(r, c, M, lam), cut * 2 * np.log(len(r)) / lam)


@holds(PROBLEMS, extremal=[widest_gap(2) | {"lam": 5.0}], tightness=5 / 6)
def test_eq13_entropy(r, c, M, lam, cut=1):
    """For whichever optimal plan either exact solver picks."""
    smooth = entropic_solution(r, c, M, lam).plan
    for optimal in (lp_plan(r, c, M), pot_plan(r, c, M)):
        entropy_gained = entropy(smooth) - entropy(optimal)
        assert_at_most(np.sum((smooth - optimal) * M), cut * entropy_gained / lam)


@holds(PROBLEMS)
def test_eq13_display(r, c, M, lam):
    smooth, exact = entropic_solution(r, c, M, lam).plan, exact_cost(r, c, M)
    middle = exact + (entropy(smooth) - entropy(pot_plan(r, c, M))) / lam
    assert_chain(np.sum(smooth * M), "<=", middle, "<=", exact + 2 / lam * np.log(len(r)))


@holds(PROBLEMS, extremal=[widest_gap(d) for d in range(2, 9)])
def test_lemma2_sharp(r, c, M, lam, cut=1):
    assert_at_most(gap(r, c, M, lam), cut * gap_constant(len(r)) / lam)


@pytest.mark.parametrize(("d", "value"), [(2, 0.278465), (3, 0.463056), (6, 0.814553)])
def test_the_widest_gap_is_the_stated_constant(d, value):
    problem = widest_gap(d)
    assert gap_constant(d) == pytest.approx(value, abs=5e-7)
    assert problem["lam"] * gap(**problem) == pytest.approx(value, abs=5e-7)
