"""Statistical Optimal Transport (statistical-ot.tex)."""

import otcheck as oc
from otcheck import fn
from otcheck.fn import Expr
from otcheck.hints import use
from otcheck.suites.ot4ml.vocabulary import EXPONENT, LAW_N, METRIC, SEVERAL, SIZE, Hints


@oc.claim(
    source="prop-empirical-ot-rate", expect="proved",
    n=SEVERAL, a=LAW_N, b=LAW_N, s=LAW_N, t=LAW_N, D=METRIC, p=EXPONENT,
)  # fmt: skip
def plug_in_error(a: Expr, b: Expr, s: Expr, t: Expr, D: Expr, p: Expr) -> Expr:
    """Replacing both laws moves W_p by at most the sum of the two W_p errors."""

    def W(x: Expr, y: Expr) -> Expr:
        return fn.exact_ot(x, y, D**p).cost ** (1 / p)

    return abs(W(s, t) - W(a, b)) <= W(s, a) + W(t, b)


@plug_in_error.hints
def _(a: Expr, b: Expr, s: Expr, t: Expr, D: Expr, p: Expr) -> Hints:
    yield use(oc.lemmas.wasserstein_stability, r=s, c=t, a=a, b=b, M=D, p=p)


@oc.claim(source="prop-empirical-ot-rate", expect="proved", n=SEVERAL, m=SIZE, a=LAW_N)
def cell_fluctuation(n: Expr, m: Expr, a: Expr) -> Expr:
    """The histogram of m draws on n cells is within √(n / m) of its law in l1, on average."""
    model = fn.finite_model(a, fn.eye(n), m)
    return model.expectation(fn.l1(model.empirical_risk - a, axis=1)) <= fn.sqrt(n / m)
