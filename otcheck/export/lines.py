"""A proof by lines: each line is exported on its own, and the statement follows from their texts.

As in the kernel, nothing is computed. A proposition follows from a line that concludes it from
assumptions that follow in turn, or from a path of such lines by transitivity.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple, NoReturn

from otcheck.export import terms
from otcheck.export.form import Form, Implication
from otcheck.export.indices.instances import form_at
from otcheck.export.indices.script import sign_of_sum
from otcheck.export.method import Proved, Result, Task
from otcheck.export.printing import applied, outline
from otcheck.export.proving.prover import weakened
from otcheck.export.terms import (
    NON_NEGATIVE,
    NON_ZERO,
    ZERO,
    Comparison,
    Kind,
    NotCoveredError,
    Proposition,
    Term,
)
from otcheck.export.theories.horizons import bounds
from otcheck.export.theories.transport import OURS, solver
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.statement import Statement, Step
from otcheck.kernel.proof.naming import same_sort
from otcheck.kernel.proof.symbols import Axis, indices
from otcheck.kernel.proof.translator import Place

Names = Mapping[int, int]


def prove(task: Task) -> Proved:
    statement = task.statement
    proofs = zip(task.theorem.derivation, task.certificate["lines"], strict=True)
    lines = [task.part(stated, entry, theorem) for (stated, theorem), entry in proofs]
    forms = [form for line in lines for form in line.forms]
    fixed = {n for x in forms for n, axis in x.reading.sizes.items() if isinstance(axis, int)}
    general = dict.fromkeys([*statement.sizes, *(name for x in forms for name in x.sets)])
    horizon = next((n for x in forms for n, sort in x.sets.items() if terms.is_time(sort)), None)
    ranges = (name for name in general if name not in fixed and name != horizon)
    sorts: dict[Size, Axis] = {name: (k,) for k, name in enumerate(ranges)}
    steps = [(x, _steps_in(statement, x.reading.statement)) for x in forms]
    divergences = sorted({same[k] for x, same in steps for k in x.scope.divergences if k in same})
    whole = {name for x in forms for name in x.scope.whole}
    written, proved = [name for name in statement.dims if name in fixed], []
    for values in product(*(statement.dims[name] for name in written)):
        sizes = sorts | dict(zip(written, values, strict=True))
        if horizon is None:
            form = task.form(sizes, divergences, whole)
        elif divergences or horizon in fixed:
            raise NotCoveredError("a loop among lines that split on a divergence or write it out")
        else:
            form, _ = task.form_along(horizon, max(x.scope.least for x in forms), sizes, whole)
        proved.append((form, _Cuts(form, lines).script()))
    return proved


def _steps_in(statement: Statement, line: Statement) -> dict[int, int]:
    """For those steps of a line that the statement has too, their numbers there."""
    numbers = {Step(x.atom, x.args): k for k, x in enumerate(statement.steps)}
    same: dict[int, int] = {}
    for k, step in enumerate(line.steps):
        if (part := Step(step.atom, tuple(same.get(x, -1) for x in step.args))) in numbers:
            same[k] = numbers[part]
    return same


class _Rule(NamedTuple):
    """For all values of the `loose` indices, the assumptions imply the conclusion."""

    loose: tuple[int, ...]
    assumptions: tuple[Proposition, ...]
    conclusion: Proposition
    proof: str
    """A template, with a gap for the proof of each assumption. It mentions the loose indices."""


class _Cuts:
    def __init__(self, form: Form, lines: Sequence[Result]) -> None:
        self._form, self._lines, self._printer = form, lines, form.printer
        self._symbols = form.reading.symbols

    def script(self) -> str:
        form, tactics = self._form, []
        given = [x for k, h in enumerate(form.hypotheses) for x in self._rules(h, f"G{k}")]
        rules = list(given)
        for number, line in enumerate(self._lines):
            here, proof = self._instance(line, given)
            tactics.append(f"pose proof {proof} as L{number}.")
            for half, implications in enumerate(here.halves):
                for k, x in enumerate(implications):
                    rules += self._rules(x.proposition, here.conjunct(f"L{number}", half, k))
        goals = [self._goal(x, rules) for x in (*form.claims, *form.definedness)]
        return "\n".join([*tactics, form.script(goals)])

    def _instance(self, line: Result, given: Sequence[_Rule]) -> tuple[Form, str]:
        """A line about the statement's own variables, and its proof."""
        reading, printer = self._form.reading, self._printer
        form, proof = form_at(line, reading.sizes)
        if any(isinstance(reading.sizes[name], int) for name in form.sets):
            raise NotCoveredError("lines of which only some write a size out")
        same = _steps_in(reading.statement, form.reading.statement)

        def label(step: int) -> int | None:
            is_read = step in same and solver(same[step]) in self._form.solvers
            return same[step] if is_read else None

        def value(name: str, at: Place) -> Term:
            is_size = name in reading.sizes
            return terms.card(reading.sizes[name]) if is_size else terms.Variable(name, at)

        sizes = {name: reading.sizes[name] for name in form.reading.sizes}
        own = replace(form.reading, symbols=reading.symbols, sizes=sizes, value=value, label=label)
        here = Form(own, form.scope, place=())
        if len(here.definedness) != len(form.definedness):
            raise NotCoveredError("a line that reads an optimal solution which the claim does not")
        chosen = {solver(k): solver(label(k)) for k in range(len(own.statement.steps))}
        return here, applied(
            proof,
            *(
                printer.size(sort) if terms.is_time(sort) else printer.set(sizes[name])
                for name, sort in form.sets.items()
            ),
            *(
                printer.text(value(name, ()))
                if name in reading.sizes
                else printer.variable(name, fixed)
                for name, fixed, _ in here.variables
            ),
            *(chosen.get(name, OURS) for name in form.solvers),
            *(self._hypothesis(x, given) for x in here.hypotheses),
        )

    def _hypothesis(self, claim: Proposition, given: Sequence[_Rule]) -> str:
        if isinstance(claim, terms.Predicate) and isinstance(claim.arguments[0], terms.Factor):
            return "(card_is_whole _)"
        if isinstance(claim, terms.Notation):
            # It bounds the horizon from below.
            return "ltac:(lia)"
        return self._shown(claim, {}, given) or _no_path()

    def _goal(self, goal: Implication, rules: Sequence[_Rule]) -> str:
        premises = [*bounds(indices(goal.at)), *goal.assumptions, *goal.guards]
        names = [f"A{k}" for k in range(len(premises))]
        assumed = zip(premises, names, strict=True)
        known = [*(x for claim, name in assumed for x in self._rules(claim, name)), *rules]
        proof = self._shown(goal.conclusion, {}, known) or self._path(goal, known) or _no_path()
        proof = f"(fun {' '.join(names)} => {proof})" if names else proof
        return f"exact {self._printer.abstraction(goal.at, proof)}."

    def _rules(
        self,
        claim: Proposition,
        proof: str,
        loose: tuple[int, ...] = (),
        assumed: tuple[Proposition, ...] = (),
    ) -> Iterator[_Rule]:
        match claim := terms.unfolded(claim):
            case terms.Connective(terms.AND, left, right):
                yield from self._rules(left, applied("proj1", proof), loose, assumed)
                yield from self._rules(right, applied("proj2", proof), loose, assumed)
            case terms.Quantified(terms.FORALL, at, of):
                within = bounds(indices(at))
                inner = applied(proof, *self._printer.elements(at), *("{}" for _ in within))
                yield from self._rules(of, inner, loose + indices(at), (*assumed, *within))
            case terms.Connective(terms.IMPLIES, left, right):
                yield _Rule(loose, assumed, claim, proof)
                yield from self._rules(right, applied(proof, "{}"), loose, (*assumed, left))
            case _:
                yield _Rule(loose, assumed, claim, proof)

    def _shown(self, claim: Proposition, names: Names, rules: Sequence[_Rule]) -> str | None:
        """A proof of the claim, in which its indices have other `names`."""
        match claim := terms.unfolded(claim):
            case terms.Connective(terms.AND, left, right):
                first, second = (self._shown(x, names, rules) for x in (left, right))
                return first and second and applied("conj", first, second)
            case terms.Quantified(terms.FORALL, at, of):
                fresh = self._symbols.fresh_like(indices(at))
                times = [f"B{i}" for i in fresh if terms.is_time(i)]
                within = [_Rule((), (), *x) for x in zip(bounds(fresh), times, strict=True)]
                renamed = {**names, **dict(zip(indices(at), fresh, strict=True))}
                proof = self._shown(of, renamed, [*within, *rules])
                if proof and times:
                    proof = f"(fun {' '.join(times)} => {proof})"
                return proof and self._printer.abstraction(
                    self._symbols.with_indices(at, fresh), proof
                )
        for number, rule in enumerate(rules):
            found = self._matched(rule.conclusion, rule.loose, claim, names)
            if found is not None and (proof := self._applied(rule, found, rules[:number])):
                return proof
        return None

    def _matched(
        self, pattern: Proposition | Term, loose: Sequence[int], x: Proposition | Term, names: Names
    ) -> dict[int, int] | None:
        """Values of the loose indices at which the pattern reads as x does."""
        (text, gaps), (other, targets) = outline(self._printer, pattern), outline(self._printer, x)
        if text != other:
            return None
        found: dict[int, int] = {}
        for i, j in zip(gaps, (names.get(j, j) for j in targets), strict=True):
            if not same_sort(i, j) or (found.setdefault(i, j) if i in loose else i) != j:
                return None
        return found

    def _applied(self, rule: _Rule, names: Names, earlier: Sequence[_Rule]) -> str | None:
        """The rule's conclusion. A loose index that has no name is any element."""
        printer, spare = self._printer, [i for i in rule.loose if i not in names]
        fresh = self._symbols.fresh_like(spare)
        names = {**names, **dict(zip(spare, fresh, strict=True))}
        proofs = []
        for assumption in rule.assumptions:
            if (proof := self._shown(assumption, names, earlier)) is None:
                return None
            proofs.append(proof)
        new = {printer.index(i): printer.index(j) for i, j in names.items()}
        template = re.sub(r"\bi\d+\b", lambda found: new.get(found[0], found[0]), rule.proof)
        lets = "".join(f"let {printer.index(i)} := any {printer.set_of((i,))} in " for i in fresh)
        return f"({lets}{template.format(*proofs)})"

    def _path(self, goal: Implication, rules: Sequence[_Rule]) -> str | None:
        """Goes up from the smaller side. Each line is taken at the goal's own place."""
        claim = terms.unfolded(goal.conclusion)
        if not isinstance(claim, Comparison):
            return None
        links = list(self._links(goal, rules))
        pending = [(ZERO, claim.small, dict[int, int](), "(by_definition _)")]
        seen: set[tuple[Kind, int]] = set()
        while pending:
            kind, end, names, proof = pending.pop(0)
            is_there = self._matched(claim.large, (), end, names) is not None
            if is_there and (kind == claim.kind or claim.kind == NON_NEGATIVE):
                sides = map(self._printer.text, (claim.large, claim.small))
                return applied(
                    "comparison_of_sign", claim.kind, *sides, weakened(kind, claim.kind, proof)
                )
            for number, (link, at, shown) in enumerate(links):
                longer = sign_of_sum(kind, link.kind)
                if (longer, number) not in seen and self._reads_as(link.small, at, end, names):
                    seen.add((longer, number))
                    pending.append(
                        (
                            longer,
                            link.large,
                            at,
                            applied("rule_chain", kind, link.kind, proof, shown),
                        )
                    )
        return None

    def _reads_as(self, x: Term, names: Names, y: Term, others: Names) -> bool:
        (text, gaps), (other, targets) = outline(self._printer, x), outline(self._printer, y)
        return text == other and [names.get(i, i) for i in gaps] == [
            others.get(j, j) for j in targets
        ]

    def _links(
        self, goal: Implication, rules: Sequence[_Rule]
    ) -> Iterator[tuple[Comparison, dict[int, int], str]]:
        """Each comparison that holds at some of the goal's indices, with the proof of its sign."""
        for number, rule in enumerate(rules):
            link = rule.conclusion
            if not isinstance(link, Comparison) or link.kind == NON_ZERO:
                continue
            choices = ([j for j in indices(goal.at) if same_sort(i, j)] for i in rule.loose)
            for choice in product(*choices):
                names = dict(zip(rule.loose, choice, strict=True))
                if proof := self._applied(rule, names, rules[:number]):
                    yield link, names, applied("sign_of_comparison", link.kind, "_ _", proof)
                    if link.kind == ZERO:
                        turned = applied("sign_of_comparison Zero _ _", applied("eq_sym", proof))
                        yield Comparison(ZERO, link.small, link.large), names, turned


def _no_path() -> NoReturn:
    raise NotCoveredError("lines that meet only at an infinite value, or that Coq writes otherwise")
