import numpy as np
import pytest
from scipy import special
from scipy.spatial import distance
from sklearn.dummy import DummyRegressor

from otcheck import InputError, measures

D, PREDICTED = np.random.default_rng(0).dirichlet(np.ones(4), (2, 9))
ROW_BY_ROW = {
    "chebyshev": distance.chebyshev,
    "clark": lambda d, p: distance.seuclidean(d, p, (d + p) ** 2),
    "canberra": distance.canberra,
    "kl": lambda d, p: special.rel_entr(d, p).sum(),
    "cosine": lambda d, p: 1 - distance.cosine(d, p),
    "intersection": lambda d, p: 1 - distance.cityblock(d, p) / 2,
}


@pytest.mark.parametrize("name", ROW_BY_ROW)
def test_measure_agrees_with_scipy(name):
    expected = np.mean(list(map(ROW_BY_ROW[name], D, PREDICTED)))
    assert getattr(measures, name)(D, PREDICTED) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("name", ROW_BY_ROW)
def test_a_label_that_both_leave_at_zero_adds_nothing(name):
    measure, padding = getattr(measures, name), ((0, 0), (0, 1))
    padded = measure(np.pad(D, padding), np.pad(PREDICTED, padding))
    assert padded == pytest.approx(measure(D, PREDICTED))


def test_kl_of_a_ruled_out_label_is_clipped():
    assert measures.kl([[1, 0]], [[0, 1]]) == pytest.approx(52 * np.log(2))


@pytest.mark.parametrize("name", ROW_BY_ROW)
def test_scorer_prefers_the_better_model(name):
    X, truth = np.zeros((3, 1)), np.tile(D[0], (3, 1))
    right, wrong = DummyRegressor().fit(X, truth), DummyRegressor().fit(X, PREDICTED[:3])
    score = measures.scorer(name)
    assert score(right, X, truth) > score(wrong, X, truth)
    assert abs(score(wrong, X, truth)) == getattr(measures, name)(truth, wrong.predict(X))


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (PREDICTED[:1], "must agree"),
        (2 * PREDICTED, "sums to 2"),
        ([[1.5, -0.5]], "negative"),
        ([[np.nan, 1]], "NaN"),
    ],
)
def test_bad_input_is_named(predicted, message):
    with pytest.raises(InputError, match=message):
        measures.kl(D, predicted)


def test_unknown_scorer_lists_the_known():
    with pytest.raises(InputError, match="chebyshev, clark"):
        measures.scorer("accuracy")
