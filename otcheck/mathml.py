"""LaTeX as MathML that is safe inside a page, and that browsers set well.

latex2mathml passes markup in `\\text{}` and unknown commands through, so its tree is copied
through an allow-list. What does not pass is shown as its source.
"""

import html
import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

_TOKENS = {"mi", "mn", "mo", "mtext", "mspace"}
_ARITY = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}
_ARITY |= {"munder": 2, "mover": 2, "munderover": 3}
_TAGS = {*_TOKENS, *_ARITY, "mrow", "msqrt", "mstyle", "mpadded", "mtable", "mtr", "mtd"}
_ATTRIBUTES = {"stretchy", "fence", "form", "accent", "movablelimits", "largeop", "displaystyle"}
_ATTRIBUTES |= {"linethickness", "minsize", "maxsize", "width", "lspace", "rspace", "mathvariant"}

_ALPHABETS = {
    "bold": ("MATHEMATICAL BOLD",),
    "script": ("MATHEMATICAL SCRIPT", "SCRIPT"),
    "fraktur": ("MATHEMATICAL FRAKTUR", "BLACK-LETTER"),
    "double-struck": ("MATHEMATICAL DOUBLE-STRUCK", "DOUBLE-STRUCK"),
}
"""Browsers ignore these values of `mathvariant`, so each letter is looked up by Unicode name."""

_OPENING, _CLOSING = set("([{⟨"), set(")]}⟩")
_BREAKS = set("=<>≤≥≠⇒∧∨+−")


def mathml(latex: str) -> str:
    """HTML for a formula: `<math>` elements between which a line may break."""
    row = _parse(latex)
    if row is None:
        return f"<code>{html.escape(latex)}</code>"
    parts = ("".join(tostring(x, "unicode", method="html") for x in part) for part in _parts(row))
    return "<wbr>".join(f'<math displaystyle="true">{part}</math>' for part in parts)


def converts(latex: str) -> bool:
    """Whether the formula is well formed, and has no unknown command."""
    return _parse(latex) is not None


@lru_cache(maxsize=4096)
def _parse(latex: str) -> Element | None:
    try:
        return _allowed(convert_to_element(latex)[0])
    except Exception:  # The errors of latex2mathml share no narrower base.
        return None


def _allowed(source: Element) -> Element:
    text = re.sub(r"&#x[0-9A-Fa-f]+;", lambda code: html.unescape(code[0]), source.text or "")
    if source.tag not in _TAGS or len(source) != _ARITY.get(source.tag, len(source)):
        raise ValueError(f"unexpected <{source.tag}>")
    if source.tag != "mtext" and re.match(r"\\.", text):
        raise ValueError(f"unknown command {text}")
    copy = Element(source.tag)
    for key, value in source.items():
        if key in _ATTRIBUTES and re.fullmatch(r"[\w.-]+", value):
            copy.set(key, value)
    if prefixes := _ALPHABETS.get(copy.get("mathvariant", "")):
        text = "".join(_letter(character, prefixes) for character in text)
        copy.set("mathvariant", "normal")
    copy.text = text
    copy.extend(map(_allowed, source))
    _tidy(copy)
    return copy


def _letter(character: str, prefixes: tuple[str, ...]) -> str:
    name = re.sub("^(LATIN|GREEK) | LETTER", "", unicodedata.name(character, ""))
    for prefix in prefixes:
        try:
            return unicodedata.lookup(f"{prefix} {name}")
        except KeyError:
            continue
    return character


def _tidy(element: Element) -> None:
    """Gives TeX's spacing and upright capitals, where browsers would choose otherwise."""
    text = element.text or ""
    if element.tag == "mi" and text in set("ΓΔΘΛΞΠΣΦΨΩ∇∞"):
        element.set("mathvariant", "normal")
    elif element.tag == "mo" and (text.isalpha() or text in set("|‖/⊤∗′∇∞…")):
        element.attrib |= {"lspace": "0", "rspace": "0"}
    elif element.tag == "mi" and text in (":", ";"):
        element.tag = "mo"
    elif element.tag == "mover" and element[1].tag == "mo":
        element.set("accent", "true")
    elif element.tag == "mrow":
        for before, sign in zip([None, *element], element, strict=False):
            if sign.text == "−" and (before is None or _expects_operand(before)):
                sign.attrib |= {"form": "prefix", "lspace": "0", "rspace": "0"}


def _expects_operand(element: Element) -> bool:
    return element.tag == "mo" and element.text in {*_OPENING, *_BREAKS, ","}


def _parts(row: Element) -> list[list[Element]]:
    """The row, cut before each relation and each sign that stands outside all brackets."""
    parts: list[list[Element]] = [[]]
    depth = 0
    for element in row:
        depth += (element.text in _OPENING) - (element.text in _CLOSING)
        binary = element.tag == "mo" and element.get("form") != "prefix"
        if parts[-1] and not depth and binary and element.text in _BREAKS:
            parts.append([Element("mi")])  # An empty operand keeps the operator's spacing.
        parts[-1].append(element)
    return parts
