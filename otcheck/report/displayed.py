"""What a report displays of a claim, derived afresh from the statement and the proof it stores.

Formulas and the steps of proofs are written in a notation that has a version. Only today's can be
written, so text in an older one is replaced when a report is opened. A scope is stored as data, and
is worded whenever a report is opened.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from otcheck.errors import InputError
from otcheck.kernel.checks import RejectedError, require
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.meaning.atoms.sources import Constant
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.meaning.stored import NotStoredError, decode_statement
from otcheck.kernel.proof import check as proof
from otcheck.notation import latex, tex
from otcheck.notation.source_text import as_source
from otcheck.notation.typeset import Formula, fragment, typeset
from otcheck.outcomes.outcome import Outcome, Variation
from otcheck.prove import scope
from otcheck.prove.steps import steps as steps_of

NOTATION = 3
"""Raise it in any release that writes some formula or step otherwise than the last one."""

MALFORMED = (ArithmeticError, TypeError, ValueError, LookupError, AttributeError)
"""What a statement or a certificate from a file may raise, besides InputError."""

_ARITHMETIC = ("compare", "subtract", "multiply", "divide", "power")


def formula(statement: Statement, outcome: Outcome) -> Formula:
    return typeset(statement, outcome.formula.calls if outcome.formula else (), outcome.chains)


def variations(statement: Statement, outcome: Outcome) -> tuple[Variation, ...]:
    """The outcome's variations, each with today's text for the assumption that it drops."""
    assumptions = {step for clause in statement.clauses for step in clause.assumptions}
    return tuple(
        replace(x, assumption=fragment(statement, x.step), dropped=as_source(statement, x.step))
        if x.step is not None and x.step in assumptions
        else x
        for x in outcome.variations
    )


def with_scopes(outcome: Outcome) -> Outcome:
    """Its scope and those of its lines in the words that their `needs` give. It checks no proof."""
    steps = tuple(map(with_scopes, outcome.steps))
    conclusion = outcome.conclusion and with_scopes(outcome.conclusion)
    outcome = replace(outcome, steps=steps, conclusion=conclusion)
    if outcome.proof is None or outcome.needs is None:
        return outcome
    try:
        statement, method = decode_statement(outcome.statement), outcome.proof.certificate["method"]
        require(scope.is_declared(statement, outcome.needs), "it is not about these domains.")
        return replace(outcome, scope=scope.in_words(statement, outcome.needs, method))
    except NotStoredError:
        return outcome  # Replay confirms nothing of such a claim, and it has no other text.
    except (InputError, RejectedError, *MALFORMED) as error:
        return _without_scope(outcome, f"The stored scope cannot be read: {error!s:.200}")


def confirmed_needs(statement: Statement, theorem: proof.Theorem, outcome: Outcome) -> scope.Needs:
    """The stored ones if the theorem covers them, though it may need less. Otherwise its own."""
    needed, stored = scope.needs_of(statement, theorem), outcome.needs
    if stored is None or not scope.is_declared(statement, stored):
        return needed
    return stored if scope.suffice(statement, stored, needed) else needed


def afresh(outcome: Outcome, accepted: proof.Accepted) -> Outcome:
    """An outcome of an older notation, in today's. Text that its data belies is withheld."""
    steps = tuple(afresh(step, accepted) for step in outcome.steps)
    conclusion = outcome.conclusion and afresh(outcome.conclusion, accepted)
    return _own_afresh(replace(outcome, steps=steps, conclusion=conclusion), accepted)


def _own_afresh(outcome: Outcome, accepted: proof.Accepted) -> Outcome:
    if outcome.statement is None:
        return outcome
    try:
        statement = decode_statement(outcome.statement)
        shown = outcome.formula and formula(statement, outcome)
        outcome = replace(outcome, formula=shown, variations=variations(statement, outcome))
    except NotStoredError:
        return outcome  # Replay confirms nothing of such a claim, and it has no other text.
    except (InputError, *MALFORMED) as error:
        note = f"The stored statement cannot be read: {error!s:.200}"
        return _without_scope(replace(outcome, formula=None), note)
    if outcome.proof is None:
        return outcome
    try:
        theorem = _theorem(statement, outcome.proof.certificate, accepted)
        needs, steps = confirmed_needs(statement, theorem, outcome), steps_of(statement, theorem)
        covered = scope.in_words(statement, needs, theorem.method)
    except (InputError, RejectedError, *MALFORMED) as error:
        return _without_scope(outcome, f"The stored proof does not stand: {error!s:.200}")
    return replace(outcome, scope=covered, needs=needs, proof=replace(outcome.proof, steps=steps))


def _theorem(
    statement: Statement, certificate: dict[str, object], accepted: proof.Accepted
) -> proof.Theorem:
    """The words for an exhaustion come from the domains alone, so its cases are left to replay."""
    if certificate.get("method") == "exhaustion" and proof.is_finite(statement):
        return proof.Theorem(proof.cited_needs(statement, ()), "exhaustion", None)
    return proof.check(statement, certificate, accepted)


def _without_scope(outcome: Outcome, note: str) -> Outcome:
    unworded = outcome.proof and replace(outcome.proof, steps=())
    return replace(outcome, scope=None, needs=None, proof=unworded, notes=(*outcome.notes, note))


def cannot_be_formula(statement: Statement, shown: Formula, checked: Formula) -> bool:
    """Whether it lacks what any notation has: a line for each clause, relations and numbers."""
    old, new = (" ".join((*x.clauses, *x.definitions)) for x in (shown, checked))
    lost = (sign for sign in _signs(statement) if _has(new, sign) and not _has(old, sign))
    return len(shown.clauses) != len(checked.clauses) or any(lost)


def _signs(statement: Statement) -> Iterator[str]:
    """The LaTeX of each inequality, and of each number that is compared or computed with."""
    for step in statement.steps:
        if step.atom.name not in _ARITHMETIC or step.atom == Compare("=="):
            continue
        if isinstance(step.atom, Compare):
            yield latex.RELATIONS[step.atom.relation]
        for atom in (statement.steps[arg].atom for arg in step.args):
            if isinstance(atom, Constant) and not atom.lengths:
                yield tex.number(abs(atom.values().item())).text


def cannot_be_scope(statement: Statement, theorem: proof.Theorem, shown: str) -> bool:
    """Whether it lacks what any wording has: the ends of intervals that the proof needs."""
    for name, domain in statement.domains.items():
        if (known := domain._built_in) and known.name in ("Dim", "Real"):
            ends = (x.constant for x in known.constraints if (name, x.name) in theorem.needs)
            if not all(_has(shown, str(abs(end))) for end in ends):
                return True
    return False


def _has(text: str, sign: str) -> bool:
    """Whether the text holds the sign, and not merely as part of a longer number or command."""
    if sign.startswith("\\"):
        return bool(re.search(rf"{re.escape(sign)}(?![a-z])", text))
    return bool(re.search(rf"(?<![\d./]){re.escape(sign)}(?![./]?\d)", text))


@contextmanager
def refusing(outcome: Outcome) -> Iterator[None]:
    """Whatever a malformed statement raises becomes a refusal that names the claim."""
    try:
        yield
    except InputError as error:
        raise InputError(f"the claim {outcome.id!r:.60} is refused: {error}") from None
    except MALFORMED as error:
        raise InputError(f"the claim {outcome.id!r:.60} is malformed: {error!r:.200}") from None
