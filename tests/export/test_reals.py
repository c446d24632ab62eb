"""Proofs in real variables are exported whole, and Coq accepts them only if they are right."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.export import checking, folder, proof_files
from otcheck.export.collection import Collection
from otcheck.export.reals import knowledge
from otcheck.export.terms import NotCoveredError
from otcheck.fn import exp, implies, log, sqrt
from otcheck.kernel.meaning.stored import encode_statement
from otcheck.kernel.proof.reals import rules
from otcheck.language.trace import trace
from otcheck.prove.library import LEMMAS
from otcheck.prove.reals import find

UNIT, WIDE, SIGNED, POSITIVE = oc.Real(0, 1), oc.Real(0, 100), oc.Real(-10, 10), oc.Real(0.01, 10)
COUNT = oc.Dim(1, 9)
SHIPPED = Path(oc.__file__).parent / "prove" / "library" / "proofs"

CLAIMS = {
    "a tangent": (lambda x: log(1 + x) <= x, WIDE),
    "a sum of squares": (lambda a, b: (a + b) ** 4 <= 8 * (a**4 + b**4), WIDE),
    "a new variable": (lambda x: x ** Fraction(-1, 2) >= 1 - (x - 1) / 2, POSITIVE),
    "logarithms": (lambda x, r: 1 + r * x <= (1 + x) ** r, UNIT, oc.Real(1, 5)),
    "exponentials": (lambda x: log(1 + exp(x)) <= fn.maximum(x, 0) + log(2), SIGNED),
    "constants": (lambda x: sqrt(2) * x + log(3) + fn.lambertw(x) <= 3.1, UNIT),
    "roots in a divisor": (lambda x: 1 / (sqrt(x + 1) + sqrt(x)) == sqrt(x + 1) - sqrt(x), WIDE),
    "a branch": (lambda x: fn.where(abs(x) <= 1, x**2 / 2, abs(x) - 0.5) <= x**2 / 2, SIGNED),
    "whole numbers": (lambda n: (n - 2) * (n - 3) >= 0, COUNT),
    "rounding": (lambda n, m: implies(n < m, n + 1 <= m), COUNT),
    "an addition formula": (lambda x: fn.sin(2 * x) == 2 * fn.sin(x) * fn.cos(x), SIGNED),
    "angles": (lambda x: fn.cos(2 * fn.pi / 3) * x + fn.sin(fn.pi / 4) >= 0, UNIT),
    "boxes": (lambda x: exp(-x) + fn.cos(x) >= 0.3, oc.Real(0, 1.3)),
    "each size": (lambda d, x: fn.sum(x) ** d >= 0, oc.Dim(1, 2), oc.Real(0, 1, shape="d")),
}


def stated(function, *domains):
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    domains = domains * len(names) if len(domains) == 1 else domains
    return trace(function, dict(zip(names, domains, strict=True)))


def exported(collection, statement, certificate=None):
    certificate = json.loads(json.dumps(certificate or find(statement)))
    proof = {"method": "reals", "certificate": certificate, "lemmas": []}
    return collection.add(encode_statement(statement), proof)


def shipped(collection, id):
    proof = json.loads((SHIPPED / f"{id}.json").read_text("utf-8"))
    return exported(collection, LEMMAS[id]._provable.statement, proof["certificate"])


def check_with_coq(entries, out):
    files = dict.fromkeys(("Theorems.v", "Lemmas.v", "Definedness.v"), "")
    uses = [proof_files.reference(entry, 0) for entry in entries]
    files["Theorems.v"] = "From OTCheck Require Export Linked.\n"
    files["Axioms.v"] = "From OTCheck Require Linked.\n" + checking.axioms_file(uses)
    folder.write(out, files | proof_files.files(entries))
    return checking.check(out, jobs=1)


@pytest.mark.slow
def test_coq_accepts_each_kind_of_step(coq_folder):
    collection = Collection()
    entries = [exported(collection, stated(*claim)) for claim in CLAIMS.values()]
    entries.append(shipped(collection, "pinsker-entry"))
    assert check_with_coq(entries, coq_folder)


@pytest.mark.slow
def test_every_lemma_of_the_library_is_exported():
    proofs = {id: json.loads((SHIPPED / f"{id}.json").read_text("utf-8")) for id in LEMMAS}
    ids = [id for id, proof in proofs.items() if proof["method"] == "reals"]
    assert "hoeffding-coin" in ids
    assert all(shipped(Collection(), id).scripts for id in ids)


def with_wrong_weight(monkeypatch):
    """(a − b)² is offered for a² + b² − 4ab, to a kernel that does not add up."""
    monkeypatch.setitem(rules.RULES, "combination", lambda goal, products: [])
    terms = [["variable", "a"], ["variable", "b"], ["number", "-1"], ["multiply", 2, 1]]
    certificate = {
        "method": "reals",
        "fixed": [],
        "needs": [],
        "terms": [*terms, ["add", 0, 3], ["number", "2"]],
        "steps": [{"rule": "combination", "products": [[4, 5]], "from": []}],
        "roots": [0],
    }
    return exported(
        Collection(), stated(lambda a, b: 4 * a * b <= a**2 + b**2, SIGNED), certificate
    )


def test_a_wrong_weight_that_the_kernel_lets_pass_is_not_exported(monkeypatch):
    with pytest.raises(NotCoveredError, match="an identity"):
        with_wrong_weight(monkeypatch)


@pytest.mark.slow
def test_coq_rejects_a_wrong_weight_that_the_exporter_lets_pass_too(monkeypatch, coq_folder):
    monkeypatch.setattr(knowledge.Knowledge, "_is_identity", lambda *_: True)
    with pytest.raises(checking.CoqError, match="Part"):
        check_with_coq([with_wrong_weight(monkeypatch)], coq_folder)


def test_a_divergence_is_split_only_if_it_may_be_infinite():
    def divergences(entry):
        return list(entry.result.forms[0].scope.divergences)

    assert divergences(shipped(Collection(), "pinsker-entry"))
    claim = stated(lambda p, q: implies(q > 0, fn.kl(p, q) >= p - q), POSITIVE)
    assert not divergences(exported(Collection(), claim))


def test_one_certificate_gives_one_script():
    first, second = (shipped(Collection(), "logarithmic-mean").scripts for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ((lambda x: (1 + 1 / x) ** x <= exp(1), POSITIVE), "the rule from_limit"),
        ((lambda x: fn.floor(x) <= x, SIGNED), "floor"),
        ((lambda x: fn.erf(x) <= 1, SIGNED), "erfc"),
    ],
)
def test_what_is_not_covered_is_refused_with_its_reason(claim, reason):
    with pytest.raises(NotCoveredError, match=reason):
        exported(Collection(), stated(*claim))
