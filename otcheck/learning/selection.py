"""The choice of LALOT's parameters: a walk downhill in held-out KL, with warm starts."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from otcheck.learning.alternation import Alternation, mean_logits, null_model
from otcheck.learning.calibration import Calibration, calibrate
from otcheck.learning.checks import Floats
from otcheck.learning.design import Design
from otcheck.learning.kernels import cost_of, initial_kernel
from otcheck.learning.losses import Loss

_ROUNDS, _TOLERANCE = 4, 1e-3
_WORTHWHILE = 1e-3  # The share of the KL that a move must gain.
_SURELY_TRIED, _WEAKEST = -4, -18  # Levels of the penalty.
_FIRST_LAM = 2.5
_MOST_MOVES = 16
_MOST_WORK = 2_000_000  # For one evaluation of the loss on all folds, in entries of a plan.
_FEWEST_ROWS = 1500


@dataclass(frozen=True)
class SettingsGrid:
    """The values on offer, each list rising."""

    losses: Sequence[str]
    lams: Sequence[float]
    shrinkages: Sequence[float]
    Cs: Sequence[float]


class Setting(NamedTuple):
    """α is 10^(level/2) times the loss's curvature, so that a level means the same for any loss."""

    loss: str
    lam: float
    shrinkage: float
    C: float
    level: int


class Trial(NamedTuple):
    """A setting, the arguments of `LALOT` that it stands for on all rows, and how it did."""

    setting: Setting
    parameters: dict[str, Any]
    calibration: Calibration


class _Fold(NamedTuple):
    design: Design
    D: Floats
    held_out: Any


class Search:
    """Walks down the penalty's path, then moves one parameter at a time while that helps."""

    def __init__(
        self,
        X: Any,
        D: Floats,
        splits: Iterable[tuple[Any, Any]],
        *,
        cost: Floats | None,
        calibrated: bool,
        report: Callable[[Trial], None],
    ) -> None:
        self._D, self._cost, self._report = D, cost, report
        kept = list(_affordable(splits, X, D.shape[1]))
        self._folds = [_Fold(Design(X[train]), D[train], X[test]) for train, test in kept]
        # A gain above 1 makes up for shrinkage, which a fit on many more rows will not have.
        most_gain = 2.0 if 3 * len(kept[0][0]) > len(D) else 1.0
        self._gains = (0.25, most_gain) if calibrated else None
        self._held_out = np.vstack([D[test] for _, test in kept])
        self._centres = np.vstack([np.tile(mean_logits(D[a]), (len(b), 1)) for a, b in kept])
        self._best_starts = [null_model(fold.design, fold.D) for fold in self._folds]
        self._last_starts = self._best_starts
        self.trials: dict[Setting, Trial] = {}
        self.best: Trial

    def run(self, grid: SettingsGrid) -> Trial:
        """The best trial found."""
        unit = 1.0 if self._cost is None else self._cost.max() or 1.0
        lam = min(grid.lams, key=lambda lam: abs(math.log(lam * unit / _FIRST_LAM)))
        if "debiased" not in grid.losses:
            lam = grid.lams[-1]
        self._follow_path(Setting(grid.losses[0], lam, grid.shrinkages[-1], grid.Cs[-1], 0))
        limit = len(self.trials) + _MOST_MOVES
        while len(self.trials) < limit:
            untried = (move for move in _moves(self.best.setting, grid) if move not in self.trials)
            if (move := next(untried, None)) is None:
                break
            self._try(move, self._best_starts)
        return self.best

    def mean_theta(self) -> Floats:
        """The best trial's hypothesis on standardised features, averaged over the folds."""
        return np.mean(self._best_starts, axis=0)

    def _follow_path(self, setting: Setting) -> None:
        """From a penalty that flattens even the widest axis of the features, downward."""
        widest = max(self._folds[0].design.principal_axes[0][-1], 1.0)
        top = math.ceil(2 * math.log10(3 * widest / (self._D.shape[1] - 1)))
        for level in range(top, _WEAKEST - 1, -1):
            self._try(setting._replace(level=level), self._last_starts)
            if level <= _SURELY_TRIED and self.best.setting.level >= level + 2:
                break

    def _try(self, setting: Setting, starts: Sequence[Floats]) -> None:
        # A prior on W weighs the same against the sum of the losses whatever the number of rows.
        weight = 10 ** (setting.level / 2) * self._curvature(setting) * len(self._folds[0].D)
        thetas, logits = [], []
        for fold, start in zip(self._folds, starts, strict=True):
            run = Alternation(
                fold.design,
                fold.D,
                lam=setting.lam,
                debiased=setting.loss == "debiased",
                alpha=weight / len(fold.D),
                C=setting.C,
                shrinkage=setting.shrinkage,
                cost=self._cost,
                theta=start,
            )
            list(run.rounds(_ROUNDS, _TOLERANCE))
            weights, intercepts = fold.design.unscaled(run.theta)
            thetas.append(run.theta)
            logits.append(fold.held_out @ weights.T + intercepts)
        self._last_starts = thetas
        fitted = calibrate(np.vstack(logits), self._centres, self._held_out, self._gains)
        parameters = setting._asdict() | {"alpha": weight / len(self._D)}
        del parameters["level"]
        trial = Trial(setting, parameters, fitted)
        better = not self.trials or _beats(trial, self.best)
        self.trials[setting] = trial
        if better:
            self.best, self._best_starts = trial, thetas
        self._report(trial)

    def _curvature(self, setting: Setting) -> float:
        """The trace of the loss's Hessian in the logits, at the mean distribution."""
        D = self._D
        M = cost_of(initial_kernel(D, setting.shrinkage)) if self._cost is None else self._cost
        logits = np.broadcast_to(mean_logits(D), D.shape)
        hessian = Loss(D, M, setting.lam, setting.loss == "debiased").curvature(logits)
        return max(float(np.trace(hessian)), 1e-3 * M.max())


def _beats(trial: Trial, best: Trial) -> bool:
    """Whether the trial gains enough: for a change in more than α, a standard error as well."""
    gains = best.calibration.row_kl - trial.calibration.row_kl
    needed = _WORTHWHILE * best.calibration.kl + 1e-12
    if trial.setting._replace(level=best.setting.level) != best.setting:
        needed = max(needed, gains.std() / math.sqrt(len(gains)))
    return bool(gains.mean() > needed)


def _moves(setting: Setting, grid: SettingsGrid) -> Iterator[Setting]:
    """The neighbours of a setting."""
    for field, values in (("lam", grid.lams), ("shrinkage", grid.shrinkages), ("C", grid.Cs)):
        index = values.index(getattr(setting, field))
        for neighbour in (index - 1, index + 1):
            if 0 <= neighbour < len(values):
                change: dict[str, Any] = {field: values[neighbour]}
                yield setting._replace(**change)
    for level in (setting.level + 1, max(setting.level - 1, _WEAKEST)):
        yield setting._replace(level=level)
    for loss in grid.losses:
        if loss != setting.loss:
            # The entropic loss blurs unless λ is large.
            yield setting._replace(
                loss=loss, lam=grid.lams[-1] if loss == "entropic" else setting.lam
            )


def _affordable(
    splits: Iterable[tuple[Any, Any]], X: Any, labels: int
) -> Iterator[tuple[Any, Any]]:
    """As many splits as the bound on work allows; if none, the first with fewer training rows."""
    features = (X.nnz if sparse.issparse(X) else np.count_nonzero(X)) / X.shape[0]
    rows = max(_FEWEST_ROWS, int(_MOST_WORK / (labels**2 + 50 + features / 10)))
    for number, (train, test) in enumerate(splits):
        if len(train) > rows:
            if number == 0:
                yield train[np.linspace(0, len(train) - 1, rows).astype(int)], test
            return
        rows -= len(train)
        yield train, test
