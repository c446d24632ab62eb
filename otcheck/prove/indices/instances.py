"""A lemma at some values of its variables, as facts for a combination."""

from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from typing import Any

from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.atoms.logic import Given
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import rules
from otcheck.kernel.proof.goals import described
from otcheck.kernel.proof.naming import Block, numbered
from otcheck.kernel.proof.symbols import Axis, Symbols, Tensor
from otcheck.kernel.proof.terms import Poly, Rational
from otcheck.kernel.proof.theory import Schema
from otcheck.prove.indices.library import StatedLemma
from otcheck.prove.indices.nodes import Candidate, Context, Node
from otcheck.prove.indices.prover import Prover, Shower

Values = Mapping[str, Tensor | Poly | Rational | Axis]
"""For the variables of a lemma: an array, a number, or for a Dim its axis."""

WORK_PER_CONCLUSION = 10


def instance(
    prover: Prover,
    context: Context,
    lemma: StatedLemma,
    values: Values,
    cost: float,
    by: Shower | None = None,
) -> Iterator[Candidate]:
    """Each conclusion of a lemma. The lemma itself is proved only once one of them is used."""
    sizes, tensors = arguments(prover.symbols, lemma.statement, values)
    place, found = _place(lemma.statement, context), conclusions(prover, context, lemma, values)

    def justify(number: int) -> Node | None:
        if (proved := lemma.proved()) is None:
            return None
        prover.lemmas[proved.id] = proved
        which = proved.lemma, sizes, tensors, number, place
        claim, assumed = found[number]
        required = rules.requirements(prover.symbols, proved.lemma, sizes, tensors)
        schema = claim, list(dict.fromkeys(required + assumed))
        return prover.conclude("instance", which, schema, by or prover.side(context))

    for number, (relation, _) in enumerate(found):
        fixed = context.fixed & relation.poly.free
        yield Candidate(relation, partial(justify, number), cost, fixed)


def conclusions(
    prover: Prover, context: Context, lemma: StatedLemma, values: Values
) -> list[Schema]:
    """Each with its assumptions and what makes it defined, but without the domains' constraints."""
    statement, symbols = lemma.statement, prover.symbols
    sizes, tensors = arguments(symbols, statement, values)
    place = _place(statement, context)
    key: tuple[Any, ...] = lemma, place, *sizes.values(), *map(array_key, tensors.values())
    if key not in prover.cache:
        prover.cache[key] = rules.conclusions(symbols, statement, sizes, tensors, place)
        prover.budget.spend(WORK_PER_CONCLUSION * len(prover.cache[key]))
    return prover.cache[key]


def _place(statement: Statement, context: Context) -> tuple[int, ...]:
    """An entry's assumption is known only of the entry that the goal is about."""
    is_entrywise = any(type(step.atom) is Given for step in statement.steps)
    return tuple(sorted(context.fixed)) if is_entrywise else ()


def arguments(
    symbols: Symbols, statement: Statement, values: Values
) -> tuple[dict[Size, Axis], dict[str, Tensor]]:
    """The sizes of a lemma, which follow from the shapes, and its other variables."""
    sizes: dict[Size, Axis] = {}
    for name in statement.dims:
        if isinstance(axis := values.get(name), int | tuple):
            sizes[name] = axis
    tensors = {
        name: x if isinstance(x, Tensor) else Tensor((), (), (Poly.of(x),))
        for name, x in values.items()
        if name not in statement.dims and not isinstance(x, tuple)
    }
    for name, x in tensors.items():
        domain = statement.domains[name]
        axes = symbols.parts(x.axes[0]) if described(domain).name == "FunctionTable" else x.axes
        named = zip(domain.parameter_shape, axes, strict=False)
        sizes |= {size: axis for size, axis in named if isinstance(size, str)}
    return sizes, tensors


def array_key(x: Tensor) -> Hashable:
    """The same for two arrays that differ only in the names of their own indices."""
    names = numbered(x.own, Block.ARGUMENT)
    return x.axes, *(entry.rename(names) for entry in x.entries)
