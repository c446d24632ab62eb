"""Dynamic Optimal Transport (dynamic-ot.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import have
from otcheck.suites.ot4ml.vocabulary import DENSITY, SEVERAL, SMALL, Hints

FIELD = oc.Real(shape=("n", "d"))


@oc.claim(
    source="prop-benamou-brenier-dual", expect="proved",
    n=SEVERAL, d=SMALL, rho=DENSITY, m=FIELD, dt=oc.Real(shape="n"), dx=FIELD,
)  # fmt: skip
def hamilton_jacobi(rho: Expr, m: Expr, dt: Expr, dx: Expr) -> Expr:
    """Tested against a Hamilton–Jacobi subsolution, a flow gives at most its kinetic action.

    At n points of space and time, the flow has the density ρ and the momentum m, and the potential
    has the derivatives dt and dx.
    """
    return fn.implies(
        fn.all(dt + fn.sum(dx**2, axis=1) / 4 <= 0),
        rho @ dt + fn.sum(m * dx) <= fn.sum(fn.sum(m**2, axis=1) / rho),
    )


@hamilton_jacobi.hints
def _(rho: Expr, m: Expr, dt: Expr, dx: Expr) -> Hints:
    flux = fn.sum(m * dx, axis=1)
    yield have(
        fn.chain(
            rho * dt + flux,
            fn.link("<=", "a subsolution"), -rho / 4 * fn.sum(dx**2, axis=1) + flux,
            fn.link("<=", "Young"), fn.sum(m**2, axis=1) / rho,
        )
    )  # fmt: skip
