"""report.json: writing it, and reading one that cannot be trusted."""

import hashlib
import json
import math
import os
import re
import types
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from otcheck import exhibits
from otcheck.errors import InputError
from otcheck.kernel import rationals
from otcheck.outcomes.outcome import Instance, Outcome, Report

FORMAT = 1
MAX_BYTES = 32 * 2**20
MAX_DEPTH = 40
MAX_CLAIMS = 10_000

_EXHIBITS = {kind.__name__.lower(): kind for kind in get_args(exhibits.Exhibit) if kind is not str}
_EXACT_FIELDS = ("values", "parameters", "choices", "certificates")
_TINY = r"1E-[0-9]{4,18}"
_hints = cache(get_type_hints)


def dumps(report: Report) -> str:
    """Strict JSON, with a line for each field of a claim so that two reports diff well."""
    top = _encode(report)
    del top["outcomes"]

    def members(items: dict[str, Any], indent: str) -> str:
        lines = (f"{indent}{_compact(key)}: {_compact(value)}" for key, value in items.items())
        return ",\n".join(lines)

    claims = ",\n".join(f"  {{\n{members(_claim(o), '   ')}\n  }}" for o in report.outcomes)
    return f'{{\n{members({"format": FORMAT} | top, " ")},\n "claims": [\n{claims}\n ]\n}}\n'


def load_report(path: str | os.PathLike[str]) -> Report:
    """Opens a report.json of this or any earlier release. Nothing in it is rechecked."""
    return read(path)[0]


def read(path: str | os.PathLike[str]) -> tuple[Report, list[Any]]:
    """The report, and the fingerprint stored with each claim."""
    try:
        data = _parse(Path(path))
        claims = data["claims"]
        report = _decode(Report, data | {"outcomes": list(map(_outcome, claims))}, "the report")
    except InputError as error:
        raise InputError(f"{Path(path).name} is not a usable report: {error}") from None
    return report, [claim.get("fingerprint") for claim in claims]


def fingerprint(outcome: Outcome) -> str | None:
    """Shows an edit to a statement, its witness or its sides. It is no signature."""
    if (found := outcome.counterexample) is None:
        return None
    shown = outcome.formula and [
        outcome.formula.domains,
        outcome.formula.clauses,
        outcome.formula.definitions,
    ]
    sides = [side and [side.lower, side.upper] for side in (found.lhs, found.rhs)]
    content = _encode([outcome.statement, shown, found.values, found.parameters, sides])
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _compact(value: Any) -> str:
    return json.dumps(value, allow_nan=False)


def _claim(outcome: Outcome) -> dict[str, Any]:
    data = _encode(outcome)
    witness = data["counterexample"].pop("values") if outcome.counterexample else None
    margin = data["counterexample"].pop("margin") if outcome.counterexample else None
    headline = {"id": outcome.id, "verdict": data["verdict"], "expected": outcome.expected}
    headline |= {"as_expected": outcome.as_expected, "cases": outcome.cases}
    headline |= {"tightness": outcome.tightness, "witness": witness, "margin": margin}
    return headline | data | {"fingerprint": fingerprint(outcome)}


def _outcome(claim: Any) -> Any:
    """Puts the witness back into the counterexample. It is stored once, so an edit counts."""
    if not isinstance(claim, dict):
        return claim
    stored = claim.get("counterexample") or {}
    if claim.get("witness") is None or not isinstance(stored, dict):
        return claim | {"counterexample": None}
    found = stored | {"values": claim["witness"], "margin": claim.get("margin")}
    return claim | {"counterexample": found}


def _encode(value: Any) -> Any:
    if is_dataclass(value):
        data = {
            field.name: _encode(getattr(value, field.name))
            for field in fields(value)
            if field.compare
        }
        is_exhibit = type(value) in _EXHIBITS.values()
        return {"exhibit": type(value).__name__.lower()} | data if is_exhibit else data
    if isinstance(value, Mapping):
        return {str(key): _encode(item) for key, item in value.items()}
    if isinstance(value, Enum | Fraction | Decimal):
        return str(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else str(float(value))
    return [_encode(item) for item in value]


def _parse(path: Path) -> dict[str, Any]:
    def refuse(name: str) -> None:
        raise InputError(f"{name} is not strict JSON.")

    try:
        if path.is_dir() or path.suffix in (".html", ".md"):
            raise InputError("name the report.json that was written with it.")
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES >> 20} MB.")
        data = json.loads(content, parse_constant=refuse)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    except RecursionError:
        raise InputError(f"it is nested more than {MAX_DEPTH} deep.") from None
    except ValueError as error:
        raise InputError(f"it is truncated, or not JSON ({error!s:.120}).") from None
    _check_depth(data)
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise InputError('it has no "format" number.')
    if version > FORMAT:
        raise InputError(
            f"its format {version} is newer than this otcheck's {FORMAT}. Upgrade otcheck."
        )
    if not isinstance(data.get("claims"), list) or len(data["claims"]) > MAX_CLAIMS:
        raise InputError(f'it needs a list of at most {MAX_CLAIMS:,} "claims".')
    return data


def _check_depth(data: Any) -> None:
    level = [data]
    for _ in range(MAX_DEPTH):
        groups = (
            x.values() if isinstance(x, dict) else x for x in level if isinstance(x, dict | list)
        )
        if not (level := [item for group in groups for item in group]):
            return
    raise InputError(f"it is nested more than {MAX_DEPTH} deep.")


def _decode(kind: Any, value: Any, where: str) -> Any:
    """Builds a value of the annotated type, or says where the file departs from it."""
    origin, options = get_origin(kind), get_args(kind)
    if kind is Any:
        return value
    if origin in (types.UnionType, Union):
        return (
            None
            if value is None and type(None) in options
            else _decode(_option(options, value), value, where)
        )
    if origin in (dict, Mapping) and isinstance(value, dict):
        return {_key(options[0], k, where): _decode(options[1], x, where) for k, x in value.items()}
    if origin in (tuple, Sequence) and isinstance(value, list):
        return tuple(_decode(options[0], item, where) for item in value)
    if is_dataclass(kind) and isinstance(value, dict):
        return _build(kind, value, where)
    if kind is Decimal:
        return Decimal(value)
    if kind is Fraction:
        return rationals.parse(value)
    if kind is float and (type(value) in (int, float) or value in ("inf", "-inf", "nan")):
        return value if type(value) is int else float(value)
    if origin is None and issubclass(kind, Enum) and value in list(kind):
        return kind(value)
    if type(value) is kind or (origin is Literal and value in options):
        return value
    raise InputError(f"{where} has the unexpected value {value!r:.60}.")


def _option(options: tuple[Any, ...], value: Any) -> Any:
    if isinstance(value, dict) and exhibits.Table in options:
        return _EXHIBITS.get(str(value.get("exhibit")), str)
    return Decimal if Decimal in options and re.fullmatch(_TINY, str(value)) else options[0]


def _key(kind: Any, key: str, where: str) -> Any:
    if kind is int and not (key.isascii() and key.isdigit() and len(key) < 10):
        raise InputError(f"{where} has the unexpected key {key!r:.60}.")
    return kind(key)


def _build(kind: Any, data: dict[str, Any], where: str) -> Any:
    if kind is Outcome:
        where = f"the claim {data.get('id')!r:.60}"
    values = {
        name: _decode(hint, data[name], f"{name} of {where}")
        for name, hint in _hints(kind).items()
        if name in data and not name.startswith("_")
    }
    if kind is Instance:
        values |= {name: _exact(values[name]) for name in _EXACT_FIELDS if name in values}
    try:
        return kind(**values)
    except TypeError:
        missing = next(field.name for field in fields(kind) if field.name not in values)
        raise InputError(f"{where} lacks {missing}.") from None


def _exact(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _exact(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_exact(item) for item in value]
    return value if type(value) is int else rationals.parse(value)
