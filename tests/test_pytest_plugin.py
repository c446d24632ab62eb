"""Claims in a test module run as tests."""

import json

import pytest

MODULE = """
import pytest
import otcheck as oc
from otcheck import fn

X = oc.Real(0, 1)

@oc.claim(x=X)
def holds(x): return x**2 <= x

@oc.claim(x=X, expect="refuted")
def known_erratum(x): return x <= x**2

@oc.claim(x=X)
def is_false(x): return x * (1 - x) <= 0.24

@oc.claim(x=X, expect="refuted")
def no_longer_refuted(x): return x <= 1

@oc.claim(x=X)
def vacuous(x): return fn.implies(x > 2, x < 0)

@oc.claim(x=X)
def broken(x): return 0 <= x <= 1

@pytest.mark.skip(reason="a mark above")
@oc.claim(x=X)
def skipped(x): return x < 0

@oc.claim(x=X)
@pytest.mark.skip(reason="a mark below")
def skipped_too(x): return x < 0

def test_an_ordinary_test(): assert holds.id == "holds"
"""


def test_verdicts_become_results_under_xdist_with_a_report_and_junit(pytester):
    pytester.makepyfile(test_lemmas=MODULE)
    options = ["--otcheck-budget=quick", "--otcheck-seed=5", "--otcheck-report=out"]
    result = pytester.runpytest_subprocess("-n2", "--junitxml=junit.xml", *options)
    result.assert_outcomes(passed=3, failed=4, skipped=2)
    for line in (
        "otcheck: 2 refuted, 2 proved, 2 inconclusive: 4 not as expected.",
        "x = 1/2",
        "lhs: 1/4",
        "rhs: 6/25",
        "certified margin: 1/100",
        "reproduce: pytest test_lemmas.py::is-false --otcheck-seed=5 --otcheck-budget=quick",
        "no admissible case",
        "test_lemmas.py, line 23",
    ):
        assert line in result.stdout.str()
    assert "certified margin" in (pytester.path / "junit.xml").read_text()
    report = json.loads((pytester.path / "out/report.json").read_text())
    assert report["seed"] == 5
    assert [claim["id"] for claim in report["claims"]][:3] == ["holds", "known-erratum", "is-false"]
    assert len(report["claims"]) == 6


@pytest.mark.parametrize(
    "second", ["@oc.claim(x=X)\ndef holds", "@oc.claim(id='holds', x=X)\ndef other"]
)
def test_a_duplicate_fails(pytester, second):
    pytester.makepyfile(test_lemmas=f"{MODULE}\n{second}(x): return x <= 1")
    result = pytester.runpytest_subprocess("-k", "holds", "--otcheck-budget=quick")
    assert result.parseoutcomes()["failed"] == 1
    assert "duplicate" in result.stdout.str()


def test_a_run_without_claims_imports_nothing_heavy(pytester):
    pytester.makepyfile(
        """
        import sys
        def test_light():
            assert "otcheck.pytest_plugin" in sys.modules
            assert not {"numpy", "numba", "flint", "otcheck.claims"} & set(sys.modules)
        """
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_no_hook_needs_a_pluggy_newer_than_pytest_7_does(pytestconfig):
    manager = pytestconfig.pluginmanager
    plugin = manager.get_plugin("otcheck")
    hooks = [h for caller in manager.get_hookcallers(plugin) for h in caller.get_hookimpls()]
    assert {hook.wrapper for hook in hooks if hook.plugin is plugin} == {False}


def test_control_characters_never_reach_the_terminal(pytester):
    pytester.makepyfile(r"""
import otcheck as oc
TEXT = "a\x1b[2Jb"
oc.claim(id=TEXT, cited=TEXT, x=oc.Real(0, 1))(lambda x: x < 0)
""")
    result = pytester.runpytest_subprocess("-v", "--color=no", "--otcheck-budget=quick")
    result.assert_outcomes(failed=1)
    assert "\x1b" not in result.stdout.str()
