"""Convex functions, convex sets and monotone functions. The models have real members."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from otcheck.kernel.meaning.atom import Atom
from otcheck.kernel.meaning.atoms import convex
from otcheck.kernel.meaning.atoms import function_classes as classes
from otcheck.kernel.proof.symbols import Application, Definition
from otcheck.prove.theories.guide import Arrays, Guide, Page
from otcheck.prove.theories.unknowns import in_floats, variable_in


class Convexity(Guide):
    reasons: ClassVar = {
        "two points": "by definition",
        "tangent": "by convexity",
        "strict tangent": "by strict convexity",
        "smooth": "by smoothness",
        "obtuse": "as a projection is the nearest point of a convex set",
        "diameter": "by the set's diameter",
        "order": "as the function never falls",
        "strict order": "as the function rises",
        "lipschitz": "as the function is Lipschitz",
        "least": "as the function is least there",
        "stationary": "at a minimum of a smooth function",
        "contained": "as the point lies in the set",
        "increasing": "as the function never falls",
    }
    on_request = ("lipschitz", "least", "stationary", "contained", "increasing")

    def values(
        self, definition: Definition, lead: tuple[int, ...], arguments: Sequence[np.ndarray]
    ) -> Arrays:
        atoms = _atoms(definition.kind, tuple(definition.data.split()))
        return {role: in_floats(atom, lead, arguments) for role, atom in atoms.items()}

    def written(self, page: Page, application: Application, role: str) -> str:
        name = variable_in(application, 0) or page.array(application, 0, "h")
        point = variable_in(application, 1) or _point(page, application)
        if application.definition.kind == "projection":
            return f"Π[{name}]({point})"
        head = {"value": name, "derivative": f"{name}′₊", "gradient": f"∇{name}"}[role]
        return f"{head}({point})"


def _point(page: Page, application: Application) -> str:
    """A vector is the family of its entries, as in (2 xᵢ)ᵢ."""
    if not application.definition.arguments[1].axes:
        return page.poly(application.argument(1))
    index, bracket, entries = page.array(application, 1, " ").partition("(")
    return bracket + entries + index.strip()


def smooth_term(words: Sequence[str]) -> str:
    """The smooth term in the models of a convex function whose class has these words."""
    return "exp" if "increasing" in words else "square"


def _atoms(kind: str, words: tuple[str, ...]) -> dict[str, Atom]:
    if kind == "function":
        return {"value": classes.FunctionValue(words), "gradient": classes.FunctionGradient(words)}
    if kind == "convex":
        smooth = smooth_term(words)
        return {"value": convex.Convex(smooth), "derivative": convex.ConvexDerivative(smooth)}
    return {"value": classes.Projection(words) if kind == "projection" else classes.Monotone()}


GUIDE = Convexity()
