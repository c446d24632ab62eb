"""The command `otcheck export`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from otcheck.cli import terminal

if TYPE_CHECKING:
    from otcheck.export.exporting import Export
    from otcheck.outcomes.outcome import Report


def export(
    report: Annotated[
        Path, typer.Argument(metavar="REPORT.json", help="A report that verify wrote.")
    ],
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.")],
    check: Annotated[
        bool, typer.Option("--check", help="Run Coq on it, and show what each theorem assumes.")
    ] = False,
    jobs: Annotated[int, typer.Option(min=1, help="How many files Coq checks at a time.")] = 2,
    seconds: Annotated[
        float, typer.Option(help="The limit of work for replaying the report, as for replay.")
    ] = 10.0,
) -> None:
    """Write the proofs of a report as theorems of Coq, in a folder that `make` checks."""
    from otcheck.export import checking
    from otcheck.export.exporting import export_proofs

    if check:
        checking.require_coq()
    written = export_proofs(_replayed(report, seconds), folder)
    for claim in written.claims:
        terminal.say(str(claim), "" if claim.theorem else "yellow")
    terminal.say(
        f"{_count(written)} exported. The statements are in {folder / 'Theorems.v'}.", "bold"
    )
    if not check:
        if written.theorems:
            terminal.say(f"Coq has not checked them yet: run make in {folder}, or pass --check.")
        return
    if not written.theorems:
        terminal.error("no proof was exported, so Coq has nothing to check.")
        raise typer.Exit(1)
    try:
        _check(written, jobs)
    except checking.CoqError as error:
        terminal.error(str(error))
        raise typer.Exit(1) from None


def _replayed(path: Path, seconds: float) -> "Report":
    """Coq would prove an altered statement as gladly as the one that the report displays."""
    from otcheck.kernel.meaning.stored import NotStoredError, decode_statement
    from otcheck.report import json_format
    from otcheck.report.replay import replay_all

    report, claims = json_format.read(path)
    results = replay_all(path, seconds)
    # A proof that format 1 lacks, or that calls its author's code, is only left out.
    replayable = {x.id for x in results if x.scope}
    for outcome in (x.outcome for x in claims if x.format > 1 and x.outcome.verdict == "proved"):
        with suppress(NotStoredError):
            decode_statement(outcome.statement)
            replayable.add(outcome.id)
    if failed := [x for x in results if x.failure and x.id in replayable]:
        for result in failed:
            terminal.error(f"{result.id} does not replay, so nothing is exported: {result.failure}")
        raise typer.Exit(1)
    return report


def _check(written: "Export", jobs: int) -> None:
    from otcheck.export import checking

    terminal.remark("Coq is checking them.")
    every = checking.check(written.folder, jobs)
    for claim, axioms in zip(written.theorems, checking.assumptions(written.folder), strict=True):
        cited = "".join(f"the cited theorem {name}, and " for name in claim.given)
        names = ", ".join(axiom.rpartition(".")[2] for axiom in axioms)
        used = f"the axioms {names}" if axioms else "no axiom"
        terminal.say(f"{claim.theorem} assumes {cited}{used}")
    if every:
        terminal.say(f"All the axioms are from Coq's standard library: {', '.join(every)}.")
    terminal.say(f"Coq accepts {_count(written)}.", "bold")


def _count(written: "Export") -> str:
    return f"{len(written.theorems)} of {len(written.claims)} proofs"
