"""A kernel that is broken on purpose accepts a false claim. Coq does not."""

import copy
from dataclasses import replace

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.export.checking import CoqError
from otcheck.export.proving.prover import Prover
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.stored import decode_statement, encode_statement
from otcheck.kernel.proof import certificate, rules, theories
from otcheck.kernel.proof import check as kernel
from otcheck.kernel.proof.symbols import Sign, Symbols
from otcheck.kernel.proof.terms import Poly
from otcheck.language.trace import trace
from otcheck.outcomes.proof import Proof
from tests.export import cases

pytestmark = pytest.mark.slow

DOMAINS = {"d": cases.SIZE, "x": cases.VECTOR, "y": cases.VECTOR}
EVIDENT = {
    "method": "indices",
    "certificate": {
        "general": ["d"],
        "signs": {},
        "divergences": [],
        "parts": [{"symbols": [], "steps": [], "goals": []}],
    },
    "lemmas": [],
}


def forged(claim, proof=EVIDENT):
    """A false claim, with a certificate that the kernel rejects as long as it is whole."""
    statement = trace(lambda d, x, y: claim(x, y), DOMAINS)
    with pytest.raises(RejectedError):
        kernel.check(statement, proof)
    stored = encode_statement(statement)
    return oc.Outcome("false", oc.Verdict.PROVED, statement=stored, proof=Proof(proof, ()))


def proof_of_young():
    """A copy, with its step that combines the squares."""
    proof = copy.deepcopy(cases.outcome(cases.young).proof.certificate)
    (step,) = (x for x in proof["certificate"]["parts"][0]["steps"] if x["rule"] == "combine")
    return proof, step


def never_add_up(monkeypatch):
    monkeypatch.setattr(rules, "combine", lambda symbols, claim, products: rules.Fact(claim))


def assert_only_coq_rejects(outcome, folder):
    kernel.check(decode_statement(outcome.statement), outcome.proof.certificate)
    assert oc.export_proofs(outcome, folder).theorems
    with pytest.raises(CoqError, match=r"Part1\.v") as refusal:
        oc.export_proofs(outcome, folder, check=True, jobs=1)
    assert '= true"' in str(refusal.value), "Coq's normaliser should be what refuses"


def test_a_rule_of_signs_that_takes_any_product_for_a_square(monkeypatch, coq_folder):
    outcome = forged(lambda x, y: fn.sum(x * y) >= 0)
    monkeypatch.setattr(Symbols, "term_sign", lambda symbols, term: Sign.NON_NEGATIVE)
    assert_only_coq_rejects(outcome, coq_folder)


def test_a_rule_that_combines_without_adding_up(monkeypatch, coq_folder):
    proof, step = proof_of_young()
    (mixed,) = (term for term in step["claim"]["poly"] if term[0] == "-2")
    mixed[0] = "-3"
    outcome = forged(lambda x, y: 3 * fn.sum(x * y) <= fn.sum(x * x + y * y), proof)
    never_add_up(monkeypatch)
    assert_only_coq_rejects(outcome, coq_folder)


def test_a_changed_weight(monkeypatch, coq_folder):
    proof, step = proof_of_young()
    step["products"][0]["weight"] = "2"
    outcome = replace(cases.outcome(cases.young), proof=Proof(proof, ()))
    with pytest.raises(oc.InputError, match="does not replay"):
        oc.export_proofs(outcome, coq_folder)
    never_add_up(monkeypatch)
    assert_only_coq_rejects(outcome, coq_folder)


def test_a_translation_that_counts_a_constant_only_once(monkeypatch, coq_folder):
    outcome, total = forged(lambda x, y: fn.sum(0 * x + 1) <= 1), Poly.total
    monkeypatch.setattr(Poly, "total", lambda x, indices: total(x, x.free & set(indices)))
    assert_only_coq_rejects(outcome, coq_folder)


def test_a_translation_that_adds_where_it_should_subtract(monkeypatch, coq_folder):
    """The exporter reads the atoms itself, and notices. So it is made to believe any sign."""
    outcome = forged(lambda x, y: fn.sum(x * x - y * y) >= 0)
    monkeypatch.setitem(theories.ATOMS, "subtract", theories.ATOMS["add"])
    (claim,) = oc.export_proofs(outcome, coq_folder).claims
    assert "translates otherwise than the kernel" in claim.reason
    monkeypatch.setattr(Prover, "match", Prover.decide)
    assert_only_coq_rejects(outcome, coq_folder)


def test_a_sign_that_the_domain_does_not_give_becomes_a_hypothesis(monkeypatch, coq_folder):
    proof = copy.deepcopy(EVIDENT)
    proof["certificate"]["signs"] = {"x": "non-negative"}
    outcome = forged(lambda x, y: fn.sum(x) >= 0, proof)
    monkeypatch.setattr(certificate, "best_sign", lambda statement, name: Sign.NON_NEGATIVE)
    assert oc.export_proofs(outcome, coq_folder, check=True, jobs=1).theorems
    text = " ".join((coq_folder / "Theorems.v").read_text("utf-8").split())
    assert "(forall (i : d), 0 <= x i) -> 0 <= (Σ (i : d), x i)." in text
