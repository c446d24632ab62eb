"""Where its obligations hold, a translated gradient is what rigorous evaluation gives."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.rationals import each
from otcheck.kernel.proof.goals import Setting
from otcheck.kernel.proof.symbols import fixed_part, indices
from tests.kernel.proof.brute import case_of, evaluate
from tests.kernel.proof.forging import alone
from tests.kernel.proof.test_translation import agrees, setting_of, statement_of
from tests.kernel.proof.theories import test_unknowns

grad = fn.grad


class World(test_unknowns.World):
    def _apply(self, kind, data, *arrays):
        if kind in ("det", "inv"):
            return {"value": test_unknowns.by_atom(kind, data, arrays)}
        if kind == "position":
            return {"value": [int(k == arrays[0]) for k in range(len(arrays[1]))]}
        if kind == "fraction":
            return {"value": arrays[0].item() % 1}
        return super()._apply(kind, data, *arrays)


FORMULAS = {
    "a quadratic form": lambda M, x: grad(lambda u: u @ M @ u + fn.mean(u**3))(x),
    "in a matrix": lambda A, x: grad(lambda X: fn.einsum("ij,kj,k->i", X, X, x) + X.T.sum())(A),
    "a fixed axis": lambda B, v: grad(lambda X: fn.softmax(X * v, axis=1)[:, 1:])(B),
    "quotients": lambda x, z: grad(lambda u: u / fn.sum(u * z) + u**-2)(x),
    "logsumexp": lambda x, A: grad(lambda u: fn.logsumexp(u @ A) + fn.log(fn.softmax(u)))(x),
    "at a formula": lambda x, z: grad(lambda u: fn.exp(u * z / 2) * fn.log(u))(x * z + 1),
    "entropy": lambda p: grad(fn.entropy)(p),
    "kl in p": lambda p, q: grad(lambda u: fn.kl(u, q))(p),
    "kl in q": lambda p, q: grad(lambda u: fn.kl(p, u))(q),
    "a length": lambda x: grad(fn.l2)(x) + grad(lambda u: fn.norm(u, 2))(x),
    "a squared length": lambda x: grad(lambda u: fn.l2(u) ** 2)(x),
    "a root that cancels": lambda x: grad(lambda u: fn.sqrt(u * u) - fn.sqrt(u**2))(x),
    "roots": lambda p: grad(lambda u: u**1.5 + u ** Fraction(-1, 3))(p),
    "real powers": lambda x, w: grad(lambda u: u**w + w**u + u**u + u**17)(x),
    "the power 0": lambda x: grad(lambda u: u**0)(x),
    "a power that is used up": lambda t: grad(grad(grad(lambda s: s**2)))(t),
    "absolute values": lambda x: grad(lambda u: fn.l1(u) + abs(u - 1) ** 3)(x),
    "hinges": lambda x, z: grad(lambda u: fn.maximum(u, z) * fn.minimum(u, 0))(x),
    "branches": lambda x: grad(lambda u: fn.where((u > 0) & ~(u >= 1), fn.sqrt(u), u * u))(x),
    "a removable branch": lambda x: grad(lambda u: fn.where(u == 0, 0, u))(x),
    "circular": lambda x: grad(lambda u: fn.sin(u) * fn.cos(2 * u) + fn.arctan(u) + fn.erf(u))(x),
    "inverse functions": lambda x: grad(lambda u: fn.arcsin(u) * fn.arccos(u) + fn.lambertw(u))(x),
    "a Hessian": lambda x: grad(grad(fn.logsumexp))(x),
    "a Hessian of a length": lambda x: grad(grad(fn.l2))(x),
    "mixed": lambda x, z: grad(lambda u: grad(lambda r: fn.sum(fn.exp(r * u)) * abs(u))(u * z))(x),
    "one body twice": lambda x, z: grad(lambda u: u @ grad(lambda r: r @ r)(z) + u @ u)(x),
    "a constant": lambda x, t: grad(lambda u: t)(x),
    "moves": lambda x: grad(lambda u: fn.exp(u)[0] * fn.flip(u) + fn.cumsum(fn.roll(u, 1)))(x),
    "a computed index": lambda x, d: grad(lambda u: fn.log(u * u + 1)[d - 1] * u[-1])(x),
    "products": lambda v, x: grad(lambda u: fn.prod(u) * fn.prod(fn.exp(x * u[0])))(v),
    "means": lambda p, x: grad(lambda u: fn.expectation(u, u * x))(p),
    "matrices": lambda M: grad(lambda X: fn.inv(X) + fn.det(X))(M),
    "a determinant": lambda M: grad(fn.det)(M),
}


def compared(setting, sizes, case):
    """How many entries of the formula met their obligations. Each of those must agree."""
    statement, symbols, count = setting.statement, setting.symbols, 0
    step, translation = statement.steps[-1].args[0], setting.translation({})
    by_sort = {x[0]: sizes[name] for name, x in setting.sizes.items() if isinstance(x, tuple)}
    world, axes = World(symbols, by_sort, case, Random(0)), translation.axes(step)
    values = evaluate(statement, sizes, case)[step].entries
    for at in symbols.over(*axes):
        with translation.collecting() as obligations:
            entry = translation.finite(step, *at)
        for where in world.assignments(indices(at)):
            if all(world.holds(x, where) for x in obligations):
                position = world.position(axes, fixed_part(at), [where[i] for i in indices(at)])
                assert agrees(values[position], world.value(entry, where)), case
                count += 1
    return count


@pytest.mark.parametrize("name", FORMULAS)
def test_each_partial_derivative_has_its_rigorous_value(name):
    statement, rng, count = statement_of(FORMULAS[name]), Random(name), 0
    (general,) = setting_of(statement, list(statement.sizes))
    for sizes in statement.combinations * (12 // len(statement.combinations)):
        count += compared(general, sizes, case_of(rng, statement.domains, sizes))
    for setting in setting_of(statement, [])[1:2]:
        count += compared(setting, setting.sizes, case_of(rng, statement.domains, setting.sizes))
    assert count


def at_point(function, point):
    statement = alone(lambda x: fn.sum(grad(function)(x)) >= 0, d=oc.Dim(2, 2))
    case = {"d": np.array(Fraction(2)), "x": each(Fraction, np.array(point, dtype=object))}
    return compared(Setting(statement, {"d": (0,)}, {}), {"d": 2}, case)


NEAR_AN_EDGE = {
    "a tie in a softmax": (lambda y: fn.softmax(y)[0] + fn.logsumexp(y), [0, 0]),
    "whole powers of 0": (lambda y: fn.sum(y**1 + (y * y) ** 1 + (-y * y) ** 2), [0, 0]),
    "a Hessian of a square": (grad(lambda y: fn.sum(y**2)), [0, 0]),
    "a pole in another entry": (lambda y: (1 / y)[0] + fn.stack([y, 1 / y])[0, 1], [1, 0]),
    "an undefined row": (lambda y: fn.softmax(fn.stack([y, fn.log(y)]), axis=1)[0, 0], [1, -1]),
    "a kink in the other branch": (lambda y: fn.where(y < 1, y, abs(y)), [0, 2]),
    "a length with a zero entry": (fn.l2, [0, 1]),
}


@pytest.mark.parametrize("name", NEAR_AN_EDGE)
def test_a_gradient_has_a_value_beside_an_edge(name):
    assert at_point(*NEAR_AN_EDGE[name])


AT_AN_EDGE = {
    "a kink": (fn.l1, [0, 1]),
    "a kink that signs hide": (lambda y: fn.sqrt(y**4), [0, 1]),
    "a length": (fn.l2, [0, 0]),
    "an entropy": (fn.entropy, [0, 1]),
    "a divergence": (lambda y: fn.kl(y * y, fn.exp(y)), [0, 1]),
    "a jump": (lambda y: fn.indicator(y > 0), [0, 1]),
    "a tie": (lambda y: fn.maximum(y, 1), [0, 1]),
    "an end of a domain": (fn.arcsin, [0, 1]),
    "a real power": (lambda y: y**1.5, [0, 1]),
}


@pytest.mark.parametrize("name", AT_AN_EDGE)
def test_its_obligations_fail_at_a_kink_or_an_edge(name):
    assert not at_point(*AT_AN_EDGE[name])


def times_infinity(y):
    return fn.exp(-np.inf * y)


WITHOUT_SLOPES = [fn.max, fn.sort, fn.floor, fn.prod, fn.factorial, times_infinity]


@pytest.mark.parametrize("function", WITHOUT_SLOPES)
def test_a_function_without_a_slope_is_refused(function):
    with pytest.raises(NoMeaningError):
        at_point(function, [1, 2])
