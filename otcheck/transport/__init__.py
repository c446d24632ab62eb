"""The public solvers: check the input, solve, check the result, and fall back if it fails."""

from otcheck.transport.certify import certify_ot, certify_sinkhorn
from otcheck.transport.entropic import sinkhorn
from otcheck.transport.exact import exact_ot
from otcheck.transport.results import (
    Enclosure,
    ExactCertificate,
    ExactResult,
    SinkhornCertificate,
    SinkhornResult,
)

__all__ = [
    "Enclosure",
    "ExactCertificate",
    "ExactResult",
    "SinkhornCertificate",
    "SinkhornResult",
    "certify_ot",
    "certify_sinkhorn",
    "exact_ot",
    "sinkhorn",
]
