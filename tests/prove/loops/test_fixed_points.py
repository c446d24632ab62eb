"""Value iteration, whose step regroups the pairs of a state and an action."""

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.prove.failure import NoProofError
from otcheck.prove.loops.method import Looping

SIZE, VALUES = oc.Dim(1, 2), oc.Real(-2, 2, "S")


def by_loops(line):
    @oc.claim(
        k=oc.Dim(1, 3), S=SIZE, A=SIZE, P=oc.Simplex("S", rows="S * A"),
        r=oc.Real(0, 1, ("S", "A")), u=VALUES, v=VALUES, gamma=oc.Real(0, 1),
    )  # fmt: skip
    def claim(k, S, A, P, r, u, v, gamma):
        def bellman(x):
            return fn.max(r + gamma * fn.reshape(P @ x, (S, A)), axis=1)

        return line(bellman, k, u, v, gamma)

    provable = claim._provable
    return Looping("line", provable.statement, (), provable.library)._by_loops("k")


def contracts(bellman, k, u, v, gamma):
    gap = fn.iterate(bellman, u, k) - fn.iterate(bellman, v, k)
    return fn.linf(gap) <= gamma**k * fn.linf(u - v)


def converges(bellman, k, u, v, gamma):
    return fn.implies(fn.all(bellman(u) == u), contracts(bellman, k, u, v, gamma))


def rests(bellman, k, u, v, gamma):
    distance = fn.linf(fn.iterate(bellman, u, k) - v)
    return fn.implies(fn.all(bellman(u) == u), distance == fn.linf(u - v))


def rests_elsewhere(bellman, k, u, v, gamma):
    return fn.implies(fn.all(bellman(v) == u), fn.all(fn.iterate(bellman, u, k) == u))


@pytest.mark.slow
@pytest.mark.parametrize("line", [converges, rests])
def test_it_is_proved_for_every_horizon_and_size(line):
    assert not {"k", "S", "A"} & {name for name, _ in by_loops(line).theorem.needs}


@pytest.mark.slow
def test_a_start_that_is_no_fixed_point_may_move():
    with pytest.raises(NoProofError):
        by_loops(rests_elsewhere)
