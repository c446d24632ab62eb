"""Checks proofs of statements in a few real variables."""

from otcheck.kernel.reals.certificate import Derivation, Inference, check

__all__ = ["Derivation", "Inference", "check"]
