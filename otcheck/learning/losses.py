"""The learner's two losses on a sample, with their gradients."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import entr, logsumexp, softmax

from otcheck.errors import SolverError
from otcheck.learning.checks import Floats
from otcheck.solvers import sinkhorn
from otcheck.solvers.solutions import EntropicBatch

_TOLERANCE = 1e-8
_PLAN_ENTRIES = 2**20
_PROBE_ROWS = 48
_PROBE_STEP = 0.2


class Evaluation(NamedTuple):
    """A loss, averaged over the rows."""

    value: float
    gradient: Floats  # Of each row's own loss, in its logits.
    plan: Floats  # The gradient of `value` in M.


class Loss:
    """T(h, d) = min ⟨P, M⟩ − H(P)/λ, or if `debiased` T(h, d) − T(h, h)/2 − T(d, d)/2.

    It keeps its last potentials, to start the next solve from them.
    """

    def __init__(self, D: Floats, M: Floats, lam: float, debiased: bool) -> None:
        self.D, self.M, self.lam, self.debiased = D, M, lam, debiased
        self.scale = float(M.max()) + 1 / lam  # Of the terms, and so of their rounding errors.
        self._start: Floats | None = None
        self._of_labels = self._self_transport(D) if debiased else None

    def with_cost(self, M: Floats) -> "Loss":
        """The same loss on another ground cost."""
        loss = Loss(self.D, M, self.lam, self.debiased)
        loss._start = self._start
        return loss

    def __call__(self, logits: Floats) -> Evaluation:
        H = softmax(logits, axis=1)
        value, potential, self._start, plan = self._transport(H, self.D, self._start)
        if self._of_labels is not None:
            own = self._self_transport(H)
            value -= (own.value + self._of_labels.value) / 2
            potential -= own.gradient
            plan -= (own.plan + self._of_labels.plan) / 2
        return Evaluation(value, through_softmax(H, potential), plan)

    def curvature(self, logits: Floats) -> Floats:
        """Roughly the mean Hessian in the logits: secants on a few rows."""
        m, labels = self.D.shape
        rows = np.linspace(0, m - 1, min(m, _PROBE_ROWS, max(8, 500 // labels))).astype(int)
        probe = Loss(self.D[rows], self.M, self.lam, self.debiased)
        here = probe(logits[rows]).gradient
        moved = [probe(logits[rows] + _PROBE_STEP * unit).gradient for unit in np.eye(labels)]
        secants = (np.array(moved) - here).mean(axis=1) / _PROBE_STEP
        centring = np.eye(labels) - 1 / labels  # Adding a constant to the logits does nothing.
        return centring @ (secants + secants.T) @ centring / 2

    def floor(self) -> float:
        """The least value over all predictions (for the debiased loss, if it `is_divergence`)."""
        if self.debiased:
            return 0.0
        per_label = logsumexp(-self.lam * self.M, axis=0)
        return -float((self.D @ per_label + entr(self.D).sum(axis=1)).mean()) / self.lam

    def _self_transport(self, H: Floats) -> Evaluation:
        """T(h, h), and half its gradient in h."""
        # The plan diag(h) gives a start that improves as λ grows.
        value, f, g, plan = self._transport(H, H, np.log(np.maximum(H, 1e-300)) / (2 * self.lam))
        return Evaluation(value, (f + g) / 2, plan)

    def _transport(
        self, r: Floats, c: Floats, start: Floats | None
    ) -> tuple[float, Floats, Floats, Floats]:
        """The mean of T(r, c), both potentials, and the mean plan."""
        f, g, plan = np.empty_like(r), np.empty_like(c), np.zeros_like(self.M)
        for rows, solved in solve_rows(r, c, self.M, self.lam, start):
            f[rows], g[rows] = solved.f, solved.g
            plan += solved.plan.sum(axis=0)
        # The dual value, whose error is of second order in that of the marginals.
        return float(np.vdot(f, r) + np.vdot(g, c)) / len(r), f, g, plan / len(r)


def is_divergence(M: Floats, lam: float) -> bool:
    """Whether exp(−λM) is positive semi-definite, which keeps the debiased loss non-negative."""
    return np.allclose(M, M.T) and np.linalg.eigvalsh(np.exp(-lam * M))[0] > -1e-9


def through_softmax(H: Floats, gradient: Floats) -> Floats:
    """A gradient in the predictions H = softmax(logits) as one in the logits."""
    return H * (gradient - (H * gradient).sum(axis=-1, keepdims=True))


def solve_rows(
    r: Floats, c: Floats, M: Floats, lam: float, start: Floats | None = None
) -> Iterator[tuple[slice, EntropicBatch]]:
    """Sinkhorn on each pair of rows, in blocks that bound the memory of the plans."""
    for rows in blocks(len(r), M.size):
        init = None if start is None else start[rows]
        solved = sinkhorn.solve(
            r[rows], c[rows], M[None], np.array([lam]), init=init, tol=_TOLERANCE
        )
        if not solved.ok.all():
            raise SolverError(
                f"Sinkhorn failed on {np.count_nonzero(~solved.ok)} rows at lam = {lam:g} with "
                f"costs up to {M.max():g}. Try a smaller lam."
            )
        yield rows, solved


def blocks(rows: int, entries_per_row: int) -> Iterator[slice]:
    """Slices that cover `rows` rows, with about a million entries in each."""
    size = max(1, _PLAN_ENTRIES // entries_per_row)
    return (slice(first, first + size) for first in range(0, rows, size))


def sinkhorn_losses(H: Floats, D: Floats, M: Floats, lam: float) -> Floats:
    """⟨P^λ, M⟩ for each row: the loss of Eq. 3, which the risk bounds speak of."""
    return np.concatenate([solved.cost for _, solved in solve_rows(H, D, M, lam)])
