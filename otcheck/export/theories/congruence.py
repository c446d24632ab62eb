"""Equal arguments give equal values."""

from collections.abc import Callable, Mapping

from otcheck.export.printing import applied
from otcheck.export.proving.prover import Fact, Prover
from otcheck.export.terms import ZERO
from otcheck.export.theory import Theory
from otcheck.kernel.proof.symbols import Application, indices


class Congruence(Theory):
    def rules(self) -> Mapping[str, Callable[..., Fact]]:
        return {"congruence": _congruence}


def _congruence(prover: Prover, a: Application, b: Application, role: str, number: int) -> Fact:
    at = list(prover.symbols.over(*a.roles()[role].axes))[number]
    first, second = prover.call(a, role, *at), prover.call(b, role, *at)
    proofs = [
        [applied("equal_of_zero", prover.derive(ZERO, x.entry(*k) - y.entry(*k))) for k in x.places]
        for x, y in zip(prover.arrays(first), prover.arrays(second), strict=True)
    ]
    equality = prover.equality(first, prover.congruent(first, second, proofs))
    proof = applied(prover.lemma("sign_of_comparison Zero", [first, second]), equality)
    return Fact(ZERO, first - second, proof, indices(at))
