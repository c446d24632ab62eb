"""Sending a claim to another process, with the helpers that it has in this one."""

import io
import marshal
import pickle
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from otcheck.claims.imports import Imports, within
from otcheck.claims.locations import top_level
from otcheck.claims.record import RECORD


def packed(task: Any, imports: Imports | None) -> bytes:
    """Empty if the task cannot be pickled.

    Helpers go by value, with whatever the file has changed in them. If they hold something that
    cannot be pickled, such as a lock, the other process imports them for itself.
    """
    with within(imports):
        for helpers in (imports.modules, {}) if imports and imports.modules else ({},):
            with suppress(Exception):
                return _dumped(task, imports, helpers)
    return b""


@contextmanager
def unpacked(data: bytes) -> Iterator[Any]:
    """The task with its imports active, or None if it cannot be read here."""
    with ExitStack() as stack:
        try:
            unpickler = pickle.Unpickler(io.BytesIO(data))
            if imports := unpickler.load():
                stack.enter_context(imports.active())
            task = unpickler.load()
            while modules := unpickler.load():
                sys.modules.update(modules)
        except Exception:
            task = None
        yield task


def _dumped(task: Any, imports: Imports | None, helpers: Mapping[str, ModuleType]) -> bytes:
    """The imports, the task, and then the helpers that its functions may import as they run."""
    pickler = _Pickler(file := io.BytesIO(), helpers.values())
    with ExitStack() as undo:
        for module in (x for name, x in helpers.items() if name == top_level(name)):
            cloudpickle.register_pickle_by_value(module)
            undo.callback(cloudpickle.unregister_pickle_by_value, module)
        pickler.dump(imports)
        pickler.dump(task)
        sent: set[str] = set()
        while imports and (keys := imports.keys_of(pickler.names) - sent):
            sent |= keys
            if modules := {name: x for name, x in helpers.items() if top_level(name) in keys}:
                pickler.dump(modules)
        pickler.dump({})
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, helpers: Collection[ModuleType]) -> None:
        super().__init__(file)
        self.helpers = helpers
        self.names: set[str] = set()
        """The names that the pickled code mentions, among them all that it imports."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            self.names.update(_names_in(value))
            # cloudpickle drops the file's name, which a hint that fails needs to show its line.
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, ModuleType) and value in self.helpers:
            # cloudpickle would not end on modules that import each other.
            state = {k: x for k, x in vars(value).items() if k not in ("__builtins__", RECORD)}
            return ModuleType, (value.__name__,), state, None, None, _fill
        return super().reducer_override(value)


def _fill(module: ModuleType, state: Mapping[str, Any]) -> None:
    vars(module).update(state)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from map(top_level, code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
