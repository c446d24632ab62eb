"""The lemmas on Hilbert's metric, crossings and real powers give no more than is true."""

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.hints import use
from otcheck.prove.failure import NoProofError

N, RAY, TINY = oc.Dim(1, 3), oc.Real(0.1, 10, "n"), 1e-9


def is_proved(claim):
    try:
        claim._provable.prove_briefly()
    except NoProofError:
        return False
    return True


@pytest.mark.slow
@pytest.mark.parametrize("cut", [0, TINY])
def test_birkhoff_s_factor_cannot_be_cut(cut):
    @oc.claim(n=N, K=oc.Real(0.1, 1, ("n", "n")), v=RAY, w=RAY)
    def halved(K, v, w):
        bounded = fn.all(fn.einsum("ik,jl->ijkl", K, K) <= 9 * fn.einsum("jk,il->ijkl", K, K))
        after, before = fn.ptp(fn.log(K @ v) - fn.log(K @ w)), fn.ptp(fn.log(v) - fn.log(w))
        return fn.implies(bounded, 2 * after <= (1 - cut) * before)

    halved.hints(lambda K, v, w: use(oc.lemmas.birkhoff_contraction, K=K, v=v, w=w, s=3))
    assert is_proved(halved) == (cut == 0)


@pytest.mark.parametrize("open", [False, "lo"])
def test_a_power_is_strictly_convex_only_beyond_the_first(open):
    @oc.claim(x=oc.Real(-3, 3), p=oc.Real(1, 4, open=open))
    def bent(x, p):
        return 2 * abs(x + 1) ** p < abs(x) ** p + abs(x + 2) ** p

    bent.hints(lambda x, p: use(oc.lemmas.power_increments_rise, x=x, s=1, t=1, p=p))
    assert is_proved(bent) == bool(open)


@pytest.mark.parametrize("is_strict", [True, False])
def test_segments_that_only_touch_promise_no_saving(is_strict):
    @oc.claim(n=N, x=oc.Real(-1, 1, ("n", 2)), y=oc.Real(-1, 1, ("n", 2)))
    def saves(n, x, y):
        normal = fn.stack([y[:, 1] - x[:, 1], x[:, 0] - y[:, 0]], axis=1)
        level = fn.sum(normal * x, axis=1, keepdims=True)
        sides = (normal @ x.T - level) * (normal @ y.T - level)
        meet = (sides < 0) & (sides.T < 0) if is_strict else (sides <= 0) & (sides.T <= 0)
        C = fn.dist(x, y, "euclidean")
        saved = fn.diag(C)[:, None] + fn.diag(C) - C - C.T
        return fn.implies(fn.any(meet & (fn.eye(n) == 0)), fn.max(saved) > 0)

    saves.hints(lambda x, y: use(oc.lemmas.uncrossing_saves, x=x, y=y))
    assert is_proved(saves) == is_strict
