"""What an export holds, and what it leaves out."""

import json
import re
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck import fn
from otcheck.cli import app
from otcheck.export import library, names
from otcheck.export.terms import Name
from otcheck.outcomes.proof import Proof
from otcheck.prove.reals import find
from tests.export import cases


def exported(out, *claims):
    return oc.export_proofs([cases.outcome(claim) for claim in claims], out)


def statement(out, name, file="Theorems.v"):
    text = re.search(rf"Theorem {name} :(.*?)\.\nProof", (out / file).read_text(), re.DOTALL)
    return " ".join(text[1].split())


def test_a_divergence_has_a_claim_for_either_case(tmp_path):
    exported(tmp_path, cases.gibbs)
    assert statement(tmp_path, "gibbs") == (
        "forall (d : Finite) (p q : d -> ℝ), is_law p -> is_law q -> "
        "(dominated p q -> 0 <= kl p q) /\\ (~ dominated p q -> at_most (finite 0) plus_infinity)"
    )
    assert "(** A divergence is not negative" in (tmp_path / "Theorems.v").read_text()


def test_a_branch_is_defined_where_it_is_taken(tmp_path):
    exported(tmp_path, cases.guarded_quotient)
    assert "If x i > 0 then x i / x i else 0" in statement(tmp_path, "guarded_quotient")
    defined = statement(tmp_path, "guarded_quotient", "Definedness.v")
    assert defined.endswith("forall (i : d), x i > 0 -> x i <> 0")


def test_a_name_that_the_text_needs_gets_a_prime(tmp_path):
    (claim,) = exported(tmp_path, cases.taken_names).claims
    text = statement(tmp_path, claim.theorem)
    assert claim.theorem == "exp'"
    assert text.startswith("forall (ln' : Finite) (exp' : ln' -> ℝ) (fun' i : ℝ),")
    assert "let card' := (Σ (j : ln'), exp (exp' j)) / card ln' in" in text


@pytest.mark.parametrize("text", ["*)", "(*)", "(*", 'a " b', "(", "*", "**))((**", "\ud800", ""])
def test_a_text_stays_in_its_comment(text):
    inside = names.comment(text).removeprefix("(**").removesuffix("*)\n")
    assert inside[0] == inside[-1] == " "
    assert not re.search(r'\(\*|\*\)|"', inside)
    inside.encode()


def test_names_are_distinct_identifiers():
    wishes = ["a-b", "a_b", "2", "", "_", "Σ", "λ", "forall", "x. Qed"]
    chosen = list(names.chosen(map(Name, wishes), "").values())
    assert chosen == ["a_b", "a_b'", "claim_2", "claim_", "_'", "u3a3", "λ", "forall'", "x__Qed"]


def test_what_is_not_covered_is_listed_and_left_out(tmp_path):
    export = exported(tmp_path, cases.sorted_squares, cases.some_entry)
    assert [claim.theorem for claim in export.claims] == [None, "some_entry"]
    line = "sorted-squares: not exported: the export does not cover the operation sort"
    assert line in (tmp_path / "index.txt").read_text()
    assert "sorted" not in (tmp_path / "Theorems.v").read_text()


def test_a_proof_that_the_kernel_rejects_is_refused(tmp_path):
    forged = replace(cases.outcome(cases.gibbs), proof=cases.outcome(cases.some_entry).proof)
    with pytest.raises(oc.InputError, match="the proof of gibbs does not replay"):
        oc.export_proofs(forged, tmp_path)


@pytest.mark.parametrize("given", [[], "report.json", cases.gibbs])
def test_it_needs_a_proved_outcome(tmp_path, given):
    with pytest.raises(oc.InputError, match=r"nothing to export|is not an outcome"):
        oc.export_proofs(given, tmp_path)


def test_a_second_export_touches_no_file_and_loses_no_edit(tmp_path):
    exported(tmp_path, cases.gibbs)
    times = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.v")}
    exported(tmp_path, cases.gibbs)
    assert times == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.v")}
    theorems = tmp_path / "Theorems.v"
    theorems.write_text("(* Mine. *)\n" + theorems.read_text())
    with pytest.raises(oc.InputError, match="has been edited"):
        exported(tmp_path, cases.some_entry)
    assert theorems.read_text().startswith("(* Mine. *)")


def test_the_library_assumes_nothing():
    for text in library.sources().values():
        assert not re.search(r"\b(Admitted|admit|Axioms?|Parameters?|Conjecture)\b", text)


def test_the_command_exports_without_coq_and_says_how_to_get_it(tmp_path, monkeypatch):
    oc.write_report(oc.Report("One", (cases.some_entry.prove(cases=20),), 0, "quick"), tmp_path)
    monkeypatch.setenv("PATH", "")
    arguments = ["export", str(tmp_path / "report.json"), "--out", str(tmp_path / "coq")]
    result = CliRunner().invoke(app, [*arguments, "--check"])
    assert result.exit_code == 2
    assert "apt install coq" in result.output
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0
    assert "some-entry: Theorem some_entry\n1 of 1 proofs exported." in result.output


def run(report, out, *options):
    return CliRunner().invoke(app, ["export", str(report), "--out", str(out), *options])


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    oc.write_report(oc.Report("One", (cases.some_entry.prove(cases=20),), 0, "quick"), out)
    return out / "report.json"


@pytest.mark.parametrize("change", [{"given": ["a-theorem"]}, {"proof": None}])
def test_a_report_that_does_not_replay_is_not_exported(report, tmp_path, change):
    data = json.loads(report.read_text("utf-8"))
    data["claims"][0] |= change
    (tmp_path / "report.json").write_text(json.dumps(data))
    result = run(tmp_path / "report.json", tmp_path / "coq")
    assert result.exit_code == 1
    assert "some-entry does not replay" in result.output
    assert not (tmp_path / "coq").exists()


def test_a_folder_keeps_the_files_of_its_owner(report, tmp_path):
    (tmp_path / "notes.v").write_text("Mine.")
    assert run(report, tmp_path).exit_code == 0
    assert (tmp_path / "notes.v").read_text() == "Mine."
    for out in (tmp_path / "notes.v", tmp_path / "notes.v" / "coq"):
        result = run(report, out)
        assert (result.exit_code, "notes.v" in result.output) == (2, True)


def test_a_proof_that_an_old_report_does_not_store_is_found_again(tmp_path):
    outcome = replace(cases.outcome(cases.some_entry), proof=None)
    assert oc.export_proofs(outcome, tmp_path).claims[0].theorem == "some_entry"


def test_the_index_says_why_a_claim_has_no_theorem(tmp_path):
    outcomes = [cases.outcome(cases.some_entry), oc.Outcome("open", oc.Verdict.SUPPORTED)]
    oc.export_proofs(outcomes, tmp_path)
    assert "open: not exported: it is supported" in (tmp_path / "index.txt").read_text()


def test_a_folder_holds_only_what_it_needs_of_the_library(tmp_path):
    exported(tmp_path, cases.some_entry)
    files = {path.stem for path in (tmp_path / "library").iterdir()}
    assert {"Sums", "Extremes", "Normaliser"} <= files
    assert files.isdisjoint({"Transport", "Exponentials", "RealSigns", "Convexity"})


def test_a_theorem_says_so_if_its_sizes_are_written_out(tmp_path):
    @oc.claim(d=oc.Dim(1, 2), x=oc.Real(0, 1, "d"))
    def few(x):
        return fn.sum(x) ** 2 <= 2 * fn.sum(x * x)

    outcome = cases.outcome(few)
    proof = {"method": "reals", "certificate": find(few._provable.statement), "lemmas": []}
    oc.export_proofs(replace(outcome, proof=Proof(json.loads(json.dumps(proof)), ())), tmp_path)
    text = " ".join((tmp_path / "Theorems.v").read_text().split())
    assert "written out for d = 1; then for d = 2." in text
