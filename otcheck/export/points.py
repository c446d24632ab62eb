"""Elements of a range that a statement computes, such as T(i), and the entries at them."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

from otcheck.export import members, terms
from otcheck.export.printing import Level, Printer, Text, application, applied
from otcheck.export.proving.prover import Prover
from otcheck.export.proving.rewriting import Rewritten, chained
from otcheck.export.proving.ring import normal_form
from otcheck.export.terms import Array, Function, NotCoveredError, Predicate, Term
from otcheck.kernel.proof.naming import sort_of
from otcheck.kernel.proof.one_hot import counted
from otcheck.kernel.proof.symbols import Axis
from otcheck.kernel.proof.terms import DRAW
from otcheck.kernel.proof.translator import blank

PERMUTATION = Function("permutation_row", "permutation")
FIRST = {1: "first_largest", -1: "first_least"}


def one_range(axis: Axis) -> tuple[int, ...]:
    if not (isinstance(axis, tuple) and len(axis) == 1):
        raise NotCoveredError("a position along an axis that is written out, or is a product")
    return axis


def count(printer: Printer, axis: Axis) -> Function:
    along = blank(printer.symbols, [axis])
    return Function(f"@index_of {printer.set(axis)}", "count", after=(along,))


def position(printer: Printer, axis: Axis) -> Function:
    along = blank(printer.symbols, [axis])
    return Function(f"position_row {printer.set(axis)}", "position", after=(along,))


def first(side: int) -> Function:
    return Function(f"{FIRST[side]}_row", "first", side)


@dataclass(eq=False)
class Point(terms.Special):
    """It is printed as an element of its range, and is no number."""

    axis: tuple[int, ...]

    @abstractmethod
    def row(self, prover: Prover, k: int) -> Rewritten:
        """Kronecker's delta of it and k, as a polynomial."""

    def rewritten(self, prover: Prover) -> Rewritten:
        raise TypeError(self)

    def entry(self, prover: Prover, x: "At") -> Rewritten:
        """A term at this point, as its sum against the row."""
        k, printer = x.index, prover.printer
        body = printer.abstraction(((k,),), prover.text(x.of))
        proof = applied("sum_kronecker", printer.set(self.axis), prover.text(self), body)
        row = Same(self, Element(self.axis, k))
        return prover.via(applied("eq_sym", proof), terms.Sum(k, row * x.of))

    def number(self, prover: Prover) -> Rewritten:
        """Its number in its range, as a polynomial."""
        (k,) = prover.symbols.fresh_like(self.axis)
        return prover.rewritten(At(k, self, IndexOf(Element(self.axis, k))))


@dataclass(eq=False)
class Element(Point):
    index: int

    def spelled(self, printer: Printer) -> Text:
        return printer.index(self.index), Level.ATOM

    def row(self, prover: Prover, k: int) -> Rewritten:
        return prover.rewritten(terms.kronecker((self.index,), (k,)))

    def number(self, prover: Prover) -> Rewritten:
        return prover.rewritten(count(prover.printer, self.axis).symbol(at=((self.index,),)))


@dataclass(eq=False)
class Image(Point):
    """Under a variable that is a map."""

    name: str
    index: int

    def spelled(self, printer: Printer) -> Text:
        return application(printer.variable(self.name), printer.index(self.index))

    def row(self, prover: Prover, k: int) -> Rewritten:
        index, T = prover.printer.index, terms.Variable(self.name, ())
        if prover.members[self.name].domain == members.MAP:
            row = position(prover.printer, self.axis).symbol(self.as_variable(), at=((k,),))
            return prover.via(applied("map_as_row", prover.text(self), index(k)), row)
        numbers = prover.array([self.axis], lambda t: replace(self, index=t[0]).as_variable())
        is_permutation = prover.given(Predicate("is_permutation", (T,)))
        lemma = prover.lemma("permutation_as_row", [T])
        proof = applied(lemma, index(self.index), index(k), is_permutation)
        return prover.via(proof, PERMUTATION.symbol(numbers, at=((self.index,), (k,))))

    def number(self, prover: Prover) -> Rewritten:
        if prover.symbols.has_choices:
            return super().number(prover)
        return prover.rewritten(self.as_variable())

    def as_variable(self) -> Term:
        """Its number, as the kernel's variable."""
        return _AsVariable(self)


@dataclass(eq=False)
class Drawn(Point):
    """Under a map that is an index, as the variable of a minimum over maps is."""

    map: int
    index: int

    def spelled(self, printer: Printer) -> Text:
        return application(printer.index(self.map), printer.index(self.index))

    def row(self, prover: Prover, k: int) -> Rewritten:
        return prover.rewritten(terms.Factor(DRAW, (self.map, self.index, k)))


@dataclass(eq=False)
class Numbered(Point):
    """The element that has a number."""

    value: Term

    def spelled(self, printer: Printer) -> Text:
        return application("point_at", printer.set(self.axis), printer.text(self.value))

    def row(self, prover: Prover, k: int) -> Rewritten:
        return prover.rewritten(position(prover.printer, self.axis)(self.value, at=((k,),)))


@dataclass(eq=False)
class First(Point):
    """Where a vector first has its largest entry, or its least if the side is -1."""

    side: int
    vector: Array

    def spelled(self, printer: Printer) -> Text:
        return application(FIRST[self.side], printer.text(self.vector))

    def row(self, prover: Prover, k: int) -> Rewritten:
        return prover.rewritten(first(self.side)(self.vector, at=((k,),)))


@dataclass(eq=False)
class At(terms.Special):
    """A term in which an index is a computed element."""

    index: int
    point: Point
    of: Term

    def spelled(self, printer: Printer) -> Text:
        return printer.substituted(self.index, self.point, self.of)

    def rewritten(self, prover: Prover) -> Rewritten:
        return self.point.entry(prover, self)


@dataclass(eq=False)
class Composed(Point):
    """A point in which an index is a computed element."""

    index: int
    inner: Point
    outer: Point

    def spelled(self, printer: Printer) -> Text:
        return printer.substituted(self.index, self.inner, self.outer)

    def row(self, prover: Prover, k: int) -> Rewritten:
        return prover.rewritten(At(self.index, self.inner, Same(self.outer, Element(self.axis, k))))


@dataclass(eq=False)
class Same(terms.Special):
    """Kronecker's delta of a point and an index."""

    point: Point
    other: Element

    def spelled(self, printer: Printer) -> Text:
        sides = map(printer.text, (self.point, self.other))
        return application("kronecker", printer.set(self.point.axis), *sides)

    def rewritten(self, prover: Prover) -> Rewritten:
        return self.point.row(prover, self.other.index)


@dataclass(eq=False)
class IndexOf(terms.Special):
    """The number of a point, from 0."""

    point: Point

    def spelled(self, printer: Printer) -> Text:
        return application("index_of", printer.text(self.point))

    def rewritten(self, prover: Prover) -> Rewritten:
        return self.point.number(prover)


class _AsVariable(IndexOf):
    def rewritten(self, prover: Prover) -> Rewritten:
        image: Any = self.point
        return prover.rewritten(terms.Variable(image.name, ((image.index,),)))


def point_of(x: Term) -> Point | None:
    """The point of which a term is the number, if its form shows that."""
    match x := terms.unfolded(x):
        case IndexOf(point):
            return point
        case At(k, inner, of) if outer := point_of(of):
            return Composed(outer.axis, k, inner, outer)
    return None


def is_parameter(x: Term) -> bool:
    """Whether it is an entry of a definition's parameter, which hides the form of its value."""
    x = terms.unfolded(x)
    return is_parameter(x.of) if isinstance(x, At) else isinstance(x, terms.Named)


def at_number(prover: Prover, call: terms.Call) -> Rewritten:
    """The row of a number. That of an element's own number is a delta."""
    ((x,), ((k,),)), symbols = (list[Any](call.arguments), call.at), prover.symbols
    y, proof = prover.normal(x)
    j = counted(symbols, normal_form(y))
    if j is None or sort_of(j) != sort_of(k):
        return prover.rewritten(replace(call, is_symbol=True))
    number, index = count(prover.printer, (sort_of(j),)).symbol(at=((j,),)), prover.printer.index
    back = applied("eq_sym", prover.equality(number, prover.rewritten(number).proof))
    inside = prover.congruent(call, call, [[chained(proof, back)]])
    delta = applied("eq_sym", applied("map_as_row", index(j), index(k)))
    return prover.via(chained(inside, delta), terms.kronecker((j,), (k,)))
