"""Finite sums over an index, which sympy can evaluate for every length at once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.language import tex
from otcheck.language.arrays.base import Shape
from otcheck.language.arrays.floats import Floats
from otcheck.language.arrays.rigorous import Rigorous
from otcheck.language.atom import MAX_LENGTH, Atom, Kind, Size, length
from otcheck.language.atoms.sources import Constant, Sized, Variable, size_of
from otcheck.language.expression import Expr, apply, expression
from otcheck.language.tex import Binding, Tex
from otcheck.rigorous.number import UNDEFINED, UNKNOWN, Number


class SeriesIndex(Sized):
    """0, ..., size. In sympy it is a single symbol, so the size need not be known."""

    name = "series_index"
    symbolic_size = True

    def shape(self, *shapes: Shape) -> Shape:
        return (length(self.size) + 1,)

    def values(self) -> np.ndarray:
        return np.arange(length(self.size) + 1)

    def symbolic(self, *args: Any) -> Any:
        from otcheck.language.arrays.signs import INDEX
        from otcheck.language.arrays.symbols import Symbols

        return Symbols.of([INDEX])

    def latex(self, *args: Tex) -> Tex:
        return Tex(r"\mathsf{k}")


@dataclass(frozen=True)
class Series(Atom):
    name = "series"

    def kinds(self, count: int) -> tuple[Kind, ...]:
        """The term, the index, its last value, and the term's parts that do not use the index."""
        return (Kind.NUMBER,) * max(count, 3)

    def shape(self, *shapes: Shape) -> Shape:
        term, index, *fixed = shapes
        if term not in ((), index) or any(fixed):
            raise InputError("each term of a series must be a single number.")
        return ()

    def apply(self, *args: Any) -> Any:
        term, index, *_ = args
        return (term * term.constant(np.ones(index.shape, dtype=int))).sum()

    def symbolic(self, *args: Any) -> Any:
        return args[0].series(args[2])

    def latex(self, *args: Tex) -> Tex:
        term, index, last, *_ = args
        return Tex(rf"\sum_{{{index}=0}}^{{{last}}} {term.at(Binding.PRODUCT)}", Binding.SUM)


class Binomial(Atom):
    name = "binomial"
    takes = (Kind.NUMBER, Kind.NUMBER)
    entrywise = True

    def work(self, result: Shape, *shapes: Shape) -> int:
        return 20 * math.prod(result)

    def floats(self, *args: Any) -> Any:
        from scipy.special import binom

        n, k = (arg.data for arg in args)
        whole = (n == np.round(n)) & (k == np.round(k)) & (n >= 0) & (k >= 0)
        data = np.where(whole, binom(n, k), np.nan)
        return Floats.rounded(data, 1e-15 * n * data).losing(np.isinf(data))

    def rigorous(self, *args: Any) -> Any:
        def choose(n: Number, k: Number) -> Number:
            if not (n.exact and k.exact) or n.value > MAX_LENGTH:
                return UNKNOWN
            if any(x.value.q != 1 or x.value < 0 for x in (n, k)):
                return UNDEFINED
            value = Number.of(math.comb(int(n.value.p), int(k.value.p))).value
            return Number(value, n.doubtful or k.doubtful)

        return Rigorous(np.frompyfunc(choose, 2, 1)(*(arg.data for arg in args)))

    def symbolic(self, *args: Any) -> Any:
        return args[0].map("binomial", args[1])

    def latex(self, *args: Tex) -> Tex:
        return Tex(rf"\binom{{{args[0]}}}{{{args[1]}}}", tex.Binding.ATOM)


def check_series(steps: Sequence[Any]) -> None:
    """Refuses a series that would be summed over anything but the range that it shows."""
    indices: list[frozenset[int]] = []
    for position, step in enumerate(steps):
        below = frozenset[int]().union(*(indices[arg] for arg in step.args))
        if isinstance(step.atom, Series):
            term, index, last, *fixed = step.args
            atom, shown = steps[index].atom, steps[last].atom
            if not isinstance(atom, SeriesIndex) or shown != _limit(atom.size):
                raise step.error("the limit that a series shows is not that of its index.")
            if not below <= {index} or not _fixed_parts(steps, indices, term) <= set(fixed):
                raise step.error("each term of a series must be a single number.")
            below = frozenset()
        elif below and not step.atom.entrywise:
            raise step.error(f"the index of a series cannot be an argument of {step.atom.name}.")
        indices.append(frozenset([position]) if isinstance(step.atom, SeriesIndex) else below)
    if indices[-1]:
        raise steps[-1].error("the index of a series is used outside it.")


def _limit(size: Size) -> Atom:
    return Variable(size) if isinstance(size, str) else Constant((str(size),), ())


def _fixed_parts(steps: Sequence[Any], indices: list[frozenset[int]], term: int) -> set[int]:
    reached = {term}
    for position in range(term, -1, -1):
        if position in reached and indices[position]:
            reached.update(steps[position].args)
    return {position for position in reached if not indices[position]}


def series(term: Callable[[Expr], Any], last: Any) -> Expr:
    """term(0) + ... + term(last), where `last` is a Dim or a whole number."""
    index = apply(SeriesIndex(size_of(last)))
    body = expression(term(index))
    uses_index: dict[Expr, bool] = {}

    def visit(node: Expr) -> bool:
        if node not in uses_index:
            below = [visit(arg) for arg in node.args]
            uses_index[node] = isinstance(node.atom, SeriesIndex) or any(below)
            if any(below) and not node.atom.entrywise:
                raise InputError(
                    f"the index of a series cannot be an argument of {node.atom.name}. Write the "
                    "term with entrywise functions, as in p * fn.log(p / q), or take fn.arange(n) "
                    "as the index and add up with fn.sum and axis=."
                )
        return uses_index[node]

    fixed = [] if visit(body) else [body]
    varying = [node for node, uses in uses_index.items() if uses]
    fixed += [arg for node in varying for arg in node.args if not uses_index[arg]]
    return apply(Series(), body, index, last, *fixed)


def binomial(n: Any, k: Any) -> Expr:
    """n choose k, for whole numbers."""
    return apply(Binomial(), n, k)
