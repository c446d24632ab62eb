"""A statement as a theorem of Coq, at one choice of the sizes that are written out.

For all sets, variables and solvers, the hypotheses imply the claims and that those are defined.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from otcheck.export import members, terms
from otcheck.export.hypotheses import hypotheses
from otcheck.export.meaning import Meaning, Obligation, Reading
from otcheck.export.printing import Level, Printer, applied, outline
from otcheck.export.terms import Proposition
from otcheck.export.theories.exponentials import dominated
from otcheck.kernel.proof.certificate import Needs
from otcheck.kernel.proof.naming import numbered, sort_of, sorts_of
from otcheck.kernel.proof.shapes import variable_axes
from otcheck.kernel.proof.symbols import Axis, Symbols, indices
from otcheck.kernel.proof.translator import Place


@dataclass(frozen=True)
class Implication:
    """At every place, the assumptions imply the conclusion."""

    at: Place
    assumptions: tuple[Proposition, ...]
    conclusion: Proposition
    clause: int
    guards: tuple[Proposition, ...] = ()
    """Further assumptions: the conditions of the branches in which an obligation arises."""

    @property
    def proposition(self) -> Proposition:
        body = terms.connected(terms.IMPLIES, [*self.assumptions, *self.guards, self.conclusion])
        return terms.Quantified(terms.FORALL, self.at, body) if self.at else body


@dataclass(frozen=True)
class Scope:
    """What a proof method asks of the variables."""

    needs: Needs
    divergences: Sequence[int] = ()
    """The steps kl that may be infinite. Each gets a claim for either case."""
    whole: Collection[str] = ()
    """The Dims that are no sizes, and yet must be whole numbers."""
    least: int = 0
    """The smallest horizon, if the statement has one."""
    is_cited: bool = False
    """A cited theorem is a hypothesis. That it is defined is left out, which only weakens it."""


class Form:
    def __init__(
        self,
        reading: Reading,
        scope: Scope,
        place: Sequence[int] | None = None,
        meaning: Callable[[Reading, Collection[int]], Meaning] = Meaning,
    ) -> None:
        """A clause about each entry is taken at the indices `place` if they fit, or at fresh ones.

        Without a `place` it has the indices that the kernel's goals have.
        """
        reading = members.without_idle_sizes(reading)
        self.reading, self.scope, self._place = reading, scope, place
        self.printer = Printer(reading.symbols, list(reading.statement.domains))
        self.members = members.members(reading)
        self.claims: list[Implication] = []
        self.solvers: dict[str, None] = {}
        self._obligations: list[Implication] = []
        self.hypotheses = list(hypotheses(meaning(reading, ()), scope.needs, scope.whole))
        if scope.least:
            horizon = terms.Moment.after((), 0, is_from_end=True), Level.ATOM
            bound = terms.Notation(f"({scope.least} <= {{}})%nat", Level.ATOM, (horizon,))
            self.hypotheses.insert(0, bound)
        for choice in product([False, True], repeat=len(scope.divergences)):
            infinite = [step for step, x in zip(scope.divergences, choice, strict=True) if x]
            self._add_case(meaning(reading, infinite))

    @cached_property
    def definedness(self) -> list[Implication]:
        """Each obligation once, but for those that are hypotheses or compare two constants."""
        if self.scope.is_cited:
            return []
        found: dict[str, Implication | None] = {}
        for hypothesis in self.hypotheses:
            found[outline(self.printer, hypothesis)[0]] = None
        for x in map(self._quantified, self._obligations):
            alone = self._quantified(replace(x, assumptions=(), guards=()))
            if outline(self.printer, alone.proposition)[0] not in found:
                found.setdefault(outline(self.printer, x.proposition)[0], x)
        return [x for x in found.values() if x]

    def _quantified(self, x: Implication) -> Implication:
        free = dict.fromkeys(outline(self.printer, replace(x, at=()).proposition)[1])
        return replace(x, at=tuple((i,) for i in free))

    def _add_case(self, meaning: Meaning) -> None:
        case = []
        for step in self.scope.divergences:
            is_finite = dominated(meaning, step)
            case.append(terms.Not(is_finite) if step in meaning.infinite else is_finite)
        for number, clause in enumerate(self.reading.statement.clauses):
            for at in self.reading.symbols.over(
                *meaning.axes(clause.conclusion, *clause.assumptions)
            ):
                at, parts = self._named(at), list(case)
                for step in (*clause.assumptions, clause.conclusion):
                    meaning.obligations = []
                    condition = meaning.condition(step, *at)
                    self._obligations += [
                        Implication((), tuple(parts), x.condition, number, x.guards)
                        for x in meaning.obligations
                        if not _is_plain(x)
                    ]
                    parts.append(condition)
                ranges = tuple(x for x in at if isinstance(x, tuple))
                self.claims.append(Implication(ranges, tuple(parts[:-1]), parts[-1], number))
        self.solvers |= meaning.choices

    def _named(self, at: Place) -> Place:
        if self._place is None:
            return Symbols.with_indices(at, numbered(indices(at)).values())
        own = [i for i in indices(at) if not terms.listed_length(sort_of(i))]
        if sorts_of(self._place) != sorts_of(own):
            return at
        names = dict(zip(own, self._place, strict=True))
        return Symbols.with_indices(at, (names.get(i, i) for i in indices(at)))

    # What it is about.

    @property
    def sets(self) -> dict[str | int, int]:
        """The sort of each size that is a range, and of the horizon."""
        sorts = ((name, x[0]) for name, x in self.reading.sizes.items() if isinstance(x, tuple))
        return {name: x for name, x in sorts if x == terms.HORIZON or not terms.is_time(x)}

    @property
    def variables(self) -> Iterator[tuple[str, tuple[int, ...], tuple[Axis, ...]]]:
        """Each name with a position along its written-out axes, and all of its axes."""
        for name, domain in self.reading.statement.domains.items():
            if name in self.members:
                yield name, (), ()
            elif name not in self.reading.sizes:
                axes = variable_axes(self.reading.symbols, domain, self.reading.sizes)
                for fixed in product(*(range(x) for x in axes if isinstance(x, int))):
                    yield name, fixed, axes

    def parameters(self, printer: Printer) -> list[tuple[str, str]]:
        """The names and the types of all that the theorem is about."""
        return [
            *(
                (printer.size(sort), "nat" if terms.is_time(sort) else "Finite")
                for sort in self.sets.values()
            ),
            *(
                (printer.variable(n, fixed), self._type(printer, n, axes))
                for n, fixed, axes in self.variables
            ),
            *((solver, "Solver") for solver in self.solvers),
        ]

    def _type(self, printer: Printer, name: str, axes: tuple[Axis, ...]) -> str:
        return self.members[name].type(printer) if name in self.members else printer.type(axes)

    # Its text in a file of proofs.

    @property
    def halves(self) -> list[list[Implication]]:
        """The claims, and then the definedness if there is any."""
        return [half for half in (self.claims, self.definedness) if half]

    @property
    def names(self) -> list[str]:
        """Of the parameters, and then of the hypotheses."""
        parameters = [name for name, _ in self.parameters(self.printer)]
        return parameters + [f"G{k}" for k in range(len(self.hypotheses))]

    def text(self) -> str:
        halves = (terms.connected(terms.AND, (x.proposition for x in half)) for half in self.halves)
        body = terms.connected(
            terms.IMPLIES, [*self.hypotheses, terms.connected(terms.AND, halves)]
        )
        binders = " ".join(f"({name} : {type})" for name, type in self.parameters(self.printer))
        text = self.printer.text(body, Level.TOP)
        return f"(forall {binders}, {text})" if binders else f"({text})"

    def script(self, proofs: Sequence[str]) -> str:
        """The tactics for the whole, from those for each of the claims and of the definedness."""
        halves = proofs[: len(self.claims)], proofs[len(self.claims) :]
        return split([split(half) for half in halves if half])

    def conjunct(self, proof: str, half: int, number: int) -> str:
        """One implication, from a proof of them all."""
        halves = self.halves
        return projection(projection(proof, half, len(halves)), number, len(halves[half]))


def split(proofs: Sequence[str]) -> str:
    """The tactics for a conjunction, from those for its parts."""
    return "".join(f"split.\n{{ {x} }}\n" for x in proofs[:-1]) + proofs[-1]


def projection(proof: str, number: int, count: int) -> str:
    """One of the parts of a conjunction."""
    for _ in range(number):
        proof = applied("proj2", proof)
    return applied("proj1", proof) if number + 1 < count else proof


def _is_plain(obligation: Obligation) -> bool:
    """Whether it only says of a positive numeral that it is not negative, or not 0."""
    if not isinstance(x := obligation.condition, terms.Comparison) or x.kind == terms.ZERO:
        return False
    match terms.unfolded(x.large), terms.unfolded(x.small):
        case terms.Number(large), terms.Number(small):
            return large > small
    return False
