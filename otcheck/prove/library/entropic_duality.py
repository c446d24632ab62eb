"""Lemmas on the dual of entropic transport, and on the Sinkhorn divergence."""

from typing import Any

from otcheck import fn
from otcheck.fn import Expr
from otcheck.prove.hinting import have, tangent, use
from otcheck.prove.library.entries import SIZE, Hints, lemma, on_request
from otcheck.prove.library.entropic import PROBLEM, gibbs_form
from otcheck.prove.library.hoeffding import exp_tangent
from otcheck.prove.library.inequalities import log_rises
from otcheck.search.domains import Real, Simplex, SymmetricCost

FULL_LAW = Simplex("d", positive=True)
ONE_SPACE: dict[str, Any] = {"d": SIZE, "r": FULL_LAW, "lam": PROBLEM["lam"]}


def _mass(f: Expr, g: Expr, M: Expr, lam: Expr) -> Expr:
    """Of the plan that these potentials give."""
    return fn.sum(fn.exp(lam * (f[:, None] + g - M)))


def _mean_potential(r: Expr, M: Expr, lam: Expr) -> Expr:
    f, g = fn.sinkhorn(r, r, M, lam=lam).potentials
    return (f + g) / 2


@lemma(f=Real(-1, 1, "d"), g=Real(-1, 1, "n"), **PROBLEM)
def entropic_weak_duality(r: Expr, c: Expr, M: Expr, lam: Expr, f: Expr, g: Expr) -> Expr:
    """No potentials have a dual value above the entropic objective."""
    value = f @ r + g @ c + (1 - _mass(f, g, M, lam)) / lam
    return value <= fn.sinkhorn(r, c, M, lam=lam).objective


@entropic_weak_duality.hints
def _(r: Expr, c: Expr, M: Expr, lam: Expr, f: Expr, g: Expr) -> Hints:
    yield tangent(fn.sinkhorn(r, c, M, lam=lam).plan, fn.exp(lam * (f[:, None] + g - M)))


@lemma(M=SymmetricCost("d"), **ONE_SPACE)
def _symmetric_potential(r: Expr, M: Expr, lam: Expr) -> tuple[Expr, ...]:
    """From a law to itself at symmetric prices, the mean of the two potentials is optimal too."""
    h = _mean_potential(r, M, lam)
    return _mass(h, h, M, lam) <= 1, fn.sinkhorn(r, r, M, lam=lam).objective <= 2 * h @ r


@_symmetric_potential.hints
def _(r: Expr, M: Expr, lam: Expr) -> Hints:
    (f, g), h = fn.sinkhorn(r, r, M, lam=lam).potentials, _mean_potential(r, M, lam)
    there, back = lam * (f[:, None] + g - M), lam * (g[:, None] + f - M.T)
    middle = lam * (h[:, None] + h - M)
    yield use(gibbs_form, r=r, c=r, M=M, lam=lam)
    yield use(exp_tangent, x=middle, y=there)
    yield use(exp_tangent, x=middle, y=back)
    yield have(2 * fn.exp(middle) <= fn.exp(there) + fn.exp(back))


@on_request
@lemma(c=FULL_LAW, K=Real(0.1, 1, ("d", "d")), **ONE_SPACE)
def sinkhorn_divergence_above_form(r: Expr, c: Expr, K: Expr, lam: Expr) -> Expr:
    """For a symmetric kernel K, the divergence is at least (u − v)ᵀ K (u − v) / 2λ.

    Here u and v are the symmetric scalings from each law to itself.
    """
    M = -fn.log(K) / lam
    u, v = (fn.exp(lam * _mean_potential(x, M, lam)) for x in (r, c))
    rc, rr, cc = (fn.sinkhorn(x, y, M, lam=lam).objective for x, y in [(r, c), (r, r), (c, c)])
    return fn.implies(fn.all(K == K.T), (u - v) @ K @ (u - v) / (2 * lam) <= rc - (rr + cc) / 2)


@sinkhorn_divergence_above_form.hints
def _(r: Expr, c: Expr, K: Expr, lam: Expr) -> Hints:
    M = -fn.log(K) / lam
    f, g = (_mean_potential(x, M, lam) for x in (r, c))
    yield use(log_rises, x=K, y=K.T, t=0)
    yield have(M == M.T)
    yield use(entropic_weak_duality, r=r, c=c, M=M, lam=lam, f=f, g=g)
    for x in (r, c):
        yield use(_symmetric_potential, r=x, M=M, lam=lam)
    u, v = fn.exp(lam * f), fn.exp(lam * g)
    yield have(u @ K @ v == v @ K @ u)
    yield have(_mass(f, g, M, lam) == u @ K @ v)
    yield have(u @ K @ u == _mass(f, f, M, lam))
    yield have(v @ K @ v == _mass(g, g, M, lam))
    yield have((u - v) @ K @ (u - v) <= 2 - 2 * _mass(f, g, M, lam))
