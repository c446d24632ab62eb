"""What the learner relies on: its kernel cost, and the dual potential as a gradient."""

import numpy as np
import pytest

import otcheck as oc
from otcheck.strategies import cases
from tests.properties.draws import COSTS, LAMBDA, LAW, SIZE, discrete, with_logits
from tests.properties.harness import assert_at_most, assert_equal, holds, refuted
from tests.properties.oracles import entropic_solution, entropy, sinkhorn_cost, softmax

KERNELS = cases(d=SIZE, K=oc.Kernel("d"))
COLLINEAR = {"K": np.outer([0.0, 1, 2], [0.0, 1, 2])}
# The prediction is softmax(logits), which has no zeros.
AT_THE_LABEL = {
    "logits": np.log([5, 2]),
    "c": np.array([5, 2]) / 7,
    "M": discrete(2),
    "lam": np.log(2),
}


def kernel_cost(K):
    return K.diagonal()[:, None] - 2 * K + K.diagonal()


def assert_symmetric_cost(M):
    assert_at_most(0, M)
    assert_equal(M, M.T)
    assert_equal(M.diagonal(), 0)


def shortest_detours(M):
    """The least M_ij + M_jk over j, for each i and k."""
    return (M[:, :, None] + M).min(1)


def objective(r, c, M, lam):
    plan = entropic_solution(r, c, M, lam).plan
    return np.sum(plan * M) - entropy(plan) / lam


def centred_potential(r, c, M, lam):
    f, _ = entropic_solution(r, c, M, lam).potentials
    return f - f.mean()


def predicted_and_measured_slopes(function, logits, c, M, lam):
    """Along e₁ - e₂: by the potential, and by central differences.

    With the solver's error of 1e-9, a step of 1e-4 leaves the slope good to 1e-5.
    """
    r, step = softmax(logits), 1e-4
    direction = np.eye(len(r))[0] - np.eye(len(r))[1]
    ahead, behind = (function(r + t * direction, c, M, lam) for t in (step, -step))
    return centred_potential(r, c, M, lam) @ direction, (ahead - behind) / (2 * step)


@refuted(KERNELS, witness=COLLINEAR, sides=(4, 1 + 1))
def test_kernel_cost_triangle(K):
    M = kernel_cost(K)
    assert_at_most(M, shortest_detours(M))


@holds(KERNELS, extremal=[COLLINEAR])
def test_kernel_root_triangle(K, cut=1):
    """The triangle inequality is squared, since a root near 0 magnifies rounding."""
    M = kernel_cost(K)
    assert_symmetric_cost(M)
    assert_at_most(M, (cut * shortest_detours(np.sqrt(np.maximum(M, 0)))) ** 2)


@holds(
    with_logits(COSTS, c=LAW, lam=LAMBDA, target=LAW, step=oc.Real(1e-3, 1, log=True)),
    extremal=[AT_THE_LABEL | {"target": np.eye(2)[1], "step": 1e-3}],
)
def test_dual_gradient_objective(logits, c, M, lam, target, step, cut=1):
    """The objective lies above the plane with that slope. Short steps expose a wrong slope."""
    r = softmax(logits)
    slope, here = cut * centred_potential(r, c, M, lam), objective(r, c, M, lam)
    for other in (target, (1 - step) * r + step * target):
        assert_at_most(here + slope @ (other - r), objective(other, c, M, lam))


@refuted(
    # Masses of 2% or more and a small λ keep the differences far more accurate than the margin.
    cases(
        d=SIZE,
        logits=oc.Real(-1, 1, shape=("d",)),
        c=LAW,
        M=oc.PseudoMetric("d"),
        lam=oc.Real(0.1, 5, log=True),
    ),
    witness=AT_THE_LABEL,
    sides=(1, -3 / 13),
)
def test_dual_gradient_loss(logits, c, M, lam):
    assert_equal(*predicted_and_measured_slopes(sinkhorn_cost, logits, c, M, lam))


def test_the_same_differences_confirm_the_gradient_of_the_objective():
    slopes = predicted_and_measured_slopes(objective, **AT_THE_LABEL)
    assert slopes == pytest.approx((1, 1), abs=1e-5)
