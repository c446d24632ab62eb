import math
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import otcheck as oc
from otcheck.learning.kernels import cost_of, initial_kernel

pytestmark = pytest.mark.filterwarnings("error")
BOTH_LOSSES = pytest.mark.parametrize("loss", ["entropic", "debiased"])


@BOTH_LOSSES
@pytest.mark.parametrize("lam", [0.3, 5, 300])
@pytest.mark.parametrize("C", [0.02, 1, math.inf])
def test_objective_never_rises(planted, loss, lam, C):
    X, D, _ = planted(rows=40, votes=6)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*collapsed")
        history = oc.LALOT(loss=loss, lam=lam, C=C).fit(X, D).history_
    assert (np.diff(history) <= 0).all()
    assert history[-1] < history[0]


def test_history_ends_at_the_stated_objective(planted):
    X, D, _ = planted(votes=6)
    model = oc.LALOT(lam=8, C=2, alpha=0.05).fit(X, D)
    transport = oc.sinkhorn(model.predict(X), D, model.cost_, lam=8).objective.mean()
    drift = np.sum((model.kernel_ - initial_kernel(D)) ** 2)
    weights = np.sum((model.coef_ * X.std(axis=0)) ** 2)
    assert model.history_[-1] == pytest.approx(transport + drift + 0.025 * weights, abs=1e-10)
    assert drift > 1e-3
    assert np.linalg.eigvalsh(model.kernel_).min() > -1e-12
    np.testing.assert_array_equal(model.cost_, cost_of(model.kernel_))


@pytest.mark.parametrize("options", [{"loss": "debiased", "lam": 2}, {"lam": 100}])
def test_planted_model_is_recovered(options):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(150, 4)) * [1, 10, 0.1, 1] + 3
    W, b = generator.normal(size=(5, 4)) / [2, 20, 0.2, 2], generator.normal(size=5)
    W, b = W - W.mean(axis=0), b - b.mean()
    model = oc.LALOT(alpha=0, **options).fit(X, softmax((X - 3) @ W.T + b, axis=1))
    np.testing.assert_allclose(model.coef_, W, rtol=0.01, atol=1e-3)


def test_small_lam_blurs_the_entropic_loss_only(planted):
    X, D, _ = planted()
    blurred, sharp = (oc.LALOT(lam=1, alpha=0, loss=loss) for loss in ("entropic", "debiased"))
    assert -blurred.fit(X, D).score(X, D) > 0.05
    assert -sharp.fit(X, D).score(X, D) < 1e-6


def test_kernel_can_be_fixed(planted):
    X, D, _ = planted(votes=6)
    held = oc.LALOT(C=math.inf).fit(X, D)
    np.testing.assert_allclose(held.kernel_, initial_kernel(D), rtol=1e-13)
    given = oc.LALOT(cost=1000 * held.cost_, lam=held.lam / 1000).fit(X, D)
    assert given.kernel_ is None
    np.testing.assert_array_equal(given.cost_, 1000 * held.cost_)
    np.testing.assert_allclose(given.predict(X), held.predict(X), atol=1e-5)


@pytest.mark.parametrize(
    "change",
    [sparse.csr_matrix, sparse.coo_array, pd.DataFrame, np.ndarray.tolist, lambda X: 1e9 * X - 7],
)
def test_form_and_units_of_the_features_do_not_matter(planted, change):
    X, D, _ = planted(votes=6)
    X[X < 0] = 0
    model = oc.LALOT(loss="debiased", lam=2)
    expected = clone(model).fit(X, D).predict(X)
    predicted = model.fit(change(X), pd.DataFrame(D)).predict(change(X))
    np.testing.assert_allclose(predicted, expected, atol=1e-7)


def test_wide_sparse_features_are_never_made_dense():
    X = sparse.eye_array(4000, 300_000, format="csr")  # 9.6 GB if dense
    D = np.tile([[0.9, 0.1], [0.2, 0.8]], (2000, 1))
    model = oc.LALOT(alpha=1e-5, loss="debiased", lam=1, tol=0.01).fit(X, D)
    assert -model.score(X, D) < 0.01


def test_works_in_pipelines_searches_and_pickles(planted):
    X, D, _ = planted(votes=50)
    pipeline = make_pipeline(StandardScaler(), oc.LALOT())
    for scoring in (None, oc.measures.scorer("cosine")):
        search = GridSearchCV(pipeline, {"lalot__lam": [0.1, 30]}, cv=2, scoring=scoring).fit(X, D)
        assert search.best_params_ == {"lalot__lam": 30}
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


def test_warns_when_not_converged_and_shows_progress(planted, capsys):
    X, D, _ = planted()
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = oc.LALOT(max_iter=1, verbose=True).fit(X, D)
    assert (model.converged_, model.n_iter_) == (False, 1)
    assert f"round 1: objective {model.history_[-1]:.8g}" in capsys.readouterr().err


@pytest.mark.parametrize(
    "option",
    [
        {"lam": 0},
        {"lam": math.inf},
        {"C": -1},
        {"C": math.nan},
        {"alpha": -1},
        {"loss": "kl"},
        {"shrinkage": 2},
        {"cost": np.ones((3, 3))},
        {"cost": -np.ones((4, 4))},
        {"max_iter": 0},
        {"tol": "small"},
    ],
)
def test_bad_parameter_is_named(planted, option):
    with pytest.raises(oc.InputError, match=f"^{next(iter(option))}"):
        oc.LALOT(**option).fit(*planted()[:2])


@pytest.mark.parametrize(
    ("X", "D", "message"),
    [
        ([[1], [2]], [[3, 1], [1, 1]], "sums to 4.*counts"),
        ([[1], [2]], [[1.5, -0.5], [1, 0]], "negative"),
        ([[1], [2]], [0, 1], "samples × labels"),
        ([[1], [2]], [[1], [1]], "from 2 to 500 labels"),
        ([[1], [2]], np.eye(2, 501), "from 2 to 500 labels"),
        ([[1], [2]], [[1, 0]], "2 rows"),
        ([[1], [np.nan]], np.eye(2), "NaN"),
    ],
)
def test_bad_data_is_named(X, D, message):
    with pytest.raises(oc.InputError, match=message):
        oc.LALOT().fit(X, D)


def test_warns_when_the_loss_has_lost_its_meaning(planted):
    X, D, _ = planted()
    with pytest.warns(UserWarning, match="collapsed"):
        oc.LALOT(C=1e-6).fit(X, D)
    with pytest.warns(UserWarning, match="not positive semi-definite"):
        oc.LALOT(loss="debiased", cost=np.eye(4)).fit(X, D)


def test_with_no_cost_only_the_entropy_is_left(planted):
    X, D, _ = planted()
    np.testing.assert_allclose(
        oc.LALOT(cost=np.zeros((4, 4))).fit(X, D).predict(X), 0.25, atol=1e-3
    )


def test_overflowing_features_are_refused_in_predict(planted):
    X, D, _ = planted()
    with pytest.raises(oc.InputError, match="overflow"):
        oc.LALOT().fit(X * 1e-200, D).predict(X * 1e200)
