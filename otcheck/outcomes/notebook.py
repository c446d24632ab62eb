"""An outcome as compact HTML. It brings no style sheet, and suits light and dark notebooks."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from otcheck.language.typeset import Formula
from otcheck.mathml import mathml
from otcheck.outcomes import controls, display
from otcheck.outcomes.verdict import Verdict

if TYPE_CHECKING:
    from otcheck.outcomes.outcome import Outcome

COLOURS = {
    Verdict.REFUTED: "#b3261e",
    Verdict.PROVED: "#1a7243",
    Verdict.SUPPORTED: "#1f5fa8",
    Verdict.INCONCLUSIVE: "#6b4fa1",
}


def outcome(value: Outcome) -> str:
    """The verdict and the typeset statement, above the evidence that a terminal shows."""
    colour = COLOURS[value.verdict]
    badge = f"background: {colour}; color: white; padding: 0.1em 0.5em; border-radius: 0.3em"
    heading = f'<b style="{badge}">{value.verdict}</b> <b>{escape(value.id)}</b>'
    if value.given:
        heading += f" · given {escape(', '.join(value.given))}"
    if value.source:
        heading += f" · {escape(value.source)}"
    if not value.as_expected:
        heading += f" <i>(expected: {escape(value.expected)})</i>"
    words = display.in_words(value.description)
    evidence = escape("\n".join(display.evidence(value, steps=False)))
    parts = [heading, escape(words), *_statement(value.formula)]
    parts.append(evidence and f'<pre style="margin: 0; background: none">{evidence}</pre>')
    parts.append(_proof(value.proof.steps) if value.proof else "")
    rows = "".join(f'<div style="margin: 0.4em 0">{part}</div>' for part in parts if part)
    frame = f"border-left: 3px solid {colour}; padding: 0.1em 0.8em; overflow-x: auto"
    # The classes keep a notebook from typesetting what stands between two dollar signs.
    page = f'<div class="tex2jax_ignore mathjax_ignore" style="{frame}">{rows}</div>'
    return controls.spelled_out(page)


def _proof(steps: tuple[str, ...]) -> str:
    """All of it, and folded if it is long."""
    text = escape("\n".join(display.numbered(steps)))
    return (
        f"<details{' open' * (len(steps) <= display.MAX_STEPS)}><summary>Proof</summary>"
        f'<pre style="margin: 0; background: none; white-space: pre-wrap">{text}</pre></details>'
    )


def _statement(formula: Formula | None) -> list[str]:
    if formula is None:
        return []
    domains = ", ".join(map(mathml, formula.domains))
    definitions = [f"where {mathml(definition)}" for definition in formula.definitions]
    return [domains and f"For all {domains}:", *map(mathml, formula.clauses), *definitions]
