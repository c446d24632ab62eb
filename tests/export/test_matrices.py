"""Eigenvalues, determinants and singular values in Coq."""

import subprocess

import pytest

import otcheck as oc
from tests.export import cases, matrix_cases
from tests.export.test_exporting import exported, statement


def test_a_theorem_assumes_no_decomposition(tmp_path):
    (claim,) = exported(tmp_path, matrix_cases.root_squared).claims
    assert claim.given == ()
    assert statement(tmp_path, "root_squared") == (
        "forall (d : Finite) (A : d -> d -> ℝ), semidefinite A -> "
        "forall (i j : d), matmul (sqrtm A) (sqrtm A) i j = A i j"
    )


def test_the_loewner_order_has_its_name(tmp_path):
    exported(tmp_path, matrix_cases.ordered_traces)
    assert "symmetric B -> loewner A B ->" in statement(tmp_path, "ordered_traces")
    defined = statement(tmp_path, "ordered_traces", "Definedness.v")
    assert defined.endswith("symmetric (fun (i j : d) => B i j - A i j)")


def test_an_inverse_is_shown_to_be_defined(tmp_path):
    exported(tmp_path, matrix_cases.solved)
    assert statement(tmp_path, "solved", "Definedness.v").endswith("definite A -> det A <> 0")


@pytest.mark.slow
def test_coq_accepts_the_proofs_and_no_other_statement(coq_folder):
    claims = oc.claims_in(matrix_cases)
    export = oc.export_proofs(map(cases.outcome, claims), coq_folder, check=True)
    assert [claim.reason for claim in export.claims] == [None] * len(claims)

    text = (coq_folder / "Theorems.v").read_text()
    (coq_folder / "Stronger.v").write_text(text.replace("semidefinite A ->", "symmetric A ->"))
    command = ["coqc", "-Q", ".", "OTCheck", "Stronger.v"]
    run = subprocess.run(command, cwd=coq_folder, capture_output=True, text=True)
    assert "while it is expected to have type" in " ".join(run.stderr.split())
