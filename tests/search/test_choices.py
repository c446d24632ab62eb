"""A refutation says so if, and only if, the claim holds in its case for another optimum."""

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn

HALF = [0.5, 0.5]
FLAT, SWAP = np.ones((2, 2)), 1 - np.eye(2)


def notes(function):
    outcome = oc.claim(k=oc.Dim(1, 1))(function).check(budget="quick")
    assert outcome.verdict == "refuted"
    return " ".join(outcome.notes)


def plan(M):
    return fn.exact_ot(HALF, HALF, M).plan


def potentials(M):
    return fn.exact_ot(HALF, HALF, M).potentials


@pytest.mark.parametrize(
    ("function", "among"),
    [
        (lambda k: plan(k * FLAT) > 0, "plans"),
        (lambda k: plan(k * FLAT) == plan(2 * k * FLAT)[::-1], "plans"),
        (lambda k: potentials(k * SWAP)[0] >= 5, "potentials"),
        (lambda k: fn.ptp(potentials(k * SWAP)[0]) == 0, "potentials"),
        (lambda k: fn.minimize(lambda y: fn.maximum(y - k, 0), oc.Real(0, 2)).x == 1, "points"),
        (lambda k: fn.minimize(lambda p: k * p[0], oc.Simplex(3)).x[1] == 1, "points"),
    ],
)
def test_a_refutation_that_another_optimum_would_undo_says_so(function, among):
    assert f"rests on the choice among optimal {among}" in notes(function)


@pytest.mark.parametrize(
    "function",
    [
        lambda k: plan(k * SWAP) > 0,
        lambda k: plan(k * FLAT)[0, 0] >= 1,
        lambda k: (plan(k * FLAT) * FLAT).sum() <= 0,
        lambda k: (plan(k * FLAT) >= 0, k < 0),
        lambda k: fn.exact_ot(HALF, HALF, k * FLAT).cost <= 0,
        lambda k: sum(x.sum() for x in potentials(k * SWAP)) >= 1,
        lambda k: fn.minimize(lambda y: abs(y - k), oc.Real(0, 2)).x == 0,
        lambda k: fn.minimize(lambda p: k * p[0], oc.Simplex(3)).x[0] == 1,
    ],
)
def test_one_that_no_choice_affects_does_not(function):
    assert "choice" not in notes(function)
