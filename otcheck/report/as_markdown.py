"""Pages as GitHub's Markdown."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote

from otcheck.report import blocks as b
from otcheck.report.github import Formulas, code, escape, fence, paragraph

if TYPE_CHECKING:
    from otcheck.report.audit import Audit, Entry, Finding


def document(title: str, chapters: Sequence[b.Chapter]) -> str:
    return _joined([f"# {escape(title)}", *map(_Page().chapter, chapters)]) + "\n"


def report(audit: Audit) -> str:
    page = _Page()
    parts = [
        *page.answer(audit),
        *page.findings(audit),
        *map(page.chapter, audit.chapters),
        _heading(2, "Claims", "claims"),
        page.block(_index(audit.entries)),
        *(part for entry in audit.entries for part in page.entry(entry)),
        page.chapter(audit.reading),
    ]
    return _joined(parts) + "\n"


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _heading(level: int, title: str, anchor: str) -> str:
    return f'{"#" * level} <a name="{anchor}"></a>{escape(title)}'


def _strong(text: str) -> str:
    """Asterisks mark emphasis only beside letters."""
    plain = text[:1].isalnum() and text.rstrip(".:")[-1:].isalnum()
    return f"**{escape(text)}**" if plain else text and f"<b>{escape(text)}</b>"


def _index(entries: Sequence[Entry]) -> b.Grid:
    rows: list[Sequence[b.Line]] = [
        (
            b.Link(entry.outcome.id, entry.anchor),
            entry.outcome.source or "",
            (b.Badge(entry.outcome.verdict), "" if entry.outcome.as_expected else " (unexpected)"),
            f"{entry.outcome.cases:,}",
            "" if entry.outcome.tightness is None else f"{entry.outcome.tightness:.4g}",
        )
        for entry in entries
    ]
    return b.Grid(("Claim", "Source", "Verdict", "Cases", "Tightness"), rows)


def _assignments(values: b.Values) -> str:
    from otcheck.outcomes import display
    from otcheck.outcomes.outcome import Instance

    return "\n".join(display.instance(Instance(dict(values.entries))))


def _one_line(values: b.Values) -> str:
    from otcheck.outcomes import display

    return ", ".join(code(f"{name} = {display.array(value)}") for name, value in values.entries)


class _Page:
    def __init__(self) -> None:
        self.formulas = Formulas()

    def answer(self, audit: Audit) -> Iterator[str]:
        yield f"# {escape(audit.title)}"
        yield from map(self.text, (*audit.introduction, *audit.answer))
        if audit.surprises:
            items = "".join(f"\n> - {self.text(line)}" for line in audit.surprises)
            yield f"> [!WARNING]\n> Not every verdict is as expected.{items}"
        columns = [f"{count:,} {verdict}" for verdict, count, _ in audit.tally]
        yield self.block(b.Grid(columns, [[meaning for *_, meaning in audit.tally]]))
        yield self.text(audit.run)

    def findings(self, audit: Audit) -> Iterator[str]:
        if audit.groups or audit.slips:
            yield _heading(2, "Findings", "findings")
        for group in audit.groups:
            yield _heading(3, group.kind, group.anchor)
            yield self.text(group.explanation)
            yield "\n".join(line for finding in group.findings for line in self._finding(finding))
        if audit.slips:
            yield _heading(3, "Slips of notation", "slips")
            yield self.block(b.Items(audit.slips))

    def _finding(self, finding: Finding) -> Iterator[str]:
        sentence = finding.sentence and f": {finding.sentence}"
        place = (b.Strong(finding.source), " (", finding.link, ")")
        yield "- " + self.text((*(place if finding.source else [finding.link]), sentence))
        if finding.words:
            yield f"  - Claim: {escape(finding.words)}"
        witness = _one_line(finding.values) if finding.values else "see the claim"
        falsehood = finding.falsehood and f". It would need {escape(finding.falsehood)}"
        yield f"  - Counterexample: {witness}{falsehood}."
        yield from (f"  - Repair: {self.line(repair).strip()}" for repair in finding.repairs)

    def entry(self, entry: Entry) -> Iterator[str]:
        outcome = entry.outcome
        yield _heading(3, outcome.id, entry.anchor)
        facts = [_strong(outcome.verdict), escape(outcome.source or ""), escape(outcome.kind or "")]
        facts += [f"{name.lower()} {self.line(tuple(links))}" for name, links in entry.relations]
        yield " · ".join(filter(None, facts))
        yield self.text(entry.words)
        yield from map(self.block, (*entry.warnings, *entry.statement, *entry.remarks))
        for heading, blocks in entry.aspects:
            gap = " " if isinstance(blocks[0], b.Paragraph) else "\n\n"
            yield f"**{heading}.**{gap}{_joined(map(self.block, blocks))}"

    def chapter(self, chapter: b.Chapter) -> str:
        heading = _heading(2, chapter.title, chapter.anchor)
        return _joined([heading, *map(self.block, chapter.blocks)])

    def text(self, line: b.Line) -> str:
        return paragraph(self.line(line))

    def line(self, line: b.Line) -> str:
        match line:
            case tuple():
                return "".join(map(self.line, line))
            case b.Math():
                return self.formulas.inline(line.latex)
            case b.Link():
                return f"[{escape(line.text)}](#{line.anchor})"
            case b.Strong():
                return _strong(line.text)
            case b.Badge():
                return _strong(line.verdict) if line.verdict == "refuted" else f"*{line.verdict}*"
        return escape(str(line))

    def block(self, block: b.Block) -> str:
        match block:
            case b.Paragraph():
                return ("> " if block.tone == "warning" else "") + self.text(block.line)
            case b.Items():
                return "\n".join(f"- {self.text(line)}" for line in block.lines)
            case b.Grid():
                rows = (block.columns, *block.rows)
                lines = [f"| {' | '.join(map(self.line, row))} |" for row in rows]
                lines.insert(1, "|" + "---|" * len(block.columns))
                return _joined([self._caption(block), "\n".join(lines)])
            case b.Verbatim():
                return fence(block.text)
            case b.Steps():
                return fence("\n".join(block.lines))
            case b.Values():
                return fence(_assignments(block))
            case b.Equation():
                number = rf"({block.number}) \quad " if block.number else ""
                return self.formulas.display(number + block.latex)
            case b.Definitions():
                return f"where {'; '.join(map(self.formulas.inline, block.formulas))}."
            case b.Figure():
                picture = f"![{escape(block.title.replace('$', ''))}]({quote(block.path)})"
                return _joined([self._caption(block), picture])
            case b.Gallery():
                return _joined(map(self.block, block.figures))
            case b.Fold():
                summary = html.escape(" ".join(block.summary.split()), quote=False)
                opening = f"<details><summary>{summary.replace('$', '<span>$</span>')}</summary>"
                return _joined([opening, *map(self.block, block.blocks), "</details>"])

    def _caption(self, block: b.Grid | b.Figure) -> str:
        title = _strong(block.title.strip())
        return paragraph("<br>".join(filter(None, [title, escape(block.caption)])))
