"""What each claim rests on and what repairs it, given the verdicts of one run."""

from collections.abc import Sequence

from otcheck.outcomes.outcome import Outcome
from otcheck.outcomes.verdict import Verdict
from otcheck.report.layering import reachable


class Dependencies:
    """Ids that the run did not check are ignored, and cycles are harmless."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self.outcomes = {outcome.id: outcome for outcome in outcomes}
        self.uses = [(step, x.id) for x in outcomes for step in self._others(x, x.uses)]
        """Pairs of a step and a result whose proof uses it."""
        self.repairs = [(x.id, faulty) for x in outcomes for faulty in self._others(x, x.repairs)]
        """Pairs of a repair and the claim that it replaces."""
        self._faults = {id: self._refuted_steps(id) for id in self.outcomes}
        self._sound: set[str] = set()
        # Growing the set from nothing keeps a repair from vouching for itself.
        while added := set(filter(self._follows, self.outcomes)) - self._sound:
            self._sound |= added

    def faults(self, id: str) -> list[str]:
        """The refuted steps on which the claim rests, directly or not."""
        return self._faults[id]

    def is_refuted(self, id: str) -> bool:
        return self.outcomes[id].verdict is Verdict.REFUTED

    def is_sound(self, id: str) -> bool:
        """Whether it has a checked proof, or holds with a sound repair of each faulty step."""
        return id in self._sound

    def repairs_of(self, id: str) -> list[str]:
        return [repair for repair, faulty in self.repairs if faulty == id]

    def remedies(self, id: str) -> list[str]:
        """The repairs of the refuted claim itself, or else of the results that rest on it."""
        indirect = (x for result in self.results_on(id) for x in self.repairs_of(result))
        return self.repairs_of(id) or list(dict.fromkeys(indirect))

    def results_on(self, step: str) -> list[str]:
        """The claims that rest on this refuted step."""
        return [id for id, faults in self._faults.items() if step in faults]

    def restorers(self, id: str) -> list[str]:
        """The sound repairs of the claim, or else of every refuted step beneath a true claim."""
        if (own := self._sound_repairs(id)) or not self.is_sound(id):
            return own
        return list(dict.fromkeys(x for step in self.faults(id) for x in self._sound_repairs(step)))

    def _sound_repairs(self, id: str) -> list[str]:
        return list(filter(self.is_sound, self.repairs_of(id)))

    def _follows(self, id: str) -> bool:
        outcome = self.outcomes[id]
        holds = outcome.verdict in (Verdict.PROVED, Verdict.SUPPORTED)
        return holds and bool(outcome.proof or all(map(self._sound_repairs, self.faults(id))))

    def _others(self, outcome: Outcome, ids: Sequence[str]) -> list[str]:
        return [id for id in dict.fromkeys(ids) if id in self.outcomes and id != outcome.id]

    def _refuted_steps(self, id: str) -> list[str]:
        reached = reachable(id, lambda x: self._others(self.outcomes[x], self.outcomes[x].uses))
        return list(filter(self.is_refuted, reached[1:]))
