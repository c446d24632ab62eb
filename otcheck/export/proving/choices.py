"""A function of an entry at a computed position, as a sum of its values against that row."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from otcheck.export import terms
from otcheck.export.printing import applied
from otcheck.export.proving import ring
from otcheck.export.proving.prover import Prover, Rewrite
from otcheck.export.proving.rewriting import Rewritten, chained
from otcheck.export.proving.ring import normal_form, spelled
from otcheck.export.terms import ZERO, Array, Call, Factor, Term
from otcheck.kernel.proof.one_hot import choices_in, where_chosen
from otcheck.kernel.proof.symbols import indices

_LIFTED = (
    *("positive_part", "step", "Rabs", "Rinv", "sqrt", "root", "exp", "ln", "maximum", "minimum"),
    *("is_zero", "position_row", "first_largest_row", "first_least_row"),
)
"""The functions from whose argument the kernel takes each choice out."""


def at_chosen_points(rewrites: Mapping[str, Rewrite]) -> dict[str, Rewrite]:
    return {**rewrites, **{name: partial(_lifted, rewrites[name]) for name in _LIFTED}}


def _lifted(rewrite: Rewrite, prover: Prover, call: Call) -> Rewritten:
    if not prover.symbols.has_choices:
        return rewrite(prover, call)
    (x,) = prover.arrays(call)
    bodies, proofs = zip(*map(prover.normal, x.bodies), strict=True)
    normal = _on(call, x, list(bodies))
    first, polys = prover.congruent(call, normal, [proofs]), list(map(normal_form, bodies))
    choice = next(choices_in(polys, indices(x.at), prover.symbols.maps), None)
    if choice is None:
        y, second = rewrite(prover, normal)
        return Rewritten(y, chained(first, second))
    choice = choice.at_point(*prover.symbols.fresh_like([choice.point]))
    weight, place = Factor(choice.symbol, choice.at), ((choice.point,),)
    chosen: list[Term] = [spelled(where_chosen(poly, choice)) for poly in polys]
    there = _on(call, x, chosen)
    equalities = [
        applied("where_chosen", "is_chosen", prover.decide(ZERO, weight * (y - z)))
        for y, z in zip(bodies, chosen, strict=True)
    ]
    along = partial(prover.printer.abstraction, place)
    same = prover.congruent(normal, there, [equalities])
    second = applied(
        "at_chosen_point",
        along(prover.text(weight)),
        prover.text(normal),
        along(prover.text(there)),
        ring.is_row(choice.symbol, choice.place, list(map(prover.printer.index, choice.at))),
        along(f"(fun is_chosen => {same})"),
    )
    return prover.via(chained(first, second), terms.Sum(choice.point, weight * there))


def _on(call: Call, x: Array, bodies: list[Term]) -> Call:
    """The same call, on an argument that has other entries."""
    is_array = isinstance(call.arguments[0], Array)
    return replace(call, arguments=(replace(x, bodies=bodies) if is_array else bodies[0],))
