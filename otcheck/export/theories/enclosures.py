"""What the theories share to prove two decimals around a function's value at a rational."""

from flint import fmpq

from otcheck.export.printing import applied
from otcheck.export.proving.prover import Prover
from otcheck.export.terms import term
from otcheck.kernel.proof.rules import definition
from otcheck.kernel.proof.symbols import Application


def decimal(of: Application, is_upper: int) -> tuple[fmpq, fmpq]:
    """The argument, and the bound that the kernel gives the value there."""
    (claim, _), _ = definition(of.symbols, of, "value", is_upper)
    constant = claim.terms.get((), fmpq(0))
    return of.argument().terms.get((), fmpq(0)), constant if is_upper else -constant


def exp_bound(prover: Prover, x: fmpq, bound: fmpq, is_upper: int) -> str:
    """The proof of `bound - exp x >= 0`, or of the opposite for a lower bound."""
    return applied(
        "exp_at_most" if is_upper else "exp_at_least",
        *(f"(fraction ({q.p}) {q.q})" for q in (x, bound)),
        *(prover.text(term(q)) for q in (x, bound)),
        "ltac:(same_fraction) ltac:(same_fraction) ltac:(by_computing)",
    )
