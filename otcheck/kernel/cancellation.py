"""Whether a ball is 0 *by construction*, which no precision can show.

A ball remembers the operation that made it. Sums and products are multiplied out, as a polynomial
in the other operations' results. Subtracting multiples of u x - 1, where u = 1 / x, and of
s^k - x, where s is a root of x, leaves its value alone, and multiplying by x² its sign. So if
nothing remains, the value is 0.
"""

import math
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx

if TYPE_CHECKING:
    from otcheck.kernel.number import Number

MAX_UNKNOWNS, MAX_OPERATIONS, MAX_TERMS, MAX_EXPONENT = 256, 20_000, 20_000, 8


class _TooLargeError(Exception):
    pass


def sign_by_construction(number: "Number") -> int | None:
    """The sign of a finite number once its terms have cancelled, if that is certain."""
    expansion = _Expansion()
    try:
        rest = expansion.of(number)
        for position, (relation, divisor) in sorted(expansion.relations.items()):
            rest %= relation
            for _ in range(rest.degrees()[position] if divisor else 0):
                rest = _product(rest, divisor * divisor) % relation
    except _TooLargeError:
        return None
    ball = expansion.enclose(rest)
    return 0 if rest.is_zero() else 1 if ball > 0 else -1 if ball < 0 else None


class _Expansion:
    def __init__(self) -> None:
        self.ring = fmpq_mpoly_ctx.get(("x", MAX_UNKNOWNS), "lex")
        self.unknowns: dict[Any, fmpq_mpoly] = {}
        self.balls: dict[int, arb] = {}
        self.logarithms: dict[int, fmpq_mpoly] = {}
        """The argument of each unknown that is a logarithm."""
        self.relations: dict[int, tuple[fmpq_mpoly, Any]] = {}
        """For an unknown, a polynomial that vanishes. For an inverse, also what it inverts."""

    def of(self, root: "Number") -> fmpq_mpoly:
        done: dict[Number, fmpq_mpoly] = {}
        pending = [root]
        while pending:
            number = pending[-1]
            operation, *operands = ("exact",) if number.exact else number.origin or ("opaque",)
            if len(done) + len(pending) > MAX_OPERATIONS:
                raise _TooLargeError
            if waiting := [x for x in operands if x not in done]:
                pending += waiting
            else:
                done[pending.pop()] = self.apply(number, operation, *(done[x] for x in operands))
        return done[root]

    def apply(self, number: "Number", operation: str, *operands: fmpq_mpoly) -> fmpq_mpoly:
        step: Any = (operation, *operands)
        match step:
            case ("exact",):
                return self.ring.constant(number.value)
            case "same", x:
                return x
            case "negative", x:
                return -x
            case "add", x, y:
                return x + y
            case "multiply", x, y:
                return _product(x, y)
            case "inverse", x:
                return self.inverse(x)
            case "log", x:
                unknown = self.unknown(("log", str(x)), number.value)
                self.logarithms[unknown.degrees().index(1)] = x
                return unknown
            case "exp", x:
                return self.exp(x)
        return self.unknown(number, number.value)

    def unknown(self, key: Any, ball: arb) -> fmpq_mpoly:
        """Later unknowns come first in the ring's order, so each leads its own relation."""
        if key not in self.unknowns:
            if (position := MAX_UNKNOWNS - 1 - len(self.unknowns)) < 0:
                raise _TooLargeError
            self.unknowns[key], self.balls[position] = self.ring.gen(position), ball
        return self.unknowns[key]

    def inverse(self, x: fmpq_mpoly) -> fmpq_mpoly:
        unknown = self.unknown(("inverse", str(x)), 1 / self.enclose(x))
        self.relations[unknown.degrees().index(1)] = unknown * x - 1, x
        return unknown

    def exp(self, x: fmpq_mpoly) -> fmpq_mpoly:
        """exp(y + (n / k) log z) = exp(y) z^(n / k), where z > 0 since its logarithm is finite."""
        result = self.ring.constant(1)
        for position, base in list(self.logarithms.items()):
            power = x[self.ring.gen(position).degrees()]
            if power != 0 and max(abs(power.p), power.q) <= MAX_EXPONENT:
                x -= power * self.ring.gen(position)
                root = self.unknown((power.q, str(base)), self.enclose(base).root(int(power.q)))
                self.relations[root.degrees().index(1)] = root**power.q - base, None
                result *= (root if power > 0 else self.inverse(root)) ** abs(power.p)
        return result * (1 if x.is_zero() else self.unknown(("exp", str(x)), self.enclose(x).exp()))

    def enclose(self, x: fmpq_mpoly) -> arb:
        def term(powers: tuple[int, ...], coefficient: fmpq) -> arb:
            factors = (ball ** powers[i] for i, ball in self.balls.items() if powers[i])
            return math.prod(factors, start=arb(coefficient))

        return sum((term(*pair) for pair in x.terms()), arb(0))


def _product(x: fmpq_mpoly, y: fmpq_mpoly) -> fmpq_mpoly:
    if len(x) * len(y) > MAX_TERMS or x.total_degree() + y.total_degree() > 4 * MAX_EXPONENT:
        raise _TooLargeError
    return x * y
