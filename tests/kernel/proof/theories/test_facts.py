"""Every fact and every schema is true wherever its premises are, and each is met somewhere."""

from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import product
from random import Random

import pytest
from flint import fmpq

import otcheck as oc
from otcheck import fn
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.rationals import as_fmpq, each
from otcheck.kernel.proof import certificate, rules, theories
from otcheck.kernel.proof.goals import Setting
from otcheck.kernel.proof.naming import FIRST_FRESH
from otcheck.kernel.proof.rules import Fact, Lemma, Product
from otcheck.kernel.proof.symbols import delta
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.theories import binders, convexity, smooth, transport, unknowns
from otcheck.prove.provable import Provable
from tests.kernel.proof.brute import sample, world_of
from tests.kernel.proof.forging import alone, stated
from tests.kernel.proof.theories import test_maps, test_samples

STATEMENT = stated(
    lambda t: t >= 0, w=oc.Real(0.5, 2, "d"), c=oc.Simplex("n"), A=oc.Real(-1, 1, ("d", "n"))
)
D, N = (0,), (1,)
I, J, K = (0,), (32,), (1,)
SIZES = [{"d": d, "n": n} for d, n in [(1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 2), (3, 3)]]


class Bench:
    def __init__(self, seed, repeats=3):
        self.rng = Random(seed)
        (sizes,) = certificate.choices(STATEMENT, ["d", "n"])
        setting = Setting(STATEMENT, sizes, {"w": 2, "p": 1, "q": 1, "c": 1, "M": 1})
        self.symbols, self.arrays = setting.symbols, setting.parameters
        self.worlds = [world_of(setting, self.rng, sizes) for sizes in SIZES * repeats]
        t, x, p, q, w = (self.arrays[name] for name in "txpqw")
        self.numbers = [
            *(t(), x(I), x(I) - x(J), p(I), q(I), p(I) * q(J), 2 * w(I), x(I) * x(J)),
            *(x(I).total(I), -p(I), p(I) + q(I), 1 - delta(I, J), self.arrays["d"]() - 1),
            *(Poly(), Poly.of(1), Poly.of(fmpq(7, 3))),
        ]

    def number(self):
        return self.rng.choice(self.numbers)

    def is_met(self, claim, premises):
        """Checks the claim wherever the premises hold, and tells whether they ever do."""
        met = False
        for world in self.worlds:
            named = {i for x in (claim, *premises) for i in x.poly.free} & {*I, *J, *K}
            for at in world.assignments(named):
                if all(world.holds(x, at) for x in premises):
                    assert world.holds(claim, at), (world.variables, at)
                    met = True
        return met

    def tensors(self):
        x, A, tensor = self.arrays["x"], self.arrays["A"], self.symbols.tensor
        return [
            *(self.arrays[name] for name in "xpwA"),
            tensor([N], lambda k: A(I, k)),
            tensor([(0, 1)], lambda both: A(both[:1], both[1:])),
            tensor([2, D], lambda side, i: x(i) * (1 - 2 * side)),
        ]

    def problems(self):
        p, q, c, x, M, A = (self.arrays[name] for name in "pqcxMA")
        point = self.symbols.tensor([D], lambda i: delta(i, I))
        halves = self.symbols.tensor([2], lambda _: Poly.of(fmpq(1, 2)))
        split = self.symbols.tensor([2, D], lambda side, i: x(i) * side)
        return [(p, q, M), (p, c, A), (x, q, M), (point, q, M), (halves, p, split)]

    def applications(self, kind):
        define = self.symbols.define
        if kind == "exact":
            return [define(kind, label, *x) for x in self.problems() for label in (None, "any")]
        if kind == "sinkhorn":
            return [define(kind, None, *x, self.arrays["t"]()) for x in self.problems()]
        arguments = self.tensors() if kind in ("extreme", "softmax") else self.numbers
        data = {"extreme": (1, -1), "root": (2, 3)}.get(kind, [None])
        return [define(kind, datum, x) for datum, x in product(data, arguments)]


ELSEWHERE = {
    *("argument", "conjugate", "recession"),
    *("variable", *test_maps.KINDS, *test_samples.KINDS, *convexity.Convexity.kinds),
    *("entry", "before", "floor", *smooth.OTHERS, *unknowns.Unknowns.kinds, *binders.Binders.kinds),
    *("eigen", "sqrtm", "expm", "logm", "matrix_power", "det", "inv", "svd", "norm"),
}
"""The kinds that have no facts, or a file of tests of their own."""


@pytest.mark.parametrize("kind", sorted(theories.KINDS.keys() - ELSEWHERE))
def test_each_fact_of_a_symbol(kind):
    bench, listed, met = Bench(kind), set(), set()
    for application in bench.applications(kind):
        names = Counter(name for name, _, _ in theories.facts(application))
        listed |= set(names)
        for name, number in ((name, k) for name, count in names.items() for k in range(count)):
            if bench.is_met(*rules.definition(bench.symbols, application, name, number)):
                met.add(name)
    assert met == listed != set()


def arguments_for(bench, schema):
    rng, number = bench.rng, bench.number
    draw = {
        "poly": number,
        "flag": lambda: rng.random() < 0.5,
        "index": lambda: rng.choice(I + J),
        "whole": lambda: rng.randint(1, 4),
        "relation": lambda: Relation(number(), rng.choice([">=", ">", "==", "!="])),
        "powers": lambda: [(number(), rng.randint(-2, 2)) for _ in range(rng.randrange(3))],
    }
    return [draw[form]() for form in rules.SCHEMAS[schema][1].values()]


OF_ARRAYS = {
    *("definition", "optimal", "gibbs", "instance", "induction", "at a point"),
    *("congruence", "position", "two points", "det product", "det update", "inverts"),
    *test_maps.SCHEMAS,
    *test_samples.SCHEMAS,
}


@pytest.mark.parametrize("schema", sorted(rules.SCHEMAS.keys() - OF_ARRAYS))
def test_each_schema_of_numbers(schema):
    bench, function = Bench(schema, 2), rules.SCHEMAS[schema][0]
    met = [bench.is_met(*function(bench.symbols, *arguments_for(bench, schema))) for _ in range(60)]
    assert sum(met) >= 20


def weights_for(bench, application):
    """Couplings, and arrays that each fail one condition for being one."""
    r, c = (lambda i, k=k: application.argument(k, i) for k in (0, 1))
    entries = [
        lambda i, j: r(i) * c(j),
        lambda i, j: (r(i) * c(j) + application("plan", i, j)) * fmpq(1, 2),
        lambda i, j: 3 * application("plan", i, j) - 2 * r(i) * c(j),
        lambda i, j: r(i) * bench.symbols.inverse(bench.arrays["d"]()),
        lambda i, j: c(j) * bench.symbols.inverse(bench.arrays["d"]()),
        lambda i, j: Poly(),
    ]
    return [
        bench.symbols.tensor(application.definition.arguments[2].axes, entry) for entry in entries
    ]


@pytest.mark.parametrize("kind", ["exact", "sinkhorn"])
def test_no_coupling_beats_the_optimum(kind):
    bench = Bench(kind, 2)
    pairs = [
        (application, plan)
        for application in bench.applications(kind)
        for plan in weights_for(bench, application)
    ]
    assert (
        sum(bench.is_met(*transport.optimal(bench.symbols, *x)) for x in pairs) >= len(pairs) // 3
    )


@pytest.mark.parametrize("positive", [False, True])
def test_the_gibbs_form(positive):
    bench = Bench("gibbs", 4)
    pairs = [
        (application, a)
        for application in bench.applications("sinkhorn")
        for a in weights_for(bench, application)
    ]
    met = [
        bench.is_met(*transport.gibbs(bench.symbols, application, a, 0, positive))
        for application, a in pairs
    ]
    assert sum(met) >= len(pairs) // 2


LEMMAS = {
    "a law": lambda p, x: p @ x <= fn.max(x),
    "a sign": lambda M: fn.diag(M) <= fn.sum(M),
    "a bound": lambda x, d: fn.sum(x) <= d,
    "an assumption": lambda x: fn.implies(fn.all(x >= 0), x <= fn.sum(x)),
    "a divergence": lambda p, q: fn.kl(p, q) >= 0,
    "some sizes": lambda x, d: (x[0] <= fn.max(x)) & (d <= 3),
    "a plan": lambda p, q, M: fn.exact_ot(p, q, M).plan <= q,
    "reals": lambda t: t**3 <= t**2,
    "exhaustion": lambda n: 2**n <= 2 * n + 2,
}


@cache
def lemma_for(name):
    provable = Provable(
        name, alone(LEMMAS[name], **{"d": oc.Dim(1, 2)} if name == "some sizes" else {})
    )
    return (provable.exhaust() if name == "exhaustion" else provable.prove()).lemma


def instances(bench, lemma):
    for _ in range(25):
        axis = bench.rng.choice([1, 2, 3] if lemma.id == "some sizes" else [D, D, (0, 1), 2, 4])
        sizes = dict.fromkeys(lemma.statement.dims, axis)

        def entry(*at, axis=axis):
            name = bench.rng.choice("ppqxw")
            if not at or isinstance(axis, int):
                return bench.rng.choice([bench.number(), Poly.of(fmpq(1, 2))])
            factors = [bench.arrays[name](i[:1]) for i in at]
            return (
                factors[0] * factors[-1]
                if at[1:]
                else factors[0] * (bench.arrays["c"](at[0][1:]) if axis[1:] else 1)
            )

        values = {
            name: bench.symbols.tensor([axis] * len(domain.shape), entry)
            for name, domain in lemma.statement.domains.items()
            if name not in sizes
        }
        yield rules.instance(bench.symbols, lemma, sizes, values, 0)


@pytest.mark.parametrize("name", LEMMAS)
def test_each_instance_of_a_lemma_within_its_needs(name):
    """Without the needs some instance is false, so the premises are what keeps them true."""
    bench, lemma = Bench(name, 1), lemma_for(name)
    assert sum(bench.is_met(*x) for x in instances(bench, lemma)) >= 3
    if name not in ("an assumption", "a plan", "some sizes"):
        with pytest.raises(AssertionError):
            for x in instances(bench, Lemma(name, lemma.statement, frozenset())):
                bench.is_met(*x)


def test_an_instance_at_a_place_assumes_and_concludes_at_that_place_alone():
    bench = Bench("place", 3)
    statement = alone(lambda x: fn.implies(x > 0, x**3 > 0, entrywise=True))
    lemma, (x, w) = Lemma("cubes", statement, frozenset()), (bench.arrays[name] for name in "xw")
    for entry in (x, lambda i: x(i) - x(I), lambda i: x(i) * x(J) + w(I)):
        values = {"x": bench.symbols.tensor([D], entry)}
        for place in (I, J):
            claim, premises = rules.instance(bench.symbols, lemma, {"d": D}, values, 0, place)
            assert premises == [Relation(entry(place), ">")]
            assert bench.is_met(claim, premises) == (entry(place) != 0)
        # The indices of another range are no place, and the premise is then about every entry.
        claim, (premise,) = rules.instance(bench.symbols, lemma, {"d": D}, values, 0, K)
        assert max(premise.poly.free) >= FIRST_FRESH
        bench.is_met(claim, [premise])


@pytest.mark.parametrize(
    "domain",
    [oc.Metric("d"), oc.Simplex("d", rows="n"), oc.Joint("d", "n"), oc.DoublyStochastic("d")],
    ids=lambda domain: type(domain).__name__,
)
def test_a_domain_gives_each_of_its_constraints_exactly(domain):
    statement, rng, seen = stated(lambda t: t >= 0, V=domain), Random(0), set()
    setting = Setting(statement, certificate.choices(statement, ["d", "n"])[0], {})
    constraints = domain._built_in.constraints
    for sizes in SIZES * 10:
        world = world_of(setting, rng, sizes, {"V": sample(rng, domain, sizes, needs=())})
        exact = each(as_fmpq, world.variables["V"])
        for rule in constraints:
            given = [x.relation for x, why in setting.given.items() if why == ("V", rule.name)]
            assert all(world.holds(x, {}) for x in given) == rule.holds(exact)
            seen.add((rule.name, rule.holds(exact)))
    assert len(seen) == 2 * len(constraints)


def test_what_is_combined_or_entailed_follows_from_its_hypotheses():
    bench, accepted = Bench("rules", 1), Counter()
    symbols, rng = bench.symbols, bench.rng

    def assumed():
        claim = Relation(bench.number(), rng.choice([">=", ">", "==", "!="]))
        return rules.assume(symbols, claim, rng.sample(I + J, rng.randrange(3)))

    def check(fact):
        for world in bench.worlds:
            for at in world.assignments(I + J):
                if all(world.holds(x, {i: at[i] for i in fixed}) for x, fixed in fact.hypotheses):
                    assert world.holds(fact.relation, at)

    for _ in range(1500):
        names = {rng.choice(I + J): rng.choice(I + J) for _ in range(rng.randrange(2))}
        factors = [(assumed(), names) for _ in range(rng.randrange(3))]
        x = Product(fmpq(rng.choice([-1, 2])), bench.number(), factors, rng.choice([(), I]))
        value = x.multiplier * x.weight
        for fact, _ in factors:
            value *= fact.relation.poly.rename(names)
        kind, fact = rng.choice([">=", ">", "==", "!="]), assumed()
        with suppress(RejectedError):
            rest = rng.choice([0, bench.number()])
            check(rules.combine(symbols, Relation(value.total(x.summed) + rest, kind), [x]))
            accepted["combine", kind] += 1
        claim = Relation(fact.relation.poly.rename(names) * rng.choice([1, -1]), kind)
        if rules.entails(fact, claim):
            check(Fact(claim, fact.hypotheses))
            accepted["entails", kind] += 1
    assert len(accepted) == 7 and min(accepted.values()) >= 10


def test_cases_discharge_a_hypothesis_only_at_fixed_indices():
    bench = Bench("cases", 0)
    x, claim = bench.arrays["x"](I), Relation(bench.arrays["t"]())

    def left_over(fixed):
        sides = (rules.assume(bench.symbols, y, fixed) for y in (Relation(x, ">"), Relation(-x)))
        return rules.cases(bench.symbols, x, *(Fact(claim, y.hypotheses) for y in sides)).hypotheses

    assert (len(left_over(I)), len(left_over(()))) == (0, 2)
