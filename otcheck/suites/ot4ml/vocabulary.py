"""The domains that the book's claims share, and the kinds of finding.

There are no shared functions: each claim can be read, or copied, by itself.
"""

from collections.abc import Iterator
from typing import Any

import otcheck as oc

ERROR = "Error"
HYPOTHESIS = "Missing hypothesis"
READING = "Depends on the reading"

Domains = dict[str, Any]
Function = Any
Hints = Iterator[oc.hints.Hint]

SIZE, SMALL, SEVERAL = oc.Dim(1, 4), oc.Dim(1, 3), oc.Dim(2, 4)
LAW_N, LAW_M = oc.Simplex("n"), oc.Simplex("m")
POSITIVE_N, POSITIVE_M = oc.Simplex("n", positive=True), oc.Simplex("m", positive=True)
COST, METRIC = oc.Cost("n", columns="m"), oc.Metric("n")
VECTOR_N, VECTOR_M = oc.Real(-2, 2, shape="n"), oc.Real(-2, 2, shape="m")
CLOUD_N, CLOUD_M = oc.Real(-1, 1, shape=("n", "d")), oc.Real(-1, 1, shape=("m", "d"))
SCALING_N, SCALING_M = (oc.Real(0.05, 20, shape=size, log=True) for size in "nm")
KERNEL = oc.Real(0.05, 1, shape=("n", "m"))
EPSILON, EXPONENT, SHARE = oc.Real(0.1, 10, log=True), oc.Real(1, 4), oc.Real(0, 1)
LINE_N, LINE_M = oc.Sorted("n", -2, 2), oc.Sorted("m", -2, 2)
MASSES_N, MASSES_M = (oc.Real(0.01, 3, shape=size) for size in "nm")
DENSITY = oc.Real(0, shape="n", open=True)
COUPLING, CONVEX = oc.Coupling("a", "b"), oc.ConvexFunction()
DEFINITE, SEMIDEFINITE = oc.PositiveDefinite("d"), oc.PositiveSemidefinite("d")

CLOUDS: Domains = {
    "n": SMALL, "m": SMALL, "d": SMALL, "a": LAW_N, "b": LAW_M, "x": CLOUD_N, "y": CLOUD_M,
}  # fmt: skip
"""Two discrete measures in ℝᵈ: the weights a at the rows of x, and b at those of y."""
ENTROPIC: Domains = {"n": SIZE, "m": SIZE, "a": LAW_N, "b": LAW_M, "C": COST, "eps": EPSILON}
POSITIVE_ENTROPIC: Domains = ENTROPIC | {"a": POSITIVE_N, "b": POSITIVE_M}
