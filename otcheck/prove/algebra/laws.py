"""The expanded value of one symbol: each law gives the equation `symbol − value = 0`, or None.

A law first expands the symbol's argument, and then takes one factor out of it. It uses any sign
that can be shown in the context.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Protocol

from flint import fmpq

from otcheck.kernel.proof.symbols import Application, Position, Tensor, indices
from otcheck.kernel.proof.terms import Poly, Relation, zero
from otcheck.kernel.proof.theories.exponentials import partition
from otcheck.kernel.proof.theories.extremes import maximum, minimum
from otcheck.kernel.proof.theories.quotients import MAX_DEGREE
from otcheck.prove.algebra import order, signs
from otcheck.prove.algebra.factoring import atoms, factored, product_of, raised
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import outside_sums

MAX_POWER = 8
"""The largest power of y in the value of exp(c log y)."""


class Expander(Protocol):
    task: Task

    def expanded(self, x: Poly, cancels_sums: bool = False) -> tuple[Poly, Node]:
        """The value y of x, and the equation x − y = 0."""

    def identity(self, x: Poly) -> Node | None:
        """x = 0, if x expands to 0."""

    def sign(self, x: Poly, kind: str) -> Node | None:
        """A sign that a law needs. If it is lacking, the law is tried again under weights."""


def _as_fraction(work: Expander, argument: Poly) -> tuple[Poly, Node]:
    """The expanded argument over one denominator, with its equation."""
    task, (x, equation) = work.task, work.expanded(argument)
    steps, divisors = [times(equation)], outside_sums(task.symbols, x, "inverse")
    for (symbol, at), inverse in {factor[:2]: inverse for inverse, _, factor in divisors}.items():
        powers = {term: atoms(term).get(((symbol, at, 1),), 0) for term in x.terms}
        most = max(powers.values(), default=0)
        if len(set(powers.values())) < 2 or not (unit := signs.fact(task, inverse, "cancels")):
            continue
        one = unit.fact.relation.poly + 1
        multiplier = Poly()
        for term, c in x.terms.items():
            multiplier += Poly([(term, c)]) * sum(one**k for k in range(most - powers[term]))
        x += multiplier * unit.fact.relation.poly
        steps.append(times(unit, -multiplier))
    return x, signs.total(task, steps)


def _splits(x: Poly) -> Iterator[tuple[Poly, int, Poly]]:
    """Each way to write x as ±y to a power, times a rest. It yields y with either sign."""
    number, factors = factored(x)
    if abs(number) != 1 and factors:
        yield Poly.of(abs(number)), 1, x * (1 / abs(number))
    elif len(factors) > 1 or (factors and factors[0][1] != 1):
        for k, (y, n) in enumerate(factors):
            rest = product_of(factors[:k] + factors[k + 1 :]) * number
            yield y, n, rest
            if n > 0:
                yield -y, n, rest * (-1) ** n


def _kind_of(task: Task, x: Poly) -> tuple[str, Application] | tuple[None, None]:
    """If x is one symbol, its kind or, for a part, its role."""
    if (found := signs.symbol_of(task, x)) is None:
        return None, None
    kind = found[0].definition.kind
    return found[1] if kind == "part" else kind, found[0]


def _both_positive(work: Expander, argument: Poly, equation: Node) -> tuple[Node, Node] | None:
    """That an argument is positive, and that its expanded value is. Either shows the other."""
    symbols, x = work.task.symbols, argument - equation.fact.relation.poly
    if not signs.known(work.task, Relation(argument, ">")) and (node := work.sign(x, ">")):
        return nodes.combine(symbols, Relation(argument, ">"), [times(node), times(equation)]), node
    if node := work.sign(argument, ">"):
        return node, nodes.combine(symbols, Relation(x, ">"), [times(node), times(equation, -1)])
    return None


def _logarithm(work: Expander, log: Application) -> Node | None:
    task, argument = work.task, log.argument()
    x, equation = _as_fraction(work, argument)
    if x != argument:
        if not (both := _both_positive(work, argument, equation)):
            return None
        task = signs.knowing(task, *both)
        same = order.logs_from_values(task, x, argument, equation)
        split = same and _log_split(work, task, x)
        return same and signs.total(task, [times(node) for node in (same, split) if node])
    return _log_split(work, task, x)


def _log_split(work: Expander, task: Task, x: Poly) -> Node | None:
    if len(x.terms) == 1 and signs.symbol_of(task, task.symbols.log(x)) is None:
        return None
    for y, n, rest in _splits(x):
        factors = [y] * n if n > 0 else [raised(y, n)]
        if work.sign(y, ">") and work.sign(rest, ">"):
            return order.log_of_product(task, factors if rest == 1 else [*factors, rest])
    kind, inner = _kind_of(task, x)
    if inner is None or kind not in ("inverse", "root") or not work.sign(inner.argument(), ">"):
        return None
    if kind == "inverse":
        factors, n, value, name = [x, inner.argument()], 1, Poly.of(1), "cancels"
    else:
        n = inner.definition.data
        factors, value, name = [x] * n, inner.argument(), "power"
    equation, split = signs.fact(task, inner, name), order.log_of_product(task, factors)
    same = equation and order.logs_from_values(
        task, value, equation.fact.relation.poly + value, equation
    )
    return (
        same and split and signs.total(task, [times(same, fmpq(1, n)), times(split, fmpq(-1, n))])
    )


def _exponential(work: Expander, exp: Application) -> Node | None:
    task, symbols, argument = work.task, work.task.symbols, exp.argument()
    x, equation = work.expanded(argument, cancels_sums=True)
    if x != argument:
        return order.values_from_logs(task, symbols.exp(x), exp(), equation)
    ((term, c),) = x.terms.items()
    kind, log = _kind_of(task, Poly([(term, 1)]))
    if log is None or kind != "log" or c.q > MAX_DEGREE or abs(c.p) > MAX_POWER:
        return None
    if not work.sign(log.argument(), ">"):
        return None
    if c == 1:
        return signs.fact(task, log, "inverse")
    value = symbols.power(symbols.root(log.argument(), int(c.q)), int(c.p))
    logs = work.identity(x - symbols.log(value))
    return logs and order.values_from_logs(task, value, exp(), logs)


def _reciprocal(work: Expander, inverse: Application) -> Node | None:
    task, symbols, argument = work.task, work.task.symbols, inverse.argument()
    x, equation = _as_fraction(work, argument)
    number, factors = factored(x)
    pairs = [(_kind_of(task, y), y, n) for y, n in factors]
    is_plain = [n for _, n in factors] == [1] and pairs[0][0][0] not in ("inverse", "root", "step")
    if is_plain and x == argument and abs(number) == 1:
        return None
    if is_plain and abs(number) == 1:
        pairs, number = [((None, None), x, 1)], fmpq(1)
    if not x.terms or not (unit := signs.fact(task, inverse, "cancels")):
        work.sign(argument, ">")
        return None
    # The value times x is a product of numbers that are each 1.
    value, ones, steps = Poly.of(1 / number), Poly.of(1), []
    for (kind, inner), y, n in pairs:
        if n < 0:
            value *= raised(y, -n)
            continue
        if inner and kind == "inverse":
            part, one = inner.argument(), signs.fact(task, inner, "cancels")
        elif inner and kind == "root":
            part = y ** (inner.definition.data - 1) * symbols.inverse(inner.argument())
            one = work.identity(part * y - 1)
        else:
            part, one = symbols.inverse(y), signs.cancels(task, y)
        if one is None:
            return None
        for _ in range(n):
            steps.append(times(one, -ones * inverse()))
            value, ones = value * part, ones * part * y
    if value == inverse():
        return None
    steps += [times(unit, value), times(equation, -value * inverse())]
    return nodes.combine(symbols, zero(inverse() - value), steps)


def _root(work: Expander, root: Application) -> Node | None:
    task, symbols, argument, k = work.task, work.task.symbols, root.argument(), root.definition.data
    x, _ = _as_fraction(work, argument)
    if (value := _root_split(work, x, k)) is None:
        value = symbols.root(x, k)
    if value == root() or not (power := signs.fact(task, root, "power")):
        return None
    if len(x.terms) == 1 and _kind_of(task, x)[0] == "exp":
        logs = work.identity(symbols.log(root()) - symbols.log(value))
        return logs and order.values_from_logs(task, value, root(), logs)
    if not (same := work.identity(argument - value**k)):
        return None
    return order.equal_by_powers(
        task, root(), value, k, signs.total(task, [times(power), times(same)])
    )


def _root_split(work: Expander, x: Poly, k: int) -> Poly | None:
    task, symbols = work.task, work.task.symbols
    if (number := x.constant) is not None and number.q == 1 and 1 < number < 10**6:
        prime = number.p.factor()[0][0]
        return symbols.root(Poly.of(prime), k) * symbols.root(x * fmpq(1, prime), k)
    for y, n, rest in _splits(x):
        is_even = n > 0 and n % (2 if k % 2 == 0 else 2 * k) == 0 and n % k == 0
        if not (is_even or work.sign(y, ">=")) or not work.sign(rest, ">="):
            continue
        base = symbols.absolute(y) if is_even else y
        return raised(base, n // k) * symbols.root(base, k) ** (n % k) * symbols.root(rest, k)
    kind, inner = _kind_of(task, x)
    if inner and kind == "exp":
        return symbols.exp(inner.argument() * fmpq(1, k))
    if inner and kind == "step":
        return x
    if inner and kind == "inverse" and work.sign(inner.argument(), ">"):
        return x * symbols.root(inner.argument(), k) ** (k - 1)
    return None


def _absolute(work: Expander, part: Application) -> Node | None:
    task, symbols, argument = work.task, work.task.symbols, part.argument()
    x, _ = work.expanded(argument)
    if signs.non_negative(task, x):
        value = x
    elif signs.non_negative(task, -x):
        value = -x
    else:
        number, factors = factored(x)
        value = product_of((symbols.absolute(y), n) for y, n in factors) * abs(number)
    if value == part("absolute"):
        return None
    squares = work.identity(part("absolute") ** 2 - value**2)
    return squares and order.equal_by_powers(task, part("absolute"), value, 2, squares)


def _positive_part(work: Expander, part: Application) -> Node | None:
    """It is half of x + |x|, and so has the laws of |x|."""
    task, symbols, argument = work.task, work.task.symbols, part.argument()
    if signs.non_negative(task, argument):
        return signs.fact(task, part, "part is all")
    if signs.non_negative(task, -argument):
        return signs.fact(task, part, "part is 0")
    x, _ = work.expanded(argument)
    weight, rest = Poly.of(1), x
    for y, n, other in _splits(x):
        if y.constant is None and signs.non_negative(task, y):
            weight, rest = raised(y, n), other
    value = weight * symbols.part(rest)
    if value == part():
        return None
    steps = []
    for application, multiplier in [(part, Poly.of(1)), *_parts_in(task, value, weight)]:
        for name in ("absolute", "difference"):
            if not (node := signs.fact(task, application, name)):
                return None
            steps.append(times(node, multiplier * fmpq(-1 if name == "absolute" else 1, 2)))
    halves = signs.total(task, steps)
    same = work.identity(part() - value - halves.fact.relation.poly)
    return same and signs.total(task, [times(halves), times(same)])


def _parts_in(task: Task, value: Poly, weight: Poly) -> Iterator[tuple[Application, Poly]]:
    """The positive part that `value` has beside its weight, with minus its multiplier."""
    own = {factor for _, _, factor in outside_sums(task.symbols, weight, "part")}
    for part, role, (symbol, at, n) in outside_sums(task.symbols, value, "part"):
        if role == "value" and (symbol, at, n) not in own:
            yield part, -value * Poly.factor(symbol, at, -1)


def _step(work: Expander, part: Application) -> Node | None:
    task, symbols, argument = work.task, work.task.symbols, part.argument()
    x, equation = work.expanded(argument)
    if both := _both_positive(work, argument, equation):
        return signs.fact(task, part, "step is 1", *both)
    kind, inner = _kind_of(task, x)
    conditions = [x]
    if inner and kind in ("root", "step"):
        conditions = [inner.argument()]
    for y, n, rest in _splits(x):
        if y.constant is None and signs.non_negative(task, y):
            conditions = [y, raised(y, n - 1) * rest]
            break
    if conditions == [argument]:
        return None
    value = product_of((symbols.step(y), 1) for y in conditions)
    conditions = [y for y in conditions if symbols.step(y).constant is None]

    def own(case: Task, is_one: bool) -> Node | None:
        claim, side = (Relation(argument, ">"), 1) if is_one else (Relation(-argument), -1)
        if not (node := signs.shown(case, Relation(x * side, claim.kind))):
            return None
        sign = nodes.combine(symbols, claim, [times(node), times(equation, side)])
        return signs.fact(case, part, "step is 1" if is_one else "step is 0", sign)

    claim = zero(part("step") - value)
    if not value.terms:
        return own(task, False)
    return _by_conditions(task, claim, own, conditions, [])


def _by_conditions(
    task: Task,
    claim: Relation,
    own: Callable[[Task, bool], Node | None],
    conditions: list[Poly],
    held: list[Node],
) -> Node | None:
    """That a step is the product of the steps of some conditions.

    `own` shows that it is 1, or that it is 0. `held` says that the earlier steps are 1.
    """
    if not conditions:
        node = own(task, True)
        return node and signs.follows(task, claim, node, *held)
    x, symbols = conditions[0], task.symbols
    ((step, _, _),) = outside_sums(symbols, symbols.step(x), "part")

    def if_positive(case: Task) -> Node | None:
        one = signs.fact(case, step, "step is 1")
        return one and _by_conditions(case, claim, own, conditions[1:], [*held, one])

    def otherwise(case: Task) -> Node | None:
        if signs.non_negative(task, x) and (nothing := signs.rule(case, "equal", x)):
            case = signs.knowing(case, nothing)
        none, node = signs.fact(case, step, "step is 0"), own(case, False)
        return none and node and signs.follows(case, claim, none, node)

    return signs.by_cases(task, x, if_positive, otherwise)


def _extreme(work: Expander, extreme: Application) -> Node | None:
    """max (g + c f) = g + c max f for c ≥ 0, and g + c min f for c ≤ 0."""
    task, symbols, side = work.task, work.task.symbols, extreme.definition.data
    (array,) = extreme.arguments
    if len(array.entries) > 1:
        return None
    entry, own = work.expanded(array.entries[0])[0], set(array.own)
    shift = Poly((t, c) for t, c in entry.terms.items() if own.isdisjoint(Poly([(t, 1)]).free))
    if shift == entry:
        return _of_constant(work, extreme, entry)
    number, factors = factored(entry - shift)
    scale, direction, kept = Poly.of(number), 1 if number > 0 else -1, []
    for y, n in factors:
        if own.isdisjoint(y.free) and signs.non_negative(task, raised(y, n)):
            scale *= raised(y, n)
        elif own.isdisjoint(y.free) and signs.non_negative(task, -raised(y, n)):
            scale, direction = scale * raised(y, n), -direction
        else:
            kept.append((y, n))
    inner = product_of(kept)
    if inner == array.entries[0] and not shift.terms and scale == 1:
        return _through_function(task, extreme, array)
    core = symbols.tensor(
        array.axes, lambda *at: inner.rename(dict(zip(array.own, indices(at), strict=True)))
    )
    found = signs.symbol_of(task, (maximum if side * direction > 0 else minimum)(symbols, core))
    if found is None or not (weight := signs.non_negative(task, scale * direction)):
        return None
    other, value = found[0], shift + scale * found[0]()

    def compared(
        bounded: Application, factor: Node | None, sign: int
    ) -> Callable[..., Node | None]:
        def at(*place: Position) -> Node | None:
            gap = extreme.argument(0, *place) - shift - scale * other.argument(0, *place)
            same, bound = work.identity(gap), order.bound(task, bounded, place)
            if not (same and bound):
                return None
            facts = [bound, factor] if factor else [bound]
            x = product_of((node.fact.relation.poly, 1) for node in facts) + gap * sign
            return nodes.combine(symbols, Relation(x), [signs.product(facts), times(same, sign)])

        return at

    up = order.averaged(task, extreme, Poly.of(-side), value * side, compared(other, weight, -side))
    rest = (extreme() - shift) * side
    down = up and order.averaged(task, other, -scale * side, rest, compared(extreme, None, side))
    return up and down and signs.rule(task, "equal", extreme() - value, given=[up, down])


def _through_function(task: Task, extreme: Application, array: Tensor) -> Node | None:
    """max g(f) = g(max f) if g rises, and g(min f) if it falls."""
    symbols, side, (entry,) = task.symbols, extreme.definition.data, array.entries
    if len(entry.terms) != 1 or (found := order.as_monotone(task, entry)) is None:
        return None
    g, f = found
    pick = maximum if side * g.side > 0 else minimum
    if not (symbol := signs.symbol_of(task, pick(symbols, Tensor(array.axes, array.own, (f,))))):
        return None
    inner, value = symbol[0], g.value(symbol[0]())

    def bounded(*place: Position) -> Node | None:
        small, large = (inner.argument(0, *place), inner())[:: inner.definition.data]
        bound = order.bound(task, inner, place)
        return bound and g.step(task, small, large, bound)

    def reached(case: Task) -> Node | None:
        small, large = (inner(), inner.argument(0, *place))[:: inner.definition.data]
        tie = order.attained_at(case, inner, place)
        if not tie or not (bound := order.bound(task, extreme, place)):
            return None
        step = g.step(case, small, large, nodes.combine(symbols, Relation(large - small), [tie]))
        return step and nodes.combine(symbols, gap, [times(step), times(bound)])

    (place,), gap = symbols.over(*array.axes), Relation((extreme() - value) * side)
    up = order.averaged(task, extreme, Poly.of(-side), value * side, bounded)
    weighted = up and signs.where_positive(task, [inner("weight", *place)], reached)
    if not (up and weighted and (weights := task.fact(inner, "weights"))):
        return None
    steps = [times(weighted, 1, indices(place)), times(weights, -gap.poly)]
    down = nodes.combine(symbols, gap, steps)
    return signs.rule(task, "equal", extreme() - value, given=[up, down])


def _of_constant(work: Expander, extreme: Application, value: Poly) -> Node | None:
    task, (place,) = work.task, work.task.symbols.over(*extreme.definition.arguments[0].axes)
    same = work.identity(extreme.argument(0, *place) - value)
    attained, weights = task.fact(extreme, "attained"), task.fact(extreme, "weights")
    if not (same and attained and weights):
        return None
    mean = times(same, extreme("weight", *place), indices(place))
    return signs.total(task, [mean, times(attained, -1), times(weights, value)])


def on_diagonal(task: Task, application: Application, role: str) -> Node | None:
    """A symbol with one index in two places is that of a definition with fewer parameters."""
    kind, data = application.definition.kind, application.definition.data
    if len(set(application.at)) == len(application.at) or kind == "softmax":
        return None
    other = task.symbols.define(kind, data, *application.arguments)
    return signs.rule(task, "congruence", application, other, role, 0)


def softmax(work: Expander, application: Application, place: tuple[Position, ...]) -> Node | None:
    """The softmax is exp x over its sum."""
    task, mass, value = work.task, partition(application), application("value", *place)
    axes = application.definition.arguments[0].axes
    if any(isinstance(axis, int) for axis in axes):
        return None
    exact = zero(value * mass - task.symbols.exp(application.argument(0, *place)))
    defined, unit = signs.fact(task, application, "quotient"), signs.cancels(task, mass)
    quotient = defined and signs.follows(task, exact, defined)
    if not (quotient and unit):
        return None
    return signs.total(task, [times(quotient, task.symbols.inverse(mass)), times(unit, -value)])


LAWS: Mapping[tuple[str, str], Callable[[Expander, Application], Node | None]] = {
    ("part", "step"): _step,
    ("part", "absolute"): _absolute,
    ("part", "value"): _positive_part,
    ("extreme", "value"): _extreme,
    ("root", "value"): _root,
    ("inverse", "value"): _reciprocal,
    ("log", "value"): _logarithm,
    ("exp", "value"): _exponential,
}
"""By kind and role, in the order in which a term's symbols are expanded."""
