"""Generative Models via Transportation (transportation-models.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have
from otcheck.suites.ot4ml.vocabulary import DEFINITE, EPSILON, ERROR, LAW_N, SMALL, Hints

CATALOGUE = "prop-centered-gaussian-covariance-catalogue"
EIGENVALUE = oc.Real(0.1, 10, log=True)


@oc.claim(
    source="prop:Tweedie", expect="proved",
    n=SMALL, d=SMALL, b=LAW_N, w=oc.Real(-2, 2, ("n", "d")), z=oc.Real(-2, 2, "d"),
    sigma=oc.Real(0.3, 3),
)  # fmt: skip
def tweedie(b: Expr, w: Expr, z: Expr, sigma: Expr) -> Expr:
    """The posterior mean under Gaussian noise is z plus σ² times the score."""

    def weights(x: Expr) -> Expr:
        return b * fn.exp(-fn.sum((x - w) ** 2, axis=1) / (2 * sigma**2))

    score = fn.grad(lambda x: fn.log(fn.sum(weights(x))))(z)
    return weights(z) @ w / fn.sum(weights(z)) == z + sigma**2 * score


@tweedie.hints
def _(b: Expr, w: Expr, z: Expr, sigma: Expr) -> Hints:
    def kernel(x: Expr) -> Expr:
        return fn.exp(-fn.sum((x - w) ** 2, axis=1) / (2 * sigma**2))

    weights = fn.let("q", b * kernel(z))
    density = fn.sum(weights)
    yield have(
        fn.chain(
            fn.grad(lambda x: fn.sum(b * kernel(x)))(z),
            fn.link("==", "under the sum"), -weights @ (z - w) / sigma**2,
            fn.link("==", "Bayes"), -(z - weights @ w / density) * density / sigma**2,
        )
    )  # fmt: skip


@oc.claim(
    source="prop-gaussian-flow-matching-optimality", expect="proved",
    d=SMALL, A=DEFINITE, B=DEFINITE,
)  # fmt: skip
def flow_matching_pushes(A: Expr, B: Expr) -> Expr:
    """The terminal map of Gaussian flow matching sends the covariance A to B."""
    S = fn.sqrtm(A)
    T = S @ fn.sqrtm(fn.inv(S) @ B @ fn.inv(S)) @ fn.inv(S)
    return T @ A @ T.T == B


@oc.claim(source=CATALOGUE, expect="refuted", kind=ERROR, c=EIGENVALUE, eps=EPSILON)
def sinkhorn_flow(c: Expr, eps: Expr) -> Expr:
    """Descending the Sinkhorn divergence to N(0, I) moves an eigenvalue c as the catalogue says.

    By the book's closed form, c adds F(c) = ψ(√c) − ψ(c) / 2 to the divergence, and by its rule for
    Gaussian flows it moves at −4 c F′(c). The printed speed is another. It is not even 0 at the
    target C = I, where it is −1 for ε = 3.
    """

    def psi(r: Expr) -> Expr:
        tau = (fn.sqrt(eps**2 + 16 * r**2) - eps) / (4 * r)
        return -2 * r * tau - eps / 2 * fn.log(1 - tau**2)

    speed, e = -4 * c * fn.grad(lambda x: psi(fn.sqrt(x)) - psi(x) / 2)(c), eps**2 / 16
    return speed == 4 * fn.sqrt(c + e) - 2 * fn.sqrt(c**2 + e) - 2 * c - eps / 2


@oc.claim(
    source=f"{CATALOGUE}, repaired", expect="proved", repairs="sinkhorn-flow",
    c=EIGENVALUE, eps=EPSILON,
)  # fmt: skip
def sinkhorn_flow_corrected(c: Expr, eps: Expr) -> Expr:
    """The row should be 4 √(C + e) − 4 √(C² + e), with e = ε² / 16."""

    def psi(r: Expr) -> Expr:
        tau = (fn.sqrt(eps**2 + 16 * r**2) - eps) / (4 * r)
        return -2 * r * tau - eps / 2 * fn.log(1 - tau**2)

    speed, e = -4 * c * fn.grad(lambda x: psi(fn.sqrt(x)) - psi(x) / 2)(c), eps**2 / 16
    return speed == 4 * fn.sqrt(c + e) - 4 * fn.sqrt(c**2 + e)
