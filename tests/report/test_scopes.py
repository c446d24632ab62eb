"""A scope is stored as data. Replay holds that to the kernel, and the words are made from it."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck import fn
from otcheck.cli import app
from otcheck.prove import scope
from otcheck.report import json_format, replay
from tests.report import forged

pytestmark = pytest.mark.usefixtures("replay_in_process")

RELEASES = Path(__file__).parents[1] / "releases"
WORDS = "for every d ≥ 1, every law p and every x ≥ 0"


@pytest.fixture(scope="module")
def outcome():
    def bounded(p, x):
        return fn.max(p) * x <= x

    return oc.claim(d=oc.Dim(2, 3), p=oc.Simplex("d"), x=oc.Real(1, 2))(bounded).prove(cases=50)


@pytest.fixture
def saved(outcome, tmp_path):
    def saved(format=3, **changes):
        (claim,) = json.loads(json_format.dumps(oc.Report("", (outcome,), 0, "quick")))["claims"]
        if format < 3:
            del claim["needs"]
        report = forged.report(forged.signed(claim | changes), format=format)
        (tmp_path / "r.json").write_text(json.dumps(report))
        return tmp_path / "r.json"

    return saved


def replayed(path):
    (result,) = replay.recheck(json_format.read(path)[1])
    return result


def test_an_outcome_has_its_scope_as_data_and_in_words(outcome, saved):
    assert outcome.needs == {"d": (), "p": ("mass", "non-negative"), "x": ("non-negative",)}
    assert outcome.scope == replayed(saved()).scope == WORDS
    assert oc.load_report(saved()).outcomes == (outcome,)


@pytest.mark.parametrize(
    "change",
    [
        {"x": []},
        {"x": ["upper"]},
        {"p": ["mass"]},
        {"p": ["non-negative"]},
        {"p": ["mass", "above zero"]},
        {"x": ["non-negative", "mass"]},
        {"y": []},
    ],
)
def test_constraints_that_are_too_few_or_not_the_domains_fail(outcome, saved, change):
    result = replayed(saved(needs=outcome.needs | change))
    assert "another scope" in result.failure and result.scope == WORDS


@pytest.mark.parametrize(
    ("names", "words"),
    [(["above zero"], "x > 0"), (["lower"], "x ≥ 1"), (["lower", "upper"], "x in [1, 2]")],
)
def test_a_kernel_that_needs_less_confirms_what_is_stored(outcome, saved, names, words):
    words = WORDS.replace("x ≥ 0", words)
    path = saved(needs=outcome.needs | {"x": names}, scope=words)
    result = replayed(path)
    assert (result.confirmed, result.scope, result.scope_differs) == (True, words, False)
    assert oc.load_report(path).outcomes[0].scope == words


@pytest.mark.parametrize("format", [2, 3])
def test_forged_words_are_never_shown_as_confirmed(saved, format):
    path = saved(format, scope="for every real p, x")
    assert oc.load_report(path).outcomes[0].scope == WORDS
    shown = CliRunner().invoke(app, ["replay", str(path)]).stdout
    assert f"proof confirmed, {WORDS}\n" in shown and "every real" not in shown
    assert "displays another scope" in shown and "its own text is not" in shown


def test_words_that_are_edited_in_the_file_fail(saved):
    path = saved()
    path.write_text(path.read_text().replace("every law", "every real"))
    assert "has been changed" in replayed(path).failure


def test_unreadable_constraints_open_without_a_scope(saved):
    (opened,) = oc.load_report(saved(needs={"x": ["nothing"]})).outcomes
    assert opened.scope is None and "cannot be read" in opened.notes[-1]


@pytest.fixture
def reworded(monkeypatch):
    def in_words(*arguments, words=scope.in_words):
        return f"whenever {words(*arguments).replace('every', 'any')}"

    return lambda: monkeypatch.setattr(scope, "in_words", in_words)


@pytest.mark.parametrize("format", [2, 3])
def test_a_proof_outlives_the_wording_of_its_scope(saved, reworded, format):
    path = saved(format)
    reworded()
    result = replayed(path)
    assert result.confirmed and result.scope.startswith("whenever for any")
    assert oc.load_report(path).outcomes[0].scope == result.scope


@pytest.mark.slow
@pytest.mark.parametrize("name", ["0.1.0/format-1.json", "0.2.0/format-2.json"])
def test_a_release_s_proofs_outlive_it_too(reworded, name):
    reworded()
    claims = [x for x in json_format.read(RELEASES / name)[1] if x.outcome.verdict == "proved"]
    results = replay.recheck(claims, replay.find_proofs(claims))
    assert results and all(x.confirmed and x.scope.startswith("whenever") for x in results)


def test_the_lines_of_a_chain_are_worded_from_their_data_too(tmp_path):
    chain = oc.claim(x=oc.Real(0, 1))(lambda x: fn.chain(x**2, "<=", x, "<=", 1)).prove(cases=50)
    steps = tuple(replace(step, scope="for every real x") for step in chain.steps)
    report = oc.Report("", (replace(chain, steps=steps),), 0, "quick")
    (tmp_path / "r.json").write_text(json_format.dumps(report))
    assert oc.load_report(tmp_path / "r.json").outcomes == (chain,)
