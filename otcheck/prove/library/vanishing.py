"""Lemmas on sums that vanish only if each term does."""

from otcheck import fn
from otcheck.fn import Expr
from otcheck.prove.hinting import have, use
from otcheck.prove.library.entries import MASSES, SIZE, Hints, lemma
from otcheck.search.domains import Cost, Real


@lemma(d=SIZE, x=MASSES)
def entry_below_sum(x: Expr) -> Expr:
    """Among numbers that are not negative, none exceeds the sum."""
    return x <= fn.sum(x)


@lemma(d=SIZE, P=Real(0, 1, ("d", "d")), M=Cost("d"))
def free_plan_stays(d: Expr, P: Expr, M: Expr) -> Expr:
    """If every move has a price, a plan that costs nothing has equal marginals."""
    is_free = fn.all(M + fn.eye(d) > 0) & (fn.sum(P * M) <= 0)
    return fn.implies(is_free, fn.l1(fn.sum(P, axis=1) - fn.sum(P, axis=0)) <= 0)


@free_plan_stays.hints
def _(d: Expr, P: Expr, M: Expr) -> Hints:
    yield use(entry_below_sum, x=P * M).flattened()
    yield have(P * M == 0)
    yield have(P * (1 - fn.eye(d)) == 0, times=M + fn.eye(d))
    yield have(fn.sum(P, axis=1) == fn.sum(P, axis=0))
    yield have(abs(fn.sum(P, axis=1) - fn.sum(P, axis=0)) <= 0)
