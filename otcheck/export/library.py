"""The Coq library in `coq/`, and which of its files a text needs. No other file is built."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import resources

_BASE = "Arithmetic"
"""Every text needs it, for the notations that have no name."""
_WORD = r"[^\W\d][\w']*"
_DECLARATION = (
    r"\b(?:Coercion|Corollary|Definition|Fact|Fixpoint|Inductive|Instance|Lemma|Ltac|Module"
    rf"|Notation|Proposition|Record|Remark|Structure|Theorem|Variant)\s+({_WORD})"
)


def identifiers(text: str) -> set[str]:
    return set(re.findall(_WORD, text))


@cache
def sources() -> dict[str, str]:
    """The text of each file, by the name of its module."""
    files = resources.files(__package__).joinpath("coq").iterdir()
    return {x.name[:-2]: x.read_text("utf-8") for x in files if x.name.endswith(".v")}


@cache
def keywords() -> frozenset[str]:
    """The words that its notations reserve."""
    return frozenset(_quoted(" ".join(_notations("".join(sources().values())))))


def imports(text: str, theories: Iterable[str], more: Iterable[str] = ()) -> str:
    """The line that imports `more`, and whatever the text mentions of the theories' files."""
    words = identifiers(text) | _binders(text)
    offered = dict.fromkeys(x for name in theories for x in _closure(name, "Export"))
    used = [x for x in offered if x == _BASE or not words.isdisjoint(_declared(x))]
    implied = {x for name in used for x in _closure(name, "Export") if x != name}
    names = dict.fromkeys([*(x for x in used if x not in implied), *more])
    return f"From OTCheck Require Import {' '.join(names)}.\n"


def needed(texts: Iterable[str]) -> dict[str, str]:
    """The sources that the texts require, directly or not."""
    direct = {name for text in texts for name in _required(text)}
    return {x: sources()[x] for x in sorted({x for name in direct for x in _closure(name)})}


def _required(text: str, how: str = "") -> Iterator[str]:
    for line in re.findall(rf"^From OTCheck Require {how}([\w\s]*)\.", text, re.MULTILINE):
        yield from (name for name in line.split() if name in sources())


@cache
def _closure(name: str, how: str = "") -> tuple[str, ...]:
    """A module, after all that it requires. With "Export", after those that it passes on."""
    before = (x for other in _required(sources()[name], how) for x in _closure(other, how))
    return (*dict.fromkeys(before), name)


@cache
def _declared(name: str) -> set[str]:
    code = re.sub(r"\(\*.*?\*\)", "", sources()[name], flags=re.DOTALL)
    found = set(re.findall(_DECLARATION, code))
    for pattern in _notations(code):
        found |= _binders(pattern.replace("'", "").replace("( ", "(")) or _quoted(pattern)
    types = re.findall(r"\b(?:Inductive|Record|Structure|Variant)\b.*?\.\s", code, re.DOTALL)
    return found.union(*(re.findall(rf"(?::=|[{{;|])\s*({_WORD})", x) for x in types))


def _notations(code: str) -> list[str]:
    return re.findall(r'Notation\s+"([^"]*)"', code)


def _quoted(pattern: str) -> set[str]:
    return set(re.findall(r"'(\w+)'", pattern))


def _binders(text: str) -> set[str]:
    """Each as its word and its sign, so that `Σ (i : I)` and `Σ (t < n)` are two notations."""
    return {" ".join(x) for x in re.findall(r"\b(\w+) \([^\s()]+ ([:<]) ", text)}
