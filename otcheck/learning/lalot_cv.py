"""LALOT with its parameters chosen by inner validation."""

import sys
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv
from sklearn.utils.metadata_routing import get_routing_for_object
from threadpoolctl import threadpool_limits

from otcheck.errors import InputError
from otcheck.learning import checks
from otcheck.learning.alternation import mean_logits
from otcheck.learning.checks import Floats
from otcheck.learning.estimator import SoftmaxRegressor, shuffled_folds
from otcheck.learning.lalot import LALOT, LOSSES, checked_firmness, checked_loss, checked_shrinkage
from otcheck.learning.selection import Search, SettingsGrid, Trial


class LALOTCV(SoftmaxRegressor):
    """`LALOT` with the loss, λ, the shrinkage, C and α chosen for the least held-out KL.

    The search follows α's path and then moves to neighbouring values while that gains more than a
    standard error; it does not try every combination. On large data it uses only some of the
    folds, or part of one.

    Parameters
    ----------
    losses, lams, shrinkages, Cs : The values on offer for `LALOT`'s parameters.
    cost : A fixed M, which makes `shrinkages` and `Cs` idle.
    calibrate : Whether to rescale the logits by a gain and a shift fitted on the held-out rows.
    cv, random_state : A number of shuffled folds and their seed, or a splitter or list of splits.
    verbose : Whether to print each trial to standard error.

    Attributes
    ----------
    best_params_, best_score_ : The choice, and minus its held-out KL.
    best_estimator_ : The `LALOT` with those parameters, fitted on all rows from the mean of the
        folds' fits, and not calibrated. Its `kernel_`, `cost_` and `history_` are also here.
    coef_, intercept_, gain_ : The calibrated hypothesis, and the factor applied to the weights.
    cv_results_ : Each trial's parameters and `mean_test_score`, as columns.
    """

    # Groups that are meant for an outer splitter pass by, unless `cv` needs them too.
    __metadata_request__fit: ClassVar = {"groups": False}

    def __init__(
        self,
        *,
        losses: Sequence[str] = LOSSES,
        lams: Sequence[float] = (1.0, 2.5, 6.0, 15.0, 40.0),
        shrinkages: Sequence[float] = (0.0, 0.5, 1.0),
        Cs: Sequence[float] = (1.0, 10.0, 100.0),
        cost: ArrayLike | None = None,
        calibrate: bool = True,
        cv: Any = 5,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.losses = losses
        self.lams = lams
        self.shrinkages = shrinkages
        self.Cs = Cs
        self.cost = cost
        self.calibrate = calibrate
        self.cv = cv
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the parameters, then fit all of X and y, whose rows are distributions.

        `groups` goes to the splitter. If `cv` is a number, no group is split between folds.
        """
        features, D = self._training_data(X, y)
        cost = None if self.cost is None else checks.cost("cost", self.cost, D.shape[1])
        varied = slice(None) if cost is None else slice(-1, None)
        grid = SettingsGrid(
            _offered("losses", self.losses, checked_loss),
            _offered("lams", self.lams, checks.number),
            _offered("shrinkages", self.shrinkages, checked_shrinkage)[varied],
            _offered("Cs", self.Cs, checked_firmness)[varied],
        )
        splits = self._splits(features, D, groups)
        with threadpool_limits(1):
            search = Search(
                features, D, splits, cost=cost, calibrated=self.calibrate, report=self._report
            )
            best = search.run(grid)
        trials = search.trials.values()
        self.cv_results_ = {
            name: [trial.parameters[name] for trial in trials] for name in best.parameters
        } | {"mean_test_score": [-trial.calibration.kl for trial in trials]}
        self.best_params_, self.best_score_ = best.parameters, -best.calibration.kl
        model = LALOT(**best.parameters, cost=cost, verbose=self.verbose)
        model._fit(X, y, start=search.mean_theta())
        self.best_estimator_ = model
        self.kernel_, self.cost_, self.history_ = model.kernel_, model.cost_, model.history_
        self.gain_ = gain = best.calibration.gain
        self.coef_ = gain * model.coef_
        self.intercept_ = (
            gain * model.intercept_ + (1 - gain) * mean_logits(D) + best.calibration.shift
        )
        return self

    def get_metadata_routing(self) -> Any:
        """With metadata routing on, `fit` asks for `groups` whenever `cv` does."""
        request = super().get_metadata_routing()
        needed = get_routing_for_object(self.cv).consumes("split", ["groups"])
        if needed and not request.fit.requests.get("groups"):
            request.fit.add_request(param="groups", alias=True)
        return request

    def _splits(self, X: Any, D: Floats, groups: Any) -> list[tuple[Any, Any]]:
        if len(D) < 2:
            raise InputError("X has 1 sample; validation needs at least 2.")
        if groups is not None:
            groups = checks.groups("groups", groups, len(D))
        splitter = self.cv
        if isinstance(splitter, Integral):
            most = checks.count("cv", splitter, least=2)
            splitter = shuffled_folds(most, len(D), groups, self.random_state)
        rows = np.arange(len(D))
        try:
            given = (X, D) if groups is None else (X, D, groups)
            splits = [(rows[train], rows[test]) for train, test in check_cv(splitter).split(*given)]
        except (ValueError, IndexError) as error:
            raise InputError(f"cv cannot split these {len(D)} rows: {error}") from error
        if not splits or not all(len(train) and len(test) for train, test in splits):
            raise InputError("cv must give splits with rows on both sides.")
        return splits

    def _report(self, trial: Trial) -> None:
        if self.verbose:
            setting = "{loss}, lam {lam:g}, shrinkage {shrinkage:g}, C {C:g}, alpha {alpha:.3g}"
            described = setting.format(**trial.parameters)
            print(f"LALOTCV {described}: held-out KL {trial.calibration.kl:.5g}", file=sys.stderr)


def _offered(name: str, values: Any, check: Callable[[str, Any], Any]) -> list[Any]:
    """The distinct values, rising. A single value stands for a list of one."""
    listed = np.ravel(np.array(values, dtype=object))
    if not listed.size:
        raise InputError(f"{name} is empty; it must offer at least one value.")
    return sorted({check(f"A value of {name}", value) for value in listed})
