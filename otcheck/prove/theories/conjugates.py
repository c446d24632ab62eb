"""Conjugates of convex functions on the line, and their slopes at infinity."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from otcheck.kernel.meaning.atoms.convex import ConvexConjugate, ConvexRecession
from otcheck.kernel.proof.symbols import Application, Definition
from otcheck.prove.theories.convexity import smooth_term
from otcheck.prove.theories.guide import Arrays, Guide, Page
from otcheck.prove.theories.unknowns import in_floats, variable_in


class Conjugates(Guide):
    reasons: ClassVar = {
        "at a point": "by definition",
        "slope": "as no derivative exceeds the slope at infinity",
        "supremum": "by the Fenchel–Young inequality",
        "attained": "as a conjugate is attained where the derivative is its argument",
        "finite": "as a conjugate is attained where the derivative is its argument",
    }

    def values(
        self, definition: Definition, lead: tuple[int, ...], arguments: Sequence[np.ndarray]
    ) -> Arrays:
        atom = ConvexConjugate if definition.kind == "conjugate" else ConvexRecession
        value = in_floats(atom(smooth_term(definition.data.split())), lead, arguments)
        return {"value": np.where(np.isinf(value), 0, value), "infinite": _is_infinite(value)}

    def written(self, page: Page, application: Application, role: str) -> str:
        name = variable_in(application, 0) or page.array(application, 0, "h")
        text = f"{name}′(∞)"
        if application.definition.kind == "conjugate":
            slope, *ends = (page.poly(x()) for x in application.arguments[1:])
            text = f"{name}*({slope}{''.join(f'; from {lo}' for lo in ends)})"
        return text if role == "value" else f"[{text} = ∞]"


def _is_infinite(value: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(value), np.nan, np.isinf(value))


GUIDE = Conjugates()
