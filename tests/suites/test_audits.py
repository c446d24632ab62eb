"""The commands of the README give the verdicts that `reports/` holds."""

from pathlib import Path

import pytest

import otcheck as oc

REPORTS = Path(__file__).parents[2] / "reports"


@pytest.mark.slow
@pytest.mark.parametrize(("suite", "folder"), [("lalot", "."), ("ot4ml", "ot4ml")])
def test_an_audit_gives_the_committed_verdicts(audit, suite, folder):
    fresh, committed = audit(suite), oc.load_report(REPORTS / folder / "report.json")
    assert fresh.as_expected
    assert {x.id: x.verdict for x in fresh.outcomes} == {
        x.id: x.verdict for x in committed.outcomes
    }
