"""Two theorems by which a problem attains its infimum, with the forms that they ask of it.

Both are about a problem that has a feasible point with a finite value, and whose `data` are finite.

- **Weierstrass.** The conditions are weak comparisons of continuous terms, the objective is
  continuous, and the feasible points that are no worse than that one are bounded.
- **Frank and Wolfe.** The conditions are weak comparisons of piecewise linear terms, the objective
  is piecewise quadratic, and it is bounded on the feasible points. That covers linear programs.
"""

from collections.abc import Iterator
from functools import cache

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atom import Field, Kind
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.meaning.atoms.optimisation import Minimize
from otcheck.kernel.proof.inner.formulas import Term, below
from otcheck.kernel.proof.inner.problems import SUMS, Problem, comparisons, number

_WEAK = tuple(map(Compare, ("<=", ">=", "==")))
_LINEAR = (
    *("let", "add", "subtract", "negative", "sum", "mean", "trace", "transpose", "diag"),
    *("index", "stack"),
)
_MULTILINEAR = ("multiply", "matmul", "dot", "einsum", "outer")
_PIECEWISE_LINEAR = ("abs", "maximum", "minimum", "max", "min", "l1", "linf")
_CONTINUOUS = (
    *(*_LINEAR, *_MULTILINEAR, *_PIECEWISE_LINEAR),
    *("l2", "exp", "logsumexp", "softmax", "sin", "cos", "convex", "function", "where"),
)
"""Atoms that are continuous everywhere. No comparison is, so a `where` needs a fixed condition."""
_ON_A_CLOSED_SET = ("sqrt", "entropy", "power", "kl")
"""Atoms continuous on a closed set and undefined off it, if any second argument is positive."""


def data(problem: Problem) -> list[Term]:
    """The largest numbers in it that do not depend on its variables."""
    found = below(_roots(problem), lambda x: x.operands if x.free else ())
    return [x for x in found if not x.free and x.atom.gives is Kind.NUMBER]


def _roots(problem: Problem) -> list[Term]:
    return [problem.objective, *_sides(problem)]


def _sides(problem: Problem) -> list[Term]:
    """The sides of the conditions that depend on a variable. Each must be a weak comparison."""
    varying = [x for x in problem.conditions if x.free]
    is_weak = all(x.atom in _WEAK for x in varying)
    require(is_weak, "a condition of an inner problem may not be closed.")
    return [side for x in varying for side in x.args]


def is_bounded(problem: Problem) -> bool:
    """Whether its conditions say so of each variable."""
    limits = [(x, relation) for _, x, relation, y in comparisons(problem.conditions) if not y.free]
    from_above = [x for x, relation in limits if relation in ("<=", "==")]
    from_below = [x for x, relation in limits if relation in (">=", "==")]
    totals = [x.args[0] for x in from_above if x.atom in SUMS]
    lengths = [_measured(x) for x in from_above]
    return all(
        x in lengths or (x in from_below and x in (*from_above, *totals)) for x in problem.variables
    )


def _measured(x: Term) -> Term | None:
    """The array of which this is a norm, the square of one, or a sum of squares."""
    if x.atom.name == "power" and number(x.args[1]) == 2:
        return _measured(x.args[0]) or x.args[0]
    if x.atom in SUMS:
        return _measured(x.args[0])
    return x.args[0] if x.atom.name in ("abs", "l1", "l2", "linf") else None


def continuity(problem: Problem) -> list[Term]:
    """Conditions under which its feasible set is closed, and its objective is continuous there.

    One that depends on a variable is to hold at each feasible point. So it is for the objective
    alone: among the conditions it could be what keeps the feasible set from being closed.
    """
    in_conditions = [x for side in _sides(problem) for x in _guards(problem, side, [])]
    require(not any(x.free for x in in_conditions), "a condition may not be continuous.")
    return list(dict.fromkeys([*in_conditions, *_guards(problem, problem.objective, [])]))


def _guards(problem: Problem, root: Term, around: list[Problem]) -> Iterator[Term]:
    """`around` are the problems in which this one is nested."""
    terms = problem.terms

    def parts(x: Term) -> tuple[Term, ...]:
        return x.operands if x.free and not isinstance(x.atom, Minimize) else ()

    for x in (x for x in below([root], parts) if x.free and x.operands):
        name = x.atom.name
        if isinstance(x.atom, Minimize):
            yield from _nested(Problem(terms, x), [*around, problem])
        elif isinstance(x.atom, Field):
            require(x.atom.field in ("value", "cost"), f"a {x.atom.field} may not be continuous.")
        elif name in ("divide", "log"):
            yield terms.compare(x.args[-1], ">" if name == "log" else "!=", terms.zero)
        elif name not in _CONTINUOUS and not _is_polynomial(x):
            is_known = name in (*_ON_A_CLOSED_SET, "exact_ot")
            require(is_known, f"{name} is not known to be continuous.")
            # Else the points over which a nested problem ranges would move with the outer ones.
            is_unmixed = any(x.free <= {*p.variables} for p in (problem, *around))
            require(is_unmixed, f"{name} mixes the variables of two problems.")
            if name in ("power", "kl"):
                require(not x.args[1].free, f"{name} of two variables may not be continuous.")
                yield terms.compare(x.args[1], ">", terms.zero)


def _nested(problem: Problem, around: list[Problem]) -> list[Term]:
    """The optimum of a continuous function over one compact set is continuous in the rest."""
    is_apart = all({*problem.variables}.isdisjoint(x.variables) for x in around)
    require(is_apart, "a nested problem binds a variable of one around it.")
    is_fixed = all(x.free <= {*problem.variables} for x in problem.conditions)
    require(is_fixed and is_bounded(problem), "a nested problem is not over one compact set.")
    found = [x for root in _roots(problem) for x in _guards(problem, root, around)]
    require(not any(x.free for x in found), "a nested problem may not be continuous.")
    return found


def _is_polynomial(x: Term) -> bool:
    exponent = number(x.args[1]) if x.atom.name == "power" else None
    return exponent is not None and exponent > 0 and exponent.denominator == 1


def require_quadratic(problem: Problem) -> None:
    """Piecewise, on finitely many closed polyhedra whose union is the feasible set."""

    @cache
    def degree(x: Term) -> int:
        name = x.atom.name
        if not x.free or not x.operands:
            return len(x.free)
        if name == "power" and number(x.args[1]) == 2:
            base = x.args[0]
            return 2 * degree(base.args[0] if base.atom.name == "l2" else base)
        degrees = list(map(degree, x.args))
        if name in _MULTILINEAR:
            return sum(degrees)
        is_linear = name in _LINEAR or (name == "divide" and degrees[1] == 0)
        is_known = is_linear or (name in _PIECEWISE_LINEAR and max(degrees) == 1)
        require(is_known, f"{name} is not known to be piecewise quadratic.")
        return max(degrees)

    require(all(degree(x) <= 1 for x in _sides(problem)), "a condition is not piecewise linear.")
    require(degree(problem.objective) <= 2, "an objective is not piecewise quadratic.")
