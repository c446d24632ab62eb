"""Numba's cache on disk, in which a damaged file counts as a missing one.

Numba itself raises on a truncated file in every later run, and would run damaged machine code.
It has no public way to change that, or to ask what is cached without loading it.
"""

import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

_SEAL_LENGTH = 4


class CheckedCache(FunctionCache):
    """Raises RuntimeError if no folder for it is writable."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _SealedFiles(self.cache_path, self._impl.filename_base, stamp)

    def is_filled(self) -> bool:
        """Whether it holds intact code that was compiled from today's source."""
        return any(map(self._cache_file.is_intact, self._cache_file._load_index().values()))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # On a full disk the code is still there to be run.
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _SealedFiles(IndexDataCacheFile):
    """Each file ends in its checksum, which unpickling passes over."""

    def is_intact(self, name: str) -> bool:
        try:
            content = Path(self._data_path(name)).read_bytes()
        except OSError:
            return False
        return len(content) > _SEAL_LENGTH and content == _sealed(content[:-_SEAL_LENGTH])

    def _load_index(self) -> dict[Any, str]:
        return super()._load_index() if self.is_intact(self._index_name) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if self.is_intact(name) else None

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        yield (content := io.BytesIO())
        with super()._open_for_write(path) as file:
            file.write(_sealed(content.getvalue()))


def _sealed(content: bytes) -> bytes:
    return content + zlib.crc32(content).to_bytes(_SEAL_LENGTH)
