"""The linear program that weighs products of facts, and its solution in rationals."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq, fmpq_mat

from otcheck.kernel.meaning.rationals import as_fmpq
from otcheck.kernel.proof.symbols import ANY, POSITIVE, Symbols
from otcheck.kernel.proof.terms import Poly, Relation, Term
from otcheck.kernel.proof.work import spend
from otcheck.prove import deadline

if TYPE_CHECKING:
    from highspy import Highs

LEAST_ITERATIONS, ITERATIONS_PER_ROW = 200, 2
"""A program gets the sum of the two. One that needs more is badly scaled, and has stalled."""

ENTRIES_PER_UNIT = 50
"""An iteration is charged one unit of work for so many entries of the matrix."""

STRICT_REWARD = 1e6
"""For a strict goal, what a unit of strictly positive weight is worth, against the costs."""
ZERO_WEIGHT, ZERO_SLACK = 1e-11, 1e-9
"""What counts as 0 in the solver's floats."""
MAX_DENOMINATOR = 10**4
"""Of a rounded weight."""


def new_solver() -> "Highs":
    """Making one takes as long as a small program does, so the goals of a statement share it."""
    import highspy

    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("solver", "simplex")
    solver.setOptionValue("parallel", "off")
    return solver


def weigh(
    solver: "Highs", symbols: Symbols, claim: Relation, columns: Sequence[tuple[Poly, float, bool]]
) -> list[dict[int, fmpq]]:
    """Guesses at non-negative weights that leave an evident rest. None of them need be right.

    Each column comes with its cost, and with whether it is strictly positive.
    """
    import highspy

    goal, is_strict = claim.poly, claim.kind == ">"
    rows: dict[Term, int] = {term: n for n, term in enumerate(goal.terms, 1)}
    starts, places, values = [0], [], []
    for poly, _, strict in columns:
        places += [0, *[rows.setdefault(term, len(rows) + 1) for term in poly.terms]]
        values += [float(strict and is_strict), *map(float, poly.terms.values())]
        starts.append(len(places))
    signs = {term: ANY if claim.kind == "==" else symbols.term_sign(term) for term in rows}
    # Row 0 holds the weight of what is strictly positive, which the last column takes, up to 1.
    spare = [{0: 1.0, rows[t]: 1.0} for t, sign in signs.items() if is_strict and sign == POSITIVE]
    for column in (*spare, {0: -1.0}):
        places += column
        values += column.values()
        starts.append(len(places))
    target = np.array([np.inf, *(float(goal.terms.get(term, 0)) for term in rows)])
    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = len(starts) - 1, len(target)
    reward = STRICT_REWARD if is_strict else 0.0
    program.col_cost_ = np.array([*(x[1] for x in columns), *[0.0] * len(spare), -reward])
    program.col_lower_ = np.zeros(program.num_col_)
    program.col_upper_ = np.array([*[np.inf] * (program.num_col_ - 1), 1.0])
    may_be_left = [sign != ANY for sign in signs.values()]
    program.row_lower_ = np.array([0.0, *np.where(may_be_left, -np.inf, target[1:])])
    program.row_upper_ = target
    matrix = program.a_matrix_
    matrix.start_, matrix.index_, matrix.value_ = starts, places, values
    limit = LEAST_ITERATIONS + ITERATIONS_PER_ROW * len(target)
    solver.setOptionValue("simplex_iteration_limit", limit)
    # The solver's clock runs on from one program to the next.
    solver.setOptionValue("time_limit", solver.getRunTime() + deadline.seconds_left())
    solver.passModel(program)
    solver.run()
    deadline.check()
    info = solver.getInfo()
    iterations = info.simplex_iteration_count if info.valid else limit
    spend(len(values) + len(values) * iterations // ENTRIES_PER_UNIT)
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return []
    solution = solver.getSolution()
    x, reached = solution.col_value, solution.row_value
    if is_strict and x[-1] < ZERO_SLACK:
        return []
    rounded = {
        k: as_fmpq(Fraction(x[k]).limit_denominator(MAX_DENOMINATOR))
        for k in range(len(columns))
        if x[k] > ZERO_WEIGHT
    }
    tight = [term for term, n in rows.items() if abs(reached[n] - target[n]) < ZERO_SLACK]
    return [rounded, _solved(goal, {k: columns[k][0] for k in rounded}, tight, rounded)]


def _solved(
    goal: Poly, used: dict[int, Poly], tight: list[Term], near: dict[int, fmpq]
) -> dict[int, fmpq]:
    """Weights that meet the tight rows exactly. Those that the rows leave open keep their value."""
    keys, polys = list(used), [*used.values(), goal]
    spend(len(tight) * len(polys) // 8)
    system = [[x.terms.get(term, 0) for x in polys] for term in tight]
    system = [row for row in system if any(row)]
    if not system:
        return near
    reduced, rank = fmpq_mat(system).rref()
    weights = dict(near)
    for row in reduced.tolist()[:rank]:
        pivot = next(n for n, entry in enumerate(row) if entry)
        if pivot < len(keys):
            others = sum(row[n] * near[keys[n]] for n in range(pivot + 1, len(keys)))
            weights[keys[pivot]] = row[-1] - others
    return weights
