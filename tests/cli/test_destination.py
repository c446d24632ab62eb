"""A run loses no file of the user's, and its `reproduce:` line works."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck.cli import app

COMMITTED = Path(__file__).parents[2] / "reports"
LEMMAS = """
import otcheck as oc

@oc.claim(x=oc.Real(0, 1))
def shrinks(x): return x**2 <= x
"""


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lemmas.py").write_text(LEMMAS)


def otcheck(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def verify(*arguments, file="lemmas.py"):
    return otcheck("verify", file, "--budget=quick", *arguments)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["report.html", "report.md", "report.json"])
def test_a_users_page_is_avoided_by_default_and_refused_by_name(name):
    Path("reports").mkdir()
    Path("reports", name).write_text('{"about": "otcheck"}')
    before = contents("reports")
    for seed in "01":
        result = verify("--seed", seed)
        assert result.exit_code == 0
        assert "Report: otcheck-reports/report.html" in result.stdout
    refused = verify("--out", "reports")
    assert refused.exit_code == 2
    assert name in refused.stderr
    assert "shrinks" not in refused.output
    with pytest.raises(oc.InputError, match=name):
        oc.write_report(oc.load_report("otcheck-reports/report.json"), "reports")
    assert contents("reports") == before


def test_an_edited_page_is_the_users():
    verify()
    page = Path("reports/report.md")
    page.write_text(page.read_text("utf-8").replace("\n", "\nMy note.\n", 1), "utf-8")
    assert verify().exit_code == 0
    assert "My note." in page.read_text("utf-8")


def test_evaluate_refuses_before_it_works():
    Path("evaluation.md").write_text("mine")
    result = otcheck("evaluate", "--no-tune", "--out", ".")
    assert result.exit_code == 2
    assert result.output.startswith("error: evaluation.md")
    assert Path("evaluation.md").read_text() == "mine"


def test_pytest_refuses_before_it_works(pytester):
    pytester.makepyfile(test_lemmas=LEMMAS)
    (pytester.path / "report.md").write_text("mine")
    assert pytester.runpytest_subprocess("--otcheck-report=.").ret == pytest.ExitCode.USAGE_ERROR
    assert (pytester.path / "report.md").read_text() == "mine"


def test_the_committed_audit_changes_only_on_request():
    shutil.copytree(COMMITTED, "reports")
    before = contents("reports")
    assert verify().exit_code == 0
    assert contents("reports") == before
    assert verify("--out", "reports").exit_code == 0
    assert [outcome.id for outcome in oc.load_report("reports/report.json").outcomes] == ["shrinks"]


def test_pages_without_a_seal_as_the_first_release_wrote_them_are_replaced():
    verify()
    for page in (Path("reports/report.html"), Path("reports/report.md")):
        page.write_text(page.read_text("utf-8").rpartition("\n<!-- otcheck page")[0], "utf-8")
    assert verify("--out", "reports", "--seed=3").exit_code == 0
    assert oc.load_report("reports/report.json").seed == 3


def test_figures_give_way_to_a_users_figure():
    report = oc.load_report(COMMITTED / "report.json")
    oc.write_report(report, "out")
    figure = next(Path("out/report-figures").iterdir())
    figure.write_text("<svg>mine</svg>")
    oc.write_report(report, "out")
    assert figure.read_text() == "<svg>mine</svg>"
    assert f"report-figures-2/{figure.name}" in Path("out/report.md").read_text("utf-8")
    assert Path("out/report-figures-2", figure.name).is_file()


@pytest.mark.parametrize("folder", ["my proofs", "ada/proofs"])
@pytest.mark.parametrize("absolute", [False, True])
def test_the_reproduce_line_works_and_the_report_names_nobody(folder, absolute, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ada")
    Path(folder).mkdir(parents=True)
    file = Path("lemmas.py").rename(Path(folder, "lemmas.py"))
    result = verify(file=str(file.absolute() if absolute else file))
    (command,) = re.findall("reproduce: otcheck (.*)", result.stdout)
    assert otcheck(*shlex.split(command)).exit_code == 0
    stored = Path("reports/report.json").read_text("utf-8")
    assert "ada/" not in stored
    assert str(Path.cwd()) not in stored


def test_the_reproduce_line_of_pytest_works_below_the_root(pytester, monkeypatch):
    pytester.makeini("[pytest]")
    monkeypatch.chdir(pytester.mkdir("proofs"))
    Path("test_lemmas.py").write_text(LEMMAS.replace("<=", ">="))
    output = pytester.runpytest_subprocess("--otcheck-budget=quick").stdout.str()
    command = re.findall("reproduce: pytest (.*)", output)[0]
    pytester.runpytest_subprocess(*shlex.split(command)).assert_outcomes(failed=1)


def test_a_selection_goes_beside_a_whole_report_unless_a_folder_is_named():
    def ids(folder):
        return [outcome.id for outcome in oc.load_report(f"{folder}/report.json").outcomes]

    Path("lemmas.py").write_text(LEMMAS + LEMMAS.replace("shrinks", "other"))
    for keyword in ("shrinks", "other"):
        verify("-k", keyword)
        assert ids("reports") == [keyword]
    verify()
    whole = contents("reports")
    for keyword in ("shrinks", "other"):
        assert "Report: reports/selection/report.html" in verify("-k", keyword).stdout
        assert ids("reports/selection") == [keyword]
    assert whole.items() <= contents("reports").items()
    verify("-k", "other", "--out", "reports")
    assert ids("reports") == ["other"]
