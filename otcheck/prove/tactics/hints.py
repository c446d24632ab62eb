"""Following a claim's hints, in order. One that fails, or runs out of its share, is passed over."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from otcheck.errors import InputError
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.proof.goals import Hypothesis
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.prove.hinting import Hint
from otcheck.prove.indices import nodes
from otcheck.prove.indices.hint_translation import HintTranslation
from otcheck.prove.indices.lacks import Lacks
from otcheck.prove.indices.nodes import HINTED, Candidate, Context, Node
from otcheck.prove.indices.prover import Prover
from otcheck.prove.indices.reading import outside_sums
from otcheck.prove.obstacles import no_translation
from otcheck.prove.tactic import attempt
from otcheck.prove.tactics.hint_facts import HintReader

HINT_SHARE, RETRY_SHARE = 0.75, 0.05
"""Of the work that is left: for a hint, and for one that has run out of its share before."""
SPLIT_SHARE = 0.9
"""For the two cases of a hinted split. The rest is for the goal as a whole."""
GLANCE_WORK = 600
"""For a goal without a bound that one of its hints needs. It will be tried with the bound next."""

Fault = str | Callable[[], str]
"""What a hint lacks. Most are never shown, so one that takes work to word is a function."""
Faults = dict[Hint, Fault | None]
"""None for a hint that has been accepted in some case."""


class Follower:
    def __init__(self, prover: Prover, hints: Sequence[Hint], faults: Faults) -> None:
        self.prover, self.symbols, self.budget = prover, prover.symbols, prover.budget
        self.hints, self.faults = hints, faults
        self._facts: dict[tuple[Context, Hint], list[Candidate]] = {}
        """What each accepted hint gives, by the context that the hints start from."""
        self._cases: dict[tuple[Context, Relation], Context] = {}
        self._extended: dict[tuple[Context, Hint], Context] = {}
        self._bounds: dict[Hint, int] = {}
        """How many bounds were at hand when a hint's fault was noted."""
        self._unfinished: set[Hint] = set()
        self._too_wide: set[frozenset[Hypothesis]] = set()
        """The hypotheses under which a hint has failed for lack of a domain's bound."""

    def show(self, claim: Relation, context: Context, effort: int) -> Node | None:
        """With the hints. Those after a split are followed in each of its cases."""
        kinds = [hint.kind for hint in self.hints[:-1]]
        if "split" in kinds:
            for x in self.follow(context, effort, kinds.index("split") + 1).splits:
                by_cases = partial(self._by_cases, claim, context, effort, x)
                if node := attempt(self.budget, SPLIT_SHARE * self.budget.left, by_cases):
                    return node
        show = partial(self.prover.show, claim, self.follow(context, effort), effort)
        if context.hypotheses in self._too_wide and self.prover.keeps_to_core:
            return attempt(self.budget, GLANCE_WORK, show)
        return show()

    @property
    def facts(self) -> list[Candidate]:
        """What the accepted hints have given, in any context."""
        return [fact for facts in self._facts.values() for fact in facts]

    def selections(self, base: Context) -> Iterator[Context]:
        """With only some of the hints that were accepted there: each alone, or all but one.

        The facts of a hint go first in any search, so true ones can crowd out those that it needs.
        """
        accepted = [hint for hint in self.hints if (base, hint) in self._facts]
        alone = [(hint,) for hint in reversed(accepted)]
        all_but_one = [tuple(x for x in accepted if x is not hint) for hint in accepted]
        for chosen in dict.fromkeys((*alone, *all_but_one)):
            if 0 < len(chosen) < len(accepted):
                context = base
                for hint in chosen:
                    context = self._with(base, context, hint)
                yield context

    def _by_cases(self, claim: Relation, context: Context, effort: int, x: Poly) -> Node | None:
        found = []
        for condition in (Relation(x, ">"), Relation(-x)):
            if (key := (context, condition)) not in self._cases:
                self._cases[key] = self._in_case(context, Hypothesis(condition, frozenset(x.free)))
            inner = self._cases[key]
            # In a proof by contradiction, one case is the claim, and needs no hint.
            if condition != claim:
                inner = self.follow(inner, effort)
                inner = replace(inner, splits=inner.splits[1:])
            if node := self.prover.exactly(claim, inner, effort, is_side=False):
                found.append(node)
        return nodes.cases(self.symbols, x, *found) if len(found) == 2 else None

    def _in_case(self, context: Context, case: Hypothesis) -> Context:
        """An assumption may hold the step [x > 0], as one about a power of x does."""
        inner, (x, kind) = context.assuming(self.symbols, case), case.relation
        for fact in context.facts:
            for part, role, _ in outside_sums(self.symbols, fact.relation.poly, "part"):
                if role == "step" and kind == ">" and part.argument() == x:
                    side = self.prover.side(inner)
                    step = self.prover.apply("definition", part, "step is 1", 0, by=side)
                    return inner.knowing(Candidate.of(step, HINTED)) if step else inner
        return inner

    def follow(self, base: Context, effort: int, count: int | None = None) -> Context:
        """The context with what each hint gives, or each of the first `count`."""
        context = base
        for hint in self.hints[:count]:
            if (base, hint) not in self._facts:
                self._attempt(base, context, hint, effort)
            if (base, hint) in self._facts:
                self.faults[hint] = None
                context = self._with(base, context, hint)
        return context

    def _with(self, base: Context, context: Context, hint: Hint) -> Context:
        if (key := (context, hint)) not in self._extended:
            facts = self._facts[base, hint]
            if hint.kind == "split":
                self._extended[key] = context.knowing(splits=tuple(x.relation.poly for x in facts))
            else:
                self._extended[key] = context.knowing(*facts)
        return self._extended[key]

    def _attempt(self, base: Context, context: Context, hint: Hint, effort: int) -> None:
        """Notes the hint's facts, or its fault. Lack of work is no fault of the hint's."""
        budget, interruptions = self.budget, self.budget.interruptions
        share = RETRY_SHARE if hint in self._unfinished else HINT_SHARE
        if hint.kind == "derivation":
            share = 1.0
        found = attempt(budget, share * budget.left, partial(self._read, context, hint, effort))
        if isinstance(found, list):
            self._facts[base, hint] = found
        elif found is None or budget.interruptions > interruptions:
            self._unfinished.add(hint)
        else:
            self._note(base, hint, found)

    def _note(self, base: Context, hint: Hint, fault: Fault) -> None:
        """What is lacking when the most bounds are at hand is what the author must hear of."""
        bounds = len(base.hypotheses & self.prover.bounds)
        if self.faults.get(hint, fault) is not None and bounds >= self._bounds.get(hint, 0):
            self._bounds[hint], self.faults[hint] = bounds, fault

    def _read(self, context: Context, hint: Hint, effort: int) -> list[Candidate] | Fault:
        """A hint about each entry that fails is tried at the entry that the goal is about."""
        if hint.refusal:
            return hint.refusal
        fault: Fault | None = None
        try:
            translation = HintTranslation(self.prover.setting, hint.statement)
            later = self.hints[self.hints.index(hint) + 1 :]
            for place in dict.fromkeys([(), tuple(sorted(context.fixed))]):
                reader = HintReader(self.prover, context, effort, hint, translation, place, later)
                facts = reader.facts()
                if reader.is_placed and not (fault := self._fault(reader, facts)):
                    return [fact for fact in facts if not fact.failed]
        except NoMeaningError as error:
            return f"it has {no_translation(error)}."
        except InputError as error:
            return str(error)
        except RejectedError as error:
            return f"it is beyond a limit: {error}"
        return fault or "it is about no entry of the goal."

    def _fault(self, reader: HintReader, facts: list[Candidate]) -> Fault | None:
        """Shows the side conditions of a hint's facts. Of a lemma, any one conclusion will do."""
        hint, faults = reader.hint, list[Fault]()
        if hint.kind == "split":
            return None
        for fact in facts:
            self.prover.lacking = None
            if fact.established():
                continue
            lacking, wording = self.prover.lacking, reader.wordings.get(fact)
            if self._needs_a_bound(lacking or fact.relation, reader.context):
                self._too_wide.add(reader.context.hypotheses)
            if hint.kind == "use" and not lacking:
                return f"the lemma {hint.lemma.id} is not proved."
            if wording and lacking:
                faults.append(partial(wording, Lacks(reader.translation, hint, lacking)))
            else:
                faults.append("it could not be shown.")
            if hint.kind != "use" or len(faults) == len(facts):
                return faults[0]
        return None

    def _needs_a_bound(self, claim: Relation, context: Context) -> bool:
        """Whether the floats refute it here, but not within the domains' bounds."""
        refutes, hypotheses = self.prover.models.refutes, context.hypotheses
        return refutes(claim, hypotheses) and not refutes(claim, hypotheses | self.prover.bounds)
