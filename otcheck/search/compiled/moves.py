"""The inner loops of proposals. Arrays have a row for each case, and are changed in place.

Handing NumPy's generator to compiled code takes longer than a whole batch of moves. So a kernel
gets one word from it, by `seeded`, and stretches that with Marsaglia's xorshift.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from otcheck.search.compiled.members import Integers, Table
from otcheck.solvers.jit import kernel, step
from otcheck.solvers.solutions import Flags, Floats

State = NDArray[np.uint64]

NO_MOVE, OF_ENTRIES, OF_LOGARITHMS, OF_WHOLE_NUMBER, OF_MASSES, OF_UPPER_HALF = range(6)
"""The ways in which `move` changes a variable."""

TYPICAL, ROUNDED, ENDS, NEAR_ENDS, TWO_VALUED, CLUSTERED, SPARSE, SMALL = range(8)
"""The kinds of corner of a box. A small one is one of the even kinds, shrunk."""

# Of a simplex. The other four, two before _RANDOM and two after, are plain faces.
_UNIFORM, _FEW, _TWO_LEVELS, _RANDOM, _SCATTERED, _NEAR_A_FACE = 0, 1, 2, 5, 6, 7

# Of a cost. The last has entries of many magnitudes.
_EVEN, _NEAR_OR_FAR, _DISCRETE, _GROUPED, _EMBEDDED, _GRAPH, _BANDED = range(7)


def seeded(rng: Generator) -> State:
    return rng.bit_generator.random_raw(1)


@step
def _word(state: State) -> np.uint64:
    word = state[0] ^ (state[0] << np.uint64(13))
    word ^= word >> np.uint64(7)
    state[0] = word = word ^ (word << np.uint64(17))
    return word


@step
def _uniform(state: State) -> float:
    return np.int64(_word(state) >> np.uint64(11)) * 2.0**-53


@step
def _below(state: State, n: int) -> int:
    return int(_uniform(state) * n)


@step
def _bell(state: State) -> float:
    """Close to a standard normal draw: the sum of the four quarters of one word."""
    word = np.int64(_word(state))
    total = (word & 65535) + (word >> 16 & 65535) + (word >> 32 & 65535) + (word >> 48 & 65535)
    return ((total + 2.5) / 65536 - 2) * 3**0.5


@step
def _exponential(state: State) -> float:
    return -np.log(1 - _uniform(state))


@step
def _log_uniform(state: State, low: float, high: float) -> float:
    return low * np.exp(np.log(high / low) * _uniform(state))


@kernel
def law_corners(state: State, laws: Floats) -> None:
    """Masses, not yet normalised: equal or random on a support, above a floor that is mostly 0."""
    size = laws.shape[1]
    for row in range(len(laws)):
        kind, support, floor, power = _below(state, 10), 1 + _below(state, size), 0.0, 1.0
        if kind in (_UNIFORM, _RANDOM, _SCATTERED):
            support = size
        if kind == _FEW:
            support = 1 + _below(state, 2)
        elif kind == _TWO_LEVELS:
            floor = _log_uniform(state, 1e-4, 10.0)
        elif kind == _SCATTERED:
            power = 1 + 7 * _uniform(state)
        elif kind == _NEAR_A_FACE:
            floor = _log_uniform(state, 1e-9, 0.1)
        for i in range(size):
            inside = _uniform(state) * (size - i) < support
            support -= inside
            mass = inside + floor
            if kind >= _RANDOM and mass > 0:
                mass *= _exponential(state) ** power if power > 1 else _exponential(state)
            laws[row, i] = mass


@step
def _two_levels(state: State) -> float:
    """The nearer of two distances, of which the other is 1."""
    kind = _uniform(state)
    return _uniform(state) if kind >= 0.7 else 0.5 if kind < 0.7 * 2 / 3 else 0.0


@step
def _embedded(state: State, x: Floats, points: Floats) -> None:
    """Powers of l1 distances, on an even line or between scattered points."""
    d, even, axes = len(x), _uniform(state) < 0.3, 1 + _below(state, 3)
    power = _below(state, 4)
    for i in range(d):
        for k in range(3):
            points[3 * i + k] = i / d * (k == 0) if even else _uniform(state) * (k < axes)
        for j in range(i + 1):
            total = 0.0
            for k in range(3):
                total += abs(points[3 * i + k] - points[3 * j + k])
            x[i, j] = x[j, i] = np.sqrt(total) if power == 0 else total**2 if power == 1 else total


@step
def _graph(state: State, x: Floats) -> None:
    """The lengths of shortest paths in a random graph, which may hold a ring."""
    d, ring, density = len(x), _uniform(state) < 0.5, _uniform(state) ** 2
    for i in range(d):
        x[i, i] = 0.0
        for j in range(i):
            linked = (ring and (i - j == 1 or i - j == d - 1)) or _uniform(state) < density
            x[i, j] = x[j, i] = 1.0 if linked else d
    for via in range(d):
        for i in range(d):
            for j in range(d):
                x[i, j] = min(x[i, j], x[i, via] + x[via, j])


@kernel
def cost_corners(state: State, costs: Floats, spare: Floats) -> None:
    """Square matrices of any scale. `spare` has three entries for each index."""
    d = costs.shape[1]
    for case in range(len(costs)):
        x, kind = costs[case], max(_below(state, 9) - 1, 0)
        near, share, coin = _two_levels(state), _uniform(state), _uniform(state) < 0.5
        if kind == _EMBEDDED:
            _embedded(state, x, spare)
            continue
        if kind == _GRAPH:
            _graph(state, x)
            continue
        if kind == _GROUPED:
            first = second = 0
            for _ in range(d):
                group = _below(state, 2 if share < 0.5 else 3)
                first, second = first + (group < 1), second + (group < 2)
            for i in range(d):
                spare[i] = (i >= first) + (i >= second)
        for k in range(2 * d if kind == _BANDED else 0):
            spare[k] = (1.0 if share < 0.5 else _uniform(state)) * (_uniform(state) < 0.7)
        for i in range(d):
            for j in range(d):
                if kind == _EVEN:
                    x[i, j] = (1 + _uniform(state)) / 2 if coin else _uniform(state)
                elif kind == _NEAR_OR_FAR:
                    x[i, j] = 1.0 if _uniform(state) < share else near
                elif kind == _DISCRETE:
                    x[i, j] = i != j
                elif kind == _GROUPED:
                    x[i, j] = 0.0 if i == j else 1.0 if (spare[i] == spare[j]) != coin else near
                elif kind == _BANDED:
                    x[i, j] = spare[j - i if coin and j >= i else j - i + d]
                else:
                    x[i, j] = _log_uniform(state, 1e-3, 1.0)


@step
def _spread(unit: float, low: float, high: float, log: bool) -> float:
    return low ** (1 - unit) * high**unit if log else low * (1 - unit) + high * unit


@kernel
def box_corners(
    state: State, x: Floats, kinds: NDArray[np.intp], low: float, high: float, log: bool
) -> None:
    """Makes each typical case a corner of its kind. Rounding is left to the caller."""
    for row in range(len(x)):
        kind, factor, share = kinds[row], 1.0, 0.2 + 0.6 * _uniform(state)
        if kind == SMALL:
            kind, factor = 2 * _below(state, 4), _log_uniform(state, 1e-5, 1.0)
        first, second, closeness = high, low, 1.0
        if kind in (TWO_VALUED, CLUSTERED):
            first = _spread(_uniform(state), low, high, log)
            second = _spread(_uniform(state), low, high, log)
            closeness = _log_uniform(state, 1e-4, 1.0)
        for i in range(x.shape[1]):
            coin, entry = _uniform(state) < share, x[row, i]
            if kind in (ENDS, TWO_VALUED):
                entry = first if coin else second
            elif kind == NEAR_ENDS:
                entry = _spread(abs(coin - _log_uniform(state, 1e-6, 1.0)), low, high, log)
            elif kind == CLUSTERED:
                entry = first + (entry - first) * closeness
            elif kind == SPARSE and not coin:
                entry = 0.0
            x[row, i] = entry * factor


@step
def _jiggle(state: State, x: Floats, scale: float, low: float, high: float) -> None:
    size, kind, breadth = len(x), _uniform(state), _uniform(state)
    share = 1.0 if 0.72 < kind < 0.88 or breadth < 0.25 else 0.3 if breadth < 0.5 else 0.0
    own_steps = 0.08 <= kind < 0.62
    first, copied = _below(state, size), x[_below(state, size)]
    change = np.nan
    for i in range(0 if share else first, size if share else first + 1):
        if i != first and share < 1 and _uniform(state) >= share:
            continue
        if kind >= 0.88:
            x[i] = copied if kind < 0.94 else low if kind < 0.975 else high
            continue
        if own_steps or change != change:
            length = scale * _bell(state)
            change = length * (high - low) / 2 if kind < 0.4 else np.exp(2 * length)
        x[i] = x[i] + change if kind < 0.4 else x[i] * change


@kernel
def jiggle(state: State, x: Floats, scale: Floats, low: float, high: float) -> None:
    for row in range(len(x)):
        _jiggle(state, x[row], scale[row], low, high)


@step
def _move_law(state: State, law: Floats, before: Floats, scale: float) -> None:
    """Moves mass between two bins, or jiggles."""
    size, kind = len(law), _uniform(state)
    if kind < 0.35:
        donor, taker = _below(state, size), _below(state, size)
        amount = min(law[donor], scale * _exponential(state) / 2)
        law[donor] -= amount
        law[taker] += amount
        return
    _jiggle(state, law, scale, 0.0, 0.5)
    # Half of the moves stay on their face: leaving it is mostly a loss.
    for i in range(size if kind < 0.7 else 0):
        law[i] = 0.0 if before[i] == 0 else law[i]


@kernel
def move_laws(state: State, laws: Floats, before: Floats, scale: Floats) -> None:
    """Each scale serves as many consecutive laws."""
    each = len(laws) // max(len(scale), 1)
    for row in range(len(laws)):
        _move_law(state, laws[row], before[row], scale[row // each])


@kernel
def move(
    state: State, table: Table, ends: Floats, points: Floats, chosen: Flags, scales: Floats,
    spare: Floats,
) -> None:  # fmt: skip
    """The domains' own moves, for cases laid out as in `members`. They have yet to be repaired."""
    for v in range(len(table)):
        kind, start, size = table[v]["move"], table[v]["start"], table[v]["size"]
        low, high, d, length = ends[v, 0], ends[v, 1], table[v]["columns"], table[v]["law_size"]
        span = (np.log(high) - np.log(low) or 1.0) if kind == OF_LOGARITHMS else 1.0
        for case in range(len(points) if kind != NO_MOVE else 0):
            if not chosen[v, case]:
                continue
            x, scale = points[case, start : start + size], scales[case]
            if kind == OF_MASSES:
                for i in range(size):
                    spare[i] = x[i]
                for i in range(0, size, length):
                    _move_law(state, x[i : i + length], spare[i : i + length], scale)
            elif kind == OF_LOGARITHMS:
                for i in range(size):
                    x[i] = np.log(x[i] / low) / span
                _jiggle(state, x, scale, 0.0, 1.0)
                for i in range(size):
                    x[i] = high if x[i] >= 1 else low * np.exp(max(x[i], 0.0) * span)
            elif kind == OF_UPPER_HALF:
                _copy_upper_half(x, spare, d, 0)
                if d > 1:
                    _jiggle(state, spare[: (size - d) // 2], scale, low, high)
                _copy_upper_half(x, spare, d, 1)
            else:
                _jiggle(state, x, scale, low, high)
                if kind == OF_WHOLE_NUMBER:
                    x[0] = min(max(x[0], low), high) + _below(state, 3) - 1


@step
def _copy_upper_half(matrix: Floats, half: Floats, d: int, back: int) -> None:
    k = 0
    for i in range(d):
        for j in range(i + 1, d):
            half[k] = matrix[i * d + j] = half[k] if back else matrix[i * d + j]
            k += 1


@kernel
def choose(state: State, weights: Floats, chosen: Flags) -> None:
    """For each case, one variable by its weight, and at times some or all of the others."""
    total = 0.0
    for weight in weights:
        total += weight
    for case in range(chosen.shape[1]):
        left, breadth = total * _uniform(state), _uniform(state)
        share = 1.0 if breadth < 0.25 else 0.4 if breadth < 0.5 else 0.0
        for v in range(len(weights)):
            chosen[v, case] = (_uniform(state) < share) | ((left >= 0) & (left < weights[v]))
            left -= weights[v]


@step
def _family(table: Table, first: int, lines: Integers) -> int:
    """Lists the variables whose domain is that of `first`, unless an earlier one has it too."""
    count = 0
    for v in range(len(table)):
        lines[count] = v
        count += table[v]["family"] == first
    return count


@kernel
def jointly(
    state: State, table: Table, before: Floats, after: Floats, changed: Flags, scale: Floats,
    lines: Integers,
) -> None:  # fmt: skip
    """In some cases, moves variables of one domain in step, or towards or away from each other.

    `before` is used up, and `lines` is scratch.
    """
    for first in range(len(table)):
        variables, size = _family(table, first, lines), table[first]["size"]
        for row in range(len(after) if variables > 1 else 0):
            if _uniform(state) >= 0.3:
                continue
            old, new, kind = before[row], after[row], _uniform(state)
            leader, everyone = (
                table[lines[_below(state, variables)]]["start"],
                _uniform(state) < 0.5,
            )
            pull = 0.0 if _uniform(state) < 0.1 else np.exp(2 * scale[row] * _bell(state))
            for i in range(size):
                shift = total = 0.0
                for v in lines[:variables]:
                    shift += new[table[v]["start"] + i] - old[table[v]["start"] + i]
                    total += old[table[v]["start"] + i]
                anchor = old[leader + i] if kind < 0.7 else total / variables
                for v in lines[:variables]:
                    x = old[table[v]["start"] + i]
                    old[table[v]["start"] + i] = (
                        x + shift if kind < 0.4 else anchor + (x - anchor) * pull
                    )
            for v in lines[:variables]:
                if everyone or _uniform(state) < 0.5:
                    changed[v, row] = True
                    for i in range(table[v]["start"], table[v]["start"] + size):
                        new[i] = old[i]


@kernel
def relate(
    state: State, table: Table, first: int, points: Floats, marks: Flags, scale: Floats,
    lines: Integers,
) -> None:  # fmt: skip
    """In half of the cases, makes a variable of a family equal, close, opposed or collinear.

    The three layers of `marks` get what must then be moved by its `scale`, mirrored and repaired.
    """
    variables, size = _family(table, first, lines), table[first]["size"]
    for row in range(len(points)):
        if _uniform(state) >= 0.5:
            continue
        for k in range(min(variables - 1, 3)):
            other = k + _below(state, variables - k)
            lines[k], lines[other] = lines[other], lines[k]
        x, kind = points[row], _below(state, 7)
        own, second = x[table[lines[0]]["start"] :], x[table[lines[1]]["start"] :]
        third = x[table[lines[min(variables - 1, 2)]]["start"] :]
        scale[row] = near = _log_uniform(state, 1e-4, 0.5)
        share, top = 0.5 if _uniform(state) < 0.6 else near, -np.inf
        for i in range(size):
            top = max(top, second[i])
        for i in range(size):
            entry = second[i]
            if kind == 2:
                entry += (own[i] - entry) * near
            elif kind == 3:
                entry += (third[i] - entry) * share
            elif kind >= 5:
                entry = top - entry if kind == 6 else own[i] if entry == 0 else 0.0
            own[i] = entry
        marks[0, lines[0], row], marks[1, lines[0], row] = kind == 1, kind == 4
        marks[2, lines[0], row] = True


@kernel
def go_on(
    state: State,
    points: Floats,
    earlier: Floats,
    parents: Integers,
    proposed: Floats,
    changed: Flags,
) -> None:
    """Some proposals go on along their walker's recent path instead, which follows ridges."""
    for row in range(len(proposed)):
        if _uniform(state) < 0.15:
            here, there, length = points[parents[row]], earlier[parents[row]], np.exp(_bell(state))
            for i in range(len(here)):
                proposed[row, i] = here[i] + (here[i] - there[i]) * length
            for v in range(len(changed)):
                changed[v, row] = True


@kernel
def draw_scales(state: State, learnt: Floats, scales: Floats) -> None:
    """A row for each walker: mostly near its own scale, and at times large or tiny."""
    for walker in range(len(learnt)):
        for i in range(scales.shape[1]):
            kind = _uniform(state)
            if kind < 0.25:
                scales[walker, i] = 0.5 if kind < 0.15 else _log_uniform(state, 1e-8, 0.1)
            else:
                scales[walker, i] = min(learnt[walker] * np.exp(1.2 * _bell(state)), 1.0)


@kernel
def advance(
    points: Floats, earlier: Floats, scores: Floats, learnt: Floats,
    proposed: Floats, proposed_scores: Floats, scales: Floats,
) -> None:  # fmt: skip
    """Each walker takes its best proposal unless that is worse, and adapts its scale."""
    for walker in range(len(points)):
        best, score = 0, -np.inf
        for i in range(scales.shape[1]):
            if proposed_scores[walker, i] > score:
                best, score = i, proposed_scores[walker, i]
        for i in range(points.shape[1]):
            earlier[walker, i] = (earlier[walker, i] + points[walker, i]) / 2
            if score >= scores[walker]:
                points[walker, i] = proposed[walker * scales.shape[1] + best, i]
        scale = learnt[walker] / 2
        if score > scores[walker]:
            scores[walker], scale = score, np.sqrt(learnt[walker] * scales[walker, best])
        learnt[walker] = min(max(scale, 1e-7), 0.5)
