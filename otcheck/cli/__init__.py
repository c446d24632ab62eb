"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from otcheck import __version__
from otcheck.cli import claims, destination, evaluate, export, replay, terminal
from otcheck.cli.process import Terminated, interrupt_on_signals, relax_garbage_collection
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


def _add(name: str, command: Callable[..., None], pages: str = "report") -> None:
    """`pages` is the stem of the files that the command writes, if it takes --out."""

    @functools.wraps(command)
    def guarded(context: typer.Context, **options: Any) -> None:
        try:
            if options.get("out") is not None:
                source = context.get_parameter_source("out")
                named = source is None or source.name != "DEFAULT"
                options["out"] = destination.settle(options["out"], pages, named)
                if options.get("keyword") and not named:
                    options["out"] = destination.for_selection(options["out"])
            command(**options)
        except OTCheckError as error:
            terminal.error(str(error))
            raise typer.Exit(2) from None
        except KeyboardInterrupt as interrupt:
            notes = getattr(interrupt, "__notes__", [])
            terminal.remark(
                " ".join(["Interrupted.", *notes, "Any earlier report is still whole."])
            )
            raise typer.Exit(143 if isinstance(interrupt, Terminated) else 130) from None

    context = inspect.Parameter(
        "context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context
    )
    parameters = inspect.signature(command).parameters.values()
    vars(guarded)["__signature__"] = inspect.Signature([context, *parameters])
    app.command(name)(guarded)


_add("verify", claims.verify)
_add("list", claims.list_claims)
_add("probe", claims.probe)
_add("replay", replay.replay)
_add("export", export.export)
_add("evaluate", evaluate.evaluate, pages="evaluation")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A terminal that cannot show λ should not lose the run.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    relax_garbage_collection()
    interrupt_on_signals()
    app(prog_name="otcheck")
