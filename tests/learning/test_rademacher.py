import itertools
import math
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import sparse, stats

from otcheck import InputError
from otcheck.learning.rademacher import linear_rademacher, rademacher


def all_signs(length):
    return np.array(list(itertools.product((-1, 1), repeat=length)))


def mean_distance_of_walk(m):
    return m * math.comb(m - 1, (m - 1) // 2) / 2 ** (m - 1)


@pytest.mark.parametrize("shape", [(1, 1), (2, 1), (5, 2), (7, 9), (3000, 11)])
def test_exact_value_is_the_definition(shape):
    values = np.random.default_rng(0).normal(size=shape)
    m = shape[1]
    result = rademacher(values)
    assert result.value == pytest.approx(
        (all_signs(m) @ values.T).max(axis=1).mean() / m, abs=1e-13
    )
    assert (result.exact, result.lower, result.upper) == (True, result.value, result.value)


def test_twenty_samples_are_enumerated_and_more_are_drawn():
    at_limit, beyond = (rademacher([np.ones(m), -np.ones(m)]) for m in (20, 21))
    assert at_limit.exact
    assert at_limit.value == pytest.approx(mean_distance_of_walk(20) / 20, rel=1e-13)
    assert not beyond.exact
    assert beyond.lower < mean_distance_of_walk(21) / 21 < beyond.upper


@pytest.mark.parametrize("scale", [1e-300, 1e308])
def test_extreme_scales_neither_overflow_nor_vanish(scale):
    values = np.random.default_rng(1).uniform(-1, 1, (4, 30))
    scaled, plain = rademacher(values * scale, draws=100), rademacher(values, draws=100)
    assert [scaled.lower / scale, scaled.upper / scale] == pytest.approx([plain.lower, plain.upper])


def test_one_hypothesis_has_no_complexity():
    result = rademacher(np.arange(50.0)[None])
    assert (result.value, result.lower, result.upper) == (0, 0, 0)


@pytest.mark.parametrize("confidence", [0.5, 0.9, 0.99])
@pytest.mark.parametrize("kind", ["random", "two-valued", "linear"])
def test_interval_covers_the_exact_value_at_its_stated_rate(kind, confidence):
    values = np.random.default_rng(2).uniform(size=(12, 10))
    if kind == "two-valued":
        values = np.array([np.zeros(10), np.ones(10)])
    estimate = linear_rademacher if kind == "linear" else rademacher
    truth = estimate(values).value
    runs = [estimate(values, draws=30, confidence=confidence, seed=seed) for seed in range(400)]
    assert np.mean([run.lower <= truth <= run.upper for run in runs]) >= confidence


def test_interval_is_not_much_wider_than_it_must_be():
    values = [np.ones(400), -np.ones(400)]
    result = rademacher(values, draws=2500)
    spread = math.sqrt((1 - 2 / math.pi) / 400 / 2500)
    assert 1 < (result.upper - result.value) / (stats.norm.ppf(0.975) * spread) < 2.5


def test_the_seed_decides_the_result():
    values = np.random.default_rng(3).uniform(size=(5, 40))
    first, again, other = (rademacher(values, draws=50, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_memory_does_not_grow_with_the_draws():
    values = np.random.default_rng(4).uniform(size=(200, 100))
    tracemalloc.start()
    rademacher(values, draws=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize(("features", "outputs"), [(3, 1), (3, 2), (40, 3)])
def test_linear_supremum_is_attained_by_the_aligned_weights(container, features, outputs):
    X = np.random.default_rng(5).normal(size=(4, features))
    suprema = []
    for signs in all_signs(4 * outputs).reshape(-1, outputs, 4):
        W = 2.5 * signs @ X / np.linalg.norm(signs @ X)
        suprema.append((signs * (W @ X.T)).sum() / 4)
    result = linear_rademacher(container(X), radius=2.5, outputs=outputs)
    assert result.value == pytest.approx(np.mean(suprema), rel=1e-12)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_l1_ball_has_the_complexity_of_its_vertices(container):
    X = np.random.default_rng(6).normal(size=(9, 4))
    result = linear_rademacher(container(X), radius=3, norm=1)
    assert result.value == pytest.approx(rademacher(3 * np.vstack([X.T, -X.T])).value, rel=1e-12)


def test_doubly_indexed_form_lies_between_root_l_and_l_coordinates():
    X = np.random.default_rng(7).normal(size=(60, 2))
    one, four = linear_rademacher(X), linear_rademacher(X, outputs=4)
    assert 2 * one.upper < four.lower < four.upper < 4 * one.lower


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([], {}, "empty"),
        (np.empty((0, 5)), {}, "empty"),
        (np.empty((5, 0)), {}, "empty"),
        ([1.0, 2.0], {}, "must be a matrix"),
        ([[0, 1], [2, np.nan]], {}, r"\[1, 1\] is NaN"),
        ([[np.inf]], {}, "is inf"),
        ([[1, 2], [3]], {}, "not an array of numbers"),
        ([[1j]], {}, "complex"),
        *[([[1]], {"confidence": bad}, "confidence") for bad in (0, 1, 95, -0.1, np.nan, "high")],
        *[([[1]], {"draws": bad}, "draws") for bad in (0, -5, 2.5, True)],
        ([[1]], {"seed": -1}, "seed"),
    ],
)
@pytest.mark.parametrize("estimate", [rademacher, linear_rademacher])
def test_bad_input_is_named(estimate, values, options, message):
    with pytest.raises(InputError, match=message):
        estimate(values, **options)


@pytest.mark.parametrize("option", [{"radius": -1}, {"outputs": 0}, {"norm": 3}])
def test_bad_linear_class_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        linear_rademacher([[1.0]], **option)


def test_complexities_and_bounds_load_no_heavy_library():
    code = "import sys, otcheck.bounds; print({'sklearn', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
