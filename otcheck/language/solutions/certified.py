"""Transport on rigorous numbers: rational where the inputs are, enclosed otherwise."""

from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from otcheck.errors import InputError, SolverError
from otcheck.language.arrays.base import Shape
from otcheck.language.arrays.rigorous import Rigorous
from otcheck.language.atom import InvalidWitnessError, SecondOpinion
from otcheck.language.literals import each
from otcheck.language.solutions.outside import cross_check
from otcheck.rigorous.number import ONE, UNDEFINED, UNKNOWN, ZERO, Number, as_fraction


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
        if not isinstance(value, list):
            return self._number(value)
        entries = each(self._number, value)
        if name == "plan" and self.lam is not None:
            self._record_marginals(entries)
        return entries

    def _record_marginals(self, plan: np.ndarray) -> None:
        """One row and one column of a coupling are its marginals less the other entries."""
        row, column = (int(masses.astype(float).argmax()) for masses in (self.r, self.c))
        for i in (i for i in range(len(self.r)) if i != row):
            plan[i, column].origin = ("same", self.r[i] - sum(np.delete(plan[i], column), ZERO))
        for j, mass in enumerate(self.c):
            plan[row, j].origin = ("same", mass - sum(np.delete(plan[:, j], row), ZERO))

    def _number(self, value: Any) -> Number:
        return UNDEFINED if value is None else Number(value, self.doubtful)

    def second_opinions(self) -> list[SecondOpinion]:
        cost = self.field("cost")
        if not cost.finite:
            return []
        r, c, M = (part.astype(float) for part in (self.r, self.c, self.M))
        lam = None if self.lam is None else float(self.lam)
        return [partial(cross_check, float(cost), r, c, M, lam)]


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

    @property
    def span(self) -> int:
        """In bits, how small an entry of exp(-lam M) gets."""
        rates = (abs(float(p.lam * x)) for p in self.problems if p.lam for x in p.M.flat)
        return int(min(max((1.5 * x for x in rates if x >= 0), default=0), 1e18))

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
            return [each(as_fraction, part).tolist() for part in parts]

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

    def second_opinions(self) -> list[SecondOpinion]:
        return [ask for problem in self.problems for ask in problem.second_opinions()]
