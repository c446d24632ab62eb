"""Label-distribution data from MAT, NPZ, CSV and TSV files."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otcheck.errors import InputError
from otcheck.learning import checks, columns
from otcheck.learning.arrays import read_arrays
from otcheck.learning.checks import Floats
from otcheck.learning.tables import DataTable, find_columns, read_table

_TABLES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features `X` and label distributions `D`, a row for each sample. It unpacks as X, D."""

    X: Any
    D: Floats
    feature_names: tuple[str, ...]
    label_names: tuple[str, ...]
    groups: NDArray[Any] | None = None
    sample_weight: Floats | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.X, self.D))


def load_dataset(
    path: str | os.PathLike[str],
    labels: int | str | Sequence[str] | None = None,
    *,
    ignore: str | Sequence[str] = (),
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    features: str | None = None,
    normalize: bool = False,
    groups: str | None = None,
    sample_weight: str | None = None,
) -> Dataset:
    """Read a data set. Each row of labels (fractions, percentages or counts) is scaled to sum to 1.

    normalize: divide each row of labels by its sum, even where the sums look mistaken.
    groups, sample_weight: the name of a column or array to set aside as that attribute.

    For MAT and NPZ files:

    features, labels: the names of the two matrices, if they are not "features" and "labels".

    For tables, where names come as a list or as one string with commas between them:

    labels: the names of the label columns, or how many of the last columns they are.
    ignore: the names of columns that are neither labels nor features.
    header, decimal, encoding: whether the first row names the columns, the decimal mark, and the
        text's encoding. They are needed only where the file leaves doubt, and a message says so.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    try:
        content = _content(path)
        named = {"features": features, "groups": groups, "sample_weight": sample_weight}
        for option, name in named.items():
            if not isinstance(name, str | None):
                raise InputError(f"{option} must be one name, not a {type(name).__name__}.")
        if suffix in _TABLES:
            if features is not None:
                raise InputError(
                    "features names an array of a MAT or NPZ file. In a table, leave columns out "
                    "with ignore= (--ignore)."
                )
            chosen = _names("labels", labels) if isinstance(labels, str | Sequence) else labels
            expected = chosen if isinstance(chosen, list) else []
            table = read_table(
                content,
                expected=expected if sample_weight is None else [*expected, sample_weight],
                ignore=_names("ignore", ignore),
                header=header,
                decimal=decimal,
                encoding=encoding,
                groups=groups,
            )
            return _from_table(table, chosen, sample_weight, normalize)
        if suffix not in (".mat", ".npz"):
            raise InputError("The name must end in .mat, .npz, .csv, .tsv or .txt.")
        if ignore or any(option is not None for option in (header, decimal, encoding)):
            raise InputError("ignore, header, decimal and encoding apply to tables only.")
        if not isinstance(labels, str | None):
            raise InputError(f"labels is {labels!r}; for this file it must name one array.")
        named |= {"features": features or "features", "labels": labels or "labels"}
        wanted = {option: name for option, name in named.items() if name is not None}
        return _from_arrays(read_arrays(content, suffix, wanted), normalize)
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


def _from_arrays(arrays: dict[str, Any], normalize: bool) -> Dataset:
    for option in ("features", "labels"):
        if len(shape := np.shape(arrays[option])) != 2 or 0 in shape:
            raise InputError(
                f"{option} has shape {shape}; it must be a matrix, samples × {option}."
            )
    X = checks.floats_or_sparse("features", arrays["features"])
    D = checks.floats("labels", arrays["labels"])
    if X.shape[0] != len(D):
        raise InputError(
            f"features has shape {X.shape} and labels {D.shape}; both need a row for each sample."
        )
    groups = weights = None
    if "groups" in arrays:
        groups = checks.groups("groups", np.squeeze(arrays["groups"]), len(D))
    if "sample_weight" in arrays:
        weights = np.squeeze(checks.floats("sample_weight", arrays["sample_weight"]))
        checks.weights("sample_weight", weights, len(D))
    names = _numbered(X.shape[1], "feature "), _numbered(D.shape[1], "label ")
    return _checked(Dataset(X, D, *names, groups, weights), lambda row: f"Row {row + 1}", normalize)


def _from_table(
    table: DataTable, labels: Any, sample_weight: str | None, normalize: bool
) -> Dataset:
    weights = None
    if sample_weight is not None:
        (column,) = find_columns(table.names, [sample_weight])
        weights, table = table.values[:, column].copy(), table.without(column)
        if (wrong := np.flatnonzero(~np.isfinite(weights) | (weights < 0))).size:
            raise InputError(
                f"Line {table.lines[wrong[0]]}, column {sample_weight!r}: the weight is missing, "
                "infinite or negative."
            )
    chosen = columns.features_and_labels(table, labels)
    X, D = (np.ascontiguousarray(table.values[:, group]) for group in chosen)
    feature_names, label_names = (tuple(table.names[i] for i in group) for group in chosen)
    groups = None if table.groups is None else np.array(table.groups)
    data = Dataset(X, D, feature_names, label_names, groups, weights)
    return _checked(data, lambda row: f"Line {table.lines[row]}", normalize)


def _checked(data: Dataset, place: Callable[[int], str], normalize: bool) -> Dataset:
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
    if not normalize and (D != np.round(D)).any():
        _check_totals(sums, place)
    return replace(data, D=D / sums[:, None])


def _check_totals(sums: Floats, place: Callable[[int], str]) -> None:
    """Dividing by the sum would hide a mistyped value, or a wrong choice of columns."""
    for total in columns.TOTALS:
        errors = np.abs(sums / total - 1)
        if errors.max() <= columns.COARSE_ROUNDING:
            return
        if np.median(errors) <= columns.FINE_ROUNDING:
            row = int(errors.argmax())
            is_header = "If it is the header, pass header=True (--header). "
            raise InputError(
                f"{place(row)}: the labels sum to {sums[row]:.6g}, but in most rows to {total}. "
                + (is_header if place(row) == "Line 1" else "")
                + "If that is right, normalize=True (--normalize) divides each row by its sum."
            )
    checks.warn(
        f"The labels are not fractions, percentages or counts: their rows sum to between "
        f"{sums.min():.6g} and {sums.max():.6g}. Each row was divided by its sum. If that is "
        "meant, say so with normalize=True (--normalize)."
    )
