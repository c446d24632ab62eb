"""Pages as GitHub's Markdown."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from otcheck.report.blocks import Block, Chapter, Figure, Gallery, Grid, Items, Line, Paragraph

_MARKUP = re.compile(r"[\\`*\[\]<>|~#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+=])")


def document(title: str, chapters: Sequence[Chapter]) -> str:
    return _joined([f"# {escape(title)}", *map(_chapter, chapters)]) + "\n"


def escape(text: str) -> str:
    """Markdown that shows exactly `text`, on one line."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    # GitHub looks for mathematics after it has removed the backslashes.
    return _BLOCK_START.sub(r"\1\\\2", escaped).replace("$", "<span>$</span>")


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _line(line: Line) -> str:
    return escape(str(line))


def _chapter(chapter: Chapter) -> str:
    heading = f'## <a name="{chapter.anchor}"></a>{escape(chapter.title)}'
    return _joined([heading, *map(_block, chapter.blocks)])


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            return _line(block.line)
        case Items():
            return "\n".join(f"- {_line(line)}" for line in block.lines)
        case Grid():
            rows = [block.columns, *block.rows]
            lines = [f"| {' | '.join(map(_line, row))} |" for row in rows]
            lines.insert(1, "|" + "---|" * len(block.columns))
            return _joined([_caption(block), "\n".join(lines)])
        case Figure():
            return _joined([f"![{escape(block.title)}]({quote(block.path)})", _caption(block)])
        case Gallery():
            return _joined(map(_block, block.figures))
    raise TypeError(block)


def _caption(block: Grid | Figure) -> str:
    title = escape(block.title)
    return "<br>".join(filter(None, [title and f"<b>{title}</b>", escape(block.caption)]))
