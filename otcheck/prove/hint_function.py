"""A function under `@claim.hints`, and the hints that it gives."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from otcheck.errors import InputError
from otcheck.language.bindings import EarlyCall
from otcheck.language.calls import watching
from otcheck.language.convex import variable
from otcheck.language.expression import Site
from otcheck.language.trace import describe
from otcheck.prove.hinting import Hint


class HintFunction(EarlyCall[list[Hint]]):
    """Like a claim's function, it sees the values that names have at its decorator."""

    def __init__(self, function: Callable[..., Any], domains: Mapping[str, Any]) -> None:
        self.site, self._domains = Site.of_function(function), dict(domains)
        super().__init__(function)

    def _call(self) -> list[Hint] | InputError:
        function, names = self.function, inspect.signature(self.function).parameters
        if unknown := [name for name in names if name not in self._domains]:
            message = f"the hints take {unknown[0]}, which is no variable of the claim."
            return InputError(self.site.blame(message))
        try:
            with watching(inspect.unwrap(function).__code__, inspect.currentframe()) as watcher:
                given = function(**{name: variable(name, self._domains[name]) for name in names})
                hints = [given] if isinstance(given, Hint) else list(given or ())
        except Exception as error:
            mistake = InputError(describe(error, function.__code__.co_filename, self.site))
            mistake.__cause__ = error
            return mistake
        if not all(isinstance(hint, Hint) for hint in hints):
            message = "hints are made by oc.hints, as in `yield oc.hints.have(x <= y)`."
            return InputError(self.site.blame(message))
        return [hint.written(watcher) for hint in hints]

    def supersedes(self, earlier: "HintFunction") -> bool:
        """Whether this is the earlier function's cell of a notebook, run again or corrected.

        The functions of a file, of a loop, or on different lines of one cell all count. Otherwise a
        function replaces one of its name, as in Python, and one that has a mistake.
        """
        new, old = self.function.__code__, earlier.function.__code__
        if new is old or "__file__" in self.function.__globals__:
            return False
        if new.co_filename == old.co_filename and new.co_firstlineno != old.co_firstlineno:
            return False
        return new.co_qualname == old.co_qualname or earlier.has_mistake
