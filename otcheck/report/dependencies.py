"""What each claim rests on and what repairs it, given the verdicts of one run."""

from collections.abc import Sequence

from otcheck.engine.outcome import Outcome, Verdict


class Dependencies:
    """Ids that the run did not check are ignored, and cycles are harmless."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self.outcomes = {outcome.id: outcome for outcome in outcomes}
        self.uses = [(step, x.id) for x in outcomes for step in self._others(x, x.uses)]
        """Pairs of a step and a result whose proof uses it."""
        self.repairs = [(faulty, x.id) for x in outcomes for faulty in self._others(x, x.repairs)]
        """Pairs of a claim and one that is offered in its place."""
        self._faults = {id: self._refuted_steps(id) for id in self.outcomes}

    def faults(self, id: str) -> list[str]:
        """The refuted steps on which the claim rests, directly or not."""
        return self._faults[id]

    def is_refuted(self, id: str) -> bool:
        return self.outcomes[id].verdict is Verdict.REFUTED

    def is_sound(self, id: str) -> bool:
        """Whether the claim holds, and rests on no refuted step."""
        holds = self.outcomes[id].verdict in (Verdict.PROVED, Verdict.SUPPORTED)
        return holds and not self.faults(id)

    def repairs_of(self, id: str) -> list[str]:
        return [repair for faulty, repair in self.repairs if faulty == id]

    def results_on(self, step: str) -> list[str]:
        """The claims that rest on this refuted step."""
        return [id for id, faults in self._faults.items() if step in faults]

    def restorers(self, id: str) -> list[str]:
        """The sound repairs of the claim itself, or else of every refuted step beneath it."""
        own, *beneath = (
            list(filter(self.is_sound, self.repairs_of(x))) for x in (id, *self.faults(id))
        )
        if own or not all(beneath):
            return own
        return list(dict.fromkeys(repair for repairs in beneath for repair in repairs))

    def _others(self, outcome: Outcome, ids: Sequence[str]) -> list[str]:
        return [id for id in dict.fromkeys(ids) if id in self.outcomes and id != outcome.id]

    def _refuted_steps(self, id: str) -> list[str]:
        reached = [id]
        for current in reached:
            outcome = self.outcomes[current]
            reached += [step for step in self._others(outcome, outcome.uses) if step not in reached]
        return list(filter(self.is_refuted, reached[1:]))
