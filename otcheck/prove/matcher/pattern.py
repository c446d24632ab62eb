"""A lemma in index notation of its own, with its variables as the unknowns."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import certificate, work
from otcheck.kernel.proof.goals import Goal, Setting, described
from otcheck.kernel.proof.naming import is_size
from otcheck.kernel.proof.symbols import NON_NEGATIVE
from otcheck.kernel.proof.terms import Poly, Relation, Term
from otcheck.prove.matcher import pieces
from otcheck.prove.matcher.pieces import COMMON, RELATION, Mark, Piece, applied, scalar


class Pattern:
    """It is shared by all goals, so the work of making it counts towards none."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        free = [name for name in statement.domains if name not in statement.sizes]
        signs = {name: certificate.best_sign(statement, name) for name in free}
        self.setting = Setting(
            statement, certificate.choices(statement, [*statement.sizes])[0], signs
        )
        self.symbols = self.setting.symbols
        self.variables = {
            term[0][0]: name
            for name in free
            for entry in self.setting.parameters[name].entries
            for term in entry.terms
        }
        """The name of each unknown, by its symbol."""
        self.laws = {x for x, name in self.variables.items() if self._is_law(name)}
        """The unknowns that sum to 1 along their last axis."""
        self._unknowns: dict[int, frozenset[int]] = {}
        self._unknowns_in: dict[Term | Piece, frozenset[int]] = {}
        goals = [goal for goal in self.setting.goals([]) if goal.is_conclusion]
        self.conclusions = [self._conclusion(goal) for goal in goals]

    @cached_property
    def written(self) -> list[Piece]:
        """The steps of which the normal form keeps no trace."""
        with work.limited():
            steps = pieces.written(self.setting.translation({}))
            return self.in_order([x for x in steps if x.mark.startswith("written")])

    def _is_law(self, name: str) -> bool:
        rules = {rule.name for rule in described(self.statement.domains[name]).constraints}
        return "rows" in rules or ("mass" in rules and len(self.setting.parameters[name].axes) == 1)

    def _conclusion(self, goal: Goal) -> "Conclusion":
        side = 0 if goal.claim.kind == "==" else 1
        assumptions = [hypothesis.relation for hypothesis in goal.hypotheses]
        anchors = self.in_order(
            pieces.distinct(pieces.of_poly(self.symbols, goal.claim.poly, side))
        )
        lengths = [x for assumption in assumptions for x in self._lengths(assumption.poly)]
        assumed = [x for y in assumptions for x in pieces.of_poly(self.symbols, y.poly, 0)]
        inner = pieces.within(self.symbols, anchors)
        others = self.in_order(pieces.distinct([*inner, *assumed]))
        marks = frozenset(x.mark for x in (*anchors, *self.in_order(inner))) - {"inverse"}
        return Conclusion(goal.claim, assumptions, anchors + lengths, others, marks)

    def _lengths(self, assumption: Poly) -> Iterator[Piece]:
        """Where x <= a² is assumed, a goal is apt to have √x in the place of a."""
        for term, c in assumption.terms.items():
            if len(term) == 1 and term[0][1:] == ((), 2) and term[0][0] in self.variables:
                if not self.statement.sizes:
                    yield Piece("root 2", (scalar(Poly([(term, 1)])),))
                elif c > 0 and self.symbols.signs[term[0][0]] >= NON_NEGATIVE:
                    yield Piece("root 2", (scalar(Poly([(term, 1)]) - assumption * (1 / c)),))

    def in_order(self, found: list[Piece]) -> list[Piece]:
        """Those with a variable, first the ones that leave the least to guess."""

        def doubt(piece: Piece) -> tuple[bool, int, int, int]:
            terms = [len(x.terms) - 1 for x in piece.polys]
            factors = [len(term) - 1 for x in piece.polys for term in x.terms]
            return piece.mark in COMMON, sum(terms), -len(self.unknowns_of(piece)), sum(factors)

        return sorted((x for x in found if self.unknowns_of(x) & self.variables.keys()), key=doubt)

    def unknowns_of(self, piece: Piece) -> frozenset[int]:
        if (found := self._unknowns_in.get(piece)) is None:
            parts = [self.unknowns(t) for x in piece.polys for t in x.terms]
            found = self._unknowns_in[piece] = frozenset[int]().union(*parts)
        return found

    def unknowns(self, term: Term) -> frozenset[int]:
        """The variables and the sizes in a term, at any depth."""
        if (found := self._unknowns_in.get(term)) is None:
            parts = [self._of_symbol(symbol) for symbol, _, _ in term]
            found = self._unknowns_in[term] = frozenset[int]().union(*parts)
        return found

    def _of_symbol(self, symbol: int) -> frozenset[int]:
        if symbol not in self._unknowns:
            found = frozenset[int]()
            if symbol in self.variables or is_size(symbol):
                found = frozenset([symbol])
            elif meaning := self.symbols.meanings[symbol]:
                arguments = self.symbols.definitions[meaning.definition].arguments
                found = self.unknowns_of(Piece("", arguments))
            self._unknowns[symbol] = found
        return self._unknowns[symbol]

    def has_function(self, term: Term) -> bool:
        return any(applied(self.symbols, f) and self.unknowns((f,)) for f in term)


@dataclass(frozen=True, eq=False)
class Conclusion:
    claim: Relation
    assumptions: list[Relation]
    anchors: list[Piece]
    """The outermost functions of the claim."""
    others: list[Piece]
    """Those within them, and those of the assumptions."""
    marks: frozenset[Mark]
    """The functions of the claim, at any depth."""

    @cached_property
    def whole(self) -> Piece:
        return relation_piece(self.claim.poly, frozenset())

    @cached_property
    def assumed(self) -> list[Piece]:
        return [relation_piece(x.poly, frozenset(x.poly.free)) for x in self.assumptions]


def relation_piece(x: Poly, loose: frozenset[int]) -> Piece:
    return Piece(RELATION, (scalar(x),), loose)


@lru_cache(maxsize=1024)
def pattern_of(statement: Statement) -> Pattern | None:
    """None for a lemma that has no translation, or whose variables no values can be given for."""
    if any(domain.parameter_name for domain in statement.domains.values()):
        return None
    try:
        with work.limited():
            return Pattern(statement)
    except (NoMeaningError, RejectedError):
        return None
