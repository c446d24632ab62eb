"""From a statement to a certificate in index notation."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError, Size
from otcheck.kernel.meaning.atoms.information import KL
from otcheck.kernel.meaning.sizes import is_formula, names
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import certificate, work
from otcheck.kernel.proof.check import uses
from otcheck.kernel.proof.goals import Goal, Setting, described
from otcheck.kernel.proof.rules import SIGNS
from otcheck.kernel.proof.symbols import Sign
from otcheck.notation.source_text import letter
from otcheck.prove.failure import Ending, HintLog, Need, NoProofError, OpenGoalError, Stop
from otcheck.prove.hinting import Hint
from otcheck.prove.indices import auxiliary
from otcheck.prove.indices.auxiliary import Auxiliary
from otcheck.prove.indices.budget import WorkBudget
from otcheck.prove.indices.diagnosis import need_of
from otcheck.prove.indices.library import Library
from otcheck.prove.indices.models import Models
from otcheck.prove.indices.nodes import Context, Node
from otcheck.prove.indices.product_sizes import with_paired_ranges
from otcheck.prove.indices.prover import Prover, Task
from otcheck.prove.indices.writer import Writer
from otcheck.prove.tactic import OutOfWorkError, Tactic
from otcheck.prove.tactics.derived_lines import derived_lines
from otcheck.prove.tactics.hints import Fault, Faults, Follower
from otcheck.prove.tactics.rounds import Roots, Rounds
from otcheck.prove.tactics.stages import Stages
from otcheck.prove.tactics.strategy import STRATEGY

EFFORTS = (150, 700, 3000)
"""The products that one combination may take, in each round."""
WORK_PER_GOAL, WORK_PER_MODEL = 5, 20


@dataclass
class Finder:
    statement: Statement
    hints: Sequence[Hint]
    library: Library
    budget: WorkBudget
    efforts: Sequence[int] = EFFORTS
    strategy: Tactic[Task, Node] = STRATEGY
    lemmas: dict[str, Any] = field(default_factory=dict)
    """The proved lemmas that steps have used, by id, as the library and the hints gave them."""
    faults: Faults = field(default_factory=dict)
    restates: bool = True
    """Whether a clause may be proved in another form. Its author's hints are for its own."""
    lines: Sequence[Statement] = ()
    """The statements of its `have` hints, for each of which a certificate is welcome too."""
    line_parts: dict[Statement, dict[str, Any]] = field(default_factory=dict)
    """For those that the latest part has derived, a part of their own."""
    _stop: Callable[[Ending], Stop] | None = None
    """Describes the goal that the search is at."""

    @property
    def log(self) -> HintLog:
        accepted = frozenset(hint.key for hint, fault in self.faults.items() if fault is None)
        faults = {
            hint.key: _worded(fault)
            for hint, fault in self.faults.items()
            if fault and hint.key not in accepted
        }
        return HintLog(accepted, faults)

    def find(self) -> dict[str, Any]:
        """Raises NoMeaningError without a translation, and NoProofError if a goal stays open."""
        obstacle: Exception | None = None
        for general in self._generalities():
            try:
                with work.metered(self.budget.spend_on_terms):
                    return self._at(general)
            except NoMeaningError as error:
                obstacle = obstacle or error
            except RejectedError as error:
                obstacle = obstacle or NoProofError(f"the claim is beyond a limit: {error}")
            except OverflowError:
                raise NoProofError("a coefficient is too large for the prover's floats") from None
            except OutOfWorkError:
                if self._stop:
                    raise OpenGoalError(partial(self._stop, Ending.OUT_OF_WORK)) from None
                raise NoProofError("the claim is too large to multiply out") from None
        raise obstacle or NoMeaningError("this claim")

    def _generalities(self) -> list[list[Size]]:
        """Fixed lengths are first treated as any size. Dims are written out as a last resort."""
        statement = self.statement
        domains = statement.domains.values()
        # A lemma takes a function only with the number of terms that it declares.
        has_lemmas = any(hint.kind == "use" for hint in self.hints)
        arrays = [d for d in domains if not (has_lemmas and described(d).smooth)]
        lengths = [n for d in arrays for n in d.parameter_shape]
        lengths += [x for step in statement.steps for x in step.atom.sizes()]
        lengths += [(described(d).arguments or {}).get("variables") for d in domains]
        literal: list[Size] = sorted({n for n in lengths if isinstance(n, int) and n > 1})
        named: list[Size] = list(statement.sizes)
        options = [named + literal, named, *([n for n in named if n != x] for x in named), []]
        formulas = list(filter(is_formula, statement.lengths))
        options = [x + [f for f in formulas if set(x) & set(names(f))] for x in options]
        options = with_paired_ranges(statement) + options
        return [list(x) for x in dict.fromkeys(map(tuple, options))]

    def _at(self, general: list[Size]) -> dict[str, Any]:
        statement = self.statement
        signs, choices = _signs(statement), certificate.choices(statement, general)
        divergences = self._divergences(Setting(statement, choices[0], signs))
        parts = [self._part(Setting(statement, sizes, signs), divergences) for sizes in choices]
        named = {name: list(SIGNS)[sign - 1] for name, sign in signs.items()}
        return {"general": general, "signs": named, "divergences": divergences, "parts": parts}

    def _divergences(self, setting: Setting) -> list[int]:
        """The divergences that may be infinite, if there is a translation where they are."""
        steps = _kl_steps(self.statement)
        if not steps:
            return []
        prover, roots = self._start(setting)
        translation = setting.translation({})
        conclusions = [goal.hypotheses for goal in setting.goals([]) if goal.is_conclusion]
        contexts = [
            roots.any_size.assuming(setting.symbols, *x) for x in dict.fromkeys(conclusions)
        ]

        def is_finite(step: int) -> bool:
            with translation.collecting() as obligations:
                translation.value(step, ())
            return all(prover.side(context)(x) for x in obligations for context in contexts)

        steps = [step for step in steps if not is_finite(step)][: certificate.MAX_DIVERGENCES]
        try:
            list(setting.goals(steps))
        except NoMeaningError:
            return []
        return steps

    def _start(self, setting: Setting) -> tuple[Prover, Roots]:
        prover = Prover(setting, self.budget, self.library, self.strategy)
        prover.lemmas = self.lemmas
        prover.hinted = [hint.statement for hint in self.hints if not hint.refusal]
        given = {
            x: why for x, why in setting.given.items() if not setting.symbols.is_evident(x.relation)
        }
        unbounded = tuple(x for x in given if x not in prover.bounds)
        any_size = tuple(
            x for x, (name, rule) in given.items() if rule != "upper" or name not in setting.sizes
        )
        choices = unbounded, any_size, tuple(given)
        # Equal choices share one context, and with it what has been tried there.
        made = {x: Context().assuming(setting.symbols, *x) for x in choices}
        return prover, Roots(*(made[x] for x in choices))

    def _part(self, setting: Setting, divergences: list[int]) -> dict[str, Any]:
        """The proof at one choice of the sizes. That the claim is defined is shown first."""
        goals = list(setting.goals(divergences))
        self.budget.spend(WORK_PER_GOAL * len(goals))
        prover, roots = self._start(setting)
        with closing(prover):
            return self._derivation(prover, roots, divergences, goals)

    def _derivation(
        self, prover: Prover, roots: Roots, divergences: list[int], goals: list[Goal]
    ) -> dict[str, Any]:
        setting = prover.setting
        if any(map(_is_for_some_sizes, self.hints)):
            roots = roots._replace(any_size=roots.declared)
        lemmas = _Lemmas(self) if self.restates and not self.hints else None
        rounds = Rounds(Follower(prover, self.hints, self.faults), roots, self.efforts, lemmas)
        stages = Stages(rounds)
        show = stages.show if self.restates else rounds.show
        shown: dict[int, Node] = {}
        for number, goal in sorted(enumerate(goals), key=lambda pair: pair[1].is_conclusion):
            self._stop = stop = partial(_stop, setting, divergences, goals, number)
            interruptions = self.budget.interruptions
            if (node := show(goal)) is None:
                ran_out = self.budget.interruptions > interruptions
                ending = Ending.OUT_OF_WORK if ran_out else Ending.NOTHING_LEFT
                raise OpenGoalError(partial(stop, ending))
            shown[number] = node
        part = Writer(setting.symbols).part([shown[number] for number in range(len(goals))])
        if len(self.faults) < len(self.hints):
            # A wrong hint is worth a remark, even where no goal called for it.
            with suppress(OutOfWorkError):
                rounds.follower.follow(roots.any_size, self.efforts[0])
        if self.lines and all(isinstance(axis, tuple) for axis in setting.sizes.values()):
            found = derived_lines(prover, roots, stages.hinted_facts, self.lines)
            self.line_parts.update(found)
        return part


class _Lemmas:
    """Proves the statements that a finder makes for itself, on that finder's budget."""

    def __init__(self, finder: Finder) -> None:
        self._library, self._budget, self._efforts = finder.library, finder.budget, finder.efforts

    def seems_true(self, statement: Statement) -> bool:
        """Whether there are float models, and it is defined and true in them."""
        self._budget.spend(WORK_PER_MODEL)
        (sizes,) = certificate.choices(statement, list(statement.sizes))
        setting = Setting(statement, sizes, _signs(statement))
        models, given = Models(setting), frozenset(setting.given)
        goals = setting.goals(_kl_steps(statement)[:1])
        is_false = any(models.refutes(x.claim, given.union(x.hypotheses)) for x in goals)
        return bool(models.variables) and not is_false

    def auxiliary(self, statement: Statement) -> Auxiliary | None:
        if not any(domain.shape for domain in statement.domains.values()):
            return auxiliary.in_reals(statement, self._budget, self._budget.left)
        finder = Finder(statement, (), self._library, self._budget, self._efforts, restates=False)
        try:
            found = finder.find()
        except (NoMeaningError, NoProofError):
            return None
        used = [finder.lemmas[id] for id in uses({"method": "indices", "certificate": found})]
        return auxiliary.with_few_signs(statement, found, used)


def _kl_steps(statement: Statement) -> list[int]:
    """Those that have a value of their own, unlike one under a gradient."""
    steps = enumerate(statement.steps)
    return [i for i, step in steps if step.atom == KL() and i not in statement.scoped]


def _signs(statement: Statement) -> dict[str, Sign]:
    free = [name for name in statement.domains if name not in statement.sizes]
    return {name: sign for name in free if (sign := certificate.best_sign(statement, name))}


def _worded(fault: Fault) -> str:
    """A limit of the kernel that the wording meets must not cost a proof."""
    try:
        return fault if isinstance(fault, str) else fault()
    except (NoMeaningError, RejectedError):
        return "a side condition could not be shown."


def _stop(
    setting: Setting, divergences: list[int], goals: list[Goal], number: int, ending: Ending
) -> Stop:
    """The conditions for being defined go first, and then the conclusions in their order."""
    goal, statement = goals[number], setting.statement
    later = (x.clause for x in goals[number if goal.is_conclusion else 0 :] if x.is_conclusion)
    unreached = tuple(sorted(set(later) - {goal.clause}))
    sizes = ((name, setting.sizes[name]) for name in statement.sizes)
    place = ", ".join(f"{letter(name)} = {n}" for name, n in sizes if isinstance(n, int))
    need = None
    if not goal.is_conclusion:
        clause = statement.clauses[goal.clause]
        translation = setting.translation(dict.fromkeys(divergences, False))
        found = (
            need_of(translation, x, goal.claim) for x in (*clause.assumptions, clause.conclusion)
        )
        need = next(filter(None, found), Need(clause.conclusion, ""))
    return Stop("index notation", ending, goal.clause, need, place, unreached)


def _is_for_some_sizes(hint: Hint) -> bool:
    """Whether it uses a lemma that bounds a size, so that the claim's own bounds will be needed."""
    lemma = hint.lemma.proved() if hint.kind == "use" and not hint.refusal else None
    return lemma is not None and any(
        (n, "upper") in lemma.theorem.needs for n in lemma.statement.dims
    )
