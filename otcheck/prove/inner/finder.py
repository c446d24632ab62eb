"""Choosing the steps that remove a statement's inner problems."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Any, NamedTuple

from otcheck.kernel.meaning.atom import Field, NoMeaningError
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.meaning.domains import describe
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.meaning.stored import encode_statement
from otcheck.kernel.proof.inner import existence, rule
from otcheck.kernel.proof.inner.formulas import Term, Terms, flattened, variables
from otcheck.kernel.proof.inner.problems import Problem
from otcheck.kernel.proof.inner.rule import BEST, COMPACT, QUADRATIC, RIVAL, Goal, Move
from otcheck.prove import obstacles
from otcheck.prove.failure import HintLog, NoProofError
from otcheck.prove.inner import coercion
from otcheck.prove.inner.description import quoted
from otcheck.prove.inner.guesses import Guesses, Point
from otcheck.prove.inner.leaves import UNREADABLE, Leaves, Look, SpentError, values_of
from otcheck.prove.inner.stationary import as_expression, as_term
from otcheck.prove.provable import Provable, Proved

MAX_FEASIBLE, MAX_BEST, MAX_BOUNDS = 4, 2, 3
"""How many points are tried as feasible ones and as optimal ones, and how many bounds."""
MAX_RIVALS, MAX_PAIRS = 3, 12
"""For one problem, and how many pairs of them the floats are asked about."""


NEARBY = 50
"""A point counts as close if it is this many times closer than a random one."""


class _Step(NamedTuple):
    move: Move
    sides: list["_Tree"]


@dataclass(frozen=True)
class _Tree:
    steps: list[_Step]
    proved: Proved

    def after(self, steps: Sequence[_Step]) -> "_Tree":
        return replace(self, steps=[*steps, *self.steps])


class _UnattainedError(NoProofError):
    advice = "name an optimal point with oc.hints.point, or a feasible one and a radius within="


class InnerFinder:
    def __init__(self, whole: Provable) -> None:
        self._whole, self._terms, self.leaves = whole, Terms(), Leaves(whole)
        self._points = [hint for hint in whole.hints if hint.kind == "point"]
        self._guesses = Guesses(self._terms)
        self._faults: dict[Any, str] = {}
        self.lemmas: list[dict[str, Any]] = []

    @property
    def log(self) -> HintLog:
        accepted = frozenset(x.key for x in self._points) - self._faults.keys()
        return self.leaves.log | HintLog(frozenset(accepted), self._faults)

    def find(self) -> dict[str, Any]:
        try:
            trees = [self._show(goal) for goal in rule.goals(self._terms, self._whole.statement)]
        except NoMeaningError as error:
            words = f"the prover has {obstacles.no_translation(error)}"
            raise obstacles.UntranslatedError(words) from None
        except UNREADABLE as error:
            raise NoProofError(f"the rule for inner problems does not apply: {error}") from None
        self._faults.clear()
        return self._stored(trees)

    def _show(self, goal: Goal, *, is_easy: bool = False, rivalled: tuple[Term, ...] = ()) -> _Tree:
        steps, goal = self._solve(goal, [*goal.assumptions, *goal.conclusions])
        try:
            return self._finish(goal, is_easy).after(steps)
        except SpentError:
            raise
        except NoProofError:
            # A rival of a problem that has others inside it brings those with it.
            nested = (x for x in self._undetermined(goal) if x.objective.has_problem)
            if is_easy or not (
                problem := next((x for x in nested if x.term not in rivalled), None)
            ):
                raise
            for move in islice(self._rivals(goal, problem), MAX_BEST):
                with suppress(_UnattainedError):
                    if found := self._taken(goal, move):
                        rest = self._show(found[1], rivalled=(*rivalled, problem.term))
                        return rest.after([*steps, found[0]])
            raise

    # That each optimum is attained.

    def _solve(self, goal: Goal, roots: list[Term]) -> tuple[list[_Step], Goal]:
        """Until these terms have no problem. One over a compact set may help with the others."""
        steps: list[_Step] = []
        while found := rule.open_problems(*map(goal.solved, roots)):
            ready = [Problem(self._terms, x) for x in found if rule.open_problems(x) == [x]]
            assumed = rule.open_problems(*goal.assumptions)
            first = min(ready, key=lambda x: (x.term not in assumed, not existence.is_bounded(x)))
            more, goal = self._attain(goal, first)
            steps += more
        return steps, goal

    def _attain(self, goal: Goal, problem: Problem) -> tuple[list[_Step], Goal]:
        named = self._named(goal, problem)
        others = self._other_side(goal, problem)
        tight = (
            Move(BEST, problem.term, x, y) for y in others for x in self._optimal(goal, problem)
        )
        ways = (
            (Move(COMPACT, problem.term, x, radius) for x, radius in named if radius),
            self._seeming_true(goal, tight),
            self._compact(goal, problem),
            self._seeming_true(goal, self._at_own_value(goal, problem)),
            self._quadratic(goal, problem, others),
        )
        for move in (x for way in ways for x in way):
            if found := self._taken(goal, move):
                return [found[0]], found[1]
        # Where the floats cannot tell, only a point with a reason behind it is worth a try.
        reasoned = [*(x for x, _ in named), *self._guesses.reasoned(goal, problem)]
        if not named and _is_compact(problem):
            # None of them has been shown to be feasible.
            reasoned = []
        for point in islice(dict.fromkeys(reasoned), MAX_BEST):
            with suppress(_UnattainedError):
                if found_nested := self._as_the_best(goal, problem, point):
                    return found_nested
        for hint in self._points:
            if values_of(hint, goal)["problem"].args[:1] == (problem.term,):
                self._faults[hint.key] = "its point was not shown to be feasible and optimal."
        words = quoted(goal, self._terms.of(Field("value"), problem.term))
        raise _UnattainedError(f"that {words} is finite and attained stayed open.")

    def _as_the_best(
        self, goal: Goal, problem: Problem, point: Point
    ) -> tuple[list[_Step], Goal] | None:
        there = problem.at(problem.objective, point)
        steps, goal = self._solve(goal, [there])
        move = Move(BEST, problem.term, point, goal.solved(there))
        found = self._taken(goal, move) if Look.FALSE not in self._looks(goal, move) else None
        return ([*steps, found[0]], found[1]) if found else None

    def _optimal(self, goal: Goal, problem: Problem) -> list[Point]:
        """The points that may be optimal. Floats cannot tell for a problem with one inside it."""
        if problem.objective.has_problem:
            return []
        named = (point for point, _ in self._named(goal, problem))
        return list(dict.fromkeys([*named, *self._guesses.promising(goal, problem)]))

    def _at_own_value(self, goal: Goal, problem: Problem) -> Iterator[Move]:
        for point in self._optimal(goal, problem):
            yield Move(BEST, problem.term, point, problem.at(problem.objective, point))

    def _seeming_true(self, goal: Goal, moves: Iterable[Move]) -> Iterator[Move]:
        found = (x for x in moves if all(look is Look.TRUE for look in self._looks(goal, x)))
        return islice(found, MAX_BEST)

    def _looks(self, goal: Goal, best: Move) -> Iterator[Look]:
        try:
            start, anywhere = goal.after(best)[0]
            yield from map(self.leaves.look, (start, anywhere, _nearby(anywhere, best)))
        except UNREADABLE:
            yield Look.FALSE

    def _compact(self, goal: Goal, problem: Problem) -> Iterator[Move]:
        if not _is_continuous(problem):
            return
        if existence.is_bounded(problem):
            yield from (Move(COMPACT, problem.term, x) for x in self._feasible(goal, problem))
            return
        for point in islice(self._feasible(goal, problem, is_plainest=True), 1):
            if radius := coercion.radius(problem, point):
                yield Move(COMPACT, problem.term, point, radius)

    def _quadratic(self, goal: Goal, problem: Problem, others: list[Term]) -> Iterator[Move]:
        try:
            existence.require_quadratic(problem)
        except UNREADABLE:
            return
        if existence.is_bounded(problem):
            return
        values = (goal.solved(x.value) for x in goal.optima.values())
        bounds = dict.fromkeys([*values, self._terms.zero, *others])
        for point in self._feasible(goal, problem):
            if self._is_feasible(goal, problem, point):
                moves = (Move(QUADRATIC, problem.term, point, x) for x in bounds)
                yield from islice(moves, MAX_BOUNDS)
                return

    def _feasible(
        self, goal: Goal, problem: Problem, *, is_plainest: bool = False
    ) -> Iterator[Point]:
        """The points that floats do not rule out. The plainest are for where the value matters."""
        named = (point for point, _ in self._named(goal, problem))
        first = self._guesses.central(goal, problem) if is_plainest else []
        points = dict.fromkeys([*first, *named, *self._guesses.plain(goal, problem)])
        found = (x for x in points if self._may_be_feasible(goal, problem, x))
        return islice(found, MAX_FEASIBLE)

    def _may_be_feasible(self, goal: Goal, problem: Problem, point: Point) -> bool:
        side = goal.feasibility(problem, point)
        return not side.conclusions or self.leaves.look(side) is not Look.FALSE

    def _is_feasible(self, goal: Goal, problem: Problem, point: Point) -> bool:
        side = goal.feasibility(problem, point)
        return not side.conclusions or self._shown(side, is_easy=True) is not None

    def _other_side(self, goal: Goal, problem: Problem) -> list[Term]:
        """What a conclusion compares the value with."""
        value, found = self._terms.of(Field("value"), problem.term), []
        for x in (x for x in goal.conclusions if isinstance(x.atom, Compare)):
            for own, other in (x.args, x.args[::-1]):
                while own.atom.name == "let":
                    (own,) = own.args
                if own is value and not other.has_problem:
                    found.append(other)
        return found

    def _named(self, goal: Goal, problem: Problem) -> list[tuple[Point, Term | None]]:
        """The hints' points that fit, each with any radius. Those for this problem go first."""
        found = []
        for hint in self._points:
            values = values_of(hint, goal)
            given = [values[name] for name in sorted(values) if name.startswith("x")]
            own = self._terms.read(hint.own_steps)[hint.steps["problem"]].args[0]
            is_own = goal.solved(own) is problem.term
            if point := self._guesses.fitted(goal, problem, given):
                found.append((not is_own, point, values.get("within")))
            elif is_own and not any(x.has_problem for x in given):
                self._faults[hint.key] = "its point does not have the shape of the variables."
        return [(point, radius) for _, point, radius in sorted(found, key=lambda x: x[0])]

    def _taken(self, goal: Goal, move: Move) -> tuple[_Step, Goal] | None:
        """The step with the proofs of its side goals, and the goal that it leaves."""
        try:
            sides, rest = goal.after(move)
        except UNREADABLE:
            return None
        if any(self.leaves.look(side) is Look.FALSE for side in sides):
            return None
        trees = []
        for number, side in enumerate(sides):
            # The first is about the point alone, and only the value at an optimal one may be hard.
            is_easy = number == 0 and move.rule != BEST
            if (tree := self._shown(side, is_easy=is_easy)) is None:
                return None
            trees.append(tree)
        return _Step(move, trees), rest

    def _shown(self, goal: Goal, *, is_easy: bool) -> _Tree | None:
        try:
            return self._show(goal, is_easy=is_easy)
        except SpentError:
            raise
        except (NoProofError, *UNREADABLE):
            return None

    # That no rival does better.

    def _undetermined(self, goal: Goal) -> list[Problem]:
        """The problems whose values the goal has as those at an unknown optimal point."""
        used = variables(*goal.conclusions, *goal.assumptions)
        found = (x for x, optimum in goal.optima.items() if used & variables(*optimum.point))
        return [Problem(self._terms, x) for x in found]

    def _rivals(self, goal: Goal, problem: Problem, *, are_few: bool = False) -> Iterator[Move]:
        """The few are the points that hints name, and the optimal points of other problems."""
        named = (point for point, _ in self._named(goal, problem))
        guess = self._guesses.optimal_elsewhere if are_few else self._guesses.rivals
        for point in dict.fromkeys([*named, *guess(goal, problem)]):
            is_other = point != goal.optima[problem.term].point
            if is_other and self._may_be_feasible(goal, problem, point):
                yield Move(RIVAL, problem.term, point)

    def _finish(self, goal: Goal, is_easy: bool) -> _Tree:
        """With each choice of rivals in turn. The first failure is the one that is told."""
        failures: list[NoProofError] = []
        tried: list[list[Move]] = []
        for moves in [[]] if is_easy else self._choices(goal):
            steps, rest = list[_Step](), goal
            for move in moves:
                if found := self._taken(rest, move):
                    steps, rest = [*steps, found[0]], found[1]
            taken = [step.move for step in steps]
            if taken in tried or (not is_easy and self.leaves.look(rest) is Look.FALSE):
                continue
            tried.append(taken)
            try:
                return _Tree(steps, self.leaves.prove(rest, is_easy=is_easy))
            except SpentError:
                raise
            except NoProofError as error:
                failures.append(error)
        raise _at_optima(goal, failures[0] if failures else None)

    def _choices(self, goal: Goal) -> Iterator[list[Move]]:
        problems = [x for x in self._undetermined(goal) if not _is_nested(x)]
        look = self.leaves.look(goal) if problems else Look.TRUE
        if look is Look.TRUE:
            yield []

        def suffice(*moves: Move) -> bool:
            rest = goal
            with suppress(*UNREADABLE):
                for move in moves:
                    rest = rest.after(move)[1]
                return self.leaves.look(rest) is not Look.FALSE
            return False

        few = [x for p in problems for x in islice(self._rivals(goal, p, are_few=True), MAX_RIVALS)]
        if few and suffice(*few):
            yield few
        if look is Look.UNKNOWN:
            yield [x for p in problems for x in islice(self._rivals(goal, p), MAX_RIVALS)]
            return
        rivals, enough = [list(self._rivals(goal, x)) for x in problems], list[Move]()
        ranked = sorted(((k, x) for some in rivals for k, x in enumerate(some)), key=lambda x: x[0])
        moves = [move for _, move in ranked]
        for move in islice(filter(suffice, moves), MAX_RIVALS):
            enough.append(move)
            if len(enough) == 1:
                yield [move]
        if enough:
            yield enough
        pairs = (x for x in combinations(moves, 2) if x[0].problem is not x[1].problem)
        yield from islice((list(x) for x in islice(pairs, MAX_PAIRS) if suffice(*x)), 1)
        if not enough and suffice(*(every := [x for some in rivals for x in some[:MAX_RIVALS]])):
            yield every

    # The certificate.

    def _stored(self, trees: list[_Tree]) -> dict[str, Any]:
        used: list[Term] = []
        proofs: list[dict[str, Any]] = []

        def collect(tree: _Tree) -> None:
            for move, sides in tree.steps:
                used.extend([move.problem, *move.point, *([move.bound] if move.bound else [])])
                for side in sides:
                    collect(side)

        def written(tree: _Tree) -> dict[str, Any]:
            moves = [
                {
                    "rule": move.rule,
                    "problem": places[move.problem],
                    "point": [places[x] for x in move.point],
                    "bound": places[move.bound] if move.bound else None,
                    "sides": list(map(written, sides)),
                }
                for move, sides in tree.steps
            ]
            proof = {key: tree.proved.proof[key] for key in ("method", "certificate")}
            if proof not in proofs:
                proofs.append(proof)
            self.lemmas += tree.proved.proof["lemmas"]
            kept = list(tree.proved.statement.domains)
            return {"moves": moves, "variables": kept, "proof": proofs.index(proof)}

        for tree in trees:
            collect(tree)
        # The terms are stored as a statement, whose last step says nothing.
        zero, domains = self._terms.zero, dict(self._whole.statement.domains)
        steps, places = flattened([*used, self._terms.compare(zero, "<=", zero)])
        steps = (*steps, steps[places[self._terms.compare(zero, "<=", zero)]])
        for name in sorted(variables(*places) - domains.keys()):
            domains[name] = describe("Real", {"lo": 0, "hi": 1})
        clauses = list(map(written, trees))
        table = encode_statement(Statement(domains, steps))
        return {"terms": table, "clauses": clauses, "proofs": proofs}


def _nearby(anywhere: Goal, move: Move) -> Goal:
    """That no point close to the move's is better. Random points seldom beat a good one."""
    terms, problem = anywhere.terms, Problem(anywhere.terms, move.problem)
    pairs = zip(move.point, anywhere.arbitrary[move.problem], strict=True)
    ends = [map(as_expression, pair) for pair in pairs]
    point = [as_term(terms, ((NEARBY - 1) * x + y) / NEARBY) for x, y in ends]
    (bound, _), value = anywhere.conclusions[0].args, problem.at(problem.objective, point)
    return replace(anywhere, conclusions=(problem.no_worse(bound, value),))


def _is_continuous(problem: Problem) -> bool:
    try:
        existence.continuity(problem)
    except UNREADABLE:
        return False
    return True


def _is_compact(problem: Problem) -> bool:
    return existence.is_bounded(problem) and _is_continuous(problem)


def _is_nested(problem: Problem) -> bool:
    return any(x.has_problem for x in (problem.objective, *problem.conditions))


def _at_optima(goal: Goal, failure: NoProofError | None) -> NoProofError:
    """Without a failure, the floats ruled the goal out with each choice of rivals."""
    goals = " and ".join(quoted(goal, x) for x in goal.conclusions)
    words = failure or f"the goal {goals} does not follow from the feasible points that were tried."
    error = NoProofError(f"with an optimal point for each inner problem, {words}")
    if failure and failure.stop and failure.stop.need:
        error.advice = failure.advice
    else:
        error.advice = "name a feasible point with oc.hints.point, or a step with oc.hints.have"
    return error
