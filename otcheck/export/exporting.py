"""From outcomes to a folder that Coq checks, with an index of what is in it and what is not."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from otcheck.errors import InputError
from otcheck.export import checking, folder, proof_files, theorem_files
from otcheck.export.collection import Collection, Entry
from otcheck.export.terms import NotCoveredError
from otcheck.export.theorem_files import Theorem
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.stored import NotStoredError
from otcheck.outcomes.controls import spelled_out
from otcheck.outcomes.outcome import Outcome, Report
from otcheck.outcomes.verdict import Verdict
from otcheck.prove.failure import NoProofError
from otcheck.report import format_1


@dataclass(frozen=True)
class ExportedClaim:
    id: str
    theorem: str | None = None
    """Its name in Theorems.v, if it was exported."""
    given: tuple[str, ...] = ()
    """The hypotheses of that theorem that are cited theorems, by their names in Cited.v."""
    reason: str | None = None
    """Why it was not exported."""

    def __str__(self) -> str:
        given = f", given {' and '.join(self.given)}" if self.given else ""
        status = (
            f"Theorem {self.theorem}{given}" if self.theorem else f"not exported: {self.reason}"
        )
        return spelled_out(f"{self.id}: {status}").replace("\n", " ")


@dataclass(frozen=True)
class Export:
    folder: Path
    claims: tuple[ExportedClaim, ...]
    """One for each proved claim."""
    axioms: tuple[str, ...] | None = None
    """Once Coq has accepted the folder, those of its standard library that the theorems use."""

    @property
    def theorems(self) -> tuple[ExportedClaim, ...]:
        return tuple(claim for claim in self.claims if claim.theorem)

    def __str__(self) -> str:
        count = f"{len(self.theorems)} of {len(self.claims)} proofs exported."
        return "\n".join([*map(str, self.claims), count])


def export_proofs(
    outcomes: Outcome | Report | Iterable[Outcome],
    out: str | os.PathLike[str],
    *,
    check: bool = False,
    jobs: int = 2,
) -> Export:
    """Writes each proof as a theorem of Coq, with its lemmas, into the folder `out`.

    `make` checks that folder with Coq alone. With `check`, this runs it on so many `jobs`, and
    raises an OTCheckError unless Coq accepts it. A proof that the export does not cover is left out
    whole, and the result says why.
    """
    every = _listed(outcomes)
    if type(jobs) is not int or jobs < 1:
        raise InputError(f"jobs={jobs!r:.60} is not a positive whole number.")
    if not isinstance(out, str | os.PathLike):
        raise InputError(f"out={out!r:.60} is not the path of a folder.")
    if check:
        checking.require_coq()
    proved = [x for x in every if x.verdict is Verdict.PROVED]
    if not proved:
        raise InputError("no claim is proved, so there is nothing to export.")
    collection = Collection()
    found = [_theorem(collection, outcome) for outcome in proved]
    claims = [x for x in found if isinstance(x, Theorem)]
    entries = sorted(
        {x for claim in claims for x in claim.entry.closure()}, key=lambda x: x.result.number
    )
    theorems = [*claims, *_lemmas(entries, claims, every)]
    texts, names = theorem_files.files(theorems)
    cited = {x.entry: names[x] for x in theorems if x.file == "Cited"}
    listed = (
        ExportedClaim(x.id, names[x], tuple(cited[y] for y in x.entry.cited))
        if isinstance(x, Theorem)
        else x
        for x in found
    )
    export = Export(Path(out), tuple(listed))
    stated = [[f"{file}.{names[x]}" for file in _files_of(x)] for x in claims]
    unproved = (
        ExportedClaim(x.id, reason=f"it is {x.verdict}, and not proved")
        for x in every
        if x.verdict is not Verdict.PROVED
    )
    texts |= {
        "Axioms.v": checking.axioms_file(chain.from_iterable(stated)),
        "Assumptions.v": checking.assumptions_file(stated),
        "index.txt": "".join(f"{x}\n" for x in (export, *unproved)),
    }
    folder.write(export.folder, texts | proof_files.files(entries))
    return replace(export, axioms=checking.check(export.folder, jobs)) if check else export


def _files_of(claim: Theorem) -> list[str]:
    if any(form.definedness for form in claim.entry.result.forms):
        return ["Theorems", "Definedness"]
    return ["Theorems"]


def _listed(outcomes: Outcome | Report | Iterable[Outcome]) -> list[Outcome]:
    if isinstance(outcomes, Report):
        return list(outcomes.outcomes)
    listed = list(outcomes) if isinstance(outcomes, Iterable) else [outcomes]
    if not all(isinstance(x, Outcome) for x in listed):
        raise InputError(
            f"outcomes={outcomes!r:.60} is not an outcome, a list of outcomes or a report. "
            "Check a claim first, or open a file with load_report."
        )
    return listed


def _theorem(collection: Collection, outcome: Outcome) -> Theorem | ExportedClaim:
    if outcome.statement is None:
        return ExportedClaim(outcome.id, reason="its statement is not stored")
    try:
        proof = outcome.proof.certificate if outcome.proof else format_1.find_proof(outcome)
        entry = collection.add(outcome.statement, proof)
    except NoProofError:
        return ExportedClaim(outcome.id, reason="no proof is stored, and the provers found none")
    except NotCoveredError as error:
        return ExportedClaim(outcome.id, reason=f"the export does not cover {error}")
    except NotStoredError:
        return ExportedClaim(outcome.id, reason="its statement calls its author's own code")
    except (RejectedError, InputError) as error:
        raise InputError(f"the proof of {outcome.id} does not replay: {error}") from None
    return _described(outcome.id, entry, "Theorems", outcome)


def _described(id: str, entry: Entry, file: str, outcome: Outcome | None) -> Theorem:
    source = entry.source or (outcome and outcome.source)
    parts = f"{source}." if source else "", outcome.description if outcome else ""
    calls = outcome.formula.calls if outcome and outcome.formula else ()
    return Theorem(id, entry, file, " ".join(filter(None, parts)), calls)


def _lemmas(
    entries: Sequence[Entry], claims: Sequence[Theorem], outcomes: Sequence[Outcome]
) -> Iterable[Theorem]:
    stated, cited = {x.entry for x in claims}, {x.id: x for x in outcomes if x.cited}
    for entry in entries:
        if (id := next(iter(entry.ids), None)) is None:
            continue
        if entry.source is not None:
            yield _described(id, entry, "Cited", cited.get(id))
        elif entry not in stated:
            yield _described(id, entry, "Lemmas", None)
