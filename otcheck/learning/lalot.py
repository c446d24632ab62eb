"""Label distribution learning by optimal transport, as a scikit-learn estimator."""

import math
import sys
import warnings
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from otcheck.errors import InputError
from otcheck.learning import checks
from otcheck.learning.alternation import Alternation
from otcheck.learning.design import Design
from otcheck.learning.estimator import SoftmaxRegressor
from otcheck.learning.losses import is_divergence

LOSSES = ("debiased", "entropic")


class LALOT(SoftmaxRegressor):
    """Learns h(x) = softmax(Wx + b) and a label kernel K, by turns, to minimise

        mean_i T(h(x_i), d_i) + (C/2)‖K − K₀‖²_F + (α/2)‖W‖²_F,

    where T(r, c) = min ⟨P, M⟩ − H(P)/λ over the couplings P of r and c, M_ij = K_ii − 2K_ij + K_jj,
    and K is positive semi-definite. W is penalised on standardised features.

    Parameters
    ----------
    lam : λ. Only λ·M matters. With the entropic loss, a small λ blurs the predictions.
    C : How firmly K is held at K₀. `math.inf` fixes it there.
    alpha : α. By default max(M)/5 × features/samples, that ratio capped at 1.
    loss : "entropic" for T, or "debiased" for the Sinkhorn divergence
        T(r, c) − T(r, r)/2 − T(c, c)/2, which does not blur.
    shrinkage : From 0, where K₀ ∝ DᵀD with a largest cost of 1, to 1, where every cost is 1.
    cost : A fixed M, labels × labels. No kernel is then learned.
    max_iter, tol : Fitting ends when a round gains under `tol` times the objective's height above
        the least conceivable loss, or with a `ConvergenceWarning` after `max_iter` rounds.
    verbose : Whether to print each round's objective to standard error.

    Attributes
    ----------
    coef_, intercept_ : W (labels × features) and b, for the features as given.
    kernel_, cost_ : K (None with a fixed cost) and M.
    history_ : The objective at the start and after each step, in W or in K. It never rises.
    label_names_in_ : The columns of y if it was a data frame, else None. `score` checks them.
    alpha_, n_iter_, converged_ : The α used, the rounds run, and whether `tol` was reached.
    """

    def __init__(
        self,
        *,
        lam: float = 30.0,
        C: float = 10.0,
        alpha: float | None = None,
        loss: str = "entropic",
        shrinkage: float = 0.0,
        cost: ArrayLike | None = None,
        max_iter: int = 100,
        tol: float = 1e-4,
        verbose: bool = False,
    ) -> None:
        self.lam = lam
        self.C = C
        self.alpha = alpha
        self.loss = loss
        self.shrinkage = shrinkage
        self.cost = cost
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Fit to features X (dense, sparse or a DataFrame) and y, whose rows are distributions."""
        return self._fit(X, y, start=None)

    def _fit(self, X: Any, y: ArrayLike, start: checks.Floats | None) -> Self:
        X, D = self._training_data(X, y)
        max_iter = checks.count("max_iter", self.max_iter)
        tol = checks.number("tol", self.tol, zero=True)
        cost = None if self.cost is None else checks.cost("cost", self.cost, D.shape[1])
        if self.alpha is None:
            alpha = (1.0 if cost is None else cost.max()) / 5 * min(1, X.shape[1] / len(D))
        else:
            alpha = checks.number("alpha", self.alpha, zero=True)
        # The matrices are so narrow that more threads would only spin.
        with threadpool_limits(1):
            run = Alternation(
                Design(X),
                D,
                lam=checks.number("lam", self.lam),
                debiased=checked_loss("loss", self.loss) == "debiased",
                alpha=alpha,
                C=checked_firmness("C", self.C),
                shrinkage=checked_shrinkage("shrinkage", self.shrinkage),
                cost=cost,
                theta=start,
            )
            self.n_iter_ = 0
            for objective in run.rounds(max_iter, tol):
                self.n_iter_ += 1
                if self.verbose:
                    print(f"LALOT round {self.n_iter_}: objective {objective:.8g}", file=sys.stderr)
        self.coef_, self.intercept_ = run.design.unscaled(run.theta)
        self.kernel_ = run.K if cost is None else None
        self.cost_ = run.loss.M
        self.history_ = np.array(run.history)
        self.alpha_ = float(alpha)
        self.converged_ = run.converged
        self._warn_of_faults()
        return self

    def _warn_of_faults(self) -> None:
        warn = partial(warnings.warn, stacklevel=4)
        if not self.converged_:
            warn(
                f"LALOT has not converged in {self.n_iter_} rounds. Raise max_iter, tol or alpha.",
                ConvergenceWarning,
            )
        if self.cost is None and self.cost_.max() < 1e-3:
            warn(f"At C = {self.C:g} the kernel has collapsed: no cost exceeds 0.001. Raise C.")
        elif self.loss == "debiased" and not is_divergence(self.cost_, self.lam):
            warn(
                "exp(-lam * cost) is not positive semi-definite, so the debiased loss may prefer a "
                "wrong prediction to the truth. Raise lam, or use a Euclidean cost."
            )


def checked_loss(name: str, value: Any) -> str:
    """One of `LOSSES`."""
    if not isinstance(value, str) or value not in LOSSES:
        raise InputError(f"{name} is {value!r}; it must be 'entropic' or 'debiased'.")
    return value


def checked_firmness(name: str, value: Any) -> float:
    """A positive number or ∞."""
    return math.inf if isinstance(value, Real) and value == math.inf else checks.number(name, value)


def checked_shrinkage(name: str, value: Any) -> float:
    """A number from 0 to 1."""
    if checks.number(name, value, zero=True) > 1:
        raise InputError(f"{name} is {value!r}; it must be from 0 to 1.")
    return float(value)
