"""Claims with inner problems, from the search to the replay of a report."""

import json
import math
from fractions import Fraction

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.report import write_report
from otcheck.search.program import FloatProgram
from otcheck.search.trial import try_exactly
from tests.report import forged

TRANSPORT = {"n": oc.Dim(2, 3), "a": oc.Simplex("n"), "b": oc.Simplex("n"), "C": oc.Metric("n")}


def _dual(n, a, b, C, least=-math.inf):
    potentials = oc.Real(least, math.inf, shape=n)
    return fn.maximize(
        lambda f, g: f @ a + g @ b, *[potentials] * 2, subject_to=lambda f, g: f[:, None] + g <= C
    ).value


def duality(n, a, b, C):
    return _dual(n, a, b, C) == fn.exact_ot(a, b, C).cost


def donsker_varadhan(n, a, b, C):
    return fn.maximize(lambda q: q @ C[0] - fn.kl(q, a), oc.Simplex(n)).value == fn.log(
        a @ fn.exp(C[0])
    )


def a_coupling_is_optimal(n, a, b, C):
    return fn.exists(lambda P: (P * C).sum() <= fn.exact_ot(a, b, C).cost, fn.couplings(a, b))


def potentials_are_nonnegative(n, a, b, C):
    return _dual(n, a, b, C, least=0) == fn.exact_ot(a, b, C).cost


def unbalanced_costs_half(n, a, b, C):
    return fn.unbalanced_ot(a, b, C, reg_m=1).value >= fn.exact_ot(a, b, C).cost / 2


def an_entropy_constraint_is_free(n, a, b, C):
    return fn.entropy_constrained_ot(a, b, C, alpha=0.1).value <= fn.exact_ot(a, b, C).cost + 0.1


def a_coupling_is_positive(n, a, b, C):
    return fn.exists(lambda P: P > 0, fn.couplings(a, b))


def a_map_is_optimal(n, a, b, C):
    best = fn.minimize(
        lambda T: a @ C[fn.arange(n), T],
        oc.Map(n, n),
        subject_to=lambda T: fn.bincount(T, weights=a, minlength=n) == b,
        default=0,
    )
    return best.value <= fn.exact_ot(a, b, C).cost


def the_mixture_is_a_barycenter(n, a, b, C):
    A = fn.stack([a, a, b])
    return fn.barycenter(A.T, C).value == fn.exact_ot(A.mean(0), A, C).cost.mean()


@pytest.mark.parametrize("function", [duality, donsker_varadhan, a_coupling_is_optimal])
def test_a_theorem_is_supported_by_cases_that_count(function):
    outcome = oc.claim(**TRANSPORT)(function).check(budget="quick")
    assert outcome.verdict == "supported" and outcome.cases >= 48


@pytest.mark.parametrize(
    "function",
    [
        *(potentials_are_nonnegative, unbalanced_costs_half, an_entropy_constraint_is_free),
        *(a_coupling_is_positive, a_map_is_optimal, the_mixture_is_a_barycenter),
    ],
)
def test_a_refutation_replays_and_needs_its_certificates(function, tmp_path):
    claim = oc.claim(**TRANSPORT, expect="refuted")(function)
    write_report(oc.verify(claim, budget="quick", prove=False), tmp_path)
    path = tmp_path / "report.json"
    (stored,) = (report := json.loads(path.read_text()))["claims"]
    assert stored["verdict"] == "refuted" and forged.objection(path) is None
    stored["counterexample"]["certificates"] = {}
    path.write_text(json.dumps(report))
    assert "does not violate" in forged.objection(path)


def wavy(x):
    return fn.minimize(lambda y: fn.sin(x + y), oc.Real(0, 1)).value


def test_a_point_alone_refutes_a_lower_bound():
    outcome = oc.claim(x=oc.Real(0, 2))(lambda x: wavy(x) >= 0.5).check(cases=16)
    assert outcome.verdict == "refuted" and outcome.counterexample.lhs.lower == -math.inf


def test_a_side_without_a_dual_refutes_nothing():
    outcome = oc.claim(x=oc.Real(1, 1.5))(lambda x: wavy(x) <= 0.5).check(cases=8)
    assert outcome.verdict == "inconclusive"
    assert "a lower bound for the inner problem" in outcome.reason
    assert "not certified" in outcome.reason


def test_values_from_a_local_search_are_said_to_be_so():
    outcome = oc.claim(x=oc.Real(0, 2))(lambda x: wavy(x) <= 2).check(cases=8)
    assert outcome.verdict == "supported" and "local searches" in " ".join(outcome.notes)


def test_a_problem_without_a_point_is_undefined():
    def claim(x):
        return fn.minimize(lambda y: y, oc.Real(0, 1), subject_to=lambda y: y >= x).value <= 9

    outcome = oc.claim(x=oc.Real(0, 2))(claim).check(budget="quick")
    assert outcome.verdict == "inconclusive" and "needs a feasible point" in outcome.reason


def sup(objective, domain=None):
    return fn.maximize(objective, domain or oc.Real()).value


def checked(function, domain, **budget):
    return oc.claim(id="claim", y=domain)(function).check(**(budget or {"budget": "quick"}))


UNBOUNDED = {
    "ray": lambda y: sup(lambda x: x - y * x * x) < math.inf,
    "logarithm": lambda y: sup(lambda x: fn.log(x) - y * x, oc.Real(0)) < math.inf,
    "pole": lambda y: sup(lambda x: -(1 + y) * fn.log(x), oc.Real(0, 1, open=True)) < math.inf,
    "not convex": lambda y: sup(lambda x: y * x + fn.sin(x)) < math.inf,
}


@pytest.mark.parametrize("name", UNBOUNDED)
def test_an_unbounded_problem_refutes_a_finite_value_and_replays(name, tmp_path):
    claim = oc.claim(id="finite", y=oc.Real(0, 1))(UNBOUNDED[name])
    write_report(oc.verify(claim, budget="quick", prove=False), tmp_path)
    (stored,) = json.loads((tmp_path / "report.json").read_text())["claims"]
    assert stored["verdict"] == "refuted" and forged.objection(tmp_path / "report.json") is None


TRUTHS = {
    "conjugate of a square": (lambda y: sup(lambda x: x * y - x * x / 2) == y * y / 2, oc.Real()),
    "conjugate of abs": (
        lambda y: sup(lambda x: x * y - abs(x)) == fn.where(abs(y) <= 1, 0, math.inf),
        oc.Real(-2, 2),
    ),
    "a larger number": (lambda y: fn.exists(lambda x: x > y, oc.Real()), oc.Real()),
    "a root": (lambda y: fn.exists(lambda x: x * x == y, oc.Real()), oc.Real(0)),
    "the mean": (
        lambda y: fn.minimize(lambda x: ((x - y) ** 2).sum(), oc.Real()).x == y.mean(),
        oc.Real(-3, 3, shape=3),
    ),
    "softmax": (
        lambda y: fn.maximize(lambda p: p @ y + fn.entropy(p), oc.Simplex(3)).x == fn.softmax(y),
        oc.Real(-3, 3, shape=3),
    ),
}


@pytest.mark.parametrize("name", TRUTHS)
def test_a_plain_truth_is_supported(name):
    outcome = checked(*TRUTHS[name])
    assert outcome.verdict == "supported" and outcome.cases >= 40


NEAR_MISSES = {
    "softmax": (lambda y: fn.exists(lambda x: fn.softmax(x) == y, oc.Real(shape=3)), oc.Simplex(3)),
    "exp": (lambda y: fn.exists(lambda x: fn.exp(x) <= y, oc.Real()), oc.Real(0, 1)),
    "tanh": (lambda y: fn.exists(lambda x: fn.tanh(x) == y, oc.Real()), oc.Real(0, 1)),
    "square": (
        lambda y: fn.exists(lambda x: x * x <= -y, oc.Real()),
        oc.Real(0, 1e-10, open=True),
    ),
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_no_point(name):
    assert checked(*NEAR_MISSES[name]).verdict in ("refuted", "inconclusive")


def test_few_costly_cases_reach_a_corner():
    sizes = {"n": oc.Dim(2, 6), "m": oc.Dim(2, 6)}

    @oc.claim(**sizes, a=oc.Simplex("n"), b=oc.Simplex("m"), M=oc.Cost("n", columns="m"))
    def claim(a, b, M):
        return fn.minimize(lambda P: (P * M).sum(), fn.couplings(a, b)).value <= 4 * M.mean() + 0.5

    assert claim.check().verdict == "refuted"


def test_equalities_that_miss_each_other_by_rounding_are_not_called_infeasible():
    """In floats the masses of the two laws differ by far more than 1e-9 of their distance."""
    tiny = Fraction(1, 10**23)
    a, b = [124115873199649 * tiny, 64195204379511 * tiny], [170186634978952 * tiny, 0]
    example = {"a": [*a, 1 - sum(a)], "b": [*b, 1 - sum(b)]}

    @oc.claim(a=oc.Simplex(3), b=oc.Simplex(3), examples=[example])
    def flow(a, b):
        def balances(F):
            return fn.sum(F - F.T, axis=1) == a - b

        best = fn.minimize(lambda F: fn.sum(F), oc.Real(0, shape=(3, 3)), subject_to=balances)
        return best.value == fn.l1(a - b) / 2

    trial = try_exactly(FloatProgram(flow._statement, {}), flow._examples[0])
    assert trial.holds and not trial.floats_disagree()
