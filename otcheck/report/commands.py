"""Paths in `reproduce:` commands. They work where they are printed, and a report hides homes."""

import getpass
import os
import re
import shlex
from contextlib import suppress
from pathlib import Path


def path_for_command(file: Path, folder: Path) -> str:
    """The way from `folder` to `file`. It is absolute if a relative one would tell as much."""
    with suppress(OSError, ValueError):
        way = os.path.relpath(file, folder)
        meeting = Path(os.path.commonpath([os.path.abspath(file), folder]))
        folders = os.path.dirname(way)
        private = (folders and meeting == meeting.parent) or _names_user(folders)
        if not private and os.path.samefile(folder / way, file):
            return os.path.join(os.curdir, way) if way.startswith("-") else way
    return str(file.absolute())


def without_absolute_path(command: str | None) -> str | None:
    """The command as a report holds it: to be run in the file's folder, if its path is private."""
    if not command or not command.startswith(("otcheck verify ", "pytest ")):
        return command
    with suppress(ValueError, IndexError):
        words = shlex.split(command)
        place = 1 if words[0] == "pytest" else 2
        path, separator, test = words[place].partition("::")
        if os.path.isabs(path):
            words[place] = os.path.basename(path) + separator + test
            return shlex.join(words)
    return command


def _names_user(folders: str) -> bool:
    names = set()
    with suppress(KeyError, OSError, RuntimeError):
        names.add(getpass.getuser())
        names.add(Path.home().name)
    return any(re.search(rf"\b{re.escape(name)}\b", folders) for name in names if name)
