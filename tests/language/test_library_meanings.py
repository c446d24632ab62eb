"""Constants and keywords mean what they do in Python and NumPy, or are refused."""

import math
from fractions import Fraction

import numpy as np
import pytest

import otcheck as oc
from otcheck import fn
from otcheck.language import literals
from tests.language.evaluation import both_values


@pytest.mark.parametrize("base", [Fraction(2, 3), 1 - Fraction(1, 10**17), Fraction(-1, 7)])
def test_a_fraction_as_a_base_stays_exact(base):
    assert both_values(lambda n: base**n, 3)[1][()].bounds() == (base**3,) * 2


@pytest.mark.parametrize(
    "value", [2**-20, -3 * 2**-40, 1 - 2**-30, 5 + 2**-25, 12345 / 2**30, 2.0**80, 2**-600]
)
def test_a_short_dyadic_float_is_exact(value):
    assert literals.exact(value) == Fraction(value)
    assert not literals.long_decimals(value)


@pytest.mark.parametrize(
    "value", [1 / 3, 0.1 + 0.2, 1 + 2**-52, 1 - 2**-53, math.pi, float(np.float32(0.1))]
)
def test_a_rounded_float_is_refused(value):
    with pytest.raises(oc.InputError, match="looks like a rounded constant"):
        literals.exact(value)


@pytest.mark.parametrize("spread", [fn.var, fn.std])
@pytest.mark.parametrize("ddof", [2, 2.5, 3])
def test_a_spread_without_degrees_of_freedom_is_undefined(spread, ddof):
    for values in ([1, 1], [0, 1]):
        fixed = both_values(lambda x: spread(x, ddof=ddof), values)
        varying = both_values(lambda x, k: spread(x, ddof=k), values, ddof)
        assert all(np.isnan(floats) and exact[()].undefined for floats, exact in (fixed, varying))


@pytest.mark.parametrize(
    ("entries", "expected"),
    [([-math.inf] * 2, -math.inf), ([-math.inf, 2], 2), ([math.inf, -math.inf, 0], math.inf)],
)
def test_logsumexp_takes_infinite_entries(entries, expected):
    floats, exact = both_values(lambda x: fn.logsumexp(x + np.array(entries)), 0)
    assert floats == float(exact[()]) == expected


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda d, x: x.sum(dtype=int), "sum does not take dtype="),
        (lambda d, x: np.exp(x, where=True), "exp does not take where="),
        (lambda d, x: np.max(x, initial=0), "max does not take initial="),
        (lambda d, x: np.var(x, 0, float), "var does not take these 3 positional"),
        (lambda d, x: np.trace(fn.diag(x), offset=1), "trace does not take offset="),
        (lambda d, x: fn.arange(0, d, 2), "the step 1 or -1"),
        (lambda d, x: fn.arange(0, 3, 0), "other than 0"),
        (lambda d, x: fn.arange(3, 1), "has no entries"),
    ],
)
def test_what_has_no_meaning_here_is_named(function, message):
    with pytest.raises(oc.InputError, match=f"^.*{message}"):
        oc.claim(d=oc.Dim(2, 3), x=oc.Real(0, 1, "d"))(lambda d, x: function(d, x) <= 0).check()
