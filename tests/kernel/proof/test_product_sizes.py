"""A size n * m is a pair of ranges, along which entries are what rigorous evaluation gives."""

from random import Random

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.proof.shapes import axis_of
from tests.kernel.proof import test_translation
from tests.kernel.proof.test_translation import compare, setting_of, statement_of
from tests.kernel.proof.theories.test_unknowns import World


@pytest.fixture(autouse=True)
def products(monkeypatch):
    monkeypatch.setitem(test_translation.MORE, "W", oc.Real(-1, 1, ("d * n", "d * n")))
    monkeypatch.setitem(test_translation.MORE, "u", oc.Real(-1, 1, "d * n"))


FORMULAS = {
    "vectors": lambda x, y, u: fn.kron(x, y) * u,
    "a column": lambda x, A: fn.kron(A, x[:, None]),
    "fixed columns": lambda B, y: fn.kron(B, fn.stack([y, y * y], axis=1)),
    "the first space": lambda W, d, n: fn.partial_trace(W, (d, n), axis=0),
    "the second space": lambda W, M, d, n: fn.partial_trace(W @ fn.kron(M, fn.eye(n)), (d, n), 1),
    "spaces of one": lambda M, d: fn.partial_trace(M, (1, d), 0) + fn.partial_trace(M, (1, d), 1),
    "split": lambda u, A, d, n: fn.reshape(u, (d, n)) * A + fn.reshape(u, (d, -1)),
    "joined": lambda u, A, x, d: (u * fn.ravel(A)) @ fn.reshape(A[:, :, None] * x, (-1, d)),
    "split the other way": lambda u, d, n: fn.reshape(u, (n, d)),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_each_entry_has_its_rigorous_value(name, monkeypatch):
    monkeypatch.setattr(test_translation, "World", World)
    statement, rng = statement_of(FORMULAS[name]), Random(name)
    (general,) = setting_of(statement, sorted(statement.sizes))
    for sizes in statement.combinations:
        assert len(statement.steps) - 1 in compare(general, sizes, rng)
    for setting in setting_of(statement, [])[-2:]:
        assert len(statement.steps) - 1 in compare(setting, setting.sizes, rng)


REFUSED = {
    "factors in the other order": lambda x, y, u: fn.kron(y, x) * u,
    "spaces in the other order": lambda W, d, n: fn.partial_trace(W, (n, d)),
    "a range times a fixed length": lambda x, v: fn.kron(x, v),
    "a remaining length that is no range": lambda u, d: fn.reshape(u, (-1, d)),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_axis_is_split_in_one_way_only(name):
    statement = statement_of(REFUSED[name])
    with pytest.raises(NoMeaningError):
        setting_of(statement, sorted(statement.sizes))[0].translation({})


@pytest.mark.parametrize(
    ("length", "last"), [("d * d + 1", "d + 1"), ("d * n - 1", "n - 1"), ("d * n + d", "n + d")]
)
def test_a_sum_with_a_product_in_it_is_no_product(length, last):
    with pytest.raises(NoMeaningError):
        axis_of(length, {"d": (0,), "n": (1,), last: (2,)})
