"""A witness's function on ℝᵈ, convex set or monotone function, written out."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from otcheck.kernel.meaning.atoms import function_classes as classes
from otcheck.outcomes.functions import signed, sum_of
from otcheck.outcomes.irrational import Irrational

Writer = Callable[[Any], str]
"""Gives the text of a number."""
Options = Sequence[tuple[str, str]]


def written(name: str, parameters: Mapping[str, Any], number: Writer) -> tuple[str, str] | None:
    """The two sides of its definition. None for other parameters, and for irrational ones."""
    if len(parameters) != 1:
        return None
    ((label, given),) = parameters.items()
    (family, *words), rows = label.split(" "), np.array(given, dtype=object)
    if not all(isinstance(x, Fraction | int) and not isinstance(x, Irrational) for x in rows.flat):
        return None
    options = [(key, value) for key, _, value in (word.partition("=") for word in words)]
    if family == "monotone_terms" and rows.ndim == 1 and len(rows) > 3:
        return f"{name}(t)", _monotone(rows, number)
    if family == classes.Projection.family and rows.ndim == 2:
        return name, _hull(rows, options, number)
    if family == classes.FunctionValue.family and rows.ndim == 2 and len(rows) > 3:
        return f"{name}(·)", _function(rows, dict(options), number)
    return None


def _monotone(terms: np.ndarray, number: Writer) -> str:
    weights, knots = np.array_split(terms[3:], 2)
    steps = [(w, f"[t ≥ {number(t)}]") for w, t in zip(weights, knots, strict=False)]
    return sum_of([*zip(terms[:3], ("", "t", "t |t|"), strict=True), *steps], number)


def _vector(row: np.ndarray, number: Writer) -> str:
    return f"[{', '.join(map(number, row))}]"


def _hull(rows: np.ndarray, options: Options, number: Writer) -> str:
    named = [value for key, value in options if key == classes.CONTAINING]
    points = ", ".join(dict.fromkeys([*named, *(_vector(row, number) for row in rows)]))
    if (most := dict(options).get(classes.DIAMETER)) is None:
        return f"the convex hull of {points}"
    return f"the convex hull of {points}, but for those farther than {most} from one kept before"


def _function(rows: np.ndarray, options: Mapping[str, str], number: Writer) -> str:
    """As v ↦ ..., in the claim's own variables."""
    mu, L, G, u = map(
        options.get, (classes.STRONG, classes.SMOOTH, classes.LIPSCHITZ, classes.MINIMUM)
    )
    taken = {*options.values()}
    v, z = [letter for letter in "vzwsqr" if letter not in taken][:2]
    centre = u or (_vector(rows[-2], number) if rows[-2].any() else "")
    y = f"({v} - {centre})" if centre else v
    mu, L, G = (f"({x})" if x and "/" in x else x for x in (mu, L, G))
    pieces = _maximum(rows, z if L else y, number, is_unit=bool(G), is_least=bool(u))
    if L:
        weight = f"({G}² / {L})" if G else f"({L} - {mu})" if mu else L
        at = f"{L} {y} / {G}" if G else y
        pieces = f"{weight} min over {z} of ({pieces} + |{at} - {z}|² / 2)"
    elif G:
        pieces = f"{G} {pieces}"
    parts = [number(rows[-1, 0]) if rows[-1, 0] else "", f"{mu} |{y}|² / 2" if mu else "", pieces]
    return f"{v} ↦ {' + '.join(filter(None, parts))}"


def _maximum(rows: np.ndarray, y: str, number: Writer, *, is_unit: bool, is_least: bool) -> str:
    k, pieces = len(rows) // 2 - 1, []
    for row, anchor in zip(rows[:k], rows[k : 2 * k], strict=True):
        slope = row / max(Fraction(row @ row), Fraction(1)) if is_unit else row
        offset = -abs(slope @ anchor) if is_least else -(slope @ anchor)
        linear = f"{_vector(slope, number)}·{y}" if slope.any() else "0"
        pieces.append(f"{linear} {signed(offset, '', number)}" if offset else linear)
    if is_least:
        pieces.append("0")
    return f"max({', '.join(dict.fromkeys(pieces))})"
