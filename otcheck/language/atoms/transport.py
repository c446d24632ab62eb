"""Exact and entropic transport as atoms: a solver call, and the fields of its result."""

import math
from dataclasses import dataclass
from typing import Any

from otcheck.errors import InputError
from otcheck.language.arrays.base import Shape
from otcheck.language.atom import Atom, Kind, NoMeaningError, SecondOpinion
from otcheck.language.expression import Expr, apply
from otcheck.language.solutions import certified, searched
from otcheck.language.tex import Binding, Tex, call


class Transport(Atom):
    """Its shape is the plan's. Leading axes of the arguments broadcast."""

    gives = Kind.SOLUTION
    needs = "Each marginal must be non-negative with mass 1, the costs finite, and any lam > 0. "

    def shape(self, *shapes: Shape) -> Shape:
        r, c, M, *lam = shapes
        if not r or not c or M[-2:] != (r[-1], c[-1]):
            raise InputError(
                f"marginals of shapes {r} and {c} do not match a cost matrix of shape {M}."
            )
        return super().shape(r[:-1], c[:-1], M[:-2], *lam) + M[-2:]

    def work(self, result: Shape, *shapes: Shape) -> int:
        return math.prod(result) * max(4, sum(result[-2:]) // 4)

    def floats(self, *args: Any) -> Any:
        return searched.Solutions(self.shape(*(arg.shape for arg in args)), *args)

    def rigorous(self, *args: Any) -> Any:
        return certified.Solutions(self.shape(*(arg.shape for arg in args)), *args)

    def symbolic(self, *args: Any) -> Any:
        raise NoMeaningError(self.name)

    def failures(self, result: Any) -> Any:
        return result.failed

    def second_opinions(self, result: Any) -> list[SecondOpinion]:
        return result.second_opinions()

    def latex(self, *args: Tex) -> Tex:
        return Tex("", parts=tuple(arg.text for arg in args))


class ExactOT(Transport):
    name = "exact_ot"
    takes = (Kind.NUMBER,) * 3

    def choice(self, result: Any) -> Any:
        return result.certificates()

    def chosen(self, choice: Any, *args: Any) -> Any:
        result = self.rigorous(*args)
        result.adopt(choice)
        return result


class Sinkhorn(Transport):
    name = "sinkhorn"
    takes = (Kind.NUMBER,) * 4


FIELDS = {
    # The symbol of each field, and the axes of the plan that it keeps.
    "cost": ("d", ()),
    "objective": ("F", ()),
    "marginal_error": (r"\mathrm{residual}", ()),
    "plan": ("P", (-2, -1)),
    "f": ("f", (-2,)),
    "g": ("g", (-1,)),
    "cost_gradient": (r"\nabla d", (-2,)),
}


@dataclass(frozen=True)
class Field(Atom):
    name = "field"
    needs = "Sinkhorn's potentials and gradient need marginals without zeros. "
    takes = (Kind.SOLUTION,)
    field: str

    def __post_init__(self) -> None:
        if self.field not in FIELDS:
            raise InputError(f"a solver's result has no field {self.field!r}.")

    def shape(self, *shapes: Shape) -> Shape:
        (plan,) = shapes
        return plan[:-2] + tuple(plan[axis] for axis in FIELDS[self.field][1])

    def apply(self, *args: Any) -> Any:
        return args[0].field(self.field)

    def latex(self, *args: Tex) -> Tex:
        r, c, M, *lam = args[0].parts
        power = lam[0] if lam else "" if self.field == "cost" else r"\ast"
        head = f"{FIELDS[self.field][0]}_{{{M}}}" + (f"^{{{power}}}" if power else "")
        return Tex(call(head, r, c).text, Binding.ATOM)


class ExactResult:
    """The fields of `fn.exact_ot`. Plan and potentials are optimal ones, among possibly many."""

    def __init__(self, solution: Expr) -> None:
        self._solution = solution

    def _field(self, name: str) -> Expr:
        return apply(Field(name), self._solution)

    @property
    def cost(self) -> Expr:
        """<P, M>."""
        return self._field("cost")

    @property
    def plan(self) -> Expr:
        return self._field("plan")

    @property
    def potentials(self) -> tuple[Expr, Expr]:
        return self._field("f"), self._field("g")

    def __repr__(self) -> str:
        return "a solver's result (pick a field, such as .cost)"


class SinkhornResult(ExactResult):
    """The fields of `fn.sinkhorn`. Potentials are defined for r > 0, with f summing to 0."""

    @property
    def objective(self) -> Expr:
        """<P, M> - H(P) / lam."""
        return self._field("objective")

    @property
    def marginal_error(self) -> Expr:
        """The l1 error of the plan's marginals: 0, but for the float solver's rounding."""
        return self._field("marginal_error")

    @property
    def cost_gradient(self) -> Expr:
        """The gradient of `cost` in r, summing to 0. Defined for r > 0."""
        return self._field("cost_gradient")


def exact_ot(r: Any, c: Any, M: Any) -> ExactResult:
    """min <P, M> over the couplings P of r and c."""
    return ExactResult(apply(ExactOT(), r, c, M))


def sinkhorn(r: Any, c: Any, M: Any, *, lam: Any) -> SinkhornResult:
    """min <P, M> - H(P) / lam over the couplings P of r and c."""
    return SinkhornResult(apply(Sinkhorn(), r, c, M, lam))
