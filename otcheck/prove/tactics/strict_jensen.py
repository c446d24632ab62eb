"""The case of equality in Jensen's inequality, for a strictly convex h at quotients a / b.

Each gap b (h(a / b) − h(c)) − h′(c) (a − c b) is at least 0. Either their sum is positive, and the
goal follows from that, or each is 0. Then a = c b, and an assumption must deny it.
"""

from dataclasses import replace
from functools import partial

from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import Poly, Relation, zero
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Candidate, Context, Node, times
from otcheck.prove.indices.products import Combiner
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import outside_sums
from otcheck.prove.premises import convexity
from otcheck.prove.tactics import perspectives

EFFORT = 200


def by_its_gaps(task: Task, offered: Context) -> Node | None:
    """`offered` is the goal's context with the facts of the definitions."""
    if task.claim.kind != ">" or task.claim.poly.free or not perspectives.divisors(task):
        return None
    for centre, point in convexity.pairs(convexity.points(task)):
        is_strict = point.definition.kind == "convex" and "strict" in point.definition.data
        found = outside_sums(task.symbols, point.argument(1), "inverse") if is_strict else []
        fits = len(found) == 1 and point.at and not centre.at
        if fits and (node := _Gaps(task, centre, point, found[0][0]).show(offered)):
            return node
    return None


class _Gaps:
    def __init__(
        self, task: Task, centre: Application, point: Application, inverse: Application
    ) -> None:
        self.task, self.centre, self.point, self.inverse = task, centre, point, inverse
        self.symbols, self.b = task.symbols, inverse.argument()
        self.run = point.argument(1) - centre.argument(1)
        self.excess = perspectives.times_divisor(self.run, inverse)
        """a − c b."""

    def show(self, offered: Context) -> Node | None:
        task = self.task
        tangent = task.candidate(0, "two points", self.centre, self.point, "tangent")
        weak = next(perspectives.cleared(task, tangent, self.inverse)).established()
        if weak is None:
            return None

        def if_positive(case: Task) -> Node | None:
            facts = [*offered.facts, case.context.facts[-1]]
            return Combiner(task.prover, task.claim, facts).search(EFFORT)

        total = weak.fact.relation.poly.total(self.point.at)
        return signs.by_cases(task, total, if_positive, partial(self._if_none, weak))

    def _if_none(self, weak: Node, case: Task) -> Node | None:
        sum_is_none = case.context.facts[-1].node
        none = sum_is_none and perspectives.each_entry(
            case, weak, self.point.at, [times(sum_is_none)]
        )
        if not (none and (above := self._not_below(case, none))):
            return None
        # What is left is about the points alone.
        plain = tuple(
            x for x in case.context.facts if not convexity.mentions(case, x.relation.poly)
        )
        case = replace(case, context=Context(plain, case.context.hypotheses))
        if not (mass := signs.shown(case, Relation(-self.excess.total(self.point.at)))):
            return None
        below = perspectives.each_entry(case, above, self.point.at, [times(mass)])
        case = signs.knowing(case, above, below)
        absurd = next(filter(None, (self._denied(case, x.node) for x in plain if x.node)), None)
        return absurd and case.prover.apply("divide", case.claim, Poly(), by=lambda _: absurd)

    def _denied(self, task: Task, assumption: Node) -> Node | None:
        """0 > 0, if this says that some step is 1, as that two arrays differ does, and none is."""
        symbols = self.symbols
        for extreme, _, _ in outside_sums(symbols, assumption.fact.relation.poly, "extreme"):
            for at in symbols.over(*extreme.definition.arguments[0].axes):
                steps = outside_sums(symbols, extreme.argument(0, *at), "part")
                facts = [signs.fact(task, part, "step is 0") for part, _, _ in steps]
                facts = [*facts, signs.fact(task, extreme, "attained")]
                if none := signs.follows(task, zero(extreme()), *filter(None, facts)):
                    products = [times(assumption), times(none, -1)]
                    return nodes.combine(symbols, Relation(Poly(), ">"), products)
        return None

    def _not_below(self, task: Task, none: Node) -> Node | None:
        """a ≥ c b. Otherwise b > 0 and a / b < c, so that the gap would be positive."""
        symbols, b, claim = self.symbols, self.b, Relation(self.excess)
        case = signs.supposing(replace(task, claim=claim), Relation(-self.excess, ">"))
        below = case.context.facts[-1].node
        positive = below and signs.follows(case, Relation(b, ">"), below)
        if not (below and positive and (cancels := signs.cancels(case, b, positive))):
            return None
        run_times_b = Relation(-self.run * b, ">")
        scaled = signs.follows(case, run_times_b, below, cancels)
        apart = scaled and signs.rule(
            case, "divide", Relation(-self.run, ">"), b, given=[positive, scaled]
        )
        arguments = self.centre, self.point, "strict tangent"
        strict = apart and case.prover.apply("two points", *arguments, by=lambda _: apart)
        if not strict:
            return None
        case = signs.knowing(case, positive)
        gap = next(perspectives.cleared(case, Candidate.of(strict), self.inverse)).established()
        is_one = signs.fact(case, symbols.define("part", None, b), "step is 1", positive)
        if not (gap and is_one):
            return None
        products = [times(gap), times(none), times(is_one, gap.fact.relation.poly)]
        absurd = nodes.combine(symbols, Relation(Poly(), ">"), products)
        return signs.by_contradiction(replace(task, claim=claim), absurd)
