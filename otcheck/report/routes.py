"""The checked route: what each proof rests on, as its certificate says."""

from collections.abc import Iterable, Sequence

from otcheck.outcomes import chain
from otcheck.outcomes.data import OutcomeData
from otcheck.outcomes.lines import every_line
from otcheck.outcomes.outcome import Outcome
from otcheck.outcomes.standing import Standing
from otcheck.report.layering import Edge, reachable


class Routes:
    """A node is the id of a claim of the report, or the name of a lemma from outside it."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self.claims = {outcome.id: outcome for outcome in outcomes}
        self.outside: dict[str, chain.ChainLink] = {}
        """The lemmas of the library, and the claims that the run left out."""
        self.uses: dict[str, list[str]] = {}
        """For each node, those that its certificate names."""
        self.given: dict[str, list[str]] = {}
        """For each claim, the nodes of the cited theorems that it assumes."""
        for outcome in outcomes:
            self.uses[outcome.id], self.given[outcome.id] = self._add(outcome)
        for line in (line for outcome in outcomes for line in every_line(outcome)):
            self._add(line)

    def of_line(self, line: OutcomeData) -> tuple[list[str], list[str]]:
        """The nodes that a line's proof uses, and those that it assumes. A line is no node."""
        return self._add(line)

    def _add(self, outcome: OutcomeData) -> tuple[list[str], list[str]]:
        lemmas = chain.lemmas(outcome.proof.certificate) if outcome.proof else {}
        direct = outcome.proof.lemmas if outcome.proof else ()
        for id in (*direct, *outcome.given):
            lemmas.setdefault(id, chain.ChainLink(id, None, (), None))
        nodes = {id: self._node(lemma) for id, lemma in lemmas.items()}

        def named(ids: Iterable[str], user: str) -> list[str]:
            return [nodes[id] for id in ids if nodes.get(id, user) != user]

        for id, node in nodes.items():
            if node in self.outside:
                self.uses.setdefault(node, named(lemmas[id].uses, node))
        return named(direct, outcome.id), named(outcome.given, outcome.id)

    def _node(self, lemma: chain.ChainLink) -> str:
        """A lemma that only shares its id with a claim, or with another lemma, is told apart."""
        name = lemma.id
        while known := self.claims.get(name) or self.outside.get(name):
            if None in (known.statement, lemma.statement) or known.statement == lemma.statement:
                return name
            name += " (lemma)"
        self.outside[name] = lemma
        return name

    def source(self, node: str) -> str | None:
        return self.claims[node].cited if node in self.claims else self.outside[node].source

    def is_assumed(self, node: str) -> bool:
        if node in self.claims:
            return Standing.of(self.claims[node]) is Standing.CITED
        return bool(self.source(node))

    def beneath(self, node: str) -> list[str]:
        """The node, and all that it rests on, the nearest first."""
        return reachable(node, lambda x: self.uses[x])

    def resting_on(self, cited: str) -> list[str]:
        return [id for id, given in self.given.items() if cited in given]

    def edges(self, nodes: Iterable[str]) -> list[Edge]:
        """Among these nodes, from each lemma to a proof that uses it."""
        kept = dict.fromkeys(nodes)
        return [(lemma, node) for node in kept for lemma in self.uses[node] if lemma in kept]

    def summit(self) -> str | None:
        """The claim whose proof rests on the most other claims.

        Among equals it is the one with the most steps of the paper beneath it, and then lemmas.
        """

        def height(id: str) -> tuple[int, int, int]:
            nodes = self.beneath(id)
            return sum(node in self.claims for node in nodes), self._declared_steps(id), len(nodes)

        return max((id for id in self.claims if self.uses[id]), key=height, default=None)

    def _declared_steps(self, id: str) -> int:
        """How many claims its `uses` lead to, directly or not."""
        return len(reachable(id, lambda x: self.claims.keys() & self.claims[x].uses)) - 1
