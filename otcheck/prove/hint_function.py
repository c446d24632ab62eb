"""A function under `@claim.hints`: calling it, and stating its hints beside the claim."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from otcheck.errors import InputError
from otcheck.kernel.statement import Statement, Step
from otcheck.language.bindings import EarlyCall
from otcheck.language.convex import variable
from otcheck.language.expression import Site
from otcheck.language.trace import describe, joined, steps_of
from otcheck.prove.hinting import Hint


class _Written(NamedTuple):
    """A hint whose `steps` number these steps of its own, in place of its `values`."""

    hint: Hint
    steps: tuple[Step, ...]


class HintFunction(EarlyCall[list[_Written]]):
    """Like a claim's function, it sees the values that names have at its decorator."""

    def __init__(self, function: Callable[..., Any], domains: Mapping[str, Any]) -> None:
        self.site, self._domains = Site.of_function(function), dict(domains)
        super().__init__(function)

    def _call(self) -> list[_Written] | InputError:
        function, names = self.function, inspect.signature(self.function).parameters
        if unknown := [name for name in names if name not in self._domains]:
            message = f"the hints take {unknown[0]}, which is no variable of the claim."
            return InputError(self.site.blame(message))
        try:
            given = function(**{name: variable(name, self._domains[name]) for name in names})
            hints = [given] if isinstance(given, Hint) else list(given or ())
        except Exception as error:
            mistake = InputError(describe(error, function.__code__.co_filename, self.site))
            mistake.__cause__ = error
            return mistake
        if not all(isinstance(hint, Hint) for hint in hints):
            message = "hints are made by oc.hints, as in `yield oc.hints.have(x <= y)`."
            return InputError(self.site.blame(message))
        return list(map(_written, hints))

    def stated(self, statement: Statement) -> list[Hint]:
        """Its hints, in the claim's steps and their own. A mistake is raised with its line."""
        found = []
        for hint, own in self.result:
            if hint.kind == "use":
                _check_use(hint)
            steps, moved = joined(statement.steps, own)
            extended = Statement(statement.domains, (*steps, statement.steps[-1]))
            places = {name: moved[step] for name, step in hint.steps.items()}
            found.append(replace(hint, statement=extended, steps=places))
        return found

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


def _written(hint: Hint) -> _Written:
    steps, position_of = steps_of(hint.values.values())
    places = {name: position_of[x] for name, x in hint.values.items()}
    return _Written(replace(hint, values={}, steps=places), steps)


def _check_use(hint: Hint) -> None:
    lemma = hint.lemma._provable
    domains = lemma.statement.domains
    needed = set(domains) - set(lemma.statement.sizes)
    generated = [name for name, domain in domains.items() if domain.parameter_name]
    if not needed <= set(hint.steps) <= set(domains):
        message = f"the lemma {lemma.id} takes {', '.join(sorted(needed))}."
    elif any(domain._built_in and domain._built_in.smooth for domain in domains.values()):
        message = f"no proof can use {lemma.id}, which is about convex functions."
    elif generated:
        message = f"a hint cannot give the points behind the lemma's {generated[0]}."
    else:
        return
    raise InputError(hint.site.blame(message))
