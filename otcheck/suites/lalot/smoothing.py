"""Proposition 1, Lemma 1 and Lemma 2: what entropic smoothing costs."""

from collections.abc import Iterator

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.suites.lalot.vocabulary import (
    COST,
    LAM,
    LAW,
    READING,
    SIZE,
    largest,
    ot,
    sharp_gap,
    sinkhorn,
)


def gap(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    return sinkhorn(r, c, M, lam) - ot(r, c, M)


@oc.claim(
    source="Proposition 1",
    expect="proved",
    uses="def1-polytope",
    d=SIZE,
    r=LAW,
    c=LAW,
    M=COST,
    lam=LAM,
)
def prop1_range(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The Sinkhorn loss lies between 0 and the largest cost."""
    loss = sinkhorn(r, c, M, lam)
    return (0 <= loss) & (loss <= largest(M))


@oc.claim(source="Lemma 1", expect="proved", repairs="lemma1-unit-sums", d=SIZE, S=oc.Joint("d"))
def lemma1_joint(d: Expr, S: Expr) -> Expr:
    """A d × d matrix of total mass 1 has entropy at most 2 log d.

    This is the reading that the proof uses, and the one that Lemma 2 needs.
    """
    return fn.entropy(S) <= 2 * fn.log(d)


@oc.claim(source="Lemma 1", expect="refuted", kind=READING, d=SIZE, S=oc.DoublyStochastic("d"))
def lemma1_unit_sums(d: Expr, S: Expr) -> Expr:
    """A doubly stochastic matrix, with unit row and column sums, has entropy at most 2 log d.

    In the usual meaning of "doubly stochastic" the total mass is d, not 1, and the bound fails from
    d = 3 on.
    """
    return fn.entropy(S) <= 2 * fn.log(d)


@oc.claim(
    source="Lemma 1, repaired here",
    expect="proved",
    repairs="lemma1-unit-sums",
    d=SIZE,
    S=oc.DoublyStochastic("d"),
)
def lemma1_repaired(d: Expr, S: Expr) -> Expr:
    """With unit row and column sums, the entropy is at most d log d."""
    return fn.entropy(S) <= d * fn.log(d)


@oc.claim(
    source="Lemma 2", expect="proved", uses="def1-polytope", d=SIZE, r=LAW, c=LAW, M=COST, lam=LAM
)
def lemma2_lower(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The Sinkhorn cost is at least the optimal transport cost."""
    return ot(r, c, M) <= sinkhorn(r, c, M, lam)


@oc.claim(
    source="Lemma 2",
    expect="proved",
    uses=["eq13-entropy", "lemma1-joint"],
    d=SIZE,
    r=LAW,
    c=LAW,
    M=COST,
    lam=LAM,
)
def lemma2_upper(d: Expr, r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The Sinkhorn cost exceeds the optimal cost by at most 2 log(d) / λ."""
    return gap(r, c, M, lam) <= fn.constant("C", 2 * fn.log(d)) / lam


@oc.claim(source="Eq. 13", expect="proved", d=SIZE, r=LAW, c=LAW, M=COST, lam=LAM)
def eq13_entropy(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """λ times the gap is at most the entropy that smoothing adds to the plan."""
    smooth, exact = fn.sinkhorn(r, c, M, lam=lam).plan, fn.exact_ot(r, c, M).plan
    return lam * gap(r, c, M, lam) <= fn.entropy(smooth) - fn.entropy(exact)


@oc.claim(source="Eq. 13, line by line", expect="proved", d=SIZE, r=LAW, c=LAW, M=COST, lam=LAM)
def eq13_display(d: Expr, r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """Both lines of Eq. 13 hold, whichever optimal plan is taken."""
    smooth, exact = fn.sinkhorn(r, c, M, lam=lam).plan, fn.exact_ot(r, c, M).plan
    return fn.chain(
        sinkhorn(r, c, M, lam),
        fn.link("<=", "the Sinkhorn plan is optimal"),
        ot(r, c, M) + (fn.entropy(smooth) - fn.entropy(exact)) / lam,
        fn.link("<=", "Lemma 1, and H ≥ 0", hints=oc.hints.use(lemma1_joint, S=smooth)),
        ot(r, c, M) + 2 / lam * fn.log(d),
    )


@oc.claim(source="Lemma 2, sharpened here", expect="proved", d=SIZE, r=LAW, c=LAW, M=COST, lam=LAM)
def lemma2_sharp(d: Expr, r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The gap is at most W / λ, where W = LambertW((d − 1) / e).

    This project's own bound. Up to row and column shifts, λM is
    minus the logarithm of the Sinkhorn plan, which shares its marginals with the exact plan. So λ
    times the gap is an average over rows of at most H(q) + log max q, where q is the row's
    conditional law, and the largest value of that is W. Uniform marginals with λM = 1 + W off the
    diagonal attain it.
    """
    return gap(r, c, M, lam) <= sharp_gap(d) / lam


@lemma2_sharp.hints
def _(r: Expr, c: Expr, M: Expr, lam: Expr) -> Iterator[oc.hints.Hint]:
    yield oc.hints.use(oc.lemmas.entropy_and_peak, q=fn.sinkhorn(r, c, M, lam=lam).plan)
