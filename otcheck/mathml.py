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
_CORRECTIONS = {r"\arg": "arg", "~": "∼", "*": "∗"}
_SCRIPTS = {"msub", "msup", "msubsup"}
_LIMITS = {"msub": "munder", "msubsup": "munderover"}
_FUNCTIONS = {"arg", "max", "min", "sup", "inf", "log", "ln", "exp"}
_UNSPACED = {"lspace": "0", "rspace": "0"}
_BREAKS = ("⇒", "∧∨", "=<>≤≥≠", "+−")
"""Where a line may break, from the best place to the worst."""


@lru_cache(maxsize=4096)
def mathml(latex: str) -> str:
    """HTML for a formula: `<math>` elements between which a line may break."""
    row = parse(latex)
    if row is None:
        return f"<code>{html.escape(latex)}</code>"
    return _breakable(list(row), _BREAKS)


def converts(latex: str) -> bool:
    """Whether the formula is well formed, and has no unknown command."""
    return parse(latex) is not None


@lru_cache(maxsize=4096)
def parse(latex: str) -> Element | None:
    """The MathML tree, which is shared and must not be changed. None if it does not convert."""
    # latex2mathml sets a lone upright letter in italics.
    latex = re.sub(r"\\mathrm(?=\{[A-Za-z]\})", r"\\text", latex)
    try:
        return _allowed(convert_to_element(latex)[0])
    except Exception:  # The errors of latex2mathml share no narrower base.
        return None


def _allowed(source: Element) -> Element:
    text = re.sub(r"&#x[0-9A-Fa-f]+;", lambda code: html.unescape(code[0]), source.text or "")
    if source.tag not in _TAGS or len(source) != _ARITY.get(source.tag, len(source)):
        raise ValueError(f"unexpected <{source.tag}>")
    text = _CORRECTIONS.get(text, text)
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
    """Gives TeX's spacing, brackets and upright capitals, where browsers would choose otherwise."""
    text = element.text or ""
    for script in element[1:] if element.tag in _SCRIPTS else ():
        for operator in script.iter("mo"):
            operator.attrib |= _UNSPACED
    if element.tag in _LIMITS and _takes_limits(element[0]):
        element.tag = _LIMITS[element.tag]
        element[0].set("movablelimits", "true")
    elif element.tag == "mi" and text in set("ΓΔΘΛΞΠΣΦΨΩ∇∞"):
        element.set("mathvariant", "normal")
    elif element.tag == "mo" and (text.isalpha() or text in set("|‖/⊤∗′∇∞…")):
        element.attrib |= _UNSPACED
    elif element.tag == "mi" and text in (":", ";"):
        element.tag = "mo"
    elif element.tag == "mover" and element[1].tag == "mo":
        element.set("accent", "true")
    elif element.tag == "msup" and _is_primes(element[1]):
        element.tag = "mrow"  # The glyph is raised already.
    elif element.tag == "msubsup" and _is_primes(element[2]):
        primed = Element("mrow")
        primed.extend([element[0], element[2]])
        element.tag, element[:] = "msub", [primed, element[1]]
    elif element.tag in _SCRIPTS and element[0].tag == "mrow" and not _is_tall(element[0]):
        _attach_to_last(element)
    elif element.tag == "mrow":
        _tidy_row(element)


def _takes_limits(element: Element) -> bool:
    return element.tag == "mo" and element.text in ("∑", "max", "min")


def _is_primes(element: Element) -> bool:
    return set("".join(element.itertext())) == {"′"}


def _is_tall(element: Element) -> bool:
    return any(x.tag in ("mfrac", "mtable") or x.text in ("∑", "∏", "∫") for x in element.iter())


def _attach_to_last(script: Element) -> None:
    """On a whole row, scripts would stand as far out as on a tall one."""
    row = script[0]
    while len(row) == 1 and row[0].tag == "mrow":
        row = row[0]
    if len(row) and row[-1].tag in _TOKENS:
        moved = Element(script.tag)
        moved.extend([row[-1], *script[1:]])
        script.tag = "mrow"
        script[:] = [*row[:-1], moved]


def _tidy_row(row: Element) -> None:
    tall = _is_tall(row)
    children: list[Element] = []
    before = None
    for child in row:
        if child.get("fence") == "true" and not tall:
            child.set("stretchy", "false")
        if child.text == "−" and _expects_operand(before):
            child.attrib |= {"form": "prefix", **_UNSPACED}
        if before is not None and _is_function(before) and _is_operand(child):
            children.append(Element("mspace", width="0.167em"))
        children.append(child)
        before = before if child.tag == "mspace" and _expects_operand(before) else child
    row[:] = children


def _is_function(element: Element) -> bool:
    while len(element) and (element.tag in (*_SCRIPTS, "munder") or len(element) == 1):
        element = element[0]
    return element.text in _FUNCTIONS


def _is_operand(element: Element) -> bool:
    return "".join(element.itertext())[:1].isalnum()


def _expects_operand(before: Element | None) -> bool:
    if before is None or (before.get("fence") == "true" and before.get("form") == "prefix"):
        return True
    return before.text in {*_OPENING, *"".join(_BREAKS), ","}


def _breakable(row: list[Element], breaks: tuple[str, ...]) -> str:
    """Nested boxes, so that a line breaks inside one only if it is too long for a line."""
    if not breaks:
        content = "".join(tostring(element, "unicode", method="html") for element in row)
        return f'<math displaystyle="true">{content}</math>'
    parts = [_breakable(part, breaks[1:]) for part in _cut(row, set(breaks[0]))]
    box = '<span style="display: inline-block">{}</span>'
    return parts[0] if len(parts) == 1 else "".join(map(box.format, parts))


def _cut(row: list[Element], operators: set[str]) -> list[list[Element]]:
    """Before each of these operators that stands outside all brackets."""
    parts: list[list[Element]] = [[]]
    depth = 0
    for element in row:
        binary = element.tag == "mo" and element.get("form") != "prefix"
        if parts[-1] and not depth and binary and element.text in operators:
            parts.append([Element("mi")])  # An empty operand keeps the operator's spacing.
        depth += sum((x.text in _OPENING) - (x.text in _CLOSING) for x in element.iter("mo"))
        parts[-1].append(element)
    return parts
