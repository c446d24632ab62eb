"""The files that a reader holds against the paper. Coq sees that each theorem unfolds to what a
file of proofs has proved.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from otcheck.export import names, proof_files, terms
from otcheck.export.collection import Entry
from otcheck.export.form import Form
from otcheck.export.glossary import Glossary
from otcheck.export.printing import Level
from otcheck.export.readable import ReadablePrinter
from otcheck.export.terms import Name
from otcheck.kernel.proof.symbols import indices
from otcheck.language.calls import Call
from otcheck.notation.names import naming

INTRODUCTIONS = {
    "Cited": "Theorems from the literature. Whatever rests on one has it as a hypothesis.",
    "Theorems": (
        "The claims. Each size is a finite set that is not empty, and each array is a function on "
        "such sets. The words that are not Coq's own are defined in library/. Coq gives 1 / 0 and "
        "ln 0 the value 0, and Definedness.v shows that no claim relies on that."
    ),
    "Lemmas": "The lemmas on which the claims rest, but for those that are claims themselves.",
    "Definedness": (
        "Each claim and lemma is defined: it divides by no 0, takes no root of a negative number, "
        "and so on. One that has no such operation is not listed."
    ),
}


@dataclass(eq=False)
class Theorem:
    """An entry under an id, with what its author said of it."""

    id: str
    entry: Entry
    file: str
    description: str = ""
    calls: Sequence[Call] = ()
    name: Name = field(init=False)

    def __post_init__(self) -> None:
        self.name = Name(self.id)


@dataclass
class _Draft:
    """The lines of one form, with gaps for the names."""

    lines: list[tuple[str, list[Name]]]
    """Each with the names whose scope it is."""
    names: list[Name]

    def finished(self, outer: dict[Name, str]) -> list[str]:
        lines = [names.filled(line, outer) for line, _ in self.lines]
        shared = names.chosen(self.names, " ".join(lines))
        lines = [names.filled(line, shared) for line in lines]
        own = (names.chosen(x, line) for line, (_, x) in zip(lines, self.lines, strict=True))
        return list(map(names.filled, lines, own))


def files(theorems: Sequence[Theorem]) -> tuple[dict[str, str], dict[Theorem, str]]:
    """The texts by their files, and the name in Coq of each theorem."""
    cited = {x.entry: x.name for x in theorems if x.file == "Cited"}
    drafts = {
        (theorem, half): [_draft(form, half, theorem.calls) for form in forms]
        for theorem in theorems
        for half in (0, 1)
        if (forms := [x for x in theorem.entry.result.forms if half < len(x.halves)])
    }
    vocabulary = " ".join(line for same in drafts.values() for x in same for line, _ in x.lines)
    chosen = names.chosen([x.name for x in theorems], vocabulary)
    texts = {file: _head(file, vocabulary) for file in INTRODUCTIONS}
    for (theorem, half), same in drafts.items():
        entry, name = theorem.entry, chosen[theorem.name]
        body = _conjunction([draft.finished(chosen) for draft in same])
        if entry.source is not None:
            texts["Cited"] += f"\n{_comment(theorem)}Definition {name} : Prop :=\n{body}.\n"
            continue
        given = "".join(f"  {chosen[cited[x]]} ->\n" for x in entry.cited)
        proof = f"Proof. exact {proof_files.reference(entry, half)}. Qed."
        if half:
            texts["Definedness"] += f"\nTheorem {name} :\n{given}{body}.\n{proof}\n"
        else:
            stated = f"Theorem {name} :\n{given}{body}.\n{proof}\n"
            texts[theorem.file] += f"\n{_comment(theorem)}{stated}"
    found = {f"{file}.v": text for file, text in texts.items()}
    return found, {theorem: chosen[theorem.name] for theorem in theorems}


def _head(file: str, vocabulary: str) -> str:
    text = names.comment(INTRODUCTIONS[file]) + "\n"
    if file == "Cited":
        return text + proof_files.imports(vocabulary)
    return text + proof_files.imports(vocabulary, ["Cited"]) + "From OTCheck Require Linked.\n"


def _comment(theorem: Theorem) -> str:
    """Where a size is written out, nothing in the statement itself would say so."""
    choices = (
        ", ".join(
            f"{name} = {size}"
            for name, size in form.reading.sizes.items()
            if isinstance(name, str) and isinstance(size, int)
        )
        for form in theorem.entry.result.forms
    )
    sizes = "; then for ".join(filter(None, choices))
    note = f"\n\nThis is not for every size. It is written out for {sizes}." if sizes else ""
    return names.comment((theorem.description or theorem.id) + note)


def _conjunction(forms: list[list[str]]) -> str:
    if len(forms) > 1:
        for lines in forms:
            lines[0] = f"({lines[0]}"
            lines[-1] += ")"
    texts = ("\n".join(map(names.broken, lines)) for lines in forms)
    return " /\\\n\n".join(texts)


def _draft(stated: Form, half: int, calls: Sequence[Call]) -> _Draft:
    with naming(stated.reading.statement, calls):
        glossary = Glossary(stated.reading.statement, calls)
        form = Form(stated.reading, stated.scope, meaning=glossary.meaning)
        printer = glossary.printer = ReadablePrinter(
            form, [*form.printer.variables, *glossary.words]
        )
        hypotheses = " ".join(f"{printer.text(x, Level.OR)} ->" for x in form.hypotheses)
        parts = [
            replace(x, at=tuple((i,) for i in indices(x.at))).proposition for x in form.halves[half]
        ]
        room = Level.NOT if len(parts) > 1 else Level.TOP
        claims = [printer.text(x, room) for x in parts]
    head = [*_binders(form.parameters(printer)), *filter(None, [hypotheses])]
    tail = [*(f"{x} {terms.AND}" for x in claims[:-1]), claims[-1]]
    lines = [*((x, []) for x in head), *glossary.lines, *((x, []) for x in tail)]
    return _Draft(lines, [*printer.names, *glossary.names.values()])


def _binders(parameters: list[tuple[str, str]]) -> Iterator[str]:
    groups = groupby(parameters, key=lambda pair: pair[1])
    if binders := [f"({' '.join(name for name, _ in same)} : {type})" for type, same in groups]:
        yield f"forall {' '.join(binders)},"
