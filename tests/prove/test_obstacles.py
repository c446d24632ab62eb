"""A proof that is not found is explained by its true cause, in the user's words."""

import re

import numpy as np
import pytest
from scipy import special

import otcheck as oc
from otcheck import fn
from otcheck.prove.failure import NoProofError

pytestmark = pytest.mark.usefixtures("without_special_functions")

UNIT, VECTOR = oc.Real(0, 1), oc.Real(0, 1, shape=60)


def why(function, **domains):
    with pytest.raises(NoProofError) as failure:
        oc.claim(**domains)(function)._provable.prove()
    return str(failure.value)


@pytest.mark.parametrize(
    ("word", "function", "domain"),
    [
        ("pi", lambda x: x <= fn.pi, UNIT),
        ("arccos", lambda x: x <= fn.arccos(-1), UNIT),
        ("erf", lambda x: special.erf(x) <= 1, UNIT),
        ("tan", lambda x: np.tan(x) >= 0, UNIT),
        ("%", lambda x: x % 2 <= 1, UNIT),
        ("sin", lambda x: fn.grad(fn.sin)(x) <= 1, UNIT),
        ("iterate", lambda x: fn.iterate(lambda y: y / 2, x, 3) <= 1, VECTOR),
        ("indexing", lambda x: x[[0] * 70] <= 1, VECTOR),
        ("median", lambda x: fn.median(x) <= 1, VECTOR),
        ("exists", lambda x: fn.exists(lambda k: x <= k, oc.Dim(0, 1)), VECTOR),
    ],
)
def test_what_has_no_translation_is_named_as_written_with_its_line(word, function, domain):
    said = why(function, x=domain)
    assert re.search(f"^{word} has no translation|no translation for {word} ", said)
    assert f"(test_obstacles.py, line {function.__code__.co_firstlineno})" in said


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x: 1 / (x - 5) ** 2 >= 0, "not defined where x = 5."),
        (lambda x: 1 / (x * x - 2) ** 2 >= 0, "not defined where x² − 2 = 0."),
        (lambda x: fn.sqrt(x) >= 0, "and that seems false."),
        (lambda x: ~(x * x >= 0), "the goal ¬(x x ≥ 0) seems false."),
    ],
)
def test_a_claim_without_a_value_is_told_from_a_false_one(function, cause):
    assert why(function, x=oc.Real()).endswith(cause)


def test_an_inverse_needs_its_determinant_and_not_its_entries():
    said = why(lambda A: fn.inv(A) ** 2 >= 0, A=oc.Real(-1, 1, (1, 1)))
    assert "needs a determinant other than 0" in said


def test_a_goal_on_matrices_lacks_neither_a_translation_nor_a_constraint():
    said = why(lambda A: fn.det(A) <= fn.prod(fn.diag(A)), A=oc.PositiveSemidefinite(3))
    assert "stayed open" in said and "cannot use" not in said
