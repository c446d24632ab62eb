"""The six usual measures of label distribution learning, as functions and as scorers."""

from otcheck.learning.measures import canberra, chebyshev, clark, cosine, intersection, kl, scorer

__all__ = ["canberra", "chebyshev", "clark", "cosine", "intersection", "kl", "scorer"]
