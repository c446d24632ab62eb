"""Lines to which a function does not matter are proved for every size, and no others."""

import inspect

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.prove.failure import NoProofError
from otcheck.prove.indices.description import describe
from otcheck.prove.scope import scope
from otcheck.prove.tactics import unknown_terms

DOMAINS = {
    **dict.fromkeys("dnT", oc.Dim(2, 3)),
    **dict.fromkeys("xy", oc.Real(-2, 2, "d")),
    **dict.fromkeys("uv", oc.Real(0.1, 2, "d")),
    **dict.fromkeys("pq", oc.Simplex("d")),
    **dict.fromkeys("MN", oc.Cost("d")),
    **dict.fromkeys("gh", oc.ConvexFunction()),
    "t": oc.Real(-1, 1),
    "A": oc.Real(-1, 1, ("d", "d")),
    "B": oc.Real(-1, 1, ("n", "d")),
    "S": oc.PositiveDefinite("d"),
    "K": oc.PositiveSemidefinite("d"),
    "r": oc.Real(0, 1, "T + 1"),
    "a": oc.Real(-1, 1, "T"),
}


def claim_of(function, id="line"):
    used = {name: DOMAINS[name] for name in inspect.signature(function).parameters}
    sizes = {name: DOMAINS[name] for domain in used.values() for name in domain.dims()}
    return oc.claim(id=id, **(sizes | used))(function)


def in_indices(claim):
    return claim._provable._in_indices(1500)


def where_equal(x, y, condition):
    return fn.implies(fn.all(x == y), fn.all(condition))


def loop(A, x, steps):
    return fn.iterate(lambda w: fn.softmax(A @ w), x, steps)


TRUE = {
    "a logarithm": lambda u, v: where_equal(u, v, fn.log(u) == fn.log(v)),
    "a softmax": lambda x, y: where_equal(x, y, fn.softmax(x) == fn.softmax(y)),
    "a cost": lambda p, q, M, N: where_equal(
        M, N, fn.exact_ot(p, q, M).cost == fn.exact_ot(p, q, N).cost
    ),
    "a mass": lambda h, p: h(fn.sum(p)) == h(1),
    "a mean of values": lambda h, p, x, t: fn.implies(fn.all(h(x) <= t), p @ h(x) <= t),
    "a circle": lambda x, d: fn.sum(fn.sin(x) ** 2 + fn.cos(x) ** 2) == d,
    "pi": lambda u: fn.sum(u) / fn.pi <= fn.sum(u) / 3,
    "a ceiling": lambda p, x: p @ fn.ceil(x) <= p @ x + 1,
    "sorted entries": lambda x, p: p @ fn.sort(x) <= fn.max(fn.sort(x)),
    "a running sum": lambda p: fn.cumsum(p) <= 1,
    "the end of a running sum": lambda x: fn.cumsum(x)[-1] == fn.sum(x),
    "its start": lambda x: fn.cumsum(x)[0] == x[0],
    "the last entry": lambda x: x[-1] <= fn.max(x),
    "an entry of a matrix": lambda B: B[0, -1] ** 2 <= 1,
    "slices": lambda r, a: fn.implies(fn.all(a <= r[:-1] - r[1:]), fn.sum(a) <= fn.sum(r[:-1])),
    "differences": lambda u: fn.sum(abs(u[1:] - u[:-1])) <= fn.sum(u[1:] + u[:-1]),
    "a trajectory": lambda A, x, T: fn.trajectory(lambda w: A @ w, x, T) ** 2 >= 0,
    "a concatenation": lambda u, v: fn.sum(1 / fn.concatenate([u, v])) > 0,
    "an inverse": lambda A, x: fn.implies(
        fn.det(A) > 0, x @ fn.inv(A) @ x == fn.sum(fn.inv(A) * fn.outer(x, x))
    ),
    "a definite matrix": lambda S: fn.trace(fn.inv(S) @ S) == fn.trace(S @ fn.inv(S)),
    "a semidefinite one": lambda K: fn.trace(fn.sqrtm(K) @ fn.sqrtm(K).T) >= 0,
    "a loop": lambda A, x, y, T: where_equal(x, y, loop(A, x, T) == loop(A, y, T)),
    "a gradient": lambda x: fn.sum(fn.grad(fn.logsumexp)(x) ** 2) >= 0,
}


@pytest.mark.parametrize("name", TRUE)
def test_it_is_proved_for_every_size(name):
    proved = claim_of(TRUE[name])._provable._in_indices()
    assert proved.proof["certificate"]["general"] and describe(proved.theorem.derivation)
    assert not any((size, "upper") in proved.theorem.needs for size in proved.statement.sizes)


def defined(x):
    return fn.all(x == x)


NOT_TRUE = {
    "two functions": lambda g, h, t: g(t) == h(t),
    "a function and its derivative": lambda h, t: h.derivative(t) == h(t),
    "two positions": lambda x: x[0] == x[-1],
    "two slices": lambda r, a: fn.sum(a * r[1:]) == fn.sum(a * r[:-1]),
    "two rolls": lambda x: fn.roll(x, 1) == fn.roll(x, -1),
    "two axes": lambda A: fn.sort(A, axis=0) == fn.sort(A, axis=1),
    "two methods": lambda x: fn.quantile(x, 0.3) == fn.quantile(x, 0.3, method="lower"),
    "two plans": lambda p, q, M, N: where_equal(
        M, N, fn.exact_ot(p, q, M).plan == fn.exact_ot(p, q, N).plan
    ),
    "two horizons": lambda A, x, T, n: loop(A, x, T) == loop(A, x, n),
    "two captured matrices": lambda A, M, x, T: loop(A, x, T) == loop(M, x, T),
    "two bodies": lambda x, y: (
        fn.iterate(lambda w: w - y, x, 3) == fn.iterate(lambda w: y - w, x, 3)
    ),
    "two inner horizons": lambda A, x, T, n: (
        fn.iterate(lambda z: loop(A, z, T), x, 2) == fn.iterate(lambda z: loop(A, z, n), x, 2)
    ),
    "two parts of a state": lambda x, y: (lambda a, b: a == b)(
        *fn.iterate(lambda a, b: (a + b, b), (x, y), 2)
    ),
    "the inverse of a semidefinite matrix": lambda K: defined(fn.inv(K)),
    "its logarithm": lambda K: defined(fn.logm(K)),
    "a singular matrix": lambda A: defined(fn.inv(A)),
    "a matrix that is not symmetric": lambda A: defined(fn.eigvalsh(A)),
    "a negative eigenvalue": lambda A: defined(fn.sqrtm(A + A.T)),
    "a level below 0": lambda x, t: defined(fn.quantile(x, t)),
    "an arcsine beyond 1": lambda x: defined(fn.arcsin(x)),
    "a later step without a value": lambda u, T: defined(fn.iterate(fn.log, u, T)),
    "a gradient without a value": lambda p: defined(fn.grad(lambda z: fn.sum(fn.log(z)))(p)),
    "a logarithm at another position": lambda x: fn.implies(x[0] > 0, defined(fn.log(x)[-1])),
    "an undefined assumption": lambda A, t: fn.implies(fn.sum(fn.inv(A)) > 0, t * t >= 0),
}


@pytest.mark.parametrize("name", NOT_TRUE)
def test_it_is_not_proved_even_where_the_models_are_silent(name, monkeypatch):
    monkeypatch.setattr(unknown_terms, "depends_on_unknowns", lambda *_: False)
    monkeypatch.setattr("otcheck.prove.indices.models.Models.refutes", lambda *_: False)
    with pytest.raises(NoProofError):
        claim_of(NOT_TRUE[name])._provable._in_indices(200)


def test_a_position_keeps_the_least_size_that_has_it_even_if_it_is_never_read():
    proved = in_indices(claim_of(lambda x, t: fn.stack([x[1], t])[1] ** 2 >= 0))
    assert "every d ≥ 2" in scope(proved.statement, proved.theorem)


def test_terms_are_shown_as_they_were_written():
    claim = claim_of(
        lambda h, x: fn.implies(fn.all(h(x) <= fn.sort(x)), h(x[-1]) <= fn.sort(x)[-1])
    )
    steps = " ".join(describe(in_indices(claim).theorem.derivation))
    assert "h(x[−1])" in steps and "sort(x)ᵢ" in steps


def test_a_lemma_is_about_the_same_function_under_other_names():
    def mass(A, x, T):
        return fn.sum(loop(A, x, T)) == 1

    lemma = oc.claim(cited="a softmax", **{name: DOMAINS[name] for name in "dTAx"})(mass)
    user = claim_of(lambda A, y, n: fn.sum(fn.iterate(lambda z: fn.softmax(A @ z), y, n)) <= 2)
    user.hints(lambda A, y, n: oc.hints.use(lemma, A=A, x=y, T=n))
    assert [x.id for x in in_indices(user).theorem.given] == [lemma.id]


def test_a_failure_names_the_function_that_was_unknown():
    with pytest.raises(NoProofError, match="no translation for sort"):
        claim_of(lambda x: fn.sum(fn.sort(x)) == fn.sum(x))._provable._in_indices()
