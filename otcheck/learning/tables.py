"""A table of numbers from a CSV or TSV file, as people save them."""

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from bs4 import UnicodeDammit

from otcheck.errors import InputError
from otcheck.learning.checks import Floats

_ENCODINGS = ["utf-8", "windows-1252"]  # Tried in turn, unless a byte-order mark names another.
_SEPARATORS = "\t;,"
_ROWS_FOR_LAYOUT = 100
_MISSING = {"", "-", "?", ".", "na", "n/a", "#n/a", "nan", "null", "none"}
_VALUE = re.compile(r"[-+−]?[.,]?\d[\d.,\s]*(e[-+−]?\d+)?\s*%?|[-+]?inf(inity)?", re.IGNORECASE)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_EITHER_WAY = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_SPACE_IN_NUMBER = re.compile(r"(?<=\d) (?=\d{3}(?!\d))")

Row = tuple[int, list[str]]
"""A line's number, and its cells without the empty ones at the end."""


@dataclass(frozen=True)
class Table:
    """Numbers, with NaN for missing ones, and where in the file they stand."""

    values: Floats
    names: list[str]
    lines: list[int]


def read_table(
    content: bytes,
    *,
    expected: Sequence[str],
    ignore: Sequence[str],
    header: bool | None,
    decimal: str | None,
) -> Table:
    """Parse a file. A first row that holds the `expected` names is surely the header."""
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal is {decimal!r}; it must be '.' or ','.")
    text = UnicodeDammit(content, user_encodings=_ENCODINGS).unicode_markup or ""
    if not text.strip():
        raise InputError("The file is empty.")
    if "\0" in text:
        raise InputError("The file is not text in UTF-8. Save it as CSV.")
    separator = max(_SEPARATORS, key=lambda candidate: _values_split_by(text, candidate))
    names, first_line = _head(_rows(text, separator), expected, header)

    def body() -> Iterator[Row]:
        return (row for row in _rows(text, separator) if row[0] >= first_line)

    skipped = set(find_columns(names, ignore))
    if names[0] in ("", "Unnamed: 0"):  # The row names, as R and pandas write them.
        skipped.add(0)
    others = set(range(len(names))) - skipped - set(find_columns(names, expected))
    if prose := _text_columns(body(), others):
        left_out = [names[column] for column in prose]
        warnings.warn(f"Columns of text are not used as features: {left_out}.", stacklevel=3)
    kept = sorted(set(range(len(names))) - skipped - set(prose))
    shown = [names[column] or str(column + 1) for column in kept]
    mark = decimal or _decimal_mark(_cells(body(), kept, len(names)), separator)
    lines, rows = [], []
    for line, cells in _cells(body(), kept, len(names)):
        lines.append(line)
        rows.append(_numbers(line, cells, shown, mark, grouped=decimal is not None))
    if not rows:
        raise InputError("The file has a header but no rows of numbers.")
    values = np.array(rows)
    used = [i for i, column in enumerate(kept) if names[column] or not np.isnan(values[:, i]).all()]
    return Table(values[:, used], [shown[i] for i in used], lines)


def find_columns(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Where each wanted name stands. Letter case counts only where it tells two columns apart."""
    found = []
    for name in wanted:
        matches = [i for i, other in enumerate(names) if other == name]
        matches = matches or [i for i, other in enumerate(names) if _key(other) == _key(name)]
        if not matches:
            listed = list(names) if len(names) <= 20 else [*names[:5], "…", *names[-14:]]
            raise InputError(f"No column is named {name!r}. The columns are {listed}.")
        if len(matches) > 1:
            raise InputError(f"{len(matches)} columns are named {name!r}; rename all but one.")
        if matches[0] in found:
            raise InputError(f"The column {name!r} is asked for twice.")
        found.append(matches[0])
    return found


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _rows(text: str, separator: str, *, strict: bool = True) -> Iterator[Row]:
    """The rows that are not blank."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for fields in reader:
            cells = [field.strip() for field in fields]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"Line {line} cannot be read as CSV: {error}.") from error


def _values_split_by(text: str, separator: str) -> int:
    rows = islice(_rows(text, separator, strict=False), _ROWS_FOR_LAYOUT)
    return sum(_count_values(cells) for _, cells in rows if len(cells) > 1)


def _count_values(cells: Sequence[str]) -> int:
    return sum(_VALUE.fullmatch(cell) is not None for cell in cells)


def _count_words(cells: Sequence[str]) -> int:
    return sum(cell.lower() not in _MISSING for cell in cells) - _count_values(cells)


def _head(
    rows: Iterator[Row], expected: Sequence[str], header: bool | None
) -> tuple[list[str], int]:
    """The columns' names (their numbers, if there is no header) and the data's first line."""
    sample = list(islice(rows, _ROWS_FOR_LAYOUT))
    widths = Counter(len(cells) for _, cells in sample if len(cells) > 1 and _count_values(cells))
    if not widths:
        raise InputError("The file has no rows of numbers separated by commas, semicolons or tabs.")
    width = max(widths, key=lambda length: (widths[length], length))
    filled = max(sum(map(bool, cells)) for _, cells in sample if len(cells) == width)

    def is_title(cells: list[str]) -> bool:
        present, words = sum(map(bool, cells)), _count_words(cells)
        return present < min(filled, max(3, filled - 1)) and 2 * words >= present

    start = next(index for index, (_, cells) in enumerate(sample) if not is_title(cells))
    line, cells = sample[start]
    if header is None:
        header = _is_header(line, cells, expected)
        if not header and start > 0 and len(sample[start - 1][1]) >= 3:
            # Too few names for the numbers below: reading on will say so.
            (line, cells), header = sample[start - 1], True
    if header:
        return cells, line + 1
    return [str(column + 1) for column in range(width)], line


def _is_header(line: int, cells: list[str], expected: Sequence[str]) -> bool:
    words, values = _count_words(cells), _count_values(cells)
    present = [cell for cell in cells if cell]
    if not words and present != [str(column) for column in range(len(present))]:
        return False
    if not values or (expected and set(map(_key, expected)) <= set(map(_key, cells))):
        return True
    raise InputError(
        f"Line {line} could be the header or a row of data: it begins {cells[:8]}. "
        "Say which with header=True or False (--header or --no-header)."
    )


def _text_columns(rows: Iterable[Row], candidates: set[int]) -> list[int]:
    """The candidates that hold words and not one number, such as names and remarks."""
    worded = set()
    for _, cells in rows:
        present = {i for i in candidates if i < len(cells) and cells[i].lower() not in _MISSING}
        candidates = candidates - {i for i in present if _VALUE.fullmatch(cells[i])}
        worded |= present
        if not candidates:
            break
    return sorted(candidates & worded)


def _cells(rows: Iterable[Row], kept: Sequence[int], width: int) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) > width:
            raise InputError(
                f"Line {line} has {len(cells)} cells, but the table has {width} columns. Every "
                "column needs a name, and a decimal comma needs semicolons between the cells."
            )
        if not any(map(_VALUE.fullmatch, cells)):
            raise InputError(
                f"Line {line} holds no numbers: it begins {cells[:8]}. Its values are missing, or "
                "it is a note, a row of units or a second header, and must be deleted."
            )
        cells += [""] * (width - len(cells))
        yield line, [cells[column] for column in kept]


def _decimal_mark(rows: Iterable[Row], separator: str) -> str:
    """The mark of the first number that can be read in one way only."""
    doubtful = None
    for line, cells in rows:
        for cell in cells:
            if ("." in cell or "," in cell) and _VALUE.fullmatch(cell):
                if not _EITHER_WAY.fullmatch(cell):
                    return "," if cell.rfind(",") > cell.rfind(".") else "."
                if "," in cell or separator == ";":
                    doubtful = doubtful or (line, cell)
    if doubtful:
        raise InputError(
            f"Line {doubtful[0]}: the mark in {doubtful[1]!r} could set off decimals or thousands. "
            "Give the decimal mark with decimal=',' or '.' (--decimal)."
        )
    return "."


def _numbers(line: int, cells: list[str], names: list[str], mark: str, *, grouped: bool) -> Floats:
    numbers = np.empty(len(cells))
    for column, cell in enumerate(cells):
        try:
            numbers[column] = _number(cell, mark, grouped=grouped)
        except ValueError:
            advice = (
                f"The decimal mark here is {mark!r}; thousands separators are read only if it is "
                "given with decimal= (--decimal)."
                if _VALUE.fullmatch(cell)
                else "Correct it, or leave the column out with ignore= (--ignore)."
            )
            raise InputError(
                f"Line {line}, column {names[column]!r}: {cell[:40]!r} is not a number. {advice}"
            ) from None
    return numbers


def _number(cell: str, mark: str, *, grouped: bool) -> float:
    if cell.lower() in _MISSING:
        return np.nan
    if not cell.isascii() or " " in cell:
        cell = _SPACE_IN_NUMBER.sub("", " ".join(cell.split())).replace("−", "-")
    other = "," if mark == "." else "."
    if grouped and _GROUPED[mark].fullmatch(cell):
        cell = cell.replace(other, "")
    if other in cell or "_" in cell:
        raise ValueError(cell)
    cell = cell.replace(",", ".")
    return float(cell[:-1]) / 100 if cell.endswith("%") else float(cell)
