"""What the printer of a proof method is given, and what it gives back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from otcheck.export.form import Form, Scope
from otcheck.export.meaning import Reading
from otcheck.export.terms import MAX_LISTED, NotCoveredError, listed_length, listed_sort
from otcheck.export.theories import ATOMS
from otcheck.export.theories.horizons import Timeline, time_sizes
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.certificate import Stored
from otcheck.kernel.proof.check import Theorem
from otcheck.kernel.proof.symbols import Axis, Symbols
from otcheck.kernel.proof.theories import StandardSymbols

Proved = list[tuple[Form, str]]
"""The statement at each choice of the sizes that are written out, with the tactics that prove it.

The tactics start where the form's `names` have been introduced. They may use the results that
they got from their `Task`, each under its `name`.
"""


class Result(NamedTuple):
    """A statement that has been exported. It is the conjunction of its forms."""

    number: int
    forms: Sequence[Form]

    @property
    def name(self) -> str:
        return f"result_{self.number}"


@dataclass(frozen=True)
class Task:
    statement: Statement
    certificate: Stored
    theorem: Theorem
    """What the kernel found when it accepted the certificate."""
    lemma: Callable[[str], Result]
    """Exports the lemma with this id."""
    part: Callable[[Statement, Stored, Theorem], Result]
    """Exports a proof within this one, such as that of a line."""

    def form(
        self,
        sizes: Mapping[Size, Axis],
        divergences: Sequence[int] = (),
        whole: Collection[str] = (),
        symbols: Symbols | None = None,
    ) -> Form:
        return Form(self._reading(sizes, symbols), Scope(self.theorem.needs, divergences, whole))

    def form_along(
        self, horizon: Size, least: int, sizes: Mapping[Size, Axis], whole: Collection[str]
    ) -> tuple[Form, Timeline]:
        """For every horizon from `least` on. The `sizes` are the others."""
        timeline = Timeline(self._reading({**time_sizes(str(horizon)), **sizes}))
        needs = frozenset(need for need in self.theorem.needs if need[0] != horizon)
        return Form(timeline.reading, Scope(needs, whole=whole, least=least)), timeline

    def _reading(self, sizes: Mapping[Size, Axis], symbols: Symbols | None = None) -> Reading:
        if any(isinstance(x, tuple) and listed_length(x[0]) for x in sizes.values()):
            raise NotCoveredError(f"a statement with more than {listed_sort(MAX_LISTED)} sizes")
        return Reading(self.statement, symbols or StandardSymbols(), sizes, ATOMS)


class Method(NamedTuple):
    libraries: tuple[str, ...]
    """The files of the Coq library that its proofs use, besides those of the theories."""
    prove: Callable[[Task], Proved]
    """Raises NotCoveredError rather than give a part of a proof."""
