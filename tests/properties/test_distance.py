"""Definition 1 and Theorems 1 and 2: when transport is a distance."""

import numpy as np

import otcheck as oc
from otcheck.strategies import cases
from tests.properties.draws import (
    COSTS,
    LAMBDA,
    LAW,
    METRICS,
    PSEUDO_METRICS,
    SIZE,
    with_cost,
)
from tests.properties.harness import assert_at_most, assert_chain, assert_equal, holds, refuted
from tests.properties.oracles import exact_cost, l1, lp_plan, pot_plan

# Two drawn laws are equal but for rounding, or differ by over 1e-8 in mass that a drawn metric
# moves at 1e-4 or more. This threshold lies between rounding and that product.
ZERO = 1e-13

PAIRS = with_cost(PSEUDO_METRICS, r=LAW, c=LAW)
TRIPLES = with_cost(PSEUDO_METRICS, x=LAW, y=LAW, z=LAW)
CHAINS = {"P": oc.Joint("d"), "onward": oc.Simplex("d", rows="d")}

LINE = np.array([[0, 1, 2], [1, 0, 1], [2, 1, 0]]) / 2
ALONG_THE_LINE = dict(zip("xyz", np.eye(3), strict=True), M=LINE)


def differ(r, c):
    return l1(r - c) > ZERO


def marked_cost(r, c, M):
    return differ(r, c) * exact_cost(r, c, M)


def assert_distance(distance, x, y, z, cut=1):
    there = distance(x, y)
    assert_at_most(0, there)
    assert_equal(there, distance(y, x))
    assert_equal(distance(x, x), 0)
    assert (there > ZERO) == differ(x, y)
    assert_at_most(distance(x, z), cut * (there + distance(y, z)))


def glue(P, onward):
    """A coupling Q that starts where P ends, and the two glued along that shared marginal."""
    y = P.sum(0)
    Q = y[:, None] * onward
    used = y > 0
    return Q, np.einsum("ij,jk,j->ik", P[:, used], Q[used], 1 / y[used])


@holds(with_cost(COSTS, r=LAW, c=LAW, lam=LAMBDA))
def test_def1_polytope(r, c, M, lam):
    """Every solver returns a non-negative matrix with the marginals that it was given."""
    ours = oc.exact_ot(r, c, M).plan, oc.sinkhorn(r, c, M, lam=lam).plan
    for plan in (*ours, lp_plan(r, c, M), pot_plan(r, c, M)):
        assert_at_most(0, plan)
        assert_equal(plan.sum(1), r)
        assert_equal(plan.sum(0), c)


@holds(with_cost(METRICS, x=LAW, y=LAW, z=LAW), extremal=[ALONG_THE_LINE])
def test_thm1_distance(x, y, z, M, cut=1):
    assert_distance(lambda r, c: exact_cost(r, c, M), x, y, z, cut)


@holds(PAIRS)
def test_thm2_nonnegative(r, c, M):
    assert_at_most(0, marked_cost(r, c, M))


@holds(PAIRS)
def test_thm2_symmetric(r, c, M):
    assert_equal(marked_cost(r, c, M), marked_cost(c, r, M))


@holds(TRIPLES, extremal=[ALONG_THE_LINE])
def test_thm2_triangle(x, y, z, M, cut=1):
    assert_at_most(marked_cost(x, z, M), cut * (marked_cost(x, y, M) + marked_cost(y, z, M)))


@refuted(
    PAIRS,
    witness={
        "r": np.eye(3)[0],
        "c": np.eye(3)[1],
        "M": np.array([[0, 0, 1], [0, 0, 1], [1, 1, 0]]),
    },
    sides=(2, 0),
)
def test_thm2_definite(r, c, M):
    """Laws at distance 0 are equal."""
    if marked_cost(r, c, M) <= ZERO:
        assert_equal(l1(r - c), 0)


@holds(TRIPLES)
def test_thm2_repaired(x, y, z, M):
    """Adding the indicator, where the paper multiplies by it, does give a distance."""
    assert_distance(lambda r, c: exact_cost(r, c, M) + differ(r, c), x, y, z)


@holds(cases(d=SIZE, **CHAINS))
def test_thm2_gluing(P, onward):
    Q, R = glue(P, onward)
    assert_at_most(0, R)
    assert_equal(R.sum(1), P.sum(1))
    assert_equal(R.sum(0), Q.sum(0))


@holds(
    with_cost(PSEUDO_METRICS, **CHAINS),
    extremal=[{"P": np.diag([1.0, 0], 1), "onward": np.eye(3)[[1, 2, 2]], "M": LINE}],
)
def test_thm2_gluing_cost(P, onward, M, cut=1):
    Q, R = glue(P, onward)
    assert_at_most(np.sum(R * M), cut * np.sum((P + Q) * M))


@holds(TRIPLES, extremal=[ALONG_THE_LINE])
def test_thm2_subadditivity_display(x, y, z, M, cut=1):
    P, Q, S = pot_plan(x, y, M), pot_plan(y, z, M), pot_plan(x, z, M)
    # Where y is 0 but for rounding, so are the plans.
    inverse = np.divide(1, y, out=np.zeros_like(y), where=y > 1e-12)
    T = np.einsum("ij,jk,j->ijk", P, Q, inverse)
    assert_chain(
        *(exact_cost(x, z, M), "==", np.sum(S * M)),
        *("<=", np.sum(T.sum(1) * M)),
        *("==", np.einsum("ik,ij,jk,j->", M, P, Q, inverse)),
        *("<=", np.einsum("ij,ijk->", M, T) + np.einsum("jk,ijk->", M, T)),
        *("==", np.sum(M * P * Q.sum(1) * inverse) + np.sum((M * Q).T * P.sum(0) * inverse)),
        *("==", np.sum(M * P) + np.sum(M * Q)),
        *("==", cut * (exact_cost(x, y, M) + exact_cost(y, z, M))),
    )
