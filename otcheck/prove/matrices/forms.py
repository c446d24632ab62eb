"""The matrices that are known to be semidefinite, and their quadratic forms."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from flint import fmpq

from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import Application, Position, Tensor, delta
from otcheck.kernel.proof.terms import Poly, Relation, zero
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.instances import array_key
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, monomial, reachable
from otcheck.prove.matrices import bounds, diagonal_forms, steps
from otcheck.prove.matrices.bounds import Bound
from otcheck.prove.matrices.folding import any_entry, by_rules, orthogonality
from otcheck.prove.matrices.networks import indices_of, units
from otcheck.prove.squares.vectors import components
from otcheck.prove.tactic import TacticError

MAX_FORMS, MAX_PARTS = 8, 4
"""For one goal, and of the terms of one matrix that are tried on their own."""


@dataclass(frozen=True, eq=False)
class Form:
    """matrix = Σₖ wₖ qₖ qₖᵀ, where `sign` says that wₖ is positive or not negative."""

    matrix: Tensor
    basis: Tensor
    k: Position
    sign: Node
    rules: Sequence[tuple[Node, Poly]]
    """The rules by which the two sides of that equation become the same."""

    @property
    def axis(self) -> Position:
        return self.matrix.axes[0]

    @property
    def is_definite(self) -> bool:
        return self.sign.fact.relation.kind == ">"

    @property
    def is_plain(self) -> bool:
        """Whether its matrix is one term."""
        return len(self.matrix.entries[0].terms) == 1

    def inner(self, task: Task, u: Poly, v: Poly, i: Position) -> Poly:
        """uᵀ M v, for two vectors that are given by their entries at i."""
        j = task.symbols.fresh_like(i)
        return (u * self.matrix(i, j) * v.rename(dict(zip(i, j, strict=True)))).total(i + j)

    def square(self, task: Task, u: Poly, i: Position) -> Node:
        """That uᵀ M u ≥ 0: it is the sum of wₖ (qₖ · u)²."""
        j, k = task.symbols.fresh_like(i), task.symbols.fresh_like(self.k)
        square = task.prover.evident("square", (self.basis(i, k) * u).total(i), False).node
        both = u * u.rename(dict(zip(i, j, strict=True)))
        products = [self._weighted(square, k), times(self._entry(task, i, j), both, i + j)]
        return nodes.combine(task.symbols, Relation(self.inner(task, u, u, i)), products)

    def trace_with(self, task: Task, other: "Form") -> Poly:
        return task.symbols.total(
            self.matrix.axes, lambda i, j: self.matrix(i, j) * other.matrix(i, j)
        )

    def positive_trace(self, task: Task, other: "Form") -> Node:
        """That tr(M N) ≥ 0: it is the sum of wₖ qₖᵀ N qₖ."""
        ((i, j, k),) = task.symbols.over(*[self.axis] * 3)
        square = other.square(task, self.basis(i, k), i)
        rest = times(self._entry(task, i, j), other.matrix(i, j), i + j)
        claim = Relation(self.trace_with(task, other))
        return nodes.combine(task.symbols, claim, [self._weighted(square, k), rest])

    def _weighted(self, node: Node | None, k: Position) -> Product:
        names = dict(zip(self.k, k, strict=True))
        return Product(fmpq(1), Poly.of(1), [(self.sign, names), (node, {})], k)

    def _entry(self, task: Task, i: Position, j: Position) -> Node:
        weights = Tensor((self.axis,), self.k, (self.sign.fact.relation.poly,))
        product = spectra.composed(task.symbols, self.basis, weights, self.basis)
        if node := by_rules(task, *self.rules).derived(zero(self.matrix(i, j) - product(i, j))):
            return node
        raise TacticError

    def positive_square(self, task: Task, u: Poly, i: Position, length: Node) -> Node | None:
        """That uᵀ M u > 0, from |u|² > 0: it is at least the least weight times that."""
        symbols, w = task.symbols, self.sign.fact.relation.poly
        least = symbols.define("extreme", -1, Tensor((self.axis,), self.k, (w,)))
        above = task.prover.apply("definition", least, "positive", 0, by=lambda _: self.sign)
        bound = steps.fact(task, least, "bound")
        if not (above and bound and (bound := steps.restated(task, bound, Relation(w - least())))):
            return None
        rest = symbols.tensor(
            self.matrix.axes, lambda a, b: self.matrix(a, b) - least() * delta(a, b)
        )
        square = Form(rest, self.basis, self.k, bound, self.rules).square(task, u, i)
        claim = Relation(self.inner(task, u, u, i), ">")
        return nodes.combine(symbols, claim, [times(square), signs.product([above, length])])


def of_bound(task: Task, bound: Bound) -> Form | None:
    eigen, k, slope, offset, node = bound
    if (product := steps.fact(task, eigen, "product")) is None:
        return None
    (A,), Q = eigen.arguments, spectra.array(eigen, "basis")
    matrix = task.symbols.tensor(A.axes, lambda i, j: slope * A(i, j) + offset * delta(i, j))
    return Form(matrix, Q, k, node, [*orthogonality(task, eigen), (product, Q.entries[0])])


def of_function(task: Task, function: Application) -> Form | None:
    """A root, an exponential or a power, whose weights have an evident sign."""
    symbols, eigen = task.symbols, spectra.eigen(task.symbols, function.arguments[0])
    if (spectral := steps.fact(task, function, "spectral")) is None:
        return None
    F, Q, k = spectra.array(function), spectra.array(eigen, "basis"), bounds.place(task, eigen)
    rules = [(spectral, any_entry(function)), *orthogonality(task, eigen)]
    w = by_rules(task, *rules).reduced(
        symbols.total(F.axes, lambda i, j: Q(i, k) * F(i, j) * Q(j, k))
    )
    for claim in (Relation(w, ">"), Relation(w)):
        if symbols.is_evident(claim):
            return Form(F, Q, k, nodes.combine(symbols, claim, []), rules)
    return None


def of_inverses(task: Task, x: Poly) -> Iterator[Form]:
    """The inverses of semidefinite matrices. For a square, the form of the matrix itself serves."""
    for inverse in (y for y in _functions(task, [x]) if y.definition.kind == "inv"):
        if form := _semidefinite(task, inverse.arguments[0]):
            weight = task.symbols.define("inverse", None, form.sign.fact.relation.poly)
            sign = signs.fact(task, weight, "sign", form.sign)
            if sign and (node := diagonal_forms.of_symbol(task, inverse, "value", False)):
                X = spectra.array(inverse)
                yield Form(X, form.basis, form.k, sign, [(node, X.entries[0])])


def parts_of(task: Task, A: Tensor) -> list[Tensor]:
    """The terms of a sum of matrices, without their numbers, but for multiples of the identity."""
    (entry,) = A.entries
    cores = (tuple(f for f in term if f[1]) for term in entry.terms)
    parts = dict.fromkeys(Poly([(core, 1)]) for core in cores if indices_of(core) >= {*A.own})
    parts.pop(task.symbols.tensor(A.axes, delta)(*task.symbols.with_indices(A.axes, A.own)), None)
    return [Tensor(A.axes, A.own, (x,)) for x in parts] if len(parts) <= MAX_PARTS else []


def at_hand(task: Task, *polys: Poly) -> list[Form]:
    """The forms that bear on these polynomials, each once."""
    found: dict[Hashable, Form] = {}
    for form in filter(None, _every(task, polys)):
        key = array_key(form.matrix)
        if form.matrix.entries[0].terms and (key not in found or form.is_definite):
            found[key] = form
    return list(found.values())[:MAX_FORMS]


def _every(task: Task, polys: Sequence[Poly]) -> Iterator[Form | None]:
    symbols = task.symbols
    present = {x.number for x in reachable(symbols, *polys) if _is_array(x)}
    known = [*bounds.assumed(task)]
    known += filter(None, (bounds.at_end(task, end) for x in polys for end in bounds.ends(task, x)))
    for bound in known:
        own = reachable(symbols, *bound.eigen.definition.arguments[0].entries)
        if not present.isdisjoint(x.number for x in own):
            yield of_bound(task, bound)
    for function in _functions(task, polys):
        A = function.arguments[0]
        if function.definition.kind != "inv":
            yield of_function(task, function)
        if function.definition.kind in ("inv", "sqrtm"):
            for matrix in (A, *(parts_of(task, A) if len(A.entries[0].terms) > 1 else ())):
                yield _semidefinite(task, matrix)


def _is_array(application: Application) -> bool:
    return application.definition.kind != "variable" or bool(application.roles()["value"].axes)


def _functions(task: Task, polys: Sequence[Poly]) -> list[Application]:
    """The matrix functions in the polynomials, or in the argument of such a function."""
    found: dict[tuple[int, Position], Application] = {}
    pending = list(polys)
    while pending:
        for x, _, _ in applications(task.symbols, pending.pop(0), "inv", *steps.FUNCTIONS):
            if steps.is_general(x) and min(x.at, default=0) >= 0 and (x.number, x.at) not in found:
                found[x.number, x.at] = x
                pending += x.arguments[0].entries
    return list(found.values())


def _semidefinite(task: Task, A: Tensor) -> Form | None:
    bound = bounds.shown(task, A, ">=") if steps.may_be_symmetric(task, A) else None
    return bound and of_bound(task, bound)


def signs_within(task: Task, x: Poly) -> Iterator[Node | None]:
    """The signs of the quadratic forms and traces of which x has functions, as numbers."""
    symbols = task.symbols
    functions = [
        y for y in reachable(symbols, x) if y.definition.kind in ("log", "exp", "inverse", "part")
    ]
    inside = (term for y in functions if not y.at for term in y.argument().terms)
    sums = dict.fromkeys(monomial(y) for term in inside for y in components(term))
    for y in islice((y for y in sums if _may_be_square(task, y)), MAX_PARTS):
        yield task.side(Relation(y))


def _may_be_square(task: Task, x: Poly) -> bool:
    """Whether a term has a matrix, and each of its vectors an even number of times."""
    (term,) = x.terms
    vectors = Counter(symbol for symbol, at, _ in units(term) if len(at) == 1)
    return any(len(at) > 1 for _, at, _ in term) and all(n % 2 == 0 for n in vectors.values())


def gaps(task: Task) -> Iterator[Node | None]:
    """α ≤ β, from αI ⪯ A ⪯ βI: the sum of two forms is a multiple of the identity."""
    assumed = (of_bound(task, bound) for bound in bounds.assumed(task)[:MAX_FORMS])
    for first, second in combinations(filter(None, assumed), 2):
        if first.axis == second.axis:
            ((i, j),) = task.symbols.over(first.axis, first.axis)
            total = first.matrix(j, j) + second.matrix(j, j)
            if total.constant is None and total.free.isdisjoint(j):
                entries = [times(y.square(task, delta(i, j), i)) for y in (first, second)]
                yield nodes.combine(task.symbols, Relation(total), entries)
