"""The lemmas on norms of matrices and on Bures that need no matching: a symbol gives their values.

Side conditions get them too, such as that the number under the root of Bures is not negative.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations

from otcheck.kernel.proof.naming import sort_of
from otcheck.kernel.proof.symbols import Application, Tensor
from otcheck.kernel.proof.terms import renamed
from otcheck.kernel.proof.theories.spectra import array, times
from otcheck.prove.indices import instances
from otcheck.prove.indices.instances import array_key
from otcheck.prove.indices.matching import opened
from otcheck.prove.indices.nodes import Candidate
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, monomial, reachable

NEEDED, LIKELY = 0.5, 0.8
"""The cost of a fact without which a term is not defined, and that of any other."""
MAX_MATRICES = 4
"""Bounds on single matrices are offered only to a goal with at most so many."""

Pair = tuple[Application, Application]
"""√A and √B."""


def of_singular_values(task: Task, facts: Sequence[Candidate]) -> Iterator[Candidate]:
    if not any(x.kind in ("svd", "norm") for x in task.symbols.definitions):
        return
    present = reachable(task.symbols, task.claim.poly)
    decompositions = [x for x in present if x.definition.kind == "svd"]
    pairs = [pair for svd in decompositions if (pair := _roots_in(svd))]
    if task.claim.kind == ">" and len(task.claim.poly.terms) == 1:
        for svd in decompositions:
            yield from _instances(task, "singular-values-positive", NEEDED, M=svd)
        for A, B in pairs:
            yield from _instances(task, "roots-have-full-rank", NEEDED, A=A, B=B)
            yield from _instances(task, "bures-apart", NEEDED, A=A, B=B)
    yield from _of_bures(task, pairs)
    for svd, role, _ in applications(task.symbols, task.claim.poly, "svd"):
        if role == "left" and not svd.at:
            yield from _instances(task, "polar-factor", NEEDED, M=svd)
            break
    if task.claim.kind == "==" and task.claim.poly.free:
        assumed = reachable(task.symbols, *(x.relation.poly for x in task.context.facts))
        for A, B in filter(None, (_roots_in(x) for x in assumed if x.definition.kind == "svd")):
            yield from _instances(task, "bures-separates", LIKELY, A=A, B=B)
    if not task.is_side:
        yield from _of_single_matrices(task, present)


def _of_bures(task: Task, pairs: list[Pair]) -> Iterator[Candidate]:
    """That each distance is defined, and what links those that share their matrices."""
    has_roots = any(applications(task.symbols, task.claim.poly, "sqrtm"))
    for A, B in pairs:
        yield from _instances(task, "fidelity-below-traces", NEEDED, A=A, B=B)
        if A.number < B.number and (B, A) in pairs:
            yield from _instances(task, "bures-symmetric", NEEDED, A=A, B=B)
        if not task.is_side:
            yield from _of_moments(task, A, B)
            if has_roots:
                yield from _instances(task, "bures-below-roots", LIKELY, A=A, B=B)
    sides = {frozenset(pair) for pair in pairs}
    for A, C in pairs:
        for B in dict.fromkeys(root for pair in pairs for root in pair):
            if len({A, B, C}) == 3 and {frozenset((A, B)), frozenset((B, C))} <= sides:
                yield from _instances(task, "bures-triangle", NEEDED, A=A, B=B, C=C)
                for X, Y in (side for side in ((A, B), (B, C)) if side not in pairs):
                    yield from _instances(task, "bures-symmetric", NEEDED, A=X, B=Y)


def _of_moments(task: Task, A: Application, B: Application) -> list[Candidate]:
    """Gelbrich's bound, if both matrices are second moments under the same weights."""
    lemma, key = task.prover.library.get("moments-below-fidelity"), ("moments", A.number, B.number)
    if key not in task.context.cache:
        first, second, found = _as_moment(A), _as_moment(B), []
        if lemma and first and second and array_key(first[0]) == array_key(second[0]):
            values = {"w": first[0], "X": first[1], "Y": second[1]}
            found = list(instances.instance(task.prover, task.context, lemma, values, NEEDED))
        task.context.cache[key] = found
    return task.context.cache[key]


def _as_moment(root: Application) -> tuple[Tensor, Tensor] | None:
    """w and X, if the root is of the one term Σₜ wₜ Xₜᵢ Xₜⱼ."""
    (A,) = root.arguments
    if len(A.own) != 2 or len(A.entries[0].terms) != 1:
        return None
    (((term, c),), (i, j)) = A.entries[0].terms.items(), A.own
    factors, summed = opened(term)
    if len(summed) != 1:
        return None
    (t,), rows = root.symbols.fresh_like(summed), (sort_of(next(iter(summed))),)
    factors = renamed(factors, dict.fromkeys(summed, t))
    w = monomial(f for f in factors if i not in f[1] and j not in f[1]) * c
    X = monomial(f for f in factors if i in f[1])
    if (w * X * X.rename({i: j})).total([t]) != A.entries[0]:
        return None
    return Tensor((rows,), (t,), (w,)), Tensor((rows, A.axes[0]), (t, i), (X,))


def _of_single_matrices(task: Task, present: list[Application]) -> Iterator[Candidate]:
    """Also for the spectral norms that only a fact has, as in ‖R‖ <= 1."""
    known = reachable(task.symbols, task.claim.poly, *(x.relation.poly for x in task.context.facts))
    norms = [x for x in known if x.definition.kind == "norm"]
    decompositions = [x for x in present if x.definition.kind == "svd"]
    if len(decompositions) + len(norms) > MAX_MATRICES:
        return
    kinds = {x.definition.kind for x in present}
    spectra = {x.definition.arguments for x in present if x.definition.kind == "eigen"}
    for norm in (x for x in norms if x.definition.arguments in spectra):
        yield from _instances(task, "eigenvalues-below-norm", LIKELY, A=norm)
        yield from _instances(task, "norm-of-semidefinite", LIKELY, A=norm)
    for norm in norms:
        yield from _instances(task, "entries-below-norm", LIKELY, A=norm)
        if spectra:
            yield from _instances(task, "norm-by-gram", LIKELY, A=norm)
    for svd in decompositions:
        yield from _instances(task, "trace-below-nuclear", LIKELY, M=svd)
        yield from _instances(task, "nuclear-of-semidefinite", LIKELY, A=svd)
        if not _roots_in(svd):
            yield from _instances(task, "singular-values-squared", LIKELY, M=svd)
            for root in (x for x in present if x.definition.kind == "sqrtm"):
                if root.arguments[0].axes == svd.arguments[0].axes:
                    yield from _instances(task, "nuclear-as-trace", LIKELY, M=svd, K=root)
        if "entry" in kinds:
            yield from _instances(task, "first-below-frobenius", LIKELY, M=svd)
        if "extreme" in kinds:
            yield from _instances(task, "extreme-singular-values", LIKELY, M=svd)
        for norm in (x for x in norms if array(svd, "left").axes == x.arguments[0].axes):
            yield from _instances(task, "nuclear-duality", LIKELY, R=norm, M=svd)


def _roots_in(svd: Application) -> Pair | None:
    """√A and √B, if it decomposes their product."""
    symbols, (M,) = svd.symbols, svd.arguments
    roots = list(dict.fromkeys(x for x, _, _ in applications(symbols, M.entries[0], "sqrtm")))
    if len(roots) > 2 or not all(
        set(x.at) <= set(svd.at) and array(x).axes == M.axes for x in roots
    ):
        return None
    for first, second in permutations(roots * 2 if len(roots) == 1 else roots, 2):
        if array_key(times(symbols, array(first), array(second))) == array_key(M):
            return first, second
    return None


def _instances(task: Task, id: str, cost: float, **symbols: Application) -> list[Candidate]:
    """A lemma at the matrices of which these symbols are functions."""
    prover, context, key = task.prover, task.context, (id, *(x.number for x in symbols.values()))
    if key not in context.cache and (lemma := prover.library.get(id)):
        values: dict[str, Tensor] = {name: x.arguments[0] for name, x in symbols.items()}
        context.cache[key] = list(instances.instance(prover, context, lemma, values, cost))
    return context.cache.get(key, [])
