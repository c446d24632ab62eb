"""A claim that is proved for every size gets a shorter search, and no other claim does."""

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.claims import proving
from otcheck.search.budget import NAMED

STANDARD = NAMED["standard"].cases


def square(expect="proved", factor=2):
    @oc.claim(x=oc.Real(-1, 1), expect=expect)
    def square(x):
        return factor * x <= 1 + x**2

    return square


def test_a_proved_claim_is_still_searched():
    outcome = square().check()
    assert outcome.verdict == "proved"
    assert STANDARD / 4 <= outcome.cases < STANDARD / 2
    assert outcome.tightness == pytest.approx(1)


def test_a_number_of_cases_that_was_asked_for_is_kept():
    assert square().check(cases=20_000).cases >= 20_000


def test_a_claim_that_expects_no_proof_gets_the_whole_search():
    assert square("holds").prove().cases >= STANDARD


def test_a_claim_without_its_proof_gets_the_whole_search():
    @oc.claim(d=oc.Dim(2, 2), x=oc.Real(0, 1, "d"), expect="proved")
    def for_two(x):
        return fn.sum(x) <= 2

    assert for_two.check().cases >= STANDARD


def test_the_shorter_search_refutes_too(monkeypatch):
    monkeypatch.setattr(proving, "is_proved_outright", lambda provable: True)
    assert square(factor=2.001).check().verdict == "refuted"
