"""Hill climbing by a population of walkers, whose proposals are evaluated as one batch."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from otcheck.search import proposals
from otcheck.search.domains.base import log_uniform, per_case
from otcheck.search.program import Batch, FloatProgram
from otcheck.search.proposals import Symmetry
from otcheck.search.scores import Scores, take

REAL_GAIN = 0.04
"""As a share of the distance from a score of 0, where violations begin."""

Read = Callable[[FloatProgram, Batch], Scores]
Score = Callable[[Scores], np.ndarray]


class Climb:
    """Each walker keeps its best proposal, and learns the scale and direction that worked."""

    def __init__(
        self,
        start: Scores,
        score: Score,
        rng: Generator,
        walkers: int,
        symmetry: Symmetry = Symmetry(),  # noqa: B008
    ) -> None:
        self.program, self.score, self.rng = start.program, score, rng
        scores = score(start)
        # Copies of one case would crowd out the rest.
        _, distinct = np.unique(-scores.astype(np.float32), return_index=True)
        best = (
            np.resize(distinct, walkers) if len(distinct) > 1 else np.arange(walkers) % start.size
        )
        self.cases, self.scores = take(start.batch, best), scores[best]
        self.symmetry = symmetry.take(best)
        self.earlier = self.cases
        self.scales = np.full(walkers, 0.2)
        self.stalled = 0

    @property
    def best(self) -> Batch:
        return take(self.cases, [int(self.scores.argmax())])

    def keep(self, walkers: int) -> None:
        best = np.argsort(-self.scores, kind="stable")[:walkers]
        self.cases, self.earlier = take(self.cases, best), take(self.earlier, best)
        self.scores, self.scales = self.scores[best], self.scales[best]
        self.symmetry = self.symmetry.take(best)

    def step(self, read: Read, batch_size: int) -> None:
        rng, walkers = self.rng, len(self.scores)
        brood = max(1, batch_size // walkers)
        parent = np.repeat(np.arange(walkers), brood)
        count = len(parent)
        scale = np.minimum(self.scales[parent] * np.exp(1.2 * rng.standard_normal(count)), 1.0)
        kind = rng.random(count)
        scale = np.select(
            [kind < 0.15, kind < 0.25], [0.5, log_uniform(rng, 1e-8, 0.1, count)], scale
        )
        batch = proposals.moved(self.program, rng, take(self.cases, parent), scale)
        self._extrapolate(batch, parent)
        batch = self.symmetry.take(parent).impose(self.program, batch)
        with np.errstate(all="ignore"):
            scores = self.score(read(self.program, batch))
        winner = scores.reshape(walkers, brood).argmax(1) + brood * np.arange(walkers)
        better, record = scores[winner] > self.scores, self.scores.max()
        accepted = scores[winner] >= self.scores
        for name, x in self.cases.items():
            self.earlier = self.earlier | {name: (self.earlier[name] + x) / 2}
            self.cases = self.cases | {
                name: np.where(per_case(accepted, x), batch[name][winner], x)
            }
        self.scores = np.maximum(self.scores, scores[winner])
        learnt = np.where(better, np.sqrt(self.scales * scale[winner]), self.scales / 2)
        self.scales = np.clip(learnt, 1e-7, 0.5)
        gained = np.isfinite(record) and self.scores.max() - record > REAL_GAIN * abs(record)
        self.stalled = 0 if gained else self.stalled + 1

    def _extrapolate(self, batch: Batch, parent: np.ndarray) -> None:
        """Sends some proposals on along the walker's recent path, which follows ridges."""
        rows = np.flatnonzero(self.rng.random(len(parent)) < 0.15)
        if not len(rows):
            return
        reach = np.exp(self.rng.standard_normal(len(rows)))
        for name, x in batch.items():
            now, before = self.cases[name][parent[rows]], self.earlier[name][parent[rows]]
            x[rows] = self.program.free[name].repair(now + (now - before) * per_case(reach, now))
