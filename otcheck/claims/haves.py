"""The verdicts on the `have` hints of one statement, and how far they take its proof."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from otcheck.claims import notes
from otcheck.claims.examined import Examined, Examiner
from otcheck.claims.links import endings, only_left
from otcheck.claims.notes import Finding
from otcheck.errors import InputError
from otcheck.language.sheet import Line
from otcheck.notation.quotation import MAX_FORMULA, Quoter, capitalised, numbered, subject
from otcheck.outcomes.outcome import Outcome
from otcheck.outcomes.verdict import Verdict
from otcheck.prove.failure import NoProofError, TimeIsUpError
from otcheck.prove.hinting import Hint
from otcheck.prove.lines import Argument
from otcheck.prove.outline import Have
from otcheck.prove.provable import Proved
from otcheck.prove.remainder import remainder

MAX_QUOTED, MAX_QUOTE = 3, 140
"""How many open lines a note writes out, and in how many characters each."""


@dataclass(frozen=True)
class _Result:
    have: Have
    line: Line | None
    """The reading that the verdict is about. None if it cannot be stated as a claim."""
    examined: Examined

    @property
    def is_false(self) -> bool:
        return self.examined.outcome.verdict is Verdict.REFUTED


class Haves:
    """The lines are numbered from 1, in the order of the hints."""

    def __init__(
        self, examiner: Examiner, argument: Argument, own: Sequence[Hint], proof: Proved | None
    ) -> None:
        """`proof` is that of the statement, if it has one."""
        self.argument, self.outline, self.remarks = argument, argument.outline, examiner.remarks
        self.haves = [have for have in self.outline.haves if have.hint in own]
        self.examiner = examiner
        self._whole = proof
        self._proved: list[Proved] = []
        self._useless: list[Hint] = []
        self._results: dict[int, _Result] = {}

    def outcomes(self, claim: Outcome) -> tuple[Outcome, ...]:
        """It also remarks on each line that is false, or that the claim's proof does without."""
        is_proved = claim.verdict is Verdict.PROVED
        if is_proved and all(map(self._is_accepted, self.haves)):
            self.examiner = self.examiner.glancing()
        outline, lines, reasons = self.outline, {}, {}
        for have in self.haves:
            try:
                lines[have.hint] = outline.line_of(outline.common_assumptions, have.condition)
            except InputError as error:
                reasons[have.hint] = f"it cannot be searched as a claim: {error}"
        searched = self.examiner.searcher.lines(outline.sheet, list(lines.values()))
        for number, have in enumerate(self.haves, 1):
            id, line = f"{claim.id}/{number}", lines.get(have.hint)
            if line is None:
                unread = Outcome(id, Verdict.INCONCLUSIVE, reason=reasons[have.hint])
                result = _Result(have, None, Examined(unread))
            else:
                with self.examiner.searcher.turn(len(self.haves) - number + 1):
                    result = _Result(have, *self._examine(id, have, line, searched[line]))
            self._results[number] = result
            self._remember(result)
            if result.is_false:
                self.remarks.add(have.hint, Finding.FALSE, self._refutation(result))
            elif is_proved and self._is_open(result):
                self.remarks.add(have.hint, Finding.UNUSED)
        results = self._results.values()
        return tuple(replace(x.examined.outcome, source=str(x.have.hint.site)) for x in results)

    def _is_accepted(self, have: Have) -> bool:
        """Whether the prover has shown it as a hint, which it may where the line alone is open."""
        return have.hint.key in self.remarks.log.accepted

    def _is_open(self, result: _Result) -> bool:
        return not (result.is_false or result.examined.proof or self._is_accepted(result.have))

    def _remember(self, result: _Result) -> None:
        if proof := result.examined.proof:
            self._proved.append(proof)
        elif result.is_false or self.argument.fails_as_a_hint_too(result.have):
            self._useless.append(result.have.hint)

    def _provable(self, have: Have, line: Line) -> Argument:
        found = self.argument.of_have(have, line, self._proved, self._useless)
        if self._whole and (derived := self._whole.line_proofs.get(found.statement.steps)):
            return replace(found, derived=derived)
        return found

    def _examine(self, id: str, have: Have, first: Line, found: Outcome) -> tuple[Line, Examined]:
        """It need hold only under one clause's assumptions, and in one case of the splits."""
        failed: dict[Line, Outcome] = {}
        search = self.examiner.searcher.search
        for assumptions in dict.fromkeys([first.assumptions, *self.outline.settings(have)]):
            holding = None
            for line in self.outline.readings(have, assumptions):
                provable = self._provable(have, line)
                searched = found if line == first else search(provable.statement)
                if searched.verdict is not Verdict.SUPPORTED:
                    failed[line], holding = searched, None
                    continue
                examined = self.examiner.examine(id, provable, searched, ())
                # Where it is defined as it is written, the next reading says the same.
                if examined.proof or not searched.counts.undefined:
                    return line, examined
                holding = holding or (line, examined)
            if holding:
                return holding
        return self._without_support(id, have, failed)

    def _without_support(
        self, id: str, have: Have, failed: dict[Line, Outcome]
    ) -> tuple[Line, Examined]:
        """It is false if it is so in every setting, read as a hint. That reading comes last."""
        settings = self.outline.settings(have)
        deciding = {line.assumptions: line for line in failed if line.assumptions in settings}
        deciding = deciding or {line.assumptions: line for line in failed}
        open_lines = [x for x in deciding.values() if failed[x].verdict is not Verdict.REFUTED]
        for line in open_lines:
            provable, is_case = self._provable(have, line), len(have.cases) > 1
            # In a proof by contradiction, no values lie in the case that the line is for.
            if is_case and not failed[line].cases and self.examiner.has_proof(provable):
                vacuous = Outcome("", Verdict.SUPPORTED, counts=failed[line].counts)
                examined = self.examiner.examine(id, provable, vacuous, ())
                if (outcome := examined.outcome).verdict is Verdict.PROVED:
                    note = "It is for a case of a split in which the search found no values."
                    outcome = replace(outcome, notes=(*outcome.notes, note))
                    return line, replace(examined, outcome=outcome)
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
        return line, self.examiner.examine(id, self._provable(have, line), found, ())

    # What the notes say.

    def _written(self, have: Have, length: int = MAX_FORMULA) -> str:
        hint = self.argument.stated[have.position]
        return Quoter(hint.statement, hint.calls)(hint.steps["condition"], length)

    def _refutation(self, result: _Result) -> str:
        """The sentence on a false line. Of a line with several parts, it quotes the false one."""
        have, witness = result.have, result.examined.outcome.counterexample
        assert result.line and witness
        excerpt = self.outline.excerpt_of(have, result.line)
        statement, is_as_written = excerpt.statement, result.line.condition == have.condition
        if is_as_written and witness.clause is not None:
            part = statement.clauses[witness.clause].conclusion
            said = Quoter(statement, excerpt.annotations.calls)(part)
        else:
            said = self._written(have)
        return f"It says {said}, but {notes.witness(witness, statement.variables_of[-1])}."

    def progress(self, failure: NoProofError, verdict: Verdict) -> tuple[list[str], str]:
        """For a statement without a proof: sentences on its lines, and advice if they give any."""
        results = self._results
        false = [number for number, x in results.items() if x.is_false]
        unproved = [number for number, x in results.items() if self._is_open(x)]
        accepted = [number for number in results if number not in (*false, *unproved)]
        kinds = {"accepted": accepted, "false": false, "open": unproved}
        standing = [f"{subject('line', x)} {kind}" for kind, x in kinds.items() if x]
        ended = endings({number: results[number].examined.failure for number in unproved})
        details = [" ".join([f"{capitalised('; '.join(standing))}.", *ended])]
        for number in unproved[:MAX_QUOTED]:
            have = results[number].have
            details.append(f"    {number} ({have.hint.site}): {self._written(have, MAX_QUOTE)}")
        follows = bool(unproved) and verdict is Verdict.SUPPORTED and self._follows()
        remains, advice = self._what_remains(failure, accepted, is_searched=not follows)
        details += remains
        if follows:
            details.append(only_left(unproved))
        if isinstance(failure, TimeIsUpError):
            advice = failure.advice
        elif false and not follows:
            advice = f"correct line {false[0]}"
        elif unproved and (follows or not advice):
            advice = f"lead to line {unproved[0]} in smaller steps, or give a lemma before it"
        return details, advice

    def _clauses(self, numbers: Sequence[int]) -> dict[int, list[Line]]:
        lines = {number: self._results[number].line for number in numbers}
        return {n: self.outline.sheet.excerpt([x]).clauses for n, x in lines.items() if x}

    def _what_remains(
        self, failure: NoProofError, accepted: Sequence[int], is_searched: bool
    ) -> tuple[list[str], str]:
        """A sentence and advice, if the lines have moved a side of the goal to no further line."""
        stop, sheet = failure.stop, self.outline.sheet
        if stop is None or stop.need:
            return [], ""
        left = remainder(sheet, self.outline.clauses[stop.clause], self._clauses(accepted))
        if left.line is None or not left.used:
            return [], ""
        if any(left.line in x for x in self._clauses(list(self._results)).values()):
            return [], ""
        try:
            excerpt = sheet.excerpt([left.line])
        except InputError:
            return [], ""
        statement, lines = excerpt.statement, numbered("line", left.used)
        goal = Quoter(statement, excerpt.annotations.calls)(statement.clauses[0].conclusion)
        sentence = f"After {lines}, what remains is {goal}."
        searcher = self.examiner.searcher.glancing()
        if is_searched and (witness := searcher.search(statement).counterexample):
            values = notes.witness(witness, statement.variables_of[-1])
            return [f"{sentence} That is false: {values}."], f"sharpen {lines}"
        return [sentence], "lead to what remains with a further oc.hints.have, or with a lemma"

    def _follows(self) -> bool:
        """Whether the statement would have a proof, if all lines that are not false had one."""
        standing = [number for number, x in self._results.items() if not x.is_false]
        sheet, clauses = self.outline.sheet, self._clauses(standing)
        if all(remainder(sheet, goal, clauses).line is None for goal in self.outline.clauses):
            return True
        lines = [line for number in standing if (line := self._results[number].line)]
        lines += [line for x in self.argument.earlier for line in self.argument.lines_of(x)]
        false = [x.have.hint for x in self._results.values() if x.is_false]
        hints = [hint for hint in self.argument.hints if hint not in false]
        try:
            provable = self.argument.assuming(lines, hints, self.haves[-1].cases)
        except InputError:
            return False
        return self.examiner.has_proof(provable)
