"""Polynomials in the symbols of a proof, and the calls of Coq's normaliser that decide them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from otcheck.export import terms
from otcheck.export.printing import Printer, applied
from otcheck.export.terms import ANY, NON_NEGATIVE, POSITIVE, ZERO, Factor, Kind, Term
from otcheck.kernel.proof.naming import is_size, sort_of
from otcheck.kernel.proof.symbols import Symbols
from otcheck.kernel.proof.terms import DELTA, DRAW, Poly, one_hot_places

SIGNS = (ANY, NON_NEGATIVE, POSITIVE)
"""By the kernel's `Sign`."""
_CONSTRUCTORS = {"+": "Add", "-": "Sub", "*": "Mul"}


def spelled(x: Poly) -> Term:
    """A normal form as a term."""
    parts = []
    for factors, c in sorted(x.terms.items()):
        product = terms.multiply(
            Factor(symbol, at, n < 0) for symbol, at, n in factors for _ in range(abs(n))
        )
        body = terms.summed(sorted({i for _, at, _ in factors for i in at if i < 0}), product)
        if not factors:
            parts.append(terms.term(c))
        else:
            parts.append(body if c == 1 else terms.term(c) * body)
    result = terms.add(parts)
    result.poly = x
    return result


def normal_form(x: Term) -> Poly:
    """Of a term that is a polynomial in symbols."""
    if x.poly is None:
        x.poly = _multiplied_out(x)
    return x.poly


def _multiplied_out(x: Term) -> Poly:
    match x:
        case terms.Number(value):
            return Poly.of(value)
        case terms.Operation("+", left, right):
            return normal_form(left) + normal_form(right)
        case terms.Operation("-", left, right):
            return normal_form(left) - normal_form(right)
        case terms.Operation("*", left, right):
            return normal_form(left) * normal_form(right)
        case terms.Opposite(of):
            return -normal_form(of)
        case terms.Power(of, n):
            return normal_form(of) ** n
        case terms.Sum(i, of):
            return normal_form(of).total([i])
        case Factor(symbol, at, is_inverted):
            return Poly.factor(symbol, at, -1 if is_inverted else 1)
    raise TypeError(x)


def renamed(x: Term, names: Mapping[int, int], symbols: Symbols | None = None) -> Term:
    """A polynomial at other indices, in the order in which Coq's substitution leaves it.

    With `symbols`, its summed indices get fresh names too.
    """
    match x:
        case Factor(at=at):
            return replace(x, at=tuple(names.get(i, i) for i in at))
        case terms.Sum(i, of):
            (new,) = symbols.fresh_like([i]) if symbols else (i,)
            return terms.Sum(new, renamed(of, {**names, i: new}, symbols))
        case terms.Operation(sign, left, right):
            return terms.Operation(sign, *(renamed(y, names, symbols) for y in (left, right)))
    return x


def instance(x: Poly, names: Mapping[int, int]) -> Term:
    result = renamed(spelled(x), names)
    result.poly = x.rename(names)
    return result


def decide(printer: Printer, kind: Kind, x: Term) -> str:
    """A proof of a sign that the normal form shows."""
    quoter = _Quoter()
    text, syntax, valuation = printer.text(x), quoter.quoted(x, {}), "(no_indices sets)"
    for i, name in quoter.free.items():
        valuation = f"(with_index sets {sort_of(i)} {name} {printer.index(i)} {valuation})"
    table = "; ".join(f"signed_{symbol}" for symbol in quoter.symbols)
    signs = "; ".join(SIGNS[printer.symbols.signs[symbol]] for symbol in quoter.symbols)
    arguments = f"sets draws [{table}] {valuation} [{signs}] {kind} {syntax}"
    proof = f"by_normal_form {arguments}"
    if rows := list(quoter.rows()):
        are_rows = "".join(f"(conj {x} " for _, x in rows) + "I" + ")" * len(rows)
        proof = f"by_normal_form_rows {arguments} [{'; '.join(x for x, _ in rows)}] {are_rows}"
    return f"({proof} eq_refl ltac:(by_computing) : has_sign {kind} {text})"


def is_row(symbol: int, place: int, at: Sequence[str]) -> str:
    """The proof that a symbol has a single 1 along the index that is so far from the end."""
    if symbol == DRAW:
        return applied("kronecker_is_row", applied(*at[:2]))
    return applied(f"row_{symbol}_{-place}", *at[:place], *at[place:][1:])


def same(printer: Printer, a: Term, b: Term) -> str | None:
    """A proof that two polynomials are equal. None if they are written alike."""
    if printer.text(a) == printer.text(b):
        return None
    return applied("equal_of_zero", decide(printer, ZERO, a - b))


class _Quoter:
    """Writes a term as the syntax of NormalForm.v, in which no two sums have the same index."""

    def __init__(self) -> None:
        self.symbols: dict[int, int] = {}
        self._sorts: dict[int, list[int]] = {}
        self.free: dict[int, int] = {}
        self._names = count()

    def quoted(self, x: Term, bound: Mapping[int, int]) -> str:
        match x:
            case terms.Number(value) if value.q == 1:
                return f"(Whole ({value}))"
            case terms.Number(value):
                return f"(Fraction ({value.p}) {value.q})"
            case terms.Operation(sign, left, right):
                parts = self.quoted(left, bound), self.quoted(right, bound)
                return applied(_CONSTRUCTORS[sign], *parts)
            case terms.Opposite(of):
                return applied("Opp", self.quoted(of, bound))
            case terms.Power(of, n):
                return self.quoted(of * of ** (n - 1) if n else terms.term(1), bound)
            case terms.Sum(i, of):
                inner = {**bound, i: next(self._names)}
                return f"(Sum ({self._index(i, inner)}) {self.quoted(of, inner)})"
            case Factor(symbol, at, is_inverted):
                head, names = self._head(symbol, at), "; ".join(self._index(i, bound) for i in at)
                return f"(Entry (Factor ({head}) {str(is_inverted).lower()} [{names}]))"
        raise TypeError(x)

    def rows(self) -> Iterator[tuple[str, str]]:
        """Each index along which a symbol has a single 1, as a row of Rows.v and with its proof."""
        for symbol, number in self.symbols.items():
            sorts = self._sorts[symbol]
            for place in one_hot_places(symbol):
                before = [f"u{k}" for k in range(len(sorts) + place)]
                elements = [*before, "_", "(hd (some_element sets) after)"]
                at = [f"(get sets {s} {u})" for s, u in zip(sorts, elements, strict=False)]
                proof = f"(fun {' '.join(before)} after => {is_row(symbol, place, at)})"
                yield f"Row {number} {len(before)} {sorts[place]}", proof

    def _head(self, symbol: int, at: tuple[int, ...]) -> str:
        if is_size(symbol):
            return f"Size {symbol}"
        if symbol in (DELTA, DRAW):
            return f"{'Delta' if symbol == DELTA else 'Draw'} {sort_of(at[-1])}"
        self._sorts[symbol] = list(map(sort_of, at))
        return f"Symbol {self.symbols.setdefault(symbol, len(self.symbols))}"

    def _index(self, i: int, bound: Mapping[int, int]) -> str:
        if i not in bound and i not in self.free:
            self.free[i] = next(self._names)
        return f"Index {sort_of(i)} {bound[i] if i in bound else self.free[i]}"
