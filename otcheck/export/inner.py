"""A proof by the rule for inner problems, in which the best point of each problem is named.

Its side goals show that the point is feasible, and that no other does better. The value is then
put for the problem, which leaves the goal that the kernel has.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from otcheck.export import terms
from otcheck.export.form import Form, Implication
from otcheck.export.indices.instances import form_at
from otcheck.export.meaning import Meaning
from otcheck.export.method import Proved, Result, Task
from otcheck.export.printing import applied, conjunction
from otcheck.export.terms import NotCoveredError
from otcheck.export.theories.optima import problem
from otcheck.kernel.meaning.atom import Size
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.certificate import Stored
from otcheck.kernel.proof.inner.formulas import Term, flattened, variables
from otcheck.kernel.proof.inner.rule import BEST, COMPACT, QUADRATIC, RIVAL, Derivation, Goal, Move
from otcheck.kernel.proof.symbols import Axis

Results = Mapping[int, Result]
"""The theorem that each derivation leaves, by the derivation's id."""
_REFUSED = {
    COMPACT: "an optimum that is attained by Weierstrass's theorem",
    QUADRATIC: "an optimum that is attained by Frank and Wolfe's theorem",
    RIVAL: "a rival to an optimal point",
}


def prove(task: Task) -> Proved:
    statement, clauses = task.statement, task.theorem.derivation
    pairs = zip(clauses, task.certificate["clauses"], strict=True)
    leaves = [x for pair in pairs for x in _leaves(*pair)]
    proofs = task.certificate["proofs"]
    results = {id(x): task.part(x.statement, proofs[k], x.theorem) for x, k in leaves}
    forms = [form for result in results.values() for form in result.forms]
    if any(x.solvers or x.scope.divergences or terms.HORIZON in x.sets.values() for x in forms):
        raise NotCoveredError("an inner problem beside a solver, a loop or an infinite divergence")
    fixed = {n for x in forms for n, axis in x.reading.sizes.items() if isinstance(axis, int)}
    general = dict.fromkeys([*statement.sizes, *(name for x in forms for name in x.sets)])
    sorts: dict[Size, Axis] = {n: (k,) for k, n in enumerate(x for x in general if x not in fixed)}
    whole = {name for x in forms for name in x.scope.whole}
    written, proved = [name for name in statement.dims if name in fixed], []
    for values in product(*(statement.dims[name] for name in written)):
        form = task.form(sorts | dict(zip(written, values, strict=True)), whole=whole)
        script = _Script(form, results)
        goals = (script.goal(x, clauses[x.clause]) for x in (*form.claims, *form.definedness))
        proved.append((form, form.script(list(goals))))
    return proved


def _leaves(derivation: Derivation, stored: Stored) -> Iterator[tuple[Derivation, int]]:
    """Each with the number of its proof."""
    for (move, _, sides), entry in zip(derivation.moves, stored["moves"], strict=True):
        if move.rule != BEST:
            raise NotCoveredError(_REFUSED[move.rule])
        if any(side.moves for side in sides):
            raise NotCoveredError("an inner problem within another")
        yield from ((side, x["proof"]) for side, x in zip(sides, entry["sides"], strict=True))
    yield derivation, stored["proof"]


class _Script:
    """In its tactics K is all that is given, and L all that the goals without a problem show."""

    def __init__(self, form: Form, results: Results) -> None:
        self._form, self._results, self._printer = form, results, form.printer
        self._reading, self._statement = form.reading, form.reading.statement

    def goal(self, goal: Implication, derivation: Derivation) -> str:
        assumed = [f"A{k}" for k in range(len(goal.assumptions + goal.guards))]
        names = [*map(self._printer.pattern, goal.at), *assumed]
        given = [*(f"G{k}" for k in range(len(self._form.hypotheses))), *assumed]
        tactics = [f"intros {' '.join(names)}."] if names else []
        tactics += [f"pose proof {conjunction(given)} as K.", "pose proof I as L."]
        anywhere = [sides[-1] for _, _, sides in derivation.moves]
        for leaf in (x for x in derivation.leaves() if not any(x is y for y in anywhere)):
            tactics += [self._theorem(leaf), "apply (conj M) in L. clear M."]
        if len(goal.assumptions) == len(self._statement.clauses[goal.clause].assumptions):
            for move, after, sides in derivation.moves:
                tactics.append(self._move(move, after, sides))
        is_attained = getattr(goal.conclusion, "name", "").startswith("attains_")
        last = "eexists; eassumption." if is_attained else "follows_linearly L K."
        return "\n".join([*tactics, last])

    def _theorem(self, leaf: Derivation, has_point: bool = False) -> str:
        """Makes it the hypothesis M. A variable that the statement lacks is the point x."""
        sizes, printer, result = self._reading.sizes, self._printer, self._results[id(leaf)]
        form, proof = form_at(result, sizes)
        if any(isinstance(sizes[name], int) for name in form.sets):
            raise NotCoveredError("goals of which only some write a size out")
        arguments = [printer.set(sizes[name]) for name in form.sets]
        for name, fixed, _ in form.variables:
            if name in sizes:
                arguments.append(printer.text(terms.card(sizes[name])))
            elif name in self._statement.domains:
                arguments.append(printer.variable(name, fixed))
            elif has_point and "x" not in arguments:
                arguments.append("x")
            else:
                raise NotCoveredError("a goal about an optimal point of an inner problem")
        start = f"pose proof {applied(proof, *arguments)} as M."
        tactics = [start, f"unfold statement_{result.number} in M."]
        return " ".join(tactics + ["discharge_linearly M I K."] * len(form.hypotheses))

    def _move(self, move: Move, after: Goal, sides: Sequence[Derivation]) -> str:
        steps = after.terms.read(self._statement.steps)
        assumptions = (steps[k] for x in self._statement.clauses for k in x.assumptions)
        if move.problem not in steps or any(x.has_problem for x in assumptions):
            raise NotCoveredError("an inner problem that is not one of the conclusion")
        step = steps.index(move.problem)
        word, *functions = problem(Meaning(self._reading), step)
        point, name = self._text(after, *move.point), f"O{step}"
        texts = map(self._printer.text, functions)
        value = self._text(after, after.optima[move.problem].value)
        return "\n".join(
            [
                f"assert ({name} : {applied(f'is_{word}_value', *texts, value)}).",
                f"{{ split. {{ exists {point}. follows_linearly L K. }}",
                "intros x M. cbv beta in M. apply (conj M) in K. clear M.",
                self._theorem(sides[-1], has_point=True),
                "follows_linearly M K. }",
                f"rewrite ?({word}_value_is _ _ _ {name}) in *.",
            ]
        )

    def _text(self, goal: Goal, term: Term) -> str:
        steps, places = flattened([goal.terms.compare(term, "==", term)])
        domains = self._statement.domains
        if not variables(term) <= domains.keys():
            raise NotCoveredError("a goal about an optimal point of an inner problem")
        meaning = Meaning(replace(self._reading, statement=Statement(domains, steps)))
        step = places[term]
        return self._printer.text(meaning.array(meaning.axes(step), partial(meaning.number, step)))
