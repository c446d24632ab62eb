"""The lines of a claim are stored with it, and replay confirms each."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck import fn
from otcheck.cli import app
from otcheck.language.annotations import Chain
from otcheck.outcomes.verdict import Verdict
from otcheck.report import json_format, replay
from tests.report import displays, forged
from tests.report.displays import checked

pytestmark = pytest.mark.usefixtures("replay_in_process")

CLAIMS = ("slip", "false_result", "sound", "by_lemma", "hinted")


@pytest.fixture
def stored(tmp_path):
    """The writer signs what it is given, so no fingerprint shows these forgeries."""

    def write(*outcomes):
        (tmp_path / "r.json").write_text(json_format.dumps(displays.report(*outcomes)))
        return tmp_path / "r.json"

    return write


def with_step(outcome, position, **changes):
    steps = list(outcome.steps)
    steps[position] = replace(steps[position], **changes)
    return replace(outcome, steps=tuple(steps))


def test_lines_come_back_as_they_were_and_stand(stored):
    outcomes = (*map(checked, CLAIMS), replace(checked("slip"), id="again", restates=("slip",)))
    assert oc.load_report(stored(*outcomes)).outcomes == outcomes
    assert forged.objection(stored(*outcomes)) is None


def test_a_certificate_and_a_lemma_stand_once_in_the_file(stored):
    outcome = checked("by_lemma")
    text = stored(outcome).read_text()
    assert outcome.steps[1].proof.lemmas
    for entry in outcome.proof.certificate["certificate"]["lines"]:
        assert text.count(json.dumps(entry["certificate"])) == 1
    for lemma in outcome.proof.certificate["lemmas"]:
        assert text.count(json.dumps(lemma)) == 1


def test_a_result_holds_those_of_its_lines(stored):
    first, second = replay.recheck(json_format.read(stored(checked("slip"), checked("hinted")))[1])
    assert [x.verdict for x in first.lines] == ["proved", "refuted", "proved"]
    assert first.lines[1].instance.margin > 0 and first.conclusion.scope
    assert [x.id for x in second.lines[2].every_line] == [
        "hinted/3/1",
        "hinted/3/2",
        "hinted/3/conclusion",
    ]


def test_the_command_counts_the_lines(stored):
    result = CliRunner().invoke(app, ["replay", str(stored(checked("slip")))])
    assert result.exit_code == 0
    assert "4 of 4 lines confirmed: 3 proved, 1 refuted." in result.output


def another_witness(x):
    found = x.steps[1].counterexample
    return with_step(x, 1, counterexample=replace(found, values={"x": 1}))


def another_formula(x):
    return with_step(x, 0, formula=x.steps[2].formula)


def reversed_links(x):
    chain = Chain(x.chains[0].assumptions, x.chains[0].links[::-1])
    return replace(x, chains=(chain,), steps=x.steps[::-1])


FORGERIES = {
    "in line 2, it has no proof": lambda x: with_step(x, 1, verdict=Verdict.PROVED),
    "line 2 has a witness": lambda x: with_step(x, 1, verdict=Verdict.SUPPORTED),
    "in line 1, the witness does not": lambda x: with_step(
        x, 0, verdict=Verdict.REFUTED, proof=None
    ),
    "in line 2, the witness does not": another_witness,
    "in line 3, the proof": lambda x: with_step(x, 2, proof=x.steps[0].proof),
    "in line 1, the report displays another formula": another_formula,
    "the chain is marked supported": lambda x: replace(x, verdict=Verdict.SUPPORTED),
    "line 1 is not that link": lambda x: replace(x, steps=x.steps[::-1]),
    "it has 2 for 3 links": lambda x: replace(x, steps=x.steps[:2]),
    "line 1 is not that": lambda x: replace(
        x, steps=(checked("false_result").steps[0], *x.steps[1:])
    ),
    "the conclusion is not": lambda x: replace(x, conclusion=x.steps[0]),
    "the conclusion is not the": lambda x: replace(x, conclusion=None),
    "in the conclusion, it has no proof": lambda x: replace(
        x, conclusion=replace(x.conclusion, proof=None)
    ),
    "and no chain": lambda x: replace(x, chains=()),
    "no clause": lambda x: replace(x, chains=(Chain((), x.chains[0].links),)),
    "no clause of": lambda x: replace(x, chains=(Chain((-1,), (10**9,)),)),
    "does not start where": reversed_links,
}


@pytest.mark.parametrize("reason", FORGERIES)
def test_a_forged_chain_fails(stored, reason):
    assert reason in forged.objection(stored(FORGERIES[reason](checked("slip"))))


def test_a_have_must_stand_under_the_claims_domains_and_assumptions(stored):
    wider = oc.claim(x=oc.Real(0, 2))(lambda x: fn.implies(x >= 0.25, x * x <= x))
    for foreign in (wider.prove(cases=300), checked("false_result").steps[0]):
        outcome = replace(checked("hinted"), steps=(foreign,))
        assert "other domains or assumptions" in forged.objection(stored(outcome))


def test_a_line_within_a_line_is_replayed(stored):
    outcome = checked("hinted")
    outcome = with_step(outcome, 2, steps=with_step(outcome.steps[2], 0, proof=None).steps)
    assert "in line 3, in line 1, it has no proof" in forged.objection(stored(outcome))


@pytest.mark.parametrize("edit", [lambda x: x.pop(1), lambda x: x[0].update(source="elsewhere")])
def test_an_edit_to_the_lines_shows_in_the_fingerprint(stored, edit):
    path = stored(replace(checked("hinted"), verdict=Verdict.SUPPORTED, proof=None, scope=None))
    data = json.loads(path.read_text())
    edit(data["claims"][0]["steps"])
    path.write_text(json.dumps(data))
    assert "changed" in forged.objection(path)


@pytest.mark.parametrize("key", ["steps", "conclusion", "chains", "restates"])
@pytest.mark.parametrize("value", [1, [1], {"id": []}, [{"id": "a", "verdict": "proved"}]])
def test_malformed_lines_are_refused(stored, key, value):
    path = stored(checked("sound"))
    data = json.loads(path.read_text())
    data["claims"][0][key] = value
    path.write_text(json.dumps(data))
    assert forged.objection(path)


def test_lines_that_need_their_authors_code_are_not_counted_as_confirmed(stored):
    half = oc.function(lambda x: x / 2, name="half")
    claim = oc.claim(id="own", x=oc.Real(0, 1))(lambda x: fn.chain(half(x), "<=", x, "<=", 1))
    result = CliRunner().invoke(app, ["replay", str(stored(claim.prove(cases=300)))])
    assert result.exit_code == 0
    assert "0 of 1 lines confirmed" in result.output and "own code: 1" in result.output


@pytest.mark.parametrize("change", [{"terms": ("x", "x", "x", "1")}, {"assumptions": ""}, None])
def test_another_display_fails(stored, change):
    outcome = checked("slip")
    shown = (replace(outcome.formula.displays[0], **change),) if change else ()
    outcome = replace(outcome, formula=replace(outcome.formula, displays=shown))
    assert "another formula" in forged.objection(stored(outcome))
