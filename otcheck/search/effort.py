"""The work of a search, counted where it is done, in the units of `otcheck.search.budget`."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from otcheck.errors import SolverError


class OutOfWorkError(SolverError):
    """An inner problem was broken off, since the search is far past its budget."""


@dataclass
class Effort:
    must_stop: Callable[[], bool] = lambda: False
    """Whether even a solver that is under way is to be broken off."""
    total: float = 0.0
    inner: float = 0.0
    """The part of the total that went to inner problems."""
    certifying: float = 0.0
    """The part of that which went to finding certificates."""
    dearest_case: float = 0.0
    """What one case of a float batch has cost at most, without its inner problems."""
    is_local: bool = False
    """Whether an inner problem was solved only locally."""
    was_cut_short: bool = False
    searched: dict[Hashable, Any] = field(default_factory=dict)
    """The answers of local searches, which the check of a case would otherwise repeat."""


_CURRENT: ContextVar[Effort | None] = ContextVar("effort", default=None)


@contextmanager
def watching(effort: Effort | None = None) -> Iterator[Effort]:
    token = _CURRENT.set(effort := effort or Effort())
    try:
        yield effort
    finally:
        _CURRENT.reset(token)


def current() -> Effort:
    """Outside a search, one that nobody reads."""
    return _CURRENT.get() or Effort()


def spend(cost: float) -> None:
    """Counts work on an inner problem, and breaks it off if the search must stop."""
    effort = current()
    effort.total += cost
    effort.inner += cost
    if effort.must_stop():
        effort.was_cut_short = True
        raise OutOfWorkError("the budget ran out.")


@contextmanager
def certifying() -> Iterator[None]:
    effort = current()
    floats = effort.inner - effort.certifying
    try:
        yield
    finally:
        effort.certifying = effort.inner - floats


def spent() -> float:
    """On inner problems."""
    return current().inner


def note_local_search() -> None:
    current().is_local = True
