"""The signs that the kernel finds evident on a region, found again with their proofs.

The kernel stores no reasons. This follows its methods, from facts that include the region's.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from otcheck.export.reals.intervals import Enclosures, signs_in
from otcheck.export.reals.knowledge import Knowledge
from otcheck.export.reals.proofs import Signed
from otcheck.export.reals.ranges import order_facts, range_facts
from otcheck.export.reals.spelling import Spelling
from otcheck.export.reals.steps import GapError, Steps, in_each_case, powered
from otcheck.export.reals.syntax import Formula, number, product
from otcheck.kernel.proof.reals.forms import Application, Form
from otcheck.kernel.proof.reals.signs import ANY, NEGATIVE, NONZERO, POSITIVE, ZERO, Signs

MAX_SPLIT = 5
"""The most factors of unknown sign whose signs are tried in every combination."""


class _Way(NamedTuple):
    """A formula that is identical to a given one, with facts on its parts."""

    shape: Formula
    facts: Sequence[Signed]
    split: Sequence[Formula] = ()


class SignProver(Knowledge):
    def __init__(self, steps: Steps, spelling: Spelling) -> None:
        super().__init__(steps, spelling)
        self._forget()

    def _forget(self) -> None:
        self._signs: dict[Form, Signed] = {}
        self._unfactored: dict[Form, Signed] = {}
        self._records: dict[Application, list[Signed]] = {}
        self.enclosures = Enclosures(self)

    # Taking in facts.

    def remember(self, form: Form, fact: Signed) -> None:
        """Keeps the signs of a polynomial, with those that it was seen to have before."""
        if form.rational is not None:
            self.steps.by_shape(fact.formula, [fact])
        elif fact.signs != ANY:
            before = self.signs(form)
            self.facts[form] = self._met(before, fact)
            if not before.signs <= fact.signs:
                self._forget()

    def learn(self, fact: Signed) -> None:
        """Takes in a fact on a formula in normal form, and what it says of the factors."""
        form = self.spelling.form(fact.formula)
        fact = self._met(self.signs(form), self.restated(fact))
        if form.rational is not None:
            return
        if form.factors != (1, [(form, 1)]):
            self._learn_factors(form, fact)
        if form.below == 1:
            self.remember(form, fact)

    def _learn_factors(self, form: Form, fact: Signed) -> None:
        whole = self.restated(fact, self._factored(form))
        for g, _ in form.factors[1] if 0 not in fact.signs else ():
            x = self.spelling(g)
            self.remember(g, self.steps.by_shape(x, [whole], [x]))
        rest = self._unsigned(form)
        facts, split = [whole, *self._of_factors(form)], self._split(rest)
        if rest:
            powers = [(g, 1 if fact.signs == ZERO else k) for g, k in rest]
            shape = product(self.spelling(g) ** k for g, k in powers)
            self.remember(
                self.spelling.form(shape), self.restated(self.steps.by_shape(shape, facts, split))
            )

    def reconsider(self) -> None:
        """A fact on a product may say more, now that more is known of its factors."""
        for fact in list(self.facts.values()):
            self.learn(fact)

    def examine(self, p: Form) -> None:
        """Tries every way to the signs of a polynomial, in the hope of a contradiction."""
        found = self.signs(p)
        for way in itertools.chain(self._ways(p), self._by_factors(p)):
            found = self._improved(found, way)

    def _met(self, first: Signed, second: Signed) -> Signed:
        if first.signs <= second.signs:
            return first
        return (
            second
            if second.signs <= first.signs
            else self.steps.by_shape(first.formula, [first, second])
        )

    # Signs of quotients and products.

    def signs(self, form: Form) -> Signed:
        if form not in self._signs:
            if form.below == 1:
                found = self._of_polynomial(form)
            else:
                found = self._best(
                    self.steps.by_shape(self.spelling(form), []), self._of_quotient(form)
                )
            self._signs[form] = found
            self._signs[form] = self._best(found, self._by_factors(form))
        return self._signs[form]

    def _best(self, found: Signed, ways: Iterator[_Way]) -> Signed:
        """Takes each way that rules out a sign, until only a strict one is left."""
        while found.signs not in (POSITIVE, NEGATIVE) and (way := next(ways, None)):
            found = self._improved(found, way)
        return found

    def _improved(self, found: Signed, way: _Way) -> Signed:
        if not found.signs <= in_each_case(way.facts, way.shape, way.split):
            with suppress(GapError):
                fact = self.steps.by_shape(way.shape, way.facts, way.split)
                return self._met(found, self.restated(fact, found.formula))
        return found

    def _of_quotient(self, form: Form) -> Iterator[_Way]:
        above, below = map(self._of_polynomial, form.parts)
        yield _Way(above.formula / below.formula, [above, below, self.signs(form.parts[1])])

    def _by_factors(self, form: Form) -> Iterator[_Way]:
        if form.rational is not None or form.factors == (1, [(form, 1)]):
            return
        facts, rest = self._of_factors(form), self._unsigned(form)
        yield _Way(self._factored(form), facts)
        if [k for _, k in rest] in ([], [1]) or not (split := self._split(rest)):
            return
        shape = product(self.spelling(g) ** k for g, k in rest)
        facts = [*facts, self.restated(self._of_polynomial(self.spelling.form(shape)), shape)]
        own = {g for g, _ in form.factors[1]}
        for g, fact in list(self.facts.items()):
            if g not in own and {h for h, _ in g.factors[1]} <= own:
                facts.append(self.restated(fact, self._factored(g)))
        yield _Way(self._factored(form), facts, split)

    def _factored(self, form: Form) -> Formula:
        content, factors = form.factors
        return product([number(content), *(self.spelling(g) ** k for g, k in factors)])

    def _of_factors(self, form: Form) -> list[Signed]:
        return [self._of_polynomial(g) for g, _ in form.factors[1]]

    def _unsigned(self, form: Form) -> list[tuple[Form, int]]:
        """The factors that have no strict sign, each with the exponent 1 or 2."""
        return [
            (g, 1 if k % 2 else 2)
            for g, k in form.factors[1]
            if powered(self._of_polynomial(g).signs, abs(k)) not in (POSITIVE, NEGATIVE)
        ]

    def _split(self, factors: Sequence[tuple[Form, int]]) -> list[Formula]:
        return [self.spelling(g) for g, _ in factors] if len(factors) <= MAX_SPLIT else []

    # Signs of polynomials.

    def _of_polynomial(self, p: Form) -> Signed:
        if p not in self._unfactored:
            found = self._unfactored[p] = self.facts.get(p) or self.steps.by_shape(
                self.spelling(p), []
            )
            if p.rational is None:
                self._unfactored[p] = self._best(found, self._ways(p))
        return self._unfactored[p]

    def _ways(self, p: Form) -> Iterator[_Way]:
        x = self.spelling(p)
        yield from self._by_facts(p)
        if not p.alone:
            yield _Way(x, [self._of_polynomial(self.algebra.form(s.generator)) for s in p.symbols])
        if signs_in(self.enclosures.interval(x)) != ANY:
            yield _Way(x, [self.enclosures.signs(x)])
        yield from self._by_multiples(p)

    def _by_facts(self, p: Form) -> Iterator[_Way]:
        """From each fact on a polynomial g such that p = a·g + b, for numbers a and b."""
        facts = list(self.facts.values())
        for symbol in p.applications if len(p.symbols) <= 2 else ():
            if symbol not in self._records:
                y = self.spelling.symbol(symbol)
                self._records[symbol] = [*range_facts(self, y), *order_facts(self, y)]
            facts += self._records[symbol]
        for fact in facts:
            g = self.spelling.form(fact.formula)
            if g.symbols == p.symbols:
                a = p.above.leading_coefficient() / g.above.leading_coefficient()
                if (b := (p - g * a).rational) is not None:
                    is_same = a == 1 and b == 0
                    yield _Way(
                        fact.formula if is_same else number(a) * fact.formula + number(b), [fact]
                    )

    def _by_multiples(self, p: Form) -> Iterator[_Way]:
        """From each fact on p times a constant that has roots, which the factors do not show."""
        shape = p.variables, len(p.above)
        alike = [g for g in self.facts if g is not p and (g.variables, len(g.above)) == shape]
        roots = [
            self.algebra.form(s.generator)
            for s in p.applications
            if s.kind == "root" and not s.variables
        ]
        subsets = (x for count in (1, 2, 3) for x in itertools.combinations(roots[:3], count))
        for subset, g in itertools.product(subsets, alike):
            factor = math.prod(subset, start=self.algebra.number(1))
            ratio, remainder = map(self.algebra.form, divmod((p * factor).above, g.above))
            if remainder.rational == 0 and not ratio.variables:
                a, b, fact = self.signs(ratio), self.signs(factor), self.facts[g]
                yield _Way(a.formula * fact.formula / b.formula, [a, b, fact])

    # Denominators that arithmetic with roots has made.

    def need(self, signs: Signs, x: Formula) -> Signed:
        form = self.spelling.form(x)
        if signs == NONZERO and 0 in self.signs(form).signs:
            self._seek_divisor(form)
        return super().need(signs, x)

    def _seek_divisor(self, form: Form) -> None:
        """A product of two divisors with roots may have other factors, once multiplied out."""
        divisors = [
            (g, fact)
            for g, fact in self.facts.items()
            if 0 not in fact.signs and any(s.kind == "root" for s in g.applications)
        ]
        wanted = {g for g, _ in form.factors[1]}
        for (g, first), (h, second) in itertools.combinations_with_replacement(divisors, 2):
            if wanted & {factor for factor, _ in (g * h).factors[1]}:
                self.learn(self.steps.by_shape(first.formula * second.formula, [first, second]))
