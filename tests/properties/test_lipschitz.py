"""Support-Theorems 3 and 4 and their corollaries: how fast the transport loss can change.

In Eq. 17 the rows of `logits` are y, ŷ, y′ and ŷ′.
"""

import numpy as np

import otcheck as oc
from otcheck.strategies import cases
from tests.properties.draws import (
    COSTS,
    LAW,
    METRICS,
    PSEUDO_METRICS,
    ZERO_DIAGONAL_COSTS,
    discrete,
    with_cost,
    with_logits,
)
from tests.properties.harness import assert_at_most, assert_chain, assert_equal, holds, refuted
from tests.properties.oracles import exact_cost, l1, l2, softmax

ZERO_DIAGONAL_PAIRS = with_cost(ZERO_DIAGONAL_COSTS, r=LAW, c=LAW)
QUADRUPLES = with_logits(PSEUDO_METRICS, 4)

LINE = np.abs(np.subtract.outer([0, 0.5, 1], [0, 0.5, 1]))
END_TO_END = {"r": np.eye(3)[0], "c": np.eye(3)[2], "M": LINE}
# Two predictions part ways at the origin, where softmax is steepest.
PARTING = {"logits": np.array([[1, -1], [-1, 1], [0, 0], [0, 0]]) / 100, "M": discrete(2)}


def logit_loss(y, y_hat, M):
    return exact_cost(softmax(y), softmax(y_hat), M)


def change_in_loss(logits, M):
    return abs(logit_loss(*logits[:2], M) - logit_loss(*logits[2:], M))


def moves(vectors):
    """y - y′ and ŷ - ŷ′."""
    return vectors[:2] - vectors[2:]


def assert_step_17a(logits, M, cut=1):
    y, y_hat, other, other_hat = logits
    halfway = logit_loss(other, y_hat, M)
    first = abs(logit_loss(y, y_hat, M) - halfway)
    second = abs(halfway - logit_loss(other, other_hat, M))
    travelled = logit_loss(y, other, M) + logit_loss(y_hat, other_hat, M)
    assert_at_most(first + second, cut * travelled)


@holds(
    with_cost(METRICS, r=LAW, c=LAW, p=oc.Dim(1, 3)),
    extremal=[END_TO_END | {"p": p} for p in (1, 2, 3)],
)
def test_st3_villani(r, c, M, p, cut=1):
    """From every base point. Both sides are raised to the p, since a root magnifies rounding."""
    constant = cut * 2 ** (1 - 1 / p)
    assert_at_most(exact_cost(r, c, M**p), constant**p * (M**p @ np.abs(r - c)))


@holds(with_cost(METRICS, r=LAW, c=LAW), extremal=[END_TO_END])
def test_cor1_total_variation(r, c, M, cut=1):
    total_variation = np.maximum(r - c, 0).sum()
    assert_at_most(exact_cost(r, c, M), cut * M.max() * total_variation)


@holds(ZERO_DIAGONAL_PAIRS, extremal=[END_TO_END], tightness=1 / 2)
def test_cor2_l1(r, c, M, cut=1):
    assert_at_most(exact_cost(r, c, M), cut * M.max() * l1(r - c))


@holds(ZERO_DIAGONAL_PAIRS, extremal=[END_TO_END])
def test_cor2_sharp(r, c, M, cut=1):
    assert_at_most(exact_cost(r, c, M), cut * M.max() / 2 * l1(r - c))


@refuted(
    with_cost(COSTS, r=LAW, c=LAW),
    witness={"r": np.full(2, 0.5), "c": np.full(2, 0.5), "M": np.ones((2, 2))},
    sides=(1, 0),
)
def test_cor2_any_cost(r, c, M):
    assert_at_most(exact_cost(r, c, M), M.max() * l1(r - c))


@holds(with_logits(COSTS, 4), extremal=[PARTING], tightness=1 / (4 * np.sqrt(2)))
def test_st4_lipschitz(logits, M, cut=1):
    assert_at_most(change_in_loss(logits, M), cut * 2 * np.sqrt(2) * M.max() * l2(moves(logits)))


@holds(with_logits(COSTS, 4), extremal=[PARTING])
def test_st4_sharp(logits, M, cut=1):
    assert_at_most(change_in_loss(logits, M), cut * M.max() / 2 * l2(moves(logits)))


@holds(with_cost(ZERO_DIAGONAL_COSTS))
def test_st4_origin(d, M):
    assert_equal(logit_loss(np.zeros(d), np.zeros(d), M), 0)


@holds(QUADRUPLES, extremal=[PARTING])
def test_eq17a(logits, M, cut=1):
    assert_step_17a(logits, M, cut)


@holds(QUADRUPLES, extremal=[PARTING], tightness=1 / 2)
def test_eq17b(logits, M, cut=1):
    travelled = logit_loss(logits[0], logits[2], M) + logit_loss(logits[1], logits[3], M)
    assert_at_most(travelled, cut * M.max() * l1(moves(softmax(logits))))


@holds(QUADRUPLES, extremal=[PARTING], tightness=1 / (2 * np.sqrt(2)))
def test_eq17c(logits, M, cut=1):
    lengths = sum(map(l2, moves(logits)))
    assert_at_most(M.max() * l1(moves(softmax(logits))), cut * 2 * M.max() * lengths)


@holds(QUADRUPLES, extremal=[PARTING])
def test_eq17d(logits, M, cut=1):
    lengths = sum(map(l2, moves(logits)))
    assert_at_most(2 * M.max() * lengths, cut * 2 * np.sqrt(2) * M.max() * l2(moves(logits)))


@holds(QUADRUPLES)
def test_eq17_display(logits, M):
    y, y_hat, other, other_hat = logits
    first, last = logit_loss(y, y_hat, M), logit_loss(other, other_hat, M)
    halfway, lengths = logit_loss(other, y_hat, M), np.linalg.norm(moves(logits), axis=1)
    assert_chain(
        *(abs(first - last), "==", abs(first - halfway + halfway - last)),
        *("<=", abs(first - halfway) + abs(halfway - last)),
        *("<=", logit_loss(y, other, M) + logit_loss(y_hat, other_hat, M)),
        *("<=", M.max() * l1(moves(softmax(logits)))),
        *("<=", 2 * M.max() * lengths.sum()),
        *("<=", 2 * np.sqrt(2) * M.max() * np.hypot(*lengths)),
        *("==", 2 * np.sqrt(2) * M.max() * l2(moves(logits))),
    )


@holds(QUADRUPLES, extremal=[PARTING])
def test_eq17c_sharp(logits, cut=1):
    for after, before in zip(moves(softmax(logits)), moves(logits), strict=True):
        assert_at_most(l1(after), cut * l2(before) / np.sqrt(2))


@refuted(
    cases(d=oc.Dim(3, 4), M=oc.SquaredEuclidean("d", 1), logits=oc.Real(-3, 3, shape=(4, "d"))),
    witness={"logits": np.log([[3, 1, 1], [1, 1, 3], [1, 3, 1], [1, 1, 3]]), "M": LINE**2},
    sides=(1 / 5, 1 / 10),
)
def test_eq17a_squared_cost(logits, M):
    assert_step_17a(logits, M)
