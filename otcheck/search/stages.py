"""A fault in one untrusted stage of a search costs only that stage.

With the environment variable OTCHECK_RAISE_FAULTS set, as it is in otcheck's own tests, the fault
is raised instead.
"""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from types import FrameType

import numpy as np

from otcheck.errors import InputError, SoundnessError
from otcheck.kernel.checks import RejectedError
from otcheck.language.custom import Custom
from otcheck.search.domains import Domain
from otcheck.search.program import FloatProgram

RAISE_FAULTS = "OTCHECK_RAISE_FAULTS"
OWN_FAULT = "A fault in otcheck, not in the claim, "
"""How the note on a fault begins."""

Faults = dict[str, str]
"""By the name of a stage, its first error."""

_CURRENT: ContextVar[Faults | None] = ContextVar("faults", default=None)


@contextmanager
def watching() -> Iterator[Faults]:
    """Collects the faults of the stages inside it. An enclosing watch learns of them too."""
    outer, faults = _CURRENT.get(), Faults()
    token = _CURRENT.set(faults)
    try:
        yield faults
    finally:
        _CURRENT.reset(token)
        if outer is not None:
            outer.update(faults | outer)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """On a fault of otcheck's, goes on after the block. Unwatched, it would be lost, so is raised.

    The code after the block must not take a check that was cut short for one that passed.
    """
    try:
        yield
    except Exception as error:
        faults = _CURRENT.get()
        if faults is None or os.environ.get(RAISE_FAULTS) or not _is_contained(error):
            raise
        faults.setdefault(name, _described(error))


def require_usable_domains(program: FloatProgram) -> None:
    """An array of the wrong shape from a user's domain would fail later, in otcheck's own code."""
    rng, count = np.random.default_rng(0), 3
    for domain in program.free.values():
        if not _is_users(domain):
            continue

        def checked(method: str, x: np.ndarray, domain: Domain = domain) -> np.ndarray:
            if np.shape(x) != (shape := (count, *domain.parameter_shape)):
                raise InputError(
                    f"{type(domain).__name__}.{method} returned the shape {np.shape(x)} for "
                    f"{count} cases, not {shape}."
                )
            return np.array(x, dtype=float)

        x = checked("sample", domain.sample(rng, count))
        checked("repair", domain.repair(x.copy()))
        checked("snap", domain.snap(x.copy(), 2))
        checked("corners", domain.corners(rng, count))
        checked("move", domain.move(rng, x, np.full(count, 0.1)))


def notes(faults: Faults) -> tuple[str, ...]:
    return tuple(
        f"{OWN_FAULT}cut short {name} ({error}). The verdict rests on the other stages. "
        f"Please report it; {RAISE_FAULTS}=1 shows the traceback."
        for name, error in faults.items()
    )


def _is_contained(error: Exception) -> bool:
    """A mistake in the claim, or in a user's function or domain, is theirs to see."""
    if isinstance(error, SoundnessError):
        return False
    if isinstance(error, InputError) and not isinstance(error, RejectedError):
        return False
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if any(_is_users(frame.f_locals.get("self")) for frame in frames):
        return False
    # A domain's method need not call its first argument `self`, but its caller holds the domain.
    return not any(
        _is_ours(caller) and not _is_ours(called) and any(map(_is_users, caller.f_locals.values()))
        for caller, called in pairwise(frames)
    )


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("otcheck.")


def _is_users(owner: object) -> bool:
    if isinstance(owner, Domain):
        return not type(owner).__module__.startswith("otcheck.")
    return isinstance(owner, Custom)


def _described(error: Exception) -> str:
    """The error, and the innermost of otcheck's modules that it passed through."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    ours = [frame.f_globals["__name__"] for frame in frames if _is_ours(frame)]
    message = " ".join(str(error).split())
    return f"{type(error).__name__} in {ours[-1]}: {message:.120}"
