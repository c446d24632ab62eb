"""The steps of logic at one point: equalities, signs by the shape of a formula, and hypotheses."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import TypeVar

from otcheck.export.reals.proofs import (
    COMPUTED,
    Application,
    Block,
    Equal,
    Holds,
    Point,
    Proof,
    Scope,
    Signed,
    by,
    listed,
    operation,
)
from otcheck.export.reals.syntax import NO_SIGN, Claim, Formula
from otcheck.kernel.proof.reals.signs import (
    ANY,
    NEGATIVE,
    POSITIVE,
    ZERO,
    Signs,
    plus,
    sign_of,
    squared,
    times,
)

P = TypeVar("P", bound=Proof)
Given = Sequence[tuple[Signs, Formula]]


class GapError(Exception):
    """Something that the kernel saw was not shown. The message is a noun phrase that names it."""


class ContradictionError(Exception):
    """A formula has no sign at all, so any claim holds."""

    def __init__(self, proof: Signed) -> None:
        self.proof = proof


def opposite(signs: Signs) -> Signs:
    return times(NEGATIVE, signs)


def powered(signs: Signs, n: int) -> Signs:
    if n == 0:
        return POSITIVE
    return signs if n % 2 else squared(signs)


def signs_of(given: Given, x: Formula) -> Signs:
    """As Coq's `signs_of` finds them."""
    parts = [signs_of(given, part) for part in x.parts] if x.is_arithmetic else []
    match x.head:
        case "Int":
            signs = sign_of(*x.data)
        case "Neg":
            signs = opposite(*parts)
        case "Inv":
            (signs,) = parts
        case "Pow":
            signs = powered(parts[0], *x.data)
        case "Add":
            signs = plus(*parts)
        case "Sub":
            signs = plus(parts[0], opposite(parts[1]))
        case "Mul" | "Div":
            signs = times(*parts)
        case _:
            signs = ANY
    return signs.intersection(*(known for known, y in given if y is x))


def in_each_case(facts: Sequence[Signed], x: Formula, split: Sequence[Formula] = ()) -> Signs:
    """The signs of x, over those choices of a sign for each of `split` that the facts allow."""
    found, known = NO_SIGN, [(fact.signs, fact.formula) for fact in facts]
    for choice in itertools.product((NEGATIVE, ZERO, POSITIVE), repeat=len(split)):
        given = [*zip(choice, split, strict=True), *known]
        if all(signs_of(given, y) for _, y in given):
            found |= signs_of(given, x)
    return found


class Steps:
    """Makes proofs about one point, within one scope."""

    def __init__(
        self, point: Point, scope: Scope, made: dict[Application, list[Proof]] | None = None
    ) -> None:
        self.point, self.scope = point, scope
        self._made = defaultdict(list) if made is None else made

    def inner(self, moves: bool = False) -> Steps:
        """A new scope, which may be about a new point."""
        scope = Scope(self.scope)
        if not moves:
            return Steps(self.point, scope, self._made)
        scope.introduced.append(point := Point(scope))
        return Steps(point, scope, self._made)

    def assume(self, hypothesis: P) -> P:
        self.scope.introduced.append(hypothesis)
        return hypothesis

    def _step(self, new: P) -> P:
        """An earlier proof of the same statement if one is in scope, and else the new one."""
        assert new.statement and new.reason
        for proof in self._made[new.statement]:
            if isinstance(proof, type(new)) and self.scope.is_within(proof.scope):
                return proof
        leaves = list(new.reason.leaves())
        if not any(isinstance(x, Block) for x in leaves):
            scopes = [x.scope for x in (self.point, *leaves) if isinstance(x, Proof | Point)]
            new.scope = max(scopes, key=lambda scope: scope.depth)
        self._made[new.statement].append(new)
        return new

    def signed(self, signs: Signs, x: Formula, reason: Application) -> Signed:
        statement = by("Signed", self.point, signs, x)
        proof = self._step(Signed(self.scope, statement, reason, formula=x, signs=signs))
        if not signs:
            raise ContradictionError(proof)
        return proof

    def equal(self, left: Formula, right: Formula, reason: Application) -> Equal:
        if left is right:
            reason = by("equal_refl", self.point, left)
        statement = by("Equal", self.point, left, right)
        return self._step(Equal(self.scope, statement, reason, left=left, right=right))

    def holds(self, claim: Claim, reason: Application) -> Holds:
        return self._step(Holds(self.scope, by("Holds", self.point, claim), reason, claim=claim))

    def as_signed(self, proof: Holds) -> Signed:
        """For a comparison, or a claim of signs."""
        claim = proof.claim
        reason = by("compared" if claim.head == "Compare" else "as_signed", proof)
        return self.signed(claim.signs, claim.subject, reason)

    # Equalities.

    def same(self, x: Formula) -> Equal:
        return self.equal(x, x, by("equal_refl", self.point, x))

    def turned(self, proof: Equal) -> Equal:
        return self.equal(proof.right, proof.left, by("equal_sym", proof))

    def chain(self, *links: Equal) -> Equal:
        def join(first: Equal, second: Equal) -> Equal:
            assert first.right is second.left
            if first.left is first.right:
                return second
            if second.left is second.right:
                return first
            return self.equal(first.left, second.right, by("equal_trans", first, second))

        return reduce(join, links)

    def congruent(self, x: Formula, *parts: Equal) -> Equal:
        """The operation of x, on equal parts."""
        left, right = x.of(*(p.left for p in parts)), x.of(*(p.right for p in parts))
        lemma = "equal_unary" if len(parts) == 1 else "equal_binary"
        return self.equal(left, right, by(lemma, operation(x), *parts))

    # Signs.

    def known(self, facts: Sequence[Signed]) -> Application:
        result = by("nothing", self.point)
        for fact in facts:
            result = by("also", fact, result)
        return result

    def by_shape(
        self,
        x: Formula,
        facts: Sequence[Signed],
        split: Sequence[Formula] = (),
        signs: Signs | None = None,
    ) -> Signed:
        """The signs that x has by the facts on its parts, or `signs` if those follow."""
        facts = [fact for fact in dict.fromkeys(facts) if fact.signs != ANY]
        found = in_each_case(facts, x, split)
        if signs is None or not found:
            signs = found
        if not found <= signs:
            raise GapError("a sign that the kernel finds evident")
        return self.signed(signs, x, by("by_signs", listed(split), self.known(facts), COMPUTED))

    def weakened(self, fact: Signed, signs: Signs) -> Signed:
        return self.by_shape(fact.formula, [fact], signs=signs)

    def backward(self, equality: Equal, fact: Signed) -> Signed:
        """The left side has the signs of the right."""
        assert equality.right is fact.formula
        if equality.left is equality.right:
            return fact
        return self.signed(fact.signs, equality.left, by("signed_equal", equality, fact))

    def forward(self, fact: Signed, equality: Equal) -> Signed:
        """The right side has the signs of the left."""
        return self.backward(self.turned(equality), fact)
