"""Label-distribution data from MAT, NPZ, CSV and TSV files."""

import io
import os
import warnings
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io

from otcheck.errors import InputError
from otcheck.learning import checks
from otcheck.learning.checks import Floats
from otcheck.learning.tables import Table, find_columns, read_table

_TABLES = (".csv", ".tsv", ".txt")
_TOTALS = (1, 100)
_FINE_ROUNDING, _COARSE_ROUNDING = 0.021, 0.11


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features `X` and label distributions `D`, a row for each sample. It unpacks as X, D."""

    X: Any
    D: Floats
    feature_names: tuple[str, ...]
    label_names: tuple[str, ...]

    def __iter__(self) -> Iterator[Any]:
        return iter((self.X, self.D))


def load_dataset(
    path: str | os.PathLike[str],
    labels: int | str | Sequence[str] | None = None,
    *,
    ignore: str | Sequence[str] = (),
    header: bool | None = None,
    decimal: str | None = None,
) -> Dataset:
    """Read a data set. Each row of labels (fractions, percentages or counts) is scaled to sum to 1.

    A MAT or NPZ file holds the matrices `features` and `labels`. The options are for CSV and TSV:

    labels: the names of the label columns, or how many of the last columns they are.
    ignore: the names of columns that are neither labels nor features.
    header, decimal: whether the first row names the columns, and the decimal mark. They are needed
        only where the file leaves room for doubt, and then an error says so.

    Names come as a list or as one string with commas between them.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    try:
        content = _content(path)
        if suffix in _TABLES:
            chosen = _names("labels", labels) if isinstance(labels, str | Sequence) else labels
            table = read_table(
                content,
                expected=chosen if isinstance(chosen, list) else (),
                ignore=_names("ignore", ignore),
                header=header,
                decimal=decimal,
            )
            return _from_table(table, chosen)
        if suffix not in (".mat", ".npz"):
            raise InputError("The name must end in .mat, .npz, .csv, .tsv or .txt.")
        if ignore or any(option is not None for option in (labels, header, decimal)):
            raise InputError("labels, ignore, header and decimal apply to CSV and TSV files only.")
        return _from_variables(_read_mat(content) if suffix == ".mat" else _read_npz(content))
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error.__cause__


def digit_ink() -> Dataset:
    """From the top half of a handwritten digit, how the bottom half's ink spreads over the columns.

    The images are scikit-learn's copy of the UCI optical digits, by E. Alpaydin and C. Kaynak.
    """
    from sklearn.datasets import load_digits

    images = load_digits().images
    ink = images[:, 4:].sum(axis=1)
    return Dataset(
        images[:, :4].reshape(len(images), -1),
        ink / ink.sum(axis=1, keepdims=True),
        _numbered(32, "pixel "),
        _numbered(8, "column "),
    )


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from error


def _names(option: str, given: str | Sequence[str]) -> list[str]:
    names = given.split(",") if isinstance(given, str) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"{option} is {given!r}; the names of columns must be strings.")
    return names


def _numbered(count: int, prefix: str = "") -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(1, count + 1))


def _read_mat(content: bytes) -> Mapping[str, Any]:
    try:
        return scipy.io.loadmat(io.BytesIO(content), spmatrix=False)
    except NotImplementedError as error:
        raise InputError("MAT version 7.3 is not supported; save it with -v7.") from error
    except Exception as error:  # A damaged file fails in whichever decoder meets the damage.
        raise InputError(f"This is not a readable MAT file ({error}).") from error


def _read_npz(content: bytes) -> Mapping[str, Any]:
    if not zipfile.is_zipfile(io.BytesIO(content)):
        raise InputError("This is not an NPZ file, or it is cut short.")
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            wanted = ("features", "labels")
            return {name: archive[name] if name.lower() in wanted else None for name in archive}
    except Exception as error:
        raise InputError(f"The arrays cannot be read as plain numbers ({error}).") from error


def _from_variables(variables: Mapping[str, Any]) -> Dataset:
    def variable(wanted: str) -> Any:
        matches = [name for name in variables if name.lower() == wanted]
        if wanted not in matches and len(matches) != 1:
            present = [name for name in variables if not name.startswith("__")]
            raise InputError(f"It needs one variable named {wanted!r}, and has {present}.")
        value = variables[wanted if wanted in matches else matches[0]]
        if np.ndim(value) != 2 or 0 in value.shape:
            raise InputError(
                f"{wanted} has shape {np.shape(value)}; it must be a matrix, samples × {wanted}."
            )
        return value

    X = checks.floats_or_sparse("features", variable("features"))
    D = checks.floats("labels", variable("labels"))
    if X.shape[0] != len(D):
        raise InputError(
            f"features has shape {X.shape} and labels {D.shape}; both need a row for each sample."
        )
    names = _numbered(X.shape[1], "feature "), _numbered(D.shape[1], "label ")
    return _checked(Dataset(X, D, *names), lambda row: f"Row {row + 1}")


def _from_table(table: Table, labels: Any) -> Dataset:
    width = len(table.names)
    if isinstance(labels, list):
        columns = find_columns(table.names, labels)
    else:
        fitting = _counts_that_fit(table.values)
        hint = f" The last {fitting[0]} columns add up like distributions." if fitting else ""
        if labels is None:
            raise InputError(
                f"Name the label columns or count the last ones, with labels= (--labels).{hint}"
            )
        count = checks.count("labels", labels, least=2)
        if count < width and fitting and count not in fitting:
            raise InputError(
                f"The last {count} columns seem not to be the labels.{hint} "
                "Correct the count, or name the columns."
            )
        columns = list(range(max(0, width - count), width))
    others = [column for column in range(width) if column not in columns]
    if not others:
        raise InputError(f"It has {width} columns, so these labels leave none for the features.")
    names = (tuple(table.names[column] for column in group) for group in (others, columns))
    X, D = (np.ascontiguousarray(table.values[:, group]) for group in (others, columns))
    return _checked(Dataset(X, D, *names), lambda row: f"Line {table.lines[row]}")


def _counts_that_fit(values: Floats) -> list[int]:
    """The k for which the last k columns sum to 1, or to 100, in every row, best first."""
    sums = np.cumsum(np.where(np.isfinite(values), values, np.nan)[:, ::-1], axis=1)
    errors = np.min([np.abs(sums / total - 1).max(axis=0) for total in _TOTALS], axis=0)
    fits = np.flatnonzero(errors <= _FINE_ROUNDING)
    return [int(k) + 1 for k in fits[np.argsort(errors[fits], kind="stable")] if k > 0]


def _checked(data: Dataset, place: Callable[[int], str]) -> Dataset:
    """The data with each row of labels divided by its sum. `place` says where a row stands."""
    X, D = data
    if D.shape[1] < 2:
        raise InputError(f"A distribution needs at least 2 label columns, not {D.shape[1]}.")
    for values, names in ((X, data.feature_names), (D, data.label_names)):
        if (entry := checks.first_non_finite(values)) is not None:
            fault = "missing" if np.isnan(values[entry]) else "infinite"
            raise InputError(
                f"{place(entry[0])}, column {names[entry[1]]!r}: the value is {fault}."
            )
    if (D < 0).any():
        row, column = np.argwhere(D < 0)[0]
        raise InputError(
            f"{place(row)}, column {data.label_names[column]!r}: "
            f"the label {D[row, column]:.6g} is negative."
        )
    sums = D.sum(axis=1)
    if not sums.all():
        first, last = data.label_names[0], data.label_names[-1]
        raise InputError(
            f"{place(int(sums.argmin()))}, columns {first!r} to {last!r}: all labels are zero."
        )
    if (D != np.round(D)).any():
        _check_totals(sums, place)
    return Dataset(X, D / sums[:, None], data.feature_names, data.label_names)


def _check_totals(sums: Floats, place: Callable[[int], str]) -> None:
    """Dividing by the sum would hide a mistyped value, or a wrong choice of columns."""
    for total in _TOTALS:
        errors = np.abs(sums / total - 1)
        if errors.max() <= _COARSE_ROUNDING:
            return
        if np.median(errors) <= _FINE_ROUNDING:
            row = int(errors.argmax())
            raise InputError(
                f"{place(row)}: the labels sum to {sums[row]:.6g}, but in most rows to {total}."
            )
    warnings.warn(
        f"The labels are not fractions, percentages or counts: their rows sum to between "
        f"{sums.min():.6g} and {sums.max():.6g}. Each row was divided by its sum.",
        stacklevel=5,
    )
