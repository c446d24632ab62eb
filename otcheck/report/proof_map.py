"""The chapters on what rests on what: the paper's route, the checked route, and outside lemmas."""

from collections.abc import Iterator, Sequence

from otcheck.outcomes.chain import ChainLink
from otcheck.outcomes.verdict import Verdict
from otcheck.report import evidence, graph
from otcheck.report.blocks import Block, Chapter, Fold, Grid, Line, Paragraph
from otcheck.report.dependencies import Dependencies
from otcheck.report.layout import Layout
from otcheck.report.links import Anchors
from otcheck.report.routes import Routes

MAX_NODES = 32
"""The most nodes of a route. Beyond it, lemmas of outside lemmas are left to their own chapter."""

PAPERS_ROUTE = (
    "The steps that each result is declared to use. Every claim is checked on its own, whatever "
    "the verdicts on those steps."
)
CHECKED_ROUTE = (
    "Drawn from the certificates. At each arrow the kernel has checked that the lemma's "
    "hypotheses hold, and that it is used within its scope. No refuted step can be among them."
)
LEMMAS = (
    "The proofs use these, from otcheck's library or from claims that this run left out. Their "
    "statements and certificates are in report.json, and replay checks them too. A lemma's "
    "certificate may cover more than the domains that it declares."
)


class ProofMap:
    def __init__(
        self, dependencies: Dependencies, routes: Routes, links: Anchors, layout: Layout
    ) -> None:
        self.dependencies, self.routes, self.links, self.layout = (
            dependencies,
            routes,
            links,
            layout,
        )

    def chapters(self) -> list[Chapter]:
        blocks = [*self._papers_route(), *self._checked_route()]
        return [Chapter("What rests on what", "dependencies", blocks)] if blocks else []

    def lemmas(self) -> Chapter | None:
        folds = [self._lemma(node, lemma) for node, lemma in sorted(self.routes.outside.items())]
        blocks: list[Block] = [Paragraph(LEMMAS), *folds]
        return Chapter("Lemmas from outside this report", "lemmas", blocks) if folds else None

    def _papers_route(self) -> Iterator[Block]:
        dependencies, links = self.dependencies, self.links
        # Repairs alone are no route, and say nothing of what rests on a refuted step.
        if not dependencies.uses:
            return
        title = "The paper's route" if self.routes.summit() else "Steps, results and repairs"
        drawing = graph.papers_route(dependencies, links.anchors)
        yield self.layout.figure(title, PAPERS_ROUTE, drawing, wide=True)
        rows: list[Sequence[Line]] = [
            (
                links.to(id),
                links.listed(dependencies.remedies(id)) or "none",
                links.listed(results),
                self._avoiding(results),
            )
            for id in dependencies.outcomes
            if (results := dependencies.results_on(id))
        ]
        columns = ("Refuted step", "Repair", "Results that rest on it", "Proved without it")
        yield Grid(columns, rows) if rows else Paragraph("Nothing rests on a refuted step.")

    def _avoiding(self, results: list[str]) -> Line:
        outcomes = [self.dependencies.outcomes[id] for id in results]
        proved = [x.id for x in outcomes if x.proof and x.verdict is Verdict.PROVED]
        others = [x for x in outcomes if x.id not in proved]
        if proved and len(others) < len(proved):
            but = self.links.listed(x.id for x in others)
            return ("all but ", *but) if but else "all"
        return self.links.listed(proved) or "none"

    def _checked_route(self) -> Iterator[Block]:
        routes = self.routes
        if (summit := routes.summit()) is None:
            return
        nodes = self._pruned(routes.beneath(summit))
        drawing = graph.checked_route(routes, routes.edges(nodes), self.links.anchors)
        yield self.layout.figure(f"The checked route to {summit}", CHECKED_ROUTE, drawing, True)
        edges = routes.edges(self._needed([*routes.claims, *routes.outside]))
        if others := [edge for edge in edges if edge[1] not in nodes]:
            drawing = graph.checked_route(routes, others, self.links.anchors)
            caption = "Where they use other claims. Each proof also lists its lemmas."
            figure = self.layout.figure("The other checked routes", caption, drawing, wide=True)
            yield Fold("The routes of the other proofs", [figure])

    def _needed(self, nodes: list[str]) -> list[str]:
        """The claims, and whatever leads to a citation."""
        routes = self.routes
        return [
            node
            for node in nodes
            if node in routes.claims or any(map(routes.is_assumed, routes.beneath(node)))
        ]

    def _pruned(self, nodes: list[str]) -> list[str]:
        """The nodes that are needed, and other lemmas while there is room."""
        kept = dict.fromkeys(self._needed(nodes))
        direct = [lemma for node in kept for lemma in self.routes.uses[node]]
        for layer in (direct, nodes):
            if len(kept) == 1 or len(kept.keys() | layer) <= MAX_NODES:
                kept |= dict.fromkeys(layer)
        return list(kept)

    def _lemma(self, node: str, lemma: ChainLink) -> Fold:
        blocks = evidence.statement(lemma.formula) or [Paragraph("No statement can be shown.")]
        if lemma.source:
            blocks.append(Paragraph(f"Cited, and not proved: {lemma.source}"))
        users = [user for user, lemmas in self.routes.uses.items() if node in lemmas]
        for words, ids in (("Its proof uses ", self.routes.uses[node]), ("Used by ", users)):
            if ids:
                blocks.append(Paragraph((words, *self.links.listed(ids), "."), "quiet"))
        return Fold(f"{node} (cited)" if lemma.source else node, blocks, self.links.anchors[node])
