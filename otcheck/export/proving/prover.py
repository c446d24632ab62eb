"""From the facts at hand to a proposition, and from a proposition to facts. Nothing is searched for
but which fact fits, and at which indices.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from typing import Any, NamedTuple

from otcheck.export import terms
from otcheck.export.printing import applied, outline
from otcheck.export.proving import ring
from otcheck.export.proving.rewriting import Rewriter, Rewritten, Symbolism, singles
from otcheck.export.proving.ring import normal_form
from otcheck.export.terms import (
    KINDS,
    NON_NEGATIVE,
    NON_ZERO,
    POSITIVE,
    ZERO,
    Argument,
    Array,
    Function,
    Kind,
    NotCoveredError,
    Proposition,
    Term,
)
from otcheck.kernel.proof.naming import Block, free_index, same_sort, sort_of
from otcheck.kernel.proof.symbols import Symbols, indices
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.kernel.proof.translator import Place

INDICATOR = Function("indicator")
_RELATIONS = {kind: relation for relation, kind in KINDS.items()}
_WEAKER = {(POSITIVE, NON_NEGATIVE), (ZERO, NON_NEGATIVE), (POSITIVE, NON_ZERO)}
_OF_OPPOSITE = {ZERO: ZERO, POSITIVE: NON_ZERO, NON_ZERO: NON_ZERO}

Rewrite = Callable[["Prover", Any], Rewritten]
Premise = tuple[Kind, Term]


class Fact(NamedTuple):
    """A proof that a term has a sign, whatever the `loose` indices are."""

    kind: Kind
    term: Term
    proof: str
    loose: tuple[int, ...] = ()


class Source(NamedTuple):
    """A fact in normal form. Its proof is a function of the `loose` indices."""

    kind: Kind
    poly: Poly
    proof: Callable[[], str]
    loose: Sequence[int]


def weakened(kind: Kind, wanted: Kind, proof: str) -> str:
    return proof if kind == wanted else applied("weaken", kind, wanted, "eq_refl", proof)


class Prover(Rewriter):
    def __init__(
        self,
        symbols: Symbols,
        variables: Sequence[str],
        theories: Mapping[str, Symbolism],
        rewrites: Mapping[str, Rewrite],
        predicates: Mapping[str, Callable[..., str]],
    ) -> None:
        super().__init__(symbols, variables, theories, rewrites)
        self._predicates = predicates
        self.sources: Sequence[Source] = ()
        self.hypotheses: Sequence[Proposition] = ()
        """Those of the theorem, which Coq has as G0, G1 and so on."""
        self.guards: Sequence[tuple[Proposition, str]] = ()
        """The conditions of the branches that we are in, the outermost first, with their proofs."""

    @contextmanager
    def using(self, sources: Sequence[Source]) -> Iterator[None]:
        outer, self.sources = self.sources, sources
        try:
            yield
        finally:
            self.sources = outer

    # Signs.

    def lemma(self, name: str, arguments: Sequence[Argument], *premises: Premise) -> str:
        """A lemma of the library, applied to its arguments and to proofs of its premises."""
        return applied(name, *map(self.text, arguments), *(self.derive(*x) for x in premises))

    def evident(self, name: str, arguments: Sequence[Argument], *premises: Premise) -> str:
        """The same, where the premises are polynomials whose normal forms show their signs."""
        return applied(name, *map(self.text, arguments), *(self.decide(*x) for x in premises))

    def fact(self, name: str, x: Term, claim: Premise, *premises: Premise) -> Fact:
        """By the lemma about one number whose name has these words."""
        return Fact(*claim, self.lemma(name.replace(" ", "_"), [x], *premises))

    def each(self, kind: Kind, x: Array) -> str:
        """That every entry has the sign."""
        return self.printer.for_each(x, [self.derive(kind, body) for body in x.bodies])

    def derive(self, kind: Kind, x: Term) -> str:
        return self._derive(kind, x, self.guards)

    def _derive(self, kind: Kind, x: Term, guards: Sequence[tuple[Proposition, str]]) -> str:
        y, equality = self.rewritten(x)
        if proof := self.match(kind, y):
            return applied("sign_back", kind, equality, proof) if equality else proof
        if not guards:
            raise NotCoveredError("a step that the export translates otherwise than the kernel")
        *outer, (condition, holds) = guards
        weight, other = INDICATOR(condition), terms.term(int(kind in (POSITIVE, NON_ZERO)))
        proof = self._derive(kind, weight * x + (1 - weight) * other, outer)
        return applied(
            "in_branch", kind, self.text(condition), *map(self.text, (x, other)), holds, proof
        )

    def match(self, kind: Kind, x: Term) -> str | None:
        """A proof of the sign of a polynomial, if that is evident or an instance of a source."""
        poly = normal_form(x)
        if kind != NON_ZERO and self.symbols.holds_by_signs(Relation(poly, _RELATIONS[kind])):
            return self.decide(kind, x)
        if kind == NON_ZERO and self.symbols.holds_by_signs(Relation(poly, ">")):
            return weakened(POSITIVE, kind, self.decide(POSITIVE, x))
        if kind == NON_ZERO and self.symbols.holds_by_signs(Relation(-poly, ">")):
            opposite = applied("signed_opp", POSITIVE, self.decide(POSITIVE, -x))
            return applied("sign_along", kind, applied("Ropp_involutive", self.text(x)), opposite)
        for source in self.sources:
            # A source may rest on a hypothesis that is not at hand.
            with suppress(NotCoveredError):
                if proof := self._from_source(source, kind, x):
                    return proof
        return None

    def _from_source(self, source: Source, kind: Kind, x: Term) -> str | None:
        poly, targets = normal_form(x), sorted(normal_form(x).free)
        if len(source.poly.terms) < len(poly.terms):
            return None
        choices = [
            [j for j in targets if same_sort(i, j)] or [free_index(Block.ARBITRARY, sort_of(i))]
            for i in source.loose
        ]
        for choice in product(*choices):
            names = dict(zip(source.loose, choice, strict=True))
            found, known = source.poly.rename(names), source.kind
            is_direct = found == poly and _implies(known, kind)
            if is_direct or (found == -poly and _implies(_OF_OPPOSITE.get(known), kind)):
                proof = applied(source.proof(), *map(self.printer.index, choice))
                y = ring.instance(source.poly, names)
                if not is_direct:
                    proof, y, known = applied("signed_opp", known, proof), -y, _OF_OPPOSITE[known]
                proof, equality = weakened(known, kind, proof), self.same(y, x)
                return applied("sign_along", kind, equality, proof) if equality else proof
        return None

    def source(self, fact: Fact) -> Source:
        x, equality = self.normal(fact.term)
        proof = applied("sign_along", fact.kind, equality, fact.proof) if equality else fact.proof
        loose = singles(fact.loose)
        claim = f"has_sign {fact.kind} {self.text(x)}"
        stated = self.printer.abstraction(loose, claim, word="forall")
        text = f"({self.printer.abstraction(loose, proof)} : {stated})"
        return Source(fact.kind, normal_form(x), lambda: text, fact.loose)

    # Propositions.

    def show(self, claim: Proposition) -> str:
        match claim := terms.unfolded(claim):
            case terms.Connective(terms.AND, left, right):
                return applied("conj", self.show(left), self.show(right))
            case terms.Quantified(terms.FORALL, at, of):
                return self._for_all(at, of)
            case terms.Predicate(name, arguments):
                return self._predicates[name](self, *arguments)
            case terms.Reduced(to=to):
                other, equivalence = to(self)
                return applied("proj2", equivalence, self.show(other))
        kind, x, equivalence = self._as_sign(claim)
        return applied("proj2", equivalence, self.derive(kind, x))

    def given(self, claim: terms.Predicate) -> str:
        """The name of the hypothesis that says this."""
        wanted = outline(self.printer, claim)
        for number, x in enumerate(self.hypotheses):
            if isinstance(x, terms.Predicate) and outline(self.printer, x) == wanted:
                return f"G{number}"
        raise NotCoveredError(f"a step that needs {claim.name}, which is no hypothesis")

    def facts(self, claim: Proposition, proof: str, loose: tuple[int, ...] = ()) -> Iterator[Fact]:
        """What a proposition says, in the order in which the kernel assumes it."""
        match claim := terms.unfolded(claim):
            case terms.Connective(terms.AND, left, right):
                yield from self.facts(left, applied("proj1", proof), loose)
                yield from self.facts(right, applied("proj2", proof), loose)
            case terms.Quantified(terms.FORALL, at, of):
                inner = applied(proof, *self.printer.elements(at))
                for positions in terms.listed_positions(indices(at)):
                    others = tuple(i for i in indices(at) if i not in positions)
                    for fact in self.facts(of, inner, loose + others):
                        yield self.placed(fact, positions)
            case terms.Reduced(to=to):
                other, equivalence = to(self)
                yield from self.facts(other, applied("proj1", equivalence, proof), loose)
            case _:
                kind, x, equivalence = self._as_sign(claim)
                yield Fact(kind, x, applied("proj1", equivalence, proof), loose)

    def placed(self, fact: Fact, positions: dict[int, int]) -> Fact:
        """The fact, with these values for some indices along listed axes."""
        if not positions:
            return fact
        proof = self.printer.at_positions(positions, fact.proof)
        return fact._replace(term=terms.AtPositions(positions, fact.term), proof=proof)

    def _for_all(self, at: Place, claim: Proposition) -> str:
        proofs = []
        for positions in terms.listed_positions(indices(at)):
            with self.at_positions(positions):
                proofs.append(self.printer.at_positions(positions, self.show(claim)))
        if not positions:
            return self.printer.abstraction(at, proofs[0])
        patterns = (self.printer.pattern(x, terms.listed_length(sort_of(x[0]))) for x in at)
        stated = self.text(terms.Quantified(terms.FORALL, at, claim))
        return f"(ltac:(intros {' '.join(patterns)}; {self.printer.cases(proofs)}) : {stated})"

    def _as_sign(self, claim: Proposition) -> tuple[Kind, Term, str]:
        """A sign, a term, and the proof that the claim holds exactly if the term has the sign."""
        match claim:
            case terms.Comparison(kind, large, small):
                return kind, large - small, self.lemma(f"comparison_as_sign {kind}", [large, small])
            case terms.Encoded(_, kind, number, lemma, arguments):
                texts = (
                    self.printer.element(x) if isinstance(x, tuple) else self.text(x)
                    for x in arguments
                )
                return kind, number, applied(lemma.format(*texts))
        return NON_NEGATIVE, INDICATOR(claim) - 1, self.lemma("condition_as_sign", [claim])


def _implies(known: Kind | None, wanted: Kind) -> bool:
    return known == wanted or (known, wanted) in _WEAKER
