"""Maps, positions and convex functions in Coq."""

import subprocess

import pytest

import otcheck as oc
from tests.export import cases, map_cases
from tests.export.test_exporting import exported, statement


def test_a_map_is_a_function_between_sets(tmp_path):
    exported(tmp_path, map_cases.reordered)
    assert statement(tmp_path, "reordered") == (
        "forall (d : Finite) (x : d -> ℝ) (sigma : d -> d), (forall (i : d), 0 < x i) -> "
        "is_permutation sigma -> (Σ (i : d), ln (x (sigma i))) = (Σ (i : d), ln (x i))"
    )


def test_a_theorem_is_about_every_convex_function(tmp_path):
    exported(tmp_path, map_cases.jensen)
    assert statement(tmp_path, "jensen") == (
        "forall (d : Finite) (w x : d -> ℝ) (h : ℝ -> ℝ), is_law w -> is_convex h -> "
        "h (Σ (i : d), w i * x i) <= (Σ (i : d), w i * h (x i))"
    )


def test_a_sum_of_conjugates_is_shown_to_be_defined(tmp_path):
    exported(tmp_path, map_cases.fenchel)
    assert "conjugate h (y i)" in statement(tmp_path, "fenchel")
    assert "can_sum" in statement(tmp_path, "fenchel", "Definedness.v")


def test_a_gradient_across_a_branch_is_refused(tmp_path):
    (claim,) = exported(tmp_path, map_cases.across_a_branch).claims
    assert claim.reason == "the export does not cover the gradient of branch"


@pytest.mark.slow
def test_coq_accepts_the_proofs_and_no_other_statement(coq_folder):
    export = oc.export_proofs(map(cases.outcome, map_cases.COVERED), coq_folder, check=True)
    assert [claim.reason for claim in export.claims] == [None] * len(map_cases.COVERED)

    text = (coq_folder / "Theorems.v").read_text()
    (coq_folder / "Stronger.v").write_text(text.replace("is_permutation sigma", "True"))
    command = ["coqc", "-Q", ".", "OTCheck", "Stronger.v"]
    run = subprocess.run(command, cwd=coq_folder, capture_output=True, text=True)
    assert "while it is expected to have type" in " ".join(run.stderr.split())
