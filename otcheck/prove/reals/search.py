"""The search for a proof: logic and side conditions first, then the methods for an inequality."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from flint import fmpq

from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atom import NoMeaningError
from otcheck.kernel.proof.reals.forms import MAX_TERMS, Application, Form, Variable
from otcheck.kernel.proof.reals.regions import NotEvidentError, Purpose, Region, SignFact
from otcheck.kernel.proof.reals.rules import RealGoal, compare
from otcheck.kernel.proof.reals.signs import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
    times,
)
from otcheck.kernel.proof.reals.terms import leaf
from otcheck.prove.reals import (
    assumptions,
    boxes,
    calculus,
    identities,
    naming,
    orderings,
    products,
    rewriting,
)
from otcheck.prove.reals.landmarks import with_the_same_sign
from otcheck.prove.reals.polynomials import fresh_name, is_circular, is_special, linear_in, varying
from otcheck.prove.reals.prover import Prover
from otcheck.prove.reals.samples import ends, samples
from otcheck.prove.reals.tree import (
    OpenError,
    ProofTree,
    RealTactic,
    apply,
    attempt,
    briefly,
    first,
    found,
)

MAX_DEPTH = 18
"""How many methods may be applied one inside another."""
MAX_EASY_DEGREE = 4
"""Up to this degree, products of facts serve as well as an elimination of other variables."""
FEW_TERMS = 100
"""The base of a power that would have more terms is given a name at once."""


@dataclass(frozen=True)
class RealSearch(Prover):
    """The tactic that tries everything."""

    open: tuple[tuple[Form, Signs, tuple[SignFact, ...]], ...] = ()
    """The inequalities whose proofs it is inside, each with the facts of its region."""
    has_derived: bool = False
    """Whether the consequences of the assumptions have been added to them."""
    may_homogenise: bool = True

    def from_the_top(self, goal: RealGoal) -> ProofTree:
        """Proves a whole statement. High powers of sums are expanded only if that is easy."""
        terms = naming.largest_expansion(goal)
        named = partial(naming.with_named_bases, self)
        share = 0.9 if terms > MAX_TERMS else 0.4
        if terms > FEW_TERMS and (tree := attempt(goal, named, share)):
            return tree
        try:
            return self(goal)
        except OpenError as error:
            is_worth_trying = 0 < terms <= FEW_TERMS and not error.seems_false
            if is_worth_trying and (tree := attempt(goal, named)):
                return tree
            raise

    def __call__(self, goal: RealGoal) -> ProofTree:
        goal.region.algebra.spend(5)
        try:
            return apply(goal, "evident")
        except NotEvidentError as error:
            gap = error
        except RejectedError:
            # An operation without a value is harmless only if the region is empty.
            if tree := briefly(goal, self._contradiction, 5_000):
                return tree
            raise
        if not gap.form.variables <= goal.region.names:
            raise NoMeaningError("a series with a condition on its index")
        if gap.purpose is Purpose.FLOOR:
            return apply(goal, "whole_part", self, term=gap.form, new=fresh_name(goal.region))
        if self.may_homogenise and (f := _numerator_to_homogenise(goal.region, gap)):
            return replace(self, may_homogenise=False)._homogenised(goal, f, gap.signs)
        if tree := self._by_an_equation(goal):
            return tree
        if goal.claim.operation == "both":
            return apply(goal, "conjunction", self)
        if gap.purpose is Purpose.BRANCH:
            return self.deciding(goal, gap.form, gap.signs)
        if not goal.region.signs(gap.form) & gap.signs:
            return self._contradiction(goal)
        if goal.claim.operation == "sign" and _has_value(goal):
            return self._comparison(goal)
        if gap.purpose is Purpose.CONCLUSION:
            return self.having(goal, gap.form, gap.signs)
        return self.side_condition(goal, gap.form, gap.signs)

    def _homogenised(self, goal: RealGoal, f: Form, signs: Signs) -> ProofTree:
        """Goes on from the sign of f, if a way that keeps its symmetry proves it, or without."""
        lemma = compare(goal.region, f, signs)
        ways = [(way, 0.06) for way in assumptions.by_ratios(self, lemma)]
        ways.append((partial(assumptions.homogenised, self), 0.35))
        for way, share in ways:
            if tree := attempt(lemma, way, share):
                return apply(goal, "have", [found(tree), self], term=f, signs=signs)
        return self(goal)

    def _by_an_equation(self, goal: RealGoal) -> ProofTree | None:
        """Removes a variable that an equation determines, or splits a product that is 0."""
        region = goal.region
        for g, _ in region.facts:
            if not region.signs(g):
                return apply(goal, "cases", self, term=g, signs=ZERO)
            if region.signs(g) != ZERO:
                continue
            factors = [_radicand(h) for h, _ in g.factors[1]]
            if any(region.signs(h) == ZERO for h in factors):
                for h in (h for h in factors if region.signs(h) == ZERO):
                    if solved := _solved(region, h):
                        name, value = solved
                        return apply(goal, "replace_variable", self, variable=name, term=value)
            elif open_factors := [h for h in factors if 0 in region.signs(h)]:
                return apply(goal, "cases", self, term=open_factors[0], signs=ZERO)
        return None

    def _contradiction(self, goal: RealGoal) -> ProofTree:
        """Shows that the region is empty, by proving 0 > 0 on it."""
        if samples(goal.region).count:
            raise OpenError(goal, seems_false=True)
        methods = (products.contradiction, boxes.bisect, self._in_whole_cases, products.squares)
        absurd = partial(first, tactics=methods)
        return apply(goal, "have", [absurd, self], term=leaf(0), signs=POSITIVE)

    def _by_contradiction(self, goal: RealGoal) -> ProofTree:
        """Where f has the wrong sign, intervals may show that an assumption fails."""
        f, signs = goal.comparison()
        absurd = partial(
            apply, rule="have", tactics=[boxes.bisect, self], term=leaf(0), signs=POSITIVE
        )
        by_cases = partial(apply, rule="cases", tactics=[self, absurd], term=f, signs=signs)
        if tree := briefly(goal, by_cases, 1_500):
            return tree
        raise OpenError(goal)

    def _comparison(self, goal: RealGoal) -> ProofTree:
        f, signs = goal.comparison()
        seen = samples(goal.region).seen(f)
        if not seen <= signs:
            raise OpenError(goal, seems_false=True)
        if signs == NONZERO and len(seen) == 2:
            # It has a zero between its two signs, unless the region falls apart there.
            return apply(goal, "cases", self, term=f, signs=ZERO)
        if signs == ZERO:
            return self.having(goal, f, NONNEGATIVE, lambda g: self.having(g, -f, NONNEGATIVE))
        if signs == NONZERO:
            return first(goal, [partial(self.having, form=f, signs=s) for s in _sides(seen)])
        if signs <= NONPOSITIVE:
            return self.having(goal, -f, times(signs, NEGATIVE))
        key = (f, signs, goal.region.facts)
        if len(self.open) >= MAX_DEPTH or key in self.open:
            raise OpenError(goal)
        if not self.has_derived and (facts := _consequences(goal.region, f)):
            return assumptions.having(facts, RealSearch(self.open, True, self.may_homogenise), goal)
        deeper = RealSearch((*self.open, key), self.has_derived, self.may_homogenise)
        if tactic := self._by_factors(goal, f, signs):
            return first(goal, chain(deeper._before_factors(goal, f), [tactic]), share=1)
        return first(goal, deeper._methods(goal, f, signs))

    def _before_factors(self, goal: RealGoal, f: Form) -> Iterator[RealTactic]:
        """Quick ways for an f whose factors may be harder than f, as those of xⁿ − yⁿ are."""
        is_high = f.above.total_degree() > 2 * MAX_EASY_DEGREE and len(f.above) <= 4
        yield products.cancelling
        if varying(f) or is_high:
            yield from calculus.by_slopes(self, goal, evident=True)
        if len(f.variables) == 1 and any(s.kind == "exp" for s in varying(f.parts[1])):
            yield _by_few_boxes
        if is_high and len(f.above) == 2 and f.below == 1 and not varying(f):
            yield partial(first, tactics=[partial(rewriting.in_logarithms, self)], share=0.25)

    def _by_factors(self, goal: RealGoal, f: Form, signs: Signs) -> RealTactic | None:
        """Settles the sign of one factor at a time."""
        region, points = goal.region, samples(goal.region)
        factors = sorted(f.factors[1], key=lambda pair: (len(varying(pair[0])), len(pair[0].above)))
        if len(factors) == 1 and factors[0][1] == 1:
            return None
        unknown = [(g, k) for g, k in factors if k % 2 and NONZERO <= region.signs(g)]
        if signs == POSITIVE and not unknown:
            unknown = [(g, k) for g, k in factors if k > 0 and 0 in region.signs(g)]
        if not unknown:
            numerator, denominator = f.parts
            if denominator.rational is None and len(side := region.signs(denominator) - ZERO) == 1:
                return partial(self.having, form=numerator * min(side), signs=signs)
            return None
        g = unknown[0][0]
        if len(unknown) == 1 and unknown[0][1] % 2:
            side = region.signs(f / g) - ZERO
            if len(side) == 1:
                return partial(self.having, form=g * min(side), signs=signs)
        if len(seen := points.seen(g)) == 1:
            return partial(self.having, form=g * min(seen), signs=signs)
        if NONZERO <= region.signs(g):
            simpler = with_the_same_sign(region, g) or g
            return partial(apply, rule="cases", tactics=self, term=simpler, signs=NONNEGATIVE)
        return partial(apply, rule="cases", tactics=self, term=g, signs=ZERO)

    def _methods(self, goal: RealGoal, f: Form, signs: Signs) -> Iterator[RealTactic]:
        """For an irreducible polynomial in symbols, the cheap and the readable first."""
        several = 1 < len(f.variables) <= calculus.MAX_VARIABLES
        polynomial = len(f.variables) != 1 and not varying(f)
        affine = any(linear_in(f, symbol) for symbol in f.symbols if symbol.variables)
        special = any(map(is_special, varying(f)))
        yield products.cancelling
        if special:
            yield from identities.rewritings(self, goal, simpler=True)
            if not samples(goal.region).seen(f):
                yield partial(identities.expanded, self)
                yield from identities.rewritings(self, goal, simpler=False)
        if any(varying(g) and g.variables & f.variables for g, _ in goal.region.facts):
            yield self._by_contradiction
            yield partial(first, tactics=assumptions.contrapositives(self, goal), share=0.2)
        if signs == NONNEGATIVE and several and goal.region.is_whole(f):
            rounded = partial(apply, rule="rounding", tactics=self)
            yield partial(first, tactics=[rounded], share=0.2)
        if signs == POSITIVE:
            yield partial(rewriting.off_the_edges, self)
        yield from rewriting.simplifications(self, goal, f)
        if _is_trigonometric(f) and not _is_bounded(goal.region, f):
            yield partial(identities.expanded, self)
            yield partial(products.squares, levels=(0, 2))
            yield partial(rewriting.without_a_root, self)
        if len(f.variables) == 1:
            yield from calculus.on_a_line(self, goal)
        if polynomial:
            yield partial(orderings.ordered, self, rounds=1)
            yield partial(products.squares, levels=(0,))
        if several and (affine or not polynomial):
            yield from rewriting.without_zero_masses(self, goal, f)
            yield from calculus.by_slopes(self, goal)
        yield from rewriting.transformations(self, goal, f)
        if several and not polynomial:
            yield from calculus.by_limits(self, goal)
        if several:
            yield boxes.bisect
        if special:
            yield partial(identities.expanded, self)
            yield from identities.rewritings(self, goal, simpler=False)
        yield self._in_whole_cases
        yield partial(products.squares, levels=(1, 2) if polynomial else (0,))
        yield partial(orderings.ordered, self, rounds=4)
        if several and polynomial and not affine:
            yield from calculus.by_slopes(self, goal)

    def _in_whole_cases(self, goal: RealGoal) -> ProofTree:
        """Takes the least value of a whole variable apart, or each value if there are few."""
        region, f = goal.region, goal.comparison()[0]
        for name in sorted((f.variables or region.names) & region.whole - set(region.values)):
            low, high = ends(region, name)
            if low < high and abs(low) < 1e9:
                middle = (low + high) // 2 if high - low <= 40 else low
                return apply(goal, "whole_cases", self, variable=name, point=fmpq(int(middle)))
        raise OpenError(goal)


def _radicand(p: Form) -> Form:
    """u, if p is a root of u. Otherwise p itself."""
    return p.alone.argument if isinstance(p.alone, Application) and p.alone.kind == "root" else p


def _solved(region: Region, p: Form) -> tuple[str, Form] | None:
    """A variable in which p = 0 is a linear equation, and its solution."""
    for symbol in reversed(p.symbols):
        if isinstance(symbol, Variable) and (parts := linear_in(p, symbol)):
            constant, coefficient = parts
            if 0 not in region.signs(coefficient):
                return symbol.name, -constant / coefficient
    return None


def _by_few_boxes(goal: RealGoal) -> ProofTree:
    """Decaying exponentials have far better enclosures before the denominator is cleared."""
    if tree := briefly(goal, boxes.bisect, min(goal.region.algebra.budget // 4, 25_000)):
        return tree
    raise OpenError(goal)


def _numerator_to_homogenise(region: Region, gap: NotEvidentError) -> Form | None:
    """A polynomial with the sign of the conclusion, if an equation can make it homogeneous."""
    if gap.purpose is not Purpose.CONCLUSION or gap.signs not in (POSITIVE, NONNEGATIVE):
        return None
    numerator, denominator = gap.form.parts
    if not assumptions.scaling_equation(region, numerator):
        return None
    side = region.signs(denominator)
    return numerator * min(side) if side in (POSITIVE, NEGATIVE) else None


def _consequences(region: Region, f: Form) -> list[assumptions.Consequence]:
    found = assumptions.squared_facts(region, f)
    if varying(f) or f.variables & region.whole or f.above.total_degree() > MAX_EASY_DEGREE:
        found += assumptions.projections(region, f)
    return found


def _is_trigonometric(f: Form) -> bool:
    """Whether f is a polynomial in sines and cosines, and in variables that are in no angle."""
    angles = frozenset[str]().union(*(s.variables for s in varying(f)))
    bare = {s.name for s in f.symbols if isinstance(s, Variable)}
    return bool(angles) and all(map(is_circular, varying(f))) and angles.isdisjoint(bare)


def _is_bounded(region: Region, f: Form) -> bool:
    return all(math.isfinite(end) for name in f.variables for end in ends(region, name))


def _sides(seen: Signs) -> list[Signs]:
    return [seen] if seen else [POSITIVE, NEGATIVE]


def _has_value(goal: RealGoal) -> bool:
    try:
        goal.comparison()
    except RejectedError:
        return False
    return True
