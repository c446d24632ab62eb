"""A folder with a file for each key. Whatever goes wrong with it costs only the entry."""

import os
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

MAX_ENTRY_BYTES = 16 * 2**20
MAX_BYTES, MAX_ENTRIES = 200 * 2**20, 5_000

_OURS = re.compile(r"[0-9a-f]{64}\.(outcome|[0-9a-f]{32}\.tmp)")
"""An entry, or what a killed process left of one. No other file is ever removed."""


@dataclass(frozen=True)
class Folder:
    """An entry is a line with a checksum of its key and its data, and then that data."""

    path: Path

    def read(self, key: str) -> bytes | None:
        file = self._file(key)
        try:
            # Opening a named pipe would never return.
            if not file.is_file() or file.stat().st_size > MAX_ENTRY_BYTES:
                return None
            checksum, _, data = file.read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != _checksum(key, data):
            return None
        with suppress(OSError):
            os.utime(file)
        return data

    def write(self, key: str, data: bytes) -> None:
        """The file appears whole or not at all, so that runs can share the folder."""
        entry = _checksum(key, data) + b"\n" + data
        if len(entry) > MAX_ENTRY_BYTES:
            return
        draft = self.path / f"{key}.{uuid.uuid4().hex}.tmp"
        with suppress(OSError):
            self._create()
            try:
                draft.write_bytes(entry)
                draft.replace(self._file(key))
            finally:
                draft.unlink(missing_ok=True)

    def prune(self) -> None:
        """Keeps the entries that were used last, up to the limits."""
        found = []
        with suppress(OSError):
            for file in (x for x in self.path.iterdir() if _OURS.fullmatch(x.name)):
                with suppress(OSError):
                    status = file.lstat()
                    found.append((status.st_mtime_ns, status.st_size, file))
        count, total = 0, 0
        for _, size, file in sorted(found, reverse=True):
            if size <= MAX_ENTRY_BYTES:
                count, total = count + 1, total + size
            if size > MAX_ENTRY_BYTES or count > MAX_ENTRIES or total > MAX_BYTES:
                with suppress(OSError):
                    file.unlink()

    def _create(self) -> None:
        """A folder that holds other files already is the user's, and is not hidden from git."""
        self.path.mkdir(parents=True, exist_ok=True)
        if not (self.path / ".gitignore").exists() and not any(self.path.iterdir()):
            (self.path / ".gitignore").write_text("# Made by otcheck.\n*\n")

    def _file(self, key: str) -> Path:
        return self.path / f"{key}.outcome"


def _checksum(key: str, data: bytes) -> bytes:
    return sha256(key.encode() + data).hexdigest().encode()
