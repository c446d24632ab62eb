"""What the public solvers return."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from otcheck.solvers.solutions import Floats


@dataclass(frozen=True, eq=False)
class ExactResult:
    """A solution of exact transport. Every field has the batch's leading axes."""

    cost: Any
    """<P, M>: a float, or an array for a batch."""
    plan: Floats
    """An optimal plan P."""
    potentials: tuple[Floats, Floats]
    """(f, g), with f_i + g_j <= M_ij everywhere and <f, r> + <g, c> = cost."""


@dataclass(frozen=True, eq=False)
class SinkhornResult:
    """A solution of entropic transport. Every field has the batch's leading axes."""

    cost: Any
    """<P, M>: a float, or an array for a batch."""
    objective: Any
    """<P, M> - H(P) / lam, with H(P) = -sum P log P."""
    plan: Floats
    """The optimal plan P."""
    potentials: tuple[Floats, Floats]
    """(f, g), with P_ij = exp(lam (f_i + g_j - M_ij)) wherever r_i and c_j are positive."""
    marginal_error: Any
    """|P 1 - r| + |P^T 1 - c|, in the l1 norm."""


@dataclass(frozen=True)
class ExactCertificate:
    """An optimal plan and the potentials that prove it so, in exact arithmetic."""

    cost: Fraction
    plan: list[list[Fraction]]
    potentials: tuple[list[Fraction], list[Fraction]]


@dataclass(frozen=True, repr=False)
class Enclosure:
    """A closed interval that is proven to hold a real number."""

    lower: Fraction
    upper: Fraction

    def __contains__(self, value: Fraction | float) -> bool:
        return self.lower <= value <= self.upper

    def __float__(self) -> float:
        """The midpoint, rounded."""
        return float((self.lower + self.upper) / 2)

    def __repr__(self) -> str:
        from flint import arb, fmpq

        lower, upper = (arb(fmpq(*x.as_integer_ratio())) for x in (self.lower, self.upper))
        return f"Enclosure({lower.union(upper).str(15)})"


@dataclass(frozen=True)
class SinkhornCertificate:
    """Proven enclosures of the entropic optimum. The fields mean what `SinkhornResult`'s do."""

    cost: Enclosure
    objective: Enclosure
    plan: list[list[Enclosure]]
