"""That one product is at least another, from how the two are built."""

import math
from collections.abc import Iterator, Sequence

from otcheck.kernel.proof.symbols import NON_NEGATIVE, POSITIVE, Application, Position
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.prove.algebra import order, signs
from otcheck.prove.algebra.factoring import Atoms, atoms, from_atoms, indices_in
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import SIDE_EFFORT, Task
from otcheck.prove.indices.reading import applications, outside_sums

MAX_FACTORS, MAX_PAIRINGS = 6, 3
ONE = Poly.of(1)


def compared(task: Task, small: Poly, large: Poly, kind: str = ">=") -> Node | None:
    """A node for large − small against 0, where each is one term."""
    claim = Relation(large - small, kind)
    if task.symbols.is_evident(claim):
        return nodes.combine(task.symbols, claim, [])
    if task.seems_false(claim):
        return None
    for way in (_under_one_function, _under_steps, _without_shared, _by_logarithms, _in_pairs):
        if node := way(task, small, large, kind):
            return nodes.combine(task.symbols, claim, [times(node)])
    return None


def _inner(task: Task, x: Poly, kind: str = ">=") -> Node | None:
    """A goal about arguments, by the whole strategy."""
    effort = min(task.effort, SIDE_EFFORT)
    return task.prover.exactly(Relation(x, kind), task.context, effort, task.is_side)


def _split(x: Poly) -> tuple[Poly, Poly]:
    """The coefficient of a term, and the rest."""
    ((term, c),) = x.terms.items()
    return Poly.of(c), Poly([(term, 1)])


def _under_one_function(task: Task, small: Poly, large: Poly, kind: str) -> Node | None:
    symbols, (c, low), (d, high) = task.symbols, _split(small), _split(large)
    first, second = signs.symbol_of(task, low), signs.symbol_of(task, high)
    if not (first and second) or first[1] != second[1]:
        return None
    (a, role), (b, _) = first, second
    if (a.definition.kind, a.definition.data) != (b.definition.kind, b.definition.data):
        return None
    if a.definition.kind == "root":
        k = a.definition.data
        x, y = a.argument() * c**k, b.argument() * d**k
        inner = _inner(task, y - x, kind)
        return inner and order.roots_from_values(task, x, y, k, inner)
    if c != d:
        return None
    node = None
    if a.definition.kind == "extreme" and role == "value" and kind == ">=":
        node = _of_extremes(task, a, b)
    elif role == "step" and kind == ">=":
        node = _of_steps(task, a, b)
    elif a.definition.kind == "part" and role != "step":
        node = _of_parts(task, a, b, role, kind)
    elif found := order.as_monotone(task, low):
        g, (x, y) = found[0], (a.argument(), b.argument())[:: found[0].side]
        if inner := _inner(task, y - x, kind):
            node = g.step(_with_sign(task, x, inner), x, y, inner)
    return node and nodes.combine(symbols, Relation(large - small, kind), [times(node, c)])


def _with_sign(task: Task, small: Poly, gap: Node) -> Task:
    """What lies above a positive number is positive."""
    large = Relation(small + gap.fact.relation.poly, ">")
    if task.symbols.is_evident(large) or not (below := signs.positive(task, small)):
        return task
    return signs.knowing(task, nodes.combine(task.symbols, large, [times(gap), times(below)]))


def _of_extremes(task: Task, low: Application, high: Application) -> Node | None:
    """The entries compare place by place."""
    side = low.definition.data
    if low.definition.arguments[0].axes != high.definition.arguments[0].axes:
        return None
    opened, other = (low, high)[::side]

    def at(*place: Position) -> Node | None:
        inner = _inner(task, high.argument(0, *place) - low.argument(0, *place))
        if not inner or not (bound := order.bound(task, other, place)):
            return None
        claim = Relation((other() - opened.argument(0, *place)) * side)
        return nodes.combine(task.symbols, claim, [times(inner), times(bound)])

    return order.averaged(task, opened, Poly.of(-side), other() * side, at)


def _of_parts(task: Task, low: Application, high: Application, role: str, kind: str) -> Node | None:
    """Outside a sum, the strategy splits on their signs."""
    return _inner(task, high(role) - low(role), kind)


def _implied(task: Task, x: Poly, y: Poly) -> Node | None:
    """y > 0, where x > 0 is assumed."""
    if known := signs.known(task, Relation(y, ">")):
        return known
    if (gap := _inner(task, y - x)) and (below := signs.positive(task, x)):
        return nodes.combine(task.symbols, Relation(y, ">"), [times(gap), times(below)])
    return signs.positive(task, y) or _inner(task, y, ">")


def _of_steps(task: Task, low: Application, high: Application) -> Node | None:
    """The one condition implies the other."""
    symbols, claim = task.symbols, Relation(high("step") - low("step"))

    def if_positive(case: Task) -> Node | None:
        above = _implied(case, low.argument(), high.argument())
        one = above and signs.fact(case, high, "step is 1", above)
        other = one and signs.fact(case, low, "step is 1")
        return one and other and nodes.combine(symbols, claim, [times(one), times(other, -1)])

    def otherwise(case: Task) -> Node | None:
        none = signs.fact(case, low, "step is 0")
        return none and nodes.combine(symbols, claim, [times(none, -1)])

    return signs.by_cases(task, low.argument(), if_positive, otherwise)


def steps_of(task: Task, x: Poly) -> list[Application]:
    """The steps [y > 0] outside the sums of x."""
    return [part for part, role, _ in outside_sums(task.symbols, x, "part") if role == "step"]


def _without(x: Poly, step: Application) -> Poly:
    ((term, c),), (own,) = x.terms.items(), step("step").terms
    return from_atoms({atom: n - (atom == own) for atom, n in atoms(term).items()}) * c


def _under_steps(task: Task, small: Poly, large: Poly, kind: str) -> Node | None:
    """Where a step of the small side is 0, so is that side. Elsewhere all steps are to be 1."""
    symbols, claim = task.symbols, Relation(large - small, kind)
    lower, upper = steps_of(task, small), steps_of(task, large)
    if not lower:
        return _with_steps_at_one(task, small, large, kind, None) if upper else None
    step, rest = lower[0], _without(small, lower[0])

    def if_positive(case: Task) -> Node | None:
        one = signs.fact(case, step, "step is 1")
        if steps_of(task, rest):
            node = _under_steps(case, rest, large, kind)
        else:
            node = _with_steps_at_one(case, rest, large, kind, step.argument())
        return one and node and nodes.combine(symbols, claim, [times(node), times(one, -rest)])

    def otherwise(case: Task) -> Node | None:
        none, above = signs.fact(case, step, "step is 0"), signs.shown(case, Relation(large, kind))
        return none and above and nodes.combine(symbols, claim, [times(above), times(none, -rest)])

    if signs.known(task, Relation(step.argument(), ">")):
        return if_positive(task)
    return signs.by_cases(task, step.argument(), if_positive, otherwise)


def _with_steps_at_one(
    task: Task, small: Poly, large: Poly, kind: str, known: Poly | None
) -> Node | None:
    claim, products = Relation(large - small, kind), []
    while steps := steps_of(task, large):
        x = steps[0].argument()
        above = _implied(task, known, x) if known else signs.positive(task, x)
        if not above or not (one := signs.fact(task, steps[0], "step is 1", above)):
            return None
        task, large = signs.with_facts(task, [above]), _without(large, steps[0])
        products.append(times(one, large))
    node = compared(task, small, large, kind) or _inner(task, large - small, kind)
    return node and nodes.combine(task.symbols, claim, [times(node), *products])


def shared(first: Atoms, second: Atoms) -> Atoms:
    """The greatest common divisor, which also clears negative powers."""
    least = {atom: min(first.get(atom, 0), second.get(atom, 0)) for atom in (*first, *second)}
    return {atom: n for atom, n in least.items() if n}


def _without_shared(task: Task, small: Poly, large: Poly, kind: str) -> Node | None:
    """Cancels what the two have in common. If that is a weight, it may be taken as positive."""
    ((s, c),), ((t, d),) = small.terms.items(), large.terms.items()
    first, second = atoms(s), atoms(t)
    if not (common := shared(first, second)):
        return None
    low, high = (
        from_atoms({atom: x.get(atom, 0) - common.get(atom, 0) for atom in (*x, *common)}) * k
        for x, k in ((first, c), (second, d))
    )
    factor, claim = from_atoms(common), Relation(large - small, kind)
    if not (sign := signs.shown(task, Relation(factor, kind))):
        return None
    if node := compared(task, low, high, kind) or _if_positive(task, factor, high - low, kind):
        return nodes.combine(task.symbols, claim, [signs.product([node, sign])])
    is_weight = task.symbols.sign(factor) == NON_NEGATIVE and not steps_of(task, factor)
    if kind == ">=" and is_weight and any(applications(task.symbols, low + high, "log", "inverse")):
        return signs.where_positive(task, [factor], lambda case: compared(case, low, high))
    return None


def _if_positive(task: Task, factor: Poly, x: Poly, kind: str) -> Node | None:
    """Cancelling a positive factor loses nothing, so the whole strategy may go on from there."""
    return _inner(task, x, kind) if task.symbols.sign(factor) == POSITIVE else None


def _by_logarithms(task: Task, small: Poly, large: Poly, kind: str) -> Node | None:
    symbols = task.symbols
    if not outside_sums(symbols, large - small, "exp") or steps_of(task, large - small):
        return None
    if any(i < 0 for term in (large - small).terms for i in indices_in(term)):
        return None
    if not (signs.positive(task, small) and signs.positive(task, large)):
        return None
    logs = _inner(task, symbols.log(large) - symbols.log(small), kind)
    return logs and order.values_from_logs(task, small, large, logs)


def _units(x: Poly) -> list[Poly]:
    ((term, c),) = x.terms.items()
    found = [Poly([(atom, 1)]) for atom, n in atoms(term).items() for _ in range(n)]
    return found if c == 1 else [*found, Poly.of(c)]


def _in_pairs(task: Task, small: Poly, large: Poly, kind: str) -> Node | None:
    """Each factor of the small side is not negative, and at most its partner, or at most 1."""
    lower, upper = _units(small), _units(large)
    if not 1 < max(len(lower), len(upper)) <= MAX_FACTORS:
        return None
    if all(outside_sums(task.symbols, x, "exp") for x in (*lower, *upper)):
        # Their logarithms have been compared, which loses nothing.
        return None
    if math.prod(lower, start=ONE) != small or math.prod(upper, start=ONE) != large:
        return None
    if set(lower) & set(upper) or not all(signs.non_negative(task, x) for x in lower):
        return None
    for _, pairs in zip(range(MAX_PAIRINGS), _pairings(task, lower, upper), strict=False):
        if node := _multiplied(task, pairs, kind):
            return node
    return None


def _pairings(
    task: Task, lower: Sequence[Poly], upper: Sequence[Poly]
) -> Iterator[list[tuple[Poly, Poly]]]:
    """The pairings of lower with upper factors that no float model refutes."""
    if not lower:
        if not any(task.seems_false(Relation(y - 1)) for y in upper):
            yield [(ONE, y) for y in upper]
        return
    for y in dict.fromkeys([*upper, ONE]):
        task.budget.spend(0.2)
        if not task.seems_false(Relation(y - lower[0])):
            others = list(upper)
            if y in others:
                others.remove(y)
            for pairs in _pairings(task, lower[1:], others):
                yield [(lower[0], y), *pairs]


def _multiplied(task: Task, pairs: Sequence[tuple[Poly, Poly]], kind: str) -> Node | None:
    """Y y − X x is (Y − X)(y − x) + (Y − X) x + X (y − x)."""
    symbols, low, high, gap = task.symbols, ONE, ONE, None
    for x, y in pairs:
        node = _either(task, x, y, kind) or (kind == ">" and _either(task, x, y, ">="))
        own, earlier = (
            (kind == ">" and signs.positive(task, z)) or signs.non_negative(task, z)
            for z in (x, low)
        )
        if not (node and own and earlier):
            return None
        steps = [signs.product([node, earlier])]
        steps += [signs.product([gap, node]), signs.product([gap, own])] if gap else []
        is_strict = any(all(f.fact.relation.kind == ">" for f, _ in z.factors) for z in steps)
        low, high = low * x, high * y
        gap = nodes.combine(symbols, Relation(high - low, ">" if is_strict else ">="), steps)
    return gap if gap and kind in (gap.fact.relation.kind, ">=") else None


def _either(task: Task, x: Poly, y: Poly, kind: str) -> Node | None:
    return signs.shown(task, Relation(y - x, kind)) or compared(task, x, y, kind)
