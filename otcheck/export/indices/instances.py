"""A lemma at other arrays. Its statement is printed again with those for its variables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from otcheck.export import members, terms
from otcheck.export.form import Form, projection
from otcheck.export.method import Result
from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover
from otcheck.export.terms import MAX_LISTED, NotCoveredError, Term
from otcheck.export.theories.transport import OURS
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.proof.naming import sort_of
from otcheck.kernel.proof.symbols import Axis, Position, Tensor, indices
from otcheck.kernel.proof.translator import Place


def form_at(lemma: Result, sizes: Mapping[Size, Axis]) -> tuple[Form, str]:
    """The form of a lemma that is about these sizes, and its proof."""

    def fits(name: Size, own: Axis) -> bool:
        given = sizes.get(name)
        return (
            given == own
            if isinstance(own, int)
            else isinstance(given, tuple) or given in range(MAX_LISTED + 1)
        )

    for number, form in enumerate(lemma.forms):
        for name, sort in form.sets.items():
            if terms.is_time(sort) != terms.is_along_time(sizes.get(name, 0)):
                raise NotCoveredError("a size that is a horizon in only some parts of a proof")
        if all(fits(*pair) for pair in form.reading.sizes.items()):
            return form, projection(lemma.name, number, len(lemma.forms))
    raise NotCoveredError(f"a lemma about every size, at a written-out size above {MAX_LISTED}")


def _sizes_in(form: Form, sizes: Mapping[Size, Axis]) -> dict[Size, Axis]:
    """What each of the form's own sizes stands for."""
    own = {name: sizes[name] for name in form.reading.sizes}
    return own | {
        n: (terms.listed_sort(x),) for n, x in own.items() if isinstance(x, int) and n in form.sets
    }


def _listed(entry: Callable[..., Term], *at: Position) -> Term:
    """The entry of an array that the kernel writes out along the axes which the lemma does not."""
    for k, position in enumerate(at):
        if isinstance(position, tuple) and (length := terms.listed_length(sort_of(position[0]))):
            entries = [_listed(entry, *at[:k], n, *at[k + 1 :]) for n in range(length)]
            return terms.Listed(position[0], entries)
    return entry(*at)


def instance(
    prover: Prover,
    form: Form,
    proof: str,
    sizes: Mapping[Size, Axis],
    values: Mapping[str, Tensor],
    number: int,
    place: Sequence[int],
    without: str | None = None,
) -> Fact:
    """The conclusion with this number. The proof has been given the variable `without` already."""

    def value(name: str, at: Place) -> Term:
        if name in sizes:
            return terms.card(sizes[name])
        if member := form.members.get(name):
            given = members.named(prover.symbols, prover.members, values[name], member.domain)
            return terms.Variable(given.name, ())
        return _listed(prover.entries(values[name]), *at)

    own = _sizes_in(form, sizes)
    reading = replace(form.reading, symbols=prover.symbols, sizes=own, value=value, label=_ours)
    here = Form(reading, form.scope, place)
    proof = applied(
        proof,
        *(prover.printer.set(own[name]) for name in form.sets),
        *(
            _argument(prover, axes, fixed, partial(value, name))
            for name, fixed, axes in here.variables
            if name != without
        ),
        *(OURS for _ in form.solvers),
        *map(prover.show, here.hypotheses),
    )
    for position, claim in enumerate(here.claims):
        count = len(list(prover.facts(claim.conclusion, "")))
        for positions in terms.listed_positions(indices(claim.at)):
            if number >= count:
                number -= count
                continue
            with prover.at_positions(positions):
                assumptions = list(map(prover.show, claim.assumptions))
            conjunct = form.conjunct(proof, 0, position)
            whole = applied(conjunct, *prover.printer.elements(claim.at), *assumptions)
            loose = tuple(i for i in indices(claim.at) if i not in (*place, *positions))
            facts = prover.facts(claim.conclusion, whole, loose)
            return prover.placed(next(islice(facts, number, None)), positions)
    raise NotCoveredError("a conclusion that the lemma has only in the kernel's translation")


def _ours(step: int) -> None:
    """A lemma holds for every optimal solution, and so for the one that we choose."""


def _argument(
    prover: Prover, axes: Sequence[Axis], fixed: Sequence[int], entry: Callable[[Place], Term]
) -> str:
    """A variable at one position along its written-out axes."""

    def along_ranges(*at: Position) -> Term:
        numbers, positions = iter(fixed), iter(at)
        return entry(tuple(next(numbers if isinstance(x, int) else positions) for x in axes))

    return prover.text(prover.array([x for x in axes if isinstance(x, tuple)], along_ranges))
