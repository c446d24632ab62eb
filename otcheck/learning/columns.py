"""Which columns of a table are features and which are labels, and which look like neither."""

import re
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.learning import checks
from otcheck.learning.checks import Floats
from otcheck.learning.tables import DataTable, find_columns

TOTALS = (1, 100)
FINE_ROUNDING, COARSE_ROUNDING = 0.021, 0.11

_NO_COINCIDENCE = 5  # In fewer rows, small whole numbers may add up or count up by chance.
_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|idx|index|row|no|nr)\.?|#)|.*[a-z]I[dD]")


def features_and_labels(table: DataTable, labels: Any) -> tuple[list[int], list[int]]:
    """The two lists of columns. `labels` is a list of names, or a count of the last columns."""
    named = isinstance(labels, list)
    chosen = find_columns(table.names, labels) if named else _last_columns(table, labels)
    others = [column for column in range(len(table.names)) if column not in chosen]
    if not others:
        raise InputError(
            f"It has {len(table.names)} columns, so these labels leave none for the features."
        )
    if np.isfinite(table.values).all():  # Otherwise the faulty value is the thing to report.
        _check_total_column(table, chosen, named=named)
        _check_total_row(table, chosen)
        _check_counters(table, others)
    return others, chosen


def _last_columns(table: DataTable, labels: Any) -> list[int]:
    """True/False columns are passed over: one-hot features are often appended to a table."""
    every = list(range(len(table.names)))
    numeric = [column for column in every if column not in table.booleans]
    fitting = _counts_that_fit(table.values[:, numeric])
    hint = f" The last {fitting[0]} columns add up like distributions." if fitting else ""
    if labels is None:
        raise InputError(
            f"Name the label columns or count the last ones, with labels= (--labels).{hint}"
        )
    count = checks.count("labels", labels, least=2)
    chosen, last = numeric[-count:], every[-count:]
    if set(last) <= set(table.booleans) and count not in fitting:
        values = table.values[:, chosen]
        if len(numeric) <= count or (values < 0).any() or (values != np.round(values)).any():
            chosen, fitting = last, []
    if count < len(numeric) and fitting and count not in fitting:
        raise InputError(
            f"The last {count} columns seem not to be the labels.{hint} "
            "Correct the count, or name the columns."
        )
    if len(chosen) < count:
        return last
    if table.booleans and table.booleans[-1] > min(chosen[0], last[0]) and count not in fitting:
        checks.warn(
            f"The labels were taken to be {[table.names[column] for column in chosen]}. With True "
            "and False among the last columns, it is safer to name them with labels= (--labels)."
        )
    return chosen


def _counts_that_fit(values: Floats) -> list[int]:
    """The k for which the last k columns sum to 1, or to 100, in every row, best first."""
    sums = np.cumsum(np.where(np.isfinite(values), values, np.nan)[:, ::-1], axis=1)
    errors = np.min([np.abs(sums / total - 1).max(axis=0) for total in TOTALS], axis=0)
    fits = np.flatnonzero(errors <= FINE_ROUNDING)
    return [int(k) + 1 for k in fits[np.argsort(errors[fits], kind="stable")] if k > 0]


def _check_total_column(table: DataTable, labels: list[int], *, named: bool) -> None:
    """The largest label may be the sum of the others, or of the columns next to it."""
    values = table.values
    if len(labels) < 2 or len(values) < 3 or len(labels) in _counts_that_fit(values[:, labels]):
        return
    total = labels[values[:, labels].sum(axis=0).argmax()]
    others = [column for column in labels if column != total]
    for run in (others, list(range(total))[::-1], list(range(total + 1, values.shape[1]))):
        parts = values[:, run]
        rounded = np.logical_or.accumulate((parts != np.round(parts)).any(axis=0))
        slack = FINE_ROUNDING * rounded * values[:, [total]]
        equal = (np.abs(parts.cumsum(axis=1) - values[:, [total]]) <= slack).all(axis=0)
        # One column that is much like its neighbour is not a sum.
        several = np.cumsum((parts > slack).any(axis=0)) >= 2
        if (ends := np.flatnonzero(equal & several)).size:
            summands = sorted(run[: ends[0] + 1])
            summed = [table.names[column] for column in summands]
            advice = (
                "of labels=, and name it in ignore="
                if named
                else "with ignore= (--ignore), or name the labels"
            )
            message = (
                f"The column {table.names[total]!r} is the sum of {summed} in every row, and so "
                f"seems to be a total, not a label. Leave it out {advice}."
            )
            # A label that the user has named may well be the sum of some features.
            is_meant = named and not set(summands) & set(labels)
            if not is_meant and len(values) >= _NO_COINCIDENCE:
                raise InputError(message)
            checks.warn(message)
            return


def _check_total_row(table: DataTable, labels: list[int]) -> None:
    """The labels decide: under the features, a row of totals may hold means or a row number."""
    values = table.values
    is_sum = np.isclose(values[:-1].sum(axis=0), values[-1], rtol=1e-3, atol=0)
    if len(values) > 3 and labels and is_sum[labels].all():
        message = (
            f"Line {table.lines[-1]} is the sum of the rows above. If it is a total, delete it."
        )
        if len(values) >= _NO_COINCIDENCE:
            raise InputError(message)
        checks.warn(message)


def _check_counters(table: DataTable, features: list[int]) -> None:
    for column in features:
        name, values = table.names[column], table.values[:, column]
        if column not in table.booleans and _is_counter(name, values):
            checks.warn(
                f"The column {name!r} seems to number the rows, but is used as a feature. "
                f"Leave it out with ignore={name!r} (--ignore)."
            )


def _is_counter(name: str, values: Floats) -> bool:
    """Distinct whole numbers that have no gaps, only ever rise, or bear an identifier's name."""
    if len(values) < 3 or (values != np.round(values)).any():
        return False
    gaps = np.diff(np.sort(values))
    return bool(
        gaps.all()
        and (
            _IDENTIFIER.fullmatch(name)
            or (len(values) >= _NO_COINCIDENCE and (gaps == 1).all())
            or (len(values) >= 2 * _NO_COINCIDENCE and (np.diff(values) > 0).all())
        )
    )
