"""Guessing where to take tangents of the logarithm, from the logarithms that a goal has."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from otcheck.kernel.proof.naming import Block, freed, numbered, same_sort
from otcheck.kernel.proof.symbols import NON_NEGATIVE, Symbols
from otcheck.kernel.proof.terms import Poly, Term, normal, renamed
from otcheck.prove.indices import costs
from otcheck.prove.indices.matching import parted
from otcheck.prove.indices.nodes import Candidate
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, generic, monomial, outside_sums, reachable
from otcheck.prove.premises.couplings import problems

WORK_PER_GUESS = 2
MAX_TANGENTS = 40
"""The most that are guessed for one weight."""


class Logarithm(NamedTuple):
    argument: Poly
    power: int
    """In the point of the tangent: 1 if the goal needs it bounded above, -1 if below."""


def tangents(task: Task, facts: Sequence[Candidate]) -> Iterator[Candidate]:
    """Each weight of a logarithm gets tangents at products of the logarithms' arguments."""
    if task.is_side:
        return
    weights, logarithms = _weights_and_logarithms(task, facts)
    for x in dict.fromkeys(log.argument for log in logarithms):
        term = next(iter(x.terms), ())
        if len(x.terms) == 1 and len(term) > 1 and all(i >= 0 for f in term for i in f[1]):
            yield from _of_product(task, x, weights)
            logarithms += [Logarithm(part, n) for part in _two_factors(x) for n in (1, -1)]
    if task.claim.kind == "==":
        return
    for a in weights:
        yield from _at_weight(task, a, logarithms)
    for exponential, _, _ in applications(task.symbols, task.claim.poly, "exp"):
        # exp x >= 1 + x, and its reciprocal likewise.
        for n in (1, -1):
            point = ((generic(exponential)(), n),)
            yield _guess(task, costs.ORDINARY, "tangent", Poly.of(1), point)


def _guess(task: Task, cost: float, rule: str, *arguments: Hashable) -> Candidate:
    cache, key = task.context.cache, (rule, *arguments)
    if key not in cache:
        task.budget.spend(WORK_PER_GUESS)
        cache[key] = task.prover.shared(task.context, cost, rule, *arguments)
    return cache[key]


def _two_factors(x: Poly) -> tuple[Poly, Poly]:
    """The first factor of a monomial, and the rest."""
    ((term, c),) = x.terms.items()
    return monomial(term[:1]), monomial(term[1:]) * c


def _of_product(task: Task, x: Poly, weights: list[Poly]) -> Iterator[Candidate]:
    """The logarithm of the monomial x is a sum, wherever x or another weight is positive."""
    yield _guess(task, costs.LOG_OF_PRODUCT, "log product", x, *_two_factors(x))
    for a in weights:
        if a != x:
            for y, _ in _placements(Logarithm(x, 1), a):
                yield _guess(
                    task, costs.WEIGHTED_LOG_OF_PRODUCT, "log product", a, *_two_factors(y)
                )


def _at_weight(task: Task, a: Poly, logarithms: list[Logarithm]) -> Iterator[Candidate]:
    """Tangents with the weight a, and that the logarithm rises where a is positive."""
    placed = list(dict.fromkeys(y for x in dict.fromkeys(logarithms) for y in _placements(x, a)))
    for factors in islice(_points(a, placed), MAX_TANGENTS):
        cost = costs.TANGENT + costs.TANGENT_FACTOR * len(factors)
        yield _guess(task, cost, "tangent", a, tuple(factors))
    below = [x for x, n in placed if n == 1] + [Poly.of(1)]
    above = [x for x, n in placed if n == -1] + [Poly.of(1)]
    for x, y in product(below, above):
        if x != y:
            yield _guess(task, costs.LOG_RISES, "monotone", a, x, y)


def _weights_and_logarithms(
    task: Task, facts: Sequence[Candidate]
) -> tuple[list[Poly], list[Logarithm]]:
    """Those of the goal and the facts, and the logarithms that their other symbols suggest."""
    symbols, goal = task.symbols, task.claim.poly
    # What a fact has, the rest of the goal has with the other sign.
    polys = [goal, *(-x.relation.poly for x in facts)]
    polys += [x.relation.poly for x in facts if x.relation.kind == "=="]
    # exp x is a number whose logarithm is x.
    exponents = [exponential.argument() for exponential, _, _ in outside_sums(symbols, goal, "exp")]
    weights, logarithms = _survey(symbols, polys + exponents)
    if weights:
        for application in reachable(symbols, goal):
            if application.definition.kind == "exp":
                logarithms += [Logarithm(_standard_poly(application()), n) for n in (1, -1)]
    if exponents:
        logarithms += [Logarithm(x, -n) for x, n in logarithms]
    if weights and any(applications(symbols, goal, "log")):
        # A plan compares with the product of its marginals.
        for problem, k in product(problems(task.prover, goal), (0, 1)):
            for at in symbols.over(*problem.definition.arguments[k].axes):
                logarithms.append(Logarithm(_standard_poly(problem.argument(k, *at)), 1))
    return weights, logarithms


def _survey(symbols: Symbols, polys: list[Poly]) -> tuple[list[Poly], list[Logarithm]]:
    """The a and the x of each term a log x, where a is not negative."""
    weights: dict[Poly, None] = {}
    logarithms = []
    for x in polys:
        for whole, c in x.terms.items():
            term = _summand(whole)
            for application, _, factor in applications(symbols, Poly([(term, 1)]), "log"):
                logarithms.append(
                    Logarithm(_standard_poly(application.argument()), 1 if c < 0 else -1)
                )
                weight = parted(symbols, tuple(f for f in term if f != factor))[0]
                weight += tuple(f for f in term if f[1] and f not in weight and f != factor)
                if factor[2] == 1 and symbols.term_sign(weight) >= NON_NEGATIVE:
                    weights[_standard_poly(monomial(weight))] = None
    return list(weights), logarithms


def _summand(term: Term) -> Term:
    summed = {i: freed(i, Block.OPENED_LOG) for f in term for i in f[1] if i < 0}
    return normal(renamed(term, summed))


def _standard_poly(x: Poly) -> Poly:
    """With its indices named in order of appearance, so that equal arrays are equal."""
    order = dict.fromkeys(i for term in sorted(x.terms) for f in term for i in f[1] if i >= 0)
    return x.rename(numbered(order, Block.WEIGHT))


def _placements(log: Logarithm, a: Poly) -> Iterator[Logarithm]:
    """The logarithm at each choice of distinct indices of the weight."""
    loose = sorted(log.argument.free) if a.free else []
    for choice in product(*([j for j in sorted(a.free) if same_sort(i, j)] for i in loose)):
        if len(set(choice)) == len(choice) and (len(loose) < 2 or list(choice) == sorted(choice)):
            yield Logarithm(log.argument.rename(dict(zip(loose, choice, strict=True))), log.power)


def _points(a: Poly, placed: list[Logarithm]) -> Iterator[list[tuple[Poly, int]]]:
    """Products that use each index of the weight once, or a size in its place, come first."""
    indexed = [x for x in placed if x.argument.free and x.power == 1 and x.argument != a]
    scalars = [x for x in placed if not x.argument.free]
    own = Logarithm(a, -1) in placed and bool(a.free)
    adjustments = [
        (),
        *combinations(scalars, 1),
        *((x, x) for x in scalars),
        *combinations(scalars, 2),
    ]
    adjustments = [x for x in adjustments if len({y.argument for y in x}) == len(set(x))]
    for extra in adjustments if own else ():
        for chosen in ((), *combinations(indexed, 1), *combinations(indexed, 2)):
            used = [i for x in chosen for i in x.argument.free]
            if (chosen or extra) and (len(set(used)) == len(used) or len(a.free) == 1):
                yield [*chosen, *extra]
    # Jensen's way: the weight's own logarithm cancels.
    others = [x for x in placed if x.argument.free and x != (a, -1)]
    for extra in adjustments:
        for chosen in ((), *combinations(others, 1), *combinations(others, 2)):
            are_distinct = len({x.argument for x in chosen}) == len(chosen)
            if are_distinct and (chosen or (extra and not a.free)):
                yield [(a, 1), *chosen, *extra]
