"""Cited theorems and controls, and the lemmas that a proof names."""

import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck.cli import app
from otcheck.outcomes.outcome import Proof
from otcheck.report import json_format

X = oc.Real(0, 1)


def test_marks_reach_the_outcome_and_the_stored_report(tmp_path):
    cited = oc.claim(id="cited", cited="Euclid", x=X)(lambda x: x <= 1)
    control = oc.claim(id="control", control=True, x=X)(lambda x: x <= 0.5)
    report = oc.verify(cited, control, budget="quick", jobs=1)
    marks = [(x.cited, x.control, x.expected, x.as_expected) for x in report.outcomes]
    assert marks == [("Euclid", False, "holds", True), (None, True, "refuted", True)]
    (tmp_path / "r.json").write_text(json_format.dumps(report))
    assert oc.load_report(tmp_path / "r.json") == report


def test_a_domain_makes_them_variables_in_their_place():
    made = oc.claim(a=X, control=X, cited=X, z=X)(lambda a, control, cited, z: control <= cited)
    assert (made.cited, made.control, made.expect) == (None, False, "holds")
    assert list(made.check(budget="quick").witness) == ["a", "control", "cited", "z"]


def test_a_claim_that_is_only_searched_is_refuted_as_ever_and_says_why_it_has_no_proof():
    true, false = (oc.claim(search_only=True, x=X)(lambda x, c=c: x <= c) for c in (1, 0.5))
    assert false.prove(budget="quick").verdict == "refuted"
    outcome = true.prove(budget="quick")
    assert outcome.verdict == "supported" and "search_only" in outcome.notes[-1]
    true.hints(lambda x: oc.hints.square(x))
    assert true.prove(budget="quick").verdict == "proved"


def test_a_reason_for_only_searching_is_one_paragraph_and_only_on_a_supported_claim():
    mark = oc.claim(search_only="it needs\n    a theorem", x=X)
    true, false = (mark(lambda x, c=c: x <= c).prove(budget="quick") for c in (1, 0.5))
    assert true.verdict == "supported"
    assert true.notes[-1] == "No proof was tried: it needs a theorem."
    assert false.verdict == "refuted" and "theorem" not in "".join(false.notes)


def test_a_reason_for_only_searching_is_text_in_every_output(tmp_path):
    reason = "it needs <b>Zorn</b> and *luck*"
    source = f"@oc.claim(search_only={reason!r}, x=oc.Real(0, 1))\ndef {{}}(x): return x <= 1\n"
    file = tmp_path / "hard.py"
    file.write_text("import otcheck as oc\n" + source.format("one") + source.format("other"))
    options = ["--budget=quick", "--jobs=1", f"--out={tmp_path}"]
    assert reason in CliRunner().invoke(app, ["verify", str(file), *options]).output
    assert reason in oc.load_report(tmp_path / "report.json").outcomes[0].notes[-1]
    assert "it needs &lt;b&gt;Zorn&lt;/b&gt; and *luck*" in (tmp_path / "report.html").read_text()
    markdown = (tmp_path / "report.md").read_text()
    assert "Zorn" in markdown and "<b>Zorn" not in markdown and " *luck*" not in markdown


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cited": True}, "the theorem's source"),
        ({"cited": " "}, "the theorem's source"),
        ({"control": "yes"}, "True or False"),
        ({"control": (0, 1)}, "give it a domain"),
        ({"control": True, "cited": "Euclid"}, "cannot be cited"),
        ({"control": True, "expect": "holds"}, "expect='holds'"),
        ({"control": True, "expect": "proved"}, "expect='proved'"),
        ({"search_only": 1}, "search_only= takes True, False or the reason"),
        ({"search_only": " \n"}, "the reason as text"),
        ({"search_only": "too hard", "expect": "proved"}, "tries no proof"),
        ({"search_only": True, "expect": "proved"}, "tries no proof"),
    ],
)
def test_marks_that_make_no_sense_are_refused(options, message):
    with pytest.raises(oc.InputError, match=message):
        oc.claim(x=X, **options)


def test_a_proof_names_each_direct_lemma_once():
    parts = [{"steps": [{"lemma": "b"}, {}, {"lemma": "a"}]}, {"steps": [{"lemma": "b"}]}]
    stored = {"method": "indices", "certificate": {"parts": parts}, "lemmas": [{"id": "deeper"}]}
    assert Proof(stored, ()).lemmas == ("b", "a")


@pytest.mark.parametrize("parts", [None, 3, "ab", [None], [{"steps": [7, {"lemma": ["a"]}]}]])
def test_a_malformed_certificate_names_none(parts):
    assert Proof({"method": "indices", "certificate": {"parts": parts}}, ()).lemmas == ()
