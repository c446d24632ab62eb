"""The theories of matrices by brute force: singular, with repeated eigenvalues, and of order 1."""

from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest
from flint import fmpq

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.rationals import as_fmpq, each
from otcheck.kernel.proof import certificate, rules, theories
from otcheck.kernel.proof.goals import Setting, constraint
from otcheck.kernel.proof.symbols import delta
from otcheck.kernel.proof.terms import Poly
from otcheck.kernel.proof.theories import determinants
from otcheck.kernel.proof.theories.congruence import is_function
from otcheck.kernel.proof.theories.spectra import array, times, transposed
from tests.kernel.proof import matrices, test_translation
from tests.kernel.proof.brute import evaluate
from tests.kernel.proof.forging import alone
from tests.kernel.proof.test_translation import agrees, compare, statement_of
from tests.kernel.proof.theories.test_unknowns import World

pytestmark = pytest.mark.slow

MATRICES = [
    each(Fraction, np.array(x, dtype=object))
    for x in (
        *([[0]], [[2]], [[-1]]),
        *([[0, 0], [0, 0]], [[1, 0], [0, 1]], [[1, 1], [1, 1]], [[2, 1], [1, 1]], [[3, 0], [0, 0]]),
        *([[0, 1], [1, 0]], [[0, -1], [1, 0]], [[0, 1], [0, 0]], [[1, 3], [0, 1]]),
        *([[-2, 1], [1, -2]], [[2, 1, 1], [1, 2, 1], [1, 1, 2]], [[1, 2, 0], [2, 4, 0], [0, 0, 0]]),
        [[1, 2, 3], [0, 1, -1], [2, 0, 1]],
    )
]
DOMAINS = {
    **dict.fromkeys("AB", oc.Real(-4, 4, ("d", "d"))),
    **dict.fromkeys("uv", oc.Real(-4, 4, "d")),
    "X": oc.Real(-4, 4, ("n", "d")),
    "F": oc.Real(-4, 4, (2, 3)),
    "t": oc.Real(-4, 4),
}
EXPONENTS = [Fraction(x) for x in ("-1", "0", "1/3", "1", "3/2", "2")]


def case_with(rng, A, n=2):
    def entries(*shape):
        return each(Fraction, np.array(rng.choices(range(-1, 3), k=np.prod(shape))).astype(object))

    d = len(A)
    return {
        "A": A,
        "B": rng.choice([x for x in MATRICES if len(x) == d]),
        "X": entries(n, d).reshape(n, d),
        "F": entries(2, 3).reshape(2, 3),
        **{name: entries(d) for name in "uv"},
        **{name: np.array(Fraction(x)) for name, x in (("d", d), ("n", n))},
        "t": np.array(rng.choice(EXPONENTS)),
    }


class Bench:
    """Each of the matrices as A, along a range or, if they have this order, written out."""

    def __init__(self, order):
        statement, rng = alone(lambda A, B, F, u, v, t: t >= 0, **DOMAINS), Random(order)
        setting = Setting(statement, {"d": order or (0,)}, {})
        self.symbols, self.arrays = setting.symbols, setting.parameters
        self.worlds = [
            World(self.symbols, {0: len(A)}, case_with(rng, A), rng)
            for A in MATRICES
            if order in (None, len(A))
        ]

    def count(self, claim, premises):
        """Checks the claim wherever the premises hold, and tells how often they do."""
        met = [x for x in self.worlds if all(x.holds(premise, {}) for premise in premises)]
        for world in met:
            assert world.holds(claim, {}), world.variables
        return len(met)

    def applications(self, kind):
        A, t = self.arrays["A"], self.arrays["t"]()
        if kind == "norm":
            F, column = self.arrays["F"], self.symbols.tensor([A.axes[0], 1], lambda i, _: A(i, i))
            oblong = (transposed(self.symbols, x) for x in (F, column))
            return [self.symbols.define(kind, None, x) for x in (A, F, column, *oblong)]
        if kind != "matrix_power":
            return [self.symbols.define(kind, None, A)]
        constants = (Poly.of(fmpq(*x)) for x in ((0, 1), (1, 3), (3, 2), (-1, 2), (5, 1)))
        return [self.symbols.define(kind, None, A, x) for x in (t, self.arrays["d"](), *constants)]


@pytest.mark.parametrize("order", [None, 1, 2])
@pytest.mark.parametrize("kind", matrices.KINDS)
def test_each_fact(kind, order):
    bench, met = Bench(order), Counter()
    for application in bench.applications(kind):
        names = Counter(name for name, _, _ in theories.facts(application))
        for name, number in ((name, k) for name, count in names.items() for k in range(count)):
            met[name] += bench.count(*rules.definition(bench.symbols, application, name, number))
    assert min(met.values()) > 0


@pytest.mark.parametrize("order", [None, 1, 2])
def test_each_rule_where_its_premise_always_holds_and_where_it_seldom_does(order):
    bench = Bench(order)
    symbols, (A, B, u, v), every = bench.symbols, map(bench.arrays.get, "ABuv"), len(bench.worlds)
    update = symbols.tensor(A.axes, lambda i, j: delta(i, j) + u(i) * v(j))
    for schema, matrix, arguments in (
        (determinants.det_product, times(symbols, A, B), (A, B)),
        (determinants.det_update, update, (u, v)),
    ):
        assert (
            bench.count(*schema(symbols, symbols.define("det", None, matrix), *arguments)) == every
        )
        assert bench.count(*schema(symbols, symbols.define("det", None, A), *arguments)) < every
    inverse = symbols.define("inv", None, A)
    rivals = array(inverse), transposed(symbols, A), B
    schemas = (determinants.inverts(symbols, inverse, x, 0) for x in rivals)
    counts = [bench.count(*schema) for schema in schemas]
    assert 0 < counts[1] < counts[0] < every


def test_what_counts_as_a_function_of_the_matrix_is_the_same_for_every_basis():
    bench = Bench(None)
    for kind in matrices.KINDS:
        application = bench.applications(kind)[0]
        for role in application.roles():
            t = [np.array(Fraction(1, 3))] if kind == "matrix_power" else []
            pairs = [
                [matrices.roles(Random(k), kind, A, *t)[role] for k in (0, 1)] for A in MATRICES
            ]
            is_same = all(np.max(abs(x - y)) < matrices.TINY for x, y in pairs)
            assert is_function(application, role) == is_same


FORMULAS = {
    "inverses": lambda A, u: fn.solve(A, u) * fn.det(A) + fn.matrix_power(A, -2),
    "log det": lambda A: fn.logdet(A),
    "whole powers": lambda A, d: sum(fn.matrix_power(A, n) for n in (0, 1, 3, 5, d)),
    "spectra": lambda A: fn.eigvalsh(A) + fn.expm(A) + fn.eigvalsh(A)[0] - fn.eigvalsh(A)[-1],
    "roots and logarithms": lambda A: fn.sqrtm(A) + fn.logm(A),
    "real powers": lambda A, t: sum(fn.fractional_matrix_power(A, x) for x in (t, 0.5, -1.5, 2)),
    "the semidefinite order": lambda A, B: fn.indicator(fn.loewner(A, B)),
    "singular values": lambda A: fn.svdvals(A) + sum(fn.norm(A, k) for k in (2, -2, "nuc", "fro")),
    "oblong ones": lambda X, F: fn.norm(X, 2) + fn.svdvals(F) + fn.svdvals(F.T) + fn.norm(F, 2),
    "other norms": lambda u, X: sum(fn.norm(y, k) for y in (u, X) for k in (1, 2, np.inf)),
    "a polar factor": lambda A: fn.polar(A)[0],
    "an oblong one": lambda X: fn.polar(X)[0],
    "Bures": lambda A, B: fn.bures(A, B),
    "stacks": lambda A, B: fn.bures(fn.stack([A, 2 * B]), B) + fn.det(fn.stack([A, B])),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_each_entry_has_its_rigorous_value_where_its_obligations_hold(name, monkeypatch):
    monkeypatch.setattr(test_translation, "MORE", DOMAINS)
    statement, rng, compared = statement_of(FORMULAS[name]), Random(name), set()
    (general,) = certificate.choices(statement, list(statement.sizes))
    monkeypatch.setattr(test_translation, "World", World)
    for number, A in enumerate(MATRICES):
        case = case_with(rng, A, 1 + number % 3)
        monkeypatch.setattr(test_translation, "case_of", lambda *_, case=case: case)
        sizes = {name: int(case[name].item()) for name in statement.sizes}
        compared |= compare(Setting(statement, general if number % 4 else sizes, {}), sizes, rng)
    assert len(statement.steps) - 1 in compared


@pytest.mark.parametrize(
    "formula",
    [
        lambda X: fn.svdvals(X)[0],
        lambda X: fn.norm(X, "nuc"),
        lambda X: fn.max(s := fn.svdvals(X)) + fn.l2(s) + fn.l1(s) + fn.linf(s),
    ],
)
def test_an_oblong_matrix_has_the_largest_singular_value_and_their_norms(formula):
    statement, rng = alone(lambda X, t: formula(X) == t, **DOMAINS), Random(0)
    setting = Setting(statement, {"d": (0,), "n": (1,)}, {})
    (goal,) = (goal for goal in setting.goals([]) if goal.is_conclusion)
    for n, d in product((1, 2, 3), repeat=2):
        case = case_with(rng, np.zeros((d, d)), n) | {"t": np.array(Fraction(0))}
        value = World(setting.symbols, {0: d, 1: n}, case, rng).value(goal.claim.poly, {})
        side = statement.steps[statement.clauses[0].conclusion].args[0]
        assert agrees(evaluate(statement, {"d": d, "n": n}, case)[side].entries[()], value)


@pytest.mark.parametrize(
    "reader",
    [
        fn.min,
        fn.mean,
        lambda s: s[-1],
        lambda s: s[0] + s.sum(),
        lambda s: s + 1,
        lambda s: s.sum(()),
    ],
)
def test_no_other_step_may_read_its_singular_values(reader):
    statement = alone(lambda X: reader(fn.svdvals(X)) >= 0, **DOMAINS)
    with pytest.raises(NoMeaningError, match="not square"):
        Setting(statement, {"d": (0,), "n": (1,)}, {}).translation({})


@pytest.mark.parametrize(
    "domain",
    [
        oc.PositiveSemidefinite("d"),
        oc.PositiveDefinite("d"),
        oc.DensityMatrix("d"),
        oc.Orthogonal("d"),
        oc.Orthogonal("d", special=True),
    ],
    ids=repr,
)
def test_the_constraints_of_a_domain_hold_of_its_members_and_of_no_others(domain):
    bench = Bench(None)
    bench.worlds.append(World(bench.symbols, {0: 2}, {"A": MATRICES[5] / 2}, Random(0)))
    described, found = domain._built_in.constraints, set()
    relations = [
        x for rule in described for x in constraint(bench.symbols, bench.arrays["A"], rule)
    ]
    for world in bench.worlds:
        is_member = all(rule.holds(each(as_fmpq, world.variables["A"])) for rule in described)
        assert all(world.holds(x, {}) for x in relations) == is_member
        found.add(is_member)
    assert found == {True, False}
