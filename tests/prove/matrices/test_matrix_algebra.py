"""Lines on matrices are proved for every order without hints, and their false twins are not."""

import inspect
from fractions import Fraction

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.fn import det, eigvalsh, eye, implies, inv, loewner, logdet, outer, psd, sqrtm, trace
from otcheck.prove.failure import NoProofError
from otcheck.prove.tactics import matrices

CUT = 1 + Fraction(1, 10**9)
DOMAINS = {
    **dict.fromkeys("dn", oc.Dim(1, 3)),
    **dict.fromkeys("AB", oc.PositiveDefinite("d")),
    **dict.fromkeys("MN", oc.PositiveSemidefinite("d")),
    **dict.fromkeys("HK", oc.Symmetric("d")),
    **dict.fromkeys("xy", oc.Real(-2, 2, "d")),
    "F": oc.Real(-2, 2, ("d", "d")),
    "X": oc.Real(-2, 2, ("n", "d")),
    "e": oc.Real(-2, 2, "n"),
    "P": oc.Simplex("d", rows="d"),
    "p": oc.Simplex("n"),
    "gamma": oc.Real(0, 1, open="hi"),
    "c": oc.Real(0, open=True),
}


def provable(function):
    names = list(inspect.signature(function).parameters)
    sizes = [n for name in names for n in DOMAINS[name].shape]
    domains = {name: DOMAINS[name] for name in (*sizes, *names)}
    return oc.claim(id="stated", **domains)(function)._provable


def ridge(X, c, d):
    return inv(X.T @ X + c * eye(d))


def length(A, x):
    return fn.sqrt(x @ A @ x)


def gaussian_map(A, B):
    root = sqrtm(A)
    return inv(root) @ sqrtm(root @ B @ root) @ inv(root)


TRUE = {
    "form": lambda M, x: x @ M @ x >= 0,
    "order of forms": lambda H, K, x: implies(loewner(H, K), x @ H @ x <= x @ K @ x),
    "congruence": lambda M, F: psd(F.T @ M @ F),
    "shifted Gram matrix": lambda d, X, c: eigvalsh(X.T @ X + c * eye(d)) > 0,
    "order of inverses": lambda A, B: implies(loewner(A, B), loewner(inv(B), inv(A))),
    "top of a sum": lambda H, K: eigvalsh(H + K)[-1] <= eigvalsh(H)[-1] + eigvalsh(K)[-1],
    "trace of a product": lambda M, N: trace(M @ N) >= 0,
    "push through": lambda d, n, X, c: ridge(X, c, d) @ X.T == X.T @ ridge(X.T, c, n),
    "Gaussian map": lambda A, B: gaussian_map(A, B) @ A @ gaussian_map(A, B) == B,
    "definite product": lambda A, B: eigvalsh(gaussian_map(A, B)) > 0,
    "root of a square": lambda M, N: sqrtm(M @ N @ M @ M @ N @ M) == M @ N @ M,
    "logarithm of an exponential": lambda H: fn.logm(fn.expm(H)) == H,
    "shifted spectrum": lambda d, M, c: logdet(M + c * eye(d)) == fn.sum(fn.log(eigvalsh(M) + c)),
    "update": lambda A, x: x @ inv(A + outer(x, x)) @ x == 1 - 1 / (1 + x @ inv(A) @ x),
    "update by a difference": lambda F, x, y: implies(
        (det(F) != 0) & (1 + y @ inv(F) @ (x - y) != 0), det(F + outer(x - y, y)) != 0
    ),
    "factors of a determinant": lambda A, B: logdet(B @ A @ B) == logdet(A) + 2 * logdet(B),
    "log det rises": lambda A, M: logdet(A) <= logdet(A + M),
    "transposed inverse": lambda F: implies(det(F) != 0, inv(F.T) == inv(F).T),
    "scaled root": lambda M, c: sqrtm(c**2 * M) == c * sqrtm(M),
    "step of gradient descent": lambda d, H, x, c, gamma: implies(
        loewner(gamma * eye(d), H) & loewner(H, c * eye(d)),
        fn.sum((x - H @ x / c) ** 2) <= (1 - gamma / c) ** 2 * (x @ x),
    ),
    "resolvent": lambda d, P, gamma: inv(eye(d) - gamma * P) >= 0,
    "occupancy": lambda d, P, gamma, x: (
        fn.sum((1 - gamma) * fn.solve(eye(d) - gamma * P.T, x)) == fn.sum(x)
    ),
}

SHARP = {
    "Rayleigh": lambda k: lambda M, x: k * eigvalsh(M)[0] * (x @ x) <= x @ M @ x,
    "Young": lambda k: lambda A, x, y, c: 2 * k * (x @ y) <= c * (x @ A @ x) + y @ inv(A) @ y / c,
    "Cauchy–Schwarz": lambda k: lambda A, x, y: k * abs(x @ y) <= length(A, x) * length(inv(A), y),
    "squared": lambda k: lambda M, x, y: k * (x @ M @ y) ** 2 <= (x @ M @ x) * (y @ M @ y),
    "trace and inverse": lambda k: lambda d, A: 2 * k * d <= trace(A + inv(A)),
    "log det and trace": lambda k: lambda d, A: logdet(A) <= trace(A) - k * d,
    "bonus": lambda k: lambda d, X, x, c: k * (x @ ridge(X, c, d) @ x) <= x @ x / c,
    "projection": lambda k: (
        lambda X, e: implies(det(X.T @ X) > 0, k * (e @ X @ inv(X.T @ X) @ X.T @ e) <= e @ e)
    ),
}

FALSE = {
    "squares keep the order": lambda M, N: implies(loewner(M, N), loewner(M @ M, N @ N)),
    "symmetrised product": lambda M, N: psd(M @ N + N @ M),
    "roots commute": lambda M, N: sqrtm(M) @ sqrtm(N) == sqrtm(N) @ sqrtm(M),
    "root of an indefinite square": lambda H: sqrtm(H @ H) == H,
    "singular inverse": lambda d, M: inv(M) @ M == eye(d),
    "Gram matrix is definite": lambda X: eigvalsh(X.T @ X) > 0,
    "strict form": lambda A, x: x @ A @ x > 0,
    "any update is regular": lambda F, x, y: implies(det(F) != 0, det(F + outer(x - y, y)) != 0),
    "resolvent at 1": lambda d, P: det(eye(d) - P) != 0,
}


def assert_proved_for_every_order(function):
    proved = provable(function).prove()
    assert "d" in proved.proof["certificate"]["general"]
    assert ("d", "upper") not in proved.theorem.needs


@pytest.mark.parametrize("name", TRUE)
def test_a_line_is_proved_for_every_order(name):
    assert_proved_for_every_order(TRUE[name])


@pytest.mark.slow
@pytest.mark.parametrize("name", SHARP)
def test_a_sharp_line_is_proved_and_not_once_cut(name):
    assert_proved_for_every_order(SHARP[name](1))
    with pytest.raises(NoProofError):
        provable(SHARP[name](CUT)).prove_briefly()


@pytest.mark.slow
@pytest.mark.parametrize("name", FALSE)
def test_a_false_line_is_not_proved(name):
    with pytest.raises(NoProofError):
        provable(FALSE[name]).prove_briefly()


@pytest.mark.slow
def test_the_root_of_a_covariance_stands_for_the_sum_that_it_is():
    def stated(X, p, A):
        centred = X - p @ X
        before = fn.einsum("i,ij,ik->jk", p, centred, centred)
        return trace(A @ before) == trace(sqrtm(sqrtm(before) @ (A @ before @ A) @ sqrtm(before)))

    assert_proved_for_every_order(stated)


def test_a_line_that_needs_no_symmetry_keeps_its_scope():
    proved = provable(lambda A, P, x: fn.sum(P * (x @ A)[:, None]) == fn.sum(x @ A)).prove()
    assert ("A", "symmetry") not in proved.theorem.needs


def test_a_goal_without_matrix_symbols_costs_no_rewriting(monkeypatch):
    monkeypatch.setattr(matrices, "_METHODS", lambda task: pytest.fail("it was tried"))
    assert_proved_for_every_order(lambda F, x: x @ F.T @ F @ x >= 0)
