"""Exports proofs with their lemmas, each of them once. The kernel checks each again first."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import takewhile

from otcheck.export.form import Form, Scope
from otcheck.export.meaning import Reading
from otcheck.export.method import Result, Task
from otcheck.export.methods import METHODS
from otcheck.export.terms import NotCoveredError
from otcheck.export.theories import ATOMS
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError, Size
from otcheck.kernel.meaning.atoms.information import KL
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.meaning.stored import decode_statement, encode_domain
from otcheck.kernel.proof import check as kernel
from otcheck.kernel.proof.certificate import Stored
from otcheck.kernel.proof.symbols import Axis
from otcheck.kernel.proof.theories import StandardSymbols


@dataclass(eq=False)
class Entry:
    """A statement with its proof, or with the source from which it is cited."""

    result: Result
    scripts: Sequence[str] = ()
    uses: Sequence["Entry"] = ()
    libraries: Sequence[str] = ()
    source: str | None = None
    ids: dict[str, None] = field(default_factory=dict)
    """Those under which proofs use it as a lemma."""

    def closure(self) -> list["Entry"]:
        """It and all that it rests on, each after what that uses."""
        found, pending = set(), [self]
        while pending:
            if (entry := pending.pop()) not in found:
                found.add(entry)
                pending += entry.uses
        return sorted(found, key=lambda x: x.result.number)

    @property
    def cited(self) -> list["Entry"]:
        return [x for x in self.closure() if x.source is not None]


class Collection:
    def __init__(self) -> None:
        self._accepted = kernel.Accepted()
        self._entries: dict[str, Entry] = {}
        self._refusals: dict[str, str] = {}

    def add(self, statement: Stored, proof: Stored) -> Entry:
        """Raises NotCoveredError, or RejectedError if the kernel does not accept the proof."""
        stated = decode_statement(statement)
        theorem = kernel.check(stated, proof, self._accepted)
        lemmas = {x["id"]: x for x in proof["lemmas"]}
        return self._entry(stated, proof | {"statement": statement}, theorem, lemmas)

    def _entry(
        self,
        statement: Statement,
        proof: Stored,
        theorem: kernel.Theorem | None,
        lemmas: dict[str, Stored],
    ) -> Entry:
        key = _digest(proof, statement, lemmas)
        if key not in self._entries and key not in self._refusals:
            try:
                self._entries[key] = self._exported(statement, proof, theorem, lemmas)
            except (NotCoveredError, NoMeaningError) as error:
                self._refusals[key] = str(error)
            except (RejectedError, RecursionError):
                self._refusals[key] = "a proof whose terms are too large"
        if key in self._refusals:
            raise NotCoveredError(self._refusals[key])
        return self._entries[key]

    def _exported(
        self,
        statement: Statement,
        proof: Stored,
        theorem: kernel.Theorem | None,
        lemmas: dict[str, Stored],
    ) -> Entry:
        certificate = proof["certificate"]
        if proof["method"] == kernel.CITED:
            result = Result(len(self._entries), [_cited(statement, certificate["beyond"])])
            return Entry(result, source=str(certificate.get("source", "")))
        if proof["method"] not in METHODS:
            raise NotCoveredError(f"the method {proof['method']}")
        method, uses = METHODS[proof["method"]], dict[Entry, None]()

        def part(stated: Statement, inner: Stored, found: kernel.Theorem | None) -> Result:
            entry = self._entry(stated, inner, found, lemmas)
            uses[entry] = None
            if "id" in inner:
                entry.ids[inner["id"]] = None
            return entry.result

        def lemma(id: str) -> Result:
            try:
                return part(decode_statement(lemmas[id]["statement"]), lemmas[id], None)
            except NotCoveredError as error:
                cause = str(error)
                if ", in its lemma " not in cause:
                    cause += f", in its lemma {id}"
                raise NotCoveredError(cause) from None

        if theorem is None:
            earlier = list(takewhile(lambda x: x is not proof, lemmas.values()))
            theorem = kernel.check(statement, proof | {"lemmas": earlier}, self._accepted)
        proved = method.prove(Task(statement, certificate, theorem, lemma, part))
        result = Result(len(self._entries), [form for form, _ in proved])
        return Entry(result, [script for _, script in proved], list(uses), method.libraries)


def _digest(proof: Stored, statement: Statement, lemmas: dict[str, Stored]) -> str:
    """A claim that another proof uses as a lemma has the same digest there."""
    domains = [(name, encode_domain(x)) for name, x in statement.domains.items()]
    used, pending = {}, kernel.uses(proof)
    while pending:
        if (id := pending.pop()) not in used:
            used[id] = [lemmas[id][key] for key in ("statement", "method", "certificate")]
            pending += kernel.uses(lemmas[id])
    content = [
        domains,
        repr([(x.atom, x.args) for x in statement.steps]),
        proof["method"],
        proof["certificate"],
        used,
    ]
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _cited(statement: Statement, beyond: Sequence[str]) -> Form:
    sizes: dict[Size, Axis] = {name: (sort,) for sort, name in enumerate(statement.sizes)}
    divergences = [k for k, step in enumerate(statement.steps) if step.atom == KL()]
    whole = statement.dims.keys() - statement.sizes.keys()
    scope = Scope(kernel.cited_needs(statement, beyond), divergences, whole, is_cited=True)
    return Form(Reading(statement, StandardSymbols(), sizes, ATOMS), scope)
