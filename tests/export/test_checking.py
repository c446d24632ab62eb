"""Coq accepts what is exported, and nothing else."""

import subprocess

import pytest

import otcheck as oc
from tests.export import cases

pytestmark = pytest.mark.slow


def test_coq_accepts_the_proofs_and_no_other_statement(coq_folder):
    export = oc.export_proofs(map(cases.outcome, cases.COVERED), coq_folder, check=True)
    assert [claim.reason for claim in export.claims] == [None] * len(cases.COVERED)
    assert "FunctionalExtensionality.functional_extensionality_dep" in export.axioms

    text = (coq_folder / "Theorems.v").read_text()
    (coq_folder / "Stronger.v").write_text(text.replace("0 <= kl p q", "0 < kl p q"))
    command = ["coqc", "-Q", ".", "OTCheck", "Stronger.v"]
    run = subprocess.run(command, cwd=coq_folder, capture_output=True, text=True)
    assert run.returncode
    assert "while it is expected to have type" in " ".join(run.stderr.split())
