"""The kernel's rules, as proofs of claims.

A claim need not be written as the kernel's goal is: the statement's is printed from its atoms. So
a rule about a comparison proves the sign of the kernel's normal form. The claim is then evident.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from otcheck.export.reals import syntax
from otcheck.export.reals.bisection import attempts
from otcheck.export.reals.proofs import (
    COMPUTED,
    Argument,
    Block,
    Equal,
    Holds,
    Proof,
    Signed,
    by,
    listed,
)
from otcheck.export.reals.segments import Segment, conditions
from otcheck.export.reals.situation import Preparation, Situation, is_integral
from otcheck.export.reals.steps import ContradictionError, GapError, Steps
from otcheck.export.reals.syntax import Claim, Formula, all_of, formula, has, integer, margins
from otcheck.export.reals.values import Evaluator
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.proof.reals import Inference
from otcheck.kernel.proof.reals.certificate import Cut
from otcheck.kernel.proof.reals.meaning import finite
from otcheck.kernel.proof.reals.regions import NotEvidentError, Region
from otcheck.kernel.proof.reals.signs import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    Signs,
    plus,
    times,
)
from otcheck.kernel.proof.reals.terms import RealTerm, leaf


def prove(
    here: Situation, claim: Claim, inference: Inference, prepare: Preparation = tuple
) -> Holds:
    """The claim must follow from the goal of the inference, on its region."""
    region = inference.goal.region
    try:
        prepare()
        here.enter(region)
        if proof := here.evident(region, claim):
            return proof
        if inference.rule not in RULES:
            raise GapError(f"the rule {inference.rule}")
        return RULES[inference.rule](_Rule(here, claim, inference), **inference.arguments)
    except ContradictionError as contradiction:
        return here.steps.holds(claim, by("by_contradiction", contradiction.proof))


class _Rule:
    """Each public method is a rule, with the arguments that the certificate gives it."""

    def __init__(self, here: Situation, claim: Claim, inference: Inference) -> None:
        self.here, self.claim, self.goal, self.premises = (
            here,
            claim,
            inference.goal,
            inference.premises,
        )
        self.steps, self.spell, self.known = here.steps, here.spelling, here.known
        self.value = here.evaluator(self.goal.region)

    def _term(self, term: RealTerm) -> Formula:
        """The formula of its normal form."""
        return self.value(self.spell.term(term)).proof.right

    def _subject(self) -> tuple[Formula, Signs]:
        """The kernel's goal is that this has these signs."""
        f, signs = self.goal.comparison()
        with suppress(GapError):
            self.value(self.spell(f))
        return self.spell(f), signs

    def _premise(self, signs: Signs, x: Formula, number: int = 0) -> Signed:
        return self.steps.as_signed(prove(self.here.inner(), has(signs, x), self.premises[number]))

    def _conclude(self, fact: Signed) -> Holds:
        self.known.learn(fact)
        return self.here.evident(self.goal.region, self.claim) or self.evident()

    def _case(
        self, signs: Signs, x: Formula, finish: Callable[[Situation, Signed], Holds]
    ) -> Block:
        steps = self.steps.inner()
        hypothesis = steps.assume(Signed(steps.scope, formula=x, signs=signs))
        return Block(steps.scope, finish(self.here.inner(steps), hypothesis))

    # Logic.

    def evident(self) -> Holds:
        self.here.refute()
        if self.claim.head in ("Has", "Compare"):
            # With roots, one value has several normal forms. The sign may show in the kernel's.
            with suppress(GapError, RejectedError):
                x, signs = self._subject()
                own = self.spell(self.value(self.claim.subject).form)
                self.known.learn(self.known.restated(self.known.need(signs, x), own))
                if proof := self.here.evident(self.goal.region, self.claim):
                    return proof
        return self._by_values(self.claim)

    def _by_values(self, claim: Claim) -> Holds:
        """A claim that is evident once it is seen that a formula, such as x - x, is an integer."""
        if proof := self.here.evident(self.goal.region, claim):
            return proof
        if claim.head == "And":
            return self.steps.holds(claim, by("both", *map(self._by_values, claim.claims)))
        if claim.head == "Implies":
            return self.steps.holds(claim, by("regardless", self._by_values(claim.claims[1])))
        if claim.head == "IsWhole" and (x := self.value(claim.subject).proof).right.head == "Int":
            return self.steps.holds(claim, by("whole_by_value", x))
        raise GapError("a claim that the kernel finds evident")

    def conjunction(self) -> Holds:
        return self._conjunct(self.claim)

    def _conjunct(self, claim: Claim) -> Holds:
        """Each part follows from one of the premises."""
        if claim.head == "And":
            return self.steps.holds(claim, by("both", *map(self._conjunct, claim.claims)))
        gaps = []
        for premise in self.premises:
            try:
                return prove(self.here.inner(), claim, premise)
            except GapError as gap:
                gaps.append(gap)
        raise next((gap for gap in gaps if "evident" not in str(gap)), gaps[0])

    def cases(self, term: RealTerm, signs: Signs) -> Holds:
        x = self._term(term)

        def side(signs: Signs, premise: Inference) -> Block:
            return self._case(
                signs,
                x,
                lambda there, fact: prove(
                    there, self.claim, premise, lambda: there.known.learn(fact)
                ),
            )

        blocks = map(side, (signs, ANY - signs), self.premises)
        return self.steps.holds(self.claim, by("by_cases", signs, x, *blocks))

    def whole_cases(self, variable: str, point: fmpq) -> Holds:
        x = self.spell.variable(variable)
        gap = x - int(point.floor())

        def below(there: Situation, fact: Signed) -> Holds:
            value = there.evaluator(self.goal.region)
            return prove(there, self.claim, self.premises[0], lambda: value.learn(fact))

        def above(there: Situation, fact: Signed) -> Holds:
            def prepare() -> None:
                rounded = _rounded(there, gap - 1, there.known.restated(fact, gap - 1 + 1))
                there.evaluator(self.goal.region).learn(rounded)

            return prove(there, self.claim, self.premises[1], prepare)

        blocks = self._case(NONPOSITIVE, gap, below), self._case(POSITIVE, gap, above)
        return self.steps.holds(self.claim, by("by_cases", NONPOSITIVE, gap, *blocks))

    def rounding(self) -> Holds:
        f, _ = self._subject()
        return self._conclude(_rounded(self.here, f, self._premise(POSITIVE, f + 1)))

    def forget(self, term: RealTerm) -> Holds:
        return prove(self.here, self.claim, self.premises[0])

    def have(self, term: RealTerm, signs: Signs) -> Holds:
        self.known.learn(self._premise(signs, self._term(term)))
        return prove(self.here, self.claim, self.premises[1])

    # Variables.

    def replace_variable(self, variable: str, term: RealTerm) -> Holds:
        there = self.here.inner()
        equality = _equality(
            self.steps, self.value, self.spell.variable(variable), self.spell.term(term)
        )
        return prove(
            there,
            self.claim,
            self.premises[0],
            lambda: _replace(there, self.goal.region, equality, term),
        )

    def change(self, variable: str, term: RealTerm, new: str, definition: RealTerm) -> Holds:
        named, name = self._term(definition), self.spell.variable(new)
        steps = self.steps.inner(moves=True)
        agree = steps.assume(Proof(steps.scope))
        naming = steps.assume(Equal(steps.scope, left=name, right=named))
        there = self.here.moved(steps, name, agree)
        for x, proof in self.here.replaced.items():
            there.replaced[x] = steps.equal(
                x, proof.right, by("equal_kept", agree, proof, COMPUTED)
            )

        def prepare() -> None:
            region = replace(self.goal.region, names=self.goal.region.names | {new})
            defined = there.inner()
            defined.replaced[name] = naming
            equality = _equality(
                steps,
                defined.evaluator(region),
                self.spell.variable(variable),
                self.spell.term(term),
            )
            there.known.learn(steps.backward(naming, there.known.signs_of(named)))
            region = region.assuming(
                region.algebra.variable(new), region.signs(self.spell.form(named))
            )
            _replace(there, region, equality, term)

        block = Block(steps.scope, prove(there, self.claim, self.premises[0], prepare))
        return self.steps.holds(self.claim, by("by_naming", *name.data, named, block, COMPUTED))

    # Algebra.

    def scale(self, term: RealTerm) -> Holds:
        f, signs = self._subject()
        factor = self.value.need(POSITIVE, self._term(term))
        x = f * factor.formula
        scaled = self.known.restated(self._premise(signs, self.spell(self.spell.form(x))), x)
        return self._conclude(self.steps.by_shape(f, [scaled, factor], [f]))

    def identity(self, name: str, operands: Sequence[RealTerm], term: RealTerm) -> Holds:
        f, signs = self._subject()
        equation = _identity(self.steps, self.value, name, *map(self._term, operands))
        normal = self.value(equation.left).proof
        zero = self.steps.forward(
            self.steps.backward(equation, self.steps.by_shape(integer(0), [])), normal
        )
        multiple = self._term(term) * zero.formula
        larger = self._premise(signs, self.spell(self.spell.form(f + multiple)))
        return self._conclude(self.known.derived(f, larger.formula - multiple, [larger, zero]))

    def logarithms(self, term: RealTerm) -> Holds:
        f, signs = self._subject()
        a = self._term(term)
        b = self.spell(self.spell.form(a - f))
        sides = (self._premise(POSITIVE, x) for x in (a, b))
        reason = by("ln_order", *sides, self._premise(signs, formula("Ln", a) - formula("Ln", b)))
        return self._conclude(self.steps.signed(signs, a - b, reason))

    def exponentials(self) -> Holds:
        f, signs = self._subject()
        premise = self._premise(signs, formula("Exp", f) - 1)
        return self._conclude(self.steps.signed(signs, f, by("exp_order", premise)))

    def combination(self, products: Sequence[Sequence[RealTerm]]) -> Holds:
        f, _ = self._subject()
        rows = [[self._term(term) for term in row] for row in products]
        shape = syntax.total(syntax.product([square**2, *factors]) for square, *factors in rows)
        return self._conclude(
            self.known.derived(f, shape, [self.known.signs_of(x) for row in rows for x in row])
        )

    # Analysis.

    def closure(self, term: RealTerm) -> Holds:
        _, signs = self._subject()
        x = self.spell.term(term)
        return self._conclude(self.steps.forward(self._premise(signs, x), self.value(x).proof))

    def mean_value(self, variable: str, term: RealTerm, start: Signs, slope: Signs) -> Holds:
        f, signs = self._subject()
        x, a = self.spell.variable(variable), self._term(term)
        segment = Segment(self.here, x, a)
        closed, inside = (self.premises[k].goal.region for k in (0, 1))
        continuous, smooth = (all_of(conditions(f, x, is_smooth)) for is_smooth in (False, True))

        def block(is_open: bool, claim: Claim, premise: Inference, *given: Claim) -> Block:
            there, prepare = segment.situation(is_open, inside if is_open else closed, given)
            return Block(there.steps.scope, prove(there, claim, premise, prepare))

        def at_start(premise: Inference) -> Block:
            there, on_segment = segment.situation(False, closed, [continuous])
            equality = there.steps.assume(Equal(there.steps.scope, left=x, right=a))

            def prepare() -> None:
                on_segment()
                there.known.learn(there.steps.signed(ZERO, x - a, by("sign_by_equal", equality)))
                if variable in premise.goal.region.values:
                    _replace(there, closed, equality, leaf(self.spell.form(a)))

            return Block(there.steps.scope, prove(there, has(start, f), premise, prepare))

        rise = has(slope, syntax.derivative(f, *x.data))
        blocks = [
            block(False, continuous, self.premises[0]),
            block(True, smooth, self.premises[1], continuous),
            at_start(self.premises[2]),
            block(True, rise, self.premises[3], continuous, smooth),
        ]
        if not plus(start, times(segment.side.signs, slope)) <= signs:
            raise GapError("a sign that the kernel finds evident")
        lists = (
            listed([by("fact_of", y.signs, y.subject) for y in conditions(f, x, is_smooth)])
            for is_smooth in (False, True)
        )
        reason = by(
            "mean_value", *x.data, a, f, *lists, start, slope, segment.side, *blocks, COMPUTED
        )
        return self._conclude(self.steps.signed(signs, f, reason))

    def bisection(self, cuts: Sequence[Cut]) -> Holds:
        self.here.refute()
        *first, last = attempts(self.goal, cuts)
        for attempt in first:
            with suppress(GapError):
                return prove(self.here.inner(), self.claim, attempt)
        return prove(self.here, self.claim, last)


RULES: dict[str, Callable[..., Holds]] = {
    name: method for name, method in vars(_Rule).items() if not name.startswith("_")
}


def _rounded(here: Situation, x: Formula, above: Signed) -> Signed:
    """x ≥ 0, from x + 1 > 0."""
    if not is_integral(x, [whole.claim.subject for whole in here.wholes]):
        raise GapError("the rounding of a formula that is not written in whole numbers")
    wholes = by("no_wholes", here.steps.point)
    for whole in here.wholes:
        wholes = by("also_whole", by("as_whole", whole), wholes)
    return here.steps.signed(NONNEGATIVE, x, by("rounding", wholes, above, COMPUTED))


def _equality(steps: Steps, value: Evaluator, x: Formula, term: Formula) -> Equal:
    return steps.equal(x, term, by("equal_by_sign", value.shown(ZERO, x - term)))


def _replace(here: Situation, region: Region, equality: Equal, term: RealTerm) -> None:
    """From now on the variable is written as the term. The region's facts on it are restated."""
    name = here.spelling.names[equality.left.data[0]]
    facts = [(g, signs, here.known.signs(g)) for g, signs in region.facts if name in g.variables]
    here.replaced[equality.left] = equality
    result = replace(region, facts=region.facts_without(name), values={**region.values, name: term})
    for g, signs, fact in facts:
        with suppress(NotEvidentError, GapError):
            restated = result.assuming(finite(result, leaf(g)), signs)
            here.evaluator(result).learn(fact)
            result = restated


def _identity(
    steps: Steps, value: Evaluator, name: str, a: Formula, b: Formula | None = None
) -> Equal:
    """One of the kernel's `IDENTITIES`."""
    sin, cos = formula("Sin", a), formula("Cos", a)
    if b is not None:
        sums = {
            "sin.sum": sin.of(a + b) - sin * cos.of(b) - cos * sin.of(b),
            "cos.sum": cos.of(a + b) - cos * cos.of(b) + sin * sin.of(b),
        }
        return steps.equal(sums[name], integer(0), by(f"{name[:3]}_of_sum", steps.point, a, b))
    if name == "sin.circle":
        return steps.equal(sin * sin + cos * cos - 1, integer(0), by("on_circle", steps.point, a))
    y = formula(syntax.FUNCTION_NAMES[name.removesuffix(".inverse")], a)
    zero = {
        "Lambert": y * formula("Exp", y) - a,
        "Asin": sin.of(y) - a,
        "Acos": cos.of(y) - a,
        "Atan": sin.of(y) - a * cos.of(y),
    }[y.head]
    domain = [value.need(NONNEGATIVE, room) for room in margins(y)]
    premises: Sequence[Argument] = domain or (steps.point, a)
    return steps.equal(zero, integer(0), by(f"{y.head.lower()}_equation", *premises))
