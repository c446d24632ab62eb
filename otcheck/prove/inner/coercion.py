"""An objective with a divergence KL(p ‖ q) − p + q grows at least as fast as the mass of p.

By the tangent at e q, that divergence is at least p − e q. So the points that are no worse than a
given one have a bounded mass, if the rest of the objective is not negative.
"""

from collections.abc import Iterator

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.proof.inner.formulas import Term, flattened, subterms
from otcheck.kernel.proof.inner.problems import Problem
from otcheck.kernel.proof.inner.rule import Goal
from otcheck.language.expression import expression
from otcheck.prove.hinting import Hint
from otcheck.prove.inner.stationary import as_expression, as_term


def radius(problem: Problem, point: tuple[Term, ...]) -> Term | None:
    """For the first divergence in the objective of a minimum, if it has one."""
    found = next(_weighted(problem.objective, expression(1)), None)
    if found is None or problem.sign != 1 or problem.objective.has_problem:
        return None
    weight, reference = found[0], as_expression(found[1].args[1])
    there = as_expression(problem.at(problem.objective, point))
    return as_term(problem.terms, there / weight + fn.exp(1) * fn.sum(reference))


def _weighted(term: Term, weight: Expr) -> Iterator[tuple[Expr, Term]]:
    """The divergences from a fixed measure that are added up in a term, with their factors."""
    name, varying = term.atom.name, [x for x in term.args if x.free]
    if name == "kl" and varying == [term.args[0]]:
        yield weight, term
    elif name == "multiply" and len(varying) == 1:
        factor = next(x for x in term.args if not x.free)
        yield from _weighted(varying[0], weight * as_expression(factor))
    elif name in ("let", "add", "subtract", "sum"):
        added = term.args[:1] if name == "subtract" else term.args
        yield from (x for arg in added if arg.free for x in _weighted(arg, weight))


def tangents(goal: Goal) -> Iterator[Hint]:
    """The hints for a goal that bounds a point by that radius, if it is such a goal."""
    lengths = [x.args[0] for x in goal.conclusions if x.args]
    if not (goal.arbitrary and goal.assumptions and all(x.atom.name == "l1" for x in lengths)):
        return
    own = {x.args[0] for x in lengths}
    found = (x for x in subterms(goal.assumptions[-1]) if x.atom.name == "kl")
    for number, divergence in enumerate(x for x in found if own & {*subterms(x.args[0])}):
        p, q = divergence.args
        q = q if number else as_term(goal.terms, fn.exp(1) * as_expression(q))
        steps, places = flattened([p, q])
        values = {"a": places[p], "b": places[q]}
        yield Hint("tangent", {}, own_steps=steps, steps=values, key=("growth", number))
