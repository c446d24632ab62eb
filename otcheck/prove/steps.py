"""The steps of a checked proof, in words."""

from otcheck.kernel.proof import LINES, Theorem
from otcheck.kernel.statement import Statement
from otcheck.language.plain import plain
from otcheck.prove import scope


def steps(statement: Statement, theorem: Theorem) -> tuple[str, ...]:
    """A proof by lines gives each line, with the steps of its own proof indented under it."""
    if theorem.method != LINES:
        return scope.steps(statement, theorem)
    if len(theorem.derivation) == 1:
        return scope.steps(*theorem.derivation[0])
    found = []
    for line, proved in theorem.derivation:
        conclusions = (plain(line, clause.conclusion) for clause in line.clauses)
        found.append(" and ".join(conclusions))
        found += [f"  {step.removesuffix(' ∎')}" for step in scope.steps(line, proved)]
    return (*found, "The statement follows from these lines. ∎")
