"""No claim that a file defines is skipped in silence, by any way of running it."""

import importlib
import json
import sys

import pytest
from typer.testing import CliRunner

import otcheck as oc
from otcheck.cli import app

HEADER = """
import pytest
import otcheck as oc

X = oc.Real(0, 1)

def make(id, bound=1):
    @oc.claim(id=id, x=X)
    def made(x): return x <= bound
    return made
"""

HELD = """
for k in (1, 2):
    @oc.claim(id=f"loop-{k}", x=X)
    def looped(x): return x <= 1

BY_NAME = {"a": {"b": make("dict")}}
SET = {make("set")}
LIST = [make("list")]
make("unbound")

@oc.claim(id="overwritten", x=X)
def _(x): return x <= 1

@oc.claim(id="overwriting", x=X)
def _(x): return x <= 1

class Lemmas:
    @oc.claim(x=X)
    def plain(x): return x <= 1

    class Inner:
        @staticmethod
        @oc.claim(x=X)
        def nested(x): return x <= 1

class TestLemmas:
    @oc.claim(x=X)
    def method(x): return x <= 1

    @staticmethod
    @oc.claim(x=X)
    def static(x): return x <= 1

def test_makes_its_own():
    @oc.claim(x=X)
    def local(x): return x < 0
    assert local.check(budget="quick").verdict == "refuted"
"""
IN_MODULE = "loop-1 loop-2 dict set list unbound overwritten overwriting plain nested"
IDS = [*IN_MODULE.split(), "method", "static"]


def otcheck(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield lambda source, name="lemmas": (tmp_path / f"{name}.py").write_text(source)
    for name in ("lemmas", "factories"):
        sys.modules.pop(name, None)


def test_verify_and_list_find_claims_however_they_are_held(write, tmp_path):
    write(HEADER + HELD)
    result = otcheck("verify", "lemmas.py", "--budget=quick", "--jobs=1")
    assert result.exit_code == 0
    assert "warning" not in result.stderr
    report = json.loads((tmp_path / "reports/report.json").read_text())
    assert [claim["id"] for claim in report["claims"]] == IDS
    assert [row.split()[0] for row in otcheck("list", "lemmas.py").stdout.splitlines()[1:]] == IDS


def test_claims_in_finds_each_once_even_after_a_reload(write):
    write(HEADER + HELD)
    module = importlib.import_module("lemmas")
    module.test_makes_its_own()
    assert [claim.id for claim in oc.claims_in(module)] == IDS
    assert [claim.id for claim in oc.claims_in(importlib.reload(module))] == IDS


def test_an_imported_factory_makes_claims_for_the_file_that_calls_it(write):
    write(HEADER + "make('theirs')", "factories")
    write("from factories import make\nmake('ours')")
    assert [o.id for o in oc.verify("lemmas.py", budget="quick").outcomes] == ["ours"]


def test_claims_of_a_loop_that_share_an_id_are_numbered(write):
    write(HEADER + "for bound in (0.5, 1):\n    last = make('bound', bound)")
    report = oc.verify("lemmas.py", budget="quick", jobs=1)
    assert {o.id: o.verdict for o in report.outcomes} == {
        "bound (2)": "refuted",
        "bound": "supported",
    }


@pytest.mark.parametrize(
    "source",
    [
        "omitted = make('omitted')\nsuite = oc.Suite('Mine', [make('kept')])",
        "make('kept')\nif not X:\n    @oc.claim(x=X)\n    def omitted(x): return x < 0",
    ],
)
def test_a_claim_that_goes_unchecked_gets_a_remark(write, source):
    write(HEADER + source)
    for command in (["list"], ["verify", "--budget=quick"]):
        result = otcheck(*command, "lemmas.py")
        assert result.exit_code == 0
        assert "omitted" in result.stderr
    with pytest.warns(UserWarning, match="Not checked.*omitted"):
        report = oc.verify("lemmas.py", budget="quick")
    assert [outcome.id for outcome in report.outcomes] == ["kept"]
    assert "omitted" in report.introduction


def test_pytest_collects_each_once_and_can_select_it(pytester):
    marked = """
MARKED = {"a": pytest.mark.skip(reason="later")(make("marked", 0))}

@pytest.mark.skip(reason="later")
class TestSkipped:
    held = {"a": make("in-skipped-class", 0)}
"""
    pytester.makepyfile(test_lemmas=HEADER + HELD + marked)
    options = ["-v", "--otcheck-budget=quick", "--doctest-modules"]
    result = pytester.runpytest_subprocess(*options)
    result.assert_outcomes(passed=len(IDS) + 1, skipped=2)
    for name in [*IN_MODULE.split(), "TestLemmas::method", "TestLemmas::static"]:
        assert f"test_lemmas.py::{name} PASSED" in result.stdout.str()
    chosen = ["test_lemmas.py::unbound", "test_lemmas.py::TestLemmas::static"]
    pytester.runpytest_subprocess(*chosen, "--otcheck-budget=quick").assert_outcomes(passed=2)
