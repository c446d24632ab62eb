"""Lines on singular values, norms and Bures are proved unaided, and false ones are not."""

import inspect
from fractions import Fraction

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.prove.failure import NoProofError
from otcheck.prove.indices.description import describe

DOMAINS = {
    **dict.fromkeys("dnk", oc.Dim(1, 3)),
    **dict.fromkeys("ABC", oc.PositiveSemidefinite("d")),
    **dict.fromkeys("DE", oc.PositiveDefinite("d")),
    **dict.fromkeys("MN", oc.Real(-2, 2, ("d", "d"))),
    **dict.fromkeys("XY", oc.Real(-2, 2, ("n", "d"))),
    **dict.fromkeys("xy", oc.Real(-2, 2, "d")),
    **dict.fromkeys("ST", oc.Symmetric("d")),
    "F": oc.Real(-2, 2, ("d", "k")),
    "R": oc.Orthogonal("d"),
    "p": oc.Simplex("n"),
    "t": oc.Real(0, 1),
}


def claim_of(function):
    used = {name: DOMAINS[name] for name in inspect.signature(function).parameters}
    sizes = {name: DOMAINS[name] for domain in used.values() for name in domain.dims()}
    return oc.claim(id="line", **(sizes | used))(function)


def nuclear(M):
    return fn.norm(M, "nuc")


def spectral(M):
    return fn.norm(M, 2)


TRUE = {
    "image": lambda X, x, y: fn.l2(X @ x - X @ y) <= spectral(X) * fn.l2(x - y),
    "contraction": lambda M, x: fn.implies(spectral(M) <= 1, fn.l2(M @ x) <= fn.l2(x)),
    "gradient-step": lambda d, M, x, t: (
        fn.sum((x - t * M @ x) ** 2) <= spectral(fn.eye(d) - t * M) ** 2 * (x @ x)
    ),
    "form": lambda S, x: x @ S @ x <= spectral(S) * fn.sum(x**2),
    "absolute-form": lambda M, x: abs(x @ M @ x) <= spectral(M) * (x @ x),
    "bilinear": lambda M, x, y: x @ (M @ y) <= fn.l2(x) * spectral(M) * fn.l2(y),
    "top-oblong": lambda X: fn.svdvals(X)[0] <= fn.l2(X),
    "top-square": lambda M: fn.svdvals(M)[0] <= fn.norm(M, "fro"),
    "top-is-norm": lambda M: fn.svdvals(M)[0] == spectral(M),
    "max-is-norm": lambda M: fn.max(fn.svdvals(M)) == spectral(M),
    "spectral-nuclear": lambda M: spectral(M) <= nuclear(M),
    "nuclear-spectral": lambda d, M: nuclear(M) <= d * spectral(M),
    "frobenius": lambda M: fn.l2(fn.svdvals(M)) == fn.norm(M),
    "frobenius-nuclear": lambda M, N: fn.norm(M - N) <= nuclear(M - N),
    "nuclear-frobenius": lambda d, M: nuclear(M) ** 2 <= d * fn.sum(M**2),
    "trace": lambda M, N: fn.trace(M @ N) <= nuclear(M @ N),
    "holder": lambda M, N: fn.trace(M.T @ N) <= spectral(M) * nuclear(N),
    "unit-ball": lambda M, N: fn.implies(spectral(M) <= 1, fn.sum(M * N) <= nuclear(N)),
    "orthogonal": lambda R, M: fn.trace(R.T @ M) <= nuclear(M),
    "procrustes": lambda R, X, Y: (
        fn.sum(X**2) + fn.sum(Y**2) - 2 * nuclear(Y.T @ X) <= fn.sum((X @ R.T - Y) ** 2)
    ),
    "triangle": lambda M, N: nuclear(M) <= nuclear(M - N) + nuclear(N),
    "perturbation": lambda X, Y: spectral(X) - spectral(Y) <= spectral(X - Y),
    "submultiplicative": lambda X, F: spectral(X @ F) <= spectral(F) * spectral(X),
    "mixed-product": lambda X, F: fn.norm(X @ F) <= spectral(X) * fn.norm(F),
    "factors": lambda X, Y: 2 * nuclear(X.T @ Y) <= fn.sum(X**2) + fn.sum(Y**2),
    "transposes": lambda M: (nuclear(M.T) == nuclear(M), spectral(M.T) == spectral(M)),
    "as-trace": lambda M: nuclear(M) == fn.trace(fn.sqrtm(M.T @ M)),
    "oblong-as-trace": lambda X: nuclear(X) == fn.trace(fn.sqrtm(X.T @ X)),
    "polar": lambda M: fn.implies(fn.det(M) != 0, fn.sum(fn.polar(M)[0] * M) == nuclear(M)),
    "bures-traces": lambda A, B: fn.bures(A, B) ** 2 <= fn.trace(A + B),
    "bures-symmetric": lambda A, B: fn.bures(A, B) == fn.bures(B, A),
    "bures-triangle": lambda A, B, C: fn.bures(B, C) - fn.bures(A, C) <= fn.bures(B, A),
    "bures-roots": lambda A, B: fn.bures(A, B) ** 2 <= fn.sum((fn.sqrtm(A) - fn.sqrtm(B)) ** 2),
    "bures-itself": lambda A: fn.bures(A, A) == 0,
    "bures-formula": lambda A, B: (
        fn.bures(A, B) ** 2 == fn.trace(A + B - 2 * fn.sqrtm(fn.sqrtm(A) @ B @ fn.sqrtm(A)))
    ),
    "gelbrich": lambda p, X, Y: (
        fn.bures(X.T @ (p[:, None] * X), Y.T @ (p[:, None] * Y)) ** 2
        <= p @ fn.sum((X - Y) ** 2, axis=1)
    ),
    "bures-factors": lambda X, Y: fn.bures(X.T @ X, Y.T @ Y) <= fn.norm(X - Y),
    "nuclear-psd": lambda A: nuclear(A) == fn.trace(A),
    "spectral-psd": lambda A: spectral(A) == fn.eigvalsh(A)[-1],
    "orthogonal-norm": lambda R: spectral(R) <= 1,
    "scaled": lambda M, t: spectral(t * M) == t * spectral(M),
    "scaled-nuclear": lambda M, t: nuclear(t * M) == t * nuclear(M),
    "absolute-trace": lambda M, N: abs(fn.trace(M @ N)) <= spectral(M) * nuclear(N),
    "gram": lambda X: spectral(X) ** 2 == fn.eigvalsh(X.T @ X)[-1],
    "least": lambda M, x: fn.svdvals(M)[-1] * fn.l2(x) <= fn.l2(M @ x),
    "factor": lambda M, N: nuclear(M @ N) <= spectral(M) * nuclear(N),
    "oblong-nuclear": lambda X: fn.norm(X) <= nuclear(X),
    "outer": lambda x, y: spectral(fn.outer(x, y)) <= fn.l2(x) * fn.l2(y),
    "entries": lambda M: abs(M) <= spectral(M),
    "columns": lambda d, M: fn.sum(M**2) <= d * spectral(M) ** 2,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", TRUE)
def test_it_is_proved_for_every_size(name):
    proved = claim_of(TRUE[name])._provable._in_indices()
    assert proved.proof["certificate"]["general"] and describe(proved.theorem.derivation)
    assert not any((size, "upper") in proved.theorem.needs for size in proved.statement.sizes)


def defined(x):
    return fn.all(x == x)


def keeps_the_order(function):
    return lambda D, E: fn.implies(fn.loewner(D, E), fn.loewner(function(D), function(E)))


NEARLY = 1 - Fraction(1, 10**9)
FALSE = {
    "squares keep the order": keeps_the_order(lambda X: X @ X),
    "exp keeps the order": keeps_the_order(fn.expm),
    "inverses keep the order": keeps_the_order(fn.inv),
    "the order is entrywise": lambda A, B: fn.implies(fn.loewner(A, B), fn.all(A <= B)),
    "the order is total": lambda A, B: fn.loewner(A, B) | fn.loewner(B, A),
    "a product has a root": lambda A, B: defined(fn.sqrtm(A @ B)),
    "so has its symmetric part": lambda A, B: defined(fn.sqrtm(A @ B + B @ A)),
    "a trace of three": lambda A, B, C: fn.trace(A @ B @ C) >= 0,
    "roots commute": lambda A, B: fn.sqrtm(A) @ fn.sqrtm(B) == fn.sqrtm(B) @ fn.sqrtm(A),
    "the root of a square": lambda S: fn.sqrtm(S @ S) == S,
    "exp of a sum": lambda S, T: fn.expm(S + T) == fn.expm(S) @ fn.expm(T),
    "eigenvalues add": lambda S, T: fn.eigvalsh(S + T) == fn.eigvalsh(S) + fn.eigvalsh(T),
    "eigenvalues descend": lambda S: fn.eigvalsh(S)[0] >= fn.eigvalsh(S)[-1],
    "a negation keeps their order": lambda S: fn.eigvalsh(-S) == -fn.eigvalsh(S),
    "log det of a singular matrix": lambda A: fn.logdet(A) - fn.logdet(A) == 0,
    "log det is finite": lambda A: fn.exp(fn.logdet(A)) > 0,
    "a semidefinite matrix is regular": lambda A: fn.det(A) > 0,
    "and has negative powers": lambda A: defined(fn.fractional_matrix_power(A, -0.5)),
    "and a polar factor": lambda A: defined(fn.polar(A)[0]),
    "a Gram matrix is regular": lambda X: fn.det(X.T @ X) > 0,
    "determinants add": lambda M, N: fn.det(M + N) == fn.det(M) + fn.det(N),
    "a negation keeps a determinant": lambda M: fn.det(-M) == fn.det(M),
    "an orthogonal matrix is a rotation": lambda R: fn.det(R) == 1,
    "an inverse is symmetric": lambda M: fn.implies(
        fn.det(M) > 0, fn.all(fn.inv(M) == fn.inv(M).T)
    ),
    "singular values are eigenvalues": lambda S: nuclear(S) == fn.trace(S),
    "Bures of symmetric matrices": lambda S, T: defined(fn.bures(S, T)),
    "Bures is the distance of roots": lambda A, B: (
        fn.bures(A, B) == fn.norm(fn.sqrtm(A) - fn.sqrtm(B))
    ),
    "a cut image": lambda X, x: fn.l2(X @ x) <= NEARLY * spectral(X) * fn.l2(x),
    "a cut trace": lambda M: fn.trace(M) <= NEARLY * nuclear(M),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FALSE)
def test_it_is_not_proved_even_where_the_models_are_silent(name, monkeypatch):
    monkeypatch.setattr("otcheck.prove.indices.models.Models.refutes", lambda *_: False)
    with pytest.raises(NoProofError) as failure:
        claim_of(FALSE[name])._provable._in_indices(600)
    assert "no translation" not in str(failure.value)
