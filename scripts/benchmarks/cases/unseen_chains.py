"""Displayed proofs from the texts of `chains.py`, from passages that no other set restates.

A model wrote them from the texts and the manual, without reading or running the provers. What a
proof cites from outside its display is assumed. The false lines of each slipped variant are
model-labelled, and rest on a search. Holt's notes on entropy methods are in the same repository as
his others.
"""

from benchmarks.cases.displays import display

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr

N = oc.Dim(2, 4)
FEW = oc.Dim(1, 3)
REAL = oc.Real()
POSITIVE = oc.Real(0, open=True)
VECTOR = oc.Real(shape="d")
VALUES = oc.Real(shape="n")
DATA = oc.Real(shape=("n", "d"))
LAW = oc.Simplex("n")
DEFINITE = oc.PositiveDefinite("d")
KERNEL = oc.Simplex("n", rows="n")


def sq(v: Expr) -> Expr:
    return fn.sum(v**2)


def binary_entropy(x: Expr) -> Expr:
    return -fn.xlogy(x, x) - fn.xlogy(1 - x, 1 - x)


# Duality


@display(
    "EE227C, lecture 13, proof of strong duality (for a convex quadratic)",
    slips=[2, 3],
    n=oc.Dim(1, 2),
    d=FEW,
    Q=DEFINITE,
    A=DATA,
    x=VECTOR,
    lam=VALUES,
)
def dual_at_multiplier(d: Expr, Q: Expr, A: Expr, x: Expr, lam: Expr, slip: bool) -> Expr:
    """With b and c such that x and λ meet the KKT conditions, the dual value at λ is f(x)."""
    b, c = A @ x, -Q @ x - A.T @ lam

    def f(z: Expr) -> Expr:
        return z @ Q @ z / 2 + c @ z

    def lagrangian(z: Expr) -> Expr:
        return f(z) + lam @ (A @ z - b)

    return fn.chain(
        fn.minimize(lagrangian, oc.Real(shape=d)).value,
        "==",
        lagrangian(x),
        "==",
        f(x) + lam @ (A @ x + b if slip else A @ x - b),
        "==",
        f(x),
    )


@display(
    "EE227C, lecture 14, the augmented Lagrangian (at one x)",
    slips=[2],
    n=FEW,
    d=FEW,
    A=DATA,
    b=VALUES,
    x=VECTOR,
    fx=REAL,
    lam=VALUES,
    eta=POSITIVE,
)
def dual_proximal_step(
    n: Expr, A: Expr, b: Expr, x: Expr, fx: Expr, lam: Expr, eta: Expr, slip: bool
) -> Expr:
    """A proximal step in the multiplier adds a squared residual to the Lagrangian."""
    residual = A @ x - b

    def objective(mu: Expr) -> Expr:
        return fx + mu @ residual - sq(mu - lam) / (2 * eta)

    return fn.chain(
        fn.maximize(objective, oc.Real(shape=n)).value,
        "==",
        objective(lam + eta * residual),
        "==",
        fx + lam @ residual + (eta if slip else eta / 2) * sq(residual),
    )


@display(
    "EE227C, lecture 15, the dual of risk minimisation (squared loss, at one α)",
    slips=[3],
    n=FEW,
    d=FEW,
    X=DATA,
    y=VALUES,
    alpha=VALUES,
    lam=POSITIVE,
)
def risk_dual(n: Expr, d: Expr, X: Expr, y: Expr, alpha: Expr, lam: Expr, slip: bool) -> Expr:
    """The least Lagrangian splits into the conjugates of the loss and of the regulariser."""
    weights, scores, v = oc.Real(shape=d), oc.Real(shape=n), X.T @ alpha

    def R(w: Expr) -> Expr:
        return lam / 2 * sq(w)

    return fn.chain(
        fn.minimize(lambda w, z: sq(z - y) + R(w) - alpha @ (X @ w - z), weights, scores).value,
        "==",
        fn.minimize(
            lambda w, z: fn.sum((z - y) ** 2 + alpha * z) + R(w) - v @ w, weights, scores
        ).value,
        "==",
        -fn.maximize(lambda z: -sq(z - y) - alpha @ z, scores).value
        - fn.maximize(lambda w: v @ w - R(w), weights).value,
        "==",
        alpha @ y + (sq(alpha) if slip else -sq(alpha)) / 4 - lam / 2 * sq(v / lam),
    )


@display(
    "EE227C, lecture 15, the primal error of dual coordinate ascent (a finite law on runs)",
    slips=[3],
    n=N,
    m=oc.Dim(1, 5),
    p=LAW,
    primal=VALUES,
    dual=VALUES,
    following=VALUES,
    best=REAL,
    s=oc.Real(0, 1, open=True),
)
def primal_error(
    m: Expr, p: Expr, primal: Expr, dual: Expr, following: Expr, best: Expr, s: Expr, slip: bool
) -> Expr:
    """If a step gains s/m of the duality gap, the primal error is at most m/s dual errors."""
    return fn.implies(
        fn.all(dual <= best)
        & fn.all(following <= best)
        & (p @ (following - dual) >= s / m * (p @ (primal - dual))),
        fn.chain(
            p @ (primal - best),
            "<=",
            p @ (primal - dual),
            "<=",
            m / s * (p @ (following - dual)),
            "<=",
            m / s * (p @ (best - (following if slip else dual))),
        ),
    )


@display(
    "EE227C, lecture 26, weak duality of linear programs",
    slips=[3, 4],
    n=FEW,
    d=FEW,
    A=DATA,
    x=oc.Real(0, shape="d"),
    s=oc.Real(0, shape="d"),
    z=VALUES,
)
def slack_is_the_gap(A: Expr, x: Expr, s: Expr, z: Expr, slip: bool) -> Expr:
    """With b and c such that x, z and s are feasible, ⟨x, s⟩ is the duality gap."""
    b, c = A @ x, A.T @ z + s
    return fn.chain(
        0,
        "<=",
        x @ s,
        "==",
        x @ (c - A.T @ z),
        "==",
        x @ c + (A @ x) @ z if slip else x @ c - (A @ x) @ z,
        "==",
        x @ c - b @ z,
    )


# Matrices and derivatives


@display(
    "EE227C, lecture 23, local convergence of Newton's method, from its two claims",
    slips=[4],
    d=FEW,
    H=DEFINITE,
    x=VECTOR,
    u=VECTOR,
    g=VECTOR,
    alpha=POSITIVE,
)
def newton_error(H: Expr, x: Expr, u: Expr, g: Expr, alpha: Expr, slip: bool) -> Expr:
    """With the gradient g and the Hessian H at x, a Newton step squares the distance to u."""
    remainder, size = H @ (x - u) - g, fn.norm(fn.inv(H), 2)
    return fn.implies(
        (fn.l2(remainder) <= sq(x - u) / 2) & (size <= 2 / alpha),
        fn.chain(
            fn.l2(x - fn.inv(H) @ g - u),
            "==",
            fn.l2(fn.inv(H) @ remainder),
            "<=",
            size * fn.l2(remainder),
            "<=",
            2 / alpha * sq(x - u) / 2,
            "==",
            sq(x - u) / (2 * alpha if slip else alpha),
        ),
    )


@display(
    "CS229M, chapter 8, the interpolant of least norm",
    slips=[1, 2],
    n=oc.Dim(1, 2),
    d=oc.Dim(2, 3),
    X=DATA,
    y=VALUES,
    zeta=VECTOR,
)
def least_norm_interpolant(X: Expr, y: Expr, zeta: Expr, slip: bool) -> Expr:
    """Adding a vector of the kernel to the pseudoinverse's solution only lengthens it."""
    G = X @ X.T
    least = X.T @ fn.inv(G) @ y
    squares = sq(least) + sq(zeta)
    return fn.implies(
        (fn.det(G) > 0) & fn.all(X @ zeta == 0),
        fn.chain(
            sq(least + zeta),
            "==",
            (sq(least) - sq(zeta) if slip else squares) + 2 * least @ zeta,
            "==",
            squares + 2 * (fn.inv(G) @ y) @ (X @ zeta),
            "==",
            squares,
            ">=",
            sq(least),
        ),
    )


@display(
    "CS229M, chapter 7, the Hessian of principal components",
    slips=[3],
    d=FEW,
    M=oc.PositiveSemidefinite("d"),
    x=VECTOR,
    v=VECTOR,
)
def rank_one_curvature(M: Expr, x: Expr, v: Expr, slip: bool) -> Expr:
    """The curvature of ‖M − xxᵀ‖²/2 along v, in inner products of x and v."""
    hessian = fn.grad(fn.grad(lambda z: sq(M - fn.outer(z, z)) / 2))(x)
    S = fn.outer(x, v) + fn.outer(v, x)
    return fn.chain(
        v @ hessian @ v / 2,
        "==",
        fn.sum(S * S) / 2 - fn.sum((M - fn.outer(x, x)) * fn.outer(v, v)),
        "==",
        (x @ v) ** 2 + sq(x) * sq(v) - v @ M @ v + (x @ v) ** 2,
        "==",
        (1 if slip else 2) * (x @ v) ** 2 + sq(x) * sq(v) - v @ M @ v,
    )


@display(
    "CS229M, chapter 2, the limit of the mean excess risk (a finite law for the Gaussian)",
    slips=[3],
    n=N,
    d=FEW,
    p=LAW,
    G=DATA,
    H=DEFINITE,
)
def excess_risk_trace(p: Expr, G: Expr, H: Expr, slip: bool) -> Expr:
    """Centred gradients, whitened by the Hessian H, have a mean square of tr(H⁻¹ Cov)."""
    centred = G - p @ G
    S = centred @ fn.inv(fn.sqrtm(H))
    covariance = fn.einsum("t,ti,tj->ij", p, centred, centred)
    return fn.chain(
        p @ fn.sum(S**2, axis=1) / 2,
        "==",
        p @ fn.trace(S[:, :, None] * S[:, None, :]) / 2,
        "==",
        fn.trace(fn.einsum("t,ti,tj->ij", p, S, S)) / 2,
        "==",
        fn.trace((H if slip else fn.inv(H)) @ covariance) / 2,
    )


@display(
    "RL Theory, lecture 18, the value difference from the transitions (of one policy)",
    slips=[3],
    n=oc.Dim(2, 3),
    P=KERNEL,
    Q=KERNEL,
    r=VALUES,
    gamma=oc.Real(0, 1, open="hi"),
)
def two_resolvents(n: Expr, P: Expr, Q: Expr, r: Expr, gamma: Expr, slip: bool) -> Expr:
    """The values under two kernels differ by one resolvent of the kernels' difference."""
    A, B = fn.eye(n) - gamma * P, fn.eye(n) - gamma * Q
    v, estimate = fn.solve(A, r), fn.solve(B, r)
    return fn.chain(
        v - estimate,
        "==",
        fn.inv(A) @ (B - A) @ fn.inv(B) @ r,
        "==",
        gamma * fn.inv(A) @ (P - Q) @ fn.inv(B) @ r,
        "==",
        gamma * fn.inv(A) @ (P - Q) @ (v if slip else estimate),
    )


# Learning


@display(
    "CS229M, chapter 2, the well-specified loss (finitely many inputs and labels)",
    slips=[3, 4],
    n=FEW,
    k=oc.Dim(2, 3),
    p=LAW,
    truth=oc.Simplex("k", rows="n", positive=True),
    model=oc.Simplex("k", rows="n", positive=True),
)
def likelihood_above_entropy(p: Expr, truth: Expr, model: Expr, slip: bool) -> Expr:
    """The mean negative log-likelihood is a mean relative entropy plus a conditional entropy."""
    joint = p[:, None] * truth
    noise = fn.sum(joint * -fn.log(truth))
    divergence = p @ fn.kl(truth, model, axis=1)
    return fn.chain(
        fn.sum(joint * -fn.log(model)),
        "==",
        fn.sum(joint * (fn.log(truth) - fn.log(model))) + noise,
        "==",
        fn.sum(joint * fn.log(truth / model)) + noise,
        "==",
        noise - divergence if slip else noise + divergence,
        ">=",
        p @ fn.entropy(truth, axis=1),
    )


@display(
    "CS229M, chapter 5, the refined bound for two layers (at one network and one sign vector)",
    slips=[3],
    n=FEW,
    d=oc.Dim(1, 2),
    m=FEW,
    X=DATA,
    sigma=oc.Real(-1, 1, "n"),
    w=oc.Real(shape="m"),
    U=oc.Real(shape=("m", "d")),
    B=POSITIVE,
)
def path_norm_correlation(X: Expr, sigma: Expr, w: Expr, U: Expr, B: Expr, slip: bool) -> Expr:
    """A network of path norm at most B correlates at most B times as well as a unit neuron."""
    lengths = fn.l2(U, axis=1)
    units = fn.maximum(X @ (U / lengths[:, None]).T, 0)
    largest = fn.max(sigma @ units) if slip else fn.max(abs(sigma @ units))
    return fn.implies(
        fn.all(lengths > 0) & (abs(w) @ lengths <= B),
        fn.chain(
            sigma @ (fn.maximum(X @ U.T, 0) @ w),
            "==",
            sigma @ (units @ (w * lengths)),
            "==",
            (w * lengths) @ (sigma @ units),
            "<=",
            abs(w) @ lengths * largest,
            "<=",
            B * fn.max(abs(sigma @ units)),
        ),
    )


# Entropy


@display(
    "Holt, entropy methods, the lemma for Gilmer's theorem (at one coordinate)",
    slips=[3],
    n=FEW,
    a=LAW,
    b=LAW,
    x=oc.Real(0, 1, "n"),
    y=oc.Real(0, 1, "n"),
    c=oc.Real(0, 1, open="lo"),
    p=oc.Real(0, 1),
)
def entropy_of_a_union(a: Expr, b: Expr, x: Expr, y: Expr, c: Expr, p: Expr, slip: bool) -> Expr:
    """An element that is rare in two independent sets keeps much entropy in their union."""
    hx, hy = binary_entropy(x), binary_entropy(y)
    union, mixed = binary_entropy(fn.outer(x, y)), fn.outer(x, hy) + fn.outer(hx, y)
    return fn.implies(
        fn.all(union >= c * mixed) & (a @ x >= 1 - p) & (b @ y >= 1 - p),
        fn.chain(
            a @ union @ b,
            ">=",
            c * (a @ mixed @ b),
            "==",
            c * (a @ x) * (b @ hy) + c * (a @ hx) * (b @ y),
            ">=",
            c * (p if slip else 1 - p) * (a @ hx + b @ hy),
        ),
    )


@display(
    "Holt, entropy methods, Boppana's lemma in two variables, the slope of h(x)/x",
    slips=[3],
    x=oc.Real(0, 1, open=True),
)
def entropy_quotient_slope(x: Expr, slip: bool) -> Expr:
    """For the binary entropy h, x times the derivative of h(x)/x is log(1 − x)/x."""
    return fn.chain(
        x * fn.grad(lambda t: binary_entropy(t) / t)(x),
        "==",
        fn.grad(binary_entropy)(x) - binary_entropy(x) / x,
        "==",
        fn.log(1 - x) - fn.log(x) + (x * fn.log(x) + (1 - x) * fn.log(1 - x)) / x,
        "==",
        fn.log(1 - x) / (1 - x if slip else x),
    )


@display(
    "Holt, entropy methods, the entropy of a difference (in a cyclic group)",
    slips=[3],
    n=N,
    P=oc.Joint("n"),
)
def entropy_of_a_difference(n: Expr, P: Expr, slip: bool) -> Expr:
    """H(X − Y) is at least H(X) less the mutual information."""
    k = fn.arange(n)
    sheared = P[(k[:, None] + k) % n, k]  # The joint law of X − Y and Y.
    first, second = fn.entropy(P.sum(axis=1)), fn.entropy(P.sum(axis=0))
    return fn.chain(
        fn.entropy(sheared.sum(axis=1)),
        ">=",
        fn.entropy(sheared) - second,
        "==",
        fn.entropy(P) - second,
        "==",
        (second if slip else first) - fn.mutual_information(P),
    )
