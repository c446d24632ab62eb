"""The facts of which a proof by squares may take multiples."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, product

from otcheck.kernel.proof.naming import Block, numbered, same_sort, sorts_of
from otcheck.kernel.proof.symbols import Tensor
from otcheck.kernel.proof.terms import Poly, Relation, Term, renamed
from otcheck.prove.indices import costs
from otcheck.prove.indices.instances import Values, instance
from otcheck.prove.indices.nodes import Candidate
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import monomial, outside_sums
from otcheck.prove.squares.equations import Equations, Multiple, has_sum, is_length, multiples_with
from otcheck.prove.squares.parameters import Parameters
from otcheck.prove.squares.vectors import Length, as_length, components, square_roots
from otcheck.prove.squares.weights import Weights
from otcheck.prove.squares.written import squared

MAX_INSTANCES = 4
"""The most instances of a fact about each entry, at the indices of the goal."""
MAX_LENGTHS = 6


def assumptions(task: Task, equations: Equations) -> Iterator[Multiple]:
    """The facts of the context. Those about each entry are taken at the indices of the goal."""
    at_hand = sorted(task.claim.poly.free | task.context.fixed)
    for fact in task.context.facts:
        if fact.relation.kind == "!=" or fact.failed or fact in equations.replaced:
            continue
        choices = list(product(*([j for j in at_hand if same_sort(i, j)] for i in fact.loose)))
        for choice in choices[:MAX_INSTANCES]:
            yield Multiple(Poly.of(1), ((fact, dict(zip(fact.loose, choice, strict=True))),))


def summed(
    equations: Equations, parameters: Parameters, weights: Weights, cores: Sequence[Term]
) -> Iterator[Multiple]:
    """Each fact about entries, or about a factor of one of these cores, times what is missing."""
    has_product = any(len(components(core)) > 1 for core in cores)
    for fact in parameters.task.context.facts:
        if fact.relation.kind == "!=" or fact.failed or fact in equations.replaced:
            continue
        if not (fact.loose or has_product) or parameters.are_all_of(fact.relation.poly):
            continue
        parts = [x for x in dict.fromkeys(map(parameters.core, fact.relation.poly.terms)) if x]
        for part, core in product(parts, cores):
            for x in multiples_with(fact, part, core):
                (term,) = x.multiplier.terms
                if fact.relation.kind == "==":
                    yield x
                elif weights.admits(term) and (len(fact.relation.poly.terms) > 1 or not term):
                    yield weights.times(term, x._replace(multiplier=Poly.of(1)))


def lengths(task: Task, polys: Sequence[Poly]) -> list[Poly]:
    """The roots of sums that stand outside any sum."""
    roots = (root for x in polys for root, _, _ in outside_sums(task.symbols, x, "root"))
    return list(dict.fromkeys(root() for root in roots if is_length(root)))[:MAX_LENGTHS]


def times_lengths(
    parameters: Parameters, facts: Sequence[Multiple], roots: Sequence[Poly]
) -> Iterator[Multiple]:
    """A fact that is linear in the lengths becomes one on their squares and products."""
    linear = {(), *(term for root in roots for term in root.terms)}
    for fact in facts:
        if set(map(parameters.core, fact.value.terms)) <= linear:
            yield from (fact.times(root) for root in roots)


def as_lengths(task: Task, weights: Weights, roots: Sequence[Poly]) -> list[Length]:
    """The roots that are lengths of known vectors. One alone has nothing to be compared with."""
    if len(roots) < 2:
        return []
    return [x for root in roots if (x := as_length(weights, root, squared(task.prover)))]


def triangles(task: Task, found: Sequence[Length]) -> Iterator[Multiple]:
    """The length of a sum or difference of some of the vectors is at most the sum of theirs."""
    for whole in found:
        others = [x for x in found if x is not whole and x[:2] == whole[:2]]
        for signs in product((0, 1, -1), repeat=len(others)):
            parts = [(x, sign) for x, sign in zip(others, signs, strict=True) if sign]
            if len(parts) > 1 and whole.vector == sum(x.vector * sign for x, sign in parts):
                total = sum((x.value for x, _ in parts), Poly())
                claim = Relation(total - whole.value)
                justify = partial(task.prover.apply, "powers", whole.value, total, 2, False)
                fixed = frozenset(claim.poly.free)
                fact = Candidate(claim, partial(justify, by=task.show), fixed=fixed)
                yield Multiple(Poly.of(1), ((fact, {}),))


def cauchy_schwarz(task: Task, found: Sequence[Length]) -> Iterator[Multiple]:
    """±⟨u, v⟩ ≤ ‖u‖ ‖v‖, for each two lengths under the same weights."""
    if len(found) < 2 or not (lemma := task.prover.library.get("cauchy-schwarz")):
        return
    for a, b in combinations(found, 2):
        if (a.indices, a.weight) != (b.indices, b.weight):
            continue
        for side in (1, -1):
            entries = {"w": monomial(a.weight), "x": a.vector, "y": b.vector * side}
            arrays = {
                k: Tensor((sorts_of(a.indices),), a.indices, (x,)) for k, x in entries.items()
            }
            values: Values = {**arrays, "a": a.value, "b": b.value}
            for fact in instance(task.prover, task.context, lemma, values, costs.ORDINARY):
                yield Multiple(Poly.of(1), ((fact, {i: i for i in fact.loose}),))


def lagrange(task: Task, weights: Weights, cores: Sequence[Term]) -> Iterator[Multiple]:
    """⟨u, v⟩² ≤ ‖u‖² ‖v‖² for written vectors with sums of their own, such as centred ones."""
    sums = [x for core in cores if len(parts := components(core)) > 1 for x in parts]
    spaces = dict.fromkeys(space for x in sums for space, _ in square_roots(weights, x))
    written = [u for u in squared(task.prover) if len(u.free) == 1] if spaces else []
    for indices, weight in (space for space in spaces if len(space.indices) == 1):
        (i,), (j,) = indices, numbered(indices, Block.WEIGHT + 1).values()
        vectors = [u.rename({k: i}) for u in written for k in u.free if same_sort(i, k)]
        for u, v in combinations(vectors[:MAX_LENGTHS], 2):
            if any(map(has_sum, (*u.terms, *v.terms))):
                minor = u * v.rename({i: j}) - u.rename({i: j}) * v
                square = task.prover.evident("square", minor, False)
                both = (*weight, *renamed(weight, {i: j}))
                yield weights.times(both, Multiple(Poly.of(1), ((square, {}),), (i, j)))
