"""Each verdict is given when it should be, and only then."""

import dataclasses
import math
from fractions import Fraction

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.solvers import simplex, sinkhorn

UNIT = oc.Real(0, 1)
TRANSPORT = {"d": oc.Dim(2, 4), "r": oc.Simplex("d"), "c": oc.Simplex("d"), "M": oc.Metric("d")}


def check(function, cases=2000, **domains):
    return oc.claim(**domains or {"x": UNIT})(function).check(cases=cases)


def test_a_refutation_has_an_exact_witness_and_a_proven_margin():
    outcome = check(lambda x: x * (1 - x) <= 0.24)
    assert outcome.verdict == "refuted"
    assert outcome.witness == {"x": Fraction(1, 2)}
    assert outcome.margin == Fraction(1, 100)
    assert not outcome.as_expected


def test_a_true_claim_is_supported_with_its_closest_approach():
    outcome = check(lambda x: x * (1 - x) <= 0.5)
    assert (outcome.verdict, outcome.witness, outcome.margin) == ("supported", None, None)
    assert outcome.cases >= 2000
    assert outcome.tightness == 0.5
    assert outcome.approaches[0].instance.values == {"x": Fraction(1, 2)}


@pytest.mark.parametrize(
    "function",
    [
        lambda x: (x + 1e20) - 1e20 >= x,
        lambda x: fn.sqrt(x) * fn.sqrt(x) <= x,
        lambda x: fn.log(fn.exp(-2000 * x)) >= -2000 * x,
        lambda x: fn.exp(-2000 * x) > 0,
        lambda x: fn.exp(2000 * x) / fn.exp(2000 * x + 1) <= 1,
        lambda x: fn.implies(x > 0, fn.exp(x) > 1 + x),
        lambda x: fn.where(x + 0.1 + 0.2 == x + 0.3, 0, 1) <= 0,
    ],
)
def test_rounding_never_refutes(function):
    assert check(function).verdict != "refuted"


def test_a_violation_below_float_precision_is_still_certified():
    assert check(lambda x: x + 1e-25 <= x).margin == Fraction(1, 10**25)


def test_a_strict_comparison_fails_on_an_exact_tie():
    outcome = check(lambda x: fn.exp(x) > 1 + x)
    assert (outcome.witness, outcome.margin) == ({"x": 0}, 0)


def test_a_strict_comparison_fails_on_a_tie_that_algebra_shows():
    outcome = check(lambda x: fn.sqrt(2) * fn.sqrt(2) + x < 2 + x)
    assert (outcome.witness, outcome.margin) == ({"x": 0}, 0)


def test_a_strict_comparison_that_balls_cannot_decide_is_inconclusive():
    half, swap = np.array([0.5, 0.5]), np.array([[0, 1], [1, 0]])
    outcome = check(
        lambda x: fn.sinkhorn(half, half, swap, lam=1).cost + x < 1 / (1 + fn.exp(1)) + x
    )
    assert outcome.verdict == "inconclusive"
    assert outcome.candidate is not None


def test_an_infinite_side_refutes():
    outcome = check(lambda r, c: fn.kl(r, c) <= 1000, r=oc.Simplex(2), c=oc.Simplex(2))
    assert outcome.margin == math.inf


def test_no_admissible_case_is_inconclusive():
    outcome = check(lambda x: fn.implies(x > 2, x < 0))
    assert (outcome.verdict, outcome.cases) == ("inconclusive", 0)
    assert "no admissible case" in outcome.reason


def test_the_search_climbs_into_a_thin_assumption():
    thin = check(lambda x: fn.implies(fn.abs(x - 0.61803) < 1e-5, x < 0.5), cases=20_000)
    assert abs(thin.witness["x"] - Fraction("0.61803")) < Fraction(1, 10**5)


def test_a_value_undefined_on_a_region_is_inconclusive_and_located():
    outcome = check(lambda x: fn.sqrt(x - 0.25) <= 1)
    assert outcome.verdict == "inconclusive"
    assert "test_verdicts.py, line" in outcome.reason
    assert "sqrt is undefined" in outcome.reason


def test_a_value_undefined_on_a_boundary_gets_a_note():
    outcome = check(lambda x: x * fn.log(x) <= 0)
    assert outcome.verdict == "supported"
    assert "multiply is undefined" in outcome.notes[0]


def test_a_guarded_value_is_not_undefined():
    assert check(lambda x: fn.where(x > 0, x * fn.log(x), 0) <= 0).counts.undefined == 0


def test_marginals_of_another_mass_are_undefined_however_close():
    outcome = check(
        lambda r, c, M: fn.sum(fn.exact_ot(r + 1e-18, c + 1e-18, M).plan, axis=1) == r + 1e-18,
        **TRANSPORT,
    )
    assert outcome.verdict == "inconclusive"


def test_a_claim_is_about_every_optimal_plan():
    verdicts = {
        check(
            lambda n, corner=corner: (
                fn.exact_ot([0.5, 0.5], [0.5, 0.5], n * np.ones((2, 2))).plan[0, 0] == corner
            ),
            n=oc.Dim(1, 2),
        ).verdict
        for corner in (0, 0.5)
    }
    assert verdicts == {"refuted"}


@pytest.mark.parametrize(
    ("function", "point"),
    [
        (lambda x: x != Fraction(3, 7), Fraction(3, 7)),
        (lambda x: (x - 0.123) ** 2 > 0, Fraction(123, 1000)),
    ],
)
def test_a_single_rational_exception_is_found(function, point):
    assert check(function, cases=20_000).witness == {"x": point}


def test_underflow_and_tiny_gaps_do_not_spoil_a_true_claim():
    norms = check(
        lambda x, p: fn.linf(x) <= fn.sum(x**p) ** (1 / p), x=oc.Real(0, 1, 3), p=oc.Real(1, 100)
    )
    assert norms.verdict == "supported"
    assert check(lambda x: 1 / (1 + fn.exp(-x)) < 1, x=oc.Real(0, 1000)).verdict == "supported"


def test_an_example_is_tried():
    def needle(n):
        return fn.where(n == 123456789, 1, 0) <= 0

    whole = oc.Dim(1, 10**9)
    assert check(needle, n=whole).verdict == "supported"
    assert check(needle, n=whole, examples=[{"n": 123456789}]).verdict == "refuted"


def test_a_finite_domain_is_exhausted():
    claim = oc.claim(n=oc.Dim(4, 60))(lambda n: 2**n >= n**2)
    assert claim.check().cases == 57
    assert claim.prove().verdict == "proved"
    assert check(lambda n: 2**n >= n**2, n=oc.Dim(1, 60)).witness == {"n": 3}


def test_the_witness_has_the_smallest_size_and_the_worst_is_kept():
    outcome = check(lambda r: fn.entropy(r) <= 1.5, cases=10_000, d=oc.Dim(2, 9), r=oc.Simplex("d"))
    assert outcome.witness["d"] == 5
    assert max(x.denominator for x in outcome.witness["r"]) <= 10
    assert (outcome.worst or outcome).margin > math.log(5) - 1.501


def test_one_seed_gives_one_outcome():
    claim = oc.claim(**TRANSPORT)(lambda r, c, M: fn.exact_ot(r, c, M).cost <= fn.l2(r - c) * 0.9)
    assert claim.check(3, cases=3000) == claim.check(3, cases=3000)
    assert claim.check(3, cases=3000).counts != claim.check(4, cases=3000).counts


def test_a_limit_in_seconds_ends_the_search():
    assert oc.claim(x=UNIT)(lambda x: x <= 2).check(seconds=0.05).verdict == "supported"


def test_a_report_shows_other_solvers_agreeing():
    claim = oc.claim(**TRANSPORT)(lambda r, c, M: fn.exact_ot(r, c, M).cost <= 0.5)
    checks = claim.check(cases=500).cross_checked().counterexample.cross_checks
    assert [(c.solver, c.agrees) for c in checks] == [("cvxpy", True), ("POT", True)]


BREAKAGES = {
    "too high": lambda s: {"cost": s.cost * 1.5 + 0.1},
    "too low": lambda s: {"cost": s.cost * 0.5 - 0.1},
    "garbage": lambda s: {"cost": s.cost[::-1] + 1, "plan": s.plan[:, ::-1].copy(), "g": -s.g},
    "gives up": lambda s: {"ok": np.zeros_like(s.ok), "plan": s.plan * np.nan},
}


@pytest.mark.parametrize("breakage", BREAKAGES)
@pytest.mark.parametrize("kernel", [simplex, sinkhorn], ids=["simplex", "sinkhorn"])
def test_a_broken_solver_never_refutes_and_is_noticed(kernel, breakage, monkeypatch):
    solve = kernel.solve

    def broken(*args, **options):
        solution = solve(*args, **options)
        changes = BREAKAGES[breakage](solution)
        if dataclasses.is_dataclass(solution):
            return dataclasses.replace(solution, **changes)
        return solution._replace(**changes)

    monkeypatch.setattr(kernel, "solve", broken)
    outcome = check(
        lambda r, c, M: fn.exact_ot(r, c, M).cost <= fn.sinkhorn(r, c, M, lam=5).cost, **TRANSPORT
    )
    assert outcome.verdict == "inconclusive"
    assert outcome.counts.solver_failures > 0
