"""Where modules lie, and which of them are libraries rather than the user's helpers."""

import os
import re
import sys
import sysconfig
from collections.abc import Mapping
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from pathlib import Path
from typing import Any

_NOT_IN_FILES = ("built-in", "frozen")


def top_level(name: str) -> str:
    return name.partition(".")[0]


def places(spec: ModuleSpec | None) -> list[str]:
    """A module's file, or a package's folders. Equal for two finds of one module."""
    if spec is None:
        return []
    if spec.submodule_search_locations is not None:
        return list(dict.fromkeys(map(os.path.realpath, spec.submodule_search_locations)))
    return [os.path.realpath(spec.origin)] if spec.has_location and spec.origin else []


def loaded_spec(name: str) -> ModuleSpec | None:
    return getattr(sys.modules.get(name), "__spec__", None)


def is_library(spec: ModuleSpec | None) -> bool:
    """Whether a top-level module is otcheck, part of Python, or installed."""
    if spec is None:
        return False
    if spec.name == "otcheck" or spec.origin in _NOT_IN_FILES:
        return True
    folders = spec.submodule_search_locations
    found = [spec.origin or ""] if folders is None else list(folders)
    return bool(found) and all(map(_is_installed, found))


def is_library_code(names: Mapping[str, Any]) -> bool:
    """Whether the code that has these global names belongs to a library."""
    return is_library(loaded_spec(top_level(str(names.get("__name__")))))


def is_helper(name: str) -> bool:
    """Whether this top-level module is loaded, is the user's, and can be imported a second time."""
    spec = loaded_spec(name)
    if name == "__main__" or is_library(spec) or not places(spec):
        return False
    files = (getattr(sys.modules[member], "__file__", None) for member in members(name))
    return not any(str(file).endswith(tuple(EXTENSION_SUFFIXES)) for file in files)


def members(*packages: str) -> list[str]:
    """The names of the loaded modules within these top-level ones, themselves included."""
    return [name for name in list(sys.modules) if top_level(name) in packages]


@cache
def _is_installed(place: str) -> bool:
    folder, name = os.path.split(place)
    if os.path.realpath(folder) == os.path.realpath(sysconfig.get_path("stdlib")):
        return True
    if os.path.basename(folder) in ("site-packages", "dist-packages", "lib-dynload", "DLLs"):
        return True
    # As `pip install --target` leaves it, perhaps among the user's own files.
    records = (x.read_bytes() for x in Path(folder).glob("*.dist-info/RECORD"))
    listed = re.compile(b"^" + re.escape(os.fsencode(name)) + b"[/,]", re.MULTILINE)
    return any(map(listed.search, records))
