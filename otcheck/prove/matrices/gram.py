"""A goal as multiples of its assumptions, plus quadratic forms uᵀ M u of semidefinite matrices.

This is the problem of `prove.squares`, up to the rules of a rewriter, and with a further Gram
matrix for each form. Its vectors are the pieces into which the terms can be cut.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations_with_replacement, islice
from typing import NamedTuple

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.proof import naming
from otcheck.kernel.proof.naming import numbered, sort_of, sorts_of
from otcheck.kernel.proof.symbols import Position, delta
from otcheck.kernel.proof.terms import Poly, Relation, Term
from otcheck.prove.indices.nodes import Candidate, Node
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import monomial
from otcheck.prove.matrices import forms, steps
from otcheck.prove.matrices.forms import Form
from otcheck.prove.matrices.networks import Cut, cuts, indices_of
from otcheck.prove.matrices.rewriting import Rewriter
from otcheck.prove.squares.equations import Equations, Multiple
from otcheck.prove.squares.problem import Problem
from otcheck.prove.squares.vectors import MAX_SUMMED, Block, Reader, Space
from otcheck.prove.squares.weights import Weights
from otcheck.prove.tactic import OutOfWorkError, TacticError

MAX_VECTORS, MAX_SOLUTIONS = 14, 2
WORK_TO_READ = 10


def by_forms(task: Task, rewriter: Rewriter, known: Sequence[Form]) -> Node | None:
    task.budget.spend(WORK_TO_READ)
    problem = _Problem(task, rewriter, known)
    for solution in islice(problem.solutions(), MAX_SOLUTIONS):
        try:
            if node := problem.derived(solution):
                return node
        except OutOfWorkError:
            raise
        except (TacticError, RejectedError):
            continue
    return None


class _Folded(Equations):
    """The rewriter goes first, and again once a squared length has been written out."""

    def __init__(self, task: Task, rewriter: Rewriter) -> None:
        super().__init__(task)
        self._rewriter = rewriter
        self.replaced = {
            x: term for x, term in self.replaced.items() if x not in task.context.facts
        }

    def simplified(self, x: Poly) -> Poly:
        return self._rewriter.reduced(super().simplified(x))

    def used_on(self, x: Poly) -> list[Multiple]:
        used = super().used_on(x)
        for weight, multiplier, factors, summed in self._rewriter.reduce(super().simplified(x))[1]:
            facts = tuple((Candidate.of(node), dict(names)) for node, names in factors)
            used.append(Multiple(multiplier * weight, facts, summed))
        return used


class _Place(NamedTuple):
    """Vectors are given by their entries at `along`. Their products are summed over `outer`."""

    along: Position
    outer: Position
    weight: Term


class _FormSpace(NamedTuple):
    """The inner product Σ w uᵀ M v."""

    task: Task
    form: Form
    place: _Place

    def inner(self, u: Poly, v: Poly) -> Poly:
        along, outer, weight = self.place
        return (monomial(weight) * self.form.inner(self.task, u, v, along)).total(outer)

    def square(self, task: Task, weights: Weights, u: Poly) -> Multiple:
        along, outer, weight = self.place
        fact = Candidate.of(self.form.square(task, u, along))
        return weights.times(weight, Multiple(Poly.of(1), ((fact, {}),), outer))


class _Problem(Problem):
    def __init__(self, task: Task, rewriter: Rewriter, known: Sequence[Form]) -> None:
        self._rewriter, self._forms = rewriter, known
        more = [self._numbers(x) for x in known]
        super().__init__(task, _Folded(task, rewriter), more)

    @staticmethod
    def _numbers(form: Form) -> Poly:
        """Has the parameters of a form, as the coefficients of its terms."""
        return form.matrix.entries[0].total(form.matrix.own)

    def _blocks(self) -> list[Block]:
        """A side condition has too small a share of the work to pay for its terms."""
        if self.task.is_side:
            return self._with_forms()
        with self.task.budget.pricing_terms():
            return self._with_forms()

    def _with_forms(self) -> list[Block]:
        spaces: dict[Space | _FormSpace, list[Poly]] = {}
        for place, vectors in self._vectors().items():
            spaces[Space(place.along + place.outer, place.weight)] = vectors
            for form in self._forms:
                if form.axis == sorts_of(place.along) and indices_of(place.weight).isdisjoint(
                    place.along
                ):
                    spaces[_FormSpace(self.task, form, place)] = vectors
        if self.task.claim.kind == ">":
            self._add(x for space in spaces.items() for x in self._positive(*space))
        self._add(self._traces())
        # An equation such as that of a marginal may have hidden a square of the goal as written.
        blocks, plain = [], [self.parameters.core(term) for term in self.task.claim.poly.terms]
        for space, vectors in self._useful(spaces).items():
            if isinstance(space, Space) and all(_is_short(space.inner(u, u)) for u in vectors):
                plain += [
                    term for u in vectors for v in vectors for term in space.inner(u, v).terms
                ]
            elif vectors:
                pairs = ((a, b) for b in range(len(vectors)) for a in range(b + 1))
                products = {
                    (a, b): self.form(space.inner(vectors[a], vectors[b])) for a, b in pairs
                }
                blocks.append(Block(space, vectors, products))
        cores = [core for block in blocks for x in block.products.values() for core in x]
        return Reader(self.weights, [*self.cores, *cores, *plain], self.form).blocks() + blocks

    def _vectors(self) -> dict[_Place, list[Poly]]:
        found: dict[_Place, dict[Poly, None]] = {}
        axes = [form.axis for form in self._forms]
        if axes:
            # A projection such as X (XᵀX)⁻¹ Xᵀ acts along another axis than its form does.
            axes += sorted(
                {(sort_of(i),) for core in self.cores for i in indices_of(core) if i < 0}
            )
        for axis in dict.fromkeys(axes):
            for cut in (x for core in self.cores for x in cuts(self.task.symbols, core, axis)):
                place, sides = self._placed(cut)
                found.setdefault(place, {}).update(dict.fromkeys(sides))
            along = tuple(numbered(axis, naming.Block.WEIGHT).values())
            # An entry of a matrix is its form at two unit vectors.
            for j in self._rows(axis):
                found.setdefault(_Place(along, (), ()), {})[delta(along, j)] = None
        return {place: list(vectors)[:MAX_VECTORS] for place, vectors in found.items()}

    def _placed(self, cut: Cut) -> tuple[_Place, list[Poly]]:
        """A weight of unknown sign goes with the left side."""
        names = numbered(cut.along + cut.outer, naming.Block.WEIGHT)
        w, u, v = (x.rename(names) for x in (cut.weight, cut.left, cut.right))
        (weight,) = w.terms
        if not self.weights.admits(weight):
            weight, u = (), u * w
        own = tuple(names.values())
        sides = [self._rewriter.reduced(x) for x in (u, v)]
        vectors = [monomial(self.parameters.core(term)) for x in sides for term in x.terms]
        return _Place(own[: len(cut.along)], own[len(cut.along) :], weight), vectors

    def _rows(self, axis: Position) -> Iterable[Position]:
        free = sorted(self.task.claim.poly.free)
        matrices = {f[0] for x in self._forms for t in x.matrix.entries[0].terms for f in t}
        factors = [f for t in self.task.claim.poly.terms for f in t if f[0] in matrices]
        return [(i,) for i in free if sorts_of([i]) == axis and any(i in f[1] for f in factors)]

    def _useful(
        self, spaces: dict[Space | _FormSpace, list[Poly]]
    ) -> dict[Space | _FormSpace, list[Poly]]:
        """Without the vectors whose squares have a term that nothing else could cancel."""
        squares: dict[tuple[Space | _FormSpace, Poly], set[Term]] = {}
        for space, u in ((x, u) for x in spaces for u in spaces[x]):
            # A square may be longer than the kernel's normal form allows.
            with suppress(RejectedError):
                squares[space, u] = set(self.form(space.inner(u, u)))
        known = set(self.cores)
        while True:
            counts = Counter(core for cores in squares.values() for core in cores)
            kept = {
                key: cores
                for key, cores in squares.items()
                if cores and all(core in known or counts[core] > 1 for core in cores)
            }
            if len(kept) == len(squares):
                return {x: [u for u in spaces[x] if (x, u) in kept] for x in spaces}
            squares = kept

    def _traces(self) -> Iterator[Multiple]:
        """tr(M N) ≥ 0 for two forms, or a form and an inverse, where the problem has its terms."""
        task, known = self.task, {(), *self.cores}
        if not any(map(_is_trace, known)):
            return
        every = [*self._forms, *forms.of_inverses(task, task.claim.poly)]
        for first, second in combinations_with_replacement(every, 2):
            if first.axis == second.axis:
                claim = Relation(first.trace_with(task, second))
                if self.form(claim.poly).keys() <= known:
                    justify = partial(first.positive_trace, task, second)
                    fact = Candidate(claim, justify, fixed=frozenset(claim.poly.free))
                    yield Multiple(Poly.of(1), ((fact, {}),))

    def _positive(self, space: Space | _FormSpace, vectors: list[Poly]) -> Iterator[Multiple]:
        """The squares of vectors that are not 0, in a definite form."""
        if isinstance(space, Space) or space.place[1:] != ((), ()) or not space.form.is_definite:
            return
        task, along = self.task, space.place.along
        for u in vectors:
            claim = Relation(space.inner(u, u), ">")
            if self.form(claim.poly).keys() <= {*self.cores} and (length := self._length(u, along)):
                justify = partial(space.form.positive_square, task, u, along, length)
                fact = Candidate(claim, justify, fixed=frozenset(claim.poly.free))
                yield Multiple(Poly.of(1), ((fact, {}),))

    def _length(self, u: Poly, along: Position) -> Node | None:
        """That |u|² > 0, for a vector that is no product."""
        claim = Relation((u * u).total(along), ">")
        if any(len(term) > 1 for term in u.terms):
            return None
        return self._rewriter.derived(claim) or steps.shown(self.task, claim)


def _is_trace(term: Term) -> bool:
    """Whether it is a sum over matrices alone."""
    return bool(term) and all(len(at) > 1 and max(at) < 0 for _, at, _ in term)


def _is_short(square: Poly) -> bool:
    """Whether `Reader` finds the vector of this square by itself."""
    return all(sum(i < 0 for i in indices_of(term)) <= MAX_SUMMED for term in square.terms)
