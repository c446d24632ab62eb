"""The registry of the theories that are exported. Each is named as the kernel's is."""

from collections.abc import Sequence

from otcheck.export.proving.choices import at_chosen_points
from otcheck.export.proving.prover import Prover
from otcheck.export.theories import (
    arithmetic,
    arrays,
    best_maps,
    congruence,
    conjugates,
    convexity,
    determinants,
    exponentials,
    extended,
    extremes,
    floors,
    gradients,
    horizons,
    logic,
    maps,
    optima,
    pairs,
    parts,
    positions,
    powers,
    products,
    quotients,
    samples,
    singular_values,
    smooth,
    spectra,
    transport,
)
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Symbols

THEORIES: tuple[Theory, ...] = (
    arrays.Arrays(),
    arithmetic.Arithmetic(),
    logic.Logic(),
    parts.Parts(),
    quotients.Quotients(),
    exponentials.Exponentials(),
    powers.Powers(),
    smooth.Smooth(),
    congruence.Congruence(),
    extremes.Extremes(),
    transport.Transport(),
    samples.Samples(),
    convexity.Convexity(),
    conjugates.Conjugates(),
    extended.ExtendedReals(),
    maps.Maps(),
    best_maps.BestMaps(),
    positions.Positions(),
    pairs.Pairs(),
    products.Products(),
    floors.Floors(),
    gradients.Gradients(),
    horizons.Horizons(),
    optima.Optima(),
    spectra.Spectra(),
    determinants.Determinants(),
    singular_values.SingularValues(),
)

LIBRARIES = tuple(dict.fromkeys(theory.library for theory in THEORIES if theory.library))
KINDS = {kind: theory for theory in THEORIES for kind in theory.kinds}
ATOMS = {name: x for theory in THEORIES for name, x in theory.atoms().items()}
RULES = {name: x for theory in THEORIES for name, x in theory.rules().items()}
_REWRITES = at_chosen_points({n: x for theory in THEORIES for n, x in theory.rewrites().items()})
_PREDICATES = {name: x for theory in THEORIES for name, x in theory.predicates().items()}


def prover(symbols: Symbols, variables: Sequence[str]) -> Prover:
    return Prover(symbols, variables, KINDS, _REWRITES, _PREDICATES)
