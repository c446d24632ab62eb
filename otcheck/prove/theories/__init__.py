"""A guide for each of the kernel's theories: the `GUIDE` of the module here with the same name."""

from functools import cache
from importlib import import_module

from otcheck.kernel.proof.theories import KINDS, THEORIES
from otcheck.kernel.proof.theory import Theory
from otcheck.prove.theories.guide import Guide


@cache
def _guide(theory: Theory) -> Guide:
    module = type(theory).__module__.rpartition(".")[2]
    return import_module(f"{__name__}.{module}").GUIDE


def guide_to(kind: str) -> Guide:
    """The guide to the theory that has this kind of symbol."""
    return _guide(KINDS[kind])


def guide_to_rule(rule: str) -> Guide:
    """The guide to the theory that has this rule."""
    return _guide(next(theory for theory in THEORIES if rule in theory.rules()))
