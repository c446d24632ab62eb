"""Convex functions whose smooth term is not the usual one."""

import numpy as np

from otcheck.kernel.function_families import with_smooth_terms
from otcheck.kernel.smooth_terms import allowed_terms
from otcheck.search import proposals
from otcheck.search.constraints.placing import PlacingLog
from otcheck.search.domains import ConvexFunction
from otcheck.search.irrational.attempts import Attempts
from otcheck.search.log import Found
from otcheck.search.probes.probe import Probe
from otcheck.search.program import Batch, FloatProgram
from otcheck.search.scores import join, take
from otcheck.search.trial import Trial


WEIGHT = 2
"""Where a function lists the weight of its smooth term."""

NEGLIGIBLE = 1e-6
CLIMBS_FROM = 10_000
"""On a smaller budget, a climb in each family would take as long as the main search."""


class OtherFunctions(Probe):
    _names: list[str]
    """Of the variables that are functions."""
    _family: PlacingLog
    """Of the statement on the family in turn. It puts cases on their assumptions."""

    def run(self) -> None:
        others = {
            name: allowed_terms(domain.strict, domain.increasing)[1:]
            for name, domain in self.statement.domains.items()
            if isinstance(domain, ConvexFunction) and domain.is_built_in
        }
        self._names = list(others)
        families = max(map(len, others.values()), default=0)
        share = self.allowance / max(families, 1)
        for turn in range(families * max(self.rounds // 2, 1)):
            # At first all functions have the same term, and in later rounds different ones.
            terms = {
                name: allowed[(turn + place * (turn // families)) % len(allowed)]
                for place, (name, allowed) in enumerate(others.items())
            }
            self._family = PlacingLog(
                with_smooth_terms(self.statement, terms), self.log.meter.budget
            )
            self.allowance = share / max(self.rounds // 2, 1)
            self.hunt(map(self._start, self.sizes(self.rounds)), climbs=self.cases >= CLIMBS_FROM)
            # Assumed equalities, such as h(1) == 0, may need terms that are not rational.
            if self._family.stranded and not self.is_over:
                Attempts(self._family).now()
                self.keep(self._family.violation)
            if self.is_over:
                return

    def _start(self, sizes: dict[str, int]) -> Found:
        program = self._family.program(sizes)
        count = self.batch_size(program)
        corners = proposals.corners(program, self.rng, count)
        batch = join(corners, proposals.typical(program, self.rng, count // 4 + 1))
        # Without its smooth term, a function is one that the main search tries.
        for name in self._names:
            batch[name][batch[name][:, WEIGHT] < NEGLIGIBLE, WEIGHT] = 1.0
        for clause, placement in self.log.placements.items():
            if placement.is_thin:
                self._family.place(program, batch, clause, False)
        is_curved = np.any([batch[name][:, WEIGHT] > NEGLIGIBLE for name in self._names], axis=0)
        return program, take(batch, np.flatnonzero(is_curved)) if is_curved.any() else batch

    def judge_floats(self, program: FloatProgram, case: Batch) -> Trial | None:
        trial = self._family.judge_floats(program, case)
        self.charge(program, trial)
        return trial
