"""Which claims a module has made, whether or not it keeps them under a name."""

from __future__ import annotations

import inspect
import os
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

    from otcheck.claims.claim import Claim

RECORD = "__otcheck_claims__"
_HOMES: WeakKeyDictionary[Callable[..., Any], str] = WeakKeyDictionary()


def record(claim: Claim) -> Claim:
    """Credits the claim to the module whose top level is running, which a factory may not be in."""
    names = _running_module()
    if names is None:
        names = inspect.unwrap(claim.function).__globals__
    # A reload keeps a module's names but gives it a new spec.
    if RECORD not in names or names[RECORD][0] is not names.get("__spec__"):
        names[RECORD] = names.get("__spec__"), {}
    # In a notebook, a cell that is run again replaces its claims.
    names[RECORD][1][claim if "__file__" in names else claim.id] = claim
    if file := names.get("__file__"):
        _HOMES.setdefault(claim.function, os.path.realpath(file))
    return claim


def home(claim: Claim) -> str | None:
    """The file that made the claim, or the claim that it is a copy of."""
    return _HOMES.get(claim.function)


def made_by(module: ModuleType) -> list[Claim]:
    """In the order in which they were made."""
    spec, made = vars(module).get(RECORD, (None, {}))
    return list(made.values()) if spec is vars(module).get("__spec__") else []


def _running_module() -> dict[str, Any] | None:
    frame = inspect.currentframe()
    while frame and not (frame.f_code.co_name == "<module>" and "__spec__" in frame.f_globals):
        frame = frame.f_back
    return frame.f_globals if frame else None
