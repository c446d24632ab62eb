"""Statements from the sections that `unseen_chains.py` draws on, and from their neighbours.

A model wrote them from the texts and the manual, without reading or running the provers. Their
truth is model-labelled: a true one rests on its source and on a search, and a false one is refuted.
"""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr

N = oc.Dim(2, 4)
FEW = oc.Dim(1, 3)
REAL = oc.Real()
POSITIVE = oc.Real(0, open=True)
UNIT = oc.Real(0, 1)
VECTOR = oc.Real(shape="d")
VALUES = oc.Real(shape="n")
DATA = oc.Real(shape=("n", "d"))
LAW = oc.Simplex("n")
KERNEL = oc.Simplex("n", rows="n")
DISCOUNT = oc.Real(0, 1, open="hi")
SYMMETRIC = oc.Symmetric("d")


def sq(v: Expr) -> Expr:
    return fn.sum(v**2)


def binary_entropy(x: Expr) -> Expr:
    return -fn.xlogy(x, x) - fn.xlogy(1 - x, 1 - x)


def value(n: Expr, P: Expr, r: Expr, gamma: Expr) -> Expr:
    return fn.solve(fn.eye(n) - gamma * P, r)


# Duality and conjugates


@oc.claim(
    source="EE227C, lecture 13, the KKT conditions of a quadratic program (with −c on the right)",
    n=oc.Dim(1, 2),
    d=FEW,
    Q=oc.PositiveSemidefinite("d"),
    A=DATA,
    x=VECTOR,
    lam=VALUES,
)
def kkt_point_is_optimal(d: Expr, Q: Expr, A: Expr, x: Expr, lam: Expr) -> Expr:
    """With b and c such that x and λ solve the KKT system, x attains the constrained minimum."""
    b, c = A @ x, -Q @ x - A.T @ lam

    def f(z: Expr) -> Expr:
        return z @ Q @ z / 2 + c @ z

    return fn.minimize(f, oc.Real(shape=d), subject_to=lambda z: A @ z == b).value == f(x)


@oc.claim(
    source="EE227C, lecture 14, the dual function is concave (a linear cost on a box)",
    n=oc.Dim(1, 2),
    d=FEW,
    A=DATA,
    b=VALUES,
    c=VECTOR,
    lam=VALUES,
    mu=VALUES,
    t=UNIT,
)
def dual_is_concave(d: Expr, A: Expr, b: Expr, c: Expr, lam: Expr, mu: Expr, t: Expr) -> Expr:
    """The least Lagrangian is concave in the multiplier."""

    def dual(nu: Expr) -> Expr:
        return fn.minimize(lambda x: c @ x + nu @ (A @ x - b), oc.Real(-1, 1, d)).value

    return t * dual(lam) + (1 - t) * dual(mu) <= dual(t * lam + (1 - t) * mu)


@oc.claim(
    source="EE227C, lecture 15, weak duality of risk minimisation (one convex loss)",
    n=FEW,
    d=FEW,
    phi=oc.ConvexFunction(),
    X=DATA,
    w=VECTOR,
    alpha=VALUES,
    lam=POSITIVE,
)
def dual_below_primal(phi: Expr, X: Expr, w: Expr, alpha: Expr, lam: Expr) -> Expr:
    """The dual objective at any α is at most the regularised risk at any w."""
    dual = -fn.sum(phi.conjugate(-alpha)) - lam / 2 * sq(X.T @ alpha / lam)
    return dual <= fn.sum(phi(X @ w)) + lam / 2 * sq(w)


@oc.claim(
    source="EE227C, lecture 15, the conjugate of the hinge loss (a positive label)",
    alpha=UNIT,
)
def hinge_conjugate(alpha: Expr) -> Expr:
    """For α in [0, 1], the conjugate of the hinge loss at −α is −α."""
    return -fn.maximize(lambda z: -alpha * z - fn.maximum(0, 1 - z), REAL).value == alpha


@oc.claim(
    source="EE227C, lecture 15, the coordinate step for the squared loss (with λ for λm)",
    d=FEW,
    x=VECTOR,
    w=VECTOR,
    y=REAL,
    alpha=REAL,
    lam=POSITIVE,
)
def best_dual_coordinate(x: Expr, w: Expr, y: Expr, alpha: Expr, lam: Expr) -> Expr:
    """The closed form of the step maximises the dual along one coordinate."""

    def gain(step: Expr) -> Expr:
        return (alpha + step) * y - (alpha + step) ** 2 / 4 - lam / 2 * sq(w + step * x / lam)

    return fn.maximize(gain, REAL).value == gain((y - x @ w - alpha / 2) / (0.5 + sq(x) / lam))


@oc.claim(
    source="EE227C, lecture 15, linear convergence of dual coordinate ascent, from its lemma",
    T=oc.Dim(1, 4),
    m=oc.Dim(1, 5),
    error=oc.Real(0, shape="T + 1"),
    lam=POSITIVE,
    gamma=POSITIVE,
)
def dual_ascent_rate(T: Expr, m: Expr, error: Expr, lam: Expr, gamma: Expr) -> Expr:
    """Dual errors that each step cuts by the share s/m end below (1 − s/m)ᵀ times the first."""
    s = fn.let("s", lam * m * gamma / (1 + lam * m * gamma))
    return fn.implies(
        fn.all(error[:-1] - error[1:] >= s / m * error[:-1]),
        error[-1] <= (1 - s / m) ** T * error[0],
    )


@oc.claim(source="CS229M, chapter 5, the dual of the l1 norm", d=FEW, v=VECTOR, B=POSITIVE)
def l1_ball_support(d: Expr, v: Expr, B: Expr) -> Expr:
    """Over the l1 ball of radius B, the largest inner product with v is B‖v‖∞."""
    best = fn.maximize(lambda w: w @ v, oc.Real(shape=d), subject_to=lambda w: fn.l1(w) <= B)
    return best.value == B * fn.linf(v)


# Newton's method and gradients


@oc.claim(
    source="EE227C, lecture 23, a Newton step minimises the quadratic model",
    d=FEW,
    H=oc.PositiveDefinite("d"),
    g=VECTOR,
    x=VECTOR,
)
def newton_minimises_model(d: Expr, H: Expr, g: Expr, x: Expr) -> Expr:
    """With a definite Hessian, the second-order model is least at x − H⁻¹g."""

    def model(z: Expr) -> Expr:
        return g @ (z - x) + (z - x) @ H @ (z - x) / 2

    return fn.minimize(model, oc.Real(shape=d)).value == model(x - fn.solve(H, g))


@oc.claim(
    source="EE227C, lecture 23, the second claim, the least eigenvalue",
    d=FEW,
    A=SYMMETRIC,
    B=SYMMETRIC,
)
def least_eigenvalue_moves(A: Expr, B: Expr) -> Expr:
    """The least eigenvalue moves by at most the spectral norm of the change."""
    return abs(fn.eigvalsh(A)[0] - fn.eigvalsh(B)[0]) <= fn.norm(A - B, 2)


@oc.claim(
    source="EE227C, lecture 23, the second claim",
    d=FEW,
    A=SYMMETRIC,
    B=SYMMETRIC,
    alpha=POSITIVE,
)
def nearby_hessian_inverse(d: Expr, A: Expr, B: Expr, alpha: Expr) -> Expr:
    """Within α/2 of a matrix above αI, the inverse has a norm of at most 2/α."""
    return fn.implies(
        fn.loewner(alpha * fn.eye(d), B) & (fn.norm(A - B, 2) <= alpha / 2),
        fn.norm(fn.inv(A), 2) <= 2 / alpha,
    )


@oc.claim(source="EE227C, lecture 23, the example for damping", x=REAL)
def newton_cubes(x: Expr) -> Expr:
    """On √(x² + 1), a Newton step takes x to −x³."""
    slope = fn.grad(lambda t: fn.sqrt(t**2 + 1))
    return x - slope(x) / fn.grad(slope)(x) == -(x**3)


@oc.claim(
    source="CS229M, chapter 2, Bartlett's identity (a softmax model with finitely many labels)",
    n=oc.Dim(2, 3),
    d=oc.Dim(1, 2),
    X=DATA,
    theta=VECTOR,
)
def bartlett(X: Expr, theta: Expr) -> Expr:
    """At the true parameter, the second moment of the score is the Hessian of the risk."""

    def losses(t: Expr) -> Expr:
        return fn.logsumexp(X @ t) - X @ t

    p, scores = fn.softmax(X @ theta), fn.grad(losses)(theta)
    hessian = fn.grad(fn.grad(lambda t: p @ losses(t)))(theta)
    return fn.einsum("y,yi,yj->ij", p, scores, scores) == hessian


@oc.claim(
    source="CS229M, chapter 7, stationary points of principal components",
    d=FEW,
    M=oc.PositiveSemidefinite("d"),
    x=VECTOR,
)
def stationary_is_eigenvector(M: Expr, x: Expr) -> Expr:
    """Where the gradient of ‖M − xxᵀ‖²/2 vanishes, Mx = ‖x‖²x."""
    gradient = fn.grad(lambda z: sq(M - fn.outer(z, z)) / 2)(x)
    return fn.implies(fn.all(gradient == 0), M @ x == sq(x) * x)


# Least squares


@oc.claim(
    source="RL Theory, lecture 24, the regularised least-squares estimator",
    n=FEW,
    d=FEW,
    X=DATA,
    y=VALUES,
    lam=POSITIVE,
)
def ridge_closed_form(d: Expr, X: Expr, y: Expr, lam: Expr) -> Expr:
    """The ridge objective is least at (XᵀX + λI)⁻¹Xᵀy."""

    def loss(theta: Expr) -> Expr:
        return sq(X @ theta - y) + lam * sq(theta)

    estimate = fn.inv(X.T @ X + lam * fn.eye(d)) @ (X.T @ y)
    return fn.minimize(loss, oc.Real(shape=d)).value == loss(estimate)


@oc.claim(
    source="RL Theory, lecture 24, the bound on the confidence radius",
    n=FEW,
    d=FEW,
    X=oc.Real(-1, 1, ("n", "d")),
    lam=POSITIVE,
)
def design_log_determinant(n: Expr, d: Expr, X: Expr, lam: Expr) -> Expr:
    """n features of length at most 1 raise log det by at most d log(1 + n/(dλ))."""
    start = lam * fn.eye(d)
    return fn.implies(
        fn.all(fn.l2(X, axis=1) <= 1),
        fn.logdet(X.T @ X + start) - fn.logdet(start) <= d * fn.log(1 + n / (d * lam)),
    )


@oc.claim(
    source="CS229M, chapter 8, an interpolant in the span of the data",
    n=oc.Dim(1, 2),
    d=oc.Dim(2, 3),
    X=DATA,
    v=VALUES,
)
def interpolant_in_the_span(X: Expr, v: Expr) -> Expr:
    """For independent rows, Xᵀv is what the pseudoinverse makes of its own predictions."""
    beta = X.T @ v
    return fn.implies(fn.det(X @ X.T) > 0, beta == X.T @ fn.inv(X @ X.T) @ (X @ beta))


# Complexity of linear models and networks


@oc.claim(
    source="CS229M, chapter 5, linear classes in l1 (by the vertices of the ball)",
    n=N,
    d=FEW,
    X=DATA,
    B=POSITIVE,
    C=POSITIVE,
)
def l1_class_complexity(n: Expr, d: Expr, X: Expr, B: Expr, C: Expr) -> Expr:
    """On data with entries of size at most C, the complexity is at most BC √(2 log(2d)/n)."""
    return fn.implies(
        fn.all(abs(X) <= C),
        fn.rademacher(B * fn.concatenate([X.T, -X.T])) <= B * C * fn.sqrt(2 * fn.log(2 * d) / n),
    )


@oc.claim(
    source="CS229M, chapter 5, rescaling the neurons of a network",
    n=FEW,
    d=FEW,
    w=VALUES,
    U=DATA,
    x=VECTOR,
    lam=oc.Real(0, shape="n", open=True),
)
def rescaled_network(w: Expr, U: Expr, x: Expr, lam: Expr) -> Expr:
    """Moving a positive factor from each neuron to its outer weight keeps a ReLU network."""
    return w @ fn.maximum(U @ x, 0) == (lam * w) @ fn.maximum((U / lam[:, None]) @ x, 0)


@oc.claim(source="CS229M, chapter 5, remark on the refined bound", n=N, d=FEW, w=VALUES, U=DATA)
def path_norm_below_product(n: Expr, w: Expr, U: Expr) -> Expr:
    """The path norm of n neurons is at most √n ‖w‖ times the longest neuron."""
    lengths = fn.l2(U, axis=1)
    return abs(w) @ lengths <= fn.l2(w) * fn.sqrt(n) * fn.max(lengths)


# Planning in an estimated model


@oc.claim(
    source="RL Theory, lecture 18, the error of a policy's value in an estimated model",
    n=oc.Dim(2, 3),
    P=KERNEL,
    Q=KERNEL,
    r=VALUES,
    gamma=DISCOUNT,
)
def simulation_error(n: Expr, P: Expr, Q: Expr, r: Expr, gamma: Expr) -> Expr:
    """The values under P and Q differ by at most γ/(1 − γ) times ‖(P − Q)v‖∞."""
    v = value(n, P, r, gamma)
    return fn.linf(v - value(n, Q, r, gamma)) <= gamma / (1 - gamma) * fn.linf((P - Q) @ v)


@oc.claim(
    source="RL Theory, lecture 18, Bernstein's inequality (a finite law on [0, 1])",
    n=oc.Dim(2, 3),
    m=oc.Dim(1, 4),
    p=LAW,
    x=oc.LossTable(1, "n"),
    zeta=oc.Real(0, 1, open=True),
)
def bernstein(m: Expr, p: Expr, x: Expr, zeta: Expr) -> Expr:
    """With probability 1 − ζ, a mean of m draws is within Bernstein's radius of its expectation."""
    model, level = fn.finite_model(p, x, m), fn.log(2 / zeta)
    sigma = fn.sqrt(p @ (x[0] - p @ x[0]) ** 2)
    radius = sigma * fn.sqrt(2 * level / m) + 2 * level / (3 * m)
    return model.probability(model.two_sided_deviation <= radius) >= 1 - zeta


@oc.claim(
    source="RL Theory, lecture 18, the total discounted variance (of one policy)",
    n=oc.Dim(2, 3),
    P=KERNEL,
    r=oc.Real(0, 1, "n"),
    gamma=DISCOUNT,
)
def total_variance(n: Expr, P: Expr, r: Expr, gamma: Expr) -> Expr:
    """The discounted sum of the next value's standard deviations is at most √(2/(1 − γ)³)."""
    v = value(n, P, r, gamma)
    sigma = fn.sqrt(fn.sum(P * (v - (P @ v)[:, None]) ** 2, axis=1))
    return fn.linf(value(n, P, sigma, gamma)) <= fn.sqrt(2 / (1 - gamma) ** 3)


@oc.claim(
    source="RL Theory, lecture 24, action values of a linear MDP",
    n=N,
    d=FEW,
    phi=VECTOR,
    theta=VECTOR,
    psi=DATA,
    V=VALUES,
)
def action_value_is_linear(phi: Expr, theta: Expr, psi: Expr, V: Expr) -> Expr:
    """Rewards and transitions that are linear in a feature give an action value that is too."""
    return phi @ theta + (psi @ phi) @ V == phi @ (theta + fn.sum(psi * V[:, None], axis=0))


# Entropy


@oc.claim(
    source="Holt, entropy methods, Shearer's lemma for three variables",
    n=oc.Dim(2, 3),
    p=oc.Simplex("n * n * n"),
)
def shearer(n: Expr, p: Expr) -> Expr:
    """The entropy of a triple is at most half the sum of the entropies of its pairs."""
    P = fn.reshape(p, (n, n, n))
    return fn.entropy(P) <= sum(fn.entropy(P.sum(axis=axis)) for axis in range(3)) / 2


@oc.claim(
    source="Holt, entropy methods, the Loomis-Whitney theorem in three dimensions",
    n=oc.Dim(2, 3),
    x=oc.Real(-1, 1, ("n", "n", "n")),
)
def loomis_whitney(x: Expr) -> Expr:
    """The cells where x is positive number at most the root of the product of their shadows."""
    cells = fn.indicator(x > 0)
    a, b, c = (fn.sum(fn.max(cells, axis=axis)) for axis in range(3))
    return fn.sum(cells) <= fn.sqrt(a * b * c)


@oc.claim(
    source="Holt, entropy methods, the derivatives of binary entropy", x=oc.Real(0, 1, open=True)
)
def entropy_derivatives(x: Expr) -> Expr:
    """The second and third derivatives of the binary entropy are rational."""
    second = fn.grad(fn.grad(binary_entropy))
    return second(x) == -1 / (x * (1 - x)), fn.grad(second)(x) == (1 - 2 * x) / (x * (1 - x)) ** 2


@oc.claim(source="Holt, entropy methods, Boppana's lemma in two variables", x=UNIT, y=UNIT)
def entropy_of_a_product(x: Expr, y: Expr) -> Expr:
    """h(xy) is at least half the golden ratio times x h(y) + y h(x)."""
    mixed = x * binary_entropy(y) + y * binary_entropy(x)
    return (fn.sqrt(5) + 1) / 4 * mixed <= binary_entropy(x * y)


@oc.claim(
    source="Holt, entropy methods, the Ruzsa distance is not negative (in a cyclic group)",
    n=N,
    p=LAW,
    q=LAW,
)
def ruzsa_nonnegative(n: Expr, p: Expr, q: Expr) -> Expr:
    """The difference of two independent variables has at least their mean entropy."""
    k = fn.arange(n)
    return (fn.entropy(p) + fn.entropy(q)) / 2 <= fn.entropy(p[(k[:, None] + k) % n] @ q)


# False as printed


@oc.claim(
    source="EE227C, lecture 15, the conjugate of the squared loss, as printed",
    expect="refuted",
    y=REAL,
    alpha=REAL,
)
def squared_loss_conjugate(y: Expr, alpha: Expr) -> Expr:
    """The conjugate of (z − y)² at −α is −αy − α²/4."""
    return -fn.maximize(lambda z: -alpha * z - (z - y) ** 2, REAL).value == alpha * y + alpha**2 / 4


@oc.claim(
    source="CS229M, chapter 7, the gradient of principal components, as printed",
    expect="refuted",
    d=FEW,
    M=oc.PositiveSemidefinite("d"),
    x=VECTOR,
)
def rank_one_gradient(M: Expr, x: Expr) -> Expr:
    """The gradient of ‖M − xxᵀ‖²/2 is −(M − xxᵀ)x."""
    return fn.grad(lambda z: sq(M - fn.outer(z, z)) / 2)(x) == -(M - fn.outer(x, x)) @ x
