"""The terms on which the public solvers use ball arithmetic."""

from otcheck.rigorous.precision import working_precision as working_precision

LARGEST_SQUARE = 512


def fits_balls(n: int, m: int) -> bool:
    """Whether a Newton step, of n m min(n, m) operations, is affordable."""
    return n * m * min(n, m) <= LARGEST_SQUARE**3
