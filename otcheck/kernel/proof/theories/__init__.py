"""The registry of theories. Their facts and schemas are the axioms of the index logic."""

from collections.abc import Mapping
from typing import TypeVar

from otcheck.kernel.proof.symbols import Application, Roles, Symbols
from otcheck.kernel.proof.theories import (
    arithmetic,
    best_maps,
    binders,
    congruence,
    conjugates,
    convexity,
    determinants,
    exponentials,
    extremes,
    floors,
    gradients,
    maps,
    parts,
    positions,
    products,
    quotients,
    samples,
    singular_values,
    smooth,
    spectra,
    transport,
    unknowns,
)
from otcheck.kernel.proof.theory import Facts, Rule, Theory
from otcheck.kernel.proof.translator import Entry

THEORIES = (
    arithmetic.Arithmetic(),
    parts.Parts(),
    quotients.Quotients(),
    exponentials.Exponentials(),
    smooth.LambertW(),
    extremes.Extremes(),
    transport.Transport(),
    samples.Samples(),
    maps.Maps(),
    best_maps.BestMaps(),
    products.Products(),
    congruence.Congruence(),
    *map(smooth.Smooth, smooth.OTHERS),
    floors.Floors(),
    positions.Positions(),
    unknowns.Unknowns(),
    convexity.Convexity(),
    conjugates.Conjugates(),
    binders.Binders(),
    spectra.Spectra(),
    determinants.Determinants(),
    singular_values.SingularValues(),
    gradients.Gradients(),
)

KINDS: dict[str, Theory] = {}
RULES: dict[str, Rule] = {}
ATOMS: dict[str, Entry] = {}
Item = TypeVar("Item")


def register(theory: Theory) -> None:
    _extend(KINDS, dict.fromkeys(theory.kinds, theory))
    _extend(RULES, theory.rules())
    _extend(ATOMS, theory.atoms())


def _extend(table: dict[str, Item], more: Mapping[str, Item]) -> None:
    if taken := table.keys() & more.keys():
        raise ValueError(f"two theories define {min(taken)!r}.")
    table.update(more)


for _theory in THEORIES:
    register(_theory)


def roles(application: Application) -> Roles:
    return KINDS[application.definition.kind].roles(application)


def facts(application: Application) -> Facts:
    return KINDS[application.definition.kind].facts(application)


class StandardSymbols(Symbols):
    """A table for the symbols of all these theories, with their commonest terms as methods."""

    def __init__(self) -> None:
        super().__init__(roles)

    part, step, absolute = parts.part, parts.step, parts.absolute
    inverse, power, root = quotients.inverse, quotients.power, quotients.root
    supported = quotients.supported
    exp, log = exponentials.exp, exponentials.log
