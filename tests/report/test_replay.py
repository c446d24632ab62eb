"""Replay confirms honest reports, and nothing else."""

import copy
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import otcheck as oc
from otcheck import fn
from otcheck.cli import app
from otcheck.engine.search import Search
from otcheck.report import json_format

FIXTURE = Path(__file__).parent / "fixtures" / "format-1.json"
STORED = json.loads(FIXTURE.read_text())
REFUTED = {claim["id"]: claim for claim in STORED["claims"] if claim["verdict"] == "refuted"}


def replay(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return CliRunner().invoke(app, ["replay", str(path)], catch_exceptions=False)


def edited(id, *keys, to):
    claim = target = copy.deepcopy(REFUTED[id])
    for key in keys[:-1]:
        target = target[key]
    target[keys[-1]] = to
    return STORED | {"claims": [claim], "sections": []}


def test_a_format_1_report_replays_without_a_search(tmp_path, monkeypatch):
    monkeypatch.delattr(Search, "__init__")
    result = replay(tmp_path / "r.json", STORED)
    assert result.exit_code == 0
    assert f"{len(REFUTED)} of {len(REFUTED)} refutations confirmed" in result.stdout
    assert len(REFUTED) >= 10


@pytest.mark.parametrize(
    ("id", "keys", "value", "cause"),
    [
        ("thm2-definite", ("witness", "M"), [["0", "1"], ["1", "0"]], "does not violate"),
        ("thm2-definite", ("witness", "M"), [["0", "0"], ["1", "0"]], "M is outside its domain"),
        ("thm2-definite", ("witness", "r"), ["1/2", "1/3"], "r is outside its domain"),
        ("thm2-definite", ("witness", "r"), [["1"], "0"], "r is outside its domain"),
        ("thm2-definite", ("witness", "r"), ["1/3", "2/3"], "has been changed"),
        ("thm2-definite", ("witness", "d"), 10**9, "d is outside its domain"),
        ("thm2-definite", ("witness",), None, "there is none"),
        ("thm2-definite", ("margin",), "5", "by less than the report says"),
        ("kernel-cost-triangle", ("witness", "K", 0, 1), "9", "not what its factor"),
        ("kernel-cost-triangle", ("counterexample", "parameters"), {}, "K is outside"),
    ],
)
def test_a_changed_witness_exits_1(tmp_path, id, keys, value, cause):
    result = replay(tmp_path / "r.json", edited(id, *keys, to=value))
    assert result.exit_code == 1
    assert cause in result.stdout


def with_steps(*steps, **variables):
    report = edited("thm2-definite", "statement", "steps", to=list(steps))
    report["claims"][0]["statement"]["variables"] |= variables
    return report


TRUE = {"atom": "compare", "args": [0, 0], "relation": "<"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FIXTURE.read_text()[:5000], "truncated"),
        ("", "truncated"),
        ("[]", '"format"'),
        ('{"format": 1, "claims": [NaN]}', "strict JSON"),
        ("[" * 200_000, "nested"),
        ('{"format": 1, "x": ' + "[" * 50 + "]" * 50 + "}", "nested"),
        (STORED | {"format": 2}, "newer"),
        (edited("thm2-definite", "witness", "r", to=["1e999999999", "0"]), "not a rational"),
        (edited("thm2-definite", "witness", "r", to=["1/0", "0"]), "not a rational"),
        (edited("thm2-definite", "witness", "r", to=[0.5, 0.5]), "not a rational"),
        (edited("thm2-definite", "witness", "r", to=["9" * 10**5, "0"]), "digits"),
        (edited("thm2-definite", "statement", "variables", "d", "hi", to=10**9), "limit"),
        (with_steps({"atom": "eye", "args": [], "size": 9999}, TRUE), "limit"),
        (with_steps({"atom": "__import__", "args": []}, TRUE), "not an atom"),
        (with_steps({"atom": "custom", "args": []}, TRUE), "not an atom"),
        (with_steps(TRUE), "does not precede"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_malformed_or_absurd_file_is_refused(tmp_path, content, cause):
    result = replay(tmp_path / "r.json", content)
    assert result.exit_code == 2
    assert cause in result.stderr


def report_on(claim):
    return json.loads(json_format.dumps(oc.verify(claim, budget="quick")))


def test_a_stored_plan_must_be_optimal(tmp_path):
    @oc.claim(r=oc.Simplex(2), M=oc.Metric(2))
    def moves_nothing(r, M):
        return fn.exact_ot(r, r[::-1], M).plan[0, 1] <= 0

    report = report_on(moves_nothing)
    assert replay(tmp_path / "r.json", report).exit_code == 0
    ((certificate,),) = report["claims"][0]["counterexample"]["choices"].values()
    certificate[0] = [["1/4", "1/4"], ["1/4", "1/4"]]
    assert "not an optimal one" in replay(tmp_path / "r.json", report).stdout


def test_a_refutation_that_needs_its_authors_code_is_not_confirmed(tmp_path):
    sin = oc.function(np.sin, rigorous=lambda x: x.sin())
    result = replay(
        tmp_path / "r.json", report_on(oc.claim(x=oc.Real(0, 2))(lambda x: sin(x) <= 0))
    )
    assert result.exit_code == 1
    assert "uses sin" in result.stdout


def places(value, path=()):
    children = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


junk = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 30)
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.sampled_from(["", "1/2", "-1", "inf", "d", "power", "sinkhorn", "Dim", "refuted", "é"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["0", "atom", "d"]), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.data(), st.sampled_from(sorted(REFUTED)), junk)
def test_any_one_change_is_refused_or_judged_and_never_crashes(tmp_path_factory, data, id, value):
    keys = data.draw(st.sampled_from(list(places(REFUTED[id]))))
    report = edited(id, *keys, to=value)
    path = tmp_path_factory.getbasetemp() / "changed.json"
    path.write_text(json.dumps(report))
    try:
        results = oc.replay(path)
    except oc.InputError:
        return
    claim = report["claims"][0]
    if any(result.confirmed for result in results):
        assert (claim["witness"], claim["statement"]) == (
            REFUTED[id]["witness"],
            REFUTED[id]["statement"],
        )
