"""The four verdicts, and which of them each expectation accepts."""

from enum import StrEnum


class Verdict(StrEnum):
    REFUTED = "refuted"
    """False: a rational witness violates it, in exact or ball arithmetic."""
    PROVED = "proved"
    """True on the stated scope, by algebra or by exhaustion."""
    SUPPORTED = "supported"
    """No counterexample was found. This is not a proof."""
    INCONCLUSIVE = "inconclusive"
    """The run says nothing, for a stated reason."""


EXPECTATIONS = {
    "holds": (Verdict.SUPPORTED, Verdict.PROVED),
    "supported": (Verdict.SUPPORTED, Verdict.PROVED),
    "proved": (Verdict.PROVED,),
    "refuted": (Verdict.REFUTED,),
}
