"""A scope holds the declared domains, and no instance that the theorem leaves out."""

from itertools import combinations

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.statement import Statement
from otcheck.prove.scope import of_needs
from tests.releases import sampler

pytestmark = pytest.mark.usefixtures("without_special_functions")

UNIT = oc.Real(0, 1)


@pytest.mark.parametrize(
    ("function", "domains", "scope"),
    [
        (
            lambda P: fn.sum(P**2) >= 1,
            {"P": oc.Simplex(2, rows=2)},
            "for every P whose rows have mass 1, with P of shape 2 × 2",
        ),
        (
            lambda A, B: (fn.trace(A) > 0, fn.trace(B) >= 0),
            {"d": oc.Dim(1, 2), "A": oc.PositiveDefinite("d"), "B": oc.PositiveSemidefinite("d")},
            "for every d ≥ 1, every positive definite A and every positive semidefinite B",
        ),
        (
            lambda p: 2 * p @ p >= 1,
            {"p": oc.Simplex(2)},
            "for every p with mass 1, with p of length 2",
        ),
        (
            lambda n, x: fn.implies(n != 0, n + x >= 1),
            {"n": oc.Dim(0, 1000), "x": UNIT},
            "for every integer n ≥ 0 and every x ≥ 0",
        ),
        (
            lambda x, t: t * fn.sum(x**2) >= fn.sum(x**2),
            {"d": oc.Dim(2, 3), "x": oc.Real(0, 1, "d"), "t": oc.Real(1, 2)},
            "for every d ≥ 1, every real x and every t ≥ 1",
        ),
        (
            lambda m: fn.implies(m >= 0, fn.series(lambda k: k, m) == m * (m + 1) / 2),
            {"m": oc.Dim(0, 5)},
            "for every m ≥ 0",
        ),
        (
            lambda d, x: d * fn.mean(x) == fn.sum(x),
            {"d": oc.Dim(3, 3), "x": oc.Real(0, 1, "d")},
            "for d = 3 and every real x",
        ),
        (
            lambda n, m: fn.lambertw(n + m) <= n + m,
            {"n": oc.Dim(1, 3), "m": oc.Dim(1, 3)},
            "by exhaustion, for every integer n, m in [1, 3]",
        ),
        (
            lambda eps, epsilon, x0: eps + epsilon**2 + x0**2 >= 0,
            {"eps": UNIT, "epsilon": UNIT, "x0": UNIT},
            "for every ε ≥ 0 and every real ϵ, x₀",
        ),
        (
            lambda lam, λ: lam + λ**2 >= 0,
            {"lam": UNIT, "λ": UNIT},
            "for every lam ≥ 0 and every real λ",
        ),
        (
            lambda T: fn.exists(lambda C: T <= C * fn.log(T), oc.Dim(0, 9)),
            {"T": oc.Dim(2, 5)},
            "for every integer T in [2, 5], where C may depend on T",
        ),
    ],
)
def test_a_scope_says_what_was_proved(function, domains, scope):
    assert oc.claim(**domains)(function).prove(cases=1).scope == scope


def worded(needs, **domains):
    steps = oc.claim()(lambda: fn.pi >= 0)._statement.steps
    return of_needs(Statement(domains, steps), needs)


def test_two_sizes_between_the_same_ends_each_get_both():
    sizes = {"n": oc.Dim(2, 3), "m": oc.Dim(2, 3)}
    needs = {(name, end) for name in sizes for end in ("lower", "upper")}
    scope = worded(needs, **sizes, x=oc.Real(0, 1, ("n", "m")))
    assert scope == "for 2 ≤ n ≤ 3, 2 ≤ m ≤ 3 and every real x"


def test_points_keep_their_dimension():
    scope = worded({("M", "lower")}, d=oc.Dim(2, 3), M=oc.SquaredEuclidean("d", 1))
    assert scope.endswith("M of squared distances between points in ℝ¹ with coordinates ≥ 0")


IMPLIED = {
    "law": {"lower", "mass"},
    "coupling": {"lower", "rows", "columns"},
    "permutation": {"lower", "range", "whole", "different"},
    "map": {"lower", "range", "whole"},
    "convex function": {"curvature", "weights", "knots", "slope"},
    "non-decreasing function": {"curvature", "weights", "knots", "slope"},
    "every": set(),
}


def test_every_constraint_of_every_domain_is_named_or_implied_by_a_noun():
    claims = (claim._statement for claim in sampler.suite.claims)
    for statement, name in ((x, name) for x in claims for name in x.domains if name not in x.sizes):
        known = statement.domains[name]._built_in
        kept = (*statement.sizes, *known._marginals, name)
        alone = {x: statement.domains[x] for x in kept}
        rules = [rule.name for rule in known.constraints]
        subsets = (set(x) for n in range(len(rules) + 1) for x in combinations(rules, n))
        needing = {}
        for needs in subsets:
            needing.setdefault(worded({(name, x) for x in needs}, **alone), []).append(needs)
        for scope, alike in needing.items():
            unsaid = set.union(*alike) - set.intersection(*alike)
            assert any(noun in scope and unsaid <= x for noun, x in IMPLIED.items()), scope
