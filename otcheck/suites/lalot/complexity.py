"""Theorem 4, Support-Theorem 2 and Eqs. 18 and 19: the complexity of the transport losses.

A class is a table `h` of logits, by hypothesis, point and label. `y` has each point's labels.
"""

from fractions import Fraction

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.suites.lalot.vocabulary import LAM, Domains, largest, ot, sharp_gap, sinkhorn

LABELS = oc.Dim(2, 3)
ON_A_SAMPLE: Domains = {
    "L": LABELS,
    "k": oc.Dim(2, 3),
    "m": oc.Dim(1, 3),
    "h": oc.Real(-10, 10, shape=("k", "m", "L")),
    "y": oc.Simplex("L", rows="m"),
    "M": oc.Cost("L"),
}
ON_A_LAW: Domains = {
    "L": LABELS,
    "k": oc.Dim(1, 3),
    "n": oc.Dim(1, 3),
    "m": oc.Dim(1, 4),
    "p": oc.Simplex("n"),
    "h": oc.Real(-10, 10, shape=("k", "n", "L")),
    "y": oc.Simplex("L", rows="n"),
    "M": oc.Cost("L"),
    "lam": LAM,
}


def predictions(h: Expr) -> Expr:
    return fn.let("s", fn.softmax(h, axis=2))


def exact_losses(h: Expr, y: Expr, M: Expr) -> Expr:
    return fn.let("ell_OT", ot(predictions(h), y, M))


def sinkhorn_losses(h: Expr, y: Expr, M: Expr, lam: Expr) -> Expr:
    return fn.let("ell", sinkhorn(predictions(h), y, M, lam))


def R_m(p: Expr, table: Expr, m: Expr) -> Expr:
    return fn.finite_model(p, table, m).rademacher


def R_H(p: Expr, h: Expr, m: Expr) -> Expr:
    """Rₘ(H), read as the largest complexity among the logit coordinates."""
    return fn.let("R_H", fn.max(R_m(p, h, m)))


@oc.claim(
    source="Theorem 4, Eq. 15", uses=["lemma2-lower", "lemma2-upper", "thm4-binomial"], **ON_A_LAW
)
def thm4_rademacher_gap(L: Expr, m: Expr, p: Expr, h: Expr, y: Expr, M: Expr, lam: Expr) -> Expr:
    """Smoothing the loss adds at most log(L) / λ to its Rademacher complexity."""
    gap = R_m(p, sinkhorn_losses(h, y, M, lam), m) - R_m(p, exact_losses(h, y, M), m)
    return gap <= fn.log(L) / lam


@oc.claim(
    source="Theorem 4, sharpened here",
    uses=["lemma2-lower", "lemma2-sharp"],
    lam=LAM,
    **ON_A_SAMPLE,
)
def thm4_sharp(L: Expr, h: Expr, y: Expr, M: Expr, lam: Expr) -> Expr:
    """Smoothing changes the empirical complexity by at most W / 2λ, in either direction.

    This project's own bound, argued on paper and tested here: the two losses differ by between 0
    and W / λ, and a constant shift leaves the complexity alone.
    """
    gap = fn.rademacher(sinkhorn_losses(h, y, M, lam)) - fn.rademacher(exact_losses(h, y, M))
    return fn.abs(gap) <= sharp_gap(L) / (2 * lam)


@oc.claim(source="Proof of Theorem 4", expect="proved", m=oc.Dim(1, 40))
def thm4_binomial(m: Expr) -> Expr:
    """On average, half of the m signs are positive."""
    return fn.series(lambda k: fn.binomial(m, k) * k / m, m) / 2**m == Fraction(1, 2)


@oc.claim(
    source="Support-Theorem 2",
    L=oc.Dim(1, 3),
    k=oc.Dim(2, 3),
    m=oc.Dim(1, 3),
    h=oc.Real(-1, 1, shape=("k", "m", "L")),
    a=oc.Real(0, 4, shape=("k", "m")),
    G=oc.Real(0, 4),
)
def st2_contraction(h: Expr, a: Expr, G: Expr) -> Expr:
    """Composing with a G-Lipschitz function that vanishes at 0 multiplies the sum of the
    coordinates' complexities by at most √2 G.

    The function is G times a lower envelope of cones, less its value at 0. On the points that the
    class takes, every G-Lipschitz function is one of these, up to a constant.
    """
    envelope = fn.min(a + fn.l2(h[:, :, None, None] - h, axis=4), axis=(2, 3))
    Phi = fn.let("Phi", G * (envelope - fn.min(a + fn.l2(h, axis=2))))
    return fn.rademacher(Phi) <= fn.sqrt(2) * G * fn.sum(fn.rademacher(h))


@oc.claim(source="Eq. 18", uses=["st2-contraction", "st4-lipschitz", "st4-origin"], **ON_A_SAMPLE)
def eq18_logits(L: Expr, h: Expr, y: Expr, M: Expr) -> Expr:
    """The transport loss has complexity at most 4 L R(H) times the largest cost.

    R(H) is read as the largest complexity among the logit coordinates, which is what the proof
    supports.
    """
    return fn.rademacher(exact_losses(h, y, M)) <= 4 * largest(M) * L * fn.max(fn.rademacher(h))


@oc.claim(source="Eq. 18", **ON_A_SAMPLE)
def eq18_softmax(L: Expr, h: Expr, y: Expr, M: Expr) -> Expr:
    """Eq. 18 also holds under a second reading of R(H).

    R(H) is read as the sum of the complexities of the softmax coordinates. The supplement does not
    define it for vectors.
    """
    R = fn.sum(fn.rademacher(predictions(h)))
    return fn.rademacher(exact_losses(h, y, M)) <= 4 * largest(M) * L * R


@oc.claim(source="Eq. 18, sharpened here", uses=["st2-contraction", "st4-sharp"], **ON_A_SAMPLE)
def eq18_sharp(h: Expr, y: Expr, M: Expr) -> Expr:
    """The transport loss has complexity at most S₀ times half the largest cost.

    This project's own bound, argued on paper and tested here. In place of R(H) it has S₀, the sum
    of the logit coordinates' complexities.
    """
    S0 = fn.let("S0", fn.sum(fn.rademacher(h)))
    return fn.rademacher(exact_losses(h, y, M)) <= largest(M) / 2 * S0


@oc.claim(source="Eq. 19", uses=["thm4-rademacher-gap", "eq18-logits"], **ON_A_LAW)
def eq19_chain(L: Expr, m: Expr, p: Expr, h: Expr, y: Expr, M: Expr, lam: Expr) -> Expr:
    """The Sinkhorn loss has complexity at most 4 L R(H) times the largest cost, plus log(L) / λ.

    R(H) is read as the largest Rₘ among the logit coordinates. The first step of the chain is
    Theorem 4; the second is checked here too.
    """
    contracted = 4 * L * largest(M) * R_H(p, h, m)
    smooth, exact = R_m(p, sinkhorn_losses(h, y, M, lam), m), R_m(p, exact_losses(h, y, M), m)
    return (smooth <= contracted + fn.log(L) / lam) & (exact <= contracted)
