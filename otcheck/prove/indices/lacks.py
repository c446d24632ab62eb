"""What a hint lacks, in the terms of its author."""

from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from otcheck.errors import InputError
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.atoms.sources import Variable
from otcheck.kernel.meaning.domains import Constraint, Marginal, lower
from otcheck.kernel.meaning.program import Program
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import rules
from otcheck.kernel.proof.goals import assumed, constraint, described
from otcheck.kernel.proof.symbols import Application, Tensor, size
from otcheck.kernel.proof.terms import Relation
from otcheck.kernel.proof.theories import transport
from otcheck.kernel.proof.translation import Translation
from otcheck.language.annotations import Annotations
from otcheck.language.sheet import Sheet
from otcheck.notation.quotation import Quoter, listed
from otcheck.notation.source_text import letter
from otcheck.prove.hinting import Hint
from otcheck.prove.indices import instances
from otcheck.prove.indices.diagnosis import is_among, need_of, sign_of
from otcheck.prove.obstacles import needs
from otcheck.prove.scope import PROPERTIES

MAX_ARGUMENT = 80
"""In characters."""

_RELATIONS = {">=": "≥", ">": ">", "==": "="}
_MIRRORED = {">=": "≤", ">": "<", "==": "="}


@dataclass(frozen=True)
class Lacks:
    """Each method gives the sentence for one kind of hint, from a side condition that failed."""

    translation: Translation
    hint: Hint
    lacking: Relation

    def _quote(self, step: int) -> str:
        return Quoter(self.hint.statement, self.hint.calls)(step, MAX_ARGUMENT)

    def of_tangent(self, factors: list[int]) -> str:
        a = self.hint.steps["a"]
        if sign := sign_of(self.translation, [a, *factors], self.lacking):
            condition = sign.condition.format(self._quote(sign.step))
            return f"the tangent needs {condition}, which could not be shown."
        whole = factors[0] if len(factors) == 1 else self.hint.steps["b"]
        b = f"{'' if len(factors) == 1 else 'each factor of '}{self._quote(whole)}"
        return (
            f"the tangent needs {b} to be positive wherever {self._quote(a)} is, "
            "which could not be shown."
        )

    def of_plan(self, problem: Application, rival: Tensor) -> str:
        steps, symbols = self.translation.steps, self.translation.symbols
        plan, given = self.hint.steps["plan"], steps[steps[self.hint.steps["cost"]].args[0]].args
        marginals = transport.marginals(symbols, problem, rival)
        rows = len(list(symbols.over(rival.axes[0])))
        if is_among(self.lacking, marginals[:rows]):
            condition = f"the rows of {self._quote(plan)} to sum to {self._quote(given[0])}"
        elif is_among(self.lacking, marginals[rows:]):
            condition = f"the columns of {self._quote(plan)} to sum to {self._quote(given[1])}"
        elif sign := sign_of(self.translation, [plan, *given], self.lacking):
            condition = sign.condition.format(self._quote(sign.step))
        else:
            condition = f"{self._quote(plan)} to be a coupling of two laws"
        return f"the plan needs {condition}, which could not be shown."

    def of_use(self, values: instances.Values) -> str:
        symbols, statement = self.translation.symbols, self.hint.lemma.statement
        sizes, tensors = instances.arguments(symbols, statement, values)
        tensors |= {str(name): Tensor((), (), (size(axis),)) for name, axis in sizes.items()}
        lemma = Translation(symbols, statement, dict(sizes.items()), tensors, {}, 0)
        unmet = self._constraint(tensors) or self._assumption(lemma) or self._definedness(lemma)
        unmet = unmet or f"its assumptions, which could not be shown{self._with(statement.domains)}"
        return f"the lemma {self.hint.lemma.id} needs {unmet}."

    def _with(self, names: Container[str]) -> str:
        """The arguments that were given for some of the lemma's variables."""
        steps = self.hint.steps
        given = [f"{letter(x)} = {self._quote(step)}" for x, step in steps.items() if x in names]
        return f" for {listed(given, 4)}" if given else ""

    def _constraint(self, tensors: Mapping[str, Tensor]) -> str | None:
        symbols = self.translation.symbols
        for name, domain in self.hint.lemma.statement.domains.items():
            signs = [replace(lower(0), relation=kind) for kind in rules.SIGNS.values()]
            for rule in (*described(domain).constraints, *signs):
                x = symbols.tensor(tensors[name].axes, tensors[name])
                with suppress(NoMeaningError):
                    if is_among(self.lacking, constraint(symbols, x, rule, tensors)):
                        return self._unmet_constraint(name, rule)
        return None

    def _unmet_constraint(self, name: str, rule: Constraint) -> str:
        if rule.name not in ("lower", "upper"):
            wanted = PROPERTIES.get(rule.name, f"the declared {rule.name}")
            if isinstance(rule, Marginal):
                wanted = f"the marginal {letter(rule.of)}"
            own = f"{letter(name)} to have {wanted}"
            return f"{own}, which could not be shown{self._with([name])}"
        factor = rule.terms[0][0]
        sign = (_RELATIONS if factor > 0 else _MIRRORED)[rule.relation]
        bound = f"{sign} {str(-rule.constant / factor).replace('-', '−')}"
        if name not in self.hint.steps:
            return f"its size {letter(name)} {bound}, which could not be shown"
        return self._substituted(
            f"{letter(name)} {bound}", f"{self._quote(self.hint.steps[name])} {bound}"
        )

    def _substituted(self, own: str, given: str) -> str:
        if own == given:
            return f"{own}, which could not be shown"
        return f"{own}, and {given} could not be shown"

    def _conditions(self) -> Iterator[int]:
        clauses = self.hint.lemma.statement.clauses
        yield from dict.fromkeys(x for clause in clauses for x in clause.assumptions)

    def _assumption(self, lemma: Translation) -> str | None:
        statement, calls = lemma.statement, self.hint.lemma.annotations.calls
        for step in self._conditions():
            entries = lemma.symbols.over(*lemma.axes(step))
            if is_among(self.lacking, (x for at in entries for x in assumed(lemma, step, at))):
                own = Quoter(statement, calls)(step)
                if given := self._with_arguments(step):
                    return self._substituted(own, given)
                return f"{own}, which could not be shown{self._with(statement.variables_of[step])}"
        return None

    def _definedness(self, lemma: Translation) -> str | None:
        statement = lemma.statement
        if need := need_of(lemma, len(statement.steps) - 1, self.lacking):
            quote = Quoter(statement, self.hint.lemma.annotations.calls)
            given = self._with(statement.variables_of[need.step])
            return f"to be defined: {needs(need, quote)}, which could not be shown{given}"
        return None

    def _with_arguments(self, root: int) -> str | None:
        """A condition of the lemma about the arguments. None where axes would change their role."""
        lemma, hint = self.hint.lemma, self.hint
        own = Sheet(lemma.statement, Annotations())
        steps = {number: own.steps[number] for number in own.below([root])}
        labels = {n: x.atom.label for n, x in steps.items() if isinstance(x.atom, Variable)}
        if any(x.atom.sizes() for x in steps.values()) or not {*labels.values()} <= {*hint.steps}:
            return None
        is_entrywise = all(x.atom.entrywise or not x.args for x in steps.values())
        is_repeated = any(
            len(self.translation.axes(hint.steps[name])) != len(lemma.statement.domains[name].shape)
            for name in labels.values()
        )
        if is_repeated and not is_entrywise:
            return None
        written, moved = list(hint.statement.steps), {n: hint.steps[x] for n, x in labels.items()}
        for number, step in steps.items():
            if number not in labels:
                moved[number] = len(written)
                written.append(replace(step, args=tuple(moved[arg] for arg in step.args)))
        try:
            statement = Statement(hint.statement.domains, tuple(written))
            Program(statement, statement.combinations[-1])
        except InputError:
            return None
        calls = (*hint.calls, *lemma.annotations.renumbered(moved).calls)
        return Quoter(statement, calls)(moved[root])
