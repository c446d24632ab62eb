"""False claims made from sharp ones, by cutting the constant."""

import inspect
import operator
from dataclasses import replace
from functools import wraps

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.atoms.logic import And, Compare, Given, Implies
from otcheck.kernel.meaning.atoms.reductions import All
from otcheck.kernel.meaning.atoms.sources import Constant
from otcheck.prove.hint_function import HintFunction

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def hint_functions(claim):
    """Those of a lemma of the library stand with its entry."""
    functions = claim._entry.hint_functions if claim._entry else []
    return [*claim._hints, *(HintFunction(function, claim.domains) for function in functions)]


def with_cut(claim, cut):
    """The claim with its domains, its assumptions and its hints, and a tightened conclusion."""

    @wraps(claim.function)
    def function(**values):
        return tightened(claim.function(**values), cut)

    plain = {"_hints": hint_functions(claim), "_entry": None, "cited": None, "beyond": ()}
    return replace(claim, function=function, id=f"{claim.id}-cut", **plain)


def with_help(claim, twin):
    """The claim with the variables and the hints of a true one, and with that one as a lemma."""
    own, other = (inspect.signature(x.function).parameters for x in (claim, twin))

    @wraps(claim.function)
    def function(**values):
        return claim.function(**{name: values[name] for name in own})

    def lemma(**values):
        return oc.hints.use(twin, **values)

    lemma.__signature__ = inspect.signature(twin.function)
    function.__signature__ = inspect.Signature({**own, **other}.values())
    wider = {"function": function, "domains": {**twin.domains, **claim.domains}}
    hints = [*hint_functions(twin), HintFunction(lemma, twin.domains)]
    return replace(claim, id=f"{claim.id}-helped", _hints=hints, **wider)


def tightened(condition, cut):
    """Scales the larger side by 1 − cut. Against a bound of 0, it subtracts `cut` instead.

    Of conclusions joined by & only the last is changed, so a proof gets as far as it can.
    """
    if isinstance(condition, tuple):
        return tuple(tightened(each, cut) for each in condition)
    if isinstance(condition.atom, All):
        return fn.all(tightened(*condition.args, cut))
    atom, (first, second) = condition.atom, condition.args
    if isinstance(atom, And):
        return first & tightened(second, cut)
    if isinstance(atom, Given):
        return fn.implies(first, tightened(second, cut), entrywise=not isinstance(atom, Implies))
    assert isinstance(atom, Compare)
    if atom.relation == "==":
        return first == second * (1 - cut)
    is_ascending = atom.relation in ("<", "<=")
    small, large = (first, second) if is_ascending else (second, first)
    has_zero = Constant(("0",), ()) in (small.atom, large.atom)
    large = large - cut if has_zero else large * (1 - cut)
    # The sides keep their order, and so their steps keep the numbers by which a proof names them.
    sides = (small, large) if is_ascending else (large, small)
    return ORDERS[atom.relation](*sides)
