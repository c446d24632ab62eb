"""The command `otcheck export`."""

from pathlib import Path
from typing import Annotated

import typer

from otcheck.cli import terminal


def export(
    report: Annotated[
        Path, typer.Argument(metavar="REPORT.json", help="A report that verify wrote.")
    ],
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.")],
    check: Annotated[
        bool, typer.Option("--check", help="Run Coq on it, and show what the theorems assume.")
    ] = False,
    jobs: Annotated[int, typer.Option(min=1, help="How many files Coq checks at a time.")] = 2,
) -> None:
    """Write the proofs of a report as theorems of Coq, in a folder that `make` checks."""
    from otcheck.export import checking
    from otcheck.export.exporting import export_proofs
    from otcheck.report import json_format

    if check:
        checking.require_coq()
    written = export_proofs(json_format.read(report)[0], folder)
    for claim in written.claims:
        terminal.say(str(claim), "" if claim.theorem else "yellow")
    count = f"{len(written.theorems)} of {len(written.claims)} proofs"
    terminal.say(f"{count} exported. The statements are in {folder / 'Theorems.v'}.", "bold")
    if not check:
        terminal.say(f"Coq has not checked them yet: run make in {folder}, or pass --check.")
        return
    try:
        axioms = checking.check(folder, jobs)
    except checking.CoqError as error:
        terminal.error(str(error))
        raise typer.Exit(1) from None
    terminal.say(
        "Besides what it is given above, a theorem assumes at most these axioms of Coq's library:"
    )
    for axiom in axioms:
        terminal.say(f"  {axiom}")
    terminal.say(f"Coq accepts {count}.", "bold")
