"""Whatever a loaded report holds can be printed."""

import math

import pytest

import otcheck as oc
from otcheck.outcomes.outcome import Instance


@pytest.mark.parametrize(
    ("value", "shown"),
    [([], "[]"), ([[1], [2, 3]], "[[1], [2, 3]]"), ([[1], 2], "[[1], 2]"), (math.inf, "inf")],
)
def test_an_edited_witness_prints_as_it_is(value, shown):
    outcome = oc.Outcome("edited", oc.Verdict.REFUTED, counterexample=Instance({"x": value}))
    assert f"x = {shown}" in repr(outcome)
