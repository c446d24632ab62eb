"""A goal about functions or convex sets, with what their definitions say of its points."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations

from otcheck.kernel.proof.goals import Hypothesis
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Candidate, Context, Node, times
from otcheck.prove.indices.products import Combiner
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import outside_sums
from otcheck.prove.premises import convexity
from otcheck.prove.tactic import attempt
from otcheck.prove.tactics import combine, conjugates, perspectives, squares, strict_jensen
from otcheck.prove.tactics.rewriting import rewritten

SQUARES_SHARE = 0.3
"""Of the work that is left, for each choice of facts."""
HINTS_SHARE, CASES_SHARE, GAPS_SHARE = 0.2, 0.4, 0.7
MAX_ASSUMPTIONS = 4
DIRECT_EFFORT = 200
"""The products of a try with the definitions alone, where a goal has conjugates or perspectives."""


class _Offered(Candidate):
    """Marks a context that has the facts. It says that 0 ≥ 0."""

    facts: Sequence[Candidate] = ()
    hypotheses: frozenset[Hypothesis] | None = None
    """Those under which the facts were chosen, if further ones may order more points."""


def with_definitions(task: Task) -> Node | None:
    """By squares from few facts, and then by the whole strategy from all of them."""
    if counts := _infinities(task):
        return _on_infinity(_knowing_attained(task), counts)
    if node := attempt(
        task.budget, HINTS_SHARE * task.budget.left, partial(combine.from_hints, task)
    ):
        return node
    key, cache = ("convexity", task.claim), task.context.cache
    if key not in cache:
        cache[key] = (bare := _without_offers(task)).context, *_contexts(bare)
    own, *few, every = cache[key]
    task = replace(task, context=own)
    by_gaps = partial(strict_jensen.by_its_gaps, task, every)
    if not task.is_side and (node := attempt(task.budget, GAPS_SHARE * task.budget.left, by_gaps)):
        return node
    if conjugates.in_task(task) or perspectives.divisors(task):
        directly = partial(Combiner(task.prover, task.claim, every.facts).search, DIRECT_EFFORT)
        if node := attempt(task.budget, CASES_SHARE * task.budget.left, directly):
            return node
    for context in few:
        by_squares = partial(squares.by_gram_matrix, replace(task, context=context))
        if node := attempt(task.budget, SQUARES_SHARE * task.budget.left, by_squares):
            return node
    for tactic in () if task.is_side else (_by_contraposition, _on_unequal_points):
        if node := attempt(task.budget, CASES_SHARE * task.budget.left, partial(tactic, task)):
            return node
    return task.prover.strategy(replace(task, context=every))


def applies(task: Task) -> bool:
    cache = task.prover.cache
    if "has functions" not in cache:
        domains = (x._built_in for x in task.prover.setting.statement.domains.values())
        cache["has functions"] = any(x and x.smooth for x in domains)
    if not cache["has functions"]:
        return False
    if _infinities(task):
        return True
    if mark := _mark(task):
        return not task.is_side and mark.hypotheses not in (None, task.context.hypotheses)
    # The conditions for a function to exist, for one, need none of its facts.
    if convexity.mentions(task, task.claim.poly):
        return True
    return not task.is_side and bool(convexity.points(task))


def _infinities(task: Task) -> list[Poly]:
    """The counts of infinite entries on whose signs the goal turns."""
    parts = outside_sums(task.symbols, task.claim.poly, "part")
    counts = (part.argument() for part, role, _ in parts if role == "step")
    return [x for x in counts if conjugates.counts_infinities(task.symbols, x)]


def _on_infinity(task: Task, counts: list[Poly]) -> Node | None:
    """By cases on whether an entry is infinite, unless those of one count are known not to be."""
    flags = (x.node for x in task.context.facts if x.node and x.relation.kind == "==")
    finite = [x for x in flags if conjugates.counts_infinities(task.symbols, x.fact.relation.poly)]
    for count in counts if finite else ():
        if none := signs.follows(task, Relation(-count), *finite):
            return _with_step(count, "step is 0", signs.knowing(task, none))
    some, none_at_all = (partial(_with_step, counts[0], x) for x in ("step is 1", "step is 0"))
    return signs.by_cases(task, counts[0], some, none_at_all)


def _with_step(count: Poly, fact: str, task: Task) -> Node | None:
    """The goal, with the value that this fact gives to the step of the count."""
    part = task.symbols.define("part", None, count)
    ((factor,),) = part("step").terms
    value = signs.fact(task, part, fact)
    return value and rewritten(task, [(factor, value)])


def _knowing_attained(task: Task) -> Task:
    """With the conjugates that are finite because their arguments are derivatives."""
    if task.prover.cache.get("attaining"):
        return task
    if "attained" not in task.context.cache:
        task.prover.cache["attaining"] = True
        try:
            found = list(conjugates.attained(task, convexity.points(task)))
        finally:
            task.prover.cache["attaining"] = False
        known = {fact.relation for fact in task.context.facts}
        task.context.cache["attained"] = [x for x in found if x.fact.relation not in known]
    facts = task.context.cache["attained"]
    return signs.with_facts(task, facts) if facts else task


def _mark(task: Task) -> _Offered | None:
    return next((x for x in task.context.facts if isinstance(x, _Offered)), None)


def _without_offers(task: Task) -> Task:
    if (mark := _mark(task)) is None:
        return task
    facts = tuple(x for x in task.context.facts if x is not mark and x not in mark.facts)
    return replace(task, context=replace(task.context, facts=facts, cache={}))


def _by_contraposition(task: Task) -> Node | None:
    """A goal about points alone: where it fails, so does an assumption about the values there."""
    symbols, (x, kind) = task.symbols, task.claim
    if x.free or kind not in (">", ">=") or convexity.mentions(task, x):
        return None
    about = [
        y
        for y in task.context.facts
        if convexity.mentions(task, y.relation.poly) & {"convex", "monotone"}
    ]
    others = Context(tuple(y for y in task.context.facts if y not in about))
    hypotheses = (y.node.fact.hypotheses for y in others.facts if y.node)
    others = replace(others, hypotheses=frozenset().union(*hypotheses))
    failure = Relation(-x, ">" if kind == ">=" else ">=")
    case = signs.supposing(replace(task, context=others), failure)
    known = [y.node for y in about if y.node and not y.loose and y.relation.kind != "!="]
    for parts in _sides(known[:MAX_ASSUMPTIONS]):
        total = sum((node.fact.relation.poly * sign for node, sign in parts), Poly())
        opposite = Relation(-total, ">=" if parts[0][0].fact.relation.kind == ">" else ">")
        if node := task.prover.exactly(opposite, case.context, task.effort, False):
            products = [times(node), *(times(*part) for part in parts)]
            absurd = nodes.combine(symbols, Relation(Poly(), ">"), products)
            return signs.by_contradiction(task, absurd)
    return None


def _sides(known: list[Node]) -> Iterator[list[tuple[Node, int]]]:
    """Signed sums that are not negative: an assumption, or the difference of two equations."""
    equations = [node for node in known if node.fact.relation.kind == "=="]
    yield from ([(a, 1), (b, -1)] for a, b in permutations(equations, 2))
    yield from ([(node, 1)] for node in known)
    yield from ([(node, -1)] for node in equations)


def _on_unequal_points(task: Task) -> Node | None:
    """A strict function's facts need the sign of a difference that is only assumed not to be 0."""
    facts = (x for x in task.context.facts if x.relation.kind == "!=" and not x.loose)
    unequal = next((x.node for x in facts if x.node), None)
    if not (unequal and any("strict" in x.definition.data for x in convexity.points(task))):
        return None
    x = unequal.fact.relation.poly
    others = tuple(fact for fact in task.context.facts if fact.node is not unequal)
    task = replace(task, context=replace(task.context, facts=others, cache={}))

    def above(case: Task) -> Node | None:
        return case.exactly(case.claim.poly)

    def below(case: Task) -> Node | None:
        square = signs.rule(case, "square", x, True, given=[unequal])
        sign = square and signs.rule(case, "powers", Poly(), -x, 2, True, given=[square])
        return sign and above(replace(case, context=case.context.knowing(Candidate.of(sign))))

    return signs.by_cases(task, x, above, below)


def _contexts(task: Task) -> list[Context]:
    task = _knowing_attained(task)
    points = convexity.points(task)
    pairs = convexity.pairs(points)
    defined = [*convexity.at_one_point(task, points), *convexity.at_two_points(task, pairs)]
    equations = [x for x in task.context.facts if x.relation.kind == "=="]
    defined += conjugates.where_finite(task, points)
    defined += list(perspectives.without_divisors(task, [*equations, *defined]))
    defined += convexity.rising_slopes(task, pairs)
    defined += list(convexity.positive_means(task, defined))
    plain, strong = (list(convexity.cocoercivity(task, pairs, is_strong=x)) for x in (False, True))
    choices = [defined] if plain else []
    if strong:
        choices.append([*defined, *plain])
    choices.append([*defined, *(strong or plain)])
    nothing = nodes.combine(task.symbols, Relation(Poly()), [])
    mark = _Offered(nothing.fact.relation, lambda: nothing, node=nothing)
    mark.facts = choices[-1]
    if any(map(convexity.depends_on_order, points)):
        mark.hypotheses = task.context.hypotheses
    return [task.context.knowing(mark, *facts) for facts in choices]
