"""From any term to a polynomial in the kernel's symbols, with a proof that the two are equal.

Each theory repeats here what its terms simplify in the kernel. Where the two differ, a fact fails
to match, and the proof is not exported.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any, NamedTuple, Protocol, cast

from otcheck.export import terms
from otcheck.export.members import Member
from otcheck.export.printing import Printer, applied, outline
from otcheck.export.proving import ring
from otcheck.export.proving.ring import SIGNS, normal_form, spelled
from otcheck.export.terms import ANY, Array, Call, Factor, Function, Kind, NotCoveredError, Term
from otcheck.kernel.proof.naming import sort_of
from otcheck.kernel.proof.symbols import (
    Application,
    Axis,
    Position,
    Symbols,
    Tensor,
    fixed_part,
    indices,
)
from otcheck.kernel.proof.terms import Poly, one_hot_places

INVERSE = Function("Rinv", "inverse")
_CONGRUENCES = {"+": "same_add", "-": "same_sub", "*": "same_mul"}


class Rewritten(NamedTuple):
    term: Term
    proof: str | None = None
    """That the original equals the term. None if Coq sees that by itself."""


class Symbolism(Protocol):
    """What rewriting needs of a `Theory`."""

    @property
    def joined(self) -> tuple[str, ...]: ...

    def function_of(self, prover: Any, of: Application, role: str) -> Function: ...

    def sign(self, prover: Any, call: Call, kind: Kind) -> str: ...


def chained(*proofs: str | None) -> str | None:
    """The proof of a = c, from those of a = b and of b = c."""
    found = list(filter(None, proofs))
    return reduce(partial(applied, "trans"), found) if found else None


class Rewriter:
    def __init__(
        self,
        symbols: Symbols,
        variables: Sequence[str],
        theories: Mapping[str, Symbolism],
        rewrites: Mapping[str, Callable[[Any, Any], Rewritten]],
    ) -> None:
        self.symbols, self._theories, self._rewrites = symbols, theories, rewrites
        self.printer = Printer(symbols, variables, self.declare)
        self.text = self.printer.text
        self.tactics: list[str] = []
        """The script so far."""
        self.members: dict[str, Member] = {}
        """The variables that are no arrays of reals."""
        self._positions: dict[int, int] = {}
        self._names: dict[int, str] = {}
        self._replaced: tuple[int, Callable[[Factor], Rewritten]] | None = None

    def decide(self, kind: Kind, x: Term) -> str:
        return ring.decide(self.printer, kind, x)

    def same(self, a: Term, b: Term) -> str | None:
        return ring.same(self.printer, a, b)

    def equality(self, x: Term, proof: str | None) -> str:
        return proof or f"(@eq_refl R {self.text(x)})"

    def total(self, axes: Sequence[Axis], entry: Callable[..., Term]) -> Term:
        return terms.total(self.symbols, axes, entry)

    def array(
        self, axes: Sequence[Axis], entry: Callable[..., Term], is_joined: bool = False
    ) -> Array:
        return terms.array(self.symbols, axes, entry, is_joined)

    def entries(self, x: Tensor, names: Mapping[int, int] = {}) -> Callable[..., Term]:
        """Of one of the kernel's arrays, with other `names` for its further indices."""

        def entry(*at: Position) -> Term:
            number = 0
            for axis, position in zip(x.axes, at, strict=True):
                number = number * axis + position if isinstance(axis, int) else number
            own = dict(zip(x.own, indices(at), strict=True))
            return ring.instance(x.entries[number], {**names, **own})

        return entry

    def tensor(self, x: Tensor) -> Array:
        return self.array(x.axes, self.entries(x))

    def as_tensor(self, x: Term | Array) -> Tensor:
        """The kernel's array for it."""
        y = x if isinstance(x, Array) else self.array((), lambda: x)
        entries = tuple(normal_form(self.rewritten(body).term) for body in y.bodies)
        return Tensor(y.axes, indices(y.at), entries)

    # Symbols. In Coq each is opaque, with an equation that defines it and with its sign.

    def function(self, of: Application, role: str = "value") -> Function:
        kind = of.definition.kind
        if kind not in self._theories:
            raise NotCoveredError(f"the symbol {kind}")
        return self._theories[kind].function_of(self, of, role)

    def arguments(self, of: Application) -> list[Any]:
        """Each is an `Array`, or a `Term` if it is one number."""
        function, kind, found = self.function(of), of.definition.kind, list[Any]()
        names = dict(zip(of.definition.parameters, of.at, strict=True))
        for x in of.definition.arguments[len(function.before) : -len(function.after) or None]:
            entry, is_joined = self.entries(x, names), kind in self._theories[kind].joined
            found.append(self.array(x.axes, entry, is_joined) if x.axes else entry())
        return found

    def call(self, of: Application, role: str = "value", *at: Position) -> Call:
        return self.function(of, role).symbol(*self.arguments(of), at=at, of=of)

    def declare(self, symbol: int) -> str:
        """Its name. The first time, this adds its definition to the script."""
        if symbol in self._names:
            return self._names[symbol]
        number, role, fixed = self.symbols.meaning(symbol)
        definition, kind = self.symbols.definitions[number], SIGNS[self.symbols.signs[symbol]]
        of = Application(self.symbols, number, self.symbols.fresh_like(definition.parameters))
        at = next(x for x in self.symbols.over(*of.roles()[role].axes) if fixed_part(x) == fixed)
        own = of.at + indices(at)
        every = f"forall {self.printer.binders(own)}, " if own else ""
        is_variable = definition.kind == "variable" and self._is_plain(definition.data)
        name = self.printer.variable(definition.data, fixed) if is_variable else f"s{symbol}"
        entry = applied(name, *map(self.printer.index, own))
        signed = f"assert (sign_{symbol} : {every}has_sign {kind} {entry})"
        if is_variable:
            self.tactics.append(f"{signed} by from_hypotheses.")
        else:
            body, proof = self._defined(of, role, at, kind)
            self.tactics += [
                f"pose ({name} := {self.printer.abstraction(singles(own), body)}).",
                f"assert (is_{symbol} : {every}{body} = {entry}) by reflexivity.",
                f"{signed}.\n{{ intros. change (has_sign {kind} {body}). exact {proof}. }}",
                *self._rows(symbol, definition.kind, name, own),
                f"clearbody {name}.",
            ]
        sorts = "; ".join(f"{sort_of(i)}%nat" for i in own)
        self.tactics.append(
            f"pose (signed_{symbol} := Signed sets [{sorts}] {name} {kind} sign_{symbol})."
        )
        self._names[symbol] = name
        return name

    def _is_plain(self, variable: str) -> bool:
        """Whether Coq has it as a real function of its indices. Any other needs a symbol."""
        axes = self.symbols.variables[variable].axes
        is_curried = all(isinstance(axis, int) or len(axis) == 1 for axis in axes)
        return is_curried and variable not in self.members

    def _defined(
        self, of: Application, role: str, at: tuple[Position, ...], kind: Kind
    ) -> tuple[str, str]:
        """What a symbol stands for, and the proof of its sign."""
        if of.definition.kind != "variable":
            call, theory = self.call(of, role, *at), self._theories[of.definition.kind]
            return self.text(call), "I" if kind == ANY else theory.sign(self, call, kind)
        entry = self.text(terms.Variable(name := of.definition.data, at))
        if name not in self.members:
            return entry, "ltac:(from_hypotheses)"
        if not self.members[name].is_map:
            raise NotCoveredError("a proof that reads the coefficients of a function")
        return applied("index_of", entry), "I" if kind == ANY else applied("index_of_sign", entry)

    def _rows(self, symbol: int, kind: str, name: str, own: tuple[int, ...]) -> Iterator[str]:
        """The tactics that show it to have a single 1 along some of its indices."""
        entry = applied(name, *map(self.printer.index, own))
        for place in one_hot_places(symbol):
            row = applied("is_row", self.printer.abstraction(singles([own[place]]), entry))
            others = singles([i for i in own if i != own[place]])
            stated = self.printer.abstraction(others, row, word="forall")
            lemma = "kronecker_is_row" if place == -1 else f"{kind.replace(' ', '_')}_column"
            yield f"assert (row_{symbol}_{-place} : {stated}) by (intros; apply {lemma})."

    def definition(self, symbol: int, at: tuple[int, ...]) -> str:
        """The proof that a symbol's call equals the symbol."""
        self.declare(symbol)
        return applied(f"is_{symbol}", *map(self.printer.index, at))

    # Rewriting.

    def rewritten(self, x: Term) -> Rewritten:
        if self._replaced and (x.poly is not None or isinstance(x, Factor)):
            index, replacement = self._replaced
            if isinstance(x, Factor) and index in x.at:
                return replacement(x)
            if not isinstance(x, Factor) and index in outline(self.printer, x)[1]:
                return self._by_parts(ring.renamed(x, {}, self.symbols))
        return Rewritten(x) if x.poly is not None else self._by_parts(x)

    def _by_parts(self, x: Term) -> Rewritten:
        match x:
            case terms.Abbreviation(Term() as meaning):
                return self.rewritten(meaning)
            case terms.Variable(name, at):
                entry = self.symbols.define("variable", name)("value", *at)
                (((symbol, own, _),),) = entry.terms
                proof = None if self._is_plain(name) else self.definition(symbol, own)
                return Rewritten(spelled(entry), proof)
            case terms.Special():
                return x.rewritten(self)
            case terms.Operation("/", left, right):
                return self.rewritten(left * INVERSE(right))
            case terms.Operation(sign, left, right):
                (a, p), (b, q) = self.rewritten(left), self.rewritten(right)
                proof = (p or q) and applied(
                    _CONGRUENCES[sign], self.equality(a, p), self.equality(b, q)
                )
                return Rewritten(terms.Operation(sign, a, b), proof)
            case terms.Opposite(of):
                a, p = self.rewritten(of)
                return Rewritten(-a, p and applied("same_opp", p))
            case terms.Power(of, n):
                a, p = self.rewritten(of)
                return Rewritten(a**n, p and applied("same_pow", str(n), p))
            case terms.Sum(i, of) if terms.listed_length(sort_of(i)):
                return self.rewritten(
                    terms.add(terms.AtPositions(k, of) for k in terms.listed_positions([i]))
                )
            case terms.AtPositions(positions, of):
                with self.at_positions(positions):
                    a, p = self.rewritten(of)
                return Rewritten(a, p and self.printer.at_positions(positions, p))
            case terms.Listed(i, entries):
                return self.rewritten(entries[self._positions[i]])
            case Factor(symbol) if length := terms.listed_length(symbol):
                return Rewritten(terms.term(length))
            case Factor(at=(i, j)) if i in self._positions:
                return Rewritten(terms.kronecker(self._positions[i], self._positions[j]))
            case terms.Sum(i, of):
                a, p = self.rewritten(of)
                each = p and self.printer.abstraction(singles([i]), p)
                return Rewritten(
                    terms.Sum(i, a), each and applied("same_sum", self.printer.set_of((i,)), each)
                )
            case terms.Lookup(function=function):
                return self._rewrites[function](self, x)
            case Call(function, is_symbol=is_symbol):
                sorts = (
                    sort for y in x.arguments if isinstance(y, Array) for sort in indices(y.axes)
                )
                if any(map(terms.listed_length, sorts)):
                    raise NotCoveredError(f"a lemma about {function.name} at a written-out size")
                name = function.name.split()[0]
                if not is_symbol and name in self._rewrites:
                    return self._rewrites[name](self, x)
                return self._as_symbol(x)
        return Rewritten(x)

    def normal(self, x: Term) -> Rewritten:
        """Rewritten as far as its normal form."""
        y, proof = self.rewritten(x)
        z = spelled(normal_form(y))
        return Rewritten(z, chained(proof, self.same(y, z)))

    def via(self, proof: str | None, x: Term) -> Rewritten:
        """Goes on from x, which the proof has reached."""
        y, more = self.rewritten(x)
        return Rewritten(y, chained(proof, more))

    @contextmanager
    def replacing(self, index: int, replacement: Callable[[Factor], Rewritten]) -> Iterator[None]:
        """Meanwhile, each factor that has the index is rewritten by the function."""
        outer, self._replaced = self._replaced, (index, replacement)
        try:
            yield
        finally:
            self._replaced = outer

    @contextmanager
    def at_positions(self, positions: Mapping[int, int]) -> Iterator[None]:
        """Meanwhile, some indices along listed axes have these values."""
        outer, self._positions = self._positions, {**self._positions, **positions}
        try:
            yield
        finally:
            self._positions = outer

    def _as_symbol(self, call: Call) -> Rewritten:
        function, given = call.function, self.arrays(call)
        bodies = [list(map(self.rewritten, x.bodies)) for x in given]
        tensors = [
            Tensor(x.axes, indices(x.at), tuple(normal_form(y) for y, _ in found))
            for x, found in zip(given, bodies, strict=True)
        ]
        tensors = [*function.before, *tensors, *function.after]
        of = call.of or self.symbols.define(function.kind, function.data, *tensors)
        result = of(function.role, *call.at)
        (((symbol, at, _),),) = result.terms
        last, stored = self.definition(symbol, at), self.call(of, function.role, *call.at)
        proofs = [
            [
                chained(proof, self.same(y, z.entry(*at)))
                for at, (y, proof) in zip(x.places, found, strict=True)
            ]
            for x, found, z in zip(given, bodies, self.arrays(stored), strict=True)
        ]
        return Rewritten(spelled(result), chained(self.congruent(call, stored, proofs), last))

    def arrays(self, call: Call) -> list[Array]:
        """The arguments of a call, with a number as an array without axes."""
        return [
            x if isinstance(x, Array) else self.array((), partial(cast, Term, x))
            for x in call.arguments
        ]

    def congruent(
        self, call: Call, other: Call, proofs: Sequence[Sequence[str | None]]
    ) -> str | None:
        """That two calls are equal, from a proof for each body of each argument that differs."""
        if not any(map(any, proofs)):
            return None
        binders, equalities = [], []
        for k, (x, y) in enumerate(zip(self.arrays(call), other.arguments, strict=True)):
            sets = [self.printer.set(*x.axes)] if x.is_joined else map(self.printer.set, x.axes)
            binders.append(f"(argument_{k} : {' -> '.join([*sets, 'R'])})")
            equalities.append(self._same_array(x, y, proofs[k]))
        holes = (f"argument_{k}" for k in range(len(proofs)))
        body = applied(call.function.name, *holes, *self.printer.entry(call))
        lemma = f"f_equal{len(proofs)}" if len(proofs) > 1 else "f_equal"
        return applied(lemma, f"(fun {' '.join(binders)} => {body})", *equalities)

    def _same_array(self, x: Array, y: terms.Argument, proofs: Sequence[str | None]) -> str:
        if not any(proofs):
            return applied("eq_refl", self.text(x))
        each = list(map(self.equality, x.bodies, proofs))
        if x.is_written_out:
            steps = "".join(f"apply array_ext; intros {p}; " for p in self.printer.patterns(x))
            return f"(ltac:({steps}{self.printer.cases(each)}) : {self.text(x)} = {self.text(y)})"
        (proof,) = each
        for group in reversed([x.at] if x.is_joined else [(position,) for position in x.at]):
            proof = applied("array_ext", self.printer.abstraction(group, proof, is_joined=True))
        return proof


def singles(bound: Sequence[int]) -> tuple[Position, ...]:
    """Each index as a position of its own."""
    return tuple((i,) for i in bound)


def of_number(
    simplify: Callable[[Any, Function, Term, Poly], Rewritten],
) -> Callable[[Any, Call], Rewritten]:
    """The rewriting of a function of one number, from that of its calls on a normal form."""

    def rewrite(rewriter: Rewriter, call: Call) -> Rewritten:
        x, first = rewriter.normal(cast(Term, call.arguments[0]))
        y, second = simplify(rewriter, call.function, x, normal_form(x))
        inside = first and applied("f_equal", applied(call.function.name), first)
        return Rewritten(y, chained(inside, second))

    return rewrite
