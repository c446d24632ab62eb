"""`otcheck verify`, `probe` and `list`, as a user runs them."""

import json
import math
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from typer.testing import CliRunner

from otcheck.cli import app

HEADER = "import otcheck as oc\nfrom otcheck import fn\n"
TRUE = "@oc.claim(x=oc.Real(0, 1))\ndef square_shrinks(x):\n    return x**2 <= x\n"
FALSE = "@oc.claim(x=oc.Real(0, 1))\ndef root_shrinks(x):\n    return fn.sqrt(x) <= x\n"


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def otcheck(*arguments, source=None):
    if source is not None:
        Path("lemmas.py").write_text(HEADER + source, encoding="utf-8")
        arguments = (*arguments, "lemmas.py")
    quick = ("--budget", "quick", "--jobs", "1") if arguments[0] != "list" else ()
    return CliRunner().invoke(app, [arguments[0], *quick, *arguments[1:]], catch_exceptions=False)


def verdicts(folder="reports"):
    claims = json.loads(Path(folder, "report.json").read_text())["claims"]
    return {claim["id"]: claim["verdict"] for claim in claims}


def test_an_expected_run_exits_0_and_writes_three_files_that_name_no_path():
    assert otcheck("verify", source=TRUE).exit_code == 0
    for name in ("report.html", "report.md", "report.json"):
        text = Path("reports", name).read_text(encoding="utf-8")
        assert "square" in text
        assert str(Path.cwd()) not in text


def test_an_unexpected_refutation_exits_1_and_shows_the_witness():
    result = otcheck("verify", source=TRUE + FALSE)
    assert result.exit_code == 1
    assert "x = 1/" in result.stdout
    assert (
        "otcheck verify lemmas.py -k root-shrinks --seed 0 --budget quick --out rerun"
        in result.stdout
    )


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("@oc.claim(x=oc.Real(0, 1))\ndef bad(x):\n    return 0 <= x <= 1\n", "line 8"),
        ("@oc.claim(x=oc.Rael(0, 1))\ndef bad(x):\n    return x <= 1\n", "Did you mean Real?"),
        ("@oc.claim(x=oc.Real(1, 0))\ndef bad(x):\n    return x <= 1\n", "line 6"),
        ("@oc.claim(x=oc.Simplex(3))\ndef bad(x):\n    return x <= fn.ones(2)\n", "shapes"),
        (TRUE, "duplicate of the one at lemmas.py, line 3"),
    ],
)
def test_a_broken_claim_exits_2_and_loses_no_other_result(mistake, cause):
    result = otcheck("verify", source=TRUE + mistake + FALSE)
    assert result.exit_code == 2
    assert result.output.count("error:") == 1
    assert cause in result.stderr
    assert list(verdicts().values()) == ["proved", "inconclusive", "refuted"]


@pytest.mark.parametrize(
    ("arguments", "source", "cause"),
    [
        (["nosuch"], None, "neither a suite (lalot, ot4ml, classics, lemmas)"),
        (["-k", "nosuch"], None, "no claim's id contains 'nosuch'"),
        ([], "import nosuch\n" + TRUE, "line 3: ModuleNotFoundError"),
        ([], "def f(:\n", "does not import: line 3"),
        ([], "raise SystemExit(0)\n", "does not import"),
        ([], "", "has no claims"),
        ([], "@oc.claim(x=oc.Real(0, 1))\ndef bad(x):\n    x <= 1\n", "returns nothing"),
        (["--out", "lemmas.py/inside"], TRUE, "lemmas.py"),
        (["--jobs", "0"], TRUE, "jobs=0"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_last_report(arguments, source, cause):
    Path("reports").mkdir()
    Path("reports/report.json").write_text("the last one")
    result = otcheck("verify", *arguments, source=source)
    assert result.exit_code == 2
    assert result.output.count("error:") == 1
    assert cause in result.stderr
    assert Path("reports/report.json").read_text() == "the last one"


def test_a_suite_whose_prose_fails_loses_no_result():
    suite = "suite = oc.Suite('Mine', [square_shrinks], conclusion=lambda found: found['typo'])"
    result = otcheck("verify", source=TRUE + suite)
    assert result.exit_code == 2
    assert "KeyError: 'typo'" in result.stderr
    assert verdicts()["square-shrinks"] == "proved"


def test_list_shows_users_text_as_text():
    source = TRUE.replace("x=oc", 'id="[bold]a\\x1b[2J", source="[/oops]", x=oc')
    result = otcheck("list", source=source)
    assert result.exit_code == 0
    assert "[bold]a\\x1b[2J" in result.stdout
    assert "[/oops]" in result.stdout


def test_a_functions_own_name_selects_its_claim():
    assert otcheck("verify", "-k", "square_shrinks", source=TRUE + FALSE).exit_code == 0
    assert verdicts() == {"square-shrinks": "proved"}


@pytest.mark.parametrize("cached", [False, True])
def test_only_the_first_run_says_that_it_is_compiling(cached, monkeypatch):
    monkeypatch.setattr("otcheck.solvers.compilation.is_cached", lambda: cached)
    monkeypatch.setattr("otcheck.search.compiled.is_cached", lambda: True)
    assert ("Compiling" in otcheck("verify", "-k", "st4-origin").stderr) != cached


def test_the_table_cuts_a_long_scope_between_variables():
    source = (
        '@oc.claim(d=oc.Dim(2, 3), p=oc.Simplex("d"), M=oc.Metric("d"))\n'
        "def rows(p, M):\n    return fn.sum(p) + M == 1 + M.T + fn.sum(fn.diag(M))\n"
    )
    row = otcheck("verify", source=source).stdout.splitlines()[1]
    assert row.endswith("  for every d ≥ 1, every law p, …")


def test_list_defaults_to_the_audit():
    assert "thm2-definite" in otcheck("list").stdout


def test_probe_prints_the_best_constant():
    result = otcheck("probe", source=TRUE.replace("<= x", '<= fn.constant("C", 2) * x'))
    assert "C > 0.9999 (stated: 2)" in result.stdout


def test_the_report_is_the_same_for_any_number_of_jobs():
    # The lock cannot be sent to a worker, so its claim has to run in the main process.
    local = "import threading\nlock = threading.Lock()\n" + TRUE.replace(
        "return", "assert lock\n    return"
    )
    imported = "from otcheck.suites.lalot.distances import thm2_definite, thm2_triangle\n"
    Path("lemmas.py").write_text(HEADER + local + FALSE + imported)
    for jobs in "12":
        command = [
            "verify",
            "lemmas.py",
            "--budget=quick",
            "--seed=7",
            "--jobs",
            jobs,
            "--out",
            jobs,
        ]
        subprocess.run(
            [sys.executable, "-m", "otcheck", *command], capture_output=True, check=False
        )
    assert len(verdicts("1")) == 4
    assert Path("1/report.json").read_text() == Path("2/report.json").read_text()


def test_help_imports_nothing_heavy():
    code = "import sys, otcheck.cli; print({'numpy', 'numba', 'sympy', 'flint'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_summary_counts_citations_and_controls_apart():
    source = """
X = oc.Real(0, 1)
book = oc.claim(id="book", cited="Corless", x=X)(lambda x: fn.lambertw(x) ** x <= 1)
wrong = oc.claim(id="wrong", cited="Nobody", expect="refuted", x=X)(lambda x: x <= 0.5)
cut = oc.claim(id="cut", control=True, x=X)(lambda x: x <= 0.9)
"""
    shown = otcheck("verify", "--no-prove", source=source).stdout
    assert (
        "1 refuted, 0 proved outright, 1 cited, 0 only supported, 1 refuted control: all as "
        "expected.\nCited, and not proved: book (Corless).\n"
        "The cited theorem wrong is FALSE as it is stated (Nobody).\n"
    ) in shown


def test_the_summary_counts_a_broken_claim():
    result = otcheck("verify", source=TRUE + FALSE.replace("fn.sqrt", "fn.sqroot"))
    assert "1 proved, 1 inconclusive: 1 not as expected." in result.stdout
    assert "all as expected" not in result.stdout


def test_a_fault_of_otcheck_is_not_blamed_on_the_user(monkeypatch):
    monkeypatch.setattr("otcheck.claims.claim.Claim._examine", math.log)
    result = otcheck("verify", source=TRUE)
    assert result.exit_code == 2
    assert "otcheck itself failed, in otcheck.claims." in result.stderr
    assert "lemmas.py" not in result.stderr


def test_a_fault_in_a_helper_is_shown_with_the_helper_s_line():
    Path("defs.py").write_text(
        HEADER + "class Odd(oc.Real):\n    def sample(self, *_):\n        return 1 / 0\n"
    )
    result = otcheck("verify", source="from defs import Odd\n" + TRUE.replace("oc.Real", "Odd"))
    assert "defs.py, line 5: ZeroDivisionError" in result.stderr


@pytest.mark.parametrize("command", ["verify", "probe", "list"])
def test_control_characters_never_reach_the_terminal(command):
    source = r"""
TEXT = "a\x1b[2Jb\x07c\x9b31md\re"
def bound(x): return fn.constant(TEXT, 0.5) * x >= x
bound.__doc__ = TEXT
oc.claim(id=TEXT, source=TEXT, kind=TEXT, cited=TEXT, x=oc.Real(0, 1))(bound)
@oc.claim(x=oc.Real(0, 1))
def broken(x): raise ValueError(TEXT)
"""
    output = otcheck(command, source=source).output
    assert "[2Jb" in output
    assert not set(output) & set("\x1b\x07\x9b\r")


def test_a_fault_in_a_probe_costs_only_the_probe(monkeypatch):
    monkeypatch.delenv("OTCHECK_RAISE_FAULTS", raising=False)
    monkeypatch.setattr("otcheck.claims.claim.variations", math.log)
    result = otcheck("verify", "--probe", source=TRUE)
    assert (result.exit_code, verdicts()) == (0, {"square-shrinks": "proved"})
    assert "cut short the probe of the hypotheses" in " ".join(result.stdout.split())


def test_the_report_is_written_though_the_reader_of_the_output_has_left(monkeypatch):
    def closed(*_):
        raise BrokenPipeError

    monkeypatch.setattr("otcheck.cli.terminal.table", closed)
    with suppress(BrokenPipeError):
        otcheck("verify", source=TRUE)
    assert verdicts() == {"square-shrinks": "proved"}
