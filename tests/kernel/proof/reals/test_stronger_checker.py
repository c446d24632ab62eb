"""Certificates outlive a checker for which more is evident."""

import json
from pathlib import Path

from otcheck.fn import implies, log
from otcheck.kernel.meaning.stored import decode_statement
from otcheck.kernel.proof.reals import check
from otcheck.prove.reals import describe
from tests.kernel.proof.reals.forging import EVIDENT, minus, replay, slope, step
from tests.kernel.proof.reals.stronger import strengthen
from tests.releases.recorded import files

REPORTS = [*files("format-*.json"), *Path(__file__).parents[4].glob("reports/**/report.json")]


def stored_proofs(data, statement=None):
    """Each certificate in real variables within a report, with its statement.

    Those within a proof by loops or about inner problems are of goals, which are not stored.
    """
    if isinstance(data, dict):
        if data.get("method") in ("loop", "inner"):
            return
        statement = data.get("statement") or statement
        if data.get("method") == "reals" and "steps" in data:
            yield decode_statement(statement), data
        data = list(data.values())
    if isinstance(data, list):
        for part in data:
            yield from stored_proofs(part, statement)


def test_the_stored_proofs_of_every_release_stand(monkeypatch):
    proofs = [x for path in REPORTS for x in stored_proofs(json.loads(path.read_text("utf-8")))]
    assert len(proofs) >= 15
    needs = [check(*proof).needs for proof in proofs]
    strengthen(monkeypatch)
    assert [check(*proof).needs for proof in proofs] == needs


def test_a_case_that_is_empty_needs_no_proof():
    """Had its emptiness been missed, the step for it would have used its assumption."""
    by_assumption = step("combination", products=[["1", minus("x", "2")]])
    cuts = [["x", "1/2"], ["x", "1/4"], None, None, ["x", "3/4"], None, None]
    proof = step(
        "cases", by_assumption, step("bisection", cuts=cuts), term=minus("x", "2"), signs=">"
    )
    ((_, inference),) = replay(lambda x: x * x - x + 0.3 > 0, proof).cases
    assert [premise.rule for premise in inference.premises] == ["evident", "bisection"]


def test_a_step_that_fails_is_harmless_where_the_goal_is_evident():
    needless = slope("x", "1")
    ((_, inference),) = replay(lambda x: x >= 0, needless).cases
    assert inference.rule == "evident"


def test_a_cut_outside_the_box_leaves_an_empty_half():
    cuts = [["x", "-5"], None, ["x", "1/2"], ["x", "1/4"], None, None, ["x", "3/4"], None, None]
    assert replay(lambda x: x * x - x + 0.3 > 0, step("bisection", cuts=cuts))


def test_a_step_that_fails_is_harmless_where_the_facts_contradict_one_another():
    """The second fact leaves the first no sign, and the claim has no value there."""
    by_cases = step("cases", EVIDENT, EVIDENT, term=minus("s", "1/2"), signs=">")
    proof = step("cases", by_cases, EVIDENT, term=minus("1/8", ("power", "s", "2")), signs=">=")
    derivation = replay(lambda s: implies(s * s <= 0.125, implies(s > 0.5, log(-s) > 0)), proof)
    assert "cannot all hold" in " ".join(describe(derivation))
