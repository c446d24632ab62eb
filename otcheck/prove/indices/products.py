"""Writing a goal as a combination of products of facts.

The search works backwards. Each term of the goal is matched against the terms of the facts, and
each product whose sign helps brings new terms to match, cheapest first. Whenever the products have
grown by half, a linear program looks for weights.
"""

import heapq
import math
from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from itertools import combinations, count, product
from operator import mul
from typing import TYPE_CHECKING, NamedTuple, Protocol

from flint import fmpq

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.proof.goals import Hypothesis
from otcheck.kernel.proof.naming import Block, free_index, same_sort, sort_of
from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import NON_NEGATIVE, POSITIVE
from otcheck.kernel.proof.terms import Poly, Relation, Term, normal, renamed
from otcheck.kernel.proof.theories import StandardSymbols
from otcheck.kernel.proof.work import spend
from otcheck.prove.indices import costs, nodes
from otcheck.prove.indices.budget import WorkBudget
from otcheck.prove.indices.linear_program import weigh
from otcheck.prove.indices.matching import (
    Pattern,
    bulk,
    degree,
    matches,
    opened,
    parted,
    patterns,
    readings,
)
from otcheck.prove.indices.models import Sharpness
from otcheck.prove.indices.nodes import HINTED, Candidate, Node
from otcheck.prove.tactic import attempt

if TYPE_CHECKING:
    from highspy import Highs

FIRST_BATCH, BATCH_GROWTH = 20, 1.6
"""A linear program is solved at this many products, and whenever they have grown by this factor."""
DROPPED_PER_PRODUCT = 3
"""How many products the float models may drop, for each that the effort allows."""
MAX_RETRIES = 12
"""How often the weights may turn out to use a fact whose side conditions fail."""
SIDE_SHARE = 0.9
"""Of the work that is left, for the side conditions of one fact."""
MAX_GUESSES = 30
"""The most choices for the indices that a match leaves open. With more, none is tried."""
MAX_SECOND_TERMS = 6
"""The most terms of an inequality that is the second factor of a product."""
MAX_SQUARE_DEGREE = 6
"""The highest degree of a term that is read as the cross term of a square."""
CONSTANT = -1
"""Stands for the symbol of a fact's constant term."""

Summed = tuple[int, ...]
Factors = tuple[tuple[Candidate, dict[int, int]], ...]
"""The facts of a product, each with the values of its indices."""
Way = tuple[float, int, Pattern]
"""To answer a term: its price, its turn among those of equal price, and what to match."""


class ProverState(Protocol):
    symbols: StandardSymbols
    budget: WorkBudget
    bounds: set[Hypothesis]

    @property
    def solver(self) -> "Highs": ...

    def evident(self, rule: str, *arguments: Hashable) -> Candidate: ...


class Column(NamedTuple):
    """A product, which is a column of the linear program: Σ sign · multiplier · Π factors."""

    poly: Poly
    cost: float
    is_strict: bool
    sign: int
    multiplier: Term
    factors: Factors
    summed: Summed


class Combiner:
    """One search. It can be taken up again, also after it has run out of its share of the work."""

    def __init__(
        self,
        prover: ProverState,
        claim: Relation,
        facts: Sequence[Candidate],
        sharpness: Sharpness | None = None,
    ) -> None:
        self.prover, self.symbols, self.budget = prover, prover.symbols, prover.budget
        self.claim, self.sharpness = claim, sharpness
        facts = [x for x in facts if claim.kind != "==" or x.relation.kind == "=="]
        self.facts = facts
        self.by_symbol: dict[int, list[Pattern]] = {}
        for fact in facts:
            spend(1 + len(fact.relation.poly.terms) // 4)
            if fact.relation.kind != "!=":
                for pattern in patterns(self.symbols, fact):
                    factors = pattern.core or pattern.scalars
                    key = factors[-1][0] if factors else CONSTANT
                    self.by_symbol.setdefault(key, []).append(pattern)
        self.fitting: dict[tuple[frozenset[int], bool], list[Pattern]] = {}
        """For the symbols of a term, and whether it is a constant."""
        self.at_hand = sorted(claim.poly.free.union(*(x.fixed for x in facts)))
        """The free indices that a product may have."""
        self.bulk = max((bulk(self.symbols, term) for term in claim.poly.terms), default=0)
        self.made: set[Hashable] = set()
        self.columns: list[Column] = []
        self.dropped = 0
        """How many products were positive in a float model where the goal is sharp."""
        self.seen: set[tuple[Term, int]] = set()
        """The terms that have turned up, each with its sign."""
        self.degrees: set[int] = set()
        """Those of the positive terms among them."""
        self.guesses: dict[Hashable, list[dict[int, int]]] = {}
        self.queue: list[tuple[float, int, Callable[..., None], tuple[object, ...]]] = []
        self.order, self.weighed, self.retries = count(), 0, 0
        self.has_had_weights = False
        """If not, no side condition has been tried, and the search has depended on no context."""
        self.postponed: set[Candidate] = set()
        """The facts whose side conditions ran out of work in the present call of `search`."""
        self._enqueue(claim.poly, 1, 0.0)
        if claim.kind == ">":
            for fact in facts:
                if fact.relation.kind == ">" and fact.relation.poly.free <= fact.fixed:
                    self._push(0.0, Combiner._add, (), ((fact, {}),), (), 1)

    def search(self, effort: int) -> Node | None:
        """Goes on from where it last stopped, until there are `effort` products."""
        has_new_facts = bool(self.postponed)
        self.postponed.clear()
        while True:
            due = min(max(FIRST_BATCH, BATCH_GROWTH * self.weighed), effort)
            most_dropped = DROPPED_PER_PRODUCT * effort
            while self.queue and len(self.columns) < due and self.dropped < most_dropped:
                # The share ends between two actions, so that none is lost.
                self.budget.spend()
                cost, _, action, arguments = heapq.heappop(self.queue)
                action(self, cost, *arguments)
            if len(self.columns) == self.weighed and not has_new_facts:
                return None
            node, has_new_facts = self._solve(), False
            self.weighed = len(self.columns)
            if node:
                return node

    def _push(self, cost: float, action: Callable[..., None], *arguments: object) -> None:
        """A bound method as the action would make a cycle, for the garbage collector to find."""
        spend(1)
        heapq.heappush(self.queue, (cost, next(self.order), action, arguments))

    def _enqueue(self, x: Poly, sign: int, cost: float) -> None:
        """Queues the terms of sign · x, which is what remains to be matched."""
        for term, c in x.terms.items():
            key = term, sign if c.p > 0 else -sign
            if key not in self.seen:
                self.seen.add(key)
                if key[1] > 0:
                    self.degrees.add(degree(term))
                self._push(cost, Combiner._expand, *key)

    def _patterns(self, term: Term) -> list[Pattern]:
        """A fact's constant term matches only a constant: Σ r = 1 would multiply everything."""
        symbols = frozenset([f[0] for f in term])
        if (found := self.fitting.get(key := (symbols, self._is_constant(term)))) is None:
            keys = [*sorted(symbols), CONSTANT] if self._is_constant(term) else sorted(symbols)
            listed = [x for symbol in keys for x in self.by_symbol.get(symbol, ())]
            found = self.fitting[key] = [x for x in listed if x.symbols <= symbols]
            spend(len(listed) // 16)
        return [x for x in found if not x.fact.failed]

    def _is_constant(self, term: Term) -> bool:
        return not parted(self.symbols, term)[0]

    def _expand(self, cost: float, term: Term, sign: int) -> None:
        """Queues each way to answer a term."""
        self.budget.charge(0.5)
        summand, summed = opened(term)
        excess = bulk(self.symbols, term) - self.bulk
        is_inequality = self.claim.kind != "=="
        is_surplus = sign > 0 and is_inequality and self._is_signed(term)
        base = cost + costs.SURPLUS if is_surplus else cost
        has_core, ways = not self._is_constant(term), []
        for pattern in self._patterns(term):
            fact, core, _, _, _, growth, shrinks = pattern
            if fact.cost == HINTED and core:
                price = cost + HINTED
            elif shrinks and fact.cost < costs.ORDINARY:
                price = cost + costs.SIMPLIFICATION
            else:
                price = base + fact.cost
                if (above := excess + growth) > 0:
                    price += costs.GROWTH * (growth if excess > 0 else above)
                    price += costs.EXCESS * above
                if not core:
                    is_equation = fact.relation.kind == "=="
                    doubts = has_core, is_equation, is_equation and fact.is_obscure
                    price += costs.CONSTANT_MATCH * doubts.count(True)
            ways.append((price, next(self.order), pattern))
        spend(len(ways))
        self._offer(sorted(ways, reverse=True), summand, summed, sign)
        if is_inequality:
            self._push(base + costs.GUESSED_SQUARE, Combiner._squares, term, sign)
        if is_surplus:
            self._push(base + costs.ONE_OF_A_SUM, Combiner._one_of_the_sum, summand, summed)
            self._push(base, Combiner._with_its_twin, summand, summed)

    def _offer(self, ways: list[Way], term: Term, summed: Summed, sign: int) -> None:
        """Most ways to answer a term are never tried, so only the cheapest is in the queue."""
        if ways:
            price, turn, _ = ways[-1]
            heapq.heappush(self.queue, (price, turn, Combiner._match, (ways, term, summed, sign)))

    def _match(self, cost: float, ways: list[Way], term: Term, summed: Summed, sign: int) -> None:
        """Answers a term of this sign in the last of these ways."""
        pattern = ways.pop()[2]
        self._offer(ways, term, summed, sign)
        fact, sign = pattern.fact, sign * pattern.sign
        is_equation = fact.relation.kind == "=="
        for names, multiplier, left in matches(pattern, term, summed):
            stands = is_equation or (sign > 0 and self._is_signed(multiplier))
            for full, guessed in self._completions(fact, names, left):
                factors, total = ((fact, full),), cost + costs.GUESSED_INDEX * guessed
                if stands:
                    self._push(total, Combiner._add, multiplier, factors, left, sign)
                if multiplier and not is_equation:
                    later = total + costs.SEEKING_SECOND_INEQUALITY
                    self._push(later, Combiner._pair, multiplier, factors, left, sign)

    def _one_of_the_sum(self, cost: float, summand: Term, summed: Summed) -> None:
        """A sum of non-negative terms is at least any one of them: multiply by 1 - δ."""
        for j, i in product(summed, (*self.at_hand, *summed)):
            if same_sort(i, j) and (i not in summed or i < j):
                fact = self.prover.evident("distinct", i, j)
                self._add(cost, summand, ((fact, {}),), summed, 1)

    def _with_its_twin(self, cost: float, summand: Term, summed: Summed) -> None:
        """w u² and the same with two summed indices exchanged, w v², make w (u ± v)²."""
        w = tuple((s, at, 1) for s, at, n in summand if n % 2)
        half = tuple((s, at, n // 2) for s, at, n in summand)
        for i, j in combinations(summed, 2):
            swap = {i: j, j: i}
            if same_sort(i, j) and set(w) == set(renamed(w, swap)):
                u, v = (Poly([(normal(x), 1)]) for x in (half, renamed(half, swap)))
                if u != v:
                    for side in (1, -1):
                        fact = self.prover.evident("square", u + v * side, False)
                        self._add(cost, w, ((fact, {}),), summed, 1)

    def _is_signed(self, multiplier: Term) -> bool:
        return self.symbols.term_sign(multiplier) >= NON_NEGATIVE

    def _completions(
        self, fact: Candidate, names: dict[int, int], summed: Summed
    ) -> list[tuple[dict[int, int], int]]:
        """The indices that a match leaves open range over those at hand. Also gives their count."""
        if not (loose := tuple([i for i in fact.loose if i not in names])):
            return [(names, 0)]
        if (guesses := self.guesses.get(key := (loose, summed, bool(self.symbols.ranges)))) is None:
            guesses = self.guesses[key] = self._guesses(loose, summed)
        return [(names | guess, len(loose)) for guess in guesses]

    def _guesses(self, loose: tuple[int, ...], summed: Summed) -> list[dict[int, int]]:
        choices = []
        for i in loose:
            fitting = [j for j in (*summed, *self.at_hand) if same_sort(i, j)]
            if not fitting and self.symbols.ranges:
                # A mean over samples can cancel what is said of any one row.
                fitting = [free_index(Block.ARBITRARY, sort_of(i))]
            choices.append(fitting)
        if math.prod(map(len, choices)) > MAX_GUESSES:
            return []
        return [dict(zip(loose, choice, strict=True)) for choice in product(*choices)]

    def _pair(self, cost: float, term: Term, first: Factors, summed: Summed, sign: int) -> None:
        """Finds a second inequality inside the multiplier of the first."""
        self.budget.charge(0.2)
        taken = tuple(first[0][1].values())
        for pattern in self._patterns(term):
            fact = pattern.fact
            if pattern.sign != sign or fact.relation.kind == "==":
                continue
            if len(fact.relation.poly.terms) > MAX_SECOND_TERMS:
                continue
            for names, multiplier, left in matches(pattern, term, summed, taken):
                if not self._is_signed(multiplier):
                    continue
                for full, guessed in self._completions(fact, names, left):
                    price = (
                        cost
                        + fact.cost
                        - costs.SECOND_INEQUALITY_REBATE
                        + costs.GUESSED_INDEX * guessed
                    )
                    price += costs.GROWTH * pattern.growth
                    self._push(price, Combiner._add, multiplier, (*first, (fact, full)), left, 1)

    def _squares(self, cost: float, term: Term, sign: int) -> None:
        """Reads the term as w·u·v, and tries w (u ± v)² if w u² and w v² have turned up too."""
        summand, summed = opened(term)
        units = tuple((s, at, 1 if n > 0 else -1) for s, at, n in summand for _ in range(abs(n)))
        if not 1 <= len(units) <= MAX_SQUARE_DEGREE:
            return
        self.budget.charge(2 ** len(units) / 8)
        for u, v, w, degrees in readings(self.symbols, units):
            if degrees[0] != degrees[1] and not self.degrees.issuperset(degrees):
                continue
            sides = [normal(w + x + x, frozenset(summed)) for x in (u, v)]
            if sides[0] == sides[1] or all((side, 1) in self.seen for side in sides):
                a, b = (Poly([(normal(x), 1)]) for x in (u, v))
                for ratio in self._ratios(term, *sides):
                    fact = self.prover.evident("square", a + b * (sign * ratio), False)
                    self._add(cost, w, ((fact, {}),), summed, 1)

    def _ratios(self, cross: Term, *sides: Term) -> set[fmpq]:
        """Besides 1, the ratios of u to v that would use up the goal's own squares."""
        c, a, b = (abs(self.claim.poly.terms.get(x, fmpq(0))) for x in (cross, *sides))
        return {fmpq(1)} | ({c / (2 * a), 2 * b / c} if a and b and c else set())

    def _add(
        self, cost: float, multiplier: Term, factors: Factors, summed: Summed, sign: int
    ) -> None:
        """Makes a product, unless it is known or useless, and queues the terms that it brings."""
        self.budget.charge(1)
        try:
            value = _product(multiplier, factors, summed, sign)
        except RejectedError:
            return
        kinds = {fact.relation.kind for fact, _ in factors}
        is_strict = kinds == {">"} and sign > 0 and self.symbols.term_sign(multiplier) == POSITIVE
        unshown = frozenset([fact for fact, _ in factors if not fact.node])
        known = len(self.made)
        self.made.add((value, is_strict, unshown))
        if len(self.made) == known or not (value.terms or is_strict):
            return
        may_be_positive = value.terms and "==" not in kinds
        if self.sharpness and may_be_positive and self.sharpness.is_wasteful(value):
            self.dropped += 1
        else:
            self.columns.append(Column(value, cost, is_strict, sign, multiplier, factors, summed))
            self._enqueue(value, -1, cost)

    def _solve(self) -> Node | None:
        """Weighs the products, and again without each fact whose side conditions then fail."""
        while self.retries <= MAX_RETRIES:
            usable = [x for x in self.columns if self._is_usable(x)]
            self.budget.spend(5 + len(usable) / 8)
            prices = [(x.poly, self._price(x), x.is_strict) for x in usable]
            guesses = weigh(self.prover.solver, self.symbols, self.claim, prices)
            if not guesses:
                return None
            self.has_had_weights = True
            if all(self._establish(fact) for k in guesses[0] for fact, _ in usable[k].factors):
                return next(filter(None, (self._checked(usable, x) for x in guesses)), None)
            self.retries += 1
        return None

    def _is_usable(self, x: Column) -> bool:
        return not [fact for fact, _ in x.factors if fact.failed or fact in self.postponed]

    def _establish(self, fact: Candidate) -> bool:
        """Shows a fact's side conditions. Lack of work does not count against it in other goals."""
        if fact.node:
            return True
        budget, interruptions = self.budget, self.budget.interruptions
        if attempt(budget, SIDE_SHARE * budget.left, fact.established):
            return True
        fact.failed = budget.interruptions == interruptions
        if not fact.failed:
            self.postponed.add(fact)
        return False

    def _price(self, x: Column) -> float:
        """A domain's bound narrows the scope, and must not be cheap because it is large."""
        shown = [fact.node.fact for fact, _ in x.factors if fact.node]
        price = 1 + x.cost + (len(x.factors) - len(shown))
        if any(fact.hypotheses & self.prover.bounds for fact in shown):
            largest = max(map(abs, x.poly.terms.values()), default=1)
            return price * costs.BOUND_FACTOR * float(largest)
        return price

    def _checked(self, columns: list[Column], weights: dict[int, fmpq]) -> Node | None:
        products = []
        for k, weight in weights.items():
            x = columns[k]
            factors = [
                (f.node, {i: j for i, j in names.items() if i != j}) for f, names in x.factors
            ]
            if weight:
                multiplier = Poly([(normal(x.multiplier), x.sign)])
                products.append(Product(weight, multiplier, factors, x.summed))
        try:
            return nodes.combine(self.symbols, self.claim, products)
        except RejectedError:
            return None


def _product(multiplier: Term, factors: Factors, summed: Summed, sign: int) -> Poly:
    """Σ sign · multiplier · Π factors, with each term put in normal form only once.

    The multiplier has no summed index of its own, so none can clash with one of a fact.
    """
    facts = reduce(mul, [fact.at(names) for fact, names in factors])
    pairs = [(multiplier + term, c if sign > 0 else -c) for term, c in facts.terms.items()]
    return Poly.normalised(pairs, frozenset(summed))
