"""A derivation as a script: an assertion with an explicit term for each step, then the goals."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from otcheck.export import terms, theories
from otcheck.export.form import Form, Implication
from otcheck.export.indices import instances
from otcheck.export.method import Proved, Task
from otcheck.export.printing import applied
from otcheck.export.proving import ring
from otcheck.export.proving.prover import Fact, Prover, Source, weakened
from otcheck.export.proving.rewriting import singles
from otcheck.export.proving.ring import SIGNS, spelled
from otcheck.export.terms import (
    ANY,
    KINDS,
    NON_NEGATIVE,
    POSITIVE,
    ZERO,
    Kind,
    NotCoveredError,
    Term,
)
from otcheck.kernel.proof import rules
from otcheck.kernel.proof.certificate import Part, Step
from otcheck.kernel.proof.goals import Hypothesis
from otcheck.kernel.proof.naming import FIRST_FRESH, SIGN
from otcheck.kernel.proof.symbols import Application
from otcheck.kernel.proof.terms import Poly, Relation


def prove(task: Task) -> Proved:
    proved, atoms = [], {step.atom.name for step in task.statement.steps}
    # A Dim may serve as a position.
    whole = task.statement.dims if atoms & {"gather", "bincount"} else ()
    for part in task.theorem.derivation.parts:
        setting = part.setting
        form = task.form(setting.sizes, task.certificate["divergences"], whole, setting.symbols)
        proved.append((form, _Script(task, part, form).text()))
    return proved


class _Script:
    def __init__(self, task: Task, part: Part, form: Form) -> None:
        self._task, self._part, self._form = task, part, form
        self._prover = theories.prover(part.setting.symbols, form.printer.variables)
        self._prover.members, self._prover.hypotheses = form.members, form.hypotheses
        self._printer = self._prover.printer
        self._hypotheses: dict[Hypothesis, str] = {}
        self._idle = {
            axis[0]: length
            for length, axis in part.setting.sizes.items()
            if isinstance(length, int) and isinstance(axis, tuple) and length not in form.sets
        }
        """The length of each range that the proof has, and the theorem does not."""

    def text(self) -> str:
        prover, form = self._prover, self._form
        given = [x for k, claim in enumerate(form.hypotheses) for x in self._learn(claim, f"G{k}")]
        for member, theory in itertools.product(form.members.values(), theories.THEORIES):
            given += map(prover.source, theory.constraints(prover, member))
        for sort, length in self._idle.items():
            gap, proof = terms.card((sort,)) - length, f"(by_definition {length})"
            given.append(prover.source(Fact(ZERO, gap, proof)))
        for number in self._needed():
            self._step(number)
        goals = [self._goal(x, given) for x in (*form.claims, *form.definedness)]
        script = "\n".join([*self._induction(), *self._sets(), *prover.tactics, form.script(goals)])
        if not set(re.findall(r"\bsolver_\w+", script)) <= form.solvers.keys():
            raise NotCoveredError("an optimal solution that the statement does not read")
        return script

    def _needed(self) -> list[int]:
        """The steps on which the goals rest."""
        needed = {number for _, number in self._part.goals}
        for number in reversed(range(len(self._part.steps))):
            if number in needed:
                needed.update(self._part.steps[number].reasons)
        return sorted(needed)

    def _sets(self) -> list[str]:
        """What the normaliser is told: the set of each sort, and how to draw from a tuple."""
        ranges = list(enumerate(self._prover.symbols.ranges, SIGN + 1))
        sorts = [*self._form.sets.values(), *self._idle, SIGN, *(sort for sort, _ in ranges)]
        sets = "".join(f"| {sort}%nat => {self._printer.set((sort,))} " for sort in sorts)
        draws = "".join(
            f"| {sort}%nat => tagged sets {x} (get sets {sort} s (get sets {t} t)) "
            for sort, ((t,), (x,)) in ranges
        )
        return [
            *(f"pose ({self._printer.size(k)} := fixed {n})." for k, n in self._idle.items()),
            f"pose (sets := fun n : nat => match n return Finite with {sets}| _ => point end).",
            "pose (draws := fun s t : element sets =>",
            f"  match sort_of sets s with {draws}| _ => s end).",
        ]

    def _induction(self) -> list[str]:
        """If the proof is by induction, the statement at smaller numbers becomes `smaller`."""
        steps = (step for step in self._part.steps if step.rule == "induction")
        if (step := next(steps, None)) is None:
            return []
        number = self._printer.variable(step.arguments["on"].name)
        others = " ".join(name for name in self._form.names if name != number)
        return [
            *([f"revert {others}."] if others else []),
            f"pattern {number}. apply rule_induction. clear {number}.",
            f"intros {number} smaller {others}.",
        ]

    # Steps. Each is asserted for all of its fixed indices, hypotheses and loose indices, in order.

    def _hypothesis(self, x: Hypothesis) -> str:
        return self._hypotheses.setdefault(x, f"h{len(self._hypotheses)}")

    def _binders(self, fact: rules.Fact) -> tuple[list[int], list[Hypothesis], list[int]]:
        ordered = sorted(fact.hypotheses, key=_order)
        return sorted(fact.fixed), ordered, sorted(fact.relation.poly.free - fact.fixed)

    def _source(self, number: int, shown: Callable[[Hypothesis], str]) -> Source:
        fact = self._part.steps[number].fact
        fixed, hypotheses, loose = self._binders(fact)

        def proof() -> str:
            return applied(f"H{number}", *map(self._printer.index, fixed), *map(shown, hypotheses))

        return Source(KINDS[fact.relation.kind], fact.relation.poly, proof, loose)

    def _stated(self, claim: Relation, loose: Iterable[int] = ()) -> str:
        text = f"(has_sign {KINDS[claim.kind]} {self._prover.text(spelled(claim.poly))})"
        return self._printer.abstraction(singles(sorted(loose)), text, word="forall")

    def _step(self, number: int) -> None:
        step, index = self._part.steps[number], self._printer.index
        fixed, hypotheses, loose = self._binders(step.fact)
        with self._prover.using([self._source(k, self._hypothesis) for k in step.reasons]):
            proof = self._proof(step)
        premises = (self._stated(x, x.poly.free - own) for x, own in hypotheses)
        claim = " -> ".join([*premises, self._stated(step.fact.relation, loose)])
        names = [*map(index, fixed), *map(self._hypothesis, hypotheses), *map(index, loose)]
        stated = self._printer.abstraction(singles(fixed), claim, word="forall")
        tactics = self._exactly(names, proof)
        self._prover.tactics.append(f"assert (H{number} : {stated}).\n{{ {tactics} }}")

    def _exactly(self, names: Sequence[str], proof: str) -> str:
        """An index that has dropped out of a normal form may be any element."""
        used, bound = ({*map(int, re.findall(r"\bi(\d+)\b", x))} for x in (proof, " ".join(names)))
        dropped = [i for i in sorted(used - bound) if i < FIRST_FRESH]
        lets = "".join(f"let i{i} := any {self._printer.set_of((i,))} in " for i in dropped)
        introduced = f"intros {' '.join(names)}. " if names else ""
        return f"{introduced}exact ({lets}{proof})."

    def _proof(self, step: Step) -> str:
        prover, (poly, relation) = self._prover, step.fact.relation
        kind, claim = KINDS[relation], spelled(poly)
        if step.rule == "assume":
            _, (hypothesis,), loose = self._binders(step.fact)
            return applied(self._hypothesis(hypothesis), *map(self._printer.index, loose))
        if step.rule == "combine":
            return self._combination(kind, claim, step.arguments["products"])
        if step.rule == "cases":
            return self._cases(step.arguments["x"], step.fact.relation)
        own: dict[str, Callable[..., Fact]] = {
            "definition": _definition,
            "instance": self._instance,
            "induction": self._smaller,
        }
        if not (rule := own.get(step.rule, theories.RULES.get(step.rule))):
            raise NotCoveredError(f"the rule {step.rule}")
        with prover.using([prover.source(rule(prover, *step.arguments.values()))]):
            return prover.derive(kind, claim)

    def _cases(self, x: Poly, claim: Relation) -> str:
        prover, y = self._prover, spelled(x)
        above, below = (
            self._hypothesis(Hypothesis(case, frozenset(x.free)))
            for case in (Relation(x, ">"), Relation(-x))
        )
        first, second = (
            applied(source.proof(), *map(self._printer.index, source.loose))
            for source in prover.sources
        )
        equality = prover.equality(-y, prover.same(-y, spelled(-x)))
        turned = applied("sign_along", NON_NEGATIVE, equality, "otherwise")
        branches = (
            f"(fun {above} => {first})",
            f"(fun otherwise => let {below} := {turned} in {second})",
        )
        return applied("by_cases", prover.text(y), self._stated(claim), *branches)

    def _combination(self, kind: Kind, claim: Term, products: Sequence[rules.Product]) -> str:
        """The signs of the products come from small lemmas, and that of the rest by computing."""
        prover, sources = self._prover, iter(self._prover.sources)
        total, sign, proof = terms.term(0), ZERO, "(@eq_refl R 0 : has_sign Zero 0)"
        for product in products:
            x = self._product(product, [next(sources) for _ in product.factors])
            proof = applied("signed_add", sign, x.kind, proof, x.proof)
            total, sign = total + x.term, sign_of_sum(sign, x.kind)
        rest = NON_NEGATIVE if kind == sign == POSITIVE else kind
        proof = applied("signed_rest", sign, rest, proof, prover.decide(rest, claim - total))
        return weakened(sign_of_sum(sign, rest), kind, proof)

    def _product(self, product: rules.Product, sources: Sequence[Source]) -> Fact:
        prover, multiplier = self._prover, product.multiplier * product.weight
        x, sign = spelled(multiplier), SIGNS[prover.symbols.sign(multiplier)]
        if any(source.kind == ZERO for source in sources):
            sign, proof = ANY, prover.lemma("any_sign", [x])
        else:
            proof = prover.decide(sign, x)
        for source, (_, names) in zip(sources, product.factors, strict=True):
            at = (self._printer.index(names.get(i, i)) for i in source.loose)
            proof = applied("signed_mul", sign, source.kind, proof, applied(source.proof(), *at))
            x, sign = x * ring.instance(source.poly, names), _sign_of_product(sign, source.kind)
        for i in reversed(product.summed):
            each = self._printer.abstraction(singles([i]), proof)
            proof = applied("signed_sum", sign, self._printer.set_of((i,)), each)
        return Fact(sign, terms.summed(product.summed, x), proof)

    def _instance(self, prover: Prover, lemma: rules.Lemma, sizes: Any, *more: Any) -> Fact:
        form, proof = instances.form_at(self._task.lemma(lemma.id), sizes)
        return instances.instance(prover, form, proof, sizes, *more)

    def _smaller(
        self, prover: Prover, on: rules.Smaller, sizes: Any, values: Any, number: int, place: Any
    ) -> Fact:
        if any(isinstance(x, int) and sizes[n] != x for n, x in self._form.reading.sizes.items()):
            raise NotCoveredError("an induction across sizes that are written out")
        less = spelled(values[on.name]())
        premises = (NON_NEGATIVE, less), (NON_NEGATIVE, spelled(on.value) - less - 1)
        proof = prover.lemma("smaller", [less], *premises)
        return instances.instance(prover, self._form, proof, sizes, values, number, place, on.name)

    # Goals.

    def _learn(self, claim: terms.Proposition, proof: str) -> list[Source]:
        """What has no translation is not assumed, as in the kernel."""
        sources = []
        for fact in self._prover.facts(claim, proof):
            with suppress(NotCoveredError):
                sources.append(self._prover.source(fact))
        return sources

    def _goal(self, goal: Implication, given: Sequence[Source]) -> str:
        prover, known = self._prover, list(given)
        met = sorted(self._part.goals, key=lambda pair: pair[0].clause != goal.clause)
        shown = partial(self._from_assumptions, known)
        steps = [self._source(k, shown) for k in dict.fromkeys(k for _, k in met)]
        assumed = [f"A{k}" for k in range(len(goal.assumptions))]
        guards = [f"B{k}" for k in range(len(goal.guards))]
        for assumption, name in zip(goal.assumptions, assumed, strict=True):
            with prover.using(known + steps):
                known += self._learn(assumption, name)
        prover.guards = list(zip(goal.guards, guards, strict=True))
        with prover.using(known + steps):
            proof = prover.show(goal.conclusion)
        prover.guards = ()
        place = [self._printer.pattern(position) for position in goal.at]
        return self._exactly([*place, *assumed, *guards], proof)

    def _from_assumptions(self, known: Sequence[Source], hypothesis: Hypothesis) -> str:
        (poly, kind), fixed = hypothesis
        with self._prover.using(known):
            proof = self._prover.match(KINDS[kind], spelled(poly))
        if proof is None:
            raise NotCoveredError("a hypothesis that the statement does not have")
        return self._printer.abstraction(singles(sorted(poly.free - fixed)), proof)


def _definition(prover: Prover, of: Application, name: str, number: int) -> Fact:
    prover.function(of)
    try:
        return theories.KINDS[of.definition.kind].fact(prover, of, name, number)
    except LookupError:
        raise NotCoveredError(f"the fact {name!r} about {of.definition.kind}") from None


def _order(x: Hypothesis) -> tuple[object, ...]:
    return sorted(x.relation.poly.terms.items()), x.relation.kind, sorted(x.fixed)


def _sign_of_product(a: Kind, b: Kind) -> Kind:
    """As `sign_mul` in Signs.v."""
    if ZERO in (a, b):
        return ZERO
    if a == b == POSITIVE:
        return POSITIVE
    return NON_NEGATIVE if {a, b} <= {NON_NEGATIVE, POSITIVE} else ANY


def sign_of_sum(a: Kind, b: Kind) -> Kind:
    """As `sign_add` in Signs.v."""
    if ZERO in (a, b):
        return b if a == ZERO else a
    if a == b == NON_NEGATIVE:
        return NON_NEGATIVE
    return POSITIVE if {a, b} <= {NON_NEGATIVE, POSITIVE} else ANY
