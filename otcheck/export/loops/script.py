"""A proof by the rule for loops as a script: an assertion for each stage, and then the goals.

The statement is printed from its own atoms. Coq sees for itself that the kernel's obligations are
about its rows, by the tactics of Loops.v, and so checks the kernel's reading of time too.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

from otcheck.export import terms
from otcheck.export.form import Form, Implication
from otcheck.export.loops import coverage
from otcheck.export.loops.obligations import Counters, Instances, Obligation
from otcheck.export.meaning import Meaning
from otcheck.export.method import Proved, Task
from otcheck.export.printing import Level, Printer, applied, conjunction
from otcheck.export.terms import HORIZON, Moment, NotCoveredError, Proposition
from otcheck.export.theories.horizons import END, Timeline
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.atoms.iteration import Trajectory
from otcheck.kernel.proof.loops.formulas import Node
from otcheck.kernel.proof.loops.rows import Finite, Time
from otcheck.kernel.proof.loops.rule import Loop, Stage, Use
from otcheck.kernel.proof.symbols import Axis, Position, indices

Stages = list[tuple[Stage, list[Obligation]]]


def prove(task: Task) -> Proved:
    statement = task.statement
    horizon, least = task.certificate["horizon"], task.certificate["least"]
    clauses = [
        (loop, list(_stages(task, stages, stored["stages"])))
        for (loop, stages), stored in zip(
            task.theorem.derivation, task.certificate["clauses"], strict=True
        )
    ]
    obligations = [x for _, stages in clauses for _, same in stages for x in same]
    forms = [form for x in obligations for form in x.result.forms]
    fixed = {n for x in forms for n, axis in x.reading.sizes.items() if isinstance(axis, int)}
    names = dict.fromkeys([*statement.sizes, *(name for x in forms for name in x.sets)])
    general = [name for name in names if name not in fixed and name != horizon]
    sorts: dict[Size, Axis] = {name: (k,) for k, name in enumerate(general)}
    whole = {name for x in forms for name in x.scope.whole}
    written, proved = [name for name in statement.dims if name in fixed], []
    for values in product(*(statement.dims[name] for name in written)):
        sizes = sorts | dict(zip(written, values, strict=True))
        form, timeline = task.form_along(horizon, least, sizes, whole)
        provers = [_Clause(k, *x, timeline, form) for k, x in enumerate(clauses)]
        goals = [provers[x.clause].claim(x) for x in form.claims]
        goals += [provers[x.clause].definedness(x) for x in form.definedness]
        name = form.printer.size(HORIZON)
        tactics = [f"destruct {name} as [|{name}]; [lia|]."] * least
        tactics += [tactic for prover in provers for tactic in prover.tactics]
        proved.append((form, "\n".join([*tactics, form.script(goals)])))
    return proved


def _stages(task: Task, stages: Any, stored: Any) -> Iterator[tuple[Stage, list[Obligation]]]:
    for (stage, shown), entry in zip(stages, stored, strict=True):
        found = []
        for (goal, statement, theorem), proof in zip(shown, entry["proofs"], strict=True):
            uses: list[Use] = [
                x if isinstance(x, int) else (x[0], [Time(*time) for time in x[1:]])
                for x in proof["uses"]
            ]
            found.append(Obligation(goal, stage, uses, task.part(statement, proof, theorem)))
        yield stage, found


class _Printer(Printer):
    """In a proof the horizon has become `least` more than a variable, so that times compute."""

    def __init__(self, form: Form) -> None:
        super().__init__(form.printer.symbols, form.printer.variables)
        self._least = form.scope.least

    def size(self, sort: int) -> str:
        successors = self._least if sort == HORIZON else 0
        return "(S " * successors + super().size(sort) + ")" * successors


@dataclass
class _Known:
    """An assertion, as a function of some assumptions, and then of each time with its bound."""

    name: str
    assumptions: frozenset[int]
    first: int = 0
    """Its variable counts the times from this one."""


@dataclass
class _Pool:
    """What one use of an obligation may draw on."""

    facts: list[str] = field(default_factory=list)
    times: dict[str, None] = field(default_factory=dict)
    assumptions: set[int] = field(default_factory=set)


class _Clause:
    def __init__(
        self, number: int, loop: Loop, stages: Stages, times: Timeline, form: Form
    ) -> None:
        plain = times.plain
        self._number, self._loop, self._origins = number, loop, times.origins
        self._form, self._printer = form, _Printer(form)
        self._instances = Instances(loop, plain, self._printer)
        self._symbols, self._stages = plain.symbols, stages
        self._assumed = plain.statement.clauses[number].assumptions
        self._meaning = Meaning(form.reading)
        self._facts: list[_Known] = [
            _Known(f"A{k}", frozenset([k]))
            for k, step in enumerate(self._assumed)
            if loop.formulas.shape(loop.nodes[step]) == ()
            for _ in loop.parts(loop.nodes[step])
        ]
        self._signs: list[tuple[Finite, _Known]] = []
        self._lines: list[_Known] = []
        self._inductions: dict[Stage, _Known] = {}
        self.tactics: list[str] = []
        kinds = {"line": self._line, "extreme": self._extreme, "induction": self._induction}
        for stage, obligations in stages:
            kinds[stage.kind](stage, obligations)

    # Texts.

    def _fresh(self) -> tuple[int]:
        return (self._symbols.fresh_like([HORIZON])[0],)

    def _time(self, time: Position) -> str:
        return self._printer.element(time)

    def _below(self, time: Position, end: Position) -> str:
        return f"({self._time(time)} < {self._time(end)})%nat"

    def _text(self, x: Proposition) -> str:
        return self._printer.text(x, Level.APPLICATION)

    def _at(self, known: _Known, *times: Position) -> str:
        """An assertion at some times, as a term."""
        arguments = [f"A{k}" for k in sorted(known.assumptions)]
        for time in times:
            arguments += [self._time(Moment.after(time, -known.first)), "ltac:(lia)"]
        return applied(known.name, *arguments)

    def _assert(self, claim: str, proof: Sequence[str], used: set[int], first: int = 0) -> _Known:
        known = _Known(f"F{self._number}_{len(self.tactics)}", frozenset(used), first)
        given = "".join(
            f"{self._text(self._meaning.condition(self._assumed[k]))} -> " for k in sorted(used)
        )
        names = "".join(f"intros A{k}. " for k in sorted(used))
        body = "\n".join(proof)
        self.tactics.append(f"assert ({known.name} : {given}{claim}).\n{{ {names}{body} }}")
        return known

    # One use of an obligation.

    def _pool(self, x: Obligation, counters: Counters, local: Sequence[str]) -> _Pool:
        pool, rows = _Pool(list(local)), x.goal.rows
        moment = partial(self._instances.moment, counters=counters)

        def add(known: _Known, *times: Position) -> None:
            pool.assumptions |= known.assumptions
            pool.facts.append(self._at(known, *times))

        for number, times in (use for use in x.uses if not isinstance(use, int)):
            known = self._facts[number]
            if number < self._loop.assumed:
                pool.assumptions |= known.assumptions
                pool.facts.append(known.name)
                pool.times |= dict.fromkeys(self._time(moment(time)) for time in times)
            else:
                add(known, *map(moment, times))
        for name in x.result.forms[0].reading.statement.domains.keys() & rows.meanings.keys():
            of, time = rows.meanings[name]
            if of.atom.name == "variable":
                pool.times[self._time(moment(time))] = None
            for finite, known in self._signs:
                if finite.of is not of or finite not in rows.finite:
                    continue
                if of.atom.name in ("max", "min"):
                    add(known)
                elif rows.is_within(time, finite.span):
                    add(known, moment(time))
        pool.facts = sorted(set(pool.facts))
        return pool

    def _shown(self, x: Obligation, counters: Counters, pool: _Pool, half: int = 0) -> str:
        """The tactics that close a goal by the claims of an obligation, or by its definedness."""
        form, theorem = self._instances.theorem(x, counters)
        first = 1 if self._form.scope.least else 0
        hypotheses = (f"G{k}" for k in range(first, len(self._form.hypotheses)))
        facts = conjunction([*hypotheses, *pool.facts])
        known = f"K {self._listed(sorted(pool.times))}"
        tactics = [f"pose proof {facts} as K.", f"pose proof {theorem} as L."]
        tactics.append(f"unfold statement_{x.result.number} in L. keep K L.")
        tactics += [f"discharge L {known}."] * len(form.hypotheses)
        main = "L" if half < len(form.halves) else "I"
        if len(form.halves) > 1:
            tactics.append(f"apply proj{half + 1} in L.")
        return "\n".join([*tactics, f"follows {main} {known}."])

    def _listed(self, times: Iterable[str]) -> str:
        return f"({''.join(f'{time} :: ' for time in times)}@nil nat)"

    def _use(self, x: Obligation, counters: Counters, used: set[int], *local: str) -> str:
        pool = self._pool(x, counters, local)
        used |= pool.assumptions
        return self._shown(x, counters, pool)

    # Stages.

    def _line(self, stage: Stage, obligations: list[Obligation]) -> None:
        (x,), used = obligations, set[int]()
        rows = x.goal.rows
        variables = {name: self._fresh() for name in rows.counters}
        counters = {name: Moment.after(i, stage.lag) for name, i in variables.items()}
        claim = self._text(self._instances.condition(x.goal.term, rows, counters))
        if stage.attained:
            proof = [self._attained(stage.attained, *variables.values())]
            proof.append(self._use(x, counters, used, "E"))
        else:
            for name, i in reversed(variables.items()):
                end = Moment.after(END, int(rows.counters[name].last) + 1 - stage.lag)
                claim = f"forall {self._time(i)} : nat, {self._below(i, end)} -> {claim}"
            proof = [f"intros {self._time(i)} ?." for i in variables.values()]
            proof.append(self._use(x, counters, used))
        self._facts.append(known := self._assert(claim, proof, used))
        self._lines.append(known)

    def _over_time(self, extreme: Node) -> str:
        """The number of the rows of an extreme, and those as a function."""
        (k,), time = self._loop.formulas.times(extreme.args[0]).values(), self._fresh()
        row = self._printer.text(self._instances.entry(extreme.args[0], time))
        return f"{self._time(Moment.after(END, k))} (fun {self._time(time)} : nat => {row})"

    def _attained(self, extreme: Node, time: Position) -> str:
        lemma = applied(f"{extreme.atom.name}_below_attained", self._over_time(extreme))
        return f"destruct {lemma} as ({self._time(time)} & ? & E); [lia|]."

    def _extreme(self, stage: Stage, obligations: list[Obligation]) -> None:
        (x,), (finite,), time = obligations, stage.finite, self._fresh()
        name = f"({finite.of.atom.name}_below_bound {self._over_time(finite.of)})"
        self._facts.append(_Known(name, frozenset()))
        if finite.sign:
            counters, used = {self._loop.formulas.clock: Moment.after(time, stage.lag)}, set[int]()
            proof = [self._attained(finite.of, time), "rewrite E.", self._use(x, counters, used)]
            self._signs.append((finite, self._assert(self._sign(finite, END), proof, used)))

    def _sign(self, finite: Finite, time: Position) -> str:
        def signed(*at: Position) -> Proposition:
            return terms.compare(
                0, finite.sign.replace(">", "<"), self._instances.state(finite.of, time, *at)
            )

        return self._text(self._meaning.every(self._instances.row_axes(finite.of), signed))

    def _induction(self, stage: Stage, obligations: list[Obligation]) -> None:
        (first, last), time, used = stage.span, self._fresh(), set[int]()
        counters = {self._loop.formulas.clock: (now := Moment.after(time, first))}
        count = len(obligations) // 2
        name = self._time(time)
        parts = [self._sign(x, now) for x in stage.finite if x.sign]
        if stage.conditions:
            step = obligations[-1].goal
            invariants = step.local[-len(stage.conditions) :]
            parts += [
                self._text(self._instances.condition(x, step.rows, counters)) for x in invariants
            ]
        wanted = [k for k in range(count) if k >= len(stage.finite) or stage.finite[k].sign]
        base = [self._use(obligations[k], {}, used) for k in wanted]
        after = [self._use(obligations[count + k], counters, used, "IH") for k in wanted]
        end = Moment.after(END, int(last) + 1 - first)
        claim = " /\\ ".join([*parts, "True"])
        proof = [
            f"induction {name} as [|{name} IH]; intro.",
            f"{{ {_each(base)} }}",
            "specialize (IH ltac:(lia)).",
            _each(after),
        ]
        stated = f"forall {name} : nat, {self._below(time, end)} -> {claim}"
        self._inductions[stage] = known = self._assert(stated, proof, used, first)
        self._facts += [known] * len(stage.conditions)
        self._signs += [(x, known) for x in stage.finite if x.sign]

    # Goals.

    def _introduced(self, goal: Implication) -> str:
        """Introduces the indices, the bounds of those that are times, and the assumptions."""
        names = list(map(self._printer.pattern, goal.at))
        names += ["?" for i in indices(goal.at) if terms.is_time(i)]
        names += [f"A{k}" for k in range(len(goal.assumptions + goal.guards))]
        return f"intros {' '.join(names)}." if names else ""

    def claim(self, goal: Implication) -> str:
        """It is made of lines, which take as premises the assumptions that are about each entry."""
        lines = conjunction(map(self._at, self._lines))
        facts = conjunction(f"A{k}" for k in range(len(goal.assumptions)))
        times = self._listed(self._time((i,)) for i in indices(goal.at) if terms.is_time(i))
        return (
            f"{self._introduced(goal)}\npose proof {lines} as L. pose proof {facts} as K."
            f"\nkeep K L. follows L K {times}."
        )

    def definedness(self, goal: Implication) -> str:
        """Some obligation has read the row in which it arises, and is defined."""
        origin = self._origins[goal.conclusion]
        node = self._loop.nodes[origin.step]
        if origin.part is not None:
            node = self._loop.formulas.node(Trajectory(origin.part), node)
        for index, rows in coverage.splits(goal, origin.times, self._form.scope.least):
            proofs = [self._read(goal, node, origin.part is not None, row) for row in rows]
            if all(proofs):
                name = self._time(index) if index else ""
                heads = (f"destruct {name} as [|{name}].\n{{ {x} }}" for x in proofs[:-1])
                return "\n".join([self._introduced(goal), *heads, str(proofs[-1])])
        raise NotCoveredError("a row that no one obligation of a loop shows to be defined")

    def _read(self, goal: Implication, node: Node, is_state: bool, row: coverage.Row) -> str | None:
        """By an obligation whose goal has this row, given only the goal's own assumptions."""
        for x in (x for _, same in self._stages for x in same):
            for times in coverage.readings(x.goal, node, is_state):
                counters = row.counters(x.goal.rows, times)
                if counters is not None and (proof := self._defined(goal, x, counters)):
                    return proof
        return None

    def _defined(self, goal: Implication, x: Obligation, counters: Counters) -> str | None:
        local = [f"A{k}" for k in range(len(goal.assumptions + goal.guards))]
        stage, needed, first = x.stage, set[int](), ""
        if x.goal.role == "step":
            local.append(self._at(self._inductions[stage], *counters.values()))
            needed |= self._inductions[stage].assumptions
        if stage.attained:
            time = self._fresh()
            counters = {self._loop.formulas.clock: Moment.after(time, stage.lag)}
            first, local = self._attained(stage.attained, time) + "\n", [*local, "E"]
        # An assumption is shown to be defined by a line that assumes it.
        own, facts = stage.conditions if stage.kind == "line" else (), self._loop.facts
        uses = [y for y in x.uses if isinstance(y, int) or facts[y[0]].condition not in own]
        pool = self._pool(replace(x, uses=uses), counters, local)
        if any(k >= len(goal.assumptions) for k in needed | pool.assumptions):
            return None
        return first + self._shown(x, counters, pool, half=1)


def _each(proofs: Sequence[str]) -> str:
    """The tactics for a conjunction that ends in True."""
    return "".join(f"split.\n{{ {x} }}\n" for x in proofs) + "exact I."
