"""Inputs of the kinds on which users of transport libraries report wrong answers.

The expected costs are for the stored floats, each marginal divided exactly by its sum.
"""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import otcheck as oc

CASES = [json.loads(x) for x in Path(__file__).with_name("cases.jsonl").read_text().splitlines()]
CAUSES = {
    "non_finite_cost": r"M\[1, 2\] is nan",
    "negative_mass": r"r\[1\] is -0.1, but masses cannot be negative",
    "sum_not_one": "c sums to 0.8, not 1",
    "shape_mismatch": r"M has shape \(4, 4\)",
    "lam_not_positive": "lam is 0.0, but lam must be positive",
}


def cases(refused):
    chosen = [case for case in CASES if bool(case["error"]) == refused]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["id"])


def arguments(case):
    masses = "float32" if case["dtype"] == "float32" else "float64"
    r, c = (np.array(case[name], masses) for name in "rc")
    M = np.array(case["M"], case["dtype"])
    if case["id"] == "noncontiguous-views":
        return np.repeat(r, 2)[::2], np.repeat(c, 2)[::2], np.asfortranarray(M)
    return r, c, M


def is_right(cost, expected, M):
    expected, largest = float(expected), float(np.abs(M).max())
    allowed = min(1e-9 * largest, 1e-6 * abs(expected)) if expected else 1e-12 * largest
    return abs(cost - expected) <= allowed


@cases(refused=False)
def test_solvers_are_right(case):
    r, c, M = arguments(case)
    assert is_right(oc.exact_ot(r, c, M).cost, case["exact_cost"], M)
    assert is_right(oc.sinkhorn(r, c, M, lam=case["lam"]).cost, case["sinkhorn_cost"], M)


@cases(refused=False)
@pytest.mark.parametrize("method", ["simplex", "cvxpy", "pot"])
def test_an_explicit_method_is_right_or_says_so(case, method):
    r, c, M = arguments(case)
    try:
        cost = oc.exact_ot(r, c, M, method=method).cost
    except oc.SolverError:
        assert case["kind"] == "big_m"
    else:
        assert is_right(cost, case["exact_cost"], M)


@cases(refused=False)
def test_certificates_match_every_stored_digit(case):
    r, c, M = arguments(case)
    enclosure = oc.certify_sinkhorn(r, c, M, lam=case["lam"]).cost
    for value, name in (
        (oc.certify_ot(r, c, M).cost, "exact_cost"),
        (enclosure.lower, "sinkhorn_cost"),
        (enclosure.upper, "sinkhorn_cost"),
    ):
        assert abs(value - Fraction(case[name])) <= abs(Fraction(case[name])) / 10**24


@cases(refused=True)
def test_refusals_name_the_cause(case):
    calls = [(solve, {"lam": case["lam"]}) for solve in (oc.sinkhorn, oc.certify_sinkhorn)]
    if case["error"] != "lam_not_positive":
        calls += [(oc.exact_ot, {}), (oc.certify_ot, {})]
    for solve, options in calls:
        with pytest.raises(oc.InputError, match=CAUSES[case["error"]]):
            solve(*arguments(case), **options)
