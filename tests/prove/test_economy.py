"""The provers do not do again what they have done, nor what they can see to be in vain."""

from collections import Counter

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.hints import have, use
from otcheck.kernel.proof import certificate, rules
from otcheck.kernel.proof.symbols import NON_NEGATIVE, POSITIVE
from otcheck.prove.failure import NoProofError
from otcheck.prove.indices.budget import WorkBudget
from otcheck.prove.indices.library import NoLemmas
from otcheck.prove.indices.needed_signs import needed_signs
from otcheck.prove.indices.products import Combiner
from otcheck.prove.indices.prover import further
from otcheck.prove.library import LEMMAS
from otcheck.prove.tactic import first
from otcheck.prove.tactics import combine
from otcheck.prove.tactics import lemmas as lemma_tactics
from otcheck.prove.tactics.finder import Finder
from otcheck.prove.tactics.strategy import STRATEGY

D, LAW = oc.Dim(2, 4), oc.Simplex("d")


def found(claim):
    return claim._provable._in_indices()


def calls_of(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(args) or function(*args))
    return calls


@pytest.mark.slow
def test_a_transport_problem_is_compared_with_its_reverse():
    @oc.claim(d=D, n=D, r=LAW, c=oc.Simplex("n"), M=oc.Cost("d", columns="n"))
    def reversed_problem(r, c, M):
        return fn.exact_ot(r, c, M).cost == fn.exact_ot(c, r, M.T).cost

    assert reversed_problem._provable.prove().work < 2000


def test_a_problem_and_its_reverse_differ_under_the_same_uneven_cost():
    @oc.claim(d=D, r=LAW, c=LAW, M=oc.Cost("d"))
    def uneven(r, c, M):
        return fn.exact_ot(r, c, M).cost <= fn.exact_ot(c, r, M).cost

    with pytest.raises(NoProofError):
        found(uneven)


def test_a_proof_is_not_replayed_without_a_sign_that_it_plainly_uses(monkeypatch):
    number, positive = oc.Real(-1, 1), oc.Real(0.1, 1)

    @oc.claim(a=positive, b=positive, idle=positive, x=number, y=number)
    def scaled(a, b, idle, x, y):
        return fn.implies(x <= y, a * x / b + idle <= a * y / b + idle)

    checks = calls_of(monkeypatch, certificate, "check")
    proved = found(scaled)
    assert needed_signs(proved.theorem.derivation) == {"a": NON_NEGATIVE, "b": POSITIVE}
    assert proved.theorem.needs == {("a", "non-negative"), ("b", "above zero")}
    assert len(checks) == 3


def test_the_prover_translates_an_instance_once(monkeypatch):
    @oc.claim(x=oc.Real(-1, 1))
    def tangent(x):
        return fn.exp(3 * x) >= 1 + 3 * x

    tangent.hints(lambda x: use(oc.lemmas.exp_tangent, x=3 * x, y=0 * x))
    oc.lemmas.exp_tangent._provable.prove()
    calls = calls_of(monkeypatch, rules, "conclusions")
    found(tangent)
    assert set(Counter(symbols for symbols, *_ in calls).values()) == {1}


def test_the_stages_do_not_repeat_a_combination_that_has_no_weights(monkeypatch):
    @oc.claim(d=D, r=LAW, c=LAW)
    def beyond_products(r, c):
        return fn.l1(r - c) ** 2 <= 2 * fn.kl(r, c)

    searches = calls_of(monkeypatch, Combiner, "search")
    statement, budget = beyond_products._provable.statement, WorkBudget(10_000)
    with pytest.raises(NoProofError):
        Finder(statement, [], NoLemmas(), budget, strategy=combine.briefly).find()
    goals = [(y.symbols, y.claim, frozenset(x.relation for x in y.facts)) for y, _ in searches]
    assert len(set(goals)) == len(goals) > 0


def test_a_sign_that_a_case_gives_to_a_lemma_is_not_asked_of_the_domain():
    needs = LEMMAS["hoeffding-lemma"]._provable.from_hints().theorem.needs
    assert {name for name, _ in needs} == {"w"}


def test_a_hint_that_the_core_cannot_follow_gets_every_tactic_before_more_effort():
    @oc.claim(x=oc.Real(-1, 1), y=oc.Real(-1, 1))
    def squares(x, y):
        return 2 * x * y <= x**2 + y**2 + 1

    squares.hints(lambda x, y: have(2 * x * y <= x**2 + y**2))
    provable, efforts = squares._provable, set()
    strategy = first([lambda task: efforts.add(task.effort), further(STRATEGY)])
    budget = WorkBudget(10_000)
    Finder(provable.statement, provable.stated, NoLemmas(), budget, strategy=strategy).find()
    assert efforts == {150}


def with_lines():
    @oc.claim(d=D, x=oc.Real(0, 1, "d"), y=oc.Real(-1, 1, "d"), p=LAW, expect="proved")
    def weighted(x, y, p):
        return fn.sum(p * (x + 2 * y - y**2)) <= 2

    @weighted.hints
    def _(x, y, p):
        yield have(2 * y - y**2 <= 1)
        yield have(fn.sum(p * x) <= 1)

    return weighted


def test_a_line_takes_its_proof_from_that_of_the_claim(monkeypatch):
    searches = calls_of(monkeypatch, Finder, "find")
    outcome = with_lines().check(budget="quick")
    assert [x.verdict for x in (outcome, *outcome.steps)] == ["proved"] * 3
    assert len(searches) == 1
    free, bounded = (x.needs["x"] for x in outcome.steps)
    assert not free
    assert "upper" in bounded


def test_a_line_is_proved_alone_if_the_kernel_rejects_what_came_with_the_claim():
    claim = with_lines()._provable
    first, second = claim.outline.haves
    lines = [
        claim.of_have(x, claim.outline.line_of((), x.condition), (), ()) for x in (first, second)
    ]
    lines[1].derived = claim.prove().line_proofs[lines[0].statement.steps]
    assert ("x", "upper") in lines[1].prove().theorem.needs


def test_a_hinted_event_is_compared_with_the_goal_before_other_lemmas_are_matched(monkeypatch):
    @oc.claim(d=D, p=LAW, x=oc.Real(0, 1, "d"), y=oc.Real(0, 1, "d"), t=oc.Real(0, 1))
    def rarer(p, x, y, t):
        likelier = fn.probability(p, x + y > 1)
        return fn.implies(likelier <= t, fn.probability(p, x > 1) <= t)

    rarer.hints(lambda x, y: have(x <= x + y))
    rounds = calls_of(monkeypatch, lemma_tactics, "from_library")
    assert "lemmas/likelier" in [x["id"] for x in found(rarer).proof["lemmas"]]
    assert not rounds
