"""Lines with gradients are proved unaided for every size, and their false twins are not."""

import inspect
from fractions import Fraction

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.prove.failure import NoProofError

grad = fn.grad

DOMAINS = {
    **dict.fromkeys("dn", oc.Dim(2, 3)),
    **dict.fromkeys("xyh", oc.Real(-2, 2, "d")),
    **dict.fromkeys("uv", oc.Real(0.1, 2, "d")),
    **dict.fromkeys("pq", oc.Simplex("d")),
    **dict.fromkeys("bg", oc.Real(-1, 1, "n")),
    **dict.fromkeys("AC", oc.Real(-1, 1, ("n", "d"))),
    "c": oc.Simplex("n"),
    "M": oc.Real(-1, 1, ("d", "d")),
    "S": oc.PositiveDefinite("d"),
    "t": oc.Real(-1, 1),
    "eps": oc.Real(0.1, 2),
    "k": oc.Map(1, "d"),
}


def claim_of(function):
    used = {name: DOMAINS[name] for name in inspect.signature(function).parameters}
    sizes = {name: DOMAINS[name] for domain in used.values() for name in domain.dims()}
    return oc.claim(id="line", **(sizes | used))(function)


def sigmoid(z):
    return 1 / (1 + fn.exp(-z))


def log_policy(z):
    return fn.log(fn.softmax(z))


def bregman(F, x, y):
    return F(x) - F(y) - grad(F)(y) @ (x - y)


def entropic_dual(p, c, x, g, C, eps):
    def plan(f):
        return fn.outer(c, p) * fn.exp((g[:, None] + f - C) / eps)

    return grad(lambda f: f @ p + g @ c - eps * fn.sum(plan(f)))(x) == p - fn.sum(plan(x), axis=0)


def fisher_information(x):
    score = grad(log_policy)(x)
    return fn.einsum("a,ai,aj->ij", fn.softmax(x), score, score) == grad(grad(fn.logsumexp))(x)


def exponential_family(A, x):
    law, covariance = fn.softmax(A @ x), grad(grad(lambda w: fn.logsumexp(A @ w)))(x)
    centred = A - law @ A
    return covariance == centred.T @ fn.diag(law) @ centred


def logistic_curvature(A, b, x, h):
    return h @ grad(grad(lambda w: fn.sum(fn.log(1 + fn.exp(-b * (A @ w))))))(x) @ h >= 0


def huber(z):
    return fn.sum(fn.where(z**2 <= 1, z**2 / 2, abs(z) - 1 / 2))


TRUE = {
    "logsumexp": lambda x: grad(fn.logsumexp)(x) == fn.softmax(x),
    "a temperature": lambda x, eps: (
        grad(lambda z: eps * fn.logsumexp(z / eps))(x) == fn.softmax(x / eps)
    ),
    "the softmax": lambda x: (
        grad(fn.softmax)(x) == fn.diag(fn.softmax(x)) - fn.outer(fn.softmax(x), fn.softmax(x))
    ),
    "a score": lambda x, d: grad(log_policy)(x) == fn.eye(d) - fn.softmax(x),
    "a score has mean 0": lambda A, x: (
        fn.softmax(A @ x) @ grad(lambda w: log_policy(A @ w))(x) == 0
    ),
    "an advantage": lambda x, y: (
        grad(lambda z: fn.softmax(z) @ y)(x) == fn.softmax(x) * (y - fn.softmax(x) @ y)
    ),
    "a baseline": lambda x, y, t: (
        grad(lambda z: fn.softmax(z) @ y)(x) == (fn.softmax(x) * (y - t)) @ grad(log_policy)(x)
    ),
    "Fisher's information": fisher_information,
    "an exponential family": exponential_family,
    "logsumexp is convex": lambda x, h: h @ grad(grad(fn.logsumexp))(x) @ h >= 0,
    "logsumexp is smooth": lambda x, h: h @ grad(grad(fn.logsumexp))(x) @ h <= h @ h,
    "logsumexp is above its tangents": lambda x, y: bregman(fn.logsumexp, x, y) >= 0,
    "logsumexp is Lipschitz": lambda x: fn.l1(grad(fn.logsumexp)(x)) == 1,
    "a cross-entropy": lambda x, p: grad(lambda z: -p @ log_policy(z))(x) == fn.softmax(x) - p,
    "a label": lambda x, k, d: (
        grad(lambda z: fn.logsumexp(z) - fn.sum(z[k]))(x) == fn.softmax(x) - fn.eye(d)[k]
    ),
    "least squares": lambda A, b, x, eps: (
        grad(lambda w: fn.sum((A @ w - b) ** 2) / 2 + eps * w @ w)(x)
        == A.T @ (A @ x - b) + 2 * eps * x
    ),
    "a mean squared error": lambda A, b, x, n: (
        grad(grad(lambda w: fn.mean((A @ w - b) ** 2)))(x) == 2 * A.T @ A / n
    ),
    "a logistic loss": lambda A, b, x: (
        grad(lambda w: fn.sum(fn.log(1 + fn.exp(-b * (A @ w)))))(x)
        == -A.T @ (b * sigmoid(-b * (A @ x)))
    ),
    "a logistic likelihood": lambda A, b, x: (
        grad(lambda w: b @ fn.log(sigmoid(A @ w)) + (1 - b) @ fn.log(1 - sigmoid(A @ w)))(x)
        == A.T @ (b - sigmoid(A @ x))
    ),
    "a logistic loss is convex": logistic_curvature,
    "a sigmoid": lambda x: grad(lambda z: fn.sum(sigmoid(z)))(x) == sigmoid(x) * (1 - sigmoid(x)),
    "Bregman's divergence of the entropy": lambda u, v: (
        bregman(lambda z: -fn.entropy(z), u, v) == fn.kl(u, v) - fn.sum(u) + fn.sum(v)
    ),
    "a divergence": lambda u, v: grad(lambda z: fn.kl(z, v))(u) == fn.log(u / v) + 1,
    "a divergence from a policy": lambda p, x: (
        grad(lambda z: fn.kl(p, fn.softmax(z)))(x) == fn.softmax(x) - p
    ),
    "the entropy of a policy": lambda x: (
        grad(lambda z: fn.entropy(fn.softmax(z)))(x)
        == -fn.softmax(x) * (log_policy(x) + fn.entropy(fn.softmax(x)))
    ),
    "an assumed interior": lambda p: fn.implies(
        fn.all(p > 0), fn.all(grad(fn.entropy)(p) == -1 - fn.log(p))
    ),
    "the entropic dual": entropic_dual,
    "a length": lambda x: fn.implies(fn.l2(x) > 0, fn.all(grad(fn.l2)(x) == x / fn.l2(x))),
    "a unit gradient": lambda u: fn.l2(grad(fn.l2)(u)) == 1,
    "Euler's identity": lambda u: (
        grad(lambda z: fn.sum(z**3) ** Fraction(1, 3))(u) @ u == fn.sum(u**3) ** Fraction(1, 3)
    ),
    "a real power": lambda u, eps: grad(lambda z: fn.sum(z**eps))(u) == eps * u ** (eps - 1),
    "a trace": lambda A, C, M: (
        grad(lambda X: fn.trace(X @ M @ X.T + C @ X.T))(A) == A @ (M + M.T) + C
    ),
    "a log-determinant": lambda S: grad(fn.logdet)(S) == fn.inv(S).T,
    "Huber's loss": lambda x: fn.implies(fn.all(x**2 < 1), fn.all(grad(huber)(x) == x)),
    "a quotient of exponentials": lambda x: grad(fn.logsumexp)(x) == fn.exp(x) / fn.sum(fn.exp(x)),
    "a partition function": lambda A, x: (
        grad(lambda w: fn.log(fn.sum(fn.exp(A @ w))))(x)
        == fn.exp(A @ x) @ A / fn.sum(fn.exp(A @ x))
    ),
    "a soft transform": lambda x, y, p, eps: (
        fn.sum(grad(lambda f: -eps * fn.log(p @ fn.exp((f - y) / eps)))(x)) == -1
    ),
    "a semidefinite Hessian": lambda x: fn.psd(grad(grad(fn.logsumexp))(x)),
    "a layer": lambda A, b, x: (
        grad(lambda W: b @ fn.tanh(W @ x))(A) == fn.outer(b * (1 - fn.tanh(A @ x) ** 2), x)
    ),
}

FALSE = {
    "a slip": lambda x: grad(fn.logsumexp)(x) == fn.softmax(x) * (1 + 1e-9),
    "strong convexity": lambda x, h: h @ grad(grad(fn.logsumexp))(x) @ h >= 1e-9 * h @ h,
    "a length at 0": lambda x: grad(fn.l2)(x) * fn.l2(x) == x,
    "an entropy at 0": lambda p: p * grad(fn.entropy)(p) <= 1,
    "a kink": lambda x: grad(fn.l1)(x) <= 1,
    "kinks that cancel": lambda x: grad(lambda z: fn.l1(z) - fn.l1(-z))(x) == 0,
}


def in_indices(function, work=None):
    return claim_of(function)._provable._in_indices(work)


@pytest.mark.slow
@pytest.mark.parametrize("name", TRUE)
def test_a_true_line_is_proved_for_every_size(name):
    proved = in_indices(TRUE[name])
    assert all(name not in "dn" for name, _ in proved.theorem.needs)


@pytest.mark.slow
@pytest.mark.parametrize("name", FALSE)
def test_a_false_or_undefined_line_is_not(name):
    with pytest.raises(NoProofError):
        in_indices(FALSE[name], 500)
