"""Transport on rigorous numbers: rational where the inputs are, enclosed otherwise."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from otcheck.errors import InputError, SolverError
from otcheck.language.arrays.base import Shape
from otcheck.language.arrays.rigorous import Rigorous
from otcheck.language.atom import CrossCheck, InvalidWitnessError
from otcheck.language.literals import each
from otcheck.rigorous.number import ONE, UNDEFINED, UNKNOWN, ZERO, Number

AGREEMENT = {"exact": 1e-9, "entropic": 1e-6}
"""Another solver agrees if its cost is within this share of max|M| of the certified one. An
interior-point plan is only as accurate as the square root of its duality gap."""


class Problem:
    """One problem. `obstacle` is the value of every field when it cannot be solved."""

    def __init__(self, r: np.ndarray, c: np.ndarray, M: np.ndarray, lam: Number | None) -> None:
        self.r, self.c = (each(partial(Number.share_of, total=np.add.reduce(p)), p) for p in (r, c))
        self.M, self.lam = M, lam
        given = [*self.r, *self.c, *M.flat, *([] if lam is None else [lam])]
        self.doubtful = any(x.doubtful for x in given)
        self.obstacle: Number | None = None
        if any(x.undefined or x.infinite for x in given) or (lam and lam.sign in (-1, 0)):
            self.obstacle = UNDEFINED
        elif not all(x.finite for x in given) or None in (
            x.sign for x in (*self.r, *self.c, lam or ONE)
        ):
            self.obstacle = UNKNOWN
        self.rational = lam is None and all(x.exact for x in given)
        self.choice_matters = False

    @property
    def inputs(self) -> list[Any]:
        return [each(lambda x: x.value, part).tolist() for part in (self.r, self.c, self.M)]

    @cached_property
    def solution(self) -> Any:
        from otcheck.rigorous import entropic, rational_ot

        if self.lam is None:
            return rational_ot.solve(*self.inputs)
        r, c, M = self.inputs
        try:
            return entropic.enclose(r, c, M, self.lam.value)
        except SolverError:
            return None

    def field(self, name: str) -> Any:
        """A Number or an array of them. A single Number stands for a whole array."""
        if self.obstacle:
            return self.obstacle
        if self.lam is None and name not in ("cost", "plan", "f", "g"):
            raise InputError(f"exact transport has no field {name!r}.")
        if self.lam is None and not self.rational:
            from otcheck.rigorous import ball_ot

            return self._number(ball_ot.enclose_cost(*self.inputs)) if name == "cost" else UNKNOWN
        if self.solution is None:
            return UNKNOWN
        if name == "marginal_error":
            return self._number(ZERO.value)
        self.choice_matters |= self.rational and name != "cost"
        try:
            value = getattr(self.solution, name)
        except SolverError:
            return UNKNOWN
        return each(self._number, value) if isinstance(value, list) else self._number(value)

    def _number(self, value: Any) -> Number:
        return UNDEFINED if value is None else Number(value, self.doubtful)

    def cross_checks(self) -> list[CrossCheck]:
        from otcheck.solvers import lp, pot

        cost = self.field("cost")
        if not cost.finite:
            return []
        r, c, M = (part.astype(float) for part in (self.r, self.c, self.M))
        solvers: dict[str, Callable[..., Any]] = {"cvxpy": lp.solve, "POT": pot.solve}
        problem, extra = "exact", []
        if self.lam is not None:
            solvers = {"cvxpy": lp.solve_entropic, "POT": pot.solve_entropic}
            problem, extra = "entropic", [float(self.lam)]
        checks = []
        for name, solve in solvers.items():
            try:
                value = float(solve(r, c, M, *extra).cost)
            except SolverError as error:
                checks.append(CrossCheck(problem, name, float(cost), None, False, str(error)))
                continue
            agrees = bool(abs(value - float(cost)) <= AGREEMENT[problem] * np.abs(M).max())
            checks.append(CrossCheck(problem, name, float(cost), value, agrees))
        return checks


class Solutions:
    """The problems along the leading axes of one solver call."""

    def __init__(
        self, shape: Shape, r: Rigorous, c: Rigorous, M: Rigorous, lam: Rigorous | None = None
    ) -> None:
        self.shape = shape
        batch = shape[:-2]
        rs = np.broadcast_to(r.entries, shape[:-1])
        cs = np.broadcast_to(c.entries, batch + shape[-1:])
        Ms = np.broadcast_to(M.entries, shape)
        lams: Any = np.broadcast_to(np.array(None) if lam is None else lam.entries, batch)
        self.problems = [Problem(rs[i], cs[i], Ms[i], lams[i]) for i in np.ndindex(batch)]

    def field(self, name: str) -> Rigorous:
        rows, columns = self.shape[-2:]
        inner = {"plan": (rows, columns), "f": (rows,), "cost_gradient": (rows,), "g": (columns,)}
        entries = np.empty((len(self.problems), *inner.get(name, ())), dtype=object)
        for i, problem in enumerate(self.problems):
            entries[i] = problem.field(name)
        return Rigorous.of(entries.reshape(self.shape[:-2] + entries.shape[1:]))

    def certificates(self) -> list[Any] | None:
        """The plan and potentials of each problem, if the claim looked at them."""
        if not any(problem.choice_matters for problem in self.problems):
            return None

        def export(solution: Any) -> list[Any]:
            parts = (solution.plan, solution.f, solution.g)
            return [each(lambda x: Fraction(int(x.p), int(x.q)), part).tolist() for part in parts]

        return [export(p.solution) if p.choice_matters else [] for p in self.problems]

    def adopt(self, certificates: list[Any]) -> None:
        """Uses stored plans and potentials, once they are shown to be optimal."""
        from otcheck.rigorous.rational_ot import is_certificate

        for problem, stored in zip(self.problems, certificates, strict=True):
            if not stored:
                continue
            plan, f, g = (each(lambda x: Number.of(x).value, part).tolist() for part in stored)
            r, c, M = problem.inputs
            solvable = problem.rational and not problem.obstacle
            if not (solvable and is_certificate(r, c, M, plan, f, g)):
                raise InvalidWitnessError("a stored transport plan is not an optimal one.")
            cost = problem.solution.cost
            problem.solution = SimpleNamespace(cost=cost, plan=plan, f=f, g=g)

    def cross_checks(self) -> list[CrossCheck]:
        return [check for problem in self.problems for check in problem.cross_checks()]
