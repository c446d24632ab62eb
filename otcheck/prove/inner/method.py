"""A statement that may have inner problems over real numbers."""

from contextlib import suppress
from dataclasses import dataclass, replace

from otcheck.kernel.proof import check as kernel
from otcheck.prove.failure import HintLog, NoProofError
from otcheck.prove.inner.finder import InnerFinder
from otcheck.prove.loops.method import Looping
from otcheck.prove.provable import Proved


@dataclass(eq=False)
class Optimising(Looping):
    def _find(self) -> Proved:
        if self.statement.minima and not self.calls_users_code:
            return self._with_problems()
        points = [hint for hint in self.hints if hint.kind == "point"]
        if not points:
            return super()._find()
        # They are for another line of the same proof.
        others = [hint for hint in self.hints if hint not in points]
        proved = replace(self, hints=others).prove()
        return replace(proved, hints=proved.hints | HintLog(frozenset(x.key for x in points)))

    def _with_problems(self) -> Proved:
        try:
            return self._attempt([self._by_optima])
        except NoProofError:
            if kernel.is_finite(self.statement):
                with suppress(NoProofError):
                    return self.exhaust()
            raise

    def _by_optima(self) -> Proved:
        finder = InnerFinder(self)
        try:
            certificate = finder.find()
        except NoProofError as error:
            error.hints = finder.log
            raise
        finally:
            self._spent += finder.leaves.spent
        return replace(self._checked(kernel.INNER, certificate, finder.lemmas), hints=finder.log)
