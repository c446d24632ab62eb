"""report.json opens whole."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import otcheck as oc
from otcheck import fn
from otcheck.report import json_format

FIXTURE = Path(__file__).parents[1] / "releases" / "0.1.0" / "format-1.json"


def test_a_format_1_report_opens_with_exact_values():
    report = oc.load_report(FIXTURE)
    outcomes = {outcome.id: outcome for outcome in report.outcomes}
    assert outcomes["eq9-third-equality"].margin == Fraction(1, 9)
    assert outcomes["lemma2-upper"].best_constants[0].side == ">"


def test_a_fresh_report_survives_the_round_trip_as_strict_json(tmp_path):
    infinite = oc.claim(id="∞ \ud800", r=oc.Simplex(2))(lambda r: fn.kl(r, r[::-1]) <= 9)
    tight = oc.claim(id="tight", x=oc.Real(0, 1))(lambda x: fn.log(1 + x) <= x)
    report = oc.verify(infinite, tight, budget="quick", jobs=1)
    (tmp_path / "r.json").write_text(text := json_format.dumps(report))
    assert oc.load_report(tmp_path / "r.json") == report
    first = json.loads(text, parse_constant=pytest.fail)["claims"][0]
    assert sorted(first["witness"]["r"]) == ["0", "1"]
    assert (first["expected"], first["margin"]) == ("holds", "inf")


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.integers(0, FIXTURE.stat().st_size - 3))
def test_any_truncation_is_refused(tmp_path_factory, length):
    path = tmp_path_factory.getbasetemp() / "truncated.json"
    path.write_bytes(FIXTURE.read_bytes()[:length])
    with pytest.raises(oc.InputError, match="truncated"):
        oc.load_report(path)
