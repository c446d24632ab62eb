"""Identities of Kronecker products and partial traces are proved for all sizes of the factors."""

import inspect

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.prove.failure import NoProofError

DOMAINS = {
    **dict.fromkeys("AC", oc.Real(-1, 1, ("n", "n"))),
    **dict.fromkeys("BD", oc.Real(-1, 1, ("m", "m"))),
    **dict.fromkeys("nm", oc.Dim(1, 2)),
    "X": oc.Real(-1, 1, ("n", "m")),
    "T": oc.Real(-1, 1, ("n * m", "n * m")),
}


def in_indices(function):
    used = {name: DOMAINS[name] for name in ["m", "n", *inspect.signature(function).parameters]}
    return oc.claim(id="line", **used)(function)._provable._in_indices(500)


TRUE = {
    "mixed products": lambda A, B, C, D: fn.kron(A, B) @ fn.kron(C, D) == fn.kron(A @ C, B @ D),
    "a trace": lambda A, B: fn.trace(fn.kron(A, B)) == fn.trace(A) * fn.trace(B),
    "vec": lambda A, B, X: fn.kron(A, B) @ fn.ravel(X) == fn.ravel(A @ X @ B.T),
    "an adjoint": lambda n, m, A, T: (
        fn.trace(fn.kron(A, fn.eye(m)) @ T) == fn.trace(A @ fn.partial_trace(T, (n, m), axis=1))
    ),
}


@pytest.mark.parametrize("name", TRUE)
def test_an_identity_needs_no_bound_on_a_size(name):
    assert not in_indices(TRUE[name]).theorem.needs


def test_the_factors_do_not_commute():
    with pytest.raises(NoProofError):
        in_indices(lambda A, C: fn.kron(A, C) == fn.kron(C, A))
