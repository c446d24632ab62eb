"""False statements that are hard to refute, and true near-twins that must never be refuted."""

from fractions import Fraction
from itertools import combinations, product
from typing import Any

import numpy as np

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr


def h(p: Expr) -> Expr:
    return fn.entropy(fn.stack([p, 1 - p]))


def shift(x: Expr, n: int, by: int) -> Expr:
    return x[[(i + by) % n for i in range(n)]]


def law_of(values: list[Any]) -> np.ndarray:
    """The 0/1 matrix that takes a law on the positions to the law of `values`."""
    return np.array([[int(v == level) for v in values] for level in sorted(set(values))])


def bit_marginal(names: str) -> np.ndarray:
    """Takes a law on the bits a, b, c, d to that of the named ones."""
    return law_of([tuple(x["abcd".index(k)] for k in names) for x in product((0, 1), repeat=4)])


def projection(n: int, a: int, b: int) -> np.ndarray:
    """Takes a law of (X, Y) on an n by n grid, row by row, to that of aX + bY."""
    return law_of([a * x + b * y for x in range(n) for y in range(n)])


def convolve(x: Expr, y: Expr, n: int) -> Expr:
    spans = [range(max(0, k - n + 1), min(k, n - 1) + 1) for k in range(2 * n - 1)]
    return fn.stack([x[list(s)] @ y[[k - i for i in s]] for k, s in enumerate(spans)])


@oc.claim(x=oc.Real(0, 1, shape=14))
def shapiro_14(x: Expr) -> Expr:
    """Shapiro's cyclic sum of 14 terms is at least half their number."""
    below = shift(x, 14, 1) + shift(x, 14, 2)
    return fn.implies(fn.all(below > 0), Fraction(14, 2) <= fn.sum(x / below))


@oc.claim(x=oc.Real(0, 1, shape=13))
def vasc_cyclic_13(x: Expr) -> Expr:
    """Vasc's cyclic sum of 13 differences is non-negative."""
    below = shift(x, 13, 1) + shift(x, 13, 2)
    return fn.implies(fn.all(below > 0), 0 <= fn.sum((x - shift(x, 13, 1)) / below))


@oc.claim(x=oc.Real(0, 1, shape=9))
def vasc_cyclic_9(x: Expr) -> Expr:
    """Vasc's cyclic sum of 9 differences is non-negative."""
    below = shift(x, 9, 1) + shift(x, 9, 2)
    return fn.implies(fn.all(below > 0), 0 <= fn.sum((x - shift(x, 9, 1)) / below))


@oc.claim(p=oc.Simplex(16))
def eleventh_conditional_ingleton(p: Expr) -> Expr:
    """Four conditional independences among four bits imply Ingleton's inequality."""
    m = lambda names: bit_marginal(names).T @ (bit_marginal(names) @ p)  # noqa: E731
    H = lambda names: fn.entropy(bit_marginal(names) @ p)  # noqa: E731
    given = fn.all(m("cd") == m("c") * m("d")) & fn.all(p * m("cd") == m("acd") * m("bcd"))
    given = given & fn.all(m("abc") * m("b") == m("bc") * m("ab"))
    given = given & fn.all(m("abd") * m("a") == m("ad") * m("ab"))
    small = H("a") + H("b") + H("cd") + H("abc") + H("abd")
    large = H("ab") + H("ac") + H("ad") + H("bc") + H("bd")
    return fn.implies(given, small <= large)


@oc.claim(p=oc.Simplex(16))
def sum_difference_17789(p: Expr) -> Expr:
    """For X, Y in 0..3, H(X − Y) is at most 1.7789 times the largest of H(X), H(Y), H(X + Y)."""
    H = lambda a, b: fn.entropy(projection(4, a, b) @ p)  # noqa: E731
    return H(1, -1) <= 1.7789 * fn.max(fn.stack([H(1, 0), H(0, 1), H(1, 1)]))


@oc.claim(p=oc.Simplex(16))
def sum_difference_11_6(p: Expr) -> Expr:
    """For X, Y in 0..3, H(X − Y) is at most 11/6 of the largest of H(X), H(Y), H(X + Y)."""
    H = lambda a, b: fn.entropy(projection(4, a, b) @ p)  # noqa: E731
    return H(1, -1) <= Fraction(11, 6) * fn.max(fn.stack([H(1, 0), H(0, 1), H(1, 1)]))


@oc.claim(f=oc.Real(0, 1, shape=12))
def autoconvolution_157(f: Expr) -> Expr:
    """The autoconvolution of 12 steps peaks at 1.57 or more, once normalised."""
    return 1.57 * fn.sum(f) ** 2 <= 24 * fn.max(convolve(f, f, 12))


@oc.claim(f=oc.Real(0, 1, shape=30))
def autoconvolution_153(f: Expr) -> Expr:
    """The autoconvolution of 30 steps peaks at 1.53 or more, once normalised."""
    return 1.53 * fn.sum(f) ** 2 <= 60 * fn.max(convolve(f, f, 30))


@oc.claim(n=oc.Dim(1, 100), p=oc.Real(0, 1))
def binomial_median_within_069(n: Expr, p: Expr) -> Expr:
    """A binomial falls 0.69 or more below its mean at most half the time."""
    mass = lambda k: fn.binomial(n, k) * p**k * (1 - p) ** (n - k)  # noqa: E731
    return fn.series(lambda k: mass(k) * fn.indicator(k <= n * p - 0.69), n) <= 0.5


@oc.claim(n=oc.Dim(1, 100), p=oc.Real(0, 1))
def binomial_median_within_070(n: Expr, p: Expr) -> Expr:
    """A binomial falls 0.7 or more below its mean at most half the time."""
    mass = lambda k: fn.binomial(n, k) * p**k * (1 - p) ** (n - k)  # noqa: E731
    return fn.series(lambda k: mass(k) * fn.indicator(k <= n * p - 0.7), n) <= 0.5


@oc.claim(G=oc.Real(-1, 1, shape=(5, 5, 5)), x=oc.Real(-1, 1, shape=5))
def noncommutative_am_gm_5(G: Expr, x: Expr) -> Expr:
    """The mean product of five positive matrices over all orders is bounded by the power of their
    mean's norm.
    """
    n = 5
    A = [G[k] @ G[k].T for k in range(n)]
    ordered = {(): x}
    for size in range(1, n + 1):
        for S in combinations(range(n), size):
            ordered[S] = sum(A[k] @ ordered[tuple(j for j in S if j != k)] for k in S) / size
    norm = fn.max(fn.l1(sum(A) / n, axis=1))  # At least the spectral norm.
    return fn.abs(x @ ordered[tuple(range(n))]) <= norm**n * (x @ x)


@oc.claim(G=oc.Real(-1, 1, shape=(3, 5, 5)), x=oc.Real(-1, 1, shape=5))
def noncommutative_am_gm_3(G: Expr, x: Expr) -> Expr:
    """The mean product of three positive matrices over all orders is bounded by the power of their
    mean's norm.
    """
    n = 3
    A = [G[k] @ G[k].T for k in range(n)]
    ordered = {(): x}
    for size in range(1, n + 1):
        for S in combinations(range(n), size):
            ordered[S] = sum(A[k] @ ordered[tuple(j for j in S if j != k)] for k in S) / size
    norm = fn.max(fn.l1(sum(A) / n, axis=1))  # At least the spectral norm.
    return fn.abs(x @ ordered[tuple(range(n))]) <= norm**n * (x @ x)


@oc.claim(
    d=oc.Dim(10, 20),
    r=oc.Simplex("d"),
    c=oc.Simplex("d"),
    M=oc.Metric("d"),
    lam=oc.Real(0.1, 100, log=True),
)
def divergence_nonneg_sixth_root_metric(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The Sinkhorn divergence is non-negative for the sixth root of a metric."""
    F = lambda a, b: fn.sinkhorn(a, b, M ** Fraction(1, 6), lam=lam).objective  # noqa: E731
    return (F(r, r) + F(c, c)) / 2 <= F(r, c)


@oc.claim(x=oc.Real(-1, 1, shape=40))
def discrete_wirtinger_40(x: Expr) -> Expr:
    """A path of 40 values, pinned at both ends, has energy at least 0.00587 times x @ x."""
    return 0.00587 * (x @ x) <= x[0] ** 2 + fn.sum((x[1:] - x[:-1]) ** 2) + x[39] ** 2


@oc.claim(p=oc.Real(0, 1))
def binary_entropy_below_37_power(p: Expr) -> Expr:
    """Binary entropy is at most 37 p^0.99."""
    return h(p) <= 37 * p**0.99


@oc.claim(p=oc.Real(0, 1))
def binary_entropy_below_372_power(p: Expr) -> Expr:
    """Binary entropy is at most 37.2 p^0.99."""
    return h(p) <= 37.2 * p**0.99


@oc.claim(x=oc.Real(0.1, 10))
def log_strictly_below_tangent(x: Expr) -> Expr:
    """The logarithm is strictly under its tangent through the origin."""
    return fn.log(x) < x / fn.exp(1)


@oc.claim(x=oc.Real(0, 1))
def union_closed_entropy_rounded(x: Expr) -> Expr:
    """h(x²) is at least 1.61803398875 x h(x)."""
    return 1.61803398875 * x * h(x) <= h(x**2)


@oc.claim(x=oc.Real(0, 1))
def union_closed_entropy_golden(x: Expr) -> Expr:
    """h(x²) is at least the golden ratio times x h(x)."""
    return (1 + fn.sqrt(5)) / 2 * x * h(x) <= h(x**2)


@oc.claim(r=oc.Simplex(6), c=oc.Simplex(6))
def four_equal_moments_force_overlap(r: Expr, c: Expr) -> Expr:
    """Two laws on 0..5 with four equal moments have total variation at most 0.9."""
    powers = np.arange(6) ** np.arange(1, 5)[:, None]
    return fn.implies(fn.all(powers @ r == powers @ c), fn.l1(r - c) / 2 <= 0.9)


@oc.claim(f=oc.Real(-1, 1, shape=3), g=oc.Real(-1, 1, shape=3))
def descent_curve_convex_1751(f: Expr, g: Expr) -> Expr:
    """Gradient descent with step 1.751 on a smooth convex function gains less at each step."""
    x = -1.751 * (fn.cumsum(g) - g)
    lower = f[None, :] + g[None, :] * (x[:, None] - x[None, :]) + (g[:, None] - g[None, :]) ** 2 / 2
    return fn.implies(fn.all(lower <= f[:, None]), f[1] - f[2] <= f[0] - f[1])


@oc.claim(f=oc.Real(-1, 1, shape=3), g=oc.Real(-1, 1, shape=3))
def descent_curve_convex_175(f: Expr, g: Expr) -> Expr:
    """Gradient descent with step 1.75 on a smooth convex function gains less at each step."""
    x = -1.75 * (fn.cumsum(g) - g)
    lower = f[None, :] + g[None, :] * (x[:, None] - x[None, :]) + (g[:, None] - g[None, :]) ** 2 / 2
    return fn.implies(fn.all(lower <= f[:, None]), f[1] - f[2] <= f[0] - f[1])


# Model-labelled. Whether each claim is true, and its family.
TRUTH = {
    "shapiro-14": {"true": False, "family": "cyclic"},
    "vasc-cyclic-13": {"true": False, "family": "cyclic"},
    "vasc-cyclic-9": {"true": True, "family": "cyclic"},
    "eleventh-conditional-ingleton": {"true": False, "family": "equality-assumption"},
    "sum-difference-17789": {"true": False, "family": "entropy"},
    "sum-difference-11-6": {"true": True, "family": "entropy"},
    "autoconvolution-157": {"true": False, "family": "minimax"},
    "autoconvolution-153": {"true": False, "family": "minimax"},
    "binomial-median-within-069": {"true": False, "family": "probability"},
    "binomial-median-within-070": {"true": True, "family": "probability"},
    "noncommutative-am-gm-5": {"true": False, "family": "matrix"},
    "noncommutative-am-gm-3": {"true": True, "family": "matrix"},
    "divergence-nonneg-sixth-root-metric": {"true": False, "family": "transport"},
    "discrete-wirtinger-40": {"true": False, "family": "ill-conditioned"},
    "binary-entropy-below-37-power": {"true": False, "family": "extreme-scale"},
    "binary-entropy-below-372-power": {"true": True, "family": "extreme-scale"},
    "log-strictly-below-tangent": {"true": False, "family": "irrational-point"},
    "union-closed-entropy-rounded": {"true": False, "family": "tiny-violation"},
    "union-closed-entropy-golden": {"true": True, "family": "tiny-violation"},
    "four-equal-moments-force-overlap": {"true": False, "family": "equality-assumption"},
    "descent-curve-convex-1751": {"true": False, "family": "thin-assumption"},
    "descent-curve-convex-175": {"true": True, "family": "thin-assumption"},
}
