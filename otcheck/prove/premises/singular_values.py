"""The lemmas on singular values that side conditions need, where no lemma is matched."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from otcheck.kernel.proof.symbols import Application, Tensor
from otcheck.kernel.proof.theories.spectra import array, times
from otcheck.prove.indices import instances
from otcheck.prove.indices.nodes import Candidate
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import applications, reachable

COST = 0.5


def of_singular_values(task: Task, facts: Sequence[Candidate]) -> Iterator[Candidate]:
    """That singular values are positive, and that Bures' distance is defined and symmetric."""
    if not any(x.kind == "svd" for x in task.symbols.definitions):
        return
    decompositions = [
        x for x in reachable(task.symbols, task.claim.poly) if x.definition.kind == "svd"
    ]
    roots = {x: _roots_in(x) for x in decompositions}
    pairs = {tuple(root.number for root in pair) for pair in roots.values()}
    is_about_rank = task.claim.kind == ">" and len(task.claim.poly.terms) == 1
    for svd, pair in roots.items():
        if is_about_rank:
            yield from _instances(task, "singular-values-positive", svd, M=svd.arguments[0])
        if pair:
            A, B = (root.arguments[0] for root in pair)
            name = "roots-have-full-rank" if is_about_rank else "fidelity-below-traces"
            yield from _instances(task, name, svd, A=A, B=B)
            if pair[0].number < pair[1].number and (pair[1].number, pair[0].number) in pairs:
                yield from _instances(task, "fidelity-symmetric", svd, A=A, B=B)


def _roots_in(svd: Application) -> tuple[Application, ...]:
    """√A and √B if it decomposes their product, and otherwise nothing."""
    symbols, (M,) = svd.symbols, svd.arguments
    roots = list(dict.fromkeys(x for x, _, _ in applications(symbols, M.entries[0], "sqrtm")))
    if len(roots) > 2 or any(not set(x.at) <= set(svd.at) for x in roots):
        return ()
    for first, second in permutations(roots * 2 if len(roots) == 1 else roots, 2):
        product = times(symbols, array(first), array(second))
        if product.axes == M.axes and instances.array_key(product) == instances.array_key(M):
            return first, second
    return ()


def _instances(task: Task, name: str, svd: Application, **values: Tensor) -> list[Candidate]:
    prover, context, key = task.prover, task.context, (name, svd.number)
    if key not in context.cache and (lemma := prover.library.get(name)):
        context.cache[key] = list(instances.instance(prover, context, lemma, values, COST))
    return context.cache.get(key, [])
