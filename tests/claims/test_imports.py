"""A file of claims means what it means under `python FILE.py`, in any company and on each load."""

import os
import py_compile
import statistics
import sys
from importlib import import_module
from pathlib import Path

import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck.cli import app

HEAD = "import otcheck as oc\nfrom otcheck import fn\n"
TRUE, FALSE = "BOUND = 2\n", "BOUND = 0\n"


def claim(name, above="", within="pass", bound="BOUND"):
    return (
        f"{HEAD}{above}\n@oc.claim(x=oc.Real(0, 1))\n"
        f"def {name}(x):\n    {within}\n    return x <= {bound}\n"
    )


def numerical(name, above="", within="pass", bound="BOUND"):
    """The bound is read only as the search runs."""
    return claim(
        name,
        f"{above}\n@oc.function\ndef bound(x):\n    {within}\n    return {bound} + 0 * x\n",
        bound="bound(x)",
    )


# How a file gets at BOUND, and the file beside it that holds it.
LAYOUTS = {
    "module": ("from defs import BOUND", "defs.py"),
    "package": ("from defs import BOUND", "defs/__init__.py"),
    "namespace package": ("from defs.inner import BOUND", "defs/inner.py"),
    "named like a loaded library": ("from statistics import BOUND", "statistics.py"),
    "package named like a library": ("from json.inner import BOUND", "json/inner.py"),
    "by name": ("import importlib\nBOUND = importlib.import_module('defs').BOUND", "defs.py"),
    "through another helper": ("from middle import BOUND", "defs.py"),
    "on a path of its own": (
        "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\n"
        "from defs import BOUND",
        "lib/defs.py",
    ),
}


def two_folders(layout):
    above, helper = LAYOUTS[layout]
    files = {}
    for folder, name, text in (("a", "first", TRUE), ("b", "second", FALSE)):
        files[f"{folder}/test_{name}.py"] = claim(name, above)
        files[f"{folder}/{helper}"] = text
        files[f"{folder}/middle.py"] = "from defs import BOUND"
        if helper.startswith("json/"):
            files[f"{folder}/json/__init__.py"] = ""
    return files


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def verdicts(*targets, jobs=1, **options):
    report = oc.verify(*targets, budget="quick", jobs=jobs, **options)
    return {x.id: x.reason if x.broken else x.verdict for x in report.outcomes}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_folder_has_its_own_helpers(layout):
    write(two_folders(layout))
    path = sys.path[:]
    found = verdicts("a/test_first.py", "b/test_second.py")
    assert found == {"first": "supported", "second": "refuted"}
    assert sys.path == path
    assert "defs" not in sys.modules
    assert sys.modules["statistics"] is statistics


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_edit_that_keeps_a_helper_s_time_and_length_is_seen(layout):
    write(two_folders(layout))
    helper = Path("a", LAYOUTS[layout][1])
    py_compile.compile(helper)
    assert verdicts("a/test_first.py") == {"first": "supported"}
    before = helper.stat()
    helper.write_text(FALSE)
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert verdicts("a/test_first.py") == {"first": "refuted"}


def test_a_helper_that_the_caller_has_imported_is_read_afresh_and_left_alone(monkeypatch):
    write({"defs.py": TRUE, "claims.py": claim("bounded", "from defs import BOUND")})
    monkeypatch.syspath_prepend(Path.cwd())
    theirs = import_module("defs")
    try:
        write({"defs.py": FALSE})
        assert verdicts("claims.py") == {"bounded": "refuted"}
    finally:
        assert sys.modules.pop("defs") is theirs


def test_a_file_does_not_find_a_helper_that_only_its_company_has():
    write({"a/defs.py": TRUE, "a/one.py": claim("one", "from defs import BOUND")})
    write({"b/two.py": claim("two", "from defs import BOUND")})
    with pytest.raises(oc.InputError, match="No module named 'defs'"):
        verdicts("a/one.py", "b/two.py")


def test_what_a_file_changes_stays_with_it():
    changing = "import defs, os\ndefs.BOUND = 2\nos.chdir('data')"
    write({"defs.py": FALSE, "data/bound": "2"})
    write({"one.py": numerical("one", changing, bound="defs.BOUND * len(open('bound').read())")})
    write({"two.py": claim("two", "from defs import BOUND")})
    assert verdicts("one.py", "two.py") == {"one": "supported", "two": "refuted"}


def test_a_neighbour_hides_no_library_from_another(monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    by_library = "import pkgutil\nBOUND = pkgutil.resolve_name('colorsys').ONE_THIRD * 6"
    write({"colorsys.py": "raise SystemExit", "one.py": claim("one", by_library)})
    write({"b/fractions.py": claim("two", "from fractions import Fraction", bound="Fraction(2)")})
    assert verdicts("one.py", "b/fractions.py") == {"one": "supported", "two": "supported"}


HINT = """
@{name}.hints
def _(x):
    from defs import BOUND
    yield oc.hints.have(x <= BOUND)
"""


@pytest.mark.parametrize("options", [{}, {"jobs": 2}, {"timeout": 600}], ids=str)
def test_helpers_are_the_file_s_own_while_its_claims_run(options):
    lazily = "from defs import BOUND"
    for folder, text in (("a", TRUE), ("b", FALSE)):
        files = {
            "defs.py": text,
            "statistics.py": text,
            "locked.py": f"import threading\nLOCK = threading.Lock()\n{text}",
            "ring/left.py": f"import ring.right\n{text}",
            "ring/right.py": "import ring.left",
            "traced.py": claim(f"{folder}_traced", within=lazily),
            "lazy.py": numerical(f"{folder}_lazy", within=lazily),
            "taken.py": numerical(f"{folder}_taken", within="from statistics import BOUND"),
            "lock.py": numerical(f"{folder}_lock", "import locked", bound="locked.BOUND"),
            "cycle.py": numerical(f"{folder}_cycle", "import ring.left", bound="ring.left.BOUND"),
            "swap.py": numerical(f"{folder}_swap", "import defs\ndefs.BOUND ^= 2", lazily),
            "hint.py": claim(f"{folder}_hint", bound="3") + HINT.format(name=f"{folder}_hint"),
        }
        write({f"{folder}/{name}": source for name, source in files.items()})
    kinds = ["traced", "lazy", "taken", "lock", "cycle", "swap", "hint"]
    files = [f"{folder}/{kind}.py" for kind in kinds for folder in "ab"]
    report = oc.verify(*files, budget="quick", **{"jobs": 1} | options)
    outcomes = {outcome.id: outcome for outcome in report.outcomes}
    assert not any(outcome.broken for outcome in report.outcomes)
    holding = {id for id, outcome in outcomes.items() if outcome.as_expected}
    assert holding == {f"a-{kind}" for kind in kinds} - {"a-swap"} | {"b-swap", "b-hint"}
    assert ["have(" in str(outcomes[id].notes) for id in ("a-hint", "b-hint")] == [False, True]


LEMMA = claim("lemma", bound="2")


@pytest.mark.parametrize("order", [1, -1])
def test_a_claim_that_other_files_import_is_checked_once(order):
    write({"ch1.py": LEMMA})
    write({f"ch{k}.py": claim(f"c{k}", "from ch1 import lemma", bound="2") for k in (2, 3)})
    report = oc.verify(*["ch1.py", "ch2.py", "ch3.py"][::order], budget="quick", jobs=1)
    assert sorted(outcome.id for outcome in report.outcomes) == ["c2", "c3", "lemma"]
    assert all(" ch1.py " in x.reproduce for x in report.outcomes if x.id == "lemma")
    assert sorted(verdicts("ch2.py", "ch3.py")) == ["c2", "c3", "lemma"]


def test_an_imported_claim_that_reads_otherwise_is_not_dropped():
    write({"defs.py": TRUE, "ch1.py": claim("lemma", "from defs import BOUND")})
    write({"ch2.py": "import defs\ndefs.BOUND = 0\nfrom ch1 import lemma"})
    assert "duplicate" in verdicts("ch1.py", "ch2.py")["lemma (2)"]


@pytest.mark.parametrize("package", ["paper", "json", "my paper.v2", "defs"])
def test_a_file_in_a_package_imports_its_relatives(package):
    above = "from ..defs import BOUND\nfrom . import near\nimport near as plainly"
    for root, name, text in (("a", "first", TRUE), ("b", "second", FALSE)):
        files = {"__init__.py": "", "defs.py": text, "part/__init__.py": "", "part/near.py": ""}
        files["part/claims.py"] = claim(name, above)
        write({f"{root}/{package}/{file}": source for file, source in files.items()})
    found = verdicts(*(f"{root}/{package}/part/claims.py" for root in "ab"))
    assert found == {"first": "supported", "second": "refuted"}


def test_a_file_in_a_package_imports_it_by_name():
    write({"paper/__init__.py": "", "paper/defs.py": FALSE})
    write({"paper/claims.py": claim("bounded", "from paper.defs import BOUND")})
    assert verdicts("paper/claims.py") == {"bounded": "refuted"}


def test_listing_and_a_conclusion_see_the_file_s_helpers():
    late = claim("late", within="from defs import BOUND; below()") + (
        "def below(): pass\n"
        "suite = oc.Suite('S', [late], conclusion=lambda _: str(__import__('defs').BOUND))"
    )
    write({"a/defs.py": TRUE, "a/claims.py": late})
    assert CliRunner().invoke(app, ["list", "a/claims.py"]).exit_code == 0
    assert oc.verify("a/claims.py", budget="quick").conclusion == "2"


@pytest.mark.parametrize("name", ["josé", "jos\udce9", "a b'c", "[red]", "-x", "e\x1b[2Jf", "a\nb"])
def test_any_name_serves_for_a_folder_and_a_file(name):
    write({f"{name}/defs.py": FALSE, f"{name}/{name}.py": claim("one", "from defs import BOUND")})
    command = ["verify", f"./{name}/{name}.py", "--budget=quick", f"--out=./{name}/out"]
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert result.exit_code == 1
    assert "\x1b" not in result.output
    assert [x.confirmed for x in oc.replay(f"{name}/out/report.json")] == [True]


@pytest.mark.parametrize("mode", ["prepend", "append"])
def test_pytest_gives_each_folder_its_own_helpers(pytester, mode):
    # Each pair has helpers of the same names as the others, too.
    for number, layout in enumerate(LAYOUTS):
        files = two_folders(layout).items()
        write({f"{number}{name}".replace("test_", f"test_{number}"): text for name, text in files})
    for folder, name, text in (("y", "first", TRUE), ("z", "second", FALSE)):
        write({f"{folder}/test_{name}.py": numerical(name, within="from late import BOUND")})
        write({f"{folder}/late.py": text})
    options = ["-v", "--otcheck-budget=quick", "--otcheck-no-prove", f"--import-mode={mode}"]
    lines = pytester.runpytest_subprocess(*options).stdout.str()
    assert lines.count("::first PASSED") == lines.count("::second FAILED") == len(LAYOUTS) + 1
    assert lines.count("second: refuted") >= len(LAYOUTS) + 1


def test_pytest_tells_two_packages_of_one_name_apart(pytester):
    for root, name, text in (("a", "first", TRUE), ("b", "second", FALSE)):
        write({f"{root}/paper/__init__.py": "", f"{root}/paper/defs.py": text})
        write({f"{root}/paper/test_{name}.py": claim(name, "from .defs import BOUND")})
    options = ["--otcheck-budget=quick", "--otcheck-no-prove", "--import-mode=importlib"]
    result = pytester.runpytest_subprocess(*options)
    result.assert_outcomes(passed=1, failed=1)
    assert "second: refuted" in result.stdout.str()


def test_a_helper_among_installed_libraries_is_still_a_helper():
    write(two_folders("module") | {"a/other-1.dist-info/RECORD": "other/defs.py,,\n"})
    found = verdicts("a/test_first.py", "b/test_second.py")
    assert found == {"first": "supported", "second": "refuted"}
