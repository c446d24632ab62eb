"""Two questions about a claim: how good can its constant be, and which hypotheses does it need?"""

from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from otcheck.engine import display, proposals
from otcheck.engine.budget import Budget
from otcheck.engine.certify import Status
from otcheck.engine.check import Check
from otcheck.engine.ledger import Found, Ledger
from otcheck.engine.outcome import BestConstant, ConstantBound, Instance, Variation
from otcheck.engine.reading import Reading, take
from otcheck.engine.search import Search
from otcheck.engine.simplify import DENOMINATORS
from otcheck.errors import InputError
from otcheck.language.domains import Dim, Real
from otcheck.language.program import Program
from otcheck.language.statement import Statement
from otcheck.language.typeset import fragments

SHARE = 4
"""Each size of a best constant, and each variation, gets the budget divided by this."""

ROUNDS = 3
MAX_SIZES = 16
_OFFSETS = np.geomspace(1e-7, 1e4, 56)


def variations(statement: Statement, rng: Generator, budget: Budget) -> tuple[Variation, ...]:
    """Climbs each domain's ladder until the claim breaks, then drops each assumption."""
    share, found = Budget(max(budget.cases // SHARE, 1)), []

    def vary(changed: Statement, change: str, *labels: str | None) -> Variation:
        outcome = Check(changed, rng, share).run()
        variable, domain, assumption = labels
        return Variation(
            change,
            variable,
            domain,
            assumption,
            outcome.verdict,
            outcome.cases,
            outcome.counterexample,
        )

    for name, domain in statement.domains.items():
        ladder = domain.ladder()
        for dropped, wider in ladder[1:] if ladder and repr(ladder[-1][1]) != repr(domain) else []:
            changed = statement.with_domain(name, wider)
            found.append(vary(changed, f"{name} without {dropped}", name, repr(wider), None))
            if found[-1].breaks:
                break
    parts, _ = fragments(statement)
    assumptions = dict.fromkeys(i for clause in statement.clauses for i in clause.assumptions)
    for number, step in enumerate(assumptions, 1):
        change = f"without assumption {number}"
        found.append(vary(statement.without(step), change, None, None, parts[step].text))
    return tuple(found)


def best_constant(statement: Statement, name: str, rng: Generator, budget: Budget) -> BestConstant:
    """One bound for each value of the first Dim that fixes a shape or enters the constant."""
    depends = statement.variables_of[statement.constants[name]]
    dims = [(n, d) for n, d in statement.domains.items() if n in depends or n in statement.sizes]
    places: list[dict[str, int]] = [{}]
    if dims and isinstance(dim := dims[0][1], Dim):
        spaced = np.unique(np.linspace(dim.range[0], dim.range[-1], MAX_SIZES).round())
        places = [{dims[0][0]: int(size)} for size in spaced]
    forcing = _Forcing(name, rng, Budget(max(budget.cases // (SHARE * ROUNDS), 1)))
    bounds = tuple(forcing.at(statement, place) for place in places)
    return BestConstant(name, {1: ">", -1: "<"}.get(forcing.direction), bounds)


class _Forcing:
    """Alternates between searching at a fixed constant and moving it as far as that allows."""

    def __init__(self, name: str, rng: Generator, budget: Budget) -> None:
        self.name, self.rng, self.budget = name, rng, budget
        self.direction = 0
        """1 once violations are seen to force the constant up, -1 if down."""

    def at(self, statement: Statement, place: dict[str, int]) -> ConstantBound:
        for dim, size in place.items():
            statement = statement.with_domain(dim, Dim(size, size))
        stated = self._stated(statement)
        constant, best = stated, None
        for _ in range(ROUNDS):
            for candidate in self._search(statement, constant, best):
                critical = self._critical(candidate, constant)
                if critical is not None and (
                    not best or self.direction * (critical - constant) > 0
                ):
                    constant, best = critical, candidate
        bound, witness = self._certify(statement, constant, best) if best else (None, None)
        return ConstantBound(place, stated, bound, witness)

    def _stated(self, statement: Statement) -> float:
        program = Program(statement, statement.combinations[-1])
        value = program.floats(proposals.typical(program, self.rng, 1))[
            statement.constants[self.name]
        ]
        if value.shape or not np.isfinite(value.data).all():
            raise InputError(f"the constant {self.name} must be a single finite number.")
        return float(value.data[0])

    def _fixed(self, statement: Statement, constant: Fraction) -> Ledger:
        changed = statement.with_constant_as_variable(self.name, Real(constant, constant))
        ledger = Ledger(changed, self.budget)
        ledger.listening = False
        return ledger

    def _search(self, statement: Statement, constant: float, best: Found | None) -> list[Found]:
        ledger = self._fixed(statement, Fraction(constant))
        if best:
            ledger.read(ledger.program(best[0].sizes), best[1] | {self.name: np.array([constant])})
        search = Search(ledger, self.rng, lambda: ledger.meter.progress >= 1, [Reading.closeness])
        search.run(ledger.statement.combinations, polish_from=0.5)
        return [
            x for record in ledger.records.values() for x in (record.tightest, record.closest) if x
        ]

    def _alarms(self, found: Found, constants: np.ndarray) -> np.ndarray:
        program, case = found
        batch = take(case, [0] * len(constants)) | {self.name: constants}
        return Reading(program, batch).alarms

    def _critical(self, found: Found, near: float) -> float | None:
        """The last violating constant at the boundary closest to `near`, for this one case."""
        offsets = np.concatenate([[0.0], np.stack([-_OFFSETS, _OFFSETS], 1).ravel()])
        trials = near + offsets * (abs(near) or 1.0)
        alarms = self._alarms(found, trials)
        if (alarms == alarms[0]).all():
            return None
        other = trials[np.argmax(alarms != alarms[0])]
        violating, holding = (near, other) if alarms[0] else (other, near)
        direction = 1 if violating < holding else -1
        self.direction = self.direction or direction
        for _ in range(5):
            trials = np.linspace(violating, holding, 33)
            first = max(int(np.argmin(self._alarms(found, trials))), 1)
            violating, holding = trials[first - 1], trials[first]
        return float(violating) if direction == self.direction else None

    def _certify(
        self, statement: Statement, constant: float, best: Found
    ) -> tuple[Fraction | None, Instance | None]:
        """Rounds the constant to the violating side, and finds a short witness for it."""
        rounding = ROUND_FLOOR if self.direction > 0 else ROUND_CEILING
        for retreat in (0.0, 1e-3, 1e-1):
            inside = constant - self.direction * retreat * abs(constant)
            bound = Fraction(display.decimal(inside, rounding, digits=4))
            ledger = self._fixed(statement, bound)
            program, case = (
                ledger.program(best[0].sizes),
                best[1] | {self.name: np.array([float(bound)])},
            )
            for batch in (*(proposals.snapped(program, case, n) for n in DENOMINATORS), case):
                if Reading(program, batch).alarms[0]:
                    judgement = ledger.judge_floats(program, batch)
                    if judgement and judgement.status is Status.VIOLATED:
                        return bound, judgement.instance()
        return None, None
