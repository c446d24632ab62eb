"""Which of its hypotheses does a claim need?"""

from numpy.random import Generator

from otcheck.engine.budget import Budget
from otcheck.engine.check import Check
from otcheck.engine.outcome import Variation
from otcheck.language.statement import Statement
from otcheck.language.typeset import fragments

SHARE = 4
"""Each variation gets the budget divided by this."""


def variations(statement: Statement, rng: Generator, budget: Budget) -> tuple[Variation, ...]:
    """Climbs each domain's ladder until the claim breaks, then drops each assumption."""
    share, found = Budget(max(budget.cases // SHARE, 1)), []

    def vary(changed: Statement, change: str, *labels: str | None) -> Variation:
        outcome = Check(changed, rng, share).run()
        variable, domain, assumption = labels
        return Variation(
            change,
            variable,
            domain,
            assumption,
            outcome.verdict,
            outcome.cases,
            outcome.counterexample,
        )

    for name, domain in statement.domains.items():
        ladder = domain.ladder()
        for dropped, wider in ladder[1:] if ladder and repr(ladder[-1][1]) != repr(domain) else []:
            changed = statement.with_domain(name, wider)
            found.append(vary(changed, f"{name} without {dropped}", name, repr(wider), None))
            if found[-1].breaks:
                break
    parts, _ = fragments(statement)
    assumptions = dict.fromkeys(i for clause in statement.clauses for i in clause.assumptions)
    for number, step in enumerate(assumptions, 1):
        change = f"without assumption {number}"
        found.append(vary(statement.without(step), change, None, None, parts[step].text))
    return tuple(found)
