"""What the definitions say of the functions and sets in a goal, at its points and pairs of them.

The lemmas here are derived from those definitions, by steps that the kernel checks.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

from flint import fmpq

from otcheck.kernel.meaning.atoms.function_classes import CONTAINING, MINIMUM, SMOOTH, STRONG
from otcheck.kernel.proof import theories
from otcheck.kernel.proof.goals import Hypothesis
from otcheck.kernel.proof.naming import sorts_of
from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import Application, Tensor, indices
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.theories.conjugates import Conjugates
from otcheck.kernel.proof.theories.convexity import (
    Convexity,
    between,
    elsewhere,
    is_same_member,
    options,
)
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.instances import instance
from otcheck.prove.indices.nodes import Candidate, Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, generic, reachable

COST = 0.7
MAX_PAIRS = 42
WORK_PER_FACT = 2
HALF = fmpq(1, 2)

Pair = tuple[Application, Application]


def points(task: Task) -> list[Application]:
    """Where the goal and its context apply them, with the points that their options name."""
    polys = (fact.relation.poly for fact in task.context.facts)
    found = [
        x
        for x in reachable(task.symbols, task.claim.poly, *polys)
        if x.definition.kind in Convexity.kinds
    ]
    for x in [x for x in found if not _is_on_line(x)]:
        named = (*options(x, MINIMUM), *options(x, CONTAINING))
        found += [generic(elsewhere(x, point)) for point in named]
    return list({x.number: x for x in found}.values())


def mentions(task: Task, x: Poly) -> set[str]:
    """The kinds of function, set or conjugate in a polynomial."""
    kinds = {*Convexity.kinds, *Conjugates.kinds}
    return {y.definition.kind for y in reachable(task.symbols, x)} & kinds


def pairs(found: Sequence[Application]) -> list[Pair]:
    """Of one member. A point with an index is also paired with itself at another."""
    every = ((a, generic(b)) for a, b in product(found, found) if a.at or a.number != b.number)
    return list(islice((pair for pair in every if is_same_member(*pair)), MAX_PAIRS))


def _is_on_line(x: Application) -> bool:
    return not x.definition.arguments[1].axes


def depends_on_order(x: Application) -> bool:
    """Whether its definition has a premise on the order of two points."""
    return x.definition.kind == "monotone" or "strict" in x.definition.data


def at_one_point(task: Task, found: Sequence[Application]) -> list[Candidate]:
    facts = {}
    for x in found:
        numbers = Counter[str]()
        for fact in theories.facts(x):
            candidate = task.candidate(COST, "definition", x, fact.name, numbers[fact.name])
            numbers[fact.name] += 1
            if candidate.relation.poly.terms:
                facts[candidate.relation] = candidate
    return list(facts.values())


def at_two_points(task: Task, both: Sequence[Pair]) -> Iterator[Candidate]:
    """A fact that orders the two points, or tells them apart, is offered where it seems true."""
    for a, b in both:
        task.budget.spend(WORK_PER_FACT)
        for name, _, premises in between(a, b):
            if _is_on_line(a) and premises:
                yield from _conditional(task, a, b, name)
            elif name != "diameter" or a.number <= b.number:
                yield task.candidate(COST, "two points", a, b, name)
        if a.definition.kind == "monotone" and a.number <= b.number:
            yield _ordered_alike(task, a, b)


def _placed(task: Task, a: Application, b: Application) -> Iterator[Pair]:
    """At any indices, at the same ones, and at those that the goal has."""
    placed = [x for x, _, _ in applications(task.symbols, task.claim.poly) if x.at]
    placed = [x for x in placed if task.context.fixed.issuperset(x.at)]
    firsts, seconds = ([y, *(x for x in placed if x.number == y.number)] for y in (a, b))
    if a.at and sorts_of(a.at) == sorts_of(b.at):
        seconds.append(Application(task.symbols, b.number, a.at))
    return ((x, y) for x, y in product(firsts, seconds) if x != y)


def _seems_true(task: Task, claim: Relation) -> bool:
    return not task.seems_false(claim)


def _conditional(task: Task, a: Application, b: Application, name: str) -> Iterator[Candidate]:
    for x, y in _placed(task, a, b):
        (premise,) = next(fact.premises for fact in between(x, y) if fact.name == name)
        if _seems_true(task, premise):
            yield task.candidate(COST, "two points", x, y, name)


def rising_slopes(task: Task, both: Sequence[Pair]) -> Iterator[Candidate]:
    """The derivative of a convex function keeps the order, and a strict one's a strict order."""
    polys = [task.claim.poly, *(fact.relation.poly for fact in task.context.facts)]
    roles = {role for x in polys for _, role, _ in applications(task.symbols, x, "convex")}
    if "derivative" not in roles:
        return
    for pair in (pair for pair in both if pair[0].definition.kind == "convex"):
        for a, b in _placed(task, *pair):
            run, rise = b.argument(1) - a.argument(1), b("derivative") - a("derivative")
            for kind in (">=", ">") if "strict" in a.definition.data else (">=",):
                if _seems_true(task, Relation(run, kind)):
                    derive = partial(_slopes_rise, task, a, b, kind)
                    yield Candidate(
                        Relation(rise, kind), derive, COST, task.context.fixed & run.free
                    )


def _slopes_rise(task: Task, a: Application, b: Application, kind: str) -> Node | None:
    """The two tangents add up to rise · run >= 0. Where run is 0, so is rise."""
    symbols, prover, run = task.symbols, task.prover, b.argument(1) - a.argument(1)
    claim = Relation(b("derivative") - a("derivative"), kind)
    if not (ordered := prover.exactly(Relation(run, kind), task.context, task.effort, True)):
        return None

    def if_apart(apart: Node) -> Node | None:
        first = "strict tangent" if kind == ">" else "tangent"
        tangents = [
            prover.apply("two points", x, y, name, by=lambda _: apart)
            for x, y, name in ((a, b, first), (b, a, "tangent"))
        ]
        parts = [times(node) for node in tangents if node]
        both = nodes.combine(symbols, Relation(claim.poly * run, kind), parts)
        return signs.rule(task, "divide", claim, run, given=[apart, both])

    if kind == ">":
        return if_apart(ordered)
    cases = (Hypothesis(x, frozenset(run.free)) for x in (Relation(run, ">"), Relation(-run)))
    apart, otherwise = (nodes.assume(symbols, case) for case in cases)
    same = signs.rule(task, "equal", run, given=[ordered, otherwise])
    equal = prover.apply("congruence", b, a, "derivative", 0, by=lambda _: same)
    if not (equal and (first := if_apart(apart))):
        return None
    return nodes.cases(symbols, run, first, nodes.combine(symbols, claim, [times(equal)]))


def _ordered_alike(task: Task, a: Application, b: Application) -> Candidate:
    """(g(y) - g(x)) (y - x) >= 0, by cases on the order of the points."""
    symbols, run = task.symbols, b.argument(1) - a.argument(1)
    claim = Relation((b() - a()) * run)

    def case(condition: Relation, low: Application, high: Application) -> Node:
        known = nodes.assume(symbols, Hypothesis(condition, frozenset(run.free)))
        order = task.prover.apply("two points", low, high, "order", by=lambda _: known)
        both = Product(fmpq(1), Poly.of(1), [(order, {}), (known, {})], ())
        return nodes.combine(symbols, claim, [both])

    def justify() -> Node:
        return nodes.cases(symbols, run, case(Relation(run, ">"), a, b), case(Relation(-run), b, a))

    return Candidate(claim, justify, COST)


def positive_means(task: Task, facts: Sequence[Candidate]) -> Iterator[Candidate]:
    """A strict fact about each entry stays strict under a law, though some weights may be 0."""
    setting, lemma = task.prover.setting, task.prover.library.get("positive-mean")
    if task.claim.kind != ">" or lemma is None:
        return
    with_mass = [str(name) for name, rule in setting.given.values() if rule == "mass"]
    laws = [setting.parameters[name] for name in with_mass]
    for fact, w in product(facts, laws):
        axes = (sorts_of(fact.loose),)
        if fact.relation.kind == ">" and w.axes == axes:
            values = {"w": w, "x": Tensor(axes, tuple(fact.loose), (fact.relation.poly,))}
            side = task.prover.side(task.context.knowing(fact))
            yield from instance(task.prover, task.context, lemma, values, COST, side)


def cocoercivity(task: Task, both: Sequence[Pair], *, is_strong: bool) -> Iterator[Candidate]:
    """For smooth functions. With `is_strong`, for those that are strongly convex too."""
    for a, b in both:
        if a.definition.kind == "function" and options(a, SMOOTH):
            if is_strong and not options(a, STRONG):
                continue
            task.budget.spend(WORK_PER_FACT)
            lemma = _Cocoercivity(task, a, b, is_strong)
            yield Candidate(lemma.claim, lemma.derived, COST)


class _Cocoercivity:
    """For φ = f - m |·|² / 2, which is convex and c-smooth with c = L - m:

        c (φ(y) - φ(x) - ∇φ(x) · (y - x)) >= |v|² / 2,   where v = ∇φ(y) - ∇φ(x).

    Both the tangent at x and the parabola at y bound φ at the point y - v / c.
    """

    def __init__(self, task: Task, a: Application, b: Application, is_strong: bool) -> None:
        self.task, self.symbols, self.a, self.b = task, task.symbols, a, b
        x, y = self.x, self.y = a.arguments[1], b.arguments[1]
        mu = sum((mu() for mu in options(a, STRONG)), Poly())
        m = mu if is_strong else Poly()
        self.spare, self.c = mu - m, options(a, SMOOTH)[0]() - m
        total = partial(self.symbols.total, x.axes)
        self.v = self.symbols.tensor(
            x.axes, lambda i: b("gradient", i) - a("gradient", i) - m * (y(i) - x(i))
        )
        self.length, self.distance = total(lambda i: self.v(i) ** 2), self._distance(y)
        tangent = a() + total(lambda i: a("gradient", i) * (y(i) - x(i)))
        self.gap = b() - tangent - m * self.distance * HALF
        self.claim = Relation(self.c * self.gap - self.length * HALF)

    def _distance(self, z: Tensor) -> Poly:
        return self.symbols.total(z.axes, lambda i: (z(i) - self.x(i)) ** 2)

    def derived(self) -> Node | None:
        symbols, c = self.symbols, self.c
        if symbols.is_evident(Relation(c, ">")):
            return self._if_curved(None)
        cases = (Hypothesis(x, frozenset(c.free)) for x in (Relation(c, ">"), Relation(-c)))
        positive, flat = (nodes.assume(symbols, case) for case in cases)
        first, second = self._if_curved(positive), self._if_flat(flat)
        return first and second and nodes.cases(symbols, c, first, second)

    def _at_step(self, t: Poly) -> Node | None:
        """gap - t |v|² + c t² |v|² / 2 >= 0, from the two bounds at y - t v."""
        task, symbols = self.task, self.symbols
        z = symbols.map(lambda y, v: y - t * v, self.y, self.v)
        there = elsewhere(self.a, z)
        below = task.prover.apply("two points", self.a, there, "tangent", by=task.side)
        above = task.prover.apply("two points", self.b, there, "smooth", by=task.side)
        if not (below and above):
            return None
        parts = [times(below), times(above)]
        if self.spare.terms:
            if not (
                sign := task.prover.exactly(Relation(self.spare), task.context, task.effort, True)
            ):
                return None
            for at in symbols.over(*z.axes):
                square = task.prover.evident("square", z(*at) - self.x(*at), False).node
                parts.append(Product(HALF, Poly.of(1), [(sign, {}), (square, {})], indices(at)))
        claim = Relation(self.gap + self.length * (self.c * t * t * HALF - t))
        return nodes.combine(symbols, claim, parts)

    def _if_curved(self, positive: Node | None) -> Node | None:
        symbols, c = self.symbols, self.c
        t = symbols.inverse(c)
        if not (bound := self._at_step(t)):
            return None
        if positive is None and c * t == Poly.of(1):
            return nodes.combine(symbols, self.claim, [times(bound, c)])
        positive = positive or nodes.combine(symbols, Relation(c, ">"), [])
        context = self.task.context.knowing(Candidate.of(positive))
        if positive.rule == "assume":
            context = self.task.context.assuming(symbols, *positive.fact.hypotheses)
        cancels = self.task.prover.exactly(
            Relation(c * t - 1, "=="), context, self.task.effort, True
        )
        if cancels is None:
            return None
        scaled = Product(fmpq(1), Poly.of(1), [(positive, {}), (bound, {})], ())
        rest = times(cancels, self.length * (1 - c * t) * HALF)
        return nodes.combine(symbols, self.claim, [scaled, rest])

    def _if_flat(self, flat: Node) -> Node | None:
        task, c = self.task, self.c

        def either(premise: Relation) -> Node | None:
            return flat if premise.poly == -c else task.side(premise)

        vanishes = task.prover.apply("equal", c, by=either)
        above = task.prover.apply("two points", self.a, self.b, "smooth", by=task.side)
        if not (vanishes and above and (bound := self._at_step(Poly.of(1)))):
            return None
        rest = self.gap - (self.distance + self.length) * HALF * HALF
        parts = [times(bound, HALF), times(above, HALF), times(vanishes, rest)]
        return nodes.combine(self.symbols, self.claim, parts)
