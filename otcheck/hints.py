"""The lines of a proof that a function under `@claim.hints` can yield."""

from otcheck.prove.hinting import (
    Hint,
    have,
    invariant,
    plan,
    point,
    sampled,
    split,
    square,
    tangent,
    use,
)

__all__ = [
    "Hint",
    "have",
    "invariant",
    "plan",
    "point",
    "sampled",
    "split",
    "square",
    "tangent",
    "use",
]
