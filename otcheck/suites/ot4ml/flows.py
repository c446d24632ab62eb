"""Wasserstein Gradient Flows (wasserstein-gradient-flows.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, split, use
from otcheck.suites.ot4ml.vocabulary import (
    DEFINITE,
    DENSITY,
    SEMIDEFINITE,
    SEVERAL,
    SHARE,
    SMALL,
    Hints,
)

POSITIVE = oc.Real(0, open=True)


@oc.claim(
    source="prop-strong-geodesic-convexity-implies-pl", expect="proved",
    g=oc.Real(0), r=POSITIVE, a=oc.Real(0), lam=POSITIVE,
)  # fmt: skip
def slope_gives_pl(g: Expr, r: Expr, a: Expr, lam: Expr) -> Expr:
    """The slope bound of a strongly convex energy gives the Polyak–Łojasiewicz inequality.

    The energy is g above its minimum, at the distance r from a minimiser, and has the slope a.
    """
    return fn.implies(a >= g / r + lam * r / 2, g <= a**2 / (2 * lam))


@slope_gives_pl.hints
def _(g: Expr, r: Expr, a: Expr, lam: Expr) -> Hints:
    largest = fn.link("<=", "the maximum over r")
    yield have(fn.chain(g, "<=", a * r - lam * r**2 / 2, largest, a**2 / (2 * lam)))


@oc.claim(
    source="prop-ot-brunn-minkowski-isoperimetric", expect="proved",
    d=SMALL, A=SEMIDEFINITE, t=SHARE,
)  # fmt: skip
def determinant_root_concave(d: Expr, A: Expr, t: Expr) -> Expr:
    """The d-th root of the determinant is concave between I and a semidefinite matrix."""
    return (1 - t) + t * fn.det(A) ** (1 / d) <= fn.det((1 - t) * fn.eye(d) + t * A) ** (1 / d)


@determinant_root_concave.hints
def _(d: Expr, A: Expr, t: Expr) -> Hints:
    one = fn.eye(d)
    yield split(t < 1)
    yield use(oc.lemmas.minkowski_determinant, A=one, B=A, a=1 - t, b=t)
    yield have(fn.det(one) == 1)
    yield have(fn.det(one) ** (1 / d) == 1)
    yield have(t == 1)
    yield have(fn.det((1 - t) * one + t * A) == fn.det(A))


@oc.claim(source="prop-gaussian-talagrand-t2", expect="proved", d=SMALL, C=DEFINITE)
def gaussian_talagrand(d: Expr, C: Expr) -> Expr:
    """Half the squared Bures distance to the identity is at most the Gaussian relative entropy."""
    return fn.bures(C, fn.eye(d)) ** 2 / 2 <= (fn.trace(C) - d - fn.logdet(C)) / 2


@oc.claim(
    source="prop-discrete-markov-entropy-gradient", expect="proved",
    n=SEVERAL, K=oc.Real(0, 5, ("n", "n")), rho=DENSITY,
)  # fmt: skip
def onsager_of_entropy(K: Expr, rho: Expr) -> Expr:
    """With the logarithmic mean θ as mobility, the entropy's gradient flow is the Markov chain."""
    x, y = rho[:, None], rho[None, :]
    theta = fn.where(x == y, x, (x - y) / (fn.log(x) - fn.log(y)))
    return -fn.sum(K * theta * (fn.log(x) - fn.log(y)), axis=1) == fn.sum(K * (y - x), axis=1)
