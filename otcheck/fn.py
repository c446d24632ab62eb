"""The functions of the claim language. They have NumPy's meaning where NumPy has one."""

from otcheck.language.atoms.arithmetic import abs, exp, lambertw, log, maximum, minimum, sqrt
from otcheck.language.atoms.information import entropy, kl, logsumexp, softmax
from otcheck.language.atoms.logic import implies, indicator, where
from otcheck.language.atoms.probability import (
    bounded_differences,
    expectation,
    probability,
    product_law,
    tail,
)
from otcheck.language.atoms.reductions import all, any, l1, l2, linf, max, mean, min, sum
from otcheck.language.atoms.sampling import rademacher
from otcheck.language.atoms.series import binomial, series
from otcheck.language.atoms.sources import arange, constant, eye, let, ones, zeros
from otcheck.language.atoms.structure import cumsum, diag, outer, stack
from otcheck.language.atoms.transport import exact_ot, sinkhorn
from otcheck.language.expression import Expr
from otcheck.language.finite_model import FiniteModel, finite_model

__all__ = [
    "Expr", "FiniteModel", "abs", "all", "any", "arange", "binomial", "bounded_differences",
    "constant", "cumsum", "diag", "entropy", "exact_ot", "exp", "expectation", "eye",
    "finite_model", "implies", "indicator", "kl", "l1", "l2", "lambertw", "let", "linf", "log",
    "logsumexp", "max", "maximum", "mean", "min", "minimum", "ones", "outer", "probability",
    "product_law", "rademacher", "series", "sinkhorn", "softmax", "sqrt", "stack", "sum", "tail",
    "where", "zeros",
]  # fmt: skip
