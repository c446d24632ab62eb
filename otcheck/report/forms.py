"""The forms that stored values take. Each writes a value as JSON, and reads one back with care."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from otcheck.errors import InputError
from otcheck.kernel.rationals import MAX_STORED_DIGITS, as_fmpq, parse

MAX_CERTIFICATE_DIGITS = 40_000
"""A plan is made of intermediate results, which can be far longer than the witness."""


@dataclass(frozen=True)
class Form:
    write: Callable[[Any], Any]
    read: Callable[[Any, str], Any]
    """From the JSON, and the words for where it stands."""


def expect(condition: object, value: Any, where: str) -> Any:
    if not condition:
        raise InputError(f"{where} has the unexpected value {value!r:.60}.")
    return value


def _plain(kind: type) -> Form:
    return Form(kind, lambda x, where: expect(type(x) is kind, x, where))


TEXT, WHOLE, FLAG, OBJECT = map(_plain, (str, int, bool, dict))


def one_of(*words: str) -> Form:
    """Given the members of a StrEnum, it reads those."""
    return Form(str, lambda x, where: words[words.index(expect(x in words, x, where))])


def _write_float(x: Any) -> Any:
    return x if type(x) is int else float(x) if math.isfinite(x) else str(float(x))


def _read_float(x: Any, where: str) -> float:
    if type(x) is int:
        return expect(x.bit_length() < 1024, x, where)
    return float(expect(type(x) is float or x in ("inf", "-inf", "nan"), x, where))


def _read_margin(x: Any, where: str) -> Fraction | Decimal | float:
    return Decimal(x) if type(x) is str and re.fullmatch(r"1E-[0-9]{4,18}", x) else parse(x)


def _write_exact(x: Any) -> str:
    """Python refuses to print a long integer, and FLINT does not."""
    return str(as_fmpq(x) if isinstance(x, Fraction) else x)


def _array(digits: int) -> Form:
    """A number, or nested lists of them. Integers stay integers."""

    def write(x: Any) -> Any:
        if isinstance(x, list | tuple):
            return [write(item) for item in x]
        return x if type(x) is int else _write_exact(x)

    def read(x: Any, where: str) -> Any:
        if type(x) is list:
            return [read(item, where) for item in x]
        return x if type(x) is int else parse(x, digits)

    return Form(write, read)


FLOAT = Form(_write_float, _read_float)
EXTENDED = Form(_write_exact, lambda x, where: parse(x))
RATIONAL = Form(_write_exact, lambda x, where: parse(expect(x not in ("inf", "-inf"), x, where)))
MARGIN = Form(_write_exact, _read_margin)
ARRAY, LONG_ARRAY = _array(MAX_STORED_DIGITS), _array(MAX_CERTIFICATE_DIGITS)
STEP = Form(str, lambda x, where: int(expect(re.fullmatch(r"0|[1-9][0-9]{0,8}", x), x, where)))


def optional(form: Form) -> Form:
    return Form(
        lambda x: None if x is None else form.write(x),
        lambda x, where: None if x is None else form.read(x, where),
    )


def list_of(form: Form, kind: type = tuple) -> Form:
    return Form(
        lambda items: [form.write(x) for x in items],
        lambda x, where: kind(form.read(item, where) for item in expect(type(x) is list, x, where)),
    )


def map_of(form: Form, key: Form = TEXT) -> Form:
    return Form(
        lambda items: {key.write(k): form.write(x) for k, x in items.items()},
        lambda items, where: {
            key.read(k, where): form.read(x, where) for k, x in OBJECT.read(items, where).items()
        },
    )


def record(make: Callable[..., Any], required: Mapping[str, Form], **others: Form) -> Form:
    """An object with these keys. Any of the `others` may be absent, and unknown keys are ignored.

    A key is also the name of an attribute and of an argument of `make`, or is "key:attribute".
    """
    forms = [
        (x.split(":")[0], x.split(":")[-1], form) for x, form in {**required, **others}.items()
    ]

    def read(data: Any, where: str) -> Any:
        OBJECT.read(data, where)
        if missing := [key for key, *_ in forms[: len(required)] if key not in data]:
            raise InputError(f"{where} lacks {missing[0]}.")
        found = {x: f.read(data[key], f"{key} of {where}") for key, x, f in forms if key in data}
        return make(**found)

    return Form(lambda value: {key: f.write(getattr(value, x)) for key, x, f in forms}, read)


def tagged(tag: str, kinds: Mapping[str, tuple[type, Form]]) -> Form:
    """A string, or an object whose `tag` names one of several records."""

    def write(value: Any) -> Any:
        for name, (kind, form) in kinds.items():
            if isinstance(value, kind):
                return {tag: name} | form.write(value)
        return TEXT.write(value)

    def read(data: Any, where: str) -> Any:
        if type(data) is not dict:
            return TEXT.read(data, where)
        return kinds[one_of(*kinds).read(data.get(tag), f"{tag} of {where}")][1].read(data, where)

    return Form(write, read)
