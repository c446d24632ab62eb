"""Pages as self-contained HTML."""

import re
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from otcheck.report.blocks import Chapter, Grid

_NUMERIC = re.compile(r"[-−+≈<>≤≥ ]*[\d.][^a-df-zA-Z]*|[-–—]?")


def document(title: str, chapters: Sequence[Chapter]) -> str:
    return _templates().get_template("document.html").render(title=title, chapters=chapters)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("otcheck.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"kind": lambda value: type(value).__name__, "numeric": _numeric}
    return templates


def _numeric(grid: Grid) -> list[bool]:
    """Which columns hold only numbers."""
    return [
        all(isinstance(cell, str) and _NUMERIC.fullmatch(cell) for cell in column)
        for column in zip(*grid.rows, strict=False)
    ]
