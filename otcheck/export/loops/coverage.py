"""Which obligation of a loop has read a row of its statement, and at which values of its counters.

A row is defined because that obligation is. A step may read all rows but the first few, which a
base case then has.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from otcheck.export import terms
from otcheck.export.form import Implication
from otcheck.export.terms import Moment
from otcheck.export.theories.horizons import START, length
from otcheck.kernel.proof.loops.formulas import Node, steps_of
from otcheck.kernel.proof.loops.rows import Rows, Span, Time
from otcheck.kernel.proof.loops.rule import Goal
from otcheck.kernel.proof.naming import sort_of
from otcheck.kernel.proof.symbols import Position, indices

MAX_FIRST_ROWS = 3
"""So many rows at the start may be taken one by one."""


@dataclass(frozen=True)
class Row:
    times: Sequence[Moment | None]
    """None where what is asked of the row does not depend on the time."""
    spare: Sequence[Moment]
    """Times of which only the assumptions speak."""
    least: int
    skipped: int = 0
    """The number of values that the index has lost to the rows before."""

    def counters(self, rows: Rows, read: Sequence[Time]) -> Mapping[str, Moment] | None:
        """The values at which an obligation reads this row, if they lie in their spans."""
        found: dict[str, Moment] = {}
        for own, time in zip(read, self.times, strict=True):
            if time is None:
                continue
            value = Moment.after(time, -own.offset)
            if own.base in rows.counters:
                expected = found.setdefault(own.base, value)
            else:
                expected = Moment.after((), 0, is_from_end=bool(own.base))
            if (tuple(value), vars(value)) != (tuple(expected), vars(expected)):
                return None
        for name, span in rows.counters.items():
            free = [Moment.after(x, span.first) for x in (*self.spare, START)]
            fitting = (x for x in ([found[name]] if name in found else free) if self._fits(x, span))
            if (first := next(fitting, None)) is None:
                return None
            found[name] = first
        return found

    def _fits(self, time: Moment, span: Span) -> bool:
        if time:
            first, last = 0, length((sort_of(time[0]),)).offset - 1 - self.skipped
        else:
            first, last = (self.least, 0) if time.is_from_end else (0, -self.least)
        return span.first <= first + time.offset and last + time.offset <= span.last


def splits(
    goal: Implication, times: Sequence[Position], least: int
) -> Iterator[tuple[tuple[int, ...], list[Row]]]:
    """Ways to take the rows of a goal: all at once, or some values of an index first."""
    quantified = [i for i in indices(goal.at) if terms.is_time(i)]
    moments = [Moment.after(x, 0) if set(indices([x])) <= set(quantified) else None for x in times]
    own = tuple(i for i in quantified if i in indices(times))
    spare = [Moment.after((i,), 0) for i in quantified if i not in own]
    yield (), [Row(moments, spare, least)]
    if len(own) == 1 and not spare:
        rows = []
        for k in range(MAX_FIRST_ROWS):
            first = [Moment.after(START, k + x.offset) if x else x for x in moments]
            rows.append(Row(first, (), least))
            later = [Moment.after(x, k + 1) if x else x for x in moments]
            yield own, [*rows, Row(later, (), least, k + 1)]


def readings(goal: Goal, node: Node, is_state: bool) -> Iterator[list[Time]]:
    """The times at which a goal has a row of an array, or has a step to a state written out."""
    inside = steps_of(goal.term)[1]
    for key, term in list[Any](goal.rows._terms.items()):
        is_wanted = is_state == isinstance(key[1], Time) and key[1] != Time("")
        if key[0] is node and is_wanted and term in inside:
            yield [key[1]] if is_state else [time for time in key[1] if time]
