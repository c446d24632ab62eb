"""Every clause needs real cases, and neither an undefined region nor a tiny gap is misread."""

from fractions import Fraction

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.search.budget import Budget

UNIT, TWO = oc.Real(0, 1), oc.Real(0, 2)


def check(function, **domains):
    return oc.claim(**domains or {"x": UNIT, "y": UNIT})(function).check(budget="quick")


def tiny(digits):
    return Fraction(1, 10**digits)


@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize(
    "assumption",
    [
        lambda x: (x * x == 2) & (x**4 == 4 + tiny(50)),
        lambda x: (x * x == 2) & (x**4 == 4 + tiny(70)),
        lambda x: (x * x == 2) & (x**4 == 4 + tiny(280)),
        lambda x: (x * x == 2) & (x**4 == 4 + fn.exp(-3000)),
        lambda x: (x * x == 2) & (x**4 == 4 + fn.exp(-(10**7) * x)),
        lambda x: (x * x <= 2) & (x * x >= 2 + tiny(100)),
        lambda x: (2 * x == 1) & (fn.exp(x) == fn.sqrt(fn.exp(1)) + tiny(200)),
        lambda x: fn.exp((x - 1) ** 2) + fn.exp(-1000) == 1,
    ],
)
def test_assumptions_that_contradict_each_other_by_little_have_no_case(assumption, strict):
    outcome = check(
        lambda x: fn.implies(assumption(x), fn.sin(x) > 0 if strict else fn.sin(x) >= 0), x=TWO
    )
    assert (outcome.verdict, outcome.cases) == ("inconclusive", 0)
    assert "no admissible case" in outcome.reason


@pytest.mark.parametrize(
    "assumption",
    [
        lambda x, y: (x * x == 2) & (x**4 == 4),
        lambda x, y: (x * x == 2 + tiny(70)) & (x**4 == (2 + tiny(70)) ** 2),
        lambda x, y: x * x == 2 + fn.exp(-(10**7) * (1 + y)),
        lambda x, y: (x * fn.exp(x) == y + 1) & (fn.log(x) + x == fn.log(y + 1)),
        lambda x, y: (x * x + y * y == 3) & (x == y) & (2 * x * y == 3),
    ],
)
def test_irrational_and_redundant_equalities_have_cases(assumption):
    outcome = check(lambda x, y: fn.implies(assumption(x, y), fn.sin(x) > -1), x=TWO, y=TWO)
    assert outcome.verdict == "supported"
    assert outcome.cases > 500


@pytest.mark.parametrize(("gap", "verdict"), [(0, "supported"), (tiny(30), "inconclusive")])
def test_an_assumption_on_a_dim_is_checked_exactly(gap, verdict):
    outcome = check(lambda n, x: fn.implies(n == 2 + gap, x <= n), n=oc.Dim(1, 4), x=UNIT)
    assert outcome.verdict == verdict


def test_equalities_are_not_met_by_flattening_a_strictly_convex_function():
    def claim(a, f, g, s, t, h):
        solved = (a @ h.derivative(f + s) == 1) & (a @ h.derivative(g + t) == 1)
        return fn.implies(solved & fn.all(f <= g), t <= s)

    pair, shift = oc.Real(-2, 2, 2), oc.Real(-4, 4)
    h = oc.ConvexFunction(strict=True)
    assert (
        check(claim, a=oc.Simplex(2), f=pair, g=pair, s=shift, t=shift, h=h).verdict == "supported"
    )


@pytest.mark.parametrize(
    "untested",
    [
        lambda x, y: fn.implies(x > 2, y < 0),
        lambda x, y: fn.implies((2 * x * x == 1) & (4 * x**4 == 1 + tiny(70)), y < 2),
    ],
)
def test_every_clause_needs_a_case(untested):
    outcome = check(lambda x, y: (x <= 2, untested(x, y)))
    assert outcome.verdict == "inconclusive"
    assert "clause 2 is untested" in outcome.reason


def test_a_proof_covers_a_clause_without_a_case():
    claim = oc.claim(x=UNIT)(lambda x: (x <= 2, fn.implies(x > 2, x < 0)))
    assert claim.prove(budget="quick").verdict == "proved"


def test_exhaustion_leaves_no_clause_untested():
    outcome = check(lambda n: (n <= 9, fn.implies(n > 9, n < 0)), n=oc.Dim(1, 5))
    assert outcome.verdict == "supported"


@pytest.mark.parametrize("same", [fn.exp, oc.function(np.exp)])
def test_a_clause_that_always_ties_is_tested_beside_others(same):
    outcome = check(lambda x, y: (x <= 2, same(x + y) <= same(x) * same(y)))
    assert outcome.verdict == "supported"


@pytest.mark.parametrize(
    "value",
    [
        lambda x, y: fn.log(x + y - 0.05),
        lambda x, y: fn.log(x + y - tiny(40)),
        lambda x, y: fn.sqrt(2 - tiny(40) - x - y),
        lambda x, y: fn.sqrt((x - 0.317) ** 2 + (y - 0.642) ** 2 - 1e-10),
        lambda x, y: fn.arcsin(1.000001 * x * y),
        lambda x, y: (y + 1e-5 - x * 2e-5) ** 0.5,
        lambda x, y: fn.where(x + y == 1, 0, fn.log(abs(x - 0.7123) - 1e-7)),
        lambda x, y: oc.function(np.sqrt)(x + y - 0.001),
    ],
)
def test_a_claim_that_is_undefined_on_a_small_open_set_is_inconclusive(value):
    outcome = check(lambda x, y: value(x, y) <= 2)
    assert outcome.verdict == "inconclusive"
    assert "undefined on part of the domain" in outcome.reason


@pytest.mark.parametrize(
    ("function", "domains"),
    [
        (lambda p: fn.log(0.999 - p[0]) <= 0, {"p": oc.Simplex(4)}),
        (lambda u: fn.log(0.9999 - u[0]) <= 1, {"u": oc.Sphere(3)}),
        (lambda n, x: x / (n - 1) <= 1, {"n": oc.Dim(1, 1000), "x": UNIT}),
        (lambda n: 1 / (n - 1) <= 1, {"n": oc.Dim(1, 1000)}),
        (lambda x, y: fn.implies(x + y == 1, fn.log(x - 1e-4) <= 0), {"x": UNIT, "y": UNIT}),
    ],
)
def test_open_is_meant_relative_to_the_domain_and_the_equalities(function, domains):
    assert "undefined on part of the domain" in check(function, **domains).reason


@pytest.mark.parametrize(
    ("function", "domains"),
    [
        (lambda x, y: (x * x - y * y) / (x - y) <= 3, {}),
        (lambda x, y: x * y / (x * x + y * y) <= 1, {}),
        (lambda x, y: fn.implies(x + y == 1, x * fn.log(x) <= 1), {}),
        (lambda x, y: oc.function(lambda t: t * np.log(t))(x * y) <= 1, {}),
        (lambda p: p @ fn.log(p) <= 1, {"p": oc.Simplex(5)}),
        (lambda u: u[0] / u[0] <= 2, {"u": oc.Sphere(3)}),
        (lambda A: fn.trace(fn.inv(A)) >= 0, {"A": oc.PositiveSemidefinite(2)}),
    ],
)
def test_a_boundary_alone_gets_a_note(function, domains):
    outcome = check(function, **domains)
    assert outcome.verdict == "supported"
    assert "left out" in outcome.notes[0]


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x: fn.logsumexp(x) > x.max(), oc.Real(shape=3)),
        (lambda x: fn.softmax(x) < 1, oc.Real(shape=2)),
        (lambda x: fn.tanh(x) < 1, oc.Real()),
        (lambda x: fn.log(1 + fn.exp(x)) > x, oc.Real()),
        (lambda x: 1 + fn.exp(-x * x) != 1, oc.Real()),
        (lambda x: fn.erfc(x) < 2, oc.Real()),
        (lambda x: fn.tanh(x) < 1, oc.Dim(1, 10**9)),
    ],
)
def test_a_strict_gap_below_every_precision_does_not_outweigh_the_decided_cases(function, domain):
    assert check(function, x=domain).verdict == "supported"


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x: fn.log(fn.exp(x)) > x, oc.Real()),
        (lambda x: 1 + fn.exp(-x) < 1, oc.Real(1e7, 2e7)),
        (lambda x: fn.sin(x) ** 2 + fn.cos(x) ** 2 < 1, oc.Real()),
        (lambda x: fn.where(x > 1e9, fn.sin(x) ** 2 + fn.cos(x) ** 2, 0) < 1, oc.Real()),
    ],
)
def test_a_real_tie_of_strict_sides_is_never_supported(function, domain):
    assert check(function, x=domain).verdict in ("refuted", "inconclusive")


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: fn.where(x * x == 2, 1, 0) <= 0,
        lambda x, y: fn.where(x != 0.123456789, 0, y) <= 0,
        lambda x, y: fn.indicator((x * x == 2) & (y**3 == 3)) <= 0.5,
        lambda x, y: fn.implies(y > 1, fn.where(x * fn.exp(x) + x == y, 1, 0) <= 0),
    ],
)
def test_an_equality_inside_a_formula_is_visited(function):
    assert check(function, x=TWO, y=TWO).verdict == "refuted"


@pytest.mark.parametrize(
    ("value", "word"),
    [
        (lambda x: fn.var(x, ddof=3), "var"),
        (lambda x: fn.iterate(fn.log, x[0], 2), "iterate"),
        (lambda x: x[fn.floor(9 * x[0])], "indexing"),
    ],
)
def test_what_is_undefined_is_named_in_the_users_word(value, word):
    assert f"{word} is undefined" in check(lambda x: value(x) <= 9, x=oc.Real(0, 1, 2)).reason


def test_floats_take_the_cases_that_exhaustion_cannot_afford():
    def claim(n):
        cost = fn.sinkhorn([0.5, 0.5], [0.25, 0.75], 1 - np.eye(2), lam=n / 100).cost
        return cost <= fn.where(n == 1987, 0, 1)

    outcome = check(claim, n=oc.Dim(1, 2000))
    assert outcome.witness == {"n": 1987}
    assert outcome.counts.rigorous_checks < 1500


def test_special_functions_at_high_precision_are_charged_to_the_budget():
    def claim(n):
        third, small = Fraction(1, 3), fn.exp(-2000)
        return fn.factorial(n + third) * small <= fn.factorial(n - 2 * third) * (n + third) * small

    outcome = oc.claim(n=oc.Dim(1, 200))(claim)._search(0, Budget(3000, work=100_000))
    assert outcome.verdict == "supported"
    assert outcome.counts.rigorous_checks < 20


def test_a_closing_check_that_the_budget_cuts_short_serves_every_clause():
    def claim(x):
        return [fn.implies(fn.exp(k * x).sum() == 12 + k, x.sum() <= 100) for k in range(1, 13)]

    assert check(claim, x=oc.Real(0, 1, 10)).verdict == "supported"
