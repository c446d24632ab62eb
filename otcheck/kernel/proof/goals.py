"""What must be derived for a statement to hold, and what may be assumed on the way."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atom import NoMeaningError, Size
from otcheck.kernel.meaning.atoms.information import KL
from otcheck.kernel.meaning.atoms.logic import And, Compare
from otcheck.kernel.meaning.atoms.reductions import All
from otcheck.kernel.meaning.constraints import Spectrum
from otcheck.kernel.meaning.domains import (
    Below,
    BuiltIn,
    Constraint,
    Different,
    Domain,
    Marginal,
    Orientation,
    Orthonormal,
    Squares,
    Steps,
    Whole,
)
from otcheck.kernel.meaning.rationals import as_fmpq
from otcheck.kernel.meaning.sizes import evaluated
from otcheck.kernel.meaning.statement import Clause, Statement
from otcheck.kernel.proof.naming import numbered
from otcheck.kernel.proof.shapes import variable_axes
from otcheck.kernel.proof.symbols import (
    Axis,
    Position,
    Role,
    Sign,
    Symbols,
    Tensor,
    delta,
    indices,
    size,
)
from otcheck.kernel.proof.terms import Poly, Relation, tidy
from otcheck.kernel.proof.theories import StandardSymbols, conjugates, determinants, maps, spectra
from otcheck.kernel.proof.theories.quotients import supported
from otcheck.kernel.proof.translation import Translation


class Hypothesis(NamedTuple):
    """The relation holds at the present values of the `fixed` indices, and at all of the others."""

    relation: Relation
    fixed: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Goal:
    claim: Relation
    hypotheses: tuple[Hypothesis, ...]
    clause: int
    is_conclusion: bool
    """If not, it is needed for the clause to be defined."""


def constraint(
    symbols: Symbols, x: Tensor, rule: Constraint, others: Mapping[str, Tensor] = {}
) -> Iterator[Relation]:
    """A domain's constraint on an array. One for distinct indices reads 1 > 0 where they agree."""
    if isinstance(rule, Squares):
        x = symbols.tensor(x.axes, lambda *at, x=x: x(*at) ** 2)
    elif isinstance(rule, Steps) and isinstance(n := x.axes[0], int):
        yield from (Relation(x(i) - x(i - 1), rule.relation) for i in range(1, n))
        return
    elif isinstance(rule, Spectrum):
        yield from spectra.eigenvalues(symbols, x, rule.relation)
        return
    elif isinstance(rule, Orientation):
        yield Relation(determinants.det(symbols, x), rule.relation)
        return
    elif isinstance(rule, Orthonormal):
        # A square matrix with orthonormal columns has orthonormal rows.
        for i, j in symbols.over(*x.axes):
            columns = symbols.total(x.axes[:1], lambda k, i=i, j=j: x(k, i) * x(k, j))
            rows = symbols.total(x.axes[:1], lambda k, i=i, j=j: x(i, k) * x(j, k))
            yield from (Relation(product - delta(i, j), "==") for product in (columns, rows))
        return
    elif isinstance(rule, Whole | Below | Different):
        yield from maps.constraint(symbols, x, rule, others)
        return
    elif not rule.is_linear and not isinstance(rule, Marginal):
        raise NoMeaningError(f"the constraint {rule.name}")
    if not any(letters for _, letters in rule.terms):
        for entry in x.entries:
            yield Relation(entry * rule.terms[0][0] + as_fmpq(rule.constant), rule.relation)
        return
    axis = {i: a for _, letters in rule.terms for i, a in zip(letters, x.axes, strict=True)}
    for at in symbols.over(*(axis[i] for i in rule.free)):
        total = -others[rule.of](*at) if isinstance(rule, Marginal) else Poly()
        total += as_fmpq(rule.constant)
        for coefficient, letters in rule.terms:
            summed = [i for i in dict.fromkeys(letters) if i not in rule.free]
            for more in symbols.over(*(axis[i] for i in summed)):
                place = dict(zip([*rule.free, *summed], at + more, strict=True))
                total += x(*map(place.get, letters)).total(indices(more)) * coefficient
        if rule.distinct:
            total = total * (1 - delta(*at)) + delta(*at)
        yield Relation(total, rule.relation)


def assumed(translation: Translation, step: int, at: tuple[Position, ...]) -> Iterator[Relation]:
    """Relations that together say that a condition holds."""
    atom, args = translation.steps[step].atom, translation.steps[step].args
    if isinstance(atom, And):
        yield from (x for arg in args for x in assumed(translation, arg, at))
    elif atom == All():
        for inner in translation.symbols.over(*translation.axes(*args)):
            yield from assumed(translation, args[0], inner)
    elif isinstance(atom, Compare):
        sides = conjugates.sides(translation, step, at)
        yield maps.compared(translation.symbols, atom.relation, *sides)
    else:
        yield Relation(translation.finite(step, *at) - 1)


def clause_goals(
    translation: Translation, number: int, clause: Clause, at: tuple[Position, ...]
) -> Iterator[Goal]:
    """A false assumption makes a clause true even if what follows it is undefined."""
    hypotheses: tuple[Hypothesis, ...] = ()
    yield from (Goal(x, hypotheses, number, False) for x in dict.fromkeys(translation.long_enough))
    for position, step in enumerate((*clause.assumptions, clause.conclusion)):
        with translation.collecting() as obligations:
            relations = list(assumed(translation, step, at))
        yield from (Goal(x, hypotheses, number, False) for x in obligations)
        if position == len(clause.assumptions):
            yield from (Goal(x, hypotheses, number, True) for x in relations)
        fixed = frozenset(indices(at))
        hypotheses += tuple(Hypothesis(x, fixed & x.poly.free) for x in relations)


class Setting:
    """A statement with some sizes as sorts and the others fixed, and with some variables' signs."""

    def __init__(
        self, statement: Statement, sizes: Mapping[Size, Axis], signs: Mapping[str, Sign]
    ) -> None:
        self.statement, self.sizes = statement, sizes
        free = {name: d for name, d in statement.domains.items() if name not in sizes}
        self.symbols = symbols = StandardSymbols()
        self.parameters = {n: Tensor((), (), (size(sizes[n]),)) for n in statement.sizes}
        for name, domain in free.items():
            axes = variable_axes(symbols, domain, sizes)
            symbols.variables[name] = Role(axes, signs.get(name, Sign.ANY))
            application = symbols.define("variable", name)
            self.parameters[name] = symbols.tensor(axes, partial(application, "value"))
        self.given: dict[Hypothesis, tuple[Size, str]] = {}
        """What the domains say, with the variable and the name of the constraint."""
        for name, domain in statement.domains.items():
            for rule in described(domain).constraints:
                # A constraint that has no translation is not assumed.
                with suppress(NoMeaningError):
                    for x in constraint(symbols, self.parameters[name], rule, self.parameters):
                        self.given[Hypothesis(tidy(x))] = name, rule.name
        for length, axis in sizes.items():
            if length not in statement.sizes:
                value = evaluated(length, {n: size(sizes[n]) for n in statement.sizes})
                self.given[Hypothesis(Relation(size(axis) - value, "=="))] = length, "size"

    def translation(self, infinite: Mapping[int, bool]) -> Translation:
        end = len(self.statement.steps)
        return Translation(self.symbols, self.statement, self.sizes, self.parameters, infinite, end)

    def goals(self, divergences: list[int]) -> Iterator[Goal]:
        """The goals of `all_goals` that need a proof."""
        return (x for x in self.all_goals(divergences) if not self.symbols.is_evident(x.claim))

    def all_goals(self, divergences: list[int]) -> Iterator[Goal]:
        """If these hold, then the statement is defined and true.

        Each of the `divergences`, a step kl(p, q), is infinite, or else q > 0 wherever p > 0.
        Taken in the order of the steps, each case fixes what the next p and q are, so some choice
        describes any given values. The infinite case assumes nothing.
        """
        for choice in product([False, True], repeat=len(divergences)):
            infinite = dict(zip(divergences, choice, strict=True))
            translation = self.translation(infinite)
            case = [
                x for step in infinite if not infinite[step] for x in dominated(translation, step)
            ]
            for number, clause in enumerate(self.statement.clauses):
                axes = translation.axes(clause.conclusion, *clause.assumptions)
                for at in self.symbols.over(*axes):
                    names = numbered(indices(at)).values()
                    for goal in clause_goals(
                        translation, number, clause, Symbols.with_indices(at, names)
                    ):
                        assumptions = (Hypothesis(tidy(x), fixed) for x, fixed in goal.hypotheses)
                        if not self.symbols.holds_by_signs(goal.claim):
                            yield replace(goal, hypotheses=(*case, *assumptions))


def dominated(translation: Translation, step: int) -> Iterator[Hypothesis]:
    """That q > 0 wherever p > 0, for the step kl(p, q)."""
    atom, (p, q) = translation.steps[step].atom, translation.steps[step].args
    require(atom == KL(), "only a divergence over all entries can be split off as infinite.")
    for at in translation.symbols.over(*translation.axes(p, q)):
        a, b = translation.finite(p, *at), translation.finite(q, *at)
        yield Hypothesis(tidy(supported(translation.symbols, a, b)))


def described(domain: Domain) -> BuiltIn:
    """The constraints that define a domain. Only a built-in domain's members are known."""
    if domain._built_in is None:
        raise NoMeaningError(f"the domain {type(domain).__name__}")
    return domain._built_in
