"""Coq accepts what is exported, and nothing else."""

import os
import re
import signal
import subprocess
import threading
from dataclasses import replace

import psutil
import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck.cli import app
from otcheck.export import checking
from tests.export import cases

pytestmark = pytest.mark.slow

IDS = (
    *("a-b", "a_b", "2nd", "ln", "R", "sum", "fun", "Admitted", "Linked", "Max", "rule_square"),
    *("_", "Σ", "λ ≤ ς", "x *) Axiom wrong : False. (*", 'a"b', "claims_0", "tt", "everything"),
)
TEXT = (
    'It ends *) Axiom wrong : False. (* with "a quote\n\nFrom OTCheck Require Samples.\r\x00 Φ′ (*'
)


def command(claim, tmp_path, out):
    oc.write_report(oc.Report(TEXT, (claim.prove(cases=20),), 0, "quick"), tmp_path)
    arguments = ["export", str(tmp_path / "report.json"), "--out", str(out), "--check"]
    return CliRunner().invoke(app, arguments)


def test_coq_accepts_the_proofs_and_no_other_statement(coq_folder):
    odd = [replace(cases.outcome(cases.odd_names), id=id, description=TEXT) for id in IDS]
    outcomes = [*odd, *map(cases.outcome, cases.COVERED)]
    export = oc.export_proofs(outcomes, coq_folder, check=True)
    assert [claim.reason for claim in export.claims] == [None] * len(outcomes)
    assert [claim.theorem for claim in export.claims[:3]] == ["a_b", "a_b'", "claim_2nd"]
    assert "FunctionalExtensionality.functional_extensionality_dep" in export.axioms

    text = (coq_folder / "Theorems.v").read_text()
    (coq_folder / "Stronger.v").write_text(text.replace("0 <= kl p q", "0 < kl p q"))
    command = ["coqc", "-Q", ".", "OTCheck", "Stronger.v"]
    run = subprocess.run(command, cwd=coq_folder, capture_output=True, text=True)
    assert run.returncode
    assert "while it is expected to have type" in " ".join(run.stderr.split())


def test_the_command_prints_what_each_theorem_assumes(tmp_path, coq_folder):
    result = command(cases.guarded_quotient, tmp_path, coq_folder)
    assert result.exit_code == 0
    assert re.search(r"\nguarded_quotient assumes the axioms sig_forall_dec, ", result.output)
    assert result.output.endswith("Coq accepts 1 of 1 proofs.\n")


def test_the_command_fails_if_coq_does(tmp_path, coq_folder, monkeypatch):
    monkeypatch.setenv("MAKEFLAGS", "--ignore-errors")
    monkeypatch.setattr("otcheck.export.proof_files.split", lambda scripts: "exact I.")
    result = command(cases.guarded_quotient, tmp_path, coq_folder)
    assert result.exit_code == 1
    assert re.search("Coq does not accept .*, at the proof of guarded_quotient:", result.output)


@pytest.mark.parametrize(
    "line", ["Part1.wrong : False", "Sums.classic", "f is assumed to be guarded."]
)
def test_any_other_assumption_is_refused(tmp_path, coq_folder, line):
    (tmp_path / "Makefile").write_text("all:\n")
    (tmp_path / "axioms.txt").write_text(f"Axioms:\nClassical_Prop.classic\n  : Prop\n{line}\n")
    with pytest.raises(checking.CoqError, match=f"assumes {line.split()[0]}, which is no standard"):
        checking.check(tmp_path, jobs=1)


def test_no_process_outlives_an_interrupt(tmp_path, coq_folder):
    os.mkfifo(tmp_path / "pid")
    (tmp_path / "Makefile").write_text("all:\n\techo $$$$ > pid; exec sleep 60\n")
    started = []

    def interrupt():
        started.append(psutil.Process(int((tmp_path / "pid").read_text())))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)

    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        threading.Timer(0.5, interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            checking.check(tmp_path, jobs=1)
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert not psutil.wait_procs(started, timeout=30)[1]
