"""Goals with singular values or spectral norms, which lemmas settle more often than algebra."""

from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.products import Combiner
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import reachable
from otcheck.prove.premises.singular_values import of_singular_values
from otcheck.prove.tactic import first
from otcheck.prove.tactics import cases, combine, lemmas, roots

KINDS = ("svd", "norm")
EFFORT = 20
"""The products of a try with the lemmas that the goal's symbols determine, and nothing else."""


def applies(task: Task) -> bool:
    if task.claim.kind == "!=" or not any(x.kind in KINDS for x in task.symbols.definitions):
        return False
    return any(x.definition.kind in KINDS for x in reachable(task.symbols, task.claim.poly))


def _at_once(task: Task) -> Node | None:
    facts = list(of_singular_values(task, ()))
    return Combiner(task.prover, task.claim, facts).search(EFFORT) if facts else None


def _without_steps(task: Task) -> Node | None:
    if cases.has_step(task):
        return combine.from_hints(task)
    if roots.has_whole_power(task):
        return roots.without_whole_power(task)
    return first([combine.from_hints, lemmas.at_once, combine.briefly, lemmas.briefly])(task)


by_lemmas = first([_at_once, _without_steps])
