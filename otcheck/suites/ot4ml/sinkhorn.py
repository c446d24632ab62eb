"""Entropic Regularization: Sinkhorn Algorithm (sinkhorn.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, plan, tangent, use
from otcheck.suites.ot4ml.vocabulary import (
    CONVEX,
    COST,
    COUPLING,
    ENTROPIC,
    EPSILON,
    HYPOTHESIS,
    LAW_N,
    POSITIVE_ENTROPIC,
    POSITIVE_M,
    POSITIVE_N,
    SCALING_M,
    SCALING_N,
    SIZE,
    VECTOR_M,
    VECTOR_N,
    Domains,
    Function,
    Hints,
)

ONE_SPACE: Domains = {"n": SIZE, "a": LAW_N, "b": LAW_N, "eps": oc.Real(0.1, 100, log=True)}


@oc.claim(source="prop-entropic-unique", expect="proved", **POSITIVE_ENTROPIC)
def entropic_positive(a: Expr, b: Expr, C: Expr, eps: Expr) -> Expr:
    """Between positive marginals, every entry of the entropic plan is positive."""
    return fn.sinkhorn(a, b, C, lam=1 / eps).plan > 0


@oc.claim(source="prop-regularized-primal", expect="proved", **POSITIVE_ENTROPIC)
def plan_is_a_scaling(a: Expr, b: Expr, C: Expr, eps: Expr) -> Expr:
    """The entropic plan is diag(u) K diag(v), with K = exp(−C / ε)."""
    best = fn.sinkhorn(a, b, C, lam=1 / eps)
    u, v = (fn.exp(potential / eps) for potential in best.potentials)
    return best.plan == fn.outer(u, v) * fn.exp(-C / eps)


@oc.claim(
    source="prop-regularized-primal", expect="proved",
    n=SIZE, m=SIZE, u=SCALING_N, v=SCALING_M, C=COST, eps=EPSILON,
)  # fmt: skip
def scaling_is_the_plan(u: Expr, v: Expr, C: Expr, eps: Expr) -> Expr:
    """Conversely, a scaling of K that has mass 1 is the entropic plan between its own marginals."""
    scaled = fn.outer(u, v) * fn.exp(-C / eps)
    P = fn.let("P", scaled / fn.sum(scaled))
    return fn.sinkhorn(fn.sum(P, axis=1), fn.sum(P, axis=0), C, lam=1 / eps).plan == P


@scaling_is_the_plan.hints
def _(u: Expr, v: Expr, C: Expr, eps: Expr) -> Hints:
    scaled = fn.outer(u, v) * fn.exp(-C / eps)
    P = scaled / fn.sum(scaled)
    best = fn.sinkhorn(fn.sum(P, axis=1), fn.sum(P, axis=0), C, lam=1 / eps)
    Q = best.plan
    yield have(fn.sum(P) == 1)
    yield plan(best, P)
    yield have(fn.kl(Q, P) / eps**-1 <= 0)
    yield have(fn.kl(Q, P) <= 0, times=eps)
    yield use(oc.lemmas.pinsker, p=Q, q=P).flattened()
    yield have(fn.l1(Q - P) <= 0, power=2)
    yield have(fn.abs(Q - P) <= fn.l1(Q - P))


@oc.claim(
    source="prop-kl-shift", expect="proved",
    n=SIZE, m=SIZE, a=POSITIVE_N, b=POSITIVE_M, r=POSITIVE_N, c=POSITIVE_M, P=COUPLING,
)  # fmt: skip
def reference_shift(a: Expr, b: Expr, r: Expr, c: Expr, P: Expr) -> Expr:
    """On the couplings of a and b, another product as the reference changes KL by a constant."""
    return fn.kl(P, fn.outer(a, b)) == fn.kl(P, fn.outer(r, c)) - fn.kl(a, r) - fn.kl(b, c)


@oc.claim(source="prop-convergence-eps", expect="proved", **ENTROPIC)
def small_epsilon(n: Expr, m: Expr, a: Expr, b: Expr, C: Expr, eps: Expr) -> tuple[Expr, ...]:
    """As ε → 0, the entropic value tends to the cost, and the plan to the optimum of most entropy.

    Both follow from these bounds, since the couplings are compact and the entropy strictly concave:
    the plan is within ε log nm of optimal, and has at least the entropy of any optimal plan.
    """
    smooth, exact = fn.sinkhorn(a, b, C, lam=1 / eps), fn.exact_ot(a, b, C)
    return (
        fn.abs(smooth.objective - exact.cost) <= eps * fn.log(n * m),
        smooth.cost - exact.cost <= eps * fn.log(n * m),
        fn.entropy(exact.plan) <= fn.entropy(smooth.plan),
    )


@small_epsilon.hints
def _(n: Expr, m: Expr, a: Expr, b: Expr, C: Expr, eps: Expr) -> Hints:
    smooth, exact = fn.sinkhorn(a, b, C, lam=1 / eps), fn.exact_ot(a, b, C)
    yield use(oc.lemmas.entropic_near_exact, r=a, c=b, M=C, lam=1 / eps)
    yield tangent(smooth.plan, 1 / n / m)
    yield plan(smooth, exact.plan)
    yield plan(exact, smooth.plan)
    yield have(fn.entropy(exact.plan) <= fn.entropy(smooth.plan), times=eps)


@oc.claim(source="prop-convergence-eps", expect="proved", **ENTROPIC)
def large_epsilon(a: Expr, b: Expr, C: Expr, eps: Expr) -> Expr:
    """As ε → ∞, the entropic plan tends to a ⊗ b. The rate is ours."""
    return fn.l1(fn.sinkhorn(a, b, C, lam=1 / eps).plan - fn.outer(a, b)) <= fn.ptp(C) / eps


@oc.claim(source="eq-dual-formulation", expect="proved", f=VECTOR_N, g=VECTOR_M, **ENTROPIC)
def entropic_dual(a: Expr, b: Expr, C: Expr, eps: Expr, f: Expr, g: Expr) -> Expr:
    """No potentials have a dual value above the least of ⟨P, C⟩ + ε KL(P | a ⊗ b)."""
    value = fn.sinkhorn(a, b, C, lam=1 / eps).objective + eps * (fn.entropy(a) + fn.entropy(b))
    return f @ a + g @ b - eps * (a @ fn.exp((f[:, None] + g - C) / eps) @ b) + eps <= value


@entropic_dual.hints
def _(a: Expr, b: Expr, C: Expr, eps: Expr, f: Expr, g: Expr) -> Hints:
    P = fn.sinkhorn(a, b, C, lam=1 / eps).plan
    yield tangent(P, a[:, None] * b * fn.exp((f[:, None] + g - C) / eps))


@oc.claim(source="eq-dual-formulation", expect="proved", **POSITIVE_ENTROPIC)
def entropic_dual_attained(a: Expr, b: Expr, C: Expr, eps: Expr) -> Expr:
    """The potentials of the scalings u = a exp(f / ε) and v = b exp(g / ε) reach that value."""
    best = fn.sinkhorn(a, b, C, lam=1 / eps)
    f, g = (h - eps * fn.log(law) for h, law in zip(best.potentials, (a, b), strict=True))
    value = best.objective + eps * (fn.entropy(a) + fn.entropy(b))
    return f @ a + g @ b - eps * (a @ fn.exp((f[:, None] + g - C) / eps) @ b) + eps == value


@entropic_dual_attained.hints
def _(a: Expr, b: Expr, C: Expr, eps: Expr) -> Hints:
    best = fn.sinkhorn(a, b, C, lam=1 / eps)
    f, g = best.potentials
    density = fn.exp((f[:, None] + g - C) / eps - fn.log(a[:, None] * b))
    yield use(oc.lemmas.gibbs_form, r=a, c=b, M=C, lam=1 / eps)
    yield have(a[:, None] * b * density == best.plan)
    yield have(best.objective == f @ a + g @ b)


@oc.claim(
    source="prop-phi-regularized-ot-dual", expect="proved",
    P=COUPLING, f=VECTOR_N, g=VECTOR_M, phi=CONVEX, **POSITIVE_ENTROPIC,
)  # fmt: skip
def regularised_dual(
    a: Expr, b: Expr, C: Expr, eps: Expr, P: Expr, f: Expr, g: Expr, phi: Function
) -> Expr:
    """With a φ-divergence as the penalty, no potentials are worth more than any coupling costs."""
    product, score = fn.outer(a, b), (f[:, None] + g - C) / eps
    primal = fn.sum(P * C) + eps * fn.sum(product * phi(P / product))
    return f @ a + g @ b - eps * fn.sum(product * phi.conjugate(score, lo=0)) <= primal


@oc.claim(
    source="prop-phi-regularized-ot-dual", expect="proved",
    n=SIZE, m=SIZE, a=POSITIVE_N, b=POSITIVE_M, eps=EPSILON, P=COUPLING, f=VECTOR_N, g=VECTOR_M,
    phi=CONVEX,
)  # fmt: skip
def density_law(a: Expr, b: Expr, eps: Expr, P: Expr, f: Expr, g: Expr, phi: Function) -> Expr:
    """The two values meet where (f ⊕ g − C) / ε is φ′ of the plan's density."""
    product = fn.outer(a, b)
    score = phi.derivative(P / product)
    C = fn.let("C", f[:, None] + g - eps * score)
    primal = fn.sum(P * C) + eps * fn.sum(product * phi(P / product))
    return f @ a + g @ b - eps * fn.sum(product * phi.conjugate(score, lo=0)) == primal


@oc.claim(source="eq-formula-cost-dual", expect="proved", shift=oc.Real(-2, 2), **POSITIVE_ENTROPIC)
def value_from_potentials(a: Expr, b: Expr, C: Expr, eps: Expr, shift: Expr) -> Expr:
    """At optimal potentials, however they are normalised, the value is ⟨f, a⟩ + ⟨g, b⟩."""
    best = fn.sinkhorn(a, b, C, lam=1 / eps)
    f, g = (h - eps * fn.log(law) for h, law in zip(best.potentials, (a, b), strict=True))
    value = best.objective + eps * (fn.entropy(a) + fn.entropy(b))
    return value == (f + shift) @ a + (g - shift) @ b


@oc.claim(
    source="prop-sinkhorn-divergence-asymptotics", expect="proved",
    C=oc.ZeroDiagonalCost("n"), **ONE_SPACE,
)  # fmt: skip
def divergence_small_epsilon(n: Expr, a: Expr, b: Expr, C: Expr, eps: Expr) -> Expr:
    """As ε → 0, the Sinkhorn divergence tends to the transport cost. The rate is ours."""
    ab, aa, bb = (fn.sinkhorn(r, c, C, lam=1 / eps).objective for r, c in [(a, b), (a, a), (b, b)])
    S = fn.let("S", ab - aa / 2 - bb / 2)
    return fn.abs(S - fn.exact_ot(a, b, C).cost) <= 2 * eps * fn.log(n)


@divergence_small_epsilon.hints
def _(a: Expr, b: Expr, C: Expr, eps: Expr) -> Hints:
    for r, c in [(a, b), (a, a), (b, b)]:
        yield use(oc.lemmas.entropic_near_exact, r=r, c=c, M=C, lam=1 / eps)
    for r in (a, b):
        yield plan(fn.exact_ot(r, r, C), fn.diag(r))
        yield have(fn.exact_ot(r, r, C).cost == 0)


@oc.claim(
    source="prop-sinkhorn-divergence-asymptotics", expect="refuted", kind=HYPOTHESIS,
    C=oc.ZeroDiagonalCost("n"), **ONE_SPACE,
)  # fmt: skip
def divergence_limit(a: Expr, b: Expr, C: Expr, eps: Expr) -> Expr:
    """For a cost C ≥ 0 with a zero diagonal, the divergence tends to −(a − b)ᵀ C (a − b) / 2.

    The limit as ε → ∞ needs a symmetric cost, which the proposition does not ask for. The
    divergence is provably within max(C)² / 8ε of its true limit, so one ε at which it is farther
    from the printed limit shows that the two differ.
    """
    ab, aa, bb = (fn.sinkhorn(r, c, C, lam=1 / eps).objective for r, c in [(a, b), (a, a), (b, b)])
    S = fn.let("S", ab - aa / 2 - bb / 2)
    return fn.abs(S + (a - b) @ C @ (a - b) / 2) <= fn.max(C) ** 2 / (8 * eps)


@oc.claim(
    source="prop-sinkhorn-divergence-asymptotics, repaired", expect="proved",
    repairs="divergence-limit", C=oc.Cost("n"), **ONE_SPACE,
)  # fmt: skip
def divergence_limit_any_cost(a: Expr, b: Expr, C: Expr, eps: Expr) -> Expr:
    """For any cost C ≥ 0, the limit is aᵀCb − aᵀCa / 2 − bᵀCb / 2: as printed if C is symmetric."""
    ab, aa, bb = (fn.sinkhorn(r, c, C, lam=1 / eps).objective for r, c in [(a, b), (a, a), (b, b)])
    S, limit = fn.let("S", ab - aa / 2 - bb / 2), a @ C @ b - a @ C @ a / 2 - b @ C @ b / 2
    return fn.abs(S - limit) <= fn.max(C) ** 2 / (8 * eps)


@divergence_limit_any_cost.hints
def _(a: Expr, b: Expr, C: Expr, eps: Expr) -> Hints:
    for r, c in [(a, b), (a, a), (b, b)]:
        yield use(oc.lemmas.entropic_near_product, r=r, c=c, M=C, lam=1 / eps)


@oc.claim(
    source="prop-sinkhorn-positive", expect="proved",
    n=SIZE, a=POSITIVE_N, b=POSITIVE_N, K=oc.Kernel("n"), eps=EPSILON,
)  # fmt: skip
def divergence_positive(a: Expr, b: Expr, K: Expr, eps: Expr) -> Expr:
    """If K = exp(−C / ε) is positive semidefinite, the Sinkhorn divergence is not negative."""
    C = fn.let("C", -eps * fn.log(K))
    ab, aa, bb = (fn.sinkhorn(r, c, C, lam=1 / eps).objective for r, c in [(a, b), (a, a), (b, b)])
    return fn.implies(fn.all(K > 0), (aa + bb) / 2 <= ab)


@divergence_positive.hints
def _(a: Expr, b: Expr, K: Expr, eps: Expr) -> Hints:
    C = -eps * fn.log(K)
    own = (fn.sinkhorn(r, r, C, lam=1 / eps).potentials for r in (a, b))
    u, v = (fn.exp((f + g) / (2 * eps)) for f, g in own)
    yield use(oc.lemmas.sinkhorn_divergence_above_form, r=a, c=b, K=K, lam=1 / eps)
    yield have((u - v) @ K @ (u - v) >= 0)
