"""`@oc.claim`, and what can be asked of a claim."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Never

from numpy.random import Generator

from otcheck.claims import citing, proving
from otcheck.claims.citing import Doubt
from otcheck.claims.examination import Examination
from otcheck.claims.examples import read_example
from otcheck.claims.marks import take_marks
from otcheck.claims.past_sizes import with_larger_sizes
from otcheck.claims.record import record
from otcheck.claims.searcher import Searcher, generator
from otcheck.errors import InputError
from otcheck.garbage import few_collections
from otcheck.kernel.meaning.program import Case
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.meaning.stored import encode_statement
from otcheck.language.expression import Site
from otcheck.language.trace import Recording, Traced, traced
from otcheck.outcomes.growth import Growth
from otcheck.outcomes.outcome import BestConstant, Outcome, Variation
from otcheck.outcomes.verdict import EXPECTATIONS, Verdict
from otcheck.prove.hint_function import HintFunction
from otcheck.prove.hinting import hints_on_links
from otcheck.prove.library import EVERYTHING
from otcheck.prove.library.entries import LibraryLemma
from otcheck.prove.lines import Argument
from otcheck.prove.provable import Citation, Provable
from otcheck.search.best_constant import best_constant
from otcheck.search.budget import Budget
from otcheck.search.domains import Domain
from otcheck.search.hypotheses import variations
from otcheck.search.ladder.growth import growth
from otcheck.search.ladder.rungs import growing


@dataclass(frozen=True, eq=False, repr=False)
class Claim:
    """A statement for all values in some domains. Make one with `@oc.claim`.

    Its function sees the values that names have at the decorator. A mistake in it is raised on
    first use, which leaves a module's other claims usable.
    """

    function: Callable[..., Any]
    domains: Mapping[str, Domain]
    id: str
    expect: str = "holds"
    source: str | None = None
    uses: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()
    kind: str | None = None
    examples: Sequence[Mapping[str, Any]] = ()
    cited: str | None = field(default=None, kw_only=True)
    """The source of a theorem that is taken from the literature."""
    beyond: tuple[str, ...] = field(default=(), kw_only=True)
    """The variables for which that theorem is assumed beyond their declared ranges."""
    control: bool = field(default=False, kw_only=True)
    """Whether it is false on purpose, to show that the search would notice."""
    search_only: bool | str = field(default=False, kw_only=True)
    """Whether it is known to be beyond the provers, which then spend no time on it; or why."""
    restates: tuple[str, ...] = field(default=(), kw_only=True)
    """The ids of the refuted claims that its false lines are, and with which it is counted."""
    _mistake: str | None = None
    """Why the claim cannot be checked, where that is known before tracing it."""
    _recording: Recording | None = None
    _hints: list[HintFunction] = field(default_factory=list)
    _entry: LibraryLemma | None = None
    """The library's entry, which keeps the proof, if the claim is one of its lemmas."""

    def __post_init__(self) -> None:
        # A user's function may read names that change. The library's can wait for their first use.
        if self._entry is None:
            self._recorded()

    def _recorded(self) -> Recording:
        made = self._recording
        if not made or made.function is not self.function or made.names != list(self.domains):
            made = Recording(self.function, self.domains)
            object.__setattr__(self, "_recording", made)
        return made

    @property
    def description(self) -> str:
        return inspect.cleandoc(self.function.__doc__ or "")

    def check(
        self,
        seed: int = 0,
        *,
        budget: str | None = None,
        cases: int | None = None,
        seconds: float | None = None,
    ) -> Outcome:
        """Searches for a counterexample, up to a named `budget`, or to `cases` and `seconds`.

        It also tries to prove a claim that has hints or `expect="proved"`, and no other.
        """
        options = {"budget": budget, "cases": cases, "seconds": seconds}
        return self._examine(seed, options, prove=None)

    def prove(
        self,
        seed: int = 0,
        *,
        budget: str | None = None,
        cases: int | None = None,
        seconds: float | None = None,
    ) -> Outcome:
        """Searches as `check` does, and then tries to prove. A note says why, if it cannot.

        Without a proof for every size it tries larger sizes too, and notes any at which it fails.
        """
        options = {"budget": budget, "cases": cases, "seconds": seconds}
        return self._examine(seed, options, prove=True)

    def hints(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Decorates a function of some of the claim's variables that yields `oc.hints`.

        In a notebook, a cell of hints that is run again replaces what it gave before.
        """
        if not inspect.isfunction(function):
            raise InputError(
                f"@{self.function.__name__}.hints decorates a function, not {function!r}."
            )
        added = HintFunction(function, self.domains)
        # A copy of the claim may share the list, and is not given the new hints.
        object.__setattr__(
            self, "_hints", [*(x for x in self._hints if not added.supersedes(x)), added]
        )
        vars(self).pop("_provable", None)
        return function

    @property
    def _wants_proof(self) -> bool:
        if self._hints or self.expect == "proved":
            return True
        return bool(hints_on_links(self._traced.annotations))

    @cached_property
    def _provable(self) -> Provable:
        # A worker has a copy of the function, and a copy of the claim may have other domains.
        if self._entry and not self._hints:
            kept = self._entry._provable
            if encode_statement(kept.statement) == encode_statement(self._statement):
                return kept
        citation = Citation(self.cited, self.beyond, self) if self.cited else None
        hints = [hint for function in self._hints for hint in function.result]
        marks = citation, self.expect == "refuted"
        return Argument(
            self.id, self._statement, hints, EVERYTHING, *marks, self._traced.annotations
        )

    @property
    def _examples(self) -> list[Case]:
        return [read_example(self._statement, example) for example in self.examples]

    @property
    def _searched_content(self) -> str:
        """All that a search depends on beside its seed and budget, if it calls no user's code."""
        examples = [{name: x.tolist() for name, x in case.items()} for case in self._examples]
        statement = encode_statement(self._statement)
        return repr([self.id, self.expect, self.domains, statement, examples])

    def _search(self, seed: int, limit: Budget) -> Outcome:
        """Searches the statement alone, without its lines and without a proof."""
        return self._searcher(seed, limit).claim(self._statement, self.expect == "refuted")

    def _searcher(self, seed: int, limit: Budget) -> Searcher:
        check_seed(seed)
        return Searcher(self.id, seed, limit, self._examples)

    def _searched_and_proved(self, searcher: Searcher, doubt: Doubt | None) -> Outcome:
        """The provers go first if a proof is expected, and under a limit in time.

        Of such a limit the search keeps at least half.
        """
        provable, is_false = self._provable, self.expect == "refuted"
        is_proved = False
        if doubt and not is_false and not provable.calls_users_code:
            if math.isfinite(searcher.budget.seconds):
                with searcher.proving(share=0.5):
                    proving.proof_or_none(provable)
            elif self.expect == "proved":
                is_proved = proving.is_proved_outright(provable)
        if is_proved:
            found = searcher.guard(self._statement)
        else:
            has_lines = any(hint.kind == "have" for hint in provable.every_hint)
            found = searcher.claim(self._statement, is_false, share=0.6 if has_lines else 1.0)
        own = provable.hints if self._hints else ()
        return Examination(searcher, doubt).of_claim(
            self.id, provable, found, own, insist=self._wants_proof
        )

    @few_collections()
    def _examine(self, seed: int, options: dict[str, Any], prove: bool | None) -> Outcome:
        """`prove` is None to prove what `check` does."""
        searcher = self._searcher(seed, Budget.of(*options.values()))
        is_wanted = self._wants_proof or (prove and not (self.cited or self.search_only))
        doubt = None
        if is_wanted and prove is not False:
            doubt = partial(citing.doubt, seed=seed, budget=options.get("budget"))
        found = self._searched_and_proved(searcher, doubt)
        if prove is False:
            if self.expect == "proved":
                found = proving.without_proof(found)
        elif self.cited and not is_wanted:
            found = proving.as_cited(found, self._provable)
        elif prove and not is_wanted:
            found = proving.unattempted(found, self.search_only)
        if prove:
            found = with_larger_sizes(found, self._statement, searcher)
        notes = found.notes + self._traced.notes
        if found.verdict is Verdict.REFUTED:
            notes += self._traced.refutation_notes
        return self._as_asked(replace(found, notes=notes), seed, options, prove)

    def _as_asked(
        self, found: Outcome, seed: int, options: dict[str, Any], prove: bool | None
    ) -> Outcome:
        """The outcome with the claim's labels, and the call that gives it again."""
        found = self._labelled(found)
        if prove is False and self.expect == "proved":
            found = replace(found, expected="holds")
        given = {"seed": seed, **options}
        listed = ", ".join(f"{name}={x!r}" for name, x in given.items() if x is not None)
        name = self.function.__name__
        calls = {
            None: f"{name}.check({listed})",
            True: f"{name}.prove({listed})",
            False: f"oc.verify({name}, {listed}, prove=False)",
        }
        return replace(found, seed=int(seed), reproduce=calls[prove])

    def best_constant(
        self,
        name: str | None = None,
        seed: int = 0,
        *,
        budget: str | None = None,
        cases: int | None = None,
    ) -> BestConstant:
        """How far the search can force the constant marked with `fn.constant`, for each size."""
        marked = list(self._statement.constants)
        if name not in marked and (name is not None or len(marked) != 1):
            raise InputError(
                f"{self.id} marks {' and '.join(marked) or 'no constant'}. Mark one with "
                'fn.constant("C", value), and where there are several, pass its name.'
            )
        limit = Budget.of(budget, cases)
        return best_constant(self._statement, name or marked[0], self._rng(seed), limit)

    def growth(
        self,
        size: str | None = None,
        seed: int = 0,
        *,
        budget: str | None = None,
        cases: int | None = None,
    ) -> Growth:
        """Tightness and each marked constant as one Dim doubles, also past its declared range."""
        names = growing(self._statement)
        if size not in names and (size is not None or len(names) != 1):
            raise InputError(
                f"{self.id} has no size that can grow. That takes a Dim from 0 up, on which no "
                "domain or function of your own depends."
                if not names
                else f"pass the name of a size of {self.id}: {' or '.join(names)}, not {size!r}."
            )
        limit = Budget.of(budget, cases)
        return growth(self._statement, size or names[0], self._rng(seed), limit)

    def hypotheses(
        self, seed: int = 0, *, budget: str | None = None, cases: int | None = None
    ) -> tuple[Variation, ...]:
        """Searches the claim again on each wider domain, and without each assumption."""
        limit = Budget.of(budget, cases)
        return variations(self._statement, self._rng(seed), limit)

    def __repr__(self) -> str:
        return f"<claim {self.id}>"

    def __str__(self) -> str:
        return f"{self.id}({', '.join(self.domains)}): {self.description}".removesuffix(": ")

    @property
    def _site(self) -> Site:
        return Site.of_function(self.function)

    @property
    def _statement(self) -> Statement:
        return self._traced.statement

    @cached_property
    def _traced(self) -> Traced:
        if self._mistake:
            raise InputError(self._mistake)
        if not isinstance(self.expect, str) or self.expect not in EXPECTATIONS:
            choices = ", ".join(map(repr, EXPECTATIONS))
            raise InputError(self._site.blame(f"expect={self.expect!r} is not one of {choices}."))
        return traced(self._recorded(), self.domains)

    def _rng(self, seed: int) -> Generator:
        check_seed(seed)
        return generator(seed, self.id)

    def _labelled(self, outcome: Outcome) -> Outcome:
        return replace(
            outcome,
            id=self.id,
            expected=str(self.expect),
            description=self.description,
            source=self.source,
            kind=self.kind,
            uses=self.uses,
            repairs=self.repairs,
            cited=self.cited,
            beyond=self.beyond,
            control=self.control,
            restates=self.restates,
        )

    def _broken(self, message: str) -> Outcome:
        return self._labelled(Outcome("", Verdict.INCONCLUSIVE, reason=message, broken=True))


class _Default(str):
    """Tells an option that was left out from the same one written down."""


_HOLDS = _Default("holds")


def claim(
    *misplaced: Never,
    id: str | None = None,
    expect: str = _HOLDS,
    source: str | None = None,
    uses: str | Sequence[str] = (),
    repairs: str | Sequence[str] = (),
    kind: str | None = None,
    examples: Sequence[Mapping[str, Any]] = (),
    **domains: Domain | str | Sequence[str] | bool | None,
) -> Callable[[Callable[..., Any]], Claim]:
    """Turns a function that returns a condition into a Claim. Other keywords give the domains.

    `id` defaults to the function's name with hyphens. `uses` names the claims that its proof rests
    on, and `repairs` those that it replaces. `kind` says what sort of finding a refutation is.
    `examples` are instances to try first. `cited="its source"` marks a theorem from the literature,
    which proofs may assume on its domains, and for the variables named in `beyond` past their
    bounds. `control=True` marks a deliberate false variant: it is expected to be refuted, and that
    is no finding. `search_only=True` saves the time of a proof that is known to fail, and a text in
    place of True tells the reader what stands in the way. `restates` names the refuted claims that
    the false lines of a chain are, so that they count once. Given a domain, `cited`, `beyond`,
    `control`, `search_only` and `restates` are variables.
    """
    if misplaced:
        raise InputError(
            "@oc.claim takes its domains by keyword, as in @oc.claim(x=oc.Real(0, 1))."
        )
    for option, value in {"id": id, "source": source, "kind": kind}.items():
        if value is not None and not (isinstance(value, str) and value):
            raise InputError(
                f"{option}= is an option of @oc.claim and takes text, not {value!r}. "
                "If it is meant as a variable, give that another name."
            )
    # The marks stay among the keywords, so that a variable of that name keeps its place.
    variables: dict[str, Any] = dict(domains)
    marks = take_marks(variables, None if isinstance(expect, _Default) else expect)
    marks["restates"] = _ids(marks["restates"])
    if isinstance(expect, _Default):
        expect = "refuted" if marks["control"] or marks["restates"] else "holds"

    def decorate(function: Callable[..., Any]) -> Claim:
        if not inspect.isfunction(inspect.unwrap(function)):
            raise InputError(f"@oc.claim decorates a function, not {function!r}.")
        name = id or function.__name__.replace("_", "-")
        options = expect, source, _ids(uses), _ids(repairs), kind, examples
        return record(Claim(function, variables, name, *options, **marks))

    return decorate


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"seed={seed!r} is not a whole number from 0 up.")


def _ids(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(item.id if isinstance(item, Claim) else str(item) for item in items)
