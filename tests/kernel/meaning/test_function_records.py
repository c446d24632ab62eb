"""Each field of each function's record is true, and the two records are all that it needs."""

import math
import pickle
import re
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from flint import arb, ctx, fmpq

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.atoms.arithmetic import function_atom
from otcheck.kernel.meaning.functions import BALLS, FUNCTIONS, Exact
from otcheck.kernel.meaning.number import Number
from otcheck.kernel.meaning.stored import ATOMS
from otcheck.language.function_rules import RULES
from otcheck.report import write_report
from otcheck.search.estimates import Estimates
from tests.report import displays, forged

GRID = [fmpq(k, 7) + fmpq(1, 100) for k in range(-40, 41)]
each_function = pytest.mark.parametrize("f", FUNCTIONS.values(), ids=list(FUNCTIONS))


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(200):
        yield


def inside(f):
    return [x for x in map(arb, GRID) if all(room(BALLS, x) > 0 for room in f.domain)]


def is_close(x, y, places=40):
    return abs(x - y) < arb(10) ** -places


def test_each_function_has_both_records_and_is_public():
    assert set(FUNCTIONS) == set(RULES) <= set(fn.__all__) & set(ATOMS)


@each_function
def test_it_has_a_value_exactly_on_its_domain(f):
    for x in GRID:
        is_inside = all(room(BALLS, arb(x)) > 0 for room in f.domain)
        assert f.ball(arb(x)).is_finite() == is_inside != f(Number(x)).undefined
        assert not is_inside or is_close(arb(f(Number(x)).value), f.ball(arb(x)))
    assert f.ball(arb(0, 5)).is_finite() == (not f.domain)


@each_function
def test_its_slope_is_the_limit_of_difference_quotients(f):
    h = arb(2) ** -60
    for x in inside(f):
        quotient = (f.ball(x + h) - f.ball(x - h)) / (2 * h)
        assert is_close(quotient, f.slope(BALLS, x, f.ball(x)), 20)


@each_function
def test_its_range_order_reflection_and_facts_hold(f):
    graph = [(x, f.ball(x)) for x in inside(f)]
    for x, y in graph:
        assert not f.lower or f.lower.at.value(BALLS) < y
        assert not f.upper or y < f.upper.at.value(BALLS)
        assert all(is_close(fact(BALLS, x, y), 0) for fact in f.facts.values())
        if f.reflection:
            shift, sign = f.reflection
            assert is_close(f.ball(-x), shift.value(BALLS) + sign * y)
    assert not f.monotone or all(f.monotone * (z - y) > 0 for (_, y), (_, z) in pairwise(graph))


@each_function
def test_its_special_values_and_limits_hold(f):
    for point, value in f.values.items():
        assert is_close(f.ball(point.value(BALLS)), value.value(BALLS))
    for k in range(-4, 8) if f.quarter_turns else ():
        assert is_close(f.ball(k * arb.pi() / 2), f.quarter_turns[k % 4])
    for sign, limit in zip((-1, 1), f.limits, strict=True):
        far, at_infinity = f.ball(arb(sign * 10**9)), f(Number(sign * math.inf))
        if isinstance(limit, Exact):
            assert is_close(far, limit.value(BALLS), 8) and is_close(far, at_infinity.value, 8)
        elif limit is None:
            assert at_infinity.undefined
        else:
            assert at_infinity.value == limit and far * math.copysign(1, limit) > 10


@each_function
def test_its_float_rule_agrees_within_its_own_error(f):
    with np.errstate(all="ignore"):
        found = Estimates.rounded(np.array([float(x) for x in GRID])).map(f.name)
    for x, y, error in zip(GRID, found.data, found.error, strict=True):
        exact = f.ball(arb(x))
        assert abs(exact - y) < 8 * error if exact.is_finite() else np.isnan(y)


@each_function
def test_its_atom_survives_the_way_to_a_worker(f):
    assert pickle.loads(pickle.dumps(function_atom(f.name))) == function_atom(f.name)


@each_function
def test_it_is_searched_certified_differentiated_typeset_stored_and_replayed(f, tmp_path):
    function = getattr(fn, f.name)

    @oc.claim(x=oc.Real(Fraction(1, 4), Fraction(3, 4)))
    def constant_slope(x):
        return function(x) * (fn.grad(function)(x) - 7) == 0

    outcome = constant_slope.check(cases=200)
    assert outcome.verdict == "refuted"
    assert ("!" if f.name == "factorial" else f.name) in outcome.formula.clauses[0].lower()
    write_report(displays.report(outcome), tmp_path)
    assert forged.objection(tmp_path / "report.json") is None


def test_a_function_that_no_algorithm_singles_out_is_named_in_four_files():
    """The export need not know a function: it lists the proofs that it leaves out."""
    package = Path(oc.__file__).parent
    sources = [x for x in package.rglob("*.py") if not x.is_relative_to(package / "export")]
    naming = [x.name for x in sources if re.search(r"[\"'](arcsin)[\"']", x.read_text("utf-8"))]
    assert sorted(naming) == ["elementary.py", "fn.py", "function_rules.py", "functions.py"]
