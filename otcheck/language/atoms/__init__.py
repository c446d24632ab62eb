"""The built-in atoms. Importing them makes them known to operators and to stored statements."""

from otcheck.language.atoms import (
    arithmetic,
    information,
    logic,
    probability,
    reductions,
    sampling,
    series,
    sources,
    structure,
    transport,
)

__all__ = [
    "arithmetic",
    "information",
    "logic",
    "probability",
    "reductions",
    "sampling",
    "series",
    "sources",
    "structure",
    "transport",
]
