"""The stages of a proof for every horizon, their obligations, and the check of a certificate.

A stage adds facts, which later obligations may take as hypotheses at any time within their span.
The first facts are the clause's assumptions, of which we know only that no entry is false.

- A **line** is a condition. Its goal is its row at arbitrary times.
- An **extreme** over time is finite if each row is. It then bounds each row, and equals one.
- An **induction** shows that some states are finite, and that some invariants hold, at each time of
  a span. Its base is the first time. Its step knows all that at t, and shows it at t + 1. Nothing
  makes these states variables at any other time, so their last values cannot vouch for them.

The clause holds once its conclusion is a line, and is defined once each assumption is one too.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atom import Kind
from otcheck.kernel.meaning.atoms.arithmetic import Subtract
from otcheck.kernel.meaning.atoms.logic import And, Compare, Given, Implies
from otcheck.kernel.meaning.atoms.reductions import All
from otcheck.kernel.meaning.sizes import names
from otcheck.kernel.meaning.statement import Clause, Statement
from otcheck.kernel.meaning.stored import decode_statement, encode_statement
from otcheck.kernel.proof.certificate import BOUNDS, Needs, Stored
from otcheck.kernel.proof.loops.formulas import Formulas, Node, statement_of
from otcheck.kernel.proof.loops.rows import SIGNS, Finite, Rows, Span, Time

MAX_OBLIGATIONS = 400


class Fact(NamedTuple):
    """An invariant holds while the clock is in its span. Any other fact holds in every row."""

    condition: Node
    span: Span | None = None


@dataclass(frozen=True)
class Stage:
    kind: str
    conditions: tuple[Node, ...] = ()
    """The one line, or the invariants."""
    finite: tuple[Finite, ...] = ()
    """The one extreme, or the states."""
    span: Span = Span(0, 0)  # noqa: RUF009
    """The span of an induction."""
    lag: int = 0
    """A line is read at the row t - lag."""
    attained: Node | None = None
    """For a line without an axis of time: t is a time at which this extreme is attained."""


@dataclass(frozen=True)
class Goal:
    role: str
    about: Node
    term: Node
    rows: Rows
    local: tuple[Node, ...]
    """What holds of these counters alone: their upper bounds, and then what the stage grants."""


Use = int | tuple[int, Sequence[Time]]
"""A hypothesis: the number of a local one, or that of a fact with the times at which it is read."""


def counters(statement: Statement) -> list[str]:
    """Names for two arbitrary times. The first is also the clock."""
    found = ["t", "s"]
    while any(name in statement.domains for name in found):
        found = [f"{name}_" for name in found]
    return found


class Loop:
    """What is known so far in the proof of one clause."""

    def __init__(self, statement: Statement, horizon: str, least: int, clause: Clause) -> None:
        self.least, self.counters = least, counters(statement)
        self.formulas = formulas = Formulas(statement.domains, horizon, self.counters[0])
        self.nodes = formulas.read(statement.steps)
        self.facts: list[Fact] = []
        self.finite: list[Finite] = []
        conclusion = self.nodes[clause.conclusion]
        for assumption in (self.nodes[i] for i in reversed(clause.assumptions)):
            if formulas.shape(assumption) == ():
                self.facts[:0] = map(Fact, self.parts(assumption))
            else:
                # It is assumed entry by entry, and so need not hold in every row.
                conclusion = formulas.node(Given(), assumption, conclusion)
        self.assumed = len(self.facts)
        self.wanted = [*(fact.condition for fact in self.facts), *self.parts(conclusion)]
        """The conditions that are not yet lines."""

    def parts(self, condition: Node) -> list[Node]:
        """All its entries are true exactly if all of theirs are, and likewise with `not false`."""
        if isinstance(condition.atom, And | All):
            return [part for arg in condition.args for part in self.parts(arg)]
        return [condition]

    def rows(self, spans: Sequence[Span] = (), present: Sequence[Finite] = ()) -> Rows:
        require(len(spans) <= len(self.counters), "a line has too many axes of time.")
        named = dict(zip(self.counters, spans, strict=False))
        return Rows(self.formulas, self.least, named, tuple(self.finite), present)

    def goals(self, stage: Stage) -> list[Goal]:
        are_conditions = all(x.atom.gives is Kind.CONDITION for x in stage.conditions)
        require(are_conditions, "a line or an invariant is no condition.")
        require(all(k.sign in SIGNS for k in stage.finite), "a sign is not known.")
        kinds = {
            "line": self._of_line,
            "extreme": self._of_extreme,
            "induction": self._of_induction,
        }
        return list(kinds[stage.kind](stage))

    def _of_line(self, stage: Stage) -> Iterator[Goal]:
        (line,), formulas, lag = stage.conditions, self.formulas, stage.lag
        if extreme := stage.attained:
            is_known = extreme.atom.name in ("max", "min") and not formulas.times(line)
            require(is_known and any(k.of is extreme for k in self.finite), "it is no extreme.")
        lengths = formulas.times(extreme.args[0] if extreme else line).values()
        rows = self.rows([Span(lag, k - 1 + lag) for k in lengths])
        times = [Time(name, -lag) for name in rows.counters]
        if extreme:
            sides = rows.row(extreme), rows.row(extreme.args[0], times)
            equal = formulas.node(Compare("=="), *sides)
            yield self._goal("line", line, rows.row(line), rows, equal)
        else:
            yield self._goal("line", line, rows.row(line, times), rows)

    def _of_extreme(self, stage: Stage) -> Iterator[Goal]:
        (known,), formulas = stage.finite, self.formulas
        is_extreme = known.of.atom.name in ("max", "min") and formulas.shape(known.of) == ()
        times = formulas.times(known.of.args[0]) if is_extreme else {}
        require(list(times) == [0] and known.of.atom.axis == (0,), "it is no extreme over time.")
        rows = self.rows([Span(stage.lag, times[0] - 1 + stage.lag)])
        row = rows.row(known.of.args[0], [Time(formulas.clock, -stage.lag)])
        yield self._goal("finite", known.of, self._is_finite(row, known.sign), rows)

    def _of_induction(self, stage: Stage) -> Iterator[Goal]:
        (first, last), t = stage.span, Time(self.formulas.clock)
        require(0 <= first <= self.least + last, "an induction may end before it starts.")
        require(all(k.span == stage.span for k in stage.finite), "a state has another span.")
        base, step = self.rows(), self.rows([Span(first, last - 1)], stage.finite)
        so_far = [self._whole(x, step.row(x, (), t)) for x in stage.conditions]
        for role, rows, time in (("base", base, Time("", first)), ("step", step, t.shifted(1))):
            granted = so_far if rows is step else []
            for known in stage.finite:
                term = self._is_finite(rows.state(known.of, time), known.sign)
                yield self._goal(role, known.of, term, rows, *granted)
            for invariant in stage.conditions:
                yield self._goal(role, invariant, rows.row(invariant, (), time), rows, *granted)

    def _goal(self, role: str, about: Node, term: Node, rows: Rows, *granted: Node) -> Goal:
        bounds = (
            (rows.value(Time(name, -int(span.last))), rows.value(Time(self.formulas.horizon)))
            for name, span in rows.counters.items()
        )
        local = (*(self.formulas.node(Compare("<="), *sides) for sides in bounds), *granted)
        return Goal(role, about, term, rows, local)

    def _is_finite(self, x: Node, sign: str) -> Node:
        """x - x is undefined unless x is finite."""
        node, zero = self.formulas.node, self.formulas.number(0)
        finite = node(Compare("=="), node(Subtract(), x, x), zero)
        return node(And(), finite, node(Compare(sign), x, zero)) if sign else finite

    def _whole(self, condition: Node, row: Node) -> Node:
        """That all entries of its row hold."""
        shape = self.formulas.shape(condition)
        is_single = shape is not None and len(shape) == len(self.formulas.times(condition))
        return row if is_single else self.formulas.node(All(), row)

    def hypothesis(self, goal: Goal, use: Use) -> Node:
        if isinstance(use, int):
            return goal.local[use]
        (condition, span), times, rows = self.facts[use[0]], use[1], goal.rows
        if span:
            (now,) = times
            rows.require_within(now, span)
            return self._whole(condition, rows.row(condition, (), now))
        for time, k in zip(times, self.formulas.times(condition).values(), strict=True):
            rows.require_within(time, Span(0, k - 1))
        return self._whole(condition, rows.row(condition, times))

    def obligation(self, goal: Goal, uses: Sequence[Use]) -> Statement:
        hypotheses = [self.hypothesis(goal, use) for use in uses]
        node = self.formulas.node
        root = reduce(lambda x, given: node(Implies(), given, x), reversed(hypotheses), goal.term)
        return statement_of(root, {**self.formulas.domains, **goal.rows.domains})

    def accept(self, stage: Stage) -> None:
        """Once each of its goals has a proof. It adds only what the goals of its kind have read."""
        if stage.kind == "line":
            self.facts.append(Fact(stage.conditions[0]))
            self.wanted = [x for x in self.wanted if x is not stage.conditions[0]]
        elif stage.kind == "extreme":
            (known,) = stage.finite
            relation = Compare(">=" if known.of.atom.name == "max" else "<=")
            self.facts.append(Fact(self.formulas.node(relation, known.of, *known.of.args)))
            self.finite.append(known)
        else:
            self.facts += [Fact(invariant, stage.span) for invariant in stage.conditions]
            self.finite += stage.finite


class Shown(NamedTuple):
    goal: Goal
    obligation: Statement
    theorem: Any


Derivation = list[tuple[Loop, list[tuple[Stage, list[Shown]]]]]
"""For each clause, its stages with the proofs of their goals."""


def check(
    statement: Statement, certificate: Stored, prove: Callable[[Statement, Stored], Any]
) -> tuple[Needs, Derivation]:
    """`prove` checks the proof of an obligation, and gives its theorem.

    In each obligation T is a real number from `least` on. A size that needs no lower bound starts
    at 1, or at 0 if it is declared so.
    """
    horizon, least, stored = (certificate[key] for key in ("horizon", "least", "clauses"))
    require(horizon in statement.sizes, "the horizon is not a size.")
    require(0 <= _whole(least) <= statement.sizes[horizon][0], "the least horizon is left out.")
    require(len(stored) == len(statement.clauses), "a clause has no proof.")
    require(len(list(proofs(certificate))) <= MAX_OBLIGATIONS, "a proof has too many obligations.")
    needs = {(horizon, "lower")} if least > 1 else set()
    derivation: Derivation = []
    for clause, part in zip(statement.clauses, stored, strict=True):
        loop = Loop(statement, horizon, least, clause)
        needs |= _needs_to_broadcast(loop)
        variables = encode_statement(statement)["variables"]
        variables[loop.formulas.clock] = variables[horizon]
        terms = decode_statement({"variables": variables, "steps": part["terms"]})
        nodes = dict(enumerate(loop.formulas.read(terms.steps)))
        derivation.append((loop, []))
        for entry in part["stages"]:
            stage, shown = _stage(entry, nodes), []
            goals = loop.goals(stage)
            require(len(goals) == len(entry["proofs"]), "an obligation has no proof.")
            for goal, proof in zip(goals, entry["proofs"], strict=True):
                obligation = loop.obligation(goal, list(map(_use, proof["uses"])))
                shown.append(Shown(goal, obligation, prove(obligation, proof)))
                needs |= _needs(statement, shown[-1])
            loop.accept(stage)
            derivation[-1][1].append((stage, shown))
        require(not loop.wanted, "the conclusion or an assumption is not among the lines.")
    return frozenset(needs), derivation


def proofs(certificate: Stored) -> Iterator[Stored]:
    """The stored proofs of the obligations."""
    stages = (stage for part in certificate["clauses"] for stage in part["stages"])
    return (proof for stage in stages for proof in stage["proofs"])


def _needs(statement: Statement, shown: Shown) -> set[tuple[str, str]]:
    """A row asks of its variable what it needs. Times and states have what their domains say."""
    rows = shown.goal.rows
    found = {(name, "lower") for name in shown.obligation.sizes if name not in statement.sizes}
    for name, constraint in shown.theorem.needs:
        if name not in rows.domains:
            found.add((name, constraint))
        elif name in rows.meanings and rows.meanings[name][0].atom.name == "variable":
            found.add((rows.meanings[name][0].atom.label, constraint))
    return {need for need in found if need[0] in statement.domains}


def _needs_to_broadcast(loop: Loop) -> set[tuple[str, str]]:
    """The sides of an `and` are shown apart. If they do not fit at all sizes, those are kept."""
    shape = loop.formulas.shape
    unfit = (x for x in loop.nodes if isinstance(x.atom, And) and shape(x) is None)
    dims = names([shape(side) or () for x in unfit if all(map(shape, x.args)) for side in x.args])
    return {(name, end) for name in dims for end in BOUNDS}


def _stage(entry: Stored, nodes: Mapping[int, Node]) -> Stage:
    span = Span(*map(_whole, entry.get("span", (0, 0))))
    finite = (Finite(nodes[of], name, sign, span) for of, name, sign in entry.get("finite", ()))
    conditions = tuple(nodes[i] for i in entry.get("conditions", ()))
    attained = nodes[entry["attained"]] if "attained" in entry else None
    lag = _whole(entry.get("lag", 0))
    return Stage(entry["kind"], conditions, tuple(finite), span, lag, attained)


def _use(use: Stored) -> Use:
    if not isinstance(use, list):
        return _whole(use)
    return _whole(use[0]), [Time(base, _whole(offset)) for base, offset in use[1:]]


def _whole(n: Stored) -> int:
    require(type(n) is int, "a whole number is needed.")
    return n
