"""How a search for a proof gives up."""


class NoProofError(Exception):
    """No proof was found. The message names what has no translation, or the goal left open."""
