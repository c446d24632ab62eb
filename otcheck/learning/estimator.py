"""What the scikit-learn estimators share: the hypothesis h(x) = softmax(Wx + b) and its input."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import GroupKFold, KFold
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from otcheck.errors import InputError
from otcheck.learning import checks, measures
from otcheck.learning.checks import Floats

MOST_LABELS = 500


class SoftmaxRegressor(RegressorMixin, BaseEstimator):
    """A subclass's `fit` sets `coef_` (labels × features) and `intercept_`, for unscaled X."""

    coef_: Floats
    intercept_: Floats

    def predict(self, X: Any) -> Floats:
        """A distribution over the labels for each row of X."""
        check_is_fitted(self, "coef_")
        with np.errstate(over="ignore", invalid="ignore"):
            logits = self._features(X, reset=False) @ self.coef_.T + self.intercept_
        if (entry := checks.first_non_finite(logits)) is not None:
            raise InputError(f"Row {entry[0]} of X is so large that its logits overflow.")
        return softmax(logits, axis=1)

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Minus the mean KL(y ‖ prediction), so that higher is better. The mean may be weighted."""
        checks.same_labels("y", y, getattr(self, "label_names_in_", None), "at fit")
        return -measures.kl(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        tags.target_tags.positive_only = True
        return tags

    def _training_data(self, X: Any, y: Any) -> tuple[Any, Floats]:
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        X, D = self._features(X, reset=True), checks.distributions("y", y)
        checks.same_rows(X, "y", D)
        if not 2 <= D.shape[1] <= MOST_LABELS:
            raise InputError(f"y has {D.shape[1]} columns; from 2 to {MOST_LABELS} labels are fit.")
        self.label_names_in_ = checks.column_names(y)
        return X, D

    def _features(self, X: Any, *, reset: bool) -> Any:
        try:
            X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=reset)
        except ValueError as error:
            raise InputError(str(error)) from error
        return checks.floats_or_sparse("X", X)


def shuffled_folds(most: int, rows: int, groups: Any, seed: Any) -> KFold | GroupKFold:
    """Up to `most` folds, which keep the rows of a group together."""
    if groups is None:
        return KFold(min(most, rows), shuffle=True, random_state=seed)
    if (distinct := len(np.unique(groups))) < 2:
        raise InputError("groups holds one value only; validation needs at least 2 groups.")
    return GroupKFold(min(most, distinct), shuffle=True, random_state=seed)
