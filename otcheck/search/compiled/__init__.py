"""The search's inner loops, compiled. They steer it, and decide nothing."""

from functools import cache

import numpy as np

from otcheck.search.compiled import arithmetic, members, moves
from otcheck.solvers.jit import is_ready


def is_cached() -> bool:
    """Whether every kernel is in memory or on disk, so that first use will not compile."""
    return all(is_ready(kernel) for kernel, *_ in _empty_calls())


@cache
def warm_up() -> None:
    """Loads every kernel, compiling those that the cache lacks."""
    for kernel, *arguments in _empty_calls():
        kernel(*arguments)
    # glibc hands freed memory back to the system, so that every batch would fault it in again,
    # until it has seen a block this large come and go. The block itself is never touched.
    np.empty(30 * 2**20, np.uint8)


def _empty_calls() -> list[tuple]:
    vector, matrix, cube = np.zeros(0), np.zeros((0, 0)), np.zeros((0, 0, 0))
    plan, marks, state = np.ones((1, 4), np.intp), np.zeros(0, np.uint8), np.ones(1, np.uint64)
    line, flags = np.zeros(1, members.LINE), matrix > 0
    table = line[:0]
    return [
        (arithmetic.entrywise, 0, plan, vector, vector, marks, matrix, *[vector] * 6),
        (arithmetic.rounded, vector, vector),
        (arithmetic.fold, 0, plan, plan, *[vector] * 4),
        (arithmetic.matmul, *[cube] * 6),
        (arithmetic.tail, *[matrix] * 6),
        (arithmetic.monomials, plan[:0], *[matrix] * 4),
        (arithmetic.best_combination, plan[:0], vector, matrix, matrix, cube, matrix),
        (arithmetic.by_problem, True, *[cube] * 4),
        (moves.law_corners, state, matrix),
        (moves.box_corners, state, matrix, plan[0], 0.0, 1.0, False),
        (moves.jiggle, state, matrix, vector, 0.0, 1.0),
        (moves.move_laws, state, matrix, matrix, vector),
        (moves.cost_corners, state, cube, vector),
        (moves.move, state, table, matrix, matrix, flags, vector, vector),
        (moves.choose, state, vector, flags),
        (moves.jointly, state, table, matrix, matrix, flags, vector, plan[0]),
        (moves.relate, state, line, 0, matrix, cube > 0, vector, plan[0].copy()),
        (moves.go_on, state, matrix, matrix, plan[0], matrix, flags),
        (moves.draw_scales, state, vector, matrix),
        (moves.advance, matrix, matrix, vector, vector, matrix, matrix, matrix),
        (members.normalise, matrix),
        (members.repair, table, matrix, matrix, flags),
        (members.confine, table, matrix, matrix, flags, vector, 0, plan),
        (members.close_paths, cube),
    ]
