"""Proven enclosures of the entropic plan, its cost and its objective.

Any matrix u_i exp(-lam M_ij) w_j is the optimal plan for its own marginals, and no entry of the
optimal plan moves by more than half the l1 change of the marginals. So it is enough to find good
scalings, by any means, and to bound their residual in balls. docs/enclosures.md has the proofs.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import mul

import numpy as np
from flint import arb, ctx, fmpq

from otcheck.errors import SolverError
from otcheck.rigorous import rational_ot
from otcheck.rigorous.ball_ot import Entry, nearby_problem
from otcheck.rigorous.potentials import Potentials, centred
from otcheck.rigorous.scaling import SLACK_BITS, Matrix, Scaling, Vector, midpoints, polish, total
from otcheck.solvers import sinkhorn

# lam max|M| costs its logarithm in extra bits. Beyond this many the problem is refused.
_MOST_EXTRA_BITS = 2200
# Bracketing takes a cubic number of steps in Python, too many to spend unasked on more columns.
_MOST_BRACKETED = 100


class EntropicEnclosure:
    """Balls that hold the entropic optimum for every problem within the arguments of `enclose`.

    `cost` is <P, M> and `objective` is <P, M> - H(P) / lam. The rest is computed on first use.
    Where the plan nearly splits into blocks, `f`, `g` and `cost_gradient` are wide until the
    precision resolves the mass that passes between the blocks.
    """

    def __init__(
        self, r: Sequence[Entry], c: Sequence[Entry], M: Sequence[Sequence[Entry]], lam: Entry
    ) -> None:
        self._shape = len(r), len(c)
        self._rows, self._columns = _support(r), _support(c)
        r, c = [r[i] for i in self._rows], [c[j] for j in self._columns]
        M = [[M[i][j] for j in self._columns] for i in self._rows]
        # Newton's system has one unknown a column, so the short side goes there.
        self._transposed = len(c) > len(r)
        if self._transposed:
            r, c, M = c, r, list(zip(*M, strict=True))
        self._precision = ctx.prec + SLACK_BITS + 8 + _extra_bits(M, lam)
        with ctx.workprec(self._precision):
            costs, rate = [[arb(x) for x in row] for row in M], arb(lam)
            exponents = [[rate * x for x in row] for row in costs]
            K = [[(-x).exp() for x in row] for row in exponents]
            problem = Scaling([arb(x) for x in r], [arb(x) for x in c], K)
            w = _find_scalings(problem, exponents, r, c)
            gaps = zip(problem.c, problem.column_sums(w), strict=True)
            moved = total(abs(mass - x) for mass, x in gaps) / 2
            if not moved < 0.125:
                raise SolverError("The inputs are too wide at this precision to enclose the plan.")
            error = arb(0, moved.upper())
            self._plan = [[x + error for x in row] for row in problem.plan(w)]
            rows = zip(self._plan, costs, strict=True)
            self.cost = total(total(map(mul, flows, prices)) for flows, prices in rows)
            self.objective = self.cost + total(_x_log_x(x) for y in self._plan for x in y) / rate
        self._potentials = Potentials(problem, costs, rate, w)

    def approximation(self) -> tuple[Matrix, Vector, Vector]:
        """A plan and the f and g that give it, on the supports. Use only their midpoints."""
        with ctx.workprec(self._precision):
            f, g = self._potentials.guess()
        if self._transposed:
            return [list(row) for row in zip(*self._plan, strict=True)], g, f
        return self._plan, f, g

    @cached_property
    def plan(self) -> list[list[Entry]]:
        """The plan, with exact zeros off the supports."""
        block = self._plan
        with ctx.workprec(self._precision):
            # Entries near or below the common radius gain from a radius relative to themselves.
            faint = any(x.rel_accuracy_bits() < self._precision // 3 for y in block for x in y)
            if faint and len(block[0]) <= _MOST_BRACKETED and (relative := self._potentials.plan):
                block = [
                    [x if x.rad() < y.rad() else y for x, y in zip(xs, ys, strict=True)]
                    for xs, ys in zip(relative, block, strict=True)
                ]
        n, m = self._shape
        plan: list[list[Entry]] = [[fmpq(0)] * m for _ in range(n)]
        rows = zip(*block, strict=True) if self._transposed else block
        for i, row in zip(self._rows, rows, strict=True):
            for j, x in zip(self._columns, row, strict=True):
                plan[i][j] = x
        return plan

    @property
    def f(self) -> Vector | None:
        """The potential with P = exp(lam (f + g - M)) and sum(f) = 0. None unless r > 0."""
        return self._gauged[0] if self._r_is_positive else None

    @property
    def g(self) -> list[arb | None] | None:
        """The potential of c, with None at its zeros. None unless r > 0."""
        if not self._r_is_positive:
            return None
        known = dict(zip(self._columns, self._gauged[1], strict=True))
        return [known.get(j) for j in range(self._shape[1])]

    @cached_property
    def cost_gradient(self) -> Vector | None:
        """The gradient of <P, M> in r, centred to sum 0. None unless r > 0."""
        if not self._r_is_positive:
            return None
        with ctx.workprec(self._precision):
            return self._potentials.gradients()[self._transposed]

    @property
    def _r_is_positive(self) -> bool:
        return len(self._rows) == self._shape[0]

    @cached_property
    def _gauged(self) -> tuple[Vector, Vector]:
        with ctx.workprec(self._precision):
            f, g = self._potentials.values()
            if self._transposed:
                f, g = g, f
            mean = total(f) / len(f)
            return centred(f), [x + mean for x in g]


def enclose(
    r: Sequence[Entry], c: Sequence[Entry], M: Sequence[Sequence[Entry]], lam: Entry
) -> EntropicEnclosure:
    """Enclose the minimiser of <P, M> - H(P) / lam, to about `flint.ctx.prec` bits.

    The true marginals must sum to 1, and each mass must be an exact zero or certainly positive.
    """
    return EntropicEnclosure(r, c, M, lam)


def _support(masses: Sequence[Entry]) -> list[int]:
    support = [k for k, mass in enumerate(masses) if mass > 0]
    if not support or not all(mass > 0 or mass == 0 for mass in masses):
        raise SolverError("Each mass must be exactly zero or certainly positive, and not all zero.")
    return support


def _extra_bits(M: Sequence[Sequence[Entry]], lam: Entry) -> int:
    """The bits that exp(-lam M) loses to the size of its argument."""
    size = arb(lam) * reduce(arb.max, (arb(x).abs_upper() for row in M for x in row))
    if not (lam > 0 and size < arb(2) ** _MOST_EXTRA_BITS):
        raise SolverError(
            f"Cannot enclose with lam = {arb(lam).str(5)} and lam max|M| = {size.str(5)}: "
            f"lam must be positive, and the product below 2^{_MOST_EXTRA_BITS}."
        )
    return int(size.upper().ceil().fmpz()).bit_length()


def _find_scalings(
    problem: Scaling, exponents: Matrix, r: Sequence[Entry], c: Sequence[Entry]
) -> Vector:
    centre = problem.midpoint()
    for g, steps in _starts(problem, exponents, r, c):
        if w := polish(centre, midpoints(x.exp() for x in g), steps):
            return w
    raise SolverError("Newton's method did not converge on the entropic plan.")


def _starts(
    problem: Scaling, exponents: Matrix, r: Sequence[Entry], c: Sequence[Entry]
) -> Iterator[tuple[Vector, int]]:
    """Guesses at log w, each with the number of Newton steps that it deserves."""
    masses = (np.array([[float(x) for x in side]]) for side in (problem.r, problem.c))
    C = np.array([[[float(x) for x in row] for row in exponents]])
    g = sinkhorn.solve(next(masses), next(masses), C, np.ones(1)).g[0]
    if np.all(np.abs(g) < 1e14):
        yield [arb(float(x)) for x in g], 20
    # However large lam is, the exact potentials are off by only logarithms of the masses.
    exact = rational_ot.solve(*nearby_problem(r, c, exponents))
    yield [arb(x) for x in exact.g], 150


def _x_log_x(x: arb) -> arb:
    """Enclose x log x over the part of the ball that is not negative."""
    if x > 0:
        return x * x.log()
    top = x.upper()
    # x log x falls from 0 to its minimum, -1/e, at 1/e.
    return (top * top.log()).union(arb(0)) if top < 0.25 else arb(0, 0.5)
