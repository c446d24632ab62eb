"""The state of a search for a proof in index notation, and the goals that its tactics work on."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import rules
from otcheck.kernel.proof.certificate import BOUNDS
from otcheck.kernel.proof.goals import Hypothesis, Setting
from otcheck.kernel.proof.rules import SCHEMAS
from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import Poly, Relation, tidy
from otcheck.kernel.proof.theories import StandardSymbols
from otcheck.kernel.proof.theory import Schema
from otcheck.prove.indices import costs, nodes
from otcheck.prove.indices.budget import WorkBudget
from otcheck.prove.indices.library import Library, ProvedLemma
from otcheck.prove.indices.linear_program import new_solver
from otcheck.prove.indices.models import Models
from otcheck.prove.indices.nodes import Candidate, Context, Node
from otcheck.prove.indices.products import Combiner
from otcheck.prove.tactic import OutOfWorkError, Tactic, TacticError

if TYPE_CHECKING:
    from highspy import Highs

SIDE_EFFORT = 150
"""The products that one combination for a side condition may take."""
MAX_DEPTH = 14
"""How many goals may be open at once, each a step towards the one before."""

Shower = Callable[[Relation], Node | None]
"""Shows the premises of a rule."""
More = ParamSpec("More")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Task:
    """The goal of a tactic. The tactic returns a node whose fact entails the claim, or None."""

    prover: "Prover"
    claim: Relation
    context: Context
    effort: int
    """The products that one combination may take."""
    is_side: bool
    """Whether it is a side condition, for which no lemma or tangent is guessed."""

    @property
    def symbols(self) -> StandardSymbols:
        return self.prover.symbols

    @property
    def budget(self) -> WorkBudget:
        return self.prover.budget

    def show(self, claim: Relation) -> Node | None:
        """Another goal in the same context, by the whole strategy."""
        return self.prover.show(claim, self.context, self.effort, self.is_side)

    def exactly(self, x: Poly) -> Node | None:
        """A node that says of x itself what the claim says of its own polynomial."""
        claim = Relation(x, self.claim.kind)
        return self.prover.exactly(claim, self.context, self.effort, self.is_side)

    def seems_false(self, claim: Relation) -> bool:
        """Whether a model in floats meets this context and violates the claim."""
        return self.prover.models.refutes(claim, self.context.hypotheses)

    def side(self, claim: Relation) -> Node | None:
        """A side condition, with little effort."""
        return self.prover.show(claim, self.context, SIDE_EFFORT, is_side=True)

    def fact(self, application: Application, name: str) -> Node | None:
        """A fact of a definition, if its side conditions can be shown."""
        return self.prover.apply("definition", application, name, 0, by=self.side)

    def candidate(self, cost: float, rule: str, *arguments: object) -> Candidate:
        """An instance of a rule, whose premises are shown only if a combination uses it."""
        return self.prover.candidate(self.context, cost, rule, *arguments)


def further(
    *steps: Callable[Concatenate[Task, More], Result | None],
) -> Callable[Concatenate[Task, More], Result | None]:
    """Tactics, or sources of facts, in turn until one gives something. The core leaves them out.

    They could starve a proof that the core finds, or crowd out the facts that one needs.
    """

    def in_turn(task: Task, /, *more: More.args, **named: More.kwargs) -> Result | None:
        for step in () if task.prover.keeps_to_core else steps:
            if (found := step(task, *more, **named)) is not None:
                return found
        return None

    return in_turn


class _Failure(NamedTuple):
    """A goal stayed open with this effort, and this much work at hand."""

    effort: float
    work: float = math.inf
    """Infinite if no attempt was cut short, so that more would not have helped."""


class Prover:
    """What the goals of one statement share. Its only tactic is the strategy that it is given."""

    def __init__(
        self, setting: Setting, budget: WorkBudget, library: Library, strategy: Tactic[Task, Node]
    ) -> None:
        self.setting, self.symbols, self.given = setting, setting.symbols, setting.given
        self.budget, self.library, self.strategy = budget, library, strategy
        self.keeps_to_core = False
        """Whether the strategy is to leave out its further tactics."""
        self.models = Models(setting)
        self.bounds = {x for x, (_, name) in setting.given.items() if name in BOUNDS}
        """The hypotheses that narrow the scope of a proof that uses them."""
        self.lemmas: dict[str, ProvedLemma] = {}
        """Those that steps have used, by id."""
        self.hinted: list[Statement] = []
        """The statement with the terms of each hint."""
        self.lacking: Relation | None = None
        """The side condition that failed last."""
        self.cache: dict[Hashable, Any] = {}
        """For what holds in every context. `Context.cache` is for the rest."""
        self._shown: dict[Relation, list[Node]] = {}
        self._open: list[tuple[Relation, frozenset[Hypothesis]]] = []
        self._contexts: set[Context] = set()

    def close(self) -> None:
        """Forgets its searches. They refer back to it, so they would linger as garbage."""
        for context in self._contexts:
            context.cache.clear()
        self._contexts.clear()
        self.cache.clear()

    @contextmanager
    def core_alone(self) -> Iterator[None]:
        """Give it contexts of its own: one that has seen the core fail does not try again."""
        before, self.keeps_to_core = self.keeps_to_core, True
        try:
            yield
        finally:
            self.keeps_to_core = before

    @cached_property
    def solver(self) -> "Highs":
        return new_solver()

    @property
    def depth(self) -> int:
        """How many goals are open, each a step towards the one before."""
        return len(self._open)

    def show(
        self, claim: Relation, context: Context, effort: int, is_side: bool = False
    ) -> Node | None:
        """A node whose fact entails the claim. Successes and failures are remembered."""
        tidied = tidy(claim, 0)
        if node := self._at_hand(claim, tidied, context):
            return node
        goal = (claim if context.fixed else tidied), context.hypotheses
        if goal in self._open or len(self._open) >= MAX_DEPTH:
            return None
        key, budget = ("failures", goal[0], is_side), self.budget
        if self._has_failed(context.cache.get(key, []), effort):
            return None
        work, interruptions = budget.left, budget.interruptions
        budget.spend(1 + len(claim.poly.terms) / 4)
        if self._is_false(claim, context, is_side):
            context.cache[key] = [_Failure(math.inf)]
            return None
        self._open.append(goal)
        self._contexts.add(context)
        try:
            node = self.strategy(Task(self, claim, context, effort, is_side))
        except OutOfWorkError:
            raise
        except (TacticError, RejectedError):
            node = None
        finally:
            self._open.pop()
        if node:
            self.remember(claim, node)
        else:
            failure = _Failure(effort, work if budget.interruptions > interruptions else math.inf)
            context.cache.setdefault(key, []).append(failure)
        return node

    def remember(self, claim: Relation, node: Node) -> None:
        """For any context that has the node's hypotheses."""
        self._shown.setdefault(tidy(claim, 0), []).append(node)

    def exactly(self, claim: Relation, context: Context, effort: int, is_side: bool) -> Node | None:
        """A node whose relation is the claim itself."""
        node = self.show(claim, context, effort, is_side)
        if node is None or node.fact.relation == claim:
            return node
        return Combiner(self, claim, [Candidate.of(node)]).search(SIDE_EFFORT)

    def at_hand(self, claim: Relation, context: Context) -> Node | None:
        """What `show` gives without any search."""
        return self._at_hand(claim, tidy(claim, 0), context)

    def _at_hand(self, claim: Relation, tidied: Relation, context: Context) -> Node | None:
        known = (*self._shown.get(tidied, ()), *(x.node for x in context.facts if x.node))
        for node in known:
            if _serves(node, claim, context):
                return node
        if claim.kind != "!=" and self.symbols.is_evident(claim):
            return nodes.combine(self.symbols, claim, [])
        return None

    def _has_failed(self, failures: list[_Failure], effort: int) -> bool:
        """Whether the goal stayed open with no less effort and no less work than it has now."""
        works = [x.work for x in failures if x.effort >= effort and x.work >= self.budget.left]
        if works and math.inf not in works:
            # The goals that wait for this one must not take its failure as final either.
            self.budget.interruptions += 1
        return bool(works)

    def _is_false(self, claim: Relation, context: Context, is_side: bool) -> bool:
        if is_side and claim.kind == ">":
            other_case = Hypothesis(Relation(-claim.poly), frozenset(claim.poly.free))
            if other_case in context.hypotheses:
                return True
        return self.models.refutes(claim, context.hypotheses)

    def apply(self, rule: str, *arguments: object, by: Shower) -> Node | None:
        """An instance of a schema, whose premises are shown `by` a function."""
        return self.conclude(rule, arguments, SCHEMAS[rule][0](self.symbols, *arguments), by)

    def conclude(
        self, rule: str, arguments: Sequence[object], schema: Schema, by: Shower
    ) -> Node | None:
        """As `apply`, where it is known already what the rule gives for these arguments."""
        reasons = []
        for premise in schema[1]:
            if not self.symbols.is_evident(premise):
                if (reason := by(premise)) is None:
                    self.lacking = premise
                    return None
                reasons.append(reason)
        fact = rules.conclude(self.symbols, schema, [x.fact for x in reasons])
        return Node(rule, arguments, reasons, fact)

    def side(self, context: Context, effort: int = SIDE_EFFORT) -> Shower:
        return lambda premise: self.show(premise, context, effort, is_side=True)

    def candidate(self, context: Context, cost: float, rule: str, *arguments: object) -> Candidate:
        """An instance of a schema, whose premises are shown only if a combination uses it."""
        schema = SCHEMAS[rule][0](self.symbols, *arguments)
        return self._candidate(context, cost, rule, arguments, schema)

    def shared(self, context: Context, cost: float, rule: str, *arguments: Hashable) -> Candidate:
        """As `candidate`, for an instance that is worked out once for all contexts."""
        if (schema := self.cache.get(key := ("schema", rule, arguments))) is None:
            schema = self.cache[key] = SCHEMAS[rule][0](self.symbols, *arguments)
        return self._candidate(context, cost, rule, arguments, schema)

    def _candidate(
        self, context: Context, cost: float, rule: str, arguments: Sequence[object], schema: Schema
    ) -> Candidate:
        relation, premises = schema
        fixed = context.fixed & relation.poly.free
        found = Candidate(
            relation, lambda: self.apply(rule, *arguments, by=self.side(context)), cost, fixed
        )
        if all(map(self.symbols.is_evident, premises)):
            found.node = Node(rule, arguments, (), rules.conclude(self.symbols, (relation, []), []))
        return found

    def evident(self, rule: str, *arguments: Hashable) -> Candidate:
        """An instance of a schema without premises."""
        if (found := self.cache.get(key := (rule, arguments))) is None:
            found = self.cache[key] = self.candidate(Context(), costs.ORDINARY, rule, *arguments)
        return found


def _serves(node: Node, claim: Relation, context: Context) -> bool:
    x = node.fact.relation.poly
    alike = len(x.terms) == len(claim.poly.terms) and _symbols(x) == _symbols(claim.poly)
    return alike and node.fact.hypotheses <= context.hypotheses and rules.entails(node.fact, claim)


def _symbols(x: Poly) -> set[int]:
    return {symbol for term in x.terms for symbol, _, _ in term}
