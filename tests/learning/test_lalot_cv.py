import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.model_selection import KFold, cross_val_score

import otcheck as oc
from otcheck.learning import selection
from otcheck.learning.calibration import calibrate
from otcheck.learning.max_entropy import MaxEntropy

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "kind",
    [
        {"signal": 0, "votes": 10},
        {"signal": 3, "votes": 100},
        {"imbalance": 1.5, "labels": 6, "votes": 8},
        {"features": 300, "votes": 30},
    ],
    ids=["no signal", "strong signal", "rare labels", "more features than rows"],
)
def test_keeps_up_with_max_entropy_on_its_own_model(planted, kind):
    X, D, _ = planted(rows=2250, **kind)
    ours, theirs = (model.fit(X[:250], D[:250]) for model in (oc.LALOTCV(cv=3), MaxEntropy()))
    assert ours.score(X[250:], D[250:]) / theirs.score(X[250:], D[250:]) < 1.03


def test_max_entropy_recovers_a_planted_model(planted):
    X, D, _ = planted()
    assert -MaxEntropy().fit(X, D).score(X, D) < 1e-7


@pytest.mark.parametrize("model", [oc.LALOT(), oc.LALOTCV(cv=2)], ids=["LALOT", "LALOTCV"])
@pytest.mark.parametrize("row", [[0.25] * 4, [0.7, 0.2, 0.1], [0.5, 0.5, 0, 0], [1, 0]])
@pytest.mark.parametrize("X", [np.ones((2, 1)), np.zeros((6, 3)), np.eye(6)], ids=len)
def test_labels_that_never_vary_are_predicted(model, row, X):
    D = np.tile(row, (len(X), 1))
    np.testing.assert_allclose(model.fit(X, D).predict(X), D, atol=0.02)


def test_score_is_that_of_plain_cross_validation(planted):
    X, D, _ = planted(rows=90, votes=20)
    folds = KFold(3)
    model = oc.LALOTCV(cv=folds, calibrate=False).fit(X, D)
    on_two_thirds = model.best_params_ | {"alpha": model.best_params_["alpha"] * 3 / 2}
    scores = cross_val_score(oc.LALOT(**on_two_thirds), X, D, cv=folds)
    assert model.best_score_ == pytest.approx(scores.mean(), rel=0.01)
    assert model.best_score_ in model.cv_results_["mean_test_score"]
    np.testing.assert_array_equal(model.predict(X), model.best_estimator_.predict(X))


def test_the_debiased_loss_is_chosen_where_the_other_blurs(planted):
    X, D, _ = planted(rows=60)
    model = oc.LALOTCV(lams=1, shrinkages=1, Cs=math.inf, cv=2).fit(X, D)
    assert model.best_params_["loss"] == "debiased"


def test_every_parameter_is_searched_within_its_offer(planted, capsys):
    X, D, _ = planted(rows=40, votes=20)
    model = oc.LALOTCV(lams=[9, 3], Cs=[5, math.inf], shrinkages=[0.2, 1], cv=2, verbose=True)
    tried = pd.DataFrame(model.fit(X, D).cv_results_)
    assert [set(tried[name]) for name in ("loss", "lam", "C", "shrinkage")] == [
        {"entropic", "debiased"},
        {3, 9},
        {5, math.inf},
        {0.2, 1},
    ]
    assert tried.alpha.max() > 100 * tried.alpha.min()
    assert capsys.readouterr().err.count("held-out KL") == len(tried)


def test_a_fixed_cost_and_feature_names_are_kept(planted):
    X, D, _ = planted(rows=40, votes=20)
    frame, M = pd.DataFrame(X, columns=list("abcd")), abs(np.arange(4) - np.arange(4)[:, None])
    model = oc.LALOTCV(cost=M, lams=1.0, cv=2).fit(frame, D)
    np.testing.assert_array_equal(model.cost_, M)
    assert model.best_estimator_.predict(frame).shape == model.predict(frame).shape == D.shape


def test_large_data_is_searched_on_part_of_one_fold(planted, monkeypatch):
    monkeypatch.setattr(selection, "_MOST_WORK", 1)
    monkeypatch.setattr(selection, "_FEWEST_ROWS", 100)
    sizes, design = [], selection.Design
    monkeypatch.setattr(selection, "Design", lambda X: sizes.append(len(X)) or design(X))
    X, D, truth = planted(rows=1000, votes=30)
    model = oc.LALOTCV().fit(X, D)
    assert sizes == [100]
    assert model.gain_ <= 1
    assert -model.score(X, truth) < 0.002


def test_calibration_undoes_a_known_distortion():
    signal = np.random.default_rng(0).normal(size=(5000, 3))
    centre, shift = np.array([1.0, 0, -1]), np.array([0.3, -0.3, 0])
    D = softmax(centre + 0.6 * signal + shift, axis=1)
    fitted = calibrate(centre + signal, centre, D, (0.25, 2))
    assert [fitted.gain, *fitted.shift] == pytest.approx([0.6, *shift], abs=2e-3)


@pytest.mark.parametrize(
    "option",
    [
        {"lams": []},
        {"lams": [1, -1]},
        {"Cs": [0]},
        {"shrinkages": [1.5]},
        {"losses": ["kl"]},
        {"cv": 1},
        {"cv": KFold(500)},
        {"cv": [([0, 1], [900])]},
        {"cv": []},
    ],
)
def test_bad_parameter_is_named(planted, option):
    with pytest.raises(oc.InputError, match=next(iter(option))):
        oc.LALOTCV(**option).fit(*planted()[:2])
