"""The Cauchy–Schwarz inequality in a semidefinite form, where the goal has one of its lengths."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import mul
from typing import NamedTuple

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.proof.naming import sort_of
from otcheck.kernel.proof.symbols import NON_NEGATIVE, Tensor, delta
from otcheck.kernel.proof.terms import Poly, Relation, Term
from otcheck.kernel.proof.theories import StandardSymbols, spectra
from otcheck.prove.indices.instances import array_key
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, monomial, outside_sums
from otcheck.prove.matcher import relevance
from otcheck.prove.matrices import steps
from otcheck.prove.matrices.forms import Form
from otcheck.prove.matrices.networks import closed, joined_to, opened
from otcheck.prove.matrices.rewriting import Rewriter
from otcheck.prove.squares.equations import is_length
from otcheck.prove.squares.vectors import components
from otcheck.prove.tactic import attempt

MAX_VECTORS, MAX_TRIED = 20, 3
REMAINDER_SHARE = 0.7


class Pair(NamedTuple):
    """Two vectors, and the matrix of their inner product."""

    A: Tensor
    x: Tensor
    y: Tensor


class Instance(NamedTuple):
    """A lemma that says small ≤ large at these values."""

    id: str
    values: dict[str, Tensor | Poly]
    small: Poly
    large: Poly


def has_lengths(task: Task) -> bool:
    """Whether the goal has the root of a sum, or a product of two sums."""
    x = task.claim.poly
    roots = (root for root, _, _ in outside_sums(task.symbols, x, "root"))
    return any(map(is_length, roots)) or any(len(components(term)) > 1 for term in x.terms)


class Comparison:
    def __init__(self, task: Task, rewriter: Rewriter, forms: Sequence[Form]) -> None:
        self.task, self.symbols, self.rewriter, self.forms = task, task.symbols, rewriter, forms
        self.goal = rewriter.reduced(task.claim.poly)
        self.roots = self._roots_in(self.goal)
        facts = (x.relation.poly for x in task.context.facts if not x.loose)
        self.every_root = self._roots_in(*facts) | self.roots
        self.sums = {
            y for term in self.goal.terms for x in components(term) for y in monomial(x).terms
        }
        """The sums of which the terms of the goal are products."""

    def _roots_in(self, *polys: Poly) -> dict[Poly, Poly]:
        """By their folded arguments."""
        found = (y for x in polys for y, _, _ in outside_sums(self.symbols, x, "root"))
        return {self.rewriter.reduced(x.argument()): x() for x in found if is_length(x)}

    def shown(self) -> Node | None:
        task = self.task
        for instance, multiplier, remainder in islice(self._plausible(), MAX_TRIED):
            work = REMAINDER_SHARE * task.budget.left
            rest = attempt(task.budget, work, partial(task.exactly, remainder))
            if rest and (node := steps.from_lemma(task, instance.id, **instance.values)):
                return self.rewriter.derived(task.claim, times(rest), times(node, multiplier))
        return None

    def _plausible(self) -> Iterator[tuple[Instance, Poly, Poly]]:
        """The multiples of instances that cancel an inner product, and leave something true."""
        seen = set[Poly]()
        for x in (y for pair in self._pairs() for y in self._instances(pair)):
            small = Relation(-x.small)
            for use in relevance.uses(self.symbols, self.goal, small, frozenset(x.small.free))[:1]:
                remainder = self.rewriter.reduced(use.remainder - use.multiplier * x.large)
                if not use.summed and remainder not in seen:
                    seen.add(remainder)
                    if not self.task.seems_false(Relation(remainder)):
                        yield x, use.multiplier, remainder

    def _instances(self, pair: Pair) -> Iterator[Instance]:
        A, x, y = pair
        cross, first, second = (self._inner(A, *z) for z in ((x, y), (x, x), (y, y)))
        if (a := _root_of(self.symbols, first, self.roots)) is None:
            small, large = map(self.rewriter.reduced, (cross * cross, first * second))
            yield Instance("form-lagrange", {"A": A, "x": x, "y": y}, small, large)
            return
        b = _root_of(self.symbols, second, self.every_root) or self.symbols.root(second, 2)
        for side in (1, -1):
            signed = self.symbols.map(partial(mul, side), y)
            values: dict[str, Tensor | Poly] = {"A": A, "x": x, "y": signed, "a": a, "b": b}
            yield Instance("form-cauchy-schwarz", values, cross * side, a * b)

    def _inner(self, A: Tensor, x: Tensor, y: Tensor) -> Poly:
        self.task.budget.spend(1)
        return self.rewriter.reduced(self.symbols.total(A.axes, lambda i, j: x(i) * A(i, j) * y(j)))

    def _occurs(self, x: Poly) -> bool:
        sums = [y for term in x.terms for z in components(term) for y in monomial(z).terms]
        return bool(sums) and self.sums.issuperset(sums)

    def _is_length(self, A: Tensor, x: Tensor) -> bool:
        square = self._inner(A, x, x)
        return _root_of(self.symbols, square, self.roots) is not None or (
            not self.roots and self._occurs(square)
        )

    def _pairs(self) -> Iterator[Pair]:
        """The goal has the length of the first vector, and its inner product with the second."""
        for term in sorted(self.sums):
            yield from (x for x in self._weighted(term) if self._is_length(x.A, x.x))
        for A in (form.matrix for form in self.forms):
            vectors = self._vectors(A)
            anchors = [x for x in vectors if self._is_length(A, x)]
            for y in (*anchors, *(y for y in vectors if y not in anchors)):
                for x in anchors:
                    if x is not y and self._occurs(self._inner(A, x, y)):
                        yield Pair(A, x, y)

    def _vectors(self, A: Tensor) -> list[Tensor]:
        """The vectors that the statement writes, and their images under the inverse of A."""
        found = [x for x in _written(self.task) if x.axes == A.axes[:1]]
        for inverse, _, _ in applications(self.symbols, sum(self.roots, self.goal), "inv"):
            if not inverse.at and array_key(inverse.arguments[0]) == array_key(A):
                X = spectra.array(inverse)
                found += [_image(self.task, X, x) for x in found]
        reduced = (self.symbols.map(self.rewriter.reduced, x) for x in found)
        return list({array_key(x): x for x in reduced}.values())[:MAX_VECTORS]

    def _weighted(self, term: Term) -> Iterator[Pair]:
        """Each way to read a term as Σ w x y, with a weight that is not negative."""
        factors, summed = opened(self.symbols, term)
        for i in summed:
            links, here = {*summed} - {i}, [n for n, f in enumerate(factors) if i in f[1]]
            sides = {
                frozenset({n, *joined_to(factors, (*links & {*factors[n][1]},), links)})
                for n in here
            }
            parts = [closed([factors[n] for n in side], links) for side in sorted(sides, key=min)]
            vectors = [x for x in parts if self.symbols.sign(x) < NON_NEGATIVE]
            if len(vectors) == 2 and sum(map(len, sides)) == len(factors):
                w = math.prod((x for x in parts if x not in vectors), start=Poly.of(1))
                axis, j = (sort_of(i),), self.symbols.fresh_like([i])
                A = Tensor((axis, axis), (i, *j), (w * delta((i,), j),))
                x, y = (Tensor((axis,), (i,), (z,)) for z in vectors)
                yield from (Pair(A, x, y), Pair(A, y, x))


def _root_of(symbols: StandardSymbols, square: Poly, roots: dict[Poly, Poly]) -> Poly | None:
    """A multiple of one of these roots."""
    for argument, root in roots.items():
        if square.terms and argument.terms.keys() == square.terms.keys():
            term = next(iter(square.terms))
            ratio = square.terms[term] / argument.terms[term]
            if ratio > 0 and square == argument * ratio:
                return root * symbols.root(Poly.of(ratio), 2)
    return None


def _image(task: Task, A: Tensor, x: Tensor) -> Tensor:
    return task.symbols.tensor(
        x.axes, lambda i: task.symbols.total(x.axes, lambda j: A(i, j) * x(j))
    )


def _written(task: Task) -> list[Tensor]:
    """The vectors among the steps of the statement."""
    if "written vectors" not in task.prover.cache:
        translation, found = task.prover.setting.translation({}), []
        for step in range(len(translation.steps)):
            with suppress(NoMeaningError, RejectedError), translation.collecting():
                if [type(axis) for axis in translation.axes(step)] == [tuple]:
                    found.append(translation.whole(step))
        task.prover.cache["written vectors"] = found
    return task.prover.cache["written vectors"]
