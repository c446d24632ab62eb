"""Where its obligations hold, a translated entry is what rigorous evaluation gives."""

import inspect
import math
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.atom import Kind, NoMeaningError
from otcheck.kernel.meaning.atoms.information import KL
from otcheck.kernel.meaning.precision import working_precision
from otcheck.kernel.meaning.rationals import as_fraction, each
from otcheck.kernel.meaning.stored import ATOMS
from otcheck.kernel.meaning.truth import Level
from otcheck.kernel.proof import certificate
from otcheck.kernel.proof.goals import Setting, dominated
from otcheck.kernel.proof.symbols import fixed_part, indices
from otcheck.kernel.proof.theories import smooth
from otcheck.kernel.proof.theories.best_maps import BestMaps
from otcheck.kernel.proof.theories.binders import Binders
from otcheck.kernel.proof.theories.convexity import Convexity
from otcheck.kernel.proof.theories.determinants import Determinants
from otcheck.kernel.proof.theories.floors import Floors
from otcheck.kernel.proof.theories.maps import Maps
from otcheck.kernel.proof.theories.samples import Samples
from otcheck.kernel.proof.theories.singular_values import SingularValues
from otcheck.kernel.proof.theories.spectra import Spectra
from otcheck.kernel.proof.theories.unknowns import Unknowns
from otcheck.kernel.proof.translation import Translation
from tests.kernel.proof.brute import TINY, World, case_of, evaluate, world_of
from tests.kernel.proof.forging import alone
from tests.kernel.proof.theories import test_conjugates

MORE = {
    "z": oc.Real(-1, 1, "d"),
    "w": oc.Real(0.5, 2, "d"),
    "c": oc.Simplex("n"),
    "R": oc.Simplex("d", rows="n"),
    "A": oc.Real(-1, 1, ("d", "n")),
    "B": oc.Real(-1, 1, ("d", 3)),
    "v": oc.Real(-1, 1, 3),
    "E": oc.SquaredEuclidean("d"),
    "G": oc.Kernel("d"),
}


def fields(solution, *names):
    parts = [*solution.potentials, *(getattr(solution, name) for name in names)]
    return sum(map(fn.sum, parts))


FORMULAS = {
    "arithmetic": lambda x, z, t: -(x + z) * t - x / z + fn.let("u", x / 3) * fn.constant("C", 2),
    "whole powers": lambda x, w: x**3 + x**0 + w**-2 + x**-1,
    "other powers": lambda x, w, p: p**1.5 + w**x + x ** Fraction(1, 3) + p**-0.5 + p**17,
    "positive powers of zero": lambda p, x, w: p**w + (x * x) ** (1 / w),
    "positive powers of any base": lambda x, w: x**w,
    "roots": lambda x, p, w: fn.sqrt(p) + fn.sqrt(x) + fn.sqrt(x * x) + fn.sqrt(4 + 0 * w),
    "logs": lambda x, z, w, d: fn.log(x * z) + fn.log(12 * w**2 / d) + fn.log(fn.sum(w)),
    "logs of symbols": lambda x, w: (
        fn.log(fn.exp(x) / (1 + w)) + fn.log(fn.sqrt(w)) + fn.log(fn.softmax(x))
    ),
    "exp": lambda x, z, p: fn.exp(2 * x - z / 3 + 9 * fn.sum(p * x)) + fn.lambertw(p),
    "lambertw": lambda x: fn.lambertw(x),
    "parts": lambda x, z: abs(x - z) + fn.maximum(x, 2 * z) - fn.minimum(x, 0) + abs(z - x),
    "comparisons": lambda x, z: fn.indicator(
        ((x < z) | (x >= 0)) & ~(x == z) | (x != 0) & (z <= x) & (z > -1)
    ),
    "quantifiers": lambda A, t: fn.indicator(
        fn.implies(t > 0, fn.any(A > 0, axis=0))
        & fn.all(fn.implies(A > 0, A >= t, entrywise=True), axis=0)
    ),
    "where": lambda x, z: fn.where(x > 0, fn.log(x), fn.where(z != 0, 1 / z, fn.sqrt(-x))),
    "where, wrongly guarded": lambda x, z: fn.where(x >= 0, fn.log(x), fn.sum(1 / z)),
    "sums": lambda A: fn.sum(A) + fn.sum(A, axis=0) + fn.mean(A, axis=1)[:, None] + fn.mean(A),
    "kept axes": lambda A: A.sum(axis=1, keepdims=True) + A.max(axis=0, keepdims=True),
    "extremes": lambda A, t, B: fn.max(A, axis=1) - fn.min(B, axis=1) + fn.max(t + 0 * A),
    "norms": lambda A: fn.l1(A) + fn.l2(A, axis=0) + fn.linf(A, axis=0),
    "entropy": lambda p, x, R: fn.entropy(p) + fn.entropy(R, axis=0) + fn.entropy(x),
    "kl": lambda p, q, R: fn.kl(p, q) + fn.kl(R, q, axis=1),
    "kl of any reals": lambda x, z: fn.kl(x, z),
    "infinities": lambda p, q, t: fn.exp(-fn.sqrt(2 * fn.kl(p, q) / 3 + t * t)) + fn.kl(q, p) * t,
    "infinite comparisons": lambda p, q: fn.indicator(
        (fn.kl(p, q) >= fn.kl(q, p)) & (1 - fn.kl(p, q) < 0) | (fn.kl(q, p) == math.inf)
    ),
    "softmax": lambda A, B: (
        fn.softmax(A, axis=0) + fn.softmax(A) + fn.logsumexp(B, axis=1)[:, None]
    ),
    "fixed softmax": lambda B: fn.log(fn.softmax(B)) + fn.softmax(B, axis=1),
    "broadcasting": lambda x, y, A: x[:, None] * y + A.T[None, ...].T[..., 0] + y[None],
    "sources": lambda d, x: fn.eye(d) * x + fn.ones(d) + fn.zeros(d) + fn.sum(fn.arange(3)),
    "diagonals": lambda M, x: fn.diag(x) + fn.diag(M) + M.T,
    "fixed positions": lambda B, v: (
        B[:, ::-1][:, 1:] + v[[2, 0]] + B[:, -1, None] + fn.cumsum(v)[1]
    ),
    "constants": lambda B: B * np.array([1, -2, 3]) + fn.diag(np.arange(12).reshape(3, 4)),
    "stacks": lambda x, z: fn.stack([x, z], axis=1) + fn.stack([z, 1 / x]).T,
    "products": lambda M, A, x, y: x @ M @ A + np.dot(A.T, x) + (A @ y) @ fn.outer(x, y),
    "batched products": lambda M, R, x: (
        (R[:, None, :] * M) @ M + (x @ (R[:, :, None] * M))[:, None]
    ),
    "traces": lambda M, A: fn.trace(M @ M) + fn.norm(A, "fro"),
    "einsum": lambda M, A, x: (
        fn.einsum("ij,jk,i->ki", M, A, x) + fn.einsum("ii", M) + fn.einsum("ij,ij->j", M, x[None])
    ),
    "running": lambda B, v: fn.cumsum(B, axis=1) + fn.cumprod(B, axis=-1) * fn.cumprod(v),
    "prod": lambda B, v: fn.prod(B, axis=1) + fn.prod(fn.outer(v, v)),
    "moved": lambda v, t: (
        fn.concatenate([v, [t], fn.roll(v, 1)[:2]]).reshape(2, -1)
        + fn.flip(fn.roll(fn.outer(v[:2], v + t), -2))
    ),
    "laws": lambda p, A, x: fn.expectation(p, A) + fn.probability(p, x > 0),
    "generated": lambda E, G: E + G,
    "exact": lambda p, c, A: fields(fn.exact_ot(p, c, A), "cost", "plan"),
    "exact, batched": lambda R, q, M: fields(fn.exact_ot(R, q, M), "cost", "plan"),
    "exact, of any reals": lambda x, q, M: fn.exact_ot(x, q, M).cost,
    "sinkhorn": lambda p, c, A, t: fields(
        fn.sinkhorn(p, c, A, lam=t), "cost", "plan", "objective", "marginal_error"
    ),
    "sinkhorn, batched": lambda p, q, M, w: fn.sinkhorn(p, q, M, lam=w).cost,
}


def statement_of(formula):
    def claim(**values):
        return formula(**values) >= 0

    claim.__signature__ = inspect.signature(formula)
    return alone(claim, **MORE)


def setting_of(statement, general):
    names = statement.domains.keys() - statement.sizes.keys()
    signs = {name: certificate.best_sign(statement, name) for name in names}
    return [Setting(statement, x, signs) for x in certificate.choices(statement, general)]


def optima_in(statement, values):
    """The exact solutions that the evaluation was given."""
    solvers = (
        x for x, step in zip(values, statement.steps, strict=True) if step.atom.name == "exact_ot"
    )
    return {
        tuple(as_fraction(x) for part in problem.inputs for x in part.flat): [
            each(as_fraction, getattr(problem.solution, name)) for name in ("plan", "f", "g")
        ]
        for solver in solvers
        for problem in solver.problems
        if not problem.obstacle
    }


@working_precision(256)
def agrees(rigorous, value):
    if hasattr(rigorous, "level"):
        return rigorous.level is {0: Level.FALSE, 1: Level.TRUE}[value]
    lo, hi = rigorous.bounds()
    is_known = rigorous.infinite or (rigorous.finite and hi - lo < TINY)
    return is_known and lo - TINY <= value <= hi + TINY


def compare(setting, sizes, rng):
    """Gives the steps at which some entry met its obligations."""
    statement, symbols = setting.statement, setting.symbols
    case = case_of(rng, statement.domains, sizes)
    values = evaluate(statement, sizes, case)
    by_sort = {x[0]: sizes[name] for name, x in setting.sizes.items() if isinstance(x, tuple)}
    world = World(symbols, by_sort, case, rng, optima_in(statement, values))
    translation = setting.translation({})
    divergences = [i for i, step in enumerate(statement.steps) if step.atom == KL()]
    infinite = {
        i: not all(world.holds(x.relation, {}) for x in dominated(translation, i))
        for i in divergences
    }
    translation, compared = setting.translation(infinite), set()
    for step in (i for i, x in enumerate(statement.steps) if x.atom.gives is not Kind.SOLUTION):
        axes = translation.axes(step)
        assert tuple(map(world.length, axes)) == values[step].shape
        for at in symbols.over(*axes):
            with translation.collecting() as obligations:
                entry = translation.value(step, at)
            for where in world.assignments(indices(at)):
                if all(world.holds(x, where) for x in obligations):
                    position = world.position(axes, fixed_part(at), [where[i] for i in indices(at)])
                    value = entry if isinstance(entry, float) else world.value(entry, where)
                    if step < len(values) - 1 or values[step].entries[position].certain:
                        assert agrees(values[step].entries[position], value), (step, case)
                    compared.add(step)
    return compared


@pytest.mark.parametrize("name", FORMULAS)
def test_each_entry_of_each_step_has_its_rigorous_value(name):
    statement, rng, compared = statement_of(FORMULAS[name]), Random(name), set()
    (general,) = setting_of(statement, list(statement.sizes))
    for sizes in statement.combinations * (12 // len(statement.combinations)):
        compared |= compare(general, sizes, rng)
    for setting in setting_of(statement, [])[1::4]:
        compared |= compare(setting, setting.sizes, rng)
    assert len(statement.steps) - 1 in compared


def test_every_atom_with_a_translation_is_among_the_formulas():
    statements = [*map(statement_of, FORMULAS.values())]
    statements += [test_conjugates.setting_of(x)[0] for x in test_conjugates.COMPARISONS.values()]
    used = {step.atom.name for x in statements for step in x.steps}
    elsewhere = {*smooth.OTHERS, "vector", "matrix_difference", "gradient", "kron", "partial_trace"}
    for theory in (Samples(), Unknowns(), Binders(), Floors(), Maps(), BestMaps(), Convexity()):
        elsewhere |= theory.atoms().keys()
    for theory in (Spectra(), Determinants(), SingularValues()):
        elsewhere |= theory.atoms().keys()
    assert set(filter(Translation.translates, ATOMS)) - elsewhere <= used


REFUSED = {
    "a slice": lambda x: fn.sum(x[:1]),
    "a list": lambda B: B[:, [0, 1]],
    "a flattened array": lambda B: fn.ravel(B),
    "a concatenation": lambda x, v: fn.concatenate([x, v]),
    "an oblong diagonal": lambda A: fn.diag(A),
    "a difference of infinities": lambda p, q: fn.kl(p, q) - fn.kl(q, p),
    "a quotient of infinities": lambda p, q: fn.kl(p, q) / fn.kl(q, p),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_depends_on_the_size_or_has_no_value_is_refused(name):
    statement = statement_of(REFUSED[name])
    divergences = [i for i, step in enumerate(statement.steps) if step.atom == KL()]
    with pytest.raises(NoMeaningError):
        list(setting_of(statement, list(statement.sizes))[0].goals(divergences))


CLAIMS = {
    "entrywise": lambda x, z: fn.implies(x > 0, fn.log(x) <= z, entrywise=True),
    "across entries": lambda x, z: fn.implies(x[:, None] > z, x >= 0, entrywise=True),
    "all below an entry": lambda x, z: fn.implies(x > 0, fn.all(z >= 0), entrywise=True),
    "all assumed": lambda x, z: fn.implies(fn.all(x > 0) & (fn.sum(z / x) != 1), fn.all(z < x)),
    "nested": lambda x, t: fn.implies(t != 0, fn.implies(fn.any(x / t > 0), (x >= t) & (t < 1))),
    "a divergence": lambda p, q, t: fn.kl(p, q) >= t,
    "a divergence assumed": lambda p, q: fn.implies(fn.kl(p, q) <= 1, fn.all(q > 0)),
    "two divergences": lambda p, q: fn.implies(fn.kl(p, q) > 1, fn.kl(q, p) > 1),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_case_that_meets_the_goals_makes_the_statement_true(name):
    statement, rng, seen = alone(CLAIMS[name], **MORE), Random(name), set()
    (setting,) = setting_of(statement, ["d"])
    divergences = [i for i, step in enumerate(statement.steps) if step.atom == KL()]
    goals = list(setting.goals(divergences))
    for d, _ in product((1, 2, 3), range(20)):
        world = world_of(setting, rng, {"d": d})
        meets = all(
            world.holds(goal.claim, at) or not all(world.holds(x, at) for x, _ in goal.hypotheses)
            for goal in goals
            for at in world.assignments({i for _, fixed in goal.hypotheses for i in fixed})
        )
        truths = evaluate(statement, {"d": d}, world.variables)[-1].data.flat
        is_true = all(truth.level is Level.TRUE for truth in truths)
        assert is_true if meets else not is_true or divergences, world.variables
        seen.add(meets)
    assert seen == {True, False}


def test_two_visible_plans_of_one_problem_may_differ():
    def claim(R, q, M):
        plans = fn.exact_ot(0 * R + q, q, M).plan
        return plans[:, None] == plans

    assert list(setting_of(alone(claim, **MORE), ["d", "n"])[0].goals([]))[-1].is_conclusion
