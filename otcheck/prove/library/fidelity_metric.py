"""The Bures distance is a metric, and its square is convex."""

from otcheck import fn
from otcheck.fn import Expr
from otcheck.kernel.proof.terms import Poly, Relation
from otcheck.prove.hinting import have, use
from otcheck.prove.indices.nodes import Node
from otcheck.prove.indices.script import ProofScript
from otcheck.prove.library.decompositions import Algebra
from otcheck.prove.library.entries import AMOUNT, SIZE, VECTOR, Hints, lemma
from otcheck.prove.library.fidelity import PAIR, _fidelity_symmetric, aligned, fidelity, gap_between
from otcheck.prove.library.inequalities import cauchy_schwarz
from otcheck.prove.library.second_moments import of_columns
from otcheck.prove.library.singular_values import (
    SEMIDEFINITE,
)


@lemma(a=AMOUNT, b=AMOUNT, **dict.fromkeys("CDEF", SEMIDEFINITE), **PAIR)
def fidelity_concave(
    a: Expr, b: Expr, A: Expr, B: Expr, C: Expr, D: Expr, E: Expr, F: Expr
) -> Expr:
    """The fidelity of two sums, with any weights, is at least the sum of the fidelities."""
    are_sums = fn.all((E == a * A + b * C) & (F == a * B + b * D))
    return fn.implies(are_sums, a * fidelity(A, B) + b * fidelity(C, D) <= fidelity(E, F))


@fidelity_concave.derivation
def _(script: ProofScript) -> Node:
    """The best factors of the two pairs, side by side, are factors of the sums."""
    algebra, (a, b, A, B, C, D, E, F) = Algebra(script), script.variables("a b A B C D E F")
    (G, S, first), (H, T, second) = aligned(algebra, A, B), aligned(algebra, C, D)
    known = Algebra(script.knowing(*(factor.gram for factor in (G, S, H, T))))
    bound = of_columns(known, [(a(), G.F, S.F), (b(), H.F, T.F)], E, F)
    return script.follows(script.goal, bound, first, second)


@lemma(d=SIZE, x=VECTOR)
def _without_length(x: Expr) -> Expr:
    """A vector of length 0 is 0."""
    return fn.implies(x @ x <= 0, fn.all(x == 0))


@lemma(**PAIR)
def _without_distance(A: Expr, B: Expr) -> Expr:
    """Matrices whose best factors are at the distance 0 are equal."""
    return fn.implies(fn.trace(A) + fn.trace(B) <= 2 * fidelity(A, B), fn.all(A == B))


@_without_distance.derivation
def _(script: ProofScript) -> Node:
    algebra, (A, B) = Algebra(script), script.variables("A B")
    first, second, distance = gap_between(algebra, A, B)
    gap = algebra.flat(A.axes, algebra.sum(first.F, second.F, -1))
    same = script.knowing(distance).lemma(_without_length, x=gap)
    left, right = (algebra.product(x.F, algebra.transpose(x.F)) for x in (first, second))
    return algebra.equal(A, B, algebra.equal(left, right, same), first.gram, second.gram)


@lemma(**PAIR)
def bures_separates(A: Expr, B: Expr) -> Expr:
    """Matrices at the Bures distance 0 are equal."""
    return fn.implies(fn.bures(A, B) == 0, fn.all(A == B))


@bures_separates.hints
def _(A: Expr, B: Expr) -> Hints:
    yield have(fn.bures(A, B) ** 2 == fn.trace(A + B) - 2 * fidelity(A, B))
    yield use(_without_distance, A=A, B=B)


@lemma(**PAIR)
def _bures_apart(A: Expr, B: Expr) -> Expr:
    """Different matrices lie at a positive distance."""
    return fn.implies(fn.any(A != B), fn.bures(A, B) > 0)


@_bures_apart.derivation
def _(script: ProofScript) -> Node:
    symbols, (A, B), distance = script.symbols, script.variables("A B"), script.goal
    differs = symbols.map(lambda a, b: symbols.step(a - b) + symbols.step(b - a), A, B)
    most, at = symbols.define("extreme", 1, differs), script.indices(*A.axes)

    def if_zero(case: ProofScript) -> Node:
        case = case.knowing(case.rule("equal", distance))
        same = case.knowing(case.lemma(bures_separates, A=A, B=B))
        gaps = A(*at) - B(*at), B(*at) - A(*at)
        steps = (same.fact(symbols.define("part", None, gap), "step is 0") for gap in gaps)
        none = case.follows(-most(), *steps, case.fact(most, "attained"))
        return Algebra(case).anything(Relation(distance, ">"), case.show(most(), ">"), none)

    return script.cases(distance, lambda case: case.show(distance, ">"), if_zero)


@lemma(d=SIZE, x=VECTOR, y=VECTOR, a=AMOUNT, b=AMOUNT, c=AMOUNT)
def _third_side(x: Expr, y: Expr, a: Expr, b: Expr, c: Expr) -> Expr:
    """The triangle inequality, for bounds on the squares of the sides."""
    return fn.implies((x @ x <= a**2) & (y @ y <= b**2) & (c**2 <= (x + y) @ (x + y)), c <= a + b)


@_third_side.hints
def _(d: Expr, x: Expr, y: Expr, a: Expr, b: Expr, c: Expr) -> Hints:
    yield use(cauchy_schwarz, w=fn.ones(d), x=x, y=y, a=a, b=b)
    yield have(c <= a + b, power=2)


@lemma(a=AMOUNT, b=AMOUNT, c=AMOUNT, C=SEMIDEFINITE, **PAIR)
def _through_a_root(A: Expr, B: Expr, C: Expr, a: Expr, b: Expr, c: Expr) -> Expr:
    """The next lemma, for numbers that stand for the three distances."""
    ab, cb, ac = (fn.trace(X + Y) - 2 * fidelity(X, Y) for X, Y in ((A, B), (C, B), (A, C)))
    return fn.implies((ab <= a**2) & (cb <= b**2) & (c**2 <= ac), c <= a + b)


@_through_a_root.derivation
def _(script: ProofScript) -> Node:
    """The factors of A and of C that are nearest to √B are at least their distance apart."""
    algebra, (A, B, C, a, b, c) = Algebra(script), script.variables("A B C a b c")
    (F, root, first), (H, _, second) = gap_between(algebra, A, B), gap_between(algebra, C, B)
    known = script.knowing(F.gram, H.gram)
    bound = of_columns(Algebra(known), [(Poly.of(1), F.F, H.F)], A, C)
    x, y = (algebra.flat(A.axes, algebra.sum(*pair, -1)) for pair in ((F.F, root.F), (root.F, H.F)))
    return known.knowing(bound, first, second).lemma(_third_side, x=x, y=y, a=a, b=b, c=c)


@lemma(C=SEMIDEFINITE, **PAIR)
def bures_triangle(A: Expr, B: Expr, C: Expr) -> Expr:
    """The triangle inequality of the Bures distance."""
    return fn.bures(A, C) <= fn.bures(A, B) + fn.bures(B, C)


@bures_triangle.hints
def _(A: Expr, B: Expr, C: Expr) -> Hints:
    yield use(_fidelity_symmetric, A=B, B=C)
    distances = {"a": fn.bures(A, B), "b": fn.bures(B, C), "c": fn.bures(A, C)}
    yield use(_through_a_root, A=A, B=B, C=C, **distances)
