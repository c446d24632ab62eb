"""Outcomes as plain text."""

from __future__ import annotations

import codecs
import math
import sys
import unicodedata
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from otcheck.outcomes import controls, functions, irrational
from otcheck.outcomes.verdict import Verdict

if TYPE_CHECKING:
    from otcheck.outcomes.outcome import BestConstant, Instance, Interval, Outcome, Variation

MAX_STEPS, MAX_STEP_LENGTH = 24, 240
"""Of a proof that is shown with its outcome."""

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
}


def _spelled_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    plain = unicodedata.normalize("NFKD", sign).encode("ascii", "ignore").decode()
    name = unicodedata.name(sign, "?").lower()
    other = name.split()[-1] if name.startswith("greek") else f"<{name}>"
    return _SPELLINGS.get(sign) or plain or other, error.start + 1


codecs.register_error("otcheck-spell", _spelled_out)


def printable(text: str) -> str:
    """The text, with control characters and what standard output cannot encode spelled out."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return controls.spelled_out(text).encode(encoding, "otcheck-spell").decode(encoding)


def decimal(value: Fraction | float, rounding: str = ROUND_HALF_EVEN, digits: int = 6) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    top, bottom = value.as_integer_ratio()
    rounded = Context(digits, rounding).divide(Decimal(top), Decimal(bottom)).normalize()
    return f"{rounded:f}" if -5 < rounded.adjusted() < 9 else f"{rounded:e}"


def _is_short(value: Fraction | float) -> bool:
    return isinstance(value, float) or max(abs(value.numerator), value.denominator) < 10**5


def interval(value: Interval) -> str:
    """Exactly if that is short, to six digits if the bounds agree so far, or else both bounds."""
    if value.lower == value.upper and _is_short(value.lower):
        return str(value.lower)
    if decimal(value.lower, digits=8) == decimal(value.upper, digits=8):
        return f"≈ {decimal(value.lower)}"
    return f"[{decimal(value.lower, ROUND_FLOOR, 3)}, {decimal(value.upper, ROUND_CEILING, 3)}]"


def margin(value: Fraction | Decimal | float) -> str:
    """A lower bound, rounded down so that it stays one."""
    if value == 0:
        return "positive, but too small to write"
    if isinstance(value, Decimal):
        return f"at least {value:e}"
    return str(value) if _is_short(value) else f"at least {decimal(value, ROUND_FLOOR)}"


def number(value: Any) -> str:
    """An exact value: a fraction, or a decimal where that is no longer. Text stays as it is."""
    if isinstance(value, str):
        return value
    if isinstance(value, irrational.Irrational):
        return value.text
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    exact = Fraction(value)
    if exact.denominator > 100 and 10**40 % exact.denominator == 0:
        text = decimal(exact, digits=100)
        return text if Fraction(text) == exact else str(exact)
    return str(exact)


def array(value: Any) -> str:
    return f"[{', '.join(map(array, value))}]" if isinstance(value, list) else number(value)


def _variable(name: str, value: Any) -> list[str]:
    lengths = (
        {len(x) if isinstance(x, list) else 0 for x in value} if isinstance(value, list) else {0}
    )
    if isinstance(value, irrational.Irrational) and value.is_closed:
        return [f"{name} = {value} ≈ {decimal(value)}"]
    if len(lengths) != 1 or lengths == {0}:
        return [f"{name} = {array(value)}"]
    rows = [[array(entry) for entry in row] for row in value]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["[" + "  ".join(map(str.rjust, row, widths)) + "]" for row in rows]
    return [f"{name} = {lines[0]}", *(" " * (len(name) + 3) + line for line in lines[1:])]


def labelled(value: Instance) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """Its values and its parameters as they are shown. A function is a formula."""
    values, parameters = irrational.labelled(value)
    shown = {}
    for name, x in values.items():
        if smooth := functions.smooth_term(value.parameters.get(name, {}), value.values[name]):
            (terms,) = parameters.pop(name).values()
            shown[f"{name}(t)"] = functions.written(terms, smooth, number)
        else:
            shown[name] = x
    return shown, parameters


def instance(value: Instance) -> list[str]:
    values, parameters = labelled(value)
    lines = [line for name, x in values.items() for line in _variable(name, x)]
    for name, generators in parameters.items():
        lines += [f"{name}'s {label}: {array(x)}" for label, x in generators.items()]
    lines += filter(None, [irrational.remark(value)])
    if value.lhs and value.rhs:
        lines += [f"claimed: lhs {value.relation} rhs"]
        source = " (in floats)" * value.estimated
        lines += [f"lhs: {interval(value.lhs)}{source}", f"rhs: {interval(value.rhs)}{source}"]
    if value.margin is not None:
        size = "0 (the sides are exactly equal)" if value.is_tie else margin(value.margin)
        lines.append(f"certified margin: {size}")
    return lines


def paragraphs(text: str) -> list[str]:
    joined = "\n".join(line.strip() for line in text.splitlines())
    return [" ".join(part.split()) for part in joined.split("\n\n") if part.strip()]


def in_words(description: str) -> str:
    """The first paragraph of a claim's docstring, on one line."""
    return next(iter(paragraphs(description)), "")


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rsplit(' ', 1)[0]} …"


def numbered(steps: Sequence[str]) -> list[str]:
    """Steps that are indented under step 2 become 2.1, 2.2 and so on. The others count from 1."""
    lines: list[str] = []
    path: list[int] = []
    for step in steps:
        text = step.lstrip(" ")
        depth = min((len(step) - len(text)) // 2, len(path))
        path = [*path[:depth], path[depth] + 1 if depth < len(path) else 1]
        lines.append(f"{'  ' * depth}{'.'.join(map(str, path))}. {text}")
    return lines


def abridged(steps: Sequence[str]) -> list[str]:
    """A long proof keeps its start and its end."""
    whole = numbered(steps)
    lines = [_shortened(line, MAX_STEP_LENGTH) for line in whole]
    if len(lines) > MAX_STEPS:
        kept = MAX_STEPS // 3
        lines[kept:-kept] = [f"… {len(lines) - 2 * kept:,} more steps …"]
    return lines + ["(in full: the report, or print(outcome.proof))"] * (lines != whole)


def summary(value: Outcome) -> str:
    """The evidence in a few words."""
    if (found := value.counterexample) and found.margin is not None:
        return (
            "strict, but the sides are equal" if found.is_tie else f"margin {margin(found.margin)}"
        )
    if value.verdict is not Verdict.SUPPORTED:
        return value.scope or value.reason or ""
    return "" if value.tightness is None else f"tightness {value.tightness:.4g}"


def mark(value: Outcome) -> str:
    """What must be read with the verdict, to stand before the summary."""
    if value.given:
        return f"given {', '.join(value.given)}: "
    return "control: " if value.control else "cited: " if value.cited else ""


def outcome(value: Outcome, steps: bool = True) -> str:
    surprise = "" if value.as_expected else f" (expected: {value.expected})"
    lines = [
        f"{value.id}: {value.verdict}{surprise}",
        in_words(value.description),
        *evidence(value, steps),
    ]
    return "\n  ".join(filter(None, lines))


def evidence(value: Outcome, steps: bool = True) -> list[str]:
    lines: list[str] = []
    if value.counterexample:
        lines += ["witness:", *(f"  {line}" for line in instance(value.counterexample))]
        if value.worst and value.worst.margin:
            lines.append(f"worst violation found: {margin(value.worst.margin)}")
    elif value.verdict is Verdict.SUPPORTED:
        lines += [
            f"no counterexample in {value.cases:,} cases; this is not a proof",
            summary(value),
        ]
    else:
        lines += summary(value).splitlines()
    if value.control:
        lines.append("control: it is false on purpose")
    if value.cited:
        lines.append(f"cited: {value.cited}")
    if value.given:
        lines.append(f"given: {', '.join(value.given)}")
    if value.proof and steps:
        lines += ["proof:", *(f"  {line}" for line in abridged(value.proof.steps))]
    if value.candidate:
        lines += ["uncertified candidate:", *(f"  {line}" for line in instance(value.candidate))]
    if value.counts.dismissed or value.counts.solver_failures:
        counts = value.counts
        lines.append(
            f"{counts.dismissed:,} alarms dismissed, {counts.solver_failures:,} solver failures"
        )
    remarks = (*value.notes, *value.best_constants)
    lines += [line for remark in remarks for line in str(remark).splitlines()]
    for changed in value.variations:
        witness = instance(changed.witness) if changed.witness else []
        dropped = f" (dropped: {changed.dropped})" if changed.dropped else ""
        lines += [variation(changed) + dropped, *(f"  {line}" for line in witness)]
    if value.reproduce:
        lines.append(f"reproduce: {value.reproduce}")
    return [line for line in lines if line]


def best_constant(value: BestConstant) -> str:
    lines = [f"best constant {value.name}, as far as this budget forces it:"]
    for row in value.bounds:
        where = "".join(f"{name} = {size}: " for name, size in row.at.items())
        forced = "nothing forced"
        if row.bound is not None:
            bound = decimal(row.bound, digits=12)
            forced = f"false at {bound}, so it needs {value.name} {value.side} {bound}"
        lines.append(f"  {where}{forced} (stated: {row.stated:.6g})")
    if value.best is not None and len(value.bounds) > 1:
        lines.append(f"  for all sizes: {value.name} {value.side} {decimal(value.best, digits=12)}")
    return "\n".join(lines)


def variation(value: Variation) -> str:
    effect = {
        Verdict.REFUTED: "breaks the claim",
        Verdict.PROVED: "still proved",
        Verdict.SUPPORTED: f"no counterexample in {value.cases:,} cases",
        Verdict.INCONCLUSIVE: (value.reason or "inconclusive").splitlines()[0],
    }
    return f"{value.change}: {effect[value.verdict]}"
