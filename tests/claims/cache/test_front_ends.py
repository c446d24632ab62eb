"""The cache as the commands and pytest use it."""

import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from otcheck.cli import app

SOURCE = "import otcheck as oc\nfrom otcheck import fn\n" + "".join(
    f"@oc.claim(x=oc.Real(0, 1))\ndef {name}(x):\n    return x**{power} <= x\n"
    for power, name in enumerate(["first", "second", "third"], 2)
)
TRANSPORT = """
@oc.claim(r=oc.Simplex(2), c=oc.Simplex(2), M=oc.Metric(2))
def transport(r, c, M):
    return fn.exact_ot(r, c, M).cost <= fn.l1(r - c) / 4
"""


def otcheck(command, *options, source=SOURCE):
    Path("claims.py").write_text(source)
    arguments = [command, "claims.py", "--budget", "quick", "--jobs", "1", *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def stored(folder=".otcheck_cache"):
    return {file: file.stat().st_mtime_ns for file in Path(folder).glob("*.outcome")}


@pytest.mark.parametrize("command", ["verify", "probe"])
def test_a_command_says_which_outcomes_it_reused(command):
    assert "eused" not in otcheck(command).output
    assert "Reused from the cache: all 3 outcomes." in otcheck(command).stdout
    assert "Reused from the cache: third." in otcheck(command, "-k", "third").stdout
    result = otcheck(command, source=SOURCE.replace("**3", "**5"))
    assert "Reused from the cache: 2 of 3 outcomes (all but second)." in result.stdout
    assert "first: proved (reused)\n" in result.stderr
    assert "second: proved\n" in result.stderr
    result = otcheck(command, source=SOURCE.replace("**3", "**6").replace("**4", "**7"))
    assert "Reused from the cache: 1 of 3 outcomes (first)." in result.stdout
    assert Path(".otcheck_cache/.gitignore").read_text().endswith("\n*\n")


@pytest.mark.parametrize("command", ["verify", "probe"])
def test_without_the_cache_nothing_is_read_or_written(command, monkeypatch):
    otcheck(command, "--no-cache")
    assert not Path(".otcheck_cache").exists()
    otcheck(command, "-k", "first")
    before = stored()
    assert "eused" not in otcheck(command, "--no-cache").output
    monkeypatch.setenv("OTCHECK_NO_CACHE", "1")
    assert "eused" not in otcheck(command).output
    assert stored() == before


def test_the_environment_moves_the_cache_and_a_file_that_changes_folder_does_not(monkeypatch):
    monkeypatch.setenv("OTCHECK_CACHE_DIR", "kept/outcomes")
    Path("data").mkdir()
    otcheck("verify", source=f"import os\nos.chdir('data')\n{SOURCE}")
    assert len(stored("kept/outcomes")) == 3
    assert not Path(".otcheck_cache").exists()


@pytest.mark.slow
def test_a_run_of_hits_loads_no_solver():
    assert otcheck("verify", source=SOURCE + TRANSPORT).exit_code == 1
    report = Path("reports/report.json").read_bytes()
    command = ["-X", "importtime", "-m", "otcheck", "verify", "claims.py", "--budget", "quick"]
    run = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert (run.returncode, Path("reports/report.json").read_bytes()) == (1, report)
    assert "all 4 outcomes" in run.stdout
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "flint" in imported
    assert imported.isdisjoint({"cvxpy", "ot", "scipy.optimize", "sklearn"})


@pytest.mark.slow
def test_pytest_reuses_outcomes_in_its_root_also_under_xdist(pytester, monkeypatch):
    pytester.makeini("[pytest]\naddopts = --otcheck-budget=quick --otcheck-report=out")
    file = pytester.mkdir("proofs") / "test_claims.py"
    file.write_text(SOURCE + TRANSPORT)
    monkeypatch.chdir(file.parent)
    first = pytester.runpytest_subprocess("-n2")
    first.stdout.no_fnmatch_line("*Reused*")
    report = Path("out/report.json").read_bytes()
    before = stored(pytester.path / ".otcheck_cache")
    assert len(before) == 4

    pytester.runpytest_subprocess("--otcheck-no-cache", "-kfirst").stdout.no_fnmatch_line("*eused*")
    assert stored(pytester.path / ".otcheck_cache") == before

    file.write_text(SOURCE.replace("**3", "**5") + TRANSPORT)
    edited = pytester.runpytest_subprocess()
    edited.stdout.fnmatch_lines(["otcheck: Reused from the cache: 3 of 4 * (all but second)."])

    file.write_text(SOURCE + TRANSPORT)
    again = pytester.runpytest_subprocess("-n1")
    again.assert_outcomes(passed=3, failed=1)
    again.stdout.fnmatch_lines(["*certified margin*", "otcheck: Reused *: all 4 outcomes."])
    assert Path("out/report.json").read_bytes() == report
