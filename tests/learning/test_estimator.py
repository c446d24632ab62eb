"""scikit-learn's own checks.

Those that fit draw real targets, not distributions, and cannot apply as they stand. They run on
subclasses that turn each target t into the two labels (σ(t), σ(−t)), and predictions back.
"""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import r2_score
from sklearn.utils.estimator_checks import check_estimator, parametrize_with_checks

import otcheck as oc


class RealTargets:
    def fit(self, X, y):
        t = np.asarray(y)
        if y is not None and t.size and t.dtype.kind != "c" and np.isfinite(t.astype(float)).all():
            t = t.astype(float).reshape(len(t), -1)
            self.centre_ = t.mean(axis=0)
            y = expit(np.hstack([t - self.centre_, self.centre_ - t])) / t.shape[1]
        return super().fit(X, y)

    def predict(self, X):
        up, down = np.hsplit(super().predict(X), 2)
        return np.log(up / down) + self.centre_

    def score(self, X, y):
        return r2_score(y, self.predict(X))


class LALOT(RealTargets, oc.LALOT):
    pass


class LALOTCV(RealTargets, oc.LALOTCV):
    pass


@parametrize_with_checks(
    [LALOT(), LALOTCV(cv=2, losses="debiased", lams=2, shrinkages=1, Cs=np.inf)]
)
def test_check_passes_once_its_targets_are_on_the_simplex(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [oc.LALOT(), oc.LALOTCV()])
def test_checks_as_they_stand_fail_only_because_their_targets_are_refused(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) >= 10
    for result in results:
        if result["status"] == "failed":
            error = result["exception"].__cause__ or result["exception"]
            assert isinstance(error, oc.InputError), result["check_name"]
            assert "y" in str(error).replace("[", " ").split(), result["check_name"]
