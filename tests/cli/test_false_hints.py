"""A false `have` shows its witness in a run of many claims, though all of them pass."""

from typer.testing import CliRunner

from otcheck.cli import app

CLAIMS = """
import otcheck as oc

@oc.claim(x=oc.Real(0, 1))
def plain(x):
    return x <= 1

@oc.claim(x=oc.Real(0, 1))
def hinted(x):
    return x**3 <= 1

hinted.hints(lambda x: [oc.hints.have(x <= x * x)])
"""


def test_verify_shows_it(tmp_path):
    (tmp_path / "hinted.py").write_text(CLAIMS)
    options = ["--budget=quick", "--jobs=1", "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(app, ["verify", str(tmp_path / "hinted.py"), *options])
    assert result.exit_code == 0
    assert "1 REFUTED  have x ≤ x x" in result.stdout and "witness: x = " in result.stdout


def test_pytest_shows_it_in_its_summary(pytester):
    pytester.makepyfile(test_hinted=CLAIMS)
    result = pytester.runpytest_subprocess("--otcheck-budget=quick")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["hinted: proved, but a hint is FALSE", "*REFUTED*", "*witness*"])
