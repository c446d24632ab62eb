"""What the symbols of matrices mean, to 60 digits. A basis that is a choice is a random one."""

from fractions import Fraction
from itertools import combinations, permutations
from math import prod

import numpy as np

from otcheck.kernel.meaning.rationals import each
from tests.kernel.proof.brute import ONE, TINY, ZERO, mp, rational, real, through

KINDS = ("eigen", "sqrtm", "expm", "logm", "matrix_power", "det", "inv", "svd", "norm")


def snapped(x):
    return x if abs(x) > TINY else ZERO


def identity(n):
    return np.eye(n, dtype=int).astype(object) * ONE


def reflection(rng, n):
    v = np.array([Fraction(rng.randint(1, 9)) for _ in range(n)], dtype=object)
    return identity(n) - 2 * np.outer(v, v) / (v @ v)


def to_mpmath(A):
    return mp.matrix(each(real, A).tolist())


def from_mpmath(A):
    return each(lambda x: snapped(rational(mp.mpf(x))), np.array(A.tolist(), dtype=object))


def is_symmetric(A):
    return abs(A - A.T).max() < TINY


def eigen(rng, A):
    A, H = A if is_symmetric(A) else identity(len(A)), reflection(rng, len(A))
    values, basis = map(from_mpmath, mp.eigsy(to_mpmath(H @ A @ H)))
    return values[:, 0], H @ basis


def svd(rng, A):
    G, H = reflection(rng, len(A)), reflection(rng, len(A))
    U, s, Vt = map(from_mpmath, mp.svd_r(to_mpmath(G @ A @ H)))
    return {"value": s[:, 0], "left": G @ U, "right": H @ Vt.T}


def det(A):
    def signed(order):
        sign = (-1) ** sum(a > b for a, b in combinations(order, 2))
        return sign * prod(A[i, j] for i, j in enumerate(order))

    return snapped(sum(map(signed, permutations(range(len(A))))))


def on_positive(function, values):
    return each(lambda x: through(function, x) if x > 0 else ZERO, values)


def roles(rng, kind, A, t=None):
    if kind == "svd":
        return svd(rng, A)
    if kind == "norm":
        return {"value": max(from_mpmath(mp.svd_r(to_mpmath(A), compute_uv=False)).flat)}
    if kind == "det":
        return {"value": det(A)}
    if kind == "inv":
        return {"value": from_mpmath(to_mpmath(A) ** -1) if det(A) else A * 0}
    if kind == "matrix_power" and (t := t.item()) >= 0 and t.denominator == 1:
        return {"value": np.linalg.matrix_power(A, int(t))}
    values, Q = eigen(rng, A)
    weights = root = on_positive(mp.sqrt, values)
    if kind == "eigen":
        return {"value": values, "basis": Q, "root": root, "positive": np.where(root, root, ONE)}
    if kind == "expm":
        weights = each(lambda x: through(mp.exp, x), values)
    elif kind == "logm":
        weights = on_positive(mp.log, values)
    elif kind == "matrix_power":
        is_semidefinite = is_symmetric(A) and min(values) >= 0
        weights = on_positive(lambda x: x ** real(t), values) * is_semidefinite
    return {"value": (Q * weights) @ Q.T}
