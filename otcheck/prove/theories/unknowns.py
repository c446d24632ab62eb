"""Unknown functions. In the models they have their true values."""

from collections.abc import Sequence

import numpy as np

from otcheck.kernel.meaning.atom import Atom
from otcheck.kernel.meaning.atoms.ordering import Quantile
from otcheck.kernel.meaning.stored import ATOMS
from otcheck.kernel.proof.symbols import Application, Definition
from otcheck.notation.source_text import letter
from otcheck.prove.theories.guide import Arrays, Guide, Page

TRUSTED = 1e-13
"""The largest relative error of a value that the models keep."""


class Unknowns(Guide):
    def values(
        self, definition: Definition, lead: tuple[int, ...], arguments: Sequence[np.ndarray]
    ) -> Arrays:
        """By the atom's own definition, with the models and the parameters as its batch."""
        if definition.kind == "concatenate":
            return {"value": np.concatenate(arguments[:-1], -1)}
        return {"value": in_floats(_atom(definition), lead, arguments)}

    def written(self, page: Page, application: Application, role: str) -> str:
        kind, count = application.definition.kind, len(application.definition.arguments)
        if kind == "concatenate":
            parts = (
                variable_in(application, k) or page.array(application, k) for k in range(count - 1)
            )
            return f"concatenate({', '.join(parts)})"
        others = [page.poly(application.argument(k)) for k in range(1, count)]
        name = variable_in(application, 0)
        if name:
            return f"{kind}({', '.join([name, *others])})"
        return page.array(application, 0, kind + "".join(f"[{x}]" for x in others))


def in_floats(atom: Atom, lead: tuple[int, ...], arguments: Sequence[np.ndarray]) -> np.ndarray:
    """An atom's value, where floats know it."""
    # Replay words its proofs with this module, and must load nothing of the search.
    from otcheck.search.estimates import Estimates

    cases = [np.moveaxis(x.reshape(-1, *x.shape[len(lead) :]), 0, -1) for x in arguments]
    found = atom.apply(*(Estimates(np.ascontiguousarray(x), 1e-16 * abs(x)) for x in cases))
    value = np.where(found.error <= TRUSTED * (1 + abs(found.data)), found.data, np.nan)
    return np.moveaxis(value, -1, 0).reshape(*lead, *found.shape)


def _atom(definition: Definition) -> Atom:
    if definition.kind == "quantile":
        return Quantile(method=definition.data)
    return ATOMS[definition.kind][0]()


def variable_in(application: Application, k: int) -> str | None:
    """The name of the k-th argument, if that is a whole variable."""
    symbols, x = application.symbols, application.definition.arguments[k]
    for name, role in symbols.variables.items():
        if role.axes == x.axes:
            variable = symbols.define("variable", name)
            if all(x(*at) == variable("value", *at) for at in symbols.over(*x.axes)):
                return letter(name)
    return None


GUIDE = Unknowns()
