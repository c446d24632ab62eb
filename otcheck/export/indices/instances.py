"""A lemma at other arrays. Its statement is printed again with those for its variables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from otcheck.export import terms
from otcheck.export.form import Form, projection
from otcheck.export.indices.prover import Fact, Prover
from otcheck.export.method import Result
from otcheck.export.printing import POINT, applied
from otcheck.export.terms import NotCoveredError, Term
from otcheck.export.theories.transport import OURS
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.proof.naming import sort_of
from otcheck.kernel.proof.symbols import Axis, Position, Tensor, indices
from otcheck.kernel.proof.translator import Place


def form_at(lemma: Result, sizes: Mapping[Size, Axis]) -> tuple[Form, str]:
    """The form of a lemma that is about these sizes, and its proof."""

    def fits(name: Size, own: Axis) -> bool:
        given = sizes.get(name)
        return given == own if isinstance(own, int) else isinstance(given, tuple) or given == 1

    for number, form in enumerate(lemma.forms):
        if all(fits(*pair) for pair in form.reading.sizes.items()):
            return form, projection(lemma.name, number, len(lemma.forms))
    raise NotCoveredError("a lemma about every size, at a size above 1 that is written out")


def _sizes_in(form: Form, sizes: Mapping[Size, Axis]) -> dict[Size, Axis]:
    """What each of the form's own sizes stands for."""
    own = form.reading.sizes
    return {n: (POINT,) if sizes[n] == 1 and n in form.sets else sizes[n] for n in own}


def _without_points(at: Place) -> Place:
    """The place as the kernel has it, which writes an axis of length 1 out."""
    return tuple(0 if isinstance(x, tuple) and sort_of(x[0]) == POINT else x for x in at)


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
        return prover.entries(values[name])(*_without_points(at))

    own = _sizes_in(form, sizes)
    reading = replace(form.reading, symbols=prover.symbols, sizes=own, value=value, label=_ours)
    here = Form(reading, form.scope, place)
    proof = applied(
        proof,
        *(prover.printer.set(own[name]) for name in form.sets),
        *(
            _argument(prover, axes, fixed, lambda at, name=name: value(name, at))
            for name, fixed, axes in here.variables
            if name != without
        ),
        *(OURS for _ in form.solvers),
        *map(prover.show, here.hypotheses),
    )
    for position, claim in enumerate(here.claims):
        count = len(list(prover.facts(claim.conclusion, "")))
        if number < count:
            conjunct = form.conjunct(proof, 0, position)
            whole = applied(
                conjunct, *prover.printer.elements(claim.at), *map(prover.show, claim.assumptions)
            )
            loose = tuple(i for i in indices(claim.at) if i not in place)
            return next(islice(prover.facts(claim.conclusion, whole, loose), number, None))
        number -= count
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
