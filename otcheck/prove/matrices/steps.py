"""Small steps that the methods for matrices share."""

from collections.abc import Callable, Hashable
from functools import partial
from itertools import permutations

from otcheck.kernel.proof.naming import sorts_of
from otcheck.kernel.proof.rules import Product
from otcheck.kernel.proof.symbols import Application, Tensor
from otcheck.kernel.proof.terms import Poly, Relation, Term
from otcheck.kernel.proof.theories import spectra
from otcheck.prove.algebra import signs
from otcheck.prove.indices import nodes
from otcheck.prove.indices.instances import Values, instance
from otcheck.prove.indices.nodes import Node, times
from otcheck.prove.indices.prover import Task
from otcheck.prove.indices.reading import reachable

FUNCTIONS = ("sqrtm", "expm", "logm", "matrix_power")
"""The kinds of matrix that are defined by their action on eigenvalues."""
KINDS = frozenset({*FUNCTIONS, "eigen", "inv", "det", "svd"})
SCALAR_KINDS = ("inverse", "root", "exp", "log", "part")


def is_general(application: Application) -> bool:
    """Whether it is a symbol of a matrix whose order is not written out."""
    definition = application.definition
    return definition.kind in KINDS and isinstance(definition.arguments[0].axes[0], tuple)


def matrix_symbols(task: Task, *polys: Poly) -> list[Application]:
    """At any depth and at fresh indices, each after those in its argument."""
    return sorted(filter(is_general, reachable(task.symbols, *polys)), key=lambda x: x.number)


def symbol(x: Poly) -> int:
    """The symbol of a polynomial that is one factor."""
    return next(iter(x.terms))[0][0]


def has(x: Poly, symbol: int) -> bool:
    return any(f[0] == symbol for term in x.terms for f in term)


def lone_term(node: Node, symbol: int) -> Term:
    """The term of an equation that is just this symbol, or its reciprocal."""
    return next(t for t in node.fact.relation.poly.terms if [f[0] for f in t] == [symbol])


def remembered(task: Task, key: Hashable, derive: Callable[[], Node | None]) -> Node | None:
    """A success serves each context that has its hypotheses, and a failure this one."""
    context, earlier = task.context, task.prover.cache.setdefault(("matrices", key), [])
    if node := next((x for x in earlier if x.fact.hypotheses <= context.hypotheses), None):
        return node
    if ("underived", key) in context.cache:
        return None
    interruptions = task.budget.interruptions
    if node := derive():
        earlier.append(node)
    elif task.budget.interruptions == interruptions:
        context.cache["underived", key] = True
    return node


def fact(task: Task, application: Application, name: str, number: int = 0) -> Node | None:
    """A fact of a definition, if its premises can be shown."""
    arguments = "definition", application, name, number
    derive = partial(task.prover.apply, *arguments, by=task.side)
    return remembered(task, (application.number, application.at, name, number), derive)


def restated(task: Task, node: Node, claim: Relation) -> Node | None:
    """The claim itself, from a node that has other names for its indices, or says more."""
    x, fixed = node.fact.relation.poly, node.fact.fixed
    if node.fact.relation == claim:
        return node
    loose = sorted(x.free - fixed)
    for choice in permutations(sorted(claim.poly.free - fixed), len(loose)):
        if sorts_of(choice) == sorts_of(loose):
            names = dict(zip(loose, choice, strict=True))
            if x.rename(names) == claim.poly:
                return nodes.combine(task.symbols, claim, [at(node, names)])
    return signs.follows(task, claim, node)


def shown(task: Task, claim: Relation) -> Node | None:
    """A side condition, by a node whose relation is the claim itself."""
    node = task.side(claim)
    return node and restated(task, node, claim)


def at(node: Node, names: dict[int, int]) -> Product:
    return times(node)._replace(factors=[(node, names)])


def may_be_symmetric(task: Task, A: Tensor) -> bool:
    return not task.seems_false(*spectra.symmetric(task.symbols, A))


def from_lemma(task: Task, id: str, **values: Tensor | Poly) -> Node | None:
    """The conclusion of a lemma of the library, whose assumptions are side conditions."""
    if (lemma := task.prover.library.get(id)) is None:
        return None
    given: Values = values
    return next(instance(task.prover, task.context, lemma, given, 0)).established()


def knowing(task: Task, facts: list[Node | None]) -> Task:
    """With those of the facts that were shown, and that say something new."""
    known = {x.relation for x in task.context.facts}
    new = {x.fact.relation: x for x in facts if x and x.fact.relation not in known}
    telling = [x for claim, x in new.items() if not task.symbols.is_evident(claim)]
    return signs.with_facts(task, telling) if telling else task


def anew(task: Task, inner: Task, x: Poly) -> Node | None:
    """What the claim says, of x and with the inner task's facts. Nothing new gives None."""
    if x != task.claim.poly:
        return inner.exactly(x)
    node = None if inner is task else task.prover.strategy(inner)
    return node and restated(task, node, task.claim)
