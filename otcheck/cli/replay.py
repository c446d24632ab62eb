"""The command `otcheck replay`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from otcheck.cli import terminal


def replay(
    report: Annotated[
        Path, typer.Argument(metavar="REPORT.json", help="A report that verify wrote.")
    ],
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Show each statement and witness as checked.")
    ] = False,
    seconds: Annotated[float, typer.Option(help="Refuse a report that takes longer.")] = 10.0,
) -> None:
    """Recheck every witness in a report, from the file alone."""
    from otcheck.outcomes import display
    from otcheck.outcomes.verdict import Verdict
    from otcheck.report.replay import replay_all

    results = replay_all(report, seconds)
    for result in results:
        if result.failure:
            terminal.say(f"{result.id}: FAILED: {result.failure}", "red")
        elif result.instance and result.instance.margin is not None:
            size = "0" if result.instance.is_tie else display.margin(result.instance.margin)
            terminal.say(f"{result.id}: confirmed, margin {size}")
        if result.shown_differently:
            terminal.say("  the report displays another formula; this one was checked:", "yellow")
        if (verbose or result.shown_differently) and result.formula and result.instance:
            formula = result.formula
            lines = (*formula.domains, *formula.clauses, *formula.definitions)
            terminal.say("\n".join(f"  {x}" for x in (*lines, *display.instance(result.instance))))
    if further := Counter(stands for result in results for stands in result.further):
        words = {True: "valid", False: "invalid", None: "not replayable"}
        counts = (f"{further[stands]} {word}" for stands, word in words.items() if further[stands])
        terminal.say(f"Further witnesses: {', '.join(counts)}.")
    refutations = [result.confirmed for result in results if result.verdict is Verdict.REFUTED]
    terminal.say(f"{sum(refutations)} of {len(refutations)} refutations confirmed.", "bold")
    raise typer.Exit(0 if all(result.confirmed for result in results) else 1)
