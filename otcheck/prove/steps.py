"""The steps of a checked proof, in words."""

from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.check import INNER, LINES, LOOP, Theorem
from otcheck.notation.names import naming
from otcheck.notation.source_text import as_source
from otcheck.prove import reals
from otcheck.prove.indices import description
from otcheck.prove.inner import description as inner
from otcheck.prove.loops import description as loops


def steps(statement: Statement, theorem: Theorem) -> tuple[str, ...]:
    """A proof by lines gives each line, with the steps of its own proof indented under it."""
    if theorem.method != LINES:
        return _of_method(statement, theorem)
    # A line may lack some of the statement's variables, but its signs must not look like them.
    lines = [(Statement(statement.domains, x.steps), proved) for x, proved in theorem.derivation]
    if len(lines) == 1:
        return _of_method(*lines[0])
    found = []
    for line, proved in lines:
        conclusions = (as_source(line, clause.conclusion) for clause in line.clauses)
        found.append(" and ".join(conclusions))
        found += [f"  {step.removesuffix(' ∎')}" for step in _of_method(line, proved)]
    return (*found, "The statement follows from these lines. ∎")


def _of_method(statement: Statement, theorem: Theorem) -> tuple[str, ...]:
    if theorem.method == "exhaustion":
        return ("Each case is evaluated, in rationals or in balls, and is certainly true. ∎",)
    if theorem.method == LOOP:
        return tuple(loops.describe(theorem.derivation, steps))
    if theorem.method == INNER:
        return tuple(inner.describe(theorem.derivation, steps))
    with naming(statement):
        if theorem.method == "reals":
            return tuple(reals.describe(theorem.derivation))
        return tuple(description.describe(theorem.derivation))
