"""LALOT's optimiser: quasi-Newton steps in the hypothesis and closed-form steps in the kernel."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from scipy.optimize import minimize

from otcheck.learning.checks import Floats
from otcheck.learning.design import Design
from otcheck.learning.kernels import cost_of, initial_kernel, kernel_step
from otcheck.learning.losses import Evaluation, Loss

_STEPS_PER_ROUND = 25
_BACKTRACKS = 6
# Newton's step for a rare label can overshoot to where the softmax is flat, and stay there.
_DAMPING = 0.01


class Alternation:
    """Minimises mean loss + (C/2)‖K − K₀‖²_F + (α/2)‖W‖²_F, and never accepts a rise.

    `theta` holds W, with a row for each standardised feature, and then a row of intercepts.
    C = ∞ or a fixed `cost` leaves out the kernel's steps.
    """

    def __init__(
        self,
        design: Design,
        D: Floats,
        *,
        lam: float,
        debiased: bool,
        alpha: float,
        C: float,
        shrinkage: float = 0.0,
        cost: Floats | None = None,
        theta: Floats | None = None,
    ) -> None:
        self.design, self.alpha = design, alpha
        self.C = C if cost is None else math.inf
        self.K = self.K0 = initial_kernel(D, shrinkage)
        self.loss = Loss(D, cost_of(self.K) if cost is None else cost, lam, debiased)
        self.theta = null_model(design, D) if theta is None else theta
        self.current = self.loss(self.logits(self.theta))
        self.history = [self.objective]
        self.converged = False

    def logits(self, theta: Floats) -> Floats:
        """The logits on the training rows."""
        return self.design.times(theta[:-1]) + theta[-1]

    @property
    def objective(self) -> float:
        """The objective at the present hypothesis and kernel."""
        return self._total(self.current, self.theta, self.K)

    def gradient(self, evaluation: Evaluation, theta: Floats) -> Floats:
        """The objective's gradient in `theta`, given the loss there."""
        G = evaluation.gradient / self.design.shape[0]
        return np.vstack([self.design.transposed_times(G) + self.alpha * theta[:-1], G.sum(axis=0)])

    def rounds(self, most: int, tol: float) -> Iterator[float]:
        """Yield the objective after each round, until one gains under `tol` of what is left."""
        self.converged = False
        for _ in range(most):
            before = self.objective
            left = max(abs(before - self.loss.floor()), 1e-10 * self.loss.scale)
            self._improve_hypothesis(left, tol)
            if math.isfinite(self.C):
                self._improve_kernel()
            self.converged = before - self.objective <= tol * left
            yield self.objective
            if self.converged:
                return

    def _total(self, evaluation: Evaluation, theta: Floats, K: Floats) -> float:
        drift = float(np.sum((K - self.K0) ** 2))
        weights = float(np.sum(theta[:-1] ** 2))
        return evaluation.value + (self.C * drift / 2 if drift else 0.0) + self.alpha * weights / 2

    def _improve_hypothesis(self, left: float, tol: float) -> None:
        start, level, first = self.theta, self.objective, self.current
        whiten, unwhiten = self._preconditioner()
        slope = whiten(self.gradient(first, start))
        # L-BFGS first tries a step of length 1, which this unit makes the Newton step.
        unit = float(np.linalg.norm(slope))
        if not unit**2 > 1e-3 * tol * left:
            return

        def scaled_objective(u: Floats) -> tuple[float, Floats]:
            if not u.any():
                return 0.0, slope.ravel() * unit / left
            theta = start + unwhiten(unit * u.reshape(start.shape))
            evaluation = self.loss(self.logits(theta))
            value = self._total(evaluation, theta, self.K)
            if value < self.objective:
                self.theta, self.current = theta, evaluation
                self.history.append(value)
            gradient = whiten(self.gradient(evaluation, theta))
            return (value - level) / left, gradient.ravel() * unit / left

        options = {"maxiter": _STEPS_PER_ROUND, "ftol": tol / 4, "gtol": 0, "maxls": 12}
        minimize(
            scaled_objective, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options
        )

    def _preconditioner(self) -> tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]:
        """Tᵀ and T, where TTᵀ inverts the model (ZᵀZ/m) ⊗ curvature + α of the Hessian."""
        variances, axes = self.design.principal_axes
        curvatures, directions = np.linalg.eigh(self.loss.curvature(self.logits(self.theta)))
        curvatures = np.abs(curvatures)
        curvatures += _DAMPING * curvatures.max() + 1e-12 * self.loss.scale
        along = (np.outer(variances + 1e-8, curvatures) + self.alpha) ** -0.5
        across = along[0]  # For the axes that were too minor to be found.

        def stretch(U: Floats) -> Floats:
            W = U[:-1] * across + axes @ ((axes.T @ U[:-1]) * (along - across))
            return np.vstack([W, U[-1] / np.sqrt(curvatures)])

        return (lambda G: stretch(G @ directions)), (lambda U: stretch(U) @ directions.T)

    def _improve_kernel(self) -> None:
        """For the plain loss the whole step descends. The debiased one may need a shorter one."""
        step = kernel_step(self.K0, self.current.plan, self.C) - self.K
        logits = self.logits(self.theta)
        for _ in range(_BACKTRACKS):
            if self.C * np.sum(step**2) < 1e-13:
                return
            K = self.K + step
            loss = self.loss.with_cost(cost_of(K))
            evaluation = loss(logits)
            if self._total(evaluation, self.theta, K) <= self.objective:
                self.K, self.loss, self.current = K, loss, evaluation
                self.history.append(self.objective)
                return
            step /= 3


def mean_logits(D: Floats) -> Floats:
    """Centred logits of the mean distribution, with a little mass on labels that D lacks."""
    logits = np.log(np.maximum(D.sum(axis=0), 0.1 / D.shape[1]))
    return logits - logits.mean()


def null_model(design: Design, D: Floats) -> Floats:
    """The `theta` that predicts the mean distribution."""
    theta = np.zeros((design.shape[1] + 1, D.shape[1]))
    theta[-1] = mean_logits(D)
    return theta
