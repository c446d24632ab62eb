"""Statements of optimal transport, taken as they come.

`chains.py` lists the texts that are credited. Truth is model-labelled: a true statement rests on
its source and on a search, and a false one is expected to be refuted.
"""

from dataclasses import replace

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.suites.ot4ml import dynamics, flows, generative, kantorovich, statistical

N = oc.Dim(2, 4)
LAW = oc.Simplex("n")
POSITIVE = oc.Simplex("n", positive=True)
SQUARE = ("n", "n")
EPS = oc.Real(0.05, 20, log=True)


def scaled(K: Expr, u: Expr, v: Expr) -> Expr:
    return fn.exp(u)[:, None] * K * fn.exp(v)[None, :]


def potential(K: Expr, r: Expr, c: Expr, u: Expr, v: Expr) -> Expr:
    return fn.sum(scaled(K, u, v)) - r @ u - c @ v


def unaided(claim: oc.Claim) -> oc.Claim:
    """A claim of the suite `ot4ml`, without its hints and what it expects of the provers."""
    return replace(claim, expect="holds", search_only=False, _hints=[])


# The book's chapters

plug_in_error = unaided(statistical.plug_in_error)
cell_fluctuation = unaided(statistical.cell_fluctuation)
hamilton_jacobi = unaided(dynamics.hamilton_jacobi)
onsager_of_entropy = unaided(flows.onsager_of_entropy)
determinant_root_concave = unaided(flows.determinant_root_concave)
gaussian_talagrand = unaided(flows.gaussian_talagrand)
slope_gives_pl = unaided(flows.slope_gives_pl)
tweedie = unaided(generative.tweedie)
flow_matching_pushes = unaided(generative.flow_matching_pushes)
dro_duality = unaided(kantorovich.dro_duality)
dro_lipschitz = unaided(kantorovich.dro_lipschitz)


# The drafts


@oc.claim(
    n=N,
    k=N,
    P=oc.Simplex("n", rows="k"),
    h=oc.Real(shape="n"),
    source="ot4ml, drafts/sinkhorn-phidiv-contractance, eq:dobrushin-est",
)
def dobrushin(P: Expr, h: Expr) -> Expr:
    """A Markov kernel shrinks an oscillation by its Dobrushin coefficient."""
    delta = fn.max(fn.total_variation(P[:, None, :], P[None, :, :], axis=2))
    return fn.ptp(P @ h) <= delta * fn.ptp(h)


@oc.claim(
    n=N,
    a=LAW,
    x=oc.Real(0.01, 10, "n"),
    y=oc.Real(0.01, 10, "n"),
    mu=oc.Real(0.01, 1),
    L=oc.Real(1, 10),
    source="ot4ml, drafts/sinkhorn-phidiv-contractance, proof of cor:strip",
)
def curvature_overlap(a: Expr, x: Expr, y: Expr, mu: Expr, L: Expr) -> Expr:
    """Two normalised curvatures with values in [mu, L] overlap by at least mu / L."""
    strip = fn.all((mu <= x) & (x <= L) & (mu <= y) & (y <= L))
    return fn.implies(strip, mu / L <= a @ fn.minimum(x / (a @ x), y / (a @ y)))


@oc.claim(
    n=oc.Dim(2, 3),
    a=LAW,
    f=oc.Real(-2, 2, "n"),
    g=oc.Real(-2, 2, "n"),
    s=oc.Real(-4, 4),
    t=oc.Real(-4, 4),
    Phi=oc.ConvexFunction(strict=True),
    source="ot4ml, drafts/sinkhorn-phidiv-contractance, prop:order",
)
def transform_reverses_order(a: Expr, f: Expr, g: Expr, s: Expr, t: Expr, Phi: Expr) -> Expr:
    """If s and t solve the generalised soft transform's equation for f <= g, then t <= s."""
    solves = (a @ Phi.derivative(f + s) == 1) & (a @ Phi.derivative(g + t) == 1)
    return fn.implies(solves & fn.all(f <= g), t <= s)


# Complexity of Sinkhorn


@oc.claim(
    n=N,
    r=LAW,
    c=LAW,
    A=oc.Real(0, 1, SQUARE, open="lo"),
    u=oc.Real(-5, 5, "n"),
    v=oc.Real(-5, 5, "n"),
)
def initial_gap(n: Expr, r: Expr, c: Expr, A: Expr, u: Expr, v: Expr) -> Expr:
    """From the normalised kernel, the potential can fall by at most log(sum A / min A)."""
    K = A / fn.sum(A)
    return potential(K, r, c, fn.zeros(n), fn.zeros(n)) - potential(K, r, c, u, v) <= fn.log(
        fn.sum(A) / fn.min(A)
    )


@oc.claim(n=oc.Dim(2, 3), T=oc.Dim(1, 4), r=POSITIVE, c=POSITIVE, A=oc.Real(0.01, 1, SQUARE))
def sinkhorn_iterations(T: Expr, r: Expr, c: Expr, A: Expr) -> Expr:
    """Among the first T cycles of Sinkhorn, one has a squared row error of at most 2 log(sum A
    / min A) / T.
    """

    def cycle(P: Expr) -> Expr:
        P = P * (r / P.sum(axis=1))[:, None]
        return P * (c / P.sum(axis=0))

    plans = fn.trajectory(cycle, A / fn.sum(A), T)
    return (
        fn.min(fn.l1(plans[1:].sum(axis=2) - r, axis=1)) ** 2
        <= 2 * fn.log(fn.sum(A) / fn.min(A)) / T
    )


@oc.claim(n=N, r=POSITIVE, K=oc.Real(0, 1, SQUARE, open="lo"), v=oc.Real(-5, 5, "n"))
def iterate_oscillation(r: Expr, K: Expr, v: Expr) -> Expr:
    """After a row update, the log-scaling oscillates by at most -log(min K · min r)."""
    u = fn.log(r) - fn.log(K @ fn.exp(v))
    return fn.max(u) - fn.min(u) <= -fn.log(fn.min(K) * fn.min(r))


# Gluing, unbalanced scaling and prediction


@oc.claim(
    n=oc.Dim(2, 3),
    x=POSITIVE,
    y=POSITIVE,
    z=POSITIVE,
    P=oc.Coupling("x", "y"),
    Q=oc.Coupling("y", "z"),
)
def entropic_gluing(y: Expr, P: Expr, Q: Expr) -> Expr:
    """Gluing two couplings gives one with no more mutual information than the first."""
    return fn.mutual_information((P / y) @ Q) <= fn.mutual_information(P)


@oc.claim(
    n=N,
    a=oc.Real(0.1, 2, "n"),
    K=oc.Real(0.01, 1, SQUARE),
    v=oc.Real(0.01, 100, "n", log=True),
    w=oc.Real(0.01, 100, "n", log=True),
    lam=EPS,
    eps=EPS,
)
def thompson_contraction(a: Expr, K: Expr, v: Expr, w: Expr, lam: Expr, eps: Expr) -> Expr:
    """An unbalanced scaling step contracts Thompson's metric by lam / (lam + eps)."""
    z = lam / (lam + eps)

    def thompson(x: Expr, y: Expr) -> Expr:
        return fn.linf(fn.log(x) - fn.log(y))

    return thompson((a / (K @ v)) ** z, (a / (K @ w)) ** z) <= z * thompson(v, w)


@oc.claim(n=N, h=LAW, D=oc.Metric("n"))
def predicted_label(n: Expr, h: Expr, D: Expr) -> Expr:
    """The likeliest label is within n times the Wasserstein loss of the true label, here label
    0.
    """
    return D[fn.argmax(h), 0] <= n * fn.exact_ot(h, fn.eye(n)[0], D).cost
