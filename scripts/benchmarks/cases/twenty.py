"""Twenty claims as a paper on divergences might have them: most true, some false, a few chains."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr

D, LAW, FULL = oc.Dim(2, 6), oc.Simplex("d"), oc.Simplex("d", positive=True)
UNIT, VECTOR, METRIC = oc.Real(0, 1), oc.Real(-3, 3, "d"), oc.Metric("d")


def tv(r: Expr, c: Expr) -> Expr:
    return fn.l1(r - c) / 2


def hellinger(r: Expr, c: Expr) -> Expr:
    return fn.sum((fn.sqrt(r) - fn.sqrt(c)) ** 2)


def chi_square(r: Expr, c: Expr) -> Expr:
    return fn.sum((r - c) ** 2 / c)


def cost(r: Expr, c: Expr, M: Expr) -> Expr:
    return fn.exact_ot(r, c, M).cost


@oc.claim(d=D, r=LAW, c=FULL)
def pinsker(r: Expr, c: Expr) -> Expr:
    return fn.l1(r - c) ** 2 <= 2 * fn.kl(r, c)


@oc.claim(d=D, r=LAW, c=FULL)
def kl_below_chi_square(r: Expr, c: Expr) -> Expr:
    return fn.chain(fn.kl(r, c), "<=", fn.log(1 + chi_square(r, c)), "<=", chi_square(r, c))


@oc.claim(d=D, r=LAW, c=FULL)
def hellinger_below_kl(r: Expr, c: Expr) -> Expr:
    return hellinger(r, c) <= fn.kl(r, c)


@oc.claim(d=D, r=LAW, c=LAW)
def le_cam(r: Expr, c: Expr) -> Expr:
    return fn.chain(hellinger(r, c) / 2, "<=", tv(r, c), "<=", fn.sqrt(hellinger(r, c)))


@oc.claim(d=D, r=LAW, c=FULL)
def bretagnolle_huber(r: Expr, c: Expr) -> Expr:
    return tv(r, c) ** 2 <= 1 - fn.exp(-fn.kl(r, c))


@oc.claim(d=D, r=FULL, c=FULL, expect="refuted")
def kl_is_symmetric(r: Expr, c: Expr) -> Expr:
    return fn.kl(r, c) == fn.kl(c, r)


@oc.claim(d=D, p=FULL, q=FULL, r=FULL, expect="refuted")
def kl_triangle(p: Expr, q: Expr, r: Expr) -> Expr:
    return fn.kl(p, r) <= fn.kl(p, q) + fn.kl(q, r)


@oc.claim(d=D, p=LAW, q=LAW, r=LAW)
def tv_triangle(p: Expr, q: Expr, r: Expr) -> Expr:
    return tv(p, r) <= tv(p, q) + tv(q, r)


@oc.claim(d=D, r=LAW)
def entropy_at_most_log(d: Expr, r: Expr) -> Expr:
    return fn.entropy(r) <= fn.log(d)


@oc.claim(d=D, r=LAW, c=LAW, t=UNIT)
def entropy_is_concave(r: Expr, c: Expr, t: Expr) -> Expr:
    return t * fn.entropy(r) + (1 - t) * fn.entropy(c) <= fn.entropy(t * r + (1 - t) * c)


@oc.claim(d=D, r=LAW, x=VECTOR)
def gibbs(r: Expr, x: Expr) -> Expr:
    return r @ x + fn.entropy(r) <= fn.logsumexp(x)


@oc.claim(d=D, x=VECTOR)
def soft_maximum(d: Expr, x: Expr) -> Expr:
    return fn.chain(fn.max(x), "<=", fn.logsumexp(x), "<=", fn.max(x) + fn.log(d))


@oc.claim(d=D, x=VECTOR, y=VECTOR)
def softmax_is_lipschitz(x: Expr, y: Expr) -> Expr:
    return fn.l1(fn.softmax(x) - fn.softmax(y)) <= fn.linf(x - y)


@oc.claim(d=D, x=VECTOR, y=VECTOR)
def cauchy_schwarz(x: Expr, y: Expr) -> Expr:
    return (x @ y) ** 2 <= (x @ x) * (y @ y)


@oc.claim(x=oc.Real(0, 10))
def log_below_line(x: Expr) -> Expr:
    return fn.chain(x / (1 + x), "<=", fn.log(1 + x), "<=", x)


@oc.claim(x=oc.Real(-3, 3), expect="refuted")
def exp_below_parabola(x: Expr) -> Expr:
    return fn.exp(x) <= 1 + x + x**2


@oc.claim(d=D, r=LAW, c=LAW, M=METRIC)
def transport_below_tv(r: Expr, c: Expr, M: Expr) -> Expr:
    return cost(r, c, M) <= fn.max(M) * tv(r, c)


@oc.claim(d=D, p=LAW, q=LAW, r=LAW, M=METRIC)
def transport_triangle(p: Expr, q: Expr, r: Expr, M: Expr) -> Expr:
    return cost(p, r, M) <= cost(p, q, M) + cost(q, r, M)


@oc.claim(d=D, r=LAW, c=LAW, M=METRIC, lam=oc.Real(1, 20))
def entropic_costs_more(r: Expr, c: Expr, M: Expr, lam: Expr) -> Expr:
    return cost(r, c, M) <= fn.sinkhorn(r, c, M, lam=lam).cost


@oc.claim(d=D, r=LAW, M=METRIC, lam=oc.Real(1, 20), expect="refuted")
def entropic_cost_vanishes(r: Expr, M: Expr, lam: Expr) -> Expr:
    return fn.sinkhorn(r, r, M, lam=lam).cost == 0
