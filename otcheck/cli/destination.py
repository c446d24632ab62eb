"""Where a command's pages go. It is settled before the work, which a refusal would waste."""

import json
from itertools import count
from pathlib import Path

from otcheck.cli import terminal
from otcheck.report.files import obstacle, page_names, protect


def settle(out: Path, stem: str, named: bool) -> Path:
    """A folder that the user named is used or refused. The default one may give way to another."""
    if named:
        protect(out / name for name in page_names(stem))
    elif reason := obstacle(out, stem):
        out = first_free(Path("otcheck-reports"), stem)
        terminal.remark(f"{reason}, so this run writes to {out}.")
    return out


def for_selection(out: Path) -> Path:
    """A report of some claims replaces another such, but goes beside a whole one."""
    from otcheck.claims.catalogue import SOME_CLAIMS

    try:
        title = json.loads((out / "report.json").read_bytes())["title"]
    except FileNotFoundError:
        is_whole = any((out / name).exists() for name in page_names("report"))
    except (OSError, ValueError, KeyError):
        is_whole = True
    else:
        is_whole = not title.endswith(SOME_CLAIMS)
    return first_free(out / "selection", "report") if is_whole else out


def first_free(usual: Path, stem: str) -> Path:
    folder, numbers = usual, count(2)
    while obstacle(folder, stem):
        folder = usual.with_name(f"{usual.name}-{next(numbers)}")
    return folder
