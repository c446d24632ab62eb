"""The value of an inner problem is a least or a greatest one, and is shown to be attained."""

import subprocess

import pytest

import otcheck as oc
from tests.export import inner_cases as cases
from tests.export.cases import outcome
from tests.export.test_exporting import exported, statement


def test_an_optimum_is_attained(tmp_path):
    exported(tmp_path, cases.support)
    problem = "(fun z : ℝ => z * y) (fun z : ℝ => (-1) <= z /\\ z <= 1)"
    assert statement(tmp_path, "support").endswith(f"greatest_value {problem} = Rabs y")
    assert statement(tmp_path, "support", "Definedness.v").endswith(f"attains_greatest {problem}")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [(cases.best_point, "more of an inner problem"), (cases.some_fit, "Weierstrass")],
)
def test_a_point_that_is_read_or_is_not_named_is_refused(tmp_path, claim, reason):
    (refused,) = exported(tmp_path, claim).claims
    assert reason in refused.reason


@pytest.mark.slow
def test_coq_accepts_the_optima_and_not_over_a_wider_range(coq_folder):
    claims = cases.ridge, cases.least_collision, cases.support
    export = oc.export_proofs(map(outcome, claims), coq_folder, check=True)
    assert [claim.reason for claim in export.claims] == [None] * len(claims)

    text = (coq_folder / "Theorems.v").read_text()
    (coq_folder / "Wider.v").write_text(text.replace("z <= 1", "z <= 2"))
    command = ["coqc", "-Q", ".", "OTCheck", "Wider.v"]
    run = subprocess.run(command, cwd=coq_folder, capture_output=True, text=True)
    assert "while it is expected to have type" in " ".join(run.stderr.split())
