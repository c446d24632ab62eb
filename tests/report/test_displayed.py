"""A report must display what it stores, and an older notation is never taken as checked."""

import json

import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

import otcheck as oc
from otcheck import fn
from otcheck.cli import app
from otcheck.report import json_format, replay
from tests.report import forged

pytestmark = pytest.mark.usefixtures("replay_in_process")


@pytest.fixture(scope="module")
def text():
    def ordered(x):
        return fn.implies(x >= 1, x <= x**2)

    outcomes = (
        oc.claim(id="proved", x=oc.Real(0, 1))(lambda x: x**2 <= x).prove(cases=50),
        oc.claim(id="refuted", x=oc.Real(0, 1))(lambda x: x**2 >= x).check(cases=50),
        oc.claim(id="cited", cited="A book", x=oc.Real(0, 1))(lambda x: x <= 2).check(cases=50),
        *oc.verify(oc.claim(x=oc.Real(0, 2))(ordered), budget="quick", jobs=1, probe=True).outcomes,
    )
    return json_format.dumps(oc.Report("", outcomes, 0, "quick"))


@pytest.fixture
def saved(text, tmp_path):
    def saved(id, edit, format=3):
        claim = next(x for x in json.loads(text)["claims"] if x["id"] == id)
        edit(claim)
        report = forged.report(forged.signed(claim), format=format)
        (tmp_path / "r.json").write_text(json.dumps(report))
        return tmp_path / "r.json"

    return saved


def showing(**lines):
    return lambda claim: claim["formula"].update(lines)


@pytest.mark.parametrize("id", ["proved", "refuted", "cited"])
@pytest.mark.parametrize(
    "edit",
    [
        showing(clauses=[r"x \le {x}^{2}"]),
        showing(domains=[r"x \in \mathbb{R}"]),
        showing(definitions=["x = 1"]),
    ],
)
def test_another_formula_fails(saved, id, edit):
    assert forged.objection(saved(id, lambda claim: None)) is None
    assert "another formula" in forged.objection(saved(id, edit))


def test_it_fails_the_call_and_the_command_which_shows_the_checked_one(saved):
    path = saved("proved", showing(clauses=[r"x \le {x}^{2}"]))
    assert [x.confirmed for x in oc.replay(path)] == [False]
    result = CliRunner().invoke(app, ["replay", str(path)])
    assert result.exit_code == 1
    assert r"{x}^{2} \le x" in result.stdout and "0 of 1 proofs confirmed" in result.stdout


def test_another_dropped_assumption_fails(saved):
    path = saved("ordered", lambda claim: claim["variations"][-1].update(assumption=r"x \ge 0"))
    assert "another assumption" in forged.objection(path)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (showing(clauses=[r"{x}^{2} \lt x"]), "another formula"),
        (showing(clauses=[r"{x}^{12} \le x"]), "another formula"),
        (showing(clauses=[r"{x}^{2} \le x", "x = 0"]), "another formula"),
        (lambda claim: claim.update(scope="for every x ≥ 0"), "another scope"),
        (lambda claim: claim.update(scope="for every x in [0, 10]"), "another scope"),
    ],
)
def test_an_older_report_fails_with_what_no_notation_would_write(saved, edit, cause):
    assert cause in forged.objection(saved("proved", edit, format=2))


def test_a_witness_tells_its_variables_apart_as_the_formula_does(tmp_path):
    outcome = oc.claim(lam=oc.Real(0, 0), λ=oc.Real(1, 1))(lambda lam, λ: λ <= lam).check(cases=5)
    oc.write_report(oc.Report("", (outcome,), 0, "quick"), tmp_path)
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser").get_text()
    assert "lam = 0" in page and "λ = 0" not in page


def swapped(claim):
    claim["formula"]["clauses"] = [r"x \le {x}^{2}"]
    claim["scope"], claim["proof"]["steps"] = "for every x outside [0, 1]", ["Obvious."]


def test_other_older_text_is_not_confirmed_and_the_checked_text_is_shown(saved):
    path = saved("proved", swapped, format=2)
    (result,) = replay.recheck(json_format.read(path)[1])
    assert result.shown_differently and result.scope_differs and result.steps_differ
    shown = CliRunner().invoke(app, ["replay", str(path)]).stdout
    assert "its own text is not" in shown
    assert r"{x}^{2} \le x" in shown and "for every x in [0, 1]" in shown


def test_an_older_report_opens_with_the_text_of_what_it_stores(saved):
    honest = oc.load_report(saved("proved", lambda claim: None))
    assert oc.load_report(saved("proved", swapped, format=2)) == honest


def test_an_older_proof_that_does_not_stand_opens_without_a_scope(saved):
    def widened(claim):
        claim["statement"]["variables"]["x"]["hi"] = "2"

    (outcome,) = oc.load_report(saved("proved", widened, format=2)).outcomes
    assert (outcome.scope, outcome.proof.steps) == (None, ())
    assert "does not stand" in outcome.notes[-1]
