"""The cases that the properties draw, built from the public strategies."""

import numpy as np
from hypothesis import strategies as st

import otcheck as oc
from otcheck.strategies import cases

SIZE = oc.Dim(2, 6)
LAW = oc.Simplex("d")
LAMBDA = oc.Real(0.1, 100, log=True)


def discrete(d):
    """The metric that puts every two points at distance 1."""
    return 1 - np.eye(d)


def _unchanged(M):
    return M


def _well_separated(M):
    """Distances in [1/2, 1] satisfy every triangle inequality."""
    return (M + discrete(len(M))) / 2


# A kind of cost is a list of sources, each a domain and a map from it into the kind. Closing a
# random matrix under shortest paths often leaves it near 0, where every bound holds, so the
# domains of metrics are joined by sources that stay large.
METRICS = [(oc.SymmetricCost("d"), _well_separated), (oc.Metric("d"), _unchanged)]
PSEUDO_METRICS = [
    (oc.SquaredEuclidean("d"), np.sqrt),
    (oc.SymmetricCost("d"), _well_separated),
    (oc.PseudoMetric("d"), _unchanged),
]
ZERO_DIAGONAL_COSTS = [(oc.ZeroDiagonalCost("d"), _unchanged), *METRICS[:1]]
COSTS = [(oc.Cost("d"), _unchanged), *ZERO_DIAGONAL_COSTS]


def with_cost(kind, d=SIZE, **domains):
    """Cases of these domains, with a d by d cost M of this kind."""

    def from_source(domain, convert):
        drawn = cases(d=d, M=domain, **domains)
        return drawn.map(lambda case: case | {"M": convert(case["M"])})

    return st.one_of(*(from_source(*source) for source in kind))


def with_logits(kind, *shape, d=SIZE, **domains):
    """The same, with `logits` of this shape: from nearly flat, where softmax is steepest, to ±8."""
    unit, spread = oc.Real(-1, 1, shape=(*shape, "d")), oc.Real(0.02, 8, log=True)
    drawn = with_cost(kind, d, logits=unit, spread=spread, **domains)
    return drawn.map(lambda case: case | {"logits": case["logits"] * case["spread"]})
