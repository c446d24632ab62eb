"""Finding the proofs and transport certificates that a report of format 1 does not store.

Nothing here is trusted: the kernel checks what is found as it checks what is stored.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

from otcheck.garbage import few_collections
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import Solver
from otcheck.kernel.meaning.stored import NotStoredError, decode_statement
from otcheck.kernel.witness.check import read_case
from otcheck.outcomes.outcome import Outcome
from otcheck.outcomes.verdict import Verdict
from otcheck.prove.failure import NoProofError
from otcheck.report.displayed import refusing
from otcheck.report.json_format import StoredClaim


def lacks_certificates(claim: StoredClaim) -> bool:
    found = claim.outcome.counterexample
    refuted = claim.outcome.verdict is Verdict.REFUTED
    return claim.format == 1 and refuted and found is not None and found.bits is None


def lacks_proof(claim: StoredClaim) -> bool:
    return claim.format == 1 and claim.outcome.verdict is Verdict.PROVED and not claim.outcome.proof


@few_collections()
def find_proofs(claims: Sequence[StoredClaim]) -> dict[int, dict[str, Any]]:
    """By position, a proof for each `proved` of format 1."""
    found = {}
    for position, claim in enumerate(claims):
        if lacks_proof(claim):
            with refusing(claim.outcome), suppress(NoProofError, NotStoredError):
                found[position] = find_proof(claim.outcome)
    return found


def find_proof(outcome: Outcome) -> dict[str, Any]:
    """Raises NoProofError if the provers find none."""
    from otcheck.prove.library import EVERYTHING
    from otcheck.prove.provable import Provable

    statement = decode_statement(outcome.statement)
    return Provable(outcome.id, statement, library=EVERYTHING).prove().proof


def load_provers() -> None:
    for name in ("library", "provable"):
        import_module(f"otcheck.prove.{name}")


def needs_solvers(claims: Sequence[StoredClaim]) -> bool:
    """Reads every statement and witness, so that a refusal does not wait for the compiler."""
    atoms = []
    for outcome in (claim.outcome for claim in claims):
        with refusing(outcome), suppress(NotStoredError, RejectedError):
            atoms += read_case(decode_statement(outcome.statement), outcome.witness or {})[0].atoms
    return any(isinstance(atom, Solver) for atom in atoms)


def load_solvers() -> None:
    from otcheck.solvers import compilation

    compilation.warm_up()


def solve(step: int, number: int, part: str, problem: Any) -> Any:
    """Finds a part that format 1 does not store."""
    return _supplier()(part, problem)


@cache
def _supplier() -> Callable[[str, Any], Any]:
    from otcheck.solvers.certificates import TransportSupplier

    return TransportSupplier()
