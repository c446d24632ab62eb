"""Collects the claims of a test module as tests.

pytest loads this in every run, so it imports the engine only once a module has done so itself.
"""

from __future__ import annotations

import ast
import pickle
import shlex
import sys
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from otcheck.errors import InputError

if TYPE_CHECKING:
    from otcheck.engine.claim import Claim
    from otcheck.engine.outcome import Outcome

_COLLECTED = pytest.StashKey[list["Claim"]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("otcheck", "checking mathematical claims")
    group.addoption(
        "--otcheck-budget",
        choices=("quick", "standard", "thorough"),
        default="standard",
        help="How many cases to try for each claim (default: standard).",
    )
    group.addoption("--otcheck-seed", type=int, default=0, metavar="N", help="The search's seed.")
    group.addoption(
        "--otcheck-report",
        type=Path,
        metavar="DIR",
        help="Write report.html, .md and .json into DIR.",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "otcheck: a claim that otcheck checks")
    if config.getoption("otcheck_seed") < 0:
        raise pytest.UsageError("--otcheck-seed must be a whole number from 0 up.")
    folder = config.getoption("otcheck_report")
    if folder and not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Reporter(config, config.invocation_params.dir / folder))


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: Any) -> Any:
    engine = sys.modules.get("otcheck.engine.claim")
    if engine is None:
        return None
    marks = []
    # A mark above @oc.claim takes the claim for one more argument.
    while isinstance(obj, pytest.MarkDecorator) and obj.args:
        marks.append(getattr(pytest.mark, obj.name).with_args(*obj.args[:-1], **obj.kwargs))
        obj = obj.args[-1]
    claims = [
        x for x in (obj if type(obj) in (list, tuple) else [obj]) if isinstance(x, engine.Claim)
    ]
    if not claims:
        return None
    from otcheck.engine.loader import with_unique_ids

    collected, items = collector.stash.setdefault(_COLLECTED, []), []
    for claim in (claim for claim in claims if claim not in collected):
        collected.append(claim)
        unique = with_unique_ids(collected)[-1]
        item = ClaimItem.from_parent(
            collector, name=unique.id, claim=_unless_redefined(unique, name, collector.path)
        )
        item.own_markers += getattr(claim.function, "pytestmark", [])
        for mark in (pytest.mark.otcheck, *marks):
            item.add_marker(mark)
        item.extra_keyword_matches.add(name)
        items.append(item)
    return items


def _unless_redefined(claim: Claim, name: str, path: Path) -> Claim:
    """Python keeps only the last of two functions of one name, which would hide a claim."""
    body = ast.parse(path.read_bytes()).body
    lines = [
        node.lineno for node in body if isinstance(node, ast.FunctionDef) and node.name == name
    ]
    if len(lines) < 2:
        return claim
    message = f"{name} is a duplicate of the function on line {lines[0]}. Rename one of them."
    return replace(claim, _mistake=claim._site.blame(message))


class ClaimItem(pytest.Item):
    """Passes when the verdict is the expected one."""

    def __init__(self, *, claim: Claim, **options: Any) -> None:
        super().__init__(**options)
        self.claim = claim
        self.outcome: Outcome | None = None

    def runtest(self) -> None:
        from otcheck.engine.runner import examine

        seed, budget, folder = (
            self.config.getoption(f"otcheck_{x}") for x in ("seed", "budget", "report")
        )
        outcome = examine(self.claim, seed, budget, for_report=bool(folder))
        command = ["pytest", self.nodeid, f"--otcheck-seed={seed}", f"--otcheck-budget={budget}"]
        self.outcome = replace(outcome, reproduce=shlex.join(command))
        if not outcome.as_expected:
            pytest.fail(repr(self.outcome), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.claim._site.line - 1, f"claim {self.name}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, Any]:
    report = yield
    if (
        isinstance(item, ClaimItem)
        and call.when == "call"
        and item.config.getoption("otcheck_report")
    ):
        # Attributes of a report travel from pytest-xdist's workers to its controller.
        report.otcheck = pickle.dumps(((str(item.path), item.claim._site.line), item.outcome)).hex()
    return report


class _Reporter:
    """Gathers the outcomes of all workers, and writes one report."""

    def __init__(self, config: pytest.Config, folder: Path) -> None:
        from otcheck.report import prepare_folder

        try:
            prepare_folder(folder)
        except InputError as error:
            raise pytest.UsageError(f"--otcheck-report: {error}") from None
        self.config, self.folder = config, folder
        self.found: dict[str, tuple[tuple[str, int], Outcome]] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "otcheck") and (found := pickle.loads(bytes.fromhex(report.otcheck)))[1]:
            self.found[report.nodeid] = found

    def pytest_sessionfinish(self) -> None:
        if not self.found:
            return
        from otcheck.engine.runner import versions
        from otcheck.engine.suite import Report
        from otcheck.report import write_report

        outcomes: dict[str, Outcome] = {}
        for node, (_, outcome) in sorted(
            self.found.items(), key=lambda item: (item[1][0], item[0])
        ):
            id = node if outcome.id in outcomes else outcome.id
            outcomes[id] = replace(outcome.cross_checked(), id=id)
        seed, budget = (self.config.getoption(f"otcheck_{x}") for x in ("seed", "budget"))
        title = "Claims checked by pytest"
        write_report(Report(title, tuple(outcomes.values()), seed, budget, versions()), self.folder)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.found:
            terminalreporter.write_line(f"otcheck report: {self.folder / 'report.html'}")
