"""Which tactics are tried on a goal, in which order, and with what share of the work that is left.

A tactic returns None at once for a goal that is not its kind. The goals that it leaves are given
to the whole strategy again, within its share.

The tactics that are not marked `further` are the core. It has stages of its own (see `stages.py`),
so that no further tactic can starve or divert a proof that it finds.
"""

from operator import attrgetter

from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.prover import Task, further
from otcheck.prove.tactic import Tactic, first, only_when, when, with_share
from otcheck.prove.tactics import (
    algebra,
    cases,
    combine,
    convexity,
    deviations,
    events,
    extremes,
    factors,
    independence,
    lemmas,
    matrices,
    monotonicity,
    point_masses,
    points,
    real_powers,
    relations,
    roots,
    samples,
    scalar,
    signs,
    singular_values,
    squares,
    structure,
    summand,
    support,
    weighted,
)

Method = Tactic[Task, Node]


def share(fraction: float, tactic: Method) -> Method:
    return with_share(attrgetter("budget"), fraction, tactic)


def _give_up(task: Task) -> None:
    return None


_BY_KIND: list[Method] = [
    when(singular_values.applies, share(0.6, singular_values.by_lemmas)),
    when(matrices.applies, share(0.8, matrices.by_matrix_algebra)),
    only_when(matrices.has_no_other_way, _give_up),
    only_when(convexity.applies, convexity.with_definitions),
    further(share(0.9, monotonicity.unequal_in_each_case)),
    only_when(
        relations.is_disequality, first([relations.by_either_sign, further(scalar.by_reals)])
    ),
    share(0.3, algebra.nonzero_where_weighted),
    only_when(support.is_about_support, support.by_domination),
    share(0.5, when(cases.has_step, first([combine.from_hints, lemmas.at_once]))),
    only_when(roots.has_whole_power, roots.without_whole_power),
    further(
        share(0.95, real_powers.entry_by_entry),
        structure.early,
        share(0.3, points.by_one_comparison),
        share(0.7, events.without_indicators),
    ),
    only_when(cases.has_step, cases.on_innermost_step),
]
"""Goals of some kinds have one way on, and only what would lose its chance goes before that."""

_DIRECTLY: list[Method] = [
    share(0.9, cases.on_equal_indices),
    further(
        share(0.7, point_masses.with_the_only_plan),
        share(0.7, points.at_the_chosen_point),
        share(0.5, when(points.is_about_a_sign, points.at_each_source)),
    ),
    share(0.9, samples.at_each_point),
    further(share(0.9, independence.without_squared_norms), share(0.9, independence.by_moments)),
    share(0.5, combine.from_hints),
    share(0.5, lemmas.by_a_likelier_event),
    when(squares.has_gram_variable, share(0.5, squares.by_gram_matrix)),
    further(share(0.7, deviations.of_a_sample)),
    share(0.9, combine.briefly),
    further(
        only_when(deviations.lacks_bounds, _give_up),
        share(0.5, squares.by_gram_matrix),
        only_when(squares.is_false, _give_up),
        share(0.7, when(scalar.is_transcendental, scalar.by_reals)),
    ),
    share(0.7, lemmas.briefly),
]
"""From the facts, from squares or from lemmas, with little effort."""

_BY_EASIER_GOALS: list[Method] = [
    further(share(0.5, points.at_each_source), share(0.5, signs.by_factors), structure.late),
    share(0.9, cases.on_sign_of_part),
    share(0.9, support.never_zero),
    share(0.9, relations.by_two_inequalities),
    share(0.9, factors.without_common_factor),
    share(0.9, extremes.at_each_entry),
    further(
        share(0.75, weighted.by_summand),
        share(0.5, points.at_a_related_point),
        share(0.4, extremes.by_one_entry),
    ),
    share(0.9, roots.by_powers),
    share(0.9, factors.without_divisor),
    share(0.9, samples.on_each_sample),
]

_AT_LENGTH: list[Method] = [
    further(share(0.9, scalar.by_reals)),
    share(0.9, lemmas.at_length),
    further(share(0.7, lemmas.by_remainder)),
    share(0.9, summand.term_by_term),
    share(1.0, cases.on_hinted_split),
]
"""What is dear, or seldom helps."""

STRATEGY: Method = first([*_BY_KIND, *_DIRECTLY, *_BY_EASIER_GOALS, *_AT_LENGTH])
