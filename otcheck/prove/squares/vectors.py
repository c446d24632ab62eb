"""Finding vectors of which the terms of a problem are the inner products Σ w u v.

A vector is a monomial with free indices, and may have sums of its own, as Ax has. It is found from
a term that is its square.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import NamedTuple, Protocol

from otcheck.kernel.proof import naming
from otcheck.kernel.proof.naming import numbered, sorts_of
from otcheck.kernel.proof.symbols import Definition, Symbols
from otcheck.kernel.proof.terms import Factor, Poly, Term, normal, renamed
from otcheck.kernel.proof.work import spend
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, monomial
from otcheck.prove.squares.equations import Multiple, is_length
from otcheck.prove.squares.parameters import Form
from otcheck.prove.squares.weights import Weights
from otcheck.prove.tactic import TacticError

MAX_OUTER, MAX_SUMMED = 3, 6
"""The most indices of an inner product, and of a term that is read as one."""
MAX_VECTORS = 16
"""With the same indices and weight."""


class InnerProduct(Protocol):
    def inner(self, u: Poly, v: Poly) -> Poly: ...

    def square(self, task: Task, weights: Weights, u: Poly) -> Multiple:
        """The inner product of u with itself, as a multiple of facts that shows its sign."""


class Space(NamedTuple):
    """The inner product Σ w u v over some indices, with a weight that is evidently not negative."""

    indices: tuple[int, ...]
    weight: Term

    def inner(self, u: Poly, v: Poly) -> Poly:
        return (monomial(self.weight) * u * v).total(self.indices)

    def square(self, task: Task, weights: Weights, u: Poly) -> Multiple:
        fact = task.prover.evident("square", u, False)
        return weights.times(self.weight, Multiple(Poly.of(1), ((fact, {}),), self.indices))


@dataclass
class Block:
    """Vectors, with the upper triangle of their inner products."""

    space: InnerProduct
    vectors: list[Poly]
    products: dict[tuple[int, int], Form]


class Length(NamedTuple):
    """value² = Σ weight · vector²."""

    indices: tuple[int, ...]
    weight: Term
    vector: Poly
    value: Poly


def components(term: Term, outer: Collection[int] = ()) -> list[Term]:
    """The sums of which a term is the product, once the `outer` of its summed indices are fixed."""
    groups: list[tuple[set[int], list[Factor]]] = []
    for factor in term:
        if inner := {i for i in factor[1] if i < 0 and i not in outer}:
            joined = [x for x in groups if x[0] & inner]
            groups = [x for x in groups if not x[0] & inner]
            factors = [f for x in joined for f in x[1]]
            groups.append((inner.union(*(x[0] for x in joined)), [*factors, factor]))
    return [tuple(factors) for _, factors in groups]


def square_roots(weights: Weights, term: Term) -> Iterator[tuple[Space, Poly]]:
    """Each way to read a term as Σ w u². The indices get the names that make w least."""
    summed = sorted({i for _, at, _ in term for i in at if i < 0})
    if len(summed) > MAX_SUMMED:
        return
    for count in range(min(len(summed), MAX_OUTER) + 1):
        for outer in combinations(summed, count):
            spend(1 + len(term))
            sums = components(term, outer)
            plain = [f for f in term if not any(f in x for x in sums)]
            weight = tuple((s, at, 1) for s, at, n in plain if n % 2)
            if len(sums) % 2 or not weights.admits(
                renamed(weight, numbered(outer, naming.Block.WEIGHT))
            ):
                continue
            half = tuple((s, at, n // 2) for s, at, n in plain if n // 2)
            for names in _least_names(outer, weight):
                counts = Counter(normal(renamed(x, names)) for x in sums)
                if all(n % 2 == 0 for n in counts.values()):
                    u = monomial(renamed(half, names))
                    for x, n in counts.items():
                        u *= Poly([(x, 1)]) ** (n // 2)
                    yield Space(tuple(names.values()), normal(renamed(weight, names))), u


def _least_names(indices: Sequence[int], weight: Term) -> list[dict[int, int]]:
    options = [numbered(order, naming.Block.WEIGHT) for order in permutations(indices)]
    keys = [(sorts_of(names), sorted(renamed(weight, names))) for names in options]
    return [names for names, key in zip(options, keys, strict=True) if key == min(keys)]


def as_length(weights: Weights, root: Poly, written: Sequence[Poly]) -> Length | None:
    """The vector of which a root is the length: a monomial, or one that the statement writes."""
    symbols = weights.symbols
    ((application, _, _),) = applications(symbols, root)
    x = application.argument()
    indexed = (tuple(f for f in term if f[1]) for term in x.terms)
    spaces = dict.fromkeys(space for term in indexed for space, _ in square_roots(weights, term))
    options = [y for term in x.terms for y in square_roots(weights, term) if len(x.terms) == 1]
    present = {f[0] for term in x.terms for f in term}
    for v in written:
        if {f[0] for term in v.terms for f in term} <= present:
            for space in spaces:
                for targets in permutations((*space.indices, *sorted(x.free)), len(v.free)):
                    if sorts_of(targets) == sorts_of(own := sorted(v.free)):
                        options.append((space, v.rename(dict(zip(own, targets, strict=True)))))
    for space, v in options:
        square = space.inner(v, v)
        if not space.indices or square.terms.keys() != x.terms.keys():
            continue
        term = next(iter(x.terms))
        ratio = square.terms[term] / x.terms[term]
        if (
            ratio > 0
            and square == x * ratio
            and (scale := symbols.root(Poly.of(ratio), 2).constant)
        ):
            return Length(*space, v * (1 / scale), root)
    return None


class Reader:
    """Groups the vectors of a problem into blocks, each of which gets a Gram matrix."""

    def __init__(
        self, weights: Weights, cores: Iterable[Term], form: Callable[[Poly], Form]
    ) -> None:
        self.symbols, self.form, self.cores = weights.symbols, form, dict.fromkeys(cores)
        self.spaces: dict[Space, dict[Poly, None]] = {}
        for term in (*self.cores, *_hidden_squares(self.symbols, self.cores)):
            for space, u in square_roots(weights, term):
                self.spaces.setdefault(space, {})[u] = None

    def blocks(self) -> list[Block]:
        found: list[Block] = []
        while self.spaces:
            # Taking out a mean adds to a space with fewer indices.
            space = max(self.spaces, key=lambda x: len(x.indices))
            vectors = list(self.spaces.pop(space))
            if len(vectors) > MAX_VECTORS:
                raise TacticError
            for other, some in self._parts(space, vectors):
                found += self._connected(other, some)
        return _without_repeats(found)

    def _parts(self, space: Space, vectors: list[Poly]) -> Iterator[tuple[Space, list[Poly]]]:
        """Orthogonal parts of the vectors, whose Gram matrices have no more freedom than needed."""
        for j in space.indices:
            mass = monomial(f for f in space.weight if j in f[1])
            total = self.form(mass.total([j]))
            if not any(map(components, total)) and self._take_means(space, vectors, j, mass):
                (k,) = numbered([j], naming.Block.WEIGHT + len(space.indices)).values()
                (weight,) = (monomial(space.weight) * mass.rename({j: k})).terms
                yield Space((*space.indices, k), weight), [u - u.rename({j: k}) for u in vectors]
                if total.keys() == {()}:
                    return
        for i, j in combinations(space.indices, 2):
            swap = {i: j, j: i}
            if naming.same_sort(i, j) and normal(renamed(space.weight, swap)) == space.weight:
                for side in (1, -1):
                    yield space, [u + u.rename(swap) * side for u in vectors]
                return
        yield space, vectors

    def _take_means(self, space: Space, vectors: list[Poly], j: int, mass: Poly) -> bool:
        """Whether the problem has a mean of these over j. If so, the means become vectors."""
        rest = tuple(f for f in space.weight if j not in f[1])
        names = _least_names([i for i in space.indices if i != j], rest)[0]
        lower = Space(tuple(names.values()), normal(renamed(rest, names)))
        forms = [(u, self.form((mass * u).total([j]).rename(names))) for u in vectors]
        means = dict.fromkeys(Poly([(core, 1)]) for _, x in forms for core in x)
        proper = [Poly([(core, 1)]) for u, x in forms if j in u.free for core in x]
        others = [*means, *self.spaces.get(lower, ())]
        if not any(self._is_known(self.form(lower.inner(u, v))) for u in proper for v in others):
            return False
        self.spaces.setdefault(lower, {}).update(means)
        return True

    def _is_known(self, x: Form) -> bool:
        return any(core in self.cores for core in x)

    def _connected(self, space: Space, vectors: list[Poly]) -> Iterator[Block]:
        """Two vectors share a block if the problem has their inner product."""
        distinct: list[Poly] = []
        for u in vectors:
            if u.terms and u not in distinct and -u not in distinct:
                distinct.append(u)
        products = {
            (a, b): self.form(space.inner(u, distinct[b]))
            for a, u in enumerate(distinct)
            for b in range(a, len(distinct))
        }
        groups = [{a} for a in range(len(distinct))]
        for (a, b), x in products.items():
            if a != b and self._is_known(x):
                joined = set[int]().union(*(group for group in groups if group & {a, b}))
                groups = [*(group for group in groups if not group & joined), joined]
        for group in map(sorted, groups):
            places = [(m, n) for n in range(len(group)) for m in range(n + 1)]
            own = {(m, n): products[group[m], group[n]] for m, n in places}
            yield Block(space, [distinct[a] for a in group], own)


def _hidden_squares(symbols: Symbols, cores: Collection[Term]) -> Iterator[Term]:
    """The squares that equations have replaced: of lengths, absolute values and reciprocals."""
    divisors = dict.fromkeys((s, at) for core in cores for s, at, n in core if n < 0)
    absolutes: dict[int, int] = {}
    for core in cores:
        for application, role, (symbol, at, _) in applications(symbols, Poly([(core, 1)])):
            definition, square = application.definition, (symbol, at, 2)
            if is_length(application):
                yield normal((square,))
            elif definition.kind == "inverse" and (inner := _only_term(definition)):
                names = dict(zip(definition.parameters, at, strict=True))
                yield normal((*core, (symbol, at, 1), *renamed(inner, names)))
            elif role == "absolute":
                weight = [f for f in core if f[1] and set(f[1]) <= set(at) and f[0] != symbol]
                others = [[(s, at, -1)] for s, own in divisors if sorts_of(own) == sorts_of(at)]
                yield from (normal((square, *x)) for x in ([], weight, *others))
                inner = _only_term(definition)
                if [f[1:] for f in inner] == [(definition.parameters, 1)]:
                    absolutes[inner[0][0]] = symbol
    for core in cores if absolutes else ():
        yield normal(tuple((s if n % 2 else absolutes.get(s, s), at, n) for s, at, n in core))


def _only_term(definition: Definition) -> Term:
    """Its argument, if that is one term without a sum. Otherwise there are no factors."""
    term, *others = definition.arguments[0].entries[0].terms
    return () if others or components(term) else term


def _without_repeats(blocks: list[Block]) -> list[Block]:
    """A block of one vector adds nothing, if its square is a single core that another's is too."""
    kept, squares = [], set[Term]()
    for block in sorted(blocks, key=lambda x: -len(x.vectors)):
        own = [x for (a, b), x in block.products.items() if a == b]
        single = {core for x in own if len(x) == 1 for core in x}
        if len(own) > 1 or (own[0] and not single & squares):
            kept.append(block)
        squares |= single
    return kept
