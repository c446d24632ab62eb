"""One check of one statement, from search to verdict."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator

from otcheck.engine import proposals
from otcheck.engine.budget import Budget
from otcheck.engine.certify import Judgement, Status, ratio
from otcheck.engine.ledger import Found, Ledger, Record
from otcheck.engine.outcome import Approach, Outcome, Verdict
from otcheck.engine.reading import Reading, join
from otcheck.engine.search import Search
from otcheck.engine.simplify import DENOMINATORS, Simplifier
from otcheck.language.atom import Kind
from otcheck.language.atoms.logic import Compare
from otcheck.language.domains import Dim
from otcheck.language.program import MAX_WORK, Case
from otcheck.language.statement import Clause, Statement

MAX_EXHAUSTED = 5_000
"""A claim about whole numbers alone is checked on each of its cases, if there are no more."""

MAX_FAILED_SHARE = 0.05
MAX_DISAGREEING_SHARE = 0.25
MAX_UNDEFINED_SHARE = 0.005
"""Of typical cases. Values that are undefined on a boundary alone get a note instead."""

SAMPLE_WORK = 2_000
"""What is spent on comparing typical cases with their enclosures, beyond two of them."""


class Check:
    def __init__(self, statement: Statement, rng: Generator, budget: Budget) -> None:
        self.statement, self.rng, self.budget = statement, rng, budget
        self.ledger = Ledger(statement, budget)
        self.typical: list[Judgement] = []

    def run(self, examples: Sequence[Case] = (), persist: bool = False) -> Outcome:
        """With `persist`, the search goes on for the budget's patience until it refutes."""
        ledger = self.ledger
        for case in examples:
            self._try(case)
        exhausted = self._exhaust()
        if exhausted is None:
            self._search()
        if exhausted is None and persist and self.budget.patience and not self._settled():
            ledger.meter.budget = Budget(self.budget.patience)
            self._search()
        approaches = () if ledger.violation else self._approaches()
        if ledger.violation:
            fields = self._refuted(ledger.violation, searched=exhausted is None)
        else:
            fields = self._unrefuted(exhausted) | {"approaches": approaches}
        return Outcome("", counts=ledger.counts, notes=self._notes(fields["verdict"]), **fields)

    def _settled(self) -> bool:
        undecided = self.ledger.undecided
        return bool(self.ledger.violation or (undecided and undecided.missing))

    def _search(self) -> None:
        meter = self.ledger.meter
        search = Search(self.ledger, self.rng, lambda: self._settled() or meter.progress >= 1)
        search.run(self.statement.combinations)

    def _try(self, case: Case, typical: bool = False) -> Judgement:
        ledger = self.ledger
        program = ledger.program({name: int(case[name].item()) for name in self.statement.sizes})
        return ledger.try_case(program, case, typical)

    def _exhaust(self) -> bool | None:
        """Whether every case certainly holds. None if there are too many to try."""
        domains = self.statement.domains
        ranges = [domain.range for domain in domains.values() if isinstance(domain, Dim)]
        count, work = (
            math.prod(map(len, ranges)),
            self.ledger.program(self.statement.combinations[-1]).work,
        )
        if len(ranges) < len(domains) or count > MAX_EXHAUSTED or count * work > MAX_WORK:
            return None
        certain = True
        for values in sorted(itertools.product(*ranges), key=lambda v: sum(map(abs, v))):
            judgement = self._try(
                {n: np.array(Fraction(v)) for n, v in zip(domains, values, strict=True)},
                typical=True,
            )
            # A case that holds for one optimal plan need not hold for another.
            certain &= judgement.status is Status.HOLDS and not judgement.choices
            if judgement.status is Status.UNDECIDED and not judgement.missing:
                self.ledger.undecided = self.ledger.undecided or judgement
            if self.ledger.violation or self.ledger.meter.out_of_time:
                return False
        return certain

    def _refuted(self, found: Judgement, searched: bool) -> dict[str, Any]:
        ledger, worst = self.ledger, found
        if searched:
            # What is left of a budget of cases buys effort. One of seconds returns early.
            unspent = self.budget.cases - ledger.meter.admissible
            effort = 1.0 if math.isinf(unspent) else min(max(unspent / 15_000, 1.0), 8.0)
            simplifier = Simplifier(ledger, self.rng, effort)
            found = simplifier.smallest(found)
            ledger.violation, ledger.listening = found, False
            if found.program.free:
                worst = simplifier.worst(found)
                found = simplifier.simplest(found, worst)
        simple, largest = (x.instance() for x in (found, worst))
        is_worse = (largest.margin or 0) > (simple.margin or 0) and largest.values != simple.values
        return {
            "verdict": Verdict.REFUTED,
            "counterexample": simple,
            "worst": largest if is_worse else None,
        }

    def _unrefuted(self, exhausted: bool | None) -> dict[str, Any]:
        ledger = self.ledger
        if (undecided := ledger.undecided) is not None:
            reason = (
                "an apparent violation could be neither certified nor dismissed. Balls cannot "
                "decide a tie between irrational numbers, or pick an exact plan for such inputs."
            )
            if undecided.missing:
                reason = (
                    f"floats show a violation, but {undecided.missing} has no rigorous meaning "
                    "with which to certify it. Give it one with oc.function(rigorous=...)."
                )
                ledger.listening = False
                if undecided.program.free:
                    undecided = Simplifier(ledger, self.rng).simplest(undecided)
            return {
                "verdict": Verdict.INCONCLUSIVE,
                "reason": reason,
                "candidate": undecided.instance(),
            }
        if obstacle := self._obstacle(bool(exhausted)):
            return {"verdict": Verdict.INCONCLUSIVE, "reason": obstacle}
        # A proof must cover every member, and only a built-in domain's members are known.
        provable = all(domain.is_built_in for domain in self.statement.domains.values())
        scope = self._proof() if provable else None
        if provable and exhausted and not scope:
            dims = self.statement.domains.items()
            scopes = [d.describe(name) for name, d in dims if isinstance(d, Dim)]
            scope = f"by exhaustion, for {' and '.join(scopes) or 'its one case'}"
        return {"verdict": Verdict.PROVED if scope else Verdict.SUPPORTED, "scope": scope}

    def _proof(self) -> str | None:
        """sympy is slow to import, so it is asked only where it stands a chance."""
        steps, clauses = self.statement.steps, self.statement.clauses
        if any(step.atom.gives is Kind.SOLUTION for step in steps) or not all(
            clause.relation == "==" or (clause.relation == "<=" and clause.assumptions)
            for clause in clauses
        ):
            return None
        from otcheck.engine import proofs

        return proofs.prove(self.statement)

    def _obstacle(self, exhausted: bool) -> str | None:
        tally, counts = self.ledger.tally, self.ledger.counts
        if tally["failed"] > MAX_FAILED_SHARE * counts.attempted:
            return f"a float solver gave up on {tally['failed']:,} of {counts.attempted:,} cases."
        if tally["disagreed"] > MAX_DISAGREEING_SHARE * counts.rigorous_checks and not exhausted:
            return (
                f"floats were far from the proven value in {tally['disagreed']} of "
                f"{counts.rigorous_checks} checks, so the search cannot be trusted."
            )
        if tally["typical_undefined"] > MAX_UNDEFINED_SHARE * tally["typical"] or (
            tally["undefined"] and not counts.admissible
        ):
            return self._undefined("on part of the domain")
        if tally["sample_undefined"] or 0 < tally["undefined_exactly"] == counts.rigorous_checks:
            return "the claim is undefined in exact arithmetic where floats give it a value."
        if tally["unroundable"]:
            return "an apparent violation could not be rounded to an exact member of its domain."
        if counts.undecided and not counts.admissible:
            return f"neither floats nor balls could decide any of {counts.undecided:,} cases."
        if not counts.admissible:
            return f"none of {counts.attempted:,} cases met the assumptions: no admissible case."
        return None

    def _undefined(self, where: str) -> str:
        counts = self.ledger.counts
        step = self.statement.steps[self.ledger.undefined_at.most_common(1)[0][0]]
        message = (
            f"{step.atom.name} is undefined {where} ({counts.undefined:,} of {counts.attempted:,} "
            f"cases). {step.atom.needs}Narrow the domain, or guard it with fn.implies or fn.where."
        )
        return step.site.blame(message) if step.site else message

    def _notes(self, verdict: Verdict) -> tuple[str, ...]:
        ledger, counts, notes = self.ledger, self.ledger.counts, []
        if counts.undefined and not self._obstacle(False):
            notes.append(self._undefined("on cases that were therefore left out"))
        if counts.admissible and not ledger.violation:
            notes += [
                f"No decided case met the assumptions of clause {position}, so it is untested."
                for position, record in enumerate(ledger.records.values(), 1)
                if not record.cases
            ]
        if verdict is Verdict.SUPPORTED:
            notes += ledger.coverage.notes()
            if ledger.unverifiable:
                notes.append("Balls cannot evaluate the cases that tie, so those rest on floats.")
            elif counts.undecided > 2 * counts.admissible:
                notes.append(
                    f"Floats could not judge most cases. Balls took a share; the other "
                    f"{counts.undecided:,} do not count."
                )
        assumed = (self.statement.steps[i].atom for c in ledger.records for i in c.assumptions)
        if Compare("==") in assumed and not ledger.violation:
            notes.append("A search seldom meets an assumed equality: solve it for a variable.")
        return tuple(notes)

    def _approaches(self) -> tuple[Approach, ...]:
        """Checks the closest approaches rigorously, which may yet refute the claim."""
        ledger = self.ledger
        affordable = SAMPLE_WORK // ledger.program(self.statement.combinations[-1]).work
        spaced = np.linspace(0, len(ledger.samples) - 1, min(max(affordable, 2), 16)).astype(int)
        samples = [ledger.samples[i] for i in dict.fromkeys(spaced) if ledger.samples]
        judged = (ledger.judge_floats(*x) for x in samples if not ledger.meter.out_of_time)
        self.typical = [judgement for judgement in judged if judgement]
        ledger.tally["sample_undefined"] = sum(x.status is Status.UNDEFINED for x in self.typical)
        for clause, record in ledger.records.items():
            if clause.is_strict and record.closest and record.closest[1]:
                # A strict comparison may fail at one rational point alone.
                ledger.listen_afresh()
                ledger.read(record.closest[0], proposals.nearby_fractions(*record.closest))
        return tuple(self._approach(clause, record) for clause, record in ledger.records.items())

    def _approach(self, clause: Clause, record: Record) -> Approach:
        ledger, shown, tightness = self.ledger, None, None
        if record.tightest:
            shown = ledger.judge_floats(*_readable(record.tightest, clause, record.ratio))
            tightness = record.ratio if shown and shown.missing else None
            # Rounding loses a little, and the exact plan may not be the one that floats saw.
            others = [] if ledger.meter.out_of_time else [ledger.judge_floats(*record.tightest)]
            for judgement in (shown, *others, *self.typical):
                truth = judgement and judgement.closest(clause)
                reached = ratio(truth) if truth else None
                if reached is not None and (tightness is None or reached > tightness):
                    clearly = tightness is None or reached > tightness + 2e-4 * abs(tightness)
                    shown, tightness = judgement if clearly else shown, reached
        if record.closest and not (shown and ledger.meter.out_of_time):
            closest = ledger.judge_floats(*record.closest)
            shown = shown or closest
        return Approach(
            record.cases,
            tightness,
            record.residual if clause.relation == "==" and record.cases else None,
            shown.instance(clause) if shown else None,
        )


def _readable(found: Found, clause: Clause, reached: float) -> Found:
    """The case on the coarsest grid on which it is as tight, to four digits."""
    program, batch = found
    if not batch:
        return found
    grids = [*(proposals.snapped(program, batch, n) for n in DENOMINATORS), batch]
    as_tight = Reading(program, join(*grids)).ratio(clause) >= reached - 1e-4 * abs(reached)
    return program, grids[int(as_tight.argmax())] if as_tight.any() else batch
