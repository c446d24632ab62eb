"""Outcomes and exhibits as HTML, Markdown and JSON. Drawing libraries load on first use."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from otcheck.report.files import prepare_folder, publish

if TYPE_CHECKING:
    from otcheck.engine.suite import Report
    from otcheck.exhibits import Section

__all__ = ["prepare_folder", "write_document", "write_report"]


def write_report(report: Report, out: Path) -> list[Path]:
    """Writes report.html, report.md and report.json into `out`, and returns their paths."""
    from otcheck.report import as_html, as_markdown, json_format
    from otcheck.report.audit import RESERVED_ANCHORS, compose
    from otcheck.report.layout import Layout

    layout = Layout("report-figures", RESERVED_ANCHORS)
    audit = compose(report, layout)
    pages = {
        "report.html": as_html.report(audit),
        "report.md": as_markdown.report(audit),
        "report.json": json_format.dumps(report),
    }
    return publish(Path(out), pages, layout.folder, layout.files)


def write_document(title: str, sections: Sequence[Section], out: Path, stem: str) -> list[Path]:
    """Writes STEM.html and STEM.md into `out`, and returns their paths."""
    from otcheck.report import as_html, as_markdown
    from otcheck.report.layout import Layout

    layout = Layout(f"{stem}-figures")
    chapters = [layout.chapter(section) for section in sections]
    pages = {
        f"{stem}.html": as_html.document(title, chapters),
        f"{stem}.md": as_markdown.document(title, chapters),
    }
    return publish(Path(out), pages, layout.folder, layout.files)
