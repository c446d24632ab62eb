"""Divergences and Dual Norms (dual-norms.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have, square, use
from otcheck.suites.ot4ml.vocabulary import CLOUD_N, CONVEX, LAW_N, SIZE, VECTOR_N, Function, Hints

MASSES = oc.Real(0, 3, "n")


@oc.claim(
    source="prop-kernel-rkhs-dual", expect="proved",
    n=SIZE, d=SIZE, F=CLOUD_N, xi=VECTOR_N, w=VECTOR_N,
)  # fmt: skip
def kernel_norm_is_dual(F: Expr, xi: Expr, w: Expr) -> tuple[Expr, ...]:
    """For a kernel K = FFᵀ, √(ξᵀKξ) is the most that ξ pairs with an h = Kw of norm wᵀKw ≤ 1.

    It is reached at w = ξ / √(ξᵀKξ), or at 0 where that norm is 0.
    """
    K = fn.let("K", F @ F.T)
    norm = fn.sqrt(xi @ K @ xi)
    best = fn.let("v", fn.where(norm > 0, xi / norm, 0))
    return (
        fn.implies(w @ K @ w <= 1, xi @ K @ w <= norm),
        best @ K @ best <= 1,
        xi @ K @ best == norm,
    )


@kernel_norm_is_dual.hints
def _(F: Expr, xi: Expr, w: Expr) -> Hints:
    yield square(xi @ F)
    yield use(oc.lemmas.cauchy_schwarz, w=1, x=xi @ F, y=w @ F, a=fn.l2(xi @ F), b=1)


@oc.claim(source="phi-div-positive", expect="proved", n=SIZE, a=LAW_N, b=LAW_N, h=CONVEX)
def divergence_of_laws(a: Expr, b: Expr, h: Function) -> Expr:
    """For a convex φ = h − h(1), the φ-divergence of two laws is not negative."""
    singular = fn.where(a > 0, a * h.recession, 0)
    return fn.sum(fn.where(b > 0, b * (h(a / b) - h(1)), singular)) >= 0


@divergence_of_laws.hints
def _(a: Expr, b: Expr, h: Function) -> Hints:
    singular = fn.where(a > 0, a * h.recession, 0)
    D = fn.sum(fn.where(b > 0, b * (h(a / b) - h(1)), singular))
    of_totals = fn.sum(b) * (h(fn.sum(a) / fn.sum(b)) - h(1))
    yield have(fn.chain(D, fn.link(">=", "Jensen"), of_totals, "==", 0))


@oc.claim(
    source="phi-div-positive", expect="proved",
    n=SIZE, a=LAW_N, b=LAW_N, h=oc.ConvexFunction(strict=True),
)  # fmt: skip
def divergence_separates(a: Expr, b: Expr, h: Function) -> Expr:
    """If φ is strictly convex, the divergence of two different laws is positive."""
    singular = fn.where(a > 0, a * h.recession, 0)
    D = fn.sum(fn.where(b > 0, b * (h(a / b) - h(1)), singular))
    return fn.implies(fn.any(a != b), D > 0)


@oc.claim(source="eq-dual-div", expect="proved", n=SIZE, a=MASSES, b=MASSES, f=VECTOR_N, phi=CONVEX)
def divergence_dual(a: Expr, b: Expr, f: Expr, phi: Function) -> tuple[Expr, ...]:
    """The φ-divergence is the largest ⟨f, a⟩ − ⟨φ*(f), b⟩, which f = φ′(a / b) reaches.

    Here φ* is the conjugate over t ≥ 0. As in the book's proof, f stays below the slope of φ at
    infinity, even where b is 0.
    """
    singular = fn.where(a > 0, phi.recession, 0)
    D = fn.let("D", fn.sum(fn.where(b > 0, b * phi(a / b), a * singular)))
    best = fn.let("g", fn.where(b > 0, phi.derivative(a / b), singular))
    value, largest = (g @ a - b @ fn.where(b > 0, phi.conjugate(g, lo=0), 0) for g in (f, best))
    return fn.implies(fn.all(f <= phi.recession), value <= D), largest == D
