"""Short cuts to corners, where cases are too costly for walkers to find them."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from otcheck.search import proposals
from otcheck.search.climb import Read, Score
from otcheck.search.program import Batch, FloatProgram
from otcheck.search.scores import take
from otcheck.search.smooth.entries import Entries

STEPS, REAL_GAIN = 6, 0.02
SPACING = 1e-3
"""Of differences, as a share of a long step. It is wide, since inner values are rough."""

STRIDES = ((1, 0.3), (1, 1), (1, 4), (1, 30), (4, 1), (4, 30), (30, 30))
"""Each is a power of the gradient, which favours its largest entries, and a multiple of that."""

MAX_ENTRIES = 100
FAR = 1e6
"""An end beyond this is left to other proposals."""


def spikes(program: FloatProgram, rng: Generator, count: int) -> Batch:
    """In each variable one entry is at one end, and the rest at the other.

    It is the first or the second, so that those of different variables often meet, as they seldom
    do by chance. In the first case all are first, and high.
    """
    entries, others = Entries(program, program.free), proposals.typical(program, rng, count)
    low = np.where(np.abs(entries.low) < FAR, entries.low, np.minimum(entries.high - 1, 0))
    high = np.where(np.abs(entries.high) < FAR, entries.high, low + 1)
    is_high = np.zeros((count, entries.size), dtype=bool)
    for block in entries.blocks.values():
        is_second, is_inverted = rng.random((2, count, 1)) < [[[0.3]], [[0.15]]]
        is_second[0] = is_inverted[0] = False
        is_high[:, block.columns] = (np.arange(len(block.positions)) == is_second) ^ is_inverted
    return entries.cases(np.where(is_high, high, low), others)


def ascend(program: FloatProgram, start: Batch, score: Score, read: Read) -> Iterator[None]:
    """From one case. Each step of the iterator is a batch. Steps end on faces of the domains."""
    entries = Entries(program, program.free)
    for _ in range(STEPS if 0 < entries.size <= MAX_ENTRIES else 0):
        x = entries.flatten(start)
        units = entries.units(x)[0]
        ways = np.where(x[0] + SPACING * units < entries.high, 1, -1)
        nearby = np.concatenate([x, x + np.diag(SPACING * units * ways)])
        scores = score(read(program, entries.cases(nearby, start)))
        yield
        slopes = np.nan_to_num(ways * (scores[1:] - scores[0]), posinf=0, neginf=0)
        # An entry at a bound that it would cross sets no scale for the others.
        slopes[np.where(slopes > 0, x[0] >= entries.high, x[0] <= entries.low)] = 0
        for block in entries.blocks.values():
            slopes[block.columns] /= np.abs(slopes[block.columns]).max() or 1
        if not slopes.any():
            return
        moves = np.array([far * _sharpened(slopes, entries, power) for power, far in STRIDES])
        scored = read(program, entries.cases(x + units * moves, start))
        reached = score(scored)
        yield
        if not reached.max() > scores[0] + REAL_GAIN * abs(scores[0]):
            return
        start = take(scored.batch, [int(reached.argmax())])


def _sharpened(slopes: np.ndarray, entries: Entries, power: int) -> np.ndarray:
    """In each variable, what rises is measured against what rises most. What falls is kept."""
    result = slopes.copy()
    for block in entries.blocks.values():
        part = result[block.columns]
        if power > 1 and part.max() > 0:
            part[...] = np.where(part > 0, (part / part.max()) ** power, part)
    return result
