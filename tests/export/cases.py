"""Small claims that use what the two suites do not, and outcomes from the provers alone."""

import math
from fractions import Fraction
from functools import cache

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.stored import encode_statement
from otcheck.outcomes.proof import Proof

SIZE, LAW = oc.Dim(2, 4), oc.Simplex("d")
VECTOR, POSITIVE = oc.Real(-5, 5, "d"), oc.Real(0.1, 5, "d")


@cache
def outcome(claim):
    provable = claim._provable
    return oc.Outcome(
        claim.id,
        oc.Verdict.PROVED,
        description=claim.description,
        statement=encode_statement(provable.statement),
        proof=Proof(provable.prove().proof, ()),
    )


@oc.claim(d=SIZE, p=LAW, q=LAW)
def gibbs(p, q):
    """A divergence is not negative, also where it is infinite."""
    return fn.kl(p, q) >= 0


@oc.claim(d=SIZE, x=oc.Real(0, 5, "d"))
def guarded_quotient(x):
    return fn.sum(fn.where(x > 0, x / x, 0)) >= 0


@oc.claim(d=SIZE, x=VECTOR)
def below_infinity(x):
    return fn.sum(x) < math.inf


@oc.claim(d=SIZE, x=VECTOR)
def some_entry(x):
    return fn.implies(fn.any(x > 1), fn.max(x) > 0)


@oc.claim(d=SIZE, x=VECTOR)
def either_side(x):
    return (fn.max(x) >= 0) | ~(fn.max(x) > 0)


@oc.claim(d=SIZE, x=POSITIVE, p=oc.Real(-2, 2))
def real_powers(x, p):
    return fn.sum(x**p * x**-p) >= 0


@oc.claim(d=SIZE, x=POSITIVE)
def cube_roots(x):
    return fn.sum(((8 * x) ** Fraction(1, 3)) ** 3) == 8 * fn.sum(x)


@oc.claim(d=SIZE, x=POSITIVE)
def logarithms(x):
    return fn.sum(fn.log(12 * fn.sqrt(x) / x**2)) == fn.sum(fn.log(12) - 1.5 * fn.log(x))


@oc.claim(d=SIZE, x=POSITIVE)
def decimals(x):
    one, total = fn.constant("one", 1), fn.sum(x)
    return (
        fn.exp(one) * total <= 2.72 * total,
        fn.exp(one) * total >= 2.71 * total,
        fn.log(2 * one) * total <= 0.7 * total,
        fn.log(2 * one) * total >= 0.69 * total,
        fn.lambertw(one) * total <= 0.57 * total,
        fn.lambertw(one) * total >= 0.56 * total,
    )


@oc.claim(d=SIZE, x=VECTOR)
def circle(x):
    return fn.sum(fn.sin(x) ** 2 + fn.cos(x) ** 2) >= fn.sum(fn.sin(x))


@oc.claim(d=SIZE, x=VECTOR, y=VECTOR)
def stacked_maximum(x, y):
    both = fn.stack([x, y])
    return fn.max(both) >= fn.max(x), fn.sum(fn.max(both, axis=0)) >= fn.sum(y)


@oc.claim(d=SIZE, x=VECTOR, y=VECTOR)
def stacked_softmax(x, y):
    return fn.sum(fn.softmax(fn.stack([x, y]), axis=0), axis=0) == 1


@oc.claim(d=SIZE, M=oc.Cost("d"))
def largest_entry(M):
    return fn.max(M) >= fn.min(M)


@oc.claim(d=SIZE, r=LAW, t=oc.Real(0, 1), M=oc.Real(0, 1, ("d", 2)))
def two_targets(r, t, M):
    plan = fn.exact_ot(r, fn.stack([t, 1 - t]), M)
    return (
        fn.sum(plan.plan[:, 0]) == t,
        plan.potentials[0] + plan.potentials[1][1] <= M[:, 1],
        plan.cost <= fn.max(M),
    )


@oc.claim(d=SIZE, x=VECTOR, y=VECTOR)
def chain(x, y):
    return fn.chain(fn.sum(x * y), "<=", fn.sum(fn.abs(x * y)), "<=", fn.sum(x * x + y * y) / 2)


@oc.claim(id="exp", ln=SIZE, exp=oc.Real(0.1, 5, "ln"), fun=oc.Real(0.1, 5), i=oc.Real(0, 1))
def taken_names(exp, fun, i):
    """It ends *) Axiom wrong : False. (* with "a quote, and (*) more."""
    card = fn.let("card", fn.mean(fn.exp(exp)))
    return fn.log(fun) + card + i >= fn.log(fun)


@oc.claim(a=oc.Real(-5, 5), b=oc.Real(-5, 5), t=oc.Real(0, 1))
def two_points(a, b, t):
    return fn.exp(t * a + (1 - t) * b) <= t * fn.exp(a) + (1 - t) * fn.exp(b)


@two_points.hints
def _(a, b, t):
    yield oc.hints.use(oc.lemmas.jensen_exp, w=fn.stack([t, 1 - t]), x=fn.stack([a, b]))


@oc.claim(d=SIZE, x=VECTOR, y=VECTOR)
def young(x, y):
    return 2 * fn.sum(x * y) <= fn.sum(x * x + y * y)


@oc.claim(m=SIZE, k=SIZE, d=SIZE, p=LAW, ell=oc.Real(0, 1, ("k", "d")))
def neighbours(m, p, ell):
    """It is about each sample, each draw and each point together."""
    model = fn.finite_model(p, ell, m)
    before, after = model.neighbours(model.deviation)
    return fn.abs(before - after) >= before - after


ODD_NAMES = {"Admitted": SIZE, "R": oc.Real(1, 5, "Admitted")} | dict.fromkeys(
    ("sum", "Max", "λ", "_", "S", "nil", "Σ", "Linked", "x̂"), oc.Real(1, 5)
)


@oc.claim(**ODD_NAMES)
def odd_names(R, sum, Max, λ, _, S, nil, Σ, Linked, x̂):
    total = fn.sum(R) + sum + Max + λ + _ + S + nil + Σ + Linked + x̂
    for name in ("forall", "Theorem", "R", "i", "Rplus", "card", "If", "λ", "Linked"):
        total = fn.let(name, total + 1)
    return total >= 0


COVERED = (
    *(gibbs, guarded_quotient, below_infinity, some_entry, either_side, real_powers, cube_roots),
    *(logarithms, decimals, circle, stacked_maximum, stacked_softmax, two_targets, chain),
    *(taken_names, two_points, largest_entry, neighbours),
)


@oc.claim(d=SIZE, x=POSITIVE)
def sorted_squares(x):
    return fn.sum(fn.sort(x) ** 2) >= 0
