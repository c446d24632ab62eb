"""Which otcheck is running, and on which libraries."""

import os
import platform
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import otcheck

LIBRARIES = ("numpy", "scipy", "numba", "python-flint", "cvxpy", "POT")
"""The libraries whose versions a report gives."""
_BACK_ENDS = ("clarabel", "highspy", "llvmlite")


def versions() -> dict[str, str]:
    """An editable install keeps the version that it was made with, so otcheck gives its own."""
    own = {"python": platform.python_version(), "otcheck": otcheck.__version__}
    return own | {name: version(name) for name in LIBRARIES}


@cache
def build_digest() -> str:
    """It changes with otcheck's source, with a numerical library, and with the kind of machine."""
    machine = platform.python_implementation(), platform.system(), platform.machine()
    libraries = versions() | {name: version(name) for name in _BACK_ENDS}
    libraries["compiling is off"] = os.environ.get("NUMBA_DISABLE_JIT", "0")
    sources = source_digests(Path(otcheck.__file__).parent)
    return sha256(ascii([machine, libraries, sources]).encode()).hexdigest()


def source_digests(package: Path) -> dict[str, str]:
    """Of the code and the library's certificates, but not the suites, which are mere claims."""
    paths = (*package.rglob("*.py"), *package.glob("prove/library/proofs/*.json"))
    files = {path.relative_to(package).as_posix(): path for path in paths}
    return {
        name: sha256(files[name].read_bytes()).hexdigest()
        for name in sorted(files)
        if not name.startswith("suites/") and files[name].is_file()
    }
