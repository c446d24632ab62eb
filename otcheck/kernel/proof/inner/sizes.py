"""The sizes at which a statement has its shapes. Its goals need not have all of its steps."""

from collections.abc import Iterator
from itertools import product

from otcheck.kernel.meaning.atom import Field, NoMeaningError
from otcheck.kernel.meaning.atoms.logic import And, Indicator
from otcheck.kernel.meaning.atoms.optimisation import Minimize
from otcheck.kernel.meaning.atoms.series import SeriesIndex
from otcheck.kernel.meaning.atoms.sources import Sized
from otcheck.kernel.meaning.program import Program
from otcheck.kernel.meaning.sizes import is_formula
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.certificate import BOUNDS, needs_of_formula
from otcheck.kernel.proof.inner.formulas import Term, Terms


def needs_of_shapes(terms: Terms, statement: Statement) -> set[tuple[str, str]]:
    """The bounds of Dims within which no array is empty, and the sides of each `and` broadcast."""
    lengths = [size for domain in statement.domains.values() for size in domain._sizes()]
    sources = (step.atom for step in statement.steps if not isinstance(step.atom, SeriesIndex))
    lengths += [atom.size for atom in sources if isinstance(atom, Sized)]
    needs = {need for x in filter(is_formula, lengths) for need in needs_of_formula(statement, x)}
    try:
        for both in _conjunctions_of_arrays(terms, statement):
            terms.shape(_stand_in(terms, terms.of(Indicator(), both)), statement.domains)
    except NoMeaningError:
        needs.update(product(statement.sizes, BOUNDS))
    return needs


def _conjunctions_of_arrays(terms: Terms, statement: Statement) -> Iterator[Term]:
    shapes = Program(statement, {name: x[0] for name, x in statement.sizes.items()}).shapes
    for step, term in zip(statement.steps, terms.read(statement.steps), strict=True):
        if isinstance(step.atom, And) and all(shapes[arg] for arg in step.args):
            yield term


def _stand_in(terms: Terms, root: Term) -> Term:
    """A term of the same shape, without inner problems."""

    def change(term: Term) -> Term:
        if not (isinstance(term.atom, Field) and isinstance(term.args[0].atom, Minimize)):
            return term
        point = {f"x{k}": x for k, x in enumerate(term.args[0].args[:-2])}
        return _stand_in(terms, point.get(term.atom.field, terms.zero))

    return terms.rewritten(terms.like(root), change)
