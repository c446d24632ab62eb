"""The functions of the claim language. They have NumPy's meaning where NumPy has one."""

from otcheck.language.expression import Expr
from otcheck.language.finite_model import FiniteModel, finite_model
from otcheck.language.functions.arrays import (
    arange,
    binomial,
    constant,
    cumsum,
    diag,
    eye,
    let,
    ones,
    outer,
    series,
    stack,
    zeros,
)
from otcheck.language.functions.entrywise import (
    abs,
    exp,
    implies,
    indicator,
    lambertw,
    log,
    maximum,
    minimum,
    sqrt,
    where,
)
from otcheck.language.functions.laws import (
    bounded_differences,
    expectation,
    probability,
    product_law,
    rademacher,
    tail,
)
from otcheck.language.functions.reductions import (
    all,
    any,
    entropy,
    kl,
    l1,
    l2,
    linf,
    logsumexp,
    max,
    mean,
    min,
    softmax,
    sum,
)
from otcheck.language.functions.transport import exact_ot, sinkhorn

__all__ = [
    "Expr", "FiniteModel", "abs", "all", "any", "arange", "binomial", "bounded_differences",
    "constant", "cumsum", "diag", "entropy", "exact_ot", "exp", "expectation", "eye",
    "finite_model", "implies", "indicator", "kl", "l1", "l2", "lambertw", "let", "linf", "log",
    "logsumexp", "max", "maximum", "mean", "min", "minimum", "ones", "outer", "probability",
    "product_law", "rademacher", "series", "sinkhorn", "softmax", "sqrt", "stack", "sum", "tail",
    "where", "zeros",
]  # fmt: skip
