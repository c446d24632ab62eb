"""What is proved of inner problems and conjugates, and what is not. The search is off."""

import inspect
import json
import math

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.errors import InputError
from otcheck.kernel.proof import check as kernel
from otcheck.prove.failure import NoProofError
from otcheck.prove.scope import scope
from otcheck.prove.steps import steps

DOMAINS = {
    **dict.fromkeys("dm", oc.Dim(1, 3)),
    **dict.fromkeys("cy", oc.Real(-2, 2, "d")),
    **dict.fromkeys("st", oc.Real(0.1, 5)),
    "u": oc.Real(-1, 1),
    "a": oc.Simplex("d", positive=True),
    "b": oc.Simplex("m"),
    "A": oc.Real(-1, 1, ("d", "m")),
    "h": oc.ConvexFunction(),
    "k": oc.ConvexFunction(strict=True),
    **dict.fromkeys("pq", oc.Simplex("d")),
}
LINE, UNIT, HALF_LINE = oc.Real(), oc.Real(0, 1), oc.Real(0)
CUT = 1e-9


def claim(function):
    used = {name: DOMAINS[name] for name in inspect.signature(function).parameters}
    sizes = {name: DOMAINS[name] for domain in used.values() for name in domain.dims()}
    return oc.claim(id="inner", **(sizes | used))(function)


def least(*arguments, **options):
    return fn.minimize(*arguments, **options).value


def most(*arguments, **options):
    return fn.maximize(*arguments, **options).value


def space(d):
    return oc.Real(shape=d)


def lower_value(A, d, m):
    return most(lambda q: least(lambda p: p @ A @ q, oc.Simplex(d)), oc.Simplex(m))


def upper_value(A, d, m):
    return least(lambda p: most(lambda q: p @ A @ q, oc.Simplex(m)), oc.Simplex(d))


def dual(a, b, A, d, m):
    return most(
        lambda f, g: f @ a + g @ b, space(d), space(m), subject_to=lambda f, g: f[:, None] + g <= A
    )


def on_a_ball(c, d, radius):
    return least(lambda x: fn.sum(fn.exp(c * x)), space(d), subject_to=lambda x: fn.l2(x) <= radius)


def divergence(h, p, q):
    return fn.sum(fn.where(q > 0, q * (h(p / q) - h(1)), fn.where(p > 0, p * h.recession, 0)))


TRUE = {
    "a divergence": lambda h, p, q: divergence(h, p, q) >= 0,
    "a strict divergence": lambda k, p, q: fn.implies(fn.any(p != q), divergence(k, p, q) > 0),
    "a transport problem written out": lambda a, b, A: (
        least(lambda P: fn.sum(P * A), fn.couplings(a, b)) == fn.exact_ot(a, b, A).cost
    ),
    "unbalanced transport": lambda a, s: (
        fn.unbalanced_ot(a, a, fn.outer(a, a), reg_m=s).value <= 2 * s
    ),
    "a conjugate of a square": lambda d, y, s: (
        most(lambda x: x @ y - s / 2 * fn.l2(x) ** 2, space(d)) == fn.l2(y) ** 2 / (2 * s)
    ),
    "a proximal point": lambda d, c, y, s: (
        fn.minimize(lambda x: c @ x + fn.sum((x - y) ** 2) / (2 * s), space(d)).x == y - s * c
    ),
    "Chernoff": lambda s, t: (
        least(lambda x: fn.exp(x**2 * s / 2 - x * t), HALF_LINE) == fn.exp(-(t**2) / (2 * s))
    ),
    "a step size": lambda s, t: least(lambda x: s / x + t * x, HALF_LINE) == 2 * fn.sqrt(s * t),
    "Donsker and Varadhan": lambda d, a, c: (
        most(lambda p: p @ c - fn.kl(p, a), oc.Simplex(d)) == fn.log(a @ fn.exp(c))
    ),
    "a vertex": lambda d, c: least(lambda p: p @ c, oc.Simplex(d)) == fn.min(c),
    "a larger set": lambda d, c, s, t: fn.implies(s <= t, on_a_ball(c, d, t) <= on_a_ball(c, d, s)),
    "weak duality": lambda d, m, a, b, A: (
        dual(a, b, A, d, m) <= least(lambda P: fn.sum(P * A), fn.couplings(a, b))
    ),
    "max-min below min-max": lambda d, m, A: lower_value(A, d, m) <= upper_value(A, d, m),
    "a default": lambda u: least(lambda x: x * x, UNIT, default=math.inf) <= u * u,
    "Fenchel and Young": lambda h, s, u: s * u <= h(s) + h.conjugate(u),
    "a conjugate at a derivative": lambda h, u: (
        h.conjugate(h.derivative(u)) == u * h.derivative(u) - h(u)
    ),
    "the slope at infinity": lambda h, u: h.derivative(u) <= h.recession,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", TRUE)
def test_it_is_proved_unaided_at_every_size_and_its_stored_proof_replays(name):
    proved = claim(TRUE[name])._provable.prove()
    theorem = kernel.check(proved.statement, json.loads(json.dumps(proved.proof)))
    assert not {("d", "upper"), ("m", "upper")} & theorem.needs
    assert steps(proved.statement, theorem)[-1].endswith("∎")


def gap(x, y):
    return (x - y) ** 2


NOT_PROVED = {
    "infeasible": lambda u: least(lambda x: x, UNIT, subject_to=lambda x: x >= 2) >= u - 5,
    "infeasible for some": lambda u: least(lambda x: x, UNIT, subject_to=lambda x: x <= u) >= 0,
    "infeasible and unread": lambda u: (
        0 * least(lambda x: x, UNIT, subject_to=lambda x: x < 0) == 0
    ),
    "nowhere defined": lambda u: least(lambda x: fn.sqrt(-1 - x), UNIT) >= 0,
    "unbounded": lambda u: least(lambda x: x, LINE) <= u,
    "unbounded for some": lambda u: least(lambda x: u * x * x, LINE) == 0,
    "unbounded at an end": lambda u: least(fn.log, UNIT) <= 0,
    "unattained far out": lambda u: least(fn.exp, LINE) >= 0,
    "unattained at an open end": lambda u: least(lambda x: x, oc.Real(0, 1, open=True)) >= 0,
    "unattained at a jump": lambda u: least(lambda x: fn.where(x > 0, x, 1), UNIT) >= 0,
    "unattained where undefined": lambda u: least(lambda x: x * x / x, UNIT) >= 0,
    "unattained on a hyperbola": lambda u: (
        least(lambda x, y: x, HALF_LINE, HALF_LINE, subject_to=lambda x, y: x * y >= 1) >= 0
    ),
    "one of two optimal points": lambda u: fn.minimize(lambda x: -x * x, oc.Real(-1, 1)).x == 1,
    "two problems that choose apart": lambda u: (
        fn.minimize(lambda x: 0 * x, UNIT).x == fn.minimize(lambda y: 0 * y, UNIT).x
    ),
    "min-max below max-min": lambda u: (
        least(lambda x: most(lambda y: gap(x, y), UNIT), UNIT)
        <= most(lambda y: least(lambda x: gap(x, y), UNIT), UNIT)
    ),
    "no gap in a problem that is not convex": lambda u: (
        least(lambda x: -x * x, UNIT, subject_to=lambda x: 2 * x <= 1)
        == most(lambda v: least(lambda x: v * (2 * x - 1) - x * x, UNIT), oc.Real(0, 5))
    ),
    "a closed form cut from below": lambda s, u: (
        most(lambda x: x * u - s * x * x, LINE) <= u * u / (4 * s) - CUT
    ),
    "a closed form cut from above": lambda s, u: (
        most(lambda x: x * u - s * x * x, LINE) >= u * u / (4 * s) + CUT
    ),
    "a smaller set": lambda s: least(lambda x: -x, UNIT) <= least(lambda x: -x, oc.Real(0, 2)),
    "a finite conjugate": lambda h, u: h.conjugate(u) < math.inf,
    "a conjugate less itself": lambda h, u: h.conjugate(u) - h.conjugate(u) == 0,
    "0 times a conjugate": lambda h, u: u * u * h.conjugate(u) >= u * u * (u - h(1)),
    "a conjugate below itself": lambda h, u: h.conjugate(u) < h.conjugate(u) + 1,
    "a point outside the range": lambda h, u: u * u <= h(u) + h.conjugate(u, lo=0),
    "a divergence without its singular part": lambda h, p, q: (
        fn.sum(fn.where(q > 0, q * (h(p / q) - h(1)), 0)) >= 0
    ),
    "a finite slope": lambda h, u: h.recession < h.recession + 1,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", NOT_PROVED)
@pytest.mark.usefixtures("little_work")
def test_it_is_not_proved(name):
    with pytest.raises(NoProofError) as caught:
        claim(NOT_PROVED[name])._provable.prove()
    assert "stopped with" not in str(caught.value)


def test_an_optimum_that_may_not_be_attained_is_named_with_the_next_step():
    with pytest.raises(NoProofError, match=r"that min.* is finite and attained") as caught:
        claim(NOT_PROVED["unattained at a jump"])._provable.prove()
    assert "oc.hints.point" in caught.value.advice


def misfit(s):
    return fn.minimize(lambda x: (fn.exp(x) - s) ** 2, LINE)


@pytest.mark.slow
def test_a_hint_names_a_point_that_is_not_guessed():
    def hinted(point):
        found = claim(lambda s: misfit(s).value == 0)
        found.hints(lambda s: oc.hints.point(misfit(s), point(s)))
        return found._provable

    right, wrong = hinted(fn.log), hinted(lambda s: s)
    proved = right.prove()
    assert "for every" in scope(proved.statement, proved.theorem)
    assert right.content != wrong.content
    with pytest.raises(NoProofError) as caught:
        wrong.prove()
    assert "not shown to be feasible" in "".join(caught.value.hints.faults.values())


@pytest.mark.parametrize(
    ("problem", "point", "words"),
    [
        (lambda: misfit(1).value, 0, "takes the result"),
        (lambda: fn.minimize(lambda k: k, oc.Dim(1, 2)), 1, "over real numbers"),
        (lambda: misfit(1), (0, 0), "1 variable, not 2"),
        (lambda: fn.minimize(gap, UNIT, UNIT), 0, "2 variables"),
    ],
)
def test_a_point_for_no_such_problem_is_refused(problem, point, words):
    with pytest.raises(InputError, match=words):
        oc.hints.point(problem(), point)
