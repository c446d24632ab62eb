"""Each `have` is searched and proved as a line of its own."""

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.hints import have, sampled, split, square
from otcheck.kernel.meaning.stored import decode_statement
from otcheck.kernel.proof import check as kernel
from otcheck.prove import provable
from otcheck.prove.indices.budget import WorkBudget
from otcheck.prove.reals import finder

pytestmark = pytest.mark.usefixtures("without_special_functions")

UNIT, SIGNED, SIZE, FEW = oc.Real(0, 1), oc.Real(-1, 1), oc.Dim(2, 3), {"cases": 500}
VECTOR, LAW = oc.Real(-1, 1, "d"), oc.Simplex("d")


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    """Several lines are meant to stay open."""
    monkeypatch.setattr(provable, "WorkBudget", lambda work: WorkBudget(work / 10))
    monkeypatch.setattr(finder, "WORK", finder.WORK // 10)


def checked(function, hints, **domains):
    claim = oc.claim(id="claim", **domains)(function)
    claim.hints(hints)
    return claim.check(**FEW)


def verdicts(outcome):
    return [step.verdict for step in outcome.steps]


def test_a_false_line_has_a_witness_and_a_note_even_where_the_claim_is_proved():
    def lines(x):
        yield have(x * x <= x)
        yield square(x)
        yield have(x <= x * x)

    outcome = checked(lambda x: x**3 <= 1, lines, x=UNIT)
    assert (outcome.verdict, verdicts(outcome)) == ("proved", ["proved", "refuted"])
    assert 0 < outcome.steps[1].witness["x"] < 1
    assert outcome.conclusion is None
    line = f"test_haves.py, line {lines.__code__.co_firstlineno + 3}"
    assert outcome.steps[1].source == line
    assert any(line in note and "false" in note for note in outcome.notes)
    proved = outcome.steps[0]
    assert kernel.check(decode_statement(proved.statement), proved.proof.certificate)


def test_the_lines_of_a_false_claim_show_where_its_proof_goes_wrong():
    def lines(x):
        return [have(x <= 2 * x), have(2 * x <= 1)]

    outcome = checked(lambda x: x <= 0.5, lines, x=UNIT)
    assert (outcome.verdict, verdicts(outcome)) == ("refuted", ["proved", "refuted"])


def test_lines_are_searched_with_proving_off():
    claim = oc.claim(x=UNIT)(lambda x: x <= 1)
    claim.hints(lambda x: [have(x >= 0), have(x >= 0.5)])
    (outcome,) = oc.verify(claim, budget="quick", prove=False).outcomes
    assert verdicts(outcome) == ["supported", "refuted"]


def test_a_line_stands_under_the_assumptions_of_the_claim():
    def lines(x):
        return [have(x >= 0.25), have(x >= 0.75)]

    outcome = checked(lambda x: fn.implies(x >= 0.5, x * x >= 0.25), lines, x=UNIT)
    assert verdicts(outcome) == ["proved", "refuted"]
    assert outcome.steps[1].witness["x"] >= 0.5


def test_a_line_need_hold_under_the_assumptions_of_one_clause():
    def claim(x):
        return fn.implies(x >= 0, x**3 >= 0), fn.implies(x <= 0, x**3 <= 0)

    def lines(x):
        return [have(abs(x) == x), have(abs(x) == -x), have(x * x >= 0.5)]

    assert verdicts(checked(claim, lines, x=SIGNED)) == ["proved", "proved", "refuted"]


def test_a_line_after_a_split_need_hold_in_one_case():
    def lines(x):
        yield have(x > 0)
        yield split(x > 0)
        yield have(abs(x) == x)
        yield have(abs(x) == -x)
        yield have(x * x >= 0.5)

    outcome = checked(lambda x: x <= abs(x), lines, x=SIGNED)
    assert verdicts(outcome) == ["refuted", "proved", "proved", "refuted"]


def test_a_line_of_a_proof_by_contradiction_is_not_called_false():
    def lines(r):
        yield split(r @ r > 1)
        yield have(2 * (r @ r) > 2)

    outcome = checked(lambda r: r @ r <= 1, lines, d=SIZE, r=LAW)
    assert (outcome.verdict, verdicts(outcome)) == ("proved", ["proved"])


def test_a_line_beside_an_assumption_on_each_entry_is_about_that_entry():
    def claim(x):
        return fn.implies(x >= 0, x**3 >= 0, entrywise=True)

    def lines(x):
        return [have(2 * x >= 0), have(fn.sum(x) >= 0)]

    assert verdicts(checked(claim, lines, d=SIZE, x=VECTOR)) == ["proved", "refuted"]


def test_a_line_is_read_with_the_zeros_of_a_hint():
    def lines(x):
        yield have(x * x / x == x)
        yield have(fn.log(x) * fn.indicator(x == 0) == 0)
        yield have(x / x == 1)

    outcome = checked(lambda x: x * x <= x, lines, x=UNIT)
    assert "refuted" not in verdicts(outcome)[:2]
    assert verdicts(outcome)[0] == "proved"
    assert verdicts(outcome)[2] == "refuted"


def test_a_line_on_the_order_of_a_sample_says_that_it_cannot_be_searched():
    def lines(m, a):
        return have(sampled(a, m) <= 1)

    outcome = checked(lambda m, a: a <= m, lines, m=SIZE, a=oc.Real(0, 1, (2, 2)))
    assert verdicts(outcome) == ["inconclusive"]
    assert "cannot be searched" in outcome.steps[0].reason


def test_a_chain_in_a_line_has_its_own_steps():
    def lines(x):
        return have(fn.chain(x**3, "<=", x, "<=", x * x, "<=", 1))

    (line,) = checked(lambda x: x**3 <= 1, lines, x=UNIT).steps
    assert (line.verdict, verdicts(line)) == ("refuted", ["proved", "refuted", "proved"])
    assert line.conclusion.verdict == "proved"


def test_the_lines_beside_a_chain_are_steps_of_its_conclusion_and_a_false_one_is_noted():
    def claim(x):
        return fn.chain(x * x, "<=", x, "<=", 1)

    outcome = checked(claim, lambda x: have(x >= 0.5), x=UNIT)
    assert (verdicts(outcome), verdicts(outcome.conclusion)) == (["proved"] * 2, ["refuted"])
    assert any("false" in note for note in outcome.notes)


@pytest.mark.usefixtures("little_work")
def test_it_is_said_when_only_the_open_lines_are_left():
    def lines(r):
        yield have(r <= 1)
        yield have(fn.sqrt(r) >= r * (1 - fn.log(r) / 2))

    def claim(r):
        return fn.sum(fn.sqrt(r)) >= 1 - r @ fn.log(r) / 2 + fn.sum(fn.lambertw(r) - r)

    def with_lambert(r):
        yield from lines(r)
        yield have(fn.lambertw(r) <= r)

    outcome = checked(claim, with_lambert, d=SIZE, r=oc.Simplex("d", positive=True))
    assert (outcome.verdict, outcome.steps[2].verdict) == ("supported", "supported")
    assert any("follows from its lines" in note for note in outcome.notes)


def test_nothing_is_said_to_follow_from_lines_that_do_not_give_it():
    def lines(x):
        return have(fn.lambertw(x) <= 2 * x)

    outcome = checked(lambda x: fn.lambertw(x) <= x, lines, x=UNIT)
    assert verdicts(outcome) == ["supported"]
    assert not any("follows" in note for note in outcome.notes)


def test_a_line_that_needs_calculus_serves_a_claim_for_every_size_and_its_users():
    lemma = oc.claim(d=oc.Dim(1, 100), r=LAW, t=UNIT)(
        lambda r, t: r @ r * (1 + t + t**2 / 2) <= r @ r * fn.exp(t)
    )
    assert lemma.prove(**FEW).verdict == "supported"
    lemma.hints(lambda t: have(1 + t + t**2 / 2 <= fn.exp(t)))
    assert lemma._provable.proved()
    outcome = lemma.check(**FEW)
    assert (outcome.verdict, verdicts(outcome)) == ("proved", ["proved"])
