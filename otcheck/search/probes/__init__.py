"""Side searches for the counterexamples that the main search does not visit.

They can only refute. Their cases are not counted, and what is undefined there is passed over.
"""

from contextlib import suppress

from numpy.random import Generator

from otcheck.errors import InputError
from otcheck.search.budget import Budget
from otcheck.search.constraints.placing import PlacingLog
from otcheck.search.probes.ends import Ends
from otcheck.search.probes.functions import OtherFunctions
from otcheck.search.probes.optima import OtherOptima
from otcheck.search.probes.probe import Probe
from otcheck.search.probes.scales import FarScales
from otcheck.search.stages import stage

KINDS: dict[str, type[Probe]] = {
    "among other optimal plans and potentials": OtherOptima,
    "among other convex functions": OtherFunctions,
    "at far scales": FarScales,
    "next to the ends": Ends,
}

DUE_AT = 0.6
"""The share of the budget after which they run, so that a limit in seconds leaves them time."""


class Probes:
    def __init__(self, log: PlacingLog, rng: Generator) -> None:
        # The main search draws the same cases, whether or not these come between.
        self.log, self.rng = log, rng.spawn(1)[0]
        self._served: Budget | None = None

    def if_due(self) -> None:
        if self.log.meter.progress >= DUE_AT:
            self.now()

    def now(self) -> None:
        """Once for each budget. Leaves a witness in the log, if it finds one."""
        if self._served is self.log.meter.budget:
            return
        self._served = self.log.meter.budget
        for name, kind in KINDS.items():
            # A user's own function may raise so far out, which says nothing of the claim.
            with stage(f"the search {name}"), suppress(InputError):
                if not (self.log.violation or self.log.meter.out_of_time):
                    kind(self.log, self.rng).run()
