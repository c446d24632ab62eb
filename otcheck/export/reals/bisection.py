"""A proof by bisection, put in terms of the other rules.

The kernel's mean value form becomes the rule `mean_value`, from one face of a box. That is less
sharp, so a box may have to be cut further. Balls only propose here.
"""

from collections.abc import Iterator, Sequence

from flint import arb, fmpq

from otcheck.export.reals.steps import GapError
from otcheck.kernel.proof.reals import Inference
from otcheck.kernel.proof.reals.certificate import MAX_WORK, Argument, Cut
from otcheck.kernel.proof.reals.forms import Form
from otcheck.kernel.proof.reals.intervals import Box, IntervalEvaluator
from otcheck.kernel.proof.reals.rules import RealGoal, cases, compare
from otcheck.kernel.proof.reals.signs import NONNEGATIVE, NONPOSITIVE, Signs
from otcheck.kernel.proof.reals.terms import leaf

WORK_OF_A_BOX = MAX_WORK // 10
"""It stands for Coq's time, and so limits the number of boxes."""
MIN_WIDTH = 2**-20


def attempts(goal: RealGoal, cuts: Sequence[Cut]) -> Iterator[Inference]:
    """Proofs of the goal that may work. The last is a cut, with a bisection of each half."""
    (f, signs), box = goal.comparison(), goal.region.enclosure.box
    f.algebra.spend(WORK_OF_A_BOX)
    if cut := cuts[0]:
        middle = _end_of_half(cuts, 1)
        yield _halved(goal, *cut, cuts[1:middle], cuts[middle:])
        return
    widths = {name: box[name][1] - box[name][0] for name in sorted(f.variables)}
    bounded = [name for name, width in widths.items() if width.is_finite() and width > MIN_WIDTH]
    if not bounded:
        raise GapError("a box that only the kernel's intervals settle")
    name = max(bounded, key=lambda name: float(widths[name]))
    low, high = (_rational(end, widths[name]) for end in box[name])
    room = (high - low) / 16
    for near, far in ((low, high + room), (high, low - room)):
        yield from _from_face(goal, box, name, near, far, f, signs)
    yield _halved(goal, name, (low + high) / 2, [None], [None])


def _end_of_half(cuts: Sequence[Cut], start: int) -> int:
    """Where the cuts of the box that begin at `start` end."""
    pending = 1
    while pending:
        pending += 1 if cuts[start] else -1
        start += 1
    return start


def _rational(x: arb, scale: arb) -> fmpq:
    """A short fraction, within about a millionth of the scale. It is x, if x is that short."""
    mantissa, exponent = scale.mid().man_exp()
    unit = fmpq(2) ** int(mantissa.bit_length() + exponent - 20)
    mantissa, exponent = x.mid().man_exp()
    return (mantissa * fmpq(2) ** exponent / unit + fmpq(1, 2)).floor() * unit


def _halved(goal: RealGoal, name: str, point: fmpq, *halves: Sequence[Cut]) -> Inference:
    term = leaf(goal.region.algebra.variable(name) - point)
    parts = zip(cases(goal, term, NONPOSITIVE), halves, strict=True)
    premises = tuple(Inference(part, "bisection", {"cuts": cuts}, ()) for part, cuts in parts)
    return Inference(goal, "cases", {"term": term, "signs": NONPOSITIVE}, premises)


def _from_face(
    goal: RealGoal, box: Box, name: str, near: fmpq, far: fmpq, f: Form, signs: Signs
) -> Iterator[Inference]:
    """±f stays above a line that starts below it at `near`, and reaches 0 only at `far`."""
    low, high = IntervalEvaluator({**box, name: (arb(near), arb(near))})(f)
    side, height = (1, low) if low > 0 else (-1, -high)
    if side not in signs or not (height > 0 and height.is_finite()):
        return
    x = f.algebra.variable(name)
    line = (x - far) * (_rational(height, height) * fmpq(15, 16) / (near - far))
    gap = f * side - line
    low, high = IntervalEvaluator(box)(gap.derivative(name))
    if not (low > 0 if near < far else high < 0):
        return
    above = compare(goal.region, gap, NONNEGATIVE)
    slope = NONNEGATIVE if near < far else NONPOSITIVE
    arguments: dict[str, Argument] = {
        "variable": name,
        "term": leaf(near),
        "start": NONNEGATIVE,
        "slope": slope,
    }
    rising = Inference(above, "mean_value", arguments, (Inference(above, "evident", {}, ()),) * 4)
    products = [[leaf(1), leaf(side), leaf(part)] for part in (gap, line)]
    total = Inference(goal, "combination", {"products": products}, ())
    yield Inference(goal, "have", {"term": leaf(gap), "signs": NONNEGATIVE}, (rising, total))
