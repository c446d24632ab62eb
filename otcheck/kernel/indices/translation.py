"""The steps of a statement in index notation.

Translating an entry gives a polynomial and leaves *obligations*: if they all hold, the entry is
defined and has that value. A condition becomes its indicator, a polynomial that is 0 or 1.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from otcheck.errors import InputError
from otcheck.kernel.arrays import axes_of
from otcheck.kernel.atom import MAX_LENGTH, NoMeaningError, Size
from otcheck.kernel.atoms.reductions import Reduction
from otcheck.kernel.indices import facts
from otcheck.kernel.indices.symbols import Axis, Position, Symbols, Tensor, delta, indices, size
from otcheck.kernel.indices.terms import Poly, Relation
from otcheck.kernel.rationals import as_fmpq
from otcheck.kernel.statement import Statement

MAX_FIXED = 64
Value = Poly | float
"""A float is an infinity."""


class Translation:
    def __init__(
        self,
        known: Symbols,
        statement: Statement,
        sizes: Mapping[Size, Axis],
        parameters: Mapping[str, Tensor],
        infinite: Mapping[int, bool],
        arbitrary: int,
    ) -> None:
        """`infinite` says of some steps kl whether they are infinite or taken to be finite.

        An exact plan or potential read before the step `arbitrary` is any optimal one. Later ones,
        and so all those of a lemma, are ours to choose.
        """
        self.known, self.steps, self.domains = known, statement.steps, statement.domains
        self.sizes, self.parameters, self.infinite = sizes, parameters, infinite
        self.arbitrary = arbitrary
        self.obligations: list[Relation] = []
        self._entries: dict[Any, tuple[tuple[int, ...], Value, list[Relation]]] = {}
        # The atoms' own shape rules run on a stand-in for each range, too long to be a real length.
        ranges = [axis for axis in dict.fromkeys(sizes.values()) if isinstance(axis, tuple)]
        self._ranges = {MAX_LENGTH + 1 + n: axis for n, axis in enumerate(ranges)}
        self._shapes: list[Any] = []
        for step in self.steps:
            self._shapes.append(self._shape(step.atom, [self._shapes[i] for i in step.args]))

    def _shape(self, atom: Any, shapes: list[Any]) -> Any:
        stand_in = {axis: n for n, axis in self._ranges.items()}
        if atom.name in ("variable", "ones", "zeros", "eye", "arange"):
            named = self.domains[atom.label].shape if atom.name == "variable" else [atom.size]
            axes = [self.sizes.get(x, x) for x in named] * (2 if atom.name == "eye" else 1)
            fixed, shape = [x for x in axes if type(x) is int], [stand_in.get(x, x) for x in axes]
        else:
            if not (hasattr(self, f"_{atom.name}") or atom.name in _SAME or atom.name in _SOLVERS):
                raise NoMeaningError(getattr(atom, "label", atom.name))
            try:
                shape = atom.shape(*shapes)
            except (InputError, ValueError):
                raise NoMeaningError(f"{atom.name} on arrays of these shapes") from None
            inherited = {n for other in shapes for n in other}
            fixed = [n for n in shape if n not in inherited or n not in self._ranges]
            fixed += [
                len(shapes) or 1,
                *(len(x) for x in getattr(atom, "key", ()) if type(x) is tuple),
            ]
        if not all(0 < n <= MAX_FIXED for n in fixed):
            raise NoMeaningError(f"{atom.name} at fixed positions of a long or a symbolic axis")
        return shape if hasattr(shape, "fields") else tuple(shape)

    def axes(self, *steps: int) -> tuple[Axis, ...]:
        """Of these steps, broadcast together."""
        shape = np.broadcast_shapes(*(self._shapes[step] for step in steps))
        return tuple(self._ranges.get(n, n) for n in shape)

    def value(self, step: int, at: tuple[Position, ...]) -> Value:
        """The entry at a position of an array to which the step's broadcasts."""
        axes = self.axes(step)
        at = tuple(0 if x == 1 else i for x, i in zip(axes, at[len(at) - len(axes) :], strict=True))
        key = step, tuple(i if isinstance(i, int) else None for i in at)
        if key not in self._entries:
            own = self.known.fresh_like(indices(at))
            with self.collecting() as obligations:
                entry = self._compute(step, self.known.with_indices(at, own))
            self._entries[key] = own, entry, obligations
        own, entry, obligations = self._entries[key]
        names = dict(zip(own, indices(at), strict=True))
        self.oblige(*(x.rename(names) for x in obligations))
        return entry if isinstance(entry, float) else entry.rename(names)

    def finite(self, step: int, *at: Position) -> Poly:
        if isinstance(entry := self.value(step, at), float):
            raise NoMeaningError("this use of an infinite value")
        return entry

    @contextmanager
    def collecting(self) -> Iterator[list[Relation]]:
        outer, self.obligations = self.obligations, []
        try:
            yield self.obligations
        finally:
            self.obligations = outer

    def oblige(self, *claims: Relation) -> None:
        for claim in claims:
            if not self.known.is_evident(claim) and claim not in self.obligations:
                self.obligations.append(claim)

    def _compute(self, step: int, at: tuple[Position, ...]) -> Value:
        atom, args = self.steps[step].atom, self.steps[step].args
        if atom.name in _SAME or (atom.entrywise and atom.name != "where"):
            values: Any = [self.value(arg, at) for arg in args]
            if atom.name == "compare":
                return self._compare(atom.relation, *values)  # type: ignore[attr-defined]
            if any(isinstance(x, float) for x in values):
                return self._infinite(atom.name, *values)
            return values[0] if atom.name in _SAME else getattr(self, f"_{atom.name}")(*values)
        if not isinstance(atom, Reduction):
            return getattr(self, f"_{atom.name}")(step, atom, args, at)
        axes = self.axes(*args)
        reduced = sorted(axes_of(atom.axis, len(axes)))
        others = [k for k in range(len(axes)) if k not in reduced]
        whole = atom.keepdims or atom.name == "softmax"
        kept = dict(zip(others, [at[k] for k in others] if whole else at, strict=True))

        def entries(arg: int) -> Tensor:
            def entry(*inner: Position) -> Poly:
                places = kept | dict(zip(reduced, inner, strict=True))
                return self.finite(arg, *(places[k] for k in range(len(axes))))

            return self.known.tensor([axes[k] for k in reduced], entry)

        if atom.name == "softmax":
            return self._softmax(entries(args[0]), [at[k] for k in reduced])
        return getattr(self, f"_{atom.name}")(*map(entries, args), *[step] * (atom.name == "kl"))

    # Entry by entry.

    def _infinite(self, name: str, x: Any, y: Any = 0) -> Value:
        if name in _SAME or name == "negative":
            return -x if name == "negative" else x
        if name in ("add", "subtract"):
            total = sum(v for v in (x, y if name == "add" else -y) if isinstance(v, float))
            if not math.isnan(total):
                return total
        elif name == "exp" or (name == "sqrt" and x > 0):
            return x if x > 0 else Poly()
        elif name in ("multiply", "divide"):
            x, y = (y, x) if name == "multiply" and isinstance(x, Poly) else (x, y)
            if isinstance(x, float) and isinstance(y, Poly):
                side = -1 if self.known.sign(-y) else 1
                self.oblige(Relation(y * side, ">"))
                return x * side
        raise NoMeaningError(f"{name} of an infinite value")

    def relation(self, relation: str, x: Value, y: Value) -> Relation:
        """An infinity equals itself, and otherwise decides the comparison."""
        x, y = (y, x) if "<" in relation else (x, y)
        if isinstance(x, float) or isinstance(y, float):
            left, right = (v if isinstance(v, float) else 0 for v in (x, y))
            x, y = Poly.of(int(left > right)), Poly.of(int(left < right))
        return Relation(x - y, relation.replace("<", ">"))

    def _compare(self, relation: str, x: Value, y: Value) -> Poly:
        gap, kind = self.relation(relation, x, y)
        above, below = self.known.part(gap, "step"), self.known.part(-gap, "step")
        return {">": above, ">=": 1 - below, "!=": above + below, "==": 1 - above - below}[kind]

    _add, _subtract = staticmethod(Poly.__add__), staticmethod(Poly.__sub__)
    _multiply = _and = staticmethod(Poly.__mul__)
    _negative = staticmethod(Poly.__neg__)
    _not = staticmethod(lambda a: 1 - a)
    _or = staticmethod(lambda a, b: a + b - a * b)
    _given = _implies = staticmethod(lambda a, b: 1 - a + a * b)

    def _divide(self, x: Poly, y: Poly) -> Poly:
        self.oblige(Relation(y, "!="))
        return x * self.known.inverse(y)

    def _power(self, x: Poly, y: Poly) -> Poly:
        n = y.constant
        if n is None or max(abs(n.p), n.q) > 16:
            return self.known.exp(y * self._log(x))
        self.oblige(*[Relation(x)] * (n.q > 1), *[Relation(x, "!=")] * (n < 0))
        return self.known.power(self.known.root(x, int(n.q)), int(n.p))

    def _sqrt(self, x: Poly) -> Poly:
        self.oblige(Relation(x))
        return self.known.root(x, 2)

    def _log(self, x: Poly) -> Poly:
        self.oblige(Relation(x, ">"))
        return self.known.log(x)

    def _exp(self, x: Poly) -> Poly:
        return self.known.exp(x)

    def _lambertw(self, x: Poly) -> Poly:
        self.oblige(Relation(x))
        return self.known.define("lambertw", None, x)()

    def _abs(self, x: Poly) -> Poly:
        return self.known.absolute(x)

    def _maximum(self, x: Poly, y: Poly) -> Poly:
        return y + self.known.part(x - y)

    def _minimum(self, x: Poly, y: Poly) -> Poly:
        return x - self.known.part(x - y)

    def _where(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        """A branch need only be defined where it is taken, which its 0-or-1 weight says."""
        holds, result = self.finite(args[0], *at), Poly()
        for weight, arg in ((holds, args[1]), (1 - holds, args[2])):
            with self.collecting() as obligations:
                result += weight * self.finite(arg, *at)
            for x, kind in obligations:
                self.oblige(Relation(weight * x + (1 - weight) * int(kind in (">", "!=")), kind))
        return result

    # Reductions, of the entries along the reduced axes.

    def _map(self, function: Callable[..., Poly], *xs: Tensor) -> Tensor:
        return self.known.tensor(xs[0].axes, lambda *at: function(*(x(*at) for x in xs)))

    def _sum(self, x: Tensor) -> Poly:
        return self.known.total(x.axes, x)

    def _mean(self, x: Tensor) -> Poly:
        return self._sum(x) * self.known.inverse(Poly.of(math.prod(map(size, x.axes))))

    def _max(self, x: Tensor, side: int = 1) -> Poly:
        if len(set(x.entries)) == 1 and x.entries[0].free.isdisjoint(x.own):
            return x.entries[0]
        return self.known.define("extreme", side, x)()

    def _min(self, x: Tensor) -> Poly:
        return self._max(x, -1)

    _any, _all = _max, _min

    def _l1(self, x: Tensor) -> Poly:
        return self._sum(self._map(self._abs, x))

    def _l2(self, x: Tensor) -> Poly:
        return self.known.root(self._sum(self._map(lambda entry: entry * entry, x)), 2)

    def _linf(self, x: Tensor) -> Poly:
        return self._max(self._map(self._abs, x))

    def _entropy(self, p: Tensor) -> Poly:
        """Where p is 0 so is p log p, whatever real log 0 stands for."""
        self.oblige(*map(Relation, p.entries))
        return -self._sum(self._map(lambda a: a * self.known.log(a), p))

    def _kl(self, p: Tensor, q: Tensor, step: int) -> Value:
        self.oblige(*map(Relation, p.entries + q.entries))
        if self.infinite.get(step):
            return math.inf
        self.oblige(*(self.known.supported(p(*at), q(*at)) for at in self.known.over(*p.axes)))
        return self._sum(self._map(lambda a, b: a * (self.known.log(a) - self.known.log(b)), p, q))

    def _logsumexp(self, x: Tensor) -> Poly:
        return self.known.log(self._sum(self._map(self.known.exp, x)))

    def _softmax(self, x: Tensor, at: Any) -> Poly:
        return self.known.define("softmax", None, x)("value", *at)

    # Arrays, whose entries come from other positions.

    def _variable(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        x, generator = self.parameters[atom.label], self.domains[atom.label].parameter_name
        if generator == "points":
            return self.known.total(x.axes[1:], lambda k: (x(at[0], k) - x(at[1], k)) ** 2)
        if generator == "factor":
            return self.known.total(x.axes[1:], lambda k: x(at[0], k) * x(at[1], k))
        return x(*at)

    def _constant(self, step: int, atom: Any, args: Any, at: Any) -> Value:
        value = atom.values()[at]
        return value if isinstance(value, float) else Poly.of(as_fmpq(value))

    _ones = staticmethod(lambda *_: Poly.of(1))
    _zeros = staticmethod(lambda *_: Poly())
    _eye = staticmethod(lambda step, atom, args, at: delta(*at))

    def _arange(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        return Poly.of(_number(at[0], atom))

    def _cumsum(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        return sum((self.finite(args[0], i) for i in range(_number(at[0], atom) + 1)), Poly())

    def _transpose(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        return self.finite(args[0], *at[::-1])

    def _diag(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        if len(at) == 2:
            return delta(*at) * self.finite(args[0], at[0])
        rows, columns = self.axes(args[0])
        if rows != columns and not (type(rows) is type(columns) is int):
            raise NoMeaningError("diag of a matrix that is not square")
        return self.finite(args[0], at[0], at[0])

    def _stack(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        k = atom.axis % len(at)
        return self.finite(args[at[k]], *at[:k], *at[k + 1 :])

    def _outer(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        return self.finite(args[0], at[0]) * self.finite(args[1], at[1])

    def _matmul(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        a, b = (self.axes(arg) for arg in args)
        column, rest = (at[-1:], at[:-1]) if len(b) > 1 else ((), at)
        row, batch = (rest[-1:], rest[:-1]) if len(a) > 1 else ((), rest)

        def term(k: Position) -> Poly:
            return self.finite(args[0], *batch, *row, k) * self.finite(args[1], *batch, k, *column)

        return self.known.total(a[-1:], term)

    _dot = _matmul

    def _expectation(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        law, values = args
        return self.known.total(
            self.axes(law), lambda *k: self.finite(law, *k) * self.finite(values, *k, *at)
        )

    _probability = _expectation

    def _index(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        axes, parts = self.axes(args[0]), list(atom.parts)
        if all(isinstance(axis, int) for axis in axes):
            lengths: Any = axes
            source = np.arange(math.prod(lengths)).reshape(lengths)[atom.parts][at]
            return self.finite(args[0], *map(int, np.unravel_index(source, lengths)))
        skipped = [slice(None)] * (len(axes) - sum(x not in (None, ...) for x in parts))
        k = parts.index(...) if ... in parts else len(parts)
        places: list[Position] = []
        supply = iter(at)
        for part in parts[:k] + skipped + parts[k + 1 :]:
            if part is None:
                next(supply)
            elif part == slice(None):
                places.append(next(supply))
            elif isinstance(axis := axes[len(places)], int) and not isinstance(part, list):
                places.append(
                    range(axis)[part][next(supply)] if type(part) is slice else part % axis
                )
            else:
                raise NoMeaningError("a slice or a fixed position")
        return self.finite(args[0], *places)

    def _field(self, step: int, atom: Any, args: Any, at: Any) -> Poly:
        known, solver = self.known, self.steps[args[0]]
        *batch, rows, columns = self.axes(args[0])
        where, inner = at[: len(batch)], at[len(batch) :]
        arguments = [
            known.tensor(axes, lambda *k, arg=arg: self.finite(arg, *where, *k))
            for arg, axes in zip(
                solver.args, ([rows], [columns], [rows, columns], []), strict=False
            )
        ]
        kind = _SOLVERS[solver.atom.name]
        of = known.define(kind, None, *arguments)
        self.oblige(*facts.solvable(known, of))
        if atom.field in ("cost", "marginal_error"):
            return of() if atom.field == "cost" else Poly()
        if atom.field == "objective":
            return facts.objective(known, of, lambda i, j: of("plan", i, j))
        if atom.field == "cost_gradient":
            raise NoMeaningError("cost_gradient")
        if kind == "exact" and step < self.arbitrary:
            # Each step, and each problem of its batch, may have its own optimal solution.
            label = repr([args[0], *(i for i in where if isinstance(i, int))])
            of = known.define(kind, label, *arguments, also=indices(where))
        if kind == "sinkhorn" and atom.field != "plan":
            self.oblige(*(Relation(x, ">") for x in arguments[0].entries))
            self.oblige(*[Relation(arguments[1](*inner), ">")] if atom.field == "g" else [])
        return of(atom.field, *inner)


_SAME = ("let", "marked", "indicator")
_SOLVERS = {"exact_ot": "exact", "sinkhorn": "sinkhorn"}


def _number(position: Position, atom: Any) -> int:
    if not isinstance(position, int):
        raise NoMeaningError(atom.name)
    return position
