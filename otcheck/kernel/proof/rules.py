"""The rules of inference.

A `Fact` says: for all sizes, all values of the variables and all values of the indices, if its
hypotheses hold then so does its relation. Most rules are *schemas*, which give a relation and the
premises under which it holds; `conclude` checks that earlier facts supply those. The
schemas here are those that every theory shares. The others are in `theories`.
"""

import math
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, NamedTuple, TypeVar

from flint import fmpq

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.constraints import lower
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import theories
from otcheck.kernel.proof.goals import Hypothesis, clause_goals, constraint, described
from otcheck.kernel.proof.naming import same_sort, sorts_of
from otcheck.kernel.proof.shapes import variable_axes
from otcheck.kernel.proof.symbols import Application, Axis, Sign, Symbols, Tensor, indices, size
from otcheck.kernel.proof.terms import Poly, Relation, tidy
from otcheck.kernel.proof.theory import Rule, Schema
from otcheck.kernel.proof.translation import Translation
from otcheck.kernel.proof.work import spend

SIGN_NAMES = {Sign.NON_NEGATIVE: "non-negative", Sign.POSITIVE: "above zero"}
"""What a proof may keep of a lower bound, by the name under which it is stored."""
SIGNS = {"non-negative": ">=", "above zero": ">"}
"""The relation to 0 that each of those names stands for."""
MAX_INSTANCES = 5000
Claim = TypeVar("Claim")


class Fact(NamedTuple):
    relation: Relation
    hypotheses: frozenset[Hypothesis] = frozenset()

    @property
    def fixed(self) -> frozenset[int]:
        """The indices that the hypotheses speak of. The others may be replaced or summed over."""
        return frozenset().union(*(hypothesis.fixed for hypothesis in self.hypotheses))


class Product(NamedTuple):
    """weight · Σ over `summed` of multiplier · Π (fact with its indices replaced)."""

    weight: fmpq
    multiplier: Poly
    factors: Sequence[tuple[Any, Mapping[int, int]]]
    summed: tuple[int, ...]


@dataclass(frozen=True)
class Lemma:
    """A statement that is proved or cited, and the constraints under which it is."""

    id: str
    statement: Statement
    needs: frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Smaller:
    """The statement that is being proved, and the name and the value of one of its numbers."""

    lemma: Lemma
    name: str
    value: Poly


def entails(fact: Fact, claim: Relation) -> bool:
    """Whether the claim is an instance of the fact, or a weaker relation on one.

    Only indices that no hypothesis fixes are replaced: the fact holds for all of their values.
    """
    x, y = fact.relation.poly, claim.poly
    wanted = _sufficient(fact.relation.kind, claim)
    if not wanted:
        return False
    if x in wanted:
        return True
    loose, targets = sorted(x.free - fact.fixed), sorted(y.free)
    choices = [[j for j in targets if same_sort(i, j)] or [i] for i in loose]
    if math.prod(map(len, choices)) > MAX_INSTANCES:
        return False
    return any(x.rename(dict(zip(loose, c, strict=True))) in wanted for c in product(*choices))


def _sufficient(kind: str, claim: Relation) -> list[Poly]:
    """The polynomials x for which the relation of this kind between x and 0 gives the claim."""
    y = claim.poly
    match kind, claim.kind:
        case (">", ">") | (">", ">=") | (">=", ">="):
            return [y]
        case ("==", "==") | ("==", ">=") | ("!=", "!=") | (">", "!="):
            return [y, -y]
    return []


def matched(
    claims: Iterable[Claim], listed: Sequence[Fact], meets: Callable[[Fact, Claim], bool]
) -> Iterator[int | None]:
    """For each claim, the position of a listed fact that meets it, or None if there is none.

    Facts that have met nothing yet are tried first. What is evident plays no part in the choice,
    so a proof rests on the same facts, and has the same scope, however much becomes evident.
    """
    queue = list(range(len(listed)))
    for claim in claims:
        found = None
        for tried, position in enumerate(queue):
            if meets(listed[position], claim):
                found = position
                queue.append(queue.pop(tried))
                break
            spend(len(listed[position].relation.poly.terms) + len(listed[position].hypotheses) + 1)
        yield found


def conclude(symbols: Symbols, schema: Schema, reasons: Sequence[Fact]) -> Fact:
    """Each premise follows from one of the reasons, or is evident. Spare reasons are ignored.

    A premise for all values of an index has a fresh one there, which no hypothesis can fix.
    """
    claim, premises = schema
    premises = [x for x in premises if not symbols.holds_by_signs(x)]
    used = []
    for premise, position in zip(premises, matched(premises, reasons, entails), strict=True):
        if position is None:
            require(symbols.is_evident(premise), "a side condition is not shown.")
        else:
            used.append(reasons[position])
    return Fact(claim, _hypotheses(used))


def _hypotheses(reasons: Iterable[Fact]) -> frozenset[Hypothesis]:
    return frozenset().union(*(reason.hypotheses for reason in reasons))


def assume(symbols: Symbols, claim: Relation, fixed: Iterable[int]) -> Fact:
    """Anything follows from itself. In the end only the statement's own hypotheses may remain."""
    return Fact(claim, frozenset([Hypothesis(claim, frozenset(fixed))]))


def cases(symbols: Symbols, x: Poly, if_positive: Fact, otherwise: Fact) -> Fact:
    """What follows from x > 0 and also from x <= 0 needs neither.

    Every index of x is fixed in both: x > 0 everywhere and x <= 0 everywhere are not all cases.
    """
    require(if_positive.relation == otherwise.relation, "the two cases end differently.")
    fixed = frozenset(x.free)
    first = if_positive.hypotheses - {Hypothesis(Relation(x, ">"), fixed)}
    second = otherwise.hypotheses - {Hypothesis(Relation(-x), fixed)}
    return Fact(otherwise.relation, first | second)


def combine(symbols: Symbols, claim: Relation, products: Sequence[Product]) -> Fact:
    """The claim's polynomial is a sum of products of facts, and a rest whose sign is evident.

    A product with a factor that is 0 is 0. Otherwise it is non-negative if all of its factors are,
    and positive if all are. The same then holds for its sum over ranges, which are not empty.
    """
    rest, is_strict = claim.poly, False
    for weight, multiplier, factors, summed in products:
        value, kinds = multiplier * weight, [fact.relation.kind for fact, _ in factors]
        sign = symbols.sign(value)
        for fact, names in factors:
            changed = [*names, *summed]
            require(fact.fixed.isdisjoint(changed), "an index of a hypothesis is changed.")
            value *= fact.relation.poly.rename(names)
        if "==" not in kinds:
            require(claim.kind != "==", "an equality is combined from inequalities.")
            is_signed = sign >= Sign.NON_NEGATIVE and "!=" not in kinds
            require(is_signed, "a multiplier or a factor may be negative.")
            if sign == Sign.POSITIVE and all(kind == ">" for kind in kinds):
                is_strict = True
        rest -= value.total(summed)
    weaker = ">=" if is_strict and claim.kind == ">" else claim.kind
    require(claim.kind != "!=", "a combination gives no relation !=.")
    is_evident = symbols.is_evident(Relation(rest, weaker))
    require(is_evident, "the combination leaves a rest of unknown sign.")
    return Fact(claim, _hypotheses(fact for x in products for fact, _ in x.factors))


def definition(symbols: Symbols, application: Application, name: str, number: int) -> Schema:
    """The fact with this name in the symbol's theory. `number` picks its side or its entry.

    Facts after the one that is asked for are not even built, so a theory may gain more.
    """
    since = symbols.next_fresh
    named = (fact for fact in theories.facts(application) if fact.name == name)
    found = list(islice(named, max(number + 1, 0)))
    require(0 <= number < len(found), "a symbol has no such fact.")
    return tidy(found[number].relation, since), list(found[number].premises)


def instance(
    symbols: Symbols,
    lemma: Lemma,
    sizes: Mapping[Size, Axis],
    values: Mapping[str, Tensor],
    number: int,
    place: Sequence[int] = (),
) -> Schema:
    """The `number`-th conclusion of a lemma, for arrays that meet the constraints that it needs.

    The arrays may have further indices, which lifts a lemma on numbers to the entries of arrays. A
    Dim stands for a size, which may be that of several ranges together. The lemma is true of these
    arrays, and where its assumptions and obligations hold, the translation says just what it does.
    A clause about each entry is taken at the indices `place`, if they are those of an entry.
    """
    premises = requirements(symbols, lemma, sizes, values)
    found = conclusions(symbols, lemma.statement, sizes, values, place)
    require(0 <= number < len(found), "a lemma has no such conclusion.")
    return found[number][0], list(dict.fromkeys(premises + found[number][1]))


def requirements(
    symbols: Symbols, lemma: Lemma, sizes: Mapping[Size, Axis], values: Mapping[str, Tensor]
) -> list[Relation]:
    """That these arrays meet the constraints which the lemma needs."""
    statement, values = lemma.statement, _with_sizes(values, sizes)
    require(set(sizes) == set(statement.dims), "each Dim of a lemma needs a size.")
    premises: list[Relation] = []
    for name, domain in statement.domains.items():
        x, axes = values[name], variable_axes(symbols, domain, sizes)
        require(x.axes == axes, "an argument of a lemma has the wrong shape.")
        x = symbols.tensor(axes, x)
        for rule in described(domain).constraints:
            if (name, rule.name) in lemma.needs:
                premises += constraint(symbols, x, rule, values)
        for sign, kind in SIGNS.items():
            if (name, sign) in lemma.needs:
                premises += [Relation(y.poly, kind) for y in constraint(symbols, x, lower(0))]
    return premises


def _with_sizes(values: Mapping[str, Tensor], sizes: Mapping[Any, Axis]) -> dict[str, Tensor]:
    return {**values, **{name: Tensor((), (), (size(axis),)) for name, axis in sizes.items()}}


def conclusions(
    symbols: Symbols,
    statement: Statement,
    sizes: Mapping[Any, Axis],
    values: Mapping[str, Tensor],
    place: Sequence[int],
) -> list[Schema]:
    """What a statement says of these arrays, for each clause and each entry along a fixed axis.

    The premises are the clause's assumptions, and that it is defined.
    """
    since, found = symbols.next_fresh, []
    translation = Translation(symbols, statement, sizes, _with_sizes(values, sizes), {}, 0)
    for position, clause in enumerate(statement.clauses):
        for at in symbols.over(*translation.axes(clause.conclusion, *clause.assumptions)):
            if sorts_of(place) == sorts_of(indices(at)):
                at = symbols.with_indices(at, place)
            goals = list(clause_goals(translation, position, clause, at))
            defined = [goal.claim for goal in goals if not goal.is_conclusion]
            for goal in (goal for goal in goals if goal.is_conclusion):
                assumed = [hypothesis.relation for hypothesis in goal.hypotheses]
                found.append((tidy(goal.claim, since), assumed + defined))
    return found


def induction(
    symbols: Symbols,
    smaller: Smaller,
    sizes: Mapping[Size, Axis],
    values: Mapping[str, Tensor],
    number: int,
    place: Sequence[int] = (),
) -> Schema:
    """The statement itself, where one of its numbers is smaller by at least 1 and not negative.

    A number cannot fall so for ever. `certificate.check` sees that it is the same one each time.
    """
    claim, premises = instance(symbols, smaller.lemma, sizes, values, number, place)
    less = values[smaller.name]()
    return claim, [*premises, Relation(less), Relation(smaller.value - less - 1)]


_INSTANCE = {"sizes": "sizes", "values": "tensors", "number": "whole", "place": "place"}
_SHARED = {
    "definition": Rule(definition, {"of": "application", "name": "text", "number": "whole"}),
    "instance": Rule(instance, {"lemma": "lemma", **_INSTANCE}),
    "induction": Rule(induction, {"on": "smaller", **_INSTANCE}),
}
SCHEMAS: Mapping[str, Rule] = ChainMap(_SHARED, theories.RULES)
"""Every schema, by the name under which it is stored."""
