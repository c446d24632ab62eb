"""What the records of the functions say of their values, with proofs."""

from flint import fmpq

from otcheck.export.reals.knowledge import Knowledge
from otcheck.export.reals.proofs import Equal, Signed, by
from otcheck.export.reals.steps import GapError
from otcheck.export.reals.syntax import ONE, PI, Formula, formula, integer, inverse, margins, root
from otcheck.kernel.proof.reals.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE

VALUES = {
    ("Exp", 0): ("exp_of_zero", ONE),
    ("Ln", 1): ("ln_of_one", integer(0)),
    ("Lambert", 0): ("lambert_of_zero", integer(0)),
    ("Asin", 0): ("asin_at_0", integer(0)),
    ("Asin", 1): ("asin_at_1", PI / 2),
    ("Acos", 0): ("acos_at_0", PI / 2),
    ("Acos", 1): ("acos_at_1", integer(0)),
    ("Atan", 0): ("atan_at_0", integer(0)),
    ("Atan", 1): ("atan_at_1", PI / 4),
}
"""By a function and a point: the lemma that gives the value there, and that value."""
SINES = {
    0: (integer(0), integer(0)),
    30: (PI / 6, ONE / 2),
    45: (PI / 4, inverse(root(integer(2), 1, 2))),
    60: (PI / 3, root(integer(3), 1, 2) / 2),
    90: (PI / 2, ONE),
}
"""By degrees: an angle and its sine."""
MAX_HALF_TURNS = 8
"""Of a larger angle, only the range of the sine is known."""
PI_BOUNDS = fmpq(314159265, 10**8), fmpq(314159266, 10**8)


def known_value(known: Knowledge, head: str, point: int) -> Equal:
    lemma, value = VALUES[head, point]
    return known.steps.equal(formula(head, integer(point)), value, by(lemma, known.steps.point))


def range_facts(known: Knowledge, y: Formula) -> list[Signed]:
    """The ends of the range of the function that makes y. Each is a fact on y minus a constant."""
    steps, (u,) = known.steps, y.parts
    if y is PI:
        low, high = (integer(int(c * 10**8)) / 10**8 for c in PI_BOUNDS)
        return [
            steps.signed(NONNEGATIVE, PI - low, by("pi_floor", steps.point)),
            steps.signed(NONPOSITIVE, PI - high, by("pi_ceiling", steps.point)),
        ]
    if y.head == "Root":
        return [steps.signed(NONNEGATIVE, y, by("root_nonnegative", steps.point, *y.data, u))]
    if y.head == "Exp":
        return [steps.signed(POSITIVE, y, by("exp_positive", steps.point, u))]
    signs = POSITIVE if y.head == "Atan" else NONNEGATIVE
    ends = {
        "Lambert": (y + 1,),
        **dict.fromkeys(("Sin", "Cos"), (y + 1, ONE - y)),
        **dict.fromkeys(("Asin", "Atan"), (y + PI / 2, PI / 2 - y)),
        "Acos": (y, PI - y),
    }.get(y.head, ())
    return [
        steps.signed(signs, gap, by(f"{y.head.lower()}_{end}", steps.point, u))
        for gap, end in zip(ends, ("least", "greatest"), strict=False)
    ]


def order_facts(known: Knowledge, y: Formula) -> list[Signed]:
    """On which side of each of its known values the function that makes y is."""
    if y is PI:
        return []
    try:
        return _ordered(known, y, *y.parts)
    except GapError:
        return []


def _ordered(known: Knowledge, y: Formula, u: Formula) -> list[Signed]:
    steps = known.steps
    match y.head:
        case "Root":
            side = known.signs_of(u)
            return [
                steps.signed(
                    side.signs, y, by("root_sign", *y.data, known.need(NONNEGATIVE, u), side)
                )
            ]
        case "Exp":
            side = known.signs_of(u)
            return [steps.signed(side.signs, y - 1, by("exp_sign", side))]
        case "Ln":
            side = known.signs_of(u - 1)
            return [steps.signed(side.signs, y, by("ln_sign", known.need(POSITIVE, u), side))]
        case "XLogX":
            side = steps.by_shape(u * (u - 1), [known.signs_of(u), known.signs_of(u - 1)])
            return [steps.signed(side.signs, y, by("xlogx_sign", known.need(NONNEGATIVE, u), side))]
        case "Lambert":
            side = known.signs_of(u)
            return [steps.signed(side.signs, y, by("lambert_sign", side))]
        case "Sin":
            return [_sine(known, u)]
        case "Cos":
            shift = steps.equal(y, formula("Sin", u + PI / 2), by("cos_is_sin", steps.point, u))
            return [steps.backward(shift, _sine(known, u + PI / 2))]
    points = (-1, 0, 1) if y.head == "Acos" else (0, 1)
    return [_past(known, y, u, point) for point in points]


def _past(known: Knowledge, y: Formula, u: Formula, point: int) -> Signed:
    """For the inverse of a circular function."""
    steps, c = known.steps, integer(point)
    side, there = known.signs_of(u - c), y.of(c)
    value = steps.same(PI) if there is PI else known_value(known, y.head, point)
    if y.head == "Atan":
        order = steps.signed(side.signs, y - there, by("atan_order", side))
    else:
        domain = [known.need(NONNEGATIVE, room) for room in (*margins(y), *margins(there))]
        gap = formula("Asin", u) - formula("Asin", c)
        order = steps.signed(side.signs, gap, by("asin_order", *domain, side))
    if y.head != "Acos":
        return steps.forward(order, steps.congruent(order.formula, steps.same(y), value))
    order = steps.signed(side.signs, there - y, by("acos_order", order))
    return steps.forward(order, steps.congruent(order.formula, value, steps.same(y)))


def half_turns(known: Knowledge, u: Formula, count: int) -> Equal:
    """sin u is ±sin(u − count·π), written with as many minus signs."""
    steps, sine = known.steps, formula("Sin", u)
    if count == 0:
        return steps.same(sine)
    rest = u - PI if count > 0 else u + PI
    lemma = "sin_half_turn_down" if count > 0 else "sin_half_turn_up"
    turn = steps.equal(sine, -sine.of(rest), by(lemma, steps.point, u))
    further = half_turns(known, rest, count - 1 if count > 0 else count + 1)
    return steps.chain(turn, steps.congruent(turn.right, further))


def innermost_sine(x: Formula) -> Formula:
    return innermost_sine(*x.parts) if x.head == "Neg" else x


def _sine(known: Knowledge, u: Formula) -> Signed:
    """Between two of its zeros."""
    steps, pi, form = known.steps, known.algebra.pi, known.spelling.form(u)
    for count in sorted(range(-MAX_HALF_TURNS, MAX_HALF_TURNS), key=abs):
        if all(
            known.signs(gap).signs <= NONNEGATIVE
            for gap in (form - pi * count, pi * (count + 1) - form)
        ):
            turned = half_turns(known, u, count)
            sine = innermost_sine(turned.right)
            ends = [known.signs_of(gap) for gap in (*sine.parts, PI - sine.parts[0])]
            side = steps.by_shape(ends[0].formula * ends[1].formula, ends)
            reason = by("sin_sign", *(steps.weakened(end, NONNEGATIVE) for end in ends), side)
            return steps.backward(
                turned, steps.by_shape(turned.right, [steps.signed(side.signs, sine, reason)])
            )
    raise GapError("the sign of a sine")
