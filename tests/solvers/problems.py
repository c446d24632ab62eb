"""Seeded transport problems of each kind on which solvers go wrong."""

import numpy as np
import pytest
from flint import fmpq


def euclidean(rng, n, m):
    M = np.linalg.norm(rng.random((n, 1, 3)) - rng.random((m, 3)), axis=-1)
    return M / M.max()


def metric(rng, n):
    points = rng.random((n, 2))
    return np.linalg.norm(points[:, None] - points, axis=-1)


def masses(rng, n):
    return rng.dirichlet(np.ones(n))


def dyadic(rng, n, total=1.0):
    return total * (1 + rng.multinomial(4096 - n, masses(rng, n))) / 4096


def plain(rng, n, m):
    return masses(rng, n), masses(rng, m), euclidean(rng, n, m), 10 ** rng.uniform(-1, 3)


def any_lam(rng, n, m):
    return *plain(rng, n, m)[:3], 10 ** rng.uniform(-6, 12)


def scaled_costs(rng, n, m):
    r, c, M, lam = plain(rng, n, m)
    scale = 10 ** rng.uniform(-250, 250)
    return r, c, M * scale, lam / scale


def negative_costs(rng, n, m):
    r, c, M, lam = plain(rng, n, m)
    return r, c, M - 10 ** rng.uniform(-1, 6), lam


def shifted_costs(rng, n, m):
    r, c, M, lam = plain(rng, n, m)
    return r, c, M + 1e6 * (rng.normal(size=(n, 1)) + rng.normal(size=m)), lam


def scattered_big_m(rng, n, m):
    r, c, M, lam = plain(rng, n, m)
    return r, c, np.where(rng.random((n, m)) < 0.2, 10 ** rng.uniform(6, 30), M), lam


def big_m_blocks(rng, n, m):
    """Two blocks of half the mass each, exactly or only up to rounding."""
    part = dyadic if rng.random() < 0.5 else lambda rng, k, total: total * masses(rng, k)
    r, c = (np.r_[part(rng, k // 2, 0.5), part(rng, k - k // 2, 0.5)] for k in (n, m))
    allowed = (np.arange(n) < n // 2)[:, None] == (np.arange(m) < m // 2)
    M = np.where(allowed, euclidean(rng, n, m), 10 ** rng.uniform(6, 30))
    return r, c, M, 10 ** rng.uniform(-1, 2)


def _thinned(rng, n, factors):
    weights = masses(rng, n) * np.where(rng.random(n) < 0.5, factors, 1)
    weights[rng.integers(n)] = 0.5
    return weights / weights.sum()


def zero_masses(rng, n, m):
    return _thinned(rng, n, 0), _thinned(rng, m, 0), *plain(rng, n, m)[2:]


def tiny_masses(rng, n, m):
    depth = rng.choice([20, 50, 323])
    r, c = (_thinned(rng, k, 10 ** -rng.uniform(0, depth, k)) for k in (n, m))
    return r, c, *plain(rng, n, m)[2:]


def identical(rng, n, m):
    r = masses(rng, n) if rng.random() < 0.5 else tiny_masses(rng, n, n)[0]
    return r, r.copy(), metric(rng, n), 10 ** rng.uniform(-1, 5)


def near_identical(rng, n, m):
    r, _, M, lam = identical(rng, n, m)
    c = r * (1 + 10 ** -rng.uniform(4, 16) * rng.normal(size=n) * (rng.random(n) < 0.7))
    return r, c / c.sum(), M, lam


def ties(rng, n, m):
    r, c = (rng.integers(1, rng.integers(2, 4), k) for k in (n, m))
    M = rng.integers(0, 3, (n, m)).astype(float)
    return r / r.sum(), c / c.sum(), M, 10 ** rng.uniform(-1, 4)


def triangular(rng, n, m):
    r = np.full(n, 1 / n)
    return r, r.copy(), np.tri(n, k=-1), 10 ** rng.uniform(0, 4)


def one_bin(rng, n, m):
    return plain(rng, *[(1, m), (n, 1), (1, 1)][rng.integers(3)])


def bumps(rng, n, m):
    x, y = np.linspace(0, 1, n), np.linspace(0, 1, m)
    r, c = (np.exp(-(((z - rng.random()) / rng.uniform(0.04, 0.3)) ** 2)) for z in (x, y))
    return r / r.sum(), c / c.sum(), (x[:, None] - y) ** 2, 10 ** rng.uniform(1, 5)


KINDS = (
    plain,
    any_lam,
    scaled_costs,
    negative_costs,
    shifted_costs,
    scattered_big_m,
    big_m_blocks,
    zero_masses,
    tiny_masses,
    identical,
    near_identical,
    ties,
    triangular,
    one_bin,
    bumps,
)


def draw(kind, count, largest=8, smallest=2, seed=0):
    """`count` problems (r, c, M, lam) of one kind."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    return [kind(rng, *map(int, rng.integers(smallest, largest + 1, 2))) for _ in range(count)]


def exactly(r, c, M):
    """A float problem in rationals, each marginal divided by its sum."""
    r, c, *M = ([rational(x) for x in row] for row in (r, c, *M))
    supply, demand = sum(r), sum(c)
    return [x / supply for x in r], [x / demand for x in c], M


def rational(x):
    return fmpq(*float(x).as_integer_ratio())


def stacked(count, n, m, seed=0):
    """A batch (r, c, M) of plain problems."""
    rng = np.random.default_rng(seed)
    return tuple(map(np.array, zip(*(plain(rng, n, m)[:3] for _ in range(count)), strict=True)))


def sabotage(monkeypatch, module, fill):
    """Make a kernel claim success while every array that it returns is `fill(array)`."""
    honest = module.solve

    def solve(*arguments, **options):
        out = honest(*arguments, **options)
        return type(out)(*(np.array(fill(x)) for x in out[:-1]), np.ones_like(out.ok))

    monkeypatch.setattr(module, "solve", solve)


def _noise(x):
    return np.random.default_rng(0).random(x.shape)


GARBAGE = {
    "nan": lambda x: np.full_like(x, np.nan),
    "inf": lambda x: np.full_like(x, np.inf),
    "zero": np.zeros_like,
    "noise": _noise,
    "huge": lambda x: 1e9 * (_noise(x) - 0.5),
    "slightly-off": lambda x: x * (1 + 1e-7 * _noise(x)),
}
each_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
each_garbage = pytest.mark.parametrize("garbage", GARBAGE.values(), ids=GARBAGE)
