"""A proof for every horizon is a theorem about every natural number."""

import subprocess

import pytest

import otcheck as oc
from otcheck.kernel.meaning.atoms.arithmetic import Subtract
from otcheck.kernel.proof.loops.rows import Rows
from tests.export import loop_cases as cases
from tests.export.loop_cases import by_loops
from tests.export.test_exporting import statement


def test_an_iteration_is_a_recursion_on_time(tmp_path):
    oc.export_proofs(by_loops(cases.regret), tmp_path)
    assert statement(tmp_path, "regret").startswith(
        "forall (T : nat) (d : Finite) (G : nat -> d -> ℝ) (x : d -> ℝ) (c : ℝ), "
        "(1 <= T)%nat -> 0 < c -> let X (t : nat) (i : d) := "
        "iterate x (fun s z => fun (j : d) => z j - c * G s j) t i in "
        "(Σ (t < T), Σ (i : d), G t i * X t i) <="
    )


def test_each_step_is_defined_at_the_state_that_it_meets(tmp_path):
    oc.export_proofs(by_loops(cases.two_parts), tmp_path)
    defined = statement(tmp_path, "two_parts", "Definedness.v")
    assert "forall (t : nat), (t < T)%nat -> 1 + fst (iterate (1, 1) (fun " in defined
    assert defined.endswith(" t) <> 0")


@pytest.mark.slow
def test_coq_accepts_the_loops_and_no_sharper_bound(coq_folder):
    claims = cases.regret, cases.contraction, cases.least_gain, cases.two_parts, cases.no_steps
    export = oc.export_proofs(map(by_loops, claims), coq_folder, check=True)
    assert [claim.reason for claim in export.claims] == [None] * len(claims)

    text = (coq_folder / "Theorems.v").read_text()
    (coq_folder / "Sharper.v").write_text(text.replace("G t i * X t i", "G t i * X (S t) i"))
    command = ["coqc", "-Q", ".", "OTCheck", "Sharper.v"]
    run = subprocess.run(command, cwd=coq_folder, capture_output=True, text=True)
    assert "while it is expected to have type" in " ".join(run.stderr.split())


@pytest.mark.slow
def test_coq_rejects_a_kernel_that_misreads_a_step(coq_folder, monkeypatch):
    def subtracts(rows, x, time):
        return rows.formulas.node(Subtract(), rows.state(x, time), rows.row(x.args[0], [time]))

    monkeypatch.setattr(Rows, "_after", subtracts)
    with pytest.raises(oc.OTCheckError, match="Coq does not accept"):
        oc.export_proofs(by_loops(cases.negative_total), coq_folder, check=True)
