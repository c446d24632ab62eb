"""The facts to try on a goal: those of the context, and what each source proposes."""

from collections.abc import Callable, Iterable, Sequence

from otcheck.prove.indices.nodes import Candidate
from otcheck.prove.indices.prover import Task, further
from otcheck.prove.premises import (
    bounds,
    congruences,
    couplings,
    definitions,
    logarithms,
    maps,
    moments,
    positions,
    potentials,
    singular_values,
    squares,
)

Source = Callable[[Task, Sequence[Candidate]], Iterable[Candidate] | None]
"""Proposes facts for a goal, given those that earlier sources proposed."""


GUESSES: tuple[Source, ...] = (
    further(congruences.of_equal_arguments),
    singular_values.of_singular_values,
    potentials.of_costs,
    couplings.comparisons,
    couplings.gibbs_forms,
    further(maps.rivals),
    logarithms.tangents,
    bounds.of_theories,
    bounds.of_logarithm,
    bounds.of_extremes,
    bounds.of_least_entries,
)
"""A guess that is false in a float model is dropped."""

CONSEQUENCES: tuple[Source, ...] = (
    bounds.nonzero_squares,
    further(squares.as_written),
    further(moments.joint_laws),
    definitions.of_symbols,
    further(maps.reindexed),
    bounds.of_sums,
    further(positions.at_positions),
)
"""The facts about the symbols of the goal, and of the guesses that remain."""


def facts_for(task: Task) -> list[Candidate]:
    found = list(task.context.facts)
    for source in GUESSES:
        found += dict.fromkeys(source(task, tuple(found)) or ())
    for fact in found:
        is_new = not (fact.node or fact.failed or fact.patterns)
        if is_new and task.seems_false(fact.relation):
            fact.failed = True
    found = [fact for fact in found if not fact.failed]
    for source in CONSEQUENCES:
        found += source(task, tuple(found)) or ()
    return found
