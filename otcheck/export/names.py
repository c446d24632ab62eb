"""How a user's words enter a file of Coq: as names that capture nothing, and in comments.

A text is first printed with a gap for each `Name`. Each gap then gets an identifier that the rest
of that text does not contain, so no name can stand for anything that the text means otherwise.
"""

import re
import textwrap
from collections.abc import Iterable
from functools import partial

from otcheck.export import library
from otcheck.export.library import identifiers as identifiers
from otcheck.export.terms import Name
from otcheck.outcomes.controls import spelled_out

WIDTH = 100
_KEYWORDS = """
    _ Axiom CoFixpoint Definition Eval Fixpoint Hypothesis IF Parameter Prop SProp Set Theorem Type
    Variable as at by cofix else end exists exists2 fix for forall fun if in let match mod return
    then using where with
"""
"""A keyword that is missing here would be a syntax error, and never another statement."""


def gap(name: Name) -> str:
    return f"⟦{id(name)}⟧"


def spelling(wish: str) -> str:
    """In ASCII and small Greek letters, which every Coq reads as parts of an identifier."""
    text = re.sub(r"[^A-Za-z0-9_α-ω]", lambda x: f"u{ord(x[0]):x}" if x[0].isalnum() else "_", wish)
    return text if re.match(r"\D", text) else f"claim_{text}"


def chosen(names: Iterable[Name], scope: str) -> dict[Name, str]:
    """Distinct identifiers that do not occur in the text. A name that is taken gets primes."""
    taken, found = identifiers(scope + _KEYWORDS) | library.keywords(), {}
    for name in names:
        text = spelling(name.wish)
        while text in taken:
            text += "'"
        taken.add(text)
        found[name] = text
    return found


def filled(text: str, names: dict[Name, str]) -> str:
    by_gap = {gap(name): identifier for name, identifier in names.items()}
    return re.sub(r"⟦\d+⟧", lambda found: by_gap.get(found[0], found[0]), text)


def comment(text: str) -> str:
    """Within a comment Coq looks only for the brackets of comments, and for double quotes."""
    safe = re.sub(r"(?<=\()(?=\*)|(?<=\*)(?=\))", " ", spelled_out(text).replace('"', "''"))
    paragraphs = (" ".join(x.split()) for x in re.split(r"\n\s*\n", safe.strip()))
    fill = partial(textwrap.fill, width=WIDTH - 7, break_long_words=False, break_on_hyphens=False)
    lines = (textwrap.indent(fill(x), "    ") for x in paragraphs)
    return "(** " + "\n\n".join(lines).lstrip() + " *)\n"


def broken(line: str) -> str:
    """A line of a theorem, broken where that is within the fewest brackets and at a loose sign."""
    lines, rest = [], f"  {line}"
    while len(rest) > WIDTH:
        spaces = [k for k in range(WIDTH // 5, WIDTH + 1) if rest[k] == " "]
        if not spaces:
            break
        cut = min(spaces, key=partial(_tightness, rest))
        lines.append(rest[:cut])
        rest = "     " + rest[cut:]
    return "\n".join([*lines, rest])


def _tightness(text: str, space: int) -> tuple[int, int]:
    before, after = text[:space], text[space:]
    depth = before.count("(") - before.count(")")
    looseness = (
        before.endswith((" ->", " :=", " /\\")),
        bool(re.search(r"forall( \([^()]*\))+,$", before)),
        after.startswith((" <", " >", " =")) and not after.startswith(" =>"),
        after.startswith((" + ", " - ")) or before.endswith((",", " =>")),
        after.startswith((" * ", " / ", " (")),
        True,
    )
    return 5 * depth + looseness.index(True), -space
