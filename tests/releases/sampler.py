"""Claims that between them store every built-in atom, domain and kind of evidence in a report."""

from fractions import Fraction

import otcheck as oc
from otcheck import exhibits, fn


def false(**domains):
    return oc.claim(expect="refuted", kind="sample", **domains)


@false(x=oc.Real(0, 2), y=oc.Real(0.1, 10, log=True))
def arithmetic(x, y):
    """Entrywise functions."""
    left = fn.let("u", fn.sqrt(x) + fn.exp(-x) * fn.log(y)) + fn.lambertw(y) / y
    return left + abs(x - y) ** 2 <= fn.maximum(x, y) + fn.minimum(x, Fraction(1, 3))


@false(x=oc.Real(-1, 1, shape=3))
def logic(x):
    """Conditions."""
    assumed = (fn.any(x > 0) & ~fn.all(x >= 0)) | (x[0] == 1)
    total = fn.sum(fn.where(x < 0, -x, 2 * x) + fn.indicator(x != 0))
    return fn.implies(assumed, total <= 4)


@false(x=oc.Real(-1, 1, shape=2))
def guarded(x):
    """An assumption for each entry."""
    return fn.implies(x > 0, fn.sqrt(x) <= x, entrywise=True)


@false(d=oc.Dim(2, 3), A=oc.Cost("d", max=2, columns=2), x=oc.Real(-1, 1, shape="d"))
def reductions(A, x):
    """Norms, means and extremes."""
    norms = fn.l1(x) + fn.l2(x) + fn.linf(x) + x.dot(x)
    return norms + fn.max(fn.mean(A, axis=0)) + fn.min(A[:, ::-1][1:]) <= fn.logsumexp(x) + 2


@false(d=oc.Dim(2, 3), K=oc.Kernel("d"), B=oc.DoublyStochastic("d"), x=oc.Real(0, 1, shape="d"))
def arrays(d, K, B, x):
    """Building and multiplying arrays."""
    A = K @ B.T + fn.outer(x, fn.arange(d)) + fn.eye(d) + fn.diag(x)
    return fn.sum(fn.stack([fn.cumsum(fn.diag(A)), fn.ones(d), fn.zeros(d)])) <= 8


@false(P=oc.Joint(2, columns=3), r=oc.Simplex(2))
def information(P, r):
    """Entropy and divergence."""
    return fn.entropy(P) <= 1 + fn.kl(r, fn.sum(P, axis=1))


@false(r=oc.Simplex(2), c=oc.Simplex(2))
def infinite(r, c):
    """A violation without bound."""
    return fn.implies(c[0] == 0, fn.kl(r, c) <= 9)


@false(d=oc.Dim(2, 3), r=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.PseudoMetric("d"))
def exact_plan(r, c, M):
    """An optimal plan, of which there may be several."""
    return fn.sum(fn.diag(fn.exact_ot(r, c, M).plan)) >= fn.sum(fn.minimum(r, c))


@false(r=oc.Simplex(3), c=oc.Simplex(3), M=oc.ZeroDiagonalCost(3))
def exact_potentials(r, c, M):
    """Optimal potentials."""
    solution = fn.exact_ot(r, c, M)
    f, g = solution.potentials
    return fn.max(f) + fn.max(g) <= solution.cost


@false(z=oc.Real(-1, 1, shape=2), c=oc.Simplex(2), M=oc.SymmetricCost(2), lam=oc.Real(1, 5))
def sinkhorn_fields(z, c, M, lam):
    """Every field of Sinkhorn's solution, on an irrational marginal."""
    found = fn.sinkhorn(fn.softmax(z), (c + 0.5) / 2, M, lam=lam)
    f, g = found.potentials
    left = found.cost + found.plan[0, 1] + found.marginal_error + found.cost_gradient[0] + f[0]
    return left <= found.objective - g[1] + 1


@false(d=oc.Dim(3, 3), p=oc.Simplex("d", rows=3), M=oc.SquaredEuclidean("d", ambient=1))
def triangle(p, M):
    """A cost that points generate."""
    r, c, q = p[0], p[1], p[2]
    return fn.exact_ot(r, q, M).cost <= fn.exact_ot(r, c, M).cost + fn.exact_ot(c, q, M).cost


@false(m=oc.Dim(1, 5), x=oc.Real(0, 1))
def series(m, x):
    """A binomial series."""
    return fn.series(lambda k: fn.binomial(m, k) * x**k, m) <= 1 + m * x


@false(m=oc.Dim(1, 3), p=oc.Simplex(2), losses=oc.LossTable(2, 2))
def finite_model(m, p, losses):
    """Every member of a finite model."""
    model = fn.finite_model(p, losses, m)
    here, there = model.neighbours(model.two_sided_deviation)
    means = model.expectation(model.excess_risk + model.tail(model.deviation))
    rest = fn.max(here - there) + fn.max(model.law) + fn.mean(model.empirical_risk)
    left = means + rest + model.probability(model.deviation > 0)
    return left <= model.rademacher + fn.max(model.risk) + 2


@false(laws=oc.Simplex(2, rows=2), table=oc.FunctionTable(2, 2))
def concentration(laws, table):
    """A function of independent variables."""
    law = fn.product_law(laws)
    above = fn.probability(law, table > fn.expectation(law, table)) + fn.min(fn.tail(law, table))
    return above + fn.rademacher(table) <= 1 + fn.l2(fn.bounded_differences(table)) / 4


@false(x=oc.Real(0, 1, open=True), y=oc.Real(0))
def circular(x, y):
    """Angles, roundings and special functions."""
    angles = fn.sin(y) + fn.cos(y) + fn.arcsin(x) + fn.arccos(x) + fn.arctan(y)
    return angles + fn.erfc(x) + fn.factorial(x) <= fn.floor(x) + fn.ceil(x) + 4


@false(d=oc.Dim(2, 3), x=oc.Sorted("d + 1", 0, 1), u=oc.Sphere("d"), s=oc.Permutation("d"))
def orders(x, u, s):
    """Sorting, and moving entries about."""
    moved = fn.concatenate([fn.sort(u[s]), fn.flip(x), fn.roll(x, 1), fn.roll(u, fn.argmax(u))])
    places = fn.argmin(u) + fn.argsort(u)[0]
    return fn.sum(moved) + places + fn.quantile(x, 0.25) + fn.prod(x) + fn.cumprod(x)[-1] <= 3


@false(a=oc.Simplex(2, positive=True), b=oc.Simplex(2), P=oc.Coupling("a", "b"), T=oc.Map(2, 3))
def tables(a, P, T):
    """A coupling and a push-forward."""
    sums = fn.cumsum(P, axis=0).reshape(-1)[2] + fn.einsum("ij,i->", P, a)
    return sums + fn.bincount(T, a, 3)[0] + fn.shortest_path(P + 1)[0, 1] <= 2


@false(A=oc.PositiveDefinite(2, max=2), B=oc.PositiveSemidefinite(2, max=2), Q=oc.Orthogonal(2))
def spectra(A, B, Q):
    """Functions of symmetric matrices."""
    X = fn.sqrtm(B) + fn.expm(B) + fn.logm(A) + fn.fractional_matrix_power(A, 0.25) + fn.inv(A)
    left = fn.trace(X @ fn.polar(A @ Q)[0]) + fn.eigvalsh(A)[0] + fn.svdvals(B)[0] + fn.det(A)
    return fn.implies(fn.loewner(B, A), left + fn.bures(A, B) <= 5)


@false(S=oc.Symmetric(2, max=1), rho=oc.DensityMatrix(2))
def blocks(S, rho):
    """Larger matrices, and norms."""
    X = fn.kron(S, rho) + fn.block([[S, rho], [rho, fn.matrix_power(S, 2)]])
    return fn.norm(fn.partial_trace(X, (2, 2)), 1) + fn.norm(S[0], 3) <= 3


@false(h=oc.ConvexFunction(strict=True, kinks=1), x=oc.Real(-1, 1))
def convex(h, x):
    """Every member of a convex function."""
    return h(x) + h.conjugate(h.derivative(x)) + fn.minimum(h.recession, 1) <= 1


@false(
    x=oc.Real(-1, 1, 2), u=oc.Real(-1, 1, 2), L=oc.Real(1, 2), g=oc.MonotoneFunction(jumps=1),
    f=oc.Function(2, strong=0.5, smooth="L", minimum_at="u", pieces=1),
    C=oc.ConvexSet(2, containing="u", diameter=1, pieces=1),
)  # fmt: skip
def classes(x, f, C, g):
    """A function and a set in the plane, and a monotone function."""
    return g(f(C.project(x - f.gradient(x)))) <= 0


@false(T=oc.Dim(1, 2), x=oc.Real(-1, 1, shape=2))
def steps(T, x):
    """Iterations and a gradient."""
    end = fn.iterate(lambda y: y - fn.grad(lambda z: z @ z)(y) / 4, x, T)
    return fn.sum(end) <= fn.max(fn.trajectory(lambda total, row: total + row, 0, over=x)) / 4


@false(x=oc.Real(0, 1, shape=2))
def inner(x):
    """Extremes over real numbers, and over permutations."""
    reals = fn.minimize(lambda c: fn.l1(x - c), oc.Real(0, 1)).value
    reals += fn.maximize(lambda p: p @ x, oc.Simplex(2)).value
    maps = [f(lambda s: x[s][0], oc.Permutation(2)).value for f in (fn.minimize, fn.maximize)]
    return reals <= sum(maps)


@false(x=oc.Real(0, 2))
def closed_form(x):
    """A witness that is a root."""
    return (x * x - 2) ** 2 > 0


@false(x=oc.Real(0, 2))
def box(x):
    """A witness that is only enclosed."""
    return fn.implies(x * fn.exp(x) + x == 1, x > 1)


@false(d=oc.Dim(2, 3), r=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.Metric("d"))
def too_small_a_constant(r, c, M):
    """A marked constant."""
    return fn.exact_ot(r, c, M).cost <= fn.constant("C", 0.25) * fn.l1(r - c)


@oc.claim(
    source="Folklore", uses="triangle", repairs="too-small-a-constant",
    d=oc.Dim(2, 3), r=oc.Simplex("d"), c=oc.Simplex("d"), M=oc.Metric("d"),
)  # fmt: skip
def probed(r, c, M):
    """A true claim, with hypotheses that matter."""
    bound = fn.constant("C", 0.5) * fn.l1(r - c)
    return fn.implies(r[0] >= 0.25, fn.exact_ot(r, c, M).cost <= bound)


@oc.claim(expect="proved", x=oc.Real(0, 1))
def identity(x):
    """A proof."""
    return (1 + x) ** 2 == 1 + 2 * x + x**2


@oc.claim(expect="proved", x=oc.Real(0, 1))
def in_reals(x):
    """A proof in one real variable."""
    return fn.exp(x) <= 1 + x + x**2


@oc.claim(expect="proved", n=oc.Dim(1, 4))
def exhausted(n):
    """A proof case by case."""
    return fn.factorial(n) <= n**n


@oc.claim(expect="proved", d=oc.Dim(1, 3), r=oc.Simplex("d"), x=oc.Real(0, 1, "d"))
def by_lines(r, x):
    """A proof of each link of a chain."""
    return fn.chain(r @ x**2, "<=", r @ x, "<=", fn.max(x))


@false(x=oc.Real(0, 1))
def false_link(x):
    """A chain with a false link, whose conclusion stands."""
    return fn.chain(x**2, "<=", x / 2, "<=", x)


@oc.claim(expect="proved", T=oc.Dim(1, 4), x=oc.Real(0, 1))
def by_loop(T, x):
    """A proof for every horizon."""
    return fn.iterate(lambda y: y / 2, x, T) <= x


@oc.claim(expect="proved", d=oc.Dim(1, 2), y=oc.Real(-1, 1, "d"))
def by_best_point(d, y):
    """A proof about an inner minimum."""
    return fn.minimize(lambda x: x @ x / 2 - x @ y, oc.Real(shape=d)).value == -(y @ y) / 2


@oc.claim(expect="proved", d=oc.Dim(1, 2), A=oc.PositiveDefinite("d"), x=oc.Real(-1, 1, "d"))
def by_spectra(A, x):
    """A proof with eigenvalues, singular values, a determinant and an inverse."""
    return x @ fn.inv(A) @ x >= 0, fn.det(A) > 0, fn.svdvals(A) >= 0


@oc.claim(expect="proved", h=oc.ConvexFunction(), x=oc.Real(-1, 1))
def by_conjugate(h, x):
    """A proof with a convex function's conjugate."""
    return h(x) + h.conjugate(h.derivative(x)) == x * h.derivative(x)


@oc.claim(expect="proved", d=oc.Dim(1, 3), z=oc.Real(-1, 1, "d"))
def by_gradient(z):
    """A proof that works a gradient out."""
    return fn.grad(fn.logsumexp)(z) == fn.softmax(z)


@oc.claim(expect="proved", n=oc.Dim(1, 3), x=oc.Real(0, 1, "n"), s=oc.Permutation("n"))
def by_positions(x, s):
    """A proof with computed and fixed positions."""
    return fn.sum(x[s]) == fn.sum(x), x[0] <= fn.max(x)


@oc.claim(
    search_only="it needs that sorting permutes the entries.", n=oc.Dim(1, 3), x=oc.Real(0, 1, "n")
)
def with_a_reason(x):
    """A claim whose author says why no proof is tried."""
    return fn.sum(fn.sort(x)) == fn.sum(x)


@oc.claim(cited="Folklore", beyond=["x"], x=oc.Real(0, 10))
def lambert_below(x):
    """A citation."""
    return fn.lambertw(x) <= x


@oc.claim(expect="proved", d=oc.Dim(1, 3), r=oc.Simplex("d"))
def given(r):
    """A proof that assumes it."""
    return fn.sum(fn.lambertw(r)) <= 1


given.hints(lambda r: oc.hints.use(lambert_below, x=r))


def sections(outcomes):
    curve = exhibits.Series("y", [1, 2], [1.0, 0.5], "points", [0.5, 0.25], [2.0, 1.0])
    shown = [
        "A paragraph.",
        exhibits.Bullets(["A remark."]),
        exhibits.Table("Table", "Of claims.", ["Claims"], [[str(len(outcomes))]]),
        exhibits.Plot("Plot", "Of points.", "x", "y", [curve], log_y=True),
        exhibits.Heatmap("Heatmap", "Of costs.", ["a", "b"], [[0.0, 1.0], [1.0, 0.0]]),
    ]
    return [exhibits.Section("Exhibits", shown)]


suite = oc.Suite(
    "A sampler of the report format",
    [value for value in list(globals().values()) if isinstance(value, oc.Claim)],
    introduction=__doc__,
    conclusion=lambda outcomes: "Most claims are false on purpose.",
    kinds={"sample": "It is here for what it stores."},
    slips=["A slip."],
    sections=sections,
)
