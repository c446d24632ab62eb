"""A convex function of a witness, written out."""

from collections.abc import Callable, Sequence
from typing import Any

from otcheck.kernel.meaning.smooth_terms import SMOOTH_TERMS, parameter_name
from otcheck.outcomes.irrational import Irrational


def smooth_term(parameters: dict[str, Any], value: Any) -> str | None:
    """The smooth term of a variable that an instance gives as a function's terms, or else None."""
    is_flat = isinstance(value, list) and not any(isinstance(x, list) for x in value)
    if not is_flat or len(value) < 5 or len(value) % 2 == 0:
        return None
    return next((x for x in SMOOTH_TERMS if parameters == {parameter_name(x): value}), None)


def written(terms: Sequence[Any], smooth: str, number: Callable[[Any], str]) -> str:
    """The function as a formula in t, without the terms that vanish."""
    (c, s, q, *rest), k = terms, (len(terms) - 3) // 2
    parts = [(c, ""), (s, "t"), (q, SMOOTH_TERMS[smooth].formula)]
    for weight, knot in zip(rest[:k], rest[k:], strict=True):
        shift = f"- ({knot})" if isinstance(knot, Irrational) else signed(-knot, "", number)
        term = f"max(t {shift}, 0)" if knot else "max(t, 0)"
        if term == parts[-1][1] and Irrational not in (type(weight), type(parts[-1][0])):
            weight += parts.pop()[0]
        parts.append((weight, term))
    return sum_of(parts, number)


def sum_of(parts: Sequence[tuple[Any, str]], number: Callable[[Any], str]) -> str:
    """The text of a sum of weights times terms."""
    text = " ".join(signed(*x, number) for x in parts if x[0] or isinstance(x[0], Irrational))
    sign = "-" if text.startswith("-") else ""
    return sign + text[2:] or "0"


def signed(weight: Any, term: str, number: Callable[[Any], str]) -> str:
    """A sign, a space and a multiple of the term. Arithmetic would turn an Irrational rational."""
    if isinstance(weight, Irrational):
        return f"+ ({weight}) {term}".strip()
    size = number(abs(weight))
    factor = size if not term else "" if size == "1" else f"({size})" if "/" in size else size
    return " ".join(filter(None, ["+" if weight > 0 else "-", factor, term]))
