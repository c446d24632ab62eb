"""Matrices, costs and embeddings at sizes as large and as small as those of a `Real`.

The main search keeps them near the size 1, since floats can judge few claims about spectra far out.
"""

import math

import numpy as np

from otcheck.search import proposals
from otcheck.search.budget import rigorous_cost
from otcheck.search.domains import Real
from otcheck.search.domains.base import per_case
from otcheck.search.domains.ranges import FAR
from otcheck.search.log import Found
from otcheck.search.optimiser.starts import WIDE
from otcheck.search.probes.probe import Probe
from otcheck.search.program import Batch, FloatProgram
from otcheck.search.scores import Scores, join, size, take

BLIND_CHECKS = 6
"""Of the cases of a batch that floats cannot judge, the most that go to the kernel."""


class FarScales(Probe):
    def run(self) -> None:
        free = self.log.program(self.statement.combinations[0]).free.values()
        largest = max((x._largest_scale for x in free if not isinstance(x, Real)), default=0.0)
        if not largest:
            return
        for _ in range(max(self.rounds - 1, 1)):
            starts = [self._start(self.log.program(sizes)) for sizes in self.sizes(2)]
            # Bounded domains only shrink here, and a climb would lead them back.
            self.hunt(starts, climbs=largest > WIDE)
            for program, batch in reversed(starts):
                if not self.is_over:
                    self._check_blind(Scores(program, batch))
            if self.is_over:
                return

    def _start(self, program: FloatProgram) -> Found:
        count = self.batch_size(program) // 2
        drawn = (draw(program, self.rng, count) for draw in (proposals.corners, proposals.typical))
        return program, self._rescaled(program, join(*drawn))

    def _rescaled(self, program: FloatProgram, batch: Batch) -> Batch:
        """Each variable takes a size that the case shares, or one of its own, or stays."""
        count, shared = size(batch), self._magnitudes(size(batch))
        for name, domain in program.free.items():
            if domain._largest_scale:
                x, kind = batch[name], self.rng.random(count)
                sizes = np.where(kind < 0.6, shared, self._magnitudes(count))
                far = domain._rescaled(self.rng, x, np.minimum(sizes, domain._largest_scale))
                stays = kind > (0.3 if isinstance(domain, Real) else 0.85)
                batch[name] = np.where(per_case(stays, x), x, far)
        return batch

    def _magnitudes(self, count: int) -> np.ndarray:
        """Powers of ten. A quarter are the extremes, and many have a short exponent."""
        most, kind, share = math.log10(FAR), self.rng.random(count), self.rng.random(count)
        exponents = np.where(kind < 0.25, most, np.where(kind < 0.6, most * share, most**share))
        return 10.0 ** (np.round(exponents) * self.rng.choice([-1, 1], count))

    def _check_blind(self, scored: Scores) -> None:
        """As where a determinant overflows. The most extreme cases go first."""
        program, blind = scored.program, np.flatnonzero(scored.blind)
        largest = (np.abs(x).reshape(scored.size, -1).max(1) for x in scored.batch.values())
        exponents = np.sum([np.log10(np.where(x > 0, x, 1.0)) for x in largest], axis=0)
        order = blind[np.argsort(exponents[blind], kind="stable")]
        from_both_ends = np.stack([order[::-1], order], axis=1).ravel()
        for index in from_both_ends[: min(BLIND_CHECKS, len(blind))]:
            if not self.is_over and self.allowance > rigorous_cost(program):
                self.keep(self.judge_floats(program, take(scored.batch, [index])))
