"""Cross-validation of the learner, and its risk bounds evaluated on a fit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.utils.validation import has_fit_parameter

from otcheck.errors import InputError
from otcheck.learning import bounds, checks
from otcheck.learning.checks import Floats
from otcheck.learning.datasets import Dataset
from otcheck.learning.design import Design
from otcheck.learning.estimator import shuffled_folds
from otcheck.learning.kernels import broken_triangles
from otcheck.learning.lalot import LALOT
from otcheck.learning.lalot_cv import LALOTCV
from otcheck.learning.losses import sinkhorn_losses
from otcheck.learning.max_entropy import MaxEntropy
from otcheck.learning.measures import MEASURES

_FEWEST_TRAINING_ROWS = 3


@dataclass(frozen=True)
class Fit:
    """A transport learner on one fold. Risks are means of the Sinkhorn loss ⟨P^λ, M⟩."""

    model: LALOT
    gain: float | None  # Of the calibration, if there was one.
    train_risk: float
    test_risk: float
    broken_triangles: int
    radius: float
    complexity: float
    bounds: Mapping[str, bounds.Bound]

    @property
    def gap(self) -> float:
        """The observed counterpart of R − R̂."""
        return self.test_risk - self.train_risk


@dataclass(frozen=True)
class Assessment:
    """`scores[model][measure]` and `fits[model]` hold an entry for each fold."""

    scores: Mapping[str, Mapping[str, Floats]]
    fits: Mapping[str, Sequence[Fit]]
    folds: int
    seed: int
    delta: float


def contestants(*, tune: bool) -> dict[str, Any]:
    """The two baselines and the learner; if `tune`, also the learner with inner validation."""
    models = {"Mean": DummyRegressor(), "Max-entropy": MaxEntropy(), "LALOT": LALOT()}
    return models | {"LALOTCV": LALOTCV()} if tune else models


def assess(
    data: Dataset,
    models: Mapping[str, Any],
    *,
    folds: int,
    seed: int,
    delta: float,
    done: Callable[[str], None],
) -> Assessment:
    """Fit each model on each of `folds` shuffled folds. `done` hears of each fit.

    The data's groups stay together, in the inner folds too. Its weights count in the scores only.
    """
    X, D = data
    folds, delta = checks.count("folds", folds, least=2), checks.probability("delta", delta)
    if checks.count("seed", seed, least=0) >= 2**32:
        raise InputError(f"seed is {seed}; it must be below 2**32.")
    splits = _splits(data, folds, seed)
    scores = {name: {measure: np.empty(folds) for measure in MEASURES} for name in models}
    fits: dict[str, list[Fit]] = {}
    for fold, (train, test) in enumerate(splits):
        weights = None if data.sample_weight is None else data.sample_weight[test]
        for name, prototype in models.items():
            extra = {}
            if data.groups is not None and has_fit_parameter(prototype, "groups"):
                extra["groups"] = data.groups[train]
            model = clone(prototype).fit(X[train], D[train], **extra)
            predicted = model.predict(X[test])
            for measure, function in MEASURES.items():
                scores[name][measure][fold] = function(D[test], predicted, sample_weight=weights)
            if isinstance(model, LALOT | LALOTCV):
                fit = examine(model, (X[train], D[train]), (X[test], D[test]), delta)
                fits.setdefault(name, []).append(fit)
            done(f"fold {fold + 1}, {name}: KL {scores[name]['kl'][fold]:#.4g}")
    return Assessment(scores, fits, folds, seed, delta)


def _splits(data: Dataset, folds: int, seed: int) -> list[tuple[Any, Any]]:
    rows, groups = len(data.D), data.groups
    if folds > rows or rows * (folds - 1) // folds < _FEWEST_TRAINING_ROWS:
        raise InputError(
            f"{rows} rows are too few for {folds} folds: each fold needs a row to test on and "
            f"{_FEWEST_TRAINING_ROWS} to train on."
        )
    splits = list(shuffled_folds(folds, rows, groups, seed).split(data.D, groups=groups))
    if groups is not None and (
        len(splits) < folds or any(len(np.unique(groups[train])) < 2 for train, _ in splits)
    ):
        raise InputError(
            f"{len(np.unique(groups))} groups do not make {folds} folds: each fold needs a group "
            "to test on and 2 to train on. Change the number of folds, or use finer groups."
        )
    weights = data.sample_weight
    if weights is not None and not all(weights[test].any() for _, test in splits):
        raise InputError("All the test rows of one fold have the weight 0. Use fewer folds.")
    return splits


def examine(
    predictor: LALOT | LALOTCV, train: tuple[Any, Floats], test: tuple[Any, Floats], delta: float
) -> Fit:
    """The bounds for the smallest class of norm-bounded linear logits that holds the predictor."""
    model, gain = predictor, None
    if isinstance(predictor, LALOTCV):
        model, gain = predictor.best_estimator_, predictor.gain_
    M, design = model.cost_, Design(train[0])
    m = design.shape[0]
    theta = design.standardised(predictor.coef_, predictor.intercept_)
    radii = np.linalg.norm(theta - theta.mean(axis=1, keepdims=True), axis=0)
    # Jensen's inequality: the unit ball's complexity is at most √Σ‖(z_i, 1)‖² / m.
    per_radius = float(np.sqrt(design.squared_norm() + m)) / m
    setting: dict[str, Any] = {
        "m": m,
        "delta": delta,
        "labels": len(M),
        "lam": model.lam,
        "max_cost": M.max(),
    }
    radius = float(radii.max())
    complexity, mean_complexity = radius * per_radius, radii.mean() * per_radius
    train_risk, test_risk = (
        float(sinkhorn_losses(predictor.predict(X), D, M, model.lam).mean())
        for X, D in (train, test)
    )
    evaluated = {
        "Eq. 20": bounds.eq20(complexity=complexity, **setting),
        "Theorem 5": bounds.theorem5(complexity=complexity, **setting),
        "Theorem 5, repaired": bounds.theorem5_repaired(complexity=mean_complexity, **setting),
    }
    return Fit(
        model, gain, train_risk, test_risk, broken_triangles(M), radius, complexity, evaluated
    )
