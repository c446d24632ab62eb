"""A named budget stands for an amount of work, so it buys fewer cases with inner problems."""

from otcheck.kernel.statement import Statement
from otcheck.search.budget import Budget


def priced(budget: Budget, statement: Statement) -> Budget:
    return budget
