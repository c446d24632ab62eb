"""Stored proofs: how they are replayed, and how they are shown."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

import otcheck as oc
from otcheck import fn
from otcheck.cli import app
from otcheck.kernel.proof.check import Theorem
from otcheck.outcomes.outcome import Proof
from otcheck.report import json_format, replay, shared_lemmas
from tests.report import forged

pytestmark = pytest.mark.usefixtures("replay_in_process")

FORMAT_1 = Path(__file__).parents[1] / "releases" / "0.1.0" / "format-1.json"


@pytest.fixture(scope="module")
def report():
    laws = {"d": oc.Dim(2, 3), "p": oc.Simplex("d"), "q": oc.Simplex("d")}
    indices = oc.claim(id="indices", **laws)(lambda p, q: fn.l1(p - q) ** 2 <= 3 * fn.kl(p, q))
    indices.hints(lambda p, q: oc.hints.use(oc.lemmas.pinsker, p=p, q=q))
    claims = (
        indices,
        oc.claim(id="reals", x=oc.Real(0, 1))(lambda x: fn.exp(-x) <= 1 - x + x * x / 2),
        oc.claim(id="exhaustion", n=oc.Dim(4, 9))(lambda n: fn.eigvalsh([[n]])[0] <= 2 * n),
        oc.claim(id="false", x=oc.Real(0, 1), expect="refuted")(lambda x: x <= x**2),
    )
    return oc.verify(*claims, budget="quick", jobs=1, prove=True)


@pytest.fixture
def claims(report):
    """Each with its lemmas written out, so that it can be saved alone."""
    data = json.loads(json_format.dumps(report))
    return {x["id"]: x for x in shared_lemmas.unfold(data["claims"], data["lemmas"])}


@pytest.fixture
def save(tmp_path):
    def save(*claims, format=3):
        (tmp_path / "r.json").write_text(json.dumps(forged.report(*claims, format=format)))
        return tmp_path / "r.json"

    return save


def command(path):
    return CliRunner().invoke(app, ["replay", str(path)], catch_exceptions=False)


def test_a_proof_by_each_method_is_confirmed(claims, save):
    for id in ("indices", "reals", "exhaustion"):
        assert claims[id]["proof"]["certificate"]["method"] == id
        assert claims[id]["fingerprint"] == forged.fingerprint(claims[id])
    result = command(path := save(*claims.values()))
    assert result.exit_code == 0
    assert "indices: proof confirmed, for every d ≥ 1 and every law p, q\n" in result.stdout
    assert result.stdout.endswith("3 of 3 proofs confirmed.\n1 of 1 refutations confirmed.\n")
    assert "displays" not in result.stdout
    results = oc.replay(path)
    assert [x.id for x in results if x.confirmed] == ["false", "indices", "reals", "exhaustion"]
    assert results[1].scope == claims["indices"]["scope"]


def make_strict(claim):
    claim["statement"]["steps"][-1]["relation"] = "<"


@pytest.mark.parametrize(
    ("id", "edit", "cause"),
    [
        ("indices", make_strict, "the proof does not stand"),
        ("reals", make_strict, "the proof does not stand"),
        ("indices", lambda x: x["proof"]["certificate"].update(lemmas=[]), "does not stand"),
        ("reals", lambda x: x["proof"].update(certificate={}), "does not stand"),
        ("exhaustion", lambda x: x["statement"]["variables"]["n"].update(lo=-9), "does not stand"),
        ("reals", lambda x: x.update(scope="for every real x"), "another scope"),
        ("reals", lambda x: x["needs"].update(x=[]), "another scope"),
        ("reals", lambda x: x.update(needs=None), "another scope"),
        ("reals", lambda x: x.update(proof=None), "it has no proof"),
        ("reals", lambda x: x.update(verdict="supported"), "calls the claim supported"),
        ("false", lambda x: x.update(verdict="proved"), "it has no proof"),
    ],
)
def test_a_forgery_fails_even_with_a_new_fingerprint(claims, save, id, edit, cause):
    edit(claims[id])
    assert cause in forged.objection(save(forged.signed(claims[id])))


def test_a_failed_proof_fails_the_call_and_the_command(claims, save):
    make_strict(claims["reals"])
    path = save(*claims.values())
    assert [x.id for x in oc.replay(path) if not x.confirmed] == ["reals"]
    result = command(path)
    assert result.exit_code == 1
    assert "2 of 3 proofs confirmed." in result.stdout


def test_other_steps_than_the_certificates_fail_and_are_replaced(claims, save):
    claim = claims["indices"]
    first, claim["proof"]["steps"] = claim["proof"]["steps"][0], ["Obvious."]
    assert "the report has been changed" in forged.objection(save(claim))
    result = command(save(forged.signed(claim)))
    assert result.exit_code == 1
    assert f"displays other steps; these were checked:\n  1. {first}\n" in result.stdout


def test_a_proof_and_a_witness_that_both_stand_are_an_internal_error(claims, save, monkeypatch):
    path = save(forged.signed(claims["false"] | {"proof": claims["reals"]["proof"]}))
    assert "the proof does not stand" in forged.objection(path)
    monkeypatch.setattr(replay.proof, "check", lambda *_: Theorem(frozenset(), "reals", None))
    with pytest.raises(oc.SoundnessError, match="both the proof and the witness of 'false'"):
        replay.recheck(json_format.read(path)[1])


def test_a_proof_over_a_users_function_cannot_be_replayed(tmp_path):
    @oc.function(rigorous=lambda x: 2 * x)
    def double(x):
        return 2 * x

    claim = oc.claim(n=oc.Dim(1, 3))(lambda n: double(n) >= n)
    report = oc.verify(claim, budget="quick", prove=True)
    assert report.outcomes[0].verdict == "proved"
    (tmp_path / "r.json").write_text(json_format.dumps(report))
    assert "its proof cannot be replayed: it uses double" in forged.objection(tmp_path / "r.json")


def test_format_1_stays_so_when_written_again_and_its_proofs_are_found(tmp_path):
    old = oc.load_report(FORMAT_1)
    proved = tuple(outcome for outcome in old.outcomes if outcome.verdict == "proved")
    assert all("by sympy" in x.scope for x in proved)
    (tmp_path / "r.json").write_text(json_format.dumps(replace(old, outcomes=proved)))
    stored = json_format.read(tmp_path / "r.json")[1]
    results = replay.recheck(stored, replay.find_proofs(stored))
    assert [(x.format, y.confirmed) for x, y in zip(stored, results, strict=True)] == [
        (1, True)
    ] * 4


def test_a_false_claim_that_format_1_calls_proved_fails(claims, save):
    claim = claims["false"] | {"verdict": "proved", "witness": None, "fingerprint": None}
    result = command(save(claim, format=1))
    assert result.exit_code == 1
    assert "the provers found none" in result.stdout and "0 of 1 proofs" in result.stdout


def test_steps_are_numbered_flat_unless_they_are_indented():
    assert str(Proof({}, ("a", "b, from (1)"))) == "1. a\n2. b, from (1)"
    nested = Proof({}, ("If x:", "  a", "  If y:", "    b", "  c", "Else:", "  d"))
    labels = [line.rpartition(". ")[0] for line in str(nested).splitlines()]
    assert labels == ["1", "  1.1", "  1.2", "    1.2.1", "  1.3", "2", "  2.1"]


def test_an_outcome_shortens_a_long_proof_and_the_proof_has_all(report):
    proof = Proof({}, (*(f"step {n}" for n in range(1, 100)), "word " * 100 + "end"))
    outcome = replace(report.outcomes[0], proof=proof)
    shown = str(outcome)
    assert outcome.scope in shown and "1. step 1\n" in shown and "99. step 99\n" in shown
    assert "84 more steps" in shown and "step 50" not in shown and "word end" not in shown
    for whole in (str(proof), outcome._repr_html_()):
        assert "50. step 50\n" in whole and "word end" in whole


def test_a_checked_proof_is_not_said_to_rest_on_a_refuted_step(report, tmp_path):
    proved, *_, false = report.outcomes
    oc.write_report(replace(report, outcomes=(replace(proved, uses=("false",)), false)), tmp_path)
    page = (tmp_path / "report.md").read_text("utf-8")
    assert "Unlike the proof below, the original one rests on the refuted step" in page


def test_a_scope_lists_the_axioms_that_the_proof_uses():
    @oc.claim(d=oc.Dim(2, 3), M=oc.Metric("d"))
    def axioms(M):
        return M == M.T, fn.diag(M) == 0, M[:, None, :] <= M[:, :, None] + M[None, :, :]

    scope = axioms.prove(cases=300).scope
    assert scope.endswith(" with a zero diagonal, symmetry and the triangle inequality")


def test_pages_fold_the_steps_and_keep_them_text(report, tmp_path):
    hostile = "<script>alert(1)</script> ``` $x$ </details>"
    outcome = replace(report.outcomes[0], proof=Proof({}, ("Cases:", f"  {hostile}")))
    oc.write_report(replace(report, outcomes=(outcome,)), tmp_path)
    for html in ((tmp_path / "report.html").read_text("utf-8"), outcome._repr_html_()):
        page = BeautifulSoup(html, "html.parser")
        assert any(f"1.1. {hostile}" in fold.get_text() for fold in page.find_all("details"))
        assert outcome.scope in page.get_text()
    markdown = (tmp_path / "report.md").read_text("utf-8")
    assert f"</summary>\n\n````text\n1. Cases:\n  1.1. {hostile}\n````" in markdown
    assert "Proved for every d ≥ 1 and every law p, q." in markdown
