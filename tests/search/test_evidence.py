"""`supported` rests on cases that were defined and really decided, at every size."""

import io
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.solvers import newton

UNIT = oc.Real(0, 1)
PROBLEM = {"d": oc.Dim(2, 5), "a": oc.Simplex("d"), "b": oc.Simplex("d"), "M": oc.Cost("d")}


def check(function, seed=0, **domains):
    return oc.claim(**domains or {"x": UNIT})(function).check(seed, budget="quick")


@pytest.mark.parametrize("size", [3, 5, 7, 23, 38])
def test_every_size_is_tried(size):
    outcome = check(
        lambda d, x: fn.sum(x) <= fn.where(d == size, 0, d), d=oc.Dim(2, 40), x=oc.Real(0, 1, "d")
    )
    assert outcome.witness["d"] == size


def test_every_pair_of_sizes_is_tried():
    outcome = check(
        lambda m, n, A: fn.sum(A) <= fn.where((m == 4) & (n == 7), 0, m * n),
        m=oc.Dim(1, 9),
        n=oc.Dim(1, 9),
        A=oc.Real(0, 1, ("m", "n")),
    )
    assert (outcome.witness["m"], outcome.witness["n"]) == (4, 7)


def test_a_dim_that_fixes_no_shape_is_swept():
    outcome = check(lambda m, x: x <= fn.where(m == 437, 0, 1), m=oc.Dim(1, 700), x=UNIT)
    assert outcome.witness["m"] == 437


def test_the_outcome_says_which_sizes_were_not_tested():
    huge = check(lambda m, x: fn.log(x + 1) <= m, m=oc.Dim(1, 10**9), x=UNIT)
    assert "Not tested at m = " in huge.notes[0]
    guarded = check(
        lambda d, r: fn.implies(fn.entropy(r) > 1.2, fn.max(r) < 0.9),
        d=oc.Dim(2, 6),
        r=oc.Simplex("d"),
    )
    assert guarded.notes == ("Not tested at d = 2 to 3.",)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x: fn.exp(x) <= fn.exp(800), oc.Real(0, 1000)),
        (lambda x: (x + 10**20) - 10**20 <= 0.8, UNIT),
        (lambda x: fn.abs((x + 10**20) - 10**20 - 0.37) >= 0.02, UNIT),
        (lambda x: fn.implies((x + 10**20) - 10**20 > 0.5, x < 0.4), UNIT),
        (lambda x: x / fn.log(fn.exp(x)) <= 0.5, oc.Real(800, 900)),
        (lambda x: fn.exp(-x) <= fn.exp(-900), oc.Real(800, 1000)),
        (lambda x: x * x * x * 10**280 <= Fraction(1, 10**100), oc.Real(1e-150, 1e-120, log=True)),
        (lambda x: 1 + fn.exp(-x) <= 1, oc.Real(200, 300)),
        (lambda x: fn.log(1 + fn.exp(-x)) == 0, oc.Real(9000, 10_000)),
        (lambda x: fn.where(1 + fn.exp(-x) > 1, x, 0) <= 1, oc.Real(200, 300)),
        (lambda x: fn.exp(x) + Fraction(1, 10**200) <= fn.exp(x), UNIT),
        (lambda x: 1 + fn.exp(-x) <= 1, oc.Dim(200, 300)),
        (lambda x: fn.binomial(2 * x, x) <= fn.exp(1200), oc.Dim(600, 5000)),
    ],
)
def test_what_floats_cannot_see_goes_to_the_balls(function, domain, seed):
    outcome = check(function, seed, x=domain)
    assert outcome.verdict == "refuted"
    assert outcome.margin > 0


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x: fn.exp(x) <= fn.exp(1001), oc.Real(800, 1000)),
        (lambda x: (x + 10**20) - 10**20 <= 1.5, UNIT),
        (lambda x: 1 <= 1 + fn.exp(-x), oc.Real(200, 300)),
    ],
)
def test_only_decided_cases_count(function, domain):
    outcome = check(function, x=domain)
    assert outcome.verdict == "supported"
    assert 20 <= outcome.cases <= outcome.counts.rigorous_checks
    assert outcome.counts.undecided > 1000


def test_a_gap_beyond_every_precision_is_no_support():
    assert check(lambda x: 1 + fn.exp(-x) <= 1, x=oc.Real(1e7, 2e7)).verdict == "inconclusive"
    assert (
        check(lambda x: 1 + fn.exp(-x) <= 1, x=oc.Dim(10**7, 10**7 + 3)).verdict == "inconclusive"
    )


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (lambda x: fn.sqrt(2 - x) >= 0, oc.Dim(1, 100)),
        (lambda x: 1 / (x - 7) <= 1, oc.Dim(1, 20)),
        (lambda x: fn.log(fn.exp(-x) - fn.exp(-900)) <= 0, oc.Real(800, 1000)),
    ],
)
def test_a_claim_that_is_undefined_on_a_region_is_inconclusive(function, domain):
    outcome = check(function, x=domain)
    assert outcome.verdict == "inconclusive"
    assert "undefined" in outcome.reason


@pytest.mark.parametrize("rate", [300, 3000, 10**7])
@pytest.mark.parametrize("sense", [1, -1])
def test_a_mass_that_is_only_nearly_1_is_undefined(rate, sense):
    def claim(k):
        r = fn.stack([Fraction(1, 2), Fraction(1, 2) + fn.exp(-rate * k)])
        return sense * fn.exact_ot(r, [0.5, 0.5], [[0, 1], [1, 0]]).cost <= sense

    outcome = check(claim, k=oc.Dim(1, 2))
    assert outcome.verdict == "inconclusive"
    assert "undefined" in outcome.reason


@pytest.mark.parametrize(
    "law",
    [
        lambda x: fn.softmax(x),
        lambda x: fn.exp(x - fn.logsumexp(x)),
        lambda x: fn.sqrt(x) / fn.sum(fn.sqrt(x)),
        lambda x: (x / fn.l2(x)) ** 2,
        lambda x: (fn.softmax(x) + 2 * fn.softmax(-x)) / 3,
        lambda x: fn.softmax(x) @ fn.softmax(fn.outer(x, x), axis=1),
        lambda x: fn.stack(
            [1 / (1 + fn.exp(x[0])), 1 / (1 + fn.exp(-x[0])) * 0, 1 - 1 / (1 + fn.exp(x[0]))]
        ),
        lambda x: fn.sum(
            fn.sinkhorn(fn.softmax(x), [0.5, 0.5], x[:, None] * [1, 2], lam=2).plan, 1
        ),
    ],
)
def test_a_mass_that_is_1_by_construction_can_refute(law):
    far = np.ones((3, 3)) - np.eye(3)
    outcome = check(
        lambda x: fn.exact_ot(law(x), [1, 0, 0], far).cost <= 0.01, x=oc.Real(0.3, 0.9, 3)
    )
    assert outcome.verdict == "refuted"


@pytest.mark.parametrize("start", [3000, 50_000, 10**9])
def test_a_tiny_margin_is_positive_and_survives_the_report(start, tmp_path):
    claim = oc.claim(x=oc.Real(start, start + 1000))(lambda x: fn.exp(-x) <= 0)
    report = oc.verify(claim, budget="quick")
    (outcome,) = report.outcomes
    assert 0 < outcome.margin < Decimal("1e-1300")
    assert "exactly equal" not in str(outcome)
    oc.write_report(report, tmp_path)
    assert oc.load_report(tmp_path / "report.json").outcomes[0].margin == outcome.margin
    assert oc.replay(tmp_path / "report.json")[0].confirmed


def test_a_margin_that_no_number_can_hold_is_not_called_a_tie():
    outcome = check(lambda x: fn.exp(-fn.exp(x)) <= 0, x=oc.Real(60, 61))
    assert "positive, but too small to write" in str(outcome)


@pytest.mark.parametrize("seed", range(6))
def test_another_optimum_is_no_solver_failure(seed):
    def duality(a, b, M):
        solution = fn.exact_ot(a, b, M)
        f, g = solution.potentials
        return f[:, None] + g <= M, f @ a + g @ b == solution.cost

    outcome = check(duality, seed, **PROBLEM)
    assert outcome.as_expected
    assert (outcome.tightness, outcome.counts.solver_failures) == (1, 0)


def test_tightness_is_the_best_value_reached():
    claim = oc.claim(x=oc.Real(0.1, 10))(lambda x: fn.log(x) <= x / fn.exp(1))
    assert 1 - 1e-8 < claim.check().tightness <= 1


def test_a_candidate_of_a_float_only_function_shows_both_sides():
    sin = oc.function(np.sin)
    outcome = check(lambda x: sin(x) <= 0.5)
    assert outcome.candidate.lhs.lower == pytest.approx(
        np.sin(float(outcome.candidate.values["x"]))
    )
    assert "rhs: 1/2 (in floats)" in str(outcome)


def test_an_outcome_prints_in_any_encoding(monkeypatch):
    def pinsker(x):
        """‖x‖₁ ≤ λ."""
        return fn.exp(x) <= 2

    outcome, stream = check(pinsker), io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", stream)
    print(outcome, flush=True)
    assert b"||x||_1 <= lambda" in stream.buffer.getvalue()
    assert b"lhs: ~ 2.71828" in stream.buffer.getvalue()


def test_threads_do_not_share_a_precision():
    claims = [
        oc.claim(x=oc.Real(k, k + 1))(lambda x: 1 + fn.exp(-x) <= 1) for k in (50, 400, 2000, 9000)
    ]
    serial = [claim.check(budget="quick") for claim in claims]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda claim: claim.check(budget="quick"), claims * 3)) == serial * 3


def test_a_limit_in_seconds_bounds_the_rigorous_checks_too(monkeypatch):
    """On a clock that only a rigorous solution moves, by one second each."""
    now, polish = [0.0], newton.polish
    monkeypatch.setattr(time, "perf_counter", lambda: now.__setitem__(0, now[0] + 0.01) or now[0])
    monkeypatch.setattr(newton, "polish", lambda *x: now.__setitem__(0, now[0] + 1) or polish(*x))
    claim = oc.claim(**PROBLEM)(lambda a, b, M: fn.sinkhorn(a, b, M, lam=5).cost <= 2)
    assert claim.check(seconds=3).as_expected
    assert now[0] < 4.5
