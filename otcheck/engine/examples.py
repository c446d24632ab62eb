"""Reading instances that a person or a report supplies."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.language import literals
from otcheck.language.atom import InvalidWitnessError
from otcheck.language.domains import Dim
from otcheck.language.program import Case, Program
from otcheck.language.statement import Statement


def read_example(statement: Statement, example: Any) -> Case:
    """An entry of `examples=`. Sizes may be left out, and generated values are {"points": ...}."""
    try:
        if not isinstance(example, Mapping):
            raise InputError("it is not a dict of the variables' values.")
        given = dict(example)
        for name, domain in statement.domains.items():
            if domain.parameter_name and name in given:
                if not isinstance(given[name], Mapping) or domain.parameter_name not in given[name]:
                    raise InputError(f'give {name} as {{"{domain.parameter_name}": ...}}.')
                given[name] = given[name][domain.parameter_name]
            lengths = np.asarray(given.get(name), dtype=object).shape
            for size, length in zip(domain.parameter_shape, lengths, strict=False):
                if isinstance(size, str):
                    given.setdefault(size, length)
        return exact_case(statement, given, literals.exact)[1]
    except InputError as error:
        raise InputError(f"the example {example!r:.200} is not usable: {error}") from None


def exact_case(
    statement: Statement, given: Mapping[str, Any], read: Callable[[Any], Any]
) -> tuple[Program, Case]:
    """The parameters of each variable in Fractions, once shown to lie exactly in the domains."""
    if set(given) != set(statement.domains):
        raise InvalidWitnessError(f"it must give exactly {', '.join(statement.domains)}.")
    case = {name: literals.each(read, given[name]) for name in statement.domains}
    for name, domain in statement.domains.items():
        x = case[name]
        if isinstance(domain, Dim) and (
            x.shape or not isinstance(x.item(), Fraction) or not domain.contains(x)
        ):
            raise InvalidWitnessError(f"{name} is outside its domain {domain!r}.")
    program = Program(statement, {name: int(case[name].item()) for name in statement.sizes})
    if (outsider := program.outsider(case)) is not None:
        raise InvalidWitnessError(
            f"{outsider} is outside its domain {program.domains[outsider]!r}."
        )
    return program, case
