"""Formulas whose equal parts are one object, with shapes that hold at every size."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from otcheck.errors import InputError
from otcheck.kernel.checks import require
from otcheck.kernel.meaning.arrays import axes_of
from otcheck.kernel.meaning.atom import Atom, Field, NoMeaningError
from otcheck.kernel.meaning.atoms.arithmetic import Abs, Add, Divide, Multiply, Sqrt, Subtract
from otcheck.kernel.meaning.atoms.iteration import Trajectory
from otcheck.kernel.meaning.atoms.products import RunningProduct, RunningSum
from otcheck.kernel.meaning.atoms.reductions import Max, Reduction, Sum
from otcheck.kernel.meaning.atoms.scopes import Binder, BoundVariable
from otcheck.kernel.meaning.atoms.sources import Arange, Constant, Let, Ones, Variable
from otcheck.kernel.meaning.atoms.structure import Index
from otcheck.kernel.meaning.domains import Domain
from otcheck.kernel.meaning.sizes import MAX_LENGTH, Size, names, polynomial, written
from otcheck.kernel.meaning.statement import Statement, Step
from otcheck.kernel.proof.shapes import spelled_out
from otcheck.kernel.proof.work import spend

Shape = tuple[Size, ...]
WHOLE = ("slice", None, None, None)
LANEWISE = ("cumsum_along", "cumprod", "argmin", "argmax", "sort", "argsort")
ON_ROWS = ("function", "function_gradient", "projection")
OF_A_FUNCTION = ("convex", "convex_derivative", "monotone", *ON_ROWS)
"""Atoms that apply their first argument to each entry of their second, or along its last axis."""
OF_MATRICES = ("trace", "det", "inv", "eigvalsh", "matrix_difference")
"""Atoms that work on the last two axes, for each matrix of a stack on its own."""
_COPYING = (
    *("bound", "matmul", "dot", "outer", "transpose", "stack", "einsum", "gather", "cumsum"),
    *("logdet", "expectation", "probability", *OF_MATRICES),
)
"""Atoms whose rules for shapes only copy a length, compare two, or broadcast a 1."""


@dataclass(frozen=True, eq=False)
class Node:
    atom: Any
    args: tuple[Node, ...]
    bound: frozenset[Node]
    """The bound variables that are free in its arguments."""
    is_timed: bool
    """Whether it, or any part of it, has a size in T or reads the clock."""

    @property
    def free(self) -> frozenset[Node]:
        return frozenset([self]) if isinstance(self.atom, BoundVariable) else self.bound


class Formulas:
    """The formulas in some variables and the `clock`, a further one by which invariants count."""

    def __init__(self, domains: Mapping[str, Domain], horizon: str, clock: str) -> None:
        self.domains, self.horizon, self.clock = domains, horizon, clock
        self._nodes: dict[tuple[Atom, tuple[Node, ...]], Node] = {}
        self._shapes: dict[Node, Shape | None] = {}

    def node(self, atom: Atom, *args: Node) -> Node:
        if (atom, args) not in self._nodes:
            spend(1 + len(args))
            count, results = atom.groups(len(args)) if isinstance(atom, Binder) else (0, 0)
            inside = frozenset[Node]().union(*(x.free for x in args[: count + results]))
            bound = inside.difference(args[:count]).union(
                *(x.free for x in args[count + results :])
            )
            is_timed = atom == Variable(self.clock) or self.horizon in self._dims(atom)
            is_timed = is_timed or any(x.is_timed for x in args)
            self._nodes[atom, args] = Node(atom, args, bound, is_timed)
        return self._nodes[atom, args]

    def _dims(self, atom: Atom) -> list[str]:
        if isinstance(atom, Variable) and atom.label in self.domains:
            return self.domains[atom.label].dims()
        return names(atom.sizes())

    def number(self, n: int) -> Node:
        return self.node(Constant((str(n),), ()))

    def plus(self, name: str, n: int) -> Node:
        variable = self.node(Variable(name))
        operation = Add() if n > 0 else Subtract()
        return self.node(operation, variable, self.number(abs(n))) if n else variable

    def read(self, steps: Sequence[Step]) -> list[Node]:
        """Like steps become one, so none may be a choice, such as one of two optimal plans."""
        nodes: list[Node] = []
        for step in steps:
            args = [nodes[i] for i in step.args]
            if isinstance(step.atom, Field) and step.atom.field in args[0].atom.ambiguous:
                raise NoMeaningError(f"the {step.atom.field} of a solver, which is not unique")
            nodes.append(self.plain(step.atom, *args))
        bound = [x for x, s in zip(nodes, steps, strict=True) if isinstance(s.atom, BoundVariable)]
        require(len(set(bound)) == len(bound), "a bound variable is written twice.")
        return nodes

    # Shapes.

    def excess(self, size: Size) -> int | None:
        """The k of a length T + k. None for a length without T."""
        if self.horizon not in names(size):
            return None
        terms = dict(polynomial(size))
        if terms.pop((self.horizon,), 0) != 1 or terms.keys() - {()}:
            raise NoMeaningError(f"the size {size}")
        return terms.get((), 0)

    def times(self, x: Node) -> dict[int, int]:
        """The axes of time, each with its `excess`."""
        found = ((axis, self.excess(size)) for axis, size in enumerate(self.shape(x) or ()))
        return {axis: k for axis, k in found if k is not None}

    def shape(self, x: Node) -> Shape | None:
        """None if it is not known. Such an array has no axis of time."""
        if x not in self._shapes:
            shape = None
            with suppress(InputError):
                shape = self._shape(x.atom, x.args, [self.shape(arg) for arg in x.args])
            if shape is None and (
                self.horizon in self._dims(x.atom) or any(map(self.times, x.args))
            ):
                raise NoMeaningError(f"{x.atom.name} along the horizon")
            self._shapes[x] = shape
        return self._shapes[x]

    def known_shape(self, x: Node) -> Shape:
        if (shape := self.shape(x)) is None:
            raise NoMeaningError(f"{x.atom.name} beside an array along the horizon")
        return shape

    def _shape(self, atom: Any, args: Sequence[Node], shapes: list[Any]) -> Shape | None:
        if atom == Variable(self.clock):
            return ()
        if atom.name == "variable":
            domain = self.domains[atom.label]
            is_table = domain._built_in is None or domain._built_in.name == "FunctionTable"
            return None if is_table or domain.parameter_name else tuple(domain.shape)
        if atom.name in ("ones", "zeros", "arange", "eye"):
            return (atom.size,) * (2 if atom.name == "eye" else 1)
        if atom.name in OF_A_FUNCTION:
            if not (points := shapes[1]) or atom.name not in ON_ROWS:
                return points
            if self.excess(points[-1]) is not None:
                return None
            return points[:-1] if atom.name == "function" else points
        if None in shapes:
            return None
        if atom.name == "index":
            return self._indexed(atom, shapes[0])
        if atom.name == "reshape" and atom.axis is None and all(len(x) == 1 for x in shapes[1:]):
            return self._reshaped(shapes[0], tuple(n for (n,) in shapes[1:]))
        if atom.name in ("iterate", "scan"):
            # A history is no array. Its one length is the number of its states.
            _by_stand_ins(replace(atom, times=0) if atom.name == "iterate" else atom, shapes)
            return (_longer(atom.times if atom.name == "iterate" else shapes[-1][0], 1),)
        if atom.name in ("trajectory", "last") and args[0].atom.name in ("iterate", "scan"):
            part = self.known_shape(args[0].args[: args[0].atom.parts][atom.part])
            return (*shapes[0], *part) if atom.name == "trajectory" else part
        is_lanewise = atom.name in LANEWISE and (atom.axis is not None or len(shapes[0]) == 1)
        if atom.entrywise or isinstance(atom, Reduction | Constant) or atom.name in _COPYING:
            return _by_stand_ins(atom, shapes)
        return _by_stand_ins(atom, shapes) if is_lanewise else None

    def _reshaped(self, source: Shape, target: Shape) -> Shape | None:
        """Known only if it regroups the same factors, none of which is the horizon."""
        old, new = (sorted(f for n in x for f in str(n).split(" * ")) for x in (source, target))
        are_plain = all((f.isidentifier() or f.isdigit()) and f != self.horizon for f in old)
        return target if old == new and are_plain else None

    def _indexed(self, atom: Index, shape: Shape) -> Shape | None:
        """Time may lose a few rows at its ends. Any other axis of unknown length stays or goes."""
        atom.shape(tuple(n if isinstance(n, int) else MAX_LENGTH for n in shape))
        if any(isinstance(part, list) for part in atom.parts):
            return None
        lengths, found = iter(shape), list[Size]()
        for part in spelled_out(atom.parts, len(shape)):
            n = 1 if part is None else next(lengths)
            if part is None or part == slice(None):
                found.append(n)
            elif isinstance(part, slice) and isinstance(n, int):
                found.append(len(range(n)[part]))
            elif isinstance(part, slice):
                start, stop = part.start or 0, part.stop or 0
                trims = part.step in (None, 1) and start >= 0 and (part.stop is None or stop < 0)
                if not trims or self.excess(n) is None:
                    return None
                found.append(_longer(n, stop - start))
        return tuple(found)

    # Atoms that are written by others where they meet time. Each case repeats an atom's `apply`.

    def plain(self, atom: Any, *args: Node) -> Node:
        if isinstance(atom, Let):
            return args[0]
        if atom.name == "series_index" and self.excess(atom.size) is not None:
            return self.node(Arange(_longer(atom.size, 1)))
        if not any(x.is_timed and self.times(x) for x in args):
            return self.node(atom, *args)
        if atom.name == "series":
            term, index = map(self.known_shape, args[:2])
            require(term in ((), index), "a term of a series is not a number.")
            each = args[0] if term else self.node(Multiply(), args[0], self.node(Ones(index[0])))
            return self.plain(Sum(), each)
        if atom.name == "last":
            return self.node(Index((-1,)), self.node(Trajectory(atom.part), *args))
        whole = self.node(atom, *args)
        self.shape(whole)
        if atom.name in ("matmul", "dot"):
            return self._product(*args)
        if atom.name == "outer":
            return self.node(Multiply(), self.node(Index((WHOLE, None)), args[0]), args[1])
        if atom.name == "cumsum":
            return self.node(RunningSum(0), *args)
        if atom.name in LANEWISE:
            return self.node(replace(atom, axis=atom.place(len(self.known_shape(args[0])))), *args)
        if isinstance(atom, Reduction) and len(args) == 1:
            return self._reduction(atom, args[0])
        return whole

    def _product(self, a: Node, b: Node) -> Node:
        if len(self.known_shape(b)) == 1:
            return self.plain(Sum(-1), self.node(Multiply(), a, b))
        if len(self.known_shape(a)) > 1:
            b = self.node(Index(("...", None, WHOLE, WHOLE)), b)
        return self.plain(Sum(-2), self.node(Multiply(), self.node(Index(("...", None)), a), b))

    def _reduction(self, atom: Reduction, x: Node) -> Node:
        """Other axes go first. A sum or a product along time is the last row of a running one."""
        axes, times = sorted(axes_of(atom.axis, len(self.known_shape(x)))), self.times(x)
        others = tuple(axis for axis in axes if axis not in times)
        if len(others) == len(axes):
            return self.node(replace(atom, axis=others), x)
        if atom.keepdims or len(times) > 1:
            return self.node(atom, x)
        if atom.name in ("l1", "linf"):
            return self.plain((Sum if atom.name == "l1" else Max)(atom.axis), self.node(Abs(), x))
        if atom.name == "l2":
            return self.node(Sqrt(), self.plain(Sum(atom.axis), self.node(Multiply(), x, x)))
        if atom.name not in ("sum", "mean", "prod", "max", "min"):
            return self.node(atom, x)
        if others:
            x = self.node(replace(atom, axis=others), x)
        ((axis, k),) = self.times(x).items()
        if atom.name in ("max", "min"):
            return self.node(replace(atom, axis=(axis,)), x)
        running = self.node((RunningProduct if atom.name == "prod" else RunningSum)(axis), x)
        last = self.node(Index((*[WHOLE] * axis, -1)), running)
        if atom.name == "mean":
            return self.node(Divide(), last, self.plus(self.horizon, k))
        return last


def _longer(size: Size, by: int) -> Size:
    terms = dict(polynomial(size))
    return written(terms | {(): terms.get((), 0) + by})


def _by_stand_ins(atom: Atom, shapes: Sequence[Shape]) -> Shape:
    """The atom's own rule, with a length for each symbolic size that no fixed one can equal."""
    symbolic = dict.fromkeys(n for shape in shapes for n in shape if isinstance(n, str))
    sizes: dict[int, Size] = dict(enumerate(symbolic, MAX_LENGTH + 1))
    lengths = {size: n for n, size in sizes.items()}
    found = atom.shape(*(tuple(lengths.get(n, n) for n in shape) for shape in shapes))
    return tuple(sizes.get(n, int(n)) for n in found)


def steps_of(*roots: Node) -> tuple[list[Step], dict[Node, int]]:
    """The steps that the roots need, with the position of each node."""
    steps: list[Step] = []
    positions: dict[Node, int] = {}

    def visit(x: Node) -> int:
        if x not in positions:
            steps.append(Step(x.atom, tuple(map(visit, x.args))))
            positions[x] = len(steps) - 1
        return positions[x]

    for root in roots:
        visit(root)
    return steps, positions


def statement_of(root: Node, domains: Mapping[str, Domain]) -> Statement:
    """The formula as a statement in the variables that it reads, and those that they depend on."""
    steps, _ = steps_of(root)
    used = [step.atom.label for step in steps if isinstance(step.atom, Variable)]
    used += names([step.atom.sizes() for step in steps])
    for name in used:
        used += [x for x in (*domains[name].dims(), *domains[name]._marginals) if x not in used]
    order = sorted(set(used), key=lambda name: (not domains[name]._whole_numbers, name))
    return Statement({name: domains[name] for name in order}, tuple(steps))
