"""Hints make a proof possible, and a wrong one says what it lacks."""

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.hints import have, plan, split, square, tangent, use

SIZE, LAW, COST = oc.Dim(2, 4), oc.Simplex("d"), oc.Cost("d")
VECTOR, POSITIVE = oc.Real(-1, 1, "d"), oc.Real(0.1, 2, "d")
DOMAINS = {"r": LAW, "c": LAW, "M": COST, "x": VECTOR, "y": VECTOR, "u": POSITIVE}


def claim(function, *hints, **options):
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    made = oc.claim(d=SIZE, **{n: DOMAINS[n] for n in names if n != "d"}, **options)(function)
    for hint in hints:
        made.hints(hint)
    return made


def rules_of(outcome):
    parts = outcome.proof.certificate["certificate"]["parts"]
    return {step["rule"] for part in parts for step in part["steps"]}


def moments(r, c, M):
    return fn.exact_ot(r, c, M).cost ** 2 <= fn.exact_ot(r, c, M**2).cost


def test_hints_prove_what_the_prover_alone_does_not():
    def lines(r, c, M):
        P = fn.exact_ot(r, c, M**2).plan
        yield plan(fn.exact_ot(r, c, M), P)
        yield square(M - fn.sum(P * M))
        yield have(fn.exact_ot(r, c, M).cost ** 2 <= fn.sum(P * M) ** 2)

    outcome = claim(moments, lines).check(cases=200)
    assert outcome.scope == "for every d ≥ 1, every law r, c and every M ≥ 0"
    assert outcome.notes == ()


def test_a_tangent_takes_a_product_factor_by_factor():
    outcome = claim(
        lambda r, u: r @ fn.log(u) <= fn.log(r @ u),
        lambda r, u: [have(r @ u > 0), tangent(r, r * u / (r @ u))],
    ).check(cases=200)
    assert "tangent" in rules_of(outcome)


def test_a_split_lets_a_factor_cancel():
    outcome = claim(
        lambda x, y: fn.implies(fn.l1(x) ** 2 <= fn.l1(x) * fn.l1(y), fn.l1(x) <= fn.l1(y)),
        lambda x: split(fn.l1(x) > 0),
    ).check(cases=500)
    assert {"cases", "divide"} <= rules_of(outcome)


@pytest.mark.parametrize("factor", [0, -1])
def test_a_step_times_a_number_that_is_not_positive_is_proved_as_it_stands(factor):
    outcome = claim(
        lambda x: fn.sum(x) <= fn.l1(x), lambda x: have(x <= fn.abs(x), times=factor)
    ).check(cases=200)
    assert outcome.scope == "for every d ≥ 1 and every real x"
    assert outcome.notes == ()


def test_a_lemma_on_numbers_lifts_to_every_size():
    @oc.claim(t=oc.Real(-1, 1))
    def cosh_below_gaussian(t):
        return fn.exp(t) + fn.exp(-t) <= 2 * fn.exp(t**2 / 2)

    outcome = claim(
        lambda r, x: r @ (fn.exp(x) + fn.exp(-x)) <= 2 * r @ fn.exp(x**2 / 2),
        lambda x: use(cosh_below_gaussian, t=x),
    ).check(cases=200)
    assert outcome.scope.startswith("for every d ≥ 1")
    assert "by the lemma cosh-below-gaussian" in str(outcome.proof)


def test_a_lemma_is_not_used_outside_its_scope():
    small = oc.claim(id="small", t=oc.Real(0, 1))(lambda t: t**2 <= t)
    outcome = claim(lambda u: u <= 2, lambda u: use(small, t=u)).check(cases=200)
    assert "uᵢ ≤ 1 could not be shown" in outcome.notes[0]


@pytest.mark.usefixtures("little_work")
def test_a_false_lemma_proves_nothing():
    false = oc.claim(id="false", t=oc.Real(-1, 1))(lambda t: t**2 <= 1 - 1e-9 * t)
    hinted = claim(lambda x: x**2 <= 1 - 1e-9 * x, lambda x: use(false, t=x))
    assert hinted._provable.proved() is None


def test_two_claims_cannot_prove_each_other():
    first, second = (claim(lambda x: fn.sum(x) ** 3 <= 1, id=id) for id in "ab")
    first.hints(lambda x: use(second, x=x))
    second.hints(lambda x: use(first, x=x))
    assert first._provable.proved() is second._provable.proved() is None


@pytest.mark.parametrize(
    ("hint", "lack"),
    [
        (
            lambda r, c, M: plan(fn.exact_ot(r, c, M), fn.outer(c, r)),
            "the rows of cᵢ rⱼ to sum to rᵢ",
        ),
        (lambda r, c: have(r <= c), "is false. It says rᵢ ≤ cᵢ"),
        (lambda r, c: tangent(r, c), "cᵢ to be positive wherever rᵢ is"),
        (lambda r, c: split(r > c), "a single comparison"),
        (lambda r, c, M: plan(fn.exact_ot(r, c, M), r), "shape of the costs"),
    ],
)
def test_a_wrong_hint_gives_its_line_and_what_it_lacks(hint, lack):
    outcome = claim(lambda r, c, M: fn.exact_ot(r, c, M).cost <= r @ M @ c, hint).check(cases=200)
    assert outcome.verdict == "proved"
    assert f"test_hinting.py, line {hint.__code__.co_firstlineno}" in outcome.notes[0]
    assert lack in outcome.notes[0]


def test_a_wrong_hint_is_named_where_the_proof_needs_none():
    outcome = claim(lambda r: r >= 0, lambda r: have(r <= 0)).check(cases=200)
    assert "the hint is false" in outcome.notes[0]


@pytest.mark.parametrize(
    ("hint", "cause"),
    [
        (lambda r: have(r), "takes a comparison"),
        (lambda r: have(r == 0, power=2), "a single inequality"),
        (lambda r: [r <= 1], "made by oc.hints"),
        (lambda z: square(z), "no variable of the claim"),
        (lambda r: use(oc.lemmas.pinsker, r=r), "takes p, q"),
        (lambda r: use("pinsker"), "takes a claim"),
        (lambda r: plan(r, r), "the result of fn.exact_ot"),
    ],
)
def test_a_mistake_in_a_hint_names_its_line(hint, cause):
    with pytest.raises(oc.InputError, match=cause) as caught:
        claim(lambda r: r <= 1, hint).check(cases=100)
    assert f"line {hint.__code__.co_firstlineno}" in str(caught.value)


def test_hints_leave_the_statement_alone():
    plain, hinted = claim(moments), claim(moments, lambda M: square(M))
    assert plain._statement.steps == hinted._statement.steps
