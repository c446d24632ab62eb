"""McDiarmid's inequality, Theorem 3 and the steps of its proof.

The proof uses only that losses lie in [0, B], so these take any table of losses, with the least B
that it allows.
"""

from itertools import product

import numpy as np
import pytest

import otcheck as oc
from otcheck.strategies import cases
from tests.properties.finite import (
    assert_confidence_bound,
    deviations,
    empirical_risks,
    rademacher,
    samples,
)
from tests.properties.harness import (
    Violation,
    assert_at_most,
    assert_chain,
    assert_equal,
    holds,
    refuted,
)

MODELS = cases(
    k=oc.Dim(1, 4),
    n=oc.Dim(2, 4),
    m=oc.Dim(1, 4),
    losses=oc.LossTable("k", "n"),
    law=oc.Simplex("n"),
)
FUNCTIONS = cases(
    m=oc.Dim(1, 3), n=oc.Dim(2, 3), f=oc.FunctionTable("m", "n"), laws=oc.Simplex("n", rows="m")
)

# Near this bias a single coin comes closest to Hoeffding's bound.
COIN = {"losses": np.array([[1.0, 0.0]]), "law": np.array([0.72, 0.28]), "m": 1}
COIN_TIGHTNESS = 0.72 / np.sqrt(np.log(1 / 0.28) / 2)


def each_spares_one_point(n):
    return {"losses": 1 - np.eye(n), "law": np.full(n, 1 / n), "m": 1}


def largest_deviation(losses, law, m):
    """Φ on every sample, and the samples' probabilities."""
    points, weights = samples(law, m)
    return deviations(losses, law, points).max(0), weights


def expected_deviation(losses, law, m):
    phi, weights = largest_deviation(losses, law, m)
    return phi @ weights


def expected_gap_to_a_second_sample(losses, law, m):
    points, weights = samples(law, m)
    means = empirical_risks(losses, points)
    return weights @ (means[:, None, :] - means[:, :, None]).max(0) @ weights


def sum_of_two_suprema(losses, law, m):
    return rademacher(losses, law, m) + rademacher(-losses, law, m)


def on_replacing_a_point(losses, law, m):
    """Φ(S′) - Φ(S), and Ê_S′ - Ê_S for each function, whenever S and S′ differ in one place."""
    points, _ = samples(law, m)
    old, new = np.nonzero((points[:, None] != points).sum(2) == 1)
    phi, means = deviations(losses, law, points).max(0), empirical_risks(losses, points)
    return phi[new] - phi[old], means[:, new] - means[:, old]


@holds(FUNCTIONS)
def test_st1_mcdiarmid(f, laws, exponent=2):
    """Any function of independent variables, each with its own law. Eq. 8 is solved for ε."""
    weights = np.ones(())
    for law in laws:
        weights = np.multiply.outer(weights, law)
    squares = sum(np.ptp(f, axis=i).max() ** 2 for i in range(f.ndim))
    centred = (f - np.sum(f * weights)).ravel()
    for tail in (centred, -centred):
        assert_confidence_bound(
            tail, weights.ravel(), lambda delta: np.sqrt(squares * np.log(1 / delta) / exponent)
        )


@refuted(
    FUNCTIONS,
    witness={"f": np.array([1.0, 0.0]), "laws": np.full((1, 2), 0.5)},
    sides=(0.5, np.sqrt(np.log(2) / 8)),
)
def test_st1_halved(f, laws):
    test_st1_mcdiarmid.statement(f, laws, exponent=8)


@holds(MODELS, extremal=[COIN], tightness=COIN_TIGHTNESS)
def test_thm3_generalisation(losses, law, m, cut=1, multiple=2):
    complexity = multiple * rademacher(losses, law, m)
    assert_confidence_bound(
        *largest_deviation(losses, law, m),
        lambda delta: complexity + cut * losses.max() * np.sqrt(np.log(1 / delta) / (2 * m)),
    )


@holds(MODELS, extremal=[COIN, COIN | {"m": 3}])
def test_thm3_bounded_difference(losses, law, m, cut=1):
    rise_in_phi, _ = on_replacing_a_point(losses, law, m)
    assert_at_most(np.abs(rise_in_phi), cut * losses.max() / m)


@refuted(MODELS, witness=COIN, sides=(1, -1))
def test_thm3_difference_sign(losses, law, m):
    rise_in_phi, rise_in_means = on_replacing_a_point(losses, law, m)
    assert_at_most(rise_in_phi, rise_in_means.max(0))


@refuted(MODELS, witness=COIN, sides=(1, -1))
def test_thm3_difference_display(losses, law, m, order=1):
    """The last point of each sample is replaced by each point. `order=-1` mends the slip."""
    points, _ = samples(law, m)
    for new in range(len(law)):
        changed = np.column_stack([points[:, :-1], np.full(len(points), new)])
        before, after = (deviations(losses, law, x).max(0) for x in (points, changed))
        rise = empirical_risks(losses, changed) - empirical_risks(losses, points)
        assert_chain(
            *(after - before, "<=", (order * rise).max(0)),
            *("==", (losses[:, points[:, -1]] - losses[:, [new]]).max(0) / m),
            *("<=", losses.max() / m),
        )


def test_one_swap_mends_both_false_links_of_the_bounded_difference():
    rng = np.random.default_rng(0)
    for m in (1, 2, 3):
        test_thm3_difference_display.statement(rng.random((3, 3)), rng.dirichlet([1] * 3), m, -1)


@holds(MODELS, extremal=[COIN])
def test_thm3_difference_repaired(losses, law, m, cut=1):
    """Φ subtracts the empirical mean, so it rises by at most the largest fall in one."""
    rise_in_phi, rise_in_means = on_replacing_a_point(losses, law, m)
    assert_at_most(rise_in_phi, cut * (-rise_in_means).max(0))


@holds(MODELS, extremal=[COIN], tightness=COIN_TIGHTNESS)
def test_thm3_concentration(losses, law, m, cut=1):
    """Φ passes its mean by the root term with probability at most δ/2."""
    phi, weights = largest_deviation(losses, law, m)

    def bound(failure):
        delta = 2 * failure
        return phi @ weights + cut * losses.max() * np.sqrt(np.log(2 / delta) / (2 * m))

    assert_confidence_bound(phi, weights, bound)


@holds(MODELS, extremal=[each_spares_one_point(100)])
def test_eq9_symmetrisation(losses, law, m, cut=1):
    assert_at_most(expected_deviation(losses, law, m), cut * 2 * rademacher(losses, law, m))


@refuted(
    MODELS,
    witness={"losses": np.eye(3)[1:], "law": np.full(3, 1 / 3), "m": 1},
    sides=(1 / 3, 4 / 9),
)
def test_eq9_third_equality(losses, law, m):
    assert_equal(
        expected_deviation(losses, law, m), expected_gap_to_a_second_sample(losses, law, m)
    )


@refuted(MODELS, witness=COIN | {"losses": np.array([[0.0, 0], [1, 1]])}, sides=(0, 1))
def test_eq9_fifth_equality(losses, law, m):
    assert_equal(
        expected_gap_to_a_second_sample(losses, law, m), sum_of_two_suprema(losses, law, m)
    )


@refuted(
    MODELS,
    witness={"losses": np.eye(3)[1:], "law": np.full(3, 1 / 3), "m": 1},
    sides=(1 / 3, 4 / 9),
)
def test_eq9_display(losses, law, m, faulty="=="):
    """With ordered samples and listed signs. `faulty` stands at the third and the fifth link."""
    points, weights = samples(law, m)
    drawn, signs = losses[:, points], np.array(list(product((-1, 1), repeat=m)))
    # The axes are the function, S and S′, and then the draw.
    differences = drawn[:, None] - drawn[:, :, None]
    plus, minus = (weights @ (drawn @ x.T / m).max(0).mean(1) for x in (signs, -signs))
    assert_chain(
        *(expected_deviation(losses, law, m), "=="),
        *(weights @ (differences.mean(3) @ weights).max(0), faulty),
        *(expected_gap_to_a_second_sample(losses, law, m), "=="),
        *(weights @ (differences.sum(3) / m).max(0) @ weights, faulty),
        *(plus + minus, "==", 2 * plus, "==", 2 * rademacher(losses, law, m)),
    )


def test_the_other_equalities_of_eq9_hold():
    rng = np.random.default_rng(0)
    for m in (1, 2, 3):
        test_eq9_display.statement(rng.random((3, 3)), rng.dirichlet([1] * 3), m, faulty="<=")


@holds(MODELS, extremal=[each_spares_one_point(100)])
def test_eq9_repaired(losses, law, m, cut=1):
    """Both false equalities hold as inequalities, in the direction that the proof needs."""
    middle = expected_gap_to_a_second_sample(losses, law, m)
    assert_at_most(expected_deviation(losses, law, m), middle)
    assert_at_most(middle, cut * sum_of_two_suprema(losses, law, m))


@pytest.mark.parametrize("f", [[0.0, 1.0], [1.0, 0.0]], ids=["upper tail", "lower tail"])
def test_mcdiarmid_fails_with_a_larger_exponent(f):
    case = {"f": np.array(f), "laws": [COIN["law"]]}
    test_st1_mcdiarmid.statement(**case)
    with pytest.raises(Violation):
        test_st1_mcdiarmid.statement(**case, exponent=2.5)


def test_theorem_3_fails_with_a_smaller_root_term():
    with pytest.raises(Violation):
        test_thm3_generalisation.statement(**COIN, cut=0.7)


def test_theorem_3_fails_with_half_of_its_complexity_term():
    case = each_spares_one_point(3)
    test_thm3_generalisation.statement(**case)
    with pytest.raises(Violation):
        test_thm3_generalisation.statement(**case, multiple=1)

    # At δ = 0.95 it fails on every sample.
    assert largest_deviation(**case)[0] == pytest.approx([2 / 3] * 3)
    assert rademacher(*case.values()) == pytest.approx(1 / 2)
    assert 1 / 2 + np.sqrt(np.log(1 / 0.95) / 2) < 2 / 3
