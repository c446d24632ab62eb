"""Certificates for the lines of a proof, cut from the derivation that has just used them."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any

from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import work
from otcheck.prove.indices.budget import WorkBudget
from otcheck.prove.indices.nodes import Candidate
from otcheck.prove.indices.prover import SIDE_EFFORT, Prover, Task
from otcheck.prove.indices.writer import Writer
from otcheck.prove.tactic import OutOfWorkError, attempt
from otcheck.prove.tactics import combine
from otcheck.prove.tactics.rounds import Roots

WORK, WORK_PER_LINE = 10_000, 1000
"""In products, for all lines and for each. It is not taken from the proof's own."""

Part = dict[str, Any]


def derived_lines(
    prover: Prover, roots: Roots, facts: Sequence[Candidate], lines: Sequence[Statement]
) -> dict[Statement, Part]:
    """For each line that these facts of hints give, the part of a certificate that shows it.

    The lines have the variables of the prover's statement, with which the prover must be done.
    """
    found = {}
    prover.budget = budget = WorkBudget(WORK)
    with suppress(OutOfWorkError), work.metered(budget.spend_on_terms), prover.core_alone():
        for line in lines:
            with suppress(NoMeaningError, OverflowError):
                if part := attempt(
                    budget, WORK_PER_LINE, partial(_part, prover, roots, facts, line)
                ):
                    found[line] = part
    return found


def _part(prover: Prover, roots: Roots, facts: Sequence[Candidate], line: Statement) -> Part | None:
    """A conclusion gets one short combination at most, since the line can still be proved alone."""
    setting = copy(prover.setting)
    setting.statement = line
    nodes = []
    for goal in list(setting.goals([])):
        plain = roots.unbounded.assuming(prover.symbols, *goal.hypotheses)
        if prover.models.refutes(goal.claim, plain.hypotheses):
            # Only then, since a proof of its own might do without the bounds.
            plain = roots.any_size.assuming(prover.symbols, *goal.hypotheses)
        known = [x for x in facts if x.node and x.node.fact.hypotheses <= plain.hypotheses]
        hinted = plain.knowing(*known)
        if goal.is_conclusion:
            # A hint may choose among optimal plans, where its line is about any of them.
            task = Task(prover, goal.claim, plain, SIDE_EFFORT, is_side=False)
            node = prover.at_hand(goal.claim, hinted) or combine.briefly(task)
        else:
            node = prover.show(goal.claim, hinted, SIDE_EFFORT, is_side=True)
        if node is None:
            return None
        nodes.append(node)
    return Writer(prover.symbols).part(nodes)
