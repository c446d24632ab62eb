"""Small claims with a horizon, and their proofs by the rule for loops."""

from functools import cache

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.stored import encode_statement
from otcheck.outcomes.proof import Proof
from otcheck.prove.loops.method import Looping

HORIZON, POSITIVE = oc.Dim(1, 4), oc.Real(0, open=True)
RATE, STATES = oc.Real(0, 1, open="hi"), oc.Real(0, shape="T + 1")


@cache
def by_loops(claim):
    provable = claim._provable
    looping = Looping(claim.id, claim._statement, provable.hints, provable.library)
    proof = Proof(looping._by_loops("T").proof, ())
    stated = encode_statement(claim._statement)
    return oc.Outcome(claim.id, oc.Verdict.PROVED, statement=stated, proof=proof)


@oc.claim(T=HORIZON, d=oc.Dim(1, 2), G=oc.Real(shape=("T", "d")), x=oc.Real(shape="d"), c=POSITIVE)
def regret(G, x, c):
    X = fn.let("X", fn.trajectory(lambda y, g: y - c * g, x, over=G))
    return fn.sum(G * X[:-1]) <= x @ x / (2 * c) + c / 2 * fn.sum(G * G)


@oc.claim(T=HORIZON, q=RATE, r=STATES)
def contraction(T, q, r):
    return fn.implies(fn.all(r[1:] <= q * r[:-1]), r <= q ** fn.arange(T + 1) * r[0])


@oc.claim(T=HORIZON, r=STATES, p=oc.Real(0, shape="T"))
def least_gain(T, r, p):
    return fn.implies(fn.all(r[1:] <= r[:-1] - p), fn.min(p) <= r[0] / T)


@oc.claim(T=HORIZON, q=RATE)
def two_parts(T, q):
    return fn.iterate(lambda y, z: (q * y + z / (1 + y), z * q), (1, 1), T)[0] >= 0


@oc.claim(T=oc.Dim(0, 3), q=RATE)
def no_steps(T, q):
    return fn.iterate(lambda y: q * y, 1, T) <= 1


@oc.claim(T=HORIZON, p=oc.Real(0, shape="T"))
def negative_total(p):
    return fn.cumsum(p)[-1] <= 0
