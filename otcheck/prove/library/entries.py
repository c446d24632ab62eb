"""How a lemma of the library is written down, and how it gets its proof."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from otcheck.kernel.proof import check as kernel
from otcheck.language.expression import Expr, Site
from otcheck.language.trace import trace
from otcheck.prove.failure import NoProofError
from otcheck.prove.hint_function import HintFunction
from otcheck.prove.hinting import Hint
from otcheck.prove.library import certificates, index
from otcheck.prove.matcher.pieces import may_fit
from otcheck.prove.provable import Provable, Proved, stored_lemmas
from otcheck.search.domains import Dim, Domain, Real, Simplex

Hints = Iterator[Hint]
LemmaFunction = Callable[..., Expr | tuple[Expr, ...]]
"""A function that gives a condition, or several."""

SIZE, LAW = Dim(1, 5), Simplex("d")
AMOUNT, MASSES, VECTOR = Real(0, 10), Real(0, 10, "d"), Real(-10, 10, "d")
NUMBER, POSITIVE = Real(-10, 10), Real(0.001, 10, log=True)
LEMMAS: dict[str, "LibraryLemma"] = {}

PREFIX = "lemmas/"
"""Of the ids in proofs, since a user's claim may have the name of a lemma that it rests on."""

_UNREADABLE = (AttributeError, LookupError, OSError, RecursionError, TypeError, ValueError)


@dataclass(eq=False)
class LibraryLemma:
    function: LemmaFunction
    domains: dict[str, Domain]
    hint_functions: list[Callable[..., Any]]
    is_on_request: bool = False
    """Whether only a hint brings it in, since no goal would tell the values of its variables."""

    @property
    def id(self) -> str:
        return self.function.__name__.strip("_").replace("_", "-")

    @property
    def is_public(self) -> bool:
        """A mere step towards others has a name that begins with an underscore."""
        return not self.function.__name__.startswith("_")

    @property
    def is_tried_unasked(self) -> bool:
        return self.is_public and not self.is_on_request

    @cached_property
    def _provable(self) -> "ShippedLemma":
        earlier = list(LEMMAS)[: list(LEMMAS).index(self.id)]
        statement = trace(self.function, self.domains)
        return ShippedLemma(PREFIX + self.id, statement, library=Library(earlier))

    def hints(self, function: Callable[..., Hints]) -> None:
        self.hint_functions.append(function)

    def derivation(self, function: Callable[..., Any]) -> None:
        """For a proof that names the kernel's rules itself, in a `ProofScript`."""
        site = Site.of_function(function)
        self.hint_functions.append(lambda: Hint("derivation", {}, site, function))

    def __reduce__(self) -> tuple[Callable[[str], "LibraryLemma"], tuple[str]]:
        """Another process has its own copy, whose proof it checks once."""
        return _entry, (self.id,)


class ShippedLemma(Provable):
    """A lemma whose proof is read from its file. Its hints are traced only if that fails."""

    def _find(self) -> Proved:
        try:
            return self.from_certificate()
        except NoProofError:
            return self.from_hints()

    def from_certificate(self) -> Proved:
        """Raises NoProofError unless the kernel accepts the file for this statement."""
        try:
            stored = certificates.read(self._id_in_library)
            method, certificate = stored["method"], stored["certificate"]
            made = {entry["id"]: entry for entry in stored.get("auxiliary", [])}
            ids = (id for proof in (*made.values(), stored) for id in kernel.uses(proof))
            used = [self._above(id) for id in ids if id not in made]
        except _UNREADABLE as error:
            raise NoProofError(f"its certificate cannot be read: {error!r:.200}") from None
        return self._checked(
            method, certificate, [*stored_lemmas(x.prove() for x in used), *made.values()]
        )

    def _above(self, id: str) -> Provable:
        if lemma := self.library.get(id.removeprefix(PREFIX)):
            return lemma
        raise NoProofError(f"its certificate uses {id}, which does not stand above it")

    def from_hints(self) -> Proved:
        """The proof as the provers find it now."""
        entry = LEMMAS[self._id_in_library]
        hints = [x for f in entry.hint_functions for x in HintFunction(f, entry.domains).result]
        return Provable(self.id, self.statement, hints, self.library).prove()

    @property
    def _id_in_library(self) -> str:
        return self.id.removeprefix(PREFIX)


def _entry(id: str) -> LibraryLemma:
    return LEMMAS[id]


@dataclass(frozen=True)
class Library:
    """Some of the lemmas, which are traced only when asked for."""

    ids: list[str]

    def get(self, id: str) -> Provable | None:
        return LEMMAS[id]._provable if id in self.ids else None

    def unasked(self, marks: frozenset[str]) -> Iterator[Provable]:
        """Those that are tried unasked, but for those that the index rules out."""
        for id in self.ids:
            listed = index.read().get(id, [frozenset()])
            if LEMMAS[id].is_tried_unasked and any(may_fit(own, marks) for own in listed):
                yield LEMMAS[id]._provable


def lemma(**domains: Domain) -> Callable[[LemmaFunction], LibraryLemma]:
    def register(function: LemmaFunction) -> LibraryLemma:
        entry = LibraryLemma(function, domains, [])
        return LEMMAS.setdefault(entry.id, entry)

    return register


def on_request(entry: LibraryLemma) -> LibraryLemma:
    entry.is_on_request = True
    return entry
