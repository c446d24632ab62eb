"""Two loops share a symbol only if they are one function."""

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.proof import certificate
from otcheck.kernel.proof.rules import Lemma
from tests.kernel.proof.forging import T, alone, proof, symbol, tensor, term, use


def rises(h, t, T):
    return fn.iterate(lambda y: y + h(y + 1) - h(y), t, T) > t


def bends(h, t, T):
    return fn.iterate(lambda y: y + h(y + 1) + h(y - 1) - 2 * h(y), t, T) > t


def descends(h, t, T):
    return fn.iterate(lambda y: y - h.derivative(y), t, T) <= t


CLASSES = [
    (rises, oc.MonotoneFunction(strict=True), oc.MonotoneFunction()),
    (bends, oc.ConvexFunction(strict=True), oc.ConvexFunction()),
    (
        descends,
        oc.ConvexFunction(increasing=True)._family("softplus", 2),
        oc.ConvexFunction()._family("softplus", 2),
    ),
]
"""A claim, a class of functions of which it is true, and a wider one of which it is false."""


def check_by_lemma(claim, of_lemma, of_goal):
    lemma, goal = (alone(claim, h=h, T=oc.Dim(1, 3)) for h in (of_lemma, of_goal))
    (n,) = of_goal.shape
    table = symbol(1, "variable", data="h")[:1]
    table += [{"of": 1, "role": "value", "at": [k]} for k in range(n)]
    h = {"axes": [n], "own": [], "entries": [term(1, [1 + k, 1]) for k in range(n)]}
    step = use("loop", sizes={"T": [0]}, h=h, t=tensor(term(1, T)))
    stored = proof(step, symbols=table, variables="t", general=["T"])
    certificate.check(goal, stored["certificate"], {"loop": Lemma("loop", lemma, frozenset())})


@pytest.mark.parametrize(("claim", "narrow", "wide"), CLASSES)
def test_a_lemma_on_a_loop_says_nothing_of_a_wider_class_of_functions(claim, narrow, wide):
    check_by_lemma(claim, narrow, narrow)
    with pytest.raises(RejectedError, match="a goal is not derived"):
        check_by_lemma(claim, narrow, wide)
