"""Points that may be feasible or optimal for an inner problem."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice, product

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.meaning.atom import Field, Kind, Size
from otcheck.kernel.meaning.atoms.sources import Variable
from otcheck.kernel.meaning.atoms.transport import Transport
from otcheck.kernel.proof.inner.formulas import Term, Terms, subterms, variables
from otcheck.kernel.proof.inner.problems import SUMS, Problem, Region, comparisons, number
from otcheck.kernel.proof.inner.rule import Goal
from otcheck.prove.inner.leaves import UNREADABLE
from otcheck.prove.inner.stationary import Stationary, as_expression, as_term, count, filled

Point = tuple[Term, ...]
Shape = tuple[Size, ...]
MAX_POINTS, MAX_PARTS = 8, 40
"""From one source, and how many parts of a goal are looked at for their shapes."""


class Guesses:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._shapes: dict[tuple[Term, tuple[object, ...]], Shape | None] = {}
        self._stationary: dict[Term, list[list[Term]]] = {}

    def plain(self, goal: Goal, problem: Problem) -> list[Point]:
        """For a point that need only be feasible."""
        sources = self._optimisers, self._central, self._variables, self._parts, self._critical
        return self._points(goal, problem, sources)

    def central(self, goal: Goal, problem: Problem) -> list[Point]:
        return self._points(goal, problem, [self._central])

    def promising(self, goal: Goal, problem: Problem) -> list[Point]:
        """For one that is to be optimal. Few random points meet a condition on two variables."""
        sources = [self._written, self._solutions, self._critical]
        if all(len(x.free) < 2 for x in problem.conditions):
            sources += [self._central, self._variables]
        return self._points(goal, problem, sources)

    def reasoned(self, goal: Goal, problem: Problem) -> list[Point]:
        """For one that is to be optimal, where floats cannot choose among many."""
        return self._points(goal, problem, [self._critical, self._optimisers, self._masses])

    def optimal_elsewhere(self, goal: Goal, problem: Problem) -> list[Point]:
        return self._points(goal, problem, [self._optimisers, self._solutions])

    def rivals(self, goal: Goal, problem: Problem) -> list[Point]:
        sources = self._optimisers, self._written, self._variables, self._central, self._critical
        return self._points(goal, problem, [*sources, self._parts, self._masses])

    def fitted(self, goal: Goal, problem: Problem, given: Sequence[Term]) -> Point | None:
        """The point, if it has the variables' shapes. A number stands for each entry."""
        if len(given) != len(problem.variables):
            return None
        found = []
        for x, variable in zip(given, problem.variables, strict=True):
            wanted, shape = self._shape(goal, variable), self._shape(goal, x)
            if wanted is None or shape not in (wanted, ()):
                return None
            found.append(x if shape == wanted else self._term(filled(wanted, as_expression(x))))
        return tuple(found)

    def _points(self, goal: Goal, problem: Problem, sources: Iterable) -> list[Point]:
        """The points of each source, and then some that take their variables from several."""
        shapes = [self._shape(goal, x) for x in problem.variables]
        if None in shapes:
            return []
        found: list[Point] = []
        mixed: list[list[Term]] = [[] for _ in shapes]
        for source in sources:
            columns = [
                list(islice(self._of_shape(goal, source(goal, problem, k), shape), MAX_POINTS))
                for k, shape in enumerate(shapes)
            ]
            found += islice(_varied_first(product(*columns)), MAX_POINTS)
            mixed = [old + new[:2] for old, new in zip(mixed, columns, strict=True)]
        return list(dict.fromkeys([*found, *islice(product(*mixed), MAX_POINTS)]))

    def _of_shape(self, goal: Goal, terms: Iterable[Term], shape: Shape | None) -> Iterator[Term]:
        return (x for x in dict.fromkeys(terms) if self._shape(goal, x) == shape)

    def _shape(self, goal: Goal, term: Term) -> Shape | None:
        like = goal.solved(self._terms.like(term))
        if not variables(like) <= goal.domains.keys():
            return None
        key = like, tuple(goal.domains[name].shape for name in sorted(variables(like)))
        if key not in self._shapes:
            self._shapes[key] = None
            with suppress(*UNREADABLE):
                self._shapes[key] = goal.shape(like)
        return self._shapes[key]

    def _term(self, x: Expr) -> Term:
        return as_term(self._terms, x)

    # The sources. Each gives terms of any shapes, for the k-th variable.

    def _optimisers(self, goal: Goal, problem: Problem, k: int) -> Iterator[Term]:
        """The other problems' optimisers, the latest first, and the points that a goal is about."""
        points = {p: x.point for p, x in goal.optima.items() if p is not problem.term}
        used = variables(*goal.assumptions, *goal.conclusions, problem.term)
        for point in reversed([*goal.arbitrary.values(), *points.values()]):
            if used & variables(*point):
                yield from (*point[k : k + 1], *point)
        if problem.term not in goal.optima:
            for point in points.values():
                yield from (x for x in point if variables(x) & variables(problem.term))

    def _solutions(self, goal: Goal, problem: Problem, k: int) -> Iterator[Term]:
        """The plan or the potentials of each transport problem whose value the goal has."""
        found = (x for x in subterms(*goal.conclusions) if isinstance(x.atom, Transport))
        fields = ["plan"] if len(problem.variables) == 1 else ["f", "g"][k : k + 1]
        for solver in (x for x in found if not (x.free or x.has_problem)):
            yield from (self._terms.of(Field(name), solver) for name in fields)

    def _masses(self, goal: Goal, problem: Problem, k: int) -> Iterator[Term]:
        arrays = (x for x in self._optimisers(goal, problem, k) if self._shape(goal, x))
        return (self._term(fn.sum(as_expression(x))) for x in arrays)

    def _variables(self, goal: Goal, problem: Problem, k: int) -> Iterator[Term]:
        """The goal's variables. Those that the problem itself does not have go first."""
        used = subterms(*goal.conclusions, *goal.assumptions, problem.term)
        own = variables(problem.term)
        found = [x for x in used if isinstance(x.atom, Variable)]
        arrays = (x for x in found if not _is_function(goal, x))
        return iter(sorted(arrays, key=lambda x: variables(x) <= own))

    def _parts(self, goal: Goal, problem: Problem, k: int) -> Iterator[Term]:
        """Subterms of the conclusions, the conditions and the objective."""
        point = goal.optima[problem.term].point if problem.term in goal.optima else ()
        own = variables(*point)
        found = subterms(*goal.conclusions, *problem.conditions, problem.objective)
        numbers = (x for x in found if x.atom.gives is Kind.NUMBER and x.args)
        closed = (x for x in numbers if not (x.free or x.has_problem or variables(x) & own))
        return islice(closed, MAX_PARTS)

    def _written(self, goal: Goal, problem: Problem, k: int) -> Iterator[Term]:
        """What a conclusion puts in the variable's place, where it writes the objective again."""
        variable, found = problem.variables[k], list[Term]()

        def fits(pattern: Term, term: Term) -> bool:
            if pattern is variable:
                found.append(term)
                return not (term.free or term.has_problem)
            if pattern.atom != term.atom or len(pattern.args) != len(term.args):
                return False
            return all(map(fits, pattern.args, term.args)) if pattern.free else pattern is term

        uses = [x for x in subterms(problem.objective) if variable in x.operands]
        for pattern, term in product(uses, subterms(*goal.conclusions)):
            if not term.free and fits(pattern, term):
                yield found[-1]

    def _central(self, goal: Goal, problem: Problem, k: int) -> Iterator[Term]:
        """The product of any marginals, the uniform law, 0, 1, and the ends of any ranges."""
        variable = problem.variables[k]
        shape = self._shape(goal, variable) or ()
        limits = [(x, y) for _, x, _, y in comparisons(problem.conditions) if not y.free]
        sums = {SUMS[x.atom]: y for x, y in limits if x.atom in SUMS and x.args[0] is variable}
        given = {axis: as_expression(y) for axis, y in sums.items() if not y.has_problem}
        found: list[Expr] = []

        def spread(axis: int, along: list[Size]) -> Expr:
            return given[axis] if self._shape(goal, sums[axis]) else filled(along, given[axis])

        if len(shape) == 2 and {0, 1} <= given.keys():
            a, b = (spread(axis, [n]) for axis, n in zip((1, 0), shape, strict=True))
            if None in given:
                found.append(given[None] * fn.outer(a / fn.sum(a), b / fn.sum(b)))
            found += [fn.outer(a, b), fn.outer(a / fn.sum(a), b)]
        for axis, total in given.items():
            along = shape if axis is None else shape[axis : axis + 1]
            if along:
                column = total[:, None] if axis == 1 and self._shape(goal, sums[axis]) else total
                found.append(filled(shape, column / reduce(Expr.__mul__, map(count, along))))
        region = Region(variable, problem.conditions)
        ends = [x for x in (region.lo, region.hi) if math.isfinite(x)]
        inside = [x for x in (0, 1) if region.lo <= x <= region.hi]
        levels = dict.fromkeys(
            [*inside[:1], *ends, *inside, *([sum(ends) / 2] if ends[1:] else [])]
        )
        found += [filled(shape, x) for x in levels]
        for _, x, relation, y in comparisons(problem.conditions):
            is_array = not (y.free or y.has_problem) and variable in x.free and self._shape(goal, y)
            if is_array and relation in ("<=", ">=") and x.atom not in SUMS:
                extreme = fn.min if relation == "<=" else fn.max
                found.append(filled(shape, extreme(as_expression(y))))
        yield from map(self._term, found)
        bounds = (y for x, y in limits if x is variable and number(y) is None)
        yield from (y for y in bounds if not y.has_problem)

    def _critical(self, goal: Goal, problem: Problem, k: int) -> Iterator[Term]:
        if problem.term not in self._stationary:
            found = self._stationary[problem.term] = [[] for _ in problem.variables]
            with suppress(*UNREADABLE):
                stationary = Stationary(goal, problem)
                for some, variable in zip(found, problem.variables, strict=True):
                    some += map(self._term, stationary.points(variable))
        return iter(self._stationary[problem.term][k])


def _is_function(goal: Goal, x: Term) -> bool:
    (name,) = variables(x)
    known = goal.domains[name]._built_in
    return bool(known and known.smooth)


def _varied_first(points: Iterable[Point]) -> list[Point]:
    """Two variables seldom have one value."""
    return sorted(islice(points, MAX_POINTS**2), key=lambda x: len(set(x)) < len(x))
