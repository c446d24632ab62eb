"""What an export holds, and what it leaves out."""

import re
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck.cli import app
from otcheck.export import folder, names
from otcheck.export.terms import Name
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
    for text in folder.library().values():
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
