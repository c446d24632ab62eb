"""Calling a decorated function with the values that its outer names have at the decorator."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from types import CellType, CodeType
from typing import Any, Generic, TypeVar

import numpy as np

from otcheck.errors import InputError

_MUTABLE = (list, dict, set, np.ndarray)
Result = TypeVar("Result")


class EarlyCall(ABC, Generic[Result]):
    """What a function gives, with the values that its names have when this is made.

    The function is called at once. If it fails, say for a helper that is defined further down, it
    is called again on first use, with the earlier values put back for that call.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._result = self._call()
        self._earlier = Bindings(function) if isinstance(self._result, InputError) else None

    @abstractmethod
    def _call(self) -> Result | InputError:
        """Calls the function, and returns its mistake instead of raising it."""

    def __getstate__(self) -> dict[str, Any]:
        self._settle()
        return vars(self)

    @property
    def has_mistake(self) -> bool:
        self._settle()
        return isinstance(self._result, InputError)

    @property
    def result(self) -> Result:
        self._settle()
        if isinstance(self._result, InputError):
            raise self._result
        return self._result

    def _settle(self) -> None:
        for placeholders in (True, False):
            if self._earlier and isinstance(self._result, InputError):
                with self._earlier.restored(placeholders):
                    self._result = self._call()
        self._earlier = None


class Bindings:
    """The values that a function's outer names have at one moment."""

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
                if wanted(value):
                    swaps.append((cell, value, cell.cell_contents))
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
