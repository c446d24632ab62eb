"""The provers alone, with no search, on lines and statements from real texts.

Each is tried unaided. A statement that this leaves open is tried again if `cases/hinted.py` has
hints for it.
"""

import argparse
import json
import runpy
import signal
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks.cases import hinted
from benchmarks.cases.displays import Display

import otcheck as oc
from otcheck.prove.failure import NoProofError
from otcheck.prove.library import LEMMAS
from otcheck.prove.provable import Provable, Proved

CASES = Path(__file__).parent / "cases"
SETS = (
    "chains",
    "learning_texts",
    "transport_texts",
    "first_order",
    "more_chains",
    "more_statements",
    "further_chains",
    "further_statements",
    "unseen_chains",
    "unseen_statements",
)
EVERY_SIZE, DECLARED_SIZES, OPEN, ERROR = "every size", "declared sizes", "open", "error"
RANKS = {ERROR: 0, OPEN: 0, DECLARED_SIZES: 1, EVERY_SIZE: 2}

Filter = Callable[[str], bool]


class CapReached(BaseException):
    """No `Exception`, so that no handler of a prover's failures catches it."""


@dataclass(frozen=True)
class Attempt:
    verdict: str
    seconds: float
    reason: str = ""
    """Why there is no proof."""
    capped: bool = False

    @property
    def is_proof(self) -> bool:
        return self.verdict in (EVERY_SIZE, DECLARED_SIZES)

    def __str__(self) -> str:
        return f"{self.verdict}, {self.seconds:.2f} s" + (" (capped)" if self.capped else "")


@dataclass(frozen=True)
class Result:
    set: str
    id: str
    true: bool
    alone: Attempt
    in_chain: Attempt | None = None
    """With the proved lines before it. None for a statement, and where it was not tried."""
    with_hints: Attempt | None = None
    """None for a line, and for a statement that has no hints or needs none."""

    @property
    def attempts(self) -> list[Attempt]:
        return [x for x in (self.alone, self.in_chain, self.with_hints) if x]

    @property
    def best(self) -> str:
        return max((x.verdict for x in self.attempts), key=RANKS.__getitem__)


def interrupt(*_: object) -> None:
    raise CapReached


def attempt(provable: Provable, cap: float) -> tuple[Attempt, Proved | None]:
    """The provers and the kernel's check, for up to `cap` seconds of CPU time, unless that is 0."""
    signal.signal(signal.SIGPROF, interrupt)
    start = time.process_time()
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, cap)
            proved = provable.prove()
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except CapReached:
        return Attempt(OPEN, time.process_time() - start, capped=True), None
    except NoProofError as error:
        return Attempt(OPEN, time.process_time() - start, str(error)), None
    except Exception as error:  # One crash must not cost the rest of a long run.
        return Attempt(ERROR, time.process_time() - start, repr(error)), None
    is_bounded = any((name, "upper") in proved.theorem.needs for name in proved.statement.dims)
    verdict = DECLARED_SIZES if is_bounded else EVERY_SIZE
    return Attempt(verdict, time.process_time() - start), proved


def hinted_copy(case: oc.Claim) -> oc.Claim | None:
    """Sets may share an id, so the statements are compared too."""
    copies = (x for x in hinted.OF_TEXTS if x.id == case.id)
    return next((x for x in copies if x._statement.steps == case._statement.steps), None)


@dataclass(frozen=True)
class Run:
    wanted: Filter
    cap: float
    in_chain: bool
    true_only: bool

    def of_file(self, path: Path) -> Iterator[Result]:
        for case in runpy.run_path(str(path)).values():
            if isinstance(case, Display):
                yield from self._of_lines(path.stem, case)
                yield from self._of_slips(path.stem, case)
            elif isinstance(case, oc.Claim) and self.wanted(case.id):
                is_true = case.expect != "refuted"
                if is_true or not self.true_only:
                    yield self._of_statement(path.stem, case, is_true)

    def _of_statement(self, name: str, case: oc.Claim, is_true: bool) -> Result:
        alone, _ = attempt(replace(case, expect="holds")._provable, self.cap)
        with_hints = None
        if alone.verdict != EVERY_SIZE and (copy := hinted_copy(case)):
            with_hints, _ = attempt(copy._provable, self.cap)
        return Result(name, case.id, is_true, alone, with_hints=with_hints)

    def _of_lines(self, name: str, display: Display) -> Iterator[Result]:
        """A line with no proof for every size is tried again as the product would try it."""
        chain, earlier = display.chain()._provable, []
        for number, link in enumerate(chain.outline.links, 1):
            if not self.wanted(id := f"{display.id}.{number}"):
                continue
            alone, proved = attempt(display.line(number)._provable, self.cap)
            in_chain = None
            if self.in_chain and alone.verdict != EVERY_SIZE:
                in_chain, other = attempt(chain.of_link(link, earlier), self.cap)
                proved = other or proved
            if proved:
                earlier.append(proved)
            yield Result(name, id, True, alone, in_chain)

    def _of_slips(self, name: str, display: Display) -> Iterator[Result]:
        for number in () if self.true_only else display.slips:
            if self.wanted(id := f"{display.id}.slip{number}"):
                found, _ = attempt(display.line(number, slip=True)._provable, self.cap)
                yield Result(name, id, False, found)


def matching(patterns: Sequence[str]) -> Filter:
    """The id of a chain stands for all its lines and slips. With no pattern, all ids match."""

    def wanted(id: str) -> bool:
        names = id, id.partition(".")[0]
        return not patterns or any(fnmatchcase(x, pattern) for x in names for pattern in patterns)

    return wanted


def load_library() -> None:
    """Afterwards no attempt pays for finding a lemma, or for loading a solver."""
    for entry in LEMMAS.values():
        with suppress(NoProofError):
            entry._provable.prove()


def summary(name: str, results: Sequence[Result]) -> str:
    true, false = [x for x in results if x.true], [x for x in results if not x.true]
    counts = Counter(x.alone.verdict for x in true)
    proofs = [x.alone.seconds for x in true if x.alone.is_proof]
    failures = [x.alone for x in results if not x.alone.is_proof]
    longest = f"{max(x.seconds for x in failures):.2f} s" if failures else "-"
    if capped := sum(x.capped for x in failures):
        longest += f" ({capped} capped)"
    at_best = sum(x.best == EVERY_SIZE for x in true)
    cells = [
        f"`{name}`",
        len(true),
        counts[EVERY_SIZE],
        counts[DECLARED_SIZES],
        counts[OPEN] + counts[ERROR],
        at_best if any(x.in_chain for x in true) else "-",
        at_best if any(x.with_hints for x in true) else "-",
        f"{statistics.median(proofs):.2f} s" if proofs else "-",
        longest,
        f"{sum(x.alone.is_proof for x in false)} of {len(false)}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def print_summary(results: Sequence[Result]) -> None:
    print(
        "\n| Set | True | Every size | Declared sizes | Open | Every size, within the chain "
        "| Every size, with hints | Median to a proof | Longest to give up | False ones proved |\n"
        + "|---" * 10
        + "|"
    )
    for name in dict.fromkeys(x.set for x in results):
        print(summary(name, [x for x in results if x.set == name]))


def print_changes(before: Sequence[Result], after: Sequence[Result]) -> None:
    """Of the true cases that both runs have. Second attempts count if both made one."""
    old, changes = {(x.set, x.id): x for x in before}, Counter()
    print()
    for new in after:
        if not new.true or not (was := old.get((new.set, new.id))):
            continue
        again = " with hints" if new.with_hints else " in its chain"
        for where, a, b in zip(("", again), was.attempts, new.attempts, strict=False):
            if gain := RANKS[b.verdict] - RANKS[a.verdict]:
                word = "gained" if gain > 0 else "LOST"
                changes[word] += 1
                print(f"{word} {new.set} {new.id}{where}: {a.verdict} -> {b.verdict}")
                break
    print(f"{changes['gained']} gained, {changes['LOST']} lost.")


def write(path: Path, results: Sequence[Result], cap: float) -> None:
    content = {"cap": cap, "results": [asdict(x) for x in results]}
    path.write_text(json.dumps(content, indent=1) + "\n")


def read(path: Path) -> list[Result]:
    attempts = "alone", "in_chain", "with_hints"
    return [
        Result(**x | {key: Attempt(**x[key]) for key in attempts if x.get(key)})
        for x in json.loads(path.read_text())["results"]
    ]


def case_file(name: str) -> Path:
    path = CASES / f"{name}.py" if name in SETS else Path(name)
    if not path.is_file():
        raise argparse.ArgumentTypeError(f"{name} is no file, nor one of {', '.join(SETS)}")
    return path


def stored_results(name: str) -> list[Result]:
    try:
        return read(Path(name))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise argparse.ArgumentTypeError(f"{name} holds no results of --json: {error}") from None


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/benchmark texts", description=__doc__)
    add = parser.add_argument
    add("--set", nargs="+", type=case_file, help=f"any of {', '.join(SETS)}, or a file of cases")
    add("--id", nargs="+", default=(), help="ids or patterns: jensen, 'net-*', data-processing.2")
    add("--cap", type=float, default=0, help="seconds of CPU time for an attempt; default: no cap")
    add("--alone", action="store_true", help="do not try open lines again within their chains")
    add("--true-only", action="store_true", help="leave out the slips and the false statements")
    add("--why", action="store_true", help="print the prover's reason for giving up")
    add("--json", type=Path, help="write the results to this file")
    add("--compare", type=stored_results, metavar="JSON", help="list gains and losses against it")
    return parser


def main() -> int:
    """Fails if something false is proved, or if a prover crashes."""
    parser = argument_parser()
    options = parser.parse_args()
    if options.cap < 0:
        parser.error(f"--cap is {options.cap:g}, but a time is not negative")
    run = Run(matching(options.id), options.cap, not options.alone, options.true_only)
    limit = f", up to {run.cap:g} s an attempt" if run.cap else ""
    print(f"\nTexts: the provers alone, in CPU time on one thread{limit}.")
    if options.id:
        print("An attempt also pays for loading the lemmas and solvers that it is first to use.")
    else:
        load_library()
    results = []
    for path in options.set or map(case_file, SETS):
        for x in run.of_file(path):
            results.append(x)
            chained = f"; in its chain: {x.in_chain}" if x.in_chain else ""
            again = f"; with hints: {x.with_hints}" if x.with_hints else chained
            print(f"{x.set} {x.id}{'' if x.true else ' (false)'}: {x.alone}{again}", flush=True)
            if options.why and x.alone.reason:
                print(f"    {x.alone.reason}")
            if options.json:
                write(options.json, results, run.cap)
    if not results:
        parser.error("no case matches")
    print_summary(results)
    if options.compare:
        print_changes(options.compare, results)
    unsound = [f"FALSE BUT PROVED {x.id}" for x in results if not x.true and x.alone.is_proof]
    crashes = [
        f"ERROR {x.id}: {a.reason}" for x in results for a in x.attempts if a.verdict == ERROR
    ]
    for fault in unsound + crashes:
        print(fault)
    return int(bool(unsound or crashes))


if __name__ == "__main__":
    sys.exit(main())
