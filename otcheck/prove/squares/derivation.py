"""From multipliers and Gram matrices that depend on the parameters, to the steps of a proof."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.prove.indices import nodes
from otcheck.prove.indices.nodes import Candidate, Node, times
from otcheck.prove.squares.choice import complement
from otcheck.prove.squares.equations import Equations, Multiple
from otcheck.prove.squares.parameters import Parameters, shown
from otcheck.prove.squares.ratios import Ratio, common_denominator, evaluated
from otcheck.prove.squares.vectors import Block
from otcheck.prove.squares.weights import Weights
from otcheck.prove.tactic import TacticError


class VanishingError(TacticError):
    """A denominator is not negative, but may be 0."""

    def __init__(self, x: Poly, node: Node) -> None:
        self.x, self.node = x, node


class Signed(NamedTuple):
    """A monomial or a sum of evident sign, times the polynomials of some inequalities."""

    multiplier: Poly
    facts: tuple[Node, ...] = ()

    @property
    def value(self) -> Poly:
        x = self.multiplier
        for node in self.facts:
            x *= node.fact.relation.poly
        return x

    def product(self, *others: Node) -> Product:
        return Product(fmpq(1), self.multiplier, [(x, {}) for x in (*others, *self.facts)], ())


class Derivation:
    def __init__(self, parameters: Parameters, equations: Equations, weights: Weights) -> None:
        self.task, self.symbols, self.weights = parameters.task, parameters.symbols, weights
        self.parameters, self.equations = parameters, equations

    def squares(self, block: Block, rows: list[list[Ratio]]) -> Iterator[tuple[Ratio, Multiple]]:
        """Completes the squares. Pivots whose rows need no doubtful denominator go first."""
        parameters = self.parameters
        while live := [a for a, row in enumerate(rows) if row[a]]:
            shares = {a: [x / rows[a][a] for x in rows[a]] for a in live}
            scales = {a: common_denominator(x) for a, x in shares.items()}
            a = min(live, key=lambda a: (not parameters.is_positive(scales[a]), len(scales[a])))
            scale = Ratio(scales[a])
            pairs = zip(shares[a], block.vectors, strict=True)
            vector = sum((parameters.poly((c * scale).top) * u for c, u in pairs), Poly())
            yield rows[a][a] / scale**2, block.space.square(self.task, self.weights, vector)
            rows = complement(rows, a)
        if any(x for row in rows for x in row):
            raise TacticError

    def node(self, weighted: Sequence[tuple[Ratio, Multiple]]) -> Node | None:
        """The goal, given that it is the sum of these wherever the parameters' equations hold."""
        claim, parameters = self.task.claim, self.parameters
        denominator = common_denominator([parameters.one, *(c for c, _ in weighted)])
        if evaluated(denominator, parameters.samples)[0] < 0:
            denominator = -denominator
        divisor = self._signed(denominator, ">")
        products, total = [], Poly()
        for c, x in weighted:
            weight = (c * Ratio(denominator)).top
            if any(fact.relation.kind == "==" for fact, _ in x.factors):
                signed = Signed(parameters.poly(weight))
            else:
                signed = self._signed(weight, ">=")
            facts = tuple((Candidate.of(node), dict[int, int]()) for node in signed.facts)
            x = Multiple(x.multiplier * signed.multiplier, x.factors + facts, x.summed)
            products.append(_product(x))
            total += x.value
        rest = claim.poly * divisor.value - total
        products += map(_product, self.equations.used_on(rest))
        rest = self.equations.simplified(rest)
        node = nodes.combine(
            self.symbols, Relation(claim.poly * divisor.value - rest, claim.kind), products
        )
        for elimination in parameters.eliminations:
            rest, scale, count, cofactor = elimination.remainder(rest)
            if cofactor.terms:
                factor = Signed(scale, (elimination.is_positive,) * count)
                divisor = Signed(divisor.multiplier * scale, divisor.facts + factor.facts)
                products = [factor.product(node), times(elimination.equation, cofactor)]
                scaled = Relation(claim.poly * divisor.value - rest, claim.kind)
                node = nodes.combine(self.symbols, scaled, products)
        if divisor.value == 1:
            return node if node.fact.relation == claim else None
        positive = Relation(divisor.value, ">")
        reasons = {node.fact.relation: node}
        if divisor.facts:
            reasons[positive] = nodes.combine(self.symbols, positive, [divisor.product()])
        return self.task.prover.apply("divide", claim, divisor.value, by=reasons.get)

    def _signed(self, x: fmpq_mpoly, kind: str) -> Signed:
        """That x has this relation to 0, factor by factor. The samples tell each factor's sign."""
        constant, factors = x.factor()
        multiplier, facts, mixed = Poly.of(1), list[Node](), Poly.of(1)
        for factor, power in factors:
            values = evaluated(factor, self.parameters.samples)
            y = self.parameters.poly(factor)
            if (values < 0).all():
                y, constant = -y, constant * (-1) ** power
            if self.symbols.holds_by_signs(Relation(y, kind)):
                multiplier *= y**power
                continue
            has_sign = (values < 0).all() or (values > 0).all()
            if kind == ">" and has_sign:
                facts += [self._shown(y, kind)] * power
                continue
            if power > 1:
                square = self.task.prover.apply("square", y, kind == ">", by=self.task.side)
                if square is None:
                    raise TacticError
                facts += [square] * (power // 2)
            if power % 2 and has_sign:
                facts.append(self._shown(y, kind))
            elif power % 2:
                mixed *= y
        if mixed != 1 or constant < 0:
            facts.append(self._shown(mixed if constant > 0 else -mixed, kind))
        return Signed(multiplier * abs(constant), tuple(facts))

    def _shown(self, x: Poly, kind: str) -> Node:
        if ">" in (kind, self.task.claim.kind) and (node := shown(self.task, Relation(x, ">"))):
            return node
        if (node := shown(self.task, Relation(x))) is None:
            raise TacticError
        if kind == ">":
            raise VanishingError(x, node)
        return node


def _product(x: Multiple) -> Product:
    factors = []
    for fact, names in x.factors:
        if (node := fact.established()) is None:
            raise TacticError
        factors.append((node, {i: j for i, j in names.items() if i != j}))
    return Product(fmpq(1), x.multiplier, factors, x.summed)
