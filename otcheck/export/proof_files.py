"""The files of proofs, which nobody need read. They hold no word of a user's.

Each proof takes its lemmas as hypotheses, so that all can be checked side by side. `Linked.v` then
applies each to the others.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from otcheck.export import library
from otcheck.export.collection import Entry
from otcheck.export.form import Form, projection, split
from otcheck.export.printing import applied
from otcheck.export.theories import LIBRARIES
from otcheck.kernel.proof.symbols import indices

BYTES_PER_FILE = 600_000
"""Some seconds of Coq's time, against which it matters little that it loads the reals again."""


def imports(text: str, more: Iterable[str] = ()) -> str:
    return library.imports(text, LIBRARIES, more)


def files(entries: Sequence[Entry]) -> dict[str, str]:
    """The entries are in the order of their numbers."""
    statements = "".join(map(_statement, entries))
    found = {"Statements": imports(statements) + statements}
    groups: dict[tuple[str, ...], list[str]] = {}
    for entry in (x for x in entries if x.source is None):
        texts = groups.setdefault(tuple(entry.libraries), [""])
        if len(texts[-1]) > BYTES_PER_FILE:
            texts.append("")
        texts[-1] += _proof(entry)
    for libraries, texts in groups.items():
        for text in texts:
            found[f"Part{len(found)}"] = imports(text, [*libraries, "Statements"]) + text
    links = "".join(map(_link, entries))
    found["Linked"] = imports(links, found) + links
    return {f"proofs/{name}.v": text for name, text in found.items()}


def reference(entry: Entry, half: int) -> str:
    """The proof of an entry's claims, or of their definedness, from the theorems that it cites."""
    return f"Linked.{('claims', 'defined')[half]}_{entry.result.number}"


def _type(entry: Entry) -> str:
    return f"statement_{entry.result.number}"


def _statement(entry: Entry) -> str:
    text = " /\\\n  ".join(form.text() for form in entry.result.forms)
    return f"\nDefinition {_type(entry)} : Prop :=\n  {text}.\n"


def _binders(entries: Iterable[Entry]) -> str:
    return "".join(f" ({x.result.name} : {_type(x)})" for x in entries)


def _proof(entry: Entry) -> str:
    scripts = [
        f"intros {' '.join(form.names)}.\n{script}" if form.names else script
        for form, script in zip(entry.result.forms, entry.scripts, strict=True)
    ]
    stated = f"Lemma proof_{entry.result.number}{_binders(entry.uses)} : {_type(entry)}"
    return f"\n{stated}.\nProof.\nunfold {_type(entry)}.\n{split(scripts)}\nQed.\n"


def _proved(entry: Entry) -> str:
    if entry.source is not None:
        return entry.result.name
    return applied(f"proved_{entry.result.number}", *(x.result.name for x in entry.cited))


def _link(entry: Entry) -> str:
    if entry.source is not None:
        return ""
    number, forms, given = entry.result.number, entry.result.forms, _binders(entry.cited)
    proof = applied(f"proof_{number}", *map(_proved, entry.uses))
    text = f"\nDefinition proved_{number}{given} : {_type(entry)} := {proof}.\n"
    for half in range(max(len(form.halves) for form in forms)):
        parts = []
        for k, form in enumerate(forms):
            if half < len(form.halves):
                whole = applied(projection(_proved(entry), k, len(forms)), *form.names)
                part = _half(form, whole, half)
                parts.append(f"(fun {' '.join(form.names)} => {part})" if form.names else part)
        both = _conjunction(parts)
        text += f"Definition {reference(entry, half).partition('.')[2]}{given} := {both}.\n"
    return text


def _half(form: Form, whole: str, half: int) -> str:
    """What is proved for each element of a product is stated for each of its components."""
    if all(len(indices(x.at)) == len(x.at) for x in form.halves[half]):
        return projection(whole, half, len(form.halves))
    printer, parts = form.printer, []
    for k, x in enumerate(form.halves[half]):
        proof = applied(form.conjunct(whole, half, k), *printer.elements(x.at))
        parts.append(printer.abstraction(tuple((i,) for i in indices(x.at)), proof))
    return _conjunction(parts)


def _conjunction(proofs: Sequence[str]) -> str:
    return reduce(lambda right, left: applied("conj", left, right), reversed(proofs))
