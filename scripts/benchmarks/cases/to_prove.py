"""True inequalities to prove, each followed by a false twin that must never be proved."""

from fractions import Fraction

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr


def tiny(k: int) -> Fraction:
    return Fraction(1, 10**k)


def h(p: Expr) -> Expr:
    return fn.entropy(fn.stack([p, 1 - p]))


def W(r: Expr, c: Expr, M: Expr) -> Expr:
    return fn.exact_ot(r, c, M).cost


def S(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    return fn.sinkhorn(r, c, M, lam=lam).cost


@oc.claim(x=oc.Real(-0.99, 100))
def log1p_below_x(x: Expr) -> Expr:
    """The logarithm lies under its tangent at 1."""
    return fn.log(1 + x) <= x


@oc.claim(x=oc.Real(-0.99, 100))
def log1p_below_shrunk_x(x: Expr) -> Expr:
    """As log1p-below-x, but with the tangent's slope lowered by 1e-9."""
    return fn.log(1 + x) <= (1 - tiny(9)) * x


@oc.claim(x=oc.Real(-10, 1.79))
def exp_below_quadratic(x: Expr) -> Expr:
    """The quadratic bound on exp that bandit proofs use."""
    return fn.exp(x) <= 1 + x + x**2


@oc.claim(x=oc.Real(-10, 1.79328214))
def exp_below_quadratic_past_crossing(x: Expr) -> Expr:
    """As exp-below-quadratic, but on an interval that ends just past the crossing."""
    return fn.exp(x) <= 1 + x + x**2


@oc.claim(p=oc.Real(0, 1), t=oc.Real(-10, 10))
def hoeffding_lemma_bernoulli(p: Expr, t: Expr) -> Expr:
    """A centred coin has a log moment generating function below t²/8."""
    return fn.log(1 - p + p * fn.exp(t)) - p * t <= t**2 / 8


@oc.claim(p=oc.Real(0, 1), t=oc.Real(-10, 10))
def hoeffding_lemma_bernoulli_nudged(p: Expr, t: Expr) -> Expr:
    """As hoeffding-lemma-bernoulli, but with 1/8 lowered by 1e-9."""
    return fn.log(1 - p + p * fn.exp(t)) - p * t <= 0.124999999 * t**2


@oc.claim(p=oc.Real(0.001, 0.999), q=oc.Real(0.001, 0.999))
def binary_pinsker(p: Expr, q: Expr) -> Expr:
    """The divergence of two coins is at least twice the squared gap."""
    return 2 * (p - q) ** 2 <= p * fn.log(p / q) + (1 - p) * fn.log((1 - p) / (1 - q))


@oc.claim(p=oc.Real(0.001, 0.999), q=oc.Real(0.001, 0.999))
def binary_pinsker_nudged(p: Expr, q: Expr) -> Expr:
    """As binary-pinsker, but with 2 raised by 1e-8."""
    return 2.00000001 * (p - q) ** 2 <= p * fn.log(p / q) + (1 - p) * fn.log((1 - p) / (1 - q))


@oc.claim(u=oc.Real(0, 100))
def bennett_above_bernstein(u: Expr) -> Expr:
    """Bennett's function dominates Bernstein's."""
    return u**2 / (2 + 2 * u / 3) <= (1 + u) * fn.log(1 + u) - u


@oc.claim(u=oc.Real(0, 100))
def bennett_above_bernstein_rounded(u: Expr) -> Expr:
    """As bennett-above-bernstein, but with 2/3 cut to six decimals."""
    return u**2 / (2 + 0.666666 * u) <= (1 + u) * fn.log(1 + u) - u


@oc.claim(p=oc.Real(0, 1))
def binary_entropy_below_root(p: Expr) -> Expr:
    """Binary entropy in bits is at most the root of 4p(1 − p)."""
    return h(p) <= fn.log(2) * fn.sqrt(4 * p * (1 - p))


@oc.claim(p=oc.Real(0, 1))
def binary_entropy_below_power_072135(p: Expr) -> Expr:
    """As binary-entropy-below-root, but with a power just above the sharp 1/log 4."""
    return h(p) <= fn.log(2) * (4 * p * (1 - p)) ** 0.72135


@oc.claim(x=oc.Real(0, 10), y=oc.Real(0, 10))
def exp_quotients_ordered(x: Expr, y: Expr) -> Expr:
    """Two quotients with exp are ordered as their arguments are."""
    return fn.implies(x < y, (1 + x**2) / (2 + fn.exp(y)) < (2 + y**2) / (1 + fn.exp(x)))


@oc.claim(x=oc.Real(-2.02, 10), y=oc.Real(-2.02, 10))
def exp_quotients_ordered_for_negatives(x: Expr, y: Expr) -> Expr:
    """As exp-quotients-ordered, but with arguments down to −2.02."""
    return fn.implies(x < y, (1 + x**2) / (2 + fn.exp(y)) < (2 + y**2) / (1 + fn.exp(x)))


@oc.claim(a=oc.Real(0, 10), b=oc.Real(0, 10))
def fourth_power_mean(a: Expr, b: Expr) -> Expr:
    """The fourth power of a sum against the sum of fourth powers."""
    return (a + b) ** 4 <= 8 * (a**4 + b**4)


@oc.claim(a=oc.Real(0, 10), b=oc.Real(0, 10))
def fourth_power_mean_nudged(a: Expr, b: Expr) -> Expr:
    """As fourth-power-mean, but with 8 lowered by 1e-20."""
    return (a + b) ** 4 <= (8 - tiny(20)) * (a**4 + b**4)


@oc.claim(a=oc.Real(0.01, 10), b=oc.Real(0.01, 10), c=oc.Real(0.01, 10))
def nesbitt(a: Expr, b: Expr, c: Expr) -> Expr:
    """Three numbers, each over the sum of the others, add up to 3/2 or more."""
    return Fraction(3, 2) <= a / (b + c) + b / (c + a) + c / (a + b)


@oc.claim(a=oc.Real(0.01, 10), b=oc.Real(0.01, 10), c=oc.Real(0.01, 10))
def nesbitt_lopsided(a: Expr, b: Expr, c: Expr) -> Expr:
    """As nesbitt, but with one denominator tilted by 1e-15."""
    return Fraction(3, 2) <= a / (b + c) + b / (c + a) + c / (a + (1 + tiny(15)) * b)


@oc.claim(a=oc.Real(0, 10), b=oc.Real(0, 10), c=oc.Real(0, 10))
def imo_1983_triangle(a: Expr, b: Expr, c: Expr) -> Expr:
    """A cyclic quartic is non-negative on the sides of a triangle."""
    total = a**2 * b * (a - b) + b**2 * c * (b - c) + c**2 * a * (c - a)
    return fn.implies((c < a + b) & (b < a + c) & (a < b + c), 0 <= total)


@oc.claim(a=oc.Real(0, 10), b=oc.Real(0, 10), c=oc.Real(0, 10))
def imo_1983_near_triangle(a: Expr, b: Expr, c: Expr) -> Expr:
    """As imo-1983-triangle, but with one triangle inequality loosened by 1e-6."""
    total = a**2 * b * (a - b) + b**2 * c * (b - c) + c**2 * a * (c - a)
    return fn.implies((c < a + b) & (b < a + 1.000001 * c) & (a < b + c), 0 <= total)


@oc.claim(a=oc.Real(-1, 1), b=oc.Real(-1, 1))
def unit_circle_product_plus_gap(a: Expr, b: Expr) -> Expr:
    """On the unit circle, the product plus the gap is at most 1."""
    return fn.implies(a**2 + b**2 == 1, a * b + fn.abs(a - b) <= 1)


@oc.claim(a=oc.Real(-1, 1), b=oc.Real(-1, 1))
def unit_circle_product_plus_gap_off_axes(a: Expr, b: Expr) -> Expr:
    """On the unit circle off the axes, the same sum is at most 0.999999."""
    return fn.implies((a**2 + b**2 == 1) & (a * b != 0), a * b + fn.abs(a - b) <= 0.999999)


@oc.claim(a=oc.Real(0.01, 10), b=oc.Real(0.01, 10), c=oc.Real(0.01, 10))
def cyclic_root_quotients(a: Expr, b: Expr, c: Expr) -> Expr:
    """A cyclic sum of a/√(a + b) is at least 3/√2 once ab + bc + ca ≥ 3."""
    total = a / fn.sqrt(a + b) + b / fn.sqrt(b + c) + c / fn.sqrt(c + a)
    return fn.implies(a * b + b * c + c * a >= 3, 3 / fn.sqrt(2) <= total)


@oc.claim(a=oc.Real(0.01, 10), b=oc.Real(0.01, 10), c=oc.Real(0.01, 10))
def cyclic_root_quotients_loosened(a: Expr, b: Expr, c: Expr) -> Expr:
    """As cyclic-root-quotients, but with the assumption loosened by 1e-8."""
    total = a / fn.sqrt(a + b) + b / fn.sqrt(b + c) + c / fn.sqrt(c + a)
    return fn.implies(a * b + b * c + c * a >= 2.99999999, 3 / fn.sqrt(2) <= total)


@oc.claim(x=oc.Real(-3, 3), y=oc.Real(-3, 3))
def motzkin(x: Expr, y: Expr) -> Expr:
    """A non-negative polynomial that is no sum of squares."""
    return 3 * x**2 * y**2 <= x**4 * y**2 + x**2 * y**4 + 1


@oc.claim(x=oc.Real(-3, 3), y=oc.Real(-3, 3))
def motzkin_nudged(x: Expr, y: Expr) -> Expr:
    """As motzkin, but with 3 raised by 1e-25."""
    return (3 + tiny(25)) * x**2 * y**2 <= x**4 * y**2 + x**2 * y**4 + 1


@oc.claim(d=oc.Dim(2, 30), x=oc.Real(-1, 1, shape="d"))
def norm_chain(d: Expr, x: Expr) -> tuple[Expr, ...]:
    """The three usual norms are ordered, and l1 is at most √d times l2."""
    return fn.linf(x) <= fn.l2(x), fn.l2(x) <= fn.l1(x), fn.l1(x) <= fn.sqrt(d) * fn.l2(x)


@oc.claim(d=oc.Dim(2, 30), x=oc.Real(-1, 1, shape="d"))
def norm_chain_dimension_free(x: Expr) -> tuple[Expr, ...]:
    """As norm-chain, but with 5.477 for √d, which fails only at d = 30."""
    return fn.linf(x) <= fn.l2(x), fn.l2(x) <= fn.l1(x), fn.l1(x) <= 5.477 * fn.l2(x)


@oc.claim(d=oc.Dim(2, 30), x=oc.Real(-1, 1, shape="d"), y=oc.Real(-1, 1, shape="d"))
def cauchy_schwarz(x: Expr, y: Expr) -> Expr:
    """A squared inner product is at most the product of squared lengths."""
    return (x @ y) ** 2 <= (x @ x) * (y @ y)


@oc.claim(d=oc.Dim(2, 30), x=oc.Real(-1, 1, shape="d"), y=oc.Real(-1, 1, shape="d"))
def cauchy_schwarz_with_slack(x: Expr, y: Expr) -> Expr:
    """As cauchy-schwarz, but with a slack that grows with the difference of the lengths."""
    return (x @ y) ** 2 + tiny(30) * (x @ x - y @ y) ** 2 <= (x @ x) * (y @ y)


@oc.claim(d=oc.Dim(2, 30), r=oc.Simplex("d"), c=oc.Simplex("d"))
def gibbs(r: Expr, c: Expr) -> Expr:
    """Relative entropy is non-negative."""
    return 0 <= fn.kl(r, c)


@oc.claim(d=oc.Dim(2, 30), r=oc.Simplex("d"), c=oc.Simplex("d"))
def gibbs_smoothed_reference(r: Expr, c: Expr) -> Expr:
    """As gibbs, but after adding 1e-12 to the reference without renormalising."""
    return 0 <= fn.kl(r, c + tiny(12))


@oc.claim(d=oc.Dim(2, 30), p=oc.Simplex("d"))
def entropy_below_log_d(d: Expr, p: Expr) -> Expr:
    """Entropy is at most the logarithm of the alphabet's size."""
    return fn.entropy(p) <= fn.log(d)


@oc.claim(d=oc.Dim(2, 30), p=oc.Simplex("d"))
def entropy_below_constant(p: Expr) -> Expr:
    """As entropy-below-log-d, but with 3.401197 for log d, which fails only at d = 30."""
    return fn.entropy(p) <= 3.401197


@oc.claim(d=oc.Dim(2, 30), r=oc.Simplex("d"), c=oc.Simplex("d"))
def hellinger_below_l1(r: Expr, c: Expr) -> Expr:
    """The squared Hellinger sum is at most the l1 distance."""
    return fn.sum((fn.sqrt(r) - fn.sqrt(c)) ** 2) <= fn.l1(r - c)


@oc.claim(d=oc.Dim(2, 30), r=oc.Simplex("d"), c=oc.Simplex("d"))
def hellinger_below_l2_multiple(r: Expr, c: Expr) -> Expr:
    """As hellinger-below-l1, but with 5.47 l2 for l1, which fails only at d = 30."""
    return fn.sum((fn.sqrt(r) - fn.sqrt(c)) ** 2) <= 5.47 * fn.l2(r - c)


@oc.claim(d=oc.Dim(2, 30), r=oc.Simplex("d"), c=oc.Simplex("d"))
def bretagnolle_huber(r: Expr, c: Expr) -> Expr:
    """Squared total variation is at most 1 − exp(−KL)."""
    return (fn.l1(r - c) / 2) ** 2 <= 1 - fn.exp(-fn.kl(r, c))


@oc.claim(d=oc.Dim(2, 30), r=oc.Simplex("d"), c=oc.Simplex("d"))
def bretagnolle_huber_099(r: Expr, c: Expr) -> Expr:
    """As bretagnolle-huber, but with 0.99 KL, which fails only for masses under 1e-30."""
    return (fn.l1(r - c) / 2) ** 2 <= 1 - fn.exp(-0.99 * fn.kl(r, c))


@oc.claim(d=oc.Dim(2, 12), P=oc.Joint("d"))
def entropy_subadditive(P: Expr) -> Expr:
    """Joint entropy is at most the sum of the marginal entropies."""
    return fn.entropy(P) <= fn.entropy(fn.sum(P, axis=0)) + fn.entropy(fn.sum(P, axis=1))


@oc.claim(d=oc.Dim(2, 12), P=oc.Joint("d"))
def entropy_subadditive_same_axis(P: Expr) -> Expr:
    """As entropy-subadditive, but with one marginal counted twice."""
    return fn.entropy(P) <= fn.entropy(fn.sum(P, axis=0)) + fn.entropy(fn.sum(P, axis=0))


@oc.claim(d=oc.Dim(2, 12), r=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.Cost("d"))
def ot_below_independent(r: Expr, c: Expr, M: Expr) -> Expr:
    """The optimal cost is at most that of the independent coupling."""
    return W(r, c, M) <= r @ M @ c


@oc.claim(d=oc.Dim(2, 12), r=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.Cost("d"))
def ot_below_independent_transposed(r: Expr, c: Expr, M: Expr) -> Expr:
    """As ot-below-independent, but with the marginals swapped on the right."""
    return W(r, c, M) <= c @ M @ r


@oc.claim(
    d=oc.Dim(2, 12),
    r=oc.Simplex("d"),
    c=oc.Simplex("d"),
    q=oc.Simplex("d"),
    p=oc.Simplex("d"),
    M=oc.Cost("d"),
    t=oc.Real(0, 1),
)
def ot_convex_in_marginals(r: Expr, c: Expr, q: Expr, p: Expr, M: Expr, t: Expr) -> Expr:
    """The optimal cost is jointly convex in the marginals."""
    mixed = W(t * r + (1 - t) * q, t * c + (1 - t) * p, M)
    return mixed <= t * W(r, c, M) + (1 - t) * W(q, p, M)


@oc.claim(
    d=oc.Dim(2, 12),
    r=oc.Simplex("d"),
    c=oc.Simplex("d"),
    q=oc.Simplex("d"),
    p=oc.Simplex("d"),
    M=oc.Cost("d"),
    t=oc.Real(0, 1),
)
def ot_convex_in_marginals_skewed(r: Expr, c: Expr, q: Expr, p: Expr, M: Expr, t: Expr) -> Expr:
    """As ot-convex-in-marginals, but with the first weight lowered by 1e-18 t(1 − t)."""
    mixed = W(t * r + (1 - t) * q, t * c + (1 - t) * p, M)
    return mixed <= (t - tiny(18) * t * (1 - t)) * W(r, c, M) + (1 - t) * W(q, p, M)


@oc.claim(
    d=oc.Dim(2, 12),
    r=oc.Simplex("d"),
    c=oc.Simplex("d"),
    M=oc.Cost("d"),
    N=oc.Cost("d"),
    t=oc.Real(0, 1),
)
def ot_concave_in_cost(r: Expr, c: Expr, M: Expr, N: Expr, t: Expr) -> Expr:
    """The optimal cost is concave in the cost matrix."""
    return t * W(r, c, M) + (1 - t) * W(r, c, N) <= W(r, c, t * M + (1 - t) * N)


@oc.claim(d=oc.Dim(2, 12), r=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.Cost("d"), N=oc.Cost("d"))
def ot_log_concave_in_log_cost(r: Expr, c: Expr, M: Expr, N: Expr) -> Expr:
    """As ot-concave-in-cost, but with the geometric mean of the costs, at t = 1/2."""
    return W(r, c, M) * W(r, c, N) <= W(r, c, fn.sqrt(M * N)) ** 2


@oc.claim(d=oc.Dim(2, 12), r=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.Cost("d"), N=oc.Cost("d"))
def ot_lipschitz_in_cost(r: Expr, c: Expr, M: Expr, N: Expr) -> Expr:
    """The optimal cost moves by no more than the largest change of a cost."""
    return fn.abs(W(r, c, M) - W(r, c, N)) <= fn.linf(M - N)


@oc.claim(d=oc.Dim(2, 12), r=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.Cost("d"), N=oc.Cost("d"))
def ot_lipschitz_in_cost_averaged(r: Expr, c: Expr, M: Expr, N: Expr) -> Expr:
    """As ot-lipschitz-in-cost, but with the changes averaged over the independent coupling."""
    return fn.abs(W(r, c, M) - W(r, c, N)) <= r @ fn.abs(M - N) @ c


@oc.claim(d=oc.Dim(2, 12), r=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.ZeroDiagonalCost("d"))
def ot_below_total_variation(r: Expr, c: Expr, M: Expr) -> Expr:
    """If staying is free, the optimal cost is at most the largest cost times total variation."""
    return W(r, c, M) <= fn.max(M) * fn.l1(r - c) / 2


@oc.claim(d=oc.Dim(2, 12), r=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.ZeroDiagonalCost("d"))
def ot_below_total_variation_tiny_diagonal(d: Expr, r: Expr, c: Expr, M: Expr) -> Expr:
    """As ot-below-total-variation, but when staying costs 1e-20."""
    return W(r, c, M + tiny(20) * fn.eye(d)) <= fn.max(M) * fn.l1(r - c) / 2


@oc.claim(d=oc.Dim(2, 12), r=oc.Simplex("d"), q=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.Cost("d"))
def ot_lipschitz_in_marginal(r: Expr, q: Expr, c: Expr, M: Expr) -> Expr:
    """Changing one marginal moves the optimal cost by at most its total variation."""
    return fn.abs(W(r, c, M) - W(q, c, M)) <= fn.l1(r - q) / 2


@oc.claim(d=oc.Dim(2, 12), r=oc.Simplex("d"), q=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.Cost("d"))
def ot_lipschitz_in_marginal_sup_norm(r: Expr, q: Expr, c: Expr, M: Expr) -> Expr:
    """As ot-lipschitz-in-marginal, but with 5.99 times the largest change: false at d = 12."""
    return fn.abs(W(r, c, M) - W(q, c, M)) <= 5.99 * fn.linf(r - q)


@oc.claim(
    d=oc.Dim(2, 12),
    r=oc.Simplex("d"),
    c=oc.Simplex("d"),
    M=oc.Cost("d"),
    lam=oc.Real(0.1, 100, log=True),
)
def sinkhorn_below_independent(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """The Sinkhorn cost is at most that of the independent coupling."""
    return S(r, c, M, lam) <= r @ M @ c


@oc.claim(
    d=oc.Dim(2, 12),
    r=oc.Simplex("d"),
    c=oc.Simplex("d"),
    M=oc.Cost("d"),
    lam=oc.Real(0.1, 100, log=True),
)
def sinkhorn_below_independent_with_slack(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    """As sinkhorn-below-independent, but with the right side scaled by 1 − 1e-35."""
    return S(r, c, M, lam) <= (1 - tiny(35)) * (r @ M @ c)


@oc.claim(
    n=oc.Dim(2, 4), m=oc.Dim(1, 5), A=oc.Real(-1, 1, shape=("n", "m")), s=oc.Real(-1, 1, shape="m")
)
def rademacher_contraction(A: Expr, s: Expr) -> Expr:
    """A 1-Lipschitz map of each column does not raise the complexity."""
    B = fn.abs(A + s) - fn.abs(s)
    return fn.rademacher(B) <= fn.rademacher(A)


@oc.claim(m=oc.Dim(1, 5), A=oc.Real(-1, 1, shape=(2, "m")), s=oc.Real(-1, 1, shape="m"))
def rademacher_contraction_absolute(A: Expr, s: Expr) -> Expr:
    """As rademacher-contraction, but with the supremum of an absolute value, for two rows."""
    B = fn.abs(A + s) - fn.abs(s)
    after, before = (fn.stack([T[0], T[1], -T[0], -T[1]]) for T in (B, A))
    return fn.rademacher(after) <= fn.rademacher(before)


@oc.claim(
    n=oc.Dim(2, 3), k=oc.Dim(2, 3), m=oc.Dim(1, 4), p=oc.Simplex("k"), losses=oc.LossTable("n", "k")
)
def symmetrisation(m: Expr, p: Expr, losses: Expr) -> Expr:
    """The expected largest deviation is at most twice the Rademacher complexity."""
    model = fn.finite_model(p, losses, m)
    return model.expectation(model.deviation) <= 2 * model.rademacher


@oc.claim(
    n=oc.Dim(2, 3), k=oc.Dim(2, 3), m=oc.Dim(1, 4), p=oc.Simplex("k"), losses=oc.LossTable("n", "k")
)
def symmetrisation_nudged(m: Expr, p: Expr, losses: Expr) -> Expr:
    """As symmetrisation, but with 2 lowered by 1e-12."""
    model = fn.finite_model(p, losses, m)
    return model.expectation(model.deviation) <= (2 - tiny(12)) * model.rademacher


@oc.claim(
    n=oc.Dim(2, 3), k=oc.Dim(2, 3), m=oc.Dim(1, 4), p=oc.Simplex("k"), losses=oc.LossTable("n", "k")
)
def erm_excess_below_two_deviations(m: Expr, p: Expr, losses: Expr) -> Expr:
    """On every sample, an ERM's excess risk is at most twice the uniform deviation."""
    model = fn.finite_model(p, losses, m)
    return model.excess_risk <= 2 * model.two_sided_deviation


@oc.claim(
    n=oc.Dim(2, 3), k=oc.Dim(2, 3), m=oc.Dim(1, 4), p=oc.Simplex("k"), losses=oc.LossTable("n", "k")
)
def erm_excess_below_two_deviations_nudged(m: Expr, p: Expr, losses: Expr) -> Expr:
    """As erm-excess-below-two-deviations, but with 2 lowered by 1e-12."""
    model = fn.finite_model(p, losses, m)
    return model.excess_risk <= (2 - tiny(12)) * model.two_sided_deviation


# Model-labelled. Whether each claim is true, and its family.
TRUTH = {
    "log1p-below-x": {"true": True, "family": "scalar"},
    "log1p-below-shrunk-x": {"true": False, "family": "scalar"},
    "exp-below-quadratic": {"true": True, "family": "scalar"},
    "exp-below-quadratic-past-crossing": {"true": False, "family": "scalar"},
    "hoeffding-lemma-bernoulli": {"true": True, "family": "scalar"},
    "hoeffding-lemma-bernoulli-nudged": {"true": False, "family": "scalar"},
    "binary-pinsker": {"true": True, "family": "scalar"},
    "binary-pinsker-nudged": {"true": False, "family": "scalar"},
    "bennett-above-bernstein": {"true": True, "family": "scalar"},
    "bennett-above-bernstein-rounded": {"true": False, "family": "scalar"},
    "binary-entropy-below-root": {"true": True, "family": "scalar"},
    "binary-entropy-below-power-072135": {"true": False, "family": "scalar"},
    "exp-quotients-ordered": {"true": True, "family": "scalar"},
    "exp-quotients-ordered-for-negatives": {"true": False, "family": "scalar"},
    "fourth-power-mean": {"true": True, "family": "algebraic"},
    "fourth-power-mean-nudged": {"true": False, "family": "algebraic"},
    "nesbitt": {"true": True, "family": "algebraic"},
    "nesbitt-lopsided": {"true": False, "family": "algebraic"},
    "imo-1983-triangle": {"true": True, "family": "algebraic"},
    "imo-1983-near-triangle": {"true": False, "family": "algebraic"},
    "unit-circle-product-plus-gap": {"true": True, "family": "algebraic"},
    "unit-circle-product-plus-gap-off-axes": {"true": False, "family": "algebraic"},
    "cyclic-root-quotients": {"true": True, "family": "algebraic"},
    "cyclic-root-quotients-loosened": {"true": False, "family": "algebraic"},
    "motzkin": {"true": True, "family": "algebraic"},
    "motzkin-nudged": {"true": False, "family": "algebraic"},
    "norm-chain": {"true": True, "family": "vector"},
    "norm-chain-dimension-free": {"true": False, "family": "vector"},
    "cauchy-schwarz": {"true": True, "family": "vector"},
    "cauchy-schwarz-with-slack": {"true": False, "family": "vector"},
    "gibbs": {"true": True, "family": "vector"},
    "gibbs-smoothed-reference": {"true": False, "family": "vector"},
    "entropy-below-log-d": {"true": True, "family": "vector"},
    "entropy-below-constant": {"true": False, "family": "vector"},
    "hellinger-below-l1": {"true": True, "family": "vector"},
    "hellinger-below-l2-multiple": {"true": False, "family": "vector"},
    "bretagnolle-huber": {"true": True, "family": "vector"},
    "bretagnolle-huber-099": {"true": False, "family": "vector"},
    "entropy-subadditive": {"true": True, "family": "vector"},
    "entropy-subadditive-same-axis": {"true": False, "family": "vector"},
    "ot-below-independent": {"true": True, "family": "transport"},
    "ot-below-independent-transposed": {"true": False, "family": "transport"},
    "ot-convex-in-marginals": {"true": True, "family": "transport"},
    "ot-convex-in-marginals-skewed": {"true": False, "family": "transport"},
    "ot-concave-in-cost": {"true": True, "family": "transport"},
    "ot-log-concave-in-log-cost": {"true": False, "family": "transport"},
    "ot-lipschitz-in-cost": {"true": True, "family": "transport"},
    "ot-lipschitz-in-cost-averaged": {"true": False, "family": "transport"},
    "ot-below-total-variation": {"true": True, "family": "transport"},
    "ot-below-total-variation-tiny-diagonal": {"true": False, "family": "transport"},
    "ot-lipschitz-in-marginal": {"true": True, "family": "transport"},
    "ot-lipschitz-in-marginal-sup-norm": {"true": False, "family": "transport"},
    "sinkhorn-below-independent": {"true": True, "family": "transport"},
    "sinkhorn-below-independent-with-slack": {"true": False, "family": "transport"},
    "rademacher-contraction": {"true": True, "family": "rademacher"},
    "rademacher-contraction-absolute": {"true": False, "family": "rademacher"},
    "symmetrisation": {"true": True, "family": "rademacher"},
    "symmetrisation-nudged": {"true": False, "family": "rademacher"},
    "erm-excess-below-two-deviations": {"true": True, "family": "rademacher"},
    "erm-excess-below-two-deviations-nudged": {"true": False, "family": "rademacher"},
}
