"""Comparisons, connectives, and choices that depend on them."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from otcheck.errors import InputError
from otcheck.language.arrays.base import Shape
from otcheck.language.atom import Atom, Kind
from otcheck.language.expression import Expr, apply, like_numpy
from otcheck.language.tex import Binding, Tex

RELATIONS = {"<=": r"\le", "<": r"\lt", ">=": r"\ge", ">": r"\gt", "==": "=", "!=": r"\ne"}


@dataclass(frozen=True)
class Compare(Atom):
    name = "compare"
    takes = (Kind.NUMBER, Kind.NUMBER)
    gives = Kind.CONDITION
    entrywise = True
    relation: str

    def __post_init__(self) -> None:
        if self.relation not in RELATIONS:
            raise InputError(f"{self.relation!r} is not a relation.")

    def apply(self, *args: Any) -> Any:
        return args[0].compare(self.relation, args[1])

    def latex(self, *args: Tex) -> Tex:
        return Tex(f"{args[0]} {RELATIONS[self.relation]} {args[1]}", Binding.RELATION)


class Connective(Atom):
    takes: ClassVar[tuple[Kind, ...]] = (Kind.CONDITION, Kind.CONDITION)
    gives = Kind.CONDITION
    entrywise = True
    operation: ClassVar[str]

    def apply(self, *args: Any) -> Any:
        return args[0].map(self.operation, *args[1:])


class And(Connective):
    name, operation = "and", "both"

    def latex(self, *args: Tex) -> Tex:
        return Tex(r" \;\land\; ".join(arg.at(Binding.AND) for arg in args), Binding.AND)


class Or(Connective):
    name, operation = "or", "either"

    def latex(self, *args: Tex) -> Tex:
        return Tex(r" \;\lor\; ".join(arg.at(Binding.RELATION) for arg in args), Binding.OR)


class Not(Connective):
    name, operation = "not", "invert"
    takes = (Kind.CONDITION,)

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\neg {args[0].at(Binding.ATOM)}", Binding.RELATION)


class Given(Connective):
    """Implication entry by entry, with broadcasting."""

    name, operation = "given", "implies"

    def latex(self, *args: Tex) -> Tex:
        premise, conclusion = (arg.at(Binding.OR) for arg in args)
        return Tex(rf"{premise} \;\Rightarrow\; {conclusion}", Binding.IMPLIES)


class Implies(Given):
    name = "implies"

    def shape(self, *shapes: Shape) -> Shape:
        if shapes[0]:
            # x <= y => f(x) <= f(y) is seldom meant entry by entry, and that reading would
            # refute true claims.
            raise InputError(
                f"the assumption is an array of shape {shapes[0]}. Say what is meant: "
                "fn.all(assumption), fn.any(assumption) or fn.implies(..., entrywise=True)."
            )
        return shapes[1]


class Where(Atom):
    name = "where"
    takes = (Kind.CONDITION, Kind.NUMBER, Kind.NUMBER)
    entrywise = True

    def apply(self, *args: Any) -> Any:
        return args[0].map("select", *args[1:])

    def latex(self, *args: Tex) -> Tex:
        condition, yes, no = args
        return Tex(rf"\left[{yes} \;\text{{if}}\; {condition} \;\text{{else}}\; {no}\right]")


class Indicator(Atom):
    name = "indicator"
    takes = (Kind.CONDITION,)
    entrywise = True

    def apply(self, *args: Any) -> Any:
        (condition,) = args
        return condition.map("select", condition.constant(1), condition.constant(0))

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\mathbf{{1}}\left[{args[0]}\right]")


def implies(assumption: Any, conclusion: Any, *, entrywise: bool = False) -> Expr:
    """Only cases that meet the assumption are admissible, and they must meet the conclusion.

    With `entrywise`, each entry of an array of assumptions guards its own entry of the conclusion.
    """
    return apply(Given() if entrywise else Implies(), assumption, conclusion)


@like_numpy(np.where)
def where(condition: Any, if_true: Any, if_false: Any) -> Expr:
    """Chooses entry by entry. The value that is not chosen may be undefined."""
    return apply(Where(), condition, if_true, if_false)


def indicator(condition: Any) -> Expr:
    """1 where the condition holds and 0 elsewhere."""
    return apply(Indicator(), condition)
