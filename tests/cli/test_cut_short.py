"""Runs in which a worker dies, a claim hangs or a signal comes, and runs on other backends."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import joblib
import psutil
import pytest

import otcheck as oc

LEMMAS = """
import os, pathlib, signal, time
import otcheck as oc

@oc.claim(x=oc.Real(0, 1))
def fine(x): return x**2 <= x

class Troubled(oc.Real):
    def sample(self, *args, **options):
        pathlib.Path("reached").touch()
        {trouble}

@oc.claim(x=Troubled(0, 1))
def troubled(x): return x**2 <= x
"""
HANG, DIE = "time.sleep(600)", "os.kill(os.getpid(), signal.SIGKILL)"


def hearing():
    """A shell's background job ignores Ctrl-C, and so would the run that it starts."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    started = []

    def start(trouble, *options):
        Path("lemmas.py").write_text(LEMMAS.format(trouble=trouble))
        command = [sys.executable, "-m", "otcheck", "verify", "lemmas.py", "--budget=quick"]
        with open("log", "w") as log:
            run = subprocess.Popen(
                [*command, *options], stdout=log, stderr=log, process_group=0, preexec_fn=hearing
            )
        started.append(run)
        return run

    yield start
    for run in started:
        for process in survivors(run):
            process.kill()


def survivors(run):
    """The live processes of the run's own group."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getpgid(process.pid) == run.pid and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def eventually(condition):
    deadline = time.monotonic() + 90
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def only_the_hang_is_left():
    return Path("reached").exists() and "fine: proved" in Path("log").read_text()


def check_aftermath(run, reason, folder="reports"):
    fine, troubled = oc.load_report(f"{folder}/report.json").outcomes
    assert (fine.verdict, troubled.verdict) == ("proved", "inconclusive")
    assert reason in troubled.reason
    assert eventually(lambda: not survivors(run))
    assert "Traceback" not in Path("log").read_text()


@pytest.mark.parametrize(
    ("trouble", "options", "reason"),
    [(DIE, ["--jobs=2"], "process died"), (HANG, ["--jobs=1", "--timeout=6"], "timeout of 6 s")],
)
def test_a_lost_claim_is_named_and_the_rest_are_kept(start, trouble, options, reason):
    run = start(trouble, *options)
    assert run.wait(120) == 1
    assert "troubled: inconclusive" in Path("log").read_text()
    check_aftermath(run, reason)


@pytest.mark.parametrize(
    ("send", "number", "jobs"),
    [(os.killpg, signal.SIGINT, 2), (os.kill, signal.SIGTERM, 2), (os.kill, signal.SIGTERM, 1)],
)
def test_a_signal_names_the_running_claim_and_keeps_the_rest(start, send, number, jobs):
    run = start(HANG, f"--jobs={jobs}")
    assert eventually(only_the_hang_is_left)
    send(run.pid, number)
    assert run.wait(120) == 128 + number
    assert "Still running: troubled." in Path("log").read_text()
    check_aftermath(run, "interrupted while")


def test_an_interrupted_run_leaves_the_last_report(start):
    oc.write_report(oc.Report("Earlier", (), 0, "quick"), "reports")
    run = start(HANG, "--jobs=1")
    assert eventually(only_the_hang_is_left)
    run.terminate()
    run.wait(120)
    assert oc.load_report("reports/report.json").title == "Earlier"
    check_aftermath(run, "interrupted while", "reports/interrupted")


def test_workers_do_not_outlive_a_killed_run(start):
    run = start(HANG, "--jobs=2")
    assert eventually(only_the_hang_is_left)
    run.kill()
    run.wait(120)
    assert eventually(lambda: not survivors(run))


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_other_backends_give_the_serial_outcomes(backend):
    options = {"keyword": "js-", "budget": "quick"}
    with joblib.parallel_config(backend=backend):
        report = oc.verify("classics", jobs=2, **options)
    assert len(report.outcomes) > 1
    assert report.outcomes == oc.verify("classics", jobs=1, **options).outcomes


def test_a_run_without_compilation_gives_the_same_verdict(tmp_path):
    command = [sys.executable, "-m", "otcheck", "verify", "-k", "thm2-definite", "--budget=quick"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0
    assert "thm2-definite: refuted" in run.stdout
    assert "Compiling" not in run.stderr


def test_a_worker_has_its_kernels_before_a_claim_s_time_counts(tmp_path):
    (file := tmp_path / "lemmas.py").write_text("""
import otcheck as oc

@oc.function
def has_the_solver(x):
    from otcheck.solvers.simplex import solve_batch
    return len(solve_batch.signatures) + 0 * x

@oc.claim(x=oc.Real(0, 1))
def ready(x): return has_the_solver(x) > 0
""")
    assert oc.verify(file, budget="quick", timeout=600).outcomes[0].verdict == "supported"
