"""Formulas and claims as RealFormulas.v and RealSigns.v have them, and the operations on them.

Coq repeats each of these operations, so they must give the very same formulas.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from weakref import WeakValueDictionary

from flint import fmpq

from otcheck.kernel.proof.reals.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
)

NO_SIGN: Signs = frozenset()
SIGN_NAMES = {
    NO_SIGN: "NoSign",
    NEGATIVE: "Negative",
    ZERO: "Zero",
    POSITIVE: "Positive",
    NONPOSITIVE: "Nonpositive",
    NONZERO: "Nonzero",
    NONNEGATIVE: "Nonnegative",
    ANY: "AnySign",
}
RELATION_SIGNS = {
    "Less": NEGATIVE,
    "AtMost": NONPOSITIVE,
    "Same": ZERO,
    "Different": NONZERO,
    "Greater": POSITIVE,
}
FUNCTION_NAMES = {
    "exp": "Exp",
    "log": "Ln",
    "xlogx": "XLogX",
    "lambertw": "Lambert",
    "sin": "Sin",
    "cos": "Cos",
    "arctan": "Atan",
    "arcsin": "Asin",
    "arccos": "Acos",
}
"""By the kernel's names. A root is the only other function in a normal form."""
KINDS = {name: kind for kind, name in FUNCTION_NAMES.items()}


@dataclass(frozen=True, eq=False)
class Formula:
    """A number. Equal formulas are one object, made by `formula`."""

    head: str
    data: tuple[int, ...]
    """The whole numbers that belong to the head, such as the exponent of "Pow"."""
    parts: tuple[Formula, ...]

    def __add__(self, other: Formula | int) -> Formula:
        return formula("Add", self, _lifted(other))

    def __sub__(self, other: Formula | int) -> Formula:
        return formula("Sub", self, _lifted(other))

    def __mul__(self, other: Formula) -> Formula:
        return formula("Mul", self, other)

    def __truediv__(self, other: Formula | int) -> Formula:
        return formula("Div", self, _lifted(other))

    def __neg__(self) -> Formula:
        return formula("Neg", self)

    def __pow__(self, k: int) -> Formula:
        return formula("Pow", inverse(self) if k < 0 else self, data=(abs(k),))

    def of(self, *parts: Formula) -> Formula:
        """The same operation on other parts."""
        return formula(self.head, *parts, data=self.data)

    @cached_property
    def variables(self) -> frozenset[int]:
        if self.head == "Var":
            return frozenset(self.data)
        return frozenset[int]().union(*(part.variables for part in self.parts))

    @cached_property
    def depth(self) -> int:
        return 1 + max((part.depth for part in self.parts), default=0)

    @property
    def argument(self) -> Formula:
        """Its only part."""
        (part,) = self.parts
        return part

    @property
    def is_arithmetic(self) -> bool:
        return self.head in ("Add", "Sub", "Mul", "Div", "Neg", "Inv", "Pow")

    @property
    def rational(self) -> fmpq | None:
        """Its value, if it is written as a whole number or a fraction."""
        if self.head == "Int":
            return fmpq(*self.data)
        if self.head == "Div" and all(x.head == "Int" for x in self.parts):
            (p,), (q,) = (x.data for x in self.parts)
            return fmpq(p, q) if q > 0 else None
        return None


_FORMULAS = WeakValueDictionary[tuple[object, ...], Formula]()


def formula(head: str, *parts: Formula, data: tuple[int, ...] = ()) -> Formula:
    return _FORMULAS.setdefault((head, data, parts), Formula(head, data, parts))


def integer(n: int) -> Formula:
    return formula("Int", data=(int(n),))


def _lifted(x: Formula | int) -> Formula:
    return x if isinstance(x, Formula) else integer(x)


def fraction(c: fmpq) -> Formula:
    """As a quotient, even if it is whole."""
    return integer(int(c.p)) / int(c.q)


def number(c: fmpq) -> Formula:
    return integer(int(c.p)) if c.q == 1 else fraction(c)


def variable(index: int) -> Formula:
    return formula("Var", data=(index,))


def inverse(x: Formula) -> Formula:
    return formula("Inv", x)


def root(x: Formula, p: int, q: int) -> Formula:
    return formula("Root", x, data=(int(p), int(q)))


def total(terms: Iterable[Formula]) -> Formula:
    return reduce(Formula.__add__, list(terms) or [integer(0)])


def product(factors: Iterable[Formula]) -> Formula:
    return reduce(Formula.__mul__, list(factors) or [integer(1)])


ONE = integer(1)
PI = formula("Acos", integer(-1))


def substitute(x: Formula, index: int, value: Formula) -> Formula:
    if index not in x.variables:
        return x
    return value if x.head == "Var" else x.of(*(substitute(y, index, value) for y in x.parts))


def is_affine(x: Formula, index: int) -> bool:
    """Whether it is written as a polynomial of degree at most 1 in the variable."""
    varying = [part for part in x.parts if index in part.variables]
    is_linear = x.head in ("Add", "Sub") or (x.head == "Mul" and len(varying) == 1)
    return not varying or (is_linear and all(is_affine(part, index) for part in varying))


def derivative(x: Formula, index: int) -> Formula:
    """The derivative of the formula of a normal form."""
    if index not in x.variables:
        return integer(0)
    slopes = [derivative(part, index) for part in x.parts]
    if x.head == "Var":
        return ONE
    if x.head in ("Add", "Sub"):
        return x.of(*slopes)
    if x.head == "Mul":
        return slopes[0] * x.parts[1] + x.parts[0] * slopes[1]
    return _slope(x, *x.parts) * slopes[0]


def _slope(y: Formula, u: Formula) -> Formula:
    """The derivative of the function that makes y of u."""
    match y.head, y.data:
        case "Pow", (n,):
            return integer(n) * u ** (n - 1)
        case "Root", (p, q):
            return integer(p) / q * y / u
    arc = inverse(root(ONE - u * u, 1, 2))
    return {
        "Inv": -(y * y),
        "Exp": y,
        "Ln": inverse(u),
        "XLogX": y / u + 1,
        "Lambert": formula("Exp", -y) / (y + 1),
        "Sin": formula("Cos", u),
        "Cos": -formula("Sin", u),
        "Atan": inverse(ONE + u * u),
        "Asin": arc,
        "Acos": -arc,
    }[y.head]


def margins(y: Formula) -> list[Formula]:
    """What must be non-negative for a function to be defined, and positive for it to be smooth."""
    if y.head in ("Ln", "Root", "XLogX"):
        return [*y.parts]
    if y.head == "Lambert":
        return [y.parts[0] + formula("Exp", integer(-1))]
    return [ONE + y.parts[0], ONE - y.parts[0]] if y.head in ("Asin", "Acos") else []


def subformulas(x: Formula) -> Iterator[Formula]:
    """Each once, and after its own parts."""
    seen = set()

    def visit(y: Formula) -> Iterator[Formula]:
        if y not in seen:
            seen.add(y)
            for part in y.parts:
                yield from visit(part)
            yield y

    return visit(x)


@dataclass(frozen=True)
class Claim:
    """A constructor of Coq's `claim`, with its arguments."""

    head: str
    claims: tuple[Claim, ...] = ()
    formulas: tuple[Formula, ...] = ()
    signs: Signs = ANY
    """For "Has" and "Compare": those that the `subject` is said to have."""

    @property
    def subject(self) -> Formula:
        return self.formulas[0] - self.formulas[1] if self.head == "Compare" else self.formulas[0]


TRUTH, FALSITY = Claim("Truth"), Claim("Falsity")


def has(signs: Signs, x: Formula) -> Claim:
    return Claim("Has", formulas=(x,), signs=signs)


def compare(left: Formula, relation: str, right: Formula) -> Claim:
    return Claim("Compare", formulas=(left, right), signs=RELATION_SIGNS[relation])


def connect(head: str, *claims: Claim) -> Claim:
    return Claim(head, claims)


def all_of(claims: Iterable[Claim]) -> Claim:
    """A conjunction that ends in `Truth`."""
    return reduce(lambda rest, x: connect("And", x, rest), reversed(list(claims)), TRUTH)
