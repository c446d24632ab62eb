"""Unknown functions, positions, floors and congruence, by brute force."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms.ordering import Quantile
from otcheck.kernel.meaning.precision import working_precision
from otcheck.kernel.meaning.rationals import each
from otcheck.kernel.meaning.sizes import evaluated
from otcheck.kernel.meaning.stored import ATOMS
from otcheck.kernel.proof import rules, theories
from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.theories import positions, smooth, unknowns
from otcheck.kernel.proof.theories.congruence import congruence, is_function
from otcheck.kernel.proof.translator import blank
from otcheck.kernel.witness.rigorous import Rigorous
from otcheck.prove.indices.unknown_terms import with_computed_lengths
from tests.kernel.proof import brute, matrices, test_translation
from tests.kernel.proof.test_translation import compare, setting_of, statement_of
from tests.kernel.proof.theories.test_facts import Bench, D, I, J, N

BY_ATOM = (*unknowns.Unknowns.kinds, *smooth.OTHERS, "floor")


def by_atom(kind, data, arrays):
    """The atom's rigorous value, and 0 where it has none."""
    atom = Quantile(method=data) if kind == "quantile" else ATOMS[kind][0]()
    with working_precision(256):
        found = atom.apply(*map(Rigorous.constant, arrays)).entries
        return each(lambda x: sum(x.bounds()) / 2 if x.finite else Fraction(0), found)


class World(brute.World):
    def _axes(self, definition, role):
        number = self.symbols.numbers[definition]
        return Application(self.symbols, number, definition.parameters).roles()[role].axes

    def _apply(self, kind, data, *arrays):
        if kind == "concatenate":
            return {"value": np.concatenate(arrays[:-1])}
        if kind in matrices.KINDS:
            return matrices.roles(self.rng, kind, *arrays)
        if kind in BY_ATOM:
            return {"value": by_atom(kind, data, arrays)}
        if kind == "before":
            return {"value": np.tri(len(arrays[0]), k=-1, dtype=int).astype(object)}
        if kind == "prod":
            return {"value": math.prod(arrays[0].flat)}
        if kind == "count":
            return {"value": list(range(len(arrays[0])))}
        if kind != "entry":
            return super()._apply(kind, data, *arrays)
        (x, like), (how, *k) = arrays, data.split()
        if how == "at":
            return {"value": [x.flat[int(k[0]) % x.size]] * like.size}
        entries = x.ravel()[::-1] if how == "reversed" else np.roll(x.ravel(), -int(k[0]))
        return {"value": np.resize(entries, like.shape)}


@pytest.fixture(autouse=True)
def worlds(monkeypatch):
    monkeypatch.setattr(brute, "World", World)
    monkeypatch.setattr(test_translation, "World", World)


FORMULAS = {
    "ends": lambda x, w, A: (fn.exp(x) * abs(x) / w)[0] + fn.sum(A * A, axis=1)[-1] + A[0, -1],
    "a logarithm at one position": lambda x, w: fn.log(x)[0] + fn.softmax(x)[-1] + (1 / w)[0],
    "rows and columns": lambda A, B, d: fn.sum(A[-1]) + A[:, 0] + B[0, 1:][0] + fn.eye(d)[0],
    "extremes of rows": lambda A: fn.max(A, axis=1)[0] + fn.sum(fn.softmax(A, axis=1)[-1]),
    "reversed": lambda x, A, B: fn.sum(fn.flip(A) * A) + fn.sum(fn.flip(B) * B) + x[::-1] * x,
    "rolled": lambda x, B: x * fn.roll(x, 2) + fn.sum(fn.roll(B, 1, axis=1) * B),
    "flattened": lambda A: fn.cumsum(fn.ravel(A)),
    "reshaped": lambda A, d, n: fn.reshape(A, (n, d)) * A.T,
    "running": lambda x, w, A, d: (
        fn.cumsum(x) / fn.cumsum(w) + fn.arange(d) + fn.sum(fn.cumsum(A, 1) * fn.cumprod(A, 0), 1)
    ),
    "sorted": lambda w, A: fn.sort(A, axis=0)[:, 0] / fn.sort(w),
    "quantiles": lambda x, A, t: fn.quantile(x, t) + fn.quantile(A, [0, 0.75], axis=0),
    "floors": lambda x: fn.floor(3 * x) + fn.ceil(x / 2) + fn.floor(2.5 + 0 * x),
    "circular": lambda x: fn.sin(x) * fn.cos(x) + fn.arcsin(x) + fn.arccos(x) + fn.arctan(x),
    "special": lambda x: fn.erf(x) + fn.factorial(x),
    "joined along a fixed axis": lambda B: fn.concatenate([B, B[:, :1] ** 2], axis=1),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMULAS)
def test_each_entry_has_its_rigorous_value_where_its_obligations_hold(name):
    statement, rng, compared = statement_of(FORMULAS[name]), Random(name), set()
    (general,) = setting_of(statement, list(statement.sizes))
    for sizes in statement.combinations * (12 // len(statement.combinations)):
        compared |= compare(general, sizes, rng)
    assert len(statement.steps) - 1 in compared


OF_OTHER_LENGTHS = {
    "slices": lambda x, w, A: x[1:] / w[:-1] + fn.exp(x)[1:][-1] + fn.sum(A[1:], axis=1),
    "a concatenation": lambda x, w, t: fn.concatenate([x, [t], w]),
}


@pytest.mark.parametrize("name", OF_OTHER_LENGTHS)
def test_so_has_an_array_whose_length_is_computed(name, monkeypatch):
    monkeypatch.setitem(test_translation.MORE, "d", oc.Dim(2, 4))
    statement, rng = statement_of(OF_OTHER_LENGTHS[name]), Random(name)
    general = with_computed_lengths(statement, list(statement.sizes))
    (setting,) = setting_of(statement, general)
    for sizes in statement.combinations:
        lengths = {length: evaluated(length, sizes) for length in general}
        assert len(statement.steps) - 1 in compare(setting, lengths, rng)


def entries(bench):
    symbols, x, A = bench.symbols, bench.arrays["x"], bench.arrays["A"]
    moves = [("at 0", []), ("at -1", []), ("at 1", []), ("reversed", [D]), ("from 1", [N])]
    column = symbols.tensor([D], lambda i: A(i, (1,)))
    pairs = product(moves, (x, column))
    return [symbols.define("entry", key, y, blank(symbols, axes)) for (key, axes), y in pairs]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["entry", "before", "floor", *smooth.OTHERS])
def test_each_fact(kind):
    bench, listed, met = Bench(kind, 1), set(), set()
    if kind == "entry":
        applications = entries(bench)
    elif kind == "before":
        applications = [bench.symbols.define(kind, None, blank(bench.symbols, [x])) for x in (D, N)]
    else:
        applications = [bench.symbols.define(kind, None, x) for x in (*bench.numbers, Poly.of(-1))]
    for application in applications:
        names = Counter(name for name, _, _ in theories.facts(application))
        listed |= set(names)
        for name, number in ((name, k) for name, count in names.items() for k in range(count)):
            if bench.is_met(*rules.definition(bench.symbols, application, name, number)):
                met.add(name)
    assert met == listed != set()


@pytest.mark.slow
def test_what_holds_everywhere_holds_at_a_position():
    bench, met = Bench("position", 1), 0
    symbols, x = bench.symbols, bench.arrays["x"]
    terms = [*bench.numbers, symbols.exp(x(I)) - x(I) - 1, symbols.absolute(x(I) - x(J)) - x(I)]
    for entry, y in product(entries(bench)[::2], terms):
        claim = Relation(y, bench.rng.choice([">=", ">", "!="]))
        met += bench.is_met(*positions.at_position(symbols, entry, claim, I))
    assert met >= 50


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["log", "root", "part", "extreme", "softmax", "exact", "sinkhorn"])
def test_equal_arguments_give_equal_values(kind):
    bench, met = Bench(kind, 1), 0
    applications = bench.applications(kind)[:8]
    for a, b in product(applications, repeat=2):
        shapes = [[x.axes for x in y.definition.arguments] for y in (a, b)]
        if a.definition.data == b.definition.data and shapes[0] == shapes[1] and a != b:
            for role in (role for role in a.roles() if is_function(a, role)):
                met += bench.is_met(*congruence(bench.symbols, a, b, role, 0))
    assert met


def test_a_choice_is_no_function_of_its_arguments():
    bench = Bench("choices", 0)
    for kind, roles in (("exact", ("plan", "f", "g")), ("extreme", ("weight",))):
        assert not any(is_function(x, role) for x in bench.applications(kind) for role in roles)


REFUSED = {
    "an inner minimum": lambda t: fn.minimize(lambda u: u * t, oc.Real()).value,
    "an infinite argument": lambda h: h(math.inf),
    "a weighted quantile": lambda x, p: fn.quantile(x, 0.5, weights=p, method="inverted_cdf"),
    "the singular values of an oblong matrix": lambda B: fn.svdvals(B),
    "a slice with a step": lambda x: x[::2],
    "a plan at each step": lambda p, M: fn.iterate(lambda C: fn.exact_ot(p, p, C).plan, M, 2),
    "the first sample": lambda p, M, n: fn.finite_model(p, M, n).deviation[0],
    "sorted samples": lambda p, M, n: fn.sort(fn.finite_model(p, M, n).deviation),
    "samples in a loop": lambda p, M, n, t: fn.iterate(
        lambda y: fn.max(y * fn.finite_model(p, M, n).deviation), t, 2
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_chooses_or_may_have_no_finite_value_is_refused(name, monkeypatch):
    monkeypatch.setitem(test_translation.MORE, "h", oc.ConvexFunction())
    statement = statement_of(REFUSED[name])
    with pytest.raises(NoMeaningError):
        list(setting_of(statement, list(statement.sizes))[0].goals([]))
