"""Support-Theorems 3 and 4 and their corollaries: how fast the transport loss can change."""

from collections.abc import Iterator
from fractions import Fraction

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, use
from otcheck.suites.lalot.vocabulary import (
    COST,
    LAW,
    PSEUDO_METRIC,
    READING,
    SIZE,
    Domains,
    largest,
    ot,
)

LOGITS = oc.Real(-10, 10, shape=("d",))
TWO_PAIRS: Domains = {"d": SIZE, "y": LOGITS, "z": LOGITS, "y_prime": LOGITS, "z_prime": LOGITS}
ZERO_DIAGONAL = oc.ZeroDiagonalCost("d")


def loss(y: Expr, z: Expr, M: Expr) -> Expr:
    """The transport cost between the softmax of two vectors of logits."""
    return ot(fn.softmax(y), fn.softmax(z), M)


def change(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr, M: Expr) -> Expr:
    return fn.abs(loss(y, z, M) - loss(y_prime, z_prime, M))


def softmax_distance(y: Expr, y_prime: Expr) -> Expr:
    return fn.l1(fn.softmax(y) - fn.softmax(y_prime))


def pair_distance(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr) -> Expr:
    return fn.l2(fn.stack([y - y_prime, z - z_prime]))


@oc.claim(source="Support-Theorem 3", expect="proved", d=SIZE, mu=LAW, nu=LAW, M=oc.Metric("d"))
def st3_villani(mu: Expr, nu: Expr, M: Expr) -> Expr:
    """For p = 1, 2 and 3, the p-Wasserstein distance is at most a weighted total variation.

    The right side has an entry for each base point.
    """

    def bound(p: int) -> Expr:
        moment = M**p @ fn.abs(mu - nu)
        return ot(mu, nu, M**p) ** Fraction(1, p) <= (2 ** (p - 1) * moment) ** Fraction(1, p)

    return (ot(mu, nu, M) <= M @ fn.abs(mu - nu)) & bound(2) & bound(3)


@st3_villani.hints
def _(mu: Expr, nu: Expr, M: Expr) -> Iterator[oc.hints.Hint]:
    a, b = M[:, :, None], M[:, None, :]
    yield have(M <= a + b)
    for p in (1, 2, 3):
        yield have(M**p <= (a + b) ** p)
        yield have((a + b) ** p <= 2 ** (p - 1) * (a**p + b**p))
        weights = 2 ** (p - 1) * M**p
        yield use(oc.lemmas.weighted_total_variation, r=mu, c=nu, M=M**p, A=weights)


@oc.claim(
    source="Corollary 1",
    expect="proved",
    uses="st3-villani",
    d=SIZE,
    mu=LAW,
    nu=LAW,
    M=oc.Metric("d"),
)
def cor1_total_variation(mu: Expr, nu: Expr, M: Expr) -> Expr:
    """The 1-Wasserstein distance is at most the diameter times the total variation.

    Total variation is read as half the l1 distance, which is the stronger reading.
    """
    return ot(mu, nu, M) <= largest(M) * fn.l1(mu - nu) / 2


@oc.claim(
    source="Corollary 2, Eq. 16",
    expect="proved",
    uses="cor1-total-variation",
    repairs="cor2-any-cost",
    d=SIZE,
    r=LAW,
    c=LAW,
    M=ZERO_DIAGONAL,
)
def cor2_l1(r: Expr, c: Expr, M: Expr) -> Expr:
    """With a zero diagonal, transport costs at most the largest cost times the l1 distance."""
    return ot(r, c, M) <= largest(M) * fn.l1(r - c)


@oc.claim(
    source="Corollary 2, sharpened here", expect="proved", d=SIZE, r=LAW, c=LAW, M=ZERO_DIAGONAL
)
def cor2_sharp(r: Expr, c: Expr, M: Expr) -> Expr:
    """With a zero diagonal, half of Corollary 2's bound is enough.

    This project's own bound: shared mass stays in place for free,
    and the rest is half the l1 distance.
    """
    return ot(r, c, M) <= largest(M) / 2 * fn.l1(r - c)


@oc.claim(
    source="Corollary 2, Eq. 16", expect="refuted", kind=READING, d=SIZE, r=LAW, c=LAW, M=COST
)
def cor2_any_cost(r: Expr, c: Expr, M: Expr) -> Expr:
    """Eq. 16 holds for every non-negative cost matrix.

    It needs a zero diagonal: otherwise even leaving a distribution where it is has a cost.
    """
    return ot(r, c, M) <= largest(M) * fn.l1(r - c)


@oc.claim(
    source="Support-Theorem 4",
    expect="proved",
    uses=["eq17a", "eq17a-squared-cost", "eq17b", "eq17c", "eq17d"],
    M=COST,
    **TWO_PAIRS,
)
def st4_lipschitz(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr, M: Expr) -> Expr:
    """In the logits, the transport loss is Lipschitz with constant 2√2 times the largest cost."""
    constant = fn.constant("C", 2 * fn.sqrt(2)) * largest(M)
    return change(y, z, y_prime, z_prime, M) <= constant * pair_distance(y, z, y_prime, z_prime)


@oc.claim(
    source="Support-Theorem 4, sharpened here",
    expect="proved",
    uses="eq17c-sharp",
    repairs="eq17a-squared-cost",
    M=COST,
    **TWO_PAIRS,
)
def st4_sharp(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr, M: Expr) -> Expr:
    """For every non-negative cost, half the largest cost is a Lipschitz constant in the logits.

    This project's own bound. It needs no triangle inequality. An
    optimal dual potential varies by at most the largest cost B, so the loss is B/2-Lipschitz in
    each marginal, in the l1 norm. The softmax contributes 1/√2, and the two arguments √2.
    """
    constant = largest(M) / 2
    return change(y, z, y_prime, z_prime, M) <= constant * pair_distance(y, z, y_prime, z_prime)


@st4_sharp.hints
def _(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr, M: Expr) -> Iterator[oc.hints.Hint]:
    r, c, q, p = map(fn.softmax, (y, z, y_prime, z_prime))
    distance = pair_distance(y, z, y_prime, z_prime)
    yield use(oc.lemmas.softmax_lipschitz, y=y, z=y_prime)
    yield use(oc.lemmas.softmax_lipschitz, y=z, z=z_prime)
    yield use(oc.lemmas.two_lengths, a=fn.l2(y - y_prime), b=fn.l2(z - z_prime), c=distance)
    yield have(fn.l1(r - q) + fn.l1(c - p) <= distance)
    yield use(oc.lemmas.transport_stability, r=r, c=c, q=q, p=p, M=M)
    yield use(oc.lemmas.transport_stability, r=q, c=p, q=r, p=c, M=M)


@st4_lipschitz.hints
def _(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr, M: Expr) -> Iterator[oc.hints.Hint]:
    yield use(st4_sharp, y=y, z=z, y_prime=y_prime, z_prime=z_prime, M=M)


@oc.claim(source="Support-Theorem 4", expect="proved", d=SIZE, M=ZERO_DIAGONAL)
def st4_origin(d: Expr, M: Expr) -> Expr:
    """With a zero diagonal, the loss is 0 at the origin."""
    origin = fn.zeros(d)
    return loss(origin, origin, M) == 0


@oc.claim(source="Eq. 17a", expect="proved", uses="thm2-triangle", M=PSEUDO_METRIC, **TWO_PAIRS)
def eq17a(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr, M: Expr) -> Expr:
    """For a pseudo-metric, the loss changes by at most the losses between old and new arguments."""
    return change(y, z, y_prime, z_prime, M) <= loss(y, y_prime, M) + loss(z, z_prime, M)


@oc.claim(source="Eq. 17b", expect="proved", uses="cor2-l1", M=PSEUDO_METRIC, **TWO_PAIRS)
def eq17b(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr, M: Expr) -> Expr:
    """Those two losses are bounded by l1 distances between the softmax outputs."""
    moved = softmax_distance(y, y_prime) + softmax_distance(z, z_prime)
    return loss(y, y_prime, M) + loss(z, z_prime, M) <= largest(M) * moved


@oc.claim(source="Eq. 17c", expect="proved", M=PSEUDO_METRIC, **TWO_PAIRS)
def eq17c(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr, M: Expr) -> Expr:
    """Those l1 distances are at most twice the l2 distances between the logits."""
    moved = softmax_distance(y, y_prime) + softmax_distance(z, z_prime)
    return largest(M) * moved <= 2 * largest(M) * (fn.l2(y - y_prime) + fn.l2(z - z_prime))


@oc.claim(source="Eq. 17d", expect="proved", M=PSEUDO_METRIC, **TWO_PAIRS)
def eq17d(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr, M: Expr) -> Expr:
    """The sum of two l2 distances is at most √2 times the distance between the pairs."""
    apart = 2 * largest(M) * (fn.l2(y - y_prime) + fn.l2(z - z_prime))
    return apart <= 2 * fn.sqrt(2) * largest(M) * pair_distance(y, z, y_prime, z_prime)


@oc.claim(source="Eq. 17, line by line", expect="proved", M=PSEUDO_METRIC, **TWO_PAIRS)
def eq17_display(y: Expr, z: Expr, y_prime: Expr, z_prime: Expr, M: Expr) -> Expr:
    """For a pseudo-metric, every line of Eq. 17 holds.

    The supplement's ŷ is z here. Its second reference to step 17b is read as one to 17c.
    """
    first, halfway, last = loss(y, z, M), loss(y_prime, z, M), loss(y_prime, z_prime, M)
    dy, dz, B = fn.l2(y - y_prime), fn.l2(z - z_prime), largest(M)
    pairs = {"y": y, "z": z, "y_prime": y_prime, "z_prime": z_prime, "M": M}
    # Step 17a is the claim eq17a twice, with one argument held fixed each time.
    twice = [use(eq17a, **pairs | fixed) for fixed in ({"z_prime": z}, {"y": y_prime})]
    return fn.chain(
        fn.abs(first - last),
        "==",
        fn.abs(first - halfway + halfway - last),
        "<=",
        fn.abs(first - halfway) + fn.abs(halfway - last),
        fn.link("<=", "17a, sub-additivity", hints=twice),
        loss(y, y_prime, M) + loss(z, z_prime, M),
        fn.link("<=", "17b, Corollary 2", hints=use(eq17b, **pairs)),
        B * (softmax_distance(y, y_prime) + softmax_distance(z, z_prime)),
        fn.link("<=", "17c, mean value theorem", hints=use(eq17c, **pairs)),
        2 * B * (dy + dz),
        fn.link("<=", "17d, Cauchy–Schwarz", hints=use(eq17d, **pairs)),
        2 * fn.sqrt(2) * B * fn.sqrt(dy**2 + dz**2),
        "==",
        2 * fn.sqrt(2) * B * pair_distance(y, z, y_prime, z_prime),
    )


@oc.claim(source="Eq. 17c, sharpened here", expect="proved", d=SIZE, y=LOGITS, y_prime=LOGITS)
def eq17c_sharp(y: Expr, y_prime: Expr) -> Expr:
    """From l2 to l1, the softmax is Lipschitz with constant 1/√2.

    This project's own bound: the softmax's Jacobian maps every
    vector of signs to one of squared length at most 1/2.
    """
    return softmax_distance(y, y_prime) <= fn.l2(y - y_prime) / fn.sqrt(2)


@oc.claim(
    source="Eq. 17a",
    expect="refuted",
    kind=READING,
    d=SIZE,
    r=LAW,
    c=LAW,
    r_prime=LAW,
    c_prime=LAW,
    M=oc.SquaredEuclidean("d"),
)
def eq17a_squared_cost(r: Expr, c: Expr, r_prime: Expr, c_prime: Expr, M: Expr) -> Expr:
    """Step 17a holds for squared Euclidean costs, which is what a kernel gives.

    The step needs the triangle inequality, which squared distances lack; the Lipschitz bound that
    it serves holds all the same.

    It is stated for the softmax's outputs, which are the distributions without zeros.
    """
    positive = fn.min(fn.stack([r, c, r_prime, c_prime])) > 0
    moved = fn.abs(ot(r, c, M) - ot(r_prime, c_prime, M))
    return fn.implies(positive, moved <= ot(r, r_prime, M) + ot(c, c_prime, M))
