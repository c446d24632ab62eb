"""Text for a terminal, with what it cannot encode spelled out."""

import codecs
import re
import sys
import unicodedata
from itertools import takewhile

from otcheck.outcomes import controls

_SPELLINGS = {
    "≈": "~",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "−": "-",
    "–": "-",
    "…": "...",
    "·": "*",
    "×": "x",
    "±": "+/-",
    "√": "sqrt",
    "∞": "inf",
    "‖": "||",
    "′": "'",
    "λ": "lambda",
    "⇒": "=>",
    "∎": "QED",
    "Σ": "sum",
    "∀": "for all",
    "∃": "exists",
    "∧": "and",
    "∨": "or",
    "⋅": "*",
    "∗": "*",
    "⟨": "<",
    "⟩": ">",
    "∈": "in",
    "∑": "sum",
    "Π": "prod",
    "∏": "prod",
    "∇": "grad",
    "∣": "|",
    "↦": "->",
    "¬": "not",
    "\u0302": "_hat",
    "\u0303": "_tilde",
    "\u0304": "_bar",
}
_SCRIPTS = {"<sub>": "_", "<super>": "^"}


def _spelled_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text, start = error.object, error.start
    if script := _script(text[start]):
        run = "".join(takewhile(lambda x: _script(x) == script, text[start:]))
        small = unicodedata.normalize("NFKD", run).replace("−", "-")
        spelled = small.encode("ascii", "otcheck-spell").decode()
        spelled = script + (spelled if re.fullmatch(r"\w+|\(\w+\)", spelled) else f"{{{spelled}}}")
        is_word = True
    else:
        run, spelled = text[start], _spelling(text[start])
        is_word = len(spelled) > 1 and spelled.isalpha()
        if is_word and re.fullmatch("[A-Za-z]", text[start - 1 : start]):
            spelled = f" {spelled}"
    after = text[start + len(run) :][:1]
    if is_word and after.isalnum() and not _script(after):
        spelled += " "
    return spelled, start + len(run)


def _script(sign: str) -> str | None:
    """The mark of a raised or lowered sign, without which x² would read as x2."""
    return _SCRIPTS.get(unicodedata.decomposition(sign).partition(" ")[0])


def _spelling(sign: str) -> str:
    plain = unicodedata.normalize("NFKD", sign).encode("ascii", "ignore").decode()
    name = unicodedata.name(sign, "?").lower()
    other = name.split()[-1] if name.startswith("greek") else f"<{name}>"
    return _SPELLINGS.get(sign) or plain or other


codecs.register_error("otcheck-spell", _spelled_out)


def printable(text: str) -> str:
    """The text, with control characters and what standard output cannot encode spelled out."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return controls.spelled_out(text).encode(encoding, "otcheck-spell").decode(encoding)
