"""The exceptions that otcheck raises."""


class OTCheckError(Exception):
    """The base of every error that otcheck raises on purpose."""


class InputError(OTCheckError, ValueError):
    """An argument, a claim or a file is not acceptable. The message names the cause."""


class SolverError(OTCheckError):
    """A solver did not reach an answer that passes its checks."""


class SoundnessError(OTCheckError):
    """The kernel has accepted both a proof and a counterexample. This is a bug in otcheck."""
