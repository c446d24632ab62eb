"""False claims made from sharp ones, by cutting the constant."""

from dataclasses import replace
from functools import wraps

from otcheck import fn
from otcheck.kernel.atoms.logic import And, Compare, Implies
from otcheck.kernel.atoms.sources import Constant


def with_cut(claim, cut):
    """The claim with its domains, its assumptions and its hints, and a tightened conclusion."""

    @wraps(claim.function)
    def function(**values):
        return tightened(claim.function(**values), cut)

    hints = list(claim._provable.hints)
    return replace(claim, function=function, id=f"{claim.id}-cut", _hints=hints, _entry=None)


def tightened(condition, cut):
    """Scales the larger side by 1 − cut. Against a bound of 0, it subtracts `cut` instead.

    Of several conclusions only the last is changed, so a proof gets as far as it can.
    """
    atom, (first, second) = condition.atom, condition.args
    if isinstance(atom, And):
        return first & tightened(second, cut)
    if isinstance(atom, Implies):
        return fn.implies(first, tightened(second, cut))
    assert isinstance(atom, Compare)
    if atom.relation == "==":
        return first == second * (1 - cut)
    small, large = {"<=": (first, second), ">=": (second, first)}[atom.relation]
    large = large - cut if small.atom == Constant(("0",), ()) else large * (1 - cut)
    # The sides keep their order, and so their steps keep the numbers by which a proof names them.
    return small <= large if atom.relation == "<=" else large >= small
