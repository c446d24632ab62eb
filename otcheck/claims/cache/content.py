"""All that a claim's outcome depends on, as plain data, and apart from where it is written."""

import json
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import astuple, fields
from hashlib import sha256

from otcheck.claims.claim import Claim
from otcheck.kernel.meaning.domains import Domain
from otcheck.kernel.meaning.statement import Step
from otcheck.kernel.meaning.stored import encode, encode_domain
from otcheck.language.annotations import Annotations
from otcheck.language.custom import Custom
from otcheck.language.expression import Site
from otcheck.prove.hinting import Hint
from otcheck.prove.library.entries import LibraryLemma


class UsersCodeError(Exception):
    """The claim or a lemma of it has a function or a domain whose code may change unseen."""


class Content:
    """Of a claim and the lemmas that its hints lead to. Reading it checks no user's function.

    What only labels an outcome is left out: the docstring, `source`, `kind`, `uses` and the like.
    """

    def __init__(self, claim: Claim) -> None:
        self.claims = [claim]
        """The claim, and then its lemmas."""
        self.sites: list[Site] = []
        """Where each step and hint is written, in an order that the content alone decides."""
        self._hints: dict[Hashable, int] = {}
        described = [self._own(claim)]
        # Describing a claim appends the lemmas that it uses.
        for lemma in self.claims:
            described.append(self._as_lemma(lemma))
        self.digest = sha256(json.dumps(encode(described)).encode()).hexdigest()

    def _own(self, claim: Claim) -> object:
        _require_built_in(claim)
        notes = claim._traced.notes, claim._traced.refutation_notes
        return self._search(claim), claim.search_only, bool(claim._hints), notes

    def _as_lemma(self, claim: Claim) -> object:
        """What a proof that uses it depends on. A cited theorem is searched before it is used."""
        _require_built_in(claim)
        statement, annotations = claim._statement, claim._traced.annotations
        self.sites += [claim._site, *(function.site for function in claim._hints)]
        hints = [hint for function in claim._hints for hint in function.result]
        return {
            "id": claim.id,
            "is false": claim.expect == "refuted",
            "in the library": claim._entry and claim._entry.id,
            "citation": claim.cited and (claim.cited, claim.beyond, self._search(claim)),
            "domains": _domains(statement.domains),
            "steps": self._steps(statement.steps),
            "annotations": self._annotations(annotations),
            "hints": list(map(self._hint, hints)),
        }

    def _search(self, claim: Claim) -> object:
        examples = [[(name, x.tolist()) for name, x in case.items()] for case in claim._examples]
        return claim.expect, examples

    def _steps(self, steps: Iterable[Step]) -> object:
        described = []
        for step in steps:
            if isinstance(atom := step.atom, Custom):
                raise UsersCodeError
            options = [getattr(atom, x.name) for x in fields(atom)]
            described.append((atom.name, options, step.args, self._word(step.site)))
        return described

    def _word(self, site: Site | None) -> str | None:
        """A note calls a step by the function that the user wrote."""
        if site is None:
            return None
        self.sites.append(site)
        return site.word

    def _annotations(self, annotations: Annotations) -> object:
        chains = [
            [(link.step, link.label, list(map(self._hint, link.hints))) for link in links]
            for links in annotations.chains
        ]
        return list(map(astuple, annotations.calls)), chains

    def _hint(self, hint: Hint) -> object:
        """Like hints on one line count as one in the notes, and so get one number."""
        number = self._hints.setdefault(hint.key, len(self._hints))
        options = number, hint.kind, hint.power, hint.is_flat, self._word(hint.site)
        values = self._steps(hint.own_steps), hint.steps, self._annotations(hint.annotations)
        return options, values, hint.lemma and self._lemma(hint.lemma)

    def _lemma(self, lemma: Claim | LibraryLemma) -> int | str:
        if isinstance(lemma, LibraryLemma):
            return lemma.id
        if lemma not in self.claims:
            self.claims.append(lemma)
        return self.claims.index(lemma)


def _domains(domains: Mapping[str, Domain]) -> object:
    return [(name, encode_domain(domain)) for name, domain in domains.items()]


def _require_built_in(claim: Claim) -> None:
    """Asked before the statement is checked, which would call the user's code, and might hang."""
    modules = (type(domain).__module__ for domain in claim.domains.values())
    if not all(module.startswith("otcheck.search.") for module in modules):
        raise UsersCodeError
    if any(isinstance(step.atom, Custom) for step in claim._recorded().result.steps):
        raise UsersCodeError
