"""Steps as terms, in which a value can be put for a bound variable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from otcheck.kernel.checks import require
from otcheck.kernel.meaning.atom import Atom, NoMeaningError, Size, Step
from otcheck.kernel.meaning.atoms.logic import Compare
from otcheck.kernel.meaning.atoms.optimisation import Minimize
from otcheck.kernel.meaning.atoms.scopes import Binder, BoundVariable
from otcheck.kernel.meaning.atoms.sources import Constant, Variable
from otcheck.kernel.meaning.domains import Domain
from otcheck.kernel.meaning.sizes import is_formula
from otcheck.kernel.meaning.statement import MAX_STEPS, Statement
from otcheck.kernel.proof.certificate import choices
from otcheck.kernel.proof.shapes import Shapes
from otcheck.kernel.proof.theories import StandardSymbols
from otcheck.kernel.proof.translation import Translation
from otcheck.kernel.proof.work import spend


@dataclass(eq=False, repr=False)
class Term:
    """An atom applied to terms. `Terms` makes each once, so equal terms are one object."""

    atom: Atom
    args: tuple[Term, ...]
    free: frozenset[Term] = frozenset()
    """The bound variables that it uses, and does not bind."""
    has_problem: bool = False

    @property
    def operands(self) -> tuple[Term, ...]:
        """Its arguments. That of a bound variable only gives it a shape, and is left out."""
        return () if isinstance(self.atom, BoundVariable) else self.args


class Terms:
    def __init__(self) -> None:
        self._made: dict[tuple[Atom, tuple[Term, ...]], Term] = {}
        self.zero = self.of(Constant(("0",), ()))

    def of(self, atom: Atom, *args: Term) -> Term:
        spend(1)
        if (atom, args) not in self._made:
            term = self._made[atom, args] = Term(atom, args)
            own, results, ordinary = _groups(term)
            term.free = (_free(results) - set(own)) | _free(ordinary)
            if isinstance(atom, BoundVariable):
                term.free = frozenset([term])
            inside = (x.has_problem for x in term.operands)
            term.has_problem = isinstance(atom, Minimize) or any(inside)
        return self._made[atom, args]

    def compare(self, x: Term, relation: str, y: Term) -> Term:
        return self.of(Compare(relation), x, y)

    def read(self, steps: Iterable[Step]) -> list[Term]:
        found: list[Term] = []
        for step in steps:
            found.append(self.of(step.atom, *(found[i] for i in step.args)))
        return found

    def substituted(self, root: Term, values: Mapping[Term, Term]) -> Term:
        """The values have no free variable, so no binder can capture one."""

        @cache
        def visit(term: Term, variables: frozenset[Term]) -> Term:
            if term.free.isdisjoint(variables):
                return term
            if term in variables:
                return values[term]
            own, results, ordinary = _groups(term)
            inside = (visit(x, variables - set(own)) for x in results)
            return self.of(term.atom, *own, *inside, *(visit(x, variables) for x in ordinary))

        return visit(root, frozenset(values))

    def rewritten(self, root: Term, change: Callable[[Term], Term]) -> Term:
        """The term with a change to each part that has a problem, from the inside out."""

        @cache
        def visit(term: Term) -> Term:
            if not term.has_problem:
                return term
            return change(self.of(term.atom, *map(visit, term.args)))

        return visit(root)

    def like(self, root: Term) -> Term:
        """A term of the same shape, without bound variables outside any binder."""
        while root.free:
            root = self.substituted(root, {x: self.like(x.args[0]) for x in root.free})
        return root

    def shape(self, term: Term, domains: Mapping[str, Domain]) -> tuple[Size, ...]:
        """The shape that the term has at every size."""
        steps, places = flattened([self.compare(term, "==", term)])
        for step in steps:
            if not Translation.translates(step.atom.name):
                raise NoMeaningError(step.atom.name)
        statement = Statement(domains, steps)
        general: list[Size] = [*statement.sizes, *filter(is_formula, statement.lengths)]
        shapes = Shapes(StandardSymbols(), statement, choices(statement, general)[0])
        named: dict[object, Size] = {(sort,): size for sort, size in enumerate(general)}
        axes = shapes.axes(places[term])
        if shapes.long_enough or not all(isinstance(x, int) or x in named for x in axes):
            raise NoMeaningError("an inner problem over arrays of this shape")
        return tuple(x if isinstance(x, int) else named[x] for x in axes)


def _groups(term: Term) -> tuple[tuple[Term, ...], tuple[Term, ...], tuple[Term, ...]]:
    """The variables that it binds, the arguments in which it does, and its other arguments."""
    args = term.args
    own, results = term.atom.groups(len(args)) if isinstance(term.atom, Binder) else (0, 0)
    return args[:own], args[own : own + results], args[own + results :]


def _free(terms: Iterable[Term]) -> frozenset[Term]:
    return frozenset().union(*(x.free for x in terms))


def below(roots: Iterable[Term], parts: Callable[[Term], Iterable[Term]]) -> list[Term]:
    """The roots and all that `parts` leads to, each after its own parts."""
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in found:
            for part in parts(term):
                visit(part)
            found[term] = None

    for root in roots:
        visit(root)
    spend(len(found))
    return list(found)


def subterms(*roots: Term) -> list[Term]:
    return below(roots, lambda term: term.operands)


def variables(*roots: Term) -> set[str]:
    return {x.atom.label for x in subterms(*roots) if isinstance(x.atom, Variable)}


def flattened(roots: Iterable[Term]) -> tuple[tuple[Step, ...], dict[Term, int]]:
    """The steps of some terms, and the position of each."""
    places = {x: k for k, x in enumerate(below(roots, lambda term: term.args))}
    require(len(places) <= MAX_STEPS, "a goal has too many steps.")
    return tuple(Step(x.atom, tuple(places[y] for y in x.args)) for x in places), places
