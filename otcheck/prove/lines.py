"""Proving line by line. Each line has a budget of its own, and may assume those proved before."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from otcheck.errors import InputError
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atoms.sources import Variable
from otcheck.kernel.meaning.domains import Domain
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import check as kernel
from otcheck.kernel.proof.lines import require_entailed
from otcheck.language.annotations import Annotations
from otcheck.language.sheet import Excerpt, Line, without_idle_variables
from otcheck.prove import deadline
from otcheck.prove.failure import NoProofError
from otcheck.prove.hinting import Hint
from otcheck.prove.inner.method import Optimising
from otcheck.prove.outline import Have, Link, Outline
from otcheck.prove.provable import Provable, Proved, digest

SECOND_SHARE = 0.5
"""Of the work, for an attempt that assumes other lines after one without them has failed."""
_USUAL_NEEDS = ("non-negative", "mass", "rows", "lower", "upper")


@dataclass(eq=False)
class Argument(Provable):
    """A statement with the lines that lead to it: its links, its `have` hints, and earlier ones."""

    earlier: tuple[Proved, ...] = ()
    """Statements about the same variables."""
    is_have: bool = False
    """If so, the `have` hints before it have had their turn, and are among the earlier lines."""
    inherited: int = 0
    """For a link, how many of its hints are those of the statement around it."""
    derived: dict[str, Any] | None = None
    """For a `have`, a certificate and its lemmas that came with the proof of the whole."""

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.statement, self.annotations, self.hints)

    @property
    def content(self) -> str:
        earlier = [x.content for x in self.earlier]
        derived = self.derived and self.derived["certificate"]
        return digest([super().content, self.is_have, self.inherited, earlier, derived])

    def of_link(self, link: Link, earlier: Iterable[Proved]) -> "Argument":
        """The hints of the whole statement serve each link, before its own."""
        excerpt = self.outline.sheet.excerpt([link.line])
        line = self._of(excerpt, [*self.hints, *link.hints], earlier)
        return replace(line, inherited=len(self.hints))

    def of_conclusion(self, earlier: Iterable[Proved]) -> "Argument":
        """The first term of each chain against its last."""
        sheet = self.outline.sheet
        excerpt = sheet.excerpt([sheet.ends(chain) for chain in self.outline.chains])
        return self._of(excerpt, self.hints, earlier)

    def of_have(
        self, have: Have, line: Line, earlier: Iterable[Proved], useless: Iterable[Hint]
    ) -> "Argument":
        """With the hints before it, less those that would only use up its work."""
        hints = _without(self.hints[: have.position], useless)
        is_as_written = line.condition == have.condition
        if hints or have.hint.power > 1 or "times" in have.hint.steps or not is_as_written:
            hints.append(have.hint)
        excerpt = self.outline.excerpt_of(have, line)
        return replace(self._of(excerpt, hints, earlier), is_have=True)

    def _of(self, excerpt: Excerpt, hints: Sequence[Hint], earlier: Iterable[Proved]) -> "Argument":
        return Argument(
            self.id,
            excerpt.statement,
            hints,
            self.library,
            annotations=excerpt.annotations,
            owner=self.owner or self,
            earlier=(*self.earlier, *earlier),
            is_have=self.is_have,
        )

    def _at_once(self, excerpt: Excerpt, hints: Sequence[Hint], share: float = 1.0) -> Provable:
        statement, annotations = excerpt.statement, Annotations(excerpt.annotations.calls)
        if self.owner:
            statement, hints = _without_idle_functions(statement, hints)
        return Optimising(
            self.id,
            statement,
            hints,
            self.library,
            annotations=annotations,
            owner=self.owner or self,
            work=self.work * share,
        )

    def _find(self) -> Proved:
        if self._follows_from(self.earlier):
            return self._assembled(self.earlier)
        # A line is stored as a statement, which cannot carry a function of the user's.
        if self.outline.chains and not self.calls_users_code:
            return self._link_by_link()
        if self.derived:
            with suppress(NoProofError):
                return self._as_derived(self.derived)
        proved = self._without_links()
        if proved.statement.domains.keys() == self.statement.domains.keys():
            return proved
        return replace(self._assembled([proved]), hints=proved.hints)

    def _as_derived(self, derived: dict[str, Any]) -> Proved:
        """The proof of the whole may use more of a domain than a brief one of the line would."""
        proved = self._with_few_signs(**derived)
        if any(rule not in _USUAL_NEEDS for _, rule in proved.theorem.needs):
            with suppress(NoProofError):
                return self._at_once(self.outline.sheet.whole, ()).prove_briefly()
        return proved

    def _without_links(self) -> Proved:
        """A proof of this statement, perhaps without some variables that it does not use."""
        whole, smaller = self.outline.sheet.whole, self._without_idle_variables()
        if smaller and _has_arrays(self.statement) and not _has_arrays(smaller.statement):
            # The prover in real variables goes first where there are no arrays.
            try:
                return smaller.prove()
            except NoProofError:
                if not (self.hints or self.earlier):
                    raise
            smaller = None
        if self.is_have and self.hints:
            # Most need none of the hints before them, which can be dear to follow.
            with suppress(NoProofError):
                return self._at_once(whole, ()).prove_briefly()
        try:
            return self._no_narrower(self._with_its_haves().prove())
        except NoProofError as error:
            failure = copy(error)
        ways = [self._by_earlier_lines, *self._as_a_claim_of_its_own(failure, smaller)]
        if self.hints and failure.stop:
            # What has a proof without hints keeps it, whatever the hints have done.
            ways.append(self._at_once(whole, ()).prove)
        for way in ways:
            try:
                proved = way()
            except NoProofError as error:
                failure.hints = error.hints | failure.hints
            except InputError:
                continue
            else:
                return replace(proved, hints=proved.hints | failure.hints)
        raise failure

    def _with_its_haves(self) -> Provable:
        """The whole at once. The hints that it follows give proofs of their lines for little."""
        outline, lines = self.outline, []
        whole = self._at_once(outline.sheet.whole, self.hints)
        if self.is_have or whole.statement is not self.statement:
            return whole
        for have in outline.haves:
            with suppress(InputError):
                line = outline.line_of(outline.common_assumptions, have.condition)
                lines.append(outline.excerpt_of(have, line).statement)
        return replace(whole, lines=lines)

    def _by_earlier_lines(self) -> Proved:
        proved, useless = self._proved_haves()
        if not (lines := [*self.earlier, *proved]):
            raise NoProofError("no line is proved")
        if self._follows_from(lines):
            return self._assembled(lines)
        assumed = [line for x in lines for line in self.lines_of(x)]
        last = self.assuming(assumed, _without(self.hints, useless)).prove()
        return replace(self._assembled([*lines, last]), hints=last.hints)

    def _as_a_claim_of_its_own(
        self, failure: NoProofError, smaller: Provable | None
    ) -> Iterator[Callable[[], Proved]]:
        """A line must not lose a proof to the hints or the variables that others need."""
        own = self.hints[self.inherited :]
        if self.inherited and not self.is_have:
            yield self._at_once(self.outline.sheet.whole, own).prove
        if smaller:
            # An idle variable is no hindrance in index notation, once the claim is translated.
            was_read = failure.stop and failure.stop.prover == "index notation"
            yield smaller.prove_at_its_sizes if was_read else smaller.prove

    def _no_narrower(self, proved: Proved) -> Proved:
        """Where the hints lead only to the declared sizes, no hints may lead to every size."""
        general = "indices", kernel.LOOP, kernel.INNER
        if self.hints and proved.theorem.method not in general and _has_arrays(self.statement):
            with suppress(NoProofError):
                unhinted = self._at_once(self.outline.sheet.whole, ()).prove()
                if unhinted.theorem.method in general:
                    return replace(unhinted, hints=proved.hints)
        return proved

    def _without_idle_variables(self) -> Provable | None:
        """A line has all the claim's variables. None if it needs all that could hinder a proof."""
        if self.owner is None or self.calls_users_code:
            return None
        smaller = without_idle_variables(self.statement)
        idle = (x for name, x in self.statement.domains.items() if name not in smaller.domains)
        becomes_finite = kernel.is_finite(smaller) and not kernel.is_finite(self.statement)
        if becomes_finite or any(domain.shape for domain in idle):
            return self._at_once(replace(self.outline.sheet.whole, statement=smaller), ())
        return None

    def _link_by_link(self) -> Proved:
        """Under a limit in time, each link first gets a share, so that none can starve the rest."""
        links = [*self.outline.links, *self.outline.others]
        proved: list[Proved] = []
        if math.isfinite(deadline.seconds_left()):
            for turn, link in enumerate(links):
                share = deadline.seconds_left() / (len(links) - turn)
                with suppress(NoProofError, deadline.OutOfTimeError), deadline.within(share):
                    proved.append(self.of_link(link, proved).prove())
            proved.clear()
        for link in links:
            proved.append(self.of_link(link, proved).prove())
        return self._assembled([*self.earlier, *proved])

    def _proved_haves(self) -> tuple[list[Proved], list[Hint]]:
        """Those that hold in every clause and case, and the hints that are of no use."""
        proved: list[Proved] = []
        useless: list[Hint] = []
        outline = self.outline
        for have in () if self.is_have else outline.haves:
            try:
                line = outline.line_of(outline.common_assumptions, have.condition)
                proved.append(self.of_have(have, line, proved, useless).prove())
            except (NoProofError, InputError):
                if self.fails_as_a_hint_too(have):
                    useless.append(have.hint)
        return proved, useless

    def fails_as_a_hint_too(self, have: Have) -> bool:
        """Whether a `have` without a proof as a claim has none among the hints either."""
        outline = self.outline
        if outline.settings(have) != [outline.common_assumptions]:
            return False
        try:
            outline.line_of(outline.common_assumptions, have.condition)
        except InputError:
            return False
        is_literal = outline.as_in_a_hint(have.condition) == have.condition
        return is_literal and not outline.reads_chosen_potentials(have)

    def lines_of(self, proved: Proved) -> list[Line]:
        """The clauses of a statement about the same variables, on this one's sheet."""
        moved = self.outline.sheet.include(proved.statement.steps, Annotations())
        return [
            Line(tuple(moved[i] for i in clause.assumptions), moved[clause.conclusion])
            for clause in proved.statement.clauses
        ]

    def assuming(
        self, lines: Sequence[Line], hints: Sequence[Hint], cases: Iterable[tuple[int, ...]] = ((),)
    ) -> Provable:
        """This statement in each of the cases, with some lines as further assumptions."""
        sheet, clauses = self.outline.sheet, self.outline.clauses
        goals = [Line((*x.assumptions, *case), x.condition) for case in cases for x in clauses]
        excerpt = sheet.excerpt([sheet.assuming(goal, lines) for goal in goals])
        return self._at_once(excerpt, hints, SECOND_SHARE)

    def _follows_from(self, lines: Sequence[Proved]) -> bool:
        if not lines or self.calls_users_code:
            return False
        try:
            require_entailed(self.statement, [x.statement for x in lines])
        except RejectedError:
            return False
        return True

    def _assembled(self, lines: Sequence[Proved]) -> Proved:
        """A line that was itself proved by lines gives those, each of them once."""
        entries: list[dict[str, Any]] = []
        for line in lines:
            is_composite = line.theorem.method == kernel.LINES
            for entry in line.proof["certificate"]["lines"] if is_composite else [line.entry]:
                if entry not in entries:
                    entries.append(entry)
        lemmas = [entry for line in lines for entry in line.proof["lemmas"]]
        return self._checked(kernel.LINES, {"lines": entries}, lemmas)


def _has_arrays(statement: Statement) -> bool:
    return any(x.shape and not _is_function(x) for x in statement.domains.values())


def _is_function(domain: Domain) -> bool:
    return bool(domain._built_in and domain._built_in.smooth)


def _without_idle_functions(
    statement: Statement, hints: Sequence[Hint]
) -> tuple[Statement, Sequence[Hint]]:
    """A convex function keeps a statement from every prover but that in index notation."""
    functions = {name for name, domain in statement.domains.items() if _is_function(domain)}
    if not functions or functions & statement.variables_of[-1]:
        return statement, hints
    domains = {name: x for name, x in statement.domains.items() if name not in functions}
    unread = set(map(Variable, functions))
    kept = [x for x in hints if unread.isdisjoint(step.atom for step in x.own_steps)]
    return Statement(domains, statement.steps), kept


def _without(hints: Iterable[Hint], useless: Iterable[Hint]) -> list[Hint]:
    dropped = set(useless)
    return [hint for hint in hints if hint not in dropped]
