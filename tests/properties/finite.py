"""Finite models by brute force: every ordered sample and every vector of signs.

A table has a row for each function and a column for each point.
"""

from itertools import product

import numpy as np

from tests.properties.harness import assert_at_most


def samples(law, m):
    """Every sequence of m points, and its probability."""
    points = np.array(list(product(range(len(law)), repeat=m)))
    return points, law[points].prod(1)


def empirical_risks(table, points):
    """The mean of each function (rows) on each sample (columns)."""
    return table[:, points].mean(2)


def deviations(table, law, points):
    """Risk less empirical risk, for each function (rows) on each sample (columns)."""
    return (table @ law)[:, None] - empirical_risks(table, points)


def excess_risks(table, law, points):
    """On each sample, the excess risk of the worst minimiser of the empirical risk."""
    risks, empirical = table @ law, empirical_risks(table, points)
    # Ties that rounding has split still count. Admitting more can only raise the excess.
    minimisers = empirical <= empirical.min(0) + 1e-12
    return np.where(minimisers, risks[:, None], -np.inf).max(0) - risks.min()


def empirical_rademacher(table):
    """Definition 3, on the sample that the columns form."""
    m = table.shape[1]
    signs = np.array(list(product((-1, 1), repeat=m)))
    return (table @ signs.T).max(0).mean() / m


def rademacher(table, law, m):
    """Eq. 6."""
    points, weights = samples(law, m)
    return weights @ [empirical_rademacher(table[:, sample]) for sample in points]


def by_coordinate(complexity, outputs, *arguments):
    """The complexity of each coordinate of a table of vectors."""
    return np.array([complexity(table, *arguments) for table in np.moveaxis(outputs, -1, 0)])


def loss_table(cost, predictions, labels, *arguments):
    """The cost between each hypothesis's prediction and the label, at each point."""
    return np.array(
        [
            [cost(guess, label, *arguments) for guess, label in zip(row, labels, strict=True)]
            for row in predictions
        ]
    )


def assert_confidence_bound(statistic, weights, bound):
    """For every δ in (0, 1], the statistic exceeds bound(δ) with probability at most δ.

    The bound is continuous and falls as δ grows. So this is true exactly when each attained value
    t is at most bound(p), where p is the probability of t or more. Comparing values, and not
    probabilities, keeps a rounding error from tipping a whole atom over the line.
    """
    values, weights = statistic[weights > 0], weights[weights > 0]
    order = np.argsort(-values)
    assert_at_most(values[order], bound(np.minimum(np.cumsum(weights[order]), 1)))
