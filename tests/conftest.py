import fcntl
import gc
import os
import subprocess
import sys
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

import otcheck as oc
from otcheck.cli.process import relax_garbage_collection
from otcheck.kernel.meaning.functions import FUNCTIONS
from otcheck.kernel.proof import theories
from otcheck.kernel.proof.reals import translation
from otcheck.prove import provable
from otcheck.prove.indices.budget import WorkBudget
from otcheck.prove.library.entries import Library
from otcheck.prove.reals import finder
from otcheck.report import work_limit
from tests.sampling import IS_FULL

# A fault that a search would only note fails the test, also in a process that the test starts.
os.environ["OTCHECK_RAISE_FAULTS"] = "1"
# Every run checks its claims afresh and leaves no cache, unless a test of the cache undoes this.
os.environ["OTCHECK_NO_CACHE"] = "1"

SLOW = Path(__file__).with_name("slow.txt")
QUICK_CASES = 5
"""How many cases of a parametrised test the quick tier takes."""


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Run only the quick tier of tests.")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("quick"):
        return
    slow = {line for line in SLOW.read_text().splitlines() if line and not line.startswith("#")}
    cases = defaultdict(list)
    for item in items:
        test = item.nodeid.partition("[")[0]
        if not (slow & {test, test.partition("::")[0]} or item.get_closest_marker("slow")):
            cases[test].append(item)
    chosen = {item for every in cases.values() for item in spread(every, QUICK_CASES)}
    config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
    items[:] = [item for item in items if item in chosen]


def spread(cases, count):
    """At most `count` of them, evenly from the first to the last."""
    return [cases[k * (len(cases) - 1) // (count - 1)] for k in range(count)]


def pytest_collection_finish():
    """The claims and libraries that collection loads live to the end, and need no more scans."""
    gc.freeze()
    relax_garbage_collection()


@pytest.fixture
def without_special_functions(monkeypatch):
    """Takes sin, lambertw, floor and their like from the provers.

    A short, true claim that has one of them then stands for any claim that no prover reads. In
    index notation lambertw is still read, but nothing is known of it except its sign, so a claim
    such as lambertw(x) <= x stands for any goal that stays open.
    """
    hidden = {*FUNCTIONS, "floor"} - {"exp", "log"}
    monkeypatch.setattr(translation, "OPERATIONS", set(translation.OPERATIONS) - hidden)
    for name in (hidden | {"ceil"}) - {"lambertw"}:
        monkeypatch.delitem(theories.ATOMS, name)
    monkeypatch.setattr(theories.KINDS["lambertw"], "facts", lambda application: iter(()))
    offered = Library.unasked

    def unasked(library, marks):
        for lemma in offered(library, marks):
            if all(step.atom.name != "lambertw" for step in lemma.statement.steps):
                yield lemma

    monkeypatch.setattr(Library, "unasked", unasked)


@pytest.fixture
def little_work(monkeypatch):
    """Gives the provers a tenth of their work, for goals that are meant to stay open."""
    if not IS_FULL:
        monkeypatch.setattr(provable, "WorkBudget", lambda work: WorkBudget(work / 10))
        monkeypatch.setattr(finder, "WORK", finder.WORK // 10)


@pytest.fixture
def replay_in_process(monkeypatch):
    """Spares each replay the start of its child process, and with it the limit on its work."""
    child = SimpleNamespace(run=lambda seconds, task, *arguments: task(*arguments))
    monkeypatch.setattr(work_limit, "child", lambda: nullcontext(child))


@pytest.fixture(scope="session")
def audit(tmp_path_factory):
    """Gives the report of `otcheck verify SUITE`, which is run once for all tests and workers.

    OTCHECK_AUDITS may name a folder that holds it already, as `scripts/try-wheel` leaves one.
    """
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    folder = Path(os.environ.get("OTCHECK_AUDITS", shared))

    def report_of(suite):
        with (folder / f"{suite}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / suite / "report.json").exists():
                command = [sys.executable, "-m", "otcheck", "verify", suite]
                subprocess.run([*command, "--out", folder / suite], check=True)
        return oc.load_report(folder / suite / "report.json")

    return report_of
