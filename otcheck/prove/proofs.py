"""Proofs by sympy: identities, and inequalities that are sums of multiples of their assumptions."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from otcheck.kernel.atom import NoMeaningError
from otcheck.kernel.atoms.series import SeriesIndex, SeriesSum
from otcheck.kernel.program import Program
from otcheck.kernel.statement import Statement
from otcheck.prove.signs import FACTS, INDEX, Facts, SplitError
from otcheck.prove.symbols import Condition, Symbols

# These limits are counts, not times, so that a verdict does not depend on the machine.
MAX_CASES = 100
MAX_NUMBERS = 4_000
MAX_TERMS = 3_000


def prove(statement: Statement) -> str | None:
    """The scope of a proof that covers all of the statement's domains, if one is found."""
    concrete = {name for domain in statement.domains.values() for name in domain.dims()}
    atoms = (step.atom for step in statement.steps if not isinstance(step.atom, SeriesIndex))
    concrete |= {getattr(atom, field) for atom in atoms for field in atom.sized}
    dims: dict[str, Any] = {name: statement.domains[name] for name in statement.dims}
    unbounded = {name: d for name, d in dims.items() if name not in concrete}
    programs = [
        Program(statement, sizes)
        for sizes in statement.combinations
        if all(sizes[name] == d.lo for name, d in unbounded.items() if name in sizes)
    ][: MAX_CASES + 1]
    if sum(math.prod(shape) for program in programs for shape in program.shapes) > MAX_NUMBERS:
        return None
    try:
        for count, proved in enumerate(c for p in programs for c in _cases(p, set(unbounded))):
            if not proved or count >= MAX_CASES:
                return None
    except (NoMeaningError, RecursionError):
        return None
    scopes = [f"every {n} ≥ {d.lo}" if n in unbounded else d.describe(n) for n, d in dims.items()]
    return "by sympy, " + (f"for {' and '.join(scopes)}" if scopes else "on the whole domain")


def _cases(
    program: Program, unbounded: set[str], zero: frozenset[Any] = frozenset(), positive: Any = ()
) -> Iterator[bool]:
    """Whether the statement is proved in each of the cases into which it splits."""
    inputs, bounds, equations = {}, {}, []
    domain: Any
    for name, domain in program.domains.items():
        if name in program.sizes and name not in unbounded:
            inputs[name] = Symbols.constant(program.sizes[name])
            continue
        if (relaxation := domain.relaxation(np.zeros(domain.parameter_shape))) is None:
            raise NoMeaningError(name)
        lo, hi = map(Symbols.scalar, relaxation[:2])
        hi = sp.oo if name in unbounded else hi
        known = {"integer" if domain._whole_numbers else "real": True}
        x = np.empty(domain.parameter_shape, dtype=object)
        for index in np.ndindex(x.shape):
            symbol = sp.Symbol(f"{name}{list(index)}", **known)
            bounds[symbol], x[index] = (lo, hi), sp.S.Zero if symbol in zero else symbol
        equations += (domain.relaxation(x) or relaxation)[2]
        inputs[name] = Symbols.of(domain.value(x))
    token = FACTS.set(Facts(bounds, positive))
    try:
        root = program.evaluate(Symbols, inputs, _rule)[-1]
        total = None
    except SplitError as split:
        total = split.total
    finally:
        FACTS.reset(token)
    if total is not None:
        yield from _cases(program, unbounded, zero, (*positive, total))
        yield from _cases(program, unbounded, zero | total.free_symbols, positive)
        return
    # An inconsistent system means that no member of the domains falls in this case.
    eliminated = _solve(equations, list(bounds))
    yield eliminated is None or all(_holds(entry, [], eliminated) for entry in root.data.flat)


def _rule(position: int, atom: Any, args: list[Any]) -> Any:
    if isinstance(atom, SeriesIndex):
        return Symbols.of([INDEX])
    return args[0].series(args[2]) if isinstance(atom, SeriesSum) else None


def _solve(equations: list[Any], unknowns: list[Any]) -> dict[Any, Any] | None:
    """Some unknowns of a linear system in terms of the others. None if it has no solution."""
    equations = [equation for equation in equations if equation != 0]
    if not equations:
        return {}
    solutions = list(sp.linsolve(equations, unknowns))
    return dict(zip(unknowns, solutions[0], strict=True)) if solutions else None


def _holds(claimed: Condition, assumed: list[Any], eliminated: dict[Any, Any]) -> bool:
    """Whether `claimed` follows, given that each of `assumed` is non-negative."""
    if claimed.form == "both":
        return all(_holds(part, assumed, eliminated) for part in claimed.parts)
    if claimed.form == "implies":
        return _holds(claimed.parts[1], assumed + _slacks(claimed.parts[0]), eliminated)
    if claimed.form not in ("==", "<=", ">=") or claimed.parts[0] is sp.nan:
        return False
    if (
        claimed.form == "=="
        and _expanded(_expanded(claimed.parts[0], {}, numerator=True), eliminated) == 0
    ):
        return True
    given = [_expanded(slack, eliminated) for slack in assumed]
    return bool(given) and all(_combines(_expanded(x, eliminated), given) for x in _slacks(claimed))


def _slacks(condition: Condition) -> list[Any]:
    """Expressions that are non-negative wherever the condition holds."""
    if condition.form == "both":
        return [slack for part in condition.parts for slack in _slacks(part)]
    signs = {"<=": [-1], "<": [-1], ">=": [1], ">": [1], "==": [1, -1]}.get(condition.form, [])
    return [sign * condition.parts[0] for sign in signs if condition.parts[0] is not sp.nan]


def _combines(goal: Any, given: list[Any]) -> bool:
    """Whether the goal is exactly a combination of the given, with non-negative weights."""
    weights = [sp.Dummy() for _ in given]
    target, *rows = (x.as_coefficients_dict() for x in (goal, *given))
    monomials = sorted(set(target).union(*rows), key=sp.default_sort_key)
    system = [
        sum(w * row.get(monomial, 0) for w, row in zip(weights, rows, strict=True))
        - target.get(monomial, 0)
        for monomial in monomials
    ]
    if (solution := _solve(system, weights)) is None:
        return False
    chosen = [solution.get(w, w).subs(dict.fromkeys(weights, 0)) for w in weights]
    rest = goal - sum(w * x for w, x in zip(chosen, given, strict=True))
    return all(w.is_nonnegative for w in chosen) and sp.expand(rest) == 0


def _expanded(x: Any, eliminated: dict[Any, Any], numerator: bool = False) -> Any:
    if _terms(x) > MAX_TERMS or _terms(x := x.xreplace(eliminated)) > MAX_TERMS:
        raise NoMeaningError("too many terms")
    if numerator and not x.is_polynomial():
        x = sp.numer(sp.together(x))
    # Sparse polynomial arithmetic is many times faster than general expansion.
    plain = x.free_symbols and x.is_polynomial() and not x.atoms(sp.Function, sp.NumberSymbol)
    if plain and all(power.exp.is_Integer for power in x.atoms(sp.Pow)):
        return sp.ring(sorted(x.free_symbols, key=str), sp.QQ)[0](x).as_expr()
    return sp.expand(x)


def _terms(x: Any) -> int:
    return max(_fraction_terms(x))


@lru_cache(maxsize=100_000)
def _fraction_terms(x: Any) -> tuple[int, int]:
    """Upper estimates of the number of terms in the expanded numerator and denominator."""
    parts = [_fraction_terms(arg) for arg in x.args]
    below = math.prod(bottom for _, bottom in parts)
    if x.is_Add:
        counts = sum(top * below // bottom for top, bottom in parts), below
    elif x.is_Pow and x.exp.is_Rational:
        n = math.ceil(abs(x.exp))
        top, bottom = (math.comb(count + n - 1, n) for count in parts[0])
        counts = (top, bottom) if x.exp > 0 else (bottom, top)
    else:
        counts = math.prod(top for top, _ in parts), below
    return min(counts[0], MAX_TERMS + 1), min(counts[1], MAX_TERMS + 1)
