"""The harness and the oracles reject what they should."""

from dataclasses import replace

import numpy as np
import ot
import pytest

import otcheck as oc
from otcheck.strategies import cases
from tests.properties import oracles
from tests.properties.finite import assert_confidence_bound
from tests.properties.harness import Violation, assert_at_most, holds, refuted

DIGITS = cases(x=oc.Dim(0, 9))
PROBLEM = np.array([0.2, 0.8, 0]), np.array([0.5, 0, 0.5]), 1 - np.eye(3)


def at_most_five(x, cut=1):
    assert_at_most(x, cut * 5)


def test_a_false_statement_does_not_hold():
    with pytest.raises(Violation):
        holds(DIGITS)(at_most_five)()


def test_a_case_with_slack_is_not_extremal():
    with pytest.raises(pytest.fail.Exception, match="DID NOT RAISE"):
        holds(cases(x=oc.Dim(0, 5)), extremal=[{"x": 4}])(at_most_five)()


def test_a_refutation_needs_a_drawn_case_as_well_as_its_witness():
    with pytest.raises(pytest.fail.Exception, match="no drawn case"):
        refuted(cases(x=oc.Dim(0, 5)), witness={"x": 6}, sides=(6, 5))(at_most_five)()


def test_a_witness_must_give_the_stated_sides():
    with pytest.raises(AssertionError) as caught:
        refuted(DIGITS, witness={"x": 6}, sides=(7, 5))(at_most_five)()
    assert not isinstance(caught.value, Violation)


def test_nan_neither_passes_nor_refutes():
    with pytest.raises(AssertionError, match="not finite"):
        assert_at_most(np.nan, 1)


def test_tied_values_pool_their_probability():
    values, weights = np.array([0.6, 0.0, 0.6]), np.array([0.25, 0.5, 0.25])
    assert_confidence_bound(values, weights, lambda delta: 1.1 - delta)
    with pytest.raises(Violation):
        assert_confidence_bound(values, weights, lambda delta: 1.09 - delta)


def test_an_exact_plan_that_is_slightly_suboptimal_is_caught(monkeypatch):
    solve = oracles.lp_plan
    monkeypatch.setattr(
        oracles, "lp_plan", lambda r, c, M: (1 - 1e-6) * solve(r, c, M) + 1e-6 * np.outer(r, c)
    )
    with pytest.raises(AssertionError, match="POT"):
        oracles.exact_cost(*PROBLEM)


def test_an_entropic_plan_for_another_lambda_is_caught(monkeypatch):
    wrong = oc.sinkhorn(*PROBLEM, lam=2.0001)
    monkeypatch.setattr(oc, "sinkhorn", lambda *_, lam: wrong)
    with pytest.raises(AssertionError, match="is not exp"):
        oracles.sinkhorn_cost(*PROBLEM, 2.0)


def test_an_entropic_plan_with_the_wrong_mass_is_caught(monkeypatch):
    right = oc.sinkhorn(*PROBLEM, lam=2.0)
    f, g = right.potentials
    wrong = replace(right, plan=right.plan * np.exp(2e-6), potentials=(f + 1e-6, g))
    monkeypatch.setattr(oc, "sinkhorn", lambda *_, lam: wrong)
    with pytest.raises(AssertionError, match="no coupling"):
        oracles.sinkhorn_cost(*PROBLEM, 2.0)


def test_a_small_disagreement_with_pot_is_caught(monkeypatch):
    solve = ot.sinkhorn
    monkeypatch.setattr(ot, "sinkhorn", lambda r, c, M, reg, **kw: solve(r, c, M, reg + 1e-5, **kw))
    with pytest.raises(AssertionError, match="another plan"):
        oracles.sinkhorn_cost(*PROBLEM, 2.0)
