"""Finds proofs of statements in a few real variables. Nothing here is trusted."""

from otcheck.prove.reals.description import describe
from otcheck.prove.reals.finder import find

__all__ = ["describe", "find"]
