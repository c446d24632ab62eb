"""Expressions, atoms, domains and the statement of a claim."""

from otcheck.language import atoms

__all__ = ["atoms"]
