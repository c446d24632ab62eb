"""Putting finished pages on disk without ever leaving half of one."""

import errno
import os
import secrets
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from otcheck.errors import InputError


def prepare_folder(out: Path) -> None:
    """Creates `out`, and raises InputError if nothing can be written there."""
    out = Path(out)
    with _explained(out):
        if out.exists() and not out.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, "it is a file, not a folder")
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()


def publish(
    out: Path, pages: Mapping[str, str], folder: str, figures: Mapping[str, str]
) -> list[Path]:
    """Replaces the pages in `out` and the figures in its `folder`. Returns the pages' paths.

    Every file is written in full under a temporary name before the first one is replaced.
    """
    prepare_folder(out)
    if figures:
        prepare_folder(out / folder)
    texts = {out / folder / name: svg + _signature(name) for name, svg in figures.items()}
    texts |= {out / name: text for name, text in pages.items()}
    drafts = {path: path.with_name(f".{path.name}.{secrets.token_hex(4)}") for path in texts}
    with _explained(out):
        try:
            for path, text in texts.items():
                if path.is_dir():
                    raise IsADirectoryError(errno.EISDIR, f"{path.name} is a folder")
                _write(drafts[path], text)
            for path, draft in drafts.items():
                draft.replace(path)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
    _clear_stale(out / folder, figures)
    return [out / name for name in pages]


def _write(path: Path, text: str) -> None:
    with path.open("xb") as file:
        file.write(text.encode(errors="replace"))
        file.flush()
        os.fsync(file.fileno())


def _signature(name: str) -> str:
    """Marks a figure as ours. It holds the name, so that a renamed copy is the user's."""
    return f"\n<!-- otcheck figure {name} -->\n"


def _clear_stale(folder: Path, current: Mapping[str, str]) -> None:
    for path in folder.glob("*.svg"):
        with suppress(OSError, UnicodeError):
            if path.name not in current and path.read_text("utf-8").endswith(_signature(path.name)):
                path.unlink()
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _explained(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or str(error)
        raise InputError(
            f"cannot write to {out}: {cause[:1].lower()}{cause[1:]}. Choose another folder."
        ) from error
