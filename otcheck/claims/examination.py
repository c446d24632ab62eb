"""From a claim's search to its outcome: its proof, and a verdict on each line that leads to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from otcheck.claims import proving
from otcheck.claims.citing import Doubt
from otcheck.claims.searcher import Searcher
from otcheck.errors import InputError
from otcheck.kernel.stored import encode_statement
from otcheck.language.sheet import Line
from otcheck.language.typeset import typeset
from otcheck.outcomes.outcome import Outcome
from otcheck.outcomes.verdict import NO_PROOF, Verdict
from otcheck.prove.hinting import Hint
from otcheck.prove.lines import Argument
from otcheck.prove.outline import Have
from otcheck.prove.provable import Provable, Proved

_HOLDING = (Verdict.SUPPORTED, Verdict.PROVED)


@dataclass
class Examination:
    searcher: Searcher
    doubt: Doubt | None
    """Why a cited theorem cannot be assumed. Without this function, nothing is proved."""
    _false_hints: list[str] = field(default_factory=list)

    def of_claim(
        self, id: str, provable: Provable, found: Outcome, own: Sequence[Hint], insist: bool
    ) -> Outcome:
        """A hint that is false gets a note on the claim itself, however deep it stands."""
        found = self.outcome(id, provable, found, own, insist)
        return replace(found, notes=(*found.notes, *dict.fromkeys(self._false_hints)))

    def outcome(
        self, id: str, provable: Provable, found: Outcome, own: Sequence[Hint], insist: bool = False
    ) -> Outcome:
        """`own` are the hints that were written for this statement, and are reported with it."""
        found = replace(found, id=id)
        if isinstance(provable, Argument) and provable.outline.chains:
            found = self._chains(provable, found, own)
        else:
            found = self._with_proof(found, provable, own, insist)
            if isinstance(provable, Argument):
                found = self._with_haves(provable, found, own)
        return _stated(found, provable, self.searcher.seed)

    def _with_proof(
        self, found: Outcome, provable: Provable, own: Sequence[Hint], insist: bool = False
    ) -> Outcome:
        if self.doubt is None:
            return found
        with self.searcher.proving():
            return proving.with_proof(found, provable, own, insist, self.doubt)

    def _proof(self, provable: Provable, found: Outcome | None = None) -> Proved | None:
        """An attempt that was made before is remembered."""
        if self.doubt is None or (found and found.verdict is Verdict.REFUTED):
            return None
        with self.searcher.proving():
            return proving.proof_or_none(provable)

    # Chains.

    def _chains(self, argument: Argument, found: Outcome, own: Sequence[Hint]) -> Outcome:
        outline = argument.outline
        parts = [*outline.links, *outline.others]
        searched = self.searcher.lines(outline.sheet, [x.line for x in parts], found)
        outcomes: list[Outcome] = []
        proved: list[Proved] = []
        for number, link in enumerate(parts, 1):
            line = argument.of_link(link, proved)
            outcome = self.outcome(f"{found.id}/{number}", line, searched[link.line], link.hints)
            outcomes.append(replace(outcome, source=link.label))
            if proof := self._proof(line, outcome):
                proved.append(proof)
        steps = tuple(outcomes[: len(outline.links)])
        found = self._reconciled(argument, found, outcomes)
        if len(proved) == len(parts):
            found = self._with_proof(found, argument, (), insist=True)
        elif self.doubt and found.verdict is not Verdict.REFUTED:
            found = replace(found, notes=(*found.notes, _what_is_open(steps, outcomes)))
        ends = argument.of_conclusion(proved)
        conclusion = self.outcome(f"{found.id}/conclusion", ends, self._ends(ends, steps), own)
        return replace(found, steps=steps, conclusion=conclusion, chains=tuple(outline.chains))

    def _reconciled(self, argument: Argument, found: Outcome, parts: list[Outcome]) -> Outcome:
        """After a search of the whole that was inconclusive, those of its parts may say more."""
        if found.verdict is not Verdict.INCONCLUSIVE:
            return found
        if witnesses := [x.counterexample for x in parts if x.counterexample]:
            again = self.searcher.search(argument.statement, witnesses)
            return replace(again, id=found.id) if again.counterexample else found
        if all(x.verdict in _HOLDING for x in parts) and (fewest := _fewest_cases(parts)).cases:
            return Outcome(found.id, Verdict.SUPPORTED, counts=fewest.counts)
        return found

    def _ends(self, ends: Argument, links: Sequence[Outcome]) -> Outcome:
        """A case in which every link holds is one in which the conclusion does."""
        if all(x.verdict in _HOLDING for x in links) and (fewest := _fewest_cases(links)).cases:
            return Outcome("", Verdict.SUPPORTED, counts=fewest.counts)
        witnesses = (x.counterexample for x in links if x.counterexample)
        return self.searcher.search(ends.statement, witnesses)

    # Hints that state a line.

    def _with_haves(self, argument: Argument, found: Outcome, own: Sequence[Hint]) -> Outcome:
        if not any(hint.kind == "have" for hint in own):
            return found
        is_accepted = found.verdict is Verdict.PROVED and not found.notes
        examination = replace(self, searcher=self.searcher.glancing()) if is_accepted else self
        haves = _Haves(examination, argument, own)
        steps = haves.outcomes(found.id)
        for have, step in zip(haves.haves, steps, strict=True):
            if step.verdict is Verdict.REFUTED:
                self._false_hints.append(have.hint.site.blame("the hint is false."))
        return replace(found, steps=steps, notes=(*found.notes, *haves.remarks(found)))


class _Haves:
    """The verdicts on the `have` hints of one statement, in their order."""

    def __init__(self, examination: Examination, argument: Argument, own: Sequence[Hint]) -> None:
        self.examination, self.searcher = examination, examination.searcher
        self.argument, self.outline = argument, argument.outline
        self.haves = [have for have in self.outline.haves if have.hint in own]
        self._proved: list[Proved] = []
        self._useless: list[Hint] = []
        self._results: list[tuple[Have, Line | None, Outcome]] = []

    def outcomes(self, id: str) -> tuple[Outcome, ...]:
        outline, lines, reasons = self.outline, {}, {}
        for have in self.haves:
            try:
                lines[have.hint] = outline.line_of(outline.common_assumptions, have.condition)
            except InputError as error:
                reasons[have.hint] = f"it cannot be searched as a claim: {error}"
        searched = self.searcher.lines(outline.sheet, list(lines.values()))
        for number, have in enumerate(self.haves, 1):
            line = lines.get(have.hint)
            if line is None:
                outcome = Outcome(f"{id}/{number}", Verdict.INCONCLUSIVE, reason=reasons[have.hint])
            else:
                line, outcome = self._examine(f"{id}/{number}", have, line, searched[line])
                self._remember(have, line, outcome)
            self._results.append((have, line, replace(outcome, source=str(have.hint.site))))
        return tuple(outcome for _, _, outcome in self._results)

    def _remember(self, have: Have, line: Line, outcome: Outcome) -> None:
        if outcome.verdict is Verdict.PROVED:
            if proof := self.examination._proof(self._provable(have, line)):
                self._proved.append(proof)
        elif outcome.verdict is Verdict.REFUTED or self.argument.fails_as_a_hint_too(have):
            self._useless.append(have.hint)

    def _provable(self, have: Have, line: Line) -> Argument:
        return self.argument.of_have(have, line, self._proved, self._useless)

    def _examine(self, id: str, have: Have, first: Line, found: Outcome) -> tuple[Line, Outcome]:
        """It need hold only under one clause's assumptions, and in one case of the splits."""
        failed: dict[Line, Outcome] = {}
        for assumptions in dict.fromkeys([first.assumptions, *self.outline.settings(have)]):
            holding = None
            for line in self.outline.readings(have, assumptions):
                provable = self._provable(have, line)
                searched = found if line == first else self.searcher.search(provable.statement)
                if searched.verdict is not Verdict.SUPPORTED:
                    failed[line], holding = searched, None
                    continue
                outcome = self.examination.outcome(id, provable, searched, ())
                # Where it is defined as it is written, the next reading says the same.
                if outcome.verdict is Verdict.PROVED or not searched.counts.undefined:
                    return line, outcome
                holding = holding or (line, outcome)
            if holding:
                return holding
        return self._without_support(id, have, failed)

    def _without_support(
        self, id: str, have: Have, failed: dict[Line, Outcome]
    ) -> tuple[Line, Outcome]:
        """It is false if it is so in every setting, read as a hint. That reading comes last."""
        settings = self.outline.settings(have)
        deciding = {line.assumptions: line for line in failed if line.assumptions in settings}
        deciding = deciding or {line.assumptions: line for line in failed}
        open_lines = [x for x in deciding.values() if failed[x].verdict is not Verdict.REFUTED]
        for line in open_lines:
            provable, is_case = self._provable(have, line), len(have.cases) > 1
            # In a proof by contradiction, no values lie in the case that the line is for.
            if is_case and not failed[line].cases and self.examination._proof(provable):
                vacuous = Outcome("", Verdict.SUPPORTED, counts=failed[line].counts)
                outcome = self.examination.outcome(id, provable, vacuous, ())
                if outcome.verdict is Verdict.PROVED:
                    note = "It is for a case of a split in which the search found no values."
                    return line, replace(outcome, notes=(*outcome.notes, note))
        false = [x for x in failed if x.assumptions in deciding and failed[x].counterexample]
        line = (open_lines or false)[0]
        found = failed[line]
        if open_lines and false:
            reason = f"it is false in one case, as the candidate shows. In another, {found.reason}"
            found = replace(found, reason=reason, candidate=failed[false[0]].counterexample)
        elif found.counterexample and self.outline.reads_chosen_potentials(have):
            reason = "it is false for some optimal potentials, but the prover may choose others."
            candidate = found.counterexample
            found = Outcome("", Verdict.INCONCLUSIVE, reason=reason, candidate=candidate)
        return line, self.examination.outcome(id, self._provable(have, line), found, ())

    def remarks(self, found: Outcome) -> list[str]:
        """That only the open lines are left to do, if that is so."""
        verdicts = enumerate((x.verdict for _, _, x in self._results), 1)
        numbers = [n for n, verdict in verdicts if verdict not in (Verdict.PROVED, Verdict.REFUTED)]
        if found.verdict is Verdict.SUPPORTED and numbers and self._follows():
            return [f"It follows from its lines, so only {_lines(numbers)} left to prove."]
        return []

    def _follows(self) -> bool:
        lines = [line for _, line, x in self._results if line and x.verdict is not Verdict.REFUTED]
        lines += [line for x in self.argument.earlier for line in self.argument.lines_of(x)]
        false = [have.hint for have, _, x in self._results if x.verdict is Verdict.REFUTED]
        hints = [hint for hint in self.argument.hints if hint not in false]
        try:
            provable = self.argument.assuming(lines, hints, self.haves[-1].cases)
        except InputError:
            return False
        return self.examination._proof(provable) is not None


def _stated(found: Outcome, provable: Provable, seed: int) -> Outcome:
    formula = typeset(provable.statement, provable.annotations.calls, found.chains)
    statement = encode_statement(provable.statement)
    return replace(found, formula=formula, statement=statement, seed=int(seed))


def _fewest_cases(outcomes: Sequence[Outcome]) -> Outcome:
    return min(outcomes, key=lambda outcome: outcome.cases)


def _what_is_open(links: Sequence[Outcome], parts: Sequence[Outcome]) -> str:
    numbers = [n for n, link in enumerate(links, 1) if link.verdict is not Verdict.PROVED]
    if numbers:
        return f"{NO_PROOF}{_lines(numbers)} open."
    reasons = (x for part in parts[len(links) :] for x in part.notes if x.startswith(NO_PROOF))
    return next(reasons, f"{NO_PROOF}a clause beside the chain is open.")


def _lines(numbers: Sequence[int]) -> str:
    """As the subject of a sentence, with its verb."""
    *first, last = map(str, numbers)
    return f"lines {', '.join(first)} and {last} are" if first else f"line {last} is"
