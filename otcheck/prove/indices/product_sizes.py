"""Sizes such as n * m as pairs of ranges, for statements that join or split axes."""

from itertools import islice, permutations

from otcheck.kernel.meaning.atom import NoMeaningError, Size
from otcheck.kernel.meaning.sizes import is_formula
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import certificate
from otcheck.kernel.proof.shapes import Shapes
from otcheck.kernel.proof.symbols import indices
from otcheck.kernel.proof.theories import StandardSymbols

MAX_ORDERS = 24
_JOINING = ("kron", "partial_trace", "reshape")


def with_paired_ranges(statement: Statement) -> list[list[Size]]:
    """The general sizes under which each product is its factors' ranges, if there are such.

    The order of the sizes is that of the factors, so it must suit the way each axis is split.
    """
    if not any(step.atom.name in _JOINING for step in statement.steps):
        return []
    formulas = list(filter(is_formula, statement.lengths))
    others = [x for x in formulas if not set(str(x).split(" * ")) <= statement.sizes.keys()]
    if others == formulas:
        return []
    for order in islice(permutations(statement.sizes), MAX_ORDERS):
        general = [*order, *others]
        try:
            (sizes,) = certificate.choices(statement, general)
            shapes = Shapes(StandardSymbols(), statement, sizes)
        except NoMeaningError:
            continue
        reshapes = ((i, x) for i, x in enumerate(statement.steps) if x.atom.name == "reshape")
        if all(indices(shapes.axes(i)) == indices(shapes.axes(x.args[0])) for i, x in reshapes):
            return [general]
    return []
