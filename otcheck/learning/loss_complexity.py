"""A lower estimate of the complexity of the transport losses of a continuous class."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from otcheck.errors import SolverError
from otcheck.learning import checks
from otcheck.learning.checks import Floats
from otcheck.learning.losses import blocks, solve_rows, through_softmax
from otcheck.learning.rademacher import LowerEstimate, mcdiarmid_margin, random_signs
from otcheck.solvers import simplex

_TINY = 1e-300


def loss_rademacher(
    X: Any,
    D: ArrayLike,
    M: ArrayLike,
    *,
    lam: float | None = None,
    radius: float = 1.0,
    draws: int = 100,
    steps: int = 20,
    confidence: float = 0.95,
    seed: int = 0,
) -> LowerEstimate:
    """From below, the complexity of {(x, d) ↦ loss(softmax(Wx), d) : each row of W ≤ radius}.

    Rows are measured in ‖·‖₂, so each logit has the complexity `linear_rademacher(X, radius=...)`.
    The loss is ⟨P^λ, M⟩, or without `lam` the exact transport cost. The supremum is not concave:
    for each draw σ, and for −σ, it is sought by `steps` steps of projected gradient ascent.
    """
    X = checks.matrix("X", X, "samples × features", keep_sparse=True)
    labels = checks.distributions("D", D)
    checks.same_rows(X, "D", labels)
    cost = checks.cost("M", M, labels.shape[1])
    lam = None if lam is None else checks.number("lam", lam)
    radius = checks.number("radius", radius, zero=True)
    draws, steps = checks.count("draws", draws), checks.count("steps", steps)
    confidence = checks.probability("confidence", confidence)
    generator = np.random.default_rng(checks.count("seed", seed, least=0))

    m, total = len(labels), 0.0
    for block in blocks(draws, 2 * max(m * cost.size, X.shape[1] * len(cost))):
        signs = random_signs(generator, len(range(draws)[block]), m)
        total += _ascend(np.vstack([signs, -signs]), X, labels, cost, lam, radius, steps).sum()
    value = float(total) / (2 * draws)
    # The true suprema, which are no smaller, concentrate as in `rademacher`.
    margin = mcdiarmid_margin(np.full(m, np.ptp(cost) / (2 * m)), draws, 1 - confidence)
    return LowerEstimate(value, max(0.0, value - margin), draws, confidence)


def losses_and_gradients(
    H: Floats, D: Floats, M: Floats, lam: float | None
) -> tuple[Floats, Floats]:
    """Each row's loss, and a (sub)gradient in that row of H, up to a constant."""
    if lam is None:
        exact = simplex.solve(H, D, M[None])
        if not exact.ok.all():
            raise SolverError(f"The simplex failed on {np.count_nonzero(~exact.ok)} rows.")
        return exact.cost, exact.f
    losses, gradients = np.empty(len(H)), np.empty_like(H)
    for rows, solved in solve_rows(H, D, M, lam):
        # The gradient a solves [[diag h, P], [Pᵀ, diag d]]·(a, b) = ((P∘M)·1, (P∘M)ᵀ·1). Each row
        # is divided by its mass, b is eliminated, and a slight ridge picks one of the solutions.
        P = solved.plan
        forward = P / (P.sum(axis=2, keepdims=True) + _TINY)
        backward = P / (P.sum(axis=1, keepdims=True) + _TINY)
        system = (1 + 1e-9) * np.eye(len(M)) - forward @ backward.transpose(0, 2, 1)
        paid = (forward * (M - (backward * M).sum(axis=1, keepdims=True))).sum(axis=2)
        losses[rows], gradients[rows] = (
            solved.cost,
            np.linalg.solve(system, paid[..., None])[..., 0],
        )
    return losses, gradients


def _ascend(
    signs: Floats, X: Any, D: Floats, M: Floats, lam: float | None, radius: float, steps: int
) -> Floats:
    """For each row σ of `signs`, the highest mean of σ_i·loss_i that is found."""
    (draws, m), labels = signs.shape, len(M)
    targets = np.tile(D, (draws, 1))

    def climb_from(W: Floats) -> tuple[Floats, Floats]:
        logits = (W.reshape(draws * labels, -1) @ X.T).reshape(draws, labels, m)
        H = softmax(logits.transpose(0, 2, 1).reshape(-1, labels), axis=1)
        losses, gradients = losses_and_gradients(H, targets, M, lam)
        pulls = through_softmax(H, gradients).reshape(draws, m, labels) * signs[..., None]
        slopes = (pulls.transpose(0, 2, 1).reshape(-1, m) @ X).reshape(W.shape)
        return (signs * losses.reshape(draws, m)).mean(axis=1), slopes

    W = np.zeros((draws, labels, X.shape[1]))
    best, slopes = climb_from(W)
    strides = np.full(draws, radius)
    for _ in range(steps):
        steepest = np.linalg.norm(slopes, axis=2).max(axis=1)
        moved = W + strides[:, None, None] * (slopes / (steepest[:, None, None] + _TINY))
        moved *= radius / np.maximum(np.linalg.norm(moved, axis=2, keepdims=True), radius + _TINY)
        values, new_slopes = climb_from(moved)
        rose = values > best
        W[rose], best[rose], slopes[rose] = moved[rose], values[rose], new_slopes[rose]
        strides *= np.where(rose, 1.5, 0.4)
    return best
