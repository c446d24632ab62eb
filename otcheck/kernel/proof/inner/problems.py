"""The parts of an inner problem, and the domains that its conditions describe."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.atoms.logic import And, Compare
from otcheck.kernel.meaning.atoms.optimisation import Minimize
from otcheck.kernel.meaning.atoms.products import Einsum
from otcheck.kernel.meaning.atoms.reductions import All, Sum
from otcheck.kernel.meaning.atoms.sources import Constant, Variable
from otcheck.kernel.meaning.domains import OPEN_ENDS, BuiltIn, Domain, describe
from otcheck.kernel.proof.inner.formulas import Term, Terms, below

_STRICT = (
    *("let", "add", "subtract", "multiply", "divide", "negative"),
    *("exp", "log", "sqrt", "sum", "mean"),
)
"""Atoms that are undefined somewhere if an entry of an argument is."""
_MIRRORED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<"}


class Problem:
    def __init__(self, terms: Terms, term: Term) -> None:
        atom: Any = term.atom
        require(isinstance(atom, Minimize), "a term is no inner problem.")
        self.terms, self.term, self.sign = terms, term, atom.sign
        *self.variables, self.objective, condition = term.args
        self.conditions = [x for x in _conjuncts(condition) if not _is_trivial(x)]
        """The conditions of the problem. Each must hold in every entry."""

    def at(self, term: Term, point: Sequence[Term]) -> Term:
        return self.terms.substituted(term, dict(zip(self.variables, point, strict=True)))

    def no_worse(self, x: Term, y: Term) -> Term:
        """The condition that x is at least as good a value of the objective as y."""
        return self.terms.compare(x, "<=" if self.sign == 1 else ">=", y)

    @property
    def implied(self) -> list[Term]:
        """Conditions that hold wherever the objective is defined. It ranges over no other point."""
        found = []
        for x in below([self.objective], lambda x: x.args if x.atom.name in _STRICT else ()):
            if x.atom.name == "divide" and x.args[1].free:
                found.append(self.terms.compare(x.args[1], "!=", self.terms.zero))
            elif x.atom.name == "sqrt" and x.free:
                found.append(self.terms.compare(x.args[0], ">=", self.terms.zero))
        return found


def _conjuncts(condition: Term) -> list[Term]:
    def parts(x: Term) -> tuple[Term, ...]:
        return x.args if isinstance(x.atom, And) or x.atom == All() else ()

    return [x for x in below([condition], parts) if not parts(x)]


def _is_trivial(condition: Term) -> bool:
    is_equation = condition.atom == Compare("==") and condition.args[0] is condition.args[1]
    return is_equation and number(condition.args[0]) is not None


def number(term: Term) -> Fraction | None:
    """The term's value, if it is one finite constant."""
    if isinstance(term.atom, Constant) and not term.atom.lengths:
        value = term.atom.values().item()
        return Fraction(value) if math.isfinite(value) else None
    return None


class Region:
    """What some conditions say of one variable by themselves: its ends, and its sums."""

    def __init__(self, variable: Term, conditions: Sequence[Term]) -> None:
        self.lo: Fraction | float = -math.inf
        self.hi: Fraction | float = math.inf
        self._lower: list[Term] = []
        self._upper: list[Term] = []
        self._open = [False, False]
        self._sums: dict[object, tuple[Term, Term]] = {}
        for condition, x, relation, y in comparisons(conditions):
            end = number(y) if x is variable else None
            if end is not None and relation in (">=", ">") and not self._lower:
                self.lo, self._lower, self._open[0] = end, [condition], relation == ">"
            elif end is not None and relation in ("<=", "<") and not self._upper:
                self.hi, self._upper, self._open[1] = end, [condition], relation == "<"
            elif end == self.lo and relation == "!=":
                self._lower.append(condition)
                self._open[0] = True
            elif relation == "==" and x.args == (variable,):
                self._sums[x.atom] = condition, y

    def domain(
        self, shape: tuple[Size, ...], others: Mapping[str, Domain]
    ) -> tuple[BuiltIn, list[Term]]:
        """A domain that holds each point of the region, and the conditions that it stands for."""
        arguments: dict[str, object]
        sums = {SUMS[x]: found for x, found in self._sums.items() if x in SUMS}
        mass = sums.get(None if len(shape) == 1 else 1)
        if self.lo == 0 and len(shape) in (1, 2) and mass and number(mass[1]) == 1:
            rows = {"rows": shape[0]} if shape[1:] else {}
            arguments = {"d": shape[-1], **rows, "positive": self._open[0]}
            return describe("Simplex", arguments), [*self._lower, mass[0]]
        if self.lo == 0 and not self._open[0] and len(shape) == 2 and {0, 1} <= sums.keys():
            a, b = (_law(sums[k][1], n, others) for k, n in zip((1, 0), shape, strict=True))
            if a and b:
                arguments = {"a": a, "b": b, "d": shape[0], "columns": shape[1]}
                return describe("Coupling", arguments), [*self._lower, sums[0][0], sums[1][0]]
        is_open = next(word for word, ends in OPEN_ENDS.items() if list(ends) == self._open)
        arguments = {"lo": self.lo, "hi": self.hi, "shape": shape, "open": is_open}
        return describe("Real", arguments), [*self._lower, *self._upper]


SUMS: dict[object, int | None] = {
    **{Sum(axis, False): axis for axis in (None, 0, 1)},
    Einsum("i->"): None,
    Einsum("ij->"): None,
    Einsum("ij->i"): 1,
    Einsum("ij->j"): 0,
}
"""The atoms that add entries up, with the axis along which they do."""


def comparisons(conditions: Sequence[Term]) -> Iterator[tuple[Term, Term, str, Term]]:
    """Each comparison, read both ways."""
    for condition in conditions:
        if isinstance(condition.atom, Compare):
            (x, y), relation = condition.args, condition.atom.relation
            yield condition, x, relation, y
            yield condition, y, _MIRRORED.get(relation, relation), x


def _law(term: Term, size: Size, domains: Mapping[str, Domain]) -> str | None:
    """The term's name, if it is a variable that ranges over the laws on so many points."""
    if isinstance(term.atom, Variable):
        known = domains[term.atom.label]._built_in
        if known and known.name == "Simplex" and known.shape == (size,):
            return term.atom.label
    return None
