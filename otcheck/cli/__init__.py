"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import functools
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, Any

import typer

from otcheck import __version__
from otcheck.cli import claims, evaluate, replay, terminal
from otcheck.cli.process import relax_garbage_collection
from otcheck.errors import OTCheckError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 if all is as expected, 1 if not, 2 for bad usage or input.",
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"otcheck {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """Check the mathematics of optimal transport and learning theory by machine."""


def _add(name: str, command: Callable[..., None]) -> None:
    @functools.wraps(command)
    def guarded(*args: Any, **options: Any) -> None:
        try:
            command(*args, **options)
        except OTCheckError as error:
            terminal.error(str(error))
            raise typer.Exit(2) from None
        except KeyboardInterrupt:
            terminal.remark("Interrupted. Any earlier report is still whole.")
            raise typer.Exit(130) from None

    app.command(name)(guarded)


_add("verify", claims.verify)
_add("list", claims.list_claims)
_add("probe", claims.probe)
_add("replay", replay.replay)
_add("evaluate", evaluate.evaluate)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A terminal that cannot show λ should not lose the run.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    relax_garbage_collection()
    # After an interrupt joblib remarks on the tasks that it cancelled.
    warnings.filterwarnings("ignore", r"\d+ tasks", UserWarning, "joblib")
    app(prog_name="otcheck")
