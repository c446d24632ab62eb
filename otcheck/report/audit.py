"""A run as its reader meets it: the answer, the findings, the pictures, and then each claim."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from otcheck.outcomes.display import paragraphs
from otcheck.outcomes.outcome import Outcome, Report
from otcheck.outcomes.verdict import Verdict
from otcheck.report import evidence, graph
from otcheck.report.blocks import (
    Badge,
    Block,
    Chapter,
    Gallery,
    Grid,
    Inline,
    Items,
    Line,
    Link,
    Paragraph,
    Strong,
    Values,
    listed,
)
from otcheck.report.dependencies import Dependencies
from otcheck.report.evidence import counted
from otcheck.report.layout import Layout

RESERVED_ANCHORS = ("findings", "slips", "claims", "dependencies", "tightness", "reading")

MEANINGS = {
    Verdict.REFUTED: "false, by a certified witness",
    Verdict.PROVED: "true on the stated scope",
    Verdict.SUPPORTED: "no counterexample; not a proof",
    Verdict.INCONCLUSIVE: "the run says nothing",
}

READING = (
    "Each formula is typeset from the expression that was checked. A comparison of arrays holds "
    "for every entry.",
    "Floating point only searches. A claim is refuted only by rational values that lie exactly in "
    "its domains, and whose violation is shown in rational or ball arithmetic. The margin is a "
    "proven lower bound on that violation.",
    "A claim is proved only by a certificate that otcheck's kernel has checked. Its scope says "
    "what the certificate needs of each variable, and may be wider than the domains that were "
    "searched. Replay checks proofs and witnesses again, from report.json alone.",
    "A case is admissible if it meets the assumptions and was decided. An alarm is one with a "
    "violation in floating point. It is dismissed if the rigorous check finds none.",
    "Transport problems inside a witness or a closest approach are solved again by independent "
    "floating-point solvers. No verdict rests on them: one that differs has missed the certified "
    "cost.",
    "Tightness is the largest ratio of a bounded quantity to its bound that the search reached.",
)

TIGHTNESS = (
    "The largest ratio of a bounded quantity to its bound that the search reached, in any of a "
    "claim's inequalities. At 1 the bound is attained. Far below 1 it is slack, or the search "
    "missed its worst case. Bars have the colour of the verdict. Refuted claims, equalities and "
    "comparisons with zero have no ratio."
)

MAX_BARS = 16
"""More are drawn in two panels."""


@dataclass(frozen=True)
class Finding:
    link: Link
    source: str
    words: str
    sentence: str
    values: Values | None
    falsehood: str
    """The comparison that the claim asserts of the values."""
    repairs: Sequence[Line]


@dataclass(frozen=True)
class Group:
    kind: str
    explanation: str
    anchor: str
    findings: Sequence[Finding]


@dataclass(frozen=True)
class Entry:
    outcome: Outcome
    anchor: str
    words: str
    warnings: Sequence[Block]
    statement: Sequence[Block]
    remarks: Sequence[Block]
    relations: Sequence[tuple[str, Sequence[Inline]]]
    aspects: Sequence[tuple[str, Sequence[Block]]]


@dataclass(frozen=True)
class Audit:
    title: str
    introduction: Sequence[str]
    answer: Sequence[str]
    tally: Sequence[tuple[Verdict, int, str]]
    surprises: Sequence[Line]
    groups: Sequence[Group]
    slips: Sequence[str]
    chapters: Sequence[Chapter]
    entries: Sequence[Entry]
    run: str
    reading: Chapter


def compose(report: Report, layout: Layout) -> Audit:
    outcomes = report.outcomes
    claims = _Claims(outcomes, layout)
    tally = Counter(outcome.verdict for outcome in outcomes)
    cases = sum(outcome.cases for outcome in outcomes)
    size = f"{counted(len(outcomes), 'claim')} · {counted(cases, 'case')}"
    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    record = f"Seed {report.seed}, budget {report.budget}. {versions}".strip()
    return Audit(
        report.title,
        paragraphs(report.introduction),
        paragraphs(report.conclusion) or [_answer(tally)],
        [(verdict, tally[verdict], MEANINGS[verdict]) for verdict in Verdict],
        [(claims.link(x.id), f" {_surprise(x)}") for x in outcomes if not x.as_expected],
        claims.groups(report),
        report.slips,
        [*claims.graph(), *claims.tightness(), *map(layout.chapter, report.sections)],
        [claims.entry(*pair) for pair in zip(outcomes, claims.anchors, strict=True)],
        f"{size} · {report.budget} budget · seed {report.seed}",
        Chapter("How to read this report", "reading", [Items(READING), Paragraph(record, "quiet")]),
    )


def _answer(tally: Counter[Verdict]) -> str:
    refuted, undecided = tally[Verdict.REFUTED], tally[Verdict.INCONCLUSIVE]
    text = "No claim was refuted." if tally else "No claim was checked."
    if refuted:
        verb = "is" if refuted == 1 else "are"
        text = f"{refuted:,} of {counted(tally.total(), 'claim')} {verb} false."
    if undecided:
        text += f" The run says nothing about {counted(undecided, 'claim')}."
    return text


def _surprise(outcome: Outcome) -> str:
    hope = "hold" if outcome.expected in ("holds", "supported") else f"be {outcome.expected}"
    state = "could not be checked as it is written" if outcome.broken else f"is {outcome.verdict}"
    if outcome._is_unsound:
        state = "was both proved and refuted: otcheck's kernel is unsound"
    return f"was expected to {hope}, but {state}."


class _Claims:
    """The parts of the report that refer from one claim to another."""

    def __init__(self, outcomes: Sequence[Outcome], layout: Layout) -> None:
        self.outcomes, self.layout = outcomes, layout
        self.anchors = [layout.anchors.new(outcome.id, "claim") for outcome in outcomes]
        self.anchor_of = {x.id: anchor for x, anchor in zip(outcomes, self.anchors, strict=True)}
        self.dependencies = Dependencies(outcomes)

    def link(self, id: str) -> Link:
        return Link(id, self.anchor_of[id])

    def links(self, ids: Iterable[str]) -> tuple[Inline, ...]:
        return listed(self.link(id) if id in self.anchor_of else f"{id} (not run)" for id in ids)

    def groups(self, report: Report) -> list[Group]:
        by_kind: dict[str, list[Finding]] = {kind: [] for kind in report.kinds}
        refuted = [outcome for outcome in self.outcomes if outcome.verdict is Verdict.REFUTED]
        rest = "Other refuted claims" if any(x.kind for x in refuted) else "Refuted claims"
        for outcome in sorted(refuted, key=lambda outcome: not outcome.kind):
            by_kind.setdefault(outcome.kind or rest, []).append(self._finding(outcome))
        return [
            Group(kind, report.kinds.get(kind, ""), self.layout.anchors.new(kind, "kind"), findings)
            for kind, findings in by_kind.items()
            if findings
        ]

    def entry(self, outcome: Outcome, anchor: str) -> Entry:
        words, *remarks = paragraphs(outcome.description) or [""]
        surprise = (Strong("Unexpected:"), f" this claim {_surprise(outcome)}")
        notes = [Paragraph(remark) for remark in remarks]
        if self.dependencies.faults(outcome.id) and outcome.verdict is not Verdict.REFUTED:
            notes.append(self._undermining(outcome.id))
        relations = {
            "Uses": outcome.uses,
            "Used by": [result for step, result in self.dependencies.uses if step == outcome.id],
            "Repairs": outcome.repairs,
            "Repaired by": self.dependencies.repairs_of(outcome.id),
        }
        return Entry(
            outcome,
            anchor,
            words,
            [] if outcome.as_expected else [Paragraph(surprise, "warning")],
            evidence.statement(outcome.formula),
            notes,
            [(name, self.links(ids)) for name, ids in relations.items() if ids],
            evidence.aspects(outcome),
        )

    def graph(self) -> list[Chapter]:
        if not (self.dependencies.uses or self.dependencies.repairs):
            return []
        drawing = graph.draw(self.dependencies, self.anchor_of)
        caption = "Every claim is checked on its own, whatever the verdicts on the steps it uses."
        figure = self.layout.figure("Steps, results and repairs", caption, drawing, wide=True)
        rows = [
            (self.link(id), self.links(self._repairs(id)) or "none", self.links(results))
            for id in self.anchor_of
            if (results := self.dependencies.results_on(id))
        ]
        table = Grid(("Refuted step", "Repair", "Results that rest on it"), rows)
        summary = table if rows else Paragraph("Nothing rests on a refuted step.")
        return [Chapter("What rests on what", "dependencies", [figure, summary])]

    def tightness(self) -> list[Chapter]:
        ratios = [(x, x.tightness) for x in self.outcomes if x.tightness is not None]
        ratios = [(outcome, ratio) for outcome, ratio in ratios if math.isfinite(ratio)]
        if not ratios:
            return []
        from otcheck.report.plots import Bar, bars

        rows = [Bar(x.id, self.anchor_of[x.id], ratio, x.verdict) for x, ratio in ratios]
        rows.sort(key=lambda row: -round(row.value, 4))
        title, half = "Tightness across all claims", math.ceil(len(rows) / 2)
        panels = {title: rows}
        if len(rows) > MAX_BARS:
            panels = {title: rows[:half], "Tightness, continued": rows[half:]}
        figures = [
            self.layout.figure(name, "", bars(panel, "bounded quantity / bound"))
            for name, panel in panels.items()
        ]
        return [Chapter("Tightness", "tightness", [Paragraph(TIGHTNESS), Gallery(figures)])]

    def _undermining(self, id: str) -> Paragraph:
        faults, restorers = self.dependencies.faults(id), self.dependencies.restorers(id)
        steps = "step" if len(faults) == 1 else "steps"
        is_proved = self.dependencies.outcomes[id].proof is not None
        whose = "Unlike the proof below, the original one" if is_proved else "Its proof"
        fact = (f"{whose} rests on the refuted {steps} ", *self.links(faults), ".")
        if not restorers:
            return Paragraph((*fact, " No repair in this run restores it."), "warning")
        return Paragraph((*fact, " It is restored by ", *self.links(restorers), "."), "quiet")

    def _repairs(self, id: str) -> list[str]:
        """Of the refuted claim itself, or else of the results that rest on it."""
        repairs_of = self.dependencies.repairs_of
        indirect = (x for result in self.dependencies.results_on(id) for x in repairs_of(result))
        return repairs_of(id) or list(dict.fromkeys(indirect))

    def _finding(self, outcome: Outcome) -> Finding:
        words, sentence, *_ = *paragraphs(outcome.description), "", ""
        witness = outcome.counterexample
        return Finding(
            self.link(outcome.id),
            outcome.source or "",
            words,
            sentence,
            *(evidence.glance(witness) if witness else (None, "")),
            [self._repair(self.dependencies.outcomes[id]) for id in self._repairs(outcome.id)],
        )

    def _repair(self, repair: Outcome) -> Line:
        words = "".join(paragraphs(repair.description)[:1])
        return (f"{words} ", self.link(repair.id), " ", Badge(repair.verdict))
