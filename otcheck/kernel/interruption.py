"""A way for a caller to break off the kernel's work. It can stop a check, and never pass one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_CHECK: ContextVar[Callable[[], None] | None] = ContextVar("interruption", default=None)


@contextmanager
def polling(check: Callable[[], None] | None) -> Iterator[None]:
    """Within it the kernel calls `check` wherever it counts work, and `check` may raise."""
    token = _CHECK.set(check)
    try:
        yield
    finally:
        _CHECK.reset(token)


def poll() -> None:
    if check := _CHECK.get():
        check()


def polled(function: Callable[..., T]) -> Callable[..., T]:
    """The function with a poll before each call, for a loop that runs inside NumPy."""
    if not (check := _CHECK.get()):
        return function

    def call(*args: object) -> T:
        check()
        return function(*args)

    return call
