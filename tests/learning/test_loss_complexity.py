import itertools

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

import otcheck as oc
from otcheck.learning.loss_complexity import loss_rademacher, losses_and_gradients

M = 1 - np.eye(2)
BOTH_LOSSES = pytest.mark.parametrize("lam", [None, 3.0])


@BOTH_LOSSES
def test_gradient_matches_finite_differences(planted, lam):
    X, D, _ = planted(rows=10, votes=5)
    H, cost = softmax(X, axis=1), np.random.default_rng(1).uniform(size=(4, 4))
    direction = np.array([1.0, -2, 0.5, 0.5])

    def loss(H):
        return (oc.exact_ot(H, D, cost) if lam is None else oc.sinkhorn(H, D, cost, lam=lam)).cost

    values, gradients = losses_and_gradients(H, D, cost, lam)
    np.testing.assert_allclose(values, loss(H), atol=1e-8)
    expected = (loss(H + 1e-6 * direction) - loss(H - 1e-6 * direction)) / 2e-6
    np.testing.assert_allclose(gradients @ direction, expected, atol=1e-6)


@BOTH_LOSSES
def test_estimate_approaches_the_complexity_from_below(planted, lam):
    X, D, _ = planted(rows=8, features=1, labels=2, votes=4)
    # With one feature and two labels the class is one interval, which a fine grid exhausts.
    H = softmax(np.linspace(-1, 1, 401)[:, None, None] * X * [1, -1], axis=2)
    table = oc.exact_ot(H, D, M).cost if lam is None else oc.sinkhorn(H, D, M, lam=lam).cost
    truth = oc.rademacher(table).value
    estimate = loss_rademacher(X, D, M, lam=lam, draws=600)
    assert 0 < estimate.lower < truth
    assert 0.85 * truth < estimate.value < 1.05 * truth
    assert not hasattr(estimate, "upper")


def test_more_steps_find_more_and_sparse_features_the_same(planted):
    X, D, _ = planted(rows=15, labels=2, votes=4)
    values = [loss_rademacher(X, D, M, steps=steps, draws=10).value for steps in (1, 3, 20)]
    assert all(a < b for a, b in itertools.pairwise(values))
    assert loss_rademacher(sparse.csr_array(X), D, M, draws=10).value == pytest.approx(values[-1])


def test_a_class_of_one_function_has_no_complexity(planted):
    X, D, _ = planted(rows=15, labels=2)
    assert loss_rademacher(X, D, M, radius=0, draws=5).value == pytest.approx(0, abs=1e-16)


@pytest.mark.parametrize(
    "option", [{"lam": 0}, {"radius": -1}, {"draws": 0}, {"confidence": 1}, {"M": np.eye(3)}]
)
def test_bad_input_is_named(option):
    with pytest.raises(oc.InputError, match=f"^{next(iter(option))}"):
        loss_rademacher(**{"X": [[1.0]], "D": [[1, 0]], "M": M} | option)
