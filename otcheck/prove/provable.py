"""A statement with its hints: trying each method, and having the kernel check what it finds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Protocol

from otcheck.errors import InputError
from otcheck.garbage import few_collections
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms.sources import Variable
from otcheck.kernel.meaning.statement import Statement, Step
from otcheck.kernel.meaning.stored import encode_statement
from otcheck.kernel.proof import check as kernel
from otcheck.kernel.proof.goals import described
from otcheck.kernel.proof.rules import Lemma
from otcheck.kernel.proof.symbols import POSITIVE
from otcheck.language.annotations import Annotations
from otcheck.language.custom import Custom
from otcheck.notation.quotation import Quoter
from otcheck.prove import deadline, exhaustion, obstacles, reals
from otcheck.prove.failure import HintLog, NoProofError
from otcheck.prove.hinting import Hint, hints_on_links
from otcheck.prove.indices.budget import WorkBudget
from otcheck.prove.indices.library import NoLemmas
from otcheck.prove.indices.needed_signs import needed_signs
from otcheck.prove.tactics.finder import EFFORTS, Finder
from otcheck.prove.tactics.unknown_terms import FinderWithUnknowns
from otcheck.search import stages

WORK, BRIEF_WORK = 28_000, 1000
"""The budgets of the prover in index notation, in products. Each hint earns a fifth more."""

_IN_PROGRESS: list["Provable"] = []
_PROVED: dict[str, "Proved"] = {}
"""The proofs found so far, by content, since a worker gets new copies of lemmas with each task."""
_ACCEPTED = kernel.Accepted()


@dataclass(frozen=True)
class Proved:
    """A statement that the kernel has accepted a proof of, or one that is cited."""

    id: str
    statement: Statement
    proof: dict[str, Any]
    """The proof in its stored form, lemmas included."""
    theorem: kernel.Theorem
    hints: HintLog = field(default_factory=HintLog)
    content: str = ""
    """The `content` of the Provable that found the proof."""
    work: float = 0.0
    """The products that the prover in index notation spent, also if another found the proof."""
    line_proofs: Mapping[tuple[Step, ...], dict[str, Any]] = field(default_factory=dict)
    """By the steps of a `have`, a proof that came with this one. No kernel has seen it yet."""

    @property
    def entry(self) -> dict[str, Any]:
        """The statement and its certificate, as another proof lists them among its lemmas."""
        own = {key: self.proof[key] for key in ("method", "certificate")}
        return {"statement": encode_statement(self.statement), **own}

    @property
    def lemma(self) -> Lemma:
        return Lemma(self.id, self.statement, self.theorem.needs)


@dataclass(frozen=True)
class Citation:
    source: str
    beyond: tuple[str, ...]
    """The variables whose ranges are only where the search looks."""
    claim: Any = field(compare=False, repr=False)


class Lemmas(Protocol):
    def get(self, id: str, /) -> "Provable | None": ...

    def unasked(self, marks: frozenset[str], /) -> Iterable["Provable"]: ...


@dataclass(eq=False)
class Provable:
    id: str
    statement: Statement
    hints: Sequence[Hint] = ()
    library: Lemmas = field(default_factory=NoLemmas)
    """The lemmas that are tried unasked."""
    citation: Citation | None = None
    is_false: bool = False
    """Whether it is expected to be refuted."""
    annotations: Annotations = field(default_factory=Annotations)
    owner: "Provable | None" = None
    """For a line of a proof, the claim that it belongs to."""
    work: float = WORK
    lines: Sequence[Statement] = ()
    """Those of its `have` hints, if their proofs will be wanted too."""
    _spent = 0.0
    """What the prover in index notation has spent in the present attempt."""

    def __post_init__(self) -> None:
        self._failures: dict[str, NoProofError] = self.owner._failures if self.owner else {}

    def __getstate__(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return fields | {"_failures": {}}

    def proved(self) -> Proved | None:
        """Its proof or citation, for use as a lemma. None while it is itself being proved."""
        if self in _IN_PROGRESS:
            return None
        with suppress(NoProofError):
            if self.hints or not self.citation:
                return self.prove()
        return self.cited()

    def cited(self) -> Proved | None:
        if not (citation := self.citation) or self._unknown_domain():
            return None
        stated = {"source": citation.source, "beyond": list(citation.beyond)}
        proof = {"method": kernel.CITED, "certificate": stated, "lemmas": []}
        needs = kernel.cited_needs(self.statement, citation.beyond)
        theorem = kernel.Theorem(needs, kernel.CITED, None)
        return Proved(self.id, self.statement, proof, theorem)

    @few_collections()
    def prove(self) -> Proved:
        """A result is remembered under the content, so it ends with any hint or lemma behind it."""
        content = self.content
        if content in _PROVED:
            return _PROVED[content]
        if content in self._failures:
            raise self._failures[content]
        _IN_PROGRESS.append(self)
        try:
            with stages.watching() as faults:
                proved = replace(self._find(), content=content)
        except NoProofError as error:
            if not (self.calls_users_code or faults):
                self._failures[content] = error
            raise
        finally:
            _IN_PROGRESS.remove(self)
        if not self.calls_users_code:
            _PROVED[content] = proved
        return proved

    def _find(self) -> Proved:
        return self._attempt(self._methods())

    @cached_property
    def calls_users_code(self) -> bool:
        """Whether it has a function or a domain of its author's, which may change unseen."""
        has_function = any(isinstance(step.atom, Custom) for step in self.statement.steps)
        return has_function or self._unknown_domain() is not None

    @cached_property
    def stated(self) -> list[Hint]:
        return [hint.stated(self.statement, self.annotations.calls) for hint in self.hints]

    @cached_property
    def every_hint(self) -> list[Hint]:
        """Its own hints and those on the links of chains. Raises a mistake in any of them."""
        on_links = hints_on_links(self.annotations)
        on_links += [x for hint in self.hints for x in hint.link_hints]
        return [*self.stated, *(hint.stated(self.statement) for hint in on_links)]

    @property
    def _used(self) -> list["Provable"]:
        """The lemmas that its hints use, as they are now: a new hint gives a new Provable."""
        return [hint.lemma._provable for hint in self.every_hint if hint.kind == "use"]

    def reachable(self) -> dict["Provable", list[str]]:
        """Itself and each lemma that its hints lead to, with the ids on the way there."""
        found, pending = {self: [self.id]}, [self]
        while pending:
            user = pending.pop(0)
            for lemma in (x for x in user._used if x not in found):
                found[lemma] = [*found[user], lemma.id]
                pending.append(lemma)
        return found

    def citations(self, proved: Proved) -> list[Citation]:
        """The cited theorems that a proof of this statement assumes."""
        given = {lemma.id for lemma in proved.theorem.given}
        return [
            x.citation for x in (self.owner or self).reachable() if x.citation and x.id in given
        ]

    @property
    def content(self) -> str:
        """A digest of all that the proof and its notes depend on."""
        numbers = {lemma: number for number, lemma in enumerate(self.reachable())}
        graph = [(x._own_content, [numbers[y] for y in x._used]) for x in numbers]
        return digest([graph, numbers.get(self.owner or self)])

    @cached_property
    def _own_content(self) -> str:
        domains = [(name, x._built_in) for name, x in self.statement.domains.items()]
        hints = [hint.content for hint in self.every_hint]
        lines = [line.steps for line in self.lines]
        marks = type(self), self.id, self.library, self.citation, self.is_false, self.work
        return digest([marks, domains, self.statement.steps, self.annotations.layout, hints, lines])

    def _vetted(self, hint: Hint) -> Hint:
        """The hint with any refusal of its lemma, which no order of proving can change."""
        if hint.kind != "use":
            return hint
        lemma, refusal = hint.lemma._provable, None
        if path := lemma.reachable().get(self.owner or self):
            refusal = f"the lemmas form a cycle: {' → '.join([self.id, *path])}."
        elif lemma.is_false:
            refusal = f"the lemma {lemma.id} is expected to be refuted."
        return replace(hint, lemma=lemma, refusal=refusal)

    def _unknown_domain(self) -> str | None:
        return next(
            (n for n, domain in self.statement.domains.items() if not domain._built_in), None
        )

    def prove_briefly(self) -> Proved:
        return self._attempt([lambda: self._in_indices(BRIEF_WORK, EFFORTS[:1])])

    def exhaust(self) -> Proved:
        return self._attempt([lambda: self._checked("exhaustion", exhaustion.find(self.statement))])

    def prove_at_its_sizes(self) -> Proved:
        """Proves it by the methods that write out each declared size."""
        return self._attempt([x for x in self._methods() if x != self._in_indices])

    def _in_reals(self) -> Proved:
        return self._checked("reals", reals.find(self.statement))

    def _methods(self) -> list[Callable[[], Proved]]:
        if any(x._built_in and x._built_in.smooth for x in self.statement.domains.values()):
            # Only there is a convex function an unknown one, and not one of a few families.
            return [self._in_indices]
        methods: list[Callable[[], Proved]] = [self._in_indices, self._in_reals]
        has_arrays = any(domain.shape for domain in self.statement.domains.values())
        if not (has_arrays or self.hints):
            methods.reverse()
        if _indexes_by_a_map(self.statement):
            methods.remove(self._in_reals)
        if kernel.is_finite(self.statement):
            methods.append(self.exhaust)
        return methods

    def _attempt(self, methods: list[Callable[[], Proved]]) -> Proved:
        """Each method in turn, until the deadline. If all fail, gives the most telling reason."""
        if name := self._unknown_domain():
            raise NoProofError(f"the members of {name}'s own domain are not known to the kernel")
        failures: list[NoProofError] = []
        faults: list[Exception] = []
        log, self._spent = HintLog(), 0.0
        for method in methods:
            deadline.check()
            try:
                with deadline.enforced():
                    proved = method()
                return replace(proved, hints=proved.hints | log, work=self._spent)
            except NoProofError as error:
                failures.append(error)
                log |= error.hints
            except InputError:
                raise
            except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
                # A fault of a prover must not cost the claim its search.
                failures.append(NoProofError(f"a prover stopped with {error!r:.200}"))
                faults.append(error)
        for fault in faults:
            record_fault(fault)
        failure = obstacles.explained(failures, Quoter(self.statement, self.annotations.calls))
        failure.hints, failure.work = log, self._spent
        raise failure

    def _in_indices(self, work: float | None = None, efforts: Sequence[int] = EFFORTS) -> Proved:
        work = work or self.work
        hints = [self._vetted(hint) for hint in self.stated if hint.kind != "invariant"]
        budget = WorkBudget(work * (1 + len(hints) / 5))
        finder = FinderWithUnknowns(
            self.statement, hints, self.library, budget, efforts, lines=self.lines
        )
        try:
            certificate = finder.find()
        except NoMeaningError as error:
            raise obstacles.UntranslatedError(
                f"the prover has {obstacles.no_translation(error)}"
            ) from None
        except NoProofError as error:
            error.hints = finder.log
            raise
        finally:
            self._spent += budget.spent
        found = self._with_few_signs(**_stored(certificate, finder))
        line_proofs = {
            line.steps: _stored(certificate | {"divergences": [], "parts": [part]}, finder)
            for line, part in finder.line_parts.items()
        }
        return replace(found, hints=finder.log, line_proofs=line_proofs)

    def _with_few_signs(self, certificate: dict[str, Any], lemmas: list[dict[str, Any]]) -> Proved:
        """A proof in index notation, with the weakest sign of each variable that serves."""
        found = self._checked("indices", certificate, lemmas)
        needed = needed_signs(found.theorem.derivation)
        options: dict[str, list[str | None]] = {}
        for name, sign in certificate["signs"].items():
            known = described(self.statement.domains[name])
            # A law's signs are part of what it is. At a fixed shape, the reals would drop them too.
            is_law = any(rule.name in ("mass", "rows") for rule in known.constraints)
            is_fixed = all(isinstance(size, int) for size in known.shape)
            is_kept = name in needed or (is_law and not is_fixed)
            options[name] = [] if is_kept else [None]
            if sign == "above zero" and needed.get(name) != POSITIVE:
                options[name].append("non-negative")
        # The variables that a line does not use can all lose their signs in one check.
        used = self.statement.variables_of[-1]
        idle = {name: x[0] for name, x in options.items() if x and name not in used}
        if len(idle) > 1 and (weaker := self._signed(found, idle)):
            found, options = weaker, {name: x for name, x in options.items() if name not in idle}
        for name, signs in options.items():
            found = next(filter(None, (self._signed(found, {name: x}) for x in signs)), found)
        return found

    def _signed(self, found: Proved, changes: Mapping[str, str | None]) -> Proved | None:
        """The same proof, if it stands with these signs of some variables, or with none."""
        certificate = found.proof["certificate"]
        signs = {n: x for n, x in (certificate["signs"] | changes).items() if x}
        proof = found.proof | {"certificate": certificate | {"signs": signs}}
        with suppress(RejectedError):
            theorem = kernel.check(self.statement, proof, _ACCEPTED)
            return replace(found, proof=proof, theorem=theorem)
        return None

    def _checked(
        self,
        method: str,
        certificate: dict[str, Any],
        lemmas: Iterable[dict[str, Any]] = (),
    ) -> Proved:
        """`lemmas` are in their stored form, each after those that it uses, and may repeat."""
        entries: dict[str, Any] = {}
        for entry in lemmas:
            if entries.setdefault(entry["id"], entry) != entry:
                raise NoProofError(f"two different lemmas have the id {entry['id']}")
        proof = {"method": method, "certificate": certificate, "lemmas": list(entries.values())}
        try:
            theorem = kernel.check(self.statement, proof, _ACCEPTED)
        except RejectedError as error:
            raise NoProofError(f"the kernel rejected what the prover found: {error}") from None
        return Proved(self.id, self.statement, proof, theorem)


def _stored(certificate: dict[str, Any], finder: Finder) -> dict[str, Any]:
    """A certificate in index notation, with the lemmas that it uses."""
    used = kernel.uses({"method": "indices", "certificate": certificate})
    lemmas = stored_lemmas(finder.lemmas[id] for id in used)
    return {"certificate": certificate, "lemmas": list(lemmas)}


def _indexes_by_a_map(statement: Statement) -> bool:
    """Then it is not defined for real entries, which are all that the other prover knows of."""
    steps = statement.steps
    positions = [k for x in steps if x.atom.name == "gather" for k in x.args[1:]]
    positions += [x.args[0] for x in steps if x.atom.name == "bincount"]
    atoms = (steps[k].atom for k in positions)
    domains = (statement.domains[x.label] for x in atoms if isinstance(x, Variable))
    return any(x._built_in and x._built_in.choices for x in domains)


def record_fault(error: Exception) -> None:
    """Tells whoever watches for faults that a prover has failed by one of otcheck's own."""
    with stages.watching() as faults:
        faults["a prover"] = repr(error)


def stored_lemmas(lemmas: Iterable[Proved]) -> Iterator[dict[str, Any]]:
    """The stored form of each lemma, after those of the lemmas that it rests on."""
    for lemma in lemmas:
        yield from lemma.proof["lemmas"]
        yield {"id": lemma.id, **lemma.entry}


def digest(content: object) -> str:
    return sha256(ascii(content).encode()).hexdigest()
