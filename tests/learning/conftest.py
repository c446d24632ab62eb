import numpy as np
import pytest
from scipy.special import softmax


@pytest.fixture
def planted():
    """Makes X, labels and the true distributions. With `votes` the labels are noisy, with zeros."""

    def make(rows=80, features=4, labels=4, *, signal=1.0, imbalance=0.3, votes=None, seed=0):
        generator = np.random.default_rng(seed)
        X = generator.normal(size=(rows, features))
        W = generator.normal(size=(features, labels)) * signal / np.sqrt(features)
        truth = softmax(X @ W + imbalance * generator.normal(size=labels), axis=1)
        return X, truth if votes is None else generator.multinomial(votes, truth) / votes, truth

    return make
