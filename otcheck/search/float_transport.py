"""Transport on float batches, with estimates of each field's error."""

from functools import cached_property
from typing import Any

import numpy as np

from otcheck.kernel.arrays import Shape
from otcheck.search.estimates import Estimates

SIMPLEX_ACCURACY = 2e-15
SINKHORN_ACCURACY = 1e-13
"""The marginal errors that the kernels aim for. They are assumed, not read from the result, so
that a solver which misses them raises alarms."""


class FloatTransport:
    """The solutions of every problem of every case. Inside, problems lie along the first axis."""

    def __init__(
        self, shape: Shape, r: Estimates, c: Estimates, M: Estimates, lam: Estimates | None = None
    ) -> None:
        from otcheck.solvers import simplex, sinkhorn

        cases = max(x.data.shape[-1] for x in (r, c, M, lam) if x is not None)
        self.layout = (*shape[:-2], cases)
        self.r, r_error = self._marginal(r)
        self.c, c_error = self._marginal(c)
        self.M = self._flat(M.data, 2)
        self.scale = self._flat(np.abs(M.data).max((-3, -2)), 0)
        self.cost_error = self._flat(M.error.max((-3, -2)), 0)
        defined = np.isfinite(r_error + c_error + self.scale)
        self.mass_error = r_error + c_error
        self.solution: Any
        if lam is None:
            self.lam = None
            self.solution = simplex.solve(self.r, self.c, self.M)
            self.mass_error += SIMPLEX_ACCURACY
        else:
            self.lam = self._flat(lam.data, 0)
            defined &= (self.lam > 0) & (self.lam < np.inf)
            self.solution = sinkhorn.solve(self.r, self.c, self.M, self.lam)
            drift = self.lam * self.cost_error + self._flat(lam.error, 0) * self.scale
            self.mass_error += SINKHORN_ACCURACY + 2 * drift
        self.usable: Any = defined & self.solution.ok
        self.failed = (defined & ~self.solution.ok).reshape(-1, cases).any(0)
        self.undefined = ~defined.reshape(-1, cases).all(0)

    def field(self, name: str) -> Estimates:
        data, error = self._estimate(name)
        padding: Any = (..., *[None] * (data.ndim - 1))
        data = np.where(self.usable[padding], data, np.nan)
        return Estimates.rounded(self._unflat(data), self._unflat(error[padding]))

    def _estimate(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        error = self.scale * self.mass_error + self.cost_error
        if name in ("plan", "marginal_error"):
            return getattr(self.solution, name), self.mass_error
        if self.lam is None or name == "cost":
            return getattr(self.solution, name), error
        if name == "objective":
            return self.solution.objective, error + 4 * self.mass_error / self.lam
        positive = (self.r > 0).all(1, keepdims=True)
        softest = np.maximum(self._laplacian[0][:, 0], 1e-300)
        if name == "cost_gradient":
            return np.where(positive, self._cost_gradient(), np.nan), error / softest
        shift = np.where(positive, self.solution.f.mean(1, keepdims=True), np.nan)
        g = np.where(self.c > 0, self.solution.g + shift, np.nan)
        potential = self.solution.f - shift if name == "f" else g
        return potential, error + self.mass_error / (self.lam * softest)

    @cached_property
    def _conditional(self) -> np.ndarray:
        """The plan with each column divided by its mass."""
        return self.solution.plan / np.where(self.c > 0, self.c, 1.0)[:, None, :]

    @cached_property
    def _laplacian(self) -> tuple[np.ndarray, np.ndarray]:
        """The spectrum of diag(r) - P diag(1/c) Pᵀ, with its null direction lifted to 1."""
        size = self.r.shape[1]
        matrix = self.r[:, :, None] * np.eye(size) + 1 / size
        matrix -= self._conditional @ self.solution.plan.transpose(0, 2, 1)
        return np.linalg.eigh(np.nan_to_num(matrix, posinf=0.0, neginf=0.0))

    def _cost_gradient(self) -> np.ndarray:
        spent = self.solution.plan * self.M
        target = spent.sum(2) - np.einsum("bij,bj->bi", self._conditional, spent.sum(1))
        values, vectors = self._laplacian
        coordinates = np.einsum("bij,bi->bj", vectors, target) / np.maximum(values, 1e-18)
        return np.einsum("bij,bj->bi", vectors, coordinates)

    def _marginal(self, p: Estimates) -> tuple[np.ndarray, np.ndarray]:
        """The masses divided by their sum, and their l1 error: NaN where they are no law."""
        masses = p.map("share_of", p.sum(-1, keepdims=True)).data
        return self._flat(masses, 1), self._flat((p.error + 0 * masses).sum(-2), 0)

    def _flat(self, data: np.ndarray, inner: int) -> np.ndarray:
        """One problem for each row, from an array with `inner` axes before its axis of cases."""
        outer = data.ndim - 1 - inner
        flat = np.empty(self.layout + data.shape[outer:-1])
        flat[...] = data.transpose(*range(outer), -1, *range(outer, outer + inner))
        return flat.reshape(-1, *data.shape[outer:-1])

    def _unflat(self, data: np.ndarray) -> np.ndarray:
        nested, cases = data.reshape(self.layout + data.shape[1:]), len(self.layout) - 1
        return nested.transpose(*range(cases), *range(cases + 1, nested.ndim), cases).copy()
