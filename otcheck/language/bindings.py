"""The values that a function's outer names have at one moment, to be put back for a later call."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from types import CellType, CodeType
from typing import Any

import numpy as np

_MUTABLE = (list, dict, set, np.ndarray)


class Bindings:
    def __init__(self, function: Callable[..., Any]) -> None:
        function = inspect.unwrap(function)
        self.namespace, named = function.__globals__, set(_names(function.__code__))
        self.globals = {
            name: _frozen(value) if name in named else value
            for name, value in self.namespace.items()
        }
        self.cells: list[tuple[CellType, Any]] = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):
                self.cells.append((cell, _frozen(cell.cell_contents)))

    @contextmanager
    def restored(self, placeholders: bool) -> Iterator[None]:
        """Names that had no value keep their present one, as may None and empty containers."""

        def wanted(value: Any) -> bool:
            return placeholders or not (
                value is None or (type(value) in _MUTABLE[:3] and not value)
            )

        earlier = {name: value for name, value in self.globals.items() if wanted(value)}
        later = {name: self.namespace[name] for name in earlier if name in self.namespace}
        swaps = []
        for cell, value in self.cells:
            with suppress(ValueError):
                swaps += [(cell, value, cell.cell_contents)] * wanted(value)
        try:
            self.namespace.update(earlier)
            for cell, value, _ in swaps:
                cell.cell_contents = value
            yield
        finally:
            for name in earlier.keys() - later.keys():
                del self.namespace[name]
            self.namespace.update(later)
            for cell, _, value in swaps:
                cell.cell_contents = value


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _frozen(value: Any) -> Any:
    with suppress(TypeError, RecursionError):
        return deepcopy(value) if isinstance(value, _MUTABLE) else value
    return value
