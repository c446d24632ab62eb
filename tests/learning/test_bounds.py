import math

import pytest

from otcheck import InputError, bounds
from otcheck.learning.rademacher import Estimate, LowerEstimate

SAMPLE = {"complexity": 0.01, "m": 200, "delta": math.exp(-4), "max_cost": 3.0}
SETTING = SAMPLE | {"labels": 6, "lam": 10.0}
SMOOTHED = [bounds.eq20, bounds.theorem5, bounds.theorem5_repaired]


@pytest.mark.parametrize(
    ("bound", "terms"),
    [
        (bounds.theorem3(**SAMPLE), (0, 0.02, 0.3)),
        (bounds.eq20(**SETTING), (0.358352, 1.44, 0.3)),
        (bounds.theorem5(**SETTING), (0.716704, 2.88, 0.6)),
        (bounds.theorem5_repaired(**SETTING), (0.0814553, 0.18, 0.6)),
    ],
)
def test_terms_are_those_of_the_statement(bound, terms):
    named = dict(zip(("smoothing", "complexity", "confidence"), terms, strict=True))
    assert bound.terms == pytest.approx(named, abs=1e-6)
    assert bound.total == pytest.approx(sum(terms), abs=1e-6)
    assert bound.vacuous == (sum(terms) >= 3)


@pytest.mark.parametrize("bound", SMOOTHED)
def test_sample_size_is_the_first_that_beats_the_trivial_bound(bound):
    def at(m):
        return bound(**SETTING | {"m": m, "complexity": 2 / math.sqrt(m)})

    first = at(200).sample_size
    assert at(first - 1).vacuous
    assert not at(first).vacuous


def test_no_sample_outweighs_heavy_smoothing():
    assert bounds.theorem5(**SETTING | {"lam": 1.0}).sample_size is None


def test_an_estimate_enters_by_its_upper_end():
    estimate = Estimate(0.008, 0.006, 0.01, exact=False, draws=10, confidence=0.9)
    assert bounds.theorem5(**SETTING | {"complexity": estimate}) == bounds.theorem5(**SETTING)


@pytest.mark.parametrize("bound", SMOOTHED)
@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("delta", bad) for bad in (0, 1, -0.5, 5, math.nan)],
        *[("complexity", bad) for bad in (-1, math.nan, LowerEstimate(0.1, 0.05, 10, 0.9))],
        ("m", 0),
        ("m", 2.5),
        ("labels", 0),
        ("lam", 0),
        ("max_cost", math.inf),
    ],
)
def test_bad_input_is_named(bound, name, value):
    with pytest.raises(InputError, match=f"^{name} is"):
        bound(**SETTING | {name: value})
