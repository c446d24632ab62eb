"""Statements and exact values as JSON. Reading builds built-in atoms and domains, nothing else."""

from dataclasses import fields
from fractions import Fraction
from typing import Any

from otcheck.errors import InputError
from otcheck.language import atom, literals
from otcheck.language.atoms.custom import Custom
from otcheck.language.domains import base
from otcheck.language.statement import MAX_STEPS, Statement, Step


class NotStoredError(InputError):
    """The statement uses a function or a domain of its author's, which a file cannot carry."""


def encode(value: Any) -> Any:
    """Rationals become strings such as "1/3", and tuples become lists."""
    if isinstance(value, dict):
        return {str(key): encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    return str(value) if isinstance(value, Fraction) else value


def encode_statement(statement: Statement) -> dict[str, Any]:
    def domain(value: base.Domain) -> dict[str, Any]:
        name = type(value).__name__
        if not value.is_built_in:
            return {"custom": name}
        return {"domain": name, **encode(value.arguments())}

    def step(value: Step) -> dict[str, Any]:
        if isinstance(value.atom, Custom):
            return {"custom": value.atom.label, "args": list(value.args)}
        parameters = {field.name: getattr(value.atom, field.name) for field in fields(value.atom)}
        return {"atom": value.atom.name, "args": list(value.args), **encode(parameters)}

    return {
        "variables": {name: domain(value) for name, value in statement.domains.items()},
        "steps": [step(value) for value in statement.steps],
    }


def decode_statement(data: Any) -> Statement:
    try:
        if len(data["steps"]) + len(data["variables"]) > MAX_STEPS:
            raise InputError(f"a statement has at most {MAX_STEPS:,} steps.")
        domains = {_name(name): _domain(**value) for name, value in data["variables"].items()}
        return Statement(domains, tuple(_step(**value) for value in data["steps"]))
    except InputError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"the statement is malformed ({error!r:.200}).") from None


def _name(name: str) -> str:
    if not name.isidentifier():
        raise InputError(f"{name[:40]!r} is not a variable's name.")
    return name


def _built_in(registry: dict[str, Any], name: Any, custom: Any) -> Any:
    if custom is not None:
        raise NotStoredError(f"it uses {custom!s:.60}, whose code a report does not carry.")
    if name not in registry or name == Custom.name:
        raise InputError(f"{name!r:.60} is not an atom or a domain of this version of otcheck.")
    return registry[name]


def _domain(domain: Any = None, custom: Any = None, **arguments: Any) -> base.Domain:
    build = _built_in(base.BUILT_IN, domain, custom)
    for end in {"lo", "hi", "max"} & set(arguments):
        arguments[end] = literals.parse(arguments[end])
    return build(**arguments)


def _step(args: Any, custom: Any = None, **parameters: Any) -> Step:
    build = _built_in(atom.BUILT_IN, parameters.pop("atom", None), custom)
    return Step(build(**{name: _tuples(value) for name, value in parameters.items()}), tuple(args))


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
