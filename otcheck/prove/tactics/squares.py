"""A goal as multiples of its assumptions plus squares of vectors. `prove.squares` finds them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

from flint import fmpq

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.proof.goals import Hypothesis
from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import Symbols
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Candidate, Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import outside_sums
from otcheck.prove.squares.derivation import VanishingError
from otcheck.prove.squares.equations import has_sum, is_length
from otcheck.prove.squares.problem import Problem
from otcheck.prove.squares.vectors import components
from otcheck.prove.tactic import OutOfWorkError, TacticError

MAX_SOLUTIONS = 3
"""How many are tried, since the signs that one needs may not be shown."""
WORK_TO_READ = 10
MAX_TERMS = 8
"""Of a vector that is shown to be 0."""


def by_gram_matrix(task: Task) -> Node | None:
    """Finds multipliers and semidefinite matrices, whose entries may depend on parameters."""
    key, budget, cache = ("squares", task.claim), task.budget, task.context.cache
    if task.claim.kind == "==":
        return _by_definiteness(task)
    if cache.get(key, 0) >= task.effort:
        return None
    assumed = [] if task.is_side else [fact.relation.poly for fact in task.context.facts]
    if not any(_has_square(task.symbols, x) for x in (task.claim.poly, *assumed)):
        return None
    budget.spend(WORK_TO_READ)
    interruptions, solutions, failures = budget.interruptions, 0, list[Exception]()
    with _noting(failures):
        problem = Problem(task)
        for solution in islice(problem.solutions(), MAX_SOLUTIONS):
            solutions += 1
            with _noting(failures):
                if node := problem.derived(solution):
                    return node
        cache["no multipliers", task.claim] = problem.is_false
    vanishing = next((x for x in failures if isinstance(x, VanishingError)), None)
    if vanishing and (node := _on_zero(task, vanishing) or _by_squaring(task)):
        return node
    if budget.interruptions == interruptions:
        # More effort can help only with the side conditions of a solution.
        cache[key] = task.effort if solutions else math.inf
    return None


def has_gram_variable(task: Task) -> bool:
    """Whether the statement has a `Kernel`, whose forms only squares show not to be negative."""
    domains = (x._built_in for x in task.prover.setting.statement.domains.values())
    return any(x and x.name == "Kernel" for x in domains)


def is_false(task: Task) -> bool:
    """Whether `by_gram_matrix` has found inner products that meet the context but not the goal."""
    return task.context.cache.get(("no multipliers", task.claim), False)


@contextmanager
def _noting(failures: list[Exception]) -> Iterator[None]:
    """Goes on after a failure, unless it is for lack of work."""
    try:
        yield
    except OutOfWorkError:
        raise
    except (TacticError, RejectedError) as error:
        failures.append(error)


def _has_square(symbols: Symbols, x: Poly) -> bool:
    """Whether it has a length, a sum with a square in it, or a product of sums."""
    for term in x.terms:
        if any(n > 1 and min(at, default=0) < 0 for _, at, n in term) or len(components(term)) > 1:
            return True
        if has_sum(term) and len({f[0] for f in term if f[1]}) < sum(1 for f in term if f[1]):
            return True
    return any(is_length(root) for root, _, _ in outside_sums(symbols, x, "root"))


def _by_definiteness(task: Task) -> Node | None:
    """Each entry of a vector is 0, if the sum of their squares is at most 0."""
    x, symbols, prover = task.claim.poly, task.symbols, task.prover
    own = sorted(x.free - task.context.fixed)
    if task.is_side or len(own) != 1 or len(x.terms) > MAX_TERMS:
        return None
    if not any(_has_square(symbols, fact.relation.poly) for fact in task.context.facts):
        return None
    if not (vanishes := by_gram_matrix(replace(task, claim=Relation(-(x * x).total(own))))):
        return None
    (i,), (j,) = own, symbols.fresh_like(own)
    others = prover.evident("square", x.rename({i: j}), False), prover.evident("distinct", i, j)
    rest = Product(fmpq(1), Poly.of(1), [(fact.node, {}) for fact in others], (j,))
    entry = nodes.combine(symbols, Relation(-x * x), [times(vanishes), rest])

    def one_side(claim: Relation) -> Node | None:
        return prover.apply("powers", -claim.poly, Poly(), 2, False, by=lambda _: entry)

    return prover.apply("equal", x, by=one_side)


def _on_zero(task: Task, vanishing: VanishingError) -> Node | None:
    """Two cases: a denominator is positive, or it is 0."""
    x, found = vanishing.x, []
    for condition in (Relation(-x), Relation(x, ">")):
        if (hypothesis := Hypothesis(condition, frozenset(x.free))) in task.context.hypotheses:
            return None
        context = task.context.assuming(task.symbols, hypothesis)
        if condition.kind == ">=":
            reasons = {Relation(x): vanishing.node, condition: context.facts[-1].node}
            if (equation := task.prover.apply("equal", x, by=reasons.get)) is None:
                return None
            context = context.knowing(Candidate.of(equation))
        if (node := by_gram_matrix(replace(task, context=context))) is None:
            return None
        found.append(node)
    return nodes.cases(task.symbols, x, *reversed(found))


def _by_squaring(task: Task) -> Node | None:
    """⟨x, y⟩ ≤ a b from ‖x‖² ≤ a² and ‖y‖² ≤ b² has no multipliers at a = 0, but its square has."""
    x, kind = task.claim
    large = Poly((term, c) for term, c in x.terms.items() if not has_sum(term))
    if not large.terms or _has_square(task.symbols, x):
        return None
    return task.prover.apply("powers", large - x, large, 2, kind == ">", by=task.show)
