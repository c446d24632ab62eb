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
from otcheck.language.functions.calculus import grad, iterate, trajectory
from otcheck.language.functions.chains import chain, link
from otcheck.language.functions.divergences import (
    chi2,
    hellinger,
    jensenshannon,
    js_divergence,
    kl_div,
    mutual_information,
    rel_entr,
    renyi,
    std,
    total_variation,
    var,
)
from otcheck.language.functions.elementary import (
    arccos,
    arccosh,
    arcsin,
    arcsinh,
    arctan,
    arctanh,
    ceil,
    clip,
    cos,
    cosh,
    e,
    erf,
    erfc,
    expit,
    expm1,
    factorial,
    floor,
    log1p,
    log2,
    log10,
    logaddexp,
    logit,
    mod,
    ndtr,
    pi,
    sign,
    sin,
    sinh,
    tan,
    tanh,
    xlogy,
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
from otcheck.language.functions.inner import exists, maximize, minimize
from otcheck.language.functions.laws import (
    bounded_differences,
    expectation,
    probability,
    product_law,
    rademacher,
    tail,
)
from otcheck.language.functions.matrices import (
    block,
    bures,
    det,
    eigvalsh,
    expm,
    fractional_matrix_power,
    inv,
    kron,
    loewner,
    logdet,
    logm,
    matrix_power,
    norm,
    partial_trace,
    polar,
    psd,
    solve,
    sqrtm,
    svdvals,
    trace,
)
from otcheck.language.functions.ordering import (
    argmax,
    argmin,
    argsort,
    dist,
    median,
    quantile,
    shortest_path,
    sort,
)
from otcheck.language.functions.rearranging import (
    bincount,
    concatenate,
    cumprod,
    diff,
    einsum,
    flip,
    prod,
    ravel,
    reshape,
    roll,
    transpose,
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
    ptp,
    softmax,
    sum,
)
from otcheck.language.functions.regions import couplings
from otcheck.language.functions.transport import exact_ot, sinkhorn
from otcheck.language.functions.variants import (
    barycenter,
    entropy_constrained_ot,
    gromov_wasserstein,
    partial_ot,
    unbalanced_ot,
)

__all__ = [
    "Expr", "FiniteModel", "abs", "all", "any", "arange", "arccos", "arccosh", "arcsin", "arcsinh",
    "arctan", "arctanh", "argmax", "argmin", "argsort", "bincount", "binomial",
    "bounded_differences", "ceil", "chi2", "clip", "concatenate", "constant", "cos", "cosh",
    "cumprod", "cumsum", "diag", "diff", "dist", "e", "einsum", "entropy", "exact_ot", "exp",
    "expectation", "expm1", "eye", "factorial", "finite_model", "flip", "floor", "grad",
    "hellinger", "implies", "indicator", "iterate", "jensenshannon", "js_divergence", "kl",
    "kl_div", "l1", "l2", "lambertw", "let", "linf", "log", "log1p", "log2", "log10", "logsumexp",
    "max", "maximum", "mean", "median", "min", "minimum", "mod", "mutual_information", "ones",
    "outer", "pi", "probability", "prod", "product_law", "ptp", "quantile", "rademacher", "ravel",
    "rel_entr", "renyi", "reshape", "roll", "series", "shortest_path", "sign", "sin", "sinh",
    "sinkhorn", "softmax", "sort", "sqrt", "stack", "std", "sum", "tail", "tan", "tanh",
    "total_variation", "trajectory", "transpose", "var", "where", "xlogy", "zeros",
]  # fmt: skip
__all__ += [
    "block", "bures", "det", "eigvalsh", "expm", "fractional_matrix_power", "inv", "kron",
    "loewner", "logdet", "logm", "matrix_power", "norm", "partial_trace", "polar", "psd", "solve",
    "sqrtm", "svdvals", "trace",
]  # fmt: skip
__all__ += [
    "barycenter", "couplings", "entropy_constrained_ot", "exists", "gromov_wasserstein", "maximize",
    "minimize", "partial_ot", "unbalanced_ot",
]  # fmt: skip
__all__ += ["chain", "link"]
__all__ += ["erf", "erfc", "expit", "logaddexp", "logit", "ndtr"]
