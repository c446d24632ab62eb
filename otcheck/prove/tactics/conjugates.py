"""What the definitions of conjugates and of slopes at infinity say at the points of a goal."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import NamedTuple

from flint import fmpq

from otcheck.kernel.proof.naming import sort_of, sorts_of
from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import Application, Symbols
from otcheck.kernel.proof.terms import Poly, Relation, normal, renamed, zero
from otcheck.kernel.proof.theories.conjugates import Conjugates, against, function_at
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Candidate, Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, reachable
from otcheck.prove.tactics.perspectives import each_entry
from otcheck.prove.tactics.rewriting import cofactor

COST = 0.4
MAX_POINTS = 6


class _Summand(NamedTuple):
    """Part of a count of infinite entries: the sum of weight · [the symbol is infinite]."""

    symbol: Application
    weight: Poly
    summed: tuple[int, ...]

    @property
    def term(self) -> Poly:
        return self.weight * self.symbol("infinite")


def counts_infinities(symbols: Symbols, x: Poly) -> bool:
    return any(role == "infinite" for _, role, _ in applications(symbols, x, *Conjugates.kinds))


def in_task(task: Task) -> list[Application]:
    polys = (fact.relation.poly for fact in task.context.facts)
    found = reachable(task.symbols, task.claim.poly, *polys)
    return [x for x in found if x.definition.kind in Conjugates.kinds]


def attained(task: Task, points: Sequence[Application]) -> Iterator[Node]:
    """The value of a conjugate at a derivative, and that it is finite.

    If its argument is a derivative only where a step is 1, both facts come times that step.
    """
    for a in (x for x in in_task(task) if x.definition.kind == "conjugate"):
        y = a.argument(1)
        steps = [z("step") for z, role, _ in applications(task.symbols, y) if role == "step"]
        guards = [[step] for step in steps if step.free <= set(a.at)] or [[]]
        slopes = {z.number for z, role, _ in applications(task.symbols, y) if role == "derivative"}
        for x in _points(a, [z for z in points if z.number in slopes] or points, is_aligned=True):
            for weights in guards if slopes else [[]]:
                if found := _attained_where(task, a, x, weights):
                    yield from found
                    break


def _attained_where(task: Task, a: Application, x: Poly, weights: list[Poly]) -> list[Node]:
    def shown(case: Task, premise: Relation) -> Node | None:
        """With 1 in place of the steps, which settles most of them."""
        parts = [y for weight in weights for y, _, _ in applications(task.symbols, weight)]
        ones = [node for y in parts if (node := signs.fact(case, y, "step is 1"))]
        return (ones and signs.follows(case, premise, *ones)) or case.side(premise)

    def fact(name: str, case: Task) -> Node | None:
        node = case.prover.apply("at a point", a, x, name, by=partial(shown, case))
        slope = zero(a.argument(1) - function_at(a, x)("derivative"))
        if not (node and name == "attained" and weights and (equal := shown(case, slope))):
            return node
        # The derivative is put for the argument.
        return signs.total(case, [times(node), times(equal, x)])

    found = []
    for name in ("finite", "attained"):
        if (node := signs.where_positive(task, weights, partial(fact, name))) is None:
            return []
        found.append(node)
    return found


def where_finite(task: Task, points: Sequence[Application]) -> Iterator[Candidate]:
    """The inequalities of those that the context shows to be finite, wherever it does."""
    for fact in task.context.facts:
        x, kind = fact.relation
        if not (fact.node and kind == ">=" and counts_infinities(task.symbols, x)):
            continue
        summands = _summands(task.symbols, -x)
        for summand in summands:
            if vanishes := _vanishes(task, fact.node, summands, summand):
                yield Candidate.of(vanishes, COST)
                yield from _assumed(task, summand, vanishes)
                for point in _points(summand.symbol, points, is_aligned=False):
                    yield _bound(task, summand, vanishes, point)


def _points(a: Application, points: Sequence[Application], *, is_aligned: bool) -> list[Poly]:
    """Those of its function, at its own indices where they fit, and else at any."""
    found = []
    for h in (x for x in points if x.definition.kind == "convex"):
        if function_at(a, h.argument(1)).number != h.number:
            continue
        places = [at for at in permutations(a.at, len(h.at)) if sorts_of(at) == sorts_of(h.at)]
        if not (places or is_aligned):
            places = [h.at]
        found += [Application(a.symbols, h.number, at).argument(1) for at in places]
    return list(dict.fromkeys(found))[:MAX_POINTS]


def _summands(symbols: Symbols, count: Poly) -> list[_Summand]:
    """Nothing, unless each term has just one factor that says whether a symbol is infinite."""
    weights: dict[tuple[Application, tuple[int, ...]], Poly] = {}
    names: dict[tuple[int, tuple[int, ...]], tuple[int, ...]] = {}
    for term, c in count.terms.items():
        found = applications(symbols, Poly([(term, 1)]), *Conjugates.kinds)
        flags = [factor for _, role, factor in found if role == "infinite"]
        if len(flags) != 1 or flags[0][2] != 1:
            return []
        (flag,) = flags
        others = sorted({i for _, at, _ in term for i in at} - set(flag[1]), key=sort_of)
        summed = [i for i in dict.fromkeys((*flag[1], *others)) if i < 0]
        fresh = names.setdefault((flag[0], sorts_of(summed)), symbols.fresh_like(summed))
        opened = dict(zip(summed, fresh, strict=True))
        ((symbol, at, _),) = renamed([flag], opened)
        key = Application(symbols, symbols.meaning(symbol).definition, at), fresh
        rest = normal(renamed((factor for factor in term if factor != flag), opened))
        weights[key] = weights.get(key, Poly()) + Poly([(rest, c)])
    return [_Summand(symbol, weight, summed) for (symbol, summed), weight in weights.items()]


def _vanishes(task: Task, none: Node, summands: Sequence[_Summand], own: _Summand) -> Node | None:
    """Each entry of a summand is 0, from a node that says that the count is not positive."""
    symbols, products = task.symbols, [times(none)]
    for summand in summands:
        if (weight := signs.non_negative(task, summand.weight)) is None:
            return None
        sign = nodes.combine(
            symbols, Relation(summand.term), [times(weight, summand.symbol("infinite"))]
        )
        if summand is own:
            at_least_zero = sign
        else:
            products.append(times(sign, 1, summand.summed))
    at_most_zero = each_entry(task, at_least_zero, own.summed, products)
    return signs.rule(task, "equal", own.term, given=[at_least_zero, at_most_zero])


def _assumed(task: Task, summand: _Summand, vanishes: Node) -> Iterator[Candidate]:
    """What an assumption says of a slope at infinity where that is finite, times the weight."""
    symbols, flag, weight = task.symbols, summand.symbol("infinite"), summand.weight
    part = symbols.define("part", None, flag)
    ((step,),) = part("step").terms

    def if_infinite(case: Task) -> Node | None:
        given = [vanishes, *(x.node for x in case.context.facts[-1:] if x.node)]
        none = signs.rule(case, "divide", zero(weight), flag, given=given)
        return none and signs.total(case, [times(none, part("step"))])

    def if_finite(case: Task) -> Node | None:
        none = signs.fact(case, part, "step is 0")
        return none and signs.total(case, [times(none, weight)])

    def justify(fact: Node, names: dict[int, int], claim: Relation, rest: Poly) -> Node | None:
        unused = signs.by_cases(task, flag, if_infinite, if_finite)
        if not (unused and (sign := signs.non_negative(task, weight))):
            return None
        weighted = Product(fmpq(1), Poly.of(1), [(fact, names), (sign, {})], ())
        return nodes.combine(symbols, claim, [weighted, times(unused, -rest)])

    for fact in (x for x in task.context.facts if x.relation.kind == ">=" and not flag.free):
        if fact.node and cofactor(fact.relation.poly, step).terms:
            fits = sorts_of(fact.loose) == sorts_of(summand.summed)
            names = dict(zip(fact.loose, summand.summed, strict=True)) if fits else {}
            x = fact.relation.poly.rename(names)
            rest = cofactor(x, step)
            claim = Relation(weight * (x - rest * part("step")))
            yield Candidate(claim, partial(justify, fact.node, names, claim, rest), COST)


def _bound(task: Task, summand: _Summand, vanishes: Node, x: Poly) -> Candidate:
    """The first fact of the definition, with the weight in place of its being finite."""
    a, weight = summand.symbol, summand.weight
    name, (guarded, _), _ = next(against(a, x))
    (flag,) = a("infinite").terms
    gap = Poly((term, c) for term, c in guarded.terms.items() if flag[0] not in term)
    claim = Relation(weight * gap)

    def justify() -> Node | None:
        fact = task.prover.apply("at a point", a, x, name, by=task.side)
        if not (fact and (sign := signs.non_negative(task, weight))):
            return None
        exact = nodes.combine(task.symbols, zero(summand.term), [times(vanishes)])
        return nodes.combine(task.symbols, claim, [signs.product([fact, sign]), times(exact, gap)])

    return Candidate(claim, justify, COST, task.context.fixed & claim.poly.free)
