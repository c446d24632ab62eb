"""The steps by which a goal loses its inner problems, and the check of a proof made of them.

A goal says: for all values of its variables, its assumptions are defined up to the first that is
false, and if none is then its conclusions are true. A step gives side goals, and a goal to go on
with. It adds only assumptions that are true, wherever those before them are and they are defined.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import count, takewhile
from typing import NamedTuple

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atom import Field, Kind, Size, Solver
from otcheck.kernel.meaning.atoms.arithmetic import Subtract
from otcheck.kernel.meaning.atoms.logic import And, Given, Implies
from otcheck.kernel.meaning.atoms.reductions import L1, All
from otcheck.kernel.meaning.atoms.sources import Constant, Sized, Variable
from otcheck.kernel.meaning.domains import Domain
from otcheck.kernel.meaning.program import Program
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.meaning.stored import decode_statement
from otcheck.kernel.proof.certificate import Needs, Stored
from otcheck.kernel.proof.inner import existence
from otcheck.kernel.proof.inner.formulas import Term, Terms, flattened, subterms, variables
from otcheck.kernel.proof.inner.problems import Problem, Region, number
from otcheck.kernel.proof.inner.sizes import needs_of_shapes

BEST, COMPACT, QUADRATIC, RIVAL = "best", "compact", "quadratic", "rival"


class Move(NamedTuple):
    """A step of a proof. Its point is to be feasible, and has a term for each variable."""

    rule: str
    problem: Term
    point: tuple[Term, ...]
    bound: Term | None = None
    """The value if the point is `BEST`, a bound on it if `QUADRATIC`, a radius if `COMPACT`."""


class Optimum(NamedTuple):
    value: Term
    point: tuple[Term, ...]
    """New variables for an optimal point: the one that the statement reads, if it reads one."""


@dataclass(frozen=True, eq=False)
class Goal:
    terms: Terms
    domains: Mapping[str, Domain]
    assumptions: tuple[Term, ...]
    conclusions: tuple[Term, ...]
    implication: Given
    """`Given` if an assumption may be about each entry."""
    optima: Mapping[Term, Optimum] = field(default_factory=dict)
    """By problem, those that are attained under the assumptions that have no problem left."""
    arbitrary: Mapping[Term, tuple[Term, ...]] = field(default_factory=dict)
    """By problem, the variables of a side goal that stand for any feasible point."""
    rivalries: frozenset[Term] = frozenset()
    """The assumptions that rivals gave. Another rival's being feasible does without them."""
    is_side: bool = False
    """If so, each entry of its conclusions must hold, whichever entry its assumptions hold in."""

    def statement(self, kept: Collection[str]) -> Statement:
        """Without the variables that are not kept, which its steps must not need."""
        terms = self.terms
        if len(self.conclusions) == 1 and not self.is_side:
            root = self.conclusions[0]
        else:
            parts = [terms.of(All(), x) for x in self.conclusions]
            root = reduce(lambda x, y: terms.of(And(), x, y), parts)
        for assumption in reversed(self.assumptions):
            root = terms.of(self.implication, assumption, root)
        require(not root.has_problem, "a goal still has an inner problem.")
        domains = {name: x for name, x in self.domains.items() if name in kept}
        return Statement(domains, flattened([root])[0])

    def solved(self, root: Term) -> Term:
        """The term with the optimum in place of each field of a problem that has one."""

        def change(term: Term) -> Term:
            if not isinstance(term.atom, Field) or term.args[0] not in self.optima:
                return term
            value, point = self.optima[term.args[0]]
            fields = {f"x{k}": x for k, x in enumerate(point)}
            fields |= {"value": value, "feasible": self.terms.of(Constant(("1",), ()))}
            return self.solved(fields[term.atom.field])

        return self.terms.rewritten(root, change)

    def shape(self, term: Term) -> tuple[Size, ...]:
        return self.terms.shape(self.solved(self.terms.like(term)), self.domains)

    def feasibility(self, problem: Problem, point: Sequence[Term]) -> Goal:
        """That the point is real and meets the conditions. If that is plain, it says nothing."""
        conditions = (problem.at(x, point) for x in problem.conditions)
        return self._side([*self._are_finite(point), *conditions])

    def after(self, move: Move) -> tuple[list[Goal], Goal]:
        """The side goals of a step, and the goal that it leaves."""
        problem, point = self._checked(move), move.point
        there = problem.at(problem.objective, point)
        feasibility = self.feasibility(problem, point)
        feasible = list(feasibility.conclusions)
        if move.rule == RIVAL:
            require(move.problem in self.optima, "a rival comes before the optimum is attained.")
            fact = problem.no_worse(self.optima[move.problem].value, there)
            rest = self._knowing([fact])
            own = tuple(x for x in feasibility.assumptions if x not in self.rivalries)
            sides = [replace(feasibility, assumptions=own)] if feasible else []
            new = set(rest.assumptions) - set(self.assumptions)
            return sides, replace(rest, rivalries=self.rivalries | new)
        require(move.problem not in self.optima, "a problem is solved twice.")
        anywhere, own = self._side([])._with_point(problem, problem.implied)
        anywhere = replace(anywhere, arbitrary={**self.arbitrary, move.problem: own})
        value = problem.at(problem.objective, own)
        finite, others = [there], list[Goal]()
        if move.rule == COMPACT:
            guards = existence.continuity(problem)
            feasible += [x for x in guards if not x.free]
            if varying := [x for x in guards if x.free]:
                everywhere, any_point = self._side([])._with_point(problem, [])
                others.append(everywhere._showing([problem.at(x, any_point) for x in varying]))
            if move.bound is None:
                require(existence.is_bounded(problem), "an inner problem may not be bounded.")
            else:
                within = [self.terms.compare(self.terms.of(L1(), x), "<=", move.bound) for x in own]
                no_worse = [] if value.has_problem else [problem.no_worse(value, there)]
                others.append(anywhere._knowing(no_worse)._showing(within))
        else:
            require(move.bound is not None, "a step lacks its bound.")
            bound = move.bound or there
            others.append(anywhere._showing([problem.no_worse(bound, value)]))
            if move.rule == QUADRATIC:
                existence.require_quadratic(problem)
            elif bound is not there:
                feasible.append(self.terms.compare(there, "==", bound))
        if move.rule != BEST:
            finite += existence.data(problem)
        finite += [move.bound] if move.bound else []
        # Even with nothing else to show, this goal shows that the assumptions are defined.
        start = self._side(
            [*feasible, *self._are_finite(finite)] or [self._is_zero(self.terms.zero)]
        )
        return [start, *others], self._attained(problem, move.bound if move.rule == BEST else None)

    def _checked(self, move: Move) -> Problem:
        require(move.rule in (BEST, COMPACT, QUADRATIC, RIVAL), "a step is not known.")
        problem = Problem(self.terms, move.problem)
        given = [*move.point, *([move.bound] if move.bound else [])]
        are_numbers = all(x.atom.gives is Kind.NUMBER and not x.has_problem for x in given)
        require(are_numbers, "a point or a bound is no number, or reads an inner problem.")
        is_known = variables(move.problem, *given) <= self.domains.keys()
        require(is_known and not any(x.free for x in (move.problem, *given)), "a name is unknown.")
        require(open_problems(move.problem) == [move.problem], "a problem reads an unsolved one.")
        fits = list(map(self.shape, move.point)) == list(map(self.shape, problem.variables))
        require(fits and not (move.bound and self.shape(move.bound)), "a point has another shape.")
        _require_no_choices(subterms(move.problem))
        # A proof may name a problem of its own. Its objective, too, must be one number.
        value = self.terms.of(Field("value"), move.problem)
        stated = Statement(self.domains, flattened([self._is_zero(value)])[0])
        Program(stated, {name: values[0] for name, values in stated.sizes.items()})
        return problem

    @property
    def _settled(self) -> tuple[Term, ...]:
        """The first assumptions, up to one that has a problem. Later steps only add to them."""
        return tuple(takewhile(lambda x: not x.has_problem, self.assumptions))

    def _side(self, conclusions: Sequence[Term]) -> Goal:
        return replace(self, assumptions=self._settled, is_side=True)._showing(conclusions)

    def _showing(self, conclusions: Sequence[Term]) -> Goal:
        return replace(self, conclusions=tuple(dict.fromkeys(map(self.solved, conclusions))))

    def _knowing(self, facts: Sequence[Term]) -> Goal:
        """The goal with these facts assumed, right after the assumptions that they rest on."""
        settled = self._settled
        more = (self.terms.of(All(), self.solved(x)) for x in facts)
        return replace(self, assumptions=(*settled, *more, *self.assumptions[len(settled) :]))

    def _with_point(self, problem: Problem, implied: list[Term]) -> tuple[Goal, tuple[Term, ...]]:
        """The goal with new variables that meet the problem's conditions and the implied ones."""
        conditions, domains, point = [*problem.conditions, *implied], dict(self.domains), []
        left = list(conditions)
        for x in problem.variables:
            label = getattr(x.atom, "label", "x")
            name = next(n for k in count() if (n := f"{label}{k or ''}") not in domains)
            domains[name], covered = Region(x, conditions).domain(self.shape(x), self.domains)
            left = [y for y in left if y not in covered]
            point.append(self.terms.of(Variable(name)))
        facts = [problem.at(x, point) for x in left]
        return replace(self, domains=domains)._knowing(facts), tuple(point)

    def _attained(self, problem: Problem, value: Term | None) -> Goal:
        """If the value is known, an optimal point is described only where the goal reads one."""
        goal, point = self._with_point(problem, problem.implied)
        reached = problem.at(problem.objective, point)
        if value is not None:
            fields = (x for x in subterms(*self.assumptions, *self.conclusions) if _is_choice(x))
            if any(x.args[0] is problem.term for x in fields):
                goal = goal._knowing([problem.no_worse(reached, value)])
            else:
                goal = replace(goal, assumptions=self.assumptions)
        goal = replace(goal, optima={**self.optima, problem.term: Optimum(value or reached, point)})
        assumptions = tuple(map(goal.solved, goal.assumptions))
        return replace(goal, assumptions=assumptions)._showing(self.conclusions)

    def _are_finite(self, numbers: Sequence[Term]) -> list[Term]:
        """x − x is defined only where x is finite."""
        others = (x for x in numbers if not _is_plainly_finite(x))
        return [self._is_zero(self.terms.of(Subtract(), x, x)) for x in others]

    def _is_zero(self, x: Term) -> Term:
        return self.terms.compare(x, "==", self.terms.zero)


def _is_plainly_finite(x: Term) -> bool:
    return isinstance(x.atom, Variable | Sized) or number(x) is not None


def _is_choice(x: Term) -> bool:
    """Whether it is a field that its solver's arguments do not determine."""
    solver = x.args[0].atom if isinstance(x.atom, Field) else None
    return isinstance(solver, Solver) and getattr(x.atom, "field", "") in solver.ambiguous


def _require_no_choices(terms: Sequence[Term]) -> None:
    """None that is made anew at each point, and none that a step could turn into another."""
    for x in filter(_is_choice, terms):
        is_fixed = not x.free and not any(y.has_problem for y in x.args[0].args)
        require(is_fixed, "an optimal point or plan depends on an inner problem.")


def open_problems(*roots: Term) -> list[Term]:
    """The problems that use no variable of one around them, each after those that it reads."""
    found = (x for x in subterms(*roots) if not x.free)
    return [x for x in found if x.atom.name in ("minimize", "maximize")]


def goals(terms: Terms, statement: Statement) -> list[Goal]:
    """One for each clause. Two like steps might choose two optima, so there must be none."""
    steps = terms.read(statement.steps)
    require(len(set(steps)) == len(steps), "a step is written twice.")
    _require_no_choices(subterms(steps[-1]))
    is_entrywise = any(type(step.atom) is Given for step in statement.steps)
    return [
        Goal(
            terms,
            statement.domains,
            tuple(steps[i] for i in clause.assumptions),
            (steps[clause.conclusion],),
            Given() if is_entrywise else Implies(),
        )
        for clause in statement.clauses
    ]


class Derivation(NamedTuple):
    """The proof of one goal: its steps, and the statement that is left, with its theorem."""

    moves: list[tuple[Move, Goal, list[Derivation]]]
    """Each with the goal that it leaves, and the derivations of its side goals."""
    statement: Statement
    theorem: Stored

    def leaves(self) -> Iterator[Derivation]:
        yield from (x for _, _, sides in self.moves for side in sides for x in side.leaves())
        yield self


def check(
    statement: Statement, certificate: Stored, prove: Callable[[Statement, Stored], Stored]
) -> tuple[Needs, list[Derivation]]:
    """`prove` checks the proof of a statement that has no inner problem, and gives its theorem."""
    terms = Terms()
    table = dict(enumerate(terms.read(decode_statement(certificate["terms"]).steps)))
    proofs = dict(enumerate(certificate["proofs"]))

    def derive(goal: Goal, stored: Stored) -> Derivation:
        moves = []
        for x in stored["moves"]:
            point, bound = tuple(table[k] for k in x["point"]), table.get(x["bound"])
            move = Move(x["rule"], table[x["problem"]], point, bound)
            sides, goal = goal.after(move)
            require(len(sides) == len(x["sides"]), "a side goal has no proof.")
            moves.append((move, goal, list(map(derive, sides, x["sides"]))))
        left = goal.statement(stored["variables"])
        return Derivation(moves, left, prove(left, proofs[stored["proof"]]))

    clauses = goals(terms, statement)
    require(len(clauses) == len(certificate["clauses"]), "a clause has no proof.")
    found = list(map(derive, clauses, certificate["clauses"]))
    leaves = [x for clause in found for x in clause.leaves()]
    needs = {need for x in leaves for need in x.theorem.needs}
    # A goal takes each of its sizes to be at least 1, where the statement may have a mere number.
    sizes = {name for x in leaves for name in x.statement.sizes} - statement.sizes.keys()
    needs |= {(name, "lower") for name in sizes}
    needs |= needs_of_shapes(terms, statement)
    return frozenset(need for need in needs if need[0] in statement.domains), found
