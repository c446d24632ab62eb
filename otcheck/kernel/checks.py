"""How the kernel turns a certificate down. Each of its checks is one call of `require`."""

from otcheck.errors import InputError


class RejectedError(InputError):
    """A certificate does not show what it is meant to."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise RejectedError(reason)
