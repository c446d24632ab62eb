"""Support-Theorem 1 and Theorem 3, on finite models: k hypotheses, n points, m draws."""

import otcheck as oc
from otcheck import fn, lemmas
from otcheck.fn import Expr, FiniteModel
from otcheck.hints import have, use
from otcheck.suites.lalot.probability import DELTA, root, with_confidence
from otcheck.suites.lalot.vocabulary import STEP, Domains, Hints

MODEL: Domains = {
    "m": oc.Dim(1, 5),
    "k": oc.Dim(1, 3),
    "n": oc.Dim(2, 3),
    "p": oc.Simplex("n"),
    "ell": oc.LossTable("k", "n"),
}
FUNCTION: Domains = {
    "m": oc.Dim(1, 3),
    "n": oc.Dim(2, 3),
    "p": oc.Simplex("n", rows="m"),
    "f": oc.FunctionTable("m", "n"),
}


def ghost_deviation(model: FiniteModel) -> Expr:
    """The mean of sup(R̂(S′) − R̂(S)) over two independent samples."""
    on_ghost, on_sample = model.empirical_risk[None], model.empirical_risk[:, None]
    return model.expectation(model.expectation(fn.max(on_ghost - on_sample, axis=2)))


@oc.claim(
    source="Support-Theorem 1, Eq. 8",
    expect="proved",
    **FUNCTION,
    delta=DELTA,
)
def st1_mcdiarmid(p: Expr, f: Expr, delta: Expr) -> Expr:
    """McDiarmid's inequality holds in both tails, for any function of independent variables.

    The function is an arbitrary table, not only a sum, and each variable has a law of its own. The
    first clause takes the ε at which the bound equals δ; the others take every ε that is attained.
    """
    law = fn.product_law(p)
    deviation = fn.let("X", f - fn.expectation(law, f))
    spread = fn.let("C", fn.sum(fn.bounded_differences(f) ** 2))
    at_delta = fn.probability(law, deviation >= fn.sqrt(spread * fn.log(1 / delta) / 2)) <= delta

    def tail_bound(x: Expr) -> Expr:
        return fn.implies(
            x > 0, fn.tail(law, x) <= fn.exp(-(2 * deviation**2 / spread)), entrywise=True
        )

    return fn.implies(spread > 0, at_delta & tail_bound(deviation) & tail_bound(-deviation))


@st1_mcdiarmid.hints
def _(p: Expr, f: Expr, delta: Expr) -> Hints:
    law, c = fn.product_law(p), fn.bounded_differences(f)
    deviation, spread = f - fn.expectation(law, f), fn.sum(c**2)
    at_delta = fn.sqrt(spread * fn.log(1 / delta) / 2)
    yield use(lemmas.mcdiarmid, p=p, f=f, c=c, V=spread, epsilon=at_delta)
    yield use(lemmas.exp_rises, x=-2 * at_delta**2 / spread, y=fn.log(delta))
    yield have(fn.exp(fn.log(delta)) == delta)
    for side in (1, -1):
        yield use(lemmas.mcdiarmid, p=p, f=side * f, c=c, V=spread, epsilon=side * deviation)


@oc.claim(source="Support-Theorem 1, with half its width", control=True, **FUNCTION)
def st1_halved(p: Expr, f: Expr) -> Expr:
    """McDiarmid's inequality holds with 8ε² in place of 2ε², which halves its width."""
    law = fn.product_law(p)
    deviation = fn.let("X", f - fn.expectation(law, f))
    spread = fn.let("C", fn.sum(fn.bounded_differences(f) ** 2))
    bounded = fn.tail(law, deviation) <= fn.exp(-(8 * deviation**2 / spread))
    return fn.implies(spread > 0, fn.implies(deviation > 0, bounded, entrywise=True))


@oc.claim(
    source="Theorem 3, Eq. 7",
    expect="proved",
    uses=["thm3-concentration", "eq9-symmetrisation", "prop1-range"],
    delta=DELTA,
    **MODEL,
)
def thm3_generalisation(m: Expr, p: Expr, ell: Expr, delta: Expr) -> Expr:
    """With probability 1 − δ, no risk exceeds its empirical risk by more than 2 Rₘ and a root
    term.

    The bound on the losses is taken to be the largest of them, which is the strongest reading.
    """
    model = fn.finite_model(p, ell, m)
    return with_confidence(
        model,
        model.deviation,
        lambda delta: 2 * model.rademacher + fn.max(ell) * root(delta, m),
        delta,
    )


@thm3_generalisation.hints
def _(m: Expr, p: Expr, ell: Expr, delta: Expr) -> Hints:
    yield use(eq9_symmetrisation, m=m, p=p, ell=ell)
    yield use(thm3_concentration, m=m, p=p, ell=ell, delta=delta)


@oc.claim(
    source="Proof of Theorem 3",
    expect="proved",
    uses=["st1-mcdiarmid", "thm3-bounded-difference"],
    delta=DELTA,
    **MODEL,
)
def thm3_concentration(m: Expr, p: Expr, ell: Expr, delta: Expr) -> Expr:
    """With probability 1 − δ, the uniform deviation exceeds its mean by at most a root term.

    The supplement writes this step with δ/2 for δ.
    """
    model = fn.finite_model(p, ell, m)
    above_mean = model.deviation - model.expectation(model.deviation)
    return with_confidence(model, above_mean, lambda delta: fn.max(ell) * root(delta, m), delta)


@thm3_concentration.hints
def _(m: Expr, p: Expr, ell: Expr, delta: Expr) -> Hints:
    Phi = fn.finite_model(p, ell, m).deviation
    yield use(thm3_bounded_difference, m=m, p=p, ell=ell)
    yield use(lemmas.concentration, p=p, f=Phi, x=Phi, B=fn.max(ell), delta=delta)


@oc.claim(source="Proof of Theorem 3", expect="proved", uses="thm3-difference-sign", **MODEL)
def thm3_bounded_difference(m: Expr, p: Expr, ell: Expr) -> Expr:
    """Changing one sample point moves the uniform deviation by at most the largest loss over m."""
    model = fn.finite_model(p, ell, m)
    before, after = model.neighbours(model.deviation)
    return fn.abs(before - after) <= fn.max(ell) / m


@oc.claim(source="Proof of Theorem 3", expect="refuted", kind=STEP, **MODEL)
def thm3_difference_sign(m: Expr, p: Expr, ell: Expr) -> Expr:
    """Φ(S′) − Φ(S) is at most the supremum of R̂(S′) − R̂(S).

    The two samples are swapped on the right; the next line of the proof has them the right way
    round.
    """
    model = fn.finite_model(p, ell, m)
    before, after = model.neighbours(model.deviation)
    mean_before, mean_after = model.neighbours(model.empirical_risk)
    return after - before <= fn.max(mean_after - mean_before, axis=1)


@oc.claim(
    source="Proof of Theorem 3, line by line",
    restates="thm3-difference-sign",
    m=MODEL["m"],
    k=MODEL["k"],
    R=oc.Real(0, 1, "k"),
    ell=oc.LossTable("k", "m"),
    ell_prime=oc.Real(0, 1, "k"),
)
def thm3_difference_display(m: Expr, R: Expr, ell: Expr, ell_prime: Expr) -> Expr:
    """Every line of the bound on Φ(S′) − Φ(S) holds as printed.

    The second term has the two samples swapped. That one slip breaks the links on both of its
    sides, and the bound still holds.

    R has the risks, ℓ the losses at the m points of S, and ℓ′ those at the point that replaces one
    of them in S′. Each position is taken in turn, where the supplement takes the last. The bound on
    the losses is the largest of those in ℓ and ℓ′, and E and E′ are their means over S and S′.
    """
    # The axes are the hypothesis, the position that changes, and the position in the sample.
    changed = (1 - fn.eye(m)) * ell[:, None] + fn.eye(m) * ell_prime[:, None, None]
    on_S = fn.let("E", fn.mean(ell, axis=1))
    on_S_prime = fn.let("E_prime", fn.mean(changed, axis=2))
    Phi = fn.let("Phi", fn.max(R - on_S))
    Phi_prime = fn.let("Phi_prime", fn.max(R[:, None] - on_S_prime, axis=0))
    B = fn.let("B", fn.maximum(fn.max(ell), fn.max(ell_prime)))
    return fn.chain(
        Phi_prime - Phi,
        fn.link("<=", "difference of suprema"),
        fn.max(on_S_prime - on_S[:, None], axis=0),
        fn.link("==", "one point differs"),
        fn.max((ell - ell_prime[:, None]) / m, axis=0),
        fn.link("<=", "Proposition 1"),
        B / m,
    )


@oc.claim(
    source="Proof of Theorem 3, repaired here",
    expect="proved",
    repairs="thm3-difference-sign",
    **MODEL,
)
def thm3_difference_repaired(m: Expr, p: Expr, ell: Expr) -> Expr:
    """Φ(S′) − Φ(S) is at most the supremum of R̂(S) − R̂(S′)."""
    model = fn.finite_model(p, ell, m)
    before, after = model.neighbours(model.deviation)
    mean_before, mean_after = model.neighbours(model.empirical_risk)
    return after - before <= fn.max(mean_before - mean_after, axis=1)


@oc.claim(
    source="Eq. 9", expect="proved", uses=["eq9-third-equality", "eq9-fifth-equality"], **MODEL
)
def eq9_symmetrisation(m: Expr, p: Expr, ell: Expr) -> Expr:
    """The expected uniform deviation is at most twice the Rademacher complexity."""
    model = fn.finite_model(p, ell, m)
    return model.expectation(model.deviation) <= 2 * model.rademacher


@eq9_symmetrisation.hints
def _(m: Expr, p: Expr, ell: Expr) -> Hints:
    yield use(eq9_repaired, m=m, p=p, ell=ell)


@oc.claim(source="Eq. 9, third equality", expect="refuted", kind=STEP, **MODEL)
def eq9_third_equality(m: Expr, p: Expr, ell: Expr) -> Expr:
    """Moving the expectation over S′ out of the supremum changes nothing.

    By Jensen's inequality it can increase the value, so the step is an inequality.
    """
    model = fn.finite_model(p, ell, m)
    return model.expectation(model.deviation) == ghost_deviation(model)


@oc.claim(source="Eq. 9, fifth equality", expect="refuted", kind=STEP, **MODEL)
def eq9_fifth_equality(m: Expr, p: Expr, ell: Expr) -> Expr:
    """Splitting the supremum in two changes nothing.

    Two suprema may pick different hypotheses, so the step is an inequality.
    """
    model = fn.finite_model(p, ell, m)
    return ghost_deviation(model) == 2 * model.rademacher


@oc.claim(
    source="Eq. 9, line by line", restates=["eq9-third-equality", "eq9-fifth-equality"], **MODEL
)
def eq9_display(m: Expr, n: Expr, p: Expr, ell: Expr) -> Expr:
    """Every equality of Eq. 9 holds as printed.

    The third and the fifth are inequalities. So the two ends are not equal either, but the first is
    at most the last, which is all that Theorem 3 needs. The mean after the third equality is read
    as one over both samples.

    N(S) counts how often S has each point. A point with its sign is one draw from the law q on
    twice as many points, whose signed losses are a. So C is the mean of σᵢ ℓ(zᵢ) over a sample.
    """
    model = fn.finite_model(p, ell, m)
    E, R, R_hat = model.expectation, model.risk, model.empirical_risk
    N = fn.let("N", m * fn.finite_model(p, fn.eye(n), m).empirical_risk)
    q = fn.let("q", fn.concatenate([p, p]) / 2)
    signed = fn.finite_model(q, fn.let("a", fn.concatenate([ell, -ell], axis=1)), m)
    E_signed, C = signed.expectation, fn.let("C", signed.empirical_risk)
    # The axes are S′, S and the hypothesis.
    gap = R_hat[:, None] - R_hat
    summed_gap = fn.sum((N[:, None] - N)[:, :, None] * ell, axis=3)
    return fn.chain(
        E(model.deviation),
        fn.link("==", "definition of Φ"),
        E(fn.max(R - R_hat, axis=1)),
        fn.link("==", "a second sample S′"),
        E(fn.max(E(gap), axis=1)),
        fn.link("==", "the mean over S′ leaves the supremum"),
        E(E(fn.max(gap, axis=2))),
        "==",
        E(E(fn.max(summed_gap / m, axis=2))),
        fn.link("==", "signs, and the supremum is split"),
        E_signed(fn.max(C, axis=1)) + E_signed(fn.max(-C, axis=1)),
        fn.link("==", "−σ has the law of σ"),
        2 * E_signed(fn.max(C, axis=1)),
        fn.link("==", "Eq. 6"),
        2 * model.rademacher,
    )


@oc.claim(
    source="Eq. 9, repaired here",
    expect="proved",
    repairs=["eq9-third-equality", "eq9-fifth-equality"],
    **MODEL,
)
def eq9_repaired(m: Expr, p: Expr, ell: Expr) -> Expr:
    """Both steps of Eq. 9 hold as inequalities, which is all that Theorem 3 needs."""
    model = fn.finite_model(p, ell, m)
    middle = fn.let("G", ghost_deviation(model))
    return (model.expectation(model.deviation) <= middle) & (middle <= 2 * model.rademacher)
