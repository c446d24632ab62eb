"""From a statement with a horizon to a certificate: which stages to try, and in what order."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

from otcheck.errors import InputError
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.meaning.atoms.sources import Variable
from otcheck.kernel.meaning.statement import Clause, Statement, Step
from otcheck.kernel.meaning.stored import encode_statement
from otcheck.kernel.proof.loops.formulas import Node, steps_of
from otcheck.kernel.proof.loops.rows import Finite, Span, Time
from otcheck.kernel.proof.loops.rule import Goal, Loop, Stage, Use
from otcheck.outcomes.lines import FIRST_CASE, INDUCTIVE_STEP
from otcheck.prove import deadline
from otcheck.prove.failure import HintLog, NoProofError, OpenStep
from otcheck.prove.hinting import CLOCK, Hint
from otcheck.prove.loops import obligations
from otcheck.prove.loops.invariants import Guess, Guesser, of_rows
from otcheck.prove.loops.obligations import Obligation
from otcheck.prove.loops.states import RUNNING, UNREADABLE, States, below, is_extreme, replaced
from otcheck.prove.provable import BRIEF_WORK, Provable, Proved

MAX_SCREENS, MAX_FAILURES = 40, 3
"""For one clause: the searches against guesses, and the failed proofs that had a share of work."""
SHARE = 0.4
"""Of a claim's work, for one obligation of a guess. It halves with each one that fails.
An obligation of an author's hint gets all of the work."""

Written = tuple[Hint, dict[str, Node]]


@dataclass(frozen=True, eq=False)
class _Task:
    goal: Goal
    uses: list[Use]
    statement: Statement


class NoInvariantError(NoProofError):
    """The rule reads the clause, but a line stayed open."""


class _OpenError(Exception):
    """A stage has no proof."""

    def __init__(self, task: _Task | None = None, is_false: bool = False) -> None:
        self.task, self.is_false = task, is_false


class LoopFinder:
    """For one clause. Whatever it has shown stays known, and only what was used is stored."""

    def __init__(self, claim: Provable, horizon: str, clause: Clause) -> None:
        self.claim, statement = claim, claim.statement
        self.loop = Loop(statement, horizon, statement.sizes[horizon][0], clause)
        self.formulas, self.states = self.loop.formulas, States(self.loop)
        self.assumptions = [fact.condition for fact in self.loop.facts]
        self.stages: list[tuple[Stage, list[tuple[list[Use], Proved]]]] = []
        self.log = HintLog()
        self._hints: list[Written] = []
        self._grounded: set[tuple[Finite, ...]] = set()
        self._screens = self._failures = 0

    def find(self) -> dict[str, Any]:
        """Raises NoProofError, or the kernel's refusal of what the rule cannot read."""
        wanted = list(self.loop.wanted)
        for known in (k for group in self.states.of(*wanted) for k in group):
            if not is_extreme(self.formulas, known.of):
                step = self.states.rows(Span(0, known.span.last - 1))
                step.state(known.of, Time(self.formulas.clock, 1))
        for condition in wanted:
            rows = self.states.rows(*(Span(0, k - 1) for k in self._lengths(condition)))
            rows.row(condition, list(map(Time, rows.counters)))
        self._ground(*wanted)
        for hint in self.claim.hints:
            self._follow(hint)
        for condition in reversed(wanted):
            if condition in self.loop.wanted and not self._show(condition, bool(self.claim.hints)):
                raise NoInvariantError("no invariant was found")
        return self._stored()

    def _lengths(self, x: Node) -> list[int]:
        return list(self.formulas.times(x).values())

    # The author's hints.

    def _follow(self, hint: Hint) -> None:
        clock = Step(Variable(self.formulas.clock), ())
        try:
            nodes = self.formulas.read(
                [clock if x.atom == Variable(CLOCK) else x for x in hint.own_steps]
            )
            values = {name: nodes[i] for name, i in hint.steps.items()}
            self._ground(*values.values())
        except UNREADABLE as error:
            if hint.kind == "invariant":
                self._fault(hint, refusal(error))
            return
        if hint.kind == "invariant":
            self._invariant(hint, values["condition"])
        elif hint.kind == "have":
            own = [(hint, values)] if hint.power > 1 or "times" in values else []
            self._hints += own
            parts = self.loop.parts(values["condition"])
            if all(self._show(x, is_written=True) for x in parts):
                self.log |= HintLog(frozenset([hint.key]))
                self._hints = [x for x in self._hints if x not in own]
            elif not own:
                self._hints.append((hint, values))
        else:
            self._hints.append((hint, values))

    def _invariant(self, hint: Hint, condition: Node) -> None:
        """It starts at 0 if it can, and otherwise at 1."""
        faults: list[_OpenError] = []
        with suppress(*UNREADABLE):
            for guess in self._readings(condition):
                try:
                    self._induct(guess, is_written=True)
                except _OpenError as error:
                    faults.append(error)
                    if error.task and error.task.goal.role == "step" and not error.is_false:
                        break
                else:
                    self.log |= HintLog(frozenset([hint.key]))
                    return
        if not (read := [x for x in faults if x.task]):
            self._fault(hint, "it reads a row outside an array, or what the rule for loops cannot.")
            return
        task, is_false = read[-1].task, read[-1].is_false
        assert task
        what = FIRST_CASE if task.goal.role == "base" else INDUCTIVE_STEP
        step = OpenStep(what, task.statement)
        self._fault(hint, f"{what} {'seems false' if is_false else 'stayed open'}.", step)

    def _fault(self, hint: Hint, sentence: str, step: OpenStep | None = None) -> None:
        steps = {hint.key: step} if step else {}
        self.log |= HintLog(faults={hint.key: sentence[0].upper() + sentence[1:]}, steps=steps)

    def _readings(self, condition: Node) -> Iterator[Guess]:
        parts = tuple(self.loop.parts(condition))
        if any(map(self._lengths, parts)):
            if all(len(self._lengths(x)) == 1 for x in parts):
                for guesses in zip(*(of_rows(self.states, x) for x in parts), strict=False):
                    if len({x.span for x in guesses}) == 1:
                        yield Guess(tuple(x.invariants[0] for x in guesses), guesses[0].span)
            return
        now = Time(self.formulas.clock)
        for first in (0, 1):
            for last in (1, 0, -1) if self._is_series() else (0, -1):
                with suppress(*UNREADABLE):
                    rows = self.states.rows(Span(first, last))
                    for part in parts:
                        rows.row(part, (), now)
                    yield Guess(parts, Span(first, last))
                    break

    def _is_series(self) -> bool:
        """Whether the conclusion reads a state after T + 1 steps, and nothing earlier."""
        conclusion = self.loop.wanted[-1:]
        return any(not self._lengths(x) and Guesser(self.states, x).last > 0 for x in conclusion)

    # Finite states, and their signs.

    def _ground(self, *roots: Node) -> None:
        """A state that is not finite by its sign alone is left to an induction with invariants."""
        for group in self.states.of(*roots):
            if group in self._grounded:
                continue
            self._grounded.add(group)
            sign = self._signed(group, 0, (">", ">=", ""))
            if sign == ">=" and group[0].of.atom.name in ("cumsum_along", "trajectory"):
                self._signed(group, 1, (">",))

    def _signed(self, group: tuple[Finite, ...], first: int, signs: Sequence[str]) -> str | None:
        """The best sign with which it is shown to be finite. Parts may differ in theirs."""
        span = Span(first, group[0].span.last)
        kind = "extreme" if is_extreme(self.formulas, group[0].of) else "induction"
        choices = list(product(signs, repeat=len(group))) if len(group) <= 2 else []
        for choice in choices or [(x,) * len(group) for x in signs]:
            finite = (k._replace(sign=x, span=span) for k, x in zip(group, choice, strict=True))
            stage = Stage(kind, finite=tuple(finite), span=span)
            with suppress(_OpenError):
                self._establish(stage, is_written=False, is_brief=any(choice))
                return choice[0]
        return None

    def _unshown(self, invariants: Sequence[Node], span: Span) -> list[tuple[Finite, ...]]:
        known = {k.of for k in self.loop.finite}
        groups = [x for x in self.states.of(*invariants) if x[0].of not in known]
        groups = [x for x in groups if not is_extreme(self.formulas, x[0].of)]
        return [tuple(k._replace(span=span) for k in group) for group in groups]

    def _induct(self, guess: Guess, is_written: bool = False) -> None:
        finite = [k for group in self._unshown(*guess) for k in group]
        invariants = (*guess.invariants, *self._last_steps(guess))
        self._establish(Stage("induction", invariants, tuple(finite), guess.span), is_written)
        if finite:
            # What waited for these states may now be finite too.
            known = {k.of for k in self.loop.finite}
            waiting = [x for x in self.states.of(*self.states.known) if x[0].of not in known]
            self._grounded.difference_update(waiting)
            self._ground(*(x[0].of for x in waiting))

    def _last_steps(self, guess: Guess) -> Iterator[Node]:
        """The recurrence of a state whose last value the conclusion reads, just past the span."""
        rows, now = self.states.rows(), Time(self.formulas.clock)
        with suppress(*UNREADABLE):
            for condition in (x for x in self.loop.wanted[-1:] if not self._lengths(x)):
                rows.row(condition)
        past = Time(self.formulas.horizon, int(guess.span.last) + 1)
        for of in (x for x, time in rows.meanings.values() if time == past):
            if of.atom.name in RUNNING and of in below(*guess.invariants):
                step = self.states.rows(guess.span)
                after = self.states.lifted(step.state(of, now.shifted(1)), step)
                yield self.formulas.node(Compare("=="), self.states.at(of, now.shifted(1)), after)

    # Lines.

    def _show(self, condition: Node, is_written: bool = False) -> bool:
        """Makes it a line: as it stands, by an invariant, or row by row for an extreme."""
        if any(x.kind == "line" and x.conditions == (condition,) for x, _ in self.stages):
            return True
        if self._line(condition, is_written):
            return True
        if condition in self.assumptions:
            return False
        with suppress(*UNREADABLE):
            if self._by_rows(condition):
                return True
            too_hard = set()
            for guess in dict.fromkeys(self._guesses(condition)):
                if self._screens >= MAX_SCREENS or self._failures >= MAX_FAILURES:
                    break
                if guess.invariants in too_hard:
                    continue
                try:
                    self._induct(guess)
                except _OpenError as error:
                    # A step that seems true and has no proof is seldom easier from a later start.
                    if error.task and error.task.goal.role == "step" and not error.is_false:
                        too_hard.add(guess.invariants)
                    continue
                if self._line(condition, False):
                    return True
        return False

    def _guesses(self, condition: Node) -> Iterable[Guess]:
        if not (lengths := self._lengths(condition)):
            return Guesser(self.states, condition).guesses() if condition.is_timed else ()
        return of_rows(self.states, condition) if len(lengths) == 1 else ()

    def _line(self, condition: Node, is_written: bool, attained: Node | None = None) -> bool:
        lags = [0]
        if len(self._lengths(attained.args[0] if attained else condition)) == 1:
            # A state at t is a variable, and one at t + 1 is written out.
            spans = [fact.span for fact in self.loop.facts if fact.span]
            is_late = any(x.first for x in (*spans, *(k.span for k in self.loop.finite)))
            runs = any(x.atom.name in RUNNING for x in below(condition))
            lags = [0, 1] if is_late or (spans and runs) else [0]
        for lag in lags:
            with suppress(_OpenError):
                self._establish(Stage("line", (condition,), lag=lag, attained=attained), is_written)
                return True
        return False

    def _by_rows(self, condition: Node) -> bool:
        """What holds of each row holds of the greatest, and of the least."""
        extremes = [x for x in below(condition) if is_extreme(self.formulas, x)]
        if self._lengths(condition) or not isinstance(condition.atom, Compare):
            return False
        for extreme in extremes:
            if self._line(condition, False, extreme):
                return True
            smaller = condition.args[0 if "<" in condition.atom.relation else 1]
            is_smaller = extreme in below(smaller)
            if is_smaller == (extreme.atom.name == "max") and len(extremes) == 1:
                each = replaced(self.formulas, condition, {extreme: extreme.args[0]})
                return self._show(each) and self._line(condition, False, extreme)
        return False

    # One stage.

    def _establish(self, stage: Stage, is_written: bool, is_brief: bool = False) -> None:
        """All goals are screened before any is proved. Raises _OpenError if one stays open."""
        deadline.check()
        try:
            tasks = [self._task(goal) for goal in self.loop.goals(stage)]
        except (*UNREADABLE, InputError):
            raise _OpenError from None
        self._screens += bool(stage.conditions) and not is_written
        for task in tasks:
            if obligations.fails_at_random(task.statement):
                raise _OpenError(task, is_false=True)
        proofs = {}
        for task in tasks:
            with suppress(NoProofError):
                proofs[task] = self._attempt(task.statement, (), BRIEF_WORK)
            if task not in proofs and (is_brief or obligations.seems_false(task.statement)):
                raise _OpenError(task, is_false=not is_brief)
        proved = []
        for task in tasks:
            lean = None if task in proofs else self._with_fewer(task)
            proved.append(lean or (task.uses, proofs.get(task) or self._prove(task, is_written)))
        self.loop.accept(stage)
        self.stages.append((stage, proved))

    def _task(self, goal: Goal) -> _Task:
        uses = obligations.hypotheses(self.loop, goal)
        return _Task(goal, uses, obligations.searchable(self.loop.obligation(goal, uses)))

    def _with_fewer(self, task: _Task) -> tuple[list[Use], Proved] | None:
        """A step without the assumptions on entries of arrays, which few float models meet."""

        def is_on_entries(use: Use) -> bool:
            if isinstance(use, int) or use[0] >= len(self.assumptions):
                return False
            condition = self.assumptions[use[0]]
            return not condition.is_timed and any(map(self.formulas.shape, condition.args))

        uses = [use for use in task.uses if not is_on_entries(use)]
        if task.goal.role != "step" or uses == task.uses:
            return None
        statement = obligations.searchable(self.loop.obligation(task.goal, uses))
        with suppress(NoProofError):
            if not (obligations.fails_at_random(statement) or obligations.seems_false(statement)):
                return uses, self._attempt(statement, (), SHARE * self.claim.work)
        return None

    def _attempt(self, statement: Statement, hints: Sequence[Hint], work: float) -> Proved:
        claim = self.claim
        owner = claim.owner or claim
        return Obligation(claim.id, statement, hints, claim.library, owner=owner, work=work).prove()

    def _prove(self, task: _Task, is_written: bool) -> Proved:
        if not is_written and self._failures >= MAX_FAILURES:
            raise _OpenError(task)
        hints = obligations.at_its_row(self.loop, task.goal, task.statement, self._hints)
        work = self.claim.work * (1 if is_written else SHARE / 2**self._failures)
        for given in [hints, []] if hints else [hints]:
            try:
                proved = self._attempt(task.statement, given, work)
            except NoProofError as error:
                self.log |= error.hints
            else:
                self.log |= proved.hints
                return proved
        self._failures += not is_written
        raise _OpenError(task)

    # The certificate.

    def _stored(self) -> dict[str, Any]:
        roots = [known.of for stage, _ in self.stages for known in stage.finite]
        roots += [condition for stage, _ in self.stages for condition in stage.conditions]
        steps, positions = steps_of(*roots)
        if not isinstance(steps[-1].atom, Compare):
            steps.append(Step(Compare("=="), (0, 0)))
        domains = dict(self.formulas.domains)
        domains[self.formulas.clock] = domains[self.formulas.horizon]
        terms = encode_statement(Statement(domains, tuple(steps)))["steps"]
        stages = []
        for stage, proofs in self.stages:
            entry: dict[str, Any] = {"kind": stage.kind}
            if stage.conditions:
                entry["conditions"] = [positions[x] for x in stage.conditions]
            if stage.finite:
                entry["finite"] = [[positions[k.of], k.name, k.sign] for k in stage.finite]
            if stage.kind == "induction":
                entry["span"] = list(stage.span)
            if stage.lag:
                entry["lag"] = stage.lag
            if stage.attained:
                entry["attained"] = positions[stage.attained]
            entry["proofs"] = [
                {"uses": list(map(_stored_use, uses))}
                | {key: proved.proof[key] for key in ("method", "certificate")}
                for uses, proved in proofs
            ]
            stages.append(entry)
        return {"terms": terms, "stages": stages}

    @property
    def lemmas(self) -> list[dict[str, Any]]:
        proofs = (proved.proof for _, own in self.stages for _, proved in own)
        return [entry for proof in proofs for entry in proof["lemmas"]]


def refusal(error: Exception) -> str:
    """The kernel's refusal, as a sentence."""
    if isinstance(error, NoMeaningError):
        return f"The rule for loops cannot read {error}."
    return f"The rule for loops does not apply: {error}"


def _stored_use(use: Use) -> object:
    return use if isinstance(use, int) else [use[0], *map(list, use[1])]
