"""False claims whose counterexamples lie where floats near the size 1 do not go, and true twins."""

import math
from fractions import Fraction

import otcheck as oc
from otcheck import fn

R, S, D, H = oc.Real, oc.Simplex, oc.Dim, oc.ConvexFunction
UNIT, OPEN, INF, TINY = R(0, 1), R(0, 1, open=True), math.inf, Fraction(1, 10**40)
PD, PSD = oc.PositiveDefinite("d"), oc.PositiveSemidefinite("d")
SMALL = D(2, 3)
LAWS = {"d": D(2, 4), "a": S("d"), "b": S("d"), "M": oc.Cost("d")}


def claims(**table):
    return [oc.claim(id=id, **domains)(function) for id, (function, domains) in table.items()]


def uniform_plan(M, d=3):
    return fn.exact_ot(fn.ones(d) / d, fn.ones(d) / d, M).plan


def f(a, b, M):
    return fn.exact_ot(a, b, M).potentials[0]


def plan(a, b, M):
    return fn.exact_ot(a, b, M).plan


def slack(a, b, M):
    f, g = fn.exact_ot(a, b, M).potentials
    return M - f[:, None] - g


def third_difference(h, x):
    return h(x + 3) - 3 * h(x + 2) + 3 * h(x + 1) - h(x)


def jumps(h, x):
    """The rise of the slope just before x."""
    return h.derivative(x) - h.derivative(x - Fraction(1, 10**6))


FALSE_OF_OTHER_OPTIMA = claims(
    permutation=(lambda M: uniform_plan(M) * (3 * uniform_plan(M) - 1) == 0, {"M": oc.Cost(3)}),
    sparse=(lambda d, a, b, M: fn.sum(fn.where(plan(a, b, M) > 0, 1, 0)) <= 2 * d - 1, LAWS),
    has_a_zero=(lambda M: uniform_plan(M, 5).min() == 0, {"M": oc.Cost(5)}),
    other_vertex=(
        lambda k: uniform_plan(k * fn.outer(fn.ones(3), fn.ones(3)))[0, 2] == 0,
        {"k": D(1, 2)},
    ),
    symmetric_plan=(
        lambda a, M: plan(a, a, M) == plan(a, a, M).T,
        {"a": S(3), "M": oc.SymmetricCost(3)},
    ),
    monotone_on_the_line=(
        lambda a, b: plan(a, b, [[2, 3], [1, 2]]).min() == 0,
        {"a": S(2), "b": S(2)},
    ),
    stacked=(lambda M: fn.ptp(uniform_plan(fn.stack([M, M]), 2), axis=0) == 0, {"M": oc.Cost(2)}),
    in_an_iteration=(
        lambda k: (
            fn.iterate(lambda x: x + uniform_plan(x * fn.outer([1, 1], [1, 1]), 2).min(), k, 2) == k
        ),
        {"k": D(0, 1)},
    ),
    shifted=(lambda a, b, M: abs(f(a, b, M)) <= 100, LAWS),
    of_an_empty_bin=(lambda a, b, M: fn.ptp(f(a, b, M)) <= 100, LAWS),
    not_only_shifted=(
        lambda a, M: slack(a, a, M)[0, 1] * slack(a, a, M)[1, 0] == 0,
        {"a": S(2, positive=True), "M": oc.Metric(2)},
    ),
)
TRUE_OF_EVERY_OPTIMUM = claims(
    coupling=(lambda a, b, M: (plan(a, b, M).sum(1) == a, plan(a, b, M) >= 0), LAWS),
    slackness=(lambda a, b, M: (slack(a, b, M) >= 0, plan(a, b, M) * slack(a, b, M) == 0), LAWS),
    unique=(lambda a, M: plan(a, a, M) == fn.diag(a), {"a": S(3), "M": oc.Metric(3)}),
    oscillation=(
        lambda a, b, M: fn.ptp(f(a, b, M)) <= 1,
        {"a": S(3, positive=True), "b": S(3), "M": oc.Cost(3)},
    ),
)

FALSE_NEXT_TO_AN_END = claims(
    at_one=(lambda x: -fn.log(1 - x) <= 40, {"x": OPEN}),
    as_deep_as_zero=(lambda x: -fn.log(1 - x) <= 300, {"x": OPEN}),
    bounded_away=(lambda x: 1 - x >= TINY, {"x": OPEN}),
    lower_end=(lambda x: 1 / (x - Fraction(7, 3)) <= 10**60, {"x": R(Fraction(7, 3), open=True)}),
    closed_end=(lambda x: 1 / (5 + x) <= 10**30, {"x": R(-5, -2)}),
    faint_pole=(lambda x, y: TINY / (1 - x) + y <= 2, {"x": OPEN, "y": UNIT}),
    with_company=(
        lambda x, y, z: -y * (1 - y) * fn.log(1 - x) <= 30 + z,
        {"x": OPEN, "y": UNIT, "z": UNIT},
    ),
    two_rates=(lambda x: (1 - x[0]) / (1 - x[1]) <= 10**30, {"x": R(0, 1, 2, open=True)}),
    array=(lambda x: -fn.log(2 - x).mean() <= 50, {"d": D(2, 5), "x": R(1, 2, "d", open=True)}),
    heavy_mass=(lambda p: -fn.log(1 - p[0]) <= 200, {"d": D(2, 5), "p": S("d", positive=True)}),
    sorted_gap=(lambda x: -fn.log(x[1] - x[0]) <= 50, {"x": oc.Sorted(3, 1, 2, strict=True)}),
    distance=(lambda M: M[0, 1] >= TINY * M.max(), {"M": oc.Metric(3)}),
    condition=(lambda A: fn.det(A) >= TINY * A[0, 0] * A[1, 1], {"A": oc.PositiveDefinite(2)}),
    assumed=(lambda x: fn.implies(x < 1, -fn.log(1 - x) <= 40), {"x": R(0, 3)}),
    assumed_off_grids=(
        lambda x: fn.implies(x < Fraction(377, 1009), 1 / (Fraction(377, 1009) - x) <= 10**50),
        {"x": R()},
    ),
    assumed_irrational=(lambda x: fn.implies(x < fn.pi, -fn.log(fn.pi - x) <= 99), {"x": R(0, 4)}),
    assumed_order=(
        lambda x, y: fn.implies(x < y, -fn.log(y - x) <= 60),
        {"x": R(1, 2), "y": R(1, 2)},
    ),
    assumed_unequal=(
        lambda x: fn.implies(x * x != 2, 1 / abs(x * x - 2) <= 10**30),
        {"x": R(0, 2)},
    ),
    open_ball=(
        lambda x: fn.implies(x @ x < 3, -fn.log(3 - x @ x) <= 80),
        {"d": D(2, 4), "x": R(shape="d")},
    ),
    guarded=(lambda x: fn.where(x < 0.37, -fn.log(0.37 - x), 0) <= 60, {"x": UNIT}),
    directions=(
        lambda u, v: fn.implies(u @ v < 1, 1 - u @ v >= TINY * abs(u.prod())),
        {"u": oc.Sphere(2), "v": oc.Sphere(2)},
    ),
    rotation=(
        lambda Q: fn.implies(fn.trace(Q) < 3, -fn.log(3 - fn.trace(Q)) <= 100),
        {"Q": oc.Orthogonal(3)},
    ),
    coupled=(
        lambda a, b, P: fn.implies(P[0, 0] < a[0], a[0] - P[0, 0] >= TINY * a[0] * b[1]),
        {"a": S(2), "b": S(2), "P": oc.Coupling("a", "b")},
    ),
)
TRUE_UP_TO_THE_ENDS = claims(
    logarithm=(lambda x: -fn.log(1 - x) <= x / (1 - x), {"x": OPEN}),
    entropy=(lambda x: -(1 - x) * fn.log(1 - x) < 1, {"x": OPEN}),
    ball=(lambda x: fn.implies(x @ x < 3, fn.log(3 - x @ x) <= 2 - x @ x), {"x": R(shape=2)}),
    increasing=(lambda x: fn.log(x[1]) > fn.log(x[0]), {"x": oc.Sorted(2, 1, 2, strict=True)}),
)

FALSE_AT_A_FAR_SCALE = claims(
    large=(lambda A: fn.logdet(A) <= 100, {"d": SMALL, "A": PD}),
    small=(lambda A: fn.logdet(A) >= -300, {"d": SMALL, "A": PD}),
    beyond_floats=(lambda A: fn.logdet(A) <= 900, {"d": SMALL, "A": PSD}),
    symmetric=(lambda A: fn.trace(A) >= -(10**120), {"d": SMALL, "A": oc.Symmetric("d")}),
    in_a_band=(lambda A: abs(fn.log(fn.trace(A)) - 70) >= 10, {"d": SMALL, "A": PD}),
    apart=(lambda A, B: fn.trace(A) <= 10**200 * fn.trace(B), {"d": SMALL, "A": PD, "B": PD}),
    graded=(lambda A: A[0, 0] <= 10**60 * A[1, 1], {"d": SMALL, "A": PD}),
    bounded=(lambda A: fn.trace(A) >= TINY**3, {"A": oc.PositiveDefinite(2, max=5)}),
    small_metric=(lambda M: fn.log(M.sum()) >= -200, {"M": oc.Metric(4)}),
    wide_cost=(lambda M: abs(fn.log(M.sum() + TINY) - 20) >= 10, {"M": oc.Cost(3, 10**100)}),
    small_kernel=(lambda K: fn.implies(K[0, 0] > 0, fn.trace(K) >= TINY**4), {"K": oc.Kernel(3)}),
    close_points=(
        lambda M: fn.implies(M.max() > 0, M.max() >= TINY**4),
        {"M": oc.SquaredEuclidean(3)},
    ),
    vector=(lambda x: x[1] - x[0] <= 10**120, {"x": oc.Sorted(3)}),
    function=(lambda h: h(1) - 2 * h(0) + h(-1) <= 10**120, {"h": H()}),
)
TRUE_AT_EVERY_SCALE = claims(
    concave=(lambda d, A: fn.logdet(A) <= fn.trace(A) - d, {"d": SMALL, "A": PD}),
    hadamard=(lambda A: fn.det(A) <= fn.diag(A).prod(), {"d": SMALL, "A": PSD}),
    golden_thompson=(
        lambda A, B: fn.trace(fn.expm(A + B)) <= fn.trace(fn.expm(A) @ fn.expm(B)),
        {"d": SMALL, "A": oc.Symmetric("d"), "B": oc.Symmetric("d")},
    ),
)

STRICT, RISING = {"h": H(strict=True)}, {"h": H(increasing=True)}
BOTH = {"h": H(strict=True, increasing=True)}

FALSE_OF_OTHER_FUNCTIONS = claims(
    finite_on_the_left=(lambda h: h.conjugate(-1) < INF, STRICT),
    finite_on_the_right=(lambda h: h.conjugate(1, lo=0) < INF, STRICT),
    superlinear=(lambda h: h.recession == INF, BOTH),
    both_tails_alike=(lambda h: fn.implies(h.recession == INF, h.conjugate(-9) < INF), {"h": H()}),
    bounded_below=(lambda h: h.conjugate(0) < INF, BOTH),
    closed_domain=(
        lambda h: fn.implies(h.recession < INF, h.conjugate(h.recession) < INF),
        {"h": H()},
    ),
    flat_and_superlinear=(lambda h: fn.implies(h(0) == h(-1), h.recession < INF), RISING),
    normalised=(lambda h: fn.implies((h(1) == 0) & (h(3) == 1), h.conjugate(5) < INF), STRICT),
    nearly_quadratic=(
        lambda h: third_difference(h, 0) * third_difference(h, 10) == 0,
        {"h": H(kinks=1)},
    ),
    many_kinks=(
        lambda h: fn.min(jumps(h, fn.arange(4))) <= (h.derivative(5) - h.derivative(-1)) / 100,
        {"h": H()},
    ),
    two_functions=(
        lambda h, g: (h.recession == INF) | (g.recession == INF),
        {"h": H(strict=True), "g": H(strict=True, kinks=1)},
    ),
)
TRUE_OF_EVERY_FUNCTION = claims(
    fenchel_young=(lambda x, y, h: x * y <= h(x) + h.conjugate(y), {"x": R(), "y": R(), "h": H()}),
    attained=(
        lambda x, h: h.conjugate(h.derivative(x)) <= x * h.derivative(x) - h(x) + 1,
        {"x": R(-3, 3), **STRICT},
    ),
    rises=(lambda x, h: h(x + 1) > h(x), {"x": R(-5, 5), **BOTH}),
    slopes=(lambda x, h: h.derivative(x) < h.recession, {"x": R(-5, 5), **STRICT}),
)
