"""The axes of each step, when some sizes are symbolic.

The atoms' own shape rules run on a stand-in for each range, longer than any fixed length. Those
rules copy a length, compare two, or broadcast a 1, so what they find holds at every size. An atom
that computes with a length has a rule of its own here, or is refused where it meets a stand-in.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.kernel.meaning.arrays import axes_of
from otcheck.kernel.meaning.atom import Atom, NoMeaningError, Size
from otcheck.kernel.meaning.atoms.iteration import HistoryShape
from otcheck.kernel.meaning.atoms.lanes import Along
from otcheck.kernel.meaning.atoms.products import Einsum
from otcheck.kernel.meaning.atoms.reductions import Reduction
from otcheck.kernel.meaning.atoms.transport import Transport
from otcheck.kernel.meaning.sizes import evaluated, names, polynomial, written
from otcheck.kernel.meaning.statement import Statement, Step
from otcheck.kernel.proof.naming import SIGN
from otcheck.kernel.proof.symbols import Axis, Symbols, indices, size
from otcheck.kernel.proof.terms import Relation, zero
from otcheck.kernel.proof.work import spend

MAX_FIXED = 64
Shape = tuple[int, ...]

SAMPLES, PAIRS, OUTCOMES = "samples", "pairs of samples", "a table's outcomes"
"""The axes of tuples. The first two are up to order, and the last stands for several axes."""
_WEIGHTED = ("expectation", "probability", "tail")
_ALONG = ("cumsum_along", "cumprod", "roll", "sort", "quantile")
_IN_ANY_ORDER = (
    *("max", "min", "any", "all", "linf", "index", "transpose", "stack", "outer"),
    *("neighbours", "worst_excess_risk", "convex", "convex_derivative"),
)


class MissingSizeError(NoMeaningError):
    """A step has a length that would be a range, if it were among the general sizes."""

    def __init__(self, atom: str, length: Size) -> None:
        super().__init__(f"{atom} with the length {length}")
        self.length = length


def axis_of(size: Size, sizes: Mapping[Size, Axis]) -> Axis:
    """A formula is a sort of its own, or else a number because its Dims are.

    Failing both, a product of Dims is their ranges together, in the order of their sorts.
    """
    axis = sizes.get(size) or evaluated(size, {n: x for n, x in sizes.items() if type(x) is int})
    if isinstance(axis, str) and list(polynomial(axis).values()) == [1]:
        factors: list[Any] = [sizes.get(name) for name in names(axis)]
        if all(isinstance(factor, tuple) for factor in factors):
            return indices(sorted(factors))
    if isinstance(axis, str) or (isinstance(axis, int) and axis < 1):
        raise NoMeaningError(f"the size {size}")
    return axis


def variable_axes(symbols: Symbols, domain: Any, sizes: Mapping[Size, Axis]) -> tuple[Axis, ...]:
    """The axes of a variable's parameters. Those of a FunctionTable are one range of tuples."""
    if (table := domain._built_in) and table.name == "FunctionTable":
        return (
            symbols.tuples(*(sizes.get(table.arguments[x], 0) for x in ("variables", "points"))),
        )
    return tuple(axis_of(n, sizes) for n in domain.parameter_shape)


class Shapes:
    def __init__(self, symbols: Symbols, statement: Statement, sizes: Mapping[Size, Axis]) -> None:
        spend(10 * len(statement.steps))
        self._symbols, self._statement, self._sizes = symbols, statement, sizes
        self._ranges: dict[int, Axis] = {}
        self._stand_ins: dict[tuple[Axis, str | None], int] = {}
        self._shapes: list[Any] = []
        self.long_enough: list[Relation] = []
        """The shapes are right at the sizes that satisfy these."""
        for position, step in enumerate(statement.steps):
            shapes = [self._shapes[i] for i in step.args]
            try:
                if step.atom.name == "svdvals" and self._is_oblong(*shapes):
                    self._shapes.append(self._of_oblong(position, *shapes))
                else:
                    self._shapes.append(self._shape(step.atom, shapes))
                self._refuse_orders(step, shapes)
            except NoMeaningError as error:
                error.locate(statement, position)
                raise

    def axes(self, *steps: int) -> tuple[Axis, ...]:
        """The axes of these steps, broadcast together."""
        shape: Any = np.broadcast_shapes(*(self._shapes[step] for step in steps))
        return tuple(self._ranges.get(n, int(n)) for n in shape)

    def _length(self, axis: Axis, kind: str | None = None) -> int:
        if isinstance(axis, int):
            return axis
        n = self._stand_ins.setdefault((axis, kind), MAX_FIXED + 1 + len(self._stand_ins))
        self._ranges[n] = axis
        return n

    def _shape(self, atom: Any, shapes: list[Any]) -> Any:
        try:
            own = self._of_source(atom) if not shapes else self._of_tuples(atom, *shapes)
            if own is None and shapes:
                own = self._of_lengths(atom, *shapes)
            shape = atom.shape(*shapes) if own is None else own
        except (InputError, ValueError):
            raise NoMeaningError(f"{atom.name} on arrays of these shapes") from None
        if symbolic := self._ranges.keys() & {n for other in shapes for n in other}:
            self._refuse_positions(atom, shapes[0])
        symbolic |= self._ranges.keys() & set(own or ())
        fixed = [n for n in shape if n not in symbolic] + [len(shapes) or 1]
        fixed += [len(x) for x in getattr(atom, "key", ()) if type(x) is tuple]
        if not all(0 < n <= MAX_FIXED for n in fixed):
            raise NoMeaningError(f"{atom.name} at fixed positions of a long or a symbolic axis")
        return shape if hasattr(shape, "fields") or hasattr(shape, "parts") else tuple(shape)

    def _is_oblong(self, shape: Shape) -> bool:
        """Whether it is one matrix, of which it is not known which axis is the shorter."""
        return len(set(shape)) == len(shape) == 2 and not self._ranges.keys().isdisjoint(shape)

    def _of_oblong(self, position: int, shape: Shape) -> Shape:
        """No range counts its singular values. So a statement may read the first one alone.

        Or it may reduce them in ways that heed neither their order nor zeros among them.
        """
        readers = [step.atom for step in self._statement.steps if position in step.args]
        if all(x.name == "index" and getattr(x, "parts", None) == (0,) for x in readers):
            return (1,)
        reductions = (x for x in readers if isinstance(x, Reduction) and axes_of(x.axis, 1))
        if sum(x.name in ("sum", "l1", "l2", "max", "linf") for x in reductions) == len(readers):
            return shape[1:]
        raise NoMeaningError("svdvals of a matrix that is not square")

    def _of_source(self, atom: Any) -> Any:
        if atom.name == "variable":
            domain: Any = self._statement.domains[atom.label]
            if domain._built_in.name == "FunctionTable":
                (axis,) = variable_axes(self._symbols, domain, self._sizes)
                return [self._length(axis, OUTCOMES)]
            return list(map(self._size, domain.shape))
        if atom.name in ("ones", "zeros", "eye", "arange"):
            return [self._size(atom.size)] * (2 if atom.name == "eye" else 1)
        return None

    def _size(self, size: Size) -> int:
        axis = axis_of(size, self._sizes)
        if isinstance(axis, int) and axis > MAX_FIXED:
            raise NoMeaningError(f"a fixed length above {MAX_FIXED}")
        return self._length(axis)

    def _tuples(self, draws: int, points: int, kind: str) -> int:
        axes = (self._ranges.get(n, n) for n in (draws, points))
        return self._length(self._symbols.tuples(*axes), kind)

    def _of_tuples(self, atom: Any, *shapes: Any) -> Any:
        """The rules of the atoms that count tuples. A ValueError says that shapes do not fit."""
        m = self._size(atom.m) if hasattr(atom, "m") else 0
        match atom.name, *shapes:
            case "sample_law", (points,):
                return [self._tuples(m, points, SAMPLES)]
            case "sample_means", (rows, points):
                return [self._tuples(m, points, SAMPLES), rows]
            case "neighbours", (points,), (s, *rest) if s == self._tuples(m, points, SAMPLES):
                return [self._length(indices(map(self._ranges.get, (s, m, points))), PAIRS), *rest]
            case "expected_rademacher", (points,), (_, columns, *rest) if columns == points:
                return rest
            case "least_over_maps" | "greatest_over_maps", variable, (), ():
                return HistoryShape.of(1, [(), variable, ()])
            case "rademacher", (_, draws, *rest):
                if draws in self._ranges:
                    self._tuples(draws, self._length((SIGN,)), SAMPLES)
                return rest
            case "product_law", (draws, points):
                return [self._tuples(draws, points, OUTCOMES)]
            case "bounded_differences", (s,) if s == self._length(self._ranges.get(s, 0), OUTCOMES):
                return [self._length(self._symbols.parts(self._ranges.get(s, (0,)))[0])]
        if hasattr(atom, "m") or atom.name in ("rademacher", "product_law", "bounded_differences"):
            raise ValueError
        return None

    def _of_lengths(self, atom: Any, *shapes: Any) -> Any:
        """The rules of the atoms that compute with a length."""
        is_symbolic = not self._ranges.keys().isdisjoint(n for shape in shapes for n in shape)
        if atom.name in ("iterate", "scan"):
            return self._of_history(atom, *shapes)
        if atom.name == "last":
            return atom.shape(*shapes)
        if atom.name == "trajectory":
            return [self._computed(atom, shapes[0].states), *atom.shape(*shapes)[1:]]
        if atom.name == "index" and is_symbolic:
            return self._of_index(atom, *shapes)
        if atom.name == "concatenate" and is_symbolic:
            return self._of_concatenation(atom, *shapes)
        if atom.name == "reshape" and is_symbolic:
            return self._of_reshape(atom, *shapes)
        if atom.name == "kron":
            atom.shape(*shapes)
            return [self._product(*pair) for pair in zip(*shapes, strict=True)]
        if atom.name == "partial_trace":
            spaces = list(map(self._size, atom.dims))
            if shapes[0] != (self._product(*spaces),) * 2:
                raise ValueError
            return [self._product(*spaces[: atom.axis], *spaces[atom.axis + 1 :])] * 2
        return None

    def _product(self, *lengths: int) -> int:
        """The axis that runs through these, row by row. They are all ranges, or all written out."""
        factors = [n for n in lengths if n != 1]
        if all(self._stand_ins.get((self._ranges.get(n, 0), None)) == n for n in factors):
            return self._length(indices(self._ranges[n] for n in factors) or 1)
        if math.prod(factors) > MAX_FIXED:
            raise NoMeaningError("a product of lengths that are not all ranges, nor all short")
        return math.prod(factors)

    def _computed(self, atom: Atom, length: Size) -> int:
        try:
            return self._size(length)
        except NoMeaningError:
            raise MissingSizeError(atom.name, length) from None

    def _of_concatenation(self, atom: Any, *shapes: Shape) -> list[int]:
        if atom.axis is None and any(len(shape) != 1 for shape in shapes):
            raise NoMeaningError("concatenate of flattened arrays")
        found, k = list(atom.shape(*shapes)), atom.place(len(shapes[0]))
        lengths = [shape[k] for shape in shapes]
        if not self._ranges.keys().isdisjoint(lengths):
            found[k] = self._computed(atom, _plus(*map(self._name, lengths)))
        elif found[k] > MAX_FIXED:
            raise NoMeaningError(f"a fixed length above {MAX_FIXED}")
        return found

    def _of_history(self, atom: Any, *shapes: Any) -> Any:
        """Its number of states is left as a size, since only a trajectory needs a range for it."""
        if atom.name == "iterate":
            history, steps = replace(atom, times=0).shape(*shapes), atom.times
        else:
            history, steps = atom.shape(*shapes), self._name(shapes[-1][0])
        history.states = _plus(steps, 1)
        return history

    def _of_index(self, atom: Any, shape: Shape) -> list[int]:
        atom.shape(shape)
        lengths, found = iter(shape), []
        for part in spelled_out(atom.parts, len(shape)):
            n = 1 if part is None else next(lengths)
            if isinstance(part, list):
                raise NoMeaningError("index by a list of positions")
            if part is None or part == slice(None):
                found.append(n)
            elif n not in self._ranges:
                found += [len(range(n)[part])] if isinstance(part, slice) else []
            elif isinstance(part, slice):
                found.append(self._of_slice(atom, part, n))
            else:
                self._name(n)
                if (least := max(part + 1, -part)) > 1:
                    self.long_enough.append(Relation(size(self._ranges[n]) - least))
        return found

    def _of_slice(self, atom: Atom, part: slice, n: int) -> int:
        """All of a range backwards, or all but a few entries at its ends, if that is a range."""
        name, start, stop = self._name(n), part.start or 0, part.stop or 0
        if part == slice(None, None, -1):
            return n
        is_trimmed = part.step in (None, 1) and start >= 0 and (part.stop is None or stop < 0)
        if (
            is_trimmed
            and (found := self._computed(atom, _plus(name, stop - start))) in self._ranges
        ):
            return found
        raise NoMeaningError("index by a slice whose length is no range")

    def _of_reshape(self, atom: Any, shape: Shape, *vectors: Shape) -> list[int]:
        """Only between ranges. A length of -1 stands for the ranges that the others leave over."""
        lengths = [n for (n,) in vectors]
        if not (shape and self._ranges.keys() >= {*shape, *lengths}):
            raise NoMeaningError("reshape of an array of any size")
        source = indices([self._ranges[self._product(*shape)]])
        if atom.axis is None:
            target = self._ranges.get(self._product(*lengths), 1)
            self.long_enough.append(zero(size(source) - size(target)))
            return lengths
        k = Along(atom.axis).place(len(lengths) + 1)
        first, last = (indices(map(self._ranges.get, x)) for x in (lengths[:k], lengths[k:]))
        rest = source[len(first) : len(source) - len(last)]
        if not rest or first + rest + last != source:
            raise NoMeaningError("reshape with a length of -1 that is no product of ranges")
        return [*lengths[:k], self._length(rest), *lengths[k:]]

    def _name(self, n: int) -> Size:
        """The size that a length stands for. Tuples, whose positions are not known, have none."""
        if n not in self._ranges:
            return n
        axis = self._ranges[n]
        found = [name for name, x in self._sizes.items() if x == axis]
        if not found or self._stand_ins.get((axis, None)) != n:
            raise NoMeaningError("a position among samples, or in a flattened array")
        return found[0]

    def _refuse_orders(self, step: Step, shapes: list[Shape]) -> None:
        """An axis of tuples has other entries than the statement's, so few atoms may touch it.

        A row of samples stands for all of its orders, which changes no entry or extreme. It changes
        a sum, unless that is against the law of the samples, which the orders share out.
        The outcomes of a table are exact, but have lost their axes.
        """
        kinds = {n: kind for (_, kind), n in self._stand_ins.items() if kind}
        if not (found := {kinds[n] for shape in shapes for n in shape if n in kinds}):
            return
        atom, is_law = step.atom, [self._is_sample_law(arg) for arg in step.args]
        if OUTCOMES in found:
            fits = _may_read_outcomes(atom, shapes)
        elif any(is_law):
            fits = _may_read_law(atom, shapes, is_law)
        elif atom.entrywise or atom.name in _IN_ANY_ORDER:
            fits = True
        else:
            fits = kinds.keys().isdisjoint(_summed_lengths(atom, shapes))
        if not fits:
            raise NoMeaningError(f"{atom.name} over {min(found)}")

    def _is_sample_law(self, position: int) -> bool:
        while (step := self._statement.steps[position]).atom.name == "let":
            (position,) = step.args
        return step.atom.name == "sample_law"

    def _refuse_positions(self, atom: Any, shape: Any) -> None:
        """Even a step whose entries are never read must have its shape at every size."""
        is_flattened = atom.name in _ALONG and atom.axis is None and len(shape) != 1
        if is_flattened:
            raise NoMeaningError(f"{atom.name} of an array of any size")
        if atom.name in ("diag", "svdvals") and len(set(shape[-2:])) > 1:
            raise NoMeaningError(f"{atom.name} of a matrix that is not square")


def _plus(*lengths: Size) -> Size:
    terms = Counter[tuple[str, ...]]()
    for length in lengths:
        terms.update(polynomial(length))
    return written(terms)


def _may_read_outcomes(atom: Atom, shapes: list[Shape]) -> bool:
    """Whether the step treats tables on the same outcomes alike, however their axes are laid."""
    lengths = {n for shape in shapes for n in shape}
    if len(lengths) != 1 or max(map(len, shapes)) != 1:
        return False
    if isinstance(atom, Reduction):
        return atom.axis is None and not atom.keepdims
    return atom.entrywise or atom.name in (*_WEIGHTED, "bounded_differences")


def _may_read_law(atom: Atom, shapes: list[Shape], is_law: list[bool]) -> bool:
    """Whether the step only names a law of samples, or takes a mean against it."""
    if atom.name == "let":
        return True
    if any(is_law[1:]):
        return False
    if atom.name in ("matmul", "dot"):
        return len(shapes[-1]) <= 2
    return atom.name in _WEIGHTED


def _summed_lengths(atom: Atom, shapes: list[Shape]) -> Sequence[int]:
    """The lengths of the axes along which a step may add entries up."""
    if isinstance(atom, Reduction):
        shape = np.broadcast_shapes(*shapes)
        return [shape[k] for k in axes_of(atom.axis, len(shape))]
    if atom.name in ("matmul", "dot"):
        return shapes[0][-1:]
    if atom.name in _WEIGHTED:
        return shapes[0]
    if isinstance(atom, Einsum):
        words, _, summed = atom.letters(*map(len, shapes))
        pairs = (x for both in zip(words, shapes, strict=True) for x in zip(*both, strict=True))
        # A letter twice in one operand takes a diagonal, on which two orders of a sample differ.
        diagonals = {x for word in words for x in word if word.count(x) > 1}
        return [n for letter, n in pairs if letter in summed or letter in diagonals]
    if isinstance(atom, Transport):
        # Its leading axes only list separate problems.
        return shapes[2][-2:]
    if atom.name == "field":
        # The step that it reads has been judged.
        return []
    return [n for shape in shapes for n in shape]


def spelled_out(parts: tuple[Any, ...], ndim: int) -> tuple[Any, ...]:
    """An index with a part for each axis, and None for each new one."""
    skipped = (slice(None),) * (ndim - sum(x not in (None, ...) for x in parts))
    k = parts.index(...) if ... in parts else len(parts)
    return parts[:k] + skipped + parts[k + 1 :]
