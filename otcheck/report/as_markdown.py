"""Pages as GitHub's Markdown."""

from __future__ import annotations

import html
import math
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote

from otcheck.report import blocks as b
from otcheck.report.github import PAGE_ALLOWANCE, Formulas, code, escape, fence, paragraph

if TYPE_CHECKING:
    from otcheck.report.audit import Audit, Entry, Finding

PAGE_FORMULAS, PAGE_BYTES = PAGE_ALLOWANCE // 2, 300_000
"""What a page is filled to, well short of where GitHub stops rendering it."""


def document(title: str, chapters: Sequence[b.Chapter]) -> str:
    return _joined([f"# {escape(title)}", *map(_Page().chapter, chapters)]) + "\n"


def report(audit: Audit, folder: str) -> tuple[str, dict[str, str]]:
    """report.md, and by name the pages in `folder` that take the claims if they are too many."""
    parts = _divided(audit)
    homes = {anchor: name for name, units in parts.items() for x in units for anchor in _anchors(x)}
    page = _Page(lambda anchor: f"{quote(folder)}/{homes[anchor]}" if anchor in homes else "")
    entry = [
        *page.answer(audit),
        *page.findings(audit),
        *map(page.chapter, audit.chapters),
        _heading(2, "Claims", "claims"),
        page.block(_index(audit.entries)),
        *map(page.unit, [] if parts else _units(audit)),
        page.chapter(audit.reading),
    ]
    return _joined(entry) + "\n", {x: _further(audit, x, parts, homes) for x in parts}


def _units(audit: Audit) -> list[Entry | b.Chapter]:
    return [*audit.entries, *filter(None, [audit.lemmas])]


def _anchors(unit: Entry | b.Chapter) -> list[str]:
    folds = unit.blocks if isinstance(unit, b.Chapter) else ()
    return [unit.anchor, *(x.anchor for x in folds if isinstance(x, b.Fold) and x.anchor)]


def _divided(audit: Audit) -> dict[str, list[Entry | b.Chapter]]:
    """Nothing if all fits on one page."""
    pages: list[list[Entry | b.Chapter]] = []
    load = math.inf
    for unit in _units(audit):
        trial = _Page()
        size = len(trial.unit(unit).encode(errors="replace"))
        share = max(size / PAGE_BYTES, trial.formulas.spent / PAGE_FORMULAS)
        if (load := load + share) > 1:
            pages.append([])
            load = share
        pages[-1].append(unit)
    return {f"claims-{n}.md": units for n, units in enumerate(pages, 1) if len(pages) > 1}


def _further(
    audit: Audit, name: str, parts: Mapping[str, list[Entry | b.Chapter]], homes: Mapping[str, str]
) -> str:
    page = _Page(lambda anchor: "" if homes[anchor] == name else homes[anchor])
    numbers = (str(n) if x == name else f"[{n}]({x})" for n, x in enumerate(parts, 1))
    way = f"[Back to the report](../report.md#claims) · Claims, page {' · '.join(numbers)}"
    return _joined([f"# {escape(audit.title)}", way, *map(page.unit, parts[name]), way]) + "\n"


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
            (b.Badge(entry.standing), "" if entry.outcome.as_expected else " (unexpected)"),
            f"{entry.outcome.cases:,}",
            "" if entry.outcome.tightness is None else f"{entry.outcome.tightness:.4g}",
        )
        for entry in entries
    ]
    return b.Grid(("Claim", "Source", "Verdict", "Cases", "Tightness"), rows)


def _assignments(values: b.Values) -> str:
    from otcheck.outcomes import exact
    from otcheck.outcomes.outcome import Instance

    return "\n".join(exact.instance(Instance(dict(values.entries))))


def _one_line(values: b.Values) -> str:
    from otcheck.outcomes import exact

    return ", ".join(code(f"{name} = {exact.array(value)}") for name, value in values.entries)


class _Page:
    def __init__(self, home: Callable[[str], str] = lambda anchor: "") -> None:
        """`home` gives the path of the page that has an anchor, or nothing for this one."""
        self.formulas, self.home = Formulas(), home

    def answer(self, audit: Audit) -> Iterator[str]:
        yield f"# {escape(audit.title)}"
        opening = audit.opening
        yield from (f"> [!CAUTION]\n> {self.text(line)}" for line in opening.alarms)
        yield from map(self.text, (*audit.introduction, *opening.answer))
        yield from (f"**Assumed:** {self.line(line)}" for line in opening.assumed)
        if opening.surprises:
            items = "".join(f"\n> - {self.text(line)}" for line in opening.surprises)
            yield f"> [!WARNING]\n> Not every verdict is as expected.{items}"
        columns = [f"{count.number:,} {count.words}" for count, _ in opening.tally]
        yield self.block(b.Grid(columns, [[meaning for _, meaning in opening.tally]]))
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
        for shown in finding.places:
            yield f"  - Line by line: {escape(shown.words)} ({self.line(shown.link)})"

    def unit(self, unit: Entry | b.Chapter) -> str:
        return self.chapter(unit) if isinstance(unit, b.Chapter) else _joined(self.entry(unit))

    def entry(self, entry: Entry) -> Iterator[str]:
        outcome = entry.outcome
        yield _heading(3, outcome.id, entry.anchor)
        facts = [
            _strong(entry.standing.words),
            escape(outcome.source or ""),
            escape(outcome.kind or ""),
        ]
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
                return f"[{escape(line.text)}]({self.home(line.anchor)}#{line.anchor})"
            case b.Strong():
                return _strong(line.text)
            case b.Badge():
                words = line.standing.words
                return _strong(words) if words == "refuted" else f"*{words}*"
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
            case b.ProofLines():
                return fence("\n".join(block.lines))
            case b.Values():
                return _joined([block.title and f"{block.title}:", fence(_assignments(block))])
            case b.Equation():
                number = rf"({block.number}) \quad " if block.number else ""
                return self.formulas.display(number + block.latex)
            case b.Aligned():
                first = block.first and self.formulas.inline(rf"\displaystyle {block.first}")
                return _joined(
                    [first and f"&emsp;&emsp;&emsp;{first}", *map(self._marked, block.rows)]
                )
            case b.Definitions():
                return f"where {'; '.join(map(self.formulas.inline, block.formulas))}."
            case b.Figure():
                picture = f"![{escape(block.title.replace('$', ''))}]({quote(block.path)})"
                return _joined([self._caption(block), picture])
            case b.Gallery():
                return _joined(map(self.block, block.figures))
            case b.Fold():
                summary = html.escape(" ".join(block.summary.split()), quote=False)
                anchor = f'<a name="{block.anchor}"></a>' if block.anchor else ""
                summary = anchor + summary.replace("$", "<span>$</span>")
                opening = f"<details><summary>{summary}</summary>"
                return _joined([opening, *map(self.block, block.blocks), "</details>"])

    def _marked(self, row: b.Marked) -> str:
        """An item of a numbered list. The mark follows the term, so that the relations align."""
        start = rf"\displaystyle {{}} {row.relation}" if row.relation else r"\displaystyle"
        formulas = "<br>".join(self.formulas.inline(f"{start} {x}") for x in row.formulas)
        parts = formulas, self.line(b.Badge(row.standing)), escape(row.label).strip()
        number = f"{row.number}. "
        beneath = textwrap.indent(_joined(map(self.block, row.beneath)), " " * len(number))
        return _joined([number + " · ".join(filter(None, parts)), beneath])

    def _caption(self, block: b.Grid | b.Figure) -> str:
        title = _strong(block.title.strip())
        return paragraph("<br>".join(filter(None, [title, escape(block.caption)])))
