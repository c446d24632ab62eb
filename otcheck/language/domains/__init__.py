"""The sets over which a claim's variables range."""

from otcheck.language.domains.base import Domain
from otcheck.language.domains.costs import (
    Cost,
    Metric,
    PseudoMetric,
    SymmetricCost,
    ZeroDiagonalCost,
)
from otcheck.language.domains.distributions import DoublyStochastic, Joint, Simplex
from otcheck.language.domains.embeddings import Kernel, SquaredEuclidean
from otcheck.language.domains.numbers import Dim, FunctionTable, LossTable, Real

__all__ = [
    "Cost",
    "Dim",
    "Domain",
    "DoublyStochastic",
    "FunctionTable",
    "Joint",
    "Kernel",
    "LossTable",
    "Metric",
    "PseudoMetric",
    "Real",
    "Simplex",
    "SquaredEuclidean",
    "SymmetricCost",
    "ZeroDiagonalCost",
]
