"""Equal arguments give equal values."""

from collections.abc import Callable, Mapping
from typing import cast

from otcheck.export.indices.prover import Fact, Prover
from otcheck.export.printing import applied
from otcheck.export.terms import ZERO, Array, Term
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application, indices


class Congruence(Theory):
    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"congruence": _congruence}


def _congruence(prover: Prover, a: Application, b: Application, role: str, number: int) -> Fact:
    at = list(prover.symbols.over(*a.roles()[role].axes))[number]
    first, second, proofs = prover.call(a, role, *at), prover.call(b, role, *at), []
    for x, y in zip(first.arguments, prover.arguments(b), strict=True):
        difference = x.body - y.entry(*x.at) if isinstance(x, Array) else cast(Term, x) - y
        proofs.append(applied("equal_of_zero", prover.derive(ZERO, difference)))
    equality = prover.equality(first, prover.congruent(first, proofs))
    proof = applied(prover.lemma("sign_of_comparison Zero", [first, second]), equality)
    return Fact(ZERO, first - second, proof, indices(at))
