"""Prose, tables and plots as plain data, for a report to lay out. Every string is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Series:
    """One curve or cloud of a plot. `lower` and `upper` draw an interval around `y`."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["line", "dashed", "points", "steps"] = "line"
    lower: Sequence[float] | None = None
    upper: Sequence[float] | None = None


@dataclass(frozen=True)
class Plot:
    """Series on shared axes."""

    title: str
    caption: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Heatmap:
    """A square matrix whose rows and columns share `labels`."""

    title: str
    caption: str
    labels: Sequence[str]
    values: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Table:
    """Cells that are already formatted."""

    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Bullets:
    """A list of short remarks."""

    items: Sequence[str]


Exhibit = str | Bullets | Table | Plot | Heatmap
"""A string is a paragraph."""


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it."""

    title: str
    exhibits: Sequence[Exhibit]
