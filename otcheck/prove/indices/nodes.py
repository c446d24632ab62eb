"""A derivation as it grows: steps that the rules have accepted, and facts still to show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from flint import fmpq

from otcheck.kernel.proof import rules
from otcheck.kernel.proof.goals import Hypothesis
from otcheck.kernel.proof.rules import Fact, Product
from otcheck.kernel.proof.symbols import Symbols
from otcheck.kernel.proof.terms import Poly, Relation, renamed

HINTED = 0.3
"""The cost of a hinted fact, which is tried before any other, however large it is."""


@dataclass(frozen=True, eq=False)
class Node:
    rule: str
    arguments: Sequence[Any]
    reasons: Sequence["Node"]
    fact: Fact


def assume(symbols: Symbols, hypothesis: Hypothesis) -> Node:
    return Node("assume", hypothesis, (), rules.assume(symbols, *hypothesis))


def combine(symbols: Symbols, claim: Relation, products: Sequence[Product]) -> Node:
    """The factors of these products are nodes."""
    checked = [x._replace(factors=[(n.fact, names) for n, names in x.factors]) for x in products]
    reasons = [node for x in products for node, _ in x.factors]
    return Node("combine", products, reasons, rules.combine(symbols, claim, checked))


def cases(symbols: Symbols, x: Poly, if_positive: Node, otherwise: Node) -> Node:
    fact = rules.cases(symbols, x, if_positive.fact, otherwise.fact)
    return Node("cases", [x], [if_positive, otherwise], fact)


def times(node: Node, multiplier: Any = 1, summed: Sequence[int] = ()) -> Product:
    return Product(fmpq(1), Poly.of(multiplier), [(node, {})], tuple(summed))


@dataclass(eq=False)
class Candidate:
    """A fact that the search may use. Its side conditions are shown only once it has been used."""

    relation: Relation
    justify: Callable[[], Node | None]
    cost: float = 1.0
    """How reluctant the search is."""
    fixed: frozenset[int] = frozenset()
    node: Node | None = None
    failed: bool = False
    is_obscure: bool = False
    """Whether its symbols are neither in the goal nor variables."""
    patterns: Any = field(default=None, repr=False)

    _renamed: dict[Any, Poly] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, node: Node, cost: float = 0.6) -> "Candidate":
        return cls(node.fact.relation, lambda: node, cost, node.fact.fixed, node)

    @cached_property
    def loose(self) -> list[int]:
        return sorted(self.relation.poly.free - self.fixed)

    def at(self, names: dict[int, int]) -> Poly:
        """Its polynomial, with other names for some indices."""
        if (poly := self._renamed.get(key := tuple(names.items()))) is None:
            pairs = self.relation.poly.terms.items()
            poly = self._renamed[key] = Poly.normalised([(renamed(x, names), c) for x, c in pairs])
        return poly

    def established(self) -> Node | None:
        if self.node is None and not self.failed:
            # While its side conditions are sought, it cannot help to show them.
            self.failed = True
            try:
                self.node = self.justify()
            finally:
                self.failed = False
            self.failed = self.node is None
        return self.node


@dataclass(frozen=True, eq=False)
class Context:
    """What is at hand at one point of a proof."""

    facts: tuple[Candidate, ...] = ()
    hypotheses: frozenset[Hypothesis] = frozenset()
    splits: tuple[Poly, ...] = ()
    """Hinted conditions x > 0 that have not been split on yet."""
    cache: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def fixed(self) -> frozenset[int]:
        return frozenset().union(*(hypothesis.fixed for hypothesis in self.hypotheses))

    def assuming(self, symbols: Symbols, *hypotheses: Hypothesis) -> "Context":
        facts = (Candidate.of(assume(symbols, x)) for x in hypotheses)
        splits = tuple(
            x for x in self.splits if all(x not in (h[0].poly, -h[0].poly) for h in hypotheses)
        )
        return Context((*self.facts, *facts), self.hypotheses | set(hypotheses), splits)

    def knowing(self, *facts: Candidate, splits: tuple[Poly, ...] = ()) -> "Context":
        return Context(self.facts + facts, self.hypotheses, self.splits + splits)
