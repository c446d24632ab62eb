"""`otcheck evaluate`. The numerical libraries load only when it runs."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from otcheck.cli import terminal
from otcheck.errors import InputError

if TYPE_CHECKING:
    from otcheck.learning.datasets import Dataset

_REPORTS = Path("reports")


def evaluate(
    data: Annotated[
        Path | None,
        typer.Argument(
            metavar="DATA",
            help="A MAT, NPZ, CSV or TSV file. Without one, scikit-learn's handwritten digits.",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the report.")] = _REPORTS,
    folds: Annotated[int, typer.Option(min=2, help="Folds of the cross-validation.")] = 5,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the folds.")] = 0,
    delta: Annotated[float, typer.Option(help="Failure probability of the bounds.")] = 0.05,
    tune: Annotated[
        bool, typer.Option(help="Include LALOTCV, which takes most of the time.")
    ] = True,
    labels: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES|N",
            help="The label columns, as names with commas or a count of the last. "
            "MAT, NPZ: the name of the labels' array.",
        ),
    ] = None,
    ignore: Annotated[
        str | None,
        typer.Option(metavar="NAMES", help="CSV, TSV: columns to leave out."),
    ] = None,
    header: Annotated[
        bool | None,
        typer.Option(
            "--header/--no-header",
            help="CSV, TSV: whether the first row names the columns, where that is in doubt.",
        ),
    ] = None,
    decimal: Annotated[
        str | None,
        typer.Option(
            metavar="MARK", help="CSV, TSV: the decimal mark, '.' or ',', where that is in doubt."
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="CSV, TSV: the text's encoding, such as cp1251."),
    ] = None,
    features: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="MAT, NPZ: the name of the features' array."),
    ] = None,
    normalize: Annotated[
        bool,
        typer.Option("--normalize", help="Divide each row of labels by its sum, whatever that is."),
    ] = False,
    groups: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A column or array. Rows that agree in it share a fold."),
    ] = None,
    sample_weight: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A column or array of the rows' weights in the scores."),
    ] = None,
) -> None:
    """Cross-validate the learner, and evaluate its risk bound."""
    from otcheck import report
    from otcheck.cli import evaluation_text as text
    from otcheck.learning.assessment import assess, contestants

    models = contestants(tune=tune)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            dataset = _load(
                data,
                labels=labels,
                ignore=ignore,
                header=header,
                decimal=decimal,
                encoding=encoding,
                features=features,
                normalize=normalize or None,
                groups=groups,
                sample_weight=sample_weight,
            )
        finally:  # They may explain an error, and are worth hearing before the long part.
            for warning in caught:
                terminal.remark(f"warning: {text.printable(str(warning.message))}", "yellow")
        shown = len(caught)
        report.prepare_folder(out)
        with terminal.progress(folds * len(models)) as done:
            assessment = assess(dataset, models, folds=folds, seed=seed, delta=delta, done=done)
    notes = [text.printable(str(warning.message)) for warning in caught]
    for note in dict.fromkeys(notes[shown:]):
        terminal.remark(f"warning: {note}", "yellow")

    name = None if data is None else text.printable(data.name)
    title = f"LALOT on {name or 'handwritten digits'}"
    sections = text.sections(name, dataset, assessment, list(dict.fromkeys(notes)))
    written = report.write_document(title, sections, out, "evaluation")
    terminal.say(title, "bold")
    table = text.score_table(assessment)
    # Without the spaces, four models fit in 80 columns.
    rows = ([terminal.plain(cell.replace(" ± ", "±")) for cell in row] for row in table.rows)
    terminal.table(table.columns, rows)
    terminal.say("\n".join(["", *text.findings(assessment), ""]))
    terminal.say(f"Report: {', '.join(map(str, written))}")


def _load(data: Path | None, **options: Any) -> "Dataset":
    from otcheck.learning.datasets import digit_ink, load_dataset

    given = {name: value for name, value in options.items() if value is not None}
    if data is None:
        if given:
            flag = next(iter(given)).replace("_", "-")
            raise InputError(f"--{flag} describes a file, but no DATA is given.")
        return digit_ink()
    if given.get("labels", "").strip().isdecimal():
        given["labels"] = int(given["labels"])
    return load_dataset(data, **given)
