"""Checking many claims at once, through joblib."""

import pickle
import platform
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import cloudpickle
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from otcheck.engine.claim import Claim
from otcheck.engine.outcome import Outcome, Verdict
from otcheck.errors import InputError, OTCheckError
from otcheck.language.atom import Kind
from otcheck.language.trace import describe

LIBRARIES = ("otcheck", "numpy", "scipy", "numba", "python-flint", "sympy", "cvxpy", "POT")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


# BLAS may round differently on several threads, and one seed must give one result.
@threadpool_limits.wrap(limits=1)
def examine(
    claim: Claim, seed: int, budget: str, probe: bool = False, for_report: bool = True
) -> Outcome:
    """The outcome with its probes. A mistake in the claim gives a broken one."""
    try:
        outcome = claim.check(seed, budget=budget)
        wanted = probe or (for_report and budget != "quick")
        if wanted and outcome.verdict is not Verdict.INCONCLUSIVE:
            marked = claim._statement.constants
            best = tuple(claim.best_constant(name, seed, budget=budget) for name in marked)
            outcome = replace(outcome, best_constants=best)
        if probe and outcome.verdict in (Verdict.SUPPORTED, Verdict.PROVED):
            outcome = replace(outcome, variations=claim.hypotheses(seed, budget=budget))
    except OTCheckError as error:
        return claim._broken(str(error))
    except Exception as error:
        return claim._broken(describe(error, claim.function.__code__.co_filename, claim._site))
    return outcome


def run(
    claims: Sequence[Claim],
    seed: int,
    budget: str,
    jobs: int | None,
    probed: Collection[str] = (),
    announce: Callable[[str], None] = lambda message: None,
) -> Iterator[Outcome]:
    """The outcomes as they come. Each depends on its claim, seed and budget alone."""
    tasks = {claim.id: (claim, seed, budget, claim.id in probed) for claim in claims}
    effort = {claim.id: _effort(claim, claim.id in probed) for claim in claims}
    if any(map(_solver_calls, claims)):
        _compile(announce)
    if jobs == 1 or len(tasks) == 1:
        yield from (examine(*task).cross_checked() for task in tasks.values())
        return
    longest_first = sorted(tasks, key=effort.__getitem__, reverse=True)
    parallel = Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)
    for id, outcome in parallel(delayed(_remote)(id, _packed(tasks[id])) for id in longest_first):
        # cvxpy and POT take seconds to import, so only this process does.
        yield (outcome or examine(*tasks[id])).cross_checked()


def _packed(task: Any) -> bytes:
    try:
        return cloudpickle.dumps(task)
    except (TypeError, pickle.PicklingError, RecursionError):
        return b""


def _remote(id: str, packed: bytes) -> tuple[str, Outcome | None]:
    """No outcome means that the claim's own code cannot travel, and must run at home."""
    try:
        task = pickle.loads(packed)
    except (EOFError, ImportError, AttributeError):
        return id, None
    return id, examine(*task)


def _solver_calls(claim: Claim) -> int:
    try:
        return sum(step.atom.gives is Kind.SOLUTION for step in claim._statement.steps)
    except InputError:
        return 0


def _effort(claim: Claim, probed: bool) -> int:
    calls = _solver_calls(claim)
    return calls and calls * (1 + probed + 2 * len(claim._statement.constants))


def _compile(announce: Callable[[str], None]) -> None:
    """Compiles once, here, rather than in every worker."""
    from otcheck.solvers import compilation

    if not compilation.is_cached():
        announce("Compiling the solver kernels. This happens once; later runs load them from disk.")
        compilation.warm_up()
