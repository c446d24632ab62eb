"""Each invalid proof is rejected for its reason, and each `require` is needed for one of them."""

import ast
import importlib
import json
import sys
import traceback
from functools import cache, reduce
from pathlib import Path

import pytest

import otcheck as oc
from otcheck import fn
from otcheck.kernel import checks
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.meaning.atoms.information import KL
from otcheck.kernel.meaning.domains import describe
from otcheck.kernel.meaning.statement import Statement
from otcheck.kernel.proof import certificate as indices
from otcheck.kernel.proof import check as kernel
from otcheck.kernel.proof import terms, work
from otcheck.prove.scope import scope
from tests.kernel.proof.forging import (
    ONE,
    I,
    J,
    K,
    P,
    T,
    X,
    alone,
    assume,
    by_lines,
    capture,
    citation,
    combine,
    exhaustion,
    lemma,
    proof,
    relation,
    rule,
    smaller,
    stated,
    symbol,
    tensor,
    term,
    times,
    use,
)

KERNEL = Path(kernel.__file__).parents[1]
SOURCES = sorted([*KERNEL.glob("proof/*.py"), *KERNEL.glob("proof/theories/*.py")])
REQUIREMENTS = {
    f"{path.stem}:{node.lineno}": (path, range(node.lineno, node.end_lineno + 1))
    for path in SOURCES
    for node in ast.walk(ast.parse(path.read_text("utf-8")))
    if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "require"
}

t, tt, xi, total = term(1, T), term(1, T, T), term(1, X(I)), term(1, X(I), over=[I])
FALSE = stated(lambda t: t >= 0)
TRUE = stated(lambda t: t * t >= 0)
TRIVIAL, SQUARE = combine(ONE), rule("square", x=t, strictly=False)
NOTHING = proof(goals=[])
LAW, COST = tensor(term(1, P(I)), [[0]], [I]), tensor(ONE, [[0], [0]], [I, J])
OBLONG = tensor(ONE, [[0], [1]], [I, K])
PART = symbol(3, "part", tensor(t))
EXACT = symbol(3, "exact", LAW, LAW, COST)
SINKHORN = symbol(3, "sinkhorn", LAW, LAW, COST, tensor(ONE))
ONE_ENTRY = stated(lambda x: fn.implies(x >= 0, fn.sum(x) >= 0, entrywise=True))
OTHER_ENTRY = stated(lambda x: fn.implies(x[:, None] >= 0, x >= 0, entrywise=True))
BY_ROWS = stated(lambda M: fn.kl(M, M.T, axis=1) >= 1)
FINITE = stated(lambda p, q: fn.kl(p, q) >= 1)
ONLY_TWO = alone(lambda n: n == 2, n=oc.Dim(2, 2))
COUNTS, PLURAL = alone(lambda n: n >= 1), alone(lambda n: n >= 2)
WRITTEN_TWICE = Statement(COUNTS.domains, (*COUNTS.steps, COUNTS.steps[-1]))
HALVES = [0.5, 0.5]
AMBIGUOUS = alone(lambda n: fn.exact_ot(HALVES, HALVES, 0 * n * fn.eye(2)).plan[0, 0] == 0)
SOLVER = next(i for i, step in enumerate(AMBIGUOUS.steps) if step.atom.name == "exact_ot")
SWAP = {"plan": [["0", "1/2"], ["1/2", "0"]], "f": ["0", "0"], "g": ["0", "0"]}


class Digits(oc.Real):
    pass


def kl_step(statement):
    return next(i for i, step in enumerate(statement.steps) if isinstance(step.atom, KL))


def with_step(step, *symbols, **settings):
    """A false claim, with one step to be read."""
    return FALSE, proof(step, symbols=symbols, **settings)


def reading(poly, *symbols):
    return with_step(assume(poly), *symbols)


def wide(number, count):
    """A symbol with many indices, and the sum over all of them."""
    many = [32 * k for k in range(count)]
    table = symbol(number, "exp", tensor(term(number)), parameters=many)
    return table, term(1, [number, 1, *many], over=many)


def signed(sign, lo):
    """The lemma t >= 0, whose proof is a sign."""
    statement = alone(lambda t: t + 1 >= 1, t=oc.Real(lo, 2))
    return lemma("sign", statement, proof(goals=[], variables="", general=[], signs={"t": sign}))


SIGNED = signed("non-negative", 0)
BOUNDED = lemma(
    "bounded",
    alone(lambda t: t >= 0, t=oc.Real(0, 1)),
    proof(assume(t), variables="t", general=[]),
)
TWO = lemma("two", ONLY_TWO, exhaustion())
IS_TWO = stated(lambda d: d == 2)
WRITTEN_OUT = lemma(
    "written out",
    alone(lambda d: fn.sum(fn.ones(d)) == 2, d=oc.Dim(2, 2)),
    proof(goals=[], variables="", general=[]),
)
ENTRYWISE = lemma(
    "entrywise",
    alone(lambda x: fn.implies(x >= 0, x >= 0, entrywise=True)),
    proof(assume(term(1, [0, 1, I]), fixed=[I]), variables="x", general=["d"]),
)
EACH_X = {"sizes": {"d": [0]}, "x": tensor(xi, [[0]], [I])}
POSITIVE = alone(lambda t: t >= 0, t=oc.Real(1, 2))
AT_LEAST_TWO = alone(lambda d: fn.sum(fn.ones(d)) >= 2, d=oc.Dim(2, 3))

# Statements whose conclusion is −1 ≥ 0, so that induction gives it whenever it applies.
ABOVE_ONE = t + term(-1)
NEVER = alone(lambda t: 0 * t >= 1, t=oc.Real(1, 2))
NO_LARGE_SUM = alone(
    lambda t, s: fn.implies(t + s >= 2, 0 * t >= 1), t=oc.Real(0, 2), s=oc.Real(0, 2)
)
NO_WHOLE_NUMBER = alone(lambda n: fn.implies(n >= 1, 0 * n >= 1))
NO_LAW = alone(lambda t, p: fn.implies(t + 1 >= fn.sum(p) * 2, 0 * t >= 1))
s, ZERO, NUMBER_TWO = term(1, [1, 1]), tensor([]), tensor(term(2))


def on_numbers(*steps, variables="t", **settings):
    return proof(*steps, variables=variables, **{"general": []} | settings)


# Tuples with d draws and n points.
S, RANGES = 17, [[[0], [1]], [[0], [0]]]
ROWS, TABLE = tensor(ONE, [[0], [1]], [I, K]), tensor(ONE, [[S]], [S])
MOVES = tensor(ONE, [[0], [1], [1]], [I, K, K + 32])


def among_tuples(step, *symbols):
    return with_step(step, *symbols, ranges=RANGES)


# The claims are false, and one check alone stands in the way of each proof.
FORGERIES = {
    "a line that says less": ("does not follow", PLURAL, by_lines(COUNTS)),
    "a line on a smaller domain": (
        "other variables",
        PLURAL,
        by_lines(alone(lambda n: n >= 2, n=oc.Dim(2, 3))),
    ),
    "another goal": ("goal is not derived", FALSE, proof(TRIVIAL)),
    "a weak goal": ("goal is not derived", stated(lambda t: t * t > 0), proof(SQUARE)),
    "a fixed index, as an instance": (
        "goal is not derived",
        OTHER_ENTRY,
        proof(assume(xi, fixed=[I])),
    ),
    "the goal assumed": ("goal is not derived", FALSE, proof(assume(t))),
    "one entry for all": (
        "goal is not derived",
        ONE_ENTRY,
        proof(assume(xi), combine(total, ">=", times(0, over=[I]))),
    ),
    "a fixed index, summed": (
        "hypothesis is changed",
        ONE_ENTRY,
        proof(assume(xi, fixed=[I]), combine(total, ">=", times(0, over=[I]))),
    ),
    "a fixed index, replaced": (
        "hypothesis is changed",
        OTHER_ENTRY,
        proof(assume(xi, fixed=[I]), combine(term(1, X(J)), ">=", times(0, names=[[I, J]]))),
    ),
    "a case that is not discharged": (
        "goal is not derived",
        stated(lambda x: fn.sum(x) ** 2 >= 1),
        proof(
            assume(term(1, X(I), X(J), over=[I, J]) + term(-1)),
            rule("cases", 0, 0, x=term(1, X(I), X(J), over=[I, J]) + term(-1)),
        ),
    ),
    "one case only": (
        "end differently",
        FALSE,
        proof(TRIVIAL, assume(t), rule("cases", 0, 1, x=term(-1, T))),
    ),
    "a wrong reason": (
        "side condition",
        FALSE,
        proof(TRIVIAL, rule("divide", 0, claim=relation(t), by=ONE)),
    ),
    "division by zero": (
        "side condition",
        FALSE,
        proof(TRIVIAL, rule("divide", 0, claim=relation(t), by=[])),
    ),
    "a rest": ("rest of unknown sign", *with_step(combine(t))),
    "a strict square": (
        "rest of unknown sign",
        stated(lambda t: t * t > 0),
        proof(SQUARE, combine(tt, ">", times(0))),
    ),
    "a signed multiplier": ("may be negative", *with_step(combine(t, ">=", times(by=t)))),
    "a negative weight": (
        "may be negative",
        stated(lambda t: t * t <= 0),
        proof(SQUARE, combine(term(-1, T, T), ">=", times(0, weight=-1))),
    ),
    "a factor that is only not zero": (
        "may be negative",
        stated(lambda t: fn.implies(t != 0, t >= 0)),
        proof(assume(t, "!="), combine(t, ">=", times(0))),
    ),
    "an equality from a square": (
        "combined from inequalities",
        stated(lambda t: t * t == 0),
        proof(SQUARE, combine(tt, "==", times(0))),
    ),
    "a combination that is not zero": (
        "no relation !=",
        stated(lambda t: t * t != 1),
        proof(SQUARE, combine(tt + term(-1), "!=", times(0))),
    ),
    "the power 0": (
        "at least 1",
        *with_step(rule("powers", small=term(-1, T), large=[], k=0, strictly=False)),
    ),
    "a sign": ("sign is not implied", FALSE, proof(goals=[], signs={"t": "non-negative"})),
    "a strict sign": (
        "sign is not implied",
        stated(lambda p: p > 0),
        proof(goals=[], signs={"p": "above zero"}),
    ),
    "a lemma's sign": (
        "side condition",
        FALSE,
        proof(TRIVIAL, use("sign", 0, t=tensor(t)), lemmas=[SIGNED]),
    ),
    "a lemma's bound": (
        "side condition",
        FALSE,
        proof(TRIVIAL, use("bounded", 0, t=tensor(t)), lemmas=[BOUNDED]),
    ),
    "a lemma beyond its exhausted cases": (
        "side condition",
        IS_TWO,
        proof(TRIVIAL, use("two", 0, 0, sizes={"n": [0]}), lemmas=[TWO]),
    ),
    "a lemma beyond its sizes": (
        "side condition",
        IS_TWO,
        proof(TRIVIAL, use("written out", 0, 0, sizes={"d": [0]}), lemmas=[WRITTEN_OUT]),
    ),
    "one entry's assumption for all": (
        "side condition",
        OTHER_ENTRY,
        proof(assume(xi, fixed=[I]), use("entrywise", 0, **EACH_X), lemmas=[ENTRYWISE]),
    ),
    "an assumption at another place": (
        "side condition",
        OTHER_ENTRY,
        proof(assume(xi, fixed=[I]), use("entrywise", 0, place=[J], **EACH_X), lemmas=[ENTRYWISE]),
    ),
    "a conclusion at another place": (
        "goal is not derived",
        OTHER_ENTRY,
        proof(assume(xi, fixed=[I]), use("entrywise", 0, place=[I], **EACH_X), lemmas=[ENTRYWISE]),
    ),
    "a citation beyond its bounds": (
        "side condition",
        FALSE,
        proof(TRIVIAL, use("book", 0, 0, t=tensor(t)), lemmas=[citation("book", POSITIVE)]),
    ),
    "a citation beyond its sign": (
        "side condition",
        FALSE,
        proof(TRIVIAL, use("book", 0, t=tensor(t)), lemmas=[citation("book", POSITIVE, ["t"])]),
    ),
    "a citation below its sizes": (
        "side condition",
        stated(lambda d: d >= 2),
        proof(
            TRIVIAL,
            use("book", 0, sizes={"d": [0]}),
            lemmas=[citation("book", AT_LEAST_TWO, ["d"])],
        ),
    ),
    "induction that stands still": (
        "side condition",
        NEVER,
        on_numbers(TRIVIAL, smaller("t", 0, t=tensor(t)), signs={"t": "non-negative"}),
    ),
    "induction by halves": (
        "side condition",
        NEVER,
        on_numbers(
            combine(term("1/2", T), ">"),
            smaller("t", 0, t=tensor(term("1/2", T))),
            signs={"t": "above zero"},
        ),
    ),
    "induction without a floor": (
        "side condition",
        NEVER,
        on_numbers(TRIVIAL, smaller("t", 0, t=tensor(ABOVE_ONE))),
    ),
    "induction out of a bound that it needs": (
        "needs more than it asks",
        NEVER,
        on_numbers(assume(ABOVE_ONE), smaller("t", 0, t=tensor(ABOVE_ONE))),
    ),
    "induction out of the sizes that it needs": (
        "needs more than it asks",
        alone(lambda t, d: fn.implies(t + 1 >= fn.sum(fn.ones(d)), 0 * t >= 1), d=oc.Dim(2, 2)),
        on_numbers(assume(ABOVE_ONE), smaller("t", 0, sizes={"d": 1}, t=ZERO)),
    ),
    "induction out of a law": (
        "side condition",
        NO_LAW,
        proof(
            assume(t + term(1) + term(-2, [1, 1, I], over=[I])),
            assume(term(1, [1, 1, 3200], over=[3200]) + term(-1), "=="),
            combine(ABOVE_ONE, ">=", times(0), times(1, weight=2)),
            smaller("t", 1, 2, sizes={"d": [0]}, t=ZERO, p=tensor([], [[0]], [I])),
            variables="tp",
            general=["d"],
        ),
    ),
    "induction on each of two numbers in turn": (
        "two different numbers",
        NO_LARGE_SUM,
        on_numbers(
            assume(ABOVE_ONE, ">"),
            smaller("t", 0, t=ZERO, s=NUMBER_TWO),
            assume(term(1) + term(-1, T)),
            assume(t + s + term(-2)),
            combine(s + term(-1), ">=", times(2), times(3)),
            smaller("s", 4, t=NUMBER_TWO, s=ZERO),
            rule("cases", 1, 5, x=ABOVE_ONE),
            variables="ts",
        ),
    ),
    "induction on a Dim that keeps its size": (
        "not on a real number",
        NO_WHOLE_NUMBER,
        on_numbers(assume(ABOVE_ONE), smaller("n", 0, sizes={"n": 1}, n=ZERO), variables="n"),
    ),
    "a false case": ("not certainly true", alone(lambda n: n <= 2), exhaustion()),
    "an undefined case": ("not certainly true", alone(lambda n: 0 / (n - 1) >= 0), exhaustion()),
    "one optimum of several": (
        "several optima",
        AMBIGUOUS,
        exhaustion(**{str(k): {"certificates": {str(SOLVER): [SWAP]}} for k in range(3)}),
    ),
}

MANY = [32 * k for k in range(7)]
FAULTS = {
    # Lines.
    "too many lines": ("too many lines", COUNTS, by_lines(*[COUNTS] * 201)),
    "a step twice": ("written twice", COUNTS, by_lines(WRITTEN_TWICE)),
    "lines within lines": ("itself", COUNTS, by_lines(COUNTS, each=by_lines(COUNTS))),
    "an assumption that no line has": (
        "no line has",
        alone(lambda n: fn.implies(1 / (n - 1) > 0, n >= 1)),
        by_lines(COUNTS),
    ),
    # The proof as a whole.
    "no method": ("method is not known", TRUE, NOTHING | {"method": "trust"}),
    "no certificate": ("malformed", TRUE, NOTHING | {"certificate": None}),
    "a user's domain": ("user's domain", stated(lambda t: t * t >= 0, t=Digits(0, 9)), NOTHING),
    "too many lemmas": ("too many lemmas", TRUE, NOTHING | {"lemmas": [SIGNED] * 201}),
    "a lemma twice": ("same id", TRUE, NOTHING | {"lemmas": [SIGNED, signed("above zero", 1)]}),
    "a false lemma": ("not implied", TRUE, NOTHING | {"lemmas": [signed("above zero", 0)]}),
    "a lemma that uses itself": (
        "before its use",
        TRUE,
        NOTHING | {"lemmas": [lemma("own", FALSE, proof(use("own", t=tensor(t))))]},
    ),
    "reals exhausted": ("only whole numbers", TRUE, exhaustion()),
    "too many Dims": ("too many values", alone(lambda n: n > 0, n=oc.Dim(1, 5001)), exhaustion()),
    "too many orders": (
        "too many cases",
        alone(lambda s: s >= 0, s=oc.Permutation(7)),
        exhaustion(),
    ),
    "some convex functions": (
        "every convex function",
        alone(lambda h: h(0) == h(0), h=oc.ConvexFunction()),
        exhaustion(),
    ),
    "an empty size": (
        "may be 0",
        stated(lambda t: t * t >= 0, x=oc.Real(0, 1, "d - 1")),
        proof(SQUARE, general=["d", "n", "d - 1"]),
    ),
    "long exhaustion": (
        "too much work",
        alone(lambda n: n * fn.ones(9000) > 0),
        exhaustion(bits=65_536),
    ),
    # Sizes, signs and cases.
    "a general number": ("not a size", TRUE, proof(goals=[], general=["d", "n", "t"])),
    "a general 1": ("not a size", TRUE, proof(goals=[], general=["d", "n", 1])),
    "too many sizes": (
        "too many sizes",
        stated(lambda t: t * t >= 0, n=oc.Dim(1, 65)),
        proof(goals=[], general=["d"]),
    ),
    "an empty range": (
        "may be 0",
        TRUE.with_domain("n", describe("Dim", {"lo": 0, "hi": 2})),
        NOTHING,
    ),
    "a size from zero on": ("size is given", TRUE, proof(goals=[], signs={"d": "non-negative"})),
    "a size left out": ("size has no derivation", TRUE, proof(goals=[], general=["d"])),
    "a goal left out": ("goal is not derived", FALSE, NOTHING),
    "a divergence twice": ("divergences", FINITE, proof(divergences=[kl_step(FINITE)] * 2)),
    "a divergence from the end": ("divergences", FINITE, proof(divergences=[-3])),
    "many divergences as one": ("over all entries", BY_ROWS, proof(divergences=[kl_step(BY_ROWS)])),
    "a large array": (
        "too many entries",
        stated(lambda t: t * t >= 0, y=oc.Real(0, 1, (17, 17, 17))),
        proof(goals=[], general=["d"]),
    ),
    "a slice that is never read": (
        "slice whose length",
        alone(lambda x, y: fn.stack([x[:2], y])[1] ** 2 >= 0, d=oc.Dim(2, 3), y=oc.Real(0, 1, 2)),
        proof(goals=[], variables="", general=["d"]),
    ),
    "a diagonal that is never read": (
        "not square",
        alone(
            lambda M, y: fn.stack([fn.diag(M), y])[1] ** 2 >= 0,
            d=oc.Dim(2, 3),
            M=oc.Cost("d", columns=2),
            y=oc.Real(0, 1, 2),
        ),
        proof(goals=[], variables="", general=["d"]),
    ),
    # The reader.
    "too long": ("too long", FALSE, proof(*[TRIVIAL] * 20_000)),
    "a later step": ("earlier entry", *with_step(combine(t, ">=", times(0)))),
    "a step from the end": ("earlier entry", FALSE, proof(TRIVIAL, goals=[-1])),
    "an unknown rule": ("malformed", *with_step(rule("obvious"))),
    "an unknown relation": ("relation is not known", *with_step(assume(t, "<="))),
    "an infinite coefficient": ("malformed", *reading(term("inf"))),
    "a summed name": ("reserved", *reading(term(1, X(-32)))),
    "a fresh name": ("reserved", *reading(term(1, X(32 * 10**6)))),
    "a third range": ("no range", *reading(term(1, over=[2]))),
    "an index twice": ("listed twice", *reading(term(1, X(I), over=[I, I]))),
    "another range": ("one of another range", *reading(term(1, X(K)))),
    "a delta across ranges": ("one of another range", *reading(term(1, ["delta", 1, I, K]))),
    "a reciprocal": ("divisor may be 0", *reading(term(1, [0, -1]))),
    "half a power": ("whole number is needed", *reading(term(1, [0, 0.5]))),
    "a high power": ("up to 32", *reading(term(1, [0, 33]))),
    "a long number": ("product is too large", *reading(term(2**4001, T))),
    "many factors": ("term is too large", *reading(term(1, *(X(32 * k) for k in range(25))))),
    "many arrangements": ("term is too large", *reading(term(1, *map(X, MANY), over=MANY))),
    "captured indices": ("too many indices are listed", stated(lambda d: d == 1), capture(1001)),
    "many summed indices": (
        "sums over too many",
        *with_step(
            rule("support", a=wide(3, 33)[1], b=wide(4, 32)[1], factor=[]),
            *wide(3, 33)[0],
            *wide(4, 32)[0],
        ),
    ),
    "many instances": (
        "side condition",
        FALSE,
        proof(
            assume(term(1, *map(X, MANY[:6]))),
            rule("square", 0, x=term(1, *map(P, MANY[:6])), strictly=True),
        ),
    ),
    "an unknown symbol": ("not well defined", *reading(t, *symbol(3, "gamma", tensor(t)))),
    "a root of degree 0": ("well defined", *reading(t, *symbol(3, "root", tensor(t), data=0))),
    "twice a maximum": ("well defined", *reading(t, *symbol(3, "extreme", LAW, data=2))),
    "the log of an array": ("well defined", *reading(t, *symbol(3, "log", LAW))),
    "a vector of costs": ("well defined", *reading(t, *symbol(3, "exact", LAW, LAW, LAW))),
    "a hidden index": ("list all", *reading(t, *symbol(3, "log", tensor(xi)))),
    "an empty axis": ("fixed length", *reading(t, *symbol(3, "softmax", tensor(t, [0])))),
    "an axis of no range": ("axis has no", *reading(t, *symbol(3, "softmax", tensor(t, [[]])))),
    "too few entries": ("do not fit", *reading(t, *symbol(3, "softmax", tensor(t, [2])))),
    "a parameter of another range": (
        "index has another range",
        *with_step(
            rule("definition", of=[3, K], name="apart", number=0),
            *symbol(3, "part", tensor(xi), parameters=[I]),
        ),
    ),
    # The schemas.
    "no reason": ("side condition", *with_step(rule("divide", claim=relation(t), by=ONE))),
    "distinct ranges": ("different ranges", *with_step(rule("distinct", i=I, j=K))),
    "an invented fact": (
        "no such fact",
        *with_step(rule("definition", of=[3], name="vanishes", number=0), *PART),
    ),
    "an optimal part": (
        "only transport",
        *with_step(rule("optimal", of=[3], plan=COST), *PART),
    ),
    "a plan that is a vector": (
        "plan has the wrong shape",
        *with_step(rule("optimal", of=[3], plan=LAW), *EXACT),
    ),
    "an exact Gibbs form": (
        "only Sinkhorn",
        *with_step(rule("gibbs", of=[3], a=COST, number=0, positive=True), *EXACT),
    ),
    "a weight that is a vector": (
        "weight has the wrong shape",
        *with_step(rule("gibbs", of=[3], a=LAW, number=0, positive=True), *SINKHORN),
    ),
    "a Dim without a size": ("needs a size", *with_step(use("two"), lemmas=[TWO])),
    "a vector for a number": ("wrong shape", *with_step(use("sign", t=LAW), lemmas=[SIGNED])),
    "induction on a vector": ("not on a real number", *with_step(smaller("x"))),
    "a cited claim": ("method is not known", TRUE, citation("own", TRUE) | {"lemmas": []}),
    # Tuples.
    "too many ranges": (
        "too many ranges",
        *with_step(TRIVIAL, ranges=[[[0], [sort]] for sort in range(16, 32)]),
    ),
    "tuples of tuples to come": ("no range", *with_step(TRIVIAL, ranges=[[[0], [S]]])),
    "tuples of a fixed length": ("one size each", *with_step(TRIVIAL, ranges=[[2, [0]]])),
    "tuples of pairs": ("one size each", *with_step(TRIVIAL, ranges=[[[0], [0, 1]]])),
    "a draw of a number": ("over tuples", *among_tuples(assume(term(1, ["draw", 1, I, I, K])))),
    "a draw of a sign": ("over tuples", *among_tuples(assume(term(1, ["draw", 1, 16, I, K])))),
    "a point for a draw": ("its tuple's", *among_tuples(assume(term(1, ["draw", 1, S, K, K])))),
    "a draw for a point": ("its tuple's", *among_tuples(assume(term(1, ["draw", 1, S, I, J])))),
    "a draw without a point": ("its tuple's", *among_tuples(assume(term(1, ["draw", 1, S, I])))),
    "a reciprocal draw": ("divisor", *among_tuples(assume(term(1, ["draw", -1, S, I, K])))),
    "a sign for each index": ("well defined", *reading(t, *symbol(3, "sign", parameters=[I]))),
    "the law of a vector": ("well defined", *reading(t, *symbol(3, "law", LAW))),
    "a labelled complexity": (
        "well defined",
        *reading(t, *symbol(3, "rademacher", ROWS, data="a")),
    ),
    "points of other tuples": (
        "not those of these tuples",
        *among_tuples(rule("substitution", f=TABLE, e=COST)),
    ),
    "moves from other points": (
        "do not fit the laws",
        *among_tuples(rule("exchange", p=COST, k=MOVES, q=ROWS, r=S)),
    ),
    "moves to other tuples": (
        "do not fit the laws",
        *among_tuples(rule("exchange", p=ROWS, k=MOVES, q=ROWS, r=S + 1)),
    ),
    "congruence between two functions": (
        "not of one function",
        *with_step(
            rule("congruence", **{"of": [3], "and": [4]}, role="value", number=0),
            *PART,
            *symbol(4, "exp", tensor(t)),
        ),
    ),
    "two points of two functions": (
        "not of one function or set",
        *with_step(
            rule("two points", **{"of": [3], "and": [4]}, name="tangent"),
            *symbol(3, "convex", LAW, tensor(t), data=""),
            *symbol(4, "convex", tensor(xi, [[0]], [I]), tensor(t), data=""),
        ),
    ),
    "a fact of a narrower class": (
        "has no such fact",
        *with_step(
            rule("two points", **{"of": [3], "and": [3]}, name="strict tangent"),
            *symbol(3, "convex", LAW, tensor(t), data=""),
        ),
    ),
    "a conjugate's fact of another symbol": (
        "no conjugate or slope",
        *with_step(
            rule("at a point", of=[3], x=t, name="supremum"),
            *symbol(3, "convex", LAW, tensor(t), data=""),
        ),
    ),
    "a conjugate's fact of a slope": (
        "at infinity has no such fact",
        *with_step(
            rule("at a point", of=[3], x=t, name="supremum"),
            *symbol(3, "recession", LAW, data=""),
        ),
    ),
    "congruence of a choice": (
        "is a choice",
        *with_step(rule("congruence", **{"of": [3], "and": [3]}, role="plan", number=0), *EXACT),
    ),
    "the eigenvalues of an oblong matrix": (
        "not well defined",
        *with_step(TRIVIAL, *symbol(3, "eigen", OBLONG)),
    ),
    "congruence of eigenvectors": (
        "is a choice",
        *with_step(
            rule("congruence", **{"of": [3], "and": [3]}, role="basis", number=0),
            *symbol(3, "eigen", COST),
        ),
    ),
    "the inverse's rule for a root": (
        "about another symbol",
        *with_step(rule("inverts", of=[3], by=COST, number=0), *symbol(3, "sqrtm", COST)),
    ),
    "an oblong inverse": (
        "other axes than its matrix",
        *with_step(rule("inverts", of=[3], by=OBLONG, number=0), *symbol(3, "inv", COST)),
    ),
    "the determinants of oblong factors": (
        "other axes than the product",
        *with_step(rule("det product", of=[3], left=OBLONG, right=OBLONG), *symbol(3, "det", COST)),
    ),
    "an update by matrices": (
        "does not fit the matrix",
        *with_step(rule("det update", of=[3], u=COST, v=COST), *symbol(3, "det", COST)),
    ),
    "the position of what is no entry": (
        "only an entry",
        *with_step(rule("position", of=[3], claim=relation(ONE), over=[]), *EXACT),
    ),
    "a position along another range": (
        "not those of the entry",
        *with_step(
            rule("position", of=[3], claim=relation(ONE), over=[K]),
            *symbol(3, "entry", LAW, tensor([]), data="at 0"),
        ),
    ),
    "a rival of what is no best map": (
        "only a best map",
        *with_step(rule("rival map", of=[3], map=COST), *EXACT),
    ),
    "a second conclusion": (
        "no such conclusion",
        *with_step(use("sign", number=1, t=tensor(t)), lemmas=[SIGNED]),
    ),
}
CASES = FORGERIES | FAULTS


def rejection(name):
    _, statement, stored = CASES[name]
    terms._normal.cache_clear()
    try:
        kernel.check(statement, json.loads(json.dumps(stored)))
    except RejectedError as error:
        return error
    finally:
        terms._normal.cache_clear()
    return None


@cache
def rejected_at(name):
    frames = traceback.extract_tb(rejection(name).__traceback__)
    return Path(frames[-2].filename), frames[-2].lineno


@pytest.mark.parametrize("name", CASES)
def test_it_is_rejected_for_its_reason(name):
    assert CASES[name][0] in str(rejection(name))


def test_the_requirements_are_all_found():
    written = sum(path.read_text("utf-8").count(" require(") for path in SOURCES)
    assert len(REQUIREMENTS) == written > 50
    assert {"rules", "certificate", "transport"} <= {path.stem for path, _ in REQUIREMENTS.values()}


@pytest.mark.parametrize("place", REQUIREMENTS)
def test_no_requirement_can_be_left_out(monkeypatch, place):
    source, lines = REQUIREMENTS[place]
    names = [x for x in CASES if rejected_at(x)[0] == source and rejected_at(x)[1] in lines]
    assert names

    def require(condition, reason):
        checks.require(condition or sys._getframe(1).f_lineno in lines, reason)

    parts = source.relative_to(KERNEL).with_suffix("").parts
    module = importlib.import_module(".".join(["otcheck.kernel", *parts]))
    monkeypatch.setattr(module, "require", require)
    for name in names:
        error = rejection(name)
        assert error is None if name in FORGERIES else CASES[name][0] not in str(error), name


def test_proofs_made_in_the_same_way_without_a_fault_stand():
    squares = proof(SQUARE, use("sign", t=tensor(tt)), lemmas=[SIGNED, BOUNDED, TWO, WRITTEN_OUT])
    squares["certificate"]["parts"][0]["goals"] = []
    assert kernel.check(TRUE, squares).needs == frozenset()
    statement = stated(lambda x: fn.implies(fn.all(x >= 0), fn.sum(x) >= 0))
    stored = proof(assume(term(1, X(3200))), combine(total, ">=", times(0, over=[3200])))
    assert "every d, n ≥ 1" in scope(statement, kernel.check(statement, stored))


@pytest.mark.parametrize(("beyond", "size"), [([], 3), (["d"], 4)])
def test_a_citation_is_named_and_holds_on_its_declared_sizes_or_beyond(beyond, size):
    def used_at(size):
        stored = proof(use("book", sizes={"d": size}), goals=[])
        return kernel.check(TRUE, stored | {"lemmas": [citation("book", AT_LEAST_TWO, beyond)]})

    assert [x.id for x in used_at(size).given] == ["book"]
    for outside in [1] if beyond else [1, 4]:
        with pytest.raises(RejectedError, match="side condition"):
            used_at(outside)


def test_a_lemma_that_was_accepted_counts_again_only_on_the_same_lemmas():
    accepted, statement = kernel.Accepted(), alone(lambda t: t >= 0)
    user = lemma("user", statement, on_numbers(use("book", t=tensor(t))))

    def check(*lemmas):
        return kernel.check(FALSE, proof(use("user", t=tensor(t)), lemmas=lemmas), accepted)

    wide = citation("book", statement, ["t"])
    for _ in range(2):
        assert [x.id for x in check(wide, user).given] == ["book"]
    assert len(accepted) == 2
    narrow, proved = citation("book", POSITIVE, ["t"]), SIGNED | {"id": "book"}
    for lemmas in ([user], [user, wide], [narrow, user], [proved, user]):
        with pytest.raises(RejectedError, match=r"before its use|side condition"):
            check(*lemmas)


def test_a_lemma_that_was_accepted_still_costs_its_work(monkeypatch):
    """Otherwise a verdict would depend on what had been checked before it."""
    accepted, stored = kernel.Accepted(), NOTHING | {"lemmas": [ENTRYWISE]}
    kernel.check(TRUE, stored, accepted)
    ((_, spent),) = accepted.values()
    with work.limited() as left:
        indices.check(TRUE, NOTHING["certificate"], {})
    monkeypatch.setattr(work, "MAX_WORK", work.MAX_WORK - left[0] + spent - 1)
    assert kernel.check(TRUE, NOTHING)
    with pytest.raises(RejectedError, match="too much work"):
        kernel.check(TRUE, stored, accepted)


def test_with_few_indices_the_capture_fails_as_an_identity():
    with pytest.raises(RejectedError, match="rest of unknown sign"):
        kernel.check(stated(lambda d: d == 1), capture(57))


def test_a_short_proof_cannot_ask_for_endless_work(monkeypatch):
    """The logarithm of a root is expanded, so each of these doubles the work."""
    monkeypatch.setattr(work, "MAX_WORK", 50_000)
    table = [*symbol(3, "exp", tensor(t)), *symbol(4, "exp", tensor(tt))]
    for k in range(5, 105):
        table += symbol(k, "root", tensor(term(1, [k - 1, 1], [k - 2, 1])), data=2)
    with pytest.raises(RejectedError, match="too much work"):
        kernel.check(*with_step(rule("tangent", a=term(1, [104, 1]), factors=[]), *table))


def test_a_small_statement_cannot_ask_for_endless_work(monkeypatch):
    monkeypatch.setattr(work, "MAX_WORK", 50_000)
    doubled = stated(
        lambda t: fn.implies(fn.all(reduce(lambda a, _: a & a, range(60), t > 0)), t > 1)
    )
    with pytest.raises(RejectedError, match="too much work"):
        kernel.check(doubled, NOTHING)


def test_a_certificate_is_replayed_once_and_counts_only_for_its_own_statement(monkeypatch):
    accepted = kernel.Accepted()
    kernel.check(TRUE, NOTHING, accepted)
    with pytest.raises(RejectedError):
        kernel.check(FALSE, NOTHING, accepted)
    monkeypatch.delattr(indices, "check")
    assert kernel.check(TRUE, NOTHING | {"lemmas": [lemma("same", TRUE, NOTHING)]}, accepted)
