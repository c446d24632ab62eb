"""The goals without inner problems: what floats say of them, and their proofs."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

from otcheck.errors import InputError
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import Field, NoMeaningError, Size
from otcheck.kernel.meaning.atoms.information import KL
from otcheck.kernel.meaning.domains import BuiltIn
from otcheck.kernel.meaning.sizes import is_formula
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import certificate
from otcheck.kernel.proof.goals import Setting
from otcheck.kernel.proof.inner.formulas import Term, flattened, subterms, variables
from otcheck.kernel.proof.inner.rule import Goal
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.work import metered
from otcheck.language.annotations import Annotations
from otcheck.language.sheet import without_idle_variables
from otcheck.prove import deadline
from otcheck.prove.failure import HintLog, NoProofError
from otcheck.prove.hinting import Hint
from otcheck.prove.indices.budget import WorkBudget
from otcheck.prove.indices.models import Models
from otcheck.prove.inner import coercion
from otcheck.prove.loops.method import Looping
from otcheck.prove.provable import Provable, Proved
from otcheck.prove.tactic import OutOfWorkError
from otcheck.search import domains

UNREADABLE = (InputError, NoMeaningError, RejectedError)
WORK_PER_LOOK, WORK_PER_ATTEMPT, WORK_IN_REALS = 60, 100, 5000
"""In products: for a goal in floats, for stating one, and for a failure in real variables."""
BRIEF_WORK, LEAST_WORK = 2000, 300
"""For an easy goal, and for one that asks whether variables meet linear conditions."""
LEAF_SHARE = 0.5
"""The share of the statement's work for one goal that is not expected to be easy."""


class Look(Enum):
    """What the float models say of a goal."""

    FALSE = auto()
    UNKNOWN = auto()
    """None of them meets its assumptions."""
    TRUE = auto()


class SpentError(NoProofError):
    advice = "name a good point with oc.hints.point, or take smaller steps with fn.chain"


@dataclass(eq=False)
class _Leaf(Looping):
    def _methods(self) -> list[Callable[[], Proved]]:
        """To write the sizes out for the prover in real variables is too dear for a guess."""
        if _has_arrays(self.statement):
            return [self._in_indices]
        return super()._methods()


class Leaves:
    def __init__(self, whole: Provable) -> None:
        self._whole, self.spent, self.log = whole, 0.0, HintLog()
        self._last: NoProofError | None = None
        """The latest failure of a goal that was not meant to be easy."""
        self._limit = whole.work * (1 + len(whole.hints) / 2)

    def _spend(self, work: float) -> None:
        deadline.check()
        if self.spent >= self._limit:
            last = f". In its last attempt, {self._last}" if self._last else ""
            raise SpentError(f"the prover ran out of work on the inner problems{last}")
        self.spent += work

    def look(self, goal: Goal) -> Look:
        if any(x.has_problem for x in (*goal.assumptions, *goal.conclusions)):
            return Look.UNKNOWN
        self._spend(WORK_PER_LOOK)
        budget = WorkBudget(BRIEF_WORK)
        try:
            with metered(budget.spend_on_terms):
                return _in_models(without_idle_variables(_statement(goal, goal.domains)))
        except (*UNREADABLE, OutOfWorkError):
            return Look.UNKNOWN
        finally:
            self.spent += budget.spent

    def prove(self, goal: Goal, *, is_easy: bool) -> Proved:
        """An easy goal gets little work, and the hints only if it stays open without them."""
        whole, full = self._whole, _statement(goal, goal.domains)
        hints = list(coercion.tangents(goal)) or list(self._hints(goal, full))
        work = BRIEF_WORK if is_easy else LEAF_SHARE * whole.work
        if is_easy and all(map(_is_linear, goal.conclusions)):
            work = LEAST_WORK
        if hints:
            used = full.variables_of[-1] | whole.statement.domains.keys()
            if is_easy:
                with suppress(NoProofError):
                    return self._attempt(without_idle_variables(full), [], work)
            return self._attempt(_statement(goal, used), hints, work)
        return self._attempt(without_idle_variables(full), [], work)

    def _attempt(self, statement: Statement, hints: list[Hint], work: float) -> Proved:
        self._spend(WORK_PER_ATTEMPT)
        whole = self._whole
        owner = whole.owner or whole
        leaf = _Leaf(whole.id, statement, hints, whole.library, owner=owner, work=work)
        try:
            proved = leaf.prove()
        except NoProofError as error:
            self.spent += error.work + (0 if _has_arrays(statement) else WORK_IN_REALS)
            self.log |= error.hints
            self._last = error if work > BRIEF_WORK else self._last
            raise
        self.spent += proved.work
        self.log |= proved.hints
        return proved

    def _hints(self, goal: Goal, statement: Statement) -> Iterator[Hint]:
        """The hints that speak of no point which the goal lacks."""
        known = statement.variables_of[-1] | self._whole.statement.domains.keys()
        for hint in (x for x in self._whole.hints if x.kind != "point"):
            values = values_of(hint, goal)
            has_problem = any(x.has_problem for x in values.values())
            if not has_problem and variables(*values.values()) <= known:
                steps, places = flattened(values.values())
                moved = {name: places[x] for name, x in values.items()}
                yield replace(hint, own_steps=steps, steps=moved, annotations=Annotations())


def values_of(hint: Hint, goal: Goal) -> dict[str, Term]:
    """In a goal about every feasible point of a problem, its `.x` is that point."""

    def change(term: Term) -> Term:
        if isinstance(term.atom, Field) and term.args[0] in goal.arbitrary:
            point = {f"x{k}": x for k, x in enumerate(goal.arbitrary[term.args[0]])}
            return point.get(term.atom.field, term)
        return goal.solved(term)

    own = goal.terms.read(hint.own_steps)
    return {name: goal.terms.rewritten(own[k], change) for name, k in hint.steps.items()}


def _has_arrays(statement: Statement) -> bool:
    return bool(statement.sizes) or any(domain.shape for domain in statement.domains.values())


def _is_linear(condition: Term) -> bool:
    names = {x.atom.name for x in subterms(condition)}
    return names <= {"compare", "variable", "constant", "sum", "einsum", "add", "subtract"}


def _statement(goal: Goal, kept: Collection[str]) -> Statement:
    """With domains that can be sampled in place of the kernel's descriptions of them."""
    statement = goal.statement(kept)
    found = dict(statement.domains)
    for name, x in found.items():
        if isinstance(x, BuiltIn) and x.name == "Coupling":
            found[name] = domains.Coupling(*x._marginals)._among(found)
        elif isinstance(x, BuiltIn):
            found[name] = getattr(domains, x.name)(**x.arguments)
    return Statement(found, statement.steps)


def _in_models(statement: Statement) -> Look:
    general: list[Size] = [*statement.sizes, *filter(is_formula, statement.lengths)]
    free = (name for name in statement.domains if name not in statement.sizes)
    signs = {name: certificate.best_sign(statement, name) for name in free}
    setting = Setting(statement, certificate.choices(statement, general)[0], signs)
    models, given = Models(setting), frozenset(setting.given)
    try:
        goals = list(
            setting.goals([i for i, x in enumerate(statement.steps) if x.atom == KL()][:2])
        )
    except NoMeaningError:
        goals = list(setting.goals([]))
    if any(models.refutes(x.claim, given.union(x.hypotheses)) for x in goals):
        return Look.FALSE
    absurd = Relation(Poly.of(-1))
    settings = {given.union(x.hypotheses) for x in goals if x.is_conclusion}
    return Look.TRUE if all(models.refutes(absurd, x) for x in settings) else Look.UNKNOWN
