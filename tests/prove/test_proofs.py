"""The prover alone, without the search that would otherwise refute a false claim first."""

from fractions import Fraction

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.language.trace import trace
from otcheck.prove.proofs import prove

DOMAINS = {
    "m": oc.Dim(1, 9),
    "d": oc.Dim(2, 3),
    "x": oc.Real(0, 1),
    "s": oc.Real(-1, 1),
    "t": oc.Real(0.5, 2),
    "r": oc.Simplex("d"),
    "M": oc.SymmetricCost("d"),
}


def proves(function):
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    domains = {name: DOMAINS[name] for name in ("d", *names)}
    return prove(trace(function, domains)) is not None


@pytest.mark.parametrize(
    "function",
    [
        lambda x, s: (x + s) ** 2 == x**2 + 2 * x * s + s**2,
        lambda r: fn.sum(r) == 1,
        lambda r, M: M @ r == r @ M,
        lambda t: fn.log(t**2 / 2) == 2 * fn.log(t) - fn.log(2),
        lambda x, t: (x * t + t) / t == x + 1,
        lambda x: fn.where(x > 0, x**2 / x, 0) == x,
        lambda m: fn.series(lambda k: k, m) == m * (m + 1) / 2,
        lambda m: fn.series(lambda k: fn.binomial(m, k) * k**2, m) == m * (m + 1) * 2**m / 4,
        lambda x, s, t: fn.implies((x <= s) & (2 * s <= t), x <= t / 2),
    ],
)
def test_a_true_statement_is_proved(function):
    assert proves(function)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, s: (x + s) ** 2 == x**2 + s**2,
        lambda x: x + 1e-40 == x,
        lambda x: x / x == 1,
        lambda s: 0 * fn.log(s) == 0,
        lambda s: fn.sqrt(s) ** 2 == s,
        lambda s: fn.sqrt(s**2) == s,
        lambda s: (s**3) ** Fraction(1, 3) == s,
        lambda x: fn.where(x > 0, 1, 0) == 1,
        lambda x: fn.where(x > 0.5, x, 0) == x,
        lambda d, r: fn.sum(fn.where(r > 0, r / r, 0)) == d,
        lambda d, r: fn.sum(r) * (d - 2) == 0,
        lambda m: fn.series(lambda k: k, m) == m,
        lambda m: fn.series(lambda k: (-1) ** k * fn.binomial(m, k) * k * (k - 1), m) == 0,
        lambda m: fn.series(lambda k: fn.binomial(m, k) ** 2, m) == 2**m,
        lambda m: fn.series(lambda k: fn.where(k > 0, 1, 0), m) == m + 1,
        lambda m, x: fn.series(lambda k: x**k, m) == (1 - x ** (m + 1)) / (1 - x),
        lambda x, s, t: fn.implies((x <= s) & (t <= s), x <= t),
        lambda x, s: fn.implies(x <= s, x < s),
        lambda x, s: fn.implies(x <= s, x == s),
        lambda x, s: fn.implies(x != s, x <= s),
        lambda x, s, t: (x + s + t + 1) ** 500 == 1,
    ],
)
def test_a_false_or_partly_undefined_statement_is_not(function):
    assert not proves(function)
