"""Named inequalities, each written as a claim, with the hints from which its proof is found.

The proofs ship in `proofs/`, and the kernel checks each on first use. After adding or changing a
lemma, run `scripts/certify_lemmas.py`.

A lemma may use those before it. The ranges are where the search looks: the proofs do not need them.
One whose name begins with an underscore is a step towards others, and is not in `oc.lemmas`.
"""

from otcheck.prove.library import (
    complexity,
    concentration,
    convexity,
    crossings,
    entropic,
    entropic_duality,
    fidelity,
    fidelity_metric,
    hilbert_metric,
    inequalities,
    information,
    lipschitz,
    matrices,
    maximal,
    powers,
    real_norms,
    rotations,
    sample_means,
    second_moments,
    segments,
    singular_values,
    soft_maximum,
    spectral_norm,
    tails,
    transport,
    vanishing,
    vectors,
    wasserstein,
)
from otcheck.prove.library.entries import LEMMAS, Library

__all__ = [
    "EVERYTHING", "LEMMAS", "complexity", "concentration", "convexity", "crossings", "entropic",
    "entropic_duality", "fidelity", "fidelity_metric", "hilbert_metric", "inequalities",
    "information", "lipschitz", "matrices", "maximal", "powers", "real_norms", "rotations",
    "sample_means", "second_moments", "segments", "singular_values", "soft_maximum",
    "spectral_norm", "tails", "transport", "vanishing", "vectors", "wasserstein",
]  # fmt: skip

EVERYTHING = Library(list(LEMMAS))
