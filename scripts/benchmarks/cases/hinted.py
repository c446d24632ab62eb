"""Copies, with hints, of the true claims that are not proved without, and the lemmas they use."""

from collections.abc import Iterator
from dataclasses import replace

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import Hint, have, invariant, square, use
from otcheck.suites.ot4ml import flows

from . import learning_texts, to_prove, transport_texts


@oc.claim(p=oc.Real(0, 1), q=oc.Real(0, 1), t=oc.Real(-10, 10))
def tilted_entry(p: Expr, q: Expr, t: Expr) -> Expr:
    """One entry of relative entropy lies above each of its tangents in √p √q."""
    return 2 * p - 2 * fn.exp(t) * fn.sqrt(p) * fn.sqrt(q) + 2 * p * t <= fn.kl(p, q)


@oc.claim(t=oc.Real(-10, 10), a=oc.Real(0, 1))
def squared_reciprocal(t: Expr, a: Expr) -> Expr:
    """A bound on exp(−t/2) gives one on exp(−t)."""
    return fn.implies(1 <= fn.exp(t / 2) * a, fn.exp(-t) <= a**2)


@oc.claim(d=oc.Dim(2, 30), r=oc.Simplex("d"), c=oc.Simplex("d"))
def le_cam(r: Expr, c: Expr) -> Expr:
    """Squared total variation is at most 1 less the squared Hellinger affinity."""
    return (fn.l1(r - c) / 2) ** 2 <= 1 - (fn.sqrt(r) @ fn.sqrt(c)) ** 2


@le_cam.hints
def _(r: Expr, c: Expr) -> Iterator[Hint]:
    x, y = fn.sqrt(r), fn.sqrt(c)
    u, v = fn.abs(x - y), x + y
    yield have(fn.abs(r - c) <= u * v)
    yield square(fn.outer(u, v) - fn.outer(v, u))
    yield have((u @ v) ** 2 <= (u @ u) * (v @ v))
    yield have(fn.l1(r - c) ** 2 <= (u @ v) ** 2)
    yield have((u @ u == 2 - 2 * x @ y) & (v @ v == 2 + 2 * x @ y))


bretagnolle_huber = replace(to_prove.bretagnolle_huber, _hints=[])


@bretagnolle_huber.hints
def _(r: Expr, c: Expr) -> Iterator[Hint]:
    yield use(tilted_entry, p=r, q=c, t=fn.kl(r, c) / 2)
    yield use(squared_reciprocal, t=fn.kl(r, c), a=fn.sqrt(r) @ fn.sqrt(c))
    yield use(le_cam, r=r, c=c)


elliptical_potential = replace(learning_texts.elliptical_potential, _hints=[])


@elliptical_potential.hints
def _(d: Expr, X: Expr, lam: Expr) -> Iterator[Hint]:
    V = fn.trajectory(lambda A, x: A + fn.outer(x, x), lam * fn.eye(d), over=X)
    w = fn.einsum("ti,tij,tj->t", X, fn.inv(V[:-1]), X)
    capped = fn.minimum(1, w)
    yield invariant(lambda t: V[t] == V[t].T)
    yield invariant(lambda t: fn.eigvalsh(V[t]) > 0)
    yield have(fn.logdet(V[1:]) == fn.logdet(V[:-1]) + fn.log(1 + w))
    yield have(capped <= 2 * fn.log(1 + w))
    yield invariant(lambda t: fn.cumsum(capped)[t - 1] <= 2 * (fn.logdet(V[t]) - fn.logdet(V[0])))


initial_gap = replace(transport_texts.initial_gap, _hints=[])


@initial_gap.hints
def _(r: Expr, c: Expr, A: Expr, u: Expr, v: Expr) -> Iterator[Hint]:
    K, product = A / fn.sum(A), fn.outer(r, c)
    P, gap = transport_texts.scaled(K, u, v), fn.log(fn.sum(A) / fn.min(A))
    yield have(-gap <= fn.log(K))
    yield use(oc.lemmas.exp_tangent, x=0, y=u[:, None] + v + fn.log(K))
    yield have(1 + u[:, None] + v - gap <= P)
    yield have(product <= 1)
    yield have(product * (1 + u[:, None] + v - gap) <= product * P)
    yield have(product * P <= P)


hedge_regret = replace(learning_texts.hedge_regret, _hints=[])


@hedge_regret.hints
def _(N: Expr, loss: Expr, eta: Expr) -> Iterator[Hint]:
    L = fn.cumsum(loss, axis=0)
    p = fn.softmax(-eta * (L - loss), axis=1)
    paid, potential = fn.cumsum(fn.sum(p * loss, axis=1)), fn.logsumexp(-eta * L, axis=1)
    moment = fn.sum(p * fn.exp(-eta * loss), axis=1)
    yield have(potential == fn.logsumexp(-eta * (L - loss), axis=1) + fn.log(moment))
    yield use(oc.lemmas.hoeffding_lemma, w=p, x=-eta * loss, c=eta)
    yield have(fn.log(moment) <= -eta * fn.sum(p * loss, axis=1) + eta**2 / 8)
    yield invariant(lambda t: eta * paid[t - 1] + potential[t - 1] <= fn.log(N) + eta**2 * t)
    yield have(-eta * L[-1] <= potential[-1])


sinkhorn_iterations = replace(transport_texts.sinkhorn_iterations, _hints=[])


@sinkhorn_iterations.hints
def _(T: Expr, r: Expr, c: Expr, A: Expr) -> Iterator[Hint]:
    def cycle(P: Expr) -> Expr:
        P = P * (r / P.sum(axis=1))[:, None]
        return P * (c / P.sum(axis=0))

    plans = fn.trajectory(cycle, A / fn.sum(A), T)
    rows = plans.sum(axis=2)
    scaled = plans * (r / rows)[:, :, None]
    errors = fn.l1(plans[1:].sum(axis=2) - r, axis=1)
    dual = fn.sum(fn.outer(r, c) * fn.log(scaled), axis=(1, 2))
    gain = fn.kl(c, scaled[:-1].sum(axis=1), axis=1), fn.kl(r, rows[1:], axis=1)
    yield have(dual[1:] - dual[:-1] == gain[0] + gain[1])
    yield have(gain[0] >= 0)
    yield have(errors**2 / 2 <= gain[1])
    yield have(dual <= 0)
    yield have(dual[0] >= -fn.log(fn.sum(A) / fn.min(A)))
    yield invariant(lambda t: t * fn.min(errors) ** 2 / 2 <= dual[t] - dual[0])


OF_TEXTS = (
    elliptical_potential,
    hedge_regret,
    flows.determinant_root_concave,
    initial_gap,
    sinkhorn_iterations,
)
"""The statements of `learning_texts` and `transport_texts` that have hints."""
