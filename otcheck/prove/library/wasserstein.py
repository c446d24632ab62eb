"""The distance W_p for a real p: its symmetry, and its triangle inequality by gluing."""

from otcheck import fn
from otcheck.fn import Expr
from otcheck.prove.hinting import have, plan, use
from otcheck.prove.library.entries import LAW, SIZE, Hints, lemma
from otcheck.prove.library.powers import FROM_ONE, power_rises
from otcheck.prove.library.real_norms import minkowski_dominated
from otcheck.prove.library.transport import cost
from otcheck.search.domains import Cost, PseudoMetric, Simplex, SymmetricCost


def distance(r: Expr, c: Expr, M: Expr, p: Expr) -> Expr:
    return cost(r, c, M**p) ** (1 / p)


@lemma(d=SIZE, r=LAW, c=LAW, M=SymmetricCost("d"))
def transport_symmetric(r: Expr, c: Expr, M: Expr) -> Expr:
    """At symmetric prices, the way back costs as much."""
    return cost(r, c, M) == cost(c, r, M)


@transport_symmetric.hints
def _(r: Expr, c: Expr, M: Expr) -> Hints:
    there, back = fn.exact_ot(r, c, M), fn.exact_ot(c, r, M)
    yield plan(there, back.plan.T)
    yield plan(back, there.plan.T)


@lemma(
    d=SIZE, n=SIZE, m=SIZE, a=LAW, b=Simplex("n"), c=Simplex("m"), p=FROM_ONE,
    A=Cost("d", columns="n"), B=Cost("n", columns="m"), M=Cost("d", columns="m"),
)  # fmt: skip
def gluing(a: Expr, b: Expr, c: Expr, A: Expr, B: Expr, M: Expr, p: Expr) -> Expr:
    """If Mᵢₖ ≤ Aᵢⱼ + Bⱼₖ, the p-th roots of the optimal costs obey the same inequality."""
    return fn.implies(
        fn.all(M[:, None] <= A[:, :, None] + B),
        distance(a, c, M, p) <= distance(a, b, A, p) + distance(b, c, B, p),
    )


@gluing.hints
def _(a: Expr, b: Expr, c: Expr, A: Expr, B: Expr, M: Expr, p: Expr) -> Hints:
    first, second = fn.exact_ot(a, b, A**p), fn.exact_ot(b, c, B**p)
    whole, P, Q = fn.exact_ot(a, c, M**p), first.plan, second.plan
    glued, x, y, z = P[:, :, None] * Q / b[:, None], A[:, :, None], B, M[:, None]
    yield have(P * b / b == P)
    yield have(Q * b[:, None] / b[:, None] == Q)
    yield have(fn.sum(glued, axis=2) == P)
    yield have(fn.sum(glued, axis=0) == Q)
    yield plan(whole, fn.sum(glued, axis=1))
    costs = {"A": first.cost, "B": second.cost, "C": whole.cost}
    yield use(minkowski_dominated, w=glued, x=x, y=y, z=z, p=p, **costs).flattened()


@lemma(d=SIZE, r=LAW, c=LAW, a=LAW, b=LAW, M=PseudoMetric("d"), p=FROM_ONE)
def wasserstein_stability(r: Expr, c: Expr, a: Expr, b: Expr, M: Expr, p: Expr) -> tuple[Expr, ...]:
    """W_p moves by no more than its two laws do."""
    change, moves = distance(r, c, M, p) - distance(a, b, M, p), distance(r, a, M, p)
    moves += distance(c, b, M, p)
    return change <= moves, -change <= moves, abs(change) <= moves


@wasserstein_stability.hints
def _(r: Expr, c: Expr, a: Expr, b: Expr, M: Expr, p: Expr) -> Hints:
    for first, middle, last in ((r, a, c), (a, b, c), (a, r, b), (r, c, b)):
        yield use(gluing, a=first, b=middle, c=last, A=M, B=M, M=M, p=p)
    yield use(power_rises, x=M, y=M.T, p=p)
    yield have(M**p == M.T**p)
    for x, y in ((r, a), (c, b)):
        yield use(transport_symmetric, r=x, c=y, M=M**p)
        yield use(power_rises, x=cost(y, x, M**p), y=cost(x, y, M**p), p=1 / p)
