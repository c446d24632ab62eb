"""A proof by the rule for inner problems, in words."""

from collections.abc import Callable, Iterator, Sequence

from otcheck.errors import InputError
from otcheck.kernel.meaning.atom import Field
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof.check import Theorem
from otcheck.kernel.proof.inner.formulas import Term, flattened, variables
from otcheck.kernel.proof.inner.rule import BEST, COMPACT, RIVAL, Derivation, Goal, Move
from otcheck.notation.quotation import Quoter

Describe = Callable[[Statement, Theorem], Sequence[str]]


def quoted(goal: Goal, term: Term) -> str:
    """As it is typeset, with the goal's variables."""
    is_number = term.atom.gives is goal.terms.zero.atom.gives
    steps, places = flattened([goal.terms.compare(term, "==", term) if is_number else term])
    try:
        return Quoter(Statement(goal.domains, steps))(places[term])
    except InputError:
        return "a formula"


def describe(clauses: Sequence[Derivation], inner: Describe) -> Iterator[str]:
    """The proofs of the side goals stand under their step. Those of finite values are left out."""
    for number, clause in enumerate(clauses, 1):
        if len(clauses) > 1:
            yield f"Clause {number}:"
        yield from _lines(clause, inner)
    yield "So the statement holds. ∎"


def _lines(derivation: Derivation, inner: Describe) -> Iterator[str]:
    for move, goal, sides in derivation.moves:
        yield _sentence(move, goal, derivation.statement.variables_of[-1])
        for side in sides:
            yield from (f"  {line}" for line in _lines(side, inner))
    statement = derivation.statement
    quote = Quoter(statement)
    conclusions = [
        x.conclusion for x in statement.clauses if not _is_finite(statement, x.conclusion)
    ]
    if conclusions:
        yield f"Then {' and '.join(map(quote, conclusions))}:"
        yield from (f"  {line.removesuffix(' ∎')}" for line in inner(statement, derivation.theorem))


def _is_finite(statement: Statement, condition: int) -> bool:
    """Whether it says that x − x = 0."""
    sides = [statement.steps[k] for k in statement.steps[condition].args]
    return bool(sides) and sides[0].atom.name == "subtract" and len(set(sides[0].args)) == 1


def _sentence(move: Move, goal: Goal, used: frozenset[str]) -> str:
    problem = quoted(goal, goal.terms.of(Field("value"), move.problem))
    point = ", ".join(quoted(goal, x) for x in move.point)
    if move.rule == RIVAL:
        return f"The point {point} does no better than {problem}, as it is feasible."
    own = goal.optima[move.problem].point
    names = ", ".join(quoted(goal, x) for x in own)
    if move.rule == BEST:
        value = quoted(goal, goal.optima[move.problem].value)
        named = f" Let {names} attain it." if variables(*own) & used else ""
        return f"{problem} is {value}, which {point} attains and no feasible point betters.{named}"
    if move.rule == COMPACT:
        reason = "by Weierstrass's theorem"
    else:
        reason = "by Frank and Wolfe's theorem, as it is bounded and piecewise quadratic"
    return f"Let {names} attain {problem}, {reason}; {point} is feasible."
