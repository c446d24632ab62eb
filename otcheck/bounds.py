"""The supplement's risk bounds as functions, term by term."""

from otcheck.learning.bounds import Bound, eq20, theorem3, theorem5, theorem5_repaired

__all__ = ["Bound", "eq20", "theorem3", "theorem5", "theorem5_repaired"]
