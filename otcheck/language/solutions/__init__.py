"""The float and the rigorous values of a transport atom.

In both, marginals within `MASS_TOLERANCE` of total mass 1 are divided by their sum, as in the
public solvers. Anything else that those would refuse is undefined.
"""

from fractions import Fraction

MASS_TOLERANCE = Fraction(1, 100_000)
