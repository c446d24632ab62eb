"""Everything that one outcome has to say, as blocks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any

from otcheck.notation.typeset import Formula
from otcheck.outcomes import display, exact, irrational
from otcheck.outcomes.lines import own_notes, shows_doubt, shows_witness
from otcheck.outcomes.outcome import (
    BestConstant,
    CrossCheck,
    Instance,
    Interval,
    Outcome,
    Variation,
)
from otcheck.outcomes.probes import variation
from otcheck.outcomes.proof import numbered
from otcheck.outcomes.verdict import Verdict
from otcheck.report.blocks import (
    Block,
    Definitions,
    Equation,
    Fold,
    Grid,
    Inline,
    Items,
    Line,
    Math,
    Paragraph,
    ProofLines,
    Values,
    Verbatim,
    listed,
)

RELATIONS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}

LONGEST_GLANCE = 260
"""In characters. A longer witness is left out of the findings, and shown with its claim."""
LONGEST_ASIDE = 200


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def statement(
    formula: Formula | None, has_scope: bool = False, chains: Sequence[Block] = ()
) -> list[Block]:
    """The scope of a proof may be wider than the domains, which were only searched.

    The `chains` stand in place of the clauses and their definitions.
    """
    if formula is None:
        return []
    blocks: list[Block] = []
    if formula.domains:
        ends = (
            ("Searched on ", ", and proved on the scope below:") if has_scope else ("For all ", ":")
        )
        blocks.append(Paragraph((ends[0], *listed(map(Math, formula.domains)), ends[1]), "quiet"))
    if chains:
        return [*blocks, *chains]
    for position, clause in enumerate(formula.clauses, 1):
        blocks.append(Equation(clause, position if len(formula.clauses) > 1 else None))
    if formula.definitions:
        blocks.append(Definitions(formula.definitions))
    return blocks


def aspects(
    outcome: Outcome,
    outline: Sequence[Line] = (),
    given: Sequence[Inline] = (),
    haves: Sequence[Block] = (),
    growth: Sequence[Block] = (),
) -> list[tuple[str, list[Block]]]:
    """The evidence under short headings, without those that have nothing to show.

    `outline` names the lemmas of its proof, and `given` links to what that assumes. Its `haves`
    open the proof, or stand in its place. `growth` has the plots against its sizes.
    """
    is_settled = outcome.verdict is Verdict.PROVED
    numbered = bool(outcome.formula and len(outcome.formula.clauses) > 1)
    numbered &= not outcome.chains
    witness = of_instance(outcome.counterexample, numbered)
    if shows_witness(outcome):
        witness = []
    elif outcome.worst:
        size = outcome.worst.margin
        title = "Worst violation found" + (f": margin {exact.margin(size)}" if size else "")
        witness.append(_aside(title, outcome.worst, numbered))
    candidate = None if shows_doubt(outcome) else outcome.candidate
    found: list[tuple[str, list[Block]]] = [
        ("Verdict", _verdict(outcome, given)),
        ("Cited from", [Paragraph(outcome.cited)] if outcome.cited else []),
        (
            "Proof",
            [*haves, *map(Paragraph, outline), _steps(outcome)] if outcome.proof else [],
        ),
        ("Witness", witness),
        ("Lines", [] if outcome.proof else list(haves)),
        ("Proved lines", [] if outcome.proof else list(_proved_lines(outcome))),
        ("Uncertified candidate", of_instance(candidate, numbered)),
        ("Closest approach", [] if is_settled else list(_approaches(outcome))),
        ("Search", _brief_search(outcome) if is_settled else _counts(outcome)),
        ("Notes", [block for note in own_notes(outcome) for block in message(note)]),
        ("Past the declared sizes", _larger(outcome.larger_counterexample, numbered)),
        ("Best constant", [block for x in outcome.best_constants for block in _constant(x)]),
        ("Growth", list(growth)),
        ("Hypotheses", _variations(outcome.variations)),
        ("Reproduce", [Verbatim(outcome.reproduce)] if outcome.reproduce else []),
    ]
    return [(heading, blocks) for heading, blocks in found if blocks]


def glance(instance: Instance) -> tuple[Values | None, str]:
    """A witness's values if they are few, and the false comparison that they lead to."""
    named = exact.labelled(instance)[0]
    length = sum(len(exact.array(value)) for value in named.values())
    values = _values(named) if 0 < length <= LONGEST_GLANCE else None
    if not (instance.lhs and instance.rhs and instance.relation):
        return values, ""
    sides = [_beside(instance.lhs, instance.rhs), _beside(instance.rhs, instance.lhs)]
    left, right = (side.removeprefix("≈ ") for side in sides)
    remark = "" if [left, right] == sides else " (rounded)"
    if left == right and instance.margin:
        remark = f" (rounded; the sides differ by {exact.margin(instance.margin)})"
    relation = RELATIONS.get(instance.relation, instance.relation)
    return values, f"{left} {relation} {right}{remark}"


def _beside(side: Interval, other: Interval) -> str:
    """An enclosure of 0 rounds to 0 if it lies far below the digits of the other side."""
    negligible = min(1, max(other.lower, -other.upper)) / 10**12
    if -negligible < side.lower < 0 < side.upper < negligible:
        return "≈ 0"
    return exact.interval(side)


def _verdict(outcome: Outcome, given: Sequence[Inline]) -> list[Block]:
    match outcome.verdict:
        case Verdict.REFUTED if outcome.control:
            text = "False, as this control is meant to be. Its violation is certified."
        case Verdict.REFUTED if shows_witness(outcome):
            text = "False as it is written. The witness under each false line is certified."
            if outcome.restates:
                text += " It restates what is found elsewhere, and is no further finding."
        case Verdict.REFUTED:
            text = "False. The witness is exact, and its violation is certified."
        case Verdict.PROVED:
            text = f"Proved {(outcome.scope or 'on the stated domains').rstrip('.')}"
            limit = "" if outcome.every_size else " This is not a proof for every size."
            return [Paragraph((text, ", given " if given else "", *given, f".{limit}"))]
        case Verdict.INCONCLUSIVE if outcome._is_unsound:
            text = str(outcome.reason)
        case Verdict.INCONCLUSIVE if shows_doubt(outcome) and not outcome.broken:
            text = "Undecided. The reason stands under each inconclusive line."
        case Verdict.SUPPORTED:
            text = f"No counterexample in {counted(outcome.cases, 'case')}. This is not a proof."
            if outcome.cited:
                text += " Proofs may assume it, as a cited theorem."
        case Verdict.INCONCLUSIVE:
            cause = "The claim could not be checked as it is written"
            text = cause if outcome.broken else "This run says nothing about the claim"
            text += f": {outcome.reason}" if outcome.reason else "."
    return message(text)


def _steps(outcome: Outcome) -> Fold:
    """Folded, since the author's lines and the lemmas tell a proof better."""
    lines = numbered(outcome.proof.steps if outcome.proof else ())
    noun = "routine step" if display.has_outline(outcome) else "step"
    return Fold(f"{counted(len(lines), noun)}, from a checked certificate", [ProofLines(lines)])


def _proved_lines(outcome: Outcome, within: str = "") -> Iterator[Block]:
    """The proofs of the lines, where no proof of the whole has their steps."""
    lines = {f"line {number}": step for number, step in enumerate(outcome.steps, 1)}
    if outcome.conclusion:
        lines["the conclusion"] = outcome.conclusion
    for name, line in lines.items():
        if line.proof:
            steps = ProofLines(numbered(line.proof.steps))
            scope = Paragraph(f"Proved {line.scope or 'on the stated domains'}.")
            title = f"{name.capitalize()}{within}: {display.routine(line.proof)}"
            yield Fold(title, [scope, steps])
        else:
            yield from _proved_lines(line, f" of {name}{within}")


def _brief_search(outcome: Outcome) -> list[Block]:
    """Under a proof, the search only shows how sharp the claim is and how the solvers fared."""
    residuals = [x.residual for x in outcome.approaches if x.residual is not None]
    checks = [c for x in outcome.approaches if x.instance for c in x.instance.cross_checks]
    facts = [f"No counterexample in {counted(outcome.cases, 'case')}"]
    if outcome.tightness is not None:
        facts.append(f"tightness {outcome.tightness:.4g}")
    if residuals:
        facts.append(f"largest float residual {max(residuals):.2g}")
    if outcome.counts.solver_failures:
        facts.append(counted(outcome.counts.solver_failures, "solver failure"))
    if checks:
        facts.append(_agreement(checks))
    return [Paragraph(" · ".join(facts))] if outcome.cases else []


def _aside(title: str, instance: Instance | None, numbered: bool = False) -> Block:
    """An instance on which no verdict rests. Nobody reads long numbers, so they are left out."""
    if instance is None:
        return Paragraph(title)
    if _is_short(instance):
        return Fold(title, of_instance(instance, numbered))
    pointer = Paragraph("The exact values are long, and are in report.json.", "quiet")
    bare = replace(instance, values={}, parameters={}, choices={}, unknowns=None)
    return Fold(title, [*of_instance(bare, numbered), pointer])


def _larger(witness: Instance | None, numbered: bool) -> list[Block]:
    return [_aside("A certified witness", witness, numbered)] if witness else []


def _is_short(instance: Instance) -> bool:
    text = " ".join(exact.array(value) for value in exact.labelled(instance)[0].values())
    return len(text) <= LONGEST_ASIDE and not re.search(r"\d{12}", text)


def message(text: str) -> list[Block]:
    """Lines after the first quote source code."""
    first, _, code = text.partition("\n")
    return [Paragraph(first), Verbatim(code)] if code.strip() else [Paragraph(first)]


def _counts(outcome: Outcome) -> list[Block]:
    counts = outcome.counts
    if not counts.attempted:
        return []
    undefined = f", {counts.undefined:,} undefined" if counts.undefined else ""
    undefined += f", {counts.undecided:,} undecided" if counts.undecided else ""
    parts = (
        f"{counted(counts.attempted, 'case')} tried, {counts.admissible:,} admissible{undefined}",
        f"{counted(counts.alarms, 'alarm')}, {counts.dismissed:,} dismissed",
        counted(counts.rigorous_checks, "rigorous check"),
        counted(counts.solver_failures, "solver failure"),
    )
    return [Paragraph(" · ".join(parts))]


def _values(named: dict[str, Any]) -> Values:
    return Values(
        [
            (f"{name}[{', '.join(map(str, index))}]" if index else name, part)
            for name, value in named.items()
            for index, part in _flat_parts(value)
        ]
    )


def _flat_parts(value: Any, index: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Any]]:
    """The parts of nested lists that have at most two axes, each with its NumPy index."""
    if _depth(value) <= 2:
        yield index, value
    else:
        for position, part in enumerate(value):
            yield from _flat_parts(part, (*index, position))


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def of_instance(instance: Instance | None, numbered: bool = False, title: str = "") -> list[Block]:
    if instance is None:
        return []
    named, parameters = exact.labelled(instance)
    for name, generators in parameters.items():
        named |= {f"{label} of {name}": value for label, value in generators.items()}
    chosen = [part for _, part in _flat_parts(list(instance.choices.values()))]
    plans = [part for part in chosen if _depth(part) == 2 and all(part)]
    for position, plan in enumerate(plans, 1):
        named["optimal plan" + (f" {position}" if len(plans) > 1 else "")] = plan
    blocks: list[Block] = [replace(_values(named), title=title)] if named else []
    blocks += map(
        Paragraph, filter(None, [irrational.remark(instance), _sides(instance, numbered)])
    )
    return blocks + _cross_checks(instance.cross_checks)


def _sides(instance: Instance, numbered: bool) -> str:
    if not (instance.lhs and instance.rhs and instance.relation):
        return ""
    sides = (exact.interval(side) for side in (instance.lhs, instance.rhs))
    left, right = ({"≈": "", "[": "in "}.get(side[0], "= ") + side for side in sides)
    clause = f" in ({instance.clause + 1})" if numbered and instance.clause is not None else ""
    relation = RELATIONS.get(instance.relation, instance.relation)
    text = f"Claimed{clause}: left {relation} right. Here left {left} and right {right}."
    if instance.margin is None:
        return f"{text} These are floats." if instance.estimated else text
    if instance.is_tie:
        return f"{text} The sides are exactly equal."
    return f"{text} Certified margin: {exact.margin(instance.margin)}."


def _dissent(check: CrossCheck) -> str:
    if check.value is None:
        return "failed"
    return f"differs by {abs(check.value - check.certified):.2g}"


def _agreement(checks: Sequence[CrossCheck]) -> str:
    solvers = dict.fromkeys(check.solver for check in checks)
    agreeing = [x for x in solvers if all(c.agrees for c in checks if c.solver == x)]
    agreed = f"{' and '.join(agreeing)} agree{'s' if len(agreeing) == 1 else ''}"
    others = dict.fromkeys(f"{x.solver} {_dissent(x)}" for x in checks if not x.agrees)
    return ", ".join([agreed, *others] if agreeing else others)


def _cross_checks(checks: Sequence[CrossCheck]) -> list[Block]:
    rows = [
        (
            check.problem,
            check.solver,
            f"{check.certified:.10g}",
            "–" if check.value is None else f"{check.value:.10g}",
            "agrees" if check.agrees else check.failure or _dissent(check),
        )
        for check in dict.fromkeys(checks)
    ]
    table = Grid(("Problem", "Solver", "Certified cost", "Solver's cost", "Result"), rows)
    return [Fold(f"Independent solvers: {_agreement(checks)}", [table])] if checks else []


def _approaches(outcome: Outcome) -> Iterator[Block]:
    approaches = outcome.approaches
    displays = outcome.formula.displays if outcome.formula else ()
    links = [position + 1 for x in displays for position in x.clauses]
    for position, approach in enumerate(approaches, 1):
        facts = []
        if approach.tightness is not None:
            facts.append(f"tightness {approach.tightness:.4g}")
        if approach.residual is not None:
            facts.append(f"largest float residual {approach.residual:.2g}")
        facts.append(counted(approach.cases, "case"))
        if approach.instance and approach.instance.cross_checks:
            facts.append(_agreement(approach.instance.cross_checks))
        text = " · ".join(facts)
        name = f"Clause ({position})"
        if links:
            name = f"Line {links.index(position) + 1}" if position in links else "Beside the chain"
        text = f"{name}: {text}" if len(approaches) > 1 else text[0].upper() + text[1:]
        yield _aside(text, approach.instance)


def _constant(constant: BestConstant) -> list[Block]:
    rounding = ROUND_FLOOR if constant.side == ">" else ROUND_CEILING
    rows: list[Sequence[Line]] = []
    witnesses: list[Block] = []
    for row in constant.bounds:
        size = ", ".join(f"{name} = {value}" for name, value in row.at.items()) or "any size"
        forced = "nothing forced"
        if row.bound is not None:
            forced = f"{constant.name} {constant.side} {exact.decimal(row.bound, rounding)}"
        rows.append((size, f"{row.stated:.6g}", forced))
        if row.witness and row.bound is not None:
            false_at = f"{constant.name} = {exact.number(row.bound)}"
            if _is_short(row.witness):
                witnesses.append(_aside(f"False with {false_at} ({size})", row.witness))
    table = Grid(("Size", f"Stated {constant.name}", "It needs (certified)"), rows)
    if len(witnesses) < sum(row.bound is not None for row in constant.bounds):
        pointer = Paragraph("Witnesses with long numbers are in report.json.", "quiet")
        return [table, Fold("Witnesses", [*witnesses, pointer]) if witnesses else pointer]
    return [table, Fold("Witnesses", witnesses)] if witnesses else [table]


def _variations(variations: Sequence[Variation]) -> list[Block]:
    lines: list[Line] = [
        (variation(x), " (dropped: ", Math(x.assumption), ")") if x.assumption else variation(x)
        for x in variations
    ]
    folds = [Fold(f"Witness: {x.change}", of_instance(x.witness)) for x in variations if x.witness]
    return [Items(lines), *folds] if lines else []
