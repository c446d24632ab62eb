"""Inequalities that are proved without hints, and near twins that must not be."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.fn import exp, implies, log, sqrt
from otcheck.kernel.proof.reals import check
from otcheck.language.trace import trace
from otcheck.prove.failure import Ending, NoProofError, OpenGoalError
from otcheck.prove.reals import describe, find
from tests.kernel.proof.reals.stronger import strengthen

UNIT, WIDE, SIGNED, POSITIVE = oc.Real(0, 1), oc.Real(0, 100), oc.Real(-10, 10), oc.Real(0.01, 10)
CUT = Fraction(1, 10**9)


def stated(function, *domains, **fixed):
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    domains = domains * len(names) if len(domains) == 1 else domains
    return trace(function, fixed | dict(zip(names, domains, strict=True)))


def proved(statement):
    return check(statement, json.loads(json.dumps(find(statement))))


def lasting(statement, monkeypatch):
    """The steps of its proof, which must also stand before a checker for which more is evident."""
    certificate = json.loads(json.dumps(find(statement)))
    lines = describe(check(statement, certificate))
    strengthen(monkeypatch)
    assert describe(check(statement, certificate))
    return lines


def h(p):
    return fn.entropy(fn.stack([p, 1 - p]))


def coins(p, q):
    return fn.kl(fn.stack([p, 1 - p]), fn.stack([q, 1 - q]))


def triangle(a, b, c):
    return (c < a + b) & (b < a + c) & (a < b + c)


def sharp(e):
    """Inequalities that hold for e = 0, and fail for every e > 0."""
    return {
        "tangent of log": (lambda x: log(1 + x) <= (1 - e) * x, oc.Real(-0.99, 100)),
        "Taylor of exp": (lambda x: 1 + x + x**2 / 2 + (1 + e) * x**3 / 6 <= exp(x), SIGNED),
        "cosh": (lambda x: exp(x) + exp(-x) <= 2 * exp(x**2 / 2) - e * x**2, SIGNED),
        "Hoeffding": (
            lambda p, t: log(1 - p + p * exp(t)) - p * t <= (1 - e) * t**2 / 8, UNIT, SIGNED
        ),
        "Pinsker": (lambda p, q: (2 + e) * (p - q) ** 2 <= coins(p, q), UNIT),
        "Bennett": (lambda u: u**2 / (2 + (2 - e) * u / 3) <= (1 + u) * log(1 + u) - u, WIDE),
        "entropy below a root": (lambda p: h(p) <= (1 - e) * log(2) * sqrt(4 * p * (1 - p)), UNIT),
        "entropy of three": (lambda p: fn.entropy(p) <= log(3) - e, oc.Simplex(3)),
        "irrational contact": (lambda x: log(x) <= (1 - e) * x / exp(1), POSITIVE),
        "Young": (lambda x, y: x * y + e <= x * log(x) - x + exp(y), POSITIVE, SIGNED),
        "Bernoulli": (lambda x, r: 1 + (r + e) * x <= (1 + x) ** r, UNIT, oc.Real(1, 5)),
        "three means": (lambda x, y, z: (3 + e) * (x * y * z) ** Fraction(1, 3) <= x + y + z, WIDE),
        "fourth powers": (lambda a, b: (a + b) ** 4 <= (8 - e) * (a**4 + b**4), WIDE),
        "Nesbitt": (lambda a, b, c: 1.5 <= a / (b + c) + b / (c + a) + c / (a + b) - e, POSITIVE),
        "triangles": (
            lambda a, b, c: implies(
                triangle(a, b, c), e <= a**2 * b * (a - b) + b**2 * c * (b - c) + c**2 * a * (c - a)
            ),
            WIDE,
        ),
        "circle": (lambda a, b: implies(a**2 + b**2 == 1, a * b + abs(a - b) <= 1 - e), SIGNED),
        "sphere": (
            lambda a, b, c: implies(a * a + b * b + c * c == 1, a + b + c + e <= sqrt(3)), SIGNED
        ),
        "cyclic roots": (
            lambda a, b, c: implies(
                a * b + b * c + c * a >= 3 - e,
                3 / sqrt(2) <= a / sqrt(a + b) + b / sqrt(b + c) + c / sqrt(c + a),
            ),
            POSITIVE,
        ),
        "Motzkin": (lambda x, y: (3 + e) * x**2 * y**2 <= x**4 * y**2 + x**2 * y**4 + 1, SIGNED),
        "whole numbers": (lambda n: e <= (n - 2) * (n - 3), oc.Dim(0, 1000)),
    }  # fmt: skip


@pytest.mark.parametrize("name", sharp(0))
def test_a_sharp_inequality_is_proved_and_described(name, monkeypatch):
    lines = lasting(stated(*sharp(0)[name]), monkeypatch)
    assert any("≥" in line or "≤" in line for line in lines)


@pytest.mark.parametrize("name", sharp(0))
@pytest.mark.usefixtures("little_work")
def test_it_is_not_once_its_constant_is_cut(name):
    with pytest.raises(NoProofError):
        find(stated(*sharp(CUT)[name]))


CONNECTED = [
    (lambda x: exp(x) <= 1 + x + x**2, oc.Real(-10, 1.79)),
    (lambda x, y: implies(x < y, (1 + x**2) / (2 + exp(y)) < (2 + y**2) / (1 + exp(x))), WIDE),
    (lambda x: implies(x > 0, -x * log(x) <= sqrt(x)), UNIT),
    (lambda x: x**0.72 <= x**0.51, UNIT),
    (lambda x, y, t: x**t * y ** (1 - t) <= t * x + (1 - t) * y, POSITIVE, POSITIVE, UNIT),
    (lambda x, y: abs(sqrt(x) - sqrt(y)) <= sqrt(abs(x - y)), WIDE),
    (lambda x: fn.maximum(x, 0) < log(1 + exp(x)), SIGNED),
    (lambda x, y: 0 < (x * y - 1) ** 2 + x * x, SIGNED),
    (lambda x, y: implies(x * y == 0, (x == 0) | (y == 0)), SIGNED),
    (lambda x: ~(exp(x) < x), SIGNED),
    (lambda x: exp(x) != x, SIGNED),
    (lambda x: log(x) <= x - 1, UNIT),
    (lambda x: abs(log(1 + x) - x) <= x**2, oc.Real(-0.5, 0.5)),
    (lambda a, b, c: implies(a * b * c >= 1, a + b + c >= 3), WIDE),
    (
        lambda a, b: (
            sqrt(2) * (a + b) + sqrt(2) <= sqrt(a * a + b * b) + sqrt(a * a + 1) + sqrt(b * b + 1)
        ),
        WIDE,
    ),
]


@pytest.mark.parametrize("claim", CONNECTED)
def test_cases_edges_and_connectives(claim, monkeypatch):
    assert lasting(stated(*claim), monkeypatch)


@pytest.mark.parametrize(
    ("claim", "needs"),
    [
        (
            lambda p, q: implies(
                (p > 0) & (q > 0), 2 * (p - q) ** 2 <= (p + q) * (p - q) * (log(p) - log(q))
            ),
            set(),
        ),
        (
            lambda p, q: implies(
                q > 0, 3 * (p - q) ** 2 <= (2 * p + 4 * q) * (fn.kl(p, q) - p + q)
            ),
            {("p", "lower")},
        ),
        (
            lambda p, q: implies(q > 0, (sqrt(p) - sqrt(q)) ** 2 <= fn.kl(p, q) - p + q),
            {("p", "lower")},
        ),
        (lambda x: x <= 200, {("x", "upper")}),
        (lambda x, y: x * (100 - x) + y * y >= 0, {("x", "lower"), ("x", "upper")}),
    ],
)
def test_only_the_bounds_that_matter_are_needed(claim, needs):
    assert proved(stated(claim, WIDE)).needs == needs


def test_a_dim_that_fixes_a_shape_is_proved_size_by_size():
    derivation = proved(stated(lambda r: fn.sum(r) == 1, oc.Simplex("d"), d=oc.Dim(2, 4)))
    assert [sizes for sizes, _ in derivation.cases] == [{"d": 2}, {"d": 3}, {"d": 4}]
    assert derivation.needs == {("d", "lower"), ("d", "upper"), ("r", "mass")}


def test_a_proof_reads_as_mathematics():
    lines = describe(proved(stated(lambda x: log(1 + x) <= x, WIDE)))
    assert "f(x) = x − log(1 + x) has f(0) = 0, and f′(x) = x/(1 + x) ≥ 0" in lines[0]


def test_the_same_certificate_is_found_each_time():
    statement = stated(*sharp(0)["Motzkin"])
    assert find(statement) == find(statement)


@pytest.mark.parametrize(
    ("claim", "why"),
    [
        ((lambda x: fn.eigvalsh(x)[0] <= 2, oc.Real(0, 1, (2, 2))), "no translation"),
        ((lambda x: x @ x >= 0, oc.Real(0, 1, shape=500)), "too many"),
    ],
)
def test_a_refusal_says_why(claim, why):
    with pytest.raises(NoProofError, match=why):
        find(stated(*claim))


def test_a_point_against_the_goal_is_reported():
    with pytest.raises(OpenGoalError) as failure:
        find(stated(lambda x: (x <= 1) & (x <= x**2), UNIT))
    stop = failure.value.locate()
    assert (stop.ending, stop.clause) == (Ending.SEEMS_FALSE, 1)


def test_refusing_and_describing_load_no_solver():
    program = """
import sys
import otcheck as oc
from otcheck import fn
from otcheck.language.trace import trace
from otcheck.prove.failure import NoProofError
from otcheck.prove.reals import describe, find
domains = {"r": oc.Simplex(3), "M": oc.Cost(3)}
try:
    find(trace(lambda r, M: fn.exact_ot(r, r, M).cost >= 0, domains))
except NoProofError as error:
    solvers = {"sympy", "scipy.optimize", "scipy.sparse", "cvxpy", "clarabel"}
    print(error, sorted(solvers & set(sys.modules)))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "exact_ot has no translation (<string>, line 10). []\n"


def test_the_manual_shows_the_certificate_that_is_found():
    page = (Path(__file__).parents[3] / "docs/real-variables.md").read_text(encoding="utf-8")
    shown = json.loads(page.split("```json")[1].split("```")[0])
    assert find(stated(lambda x: log(1 + x) <= x, WIDE)) == shown
