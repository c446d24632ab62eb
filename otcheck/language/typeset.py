"""A statement in LaTeX, produced from the very steps that are evaluated."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from otcheck.kernel.atom import Kind
from otcheck.kernel.atoms.sources import Let
from otcheck.kernel.program import Program
from otcheck.kernel.statement import Statement
from otcheck.language import latex, tex
from otcheck.language.tex import Binding, Tex

LONGEST_PART = 600
"""A longer part gets a name, which keeps a formula with shared parts from growing exponentially."""


@dataclass(frozen=True)
class Formula:
    """Lines of LaTeX."""

    domains: tuple[str, ...]
    clauses: tuple[str, ...]
    """The statement is that all of these hold, for every entry where they are arrays."""
    definitions: tuple[str, ...]


def typeset(statement: Statement) -> Formula:
    parts, definitions = fragments(statement)
    clauses = []
    for clause in statement.clauses:
        assumed = r" \;\land\; ".join(parts[i].at(Binding.AND) for i in clause.assumptions)
        conclusion = parts[clause.conclusion].at(Binding.OR)
        text = rf"{assumed} \;\Rightarrow\; {conclusion}" if assumed else conclusion
        is_array = any(parts[i].ndim for i in (clause.conclusion, *clause.assumptions))
        clauses.append(text + r" \quad \text{(entrywise)}" * is_array)
    members: dict[str, list[str]] = {}
    with tex.telling_apart(statement.domains):
        for name, domain in statement.domains.items():
            members.setdefault(_set(domain), []).append(tex.symbol(name))
    domains = tuple(rf"{', '.join(names)} \in {where}" for where, names in members.items())
    return Formula(domains, tuple(clauses), tuple(definitions))


def _set(domain: Any) -> str:
    """A user's own domain says how it is typeset."""
    return latex.of_domain(domain._built_in) if domain._built_in else domain.latex()


def fragments(statement: Statement) -> tuple[list[Tex], list[str]]:
    """The LaTeX of every step, and the definitions of the names that it uses."""
    with tex.telling_apart(statement.domains):
        return _fragments(statement)


def _fragments(statement: Statement) -> tuple[list[Tex], list[str]]:
    shapes = Program(
        statement, {name: values[0] for name, values in statement.sizes.items()}
    ).shapes
    parts: list[Tex] = []
    definitions: list[str] = []
    copies = Counter(tex.symbol(name) for name in statement.domains)

    def define(symbol: str, value: Tex) -> Tex:
        copies[symbol] += 1
        name = symbol if copies[symbol] == 1 else f"{{{symbol}}}^{{({copies[symbol]})}}"
        definitions.append(f"{name} = {value}")
        return Tex(name)

    for step, shape in zip(statement.steps, shapes, strict=True):
        args = [parts[arg] for arg in step.args]
        part = latex.of_atom(step.atom, args)
        if isinstance(step.atom, Let):
            part = define(part.text, args[0])
        elif len(part.text) > LONGEST_PART and step.atom.gives is Kind.NUMBER:
            part = define("T", part)
        elif len(part.text) > 20 * LONGEST_PART:
            part = define("Q", Tex(part.at(Binding.ATOM)))
        parts.append(replace(part, ndim=len(shape)))
    return parts, definitions
