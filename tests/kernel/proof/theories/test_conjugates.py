"""The facts hold of real members, and a comparison is translated to its extended truth value."""

import math
from fractions import Fraction
from random import Random

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms import convex
from otcheck.kernel.meaning.rationals import each
from otcheck.kernel.proof import certificate
from otcheck.kernel.proof.goals import Setting, assumed
from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.theories.conjugates import Conjugates, against
from otcheck.kernel.witness.rigorous import Rigorous
from otcheck.language.trace import trace
from otcheck.prove.indices.reading import generic
from tests.kernel.proof import brute
from tests.kernel.proof.theories import test_convexity

DOMAINS = {
    "d": oc.Dim(1, 2),
    "h": oc.ConvexFunction(kinks=1),
    **dict.fromkeys("xyw", oc.Real(shape="d")),
    "t": oc.Real(),
}


class World(test_convexity.World):
    def _apply(self, kind, data, *arrays):
        if kind not in Conjugates.kinds:
            return super()._apply(kind, data, *arrays)
        atom = convex.ConvexConjugate if kind == "conjugate" else convex.ConvexRecession
        found = atom("square").apply(*map(Rigorous.constant, arrays))
        infinite = each(lambda x: Fraction(int(x.infinite)), found.entries)
        real = each(lambda x: 0 if x.infinite else brute.as_fraction(x.value), found.entries)
        return {"value": real, "infinite": infinite}


def cases(statement, setting, count):
    """Half of the functions are piecewise linear, so that their conjugates can be infinite."""
    rng = Random(0)
    for number in range(count):
        d = 1 + number % 2
        case = brute.case_of(rng, statement.domains, {"d": d})
        if number % 4 < 2:
            case["h"][2] = Fraction(0)
        yield d, case, World(setting.symbols, {0: d}, case, rng)


def setting_of(function):
    statement = trace(lambda d, h, x, y, w, t: function(h, x, y, w, t), DOMAINS)
    return statement, Setting(statement, certificate.choices(statement, ["d"])[0], {})


@pytest.mark.parametrize(
    ("term", "names"),
    [
        (lambda h, x, y, t: h.recession, {"slope"}),
        (lambda h, x, y, t: h.conjugate(y), {"supremum"}),
        (lambda h, x, y, t: h.conjugate(y, lo=t), {"supremum"}),
        (lambda h, x, y, t: h.conjugate(h.derivative(x), lo=t), {"supremum", "attained", "finite"}),
    ],
)
def test_every_fact_holds_of_real_members(term, names):
    statement, setting = setting_of(lambda h, x, y, w, t: term(h, x, y, t) >= x)
    list(setting.goals([]))
    symbols, met, flags = setting.symbols, set(), set()
    number = next(k for k, x in enumerate(symbols.definitions) if x.kind in Conjugates.kinds)
    a = generic(Application(symbols, number, symbols.definitions[number].parameters))
    ((i,),) = symbols.over((0,))
    facts = list(against(a, setting.parameters["x"](i)))
    for _, case, world in cases(statement, setting, 40):
        for at in world.assignments({*a.at, *i}):
            flags.add(world.value(a("infinite"), at))
            for fact in (x for x in facts if all(world.holds(y, at) for y in x.premises)):
                assert world.holds(fact.relation, at), (fact.name, case)
                met.add(fact.name)
    assert met >= names
    assert flags == ({0} if "finite" in names else {0, 1})


COMPARISONS = {
    "one side": lambda h, x, y, w, t: h.conjugate(t) >= t,
    "strict": lambda h, x, y, w, t: h.conjugate(t) < h.recession,
    "equal infinities": lambda h, x, y, w, t: fn.sum(h.conjugate(y)) == h.conjugate(t),
    "unequal": lambda h, x, y, w, t: -h.conjugate(t) != h.recession,
    "weights": lambda h, x, y, w, t: w @ h.conjugate(y) <= t,
    "a difference": lambda h, x, y, w, t: fn.sum(h.conjugate(y) - h.conjugate(x)) <= t,
    "a branch": lambda h, x, y, w, t: fn.sum(fn.where(w > 0, w * h.conjugate(y), x)) > t,
    "a negative weight": lambda h, x, y, w, t: -(t * t) * h.recession <= t,
    "a quotient": lambda h, x, y, w, t: h.recession / t >= 1,
    "finite": lambda h, x, y, w, t: h.conjugate(t) < math.inf,
    "rows": lambda h, x, y, w, t: fn.sum(h.conjugate(x[:, None] + y), axis=1) @ (w * w) >= t,
    "inside another atom": lambda h, x, y, w, t: fn.abs(h.conjugate(t)) <= 1,
}


@pytest.mark.parametrize("name", COMPARISONS)
def test_under_its_obligations_a_comparison_is_defined_and_has_its_truth_value(name):
    statement, setting = setting_of(COMPARISONS[name])
    translation, last, seen = setting.translation({}), len(statement.steps) - 1, 0
    (relation,) = assumed(translation, last, ())
    for d, case, world in cases(statement, setting, 40):
        if all(world.holds(x, {}) for x in translation.obligations):
            truth = np.asarray(brute.evaluate(statement, {"d": d}, case)[last].entries).item()
            assert truth.certain, case
            assert world.holds(relation, {}) == (truth.level > 0), case
            seen += 1
    assert seen >= 4


def test_a_product_of_two_that_may_be_infinite_has_no_translation():
    _, setting = setting_of(lambda h, x, y, w, t: h.recession * h.conjugate(t) >= 0)
    with pytest.raises(NoMeaningError, match="may be infinite"):
        list(setting.goals([]))
