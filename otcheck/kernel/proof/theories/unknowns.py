"""Functions of which the kernel knows only where they are defined, and some of their signs.

Each symbol is the value of the atom whose name is its kind, at arrays of real numbers, wherever
that is defined and finite. The atom's translation obliges to conditions under which it is. An atom
that chooses, or that may be infinite at finite arguments, has no place here.

A theory that has facts about one of these functions takes its kind over, with the same roles.
"""

from collections.abc import Mapping
from typing import cast

from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms.lanes import Along
from otcheck.kernel.meaning.atoms.ordering import Quantile
from otcheck.kernel.proof.symbols import Application, Definition, Role, Roles, Sign, Symbols, Tensor
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.theory import Theory, number, ranks
from otcheck.kernel.proof.translator import Entry, Place, Translator, blank


class Unknowns(Theory):
    """The data of a quantile is its method.

    `concatenate` joins vectors, and its last argument only gives it an axis.
    """

    kinds = ("quantile", "sort", "cumprod", "concatenate")

    def is_well_formed(self, symbols: Symbols, definition: Definition) -> bool:
        if definition.kind == "quantile":
            return type(definition.data) is str and ranks(definition) == [1, 0]
        count = len(definition.arguments)
        fits = count > 1 if definition.kind == "concatenate" else count == 1
        return fits and definition.data is None and set(ranks(definition)) == {1}

    def roles(self, application: Application) -> Roles:
        kind, arguments = application.definition.kind, application.definition.arguments
        if kind == "quantile":
            return {"value": number(Sign.ANY)}
        lanes = arguments[:-1] if kind == "concatenate" else arguments
        sign = min(application.symbols.sign(entry) for lane in lanes for entry in lane.entries)
        return {"value": Role(arguments[-1].axes, sign)}

    def atoms(self) -> Mapping[str, Entry]:
        return {"sort": along_lane, "quantile": _quantile}


def _lane(translator: Translator, step: int, others: Place, number: int = 0) -> Tensor:
    """The entries of an argument along the atom's axis, at this place along the others."""
    atom, x = cast(Along, translator.steps[step].atom), translator.steps[step].args[number]
    axes = translator.axes(x)
    if atom.axis is None and len(axes) != 1:
        raise NoMeaningError(f"{atom.name} of a flattened array")
    k = atom.place(len(axes))
    return translator.symbols.tensor(
        [axes[k]], lambda i: translator.finite(x, *others[:k], i, *others[k:])
    )


def along_lane(translator: Translator, step: int, at: Place) -> Poly:
    """An atom that turns each lane of real numbers into another."""
    atom = cast(Along, translator.steps[step].atom)
    k = atom.place(len(at))
    lane = _lane(translator, step, at[:k] + at[k + 1 :])
    return translator.symbols.define(atom.name, None, lane)("value", at[k])


def concatenated(translator: Translator, step: int, at: Place) -> Poly:
    atom, args = cast(Along, translator.steps[step].atom), translator.steps[step].args
    symbols, k = translator.symbols, atom.place(len(at))
    lanes = [_lane(translator, step, at[:k] + at[k + 1 :], n) for n in range(len(args))]
    like = blank(symbols, [translator.axes(step)[k]])
    return symbols.define("concatenate", None, *lanes, like)("value", at[k])


def _quantile(translator: Translator, step: int, at: Place) -> Poly:
    atom = cast(Quantile, translator.steps[step].atom)
    _, levels, *weights = translator.steps[step].args
    if weights:
        raise NoMeaningError("quantile with weights")
    # One level outside [0, 1] makes every quantile undefined.
    for q in translator.whole(levels).entries:
        translator.oblige(Relation(q), Relation(1 - q))
    rank = len(translator.axes(levels))
    arguments = _lane(translator, step, at[rank:]), translator.finite(levels, *at[:rank])
    return translator.symbols.define("quantile", atom.method, *arguments)()
