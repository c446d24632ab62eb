"""Checks of arguments. Each returns the value in the form that the code works with."""

import math
import sys
import warnings
from numbers import Integral, Real
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from otcheck.errors import InputError
from otcheck.solvers.solutions import Floats as Floats

MASS_TOLERANCE = 1e-5
"""How far from 1 the sum of a distribution may be."""


def number(name: str, value: Any, *, zero: bool = False) -> float:
    """A finite number above 0, or from 0 on if `zero`."""
    if not _is_finite(value) or value < 0 or (value == 0 and not zero):
        kind = "non-negative" if zero else "positive"
        raise InputError(f"{name} is {value!r}; it must be a finite, {kind} number.")
    return float(value)


def probability(name: str, value: Any) -> float:
    """A number in the open interval (0, 1)."""
    if not _is_finite(value) or not 0 < value < 1:
        raise InputError(f"{name} is {value!r}; it must lie strictly between 0 and 1.")
    return float(value)


def count(name: str, value: Any, *, least: int = 1) -> int:
    """A whole number from `least` on."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} is {value!r}; it must be an integer of at least {least}.")
    return int(value)


def floats(name: str, value: Any) -> Floats:
    """A dense array of real numbers."""
    try:
        array = np.asarray(value.toarray() if sparse.issparse(value) else value)
        if array.dtype.kind != "c":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from error
    raise InputError(f"{name} holds complex numbers; it must be real.")


def floats_or_sparse(name: str, value: Any) -> Any:
    """An array of real numbers, in compressed rows if it came sparse."""
    if not sparse.issparse(value):
        return floats(name, value)
    rows = sparse.csr_array(value)
    return sparse.csr_array((floats(name, rows.data), rows.indices, rows.indptr), rows.shape)


def matrix(name: str, value: Any, axes: str, *, keep_sparse: bool = False) -> Any:
    """A finite, non-empty matrix. `axes` says in words what its rows and columns are."""
    array = floats_or_sparse(name, value) if keep_sparse else floats(name, value)
    if 0 in array.shape:
        raise InputError(f"{name} is empty: its shape is {array.shape}. It must be {axes}.")
    if array.ndim != 2:
        raise InputError(f"{name} has shape {array.shape}; it must be a matrix, {axes}.")
    if (entry := first_non_finite(array)) is not None:
        row, column = entry
        found = "NaN" if np.isnan(array[row, column]) else array[row, column]
        raise InputError(f"{name}[{row}, {column}] is {found}; every entry must be finite.")
    return array


def first_non_finite(array: Any) -> tuple[int, int] | None:
    """The row and column of a NaN or an infinity in a dense or sparse matrix."""
    if sparse.issparse(array):
        entries = array.tocoo()
        bad = ~np.isfinite(entries.data)
        rows, columns = entries.row[bad], entries.col[bad]
    else:
        rows, columns = np.nonzero(~np.isfinite(array))
    return (int(rows[0]), int(columns[0])) if len(rows) else None


def distributions(name: str, value: Any) -> Floats:
    """Rows of the simplex, each divided by its sum."""
    array = _non_negative(name, matrix(name, value, "samples × labels, each row a distribution"))
    sums = array.sum(axis=1)
    if (wrong := np.flatnonzero(np.abs(sums - 1) > MASS_TOLERANCE)).size:
        raise InputError(
            f"Row {wrong[0]} of {name} sums to {sums[wrong[0]]:.6g}, not 1. If the rows are "
            f"counts, pass sklearn.preprocessing.normalize({name}, 'l1')."
        )
    return np.ascontiguousarray(array / sums[:, None])


def cost(name: str, value: Any, labels: int) -> Floats:
    """A non-negative matrix with a row and a column for each label."""
    array = _non_negative(name, matrix(name, value, "labels × labels"))
    if array.shape != (labels, labels):
        raise InputError(
            f"{name} has shape {array.shape}; {labels} labels need ({labels}, {labels})."
        )
    return np.array(array, order="C")


def same_rows(X: Any, name: str, D: Floats) -> None:
    """One row of labels for each row of features."""
    if X.shape[0] != len(D):
        raise InputError(f"X has {X.shape[0]} rows and {name} has {len(D)}; they must agree.")


def weights(name: str, value: Any, rows: int) -> Floats:
    """A finite, non-negative number for each row, not all zero. The largest becomes 1."""
    array = floats(name, value)
    if array.shape != (rows,):
        raise InputError(f"{name} has shape {array.shape}; {rows} rows need ({rows},).")
    if (wrong := np.flatnonzero(~np.isfinite(array) | (array < 0))).size:
        raise InputError(
            f"{name}[{wrong[0]}] is {array[wrong[0]]:.6g}; it must be finite and not negative."
        )
    if not array.any():
        raise InputError(f"{name} is zero in all {rows} rows; at least one must have weight.")
    return array / array.max()


def groups(name: str, value: Any, rows: int) -> NDArray[Any]:
    """A name or a number for each row."""
    array = np.asarray(value)
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{name} has shape {array.shape}; {rows} rows need ({rows},).")
    array = array.ravel()
    try:
        np.unique(array)
        if (array == array).all():
            return array
    except TypeError:
        pass
    raise InputError(f"{name} has missing or mixed values; give each row a name, or each a number.")


def column_names(table: Any) -> list[Any] | None:
    """The names of a data frame's columns, or None for an array."""
    # An Arrow table keeps its data in `columns`.
    names = getattr(
        table, "column_names" if hasattr(type(table), "column_names") else "columns", None
    )
    return None if names is None else list(names)


def same_labels(name: str, table: Any, expected: list[Any] | None, where: str) -> None:
    """Labels are paired by position: refuse names in another order, and warn of other names."""
    names = column_names(table)
    if names is None or expected is None or names == expected:
        return
    ours, theirs = ([str(label).strip().casefold() for label in n] for n in (names, expected))
    if len(set(theirs)) < len(set(expected)):  # Only their case tells some labels apart.
        ours, theirs = names, expected
    found = f"The columns of {name} are {names}, but {where} they are {expected}."
    if [label for label in ours if label in theirs] != [label for label in theirs if label in ours]:
        raise InputError(f"{found} Put the labels in the same order.")
    if ours != theirs and len(ours) == len(theirs):
        warn(f"{found} They are paired by position.")


def warn(message: str) -> None:
    """A warning that points at the first caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def _non_negative(name: str, array: Floats) -> Floats:
    if (array < 0).any():
        row, column = np.argwhere(array < 0)[0]
        raise InputError(
            f"{name}[{row}, {column}] is {array[row, column]:.6g}; it must not be negative."
        )
    return array


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
