"""A chain is shown as a paper shows it, and a proof opens as its author's lines."""

import io
import sys
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

import otcheck as oc
from otcheck import fn
from otcheck.outcomes import display
from otcheck.outcomes.lines import arranged, has_work_left
from otcheck.outcomes.lines_text import written
from otcheck.outcomes.standing import Standing, headline
from tests.report.displays import UNIT, checked

LAWS = {"d": oc.Dim(2, 3), "r": oc.Simplex("d"), "c": oc.Simplex("d")}


def searched(function, **domains):
    return oc.claim(id="claim", **domains)(function).check(cases=200)


def flat(outcome):
    return " ".join(str(outcome).split())


def test_a_chain_is_aligned_with_a_mark_on_each_line_and_one_witness():
    assert str(checked("slip")).splitlines()[2:10] == [
        "  assuming x ≥ 1/4",
        "               x³",
        "  1 proved   ≤ x",
        "  2 REFUTED  ≤ x²" + "(by Jensen)".rjust(63),
        "               witness: x = 1/2",
        "               lhs: 1/2, rhs: 1/4, certified margin: 1/4",
        "  3 proved   ≤ 1",
        "  conclusion: proved",
    ]
    assert str(checked("slip")).count("witness") == 1


def test_the_conclusion_tells_a_faulty_step_from_a_false_result():
    assert "Line 2 is false, but the result stands" in flat(checked("slip"))
    assert "The result itself is false" in flat(checked("false_result"))
    assert "The result follows from the lines" in flat(checked("sound"))
    unproved = searched(lambda x: fn.chain(x, "<=", x * x, "<=", 1), x=UNIT)
    assert "may stand: no counterexample" in flat(unproved) and "not a proof" in flat(unproved)
    assert display.mark(checked("slip")) == "line 2 false, conclusion proved: "


def test_a_false_clause_beside_a_chain_keeps_its_witness():
    outcome = searched(lambda x: (fn.chain(x * x, "<=", x, "<=", 1), x <= 0.5), x=UNIT)
    assert "and x ≤ 1/2" in flat(outcome) and "witness: x = 1" in flat(outcome)


def test_a_chain_of_one_link_has_one_witness():
    assert flat(searched(lambda x: fn.chain(x, "<=", 0.5), x=UNIT)).count("witness:") == 1


def test_an_inconclusive_line_gives_its_reason():
    outcome = searched(lambda x: fn.chain(fn.log(x), "<=", x, "<=", 1), x=oc.Real(-1, 1))
    assert "log is undefined" in flat(outcome).split("1 inconclusive")[1].split("2 supported")[0]


def test_a_note_that_stands_under_a_line_is_not_repeated():
    slip = checked("slip")
    steps = (replace(slip.steps[0], notes=("Shared.",)), *slip.steps[1:])
    text = str(replace(slip, steps=steps, notes=("Shared.", "Its own.")))
    assert (text.count("Shared."), text.count("Its own.")) == (1, 1)


def test_a_false_have_shows_its_witness_under_a_proved_claim():
    outcome = checked("hinted")
    assert outcome.as_expected and has_work_left(outcome) and not has_work_left(checked("sound"))
    text = " ".join(display.outcome(outcome, steps=False).split())
    assert text.count("x ≥ 1/4") == 1
    assert "witness: x = 1/2" in text.split("2 REFUTED have x ≤ x x")[1].split("3 proved")[0]


def test_a_proof_opens_as_its_lines_and_lemmas_and_keeps_all_its_steps():
    outcome = checked("by_lemma")
    assert "by lemmas/pinsker ‖p − q‖₁²/2 ≤ KL(p ‖ q)" in flat(outcome)
    assert f"{len(outcome.proof.steps)} routine steps" in flat(outcome)
    assert outcome.proof.steps[-1] not in flat(outcome)
    assert outcome.proof.steps[-1] in str(outcome.proof)


def long_chain(x, y):
    term = sum((x + k) ** 2 * fn.sqrt(y + k) for k in range(1, 12))
    return fn.chain(term, fn.link("<=", "a long label " * 9), term + 1, "<=", x)


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_long_terms_are_written_out_and_wrap_at_80_columns(monkeypatch, encoding):
    outcome = searched(long_chain, x=UNIT, y=UNIT)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    text = str(outcome)
    assert max(map(len, text.splitlines())) <= 80 and text.encode(encoding)
    assert "(x + 11)" in text.split("1 supported")[1].split("2 REFUTED")[0]


def test_an_ascii_terminal_keeps_powers_and_indices_apart(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert display.printable("Σᵢ xᵢ² ≤ λ⟨u, v⟩⁻¹") == "sum_i x_i^2 <= lambda<u, v>^{-1}"


def test_the_notebook_typesets_each_term_once_and_folds_the_routine_steps():
    page = BeautifulSoup(checked("slip")._repr_html_(), "html.parser")
    assert [x.get_text() for x in page.find_all("msup")] == ["x3", "x2"]
    assert page.get_text().count("witness") == 1 and "(by Jensen)" in page.get_text()
    page = BeautifulSoup(checked("by_lemma")._repr_html_(), "html.parser")
    assert "By the lemma lemmas/pinsker" in page.get_text() and not page.details.has_attr("open")


def test_a_label_stays_text():
    label = "<script>alert(1)</script>\x1b[31m"
    outcome = searched(lambda x: fn.chain(x, fn.link("<=", label), 1), x=UNIT)
    page = BeautifulSoup(outcome._repr_html_(), "html.parser")
    assert page.script is None
    for text in (page.get_text(), str(outcome)):
        assert r"<script>alert(1)</script>\x1b[31m" in text


def test_a_display_that_restates_a_finding_is_counted_apart():
    outcomes = checked("false_result"), replace(checked("slip"), restates=("false-result",))
    assert (
        headline(map(Standing.of, outcomes), 0) == "1 refuted, 1 faulty display: all as expected."
    )


def test_kroneckers_delta_does_not_look_like_a_variable():
    claim = oc.claim(**LAWS, delta=UNIT)(lambda r, c, delta: fn.max(r) * delta <= 1)
    steps = claim.prove(cases=50).proof.steps
    assert any("𝟏ᵢ₌ⱼ" in step for step in steps)
    assert not any("δᵢ" in step or "as δ is" in step for step in steps)


def test_the_constant_e_does_not_look_like_a_variable_that_a_line_leaves_out():
    def chain(x):
        return fn.chain(fn.exp(x), "<=", fn.exp(1), "<=", 3)

    plain = oc.claim(x=UNIT)(chain)
    beside = oc.claim(x=UNIT, e=oc.Real(0, 1, 2))(lambda x, e: chain(x))
    first, second = (" ".join(x.prove(cases=50).steps[1].proof.steps) for x in (plain, beside))
    assert "exp(1)" not in first and "exp(1)" in second


def test_a_term_breaks_outside_bars_and_not_after_a_summation_sign():
    def claim(first, second, third):
        gaps = abs(first[0] - second[0]) + abs(second[1] - third[1]) + abs(third[0] - first[1])
        total = fn.sum(first * second * third) * fn.sum(second * third * third * first)
        return fn.chain(gaps, "<=", 3 + total * fn.sum(first * third), "<=", 99)

    vector = oc.Real(0, 1, 2)
    outcome = searched(claim, first=vector, second=vector, third=vector)
    for width in range(48, 79):
        lines = written(arranged(outcome), width)
        assert all(line.count("|") % 2 == 0 and not line.endswith("Σᵢ") for line in lines)


def test_the_reason_of_an_inconclusive_line_is_given_once():
    outcome = searched(lambda x: fn.chain(fn.log(x), "<=", x, "<=", 1), x=oc.Real(-1, 1))
    assert flat(outcome).count("log is undefined") == 1


def test_a_note_under_a_chain_is_wrapped_like_the_chain():
    outcome = replace(checked("slip"), notes=("A long note. " * 20,))
    assert max(map(len, str(outcome).splitlines())) <= 80
    assert flat(outcome).count("A long note.") == 20
