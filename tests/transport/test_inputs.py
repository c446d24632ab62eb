from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import otcheck as oc

R, C, M = [0.25, 0.75], [0.5, 0.25, 0.25], [[0, 1, 2], [3, 1, 0]]
SOLVERS = (oc.exact_ot, oc.sinkhorn, oc.certify_ot, oc.certify_sinkhorn)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"r": [np.nan, 1]}, r"r\[0\] is nan, but masses must be finite"),
        ({"c": [0, np.inf, 0]}, r"c\[1\] is inf"),
        ({"r": [1, -1e-300]}, r"r\[1\] is -1e-300, but masses cannot be negative"),
        ({"r": [3, 4]}, r"r sums to 7, not 1. If these are counts, pass r / r.sum\(\)"),
        ({"r": [0.5, 0.50002]}, "r sums to 1.00002"),
        ({"r": [0, 0]}, "r sums to 0, not 1.$"),
        ({"r": [1e308, 1e308]}, "r sums to inf"),
        ({"M": [[0, 1, 2], [3, -np.inf, 0]]}, r"M\[1, 1\] is -inf"),
        ({"M": [[0, 1, 2j], [3, 1, 0]]}, r"M\[0, 2\] is 2j, which is complex"),
        ({"r": ["0.25", "0.75"]}, r"r\[0\] is '0.25', which is of type str"),
        ({"r": [1, None]}, r"r\[1\] is None"),
        ({"r": pd.Series([1, None], dtype="Float64")}, r"r\[1\] is (nan|<NA>)"),
        ({"r": np.ma.array(R, mask=[0, 1])}, r"r\[1\] is masked"),
        ({"M": [[0, 1, 2], [3, 1]]}, "M (is not a rectangular|has shape)"),
        ({"M": sparse.csr_array(np.array(M))}, r"M.toarray\(\)"),
        ({"M": np.transpose(M)}, r"M has shape \(3, 2\).*transpose"),
        ({"r": 1.0}, r"r has shape \(\)"),
        ({"r": []}, "r is empty"),
        ({"c": np.empty((0, 3))}, "c is empty"),
        ({"r": [R] * 2, "c": [C] * 3}, r"\(2,\) for r, \(3,\) for c"),
    ],
)
def test_refusals(solve, change, message):
    with pytest.raises(oc.InputError, match=message):
        solve(**{"r": R, "c": C, "M": M} | change)


@pytest.mark.parametrize("solve", [oc.sinkhorn, oc.certify_sinkhorn])
@pytest.mark.parametrize("lam", [0, -1.5, np.nan, np.inf, 1j, "10", None])
def test_bad_lam(solve, lam):
    with pytest.raises(oc.InputError, match=f"lam is '?{lam}"):
        solve(R, C, M, lam=lam)


def test_lam_is_keyword_only():
    with pytest.raises(TypeError):
        oc.sinkhorn(R, C, M, 10)


def test_an_unknown_method():
    with pytest.raises(oc.InputError, match="method is 'emd', not one of 'auto'"):
        oc.exact_ot(R, C, M, method="emd")


def test_a_refusal_gives_the_index_in_the_batch():
    with pytest.raises(oc.InputError, match=r"r\[2\] sums to 0.9.*axis=-1"):
        oc.exact_ot([R, R, [0.4, 0.5]], C, M)
    with pytest.raises(oc.InputError, match=r"M\[1, 0, 2\] is nan"):
        oc.exact_ot(R, C, [M, [[0, 1, np.nan], [3, 1, 0]]])
    with pytest.raises(oc.InputError, match=r"lam\[1\] is -2"):
        oc.sinkhorn(R, C, M, lam=[1, -2])


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(("batch", "n", "m"), [((), 6000, 6000), ((), 1, 10**9), ((10**9,), 8, 8)])
def test_limits_are_refused_without_reading_the_data(solve, batch, n, m):
    shapes = ((*batch, n), (m,), (n, m))
    with pytest.raises(oc.InputError, match="too large: the limit is"):
        solve(*(np.broadcast_to(np.nan, shape) for shape in shapes))


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(
    "convert",
    [
        lambda x: pd.DataFrame(x) if np.ndim(x) == 2 else pd.Series(x),
        lambda x: (pd.DataFrame(x) if np.ndim(x) == 2 else pd.Series(x)).convert_dtypes(),
        lambda x: np.array(x, np.float16),
        lambda x: np.array(x, np.longdouble),
        lambda x: np.array(x, ">f8"),
        lambda x: np.flip(np.flip(x).copy()),
        lambda x: np.frompyfunc(Fraction, 1, 1)(x).tolist(),
        lambda x: np.frompyfunc(Decimal, 1, 1)(x).tolist(),
        lambda x: np.array(x, np.uint8) if np.ndim(x) == 2 else tuple(x),
    ],
)
def test_containers_and_types(solve, convert):
    assert solve(*map(convert, (R, C, M))).cost == solve(R, C, M).cost


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize("dearest", [3, 1e25])
def test_inputs_are_normalised_but_not_modified(solve, dearest):
    arrays = [
        np.array(R) * (1 + 2**-18),
        np.array(C),
        np.array([[0, 1, dearest], [2, 1, 0]], float),
    ]
    copies = [array.copy() for array in arrays]
    assert float(solve(*arrays).cost) == pytest.approx(float(solve(R, *arrays[1:]).cost), rel=1e-14)
    for array, copy in zip(arrays, copies, strict=True):
        assert array.flags.writeable
        np.testing.assert_array_equal(array, copy)
