"""Equations that each replace one of their terms, wherever it is a part of another term."""

import math
from collections.abc import Iterator, Sequence

from flint import fmpq

from otcheck.kernel.proof.naming import Block, freed
from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import POSITIVE, Symbols
from otcheck.kernel.proof.terms import DELTA, Poly, Relation, Term, renamed, zero
from otcheck.prove.indices import nodes
from otcheck.prove.indices.matching import Match, matches, parted, patterns
from otcheck.prove.indices.nodes import Candidate, Node, times
from otcheck.prove.indices.prover import Prover
from otcheck.prove.indices.reading import monomial, reachable
from otcheck.prove.matrices import steps
from otcheck.prove.matrices.networks import indices_of
from otcheck.prove.matrices.symmetry import Symmetries
from otcheck.prove.tactic import TacticError

OPENED = Block.STORED_SUM + 100
"""The first name of an index that was summed over, in a term that is being rewritten."""
MAX_STEPS = 600
"""For one polynomial. Rules may go round in a circle."""
WORK_PER_STEP = 0.4
SPECTRAL_WEIGHT = fmpq(1, 8)
"""Less than a matrix, so that no assumed equation undoes an unfolding."""
ROOT_SURPLUS = fmpq(1, 64)
"""By how much √A √A outweighs A."""

Step = tuple[Poly, list[Product]]
"""A polynomial, and the products by which what it replaces exceeds it."""


def scaled(products: Sequence[Product], c: fmpq | int) -> list[Product]:
    return [x._replace(weight=x.weight * c) for x in products]


def places(symbols: Symbols, part: Term, fixed: frozenset[int], term: Term) -> tuple[Match, ...]:
    """Where a term has this part. Its summed indices get names that no goal has."""
    names = {i: freed(i, OPENED) for i in indices_of(term) if i < 0}
    fact = Candidate(Relation(Poly([(part, 1)])), lambda: None, fixed=fixed)
    (pattern,) = patterns(symbols, fact)
    return matches(pattern, renamed(term, names), tuple(sorted(names.values())))


class Rule:
    """An equation, divided by the coefficient and the positive numbers of its leading term."""

    def __init__(self, symmetries: Symmetries, node: Node, lead: Term) -> None:
        self._symmetries, self._symbols = symmetries, symmetries.symbols
        x, (core, numbers) = node.fact.relation.poly, parted(self._symbols, lead)
        scale = monomial((s, at, -n) for s, at, n in numbers) * (1 / x.terms[lead])
        if scale != 1:
            node = nodes.combine(self._symbols, zero(x * scale), [times(node, scale)])
        (self.lead,) = monomial(core).terms
        self.node, self.symbols = node, {f[0] for f in core}
        self.spellings = list(dict.fromkeys(symmetries.spellings(self.lead)))
        self._fixed, self._nodes = node.fact.fixed, {self.lead: node}

    def steps(self, term: Term) -> Iterator[Step]:
        """One for each place where the term has the leading term."""
        for spelling in self.spellings:
            for names, multiplier, summed in places(self._symbols, spelling, self._fixed, term):
                node = self._spelled(spelling)
                product = Product(fmpq(1), monomial(multiplier), [(node, names)], summed)
                yield Poly([(term, 1)]) - value(product), [product]

    def _spelled(self, spelling: Term) -> Node:
        if spelling not in self._nodes:
            x = self.node.fact.relation.poly + Poly([(spelling, 1), (self.lead, -1)])
            there, back = (self._symmetries.standard(y)[1] for y in (spelling, self.lead))
            products = [times(self.node), *there, *scaled(back, -1)]
            self._nodes[spelling] = nodes.combine(self._symbols, zero(x), products)
        return self._nodes[spelling]


class Order:
    """Which term of an equation is the one to replace. It does not change under transposition."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols, self._weights = symbols, dict[int, fmpq]()

    def __call__(self, term: Term) -> tuple[fmpq, list[int], int]:
        indexed = [f for f in term if f[1] and f[0] != DELTA]
        weight = sum((self._weight(s) * abs(n) for s, _, n in indexed), fmpq(0))
        present = sorted((s for s, _, n in indexed for _ in range(abs(n))), reverse=True)
        return weight, present, sum(abs(n) for _, at, n in parted(self._symbols, term)[0] if not at)

    def _weight(self, symbol: int) -> fmpq:
        if symbol not in self._weights:
            weight, meaning = fmpq(1), self._symbols.meanings[symbol]
            x = self._symbols.definitions[meaning.definition] if meaning else None
            if x and x.kind in ("eigen", "svd"):
                weight = SPECTRAL_WEIGHT
            elif x and x.kind == "sqrtm":
                terms = (term for entry in x.arguments[0].entries for term in entry.terms)
                weight = max((self(term)[0] for term in terms), default=fmpq(0)) / 2 + ROOT_SURPLUS
            self._weights[symbol] = weight
        return self._weights[symbol]

    def lead(self, x: Poly, fixed: frozenset[int] = frozenset()) -> Term | None:
        """The heaviest term, if there is one, and it has each index for which x is general."""
        ranked = sorted(x.terms, key=self, reverse=True)
        if not ranked or (ranked[1:] and self(ranked[0]) == self(ranked[1])):
            return None
        lead = ranked[0]
        is_usable = indices_of(lead) and all(f[0] != DELTA for f in lead)
        return lead if is_usable and x.free - fixed <= indices_of(lead) else None


class Rewriter:
    """Takes the first rule that applies, and in the end the standard spelling of each term."""

    def __init__(self, prover: Prover, symmetries: Symmetries, rules: Sequence[Rule] = ()) -> None:
        self.prover, self.symbols, self.symmetries = prover, prover.symbols, symmetries
        self.rules = list(rules)
        self.order: Order = prover.cache.setdefault("order of terms", Order(self.symbols))
        self._steps: dict[Term, Step | None] = {}

    def with_rules(self, rules: Sequence[Rule]) -> "Rewriter":
        return Rewriter(self.prover, self.symmetries, rules)

    def replacing(self, node: Node, symbol: int) -> Rule:
        """The rule for the heaviest term of an equation that has this symbol."""
        terms = (x for x in node.fact.relation.poly.terms if any(f[0] == symbol for f in x))
        return Rule(self.symmetries, node, max(terms, key=self.order))

    def introducing(self, node: Node, symbol: int) -> Rule | None:
        """The rule for a term of an equation that lacks this symbol, and has all its indices.

        Under a trace, a term and its transpose would replace each other, so those come last.
        """
        x = node.fact.relation.poly
        terms = [t for t in x.terms if all(f[0] not in (symbol, DELTA) for f in t)]
        ranks = {t: self.order(t) for t in terms if x.free <= indices_of(t)}
        every = list(ranks.values())
        lead = max(ranks, key=lambda t: (every.count(ranks[t]) == 1, ranks[t]), default=None)
        return Rule(self.symmetries, node, lead) if lead else None

    def add(self, node: Node, longest: float = math.inf, may_define: bool = False) -> bool:
        """Makes a rule of what the others leave of an equation, if that has a leading term."""
        node = self.reduced_node(node)
        x = node.fact.relation.poly
        lead = (may_define and self._defined(x)) or self.order.lead(x, node.fact.fixed)
        if lead is None or len(self.order(lead)[1]) > longest:
            return False
        self.rules.append(Rule(self.symmetries, node, lead))
        self._steps = {term: step for term, step in self._steps.items() if step}
        return True

    def _defined(self, x: Poly) -> Term | None:
        """A variable that x = 0 defines: an array in terms of others, or a number as a constant."""
        for term in sorted(x.terms, key=self.order, reverse=True):
            match term:
                case ((symbol, at, 1),) if sorted(at) == sorted(x.free):
                    rest = Poly(pair for pair in x.terms.items() if pair[0] != term)
                    if not at and (rest.constant is None or self.symbols.signs[symbol] == POSITIVE):
                        continue
                    found = self.symbols.application(symbol, at)
                    is_variable = found and found[0].definition.kind == "variable"
                    others = {y.number for y in reachable(self.symbols, rest)}
                    is_new = not any(
                        steps.has(rule.node.fact.relation.poly, symbol) for rule in self.rules
                    )
                    if found and is_variable and is_new and found[0].number not in others:
                        return term
        return None

    def reduce(self, x: Poly) -> Step:
        terms, products, count = dict(x.terms), list[Product](), 0
        while pending := [term for term, c in terms.items() if c and self._step(term)]:
            for term in pending:
                c, step = terms.pop(term), self._step(term)
                if c and step:
                    products += scaled(step[1], c)
                    for other, d in step[0].terms.items():
                        terms[other] = terms.get(other, 0) + c * d
            if (count := count + len(pending)) > MAX_STEPS:
                raise TacticError
        return Poly(terms.items()) if products else x, products

    def reduced(self, x: Poly) -> Poly:
        return self.reduce(x)[0]

    def reduced_node(self, node: Node) -> Node:
        x, kind = node.fact.relation
        if kind == "!=":
            return node
        rest, products = self.reduce(x)
        if not products:
            return node
        products = [times(node), *scaled(products, -1)]
        return nodes.combine(self.symbols, Relation(rest, kind), products)

    def derived(self, claim: Relation, *given: Product) -> Node | None:
        """The claim, if it exceeds these products by what reduces to terms of an evident sign."""
        rest, products = self.reduce(claim.poly - sum(map(value, given), Poly()))
        kind = ">=" if given and claim.kind == ">" else claim.kind
        if not self.symbols.is_evident(Relation(rest, kind)):
            return None
        return nodes.combine(self.symbols, claim, [*given, *products])

    def _step(self, term: Term) -> Step | None:
        if term not in self._steps:
            self.prover.budget.spend(WORK_PER_STEP)
            present = {f[0] for f in term}
            fitting = (rule for rule in self.rules if rule.symbols <= present)
            step = next((x for rule in fitting for x in rule.steps(term)), None)
            step = step or self.symmetries.standard(term)
            self._steps[term] = step if step[1] else None
        return self._steps[term]


def value(product: Product) -> Poly:
    weight, multiplier, factors, summed = product
    parts = (node.fact.relation.poly.rename(names) for node, names in factors)
    return math.prod(parts, start=multiplier * weight).total(summed)
