"""Points that move along segments at constant speed."""

from otcheck import fn
from otcheck.fn import Expr
from otcheck.prove.hinting import have
from otcheck.prove.library.entries import MASSES, NUMBER, SIZE, Hints, lemma
from otcheck.search.domains import Real

POINTS, TIME = Real(-10, 10, ("d", "n")), Real(0, 1)


def _apart(w: Expr, x: Expr, y: Expr) -> Expr:
    return w @ fn.sum((x - y) ** 2, axis=1)


@lemma(d=SIZE, n=SIZE, w=MASSES, x=POINTS, y=POINTS, u=POINTS, v=POINTS, s=TIME, t=TIME, c=NUMBER)
def uncrossed_segments(
    w: Expr, x: Expr, y: Expr, u: Expr, v: Expr, s: Expr, t: Expr, c: Expr
) -> Expr:
    """If swapping the ends of the segments xy and uv shortens neither, their points stay apart.

    Squared lengths are summed with the weights w, and c lies between the old ones and the new.
    """
    short = (_apart(w, x, y) <= c) & (_apart(w, u, v) <= c)
    long = (_apart(w, x, v) >= c) & (_apart(w, u, y) >= c)
    gap = _apart(w, (1 - s) * x + s * y, (1 - t) * u + t * v)
    return fn.implies(short & long & (s <= 1) & (t <= 1), gap >= (t - s) ** 2 * c)


@uncrossed_segments.hints
def _(w: Expr, x: Expr, y: Expr, u: Expr, v: Expr, s: Expr, t: Expr, c: Expr) -> Hints:
    yield have((_apart(w, x, u) >= 0) & (_apart(w, y, v) >= 0))
    yield have((1 - s) * (1 - t) * _apart(w, x, u) + s * t * _apart(w, y, v) >= 0)
    yield have((1 - s) * t * (_apart(w, x, v) - c) + s * (1 - t) * (_apart(w, u, y) - c) >= 0)
    yield have(s * (1 - s) * (c - _apart(w, x, y)) + t * (1 - t) * (c - _apart(w, u, v)) >= 0)
