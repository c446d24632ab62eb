"""Claims with model-labelled truth, which the benchmark and the tests share."""

from types import ModuleType

import otcheck as oc


def labelled(module: ModuleType, *, true: bool) -> list[oc.Claim]:
    """The claims that the module's `TRUTH` table calls true, or those that it calls false."""
    return [claim for claim in oc.claims_in(module) if module.TRUTH[claim.id]["true"] is true]
