"""Weights, groups and the labels' names, alone and through scikit-learn's tools."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import rel_entr
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import otcheck as oc
from otcheck.learning.measures import MEASURES

FILES = Path(__file__).parent / "files"
X, D = np.hsplit(np.loadtxt(FILES / "spaces.txt"), 2)
LABELS = pd.DataFrame(D, columns=["joy", "fear", "anger"])
GROUPS, WEIGHTS = np.arange(12) % 4, np.arange(12)
QUICK = oc.LALOTCV(cv=2, losses="debiased", lams=2, shrinkages=1, Cs=np.inf)
BOTH = pytest.mark.parametrize("model", [oc.LALOT(), QUICK], ids=["LALOT", "LALOTCV"])


@BOTH
def test_a_pipeline_scores_the_same_with_routing_on(model):
    pipeline = make_pipeline(StandardScaler(), model)
    expected = cross_val_score(pipeline, X, D, cv=2)
    with config_context(enable_metadata_routing=True):
        assert cross_val_score(pipeline, X, D, cv=2) == pytest.approx(expected)


def test_weights_reach_score_and_scorer():
    expected = []
    for train, test in KFold(2).split(X):
        kl = rel_entr(D[test], oc.LALOT().fit(X[train], D[train]).predict(X[test])).sum(axis=1)
        expected.append(-kl @ WEIGHTS[test] / WEIGHTS[test].sum())
    routed = {"cv": 2, "params": {"sample_weight": WEIGHTS}}
    with config_context(enable_metadata_routing=True):
        model = oc.LALOT().set_score_request(sample_weight=True)
        scorer = oc.measures.scorer("kl").set_score_request(sample_weight=True)
        assert cross_val_score(model, X, D, **routed) == pytest.approx(expected)
        scores = cross_validate(oc.LALOT(), X, D, scoring={"kl": scorer}, **routed)
        assert scores["test_kl"] == pytest.approx(expected)


@pytest.mark.parametrize("measure", MEASURES.values())
def test_a_weight_counts_as_repeated_rows(measure):
    repeated = (np.repeat(rows, WEIGHTS, axis=0) for rows in (D, D[::-1]))
    assert measure(D, D[::-1], sample_weight=WEIGHTS) == pytest.approx(measure(*repeated))


@pytest.mark.parametrize("weights", [WEIGHTS[1:], -WEIGHTS, 0 * WEIGHTS, WEIGHTS * np.nan])
def test_faulty_weights_are_refused(weights):
    with pytest.raises(oc.InputError, match="sample_weight"):
        oc.LALOT().fit(X, D).score(X, D, weights)


@pytest.mark.parametrize(
    ("cv", "splitter"),
    [(GroupKFold(2), GroupKFold(2)), (2, GroupKFold(2, shuffle=True, random_state=0))],
)
def test_groups_make_the_inner_folds(cv, splitter):
    names = np.array(list("abcd"))[GROUPS]
    given = clone(QUICK).set_params(cv=list(splitter.split(X, groups=names))).fit(X, D)
    model = clone(QUICK).set_params(cv=cv)
    assert model.fit(X, D, groups=pd.Series(names)).cv_results_ == given.cv_results_
    with config_context(enable_metadata_routing=True):
        model = clone(model) if cv != 2 else clone(model).set_fit_request(groups=True)
        assert make_pipeline(model).fit(X, D, groups=names)[-1].cv_results_ == given.cv_results_


@pytest.mark.parametrize("groups", [GROUPS[1:], 0 * GROUPS, ["a", None] * 6, [1, np.nan] * 6])
def test_faulty_groups_are_refused(groups):
    with pytest.raises(oc.InputError, match="groups"):
        clone(QUICK).fit(X, D, groups=groups)


def test_metadata_meant_for_others_passes_by():
    expected = cross_val_score(QUICK, X, D, cv=GroupKFold(2), groups=GROUPS)
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler(with_mean=False, with_std=False).set_fit_request(sample_weight=True)
        scores = cross_val_score(
            make_pipeline(scaler, QUICK),
            X,
            D,
            cv=GroupKFold(2),
            scoring=oc.measures.scorer("kl"),
            params={"groups": GROUPS, "sample_weight": WEIGHTS},
        )
    assert scores == pytest.approx(expected)


@BOTH
@pytest.mark.parametrize("labels", [LABELS, pd.DataFrame(D)])
def test_labels_in_another_order_are_refused(model, labels):
    model = pickle.loads(pickle.dumps(clone(model).fit(X, labels)))
    assert model.score(X, labels) == model.score(X, D)
    with pytest.raises(oc.InputError, match=r"at fit they are.*same order"):
        model.score(X, labels.iloc[:, ::-1])
    assert model.fit(X, D).score(X, labels.iloc[:, ::-1]) == model.score(X, D[:, ::-1])


def test_renamed_labels_are_paired_aloud():
    model = oc.LALOT().fit(X, LABELS)
    with pytest.warns(UserWarning, match="paired by position"):
        assert model.score(X, LABELS.add_prefix("true ")) == model.score(X, D)


def test_scorers_and_measures_see_the_order_too():
    scorer = pickle.loads(pickle.dumps(oc.measures.scorer("kl")))
    search = GridSearchCV(make_pipeline(oc.LALOT()), {}, cv=2, scoring=scorer).fit(X, LABELS)
    assert scorer(search, X, LABELS) == -oc.measures.kl(D, search.predict(X))
    with pytest.raises(oc.InputError, match="same order"):
        scorer(search, X, LABELS.iloc[:, ::-1])
    with pytest.raises(oc.InputError, match="same order"):
        oc.measures.cosine(LABELS, LABELS.iloc[:, ::-1])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_estimators_pickled_by_the_first_release_still_work():
    for model, predicted, score in pickle.loads((FILES / "first-release.pickle").read_bytes()):
        np.testing.assert_allclose(model.predict(X), predicted)
        assert model.score(X, LABELS) == pytest.approx(score)
        fresh = clone(model).fit(X, D).predict(X)
        np.testing.assert_allclose(model.fit(X, LABELS).predict(X), fresh)
