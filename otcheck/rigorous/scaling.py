"""The entropic problem as matrix scaling, in ball arithmetic.

With K = exp(-lam M), any positive w gives the matrix P_ij = r_i K_ij w_j / (K w)_i. Its rows sum
to r, and it is the optimal plan exactly when its column sums q(w) equal c. `polish` looks for
that w. It proves nothing: its answer is checked in `entropic` and `potentials`.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import mul

from flint import arb, arb_mat, ctx

Vector = list[arb]
Matrix = list[list[arb]]

# How many of the working bits `polish` does not try to get right.
SLACK_BITS = 32
# Up to this many unknowns, eliminating in Python is quicker than building FLINT's matrices.
_LARGEST_BY_HAND = 12


class Scaling:
    """The map w -> P for positive masses r and c and a kernel K. Every method encloses."""

    def __init__(self, r: Vector, c: Vector, K: Matrix) -> None:
        self.r, self.c, self.K = r, c, K
        self._kernel = arb_mat(K)
        self._transposed = self._kernel.transpose()

    def midpoint(self) -> "Scaling":
        """A problem without radii, whose marginals balance to the working precision."""
        r, c = (midpoints(masses) for masses in (self.r, self.c))
        balance = (total(r) / total(c)).mid()
        return Scaling(r, [mass * balance for mass in c], [midpoints(row) for row in self.K])

    def row_scalings(self, w: Vector) -> Vector:
        sums = (self._kernel * arb_mat(len(w), 1, w)).entries()
        return [mass / s for mass, s in zip(self.r, sums, strict=True)]

    def column_sums(self, w: Vector) -> Vector:
        u = self.row_scalings(w)
        return list(map(mul, w, (self._transposed * arb_mat(len(u), 1, u)).entries()))

    def plan(self, w: Vector) -> Matrix:
        rows = zip(self.row_scalings(w), self.K, strict=True)
        return [[u * x for x in map(mul, row, w)] for u, row in rows]

    def links(self, plan: Matrix) -> Matrix:
        """W_jk = sum_i P_ij P_ik / r_i. The Jacobian of q in log w is the Laplacian of W."""
        shares = [[x / mass for x in row] for row, mass in zip(plan, self.r, strict=True)]
        return (arb_mat(plan).transpose() * arb_mat(shares)).tolist()


def total(terms: Iterable[arb]) -> arb:
    return sum(terms, arb(0))


def midpoints(balls: Iterable[arb]) -> Vector:
    return [x.mid() for x in balls]


def solve_laplacian(links: Matrix, ground: Vector, rhs: Vector) -> Vector:
    """Enclose the d with ground_j d_j + sum_k links_jk (d_j - d_k) = rhs_j.

    The elimination only adds, multiplies and divides positive weights, so their balls stay
    tight however weak a link is.
    """
    below = [row[:j] for j, row in enumerate(links)]
    ground, rhs, pivots = list(ground), list(rhs), list(ground)
    for p in reversed(range(len(rhs))):
        pivots[p] = sum(below[p], ground[p])
        for j, link in enumerate(below[p]):
            part = link / pivots[p]
            rhs[j] += part * rhs[p]
            ground[j] += part * ground[p]
            below[j] = [x + part * y for x, y in zip(below[j], below[p], strict=False)]
    d: Vector = []
    for row, value, pivot in zip(below, rhs, pivots, strict=True):
        d.append(sum(map(mul, row, d), value) / pivot)
    return d


def solve_grounded(links: Matrix, pinned: int, rhs: Vector) -> Vector:
    """Enclose the d with d_pinned = 0 and sum_k links_jk (d_j - d_k) = rhs_j for the other j."""
    free = [j for j in range(len(rhs)) if j != pinned]
    d = solve_laplacian(
        [[links[j][k] for k in free] for j in free],
        [links[j][pinned] for j in free],
        [rhs[j] for j in free],
    )
    d.insert(pinned, arb(0))
    return d


def polish(problem: Scaling, w: Vector, steps: int) -> Vector | None:
    """Damped Newton steps toward q(w) = c. None if `steps` of them do not get there."""
    c, radius = problem.c, arb(4)
    target, noise = arb(2) ** (SLACK_BITS - ctx.prec), arb(2) ** (12 - ctx.prec)
    for remaining in reversed(range(steps + 1)):
        q = problem.column_sums(w)
        if not all(0.999 * mass < x < 1.001 * mass for x, mass in zip(q, c, strict=True)):
            w = midpoints(x * mass / y for x, mass, y in zip(w, c, q, strict=True))
            q = problem.column_sums(w)
        if not all(x.is_finite() for x in q):
            return None
        residual = _residual(c, q, noise)
        if all(abs(x) < target * mass for x, mass in zip(residual, c, strict=True)):
            return w
        if not remaining:
            # Bins far lighter than the precision may be unsettled. The plan is still enclosed.
            return w if total(map(abs, residual)) < target else None
        # This damping keeps the step within the radius, and fades as the residual does.
        ground = [abs(x) / radius + noise * mass for x, mass in zip(residual, c, strict=True)]
        d = _newton_step(problem.links(_visible_plan(problem, w, noise)), ground, residual)
        longest = reduce(arb.max, map(abs, d))
        length = _step_length(problem, w, d, total(map(mul, d, residual)), longest, noise)
        radius = (2 * radius if length >= 1 else longest * length).max(arb(4)).min(arb(2**20)).mid()
        w = _moved(w, d, length)
    return None


def _visible_plan(problem: Scaling, w: Vector, noise: arb) -> Matrix:
    """The plan without entries lost in rounding, whose spread of exponents slows FLINT down."""
    plan = problem.plan(w)
    if len(w) <= _LARGEST_BY_HAND:
        return plan
    zero, floors = arb(0), [noise * mass for mass in problem.c]
    return [
        [zero if x < floor and x < least else x.mid() for x, floor in zip(row, floors, strict=True)]
        for row, least in zip(plan, (noise * mass for mass in problem.r), strict=True)
    ]


def _newton_step(links: Matrix, ground: Vector, residual: Vector) -> Vector:
    if len(ground) <= _LARGEST_BY_HAND:
        return midpoints(solve_laplacian(links, ground, residual))
    # With a unit diagonal, light columns keep their digits in FLINT's elimination.
    system, rhs = [], []
    for j, row in enumerate(links):
        scale = -1 / sum(row[:j] + row[j + 1 :], ground[j])
        system.append([arb(1) if k == j else x * scale for k, x in enumerate(row)])
        rhs.append([-residual[j] * scale])
    return midpoints(
        arb_mat(system).solve(arb_mat(rhs), nonstop=True, algorithm="approx").entries()
    )


def _residual(c: Vector, q: Vector, noise: arb) -> Vector:
    """c - q, without the rounding of heavy columns, which would hide the light ones."""
    gaps = midpoints(mass - x for mass, x in zip(c, q, strict=True))
    return [x if abs(x) > noise * mass else arb(0) for x, mass in zip(gaps, c, strict=True)]


def _moved(w: Vector, d: Sequence[arb], length: float) -> Vector:
    return midpoints(x * (length * y).exp() for x, y in zip(w, d, strict=True))


def _step_length(
    problem: Scaling, w: Vector, d: Vector, slope: arb, longest: arb, noise: arb
) -> float:
    """A line search on the slope of the dual, which is concave."""

    def slope_at(length: float) -> arb:
        q = problem.column_sums(_moved(w, d, length))
        return total(map(mul, d, _residual(problem.c, q, noise))).mid()

    length = 1.0
    if longest < 0.1:
        return length
    ahead = slope_at(length)
    if ahead > 0.1 * slope:
        # Where a link must die out, a Newton step divides it by just e, so go further.
        while length < ctx.prec and slope_at(2 * length) > 0:
            length *= 2
    while ahead < -0.3 * slope and longest * length > 0.5:
        length /= 2
        ahead = slope_at(length)
    return length
