"""Inequalities from outside the suites are proved for every size, with no hint."""

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.fn import entropy as H
from otcheck.kernel.proof import certificate
from otcheck.kernel.proof.goals import Setting
from otcheck.kernel.proof.terms import Relation
from otcheck.prove.indices.models import Models

DOMAINS = {
    **dict.fromkeys("rc", oc.Simplex("d")),
    **dict.fromkeys("xy", oc.Real(-1, 1, "d")),
    **dict.fromkeys("uv", oc.Real(0.1, 2, "d")),
    **dict.fromkeys("MN", oc.Cost("d")),
    "a": oc.Real(0, 1, "d"),
    "t": oc.Real(0, 1),
    "lam": oc.Real(0.1, 50, log=True),
    "A": oc.Real(-1, 1, ("d", "d")),
    "G": oc.Metric("d"),
    "J": oc.Joint("d"),
    "K": oc.Simplex("d", rows="d"),
    "Z": oc.ZeroDiagonalCost("d"),
}


def W(r, c, M):
    return fn.exact_ot(r, c, M).cost


def O(r, c, M, lam):  # noqa: E743
    return fn.sinkhorn(r, c, M, lam=lam).objective


def prove(function, **domains):
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    domains = {"d": oc.Dim(2, 5)} | {n: DOMAINS[n] for n in names if n in DOMAINS} | domains
    return oc.claim(**domains)(function).prove(cases=200)


TRUE = {
    "l1 triangle": lambda x, y: fn.l1(x + y) <= fn.l1(x) + fn.l1(y),
    "l2 triangle": lambda x, y: fn.l2(x + y) <= fn.l2(x) + fn.l2(y),
    "linf triangle": lambda x, y: fn.linf(x + y) <= fn.linf(x) + fn.linf(y),
    "holder": lambda x, y: fn.abs(x @ y) <= fn.l1(x) * fn.linf(y),
    "cs norm": lambda x, y: fn.abs(x @ y) <= fn.l2(x) * fn.l2(y),
    "interp": lambda x: x @ x <= fn.l1(x) * fn.linf(x),
    "l2 linf": lambda d, x: fn.l2(x) <= fn.sqrt(d) * fn.linf(x),
    "l1 linf": lambda d, x: fn.l1(x) <= d * fn.linf(x),
    "variance": lambda r, x: (r @ x) ** 2 <= r @ x**2,
    "mean max": lambda r, x: (fn.min(x) <= r @ x) & (r @ x <= fn.max(x)),
    "qm am": lambda x: fn.mean(x) ** 2 <= fn.mean(x**2),
    "am hm": lambda d, u: d**2 <= fn.sum(u) * fn.sum(1 / u),
    "am gm": lambda u: fn.exp(fn.mean(fn.log(u))) <= fn.mean(u),
    "jensen log": lambda r, u: r @ fn.log(u) <= fn.log(r @ u),
    "jensen exp": lambda r, x: fn.exp(r @ x) <= r @ fn.exp(x),
    "titu": lambda x, u: fn.sum(x) ** 2 / fn.sum(u) <= fn.sum(x**2 / u),
    "collision": lambda d, r: (1 / d <= r @ r) & (r @ r <= 1),
    "max law": lambda d, r: 1 / d <= fn.max(r),
    "entropy nonneg": lambda r: 0 <= H(r),
    "min entropy": lambda r: -fn.log(fn.max(r)) <= H(r),
    "renyi2": lambda r: -fn.log(r @ r) <= H(r),
    "entropy concave": lambda r, c: (H(r) + H(c)) / 2 <= H((r + c) / 2),
    "joint above": lambda J: H(fn.sum(J, axis=1)) <= H(J),
    "pinsker": lambda r, c: fn.l1(r - c) ** 2 / 2 <= fn.kl(r, c),
    "pinsker root": lambda r, c: fn.l1(r - c) <= fn.sqrt(2 * fn.kl(r, c)),
    "kl chi": lambda r, c: fn.implies(fn.all(c > 0), fn.kl(r, c) <= fn.sum((r - c) ** 2 / c)),
    "hell kl": lambda r, c: fn.sum((fn.sqrt(r) - fn.sqrt(c)) ** 2) <= fn.kl(r, c),
    "bhatt": lambda r, c: fn.sum(fn.sqrt(r * c)) <= 1,
    "tv two": lambda r, c: fn.l1(r - c) <= 2,
    "overlap": lambda r, c: fn.sum(fn.minimum(r, c)) == 1 - fn.l1(r - c) / 2,
    "tv contract": lambda r, c, K: fn.l1(r @ K - c @ K) <= fn.l1(r - c),
    "logsum": lambda u, v: fn.sum(u) * fn.log(fn.sum(u) / fn.sum(v)) <= fn.sum(u * fn.log(u / v)),
    "gibbs var": lambda r, x: r @ x + H(r) <= fn.logsumexp(x),
    "dv": lambda r, c, x: r @ x - fn.log(c @ fn.exp(x)) <= fn.kl(r, c),
    "max lip": lambda x, y: fn.abs(fn.max(x) - fn.max(y)) <= fn.linf(x - y),
    "minimax": lambda A: fn.max(fn.min(A, axis=1)) <= fn.min(fn.max(A, axis=0)),
    "markov": lambda r, a, t: t * fn.probability(r, a >= t) <= r @ a,
    "ot range": lambda r, c, M: (fn.min(M) <= W(r, c, M)) & (W(r, c, M) <= fn.max(M)),
    "ot mono": lambda r, c, M, N: W(r, c, M) <= W(r, c, M + N),
    "ot super": lambda r, c, M, N: W(r, c, M) + W(r, c, N) <= W(r, c, M + N),
    "ot scale": lambda r, c, M, t: W(r, c, t * M) == t * W(r, c, M),
    "ot T": lambda r, c, M: W(r, c, M) == W(c, r, M.T),
    "ot shift": lambda r, c, M, x: W(r, c, M + x[:, None]) == W(r, c, M) + r @ x,
    "ot rowmin": lambda r, c, M: r @ fn.min(M, axis=1) <= W(r, c, M),
    "ot tv": lambda d, r, c: W(r, c, 1 - fn.eye(d)) == fn.l1(r - c) / 2,
    "ot kr": lambda r, c, G: G[:, :] @ (r - c) <= W(r, c, G),
    "dual": lambda r, c, M: (lambda f, g: (f[:, None] + g <= M, f @ r + g @ c == W(r, c, M)))(
        *fn.exact_ot(r, c, M).potentials
    ),
    "obj below": lambda r, c, M, lam: O(r, c, M, lam) <= W(r, c, M),
    "obj above": lambda d, r, c, M, lam: W(r, c, M) - 2 * fn.log(d) / lam <= O(r, c, M, lam),
    "obj mono": lambda r, c, M, lam: O(r, c, M, lam) <= O(r, c, M, 2 * lam),
    "obj concave": lambda r, c, M, N, lam: (
        (O(r, c, M, lam) + O(r, c, N, lam)) / 2 <= O(r, c, (M + N) / 2, lam)
    ),
    "obj lip": lambda r, c, M, N, lam: fn.abs(O(r, c, M, lam) - O(r, c, N, lam)) <= fn.linf(M - N),
}


@pytest.mark.parametrize("name", TRUE)
def test_it_is_proved_for_every_size(name):
    assert prove(TRUE[name]).scope.startswith("for every d ≥")


def test_sizes_may_differ_and_problems_come_in_batches():
    outcome = prove(
        lambda K, c, M: W(K, c, M) <= K @ M @ c,
        n=oc.Dim(2, 3),
        k=oc.Dim(1, 2),
        K=oc.Simplex("n", rows="k"),
        M=oc.Cost("n", columns="d"),
    )
    assert outcome.scope.startswith("for every d, n, k ≥ 1")


def test_fixed_positions_fall_back_on_the_declared_sizes():
    outcome = prove(lambda r: fn.sum(r[1:]) + r[0] == 1)
    assert outcome.scope == "for 2 ≤ d ≤ 5 and every law r"
    outcome = prove(
        lambda r, c, M: r[0] + c[0] - 1 <= fn.exact_ot(r, c, M).plan[0, 0], d=oc.Dim(2, 3)
    )
    assert outcome.scope.startswith("for 2 ≤ d ≤ 3")


def test_a_fixed_length_is_no_harder_than_any():
    law = oc.Simplex(12)
    outcome = prove(lambda r, c, Z: W(r, c, Z) <= fn.l1(r - c) / 2, r=law, c=law, Z=oc.Metric(12))
    assert outcome.verdict == "proved"


def test_a_bound_that_the_proof_needs_is_in_the_scope():
    assert prove(lambda r, c, M: W(r, c, M) <= 1).scope.endswith("every M ≤ 1")


@pytest.mark.parametrize(
    ("function", "why"),
    [
        (
            lambda r, c, M: fn.sinkhorn(r, c, M, lam=1).cost_gradient <= 99,
            "no translation for cost_",
        ),
        (lambda r: r @ fn.log(r) <= 0, "needs rᵢ"),
        (lambda r, c: fn.l1(r - c) ** 3 <= 8 * fn.l1(fn.sqrt(r) - fn.sqrt(c)), "stayed open"),
    ],
)
@pytest.mark.usefixtures("little_work")
def test_without_a_proof_the_outcome_says_why(function, why):
    outcome = prove(function)
    assert outcome.verdict == "supported"
    assert why in outcome.notes[-1]


def test_the_float_models_do_not_refute_what_only_rounding_makes_zero():
    statement = oc.claim(d=oc.Dim(2, 3), y=oc.Simplex("d"))(lambda y: y >= 0)._statement
    setting = Setting(statement, certificate.choices(statement, ["d"])[0], {"y": 1})
    models, (y,) = Models(setting), setting.parameters["y"].entries
    models.variables["y"][:] = 2e-19
    is_positive = setting.symbols.step(y)
    assert not models.refutes(Relation(y * is_positive + 1 - is_positive, "!="), frozenset())
    assert models.refutes(Relation(1 - is_positive, "!="), frozenset())
