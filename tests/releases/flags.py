"""The command line and the pytest options, as a surface in the sense of `surface.py`.

Each thing that a user relies on is a name: a command, a flag, a choice or a default.
"""

import re
import subprocess
import sys
from importlib.metadata import entry_points
from types import SimpleNamespace


def describe():
    return dict.fromkeys(sorted([*_command("otcheck"), *_pytest_options()]))


def _command(command):
    call = [sys.executable, "-m", *command.split(), "--help"]
    text = subprocess.check_output(call, encoding="utf-8")
    yield command
    for place, entry in enumerate(_entries(text, "Arguments")):
        yield f"{command} takes argument {place + 1}"
        if "required]" not in entry:
            yield f"{command} can do without argument {place + 1}"
    for entry in _entries(text, "Options"):
        usage = re.split(r"\s{2,}", entry)[0]
        flags = re.findall(r"(?<![\w-])--?[a-z][\w-]*", usage)
        value = usage.rpartition(flags[-1])[2].strip()
        choices = (
            re.findall(r"\w+", value) if re.fullmatch(r"[<\[][a-z|]+\|\w+[>\]]", value) else []
        )
        default = re.search(r"\[default:\s+([^;\]]+)", entry)
        for flag in flags:
            yield from _flag(f"{command} {flag}", bool(value), choices, default and default[1])
    for entry in _entries(text, "Commands"):
        yield from _command(f"{command} {entry.split()[0]}")


def _entries(text, heading):
    section = re.search(rf"^{heading}:\n((?: .*\n)+)", text, re.M)
    return re.findall(r"^  (\S.*(?:\n   .*)*)", section[1], re.M) if section else []


def _pytest_options():
    found = []

    def addoption(*flags, action="store", choices=(), default=None, **_):
        for flag in flags:
            found.extend(_flag(f"pytest {flag}", action == "store", choices, default))

    group = SimpleNamespace(addoption=addoption)
    parser = SimpleNamespace(addoption=addoption, getgroup=lambda *_, **__: group)
    entry_points(group="pytest11")["otcheck"].load().pytest_addoption(parser)
    return found


def _flag(name, takes_value, choices, default):
    yield f"{name} VALUE" if takes_value else name
    yield from (f"{name} {choice}" for choice in choices)
    if default is not None:
        yield f"{name} defaults to {default}"
