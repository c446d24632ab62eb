"""How much of a goal the instance of a lemma accounts for."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from otcheck.kernel.proof.symbols import NON_NEGATIVE, Symbols
from otcheck.kernel.proof.terms import Poly, Relation, Term, normal, renamed
from otcheck.prove.indices.matching import bulk, occurrences, parted
from otcheck.prove.matcher.division import free_in
from otcheck.prove.matcher.pieces import applied
from otcheck.prove.matcher.scene import Scene

FUNCTION_WEIGHT = 3
"""How many times more a term counts for having a function in it."""


def _weight(symbols: Symbols, term: Term) -> int:
    marks = {found[0] for f in term if (found := applied(symbols, f))} - {"inverse"}
    return FUNCTION_WEIGHT if marks else 1


def coverage(scene: Scene, instance: Relation) -> float:
    """The share of its terms that the scene has, with a sign that helps. 0 if the goal has none."""
    symbols, fixed = scene.symbols, frozenset(scene.goal.poly.free & instance.poly.free)
    found = total = 0
    touches_goal = False
    heaviest = max((_weight(symbols, term) for term in instance.poly.terms), default=0)
    for term, c in instance.poly.terms.items():
        if not term:
            continue
        total += (weight := _weight(symbols, term))
        for x, side in scene.sums:
            wanted = 0 if instance.kind == "==" else side * c
            if any(_helps(symbols, term, other, wanted * d, fixed) for other, d in x.terms.items()):
                found += weight
                touches_goal |= weight == heaviest and (x is scene.goal.poly or not side)
                break
    return found / total if touches_goal else 0.0


def _helps(symbols: Symbols, term: Term, other: Term, sign: fmpq, fixed: frozenset[int]) -> bool:
    for _, rest, _ in _occurrences(symbols, term, other, fixed):
        if sign == 0 or (sign > 0 and symbols.term_sign(rest) >= NON_NEGATIVE):
            return True
    return False


def _occurrences(symbols: Symbols, term: Term, other: Term, fixed: frozenset[int]) -> tuple:
    """Positive numbers cancel freely, but a term that has only those must really occur."""
    core, scalars = parted(symbols, term)
    if not core and not {f[0] for f in scalars} & {f[0] for f in other}:
        return ()
    return occurrences(symbols, term, other, fixed)


class Use(NamedTuple):
    """Σ over `summed` of multiplier · instance, with other names for the instance's indices."""

    multiplier: Poly
    names: dict[int, int]
    summed: tuple[int, ...]
    remainder: Poly
    """What it leaves of the goal."""


def uses(symbols: Symbols, goal: Poly, instance: Relation, fixed: frozenset[int]) -> list[Use]:
    """The multiples of the instance that cancel a term of the goal, the most thorough first."""
    found = {use.remainder: use for use in _uses(symbols, goal, instance, fixed)}
    return sorted(found.values(), key=lambda use: extent(symbols, use.remainder))


def extent(symbols: Symbols, x: Poly) -> float:
    return sum(_weight(symbols, term) + bulk(symbols, term) / 10 for term in x.terms)


def _uses(symbols: Symbols, goal: Poly, instance: Relation, fixed: frozenset[int]) -> Iterator[Use]:
    x, seen = instance.poly, set()
    heaviest = max((_weight(symbols, term) for term in x.terms), default=0)
    for term, c in x.terms.items():
        if not term or _weight(symbols, term) < heaviest or free_in(term) | fixed < x.free:
            continue
        for other, d in goal.terms.items():
            for names, rest, summed in _occurrences(symbols, term, other, fixed):
                is_signed = c * d > 0 and symbols.term_sign(rest) >= NON_NEGATIVE
                key = normal(rest), d / c, *sorted(names.items())
                if (is_signed or instance.kind == "==") and key not in seen:
                    seen.add(key)
                    multiplier = Poly([(normal(rest), d / c)])
                    there = Poly((normal(renamed(t, names)), e) for t, e in x.terms.items())
                    remainder = goal - (multiplier * there).total(summed)
                    yield Use(multiplier, names, summed, remainder)
