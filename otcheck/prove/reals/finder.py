"""Finds a certificate that uses as few of the declared constraints as it can."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from otcheck.errors import InputError
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError, Solver
from otcheck.kernel.meaning.precision import working_precision
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.reals import check
from otcheck.kernel.proof.reals.certificate import MAX_WORK, PRECISION, Json, constraints
from otcheck.kernel.proof.reals.translation import programs, shaping, translated
from otcheck.prove.failure import NoProofError, OpenGoalError
from otcheck.prove.obstacles import UntranslatedError, unread_constraints, untranslated
from otcheck.prove.reals.diagnosis import Progress, WatchedAlgebra, WatchedSearch
from otcheck.prove.reals.tree import OpenError
from otcheck.prove.reals.writer import TreeWriter

WORK = 300_000
"""In the kernel's units, for one statement."""

FEW_ENTRIES, MAX_ENTRIES = 9, 48
"""Arrays with more than a few entries in all get an eighth of the work, enough for identities."""

Needs = frozenset[tuple[str, str]]
Certificate = dict[str, Json]


def find(
    statement: Statement, work: int | None = None, spend: Callable[[int], None] | None = None
) -> Certificate:
    """A certificate that `kernel.proof.reals.check` accepts. Raises NoProofError if none.

    A caller that gives `work` gets one search within it, from all the declared constraints.
    `spend` is told the work that this search took, also if it fails.
    """
    for position, step in enumerate(statement.steps):
        if isinstance(step.atom, Solver):
            error = NoMeaningError(step.atom.name)
            error.locate(statement, position)
            raise _without_translation(error)
    largest = {name: sizes[-1] for name, sizes in statement.sizes.items()}
    shapes = (domain.bind(largest).parameter_shape for domain in statement.domains.values())
    if (entries := sum(math.prod(shape) for shape in shapes if shape)) > MAX_ENTRIES:
        raise NoProofError(f"the arrays have {entries:,} entries, too many to write out.")
    with working_precision(PRECISION), np.errstate(all="ignore"):
        if work is not None:
            return _Finder(statement, shaping(statement), work).once(spend)
        work = WORK if entries <= FEW_ENTRIES else WORK // 8
        finder = _Finder(statement, shaping(statement), work)
        try:
            return finder.best()
        except NoProofError:
            # A series or a power that has no closed form is written out for each whole number.
            whole = statement.variables_of[-1] & set(statement.dims) | set(statement.sizes)
            if whole != finder.fixed:
                with suppress(NoProofError):
                    return _Finder(statement, set(whole), max(finder.work, work // 4)).best()
            raise


def _without_translation(error: NoMeaningError) -> NoProofError:
    what, where = untranslated(error)
    return UntranslatedError(f"{what} has no translation{where}.")


class _Finder:
    def __init__(self, statement: Statement, fixed: set[str], work: int) -> None:
        self.statement, self.fixed, self.work = statement, fixed, work
        used = (statement.variables_of[-1] | set(statement.sizes) | statement.marginals) - fixed
        self.declared = [pair for pair in constraints(statement) if pair[0] in used]
        self.failed: list[Needs] = []
        try:
            self.programs = programs(statement, fixed)
        except InputError as error:
            raise NoProofError(str(error)) from None

    def once(self, spend: Callable[[int], None] | None) -> Certificate:
        before = self.work
        try:
            return self._search(frozenset(self.declared), before)
        finally:
            if spend:
                spend(before - self.work)

    def best(self) -> Certificate:
        """Tries without bounds, then without upper bounds, then with all; then drops the idle."""
        every = frozenset(self.declared)
        bounds = frozenset(pair for pair in every if pair[1] in ("lower", "upper"))
        uppers = frozenset(pair for pair in bounds if pair[1] == "upper")
        for needs, work in ((every - bounds, self.work // 8), (every - uppers, self.work // 3)):
            if needs != every and (found := self._try(needs, work)):
                return self._trimmed(found)
        return self._trimmed(self._search(every, self.work))

    def _trimmed(self, certificate: Certificate) -> Certificate:
        """Drops each constraint that the same proof, or a quickly found one, does without."""
        self.work = min(self.work, WORK // 10)
        others = [pair for pair in certificate["needs"] if pair[1] != "upper"]
        has_uppers = len(certificate["needs"]) - len(others) > 1
        if has_uppers and self._is_accepted(certificate | {"needs": others}):
            certificate = certificate | {"needs": others}
        for pair in sorted(map(tuple, certificate["needs"]), key=lambda pair: pair[1] != "upper"):
            fewer = frozenset(map(tuple, certificate["needs"])) - {pair}
            same = certificate | {"needs": sorted(map(list, fewer))}
            self.work -= 10 * len(certificate["terms"])
            if self._is_accepted(same):
                certificate = same
            elif self.work > 0:
                certificate = self._try(fewer, self.work // 2) or certificate
            if self.work <= 0:
                break
        return certificate

    def _is_accepted(self, certificate: Certificate) -> bool:
        try:
            check(self.statement, certificate)
        except RejectedError:
            return False
        return True

    def _try(self, needs: Needs, work: int) -> Certificate | None:
        if any(needs <= failure for failure in self.failed):
            return None
        try:
            return self._search(needs, min(work, self.work))
        except NoProofError:
            self.failed.append(needs)
            return None

    def _search(self, needs: Needs, work: int) -> Certificate:
        try:
            certificate = self._certificate(needs, work)
            check(self.statement, certificate)
        except NoMeaningError as error:
            raise _without_translation(error) from None
        except RejectedError as error:
            raise NoProofError(str(error)) from None
        except RecursionError:
            raise NoProofError("the formula is nested too deeply.") from None
        return certificate

    def _certificate(self, needs: Needs, work: int) -> Certificate:
        writer, roots, algebra = TreeWriter(), [], WatchedAlgebra(work)
        progress = None
        try:
            for choice, program in self.programs:
                algebra = WatchedAlgebra(algebra.budget)
                goal, values = translated(choice, program, needs, algebra)
                progress = Progress(self.statement, values, algebra, goal)
                tree = WatchedSearch(progress=progress).from_the_top(goal)
                left, algebra.budget = algebra.budget, MAX_WORK
                roots.append(writer.step(tree))
                algebra.budget = left
        except OpenError as error:
            assert progress
            # The samples meet only the constraints that the prover reads.
            seems_false = error.seems_false and not unread_constraints(self.statement)
            raise OpenGoalError(partial(progress.stop, seems_false)) from None
        except RejectedError:
            if algebra.budget >= 0:
                raise
            if progress and progress.algebra is algebra:
                raise OpenGoalError(partial(progress.stop, False)) from None
            raise NoProofError("the work ran out while the claim was written out.") from None
        finally:
            self.work -= work - min(max(algebra.budget, 0), work)
        return {
            "method": "reals",
            "fixed": sorted(self.fixed),
            "needs": sorted(map(list, needs)),
            "terms": list(map(list, writer.terms)),
            "steps": writer.steps,
            "roots": roots,
        }
